"""Lottery: after a few turns, a seat is drawn to win. Every one of its figures is known exactly."""

from sim import kit

PLAYERS = kit.players(2, 4, usual=3)
ROLES = ("fox", "hare", "mole", "=owl")


class Ticket(kit.Row):
    name: str
    turns: int = kit.column(0, low=0)


class Rules(kit.Rules):
    length: int = kit.option(4, "Turns before the draw", low=0, high=50)
    edge: float = kit.option(0.0, "The chance that seat 1 wins without a draw", low=-1, high=1)
    jam: float = kit.option(0.0, "The chance of a deadlock", low=0, high=1)
    foxy: float = kit.option(0.0, "The chance that a fox wins without a draw", low=0, high=1)
    ink: str = kit.ruling("Are the [bold]tickets[/bold] red?", "red", "blue")
    host: str = kit.ruling("Does seat 1 hold a spare ticket?", "plain", "favoured")
    stir: str = kit.ruling("Is the drum stirred again after a stall?", "once", "twice", event="stall")
    lid: str = kit.ruling("Can the drum's lid stick?", "free", "sticky")
    tickets: kit.Table = kit.table(Ticket, {"usual": [{"name": "Gold", "turns": 0}]}, "Each adds its turns")


class Events(kit.Events):
    stall: int = kit.event("The drum stopped")
    spill: int = kit.event("A ticket fell out")
    fire: int = kit.event("The drum caught fire")


class State(kit.State):
    last: int


def prepare(rules):
    if rules.length < rules.players:
        raise kit.BadRules("length must give every player a turn.")


def setup(state, rules, dice):
    state.last = rules.length + rules.tickets[0].turns + dice.below(3)
    state.events.stall += dice.chance(0.25)
    state.events.spill += dice.chance(0.002)
    if state.events.stall and rules.stir == "twice":
        dice.bits()


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    state.end_turn()
    if state.turn == state.last:
        winner, luck = dice.below(state.players), dice.fraction()
        if dice.fraction() < rules.edge + 0.2 * (rules.host == "favoured"):
            winner = 0
        for seat in range(state.players):
            if state.role[seat] == "fox" and luck < rules.foxy:
                winner = seat
        if dice.fraction() < rules.jam + 0.001 * (rules.lid == "sticky"):
            state.end_in_deadlock()
        else:
            state.win(winner)


@kit.measure
def overtime(state, rules):
    """Turns beyond the least"""
    return state.turn - rules.length
