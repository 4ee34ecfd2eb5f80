"""Answers that others found by other means. PLAYTESTER_LONG=1 adds the three slowest."""

import os

import pytest
from pytest import approx

import sim
from tests.solving.conftest import GOOSE, LEDUC, NIM, values

RANDOM, HOLD = {"strategies": "random"}, {"strategies": "hold:at=20"}
TIC_TAC_TOE = {
    "win.seat1": 737 / 1260,
    "win.seat2": 363 / 1260,
    "end.draw": 160 / 1260,
    "turns.mean": 3203 / 420,
}
FIGURES = [
    ("tic_tac_toe", {}, {"end.draw": 1, "positions": 5478}),
    ("tic_tac_toe", RANDOM, TIC_TAC_TOE),
    (NIM, {}, {"win.seat1": 1, "positions": 232}),
    ("connect_four", {"rules": {"columns": 4, "rows": 4}}, {"end.draw": 1, "positions": 161_029}),
    ("connect_four", {"rules": {"columns": 4, "rows": 4, "line": 3}}, {"win.seat1": 1, "positions": 41_750}),
    ("pig", {}, {"win.seat1": 0.530593}),
    ("pig", HOLD, {"win.seat1": 0.534698}),
    ("pig", {"players": 1}, {"turns.mean": 12.545232}),
    ("pig", {"players": 1} | HOLD, {"turns.mean": 12.636769}),
    ("chutes", {"players": 1}, {"turns.mean": 39.225122}),
    ("chutes", {"players": 2}, {"win.seat1": 0.507912}),
    ("orchard", {"strategies": "fullest"}, {"end.win": 0.768497}),
    ("orchard", RANDOM, {"end.win": 0.738222}),
    (GOOSE, {}, {"win.seat1": 0.393625, "win.seat2": 0.379985, "end.deadlock": 0.226390}),
    (GOOSE, {"rules": {"declare": True}}, {"win.seat1": 0.393625, "end.deadlock": 0.226390}),
    ("kuhn_poker", {}, {"score.seat1": -1 / 18}),
    (LEDUC, {}, {"score.seat1": -0.085606}),
    (LEDUC, {"against": "random"}, {"score.player1": 2.373611}),
]
if os.environ.get("PLAYTESTER_LONG"):
    FIGURES += [
        ("connect_four", {"rules": {"columns": 5, "rows": 4}}, {"end.draw": 1, "positions": 3_945_711}),
        ("pig", {"strategies": ["perfect", "hold:at=20"]}, {"win.player1": 0.539920}),
        ("pig", {"against": "hold:at=20"}, {"win.player1": 0.554875}),
    ]


@pytest.mark.parametrize(("game", "settings", "answers"), FIGURES)
def test_a_known_answer_is_found_to_six_places(game, settings, answers):
    result = sim.solve(game, **settings)
    figures = values(result) | {"positions": result.about["positions"]}
    assert {name: figures[name] for name in answers} == approx(answers, abs=5.1e-7)
    assert result.about["exact"] == (result.about["method"] != "CFR+")
    assert (
        (result.rows["low"] <= result.rows["value"]) & (result.rows["value"] <= result.rows["high"])
    ).all()
