"""Each player joins a guild in secret, and then works or trains. Each guild preys on the next."""

from sim import kit

PLAYERS = kit.players(2)
GUILDS = ("thieves", "merchants", "guards")


class Rules(kit.Rules):
    edge: int = kit.option(5, "What a guild gains against its prey", low=0, high=9)
    tip: int = kit.option(0, "Coins that the first player starts with", low=0, high=9)


class State(kit.State):
    guild: kit.PerSeat = kit.per_seat(int, private=True)
    coins: kit.PerSeat = kit.per_seat(int)
    skill: kit.PerSeat = kit.per_seat(int)


def setup(state, rules, dice):
    state.coins[0] = rules.tip


def score(state, rules, seat):
    return state.coins[seat]


def turn(state, rules, dice):
    me = state.seat
    if state.turn < 2:
        state.guild[me] = GUILDS.index(state.ask(me, "join", GUILDS, secret=True))
        return
    if state.ask(me, "day", ("work", "train")) == "train":
        state.skill[me] += 1
    else:
        state.coins[me] += 1 + dice.below(6) + state.skill[me]
    if state.turn == 17:
        for seat in range(2):
            if (state.guild[seat] + 1) % 3 == state.guild[1 - seat]:
                state.coins[seat] += rules.edge
        a, b = state.coins[0], state.coins[1]
        state.win(0 if a > b else 1 if b > a else dice.below(2))
