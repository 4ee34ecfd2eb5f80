"""Small Bejeweled positions, written as pictures."""

from collections import Counter

from tests.games.bejeweled_adapter import Table, experiment
from tests.games.bejeweled_model import ROWS, Gem

RED, ORANGE, YELLOW, GREEN = range(4)
KINDS = {"": "plain", "*": "power", "!": "super"}
PLENTY = {"gems_per_colour": 40}


def gem(word):
    return Gem("ROYGBPW".index(word[0]), KINDS[word[1:]])


def purse(letters):
    return [letters.count(letter) for letter in "ROYGBPW"]


def position(picture="", *, mover=0, coins=(), supply=None, bag=None, passes=0, index=0, **settings):
    """The kernel and the model at the start of a go.

    The picture starts at the north-west corner, with `/` between its rows. A dot, and every cell beyond it,
    holds green, blue, purple or white, in a pattern that offers no swap and makes no cascade.
    """
    table = Table(experiment(**PLENTY | settings), index)
    model = table.model
    gems = Counter([*model.tray.values(), *model.bag])
    model.tray = {(row, column): Gem(GREEN + (2 * row + column) % 4) for lane in ROWS for row, column in lane}
    for row, words in enumerate(picture.split("/")):
        model.tray |= {(row, column): gem(word) for column, word in enumerate(words.split()) if word != "."}
    gems.subtract(model.tray.values())
    model.bag = list(gems.elements()) if bag is None else [gem(word) for word in bag.split()]
    for seat, letters in enumerate(coins):
        model.coins[seat] = purse(letters)
    if supply is not None:
        model.supply = purse(supply)
    model.mover, model.passes = mover, passes
    return table.load()
