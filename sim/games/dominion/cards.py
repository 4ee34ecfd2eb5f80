"""Playing an action card: what it gives, from the table, and then its own rule, if it has one."""

from sim import kit
from sim.games.dominion.options import Card, Rules
from sim.games.dominion.pieces import Mat, State, draw, gain, move, move_all, on_sale, trash


def resolve(state: State, rules: Rules, mat: Mat, card: Card, dice: kit.Dice) -> None:
    """Do all that a card says, for the player whose turn it is."""
    if drawn := draw(state, mat, card.cards, mat.hand, dice):
        kit.tell("draws", mat.hand[-drawn:], seat=state.seat, to=state.seat)
    state.actions += card.actions
    state.buys += card.buys
    state.coins += card.coins
    if card.name in EFFECTS:
        state.resolving = card
        EFFECTS[card.name](state, rules, mat, card.amount, dice)
        state.resolving = None


def of_kind(kind: str, cards: list[Card]) -> list[Card]:
    return [card for card in cards if card.kind == kind]


def rivals(state: State) -> list[int]:
    return [(state.seat + step) % state.players for step in range(1, state.players)]


def attacked(state: State) -> list[int]:
    """The rivals who show no Moat, in turn order."""
    seats = []
    for rival in rivals(state):
        moats = [card for card in state.mats[rival].hand if card.name == "Moat"]
        if state.ask(rival, "show", moats, optional=True) is None:
            seats.append(rival)
        else:
            state.events.spared += 1
    return seats


def gain_one_of(state: State, mat: Mat, cards: list[Card], into: list[Card]) -> None:
    if cards:
        gain(state, mat, state.ask(state.seat, "gain", cards), into)


def cellar(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    chosen = state.ask_some(state.seat, "discard", mat.hand)
    for card in chosen:
        move(card, mat.hand, mat.discard)
    draw(state, mat, len(chosen), mat.hand, dice)


def chapel(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    for _ in range(amount):
        if (card := state.ask(state.seat, "trash", mat.hand, optional=True)) is None:
            break
        trash(state, mat, card, mat.hand)


def harbinger(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    if (card := state.ask(state.seat, "put_on_deck", mat.discard, optional=True)) is not None:
        move(card, mat.discard, mat.on_deck)


def merchant(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    state.silver_bonus += amount


def vassal(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    if draw(state, mat, 1, mat.discard, dice):
        card = state.ask(state.seat, "play", of_kind("action", mat.discard[-1:]), optional=True)
        if card is not None:
            mat.in_play.append(mat.discard.pop())
            resolve(state, rules, mat, card, dice)


def workshop(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    gain_one_of(state, mat, on_sale(state, amount), mat.discard)


def bureaucrat(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    gain(state, mat, rules.silver, mat.on_deck)
    for rival in attacked(state):
        theirs = state.mats[rival]
        if victory_cards := of_kind("victory", theirs.hand):
            move(state.ask(rival, "put_on_deck", victory_cards), theirs.hand, theirs.on_deck)


def militia(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    for rival in attacked(state):
        theirs = state.mats[rival]
        while len(theirs.hand) > amount:
            move(state.ask(rival, "discard", theirs.hand), theirs.hand, theirs.discard)


def moneylender(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    coppers = [card for card in mat.hand if card.name == "Copper"]
    if (card := state.ask(state.seat, "trash", coppers, optional=True)) is not None:
        trash(state, mat, card, mat.hand)
        state.coins += amount


def poacher(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    for _ in range(min(state.empty_piles, len(mat.hand))):
        move(state.ask(state.seat, "discard", mat.hand), mat.hand, mat.discard)


def remodel(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    if mat.hand:
        card = state.ask(state.seat, "trash", mat.hand)
        trash(state, mat, card, mat.hand)
        gain_one_of(state, mat, on_sale(state, card.cost + amount), mat.discard)


def throne_room(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    if (card := state.ask(state.seat, "play", of_kind("action", mat.hand), optional=True)) is not None:
        move(card, mat.hand, mat.in_play)
        for _ in range(amount):
            resolve(state, rules, mat, card, dice)


def bandit(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    gain(state, mat, rules.gold, mat.discard)
    for rival in attacked(state):
        theirs = state.mats[rival]
        draw(state, theirs, amount, theirs.aside, dice)
        kit.tell("reveals", theirs.aside, seat=rival)
        if loot := [card for card in theirs.aside if card.name in ("Silver", "Gold")]:
            trash(state, theirs, state.ask(rival, "trash", loot), theirs.aside)
        move_all(theirs.aside, theirs.discard)


def council_room(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    for rival in rivals(state):
        draw(state, state.mats[rival], amount, state.mats[rival].hand, dice)


def library(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    while len(mat.hand) < amount and draw(state, mat, 1, mat.hand, dice):
        if state.ask(state.seat, "set_aside", of_kind("action", mat.hand[-1:]), optional=True) is not None:
            mat.aside.append(mat.hand.pop())
    move_all(mat.aside, mat.discard)


def mine(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    if (card := state.ask(state.seat, "trash", of_kind("treasure", mat.hand), optional=True)) is not None:
        trash(state, mat, card, mat.hand)
        gain_one_of(state, mat, of_kind("treasure", on_sale(state, card.cost + amount)), mat.hand)


def sentry(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    draw(state, mat, amount, mat.aside, dice)
    for card in state.ask_some(state.seat, "trash", mat.aside):
        trash(state, mat, card, mat.aside)
    for card in state.ask_some(state.seat, "discard", mat.aside):
        move(card, mat.aside, mat.discard)
    while len(mat.aside) > 1:
        move(state.ask(state.seat, "put_on_deck", mat.aside, secret=True), mat.aside, mat.on_deck)
    move_all(mat.aside, mat.on_deck)


def witch(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    for rival in attacked(state):
        kit.tell("gains a Curse" if state.supply[rules.curse] else "finds no Curse left", seat=rival)
        gain(state, state.mats[rival], rules.curse, state.mats[rival].discard)


def artisan(state: State, rules: Rules, mat: Mat, amount: int, dice: kit.Dice) -> None:
    gain_one_of(state, mat, on_sale(state, amount), mat.hand)
    if mat.hand:
        move(state.ask(state.seat, "put_on_deck", mat.hand, secret=True), mat.hand, mat.on_deck)


EFFECTS = {
    "Cellar": cellar, "Chapel": chapel, "Harbinger": harbinger, "Merchant": merchant, "Vassal": vassal,
    "Workshop": workshop, "Bureaucrat": bureaucrat, "Militia": militia, "Moneylender": moneylender,
    "Poacher": poacher, "Remodel": remodel, "Throne Room": throne_room, "Bandit": bandit,
    "Council Room": council_room, "Library": library, "Mine": mine, "Sentry": sentry, "Witch": witch,
    "Artisan": artisan,
}  # fmt: skip
