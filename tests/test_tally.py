import json

import numpy as np

from sim.results.tally import GROUPS, Tally


def tally(games, longest, examples):
    groups = np.zeros((GROUPS, 2), dtype=object)
    groups[0] = games, 2**62
    return Tally(("games", "turns"), groups, {longest[0]: games}, longest, examples, {"stall": {2: games}})


def test_tallies_add_in_any_order_without_overflow():
    first = tally(5, (9, 4), {"stall": (1, 4)})
    second = tally(7, (9, 8), {"stall": (6, 7), "end.draw": (9,)})
    total = first + second + second
    assert total == second + (second + first)
    assert (total.games, total.total("turns"), total.longest) == (19, 3 * 2**62, (9, 4))
    assert total.examples == {"stall": (1, 4, 6), "end.draw": (9,)}
    assert total.lengths == {9: 19}


def test_a_tally_survives_json():
    big = tally(5, (9, 4), {"stall": (1,)}) + tally(5, (3, 7), {})
    assert Tally.from_json(json.loads(json.dumps(big.to_json()))) == big
