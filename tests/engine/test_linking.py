"""A loop with the rules linked into it plays the very games of the usual loop, and fails as that does.

To hold every other test against linked loops too, run them with `PLAYTESTER_LINK=1`. That takes far longer.
"""

import threading
from pathlib import Path

import numpy as np
import pytest

import sim
from sim.engine.experiment import plan
from sim.engine.linking import building, loops
from sim.observers import block
from sim.observers.block import Stop, Stopped, play_block
from sim.runner.job import Job
from sim.runner.scheduling import JobRun
from tests.kit.writing import marked_line, write_game

FOR_EVER = 1e18  # So many decisions repay any linking.
SAMPLES = Path(__file__).parents[1] / "compiler/samples"


@pytest.fixture
def linked(monkeypatch):
    """The count of games in each block that a linked loop played to its end."""
    counts, find = [], loops.linked_loop

    def spy(*arguments):
        play_games = find(*arguments)
        return play_games and (lambda *given: counts.append(play_games(*given)) or counts[-1])

    monkeypatch.delenv(loops.SWITCH, raising=False)
    monkeypatch.setattr(block, "linked_loop", spy)
    monkeypatch.setattr(block, "_with_long_games", set())  # What other tests met would change the loop.
    return counts


def assert_same_games(experiment, games, linked):
    usual = play_block(experiment, 0, games, rows=True)
    quick = play_block(experiment, 0, games, rows=True, decisions_ahead=FOR_EVER)
    assert linked.pop() == games
    assert quick.tally == usual.tally
    assert all(np.array_equal(column, usual.rows[name]) for name, column in quick.rows.items())
    return usual


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        # Three strategies, with a ban and mistakes, and a limit of turns that some games reach.
        (
            "pig",
            {"players": 3, "strategies": ["hold:ban=*.hold", "hold:mistakes=0.1", "random"], "max_turns": 30},
        ),
        # Each player has an option of its own, which the loop writes into the rules.
        ("bejeweled", {"strategies": ["random:sight=0.5", "random"], "rules": {"super_gems": 1}}),
        (SAMPLES / "shared_object.py", {}),  # It asks, and has objects.
    ],
)
def test_the_games_are_the_same(game, settings, linked):
    assert_same_games(plan(game, seed=1, **settings), 2000, linked)


def test_each_option_has_its_own_loop_which_is_built_once(linked, monkeypatch):
    short, long = (plan("pig", seed=1, strategies=["hold"], rules={"goal": goal}) for goal in (30, 60))
    turns = [assert_same_games(experiment, 500, linked).turns.sum() for experiment in (short, long)]
    assert turns[0] < turns[1]
    # A new process finds it in the cache, for another seed too, and even for a much shorter run.
    monkeypatch.setattr(loops, "_loaded", {})
    monkeypatch.setattr(building, "build", lambda *_: pytest.fail("it was built again"))
    again = plan("pig", seed=2, strategies=["hold"], rules={"goal": 30})
    assert play_block(again, 0, 500, decisions_ahead=loops.TO_LOAD).tally == play_block(again, 0, 500).tally
    assert linked == [500]
    unseen = plan("pig", seed=1, strategies=["hold"], rules={"goal": 31})
    play_block(unseen, 0, 500, decisions_ahead=loops.TO_BUILD)
    assert linked == [500]


def test_a_run_links_by_the_decisions_that_it_has_yet_to_make(linked, monkeypatch):
    settings = {"strategies": ["hold"], "rules": {"goal": 60}, "seed": 1, "threads": 1}
    usual = sim.run("pig", games=5000, **settings)
    assert not linked
    for name, count in {"TO_LOAD": 10**4, "TO_BUILD": 10**5, "TO_BUILD_A_BYTE": 0}.items():
        monkeypatch.setattr(loops, name, count)
    assert sim.run("pig", games=5000, **settings).rows.equals(usual.rows)
    assert sum(linked) > 2500


def test_a_run_that_may_stop_early_expects_to_last_only_as_long_again():
    job = Job((plan("tic_tac_toe", seed=1),))
    total = job.play(0, 100)
    decisions = total.tallies[0].total("decisions")
    assert JobRun(job, 1100, total=total).decisions_ahead == pytest.approx(10 * decisions)
    assert JobRun(job, 10**9, lambda *_: False, total).decisions_ahead == pytest.approx(decisions)


def test_a_failure_is_explained_as_usual(tmp_path, linked):
    game = write_game(tmp_path, "state.total = 1 // dice.below(300)  # here")
    experiment, messages = plan(game, seed=1), set()
    for decisions in (0, FOR_EVER):
        with pytest.raises(sim.GameError, match=f"line {marked_line(game)}") as raised:
            play_block(experiment, 0, 5000, decisions_ahead=decisions)
        messages.add(str(raised.value))
    assert len(messages) == 1 and not linked


def test_a_linked_loop_stops_when_it_is_told(tmp_path, linked):
    """These games would take many minutes. No call in this loop is opaque, so LLVM sees all that it reads."""
    body = "state.ending = state.winners = 0\nif dice.below(400) == 0:\n    state.end_turn()"
    game = write_game(tmp_path, f"{body}\nif state.turn == 900:\n    state.win(0)")
    experiment, stop = plan(game, seed=1), Stop()
    stop.set()
    with pytest.raises(Stopped):  # This builds the loop.
        play_block(experiment, 0, 1, stop=stop, decisions_ahead=FOR_EVER)
    stop = Stop()
    threading.Timer(0.2, stop.set).start()
    with pytest.raises(Stopped):
        play_block(experiment, 0, 2**18, stop=stop, decisions_ahead=FOR_EVER)
    assert len(linked) == 2


def test_a_cluster_links_too(linked, monkeypatch):
    """Its worker builds the loop, which is then in the cache that they share."""
    settings = {"strategies": ["hold"], "rules": {"goal": 45}, "games": 3000, "seed": 1, "threads": 1}
    monkeypatch.setenv(loops.SWITCH, "0")
    usual = sim.run("pig", **settings)
    monkeypatch.setenv(loops.SWITCH, "1")
    monkeypatch.setattr(building, "build", lambda *_: pytest.fail("the worker built no loop"))
    assert sim.run("pig", scheduler="local", **settings).rows.equals(usual.rows)
    assert sim.run("pig", **settings).rows.equals(usual.rows) and sum(linked) >= 3000
