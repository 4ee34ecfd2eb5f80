"""The shape of a game, on scripts whose answers can be counted by hand."""

import math

import pytest

from tests.search.conftest import SCRIPTED, run

NONE = math.nan


# The stages, 10% to 90% of six turns, fall after turns 0, 1, 1, 2, 3, 3, 4, 4 and 5.
@pytest.mark.parametrize("jit", [True, False])
@pytest.mark.parametrize(
    ("rules", "changes", "comeback", "margin", "leader_wins"),
    [
        # Seat 1 leads, then 2, 3 and 1. It is level at halfway, which is not behind.
        ({"script": 0}, 3, 0, 4, [NONE, 1, 1, 0, NONE, NONE, 0, 0, 0]),
        # Being caught and pulling away again is no change of leader.
        ({"script": 1}, 0, 0, 1, [NONE, 1, 1, NONE, 1, 1, NONE, NONE, 1]),
        # Seats 1 and 2 come from behind and share the win.
        ({"script": 2}, 1, 1, 2, [NONE, 0, 0, 0, 0, 0, 0.5, 0.5, 0.5]),
        ({"script": 0, "drawn": True}, 3, NONE, NONE, [NONE, 0, 0, 0, NONE, NONE, 0, 0, 0]),
    ],
)
def test_the_lead_metrics(jit, rules, changes, comeback, margin, leader_wins):
    found = run(SCRIPTED, games=5, rules=rules, jit=jit)
    names = [
        "lead_changes",
        "comeback",
        "margin",
        *(f"leader_wins.at{stage}" for stage in range(10, 100, 10)),
    ]
    expected = [changes, comeback, margin, *leader_wins]
    assert [found[name].value for name in names] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("game", "players"), [("tic_tac_toe", 2), ("pig", 1)])
def test_they_need_a_score_and_a_rival(game, players):
    assert not {"lead_changes", "comeback", "margin"} & run(game, games=10, players=players).keys()
