"""Small Forest positions. A card is written as a symbol, a road and a symbol: `M-C`, `A<G` (left), `A>G`."""

from functools import cache

from tests.games.forest_adapter import Table, experiment
from tests.games.forest_model import SYMBOLS, TURNS, Card

LETTERS = dict(zip("MCRTOGAD", SYMBOLS, strict=True))
ROADS = {"-": "straight", "<": "left", ">": "right"}
EVERY_CARD = [Card(a, b, road) for a in SYMBOLS for b in SYMBOLS for road in TURNS]


def cards(words):
    return [Card(LETTERS[a], LETTERS[b], ROADS[road]) for a, road, b in words.split()]


@cache
def _planned(players, strategy, **rules):
    return experiment(players, [strategy], deck=EVERY_CARD, **rules)


def position(first, *hands, deck="C-C " * 9, discards="", mover=0, index=0, strategy="random", **rules):
    """The kernel and the model at the start of a turn, with one card laid and a hand for each seat."""
    table = Table(_planned(len(hands), strategy, **rules), index)
    model = table.model
    model.hands, model.deck, model.discards = [cards(hand) for hand in hands], cards(deck), cards(discards)
    model.mover = mover
    model.lay_first(*cards(first))
    return table.load()


def plays_of(table, word):
    return [move for move in table.legal() if move[:2] == ("play", *cards(word))]


def play(table, words):
    """Lay each card by its first symbol, at the end that was last extended if that is possible."""
    for word in words.split():
        newest = list(table.model.road)[-1]
        ways = [
            (end.cell == newest, new_end.heading == end.heading * TURNS[card.road], end.heading != -1, number)
            for number, (_, card, end, new_end) in enumerate(plays_of(table, word))
            if end.symbol == card.a
        ]
        table.make(plays_of(table, word)[max(ways)[-1]])
    return table.model
