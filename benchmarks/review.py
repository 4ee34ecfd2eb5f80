"""`simulate review` with no flags, on every shipped game: its time beside one training, and its page's size.

Both are whole processes on every core, with the kernels compiled and no player trained. Name games in
`REVIEW_GAMES` to measure only those.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.timing import SIMULATE, Ratio, seconds
from sim.loading.game import game_names

MOST_MEGABYTES = 5


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, PLAYTESTER_CACHE=folder):
        page = Path(folder, "review.html")
        for game in os.environ.get("REVIEW_GAMES", "").split() or game_names():
            review = [SIMULATE, "review", game, "--seed", "1", "-o", str(page)]
            seconds([*review, "--effort", "0.001", "--games", "10"])  # Compiles.
            training = seconds([SIMULATE, game, "-s", "learned:seed=2", "--games", "1"])
            yield Ratio(f"review {game} / one training", seconds(review), training, "s", at_most=12)
            size = page.stat().st_size / 1e6
            yield Ratio(f"Its page / {MOST_MEGABYTES} MB", size, MOST_MEGABYTES, "MB", at_most=1)
