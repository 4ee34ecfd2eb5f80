"""A race to three, with one thing in it that the solver must refuse, report or allow for."""

from sim import kit

PLAYERS = kit.players(1, 3, usual=2)
TWISTS = ("none", "fraction", "shuffle", "bug", "reroll", "curfew", "long")


class Rules(kit.Rules):
    twist: str = kit.option("none", choices=TWISTS)


class State(kit.State):
    steps: kit.PerSeat
    deck: kit.Pile = kit.pile(20)


def setup(state, rules, dice):
    if rules.twist == "shuffle":
        for card in range(20):
            state.deck.add(card)
        state.deck.shuffle(dice)


def moves(state, rules, legal):
    legal.add(0)
    legal.add(1)


def play(state, rules, move, dice):
    if rules.twist == "fraction":
        state.steps[state.seat] += dice.fraction() < 0.5
    elif rules.twist == "reroll":
        roll = dice.roll(3)
        while roll == 3:
            roll = dice.roll(3)
        state.steps[state.seat] += roll - 1
    elif rules.twist == "long":
        state.steps[state.seat] += dice.chance(0.001)
    else:
        state.steps[state.seat] += move
    if rules.twist == "bug" and state.steps[0] == 2:
        state.steps[1] //= state.steps[0] - 2  # The bug.
    if state.steps[state.seat] == 3:
        state.win(state.seat)
    elif rules.twist == "curfew" and state.turn > 2:
        state.win(1)
    state.end_turn()


@kit.strategy
def idle(state, rules, legal, dice):
    return 0


@kit.strategy
def clumsy(state, rules, legal, dice):
    return legal[state.steps[state.seat] + 1]  # The strategy's bug.
