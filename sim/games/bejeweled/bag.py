"""Moving gems between the bag and the tray."""

from sim import kit
from sim.games.bejeweled.options import Rules
from sim.games.bejeweled.pieces import State, whole_gem_at
from sim.games.bejeweled.tray import CENTRE, SUPER, Tray, colours_that_line_up, has_line, pushed, with_gem

NONE_FITS = -1


def fitting_gem(bag: kit.Pile, tray: Tray, cell: int, dice: kit.Dice) -> int:
    """Where in the bag a gem is, drawn uniformly from those that make no line at `cell`."""
    if not bag:
        return NONE_FITS
    index = dice.below(len(bag))
    if not has_line(with_gem(tray, cell, bag[index])):
        return index
    barred = colours_that_line_up(tray, cell)
    for gem in bag:
        if not gem & barred:
            while bag[index] & barred:
                index = dice.below(len(bag))
            return index
    return NONE_FITS


def deal_tray(state: State, rules: Rules, dice: kit.Dice) -> bool:
    """Fill the tray from the plain gems. False if a cell was reached that none fits."""
    state.bag = rules.plain_gems
    tray = kit.lanes(0)
    for cell in range(64):
        index = fitting_gem(state.bag, tray, cell, dice)
        if index == NONE_FITS:
            return False
        tray = with_gem(tray, cell, state.bag.take(index))
    state.tray = tray
    return True


def place(state: State, cell: int, gem: int) -> None:
    state.tray = with_gem(state.tray, cell, gem)
    if gem & SUPER:
        state.supers |= kit.shl(1, cell)


def set_aside(state: State, rules: Rules, cells: int) -> None:
    for cell in kit.each_bit(cells):
        state.lifted.add(whole_gem_at(state, rules, cell))


def lift_and_push(state: State, rules: Rules, cells: int) -> None:
    set_aside(state, rules, cells)
    state.tray = pushed(state.tray, cells)
    if rules.super_gems:
        state.supers = pushed(state.supers, cells)


def refill(state: State, dice: kit.Dice) -> None:
    for cell in kit.each_bit(~state.tray.union()):
        index = fitting_gem(state.bag, state.tray, cell, dice)
        if index == NONE_FITS:
            state.events.short_bag += 1
            state.lifted.move_to(state.bag)
            index = fitting_gem(state.bag, state.tray, cell, dice)
            if index == NONE_FITS:
                index = dice.below(len(state.bag))
        place(state, cell, state.bag.take(index))
    state.lifted.move_to(state.bag)


def refresh_centre(state: State, rules: Rules, dice: kit.Dice) -> None:
    set_aside(state, rules, CENTRE)
    state.tray &= ~CENTRE
    state.supers &= ~CENTRE
    for cell in kit.each_bit(CENTRE):
        place(state, cell, state.bag.draw_blind(dice))
    state.lifted.move_to(state.bag)
