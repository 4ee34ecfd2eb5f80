"""How fast a player learns and plays, in Pig and in Dominion's `witches`, for two.

A training is timed whole, with its survey, its contests and the candidate that it drops, and only the
decisions of the player that it keeps are counted. `prototype/` has a learner of the same design in C, with
each game written in, which may reorder its arithmetic as ours may not.
"""

import itertools
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks import vectors
from benchmarks.timing import Ratio, games_a_second, in_turn, peak_megabytes
from sim.engine.experiment import plan
from sim.learning.preparing import with_learning
from sim.studies.shared.settings import Watcher

HERE = Path(__file__).parent
# Each game's rules, its header and decisions for the C, and how many games `learned` and `mcts` play.
CASES: tuple[tuple[str, dict[str, str], Path, float, int, int], ...] = (
    ("pig", {}, HERE / "prototype/pig.h", 3e7, 200_000, 100),
    ("dominion", {"kingdom": "witches"}, HERE / "dominion.h", 5e6, 10_000, 10),
)
_seeds = itertools.count(1)


def decisions_a_second(game: str, rules: dict[str, str], threads: int, effort: float = 1) -> float:
    experiment = plan(game, seed=0, rules=rules, strategies=[f"learned:effort={effort},seed={next(_seeds)}"])
    start = time.perf_counter()
    learnt = with_learning(experiment, threads, Watcher()).lineup[0].learnt
    return float(learnt.decisions / (time.perf_counter() - start))


def _rate_in_c(decisions: float, program: Path) -> float:
    printed = subprocess.check_output([program, str(decisions)], text=True)
    return decisions / float(re.findall(r"([\d.]+) s,", printed)[-1])


def prototype(folder: Path, header: Path, decisions: float) -> float:
    flags, brief = ("-ffast-math", f'-DGAME="{header}"', "-lm"), partial(_rate_in_c, decisions / 20)
    return _rate_in_c(decisions, vectors.fastest_c(HERE / "prototype/learner.c", folder, brief, *flags))


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, PLAYTESTER_CACHE=folder):
        for game, rules, header, decisions, learned_games, mcts_games in CASES:
            decisions_a_second(game, rules, 1, effort=0.001)  # Compiles.
            one, two, c = in_turn(
                *(partial(decisions_a_second, game, rules, threads) for threads in (1, 2)),
                partial(prototype, Path(folder), header, decisions),
                rounds=1,
            )
            yield Ratio(f"{game}: training / the C prototype", one, c, "decisions/s", at_least=0.5)
            yield Ratio(f"{game}: training on two threads / one", two, one, "decisions/s", at_least=1.6)

            table = [game, *(f"--set={name}={value}" for name, value in rules.items()), "--seed=1"]
            learned, mcts = in_turn(
                partial(games_a_second, *table, "-s", "learned:effort=0.2", f"--games={learned_games}"),
                partial(games_a_second, *table, "-s", "mcts", f"--games={mcts_games}"),
                rounds=3,
            )
            yield Ratio(f"{game}: a table of learned / of mcts", learned, mcts, "games/s", at_least=100)
        learned, greedy = in_turn(
            *(
                partial(games_a_second, "catan", "-s", player, f"--games={games}", "--seed=1")
                for player, games in (("learned", 1000), ("greedy", 5000))
            ),
            rounds=3,
        )
        yield Ratio("catan: a table of learned / of greedy", learned, greedy, "games/s", at_least=0.1)
        more, less = (
            peak_megabytes(*table, "--games=1", "-s", f"learned:effort={effort}") for effort in (0.5, 0.05)
        )
        yield Ratio(f"Peak memory, {game}, effort 0.5 / 0.05", more, less, "MB", at_most=1.1)
