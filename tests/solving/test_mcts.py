"""What `mcts` proves, and how far it trusts a guide."""

import pytest

import sim
from sim.engine.experiment import plan
from sim.replaying.playthrough import Playthrough
from tests.solving.conftest import MAZE, NIM, run, values
from tests.solving.naive import Maze

LINES = [{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}]


def winning_squares(own, free):
    return {square for square in free if any(line <= own | {square} for line in LINES)}


@pytest.mark.parametrize("rollouts", [1, 3, 30])
def test_it_takes_a_win_in_one_and_blocks_a_loss_in_one(rollouts):
    experiment, tested = plan("tic_tac_toe", seed=1, strategies=[f"mcts:rollouts={rollouts}"]), 0
    for index in range(40):
        game, marks = Playthrough(experiment, index), [set(), set()]
        while not game.ending:
            seat, free = game.state.seat, game.legal()
            wins, threats = (winning_squares(marks[other], free) for other in (seat, 1 - seat))
            choice = game.choose()
            if wins or len(threats) == 1:
                assert choice in (wins or threats)
                tested += 1
            move = free[(index * 7 + len(free) * index // 3) % len(free)]
            marks[seat].add(move)
            game.make(move)
    assert tested > 50


def test_it_holds_when_that_wins_though_other_moves_have_dice():
    for index in range(10):
        game = Playthrough(plan("pig", seed=1, strategies=["mcts:rollouts=2"]), index)
        game.state.pot = 100
        assert (game.legal(), game.choose()) == ([0, 1], 1)


def test_it_backs_up_a_win_that_is_many_moves_away():
    mazes = [Maze(number, rooms=14, faces=1, loops=False) for number in range(200)]
    won = [maze for maze in mazes if maze.values_without_loops()[0] == 1][:25]
    assert len(won) == 25
    for maze in won:
        figures = values(
            run(MAZE, "mcts:rollouts=300", "perfect", rules=maze.settings, fixed_seats=True, games=10)
        )
        assert figures["win.seat1"] == 1


def test_it_proves_nothing_from_one_roll_of_the_dice():
    mazes = [Maze(number, rooms=2, loops=False) for number in range(60)]
    tested = 0
    for maze in mazes:
        naive = maze.values_without_loops()
        worths = [sum(naive[place] * chance for place, chance in door) for door in maze.doors[0]]
        if len(worths) > 1 and sorted(worths)[-1] - sorted(worths)[-2] > 0.15:
            game = Playthrough(plan(MAZE, seed=1, rules=maze.settings, strategies=["mcts:rollouts=3000"]), 0)
            game.legal()
            assert worths[game.choose()] == max(worths)
            tested += 1
    assert tested > 10


def test_a_poor_guide_makes_it_no_worse(tmp_path):
    (tmp_path / "bots.py").write_text("def last(state, rules, legal, dice):\n    return legal[-1]\n")
    guided, settings = f"mcts:guide={tmp_path / 'bots.py'}:last", {"fixed_seats": True, "games": 300}
    plain, obedient, tried = (
        run(NIM, one, "mcts", **settings) for one in ("mcts", f"{guided},trust=moves", guided)
    )
    assert values(obedient)["win.seat1"] < values(plain)["win.seat1"] <= values(tried)["win.seat1"]
    assert any(text.startswith("In a trial, the guide of") for text in tried.assumptions)


def test_a_replay_has_the_trust_that_its_run_settled_on():
    settings = {"rules": {"goal": 30}, "strategies": ["mcts:rollouts=10,guide=hold", "hold"], "seed": 1}
    result = sim.run("pig", games=20, threads=1, **settings)
    result.record_replays()
    longest = result.replays[1]
    assert "trust=moves" in longest["command"]
    assert sim.replay("pig", index=longest["index"], **settings).about["turns"] == values(result)["turns.max"]
