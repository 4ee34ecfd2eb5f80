"""`--start`, against win chances that are worked out here, and against the game that it is taken from."""

import json
import shlex
import shutil
from functools import cache
from pathlib import Path

import pytest

import sim
from sim.engine.experiment import plan
from sim.replaying.playthrough import Playthrough
from sim.studies.shared.planning import Planner

HERE = Path(__file__).parent
RAIDERS, ENDGAME = HERE / "raiders.py", f"{HERE / 'scenarios.py'}:endgame"


def chance_of_pig(mine, theirs, goal=100):
    """That the mover wins, when both hold at 20 or at the goal."""

    @cache
    def turn(need, pot=0):
        if pot >= min(20, need):
            return {pot: 1.0}
        outcomes = {0: 1 / 6}
        for roll in range(2, 7):
            for gain, chance in turn(need, pot + roll).items():
                outcomes[gain] = outcomes.get(gain, 0) + chance / 6
        return outcomes

    @cache
    def wins(mine, theirs):
        def scoring(own, other):
            gains = turn(goal - own)
            sure = sum(
                p * (1 if own + n >= goal else 1 - wins(other, own + n)) for n, p in gains.items() if n
            )
            return sure, gains[0]

        (my_gain, my_bust), (their_gain, their_bust) = scoring(mine, theirs), scoring(theirs, mine)
        return (my_gain + my_bust * (1 - their_gain - their_bust)) / (1 - my_bust * their_bust)

    return wins(mine, theirs)


def covers(result, metric, truth):
    value, low, high = result.metrics.loc[metric, ["value", "low", "high"]]
    return abs(value - truth) <= (high - low)


def position_before(turn, index=3):
    game = Playthrough(plan("pig", seed=7), index)
    while game.state.turn + 1 < turn:
        game.legal()
        game.make(game.choose())
    return game.state


def test_a_function_makes_the_position():
    result = sim.run("pig", start=ENDGAME, games=50_000, seed=1, metrics="*")
    assert covers(result, "win.seat1", chance_of_pig(90, 96))
    assert result.metrics.loc["turns.p05", "value"] == 21
    assert result.metrics.loc["leader_wins.at50", "value"] == result.metrics.loc["win.seat2", "value"]
    assert result.findings[0].text.startswith("From this position, seat 1 is ahead")


@pytest.mark.parametrize("start", [ENDGAME, "3@13"])
def test_win_chances_from_a_position_match_solve(start):
    exact = sim.solve("pig", strategies="hold", start=start, seed=7).metrics["value"]
    state = sim.start("pig", start=start, seed=7).state
    assert state.seat == 0 and exact["win.seat1"] == pytest.approx(chance_of_pig(*state.banked), abs=1e-6)
    played = sim.run("pig", start=start, seed=7, games=50_000)
    assert all(covers(played, metric, exact[metric]) for metric in ("win.seat1", "turns.mean"))


def test_a_turn_of_a_game_is_the_position_whatever_a_study_changes(simulate):
    state = position_before(9)
    assert state.seat == 0 and min(state.banked) > 0
    swept = sim.sweep(
        "pig", vary={"goal": [100, 120]}, start="3@9", seed=7, games=50_000, metrics="win.seat1"
    )
    for goal, row in zip((100, 120), swept.rows.itertuples(), strict=True):
        assert abs(row.value - chance_of_pig(*state.banked, goal)) <= row.high - row.low
    assert "--start 3@9 " in swept.command
    changed = Planner("pig", {"start": "3@9", "seed": 7}).plan({"goal": 120, "player1.at": 5})
    assert changed.start_flag == "3@9,players=2,seed=7"
    frames = json.loads(simulate(f"{changed.replay_command(0)} --format json").out)["frames"]
    assert f"banked: {list(state.banked)}" in frames[0]["text"] and frames[1]["turn"] == 9


def test_best_play_from_a_position_names_its_moves():
    position = sim.start("tic_tac_toe", start="0@4", seed=1)
    solved = sim.solve("tic_tac_toe", start="0@4", seed=1)
    assert [opening.move for opening in solved.facts.openings] == position.names


@pytest.mark.parametrize("start", ["under_siege", "2@5"])
def test_a_game_that_asks_and_has_objects_starts_alike_both_ways(start):
    compiled, plain = (sim.run(RAIDERS, start=start, games=30, seed=4, jit=jit) for jit in (True, False))
    assert compiled.rows.equals(plain.rows)
    if start == "under_siege":
        assert compiled.metrics.loc["win.seat3", "value"] == compiled.metrics.loc["turns.max", "value"] == 1


def test_what_the_mover_cannot_see_is_dealt_again():
    states = [sim.start(RAIDERS, start="2@5", seed=4, index=index, jit=False).state for index in range(12)]
    mover = states[0].seat
    assert len({(state.seat, state.turn, state.coins[mover], str(state.forts)) for state in states}) == 1
    assert len({tuple(state.coins) for state in states}) > 1


def test_a_folder_keeps_the_function_and_is_known_by_it(simulate, monkeypatch):
    shutil.copy(HERE / "scenarios.py", ".")
    line = "pig --games 500 --seed 1 --out saved --start scenarios.py:endgame"
    first = simulate(f"{line} --format csv")
    assert simulate("pig --games 900 --seed 1 --out saved").status == 2
    command = sim.load("saved").command
    monkeypatch.chdir("saved")
    assert "sources/scenarios.py:endgame" in command and simulate(f"{command} --format csv").out == first.out


def test_a_person_plays_from_a_position(capsys):
    sim.play("pig", start=ENDGAME, seed=1, ask=lambda prompt: "q")
    assert "Turn 21. Your move, seat 1.\nbanked: [90, 96]" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (
            "raiders --start bannerless",
            "--start bannerless makes a position that breaks the game's invariant",
        ),
        ("raiders --start scenarios.py:seldom_broken --seed 1", "each fort flies one banner"),
        ("raiders --start under_seige", "no function 'under_seige'. Did you mean 'under_siege'?"),
        ("raiders --start held", "held must be `def held(state, rules, dice):`"),
        ("pig --start scenarios.py", "as in scenarios.py:endgame"),
        ("pig --start 3@900 --seed 7", "never reached turn 900. It ended in turn"),
        ("pig --start 3@9", "needs the --seed"),
        ("pig --start 3", "Write INDEX@TURN"),
        ("pig --start 3@0 --seed 7", "--start's turn"),
        ("pig --start 3@9,sead=7", "Did you mean 'seed'?"),
        ("pig --start 3@9,seed=7 --players 3", "a position of 2 players, not 3"),
    ],
)
def test_a_bad_start_is_named(simulate, flags, complaint):
    shutil.copy(HERE / "scenarios.py", ".")
    ran = simulate(flags.replace("raiders", shlex.quote(str(RAIDERS))))
    assert ran.status == 2 and complaint in ran.err
