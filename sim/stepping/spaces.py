"""Fixing an environment's actions and features, from some random games that are the same every time."""

import random
from collections import Counter
from dataclasses import dataclass
from typing import Any

from sim.kit import views
from sim.loading.game import Game
from sim.stepping.position import Position, SharedGame
from sim.stepping.vectors import Vectoriser

SEED = 2**61 - 1  # It is far from any seed that a user would play.
MOST_GAMES, MOST_STEPS = 200, 6_000
FEWEST_GAMES, LONGEST_GAME = 3, 4_000
FIRST_STATES = 100  # After so many, a state is looked at more and more rarely, since that is slow.
MOST_KEPT = 8
SURE_GAMES = 10  # If every move came up in so many games, no other is expected.


@dataclass(frozen=True)
class Spaces:
    actions: dict[int, str]  # The name of each move that came up, by its code, in the order of the actions.
    spare_actions: int  # How many more actions to keep for moves that did not.
    vectoriser: Vectoriser


_kept_spaces: dict[tuple[Game, str], Spaces] = {}


def spaces_of(table: SharedGame) -> Spaces:
    """It is kept for a while, since a trainer makes many environments of one game."""
    key = table.planner.game, table.dealer.experiment.key
    if key not in _kept_spaces:
        _kept_spaces[key] = _met_in_random_games(table)
        if len(_kept_spaces) > MOST_KEPT:
            del _kept_spaces[next(iter(_kept_spaces))]
    return _kept_spaces[key]


def _met_in_random_games(table: SharedGame) -> Spaces:
    dealer, game, chooser = table.dealer, table.planner.game, random.Random(0)
    names: dict[int, str] = {}
    games_with, states, steps, widest = Counter[int](), list[Any](), 0, 0
    for index in range(MOST_GAMES):
        position, offered = Position(table, SEED, index), set[int]()
        for _ in range(LONGEST_GAME):
            if position.over or chooser.random() * steps < FIRST_STATES:
                states.append(views.clone(position.state))
            if position.over:
                break
            codes = dealer.codes(position.state)
            if not names.keys() >= set(codes):
                names = position._lasting_names() | names
            offered.update(codes)
            steps, widest = steps + 1, max(widest, len(codes))
            position._make(codes[int(chooser.random() * len(codes))])
        games_with.update(offered)
        if steps >= MOST_STEPS and index + 1 >= FEWEST_GAMES:
            break
    order = sorted(names, key=lambda code: _natural(names[code]) if dealer.naming else code)
    is_unbroken = bool(order) and not dealer.naming and order[-1] - order[0] == len(order) - 1
    is_whole = is_unbroken and min(games_with.values()) >= SURE_GAMES
    spare = 0 if is_whole else max(2 * widest, 8)
    return Spaces({code: names[code] for code in order}, spare, Vectoriser(game, states))


def _natural(name: str) -> list[tuple[int, str]]:
    """A key that sorts `road.9` before `road.10`."""
    return [(len(part) if part.isdigit() else 0, part) for part in name.split(".")]
