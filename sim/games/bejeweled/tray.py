"""The 8×8 tray as bits. It is kept turned toward the mover.

A set of cells is 64 bits: bit 8 × row + column, from the mover's far left. A tray is eight such sets in
`kit.Lanes`: one for each colour, and last the power gems. A gem is the mask of the lanes that it is in.
"""

from sim import kit

Tray = kit.Lanes
COLOURS, POWER_LANE = 0x7F, 7
POWER, SUPER = 1 << POWER_LANE, 1 << 8  # Super gems have no lane here, but a tray of their own.

EVERY_ROW = 0x0101010101010101
NOT_LEFT, NOT_RIGHT = kit.signed(0xFE * EVERY_ROW), 0x7F * EVERY_ROW
ROOM_BEFORE, ROOM_AFTER = kit.signed(0xFC * EVERY_ROW), 0x3F * EVERY_ROW  # For two more gems in the row.
CENTRE = 0x0000001818000000
DOWN = 64  # A swap is its upper or left cell, plus this if it is with the cell below.


def gem_at(tray: Tray, cell: int) -> int:
    return (tray & kit.shl(1, cell)).nonzero()


def with_gem(tray: Tray, cell: int, gem: int) -> Tray:
    return tray | kit.lanes(kit.shl(1, cell)).only(gem)


def gems_among(lines: Tray, marked: Tray) -> int:
    return (lines & marked).popcount().total()


def triples_across(tray: Tray) -> Tray:
    """For each colour, the cells that start three in a row."""
    return tray.only(COLOURS) & tray >> 1 & tray >> 2 & ROOM_AFTER


def triples_down(tray: Tray) -> Tray:
    return tray.only(COLOURS) & tray >> 8 & tray >> 16


def covered(triples: Tray, step: int) -> Tray:
    """All the cells of these triples."""
    return triples | triples << step | triples << 2 * step


def has_line(tray: Tray) -> bool:
    return (triples_across(tray) | triples_down(tray)).nonzero() != 0


def lined_up(tray: Tray) -> Tray:
    """For each colour, the cells of its lines."""
    return covered(triples_across(tray), 1) | covered(triples_down(tray), 8)


def colours_that_line_up(tray: Tray, cell: int) -> int:
    """The colours that would make a line if they filled this gap."""
    return gem_at(lined_up(with_gem(tray, cell, COLOURS)), cell)


def swaps_by_colour(tray: Tray) -> tuple[Tray, Tray]:
    """For each colour, the swaps across and the swaps down that would line it up."""
    # Each of these is the cells that have this colour as that neighbour.
    left, right, above, below = tray << 1 & NOT_LEFT, tray >> 1 & NOT_RIGHT, tray << 8, tray >> 8
    two_left, two_right = left & tray << 2 & ROOM_BEFORE, right & tray >> 2 & ROOM_AFTER
    two_above, two_below = above & tray << 16, below & tray >> 16
    in_row = two_left | two_right | left & right
    in_column = two_above | two_below | above & below
    across = (left & (two_right | in_column)) >> 1 | right & (two_left | in_column)
    down = (above & (two_below | in_row)) >> 8 | below & (two_above | in_row)
    return across.only(COLOURS), down.only(COLOURS)


def swapped(tray: Tray, swap: int) -> Tray:
    step = 1 + 7 * (swap >> 6)
    differ = (tray ^ tray >> step) & kit.shl(1, swap)
    return tray ^ differ ^ differ << step


def pushed(tray: Tray, gaps: int) -> tuple[Tray, int]:
    """Lift the gems at `gaps` and slide the rest away from the mover. Returns the tray, and its gaps now.

    A gem slides one row for each gap beyond it. Taking the binary digits of that count in turn, all gems
    move at once by 1, 2 and 4 rows, as far as each must.
    """
    gems, beyond = ~gaps, kit.shl(gaps, 8)
    tray &= gems
    for distance in (8, 16, 32):
        odd = beyond ^ kit.shl(beyond, 8)
        odd ^= kit.shl(odd, 16)
        odd ^= kit.shl(odd, 32)
        moving = tray & odd
        tray ^= moving ^ moving >> distance
        gems = gems & ~odd | kit.shr(gems & odd, distance)
        beyond &= ~odd
        if distance == 16 and not beyond:  # Four gaps in a column are rare.
            break
    return tray, ~gems


def turned(tray: Tray, quarters: int) -> Tray:
    """The tray from so many sides further clockwise."""
    if quarters & 1:
        tray = tray.turned()
    return tray.turned().turned() if quarters & 2 else tray


def shape_at(start: int, across: int, down: int) -> int:
    """The cells of all the lines that are joined to `start` by shared gems, among the lines of one colour."""
    shape = 0
    while start != shape:
        shape = start
        row, column = shape & across, shape & down
        start |= (kit.shl(row, 1) & NOT_LEFT | kit.shr(row, 1) & NOT_RIGHT) & across
        start |= (kit.shl(column, 8) | kit.shr(column, 8)) & down
    return shape


def longest_run(cells: int, step: int) -> int:
    length = 0
    while cells:
        cells &= kit.shr(cells, step) & (NOT_RIGHT if step == 1 else -1)
        length += 1
    return length
