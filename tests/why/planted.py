"""A duel with faults to plant. Seat 1 wins with the chance 1/2 + its edge - its rival's, so all is exact."""

from sim import kit

PLAYERS = 2
STRATEGY = "random"


class Rules(kit.Rules):
    shortcut: float = kit.option(0.0, "The edge of the high road")
    swamp: float = kit.option(0.0, "What the low road costs")
    outfit: float = kit.option(0.0, "The edge of a sword with a shield")
    cliff: float = kit.option(0.0, "Seat 1's edge on the cliffs")
    maze: int = kit.option(0, "More rounds in the maze")


class Events(kit.Events):
    armed: int = kit.event("A player took a sword and a shield")


class State(kit.State):
    field: str
    edge: kit.PerSeat = kit.per_seat(float)


def setup(state, rules, dice):
    state.field = dice.choice(("plain", "wood", "cliffs", "maze"))


def turn(state, rules, dice):
    seat = state.seat
    if state.turn < 2:
        road = state.ask(seat, "road", ("high", "middle", "low"))
        state.edge[seat] += rules.shortcut * (road == "high") - rules.swamp * (road == "low")
        sword, shield = state.ask(seat, "sword", (True, False)), state.ask(seat, "shield", (True, False))
        state.edge[seat] += rules.outfit * (sword and shield)
        state.events.armed += sword and shield
    if state.turn == 1 + 2 * rules.maze * (state.field == "maze"):
        chance = 0.5 + state.edge[0] - state.edge[1] + rules.cliff * (state.field == "cliffs")
        winner = 0 if dice.chance(chance) else 1
        state.ask(winner, "cheer", ("loudly", "softly"))
        state.win(winner)


@kit.strategy
def climber(state, rules, legal, dice):
    """Never takes the low road, and always a sword. It fails if it may not."""
    if legal.question == "road":
        return legal[legal.index("middle")] if dice.chance(0.5) else legal[0]
    return legal[0] if legal.question == "sword" else dice.choice(legal)
