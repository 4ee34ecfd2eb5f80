"""A set of seats is one number, in which bit k stands for seat k."""

from sim import kit
from sim.games.forest.pieces import State


def just(seat: int) -> int:
    return 1 << seat


def everyone(state: State) -> int:
    return (1 << state.players) - 1


def without(seats: int, seat: int) -> int:
    return seats & ~just(seat)


def on_the_right(state: State) -> int:
    return (state.seat or state.players) - 1


def with_most_cards(state: State) -> int:
    most = seats = 0
    for seat, hand in enumerate(state.hands):
        seats = kit.pick(len(hand) > most, 0, seats) | (len(hand) >= most) << seat
        most = max(most, len(hand))
    return seats


def first_after(seat: int, seats: int) -> int:
    """Clockwise, so `seat` itself comes last."""
    later = seats >> seat + 1 << seat + 1
    return kit.lowest(later or seats)


def any_of(seats: int, dice: kit.Dice) -> int:
    for _ in range(dice.below(kit.popcount(seats))):
        seats = kit.without_lowest(seats)
    return kit.lowest(seats)
