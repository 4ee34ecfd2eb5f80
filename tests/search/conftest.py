from pathlib import Path

import sim
from tests.cli.conftest import simulate  # noqa: F401

PUZZLES, SCRIPTED, SIGNS, BOTS = (
    str(Path(__file__).with_name(f"{name}.py")) for name in ("puzzles", "scripted", "hand_signs", "bots")
)


def run(game, *strategies, games, seed=1, **settings):
    """Each metric, with its `value`, `low` and `high`."""
    metrics = sim.run(game, strategies=strategies, games=games, seed=seed, **settings).metrics
    return dict(metrics.iterrows())


def near(estimate, truth):
    """Within twice the 95% interval, which chance alone all but never exceeds."""
    return abs(estimate.value - truth) <= estimate.high - estimate.low
