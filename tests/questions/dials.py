"""A race whose numbers have effects that are known: one large, one small, and several with none."""

from sim import kit

PLAYERS = 2


class Tile(kit.Row):
    name: str
    stride: int
    paint: int


class Rules(kit.Rules):
    decoration = kit.option(7, "It changes nothing")
    laps = kit.option(400, "Turns, but for a little chance", low=396, high=404)
    bias = kit.option(0.5, "Seat 1's chance of winning", low=0, high=1)
    fragile = kit.option(1, "The game fails at 0, and refuses 2", low=0)
    flag = kit.option(False, "It changes nothing either")
    tiles = kit.table(
        Tile,
        {"usual": [{"name": "Fast", "stride": 20, "paint": 1}, {"name": "Rest", "stride": 0, "paint": 2}]},
    )


class State(kit.State):
    pass


def prepare(rules):
    if rules.fragile > 1:
        raise kit.BadRules("fragile is at most 1")


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    state.turn += (rules.laps + 7 * rules.tiles[0].stride + 100 * rules.tiles[1].stride) // rules.fragile
    state.win(0 if dice.fraction() < rules.bias else 1)
    state.end_turn()
