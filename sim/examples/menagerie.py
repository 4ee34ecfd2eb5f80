"""Menagerie: spend coins to show beasts, and end the fair with the most fame.

Each turn, take your wage. Then show one beast from your hand and draw another, or save your coins.
A beast gives its `power` in fame, and takes up to `steal` coins from the next player.
One card of menagerie.csv is broken on purpose: docs/balancing.md finds it and mends it.
"""

from typing import Any

from sim import kit

PLAYERS = kit.players(2, 4)
MOST_CARDS, LARGEST_HAND = 1000, 10
SAVE = LARGEST_HAND  # Any other move is a place in the hand.


class Beast(kit.Row):
    name: str
    cost: int = kit.column(low=0, high=1000)
    power: int = kit.column(low=0, high=1000)
    steal: int = kit.column(0, low=0, high=1000)


class Rules(kit.Rules):
    cards: kit.Table = kit.table(Beast, "menagerie.csv", "The beasts", most=MOST_CARDS)
    rounds: int = kit.option(6, "Turns for each player", low=1, high=100)
    wage: int = kit.option(3, "Coins taken each turn", low=0, high=100)
    hand_size: int = kit.option(4, "Cards dealt to each player", low=1, high=LARGEST_HAND)
    tie: str = kit.ruling("Do coins break a tie in fame?", "shared", "coins", event="tie")


class Events(kit.Events):
    stall: int = kit.event("A player could afford no beast")
    tie: int = kit.event("The most fame was shared")


class State(kit.State):
    deck: kit.Pile = kit.pile(MOST_CARDS, of="cards", hidden=True)
    hands: kit.PerSeat = kit.hands(LARGEST_HAND, of="cards")
    coins: kit.PerSeat
    fame: kit.PerSeat


def prepare(rules: Rules) -> None:
    cards, needed = sum(beast.count for beast in rules.cards), rules.players * rules.hand_size
    if cards < needed:
        raise kit.BadRules(f"the deal takes {needed} cards, and there are {cards}. Lower hand_size.")


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.deck.stock(rules.cards)
    state.deck.shuffle(dice)
    for hand in state.hands:
        for _ in range(rules.hand_size):
            hand.add(state.deck.draw())
    state.coins[0] = rules.wage


def moves(state: State, rules: Rules, legal: kit.Legal) -> None:
    legal.add(SAVE)
    for place, card in enumerate(state.hands[state.seat]):
        if rules.cards[card].cost <= state.coins[state.seat]:
            legal.add(place)


def card_played(state: State, rules: Rules, move: int) -> int:
    return -1 if move == SAVE else state.hands[state.seat][move]


def play(state: State, rules: Rules, move: int, dice: kit.Dice) -> None:
    seat, rival, hand = state.seat, state.after(state.seat), state.hands[state.seat]
    if move == SAVE:
        affordable = 0
        for card in hand:
            affordable += rules.cards[card].cost <= state.coins[seat]
        state.events.stall += affordable == 0
    else:
        beast = rules.cards[hand.take(move)]
        stolen = min(beast.steal, state.coins[rival])
        state.coins[rival] -= stolen
        state.coins[seat] += stolen - beast.cost
        state.fame[seat] += beast.power
        if state.deck:
            hand.add(state.deck.draw())
    state.end_turn()
    if state.turn == rules.rounds * state.players:
        award(state, rules)
    else:
        state.coins[rival] += rules.wage


def award(state: State, rules: Rules) -> None:
    most_fame, most_coins = max(state.fame), 0
    state.events.tie += state.fame.count(most_fame) > 1
    for seat in range(state.players):
        if state.fame[seat] == most_fame and rules.tie == "coins":
            most_coins = max(most_coins, state.coins[seat])
    for seat in range(state.players):
        if state.fame[seat] == most_fame and state.coins[seat] >= most_coins:
            state.win(seat)


def score(state: State, rules: Rules, seat: int) -> int:
    return state.fame[seat]


def redeal(state: State, rules: Rules, seat: int, dice: kit.Dice) -> None:
    state.deck.redeal(state.hands, seat, dice)


@kit.move_name
def named(state: State, rules: Rules, move: int) -> Any:
    return "save" if move == SAVE else ("show", state.hands[state.seat][move])


def show_move(state: State, rules: Rules, move: int) -> str:
    if move == SAVE:
        return "save"
    beast = rules.cards[card_played(state, rules, move)]
    return f"show {beast.name} (cost {beast.cost}, power {beast.power}, steal {beast.steal})"


@kit.strategy(price=kit.option(3.0, "The fame that it takes a coin to be worth", low=0))
def thrifty(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice, params: Any) -> int:
    """Shows the best bargain in its hand, and saves for a turn if that brings a much better one in reach."""
    last = state.turn // state.players == rules.rounds - 1
    price, coins = 0.0 if last else params.price, state.coins[state.seat]
    best, most = SAVE, 0.0
    for place, card in enumerate(state.hands[state.seat]):
        beast = rules.cards[card]
        stolen = min(beast.steal, state.coins[state.after(state.seat)])
        gain = beast.power + price * (2 * stolen - beast.cost)
        if beast.cost <= coins and gain > most:
            best, most = place, gain
        elif beast.cost <= coins + rules.wage and not last and gain / 2 > most:
            best, most = SAVE, gain / 2
    return best
