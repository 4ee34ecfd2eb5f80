"""A small position for each sentence of docs/bejeweled.md. Every move is made by kernel and model alike."""

from collections import Counter

import pytest

from sim.errors import BadInput
from tests.games.bejeweled_adapter import Table, experiment
from tests.games.bejeweled_model import CENTRE, lines_in, swaps_in
from tests.games.bejeweled_positions import GREEN, ORANGE, RED, YELLOW, gem, position, purse

CLAIM, PASS, REFRESH, DECLINE = ("claim",), ("pass",), ("refresh",), ("decline",)
NEARLY, SWAP = "R R . R", ("swap", (0, 2), (0, 3))
CASCADE = "R R O R / . O O"  # SWAP lines up the reds, and then the oranges slide into line.
ELL, TEE, CROSS = "R R R R / R / R", "R R R / . R / . R", ". R / R R R / . R"
COMB = "R R R R R / R . R / R . R"
TWO_SETS = "YYYOOO"


def test_set_up_fills_the_tray_with_plain_gems_and_no_line():
    model = Table(experiment(super_gems=2)).model
    assert len(model.tray) == 64 and not lines_in(model.tray)
    assert Counter(gem.kind for gem in model.tray.values()) == {"plain": 64}
    assert Counter(gem.kind for gem in model.bag) == {"plain": 20, "power": 7, "super": 14}
    assert (model.supply, model.mover) == ([10] * 7, 0)


def test_set_up_starts_over_when_no_gem_fits():
    """With four spare gems, the last cells often find none. Each table checks its tray against the rules."""
    planned = experiment(colours=4, gems_per_colour=17)
    assert not any(lines_in(Table(planned, index).model.tray) for index in range(60))


def test_a_swap_must_be_of_neighbours_and_make_a_line():
    assert position(NEARLY).legal() == [SWAP]
    assert position("R R / . . . R").legal() == [PASS]
    assert position("R / R / . R").legal() == [("swap", (2, 0), (2, 1))]
    assert position("R . R / . R").legal() == [("swap", (0, 1), (1, 1))]


def test_a_line_does_not_run_over_the_edge():
    assert position(". . . . . . R R / R").legal() == [PASS]


def test_a_swap_is_a_turn_and_play_goes_clockwise():
    model = position(NEARLY, mover=3).make(SWAP)
    assert (model.coins[3], model.supply[RED], model.turns, model.mover) == (purse("R"), 9, 1, 0)


def test_a_player_who_notices_nothing_passes_which_is_not_a_turn():
    model = position(NEARLY, sight=0).make(PASS)
    assert (model.turns, model.mover, model.events) == (0, 1, Counter({"pass": 1}))


def test_sight_belongs_to_the_player():
    table = position(NEARLY, strategies=["random:sight=0", "random"])
    assert table.make(PASS).moves == [SWAP]


def test_a_standing_line_is_claimed_first_even_by_the_blind_and_is_not_a_turn():
    table = position("R R R", sight=0)
    assert table.legal() == [CLAIM]
    model = table.make(CLAIM)
    assert (model.coins[0], model.turns, model.mover, model.events["claim"]) == (purse("R"), 0, 0, 1)


@pytest.mark.parametrize(
    ("length", "capped", "growing"), [(3, 1, 1), (4, 2, 2), (5, 3, 3), (6, 3, 4), (7, 3, 5), (8, 3, 6)]
)
@pytest.mark.parametrize("gap", [" ", " / "], ids=["row", "column"])
def test_what_a_line_pays(gap, length, capped, growing):
    for reading, coins in (("capped", capped), ("growing", growing)):
        model = position(gap.join("R" * length), long_lines=reading).make(CLAIM)
        assert (model.coins[0], model.events["long_line"]) == (purse("R" * coins), length >= 6)


@pytest.mark.parametrize(
    ("shape", "crossings", "each_line", "longest_line", "whole_capped", "whole_growing"),
    [
        (ELL, 1, 3, 2, 3, 4),
        (TEE, 1, 2, 1, 3, 3),
        (CROSS, 1, 2, 1, 3, 3),
        (COMB, 2, 5, 3, 3, 7),
        ("R R R / R R R", 0, 2, 2, 2, 2),  # Lines that touch but share no gem are not one shape.
    ],
)
def test_what_a_crossing_pays(shape, crossings, each_line, longest_line, whole_capped, whole_growing):
    for crossing, long_lines, coins in (
        ("each_line", "capped", each_line),
        ("longest_line", "capped", longest_line),
        ("whole_shape", "capped", whole_capped),
        ("whole_shape", "growing", whole_growing),
    ):
        model = position(shape, crossing=crossing, long_lines=long_lines).make(CLAIM)
        assert model.coins[0] == purse("R" * coins)
        assert (model.events["crossing"], model.events["long_line"]) == (crossings, 0)


def test_a_power_gem_counts_as_its_colour_and_pays_once_even_in_two_lines():
    assert position("R R* R").make(CLAIM).coins[0] == purse("RR")
    assert position("R* R R / R / R").make(CLAIM).coins[0] == purse("RRR")


def test_a_chosen_power_coin_is_any_colour_still_in_the_supply():
    table = position("R R* R", power_coin="chosen", supply="ROYY", sets_to_win=1, set_size=2)
    assert table.make(CLAIM).moves == [("coin", ORANGE), ("coin", YELLOW)]
    assert table.make(("coin", YELLOW)).coins[0] == purse("RY")


def test_a_chosen_power_coin_goes_unpaid_if_the_supply_is_bare():
    model = position("R R* R", power_coin="chosen", supply="R").make(CLAIM)
    assert (model.coins[0], model.events["unpaid"]) == (purse("R"), 1)


def test_coins_that_have_run_out_go_unpaid_unless_the_supply_is_unlimited():
    model = position("R R R R R", coins_per_colour=1, set_size=1).make(CLAIM)
    assert (model.coins[0], model.events["unpaid"]) == (purse("R"), 2)
    model = position("R R R R R", coins_per_colour=1, empty_supply="unlimited").make(CLAIM)
    assert (model.coins[0], model.events["unpaid"]) == (purse("RRR"), 0)


@pytest.mark.parametrize(
    ("seating", "mover", "slider", "lands"),
    [
        ({"players": 4}, 0, "Y!", (3, 3)),
        ({"players": 4}, 1, "Y*", (3, 4)),
        ({"players": 4}, 2, "O*", (3, 3)),
        ({"players": 4}, 3, "O!", (3, 2)),
        ({"players": 3}, 1, "Y*", (3, 4)),
        ({"players": 3}, 2, "O*", (3, 3)),
        ({"players": 2}, 1, "O*", (3, 3)),
        ({"players": 2, "sides": "adjacent"}, 1, "Y*", (3, 4)),
    ],
)
def test_gems_slide_away_from_the_mover(seating, mover, slider, lands):
    table = position("/ / . . . O* / . Y* R R R O! / . . . Y!", mover=mover, super_gems=1, **seating)
    assert table.make(CLAIM).tray[lands] == gem(slider)


def test_a_push_that_makes_a_line_is_a_cascade():
    model = position(CASCADE).make(SWAP)
    assert (model.coins[0], model.events["cascade"], model.turns) == (purse("RO"), 1, 1)


def test_an_overlooked_cascade_stays_for_the_next_player_to_claim():
    table = position(CASCADE, overlook=1)
    table.make(SWAP)
    model = table.make(CLAIM)
    assert (model.coins[0], model.coins[1][ORANGE], model.events["cascade"]) == (purse("R"), 1, 0)


def test_a_player_claims_the_cascade_that_they_overlooked_in_their_own_claim():
    model = position("R R R O / . O O", overlook=1).make(CLAIM, CLAIM)
    assert (model.coins[0], model.mover, model.events["claim"]) == (purse("RO"), 0, 2)


def test_a_super_gem_pays_nothing_more_but_offers_a_trade_of_different_colours():
    table = position("R R! R", super_gems=1, coins=["", "RO", "", "Y"])
    assert table.make(CLAIM).moves == [DECLINE, ("trade", RED, 1, ORANGE), ("trade", RED, 3, YELLOW)]
    model = table.make(("trade", RED, 1, ORANGE))
    assert (model.coins[:2], model.events["trade"]) == ([purse("O"), purse("RR")], 1)


def test_each_super_gem_offers_a_trade_after_the_power_coins():
    table = position("R! R* R!", super_gems=2, power_coin="chosen", coins=["", "O"])
    model = table.make(CLAIM, ("coin", GREEN), DECLINE, ("trade", GREEN, 1, ORANGE))
    assert (model.coins[0], model.events["trade"], len(model.tray)) == (purse("RO"), 1, 64)


def test_the_sets_win_before_any_refill():
    model = position(NEARLY, coins=[TWO_SETS + "RR"]).make(SWAP)
    assert (model.ending, model.winners, model.turns, len(model.tray)) == ("win", [0], 1, 61)


def test_a_claim_can_win():
    model = position("R R R", coins=[TWO_SETS + "RR"]).make(CLAIM)
    assert (model.winners, model.turns) == ([0], 0)


@pytest.mark.parametrize(("sets", "winners"), [("any", [0]), ("distinct", [])])
def test_six_coins_of_a_colour(sets, winners):
    assert position(NEARLY, coins=["YYYRRRRR"], sets=sets).make(SWAP).winners == winners


@pytest.mark.parametrize(("mine", "winner"), [("", 0), (TWO_SETS + "GG", 2)])
def test_a_trade_can_give_an_opponent_the_win_but_the_mover_is_checked_first(mine, winner):
    table = position("R R! R", super_gems=1, mover=2, coins=[TWO_SETS + "RRG", "", mine])
    assert table.make(CLAIM, ("trade", RED, 0, GREEN)).winners == [winner]


def test_opponents_are_checked_clockwise_from_the_mover():
    table = position("R R! R! R", super_gems=2, mover=1, coins=[TWO_SETS + "RRG", "", "", "GGGBBBRRP"])
    assert table.make(CLAIM, ("trade", RED, 0, GREEN), ("trade", RED, 3, 5)).winners == [3]


def test_a_refill_makes_no_line_and_does_not_use_the_gems_just_lifted():
    for index in range(10):
        model = position("R R R / / / / / / O / O", bag="O O O O Y Y Y Y", index=index).make(CLAIM)
        assert model.tray[7, 0] == gem("Y") and not lines_in(model.tray)
        assert (model.bag.count(gem("R")), model.events["short_bag"]) == (3, 0)


def test_a_short_bag_takes_the_lifted_gems_early():
    model = position("R R R / / / / / / O / O", bag="O O O O").make(CLAIM)
    assert (model.tray[7, 0], model.events["short_bag"], lines_in(model.tray)) == (gem("R"), 1, [])


@pytest.mark.parametrize(
    ("mover", "picture", "last"),
    [(0, "R R R", (7, 2)), (1, "R / R / R", (2, 0)), (2, "R R R", (0, 0)), (3, "R / R / R", (0, 7))],
)
def test_gaps_fill_from_the_movers_left(mover, picture, last):
    """Two oranges are all that the bag holds, so the last gap gets a lifted red."""
    assert position(picture, mover=mover, bag="O O").make(CLAIM).tray[last] == gem("R")


def test_gaps_fill_from_the_far_side():
    assert position("R / R / R", bag="O O").make(CLAIM).tray[7, 0] == gem("R")


def test_a_gem_is_placed_blind_when_none_fits_and_its_line_stays():
    model = position(NEARLY, bag="R R R R").make(SWAP)
    assert (lines_in(model.tray), model.events["short_bag"]) == ([[(7, 0), (7, 1), (7, 2)]], 1)
    assert (model.mover, model.moves) == (1, [CLAIM])


def test_a_line_that_stands_after_100_claims_is_a_deadlock():
    table = position("R R R", bag="R R R R", sets="distinct")
    assert not table.make(*[CLAIM] * 99).ending
    assert table.make(CLAIM).ending == "deadlock"


@pytest.mark.parametrize(("reading", "next_mover"), [("turn_ends", 2), ("move_again", 1)])
def test_when_all_have_passed_the_first_of_them_refreshes_the_centre(reading, next_mover):
    table = position(mover=1, players=3, bag="R O Y R", after_refresh=reading)
    before = dict(table.make(PASS, PASS, PASS).tray)
    assert (table.model.mover, table.legal()) == (1, [REFRESH])
    model = table.make(REFRESH)
    assert sorted(model.tray[cell] for cell in CENTRE) == sorted(map(gem, "ROYR"))
    assert sorted(model.bag) == sorted(before[cell] for cell in CENTRE)
    assert all(model.tray[cell] == before[cell] for cell in before if cell not in CENTRE)
    assert (model.turns, model.events["stall"], model.mover, model.passes) == (1, 1, next_mover, 0)


def test_the_refresher_does_not_look_for_a_swap_again():
    table = position(NEARLY, passes=4)
    assert swaps_in(table.model.tray) and table.legal() == [REFRESH]


def test_a_line_made_by_a_refresh_is_collected_and_ends_the_go():
    model = position("/ / / . . R", passes=4, bag="R R R R", after_refresh="move_again").make(REFRESH)
    assert (model.coins[0], model.mover, model.events["claim"]) == (purse("R"), 1, 0)


@pytest.mark.parametrize(("picture", "move"), [(NEARLY, SWAP), ("R R R", CLAIM)])
def test_a_swap_or_a_claim_starts_the_count_of_passes_again(picture, move):
    table = position(picture, passes=3, strategies=["random", "random:sight=0"], bag="O Y O Y")
    table.make(move)
    assert table.make(PASS).moves == [PASS]


@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({"supply": "RR"}, "deadlock"),
        ({"supply": "RRR"}, ""),
        ({"supply": "RR", "super_gems": 1}, ""),
        ({"supply": "YYY", "sets": "distinct"}, "deadlock"),
        ({"supply": "YYY"}, ""),
    ],
)
def test_it_is_a_deadlock_when_nobody_could_reach_the_sets(settings, ending):
    assert position(coins=["", "", TWO_SETS], **settings).make(PASS).ending == ending


@pytest.mark.parametrize(
    ("rival", "winners"),
    [
        ("GGGBBBPPWW", [1]),  # More coins, but fewer sets.
        ("GGGBBBPPPWWW", [0]),
        ("GGGBBBPPPW", [0]),
        ("GGGBBBPPP", [0, 1]),
    ],
)
def test_finishing_the_round(rival, winners):
    table = position(
        NEARLY, players=3, mover=1, finish_round=True, coins=[rival, TWO_SETS + "RR"], bag="O Y O"
    )
    assert not table.make(SWAP).ending
    assert table.make(PASS).winners == winners


@pytest.mark.parametrize(
    ("head_start", "coins"), [(0.5, [0, 0, 1, 1]), (0.34, [0, 0, 0, 1]), (2, [0, 2, 4, 6])]
)
def test_a_head_start_comes_from_the_supply(head_start, coins):
    model = Table(experiment(head_start=head_start)).model
    assert ([sum(held) for held in model.coins], sum(model.supply)) == (coins, 70 - sum(coins))


@pytest.mark.parametrize(
    ("coins", "sets", "score"),
    [("RROYG", "any", 4), ("RRRRRRRO", "any", 7), ("RRRRRRRO", "distinct", 4), ("", "any", 0)],
)
def test_the_score_is_the_coins_that_count_toward_the_sets(coins, sets, score):
    assert position(coins=[coins], sets=sets).game.ask("score", 0) == score


@pytest.mark.parametrize(
    ("refused", "allowed", "words"),
    [
        ({"gems_per_colour": 9}, {"gems_per_colour": 10}, "needs 68"),
        ({"colours": 4, "gems_per_colour": 16}, {"gems_per_colour": 17}, "17 or more"),
        ({"coins_per_colour": 2}, {"coins_per_colour": 3}, "nobody could win"),
        ({"coins_per_colour": 2}, {"empty_supply": "unlimited"}, "nobody could win"),
        ({"sets": "distinct", "sets_to_win": 8}, {"sets_to_win": 7}, "nobody could win"),
        ({"sets": "distinct", "sets_to_win": 8, "empty_supply": "unlimited"}, {"sets": "any"}, "nobody"),
        ({"head_start": 2, "sets_to_win": 2}, {"players": 3}, "winning sets"),
        (
            {"head_start": 1.5, "coins_per_colour": 1, "set_size": 1, "sets_to_win": 7},
            {"head_start": 1},
            "empty",
        ),
        ({"players": 5}, {"players": 4}, "2 to 4"),
        ({"players": 1}, {"players": 2}, "2 to 4"),
    ],
)
def test_rules_that_make_no_game_are_refused(refused, allowed, words):
    with pytest.raises(BadInput, match=words):
        experiment(**refused)
    assert Table(experiment(**refused | allowed)).legal()


@pytest.mark.parametrize(
    ("option", "low", "high"),
    [
        ("colours", 4, 7),
        ("gems_per_colour", 1, 40),
        ("power_gems", 0, 5),
        ("coins_per_colour", 1, 100),
        ("sets_to_win", 1, 10),
        ("set_size", 1, 10),
        ("sight", 0, 1),
        ("overlook", 0, 1),
        ("super_gems", 0, 3),
        ("head_start", 0, 2),
    ],
)
def test_each_option_has_its_range(option, low, high):
    for value in (low - 1, high + 1):
        with pytest.raises(BadInput, match=f"{option}.* {low} to {high}"):
            experiment(**{option: value})
