"""What `solve` says, saves and refuses."""

import json
import re
import shlex

import pytest
from pytest import approx

import sim
from sim.engine.experiment import plan
from sim.solving.counters import reads_of
from sim.solving.sampling import surely_exceeds
from tests.solving.conftest import AWKWARD, BOX, GOOSE, LEDUC, NIM, SKIRMISH, run, said, values


def test_it_says_who_can_force_a_win_and_how():
    result = sim.solve(NIM)
    assert said(result).startswith(
        "Seat 1 can force a win, but only by opening with take.0.2. This is proved, over all 232 positions."
    )
    answer = json.loads(result.to_json())
    assert [opening["move"] for opening in answer["openings"] if opening["value"] == 1] == ["take.0.2"]
    assert (len(answer["openings"]), answer["findings"][0]["basis"]) == (12, "proved")
    assert answer["metrics"]["win.seat1"] == approx({"value": 1, "low": 1, "high": 1})
    game = sim.replay(NIM, line=result.findings[0].invocation.words[-1]).about
    assert "take.0.2" in game["frames"][1]["caption"] and game["ending"].startswith("Seat 1 wins")


def test_an_equilibrium_is_never_called_exact():
    result = sim.solve("kuhn_poker", precision=0.01)
    low, high = result.metrics.loc["score.seat1", ["low", "high"]]
    assert low < -1 / 18 < high and 1e-4 < high - low < 0.02
    assert "approximate" in said(result) and not re.search("exact|proved", result.to_text())


def test_it_is_saved_and_drawn_with_the_way_to_its_deadlock(simulate, tmp_path):
    done = simulate(f"solve {shlex.quote(GOOSE)} --out saved --report page.html")
    assert done.status == 0 and "22.639% of games" in done.out
    saved = sim.load(tmp_path / "saved")
    assert values(saved) == values(sim.solve(GOOSE)) and saved.facts.stuck == "sometimes"
    assert (saved.findings[0].basis, saved.replays[0]["turns"]) == ("proved", 5)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "The shortest way to a deadlock" in page and "95%" not in re.sub(
        r"(?s)<(style|script)>.*?</\1>", "", page
    )
    replay = simulate(re.search(r"simulate replay .*", done.out)[0])
    assert "Deadlock: after 5 turns" in replay.out


def test_the_csv_is_tidy_and_the_openings_have_a_chart():
    result = sim.solve(NIM, metrics="win.seat*")
    assert result.to_csv().splitlines()[:2] == [
        "game,players,positions,exact,metric,value,low,high",
        "nim,2,232,true,win.seat1,1.0,0.999999999999,1.0",
    ]
    assert "openings" in result.figures()


@pytest.mark.parametrize("game", [NIM, SKIRMISH, LEDUC, BOX])
def test_perfect_plays_a_run_as_the_solution_says(game):
    exact = values(sim.solve(game, strategies=["perfect", "random"]))
    sampled = run(game, "perfect", "random", games=20_000).metrics
    for name in ("win.player1", "end.deadlock", "turns.mean"):
        value, low, high = sampled.loc[name]
        assert abs(value - exact[name]) <= high - low


def test_perfect_takes_a_win_that_it_passed_over_by_mistake():
    assert values(run("pig", "perfect:mistakes=0.6", rules={"goal": 10}, games=5000))["end.win"] == 1


def test_objects_make_one_position_wherever_they_lie():
    assert sim.solve(SKIRMISH).about["positions"] == 46


def test_a_limit_of_turns_is_applied_as_in_a_run():
    figures = values(sim.solve(AWKWARD, strategies="random", max_turns=5))
    assert (figures["win.seat1"], figures["end.timeout"]) == approx((1 / 8, 7 / 8))


def test_rules_that_read_the_turn_are_solved_with_it():
    assert sim.solve(AWKWARD).facts.forced_winner == 1
    assert sim.solve(AWKWARD, rules={"twist": "curfew"}).facts.forced_winner == 2


def test_a_loop_that_rolls_again_is_summed():
    figures = values(sim.solve(AWKWARD, players=1, rules={"twist": "reroll"}))
    assert figures["turns.mean"] == approx(6)


def test_players_who_will_not_finish_are_not_a_deadlock():
    result = sim.solve(AWKWARD, strategies="idle")
    assert (values(result)["end.timeout"], result.facts.stuck) == (1, "unknown")
    assert values(run(AWKWARD, "idle", games=3))["end.timeout"] == 1


@pytest.mark.parametrize(
    ("settings", "line"),
    [({"rules": {"twist": "bug"}}, "# The bug."), ({"strategies": "clumsy"}, "strategy's bug.")],
)
def test_a_failure_is_told_at_the_authors_line(settings, line):
    with open(AWKWARD, encoding="utf-8") as file:
        number = next(number for number, text in enumerate(file, 1) if line in text)
    with pytest.raises(sim.GameError, match=rf"(?s)awkward.py, line {number}.*--line"):
        sim.solve(AWKWARD, **settings)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("connect_four --max-positions 20k", r"more than 20,000 positions.*GB.*simulate run connect_four"),
        ("pig --players 3", r"no one best play among 3 rivals.*simulate solve pig --players 3 -s random"),
        (f"{shlex.quote(AWKWARD)} --set twist=fraction", r"dice\.fraction\(\).*simulate run"),
        (f"{shlex.quote(AWKWARD)} --set twist=shuffle", "A shuffle of more than ten cards"),
        ("tic_tac_toe -s mcts", "mcts chooses by imagining.*simulate run tic_tac_toe --players 2 -s mcts"),
        ("pig -s hold --against hold", "Leave out -s"),
        ("pig --players 1 --against hold", "needs a second player"),
        ("pig --max-positions many", "--max-positions must be a whole number"),
        ("pig --metric turns.median", "no metric 'turns.median'"),
    ],
)
def test_what_cannot_be_solved_is_refused_with_a_way_out(simulate, words, cause):
    done = simulate(f"solve {words}")
    assert (done.status, done.out) == (2, "") and re.search(f"(?s){cause}", done.err)


def test_perfect_is_refused_where_there_is_no_solution():
    with pytest.raises(sim.BadInput, match="perfect cannot play, because there is no one best play"):
        run("pig", "perfect", players=3, games=10)


@pytest.mark.parametrize("line", ["", "x", "0,0.9.9", "0,0.1", "0,0.1.1.1", "0.4"])
def test_a_line_that_does_not_fit_is_refused(line):
    with pytest.raises(sim.BadInput, match="--line"):
        sim.replay(GOOSE, line=line)


def test_a_review_does_not_call_the_only_winning_opening_dead(tmp_path):
    (tmp_path / "bots.py").write_text("def last(state, rules, legal, dice):\n    return legal[-1]\n")
    review = sim.review(NIM, strategies=f"{tmp_path / 'bots.py'}:last", games=3000, seed=1, threads=1)
    moves = review.chapters["moves"].judgements
    assert any(one.name == "take.0.2" and one.kind == "dead moves" for one in moves)
    assert not [concern for concern in review.about["concerns"] if concern["kind"] == "dead moves"]
    assert "best play cannot do without" in said(review)


def test_a_sample_shows_only_a_size_that_the_game_has():
    def exceeds(positions, **rules):
        experiment = plan("connect_four", seed=0, rules=rules)
        return surely_exceeds(positions, experiment, reads_of(experiment.game), 0, 1_000_000)

    assert exceeds(1_000_000) and not exceeds(161_029, columns=4, rows=4)


def test_each_players_score_is_given_though_the_game_is_played_to_win():
    solved = sim.solve("pig", rules={"goal": 12}, strategies=["hold:at=4", "hold"], fixed_seats=True)
    scores = solved.metrics.value
    assert (scores["score.player1"], scores["score.player2"]) == (
        scores["score.seat1"],
        scores["score.seat2"],
    )
    assert "Left out" not in solved.to_text()
