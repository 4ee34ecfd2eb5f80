"""Means that rest on rare games: --precision must not stop short of them, and a short run must say so."""

from pathlib import Path

import pytest

import sim

JACKPOT = Path(__file__).with_name("jackpot.py")
OUT, SPARKS = 0.002 * 1000 + 0.998 * 3.5, 0.002 * 200.5


def covered(study, truth, seeds, **settings):
    """The share of seeds whose first row holds the truth."""
    rows = [study(JACKPOT, seed=seed, threads=1, **settings).rows.iloc[0] for seed in range(seeds)]
    return sum(row.low <= truth <= row.high for row in rows) / seeds


@pytest.mark.parametrize(("metric", "truth"), [("out.mean", OUT), ("spark.per_game", SPARKS)])
def test_a_run_to_a_precision_covers_the_truth(metric, truth):
    assert covered(sim.run, truth, 200, metrics=metric, precision=0.5) >= 0.9


@pytest.mark.parametrize(
    ("study", "truth", "settings"),
    [
        (sim.sweep, OUT, {"vary": "prize=1000", "metrics": "out.mean"}),
        (sim.compare, 2, {"changes": "prize=2000", "metrics": "out.mean"}),
        (sim.audit, 2, {"players": 1, "metrics": "out.mean"}),
        (sim.tournament, OUT, {"strategies": ["random", "random:mistakes=1"], "metrics": "score.mean"}),
        (sim.balance, OUT, {"vary": "prize=999", "targets": "out.mean<99", "metrics": "out.mean"}),
    ],
)
def test_every_other_study_waits_for_the_jackpots_too(study, truth, settings):
    for seed in range(5):  # Without a jackpot, the value would be 2 too low.
        result = study(JACKPOT, seed=seed, precision=5, **settings)
        assert result.about["games"] == 20_000 and result.ok
        assert result.rows["value"][0] == pytest.approx(truth, abs=1)


def test_a_mean_that_is_still_zero_plays_on_and_says_what_it_cannot_know():
    result = sim.run(JACKPOT, rules={"odds": 0}, metrics="spark.per_game", precision=0.5, seed=1)
    assert result.about["games"] == 100_000 and result.ok
    assert "rarer than 1 game in 27,000 may not have come up" in " ".join(result.assumptions)


def test_a_share_still_stops_as_soon_as_it_is_known():
    assert sim.run("pig", precision=0.1, seed=1).about["games"] == 200


def skew_warnings(result):
    return [each.text for each in result.findings if (each.topic, each.level) == ("skew", "warning")]


def test_a_count_too_small_for_the_skew_is_warned_of_and_widens_the_long_side():
    result = sim.run(JACKPOT, games=3000, metrics="out.mean", seed=1)
    value, low, high = result.metrics.loc["out.mean"]
    assert "Too few games to trust the mean of “out”" in skew_warnings(result)[0]
    assert high - value > 1.3 * (value - low)
    assert skew_warnings(sim.compare(JACKPOT, changes="prize=2000", games=3000, seed=1))
    assert not skew_warnings(sim.run(JACKPOT, games=100_000, seed=1))
    assert not skew_warnings(sim.run("pig", games=1000, seed=1))


def test_a_run_too_short_to_have_seen_a_jackpot_says_so():
    result = sim.run(JACKPOT, games=200, seed=2)
    assert result.metrics.loc["out.mean", "high"] < OUT
    assert "rarer than 1 game in 54 may not have come up" in " ".join(result.assumptions)


@pytest.mark.parametrize("odds", [0, 0.002, 0.5, 1])
@pytest.mark.parametrize("games", [2, 7, 1000])
def test_a_true_or_false_measure_stays_within_0_and_1(odds, games):
    settings = {"rules": {"odds": odds}, "games": games, "metrics": "*lucky.mean", "seed": 1}
    rows = sim.run(JACKPOT, **settings).rows
    assert (
        len(rows) == 2 and (rows.low >= 0).all() and (rows.high <= 1).all() and (rows.low < rows.high).all()
    )
    changes = sim.compare(JACKPOT, changes="prize=1", **settings).rows
    assert (changes.low >= -1).all() and (changes.high <= 1).all()
