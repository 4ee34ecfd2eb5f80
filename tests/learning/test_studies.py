"""Learned players in the studies, and `simulate learn`."""

import json
from pathlib import Path

import pytest

import sim
from sim.studies.shared.planning import Planner
from tests.learning.conftest import BRIEF, taught
from tests.learning.test_strength import DOORS

ALONE = {"strategies": [BRIEF], "players": 1, "games": 2000, "seed": 1}
ADAPTABLE = ALONE | {"strategies": ["learned:effort=0.02"]}


def texts(result, topic):
    return [each.text for each in result.findings if each.topic == topic]


def test_players_adapt_to_a_changed_rule(tmp_path):
    (saved := tmp_path / "usual.player").write_bytes(taught(DOORS, players=1).lineup[0].learnt.to_bytes())
    fixed = sim.compare(DOORS, changes={"shift": 1}, **ALONE | {"strategies": [str(saved)]})
    adapted = sim.compare(DOORS, changes={"shift": 1}, **ADAPTABLE)
    assert fixed.metrics.after["end.win"] < 0.01 and adapted.metrics.after["end.win"] > 0.99


def test_a_replay_command_gives_the_adapted_player(simulate):
    result = sim.compare("pig", changes={"goal": 30}, strategies=[BRIEF], games=200, seed=1)
    (command,) = {each.command for each in result.findings if each.command.startswith("simulate replay")}
    ran = simulate(command)
    assert ran.status == 0 and "A player is" not in ran.err
    adapted = Planner("pig", {"strategies": BRIEF}).plan({"goal": 30})
    ran = simulate(str(adapted.replay_command(0)))
    assert "first=usual" in ran.out and "A player is" not in ran.err


def test_sweep_and_balance_train_for_each_point():
    swept = sim.sweep(DOORS, vary={"hint": [0, 1]}, metrics="end.win", **ADAPTABLE)
    assert list(swept.metrics.value) == pytest.approx([1 / 3, 1], abs=0.04)
    balanced = sim.balance(DOORS, vary={"hint": [0, 0.5, 1]}, targets="end.win=0.6..0.75", **ADAPTABLE)
    assert balanced.about["best"] == {"hint": 0.5}


def test_a_player_can_learn_against_one_that_learns():
    result = sim.learn("pig", against=BRIEF, effort=0.002, games=20, seed=1)
    assert result.facts.against == result.facts.strategies[1] == BRIEF
    assert {habit.answer for habit in result.facts.habits} == {"roll", "hold"}


def test_a_banned_learner_is_told_its_ban():
    experiment = taught(DOORS, f"{BRIEF},ban=door.0", players=1)
    learnt = experiment.lineup[0].learnt
    assert sorted(name for _, name in learnt.bans) == [["door", "0"], ["door", "1"], ["door", "2"]]
    assert [len(learnt.workspace(experiment, ban).bans) for ban in [(), ("door.0",), ("door.*",)]] == [
        0,
        1,
        3,
    ]
    wins = sim.run(DOORS, **ALONE | {"strategies": [f"{BRIEF},ban=door.0"]}).metrics.loc["end.win"]
    assert wins.value == pytest.approx(2 / 3, abs=0.03)


def test_moves_bans_a_learner_that_has_learnt_bans(simulate):
    ran = simulate(f"moves {DOORS} -s {BRIEF},seed=5 --players 1 --games 2000 --seed 1 --format json")
    losses = [row["value"] for row in json.loads(ran.out)["rows"] if row["metric"] == "loss_if_banned"]
    assert losses == pytest.approx([1 / 3] * 3, abs=0.04)
    assert "A player is" not in simulate(f"{DOORS} -s {BRIEF},seed=5,ban=door.1 --players 1 --games 9").err


def test_a_tournament_trains_only_a_learner_that_is_named():
    field = sim.tournament("tic_tac_toe", games=20, seed=1).about["strategies"]
    assert "random" in field and "learned" not in field
    result = sim.tournament("pig", strategies=[BRIEF, "random"], games=200, seed=1)
    assert texts(result, "matrix")[0].startswith(f"{BRIEF} is the strongest")


def test_a_folder_and_a_cluster_give_the_same(tmp_path):
    settings = {"strategies": [BRIEF, "hold"], "seed": 1}
    sim.run("pig", games=1000, out=tmp_path, **settings)
    extended = sim.run("pig", games=2000, out=tmp_path, scheduler="local", threads=1, **settings)
    assert extended.rows.equals(sim.run("pig", games=2000, **settings).rows)


def test_random_players_suggest_learned_ones():
    def suggests(strategy):
        return any(
            "-s learned" in each for each in sim.run("pig", strategies=[strategy], games=9).assumptions
        )

    assert suggests("random") and not suggests("hold")


def test_a_learner_that_loses_says_so_wherever_it_is_used(simulate):
    weak = f"{DOORS} --players 2 -s {BRIEF} --set hint=0 --seed 1"
    warning = "is not the strongest player: beside cheat, it wins"
    for verb in ("run {} --games 9", "replay {} --index 0", "sweep {} --games 9 --vary shift=0"):
        assert warning in simulate(verb.format(weak)).out
    assert warning in simulate(f"{weak} --games 9 --format csv").err


def test_a_game_keeps_its_own_learned(simulate):
    Path("own.py").write_text(DOORS.read_text().replace("def cheat", "def learned"))
    own = simulate("own.py -s learned --players 1 --set hint=0 --games 100 --metric end.win --format json")
    assert json.loads(own.out)["metrics"]["end.win"]["value"] == 1 and "teaching" not in own.err
    assert "-s self_taught" in simulate("own.py -s random --games 9").out
    assert simulate("learn own.py --effort 0.002 --games 50").status == 0


def test_learn_says_how_strong_it_is_and_how_it_plays(tmp_path):
    result = sim.learn("pig", effort=0.02, strategies=["hold:at=5"], games=2000, seed=1, out=tmp_path)
    own = result.rows[result.rows["strategy"] == "learned:effort=0.02"].set_index("opponent")["value"]
    assert own["random"] > own["hold:at=5"] > 0.8 > own["hold"] > 0.45
    assert any("stronger than" in each and "hold:at=5" in each for each in texts(result, "strength"))
    assert "effort" in texts(result, "curve")[0]
    (habit,) = texts(result, "habits")
    assert "chooses hold" in habit and 15 < int(habit.partition("when pot is ")[2].split()[0]) < 28
    curve = result.about["curve"]
    assert len(curve) == 9 and curve[-1]["decisions"] == result.about["decisions"]
    assert sim.load(tmp_path).to_text() == result.to_text()
    assert set(result.figures()) == {"strength", "curve", "habits"}


def test_learn_against_finds_an_exploit():
    result = sim.learn("pig", against="hold:at=4", effort=0.01, games=500, seed=1)
    assert any(each.startswith("hold:at=4 can be exploited") for each in texts(result, "strength"))
