"""A redeal in the middle of a trade, which takes away the card that was offered."""

import sim

GAME = """
from collections import Counter
from dataclasses import dataclass

from sim import kit

PLAYERS = kit.players(2)


@dataclass
class Trader:
    hand: Counter[int] = kit.private()


class State(kit.State):
    traders = kit.per_seat(Trader)


def deal(trader, dice):
    good = dice.below(2)
    trader.hand[0], trader.hand[1] = 1 - good, good


def turn(state, rules, dice):
    for trader in state.traders:
        deal(trader, dice)
    own, rival = state.traders[state.seat], state.traders[1 - state.seat]
    good = state.ask(state.seat, "offer", [good for good in range(2) if own.hand[good]])
    own.hand[good] -= AT_ONCE
    if state.ask(1 - state.seat, "accept", (True, False)):
        own.hand[good] -= 1 - AT_ONCE
        rival.hand[good] += 1
    if state.turn == 5:
        state.win(dice.below(2))


def redeal(state, rules, seat, dice):
    deal(state.traders[1 - seat], dice)
"""


def test_check_finds_a_card_that_a_redeal_may_take_from_a_trade(tmp_path):
    def warnings(at_once):
        (path := tmp_path / f"trade{at_once}.py").write_text(GAME.replace("AT_ONCE", str(at_once)))
        return [
            finding.text
            for finding in sim.check(path, games=200, seed=1).findings
            if "below 0" in finding.text
        ]

    (warning,) = warnings(0)
    assert "state.traders.hand" in warning and '"accept"' in warning and not warnings(1)
