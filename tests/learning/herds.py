"""Each turn, breed a beast or drive a lane to market. Its state has records and lists within lists."""

from dataclasses import dataclass

from sim import kit

PLAYERS = 2


@dataclass
class Beast:
    owner: int
    weight: int


class State(kit.State):
    beasts: list[Beast]
    lanes: list[list[int]]
    prices: dict[int, list[int]]
    coins = kit.per_seat(int)


def setup(state, rules, dice):
    for lane in range(2):
        state.lanes.append([dice.roll()])
        state.prices[lane] = [1]


def turn(state, rules, dice):
    seat = state.seat
    choice = state.ask(seat, "do", ["breed", "left", "right"])
    if choice == "breed":
        if len(state.beasts) < 6:
            state.beasts.append(Beast(seat, dice.roll()))
    else:
        lane = 0 if choice == "left" else 1
        state.coins[seat] += state.lanes[lane].pop() + state.prices[lane][0]
        state.lanes[lane].append(dice.roll())
    for beast in state.beasts:
        if beast.owner == seat and beast.weight > 4:
            state.coins[seat] += 1
    if state.coins[seat] >= 40:
        state.win(seat)
