"""A dice game whose scoring is in Numba's helpers."""

import numba
import numpy as np

from sim import kit

PLAYERS = kit.players(2, 4)
BONUS = np.array([0, 0, 2, 6, 15, 40], np.uint8)


class State(kit.State):
    points: kit.PerSeat
    faces = kit.array(5)
    mark: int


@numba.njit
def worth(faces):
    counts = np.bincount(faces, minlength=7)
    if (np.diff(np.sort(faces)) == 1).all():
        return 30
    return BONUS[counts.max()] + counts.argmax() * counts.max()


@numba.njit
def mixed(mark, face):
    return (mark * 6364136223846793005 + face) ^ (mark >> 29)


@numba.vectorize(["int64(int64, int64)"])
def kept(face, wanted):
    return face if face == wanted else 0


def setup(state, rules, dice):
    for place in range(5):
        state.faces[place] = dice.roll(6)


def moves(state, rules, legal):
    for face in range(1, 7):
        legal.add(face)


def play(state, rules, move, dice):
    faces = kept(np.array([face for face in state.faces]), move)
    for place in np.where(faces == 0)[0]:
        faces[place] = dice.roll(6)
    state.points[state.seat] += worth(faces)
    state.mark = mixed(state.mark, faces[0])
    if state.points[state.seat] >= 150:
        state.win(state.seat)
    setup(state, rules, dice)
    state.end_turn()


def score(state, rules, seat):
    return state.points[seat]


@kit.measure
def mark(state, rules):
    return state.mark % 1000


@kit.strategy
def bot(state, rules, legal, dice):
    counts = np.zeros(7, dtype=np.int32)
    for face in state.faces:
        counts[face] += 1
    return int(np.argmax(counts * np.arange(7)))
