"""Slips that break no game, but make its figures wrong."""

import pytest

import sim

GAME = """
from sim import kit
PLAYERS = kit.players({players})
class State(kit.State):
    points: kit.PerSeat
def moves(state, rules, legal):
    legal.add(0)
    legal.add(1)
def score(state, rules, seat):
    return {sign} * state.points[seat]
def play(state, rules, move, dice):
{play}
"""
GHOST = """
    if state.turn == 0 and dice.chance(0.002):
        state.eliminate(1)
    if state.turn == 4:
        state.win(state.seat)
    state.end_turn((state.seat + 1) % state.players)
"""
GOLF = """
    state.points[state.seat] += dice.roll(6) + move
    state.end_turn()
    if state.turn == 6:
        for seat in range(state.players):
            if state.points[seat] == min(state.points):
                state.win(seat)
"""
ALONE = """
    state.points[0] = dice.roll(6) + move
    if state.points[0] < 3:
        state.win(0)
    else:
        state.lose_together()
"""
FREE_MOVE = "    if move == 1:\n        return" + GOLF
STUBBORN = "def free(state, rules, legal, dice):\n    return 1\n"


@pytest.fixture
def game(tmp_path):
    def game(play, players=2, sign=1):
        (tmp_path / "game.py").write_text(GAME.format(play=play, players=players, sign=sign) + STUBBORN)
        return tmp_path / "game.py"

    return game


@pytest.mark.parametrize("jit", [True, False])
def test_a_rare_move_by_a_seat_that_is_out_is_a_fault(game, jit):
    [fault] = sim.check(game(GHOST, players=3), games=3000, jit=jit).faults
    assert fault.topic == "eliminated" and "turn 2: seat 2 has been eliminated" in fault.text
    assert "--index" in str(fault.command)


@pytest.mark.parametrize(("play", "players"), [(GOLF, 2), (GOLF, 3), (ALONE, 1)])
@pytest.mark.parametrize(("sign", "warnings"), [(1, ["score"]), (-1, []), (0, [])])
def test_a_score_that_runs_the_wrong_way_is_warned_of(game, play, players, sign, warnings):
    checked = sim.check(game(play, players, sign), jit=False)
    assert checked.ok and [warning.topic for warning in checked.warnings] == warnings


def test_threads_change_no_finding(game, simulate):
    path = game(GHOST, players=3)
    one, three = (sim.check(path, games=3000, threads=threads).to_dict() for threads in (1, 3))
    assert one == three and not one["ok"]
    assert "passes" in simulate("check pig --games 1000 --threads 2").out


def test_lookahead_gives_up_a_free_move(game):
    result = sim.run(game(FREE_MOVE, sign=-1), strategies=["lookahead"], games=200, seed=1)
    assert result.metrics.value["end.win"] == 1 and result.metrics.value["turns.max"] == 6


def test_a_turn_that_never_ends_is_named(game):
    path = game(FREE_MOVE)
    settings = {"strategies": [f"{path}:free"], "seed": 1}
    text = " ".join(finding.text for finding in sim.run(path, games=5, **settings).findings)
    assert "had a turn that never ended" in text and "10,000 turns" not in text
    assert "turn 1 never ended" in sim.replay(path, index=0, **settings).to_dict()["ending"]
    text = " ".join(finding.text for finding in sim.run(path, games=5, seed=1, max_turns=3).findings)
    assert "hit the limit of 3 turns" in text and "never ended" not in text


def test_it_is_named_though_other_games_end_on_the_last_turn_allowed(game):
    # A field keeps growing, so that the endless turn cannot be proved a deadlock.
    path = game("    if state.points[0] == 7:\n        state.points[1] += 1\n        return" + GOLF)
    findings = sim.run(path, games=100, seed=1, max_turns=6).findings
    assert any("had a turn that never ended" in finding.text for finding in findings)
