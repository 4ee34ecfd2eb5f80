"""What `simulate plans` finds at the usual effort, and how long it takes. It runs for about three hours.

The large games have three training seeds, or those that `TRAINING_SEEDS` names. The small ones, whose plans
were planted, have ten. `PLANTED_EFFORT` lowers their effort.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import sim
from benchmarks.strength import WITCHES, measured, share_of
from benchmarks.timing import SIMULATE, Ratio, seconds, training_seeds
from sim.results.wording import span

HERE = Path(__file__).parent
COMBO, ARMIES, GUILDS, TOWNS = (
    HERE.parent / f"tests/plans/{name}.py" for name in ("combo", "armies", "guilds", "towns")
)
FIRST_GAME = {"kingdom": "first_game"}
PLANTED_SEEDS = range(1, 11)
# The rules that plant each verdict in Armies.
PLANTED: tuple[tuple[str, dict[str, Any]], ...] = (
    ("circle", {}),
    ("circle", {"drill": False}),
    ("circle", {"rounds": 1}),
    ("dominant", {"pike_bonus": 5}),
    ("several", {"counter": 0}),
)


def in_dominion(seed: int) -> Iterator[Ratio]:
    learned = f"learned:seed={seed}"
    for rules, rival, goal in (
        (FIRST_GAME, str(HERE / "dominion_0_2_0.player"), 0.85),
        (FIRST_GAME, "money", 0.78),
        (WITCHES, learned, 0.9),
        (WITCHES, "money:card=Witch", 0.95),
    ):
        wins = measured("dominion", "win.player1", f"{learned},plan=best", rival, rules=rules, games=10_000)
        yield share_of(f"{rules['kingdom']}, seed {seed}: best plan / {Path(rival).name}", wins, goal)


def beside_learned(game: str, seed: int) -> Ratio:
    """The best plan is surely weaker if all of its interval is below a fair share."""
    learned = f"learned:seed={seed}"
    players = sim.plans(game, training_seed=seed, seed=1).about["players"]
    wins = measured(game, "win.player1", f"{learned},plan=best", learned, players=players, games=4000)
    name = f"{game}, seed {seed}: the most that the best plan wins / fair"
    return Ratio(name, 100 * wins.high, 100 / players, f"% ({span(wins)})", at_least=1)


def planted() -> Iterator[Ratio]:
    effort = os.environ.get("PLANTED_EFFORT", "1")

    def searches(game: Path, rules: dict[str, Any]) -> Iterator[Any]:
        for seed in PLANTED_SEEDS:
            yield sim.plans(game, rules=rules, effort=effort, training_seed=seed, seed=1).about

    for verdict, rules in PLANTED:
        right = sum(about["verdict"] == verdict for about in searches(ARMIES, rules))
        yield Ratio(f"armies {rules}: seeds that give {verdict}", right, len(PLANTED_SEEDS), "", at_least=0.8)
    for game in (GUILDS, TOWNS):
        right = sum(about["verdict"] == "circle" for about in searches(game, {}))
        yield Ratio(f"{game.stem}: seeds that give circle", right, len(PLANTED_SEEDS), "", at_least=0.8)
    right = sum(
        {"take.Lens", "take.Mirror"} <= {*about["plans"][0]["marks"]}
        and not any("Dud" in mark for plan in about["plans"] for mark in plan["marks"])
        for about in searches(COMBO, {})
    )
    yield Ratio("combo: seeds that find the pair, and no dud", right, len(PLANTED_SEEDS), "", at_least=0.8)


def timed(game: str, effort: str = "1") -> Ratio:
    """Each is a whole process on every core, with the kernels compiled and no player trained."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, PLAYTESTER_CACHE=folder):
        seconds([SIMULATE, "plans", game, "--effort", "0.001", "--games", "10"])  # Compiles.
        training = seconds([SIMULATE, game, "-s", f"learned:effort={effort},seed=9", "--games", "1"])
        whole = seconds([SIMULATE, "plans", game, "--effort", effort, "--seed", "1"])
    return Ratio(f"plans {game} / one training", whole, training, "s", at_most=5)


def measure() -> Iterator[Ratio]:
    yield timed("dominion")
    yield from planted()
    for seed in training_seeds():
        yield from in_dominion(seed)
        yield from (beside_learned(game, seed) for game in ("catan", "forest", "bejeweled", "pig"))
