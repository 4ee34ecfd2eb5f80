"""Tic-tac-toe: take turns to mark a square, and win with three in a line."""

from sim import kit

PLAYERS = kit.players(2)
MARKS = "XO"

# The squares, which are also the moves, are numbered across and then down. A set of squares is one number,
# in which square k is worth 2 ** k. For a board kept as a grid, see Connect Four.
BOARD = 2**9 - 1
TRIPLES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
LINES = [2**a + 2**b + 2**c for a, b, c in TRIPLES]
HAS_LINE = [any(squares & line == line for line in LINES) for squares in range(BOARD + 1)]


class State(kit.State):
    marked: kit.PerSeat  # Each seat's squares.


def moves(state: State, rules: kit.Rules, legal: kit.Legal) -> None:
    legal.add_bits(BOARD - state.marked[0] - state.marked[1], 0)


def play(state: State, rules: kit.Rules, move: int, dice: kit.Dice) -> None:
    state.marked[state.seat] += 1 << move
    if HAS_LINE[state.marked[state.seat]]:
        state.win(state.seat)
    elif state.marked[0] + state.marked[1] == BOARD:
        state.end_in_draw()
    state.end_turn()


def owners(state: State) -> dict[int, int]:
    """The seat that has each marked square."""
    return {square: seat for seat, squares in enumerate(state.marked) for square in kit.each_bit(squares)}


def show_state(state: State, rules: kit.Rules, seat: int | None) -> str:
    owner = owners(state)
    marks = [MARKS[owner[square]] if square in owner else "." for square in range(9)]
    rows = [f"{row + 1}  " + " ".join(marks[3 * row : 3 * row + 3]) for row in range(3)]
    return "\n".join([*rows, "   a b c"])


def show_move(state: State, rules: kit.Rules, move: int) -> str:
    return f"{'abc'[move % 3]}{move // 3 + 1}"


def draw_state(state: State, rules: kit.Rules, canvas: kit.Canvas) -> None:
    canvas.size(120, 120)
    for at in (40, 80):
        canvas.line([(at, 0), (at, 120)], "grey")
        canvas.line([(0, at), (120, at)], "grey")
    for square, owner in sorted(owners(state).items()):
        colour = ("crimson", "steelblue")[owner]
        canvas.text(20 + square % 3 * 40, 30 + square // 3 * 40, MARKS[owner], 28, colour)
