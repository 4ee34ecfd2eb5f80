"""Both players pay into one bank. Seat 1 wins if the bank then holds 2, as it does in Python."""

from dataclasses import dataclass, field

from sim import kit

PLAYERS = kit.players(2, 2)


@dataclass
class Bank:
    cash: int = 0


@dataclass
class Player:
    bank: Bank = field(default_factory=Bank)


class State(kit.State):
    bank: Bank
    people = kit.per_seat(Player)


def setup(state, rules, dice):
    for person in state.people:
        person.bank = state.bank


def turn(state, rules, dice):
    state.ask(state.seat, "pay", ["coin", "note"])
    for person in state.people:
        person.bank.cash += 1
    state.win(0 if state.bank.cash == 2 else 1)
