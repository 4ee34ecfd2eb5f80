"""The compiled kernel agrees with the literal model, move by move."""

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from sim.errors import BadRules
from tests.games.forest_adapter import Table, experiment
from tests.games.forest_model import RULINGS, SYMBOLS, TURNS, Card
from tests.games.lockstep import meet, seeded

READINGS = [{name: reading} for name, readings in RULINGS.items() for reading in readings[1:]]
OPTIONS = [{"mountains": "never"}, {"deck": "bends"}, {"deck": "straights"}, {"hand_size": 10}]
LINEUPS = [["random"], ["eager"], ["planner", "eager"], ["planner", "random"]]


def deck_of(*symbols, roads=("left", "right"), copies=4):
    return [Card(a, b, road) for a in symbols for b in symbols for road in roads] * copies


@st.composite
def decks(draw):
    """Few symbols make long roads, many blocks and rings, and many copies of a card."""
    symbols = st.sampled_from(draw(st.lists(st.sampled_from(SYMBOLS), min_size=2, max_size=5, unique=True)))
    cards = st.builds(Card, symbols, symbols, st.sampled_from(list(TURNS)))
    return draw(st.lists(cards, min_size=8, max_size=24)) * draw(st.integers(1, 5))


@st.composite
def experiments(draw):
    rules = {name: draw(st.sampled_from(readings)) for name, readings in RULINGS.items()}
    rules["deck"] = draw(decks() | st.sampled_from(["mixed", "bends", "straights"]))
    rules["hand_size"] = draw(st.integers(0, 8) | st.integers(0, 20))
    rules["mountains"] = draw(st.sampled_from(["exposed", "never"]))
    try:
        return experiment(draw(st.integers(2, 6)), draw(st.sampled_from(LINEUPS)), max_turns=60, **rules)
    except BadRules:
        reject()


@seeded(150)
@given(experiments(), st.integers(0, 10**12))
def test_any_rules_and_deck(planned, index):
    table = Table(planned, index)
    assert table.play_out().keys() & {"win", "deadlock", "timeout"}
    table.game.ask("invariant")


@pytest.mark.parametrize("rules", [{}, *READINGS, *OPTIONS], ids=str)
def test_the_rulebook_game_under_each_reading(rules):
    for players in (2, 3, 4, 6):
        planned = experiment(players, ["eager", "planner"], max_turns=150, **rules)
        assert Table(planned, players).play_out().keys() & {"win", "deadlock", "timeout"}


@pytest.mark.parametrize(
    ("paths", "settings"),
    [
        (["ring", "blocked_on_again"], {"deck": deck_of("again", "give_right")}),
        (["ring", "blocked_on_again"], {"deck": deck_of("again", "discard"), "extra_turns": "single"}),
        (["ring", "ring_forbidden"], {"deck": deck_of("mountains", "give_two"), "ring_symbols": "match"}),
        (["raided_to_a_win", "raid_tie"], {"deck": deck_of("raid", "again"), "hand_size": 3, "players": 6}),
        (["raid_tie"], {"deck": deck_of("raid", "clear"), "raid_tie": "next"}),
        (["raid_tie"], {"deck": deck_of("raid", "clear"), "raid_tie": "nobody"}),
        (["reshuffle", "empty_draw"], {"players": 6, "hand_size": 10}),
        (["deadlock", "empty_draw"], {"deck": deck_of(*SYMBOLS, roads=["left"], copies=1)[::4],
                                      "players": 2, "empty_deck": "no_draw"}),
        (["timeout"], {"max_turns": 5}),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, list) else "",
)  # fmt: skip
def test_rare_paths(paths, settings):
    planned = experiment(strategies=["eager"], **{"max_turns": 100} | settings)
    meet(paths, (Table(planned, index) for index in range(200)), times=3)


def test_a_road_too_long_for_the_kernels_quick_test_of_a_taken_cell():
    deck = deck_of("mountains", "again", roads=["straight"], copies=220) + deck_of(
        "mountains", "again", copies=15
    )
    table = Table(experiment(6, ["eager"], deck=deck, hand_size=20, mountains="never"))
    longest = 0
    while not table.model.ending:
        longest = max(longest, len(table.make(table.choice()).road))
    assert len(deck) == 1000 and longest > 30
