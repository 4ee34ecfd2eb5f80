"""Quick and weak forms of `scripts/benchmark strength`."""

from pathlib import Path

import pytest

import sim
from benchmarks.kuhn_reply import best_reply
from tests.learning.conftest import BRIEF, taught
from tests.solving.conftest import LEDUC

NIM = Path(__file__).parents[1] / "solving/games/nim.py"
DOORS = Path(__file__).with_name("doors.py")


def found(game, metric, *strategies, games=4000, **settings):
    return sim.run(game, strategies=strategies, games=games, seed=1, **settings).metrics.loc[metric]


@pytest.mark.parametrize(
    ("game", "effort", "rival", "least", "rules"),
    [
        ("pig", 0.02, "hold", 0.45, {}),
        ("menagerie", 0.02, "thrifty", 0.55, {}),
        ("tic_tac_toe", 0.02, "random", 0.8, {}),
        ("dominion", 0.04, "money:copies=0", 0.6, {"kingdom": "witches"}),
    ],
)
def test_it_learns_to_beat_a_rival(game, effort, rival, least, rules):
    wins = found(
        game,
        "win.player1",
        f"learned:effort={effort},from=nothing",
        rival,
        games=1000,
        players=2,
        rules=rules,
    )
    assert wins.value > least


def test_it_learns_to_be_quick_where_it_always_wins():
    assert (
        found("pig", "turns.mean", "learned:effort=0.02,from=nothing", players=1).high < 13.5
    )  # At random, it is 43.


def test_it_learns_to_work_together():
    assert (
        found("orchard", "end.win", "learned:effort=0.05,from=nothing", games=40_000).low > 0.755
    )  # At random, 0.738.


def test_it_learns_to_bluff():
    assert best_reply(taught("kuhn_poker", "learned:effort=0.3")) < 0.1  # From random play, it wins 0.46.


def test_it_bluffs_in_a_game_of_two_rounds():
    reply = sim.solve(LEDUC, against="learned:effort=0.1").metrics.value["score.player1"]
    assert reply < 0.45  # From random play, it wins 2.37.


def test_it_finds_the_one_winning_line():
    wins = found(NIM, "win.seat1", "learned:effort=0.15", "perfect", games=500, fixed_seats=True)
    assert wins.value > 0.8


def test_it_does_not_put_off_losing():
    assert found("forest", "turns.mean", "learned:effort=0.02,from=nothing", games=500, players=2).high < 45


def test_a_best_reply_exploits_its_target():
    timid = "hold:at=4"
    assert found("pig", "win.player1", f"learned:effort=0.01,against={timid}", timid).low > 0.85


def test_it_uses_what_it_sees_and_nothing_that_is_hidden():
    assert found(DOORS, "end.win", BRIEF, players=1).value > 0.99
    blind = found(DOORS, "end.win", BRIEF, players=1, rules={"hint": 0}, games=20_000)
    assert blind.value == pytest.approx(1 / 3, abs=0.012)


@pytest.mark.parametrize("game", ["kuhn_poker", "menagerie", "spies"])
def test_check_holds_it_to_what_its_seat_sees(game):
    checked = sim.check(game, strategies=["learned"], players=5 if game == "spies" else 2, games=200)
    checked.assert_ok()
    assert BRIEF in checked.about["strategies"]


def test_a_guide_makes_a_search_stronger():
    plain = "mcts:rollouts=10"
    assert found("pig", "win.player1", f"{plain},guide=hold", plain, games=400).low > 0.65
    assert found("pig", "win.player1", f"{plain},guide=learned:effort=0.02", plain, games=200).low > 0.65


def test_a_random_guide_is_no_guide():
    plain, guided = (
        found("pig", "turns.mean", f"mcts:rollouts=5{more}", games=50) for more in ("", ",guide=random")
    )
    assert plain.equals(guided)
