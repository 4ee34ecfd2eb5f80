"""What it costs to ask why: move counts and curves, bans with learned players, and memory."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

from benchmarks.timing import SIMULATE, Ratio, in_turn, peak_megabytes, seconds, simulate
from sim.engine.experiment import plan
from sim.observers.block import observe
from sim.observers.curves import Curves
from sim.observers.moves import MoveCounts
from sim.observers.tallying import StandardCounts
from sim.runner.job import Job

WITCHES = ("dominion", "--set", "kingdom=witches", "--seed", "1")
GAMES, BLOCK, RATE = 100_000, 10_000, "games/s"


def observed() -> Iterator[Ratio]:
    """On one thread, in blocks of about the size that the runner cuts."""
    experiment = plan("dominion", seed=1, rules={"kingdom": "witches"})
    job = Job.summing(MoveCounts(experiment), Curves(experiment))

    def rate(watched: bool) -> float:
        start = time.perf_counter()
        for lo in range(0, GAMES, BLOCK):
            if watched:
                job.play(lo, lo + BLOCK)
            else:
                observe(experiment, [StandardCounts(experiment)], range(lo, lo + BLOCK), 1, None)
        return GAMES / (time.perf_counter() - start)

    measures = partial(rate, True), partial(rate, False)
    in_turn(*measures, rounds=1)  # Compiles.
    watched, plain = in_turn(*measures, rounds=3)
    yield Ratio("Dominion with move counts and curves / without", watched, plain, RATE, at_least=0.7)


def learned() -> Iterator[Ratio]:
    """Each trains a player of its own, and `moves` then trains it for bans too."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, PLAYTESTER_CACHE=folder):
        simulate("moves", *WITCHES, "-s", "learned:effort=0.001", "--games", "10")  # Compiles.
        training = seconds([SIMULATE, *WITCHES, "-s", "learned:seed=1", "--games", "1"])
        whole = seconds([SIMULATE, "moves", *WITCHES, "-s", "learned:seed=2"])
    yield Ratio("moves dominion -s learned / one training", whole, training, "s", at_most=5)


def memory() -> Iterator[Ratio]:
    for words in (
        ("moves", "forest", "--pairs", "0"),
        ("unfold", "forest"),
        ("forest", "--where", "stall > 1"),
        ("menagerie", "--by", "hands"),
    ):
        simulate(*words, "--games", "10")  # Compiles.
        large, small = (peak_megabytes(*words, "--games", games) for games in ("2e6", "2e5"))
        yield Ratio(f"Peak memory, {' '.join(words[:2])}, 2e6 games / 2e5", large, small, "MB", at_most=1.1)


def measure() -> Iterator[Ratio]:
    yield from observed()
    yield from memory()
    yield from learned()
