"""Offering many of Bejeweled's moves at once."""

from sim import kit
from sim.games.bejeweled.pieces import COIN, TRADE, State, trade_number
from sim.games.bejeweled.tray import DOWN


def noticed(swaps: int, sight: float, dice: kit.Dice) -> int:
    """Each of these swaps, with the chance `sight`."""
    if kit.rarely(sight < 1):
        for swap in kit.each_bit(swaps):
            swaps ^= kit.shl(not dice.chance(sight), swap)
    return swaps


def any_swap_noticed(state: State) -> bool:
    return state.noticed_across | state.noticed_down != 0


def offer_swaps(state: State, legal: kit.Legal) -> None:
    legal.add_bits(state.noticed_across, 0)
    legal.add_bits(state.noticed_down, DOWN)


def offer_coins(state: State, legal: kit.Legal) -> None:
    legal.add_bits(state.supply.nonzero(), COIN)


def offer_trades(state: State, opponent: int, legal: kit.Legal) -> None:
    """Any colour that the mover has, for any other that the opponent has."""
    for given in kit.each_bit(state.purse[state.seat].nonzero()):
        takable = state.purse[opponent].nonzero() & ~(1 << given)
        legal.add_bits(takable, TRADE + trade_number(given, opponent, 0))
