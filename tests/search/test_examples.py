"""Tic-tac-toe and Kuhn poker, against a walk of their whole game trees."""

from collections import Counter
from fractions import Fraction
from functools import cache

import pytest

import sim
from sim.engine.experiment import plan
from sim.replaying.playthrough import Playthrough
from sim.replaying.recording import record
from tests.search.conftest import near, run

MAGIC = (2, 7, 6, 9, 5, 1, 4, 3, 8)  # Three squares are in a line just when these sum to 15.


@cache
def random_endings(mover=(), other=()):
    """The chance of each (length, whether it is won), by the magic square and not by the game's own lines."""
    if any(a + b + c == 15 for a in other for b in other for c in other if a < b < c):
        return {(len(mover + other), True): Fraction(1)}
    free = [number for number in MAGIC if number not in mover + other]
    endings = Counter({} if free else {(9, False): Fraction(1)})
    for number in free:
        for ending, chance in random_endings(other, tuple(sorted((*mover, number)))).items():
            endings[ending] += chance / len(free)
    return endings


def test_random_tic_tac_toe_matches_the_game_tree():
    endings = random_endings()
    exact = {
        "win.seat1": sum(chance for (turns, won), chance in endings.items() if won and turns % 2),
        "win.seat2": sum(chance for (turns, won), chance in endings.items() if won and not turns % 2),
        "end.draw": endings[9, False],
        "turns.mean": sum(turns * chance for (turns, _), chance in endings.items()),
    }
    assert [*exact.values()] == [*(Fraction(wins, 1260) for wins in (737, 363, 160)), Fraction(3203, 420)]
    found = run("tic_tac_toe", "random", games=400_000)
    assert all(near(found[name], float(truth)) for name, truth in exact.items())


def test_random_kuhn_poker_pays_the_first_seat_an_eighth():
    found = run("kuhn_poker", "random", games=400_000)
    exact = {"score.seat1": 1 / 8, "score.seat2": -1 / 8, "showdown.games": 5 / 8, "bluff.games": 1 / 8}
    assert all(near(found[name], truth) for name, truth in exact.items())


@pytest.mark.parametrize(
    ("words", "first_high", "first_low"),
    [
        ("check check", 1, -1),
        ("check bet fold", -1, -1),
        ("check bet call", 2, -2),
        ("bet fold", 1, 1),
        ("bet call", 2, -2),
    ],
)
def test_each_line_of_kuhn_poker_pays_what_the_rules_say(words, first_high, first_low):
    for index in range(8):
        game = Playthrough(plan("kuhn_poker", seed=1), index)
        for word in words.split():
            assert not game.ending
            game.make({game.ask("show_move", move): move for move in game.legal()}[word])
        won = first_high if game.state.hands[0][0] > game.state.hands[1][0] else first_low
        assert (list(game.state.winnings), game.winners) == ([won, -won], [0 if won > 0 else 1])


def test_a_poker_player_is_shown_only_their_own_card():
    game = Playthrough(plan("kuhn_poker", seed=1), 0)
    assert ["hidden" in line for line in game.ask("show_state", 0).splitlines()] == [False, True]
    assert "hidden" not in game.ask("show_state", None)


def test_a_tic_tac_toe_replay_shows_each_mark():
    frames = record(plan("tic_tac_toe", seed=1), 0)["frames"]
    for made, frame in enumerate(frames):
        assert frame["text"].count("X") + frame["text"].count("O") == made
        assert sum(shape[0] == "text" for shape in frame["picture"]["shapes"]) == made
    assert "a b c" in sim.replay("tic_tac_toe", seed=1, index=0).to_text()
