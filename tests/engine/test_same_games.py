"""Numba's kernels count and search bit for bit as release 0.2.0 did, whose own compiler built them.

The digests were recorded with that release, and are never recorded again. The learner has changed since, and
`tests/learning/test_files.py` holds it to the games that the players of that release played.
"""

import hashlib
import json
import tempfile
from pathlib import Path

import pytest

from sim.engine.experiment import plan
from sim.examples import spies
from sim.kit import layout
from sim.observers.block import observe
from sim.observers.cards import CardCounts
from sim.observers.curves import Curves
from sim.observers.deals import Deals
from sim.observers.endings import EndingCounts
from sim.observers.finals import Finals
from sim.observers.moves import MoveCounts
from sim.observers.pace import Pace
from sim.observers.setups import SetupCounts
from sim.observers.stakes import Stakes
from tests.games.test_released import released_tally


def digest(facts):
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def table(words):
    game, *strategies = words.split()
    return plan(game, seed=5, strategies=strategies)


def tally(words, games):
    saved = released_tally(table(words), games).to_json()
    del saved["recounts"]  # The release had none.
    return digest(saved)


def sums(words, *kinds):
    statistics = [kind(table(words)) for kind in (*kinds, EndingCounts)]
    observers = observe(table(words), statistics, range(300), 1, None)
    columns = [
        [layout.as_array(getattr(observer, name)).tolist() for name in statistic.columns]
        + [(name, values.tolist()) for name, values in statistic.named(observer)]
        for statistic, observer in zip(statistics, observers, strict=True)
    ]
    return digest(columns)


def moves_of_spies():
    """The release offered seats as plain numbers, which gives their moves other labels."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(spies.__file__).read_text(encoding="utf-8")
        (path := Path(folder, "spies.py")).write_text(source.replace("kit.Seat(seat)", "seat"), "utf-8")
        return sums(f"{path} wary", MoveCounts)


CASES = {
    "bejeweled": lambda: tally("bejeweled collector random", 3000),
    "forest": lambda: tally("forest planner eager:mistakes=0.1", 1000),
    "dominion": lambda: tally("dominion smithy money:ban=buy.Gold", 500),
    "spies": lambda: tally("spies wary random", 2000),
    "orchard": lambda: tally("orchard fullest", 2000),
    "lookahead": lambda: tally("menagerie lookahead random", 100),
    "moves": moves_of_spies,
    "cards": lambda: sums("menagerie thrifty", lambda each: CardCounts(each, "cards")),
    "set-ups": lambda: sums("spies wary", lambda each: SetupCounts(each, "role")),
    "stakes": lambda: sums("kuhn_poker random", Stakes),
    "unfolding": lambda: sums("menagerie thrifty", Curves, Finals, Pace, Deals),
}
AS_RELEASED = {
    "bejeweled": "6e72bb4902f644d0",
    "forest": "0c65bf874c802caa",
    "dominion": "32d3f39a696ad4f6",
    "spies": "cf31dcc0ac034e38",
    "orchard": "dc8617064bbd7e9e",
    "lookahead": "d6ddf6e28e45bd78",
    "moves": "413ffacf077052d0",
    "cards": "e204c2c73db99aec",
    "set-ups": "3694f7244118635f",
    "stakes": "fe3abce3a7326375",
    "unfolding": "b32ae8ef55ffd01c",
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_the_same_as_in_the_release(case):
    assert CASES[case]() == AS_RELEASED[case]
