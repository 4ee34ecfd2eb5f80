"""Containers and objects, on one thread: the time of a look-up, and memory as objects are dropped."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Ratio, games_a_second, in_turn, peak_megabytes

ONE_THREAD = ("--threads", "1", "--seed", "1")
LOOK_UPS, GAMES = 200_000, 100
# The number of keys is an option, so both sides of the ratio run the same code.
LOOKING_UP = """
from sim import kit

PLAYERS = 2

class Rules(kit.Rules):
    keys = kit.option(20, "How many keys the dict has", low=1, high=2000)

class Tile:
    def __init__(self, worth):
        self.worth = worth

class State(kit.State):
    board: {declared}
    total: int

def setup(state, rules, dice):
    for key in range(rules.keys):
        state.board[key // 10, key % 10] = {value}

def turn(state, rules, dice):
    for _ in range({count}):
        key = dice.below(rules.keys)
        state.total += state.board[key // 10, key % 10]{read}
    state.win(state.ask(0, "winner", (0, 1)))
"""
DICTS = {
    "numbers": {"declared": "dict[tuple[int, int], int] = kit.room(2000)", "value": "key", "read": ""},
    "objects": {"declared": "dict[tuple[int, int], Tile]", "value": "Tile(key)", "read": ".worth"},
}
DROPPING = """
from sim import kit

PLAYERS = 2

class Rules(kit.Rules):
    units = kit.option(1000, "How many units a game makes", low=1, high=10**8)

class Unit:
    def __init__(self):
        self.friends = [self]

class State(kit.State):
    army: list[Unit]

def turn(state, rules, dice):
    for _ in range(rules.units):
        state.army = [*state.army[-9:], Unit()]
    state.win(state.ask(0, "winner", (0, 1)))
"""


def look_ups(folder: Path) -> Iterator[Ratio]:
    def nanoseconds(game: Path, keys: int) -> float:
        rate = games_a_second(str(game), *ONE_THREAD, "--games", str(GAMES), "--set", f"keys={keys}")
        return 1e9 / LOOK_UPS / rate

    for name, parts in DICTS.items():
        (game := folder / f"{name}_dict.py").write_text(LOOKING_UP.format(count=LOOK_UPS, **parts))
        nanoseconds(game, 20)  # Compiles.
        many, few = in_turn(partial(nanoseconds, game, 2000), partial(nanoseconds, game, 20), rounds=3)
        yield Ratio(f"A look-up among 2,000 keys / 20, in a dict of {name}", many, few, "ns", at_most=1.5)


def memory(folder: Path) -> Iterator[Ratio]:
    (game := folder / "dropping.py").write_text(DROPPING)

    def peak(games: int, units: int) -> float:
        return peak_megabytes(str(game), *ONE_THREAD, "--games", str(games), "--set", f"units={units}")

    peak(1, 1)  # Compiles.
    small = peak(10, 1000)
    yield Ratio("Peak memory, a game that drops 1e6 objects / 1e3", peak(10, 10**6), small, "MB", at_most=1.1)
    yield Ratio("Peak memory, 1e4 such games / 10", peak(10**4, 1000), small, "MB", at_most=1.1)


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        yield from look_ups(Path(folder))
        yield from memory(Path(folder))
