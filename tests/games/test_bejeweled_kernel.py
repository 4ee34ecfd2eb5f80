"""The compiled kernel agrees with the literal model, move by move."""

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from sim.errors import BadRules
from sim.observers.block import play_block
from tests.games.bejeweled_adapter import Table, experiment
from tests.games.bejeweled_model import ROWS, RULINGS, Gem
from tests.games.lockstep import meet, seeded

CROWDED = {"colours": 4, "gems_per_colour": 17, "power_gems": 0}  # Four gems in the bag.
LONG = {"sets_to_win": 7, "set_size": 10, "coins_per_colour": 100}
READINGS = [{name: reading} for name, readings in RULINGS.items() for reading in readings[1:]]

rulings = st.fixed_dictionaries({name: st.sampled_from(readings) for name, readings in RULINGS.items()})
chances = st.sampled_from([0.0, 0.2, 0.5, 0.9, 1.0])


@st.composite
def experiments(draw):
    colours, players = draw(st.integers(4, 7)), draw(st.integers(2, 4))
    fewest = -(-68 // colours)
    options = {
        "colours": colours,
        "gems_per_colour": draw(st.just(fewest) | st.integers(fewest, 40)),
        "power_gems": draw(st.integers(0, 5)),
        "coins_per_colour": draw(st.integers(1, 10) | st.integers(1, 100)),
        "sets_to_win": draw(st.integers(2, 4) | st.integers(1, 10)),
        "set_size": draw(st.integers(2, 4) | st.integers(1, 10)),
        "super_gems": draw(st.integers(0, 3)),
        "head_start": draw(st.sampled_from([0.0, 0.34, 0.5, 1.0, 2.0])),
        "finish_round": draw(st.booleans()),
        "overlook": draw(chances),
    }
    lineup = [
        f"random:sight={1 - draw(chances)}",
        draw(st.sampled_from(["random", "collector:overlook=0.5"])),
    ]
    try:
        return experiment(players, lineup, max_turns=40, **options, **draw(rulings))
    except BadRules:
        reject()


@seeded(120)
@given(experiments(), st.integers(0, 10**12))
def test_any_rules(planned, index):
    table = Table(planned, index)
    table.play_out(most_moves=150)
    table.game.ask("invariant")


@pytest.mark.parametrize("rules", [{}, *READINGS], ids=str)
def test_the_rulebook_game_under_each_reading(rules):
    for players in (2, 3, 4):
        assert Table(experiment(players, ["collector", "random"], **rules), players).play_out()["win"]


@seeded(150)
@given(rulings, st.integers(0, 3), st.integers(2, 4), st.randoms(use_true_random=True))
def test_any_tangle_of_lines(rules, mover, colours, rng):
    """Trays far denser than play brings: big shapes, several at once, and deep cascades."""
    table = Table(experiment(gems_per_colour=40, power_gems=5, super_gems=3, **LONG, **rules))
    model = table.model
    gems = [*model.tray.values(), *model.bag]
    rng.shuffle(gems)
    first = rng.randrange(7)
    gems.sort(key=lambda gem: (gem.colour - first) % 7 >= colours)
    model.tray = dict(zip((cell for row in ROWS for cell in row), gems, strict=False))
    model.bag, model.mover = gems[64:], mover
    table.load().play_out(most_moves=2)


def tables(games=200, **settings):
    planned = experiment(**settings)
    return (Table(planned, index) for index in range(games))


@pytest.mark.parametrize("long_lines", RULINGS["long_lines"])
@pytest.mark.parametrize("crossing", RULINGS["crossing"])
def test_crossings_and_long_lines_in_play(crossing, long_lines):
    rules = {"colours": 4, "gems_per_colour": 30, "crossing": crossing, "long_lines": long_lines}
    planned = experiment(max_turns=8, **rules, **LONG)
    rows = play_block(planned, 0, 20_000, rows=True).rows
    found = rows["index"][(rows["count.crossing"] > 0) & (rows["count.long_line"] > 0)]
    meet(["crossing", "long_line"], (Table(planned, int(index)) for index in found))


@pytest.mark.parametrize(
    ("paths", "settings"),
    [
        (["short_bag", "blind_gem", "claim"], CROWDED),
        (["no_coins_left", "unpaid"], {"coins_per_colour": 3}),
        (["no_coin_to_choose"], {"coins_per_colour": 2, "set_size": 2, "sets_to_win": 7, "super_gems": 1,
                                 "power_coin": "chosen", "power_gems": 5, "max_turns": 30}),
        (["trade", "opponent_won"], {"super_gems": 3, "set_size": 2, "sets_to_win": 2}),
        (["shared_win"], {"finish_round": True, "set_size": 1, "sets_to_win": 1}),
        (["stall", "refresh_made_a_line", "pass"], {"sight": 0.05, "after_refresh": "move_again"}),
        (["overlooked", "claim", "cascade"], {"overlook": 0.5}),
        (["timeout"], {"sight": 0, "max_turns": 5}),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, list) else "",
)  # fmt: skip
def test_rare_paths(paths, settings):
    meet(paths, tables(**settings))


def test_a_nearly_empty_bag_can_rebuild_a_line_for_ever():
    planned = experiment(max_turns=20, empty_supply="unlimited", finish_round=True, **CROWDED, **LONG)
    deadlocks = play_block(planned, 0, 2000).tally.examples["end.deadlock"]
    meet(["endless_claims"], (Table(planned, index) for index in deadlocks))


def test_the_model_refuses_a_gem_that_the_rules_do_not_allow():
    table = Table(experiment())
    table.pick = lambda *question: Gem(0, "super")
    with pytest.raises(AssertionError, match="the rules allow"):
        table.play_out()
