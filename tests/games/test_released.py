"""A folder that was saved with a shipped game can be extended for as long as the game plays the same.

`sim/loading/released.txt` vouches for that. After an edit to a shipped game or strategy, run
`python -m tests.games.test_released`: it renews the lines of those that still play as released, and drops
the rest.
"""

import hashlib
from dataclasses import replace
from itertools import compress
from pathlib import Path

import pytest

from sim.engine.experiment import plan
from sim.loading import identity
from sim.observers.block import play_block
from sim.runner.job import digest

FRENZY = {"super_gems": 2, "power_coin": "chosen", "head_start": 1, "finish_round": True}
SCARCE = {"colours": 4, "gems_per_colour": 17, "coins_per_colour": 6, "after_refresh": "move_again"}
STRICT = {"raid_tie": "next", "give_two": "different", "ring_symbols": "match", "extra_turns": "single"}
BARE = {"raid_tie": "nobody", "empty_deck": "no_draw", "mountains_draw": "instead", "deck": "bends"}
BEJEWELED = [
    ("bejeweled", ["collector", "greedy", "blocker", "random"], {}),
    ("bejeweled", ["collector", "blocker"], FRENZY | {"crossing": "longest_line", "sets": "distinct"}),
    ("bejeweled", ["greedy:sight=0.2,overlook=0.7"], SCARCE | {"crossing": "whole_shape"}),
]
FOREST = [("forest", ["planner", "eager", "random"], rules) for rules in ({}, STRICT, BARE)]
TABLES = {
    "sim.games.bejeweled": BEJEWELED,
    "sim.games.forest": FOREST,
    "sim.examples.chutes": [("chutes", ["random"], {})],
    "sim.examples.connect_four": [("connect_four", ["wary", "random"], {})],
    "sim.examples.kuhn_poker": [("kuhn_poker", ["random"], {})],
    "sim.examples.menagerie": [("menagerie", ["thrifty", "random"], {"tie": "coins"})],
    "sim.examples.orchard": [("orchard", ["fullest", "emptiest"], {})],
    "sim.examples.pig": [("pig", ["hold", "random"], {})],
    "sim.examples.spies": [("spies", ["wary", "random"], {})],
    "sim.examples.tic_tac_toe": [("tic_tac_toe", ["random"], {})],
    "strategies.bejeweled": BEJEWELED,
    "strategies.forest": FOREST,
    "strategies.random": [("pig", ["random"], {})],
}
# What `games_of` gave in the first release. These are never recorded again.
AS_RELEASED = {
    "sim.games.bejeweled": "f5f320eaf308701d",
    "sim.games.forest": "c3662de323047945",
    "sim.examples.chutes": "5f0ebe80a0ea2cea",
    "sim.examples.connect_four": "261693630102ef1a",
    "sim.examples.kuhn_poker": "ca6b424d65e3c9e4",
    "sim.examples.menagerie": "1ffcd20a8b5cf480",
    "sim.examples.orchard": "48d0b9c88b76997f",
    "sim.examples.pig": "c4ec7087d9d1d2be",
    "sim.examples.spies": "2f46cc5a9c41e732",
    "sim.examples.tic_tac_toe": "50ae02a2c92d10c2",
    "strategies.bejeweled": "f5f320eaf308701d",
    "strategies.forest": "c3662de323047945",
    "strategies.random": "f7392a66bbb79d81",
}


def released_tally(experiment, games):
    """Release 0.2.0 had the players' scores only in a game that is played for the score."""
    tally = play_block(experiment, 0, games).tally
    kept = [experiment.game.for_score or not name.startswith("score.player") for name in tally.columns]
    return replace(tally, columns=tuple(compress(tally.columns, kept)), groups=tally.groups[:, kept])


def games_of(module):
    tallies = [
        released_tally(plan(game, seed=3, strategies=strategies, rules=rules), 2000)
        for game, strategies, rules in TABLES[module]
    ]
    sums = [(tally.columns, tally.groups.tolist()) for tally in tallies]
    return hashlib.sha256(repr(sums).encode()).hexdigest()[:16]


@pytest.mark.parametrize("module", identity.released())
def test_what_is_vouched_for_is_this_text_and_plays_as_released(module):
    assert identity.shipped_digest(module) == identity.released()[module][0], __doc__
    assert games_of(module) == AS_RELEASED[module]


def test_a_folder_with_a_learned_player_has_the_code_that_release_0_2_0_saved(monkeypatch):
    """The figure is from the `run.json` of such a run, under Python 3.11."""
    monkeypatch.setattr("sim.loading.strategy.LEARNER_DIGEST", identity._RELEASED_LEARNERS[3, 11])
    assert digest([plan("kuhn_poker", seed=7, strategies=["learned", "random"]).code]) == "929f4f78fc82a5bf"


if __name__ == "__main__":
    lines = [
        f"{module} {identity.shipped_digest(module)} {then}\n"
        for module, (_, then) in identity.released().items()
        if games_of(module) == AS_RELEASED[module]
    ]
    print(f"{len(lines)} of {len(identity.released())} still play as released.")
    Path(identity.__file__).with_name("released.txt").write_text(
        "".join(lines), encoding="utf-8", newline="\n"
    )
