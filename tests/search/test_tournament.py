import json
import re

import pytest

import sim
from sim.studies.shared.session import Session
from tests.search.conftest import SIGNS, near


def play(game, *strategies, games=2000, **settings):
    return sim.tournament(game, strategies=strategies, games=games, seed=1, **settings)


def row(result, strategy, opponent="", metric="win.share"):
    return result.metrics.loc[strategy, opponent, metric]


def said(result):
    return " ".join(finding.text for finding in result.findings)


def test_head_to_head_shares_match_exact_ones():
    result = play(SIGNS, "paper:mistakes=0.3", "rock", "random", games=40_000)
    assert near(row(result, "paper:mistakes=0.3", "rock"), 0.8)
    assert near(row(result, "rock", "paper:mistakes=0.3"), 0.1)
    assert near(row(result, "rock", "random"), 1 / 3)
    assert near(row(result, "rock"), (0.1 + 1 / 3) / 2)
    ranked = result.rows.query("metric == 'rating'")
    assert list(ranked.strategy) == ["paper:mistakes=0.3", "random", "rock"]
    assert ranked.value.mean() == pytest.approx(1500)


@pytest.mark.parametrize(("players", "games"), [(2, 1000), (3, 1002), (4, 1002), (5, 1000)])
def test_players_who_play_alike_come_out_exactly_level_at_any_table(players, games):
    """Each deal is played in every seating, so luck and the first seat's advantage cancel."""
    result = play("pig", "hold:at=200", "hold:at=300", players=players, games=1000, rules={"goal": 20})
    assert result.about["games"] == games
    assert set(result.rows.value) == {0.5, 1500}
    assert result.findings[0].level == "unsure"


def test_a_pair_plays_the_games_that_a_run_on_the_same_deals_does():
    lineup = ["hold", "hold:at=10"]
    run = sim.run("pig", strategies=lineup, games=2000, seed=1, same_deals=True)
    assert row(play("pig", *lineup, "random"), *lineup).value == run.metrics.value["win.player1"]


def test_with_no_strategy_or_one_all_that_can_play_enter():
    result = play(SIGNS)
    assert result.about["strategies"] == ["rock", "paper", "scissors", "random"]
    assert any("mcts is left out: it needs a redeal" in each for each in result.assumptions)
    assert play(SIGNS, "paper:nerve=0.5").about["strategies"][:2] == ["paper:nerve=0.5", "rock"]


def test_a_circle_is_pointed_out():
    result = play(SIGNS, "rock", "paper", "scissors")
    assert "rock beats scissors, which beats paper, which beats rock" in result.findings[0].text
    assert "strongest" not in said(result)


def test_a_clean_sweep_still_gives_finite_ratings():
    result = play(SIGNS, "rock", "paper")
    assert "paper is the strongest" in said(result) and "understate" in said(result)
    assert result.rows.notna().all(axis=None)
    assert row(result, "rock", metric="rating").high < 1500


def test_unfinished_games_are_reported_and_can_be_replayed(simulate):
    result = play("pig", "hold", "random", max_turns=20)
    warning = result.findings[0]
    assert "hit the limit of 20 turns" in warning.text
    unfinished = int(re.match(r"[\d,]+", warning.text)[0].replace(",", ""))
    assert row(result, "hold").value + row(result, "random").value == pytest.approx(1 - unfinished / 2000)
    assert "after 20 turns" in simulate(warning.command).out


def test_poker_is_ranked_by_the_chips():
    result = play("kuhn_poker", "lookahead", "random", games=40_000)
    ours, theirs = (row(result, name, metric="score.mean").value for name in ("lookahead", "random"))
    assert ours == -theirs > 0.2 and "lookahead is the strongest" in said(result) and "scores" in said(result)


def test_in_a_cooperative_game_each_strategy_plays_by_itself():
    result = play("orchard", "emptiest", "fullest", games=40_000)
    assert near(row(result, "fullest"), 0.768497) and near(row(result, "emptiest"), 0.700769)
    assert near(row(result, "fullest", "emptiest", "win.difference"), 0.768497 - 0.700769)
    assert "fullest is the strongest" in said(result) and "rating" not in set(result.rows.metric)


def test_a_solitaire_race_is_ranked_by_speed():
    result = play("pig", "hold:at=5", "hold", players=1, games=20_000)
    assert near(row(result, "hold", metric="turns.mean"), 12.636769)
    assert said(result).startswith("hold is the strongest")


def test_the_ladder_says_where_thought_stops_paying():
    result = play("tic_tac_toe", "mcts:rollouts=64", ladder=True, max_rollouts=5000, games=600)
    ladder = result.tables["ladder"]
    assert list(ladder.rollouts) == [128, 256, 512, 1024, 2048, 4096] == list(2 * ladder.below)
    assert ladder.value.iloc[-1] == 0.5
    assert re.search(r"clearly pays up to (128|256|512) rollouts.* to 4,096 rollouts", said(result))


def test_the_ladder_says_when_it_is_too_short_or_has_too_few_games():
    assert "still pays at 32 rollouts" in said(play("tic_tac_toe", ladder=True, max_rollouts=32))
    assert "too few games" in said(play("tic_tac_toe", ladder=True, max_rollouts=4, games=6))


def test_the_ladder_finds_nothing_in_a_game_of_luck():
    assert "no clear gain" in said(play("chutes", ladder=True, max_rollouts=8, games=400))


def test_the_default_size_follows_from_the_budgets(monkeypatch):
    monkeypatch.setattr("sim.studies.tournament.study.USUAL_ROLLOUTS", 60_000)
    sizes = [
        play("kuhn_poker", f"mcts:rollouts={each}", "random", games=None).about["games"] for each in (20, 200)
    ]
    assert sizes[0] == 10 * sizes[1]


def test_a_precision_is_reached_in_every_meeting():
    result = play("pig", "hold", "hold:at=10", "hold:at=30", players=3, games=None, precision=0.01)
    shares = result.rows.query("metric == 'win.share'")
    assert result.ok and (shares.high - shares.value).max() <= 0.01 and result.about["games"] < 100_000


def test_an_interrupted_tournament_gives_only_the_meetings_that_were_played(monkeypatch):
    def play_one(session, jobs, games, whole=Session.play):
        played = whole(session, jobs[:1], games)
        session.interrupted = True
        return played + [None] * (len(jobs) - 1)

    monkeypatch.setattr(Session, "play", play_one)
    result = play(SIGNS, "rock", "paper", "scissors")
    assert result.partial and "partial" in result.to_text().lower()
    assert list(result.metrics.index) == [("rock", "paper", "win.share"), ("paper", "rock", "win.share")]


@pytest.mark.parametrize(
    "flags", ["pig --players 3 -s hold -s random", "tic_tac_toe --ladder --max-rollouts 9"]
)
def test_the_command_that_it_prints_repeats_it_and_a_folder_keeps_it(simulate, flags):
    first = json.loads(simulate(f"tournament {flags} --games 101 --format json --out saved --threads 2").out)
    again = json.loads(simulate(f"{first['command']} --format json --threads 1").out)
    assert first | {"timing": 0} == again | {"timing": 0}
    assert sim.load("saved").rows.value.tolist() == [each["value"] for each in first["rows"]]


def test_the_csv_is_tidy(simulate):
    lines = simulate(
        "tournament pig -s hold -s random --games 100 --format csv --metric win.share"
    ).out.split()
    assert lines[0] == "strategy,opponent,metric,value,low,high"
    assert [line.split(",win.share")[0] for line in lines[1:]] == [
        "hold,",
        "random,",
        "hold,random",
        "random,hold",
    ]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("pig -s hold -s hold:at=20", "entered twice"),
        ("pig -s hold -s hodl", "Did you mean 'hold'"),
        ("pig --ladder -s hold", "one search strategy"),
        ("pig --ladder -s mcts -s random", "one search strategy"),
        ("pig --ladder -s mcts:rollouts=60000", "from 1 to 50,000"),
        ("pig --ladder --max-rollouts 1", "from 2 to 100,000"),
        ("pig --max-rollouts 64", "Add --ladder"),
        ("pig --players 9", "1 to 6 players"),
        ("pig --metric win.seat1", "no metric"),
        ("pig --metric rating --precision 0.01", "Add --metric win.share"),
        (f"{SIGNS} --ladder", "needs a redeal function"),
    ],
)
def test_bad_input_gets_one_line(simulate, flags, words):
    ran = simulate(f"tournament {flags}")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1) and words in ran.err
