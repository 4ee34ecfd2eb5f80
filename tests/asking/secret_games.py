"""Small games with secret answers, as text, each with a known best play."""

# Rock, paper, scissors. A player who saw the other's sign would always win.
SIGNS = """\
from sim import kit

PLAYERS = 2

class State(kit.State):
    pass

def turn(state, rules, dice):
    first, second = state.ask_all("show", range(3))
    if first == second:
        state.end_in_draw()
    else:
        state.win(0 if (first - second) % 3 == 1 else 1)
"""

# Everyone lays a card from a hidden hand at once, and the highest takes the prize.
TRICKS = """\
from sim import kit

PLAYERS = kit.players(2, 4, usual=3)

class Card(kit.Row):
    name: str
    rank: int

class Rules(kit.Rules):
    cards = kit.table(Card, {"usual": [{"name": f"C{rank}", "rank": rank} for rank in range(20)]})
    size = kit.option(4, "Cards in a hand", low=1, high=5)
    winner = kit.ruling("Which card takes the prize?", "highest", "lowest")

class Player(kit.Record):
    hand: list[Card] = kit.private()
    points: int

class State(kit.State):
    deck: list[Card] = kit.hidden()
    people = kit.per_seat(Player)
    prize: int
    played: list[Card]

def setup(state, rules, dice):
    deal(state, rules, dice)

def deal(state, rules, dice):
    state.deck = [card.card() for card in rules.cards]
    dice.shuffle(state.deck)
    for player in state.people:
        player.hand = [state.deck.pop() for _ in range(rules.size)]

def trick(state, rules, dice):
    state.prize = dice.roll(6)
    laid = state.ask_all("lay", lambda seat: state.people[seat].hand)
    for seat, card in enumerate(laid):
        state.people[seat].hand.remove(card)  # here
        state.played.append(card)
    ranks = [card.rank if rules.winner == "highest" else -card.rank for card in laid]
    state.people[ranks.index(max(ranks))].points += state.prize

def turn(state, rules, dice):
    trick(state, rules, dice)
    if not state.people[0].hand:
        for seat in range(state.players):
            if state.people[seat].points == max(player.points for player in state.people):
                state.win(seat)

def score(state, rules, seat):
    return state.people[seat].points

def redeal(state, rules, seat, dice):
    others = [player.hand for other, player in enumerate(state.people) if other != seat]
    for hand in others:
        state.deck += hand
    state.deck.sort()
    dice.shuffle(state.deck)
    for hand in others:
        for place in range(len(hand)):
            hand[place] = state.deck.pop()
"""
ALL_AT_ONCE = 'laid = state.ask_all("lay", lambda seat: state.people[seat].hand)'
ONE_BY_ONE = 'laid = [state.ask(s, "lay", state.people[s].hand, secret=True) for s in range(state.players)]'
# The whole game as one turn, which deals too.
ONE_TURN = (
    "    trick(state, rules, dice)\n    if not",
    "    deal(state, rules, dice)\n"
    "    while state.people[0].hand:\n        trick(state, rules, dice)\n    if not",
)

# The wolf wakes and picks a victim, and then seat 1 names the wolf. It wins if it is right, or is the wolf.
NIGHT = """\
from sim import kit

PLAYERS = 4
ROLES = kit.roles(["wolf", "sheep", "sheep", "sheep"], secret=True)

class State(kit.State):
    pass

def turn(state, rules, dice):
    wolf = next(seat for seat in range(4) if state.role[seat] == "wolf")
    state.ask(wolf, "bite", [seat for seat in range(4) if seat != wolf], secret=True)
    state.win(0 if state.ask(0, "accuse", range(4)) == wolf else wolf)
"""


def written(folder, text, *changes):
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (path := folder / "game.py").write_text(text)
    return path
