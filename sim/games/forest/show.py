"""Enchanted Forest in words and pictures."""

from collections import Counter

from sim import kit
from sim.games.forest.options import SYMBOLS, Rules
from sim.games.forest.pieces import DRAW, State, card_and_use, end_and_side
from sim.games.forest.road import ROW, WEST, cell_of, edge_of, symbol_on

LETTERS = "MCRTOGAD"
KEY = """\
M mountains, C clear, R raid, T give two,
O others draw, G give right, A again, D discard.
M↰C turned round is C↱M."""
ARROWS = "↰-↱"  # Left, straight and right.
GLYPHS = {(0, 2): "│", (1, 3): "─", (0, 1): "└", (1, 2): "┌", (2, 3): "┐", (0, 3): "┘"}
HEAVY = str.maketrans("│─└┌┐┘", "┃━┗┏┓┛")
NEW_CARD = "new card"  # A mark for the road's latest card. One for a card in a hand is its seat and the card.
STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))
FOREST, TRACK, INK, OPEN, NEW = "#cfe5cf", "#a9824f", "#22252b", "#f0e442", "#d55e00"
WIDTH, FIELD, SMALL, MOST_SHOWN = 380, 220, 34, 8


def laid_cards(state: State, rules: Rules) -> list[tuple[int, int, int, list[int]]]:
    """Each card of the road: its column and row from the top left, the card, and the edges of its a and b."""
    cells = [divmod(cell_of(place), ROW) for place in state.places]
    top, left = min(y for y, _ in cells), min(x for _, x in cells)
    return [
        (x - left, y - top, card, [edge_of(rules, card, place, side) for side in (0, 1)])
        for (y, x), card, place in zip(cells, state.road, state.places, strict=True)
    ]


def card_text(rules: Rules, card: int, side: int = 0) -> str:
    """The card as it reads from one of its sides."""
    arrow = (ARROWS[::-1] if side else ARROWS)[rules.deck[card].road]
    return f"{LETTERS[symbol_on(rules, card, side)]}{arrow}{LETTERS[symbol_on(rules, card, 1 - side)]}"


def new_cards_first(hand: kit.Pile, seat: int) -> list[tuple[int, bool]]:
    """Each card of a hand, and whether it has just been gained."""
    gained = Counter(mark[1] for mark in kit.marked() if mark != NEW_CARD and mark[0] == seat) & Counter(hand)
    held = Counter(hand) - gained
    return [(card, cards is gained) for cards in (gained, held) for card in sorted(cards.elements())]


def is_new(state: State, tile: int) -> bool:
    return tile == len(state.road) - 1 and NEW_CARD in kit.marked()


def road_text(state: State, rules: Rules) -> list[str]:
    marks = {}
    for tile, (x, y, card, edges) in enumerate(laid_cards(state, rules)):
        column, line = 5 * x + 2, 3 * y + 1
        pen = HEAVY if is_new(state, tile) else {}
        marks[line, column] = GLYPHS[min(edges), max(edges)].translate(pen)
        for side, edge in enumerate(edges):
            dx, dy = STEPS[edge]
            marks[line + dy, column + dx] = "─".translate(pen)
            marks[line + dy, column + 2 * dx] = LETTERS[symbol_on(rules, card, side)]
    lines = range(min(line for line, _ in marks), max(line for line, _ in marks) + 1)
    columns = range(max(column for _, column in marks) + 1)
    return ["  " + "".join(marks.get((line, column), " ") for column in columns).rstrip() for line in lines]


def show_state(state: State, rules: Rules, seat: int | None) -> str:
    lines = [*road_text(state, rules), f"Ends: {' and '.join(SYMBOLS[end.symbol] for end in state.ends)}."]
    lines[-1] += f" Deck {len(state.deck)}, discards {len(state.discards)}."
    for each, hand in enumerate(state.hands):
        held = new_cards_first(hand, each) if seat in (None, each) else []
        cards = " ".join(
            f"[{card_text(rules, card)}]" if new else card_text(rules, card) for card, new in held
        )
        lines.append(f"Seat {each + 1} ({len(hand)}): {cards}".rstrip(": "))
    if seat is not None or state.turn + state.in_turn == 0:
        lines.append(KEY)
    return "\n".join(lines)


def end_text(state: State, end: int) -> str:
    """An end of the road, by where it lies from the other."""
    tips = []
    for each in (state.ends[end], state.ends[1 - end]):
        y, x = divmod(cell_of(state.places[each.tile]), ROW)
        tips.append((2 * x + STEPS[each.heading][0], 2 * y + STEPS[each.heading][1]))
    (x, y), (other_x, other_y) = tips
    if abs(x - other_x) >= abs(y - other_y):
        return "the left end" if x < other_x else "the right end"
    return "the upper end" if y < other_y else "the lower end"


def show_move(state: State, rules: Rules, move: int) -> str:
    if move == DRAW:
        return "draw"
    card, use = card_and_use(move)
    if state.step == "discard":
        return f"discard {card_text(rules, card)}"
    if state.step != "play":
        return f"give {card_text(rules, card)} to seat {use + 1}"
    end, side = end_and_side(use)
    from_a_to_b = ("turning left", "straight", "turning right")
    road = (from_a_to_b[::-1] if side else from_a_to_b)[rules.deck[card].road]
    joint, opened = SYMBOLS[state.ends[end].symbol], SYMBOLS[symbol_on(rules, card, 1 - side)]
    return f"play {card_text(rules, card, side)} on {joint} at {end_text(state, end)}, {road} to {opened}"


def paint_card(
    canvas: kit.Canvas, x: float, y: float, size: float, ends: list[tuple[int, int, bool]]
) -> None:
    """A card whose middle is at x, y. Each of its `ends` is an edge, a symbol, and whether it is open."""
    canvas.rect(x - size / 2, y - size / 2, size, size, FOREST, "#6b8f6b")
    (x0, y0), (x1, y1) = (
        (x + STEPS[edge][0] * size / 2, y + STEPS[edge][1] * size / 2) for edge, _, _ in ends
    )
    canvas.line([(x0, y0), (x, y), (x1, y1)], TRACK, size / 6)
    for edge, symbol, is_open in ends:
        at_x, at_y = x + STEPS[edge][0] * size * 0.3, y + STEPS[edge][1] * size * 0.3
        canvas.circle(at_x, at_y, size * 0.19, OPEN if is_open else "white", INK if is_open else "")
        canvas.text(at_x, at_y + size * 0.1, LETTERS[symbol], size * 0.29, INK)


def frame_card(canvas: kit.Canvas, x: float, y: float, size: float) -> None:
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]
    canvas.line([(x + across * size / 2, y + down * size / 2) for across, down in corners], NEW, 3)


def draw_state(state: State, rules: Rules, canvas: kit.Canvas) -> None:
    hands_end = FIELD + (SMALL + 6) * state.players + 10
    canvas.size(WIDTH, hands_end + 60)
    canvas.rect(0, 0, canvas.width, canvas.height, "white")
    canvas.rect(0, 0, WIDTH, FIELD, "#f1f5ee")
    laid = laid_cards(state, rules)
    columns, rows = 1 + max(x for x, *_ in laid), 1 + max(y for _, y, *_ in laid)
    size = min(52, (WIDTH - 8) / columns, (FIELD - 8) / rows)
    open_ends = {(end.tile, end.side) for end in state.ends}
    for tile, (column, row, card, edges) in enumerate(laid):
        ends = [(edges[side], symbol_on(rules, card, side), (tile, side) in open_ends) for side in (0, 1)]
        x, y = WIDTH / 2 + size * (column - (columns - 1) / 2), FIELD / 2 + size * (row - (rows - 1) / 2)
        paint_card(canvas, x, y, size, ends)
        if is_new(state, tile):
            frame_card(canvas, x, y, size)

    for seat, hand in enumerate(state.hands):
        y = FIELD + 8 + (SMALL + 6) * seat + SMALL / 2
        active = state.has_won(seat) or (seat == state.seat and not state.ending)
        canvas.circle(12, y, 10, INK if active else "white", INK)
        canvas.text(12, y + 4, seat + 1, 12, "white" if active else INK)
        for column, (card, new) in enumerate(new_cards_first(hand, seat)[:MOST_SHOWN]):
            edges = [edge_of(rules, card, WEST, side) for side in (0, 1)]
            ends = [(edge, symbol_on(rules, card, side), False) for side, edge in enumerate(edges)]
            paint_card(canvas, 45 + (SMALL + 6) * column, y, SMALL, ends)
            if new:
                frame_card(canvas, 45 + (SMALL + 6) * column, y, SMALL)
        if len(hand) > MOST_SHOWN:
            canvas.text(WIDTH - 2, y + 4, f"+{len(hand) - MOST_SHOWN}", 12, INK, "end")
    dark = "● won." if state.winners else "● moves next."
    notes = [
        f"Deck {len(state.deck)}, discards {len(state.discards)}. Open ends are ringed. {dark}",
        *KEY.split("\n"),
    ]
    for line, note in enumerate(notes):
        canvas.text(2, hands_end + 10 + 14 * line, note, 11, "#555", "start")
