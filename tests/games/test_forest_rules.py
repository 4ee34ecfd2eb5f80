"""A small position for each sentence of docs/forest.md. Every move is made by kernel and model alike."""

from collections import Counter

import pytest

from tests.games.forest_adapter import Table, experiment
from tests.games.forest_model import built_in_deck, faced
from tests.games.forest_positions import cards, play, plays_of, position

DRAW = ("draw",)
SPARE = " C-C C-C"  # Cards that keep a hand from emptying.


def sizes(model):
    return [len(hand) for hand in model.hands]


def give(word, seat):
    return ("give", *cards(word), seat)


def about_to_ring(last, **rules):
    """Three left bends, after which seat 1 holds `last`, and both ends face one cell."""
    table = position("D<A", f"A<A A<{last[0]} {last}" + SPARE, "C-C", **rules)
    play(table, f"A<A A<{last[0]}")
    assert faced(table.model.ends[0]) == faced(table.model.ends[1]) and table.model.mover == 0
    return table


@pytest.mark.parametrize(
    ("deck", "roads"),
    [
        ("mixed", {"straight": 28, "left": 20, "right": 16}),
        ("bends", {"left": 64}),
        ("straights", {"straight": 64}),
    ],
)
def test_each_built_in_deck_has_every_ordered_pair(deck, roads):
    found = Table(experiment(deck=deck)).cards
    assert found == built_in_deck(deck) and len({card[:2] for card in found}) == 64
    assert Counter(card.road for card in found) == roads


@pytest.mark.parametrize(
    ("players", "hand_size", "dealt"), [(2, 0, 7), (3, 0, 7), (4, 0, 6), (6, 0, 6), (3, 20, 20), (5, 1, 1)]
)
def test_the_deal(players, hand_size, dealt):
    model = Table(experiment(players, hand_size=hand_size)).model
    assert (sizes(model), len(model.deck), model.mover) == ([dealt] * players, 63 - dealt * players, 0)


def test_a_double_never_starts_the_road_even_if_that_means_dealing_again():
    """Only one deal in 15 leaves the one card that will do."""
    planned = experiment(2, deck=cards("A-A " * 14 + "A-D"))
    assert all(list(Table(planned, index).model.road.values()) == cards("A-D") for index in range(20))


def test_drawing_is_a_turn_and_is_always_allowed():
    model = position("A-D", "A-C", "C-C").make(DRAW)
    assert (sizes(model), model.turns, model.mover, model.events["stall"]) == ([2, 1], 1, 1, 0)
    model = position("A-D", "A-C", "C-C", deck="").make(DRAW)
    assert (sizes(model), model.events["empty_draw"]) == ([1, 1], 1)


def test_a_turn_begun_with_no_playable_card_is_a_stall():
    table = position("A-D", "C-R", "C-C")
    assert table.legal() == [DRAW] and table.make(DRAW).events["stall"] == 1


@pytest.mark.parametrize(
    ("hand", "plays"),
    [("A-C", 1), ("C<A", 1), ("A-D", 2), ("A-A", 1), ("A<A", 2), ("A>A", 2), ("A-C A-C", 2), ("C-R", 0)],
)
def test_each_card_end_and_distinct_placement_is_one_move(hand, plays):
    assert len(position("A-D", hand, "C-C").legal()) == 1 + plays


@pytest.mark.parametrize(
    ("card", "heading"), [("A-C", 1), ("A<C", 1j), ("A>C", -1j), ("C<A", -1j), ("C>A", 1j)]
)
def test_a_bend_turns_the_other_way_when_laid_backwards(card, heading):
    table = position("D-A", card + SPARE, "C-C")
    assert table.make(*plays_of(table, card)).ends[1] == (1, heading, "clear")


def test_a_ring_is_trimmed_and_earns_an_extra_turn():
    model = play(about_to_ring("R<G", raid_tie="nobody"), "R<G")
    assert (model.events["blocked"], model.events["ring"], model.mover) == (1, 1, 0)
    assert (list(model.road.values()), Counter(model.discards)) == (
        cards("A<R R<G"),
        Counter(cards("D<A A<A")),
    )
    assert [end.symbol for end in model.ends] == ["again", "give_right"]


@pytest.mark.parametrize("card", ["O-G", "O>G"])
def test_filling_the_cell_that_the_other_end_faces_blocks_it(card):
    model = play(about_to_ring(card), card)
    assert (model.events["blocked"], model.events["ring"], len(model.road), model.mover) == (1, 0, 2, 0)


def test_an_end_that_faces_the_side_of_a_card_is_blocked():
    model = play(position("D-A", "A<A A<A A<O O-G" + SPARE, "C-C"), "A<A A<A A<O")
    assert (model.events["blocked"], model.events["ring"], len(model.road), model.mover) == (1, 0, 2, 0)


@pytest.mark.parametrize(("card", "any_ring", "matching"), [("O<G", 1, 0), ("O<D", 2, 2), ("O-G", 1, 1)])
def test_a_ring_may_need_matching_symbols(card, any_ring, matching):
    assert len(plays_of(about_to_ring(card), card)) == any_ring
    assert len(plays_of(about_to_ring(card, ring_symbols="match"), card)) == matching


def test_the_symbol_takes_effect_before_the_road_is_trimmed():
    model = play(about_to_ring("O<G", deck=""), "O<G")
    assert (model.events["empty_draw"], model.events["reshuffle"], len(model.discards)) == (1, 0, 2)


@pytest.mark.parametrize(("reading", "extra"), [("stack", 2), ("single", 1)])
def test_again_on_a_blocking_play(reading, extra):
    table = about_to_ring("A<G", extra_turns=reading)
    play(table, "A<G")
    assert [table.make(DRAW).mover for _ in range(extra)] == [0] * (extra - 1) + [1]


def test_extra_turns_that_are_owed_add_up():
    table = position("D<A", "A<A A<A A<A A-G" + SPARE, "C-C")
    model = play(table, "A<A A<A A<A A-G")
    assert (model.turns, [table.make(DRAW).mover for _ in range(2)]) == (4, [0, 1])


def test_clear_trims_the_road_but_earns_a_turn_only_by_blocking():
    model = play(position("D-A", "A-C C-G" + SPARE, "C-C"), "A-C C-G")
    assert (list(model.road.values()), model.discards, model.mover) == (cards("A-C C-G"), cards("D-A"), 1)
    model = play(about_to_ring("C<G"), "C<G")
    assert (len(model.road), model.mover, model.extra_turns) == (2, 0, 0)


@pytest.mark.parametrize(
    ("move", "rules", "held", "penalties"),
    [
        ("M-G", {}, 3, 0),
        ("A-G", {}, 5, 1),
        ("A-G", {"mountains": "never"}, 3, 0),
        ("A-G", {"mountains_draw": "instead"}, 5, 1),
        ("A-G", {"deck": ""}, 3, 1),
        ("", {}, 7, 1),
        ("", {"mountains_draw": "instead"}, 6, 1),
        ("", {"mountains_draw": "instead", "mountains": "never"}, 5, 0),
    ],
)
def test_ignoring_the_mountains_costs_two_cards(move, rules, held, penalties):
    table = position("M-A", "M-G A-G" + SPARE, "C-C", **rules)
    model = play(table, move) if move else table.make(DRAW)
    assert (len(model.hands[0]), model.events["mountains"]) == (held, penalties)


def test_only_mountains_that_showed_when_the_turn_began_count():
    assert play(position("D-A", "A-M" + SPARE, "C-C"), "A-M").events["mountains"] == 0
    table = position("M-A", "A-C" + SPARE, "C-G" + SPARE)
    play(table, "A-C")
    table.make(DRAW)
    model = play(table, "C-G")  # It clears the mountains away, too late.
    assert "mountains" not in [end.symbol for end in model.ends] and sizes(model)[1] == 4


def test_playing_on_one_of_two_mountains_is_enough():
    table = position("M-A", "A-M M-G" + SPARE, "C-C")
    assert play(table, "A-M").events["mountains"] == 1
    assert [end.symbol for end in table.model.ends] == ["mountains"] * 2
    assert play(table, "M-G").events["mountains"] == 1


def test_a_raid_takes_from_whoever_has_most_after_the_play():
    assert sizes(play(position("D-R", "R-G" + SPARE, "C-C" + SPARE, "C-C"), "R-G")) == [3, 1, 2]
    assert sizes(play(position("D-R", "R-G C-C" + SPARE, SPARE, "C-C"), "R-G")) == [1, 3, 2]


def test_a_raid_goes_clockwise_from_the_mover_and_stops_when_its_victim_wins():
    model = play(position("D-R", "C-C", SPARE, "R-G C-C", "C-C", mover=2), "R-G")
    assert (sizes(model), model.winners) == ([1, 0, 2, 2], [1])


@pytest.mark.parametrize(("reading", "victims"), [("next", {3}), ("nobody", set()), ("random", {0, 1, 3})])
def test_a_tie_for_most_cards(reading, victims):
    four, raided = SPARE * 2, set()
    for index in range(20 if reading == "random" else 2):
        table = position("D-R", four, "R-G" + four, "C-C", four, mover=1, raid_tie=reading, index=index)
        model = play(table, "R-G")
        assert model.events["raid_tie"] == 1
        raided |= {seat for seat in (0, 1, 3) if sizes(model)[seat] == 1}
    assert raided == victims


def test_the_mover_is_last_in_a_tie():
    model = play(position("D-R", SPARE, "R-G" + SPARE, mover=1, raid_tie="next"), "R-G")
    assert sizes(model) == [1, 3]


@pytest.mark.parametrize(
    ("reading", "players", "takers"), [("anyone", 3, {1, 2}), ("different", 3, {2}), ("different", 2, {1})]
)
def test_give_two_is_two_choices_in_one_turn(reading, players, takers):
    table = position("D-T", "T-G A-A" + SPARE, *["C-C"] * (players - 1), give_two=reading)
    assert len(play(table, "T-G").moves) == 3 * (players - 1)
    assert {taker for *_, taker in table.make(give("A-A", 1)).moves} == takers
    model = table.make(give("C-C", players - 1))
    assert (model.hands[0], model.turns, model.mover) == (cards("C-C"), 1, 1)


def test_others_draw_clockwise():
    model = play(position("D-O", "C-C", "O-G" + SPARE, "C-C", "C-C", mover=1, deck="A-A A-A"), "O-G")
    assert (sizes(model), model.events["empty_draw"]) == ([1, 2, 2, 2], 1)


@pytest.mark.parametrize(("mover", "taker"), [(0, 2), (1, 0), (2, 1)])
def test_give_right_gives_to_the_player_before(mover, taker):
    table = position("D-G", *["G-A A-A C-C"] * 3, mover=mover)
    assert play(table, "G-A").moves == [give("A-A", taker), give("C-C", taker)]


def test_discard():
    table = position("A-D", "D-G A-A C-C", "C-C")
    play(table, "D-G")
    model = table.make(("discard", *cards("A-A")))
    assert (model.hands[0], model.discards, model.mover) == (cards("C-C"), cards("A-A"), 1)


def test_the_last_card_wins_before_its_effect_or_the_penalty():
    model = play(position("M-O", "O-G", "C-C"), "O-G")
    assert (model.winners, sizes(model), model.turns, +model.events) == ([0], [0, 1], 1, {})


@pytest.mark.parametrize(
    ("joint", "choice"), [("T", give("A-A", 1)), ("G", give("A-A", 1)), ("D", ("discard", *cards("A-A")))]
)
def test_giving_or_discarding_the_last_card_wins_at_once(joint, choice):
    table = position(f"M-{joint}", f"{joint}-C A-A", "C-C")
    play(table, f"{joint}-C")
    assert (table.make(choice).winners, table.model.events["mountains"]) == ([0], 0)


def test_a_winning_ring_is_not_counted():
    model = play(position("D<A", "A<A A<A A<G", "C-C"), "A<A A<A A<G")
    assert (model.winners, model.events["blocked"], model.events["ring"]) == ([0], 0, 0)


@pytest.mark.parametrize(
    ("reading", "held", "events"), [("reshuffle", 2, "reshuffle"), ("no_draw", 1, "empty_draw")]
)
def test_an_empty_deck(reading, held, events):
    model = position("A-D", "A-C", "C-C", deck="", discards="R-R G-G", empty_deck=reading).make(DRAW)
    assert (len(model.hands[0]), +model.events) == (held, {events: 1})


@pytest.mark.parametrize(
    ("hand", "rules", "ending"),
    [
        ("C-C", {}, "deadlock"),
        ("C-A", {}, ""),
        ("C-C", {"discards": "R-R"}, ""),
        ("C-C", {"discards": "R-R", "empty_deck": "no_draw"}, "deadlock"),
    ],
)
def test_it_is_a_deadlock_when_nothing_can_be_drawn_and_nobody_can_play(hand, rules, ending):
    assert position("A-D", hand, "C-C", "C-C", deck="G-G", **rules).make(DRAW).ending == ending


def test_the_score_is_minus_the_cards_in_hand():
    assert position("A-D", SPARE, "C-C").game.ask("score", 0) == -2
