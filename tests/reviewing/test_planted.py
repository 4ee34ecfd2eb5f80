"""A review leads with the one fault that was planted, and with nothing if none was.

These are a few of the cases that `scripts/benchmark verdicts` reviews over many seeds.
"""

from dataclasses import replace
from functools import cache

import pytest

import sim
from benchmarks.planted.cases import SOUND, contradictions, is_right, path_of
from sim.learning.preparing import with_learning
from sim.reviewing import challenge
from sim.reviewing.parts import PartRunner
from sim.reviewing.review_plan import ReviewPlan
from sim.reviewing.study import Review
from sim.studies.shared.planning import Planner
from sim.system.watcher import Watcher
from tests.plans.conftest import COMBO, GUILDS
from tests.plans.test_plans import EFFORT


def review(fault, game="charms", **more):
    return sim.review(
        path_of(game), rules={"fault": fault}, effort=0.01, games=1000, seed=1, threads=1, **more
    )


reviewed = cache(review)


@pytest.fixture
def without_plans(monkeypatch):
    """The search is most of a small review's time."""
    monkeypatch.setattr(Review, "_find_the_plans", lambda review: None)


def on(topic, result):
    return [finding for finding in result.findings if finding.topic == topic]


@pytest.mark.parametrize(
    "game, fault", [("charms", "card"), ("bazaar", "weak"), ("regatta", "starter"), ("levee", "easy")]
)
def test_the_planted_fault_leads(game, fault):
    result = reviewed(fault, game)
    assert is_right(game, fault, result) and result.findings[0].topic == "concern", result.findings[0].text
    assert not contradictions(game, fault, result)


def test_best_play_judges_the_starter_of_a_game_that_is_solved():
    assert "games of best play" in reviewed("starter", "regatta").about["concerns"][0]["grounds"]


def test_a_fault_under_another_setting_is_only_a_remark():
    (remark,) = on("check", reviewed("starter", "regatta"))
    assert remark.level == "unsure" and remark.text.endswith("That is with fault=deadlock.")


def test_a_sound_game_has_no_concern_and_opens_by_saying_so():
    result = reviewed(SOUND)
    assert is_right("charms", SOUND, result)
    assert result.findings[0].topic == "sound" and result.findings[0].level == "fine"
    (strength,) = on("strength", result)
    assert strength.level == "fine" and "seed=" in strength.text and "mcts" in strength.text


def test_what_was_not_tested_is_named_and_is_not_called_sound():
    result = reviewed(SOUND)
    assert "toll" in on("untested", result)[0].text and "unclear rules" not in on("sound", result)[0].text
    assert "It covers only fault=none. For another setting, add --set." in result.assumptions
    assert not any("Curse" in finding.text for finding in result.findings)


def test_a_card_that_nobody_bought_is_a_fact_about_the_players():
    result = reviewed("card", "charms")
    assert [concern["kind"] for concern in result.about["concerns"]] == ["strong cards"]
    assert " did not use Amber, " in on("unused", result)[0].text


def test_nothing_is_confirmed_once_a_challenger_wins_by_much(monkeypatch, without_plans):
    monkeypatch.setattr(challenge, "MUCH", -0.5)
    result = review("seat")
    assert not result.about["concerns"] and on("strength", result)[0].level == "unsure"
    assert [(one["kind"], one["basis"]) for one in result.about["unconfirmed"]] == [("seats", "bots")]
    assert "balance" not in result.about["unconfirmed"][0]["command"]


def test_the_question_is_open_where_the_second_training_disagrees(monkeypatch, without_plans):
    play = PartRunner.play

    def play_fairly_if_second(runner, part):
        given = runner.settings
        if part.voice == "second":
            runner.settings = replace(given, rules={"fault": "none"})
        result, runner.settings = play(runner, part), given
        return result

    monkeypatch.setattr(PartRunner, "play", play_fairly_if_second)
    result = review("seat")
    assert not result.about["concerns"] and "The question is open" in on("unconfirmed", result)[0].text


def test_a_draft_comes_before_any_training_and_fills_in(tmp_path, without_plans):
    drafts = []
    whole = review("seat", draft=drafts.append)
    assert "Going first is an advantage" in on("first look", drafts[0])[0].text
    assert not drafts[0].about["strategies"] and not drafts[0].about["concerns"]
    assert drafts[-1].about["concerns"] == whole.about["concerns"] != []
    drafts[0].report(tmp_path / "page.html")
    assert "still being played" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_in_a_game_of_pure_skill_no_bot_is_believed_about_the_seats():
    result = sim.review("connect_four", strategies="random", games=3000, seed=1, threads=1)
    assert "Going first is an advantage" in result.about["unconfirmed"][0]["evidence"]
    assert "one seat can force a win" in result.findings[0].text
    assert not result.about["concerns"] and not any("the seats" in one.text for one in on("sound", result))


def test_a_script_that_buys_one_card_does_not_make_it_too_strong():
    result = sim.components("dominion", strategies="money", games=500, pairs=0, seed=7, threads=1)
    (smithy,) = (one for one in result.judgements if one.name == "Smithy")
    assert smithy.finding.topic == "untested" and not any(one.is_grave for one in result.judgements)


def test_the_best_plan_takes_over_from_a_player_that_missed_it():
    planner = Planner(COMBO, {"players": 2, "threads": 1})
    table = with_learning(planner.plan(strategies=[f"learned:effort={EFFORT}"]), 1, Watcher())
    plan = ReviewPlan(planner.game, [2], 2, 0, ("random",), learnt=table.lineup[0].learnt, plans=2)
    with challenge.Ring(planner, plan, seed=1) as ring:
        plan = challenge.with_the_best_plan(ring, plan)
    assert plan.strong(2) == plan.banned == (f"learned:effort={EFFORT},plan=best",)
    assert plan.second(2)[0].endswith(",seed=2,plan=best")


def test_a_player_that_keeps_to_one_corner_of_a_circle_is_confirmed_only_by_another():
    # The search is the one that the tests of plans make, so it is often in the cache.
    planner, learned = Planner(GUILDS, {"players": 2, "threads": 1}), "learned:effort=0.03"
    table = with_learning(planner.plan(strategies=[learned]), 1, Watcher())
    plan = ReviewPlan(planner.game, [2], 2, 0, ("random",), learnt=table.lineup[0].learnt, plans=3)
    circle = [f"{learned},plan={number}" for number in (1, 2, 3)]
    with challenge.Ring(planner, plan, seed=1) as ring:
        plan = challenge.with_a_counter(ring, plan, circle)
        standing = challenge.challenge(ring, plan, is_solved=False)
    assert plan.strong(2) == (learned,) and plan.second(2)[0] in circle
    assert standing.is_strong and standing.counter.showing.own.value > 0.6
    assert "keeps to one plan of a circle" in standing.finding.text


def test_one_bot_does_not_confirm_itself_through_two_players_that_echo_it():
    planner = Planner("pig", {"players": 2, "threads": 1})
    table = with_learning(planner.plan(strategies=["learned:effort=0.002,from=hold"]), 1, Watcher())
    learnt = replace(table.lineup[0].learnt, beaten_by=())
    plan = ReviewPlan(planner.game, [2], 2, 0, ("hold",), learnt=learnt, echoes=True)
    assert plan.strong(2) == ("learned:effort=0.002",)
    assert plan.second(2) == ("learned:effort=0.002,seed=2,from=nothing",)


def test_an_unsolved_games_review_gives_the_verdict_on_its_plans():
    assert on("plans", reviewed(SOUND)) and not on("plans", reviewed("easy", "levee"))


@pytest.mark.parametrize("is_improving", [False, True])
def test_a_study_says_beside_its_first_finding_that_its_learner_was_still_improving(is_improving, tmp_path):
    game = path_of("levee")
    table = with_learning(Planner(game, {}).plan(strategies=["learned:effort=0.002"]), 1, Watcher())
    learnt = replace(table.lineup[0].learnt, still_improving=is_improving, beaten_by=())
    (saved := tmp_path / "one.player").write_bytes(learnt.to_bytes())
    result = sim.run(game, strategies=[str(saved)], games=200, seed=1, threads=1)
    assert ("was still improving" in result.findings[1].text) == is_improving


def test_a_solved_games_review_tells_what_best_play_comes_to():
    (outcome,) = on("best play", reviewed("starter", "regatta"))
    assert outcome.basis == "proved" and "seat 1 wins 50% of games" in outcome.text
    assert not on("best play", reviewed("easy", "levee"))  # Its concern has told it.
