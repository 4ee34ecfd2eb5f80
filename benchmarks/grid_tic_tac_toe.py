"""Tic-tac-toe as most authors would write it, on a plain grid. sim/examples/tic_tac_toe.py uses bits."""

from sim import kit

PLAYERS = kit.players(2)
EMPTY = -1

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
