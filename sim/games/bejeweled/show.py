"""Bejeweled in words and pictures. The tray is always shown from the south, where seat 1 sits."""

import math
from functools import cache
from itertools import zip_longest

from sim import kit
from sim.games.bejeweled.coins import Purse, sets_in
from sim.games.bejeweled.options import Rules
from sim.games.bejeweled.pieces import CLAIM, COIN, DECLINE, PASS, REFRESH, TRADE, State, trade_parts
from sim.games.bejeweled.tray import DOWN, POWER, POWER_LANE, SUPER, Tray, swapped

COLOUR_NAMES = ("red", "orange", "yellow", "green", "blue", "purple", "white")
SIDE_NAMES = ("south", "west", "north", "east")
FORCED_MOVES = {
    PASS: "pass",
    REFRESH: "refresh the centre",
    CLAIM: "claim a line",
    DECLINE: "decline to trade",
}
POWER_KEY, SUPER_KEY = "power gem: one more coin", "super gem: a trade"

# Each colour has an outline of its own too: its corners, and the angle of the first.
PAINTS = ("#d1352b", "#e69f00", "#f0e442", "#009e73", "#2b8fd6", "#b565c4", "#f4f4f4")
OUTLINES = ((4, 45), (6, 0), (4, 0), (5, -90), (3, 90), (3, -90), (0, 0))
CELL, MARGIN, INK = 30, 32, "#22252b"


def from_south(cell: int, state: State) -> int:
    """Where seat 1 sees one of the tray's cells."""
    return all_from_south(state.facing)[cell]


@cache
def all_from_south(facing: int) -> list[int]:
    cells = list(range(64))
    for _ in range(facing):
        cells = [8 * (cell % 8) + 7 - cell // 8 for cell in cells]
    return cells


def cells_from_south(cells: int, state: State) -> list[int]:
    return [from_south(cell, state) for cell in kit.each_bit(cells)]


def swapped_cells(state: State, swap: int) -> list[int]:
    return [from_south(swap % DOWN + step, state) for step in (0, 8 if swap >= DOWN else 1)]


def marked_cells() -> set[int]:
    return {cell for cells in kit.marked() for cell in cells}


def gems_from_south(state: State) -> list[int]:
    gems, tray, places = [0] * 64, state.tray, all_from_south(state.facing)
    for mark, cells in [*((1 << lane, tray[lane]) for lane in range(8)), (SUPER, state.supers[0])]:
        for cell in kit.each_bit(cells):
            gems[places[cell]] |= mark
    return gems


def gem_text(gem: int) -> str:
    mark = "*" if gem & POWER else "!" if gem & SUPER else " "
    return COLOUR_NAMES[kit.lowest(gem)][0].upper() + mark if gem else ". "


def cell_text(gem: int, is_marked: bool) -> str:
    return f"[{gem_text(gem).replace(' ', ']')}" if is_marked else f" {gem_text(gem)}"


def in_a_row(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def lines_text(lines: Tray, tray: Tray) -> str:
    gems = [f"{kit.popcount(lines[lane])} {name}" for lane, name in enumerate(COLOUR_NAMES) if lines[lane]]
    powers = kit.popcount(lines.union() & tray[POWER_LANE])
    among = ", with a power gem" if powers == 1 else f", with {powers} power gems" if powers else ""
    return f"{in_a_row(gems)} gems{among}"


def coins_text(coins: Purse) -> str:
    counts = [f"{coins[lane]} {name}" for lane, name in enumerate(COLOUR_NAMES) if coins[lane]]
    return f"{in_a_row(counts) or 'no'} {'coin' if coins.total() == 1 else 'coins'}"


def purse_text(purse: Purse, rules: Rules) -> str:
    held = [
        f"{COLOUR_NAMES[colour][0].upper()}{purse[colour]}"
        for colour in range(rules.colours)
        if purse[colour]
    ]
    return " ".join(held) or "no coins"


def sets_text(state: State, rules: Rules, seat: int) -> str:
    return f"{sets_in(state.purse[seat], rules)} of {rules.sets_to_win} sets"


def show_state(state: State, rules: Rules, seat: int | None) -> str:
    marked = marked_cells()
    cells = [cell_text(gem, cell in marked) for cell, gem in enumerate(gems_from_south(state))]
    rows = [f"{8 - row} {''.join(cells[8 * row : 8 * row + 8])}" for row in range(8)]
    notes = [
        f"Seat {each + 1} ({SIDE_NAMES[rules.side[each]]}): "
        f"{purse_text(purse, rules)}; {sets_text(state, rules, each)}"
        for each, purse in enumerate(state.purse)
    ]
    supply = purse_text(state.supply, rules) if rules.empty_supply == "nothing" else "unlimited"
    notes += [f"Supply: {supply}", f"* {POWER_KEY}", f"! {SUPER_KEY}" if rules.super_gems else ""]
    lines = [f"{row}  {note}".rstrip() for row, note in zip_longest(rows, notes, fillvalue="")]
    return "\n".join([*lines, "   " + "  ".join("abcdefgh")])


def show_move(state: State, rules: Rules, move: int) -> str:
    if move in FORCED_MOVES:
        return FORCED_MOVES[move]
    if move >= TRADE:
        given, opponent, taken = trade_parts(move)
        return f"give {COLOUR_NAMES[given]} to seat {opponent + 1} for {COLOUR_NAMES[taken]}"
    if move >= COIN:
        return f"take one {COLOUR_NAMES[move - COIN]} coin"
    changed = kit.each_bit((state.tray ^ swapped(state.tray, move)).union())
    gems = gems_from_south(state)
    first, second = (
        f"{COLOUR_NAMES[kit.lowest(gems[cell])]} {'abcdefgh'[cell % 8]}{8 - cell // 8}"
        for cell in sorted(from_south(cell, state) for cell in changed)
    )
    return f"swap {first} with {second}"


@cache
def outline(x: float, y: float, radius: float, colour: int) -> list[tuple[float, float]]:
    corners, first = OUTLINES[colour]
    angles = [math.radians(first + 360 * corner / corners) for corner in range(corners)]
    reach = radius * (1.15 if corners < 5 else 1)
    return [(round(x + reach * math.cos(a), 1), round(y + reach * math.sin(a), 1)) for a in angles]


def draw_gem(canvas: kit.Canvas, x: float, y: float, radius: float, gem: int) -> None:
    colour = kit.lowest(gem)
    if points := outline(x, y, radius, colour):
        canvas.polygon(points, PAINTS[colour], INK)
    else:
        canvas.circle(x, y, radius * 0.9, PAINTS[colour], INK)
    if gem & POWER:
        canvas.circle(x, y, 3.5, INK, "white")
    elif gem & SUPER:
        canvas.rect(x - 3.5, y - 3.5, 7, 7, "white", INK)


def draw_state(state: State, rules: Rules, canvas: kit.Canvas) -> None:
    far = MARGIN + 8 * CELL
    width, middle = far + MARGIN, MARGIN + 4 * CELL
    canvas.size(width, width + 22 * state.players + 60)
    canvas.rect(0, 0, canvas.width, canvas.height, "white")
    canvas.rect(MARGIN, MARGIN, 8 * CELL, 8 * CELL, "#3a4150")
    for line in range(8):
        canvas.text(MARGIN + CELL * (line + 0.5), far + 10, "abcdefgh"[line], 8, "#666")
        canvas.text(MARGIN - 6, MARGIN + CELL * (line + 0.6), 8 - line, 8, "#666")
    for cell in sorted(marked_cells()):
        x, y = MARGIN + CELL * (cell % 8), MARGIN + CELL * (cell // 8)
        canvas.rect(x + 1, y + 1, CELL - 2, CELL - 2, "#fff3c4", "#d55e00")
    for cell, gem in enumerate(gems_from_south(state)):
        if gem:
            draw_gem(canvas, MARGIN + CELL * (cell % 8 + 0.5), MARGIN + CELL * (cell // 8 + 0.5), 12, gem)

    chairs = ((middle, far + 22), (MARGIN - 22, middle), (middle, MARGIN - 14), (far + 14, middle))
    for colour in range(rules.colours):
        draw_gem(canvas, 62 + 22 * colour, width + 14, 7, 1 << colour)
    canvas.text(width - 2, width + 18, "● winner" if state.winners else "● moves next", 10, "#666", "end")
    for seat, purse in enumerate(state.purse):
        x, y = chairs[rules.side[seat]]
        active = state.has_won(seat) or (seat == state.seat and not state.ending)
        canvas.circle(x, y, 9, INK if active else "white", INK)
        canvas.text(x, y + 4, seat + 1, 11, "white" if active else INK)
        y = width + 42 + 22 * seat
        canvas.text(4, y, f"Seat {seat + 1}", 12, INK, "start")
        for colour in range(rules.colours):
            canvas.text(62 + 22 * colour, y, purse[colour] or "·", 12, INK)
        canvas.text(width - 2, y, sets_text(state, rules, seat), 12, INK, "end")
    for x, kind, key in [(10, POWER, POWER_KEY), (180, SUPER, SUPER_KEY)][: 2 if rules.super_gems else 1]:
        draw_gem(canvas, x, canvas.height - 16, 8, 1 << 1 | kind)
        canvas.text(x + 13, canvas.height - 12, key, 10, "#666", "start")
