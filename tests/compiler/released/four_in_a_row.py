"""Four in a row, with a bot that weighs the board in NumPy."""

import numpy as np

from sim import kit

PLAYERS = 2
WIDTH, HEIGHT = 7, 6
STEPS = np.array([[1, 0], [0, 1], [1, 1], [1, -1]], dtype=np.int8)
WORTH = np.outer([1, 2, 3, 5, 3, 2, 1], [2, 3, 4, 4, 3, 2]).astype(np.int16)


class State(kit.State):
    board = kit.array(WIDTH, HEIGHT)
    heights = kit.array(WIDTH)


def as_grid(state):
    grid = np.zeros((WIDTH, HEIGHT), dtype=np.int8)
    for x in range(WIDTH):
        for y in range(state.heights[x]):
            grid[x, y] = state.board[x, y]
    return grid


def longest_line(grid, x, y, mark):
    lengths = np.ones(len(STEPS), np.int64)
    for way in range(STEPS.shape[0]):
        for sign in (1, -1):
            u, v = x + sign * STEPS[way, 0], y + sign * STEPS[way, 1]
            while 0 <= u < WIDTH and 0 <= v < HEIGHT and grid[u, v] == mark:
                lengths[way] += 1
                u, v = u + sign * STEPS[way, 0], v + sign * STEPS[way, 1]
    return lengths.max()


def moves(state, rules, legal):
    for x in range(WIDTH):
        if state.heights[x] < HEIGHT:
            legal.add(x)


def play(state, rules, move, dice):
    y = state.heights[move]
    state.board[move, y] = state.seat + 1
    state.heights[move] += 1
    grid = as_grid(state)
    if longest_line(grid, move, y, state.seat + 1) >= 4:
        state.win(state.seat)
    elif np.all(grid != 0):
        state.end_in_draw()
    state.end_turn()


def score(state, rules, seat):
    return np.sum(WORTH * (as_grid(state) == seat + 1))


@kit.strategy
def bot(state, rules, legal, dice):
    grid = as_grid(state)
    values = np.full(WIDTH, -np.inf)
    for x in legal:
        y = state.heights[x]
        ours, theirs = longest_line(grid, x, y, state.seat + 1), longest_line(grid, x, y, 2 - state.seat)
        values[x] = WORTH[x, y] + 100 * (ours >= 4) + 50 * (theirs >= 4) + 12 * dice.fraction()
    return np.argmax(values)
