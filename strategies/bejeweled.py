"""Bejeweled's own players. They know the tray and everyone's coins, but not what the bag will give."""

from collections.abc import Callable

from sim import kit
from sim.games.bejeweled.coins import (
    Purse,
    one_coin,
    pay_for_lines,
    power_gems_in,
    progress_of,
    sets_by_colour,
)
from sim.games.bejeweled.options import Rules
from sim.games.bejeweled.pieces import COIN, DECLINE, State, trade_parts
from sim.games.bejeweled.tray import Tray, has_line, lined_up, pushed, swapped, swaps_by_colour

CHECKED = False
Worth = Callable[[State, Rules, Purse, int, Tray], int]  # Of a swap, from its `outcome`.

# What the blocker thinks things are worth.
OWN_COIN, OPENING_LEFT, SET_DENIED, WIN_LEFT, OWN_WIN = 8, 3, 2, 40, 1000


def outcome(state: State, rules: Rules, swap: int) -> tuple[Purse, int, Tray]:
    """The coins that a swap and its cascades pay, how many more the mover may choose, and the tray left."""
    tray = swapped(state.tray, swap)
    owed = powers = kit.lanes(0)
    while True:
        lines = lined_up(tray)
        owed += pay_for_lines(tray, rules)
        powers += power_gems_in(lines, tray)
        tray, _ = pushed(tray, lines.union())
        if not has_line(tray):
            break
    if rules.power_coin == "own_colour":
        return (owed + powers).minimum(state.supply), 0, tray
    paid = owed.minimum(state.supply)
    return paid, min(powers.total(), (state.supply - paid).total()), tray


def progress_after(state: State, rules: Rules, paid: Purse, chosen: int) -> int:
    purse = state.purse[state.seat] + paid
    progress = progress_of(purse, rules)
    if chosen:  # Such a coin helps only if the supply still has a colour that does.
        return min(progress + chosen, progress_of(purse + (state.supply - paid).minimum(chosen), rules))
    return progress


def ranked(worth: int, move: int, dice: kit.Dice) -> int:
    """A number that sorts by `worth`, with ties broken at random, and whose low bits are the move."""
    return worth << 42 | kit.shr(dice.bits(), 32) << 10 | move


def move_of(rank: int) -> int:
    return rank & 1023


def best_choice(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """The power coin or the trade that brings the mover's sets nearest, without handing another the game."""
    best = 0
    for move in legal:
        change, loses = kit.lanes(0), False
        if state.step == "coin":
            change = one_coin(move - COIN)
        elif state.step == "trade" and move != DECLINE:
            given, opponent, taken = trade_parts(move)
            change = one_coin(taken) - one_coin(given)
            loses = progress_of(state.purse[opponent] - change, rules) == rules.goal
        progress = progress_after(state, rules, change, 0)
        best = max(best, ranked(0 if loses and progress < rules.goal else 1 + progress, move, dice))
    return move_of(best)


def best_move(worth_of: Worth, state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    if state.step != "swap":
        return best_choice(state, rules, legal, dice)
    best = 0
    for swap in legal:
        paid, chosen, tray = outcome(state, rules, swap)
        best = max(best, ranked(worth_of(state, rules, paid, chosen, tray), swap, dice))
    return move_of(best)


@kit.strategy
def collector(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """The swap that brings its own sets nearest, cascades included."""
    return best_move(worth_to_collector, state, rules, legal, dice)


@kit.strategy
def greedy(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """The swap that pays the most coins, cascades included."""
    return best_move(worth_to_greedy, state, rules, legal, dice)


@kit.strategy
def blocker(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """As collector, but it also weighs what it leaves for the next player, and the coins that others need."""
    return best_move(worth_to_blocker, state, rules, legal, dice)


def worth_to_collector(state: State, rules: Rules, paid: Purse, chosen: int, tray: Tray) -> int:
    return progress_after(state, rules, paid, chosen)


def worth_to_greedy(state: State, rules: Rules, paid: Purse, chosen: int, tray: Tray) -> int:
    return paid.total() + chosen


def worth_to_blocker(state: State, rules: Rules, paid: Purse, chosen: int, tray: Tray) -> int:
    progress, supply = progress_after(state, rules, paid, chosen), state.supply - paid
    own = OWN_COIN * progress + (2 * OWN_WIN if progress == rules.goal else OWN_WIN)  # No worth is below 0.
    return own + SET_DENIED * colours_denied(state, rules, supply) - left_for_next(state, rules, tray, supply)


def left_for_next(state: State, rules: Rules, tray: Tray, supply: Purse) -> int:
    """The most that a swap which is there before the refill would do for the next player."""
    rival = state.after(state.seat)
    across, down = swaps_by_colour(tray)
    danger = 0
    for colour in kit.each_bit((across | down).nonzero() & supply.nonzero()):
        progress = progress_of(state.purse[rival] + one_coin(colour), rules)
        gain = progress - state.progress[rival]
        danger = max(danger, WIN_LEFT if progress == rules.goal else OPENING_LEFT * gain)
    return danger


def colours_denied(state: State, rules: Rules, supply: Purse) -> int:
    """In how many colours, over all the others, a set that they have begun could no longer be finished."""
    denied = 0
    for seat, purse in enumerate(state.purse):
        if seat != state.seat:
            sets = sets_by_colour(purse, rules)
            begun = (purse.minimum(rules.useful_coins) - sets * rules.set_size).nonzero()
            denied += kit.popcount(begun & ~(sets_by_colour(purse + supply, rules) - sets).nonzero())
    return denied
