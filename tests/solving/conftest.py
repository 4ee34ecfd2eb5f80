from pathlib import Path

import sim
from tests.cli.conftest import simulate  # noqa: F401

AWKWARD, BOX, GOOSE, MAZE, NIM, SIGNALS, SKIRMISH = (
    str(Path(__file__).with_name("games") / f"{name}.py")
    for name in ("awkward", "box", "goose", "maze", "nim", "signals", "skirmish")
)
LEDUC = str(Path(__file__).parents[2] / "benchmarks" / "leduc.py")


def values(result):
    return result.metrics["value"].to_dict()


def run(game, *strategies, **settings):
    return sim.run(game, strategies=strategies, seed=1, threads=1, **settings)


def said(result):
    return " ".join(finding.text for finding in result.findings)
