"""A run's report: its size, and the time to record its replays, import matplotlib and draw it."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Ratio, in_turn

LARGEST = 1.5  # MB
CASES = (("bejeweled", 4, 10**6), ("forest", 6, 10**6))  # Six-player Forest has the largest replays.
TIMED = "import time\n{}\nstart = time.perf_counter()\n{}\nprint(time.perf_counter() - start)"


def _seconds(setup: str, work: str) -> float:
    """In a new process, where nothing is imported yet."""
    return float(subprocess.check_output([sys.executable, "-c", TIMED.format(setup, work)]))


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        for game, players, games in CASES:
            run = f"import sim; result = sim.run({game!r}, players={players}, games={games}, seed=7)"
            drawing, importing = in_turn(
                partial(_seconds, run, f"result.report({str(page)!r})"),
                partial(_seconds, "", "import matplotlib.pyplot"),
                rounds=3,
            )
            yield Ratio(f"{game}: a report / import matplotlib.pyplot", drawing, importing, "s", at_most=5)
            yield Ratio(
                f"{game}: a report's size / its limit", page.stat().st_size / 1e6, LARGEST, "MB", at_most=1
            )
