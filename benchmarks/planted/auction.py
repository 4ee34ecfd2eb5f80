"""Sealed bids for five lots among three houses. Each pays what it bid only if it takes the lot."""

from sim import kit

PLAYERS = kit.players(3, 3)
ROLES = ("bank", "guild", "crown")
FAULTS = ("ties", "role", "ruling")
LOTS, PURSE, HIGHEST_BID = 5, 6, 3


class Rules(kit.Rules):
    fault: str = kit.option("none", "What is wrong", choices=("none", *FAULTS))
    last_lot: str = kit.ruling("Does the last lot go to the dealer unsold?", "no", "yes")


class State(kit.State):
    coins: kit.PerSeat
    points: kit.PerSeat
    lot: int


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    for seat in range(state.players):
        state.coins[seat] = PURSE * (2 if rules.fault == "role" and state.role[seat] == "bank" else 1)
    state.lot = dice.roll(6)


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    bids = state.ask_all("bid", lambda seat: range(min(HIGHEST_BID, state.coins[seat]) + 1))
    highest = [seat for seat in range(state.players) if bids[seat] == max(bids)]
    buyer = highest[0] if rules.fault == "ties" else dice.choice(highest)
    is_last = state.turn + 1 == LOTS
    if is_last and rules.fault == "ruling" and rules.last_lot == "yes":
        buyer = 0
    state.coins[buyer] = max(0, state.coins[buyer] - bids[buyer])
    state.points[buyer] += state.lot
    state.lot = dice.roll(6)
    if is_last:
        state.win(dice.choice([seat for seat in range(3) if state.points[seat] == max(state.points)]))


def score(state: State, rules: Rules, seat: int) -> int:
    return state.points[seat]
