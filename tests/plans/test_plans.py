"""`simulate plans` on games whose plans were planted, and those plans in other studies."""

import json
import subprocess
import sys

import distributed
import pytest

import sim
from sim.engine.experiment import plan
from sim.learning import preparing
from sim.learning.cache import TrainingCache
from sim.learning.resources import Resources
from sim.system.watcher import Watcher
from tests.plans.conftest import ARMIES, COMBO, GUILDS, TOWNS

EFFORT = 0.08
BEST = f"learned:effort={EFFORT},plan=best"


def about(game, effort=0.02, **settings):
    return sim.plans(game, effort=effort, seed=1, games=2000, **settings).about


def test_a_planted_pair_is_found_and_no_dud_is_endorsed(simulate):
    ran = simulate(f"simulate plans {COMBO} --effort {EFFORT} --seed 1 --games 2000 --format json -o saved")
    found = json.loads(ran.out)
    best, first = found["plans"]
    assert (ran.status, found["verdict"], best["share"], first["share"]) == (0, "dominant", 1, 0)
    assert sorted(best["marks"]) == ["take.Lens", "take.Mirror"] and first["self_play"]
    assert "take.Gold" in first["marks"] and not any("Dud" in mark for mark in first["marks"])
    # The same player has three names, and plain `learned` is the one that it beats.
    wins = [
        sim.run(COMBO, strategies=[name, f"learned:effort={EFFORT}"], games=2000, seed=2).metrics.value[
            "win.player1"
        ]
        for name in (best["strategy"], BEST, "saved/plan1.player")
    ]
    assert len(set(wins)) == 1 and wins[0] > 0.62


def test_its_page_describes_each_plan_and_has_a_game_of_each(tmp_path):
    result = sim.plans(COMBO, effort=EFFORT, seed=1, games=2000, out=tmp_path / "out")
    told = next(finding.text for finding in result.findings if finding.text.startswith("Plan 1 "))
    assert all(words in told for words in ("take.Lens", "from pairs", "Its games last 40"))
    sim.report(sim.load(tmp_path / "out"), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for title in ("How the plans differ", "Head to head", "Where the points come from", "A game of plan 2"):
        assert title in page


@pytest.mark.parametrize("rules", [{}, {"drill": False}, {"rounds": 1}])
def test_a_circle_is_found(rules):
    found = about(ARMIES, rules=rules)
    assert found["verdict"] == "circle"
    assert sorted(one["marks"] for one in found["plans"]) == [["raise.bow"], ["raise.horse"], ["raise.pike"]]
    assert min(one["share"] for one in found["plans"]) > 0.2


@pytest.mark.parametrize("seed", [1, 6])
def test_a_circle_is_found_though_self_play_keeps_to_one_corner(seed):
    found = about(GUILDS, effort=0.03, training_seed=seed)
    assert found["verdict"] == "circle" and len({one["marks"][0] for one in found["plans"]}) == 3


def test_a_defence_that_has_a_price_is_a_plan_of_its_own():
    found = about(TOWNS, effort=0.03)
    assert found["verdict"] == "circle"
    assert {one["marks"][0] for one in found["plans"]} == {"build.farm", "build.raider", "build.wall"}


def test_equal_plans_are_all_viable():
    found = about(ARMIES, rules={"counter": 0})
    assert found["verdict"] == "several" and sum(one["viable"] for one in found["plans"]) > 1


def test_a_game_with_one_sensible_plan_gets_that_as_its_answer():
    result = sim.plans(ARMIES, effort=0.02, seed=1, games=2000, rules={"pike_bonus": 5})
    assert result.about["verdict"] == "dominant"
    assert [one["marks"] for one in result.about["plans"]] == [["raise.pike"]]
    assert "the only one that was found" in result.findings[0].text


@pytest.mark.parametrize(("game", "players"), [("pig", 1), ("pig", 3), ("orchard", 2), ("spies", 5)])
def test_any_table_has_plans(game, players, tmp_path):
    result = sim.plans(game, players=players, effort=0.004, seed=1, games=200)
    assert sum(one["share"] for one in result.about["plans"]) == pytest.approx(1, abs=1e-4)
    assert (result.metrics["low"] <= result.metrics["value"]).all()
    sim.report(result, tmp_path / "page.html")


def test_a_game_with_no_choices_is_told_so(simulate):
    ran = simulate("simulate plans chutes --effort 0.001 --games 100 --report page.html")
    assert ran.status == 0 and "No player of chutes ever has a choice" in ran.out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{COMBO} -s learned:effort={EFFORT},plan=7", "no plan 7. Use plan=best, plan=1 (take."),
        (f"{COMBO} -s learned:effort={EFFORT},plan=0", "no plan 0"),
        ("pig -s learned:plan=engine", "must be best, or the number"),
        ("pig -s learned:plan=best,against=hold", "leave out `against`"),
        ("plans pig -o best.player", "give --output a folder"),
        ("plans pig --effort 0", "--effort"),
    ],
)
def test_bad_input_is_refused(simulate, line, words):
    ran = simulate(f"simulate {line}")
    assert ran.status == 2 and words in ran.err


def test_worth_is_judged_across_plans():
    result = sim.moves(
        COMBO, strategies=[BEST], seed=1, games=3000, pairs=0, only=["*Lens", "*Gold", "*Dud*"]
    )
    uses = {(use["name"], use["plan"][-1]): use["verdict"] for use in result.about["plans"]}
    assert (uses["take.Lens", "1"], uses["take.Lens", "2"], uses["take.Gold", "2"]) == (
        "needs",
        "does not use",
        "needs",
    )
    assert any("take.Lens is no part of plan 2" in finding.text for finding in result.findings)
    alone = sim.moves(
        COMBO, strategies=[f"learned:effort={EFFORT}"], seed=1, games=3000, pairs=0, only="*Lens"
    )
    assert "plans" not in alone.about
    assert any("take.Lens is dead" in one.text and "their plan alone" in one.text for one in alone.findings)


def test_a_move_is_unused_only_if_no_plan_uses_it():
    best = "learned:effort=0.02,plan=best"
    circle, single = (
        sim.moves(ARMIES, strategies=[best], seed=1, games=3000, pairs=0, rules=rules)
        for rules in ({}, {"pike_bonus": 5})
    )
    assert not any(move["verdict"] == "dead" for move in circle.about["flagged"])
    used = [(use["name"], use["plan"]) for use in circle.about["plans"] if use["verdict"] != "does not use"]
    assert len(used) == len(dict(used)) == 3  # Learning to play under bans has left each plan as it was.
    assert any("No plan that we found uses raise." in finding.text for finding in single.findings)


def test_balance_finds_a_change_that_makes_several_plans_viable():
    result = sim.balance(
        ARMIES, rules={"pike_bonus": 5}, vary={"pike_bonus": "0,7"}, targets="plans.viable>=2",
        strategies=["learned:effort=0.02"], seed=1, games=2000,
    )  # fmt: skip
    assert result.about["met"] and result.about["best"] == {"pike_bonus": 0}


@pytest.fixture
def fresh(monkeypatch):
    """A search of Armies that finds nothing in any cache but this test's own."""
    files = {}
    monkeypatch.setattr(TrainingCache, "read", lambda self, name: files.get((self._key, name)))
    monkeypatch.setattr(
        TrainingCache, "write", lambda self, name, data: files.update({(self._key, name): data})
    )

    def search(threads=1, watcher=None, keeps=False, rules=None):
        preparing._repertoires.clear()
        preparing._in_use.clear()
        keeps or files.clear()
        table = plan(ARMIES, seed=1, rules=rules or {}, strategies=["learned:effort=0.005"])
        repertoire = preparing.plans_of(table, table.lineup[0], Resources(threads, watcher or Watcher()))
        return [(one.learnt.digest, list(one.marks)) for one in repertoire.plans]

    return search


def test_the_plans_are_the_same_on_any_threads_and_after_an_interruption(fresh):
    class Stopping(Watcher):
        def __init__(self, after):
            self.left = after

        def training(self, share):
            self.left -= 1
            if not self.left:
                raise KeyboardInterrupt

    whole = fresh(watcher=(counting := Stopping(0)))
    assert fresh(threads=3) == fresh(threads=12) == whole
    with pytest.raises(KeyboardInterrupt):
        fresh(watcher=Stopping(-counting.left - 100))
    assert fresh(watcher=(resumed := Stopping(0)), keeps=True) == whole
    assert -resumed.left < -counting.left / 2


def test_a_player_that_drags_is_no_plan_unless_it_wins(fresh, monkeypatch):
    """Every game of Armies is as long, so here all the players but the first count as dragging."""
    equal = {"counter": 0, "drill": False}
    assert len(fresh(rules=equal)) > 1
    monkeypatch.setattr("sim.learning.plans.search.DRAGGING", 0.5)
    assert len(fresh(rules=equal)) == 1


def test_trainings_run_on_a_cluster_that_dask_started(fresh, tmp_path, monkeypatch):
    expected = sim.plans(ARMIES, effort=0.005, training_seed=5, seed=1, games=200)
    dask, private = [sys.executable, "-m", "dask"], ["--host", "127.0.0.1", "--no-dashboard"]
    private += [
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        str(found := tmp_path / "scheduler.json"),
    ]
    commands = [["scheduler", "--port", "0"], ["worker", "--nthreads", "2", "--no-nanny"]]
    processes = [
        subprocess.Popen([*dask, *words, *private], cwd=tmp_path, stderr=subprocess.DEVNULL)
        for words in commands
    ]
    try:
        with distributed.Client(scheduler_file=str(found), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=120)
            address = client.scheduler.address
        fresh()  # This empties the caches.
        monkeypatch.setattr("sim.learning.trainer.Trainer.train_one_batch", None)  # Nothing may train here.
        result = sim.plans(ARMIES, effort=0.005, training_seed=5, seed=1, games=200, scheduler=address)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert result.metrics.equals(expected.metrics)
