"""The solver against brute force, on generated games. PLAYTESTER_FUZZ=300 tries that many of each kind."""

import os

import pytest
from pytest import approx

import sim
from tests.solving.conftest import MAZE, SIGNALS, run, values
from tests.solving.naive import Maze, payoffs_of_signals, value_of_signals

COUNT = int(os.environ.get("PLAYTESTER_FUZZ", 20))
MAZES = [Maze(number, faces=1 + number % 3) for number in range(COUNT)]
STUCK = [maze for number in range(600) if (maze := Maze(number, faces=2)).turns_to_get_stuck()][: COUNT // 3]


def named(maze):
    return "-".join(map(str, maze.settings.values()))


@pytest.mark.parametrize("maze", MAZES + STUCK, ids=named)
def test_best_play_has_the_value_of_the_best_plan_and_no_reply_beats_it(maze):
    facts = sim.solve(MAZE, rules=maze.settings).facts
    if facts.value:
        assert (
            facts.exact
            and facts.value.estimate.low - 1e-12 <= maze.value() <= facts.value.estimate.high + 1e-12
        )
        assert facts.value.estimate.margin < 1e-9
        assert facts.forced_winner == {1: 1, 0: 2}.get(round(maze.value(), 9))
        reply = sim.solve(MAZE, rules=maze.settings, against="perfect").facts
        assert reply.value.estimate.value == approx(0.5)
    turns = maze.turns_to_get_stuck()
    assert facts.stuck == ("never" if turns is None else "sometimes")
    if turns:
        replay = sim.replay(MAZE, rules=maze.settings, line=facts.stuck_replay.words[-1]).about
        assert replay["turns"] == turns and replay["ending"].startswith("Deadlock")


@pytest.mark.parametrize("maze", MAZES + STUCK, ids=named)
def test_given_players_have_the_figures_of_their_markov_chain(maze):
    for strategy, policy in (("random", maze.every_door), ("first", [[0]] * len(maze.rooms))):
        figures, naive = (
            values(sim.solve(MAZE, rules=maze.settings, strategies=strategy)),
            maze.figures(policy),
        )
        if naive["end.timeout"] > 1e-12 or 0 in maze.stuck:
            del naive["turns.mean"]
        assert {name: figures[name] for name in naive} == approx(naive, abs=1e-9)
    if reply := sim.solve(MAZE, rules=maze.settings, against="random").facts.value:
        assert reply.estimate.value == approx(maze.best_reply_to_random())


@pytest.mark.parametrize("maze", STUCK, ids=named)
def test_a_run_counts_each_deadlock_on_the_turn_when_it_comes(maze):
    metrics, naive = (
        run(MAZE, "random", rules=maze.settings, games=2000).metrics,
        maze.figures(maze.every_door),
    )
    assert metrics.loc["end.timeout", "value"] == 0
    for name in ("end.deadlock", "turns.mean"):
        value, low, high = metrics.loc[name]
        assert abs(value - naive[name]) <= high - low + 1e-9


@pytest.mark.parametrize("number", range(COUNT // 2))
def test_each_opening_of_a_long_maze_has_its_value(number):
    maze = Maze(number, rooms=300, loops=False)
    facts, naive = sim.solve(MAZE, rules=maze.settings).facts, maze.values_without_loops()
    assert not facts.value or facts.value.estimate.value == approx(naive[0])
    if len(maze.doors[0]) > 1:
        worths = [sum(naive[place] * chance for place, chance in door) for door in maze.doors[0]]
        assert [opening.estimate.value for opening in facts.openings] == approx(worths)
        assert [opening.best for opening in facts.openings] == [worth == approx(naive[0]) for worth in worths]


@pytest.mark.parametrize("whisper", [False, True])
@pytest.mark.parametrize("number", range(COUNT // 4))
def test_a_game_of_signals_has_its_equilibrium_and_its_best_reply(number, whisper):
    rules, payoffs = {"number": number, "whisper": whisper}, payoffs_of_signals(number)
    facts = sim.solve(SIGNALS, rules=rules).facts
    value, low, high = facts.value.estimate
    assert not facts.exact and high - low < 2e-5
    assert low <= value_of_signals(number, whisper) + 1e-9 < value + 0.02
    sender = payoffs.mean(axis=2).max(axis=1).mean()
    receiver = payoffs.mean(axis=(0, 1)).min() if whisper else payoffs.mean(axis=0).min(axis=1).mean()
    assert values(sim.solve(SIGNALS, rules=rules, against="random"))["score.player1"] == approx(
        (sender - receiver) / 2
    )
    assert values(sim.solve(SIGNALS, rules=rules, against="perfect"))["score.player1"] == approx(0, abs=1e-5)
