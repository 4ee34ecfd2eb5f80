"""`sweep --each`, on a game whose effects are planted."""

import json
import shlex
from pathlib import Path

import pytest

import sim
from tests.findings.reader import contradictions

DIALS = Path(__file__).with_name("dials.py")


@pytest.fixture(scope="module")
def swept():
    return sim.sweep(DIALS, each=True, games=20_000, seed=1)


def test_the_planted_number_is_first_and_idle_ones_are_not_flagged(swept):
    ranking = json.loads(swept.to_json())["ranking"]
    verdicts = {ranked["name"]: ranked["verdict"] for ranked in ranking}
    assert list(verdicts.items())[:3] == [
        ("bias", "matters"),
        ("tiles.stride", "matters"),
        ("laps", "negligible"),
    ]
    assert {verdicts[name] for name in ("decoration", "flag", "tiles.paint", "tiles.count")} == {"negligible"}
    assert swept.findings[0].text.startswith("bias matters most") and not contradictions(swept)
    assert swept.about["runs"] <= 1 + 2 * len(verdicts) and len(swept.figures()) == 1


def test_each_change_is_the_planted_one(swept):
    changes = swept.metrics
    assert (
        changes.loc[("bias", "up", "win.seat1"), "low"]
        < 0.05
        < changes.loc[("bias", "up", "win.seat1"), "high"]
    )
    assert changes.loc[("laps", "down", "turns.mean"), "value"] == -4  # It stops at its limit.
    assert changes.loc[("tiles.stride", "up", "turns.mean"), "value"] == 14  # A cell of 0 stays 0.


def test_a_nudge_that_fails_or_is_forbidden_costs_only_itself(swept):
    reasons = {refused["point"]["fragile"]: refused["reason"] for refused in swept.about["refused"]}
    assert "at most 1" in reasons[2] and "by zero" in reasons[0]


def test_patterns_pick_numbers_or_cells_and_a_folder_carries_on(simulate):
    line = f"sweep {shlex.quote(str(DIALS))} --each 'tiles.*.stride' --each BIAS --seed 1 --format json"
    assert simulate(f"{line} --games 300 --out saved").status == 0
    resumed, whole = (json.loads(simulate(f"{line} --games 900 {out}").out) for out in ("--out saved", ""))
    assert whole["ranking"][0]["name"] == "tiles.Rest.stride"
    assert len(whole["ranking"]) == 3 and resumed["rows"] == whole["rows"]
    assert sim.load("saved").about["ranking"] == whole["ranking"]
    assert "goal matters" in simulate("sweep pig --each --games 2000").out


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("pig --each gaol", "no number 'gaol'. Did you mean 'goal'?"),
        ("tic_tac_toe --each", "has no option or column"),
        ("pig --each --vary goal=1,2", "Leave one out"),
        ("pig --vary goal=1,2 --threshold 0.1", "Add --each"),
    ],
)
def test_bad_input_is_named(simulate, flags, complaint):
    ran = simulate(f"sweep {flags}")
    assert ran.status == 2 and complaint in ran.err
