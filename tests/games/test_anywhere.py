"""The same seed gives the same games on any processor, and in any release with the same streams."""

import json
import os
import subprocess
import sys

import pytest

import sim
from sim.engine.experiment import STREAMS

SETTINGS = {"strategies": ["random", "collector"], "rules": {"super_gems": 1}, "games": 2000, "seed": 1}


def test_a_processor_with_no_extensions_plays_the_same_games():
    code = f"import sim; print(sim.run('bejeweled', **{SETTINGS!r}).to_json())"
    plainest = {**os.environ, "NUMBA_CPU_NAME": "generic"}
    done = subprocess.run([sys.executable, "-c", code], env=plainest, capture_output=True, check=True)
    assert (
        json.loads(done.stdout)["metrics"]
        == json.loads(sim.run("bejeweled", **SETTINGS).to_json())["metrics"]
    )


@pytest.mark.parametrize(
    ("game", "turns"), [("bejeweled", 19_348), ("dominion", 35_647), ("forest", 28_283), ("pig", 19_752)]
)
def test_a_seed_gives_the_games_that_it_gave(game, turns):
    """If a change to the kit or the engine moves these, raise STREAMS, so that no saved run is extended."""
    lengths = sim.run(game, games=1000, seed=1).tables["lengths"]
    assert (STREAMS, (lengths.turns * lengths.games).sum()) == (1, turns)
