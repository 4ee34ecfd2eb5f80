"""The pieces of a review and its page that need no games."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from reports.replays import viewer_of
from sim.engine.patterns import respelt
from sim.results.estimate import UNKNOWN, Estimate
from sim.results.finding import Finding
from sim.results.frames import worth_keeping
from sim.reviewing.across_plans import vetoed
from sim.reviewing.challenge import Standing
from sim.reviewing.concerns import concerns_of
from sim.reviewing.evidence import Scales, Weighed
from sim.reviewing.judgements import PartJudgement
from sim.reviewing.parts import ReviewPart
from sim.studies.components.peers import fences, traits_of
from sim.studies.learn.habits import in_words
from sim.studies.moves.result import PlanUse
from sim.studies.plans.result import PlanRecord


def fault(kind, weight, basis="confirmed", doubt=""):
    part = ReviewPart("part", "Part", print, ("bot",))
    judgement = PartJudgement(kind, Finding("It is so.", "warning", kind), 5, weight=weight, part=part)
    return Weighed(judgement, basis, doubt, {})


def test_a_split_of_ninety_to_ten_comes_before_a_gap_of_two_points():
    faults = [fault("seats", 0.02), fault("roles", 0.8), fault("draws", 1.0, "bots", "disputed")]
    leading, unconfirmed = concerns_of(faults, is_named=False)
    assert [concern.worst.kind for concern in leading] == ["roles", "seats"]
    assert [concern.worst.kind for concern in unconfirmed] == ["draws"]


def test_a_bought_card_is_held_only_to_those_of_its_kind_that_are_about_as_dear():
    cards = [("action", 5), ("action", 4), ("action", 2), ("victory", 5)]
    witch, *others = traits_of([{"Kind": kind, "Cost": cost} for kind, cost in cards])
    assert [other.is_peer_of(witch, is_bought=True) for other in others] == [True, False, False]


@pytest.mark.parametrize("steps", [4, 10])
def test_the_top_of_an_even_ladder_of_cards_does_not_stand_out(steps):
    assert steps <= fences(range(1, steps), least=0.02)[1] < 3 * steps


def test_two_games_keep_in_step_by_turn_after_they_part():
    def replay(turns, **more):
        frames = [
            {"number": number, "turn": turn, "caption": "", "text": "", "picture": None}
            for number, turn in enumerate(turns)
        ]
        about = {"title": "", "command": "", "ending": "", "players": ["bot"], "turns": 3, "skipped": 0}
        return about | {"frames": frames, "parts_at": 1} | more

    (tab,) = viewer_of([replay([0, 1, 1, 1, 2, 3]), replay([0, 1, 2, 2, 3], beside="")]).tabs
    ours, theirs = ({frame["number"]: frame["turn"] for frame in game["frames"]} for game in tab["games"])
    assert {ours[number] for number in ours.keys() & theirs.keys()} == {0, 1, 2, 3}
    assert all(ours[number] == theirs[number] for number in ours.keys() & theirs.keys())


def test_a_card_far_below_two_clusters_of_peers_stands_out():
    assert -0.12 < fences([-0.006, 0.004, 0.047, 0.055, 0.055], least=0.02)[0] < -0.05


def test_a_long_game_keeps_the_end_of_every_turn():
    turn_ends = range(10, 1001, 10)
    kept = worth_keeping(range(1001), 150, turn_ends=turn_ends)
    assert len(kept) == 150 and {0, 1, 999, *turn_ends} <= kept


def test_a_ban_may_still_name_a_seat_by_its_number_from_0():
    assert respelt("send.2", [("send", "seat2"), ("send", "seat3")]) == "send.seat3"
    assert respelt("send.2", [("send", "2"), ("send", "seat3")]) == "send.2"
    assert respelt("send.7", [("send", "seat3")]) is None


@pytest.mark.parametrize(
    "feature, words",
    [
        (("mats[own].wall.0: counts", "0", 2, True), "its wall has 2 or more items whose first part is 0"),
        (("mats[next seat].hand: counts", "Gold", 1, False), "the next seat's hand has no Gold"),
        (("hands[own]: counts", "0", 1, False), "there are no 0s in its hands"),
        (("supply", "Province", 4, False), "supply[Province] is 3 or less"),
        (
            ("track.wealth[2 seats on]: track", "", 9, True),
            "the wealth of the player 2 seats on is 9 or more",
        ),
        (("lot: is set", "", 1, False), "lot is None"),
        (("deck: length", "", 1, False), "deck is empty"),
    ],
)
def test_a_habit_is_told_in_a_designers_words(feature, words):
    assert in_words(*feature) == words


def test_the_plans_veto_what_is_true_of_one_plan_alone():
    def plan(number, mark, viable):
        return PlanRecord(f"learned:plan={number}", "", [mark], 0.5, 0, 1, viable, number == 1)

    def use(name, number, verdict):
        return PlanUse(name, f"learned:plan={number}", verdict, UNKNOWN)

    def levels(is_second_viable):
        listed = [plan(1, "buy.Gold", True), plan(2, "buy.Smithy", is_second_viable)]
        uses = [use("Village", 2, "needs"), use("Witch", 1, "needs"), use("Witch", 2, "does not use")]
        cards = SimpleNamespace(verb="components", facts=SimpleNamespace(plans=uses))
        faults = {"Village": "weak cards", "Moat": "weak cards", "Witch": "strong cards"}
        judgements = [replace(fault(kind, 0.1).judgement, name=name) for name, kind in faults.items()]
        kept = vetoed(
            judgements,
            SimpleNamespace(facts=SimpleNamespace(plans=listed, verdict="several")),
            {"cards": cards},
        )
        return [judgement.finding.level for judgement in kept]

    assert levels(is_second_viable=True) == ["fine", "warning", "fine"]
    assert levels(is_second_viable=False) == ["fine", "warning", "warning"]


@pytest.mark.parametrize("needs_a_search", [False, True])
def test_a_second_search_that_misses_the_best_plan_does_not_void_the_challenge(needs_a_search):
    lost = SimpleNamespace(rival="second", edge=Estimate(-0.78, -0.8, -0.76), much=0.2)
    standing = Standing("best", "second", [lost], True, needs_a_search=needs_a_search)
    assert standing.is_strong == needs_a_search
    assert ("only what both plans show" in standing.finding.text) == needs_a_search


@pytest.mark.parametrize(
    ("level", "weighed"), [("warning", ("confirmed", "")), ("fine", ("bots", "other plan"))]
)
def test_only_what_two_unequal_plans_both_show_is_confirmed(level, weighed):
    def said(voice, level):
        part = ReviewPart(voice, "Part", print, (voice,), voice=voice)
        return PartJudgement("stalls", Finding("It is so.", level, "stalls"), 2, weight=0.3, part=part)

    scales = Scales(SimpleNamespace(has_choices=True, is_named=False), True, False, (), plans_differ=True)
    (found,) = scales.faults([said("first", "warning"), said("second", level)])
    assert (found.basis, found.doubt) == weighed
