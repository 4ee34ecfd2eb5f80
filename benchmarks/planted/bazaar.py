"""Two traders each buy a good from a market in every round. A good pays most in its own season."""

from sim import kit

PLAYERS = kit.players(2, 2)
FAULTS = ("strong", "weak", "endless")
NAMES = ("Figs", "Furs", "Salt", "Silk", "Wine")
GOODS: list[dict[str, int | str]] = [
    {"name": name, "cost": 2, "season": season} for season, name in enumerate(NAMES)
]
ROUNDS = 6


class Good(kit.Row):
    name: str
    cost: int
    season: int


class Rules(kit.Rules):
    goods: kit.Table = kit.table(Good, {"usual": GOODS})
    fault: str = kit.option("none", "What is wrong", choices=("none", *FAULTS))


class State(kit.State):
    coins: kit.PerSeat
    season: int


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.season = dice.below(len(rules.goods))


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    bought = state.ask_all("buy", [good.card() for good in rules.goods])
    for seat in range(2):
        good = bought[seat]
        takings = dice.roll(6) + 2 * (good.season == state.season)
        takings += 4 * (rules.fault == "strong" and good.name == "Silk")
        state.coins[seat] += (0 if rules.fault == "weak" and good.name == "Salt" else takings) - good.cost
    state.season = dice.below(len(rules.goods))
    lead = state.coins[0] - state.coins[1]
    if state.turn + 1 == ROUNDS or (state.turn >= ROUNDS and rules.fault != "endless"):
        if lead:
            state.win(int(lead < 0))
    if state.turn >= ROUNDS and rules.fault == "endless":
        state.coins.fill(0)


def score(state: State, rules: Rules, seat: int) -> int:
    return state.coins[seat]
