"""Two or three captains are dealt troops, and send one in secret to each of four battles."""

from sim import kit

PLAYERS = kit.players(2, 3, usual=2)
FAULTS = ("strong", "weak", "draws")
TROOPS: list[dict[str, int | str]] = [
    {"name": name, "might": might, "count": 3}
    for name, might in {"Archer": 4, "Guard": 4, "Lancer": 5, "Pike": 5, "Rider": 5, "Scout": 4}.items()
]
BATTLES = 4


class Troop(kit.Row):
    name: str
    might: int


class Rules(kit.Rules):
    troops: kit.Table = kit.table(Troop, {"usual": TROOPS})
    fault: str = kit.option("none", "What is wrong", choices=("none", *FAULTS))


class State(kit.State):
    deck = kit.pile(18, hidden=True, of="troops")
    hands = kit.hands(BATTLES, of="troops")
    glory: kit.PerSeat
    prize: int


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.deck.stock(rules.troops)
    state.deck.shuffle(dice)
    for seat in range(state.players):
        for _ in range(BATTLES):
            state.hands[seat].add(state.deck.draw())
    state.prize = dice.roll(3)


def redeal(state: State, rules: Rules, seat: int, dice: kit.Dice) -> None:
    state.deck.redeal(state.hands, seat, dice)


def might_of(troop: Troop, rules: Rules) -> int:
    if rules.fault == "strong" and troop.name == "Rider":
        return 20
    return -9 if rules.fault == "weak" and troop.name == "Scout" else troop.might


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    sent = state.ask_all("send", lambda seat: state.hands[seat])
    forces = [might_of(rules.troops[card], rules) + dice.roll(10) for card in sent]
    for seat in range(state.players):
        state.hands[seat].remove(sent[seat])
        state.glory[seat] += state.prize * (forces[seat] == max(forces))
    state.prize = dice.roll(3)
    if state.turn + 1 < BATTLES:
        return
    if rules.fault == "draws" and max(state.glory) < 8:
        state.end_in_draw()
    else:
        state.win(
            dice.choice([seat for seat in range(state.players) if state.glory[seat] == max(state.glory)])
        )


def score(state: State, rules: Rules, seat: int) -> int:
    return state.glory[seat]
