"""What saving, keeping every game and going through a cluster each cost."""

import itertools
import tempfile
from collections.abc import Iterator

from benchmarks.timing import SIMULATE, Ratio, games_a_second, in_turn, peak_megabytes, seconds

RUN = ("bejeweled", "--players", "4", "--seed", "1", "--threads", "2")


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        folders = (f"{folder}/{number}" for number in itertools.count())
        games_a_second(*RUN, "--games", "1000", "--out", next(folders))  # Compiles.
        rate = games_a_second(*RUN, "--games", "1e6")

        def whole_run(length: int, *flags: str) -> float:
            """The time of a whole process that would play for `length` seconds on two threads."""
            return seconds([SIMULATE, *RUN, "--games", str(round(rate * length)), *flags])

        saved, unsaved = in_turn(
            lambda: whole_run(10, "--out", next(folders)), lambda: whole_run(10), rounds=9
        )
        yield Ratio("a run with --out, against one without", saved, unsaved, "s", at_most=1.05)

        more, fewer = (
            peak_megabytes(*RUN, "--games", games, "--keep-games", "--out", next(folders))
            for games in ("1e7", "1e6")
        )
        yield Ratio("memory with --keep-games, 1e7 games against 1e6", more, fewer, "MB", at_most=1.5)

        cluster, threads = (rate * 60 / whole_run(60, *flags) for flags in (["--scheduler", "local"], []))
        yield Ratio("two local workers, against two threads", cluster, threads, "games/s", at_least=0.8)
