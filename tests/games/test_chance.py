"""Each draw is uniform over what the rules allow. The move-by-move tests show only that it is allowed."""

from collections import Counter
from itertools import permutations

import pytest

from tests.games import bejeweled_adapter, bejeweled_positions, forest_adapter, forest_positions
from tests.games.bejeweled_model import CENTRE
from tests.games.bejeweled_positions import gem
from tests.games.forest_model import built_in_deck
from tests.games.forest_positions import cards, plays_of
from tests.games.lockstep import assert_fair


def hand(table, seat):
    return table.pile(table.state.hands[seat])


@pytest.mark.parametrize("bag", ["O O O O O Y Y Y* G B", "O " * 30 + "Y Y Y* G B"])
def test_a_refill_is_uniform_over_the_gems_that_fit(bag):
    table = bejeweled_positions.position("R R R / / / / / / O / O", bag=bag)
    drawn = [table.tray[7, 0] for _ in table.tries(("claim",), 1000)]
    assert_fair(drawn, map(gem, ["Y", "Y", "Y*", "G", "B"]))


def test_a_blind_gem_is_uniform_over_the_bag_with_the_lifted_gems_in_it():
    table = bejeweled_positions.position("R / R* / R", bag="R R R R", mover=0)
    drawn = [table.tray[7, 0] for _ in table.tries(("claim",), 600)]
    assert_fair(drawn, map(gem, ["R", "R", "R", "R", "R*"]))


def test_a_refresh_is_uniform_over_the_bag():
    table = bejeweled_positions.position(passes=4, bag="R R O Y Y*")
    drawn = [tuple(table.tray[cell] for cell in CENTRE) for _ in table.tries(("refresh",), 1200)]
    assert_fair(drawn, permutations(table.model.bag, 4))


def test_each_swap_is_noticed_independently():
    table = bejeweled_positions.position(
        "R R . R / / / O / O / . O", strategies=["random:sight=0", "random:sight=0.25"]
    )
    across, down = ("swap", (0, 2), (0, 3)), ("swap", (5, 0), (5, 1))
    noticed = [(across in table.noticed, down in table.noticed) for _ in table.tries(("pass",), 800)]
    one_in_four = [True, False, False, False]
    assert_fair(noticed, [(first, second) for first in one_in_four for second in one_in_four])


def test_a_cascade_is_overlooked_as_often_as_the_option_says():
    table = bejeweled_positions.position("R R R O / . O O", overlook=0.25, bag="Y Y G B P W")
    assert_fair([table.game.events["cascade"] for _ in table.tries(("claim",), 600)], [0, 1, 1, 1])


def test_the_first_tray_favours_no_colour():
    table = bejeweled_adapter.Table(bejeweled_adapter.experiment())
    corners = [(table.tray[0, 0].colour, table.tray[7, 7].colour) for _ in table.set_ups(700)]
    for corner in zip(*corners, strict=True):
        assert_fair(corner, range(7))


@pytest.mark.parametrize("supply", ["nothing", "unlimited"])
def test_opening_coins_are_drawn_blind_from_the_supply(supply):
    rules = {"colours": 4, "gems_per_colour": 30, "coins_per_colour": 3, "empty_supply": supply}
    table = bejeweled_adapter.Table(bejeweled_adapter.experiment(3, head_start=0.5, **rules))
    assert_fair([table.kernel_position()["coins"][2].index(1) for _ in table.set_ups(400)], range(4))


def test_opening_coins_are_not_put_back():
    rules = {"colours": 4, "gems_per_colour": 30, "coins_per_colour": 3}
    table = bejeweled_adapter.Table(bejeweled_adapter.experiment(2, head_start=2, **rules))
    pairs = [2 in table.kernel_position()["coins"][1] for _ in table.set_ups(1500)]
    assert_fair(pairs, [True] * 2 + [False] * 9)


def test_the_deal_and_the_starting_card_are_uniform():
    table = forest_adapter.Table(forest_adapter.experiment())
    deals = [
        (table.pile(table.state.road)[0], hand(table, 0)[0], hand(table, 3)[-1]) for _ in table.set_ups(2000)
    ]
    starts, firsts, lasts = zip(*deals, strict=True)
    deck = built_in_deck("mixed")
    assert_fair(starts, [card for card in deck if card.a != card.b])
    assert_fair(firsts, deck)
    assert_fair(lasts, deck)


def test_every_order_of_a_small_deck_is_as_likely():
    """Deals that leave only doubles are dealt again, and the others have a double shuffled back."""
    deck = cards("A-D G-R A-A C-C M-M")
    table = forest_adapter.Table(forest_adapter.experiment(2, deck=deck, hand_size=1))
    state = table.state
    orders = [
        tuple(table.pile([*state.hands[0], *state.hands[1], *state.road, *state.deck]))
        for _ in table.set_ups(3000)
    ]
    # Each deal that can start is as likely. If both starters are left, they share that deal's chance.
    expected = [
        order
        for order in permutations(deck)
        if order[2] in deck[:2]
        for _ in range(2 // len({*order[2:]} & {*deck[:2]}))
    ]
    assert_fair(orders, expected)


def test_a_reshuffle_gives_every_order_alike():
    table = forest_positions.position("A-D", "A-C", "C-C", deck="", discards="R-R G-G M-M T-T")
    orders = [(hand(table, 0)[-1], *table.pile(table.state.deck)) for _ in table.tries(("draw",), 1200)]
    assert_fair(orders, permutations(table.model.discards))


def test_a_raid_takes_blind():
    table = forest_positions.position("D-R", "R-G C-C", "A-A G-G M-M T-T", "C-C")
    taken = [(hand(table, 0)[-1], hand(table, 2)[-1]) for _ in table.tries(*plays_of(table, "R-G"), 600)]
    assert_fair(taken, permutations(table.model.hands[1], 2))


def test_a_tied_raid_picks_its_victim_fairly():
    four = "C-C " * 4
    table = forest_positions.position("D-R", "R-G " + four, four, "C-C C-C", four)
    hands = table.state.hands
    victims = [[len(each) for each in hands].index(1) for _ in table.tries(*plays_of(table, "R-G"), 600)]
    assert_fair(victims, [0, 1, 3])


def test_the_test_of_fairness_can_fail():
    with pytest.raises(AssertionError):
        assert_fair(Counter({0: 240, 1: 160}).elements(), [0, 1])
