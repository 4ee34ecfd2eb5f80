"""Bejeweled's players choose as docs/bejeweled.md says. The model is the judge of what each swap is worth."""

import copy
from collections import Counter
from itertools import combinations_with_replacement

import pytest

import sim
from tests.games.bejeweled_adapter import Table, experiment
from tests.games.bejeweled_model import Bejeweled, swapped
from tests.games.bejeweled_positions import GREEN, ORANGE, RED, YELLOW, position
from tests.games.lockstep import assert_fair

THREE_SWAPS = "R R . R / / / O O . O / / / Y Y . Y"
SIDE_BY_SIDE = "R R . R O O . O"  # Neither swap disturbs the other.
ON_RED, ON_ORANGE, ON_YELLOW = (("swap", (row, 2), (row, 3)) for row in (0, 3, 6))


def purses_after(model, swap):
    """Each purse that a swap could lead to, by the choice of power coins, if no cascade is missed."""
    trial = Bejeweled(model.players, None, **vars(model.rules) | {"overlook": 0})
    trial.mover, trial.tray = model.mover, swapped(model.tray, *swap[1:])
    trial.coins, trial.supply = copy.deepcopy((model.coins, model.supply))
    trial.collect()
    chosen = sum(gem.kind == "power" for gem in trial.lifted) * (model.rules.power_coin == "chosen")
    for colours in combinations_with_replacement(model.colours, min(chosen, sum(trial.supply))):
        if all(colours.count(colour) <= trial.supply[colour] for colour in colours):
            yield [held + colours.count(colour) for colour, held in enumerate(trial.coins[model.mover])]


@pytest.mark.parametrize("strategy", ["collector", "greedy"])
@pytest.mark.parametrize(
    "rules",
    [
        {},
        {
            "sets": "distinct",
            "crossing": "whole_shape",
            "long_lines": "growing",
            "colours": 4,
            "gems_per_colour": 25,
        },
        {"coins_per_colour": 4, "power_gems": 3, "sight": 0.7, "overlook": 0.5},
        {"power_coin": "chosen", "power_gems": 3, "coins_per_colour": 4},
        {"empty_supply": "unlimited", "set_size": 5, "sets_to_win": 2, "super_gems": 1, "head_start": 1},
    ],
    ids=str,
)
def test_it_chooses_a_best_swap(strategy, rules):
    planned, real_choices = experiment(strategies=[strategy], max_turns=40, **rules), 0
    for index in range(5):
        table = Table(planned, index)
        model = table.model
        worth_of = model.score if strategy == "collector" else sum
        while not table.game.ending:
            move = table.choice()
            if move[0] == "swap":
                worth = {swap: max(map(worth_of, purses_after(model, swap))) for swap in model.moves}
                assert worth[move] == max(worth.values())
                real_choices += len(set(worth.values())) > 1
            table.make(move)
    assert real_choices >= 10


@pytest.mark.parametrize("strategy", ["random", "collector", "greedy", "blocker"])
def test_ties_break_at_random(strategy):
    table = position(THREE_SWAPS, strategies=[strategy])
    assert_fair([table.choice() for _ in range(450)], [ON_RED, ON_ORANGE, ON_YELLOW])


def choices(table):
    return {table.choice() for _ in range(60)}


def test_the_collector_takes_the_coin_that_it_needs_and_greedy_the_most():
    picture, coins = "R R . R / . . R / / O O . O", ["YYYGGGOO"]
    assert choices(position(picture, coins=coins, strategies=["collector"])) == {ON_ORANGE}
    assert choices(position(picture, coins=coins, strategies=["greedy"])) == {("swap", (0, 2), (1, 2))}


def test_the_collector_counts_on_a_chosen_coin_only_if_the_supply_has_one_that_helps():
    settings = {"coins": ["YYYGGGBBRO"], "power_coin": "chosen", "strategies": ["collector"]}
    picture = "R R* . R / / / O O . O"
    assert choices(position(picture, supply="BRO", **settings)) == {ON_RED}
    assert choices(position(picture, supply="RO", **settings)) == {ON_RED, ON_ORANGE}


def test_the_blocker_spoils_the_swap_that_would_win_for_the_next_player():
    table = position(SIDE_BY_SIDE, coins=["", "GGGBBBRR"], strategies=["blocker"])
    assert choices(table) == {ON_RED}


def test_the_blocker_takes_a_coin_that_another_needs():
    table = position(SIDE_BY_SIDE, coins=["", "", "RR"], supply="ROOOO", strategies=["blocker"])
    assert choices(table) == {ON_RED}


def test_the_blocker_would_rather_win():
    table = position(SIDE_BY_SIDE, coins=["PPPWWWRR", "GGGBBBOO"], strategies=["blocker"])
    assert choices(table) == {ON_RED}


@pytest.mark.parametrize("strategy", ["collector", "greedy", "blocker"])
def test_it_picks_the_power_coin_that_it_needs(strategy):
    table = position("R R* R", coins=["YYYOOOGG"], power_coin="chosen", strategies=[strategy])
    table.make(("claim",))
    assert choices(table) == {("coin", GREEN)}


@pytest.mark.parametrize(
    ("mine", "theirs", "trades"),
    [
        ("YYOOGG", "O", True),
        ("YYOOGG", "OBBBPPPRR", False),  # It would give them the game.
        ("YYYOOGGG", "OBBBPPPRR", True),  # But the mover's own win comes first.
    ],
)
def test_the_collector_trades_for_what_it_needs(mine, theirs, trades):
    table = position("R R! R", coins=[mine, theirs], super_gems=1, strategies=["collector"])
    table.make(("claim",))
    assert (choices(table) == {("trade", RED, 1, ORANGE)}) == trades
    assert trades or ("trade", RED, 1, ORANGE) not in choices(table)


def test_random_is_uniform_over_the_trades_and_declining():
    table = position("R R! R", coins=["Y", "OY"], super_gems=1)
    table.make(("claim",))
    trades = [("trade", RED, 1, ORANGE), ("trade", RED, 1, YELLOW), ("trade", YELLOW, 1, ORANGE)]
    assert Counter(table.legal()) == Counter([("decline",), *trades])
    assert_fair([table.choice() for _ in range(400)], table.legal())


@pytest.mark.parametrize(
    ("better", "worse", "players"),
    [
        ("greedy", "random", 4),
        ("collector", "greedy", 4),
        ("blocker", "collector", 4),
        ("blocker", "collector", 2),
    ],
)
def test_each_player_beats_the_one_below(better, worse, players):
    found = sim.run("bejeweled", games=40_000, players=players, strategies=[better, worse], seed=1).metrics
    assert found.low["win.player1"] > 1 / players
