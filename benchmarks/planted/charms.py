"""A fair game of three rounds, in which `fault` plants one thing that a review should lead with.

In each round everyone chooses a sign and buys a charm, in secret. Each scores if a die then shows it, so no
sign and no charm is better than another.
"""

from sim import kit

PLAYERS = kit.players(2, 2)
ROLES = ("sun", "moon")
MEANT = kit.by_design("Curse")
FAULTS = ("seat", "starter", "role", "card", "move", "deadlock", "draws", "ruling")
SIGNS = ("rock", "paper", "scissors")
CHARMS: list[dict[str, int | str]] = [
    {"name": name, "cost": 3} for name in ("Amber", "Beryl", "Coral", "Diamond", "Emerald", "Curse")
]
ROUNDS = 3


class Charm(kit.Row):
    name: str
    cost: int


class Rules(kit.Rules):
    charms: kit.Table = kit.table(Charm, {"usual": CHARMS})
    fault: str = kit.option("none", "What is wrong", choices=("none", *FAULTS))
    toll: str = kit.ruling("Does seat 2 pay a toll?", ("no", "nobody pays"), "yes", place="page 2")


class State(kit.State):
    points: kit.PerSeat
    starter: int
    omens: kit.Pile = kit.pile(20)  # Shuffled, which makes the game too large to solve.


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.omens.extend([number % 5 for number in range(20)])
    dice.shuffle(state.omens)
    state.seat = state.starter = dice.below(2) if rules.fault == "starter" else 0
    state.points[state.starter] += 2 * (rules.fault in ("seat", "starter"))
    state.points[1] -= 2 * (rules.fault == "ruling" and rules.toll == "yes")
    for seat in range(2):
        state.points[seat] += 2 * (rules.fault == "role" and state.role[seat] == "sun")


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    signs = [SIGNS.index(sign) for sign in state.ask_all("sign", SIGNS)]
    charms = state.ask_all("buy", [charm.card() for charm in rules.charms])
    lucky_sign, colour = dice.below(3), dice.below(5)
    for seat in range(2):
        state.points[seat] += signs[seat] == lucky_sign
        state.points[seat] += 3 * (rules.fault == "move" and signs[seat] == 0)
        state.points[seat] += 2 * (int(charms[seat]) == colour) - (charms[seat].name == "Curse")
        state.points[seat] += 2 * (rules.fault == "card" and charms[seat].name == "Diamond")
    if state.turn + 1 < ROUNDS:
        return
    lead = state.points[0] - state.points[1]
    if rules.fault == "deadlock" and dice.chance(0.03):
        state.end_in_deadlock()
    elif rules.fault == "draws" and abs(lead) < 4:
        state.end_in_draw()
    else:
        state.win(dice.below(2) if lead == 0 else int(lead < 0))
