"""Tic-tac-toe: take turns to mark a square, and win with three in a line."""

from sim import kit

PLAYERS = kit.players(2)
EMPTY = -1
MARKS = "XO"

# The squares, which are also the moves, are numbered across and then down.
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class State(kit.State):
    board: kit.Array = kit.array(9, start=EMPTY)  # The seat that marked each square.


def moves(state: State, rules: kit.Rules, legal: kit.Legal) -> None:
    for square in range(9):
        if state.board[square] == EMPTY:
            legal.add(square)


def play(state: State, rules: kit.Rules, move: int, dice: kit.Dice) -> None:
    state.board[move] = state.seat
    if has_line(state.board, state.seat):
        state.win(state.seat)
    elif EMPTY not in state.board:
        state.end_in_draw()
    state.end_turn()


def has_line(board: kit.Array, seat: int) -> bool:
    for a, b, c in LINES:
        if board[a] == seat and board[b] == seat and board[c] == seat:
            return True
    return False


def show_state(state: State, rules: kit.Rules, seat: int | None) -> str:
    marks = ["." if owner == EMPTY else MARKS[owner] for owner in state.board]
    return (
        "\n".join(f"{row + 1}  " + " ".join(marks[3 * row : 3 * row + 3]) for row in range(3)) + "\n   a b c"
    )


def show_move(state: State, rules: kit.Rules, move: int) -> str:
    return f"{'abc'[move % 3]}{move // 3 + 1}"


def draw_state(state: State, rules: kit.Rules, canvas: kit.Canvas) -> None:
    canvas.size(120, 120)
    for at in (40, 80):
        canvas.line([(at, 0), (at, 120)], "grey")
        canvas.line([(0, at), (120, at)], "grey")
    for square, owner in enumerate(state.board):
        if owner != EMPTY:
            colour = ("crimson", "steelblue")[owner]
            canvas.text(20 + square % 3 * 40, 30 + square // 3 * 40, MARKS[owner], 28, colour)
