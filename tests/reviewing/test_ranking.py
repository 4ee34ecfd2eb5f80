"""The pieces of a review and its page that need no games."""

import pytest

from reports.replays import viewer_of
from sim.results.finding import Finding
from sim.reviewing.concerns import concerns_of
from sim.reviewing.evidence import Weighed
from sim.reviewing.judgements import PartJudgement
from sim.reviewing.parts import ReviewPart
from sim.studies.components.peers import fences, traits_of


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
