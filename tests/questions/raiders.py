"""Raid your rivals for coins, and claim forts with them. It holds seats in every way that a game can."""

from dataclasses import dataclass
from typing import NamedTuple

from sim import kit

PLAYERS = kit.players(2, 4, usual=3)
FIRST_SEAT = kit.Seat(0)


class Rules(kit.Rules):
    first: kit.Seat = kit.option(0, "Who begins")
    forts = kit.option(3, "Forts to win", low=1, high=9)


class Gift(NamedTuple):
    to: kit.Seat
    coins: int


@dataclass
class Fort:
    owner: kit.Seat
    raiders: list[kit.Seat]


class State(kit.State):
    coins = kit.per_seat(private=True)
    last_victim: kit.Seat = -1
    banners: dict[int, kit.Seat]
    grudges: dict[kit.Seat, int]
    forts: list[Fort]


def setup(state, rules, dice):
    state.seat = rules.first
    state.grudges[FIRST_SEAT] = 0
    for seat in range(state.players):
        state.coins[seat] = dice.roll(4)


def turn(state, rules, dice):
    seat = state.seat
    rivals = [other for other in range(state.players) if other != seat]
    victim = state.ask(seat, "raid", [kit.Seat(other) for other in rivals])
    state.last_victim = victim
    state.grudges[victim] = state.grudges.get(victim, 0) + 1
    state.coins[seat] += dice.roll(2)
    gift = state.ask(seat, "give", [Gift(other, 1) for other in rivals], optional=True)
    if gift is not None:
        state.coins[seat] -= gift.coins
        state.coins[gift.to] += gift.coins
    if state.coins[seat] >= 3:
        state.coins[seat] -= 3
        state.banners[len(state.forts)] = seat
        state.forts.append(Fort(seat, [victim + 0]))
        if held(state, seat) >= rules.forts:
            state.win(seat)


def held(state, seat):
    return sum(fort.owner == seat for fort in state.forts)


def score(state, rules, seat):
    return held(state, seat)


def invariant(state, rules):
    assert len(state.banners) == len(state.forts), "each fort flies one banner"


def redeal(state, rules, seat, dice):
    for other in range(state.players):
        if other != seat:
            state.coins[other] = dice.below(3)


def under_siege(state, rules, dice):
    """Seat 3 lacks one fort, and has the coins for it."""
    for number in range(rules.forts - 1):
        state.banners[number] = 2
        state.forts.append(Fort(2, []))
    state.seat, state.coins[2] = 2, 9


def bannerless(state, rules, dice):
    state.forts.append(Fort(0, []))


@kit.split
def purse(state, rules, seat):
    return state.coins[seat]


@kit.split
def luck(state, rules, seat):
    """A fraction, which takes many values."""
    return state.coins[seat] + sum(state.coins) / 100


@kit.split
def richer(state, rules, seat):
    return [kit.Seat(other) for other in range(state.players) if state.coins[other] > state.coins[seat]]


@kit.split
def opening(state, rules):
    return "rich" if sum(state.coins) > 7 else "poor"


@kit.track
def coins(state, rules, seat):
    return state.coins[seat]


@kit.points
def keeps(state, rules, seat):
    return held(state, seat)
