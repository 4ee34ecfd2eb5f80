"""What lines pay, and what coins are worth. A purse is `kit.Lanes`, with a count for each colour."""

from sim import kit
from sim.games.bejeweled.options import BOTTOMLESS, Rules
from sim.games.bejeweled.tray import (
    POWER_LANE,
    Tray,
    covered,
    longest_run,
    shape_at,
    triples_across,
    triples_down,
)

Purse = kit.Lanes
TOP_PAY = 3


def one_coin(colour: int) -> Purse:
    return kit.lanes(1).only(1 << colour)


def full_supply(rules: Rules) -> Purse:
    coins = rules.coins_per_colour if rules.empty_supply == "nothing" else BOTTOMLESS
    return kit.lanes(coins).only((1 << rules.colours) - 1)


def blind_coin(supply: Purse, dice: kit.Dice) -> int:
    colour, index = 0, dice.below(supply.total())
    while index >= supply[colour]:
        colour, index = colour + 1, index - supply[colour]
    return colour


def colours_with(purse: Purse, coins: int) -> int:
    """How many colours have at least so many coins."""
    return kit.popcount(purse.at_least(coins))


def is_unusual(tray: Tray) -> bool:
    """False only if no two lines cross, and none is long."""
    across, down = triples_across(tray), triples_down(tray)
    crossed = covered(across, 1) & covered(down, 8)
    return (crossed | across & across >> 3 | down & down >> 24).nonzero() != 0


def crossings(tray: Tray) -> int:
    return (covered(triples_across(tray), 1) & covered(triples_down(tray), 8)).popcount().total()


def long_lines(tray: Tray) -> int:
    return (long_starts(triples_across(tray), 1) + long_starts(triples_down(tray), 8)).total()


def long_starts(triples: Tray, step: int) -> Purse:
    first = triples & ~(triples << step)
    return (first & triples >> step & triples >> 2 * step & triples >> 3 * step).popcount()


def pay_for_lines(tray: Tray, rules: Rules) -> Purse:
    if kit.rarely(is_unusual(tray)):
        return pay_shape_by_shape(tray, rules)
    # A line of n gems holds n - 2 triples, which is what it pays. No two lines share one.
    return (triples_across(tray) | triples_down(tray)).popcount()


def pay_shape_by_shape(tray: Tray, rules: Rules) -> Purse:
    owed = kit.lanes(0)
    rows, columns = covered(triples_across(tray), 1), covered(triples_down(tray), 8)
    for colour in kit.each_bit((rows | columns).nonzero()):
        across, down = rows[colour], columns[colour]
        if rules.crossing == "each_line":
            coins = pay_for_shapes(across, 0, rules) + pay_for_shapes(0, down, rules)
        else:
            coins = pay_for_shapes(across, down, rules)
        owed += kit.lanes(coins).only(1 << colour)
    return owed


def pay_for_shapes(across: int, down: int, rules: Rules) -> int:
    coins, left = 0, across | down
    while left:
        shape = shape_at(kit.shl(1, kit.lowest(left)), across, down)
        left &= ~shape
        gems = kit.popcount(shape)
        if rules.crossing == "longest_line":
            gems = max(longest_run(shape & across, 1), longest_run(shape & down, 8))
        coins += min(gems - 2, TOP_PAY) if rules.long_lines == "capped" else gems - 2
    return coins


def power_gems_in(lines: Tray, tray: Tray) -> Purse:
    """How many power gems of each colour these lines hold."""
    return (lines & tray[POWER_LANE]).popcount()


def times(purse: Purse, number: int) -> Purse:
    """Both fit in 32 bits, and saying so makes this a single instruction."""
    return (purse & 0xFFFFFFFF) * (number & 0xFFFFFFFF)


def sets_by_colour(purse: Purse, rules: Rules) -> Purse:
    return times(purse.minimum(rules.useful_coins), rules.sets_per_coin) >> 31


def sets_in(purse: Purse, rules: Rules) -> int:
    return sets_by_colour(purse, rules).total()


def progress_of(purse: Purse, rules: Rules) -> int:
    """The coins that count toward a win: those of whole sets, and of the fullest sets still wanted."""
    sets = sets_by_colour(purse, rules)
    loose = purse.minimum(rules.useful_coins) - times(sets, rules.set_size)
    wanted = max(rules.sets_to_win - sets.total(), 0)
    coins = rules.goal - wanted * rules.set_size
    for held in range(1, rules.set_size):
        coins += min(wanted, colours_with(loose, held))
    return coins
