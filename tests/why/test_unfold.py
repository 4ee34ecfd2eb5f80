"""`unfold`, against a game whose every figure can be worked out."""

import pytest

import sim
from sim.engine.experiment import plan
from sim.observers.curves import turns_noted
from sim.observers.deals import Deals
from sim.observers.finals import bin_of, value_of
from sim.runner.job import Job
from sim.studies.unfold.figures import DEAL, figures_of
from tests.studies.games import covers, untimed
from tests.why.conftest import RELAY, warnings_of


@pytest.fixture(scope="module")
def relay():
    return sim.unfold(RELAY, games=4000, seed=1)


def curve(result, metric):
    return result.tables["curves"].query("metric == @metric").set_index("at")


def test_short_games_keep_their_final_values_in_a_curve(relay):
    # A winner has 1 coin after three turns. Half of the games end there, and the rest go on to 4 coins.
    for turn, truth in {0: 0.25, 2: 1.25, 3: 6.25, 5: 6.75, 9: 12.75}.items():
        row = curve(relay, "curve.score.winner").loc[turn]
        assert row["low"] <= truth <= row["high"]
    going = curve(relay, "curve.playing")["value"]
    assert (going[2], going[9]) == (1, 0)
    assert going[3] == going[8] == pytest.approx(0.5, abs=0.03)
    assert curve(relay, "curve.score.winner")["value"][9] == relay.metrics.loc["score.winner", "value"]


@pytest.mark.parametrize(
    ("metric", "truth"),
    {
        "points.prize.winner": 10,
        "points.other.winner": 2.75,
        "points.prize.seat1": 5,
        "score.seat3": 1.25,
        "track.debt.loser": -1000.5 * 1.75,
        "pass.seat2": 2.5,
        "pass.seat1": 0,
        "decisions.per_turn": 1,
        "wait.turns": 1,
        "wait.decisions": 1,
        "eliminated.games": 0.5,
        "eliminated.sat_out": 6 / 9,
        "deal_share": 1,
    }.items(),
)
def test_each_figure_is_exact(relay, metric, truth):
    assert covers(relay, metric, truth)
    assert relay.metrics.loc[metric, "value"] == pytest.approx(truth, rel=0.05)


def test_a_decisive_deal_and_a_long_time_out_are_flagged(relay, page_of):
    assert [each.topic for each in relay.findings[:2]] == ["deal", "waiting"]
    assert len(warnings_of(relay)) == 2
    page = page_of(relay)
    assert all(
        title in page for title in ("By turn: debt", "Where points come from", "At the end: all_coins")
    )


def test_histograms_hold_every_game(relay):
    bins = relay.tables["histograms"]
    assert bins.groupby("metric")["value"].sum().tolist() == pytest.approx([1] * 4)
    assert bins.query("metric == 'histogram.measure.all_coins' and value > 0")["at"].tolist() == [3, 9]


@pytest.mark.parametrize("value", [0, 7, -999, 0.125, -3.14e-4, 1e12, 45_600])
def test_a_bin_keeps_three_digits(value):
    assert value_of(bin_of(value)) == value


def test_turns_are_noted_past_the_longest_game_in_little_room():
    turns = turns_noted(10**6)
    assert turns[:33] == list(range(33))
    assert turns[-1] > 10**6
    assert len(turns) < 300


def test_the_deals_share_is_covered_about_95_times_in_100():
    found = []
    for seed in range(120):
        experiment = plan(RELAY, seed=seed, rules={"luck": 0.5})
        found.append(dict(figures_of(experiment))[DEAL](Job.summing(Deals(experiment)).play(0, 1000).summed))
    assert 0.9 < sum(each.low <= 0.25 <= each.high for each in found) / len(found)
    assert sum(each.value for each in found) / len(found) == pytest.approx(0.25, abs=0.01)


def test_unequal_players_are_not_taken_for_the_deal():
    result = sim.unfold("pig", strategies=["hold", "hold:at=2"], metrics="deal_share", games=3000, seed=1)
    assert covers(result, "deal_share", 0)


def test_a_folder_threads_and_plain_python_give_the_same(tmp_path):
    settings = {"rules": {"luck": 0.5}, "seed": 2}
    whole = sim.unfold(RELAY, games=40, threads=1, **settings)
    assert sim.unfold(RELAY, games=40, jit=False, **settings).rows.equals(whole.rows)
    sim.unfold(RELAY, games=15, out=tmp_path, **settings)
    assert untimed(sim.unfold(RELAY, games=40, threads=2, out=tmp_path, **settings)) == untimed(whole)


def test_a_track_that_fails_gives_its_line():
    with pytest.raises(sim.GameError, match=r"relay.py, line \d+: division by zero"):
        sim.unfold(RELAY, rules={"broken": True}, games=10)
