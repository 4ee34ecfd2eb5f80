"""A game that is played as plain Python is held to its seed, as a compiled one is."""

import pytest

import sim
from tests.kit.writing import marked_line, totals, write_game

SLOW = "state.total = hash(move)\n"  # The compiler leaves this line, and so the game, to plain Python.
MATCH = "class Match:\n    played = []\n    wins = 0\n    def play(self):\n        {}  # here\n"
PLAY = "Match().play()"
CHANCE = {
    "in a constructor": (
        "import random\nclass Stack:\n    def __init__(self):\n        random.shuffle([1, 2])  # here\n"
        "KINDS = [Stack]",
        "KINDS[0]()",
    ),
    "by another name": ("from random import randint as pick\n" + MATCH.format("pick(1, 6)"), PLAY),
    "NumPy's": ("import numpy as np\n" + MATCH.format("np.random.default_rng().random()"), PLAY),
    "imported in play": (MATCH.format("from random import random; random()"), PLAY),
    "inherited": (
        "import random\n" + MATCH.format("random.random()") + "class Final(Match): pass",
        "Final().play()",
    ),
    "kept on an object": (
        "import random\n"
        + MATCH.format("self.luck.random()")
        + "MATCH = Match()\nMATCH.luck = random.Random(1)",
        "MATCH.play()",
    ),
}
GLOBALS = {
    "a list on a class": (MATCH.format("self.played.append(1)"), PLAY),
    "a number on a class": (MATCH.format("Match.wins += 1"), PLAY),
    "a global": ("GAMES = 0\n" + MATCH.format("global GAMES; GAMES += 1"), PLAY),
    "a deck that is not copied": (
        "DECK = [1] * 99\n" + MATCH.format("self.deck = DECK"),
        "m = Match(); m.play(); m.deck.pop()",
    ),
    "an object in a list": (MATCH.format("self.tapped = True") + "CARDS = [Match()]", "CARDS[0].play()"),
    "a default": ("def note(seen=[]):\n    seen.append(1)  # here", "note()"),
    "a counter": ("import itertools\nIDS = itertools.count()\n" + MATCH.format("next(IDS)"), PLAY),
}
INNOCENT = """
import collections, functools, random

class Board:
    def __init__(self):
        self.spaces = random.Random(1).sample(range(9), 9)
        self.links = collections.defaultdict(list)

    @functools.cached_property
    def size(self):
        return len(self.spaces)

    def demonstrate(self):
        return random.choice(self.spaces)

@functools.cache
def double(number):
    return 2 * number

BOARD = Board()
"""


@pytest.mark.parametrize("name", CHANCE)
def test_random_is_refused_wherever_play_reaches_it(tmp_path, name):
    above, body = CHANCE[name]
    game = write_game(tmp_path, SLOW + body, above)
    with pytest.raises(sim.GameError, match=f"line {marked_line(game)}: .*chance must come from the dice"):
        totals(game, 3)


@pytest.mark.parametrize("name", GLOBALS)
def test_a_change_that_outlives_a_game_is_refused_every_time(tmp_path, name):
    above, body = GLOBALS[name]
    game = write_game(tmp_path, SLOW + body, above)
    for _ in range(2):
        with pytest.raises(sim.GameError, match=f"line {marked_line(game)}: .*Keep what changes in State"):
            totals(game, 3)


@pytest.mark.parametrize(("above", "body"), [CHANCE["inherited"], GLOBALS["a list on a class"]])
def test_no_jit_plays_them_with_a_warning(tmp_path, capsys, above, body):
    game = write_game(tmp_path, body, above)
    assert len(totals(game, 3, jit=False)) == 3
    assert f"would be refused. game.py, line {marked_line(game)}:" in capsys.readouterr().err


def test_chance_and_caches_outside_play_are_no_fault(tmp_path, capsys):
    body = "state.total = double(BOARD.size) + len(BOARD.links[move])"
    assert totals(write_game(tmp_path, body, INNOCENT), 3, jit=False).tolist() == [18] * 3
    assert not capsys.readouterr().err
