"""Shut the box, for two. Lists, and a part of the rules, wait in variables across a question."""

from sim import kit

PLAYERS = kit.players(2)


class Rules(kit.Rules):
    worths: kit.Array = kit.array(6)


class State(kit.State):
    tiles: list[int]


def prepare(rules):
    for tile in range(6):
        rules.worths[tile] = tile


def setup(state, rules, dice):
    state.tiles = list(range(1, 6))


def turn(state, rules, dice):
    rolls, shut, worths = [dice.roll(3), dice.roll(3)], [], rules.worths
    while options := [tile for tile in state.tiles if worths[tile] <= sum(rolls) - sum(shut)]:
        tile = state.ask(state.seat, "shut", options)
        state.tiles.remove(tile)
        shut.append(worths[tile])
    if not state.tiles:
        state.win(state.seat)
