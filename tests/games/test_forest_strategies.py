"""Forest's players choose as docs/forest.md says, and nobody can learn what their seat cannot see."""

from collections import Counter
from itertools import permutations

import pytest

import sim
from tests.games.forest_adapter import Table, experiment
from tests.games.forest_positions import cards, play, plays_of, position
from tests.games.lockstep import assert_fair


def test_eager_plays_at_random_and_random_may_draw_too():
    for strategy, first in (("eager", 1), ("random", 0)):
        table = position("A-D", "A-C A-C A<A D-G C-C", "C-C", strategy=strategy)
        assert table.model.moves[0] == ("draw",)
        assert_fair([table.choice() for _ in range(500)], table.model.moves[first:])


@pytest.mark.parametrize("joint", ["T", "G", "D"])
def test_eager_gives_and_discards_at_random(joint):
    table = position(f"A-{joint}", f"{joint}-C R-R M-M O-O", "C-C", "C-C", strategy="eager")
    moves = play(table, f"{joint}-C").moves
    assert_fair([table.choice() for _ in range(400)], moves)


@pytest.mark.parametrize("strategy", ["eager", "planner"])
def test_it_draws_when_it_cannot_play(strategy):
    assert position("A-D", "C-C", "A-C", strategy=strategy).choice() == ("draw",)


@pytest.mark.parametrize(
    ("first", "hand", "best"),
    [
        ("M-C", "C-G M-G R-R O-O", "M-G"),  # It spares itself the penalty.
        ("C-T", "C-G T-G R-R", "T-G"),  # It gives away its last two cards.
        ("C-A", "C-G A-R A-G G-O", "A-G"),  # It opens an end for its extra turn.
    ],
)
def test_the_planner_finds_the_sensible_play(first, hand, best):
    table = position(first, hand, "C-C C-C C-C", strategy="planner")
    assert {table.choice() for _ in range(30)} == set(plays_of(table, best))


def test_the_planner_gives_to_whoever_is_nearest_to_winning():
    table = position("A-T", "T-C R-R M-M O-O", "C-C C-C", "C-C", "C-C C-C", strategy="planner")
    play(table, "T-C")
    assert {table.choice()[2] for _ in range(30)} == {2}


@pytest.mark.parametrize(("players", "share"), [(4, 0.35), (2, 0.6)])
def test_the_planner_clearly_beats_eager_players(players, share):
    found = sim.run("forest", games=20_000, players=players, strategies=["planner", "eager"], seed=1).metrics
    assert found.low["win.player1"] > share


def moments(games, **settings):
    planned = experiment(strategies=["planner"], max_turns=60, **settings)
    for index in range(games):
        table = Table(planned, index)
        while not table.game.ending:
            yield table
            table.make(table.choice())


@pytest.mark.parametrize("settings", [{}, {"players": 6, "deck": "bends", "ring_symbols": "match"}], ids=str)
def test_the_planner_reads_nothing_hidden(settings):
    """With the same dice, it makes the same choice wherever the unseen cards are."""
    changed = 0
    for table in moments(4, **settings):
        with table.undone():
            choice, real = table.choice(), table.kernel_position()
        with table.undone():
            table.redeal(table.state.seat)
            changed += table.kernel_position() != real
            assert table.choice() == choice
    assert changed > 50


@pytest.mark.parametrize("deck", ["mixed", cards("A-D G<R T>T M-O") * 20], ids=["mixed", "copies"])
def test_a_redeal_keeps_all_that_the_seat_sees(deck):
    for step, table in enumerate(moments(2, deck=deck)):
        seat, before = step % 4, table.kernel_position()
        text, legal = table.game.ask("show_state", seat), Counter(table.legal())
        with table.undone():
            table.redeal(seat)
            after = table.kernel_position()
            assert table.game.ask("show_state", seat) == text
            assert seat != table.state.seat or Counter(table.legal()) == legal
            table.game.ask("invariant")
        old, new = before.pop("piles"), after.pop("piles")
        assert before == after
        assert (old[seat], old[-1]) == (new[seat], new[-1]), "its own hand, and the discards"
        assert [pile.total() for pile in old] == [pile.total() for pile in new]


@pytest.mark.parametrize("unseen", ["M-M M-C M-R M-T", "D-D D-D A-A M-M"], ids=["low rows", "high rows"])
def test_a_redeal_is_uniform_and_owes_nothing_to_where_the_cards_were(unseen):
    def redealt(table):
        table.redeal(0)
        return tuple(table.pile([*table.state.hands[1], *table.state.hands[2], *table.state.deck]))

    tables = [position("A-D", "A-C", a, b, deck=f"{c} {d}") for a, b, c, d in permutations(unseen.split())]
    assert len({redealt(table) for table in tables}) == 1
    assert_fair([redealt(tables[0]) for _ in range(600)], permutations(cards(unseen)))
