from dataclasses import dataclass

from sim import kit

PLAYERS = kit.players(2, 2)


@dataclass
class Player:
    coins: int = 3
    rival: "Player | None" = None


class State(kit.State):
    out: int
    people = kit.per_seat(Player)


def turn(state, rules, dice):
    state.ask(state.seat, "go", [0, 1])
    state.people[0].rival = state.people[1]
    state.people[0].rival.coins += 3
    state.out = state.people[1].coins  # 6
    state.win(dice.below(2))


@kit.measure
def out(state, rules):
    return state.out
