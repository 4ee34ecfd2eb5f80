"""Typed facts, kinds of metric, and commands."""

import copy
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

import sim
from sim.results import wording
from sim.results.answer import plain
from sim.results.estimate import Estimate
from sim.results.records import from_data, to_data
from sim.stats.intervals import wilson
from sim.system.registry import study_module
from sim.text.commands import Command
from tests.reports.conftest import study

ONE_OF_EACH = [
    "odd names",
    "replay",
    "two options",
    "compare",
    "audit",
    "tournament",
    "balance",
    "components",
    "where",
    "by",
    "moves",
    "unfold",
    "solve",
    "each",
    "playtests",
    "learn alone",
    "plans",
]


def test_every_study_is_tried():
    folders = {path.parent.name for path in Path(sim.__file__).parent.glob("studies/*/result.py")}
    assert {study(name).verb for name in ONE_OF_EACH} == folders - {"shared"} | {"replay"}


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_the_facts_hold_all_of_about(name):
    result = study(name)
    kind = study_module(result.verb, "result").FACTS
    assert type(result.facts) is kind
    assert plain(to_data(from_data(plain(result.about), kind))) == plain(result.about)


def test_a_result_made_by_the_released_constructor_prints_and_reports_alike(tmp_path):
    ours = study("odd names")
    ours.report(tmp_path / "ours.html")
    given = "verb about rows command version findings assumptions tables replays timing ok partial".split()
    theirs = sim.Result(*(getattr(ours, name) for name in given))
    theirs.report(tmp_path / "theirs.html")
    assert (theirs.to_text(), theirs.to_json()) == (ours.to_text(), ours.to_json())
    assert (tmp_path / "theirs.html").read_text() == (tmp_path / "ours.html").read_text()
    assert theirs.meanings == ours.meanings
    assert replace(theirs, about={"game": "mine"}).to_text().startswith("mine:")


def test_a_saved_metric_keeps_its_kind_whatever_its_name(tmp_path):
    sim.components("menagerie", games=50, seed=1, out=tmp_path)
    assert sim.load(tmp_path).meanings["drawn.per_game"].kind == "card use"


def test_a_saved_finding_keeps_its_evidence_and_its_game(tmp_path):
    result = sim.run("pig", games=500, max_turns=20, seed=1, out=tmp_path)
    timeouts = next(finding for finding in result.findings if finding.example)
    assert (timeouts.verdict, timeouts.evidence[0].metric) == ("occurred", "end.timeout")
    assert timeouts.estimate.value == result.metrics.loc["end.timeout", "value"]
    assert sim.replay("pig", max_turns=20, seed=1, index=timeouts.example.index).about["turns"] == 20
    assert list(map(vars, sim.load(tmp_path).findings)) == list(map(vars, result.findings))


def test_a_command_is_quoted_once_and_is_text_in_a_finding():
    command = Command.simulate("run", "o'neil's game.py", "--target", "seat_gap<0.02")
    assert Command.from_text(str(command)) == command
    finding = sim.Finding("Look:", "fine", "seats", command)
    assert type(finding.command) is str and finding.command.endswith(" 'seat_gap<0.02'")
    assert pickle.loads(pickle.dumps(finding)) == copy.copy(finding) == replace(finding)


def test_a_range_near_certainty_has_the_digits_to_show_it():
    assert wording.span(wilson(1, 10**6)) == "99.9996% to 100%"
    assert wording.figure(wilson(4993 / 5000, 5000)) == "99.9% (99.71% to 99.94%)"
    assert wording.figure(Estimate(2.4, 0.7, 4.1), "number", change=True) == "+2.4 (±1.7)"
