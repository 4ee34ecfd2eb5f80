"""Traders on a map, with tables of roads, prices and odds."""

import math

import numpy as np

from sim import kit

PLAYERS = kit.players(2, 3)
TOWNS = 8
ROADS = np.array([[(a - b) % TOWNS in (1, 3, 5, 7) for b in range(TOWNS)] for a in range(TOWNS)])
PRICES = np.arange(TOWNS * 3).reshape(TOWNS, 3) * 7 % 11 + 1.5
ODDS = np.cumsum([0.5, 0.3, 0.2])
KEYS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


class State(kit.State):
    town: kit.PerSeat
    gold = kit.per_seat(of=float)
    goods = kit.array(3, 3)
    visits = kit.array(TOWNS)


def cargo(state, seat):
    return np.array([state.goods[seat, good] for good in range(3)], dtype=np.float64)


def moves(state, rules, legal):
    for town in np.nonzero(ROADS[state.town[state.seat]])[0]:
        legal.add(town)


def play(state, rules, move, dice):
    seat = state.seat
    state.town[seat] = move
    state.visits[move] += 1
    state.goods[seat, np.searchsorted(ODDS, dice.fraction())] += 1
    takings = cargo(state, seat) * PRICES[move]
    if takings.sum() > 12:
        state.gold[seat] += takings.max() / math.sqrt(state.visits[move]) + np.mean(PRICES[:, 0])
        state.goods[seat, takings.argmax()] = 0
    if (KEYS[move % 3] >> np.uint64(state.turn % 60)) & np.uint64(7) == 0:
        state.gold[seat] -= np.min(PRICES[move, 1:])
    if state.gold[seat] >= 100:
        state.win(seat)
    state.end_turn()


@kit.measure
def richest(state, rules):
    return np.sort(np.array([gold for gold in state.gold]))[-1]


@kit.strategy
def bot(state, rules, legal, dice):
    gains = (PRICES * cargo(state, state.seat)).sum(axis=1)
    gains[~ROADS[state.town[state.seat]]] = -1.0
    return gains.argmax()
