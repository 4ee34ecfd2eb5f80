"""Moving gems on the tray, and between it and the bag."""

from sim import kit
from sim.games.bejeweled.options import Rules
from sim.games.bejeweled.pieces import State, whole_gem_at
from sim.games.bejeweled.tray import (
    CENTRE,
    POWER,
    SUPER,
    Tray,
    colours_that_line_up,
    has_line,
    pushed,
    swapped,
    turned,
    with_gem,
)

NONE_FITS = -1


def fitting_gem(bag: kit.Pile, tray: Tray, cell: int, dice: kit.Dice) -> int:
    """Where in the bag a gem is, drawn uniformly from those that make no line at `cell`."""
    if kit.rarely(not bag):
        return NONE_FITS
    index = dice.below(len(bag))
    if kit.rarely(has_line(with_gem(tray, cell, bag[index]))):
        return redrawn(bag, index, colours_that_line_up(tray, cell), dice)
    return index


def redrawn(bag: kit.Pile, index: int, barred: int, dice: kit.Dice) -> int:
    """`index`, drawn again for as long as its gem has a `barred` colour."""
    for gem in bag:
        if not gem & barred:
            while bag[index] & barred:
                index = dice.below(len(bag))
            return index
    return NONE_FITS


def deal_tray(state: State, rules: Rules, dice: kit.Dice) -> bool:
    """Fill the tray from the plain gems. False if a cell was reached that none fits."""
    state.bag = rules.plain_gems
    tray, last_eight, eight_before = kit.lanes(0), 0, 0  # A byte for each gem dealt, the latest lowest.
    for cell in range(64):
        # Only the two gems to the left, and the two beyond, are there yet to make a line with.
        barred = kit.pick(cell & 6, last_eight & last_eight >> 8, 0) | kit.shr(last_eight & eight_before, 56)
        index = dice.below(len(state.bag))
        if kit.rarely(state.bag[index] & barred):
            index = redrawn(state.bag, index, barred, dice)
            if kit.rarely(index == NONE_FITS):
                return False
        gem = state.bag.take(index)
        tray = with_gem(tray, cell, gem)
        eight_before = kit.shl(eight_before, 8) | kit.shr(last_eight, 56)
        last_eight = kit.shl(last_eight, 8) | gem
    state.tray = tray
    return True


def add_special_gems(state: State, rules: Rules) -> None:
    for colour in range(rules.colours):
        for _ in range(rules.power_gems):
            state.bag.add(1 << colour | POWER)
        for _ in range(rules.super_gems):
            state.bag.add(1 << colour | SUPER)


def turn_to_mover(state: State, rules: Rules) -> Tray:
    quarters, state.facing = rules.side[state.seat] - state.facing, rules.side[state.seat]
    tray = state.tray = turned(state.tray, quarters)
    if kit.rarely(rules.super_gems):
        state.supers = turned(state.supers, quarters)
    return tray


def swap_gems(state: State, rules: Rules, swap: int) -> Tray:
    tray = state.tray = swapped(state.tray, swap)
    if kit.rarely(rules.super_gems):
        state.supers = swapped(state.supers, swap)
    return tray


def place(state: State, cell: int, gem: int) -> None:
    state.tray = with_gem(state.tray, cell, gem)
    mark_if_super(state, cell, gem)


def mark_if_super(state: State, cell: int, gem: int) -> None:
    if kit.rarely(gem & SUPER):
        state.supers |= kit.shl(1, cell)


def set_aside(state: State, rules: Rules, cells: int) -> None:
    for cell in kit.each_bit(cells):
        state.lifted.add(whole_gem_at(state, rules, cell))


def lift_and_push(state: State, rules: Rules, tray: Tray, cells: int) -> None:
    tray, gaps = pushed(tray, state.gaps | cells)
    set_aside(state, rules, cells)
    if kit.rarely(rules.super_gems):
        state.supers, _ = pushed(state.supers, state.gaps | cells)
    state.tray, state.gaps = tray, gaps


def refill(state: State, dice: kit.Dice) -> None:
    tray = state.tray
    for cell in kit.each_bit(state.gaps):
        index = fitting_gem(state.bag, tray, cell, dice)
        if kit.rarely(index == NONE_FITS):
            state.events.short_bag += 1
            state.lifted.move_to(state.bag)
            index = fitting_gem(state.bag, tray, cell, dice)
            if kit.rarely(index == NONE_FITS):
                index, state.line_left = dice.below(len(state.bag)), True
        gem = state.bag.take(index)
        tray = with_gem(tray, cell, gem)
        mark_if_super(state, cell, gem)
    state.tray, state.gaps = tray, 0
    state.lifted.move_to(state.bag)


def refresh_centre(state: State, rules: Rules, dice: kit.Dice) -> None:
    set_aside(state, rules, CENTRE)
    state.tray &= ~CENTRE
    state.supers &= ~CENTRE
    for cell in kit.each_bit(CENTRE):
        place(state, cell, state.bag.draw_blind(dice))
    state.lifted.move_to(state.bag)
