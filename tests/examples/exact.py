"""Exact answers for the classic games, from their rules and with no use of the kit."""

import math
from fractions import Fraction
from functools import cache
from statistics import fmean

import numpy as np

LADDERS = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
CHUTES = {16: 6, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def race(step):
    """For a chain over places 0 to 99: one player's mean turns, and the first of two's chance to win."""
    place, going = np.eye(100)[0], [1.0]
    while going[-1] > 1e-15:
        place = place @ step
        going.append(place.sum())
    going = np.array(going)
    return going.sum(), (going[:-1] - going[1:]) @ going[:-1]


def chutes(chute_to_26=47, overshoot="stays"):
    jumps, step = LADDERS | CHUTES | {chute_to_26: 26}, np.zeros((100, 106))
    for square in range(100):
        for landed in range(square + 1, square + 7):
            stays = landed > 100 and overshoot == "stays"
            step[square, square if stays else jumps.get(landed, landed)] += 1 / 6
    return race(step[:, :100])


def pig(at=20):
    step = np.zeros((100, 106))
    for banked in range(100):
        pots, enough = np.eye(at + 6)[0], min(at, 100 - banked)
        for pot in range(enough):
            step[banked, banked] += pots[pot] / 6
            pots[pot + 2 : pot + 7] += pots[pot] / 6
        step[banked, banked + enough : banked + enough + 6] += pots[enough : enough + 6]
    return race(step[:, :100])


@cache
def tic_tac_toe(board="." * 9):
    """Under random play: the chances of a first win, a second win and a draw, and the mean turns."""
    turns = 9 - board.count(".")
    if any(board[a] == board[b] == board[c] != "." for a, b, c in LINES):
        return turns % 2, 1 - turns % 2, 0, turns
    if turns == 9:
        return 0, 0, 1, turns
    after = [tic_tac_toe(board[:k] + "XO"[turns % 2] + board[k + 1 :]) for k in range(9) if board[k] == "."]
    return tuple(Fraction(sum(column), len(after)) for column in zip(*after, strict=True))


def kuhn_poker():
    """Seat 1's mean score under random play. Showdowns are even, so only the folds count."""
    bet_fold, check_bet_fold = Fraction(1, 4), Fraction(1, 8)
    return bet_fold - check_bet_fold


def orchard(strategy, fruit=4, ravens=6, basket=1):
    def less(trees, tree):
        return tuple(sorted(each - (place == tree) for place, each in enumerate(trees)))

    @cache
    def wins(trees, steps, picks):
        left = [tree for tree in range(4) if trees[tree]]
        if not left or steps == ravens:
            return float(not left)
        if picks:
            chosen = {"fullest": left[-1:], "emptiest": left[:1], "random": left}[strategy]
            return fmean(wins(less(trees, tree), steps, picks - 1) for tree in chosen)
        faces = [wins(less(trees, tree), steps, 0) for tree in left]
        return fmean([*faces, wins(trees, steps, basket), wins(trees, steps + 1, 0)])

    return wins((fruit,) * 4, 0, 0)


def spies(players=5, hidden=2, crews=(2, 3, 2, 3, 3), refusals=5):
    """The rebels' chance at random. Half of the votes pass, and each spy aboard spoils half of the time."""

    def chance(done, spoilt):
        if 3 in (done, spoilt):
            return float(done == 3)
        size = crews[done + spoilt]
        ways = (math.comb(hidden, n) * math.comb(players - hidden, size - n) / 2**n for n in range(size + 1))
        safe = sum(ways) / math.comb(players, size)
        return (1 - 0.5**refusals) * (safe * chance(done + 1, spoilt) + (1 - safe) * chance(done, spoilt + 1))

    return chance(0, 0)
