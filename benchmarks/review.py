"""`simulate review` with no flags, on every shipped game: its time, its first page's, and its page's size.

It and the training are whole processes on every core, with the kernels compiled and no player trained.
Name games in `REVIEW_GAMES` to measure only those. `REVIEW_EFFORT` lowers the effort of both.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.timing import SIMULATE, Ratio, seconds
from sim.loading.game import game_names

MOST_MEGABYTES = 5


def _times(command: list[str], page: Path) -> tuple[float, float]:
    """The seconds until the page first exists, and until the command ends."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not page.exists():
            time.sleep(0.05)
        first = time.perf_counter() - began
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return first, time.perf_counter() - began


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, PLAYTESTER_CACHE=folder):
        page = Path(folder, "review.html")
        effort = os.environ.get("REVIEW_EFFORT", "1")
        for game in os.environ.get("REVIEW_GAMES", "").split() or game_names():
            review = [SIMULATE, "review", game, "--seed", "1", "-o", str(page)]
            seconds([*review, "--effort", "0.001", "--games", "10"])  # Compiles.
            training = seconds([SIMULATE, game, "-s", f"learned:effort={effort},seed=9", "--games", "1"])
            page.unlink()
            first, whole = _times([*review, "--effort", effort], page)
            yield Ratio(f"review {game} / one training", whole, training, "s", at_most=12)
            yield Ratio("Its first page / the whole", first, whole, "s", at_most=0.1)
            size = page.stat().st_size / 1e6
            yield Ratio(f"Its page / {MOST_MEGABYTES} MB", size, MOST_MEGABYTES, "MB", at_most=1)
