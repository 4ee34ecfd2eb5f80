"""Rush, turtle or boom. One wall stops a rush, and costs a farm, so it loses to a town that builds none."""

from sim import kit

PLAYERS = kit.players(2)


class Town(kit.Record):
    farms: int
    raiders: int
    walls: int
    statues: int
    gold: int


class State(kit.State):
    towns: kit.PerSeat = kit.per_seat(Town, private=True)


def turn(state, rules, dice):
    town = state.towns[state.seat]
    pick = state.ask(state.seat, "build", ("farm", "raider", "wall", "statue"), secret=True)
    if pick == "farm":
        town.farms += 1
    elif pick == "raider":
        town.raiders += 1
    elif pick == "wall":
        town.walls += 1
    else:
        town.statues += 1
    town.gold += 2 * town.farms + town.walls + dice.roll(6)
    if state.turn == 7:
        for seat in range(2):
            own, other = state.towns[seat], state.towns[1 - seat]
            through = max(0, own.raiders - 2 * other.walls)
            loot = 3 * through * other.farms // 2 if through > 2 else 0
            own.gold += loot
            other.gold -= loot
    if state.turn == 11:
        a, b = (t.gold + t.statues for t in (state.towns[0], state.towns[1]))
        state.win(0 if a > b else 1 if b > a else dice.below(2))
