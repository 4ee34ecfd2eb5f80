"""A game in which each card's worth is known: every charm dealt adds its `luck` to its holder's chance.

Seats, roles and hand sizes all shift the chance too, to mislead a careless measure of worth.
"""

from sim import kit

PLAYERS = kit.players(1, 2, usual=2)
ROLES = ("plain", "blessed")
PASS = -1


class Charm(kit.Row):
    name: str
    luck: float = kit.column(0.0)
    playable: bool = kit.column(True)


ALIKE = [
    {"name": name, "count": count} for name, count in zip("ABCDEFGH", (1, 1, 1, 2, 2, 3, 4, 6), strict=True)
]


class Rules(kit.Rules):
    charms: kit.Table = kit.table(Charm, {"alike": ALIKE}, most=40)
    hand: int = 3
    unfair: bool = False  # Seat 1, a long hand and the blessed win more, and the blessed get more of A.
    endless: bool = False  # Each card dealt goes back into the deck.
    gift: bool = False  # Seat 2 always starts with an H, whatever its count.
    slip: int = 0  # Added to what card_played gives.


class State(kit.State):
    deck: kit.Pile = kit.pile(40, of="charms", hidden=True)
    hands: kit.PerSeat = kit.hands(40, of="charms")
    chance: float = 0.5  # Of seat 1 winning.


def setup(state, rules, dice):
    state.deck.stock(rules.charms)
    state.deck.shuffle(dice)
    for seat in range(state.players):
        sign, blessed = 1 - 2 * seat, rules.unfair and state.role[seat] == "blessed"
        extra = dice.below(3) + 1 - seat if rules.unfair else 0
        for _ in range(rules.hand + extra):
            card = dice.choice(state.deck) if rules.endless else state.deck.draw()
            state.hands[seat].add(0 if blessed and dice.chance(0.2) else card)
        if rules.gift and seat == 1:
            state.hands[seat].add(7)
        state.chance += sign * (0.03 * extra + 0.1 * blessed)
        for card in state.hands[seat]:
            state.chance += sign * rules.charms[card].luck


def moves(state, rules, legal):
    for card in state.hands[state.seat]:
        if rules.charms[card].playable:
            legal.add(card)
    if not legal:
        legal.add(PASS)


def card_played(state, rules, move):
    return move + rules.slip


def play(state, rules, move, dice):
    if move != PASS:
        state.hands[state.seat].remove(move)
        if state.deck:
            state.hands[state.seat].add(state.deck.draw())
    state.end_turn()
    if state.turn == 2 * state.players:
        if dice.chance(state.chance):
            state.win(0)
        elif state.players == 2:
            state.win(1)
        else:
            state.lose_together()
