"""What writing a game with `ask` costs, on one thread: Dominion beside pyminion, and Pig beside itself.

Every side plays `smithy` against `big_money`, for two, in the kingdom `witches`.
A rate counts only the time of play. A wait is that of a whole process.
pyminion comes with the `pyminion` extra.
"""

import importlib.util
import itertools
import logging
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import sim
from benchmarks.timing import SIMULATE, Ratio, games_a_second, in_turn, peak_megabytes, seconds, simulate
from sim.games.dominion.options import KINGDOMS

ONE_THREAD = ("--threads", "1", "--seed", "1")
CONTEST = ("dominion", "-s", "smithy", "-s", "big_money", "--set", "kingdom=witches", *ONE_THREAD)
GAMES, PLAIN_GAMES, PYMINION_GAMES, PIG_GAMES = 200_000, 100, 500, 1_000_000
RATE = "games/s"
# Merchant plays as it did, but its code holds a number that the cache has never seen.
EDIT = ("state.silver_bonus += amount", "state.silver_bonus += min(amount, {})")


def ours(games: int = GAMES, *flags: str) -> float:
    return games_a_second(*CONTEST, "--games", str(games), *flags)


def pyminion() -> float:
    """Its own two bots, which buy as ours do."""
    from pyminion.bots.examples import BigMoney, BigMoneySmithy
    from pyminion.expansions.base import base_set
    from pyminion.game import Game
    from pyminion.simulator import Simulator

    kingdom = [card for card in base_set if card.name in KINGDOMS["witches"].split("+")]
    game = Game([BigMoneySmithy(), BigMoney()], [base_set], kingdom, log_stdout=False)
    logging.disable()
    try:
        start = time.perf_counter()
        Simulator(game, PYMINION_GAMES).run()
        return PYMINION_GAMES / (time.perf_counter() - start)
    finally:
        logging.disable(logging.NOTSET)


def beside_pyminion() -> Iterator[Ratio]:
    if not importlib.util.find_spec("pyminion"):
        print("pyminion is left out. Install it with: .venv/bin/pip install '.[pyminion]'", file=sys.stderr)
        return
    compiled, plain, peer = in_turn(ours, partial(ours, PLAIN_GAMES, "--no-jit"), pyminion, rounds=3)
    yield Ratio("Dominion / pyminion", compiled, peer, RATE, at_least=250)
    yield Ratio("Dominion with --no-jit / pyminion", plain, peer, RATE, at_least=0.25)


def pig() -> Iterator[Ratio]:
    games = (str(Path(__file__).with_name("asking_pig.py")), "pig")
    flags = ("-s", "hold", *ONE_THREAD, "--games")
    for game in games:
        simulate(game, *flags, "1")  # Compiles.
    asking, moving = in_turn(*(partial(games_a_second, game, *flags, str(PIG_GAMES)) for game in games))
    yield Ratio("Pig with ask / Pig with moves and play", asking, moving, RATE, at_least=0.7)


def wait(cache: Path, *arguments: str) -> float:
    return seconds([SIMULATE, *arguments, *ONE_THREAD], env={**os.environ, "PLAYTESTER_CACHE": str(cache)})


def editing(folder: Path) -> Iterator[Ratio]:
    game = sim.new(folder / "my_dominion.py", "dominion")[0]
    text, numbers, (old, new) = game.read_text(), itertools.count(100), EDIT
    assert old in text
    start = partial(wait, folder / "cache", str(game), "--games", "1000")

    def edit_and_start() -> float:
        game.write_text(text.replace(old, new.format(next(numbers))))
        return start()

    start()
    edited, warm = in_turn(edit_and_start, start, rounds=3)
    yield Ratio("Dominion, an edit to one card / warm start", edited, warm, "s", at_most=5)


def checking(folder: Path) -> Iterator[Ratio]:
    """Each begins with an empty cache."""
    caches = (folder / f"cache{number}" for number in itertools.count())
    checked, cold = in_turn(
        lambda: wait(next(caches), "check", "dominion"),
        lambda: wait(next(caches), "dominion", "--games", "1000"),
        rounds=2,
    )
    yield Ratio("check dominion / a cold compile", checked, cold, "s", at_most=3)


def memory() -> Iterator[Ratio]:
    large, small = (peak_megabytes(*CONTEST, "--games", games) for games in ("1e6", "1e5"))
    yield Ratio("Peak memory, dominion, 1e6 games / 1e5", large, small, "MB", at_most=1.1)


def measure() -> Iterator[Ratio]:
    ours(1)  # Compiles.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from beside_pyminion()
        yield from pig()
        yield from editing(folder)
        yield from memory()
        yield from checking(folder)
