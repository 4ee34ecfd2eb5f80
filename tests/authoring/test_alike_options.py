"""Frozen dataclasses of two classes, whose fields are equal, as the options of one question."""

import pytest

import sim

GAME = """
from dataclasses import dataclass
from sim import kit
PLAYERS = kit.players(1, 1)
@dataclass(frozen=True)
class Buy:
    amount: int
    {buy}
@dataclass(frozen=True)
class Sell:
    amount: int
    {sell}
class State(kit.State):
    pass
def turn(state, rules, dice):
    state.ask(0, "do", {options})
    state.win(0)
"""
TOGETHER = "[Buy(1), Sell(1)]"
APART = "[Buy(1), Buy(2)] if dice.chance(0.5) else [Sell(1), Sell(2)]"


@pytest.mark.parametrize("options", [TOGETHER, APART])
def test_check_warns_of_them_and_its_advice_tells_them_apart(tmp_path, options):
    alike, named = tmp_path / "alike.py", tmp_path / "named.py"
    alike.write_text(GAME.format(buy="", sell="", options=options))
    [warning] = sim.check(alike, games=200, jit=False).warnings
    assert "Buy(amount=1)" in warning.text and "Sell(amount=1)" in warning.text

    named.write_text(GAME.format(buy='kind: str = "buy"', sell='kind: str = "sell"', options=options))
    assert sim.check(named, games=200, jit=False).warnings == []
    rows = sim.moves(named, games=100, seed=1, jit=False, metrics="chosen.per_game").rows
    assert {"1.buy", "1.sell"} <= set(rows.answer)
