"""How often a review is right about small games that have one planted fault, or none. Nothing is timed.

`REVIEW_SEEDS` is the number of reviews of each case, `REVIEW_EFFORT` is that of the first, and `REVIEW_GAMES`
names the games. Each later review has a little more effort, so that its players are trained afresh too.
"""

import os
from collections import Counter
from collections.abc import Iterator

import sim
from benchmarks.planted.cases import LEADS, SOUND, contradictions, is_right, path_of
from benchmarks.timing import Ratio


def measure() -> Iterator[Ratio]:
    seeds, effort = int(os.environ.get("REVIEW_SEEDS", 10)), float(os.environ.get("REVIEW_EFFORT", 0.02))
    right, played, belied, solved = Counter[bool](), Counter[bool](), 0, 0
    for game in os.environ.get("REVIEW_GAMES", "").split() or LEADS:
        for fault in (SOUND, *LEADS[game]):
            for seed in range(1, seeds + 1):
                own_effort = round(effort * (1 + (seed - 1) / 20), 6)
                review = sim.review(path_of(game), rules={"fault": fault}, effort=own_effort, seed=seed)
                is_good, wrong = is_right(game, fault, review), contradictions(game, fault, review)
                played[fault == SOUND] += 1
                right[fault == SOUND] += is_good
                solved, belied = solved + (wrong is not None), belied + bool(wrong)
                if wrong or not is_good:
                    print(f"Wrong: {review.command}\n  {review.findings[0].text}", flush=True)
    yield Ratio("The planted fault leads / reviews", right[False], played[False], "reviews", at_least=0.9)
    yield Ratio("A sound game has no concern / reviews", right[True], played[True], "reviews", at_least=0.9)
    if solved:
        yield Ratio(
            "Agrees with solve / reviews of solved games", solved - belied, solved, "reviews", at_least=1
        )
