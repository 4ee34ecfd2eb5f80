from sim import kit

PLAYERS = kit.players(2, 2)


class Player:
    def __init__(self):
        self.coins = 3
        self.hand = []

    def earn(self, n):
        self.coins += n


class State(kit.State):
    out: int
    people = kit.per_seat(Player)


def turn(state, rules, dice):
    state.ask(state.seat, "go", [0, 1])
    state.people[0].earn(3)
    state.out = state.people[0].coins  # 6
    state.win(dice.below(2))


@kit.measure
def out(state, rules):
    return state.out
