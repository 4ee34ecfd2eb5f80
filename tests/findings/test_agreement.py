"""Over generated figures and studies, no sentence, badge or link contradicts the figures beside it."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sim
from sim.results.estimate import Estimate
from sim.results.finding import Evidence
from sim.results.wording import figure, span
from sim.stats.deals import Mean
from sim.stats.duel import Duel
from sim.stats.intervals import wilson
from tests.findings.reader import checks, contradictions, figures
from tests.reports.conftest import DOODLE, STUDIES, study
from tests.studies.games import LOTTERY

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=250)
PIGS = ["hold", "hold:at=18", "hold:at=14", "hold:at=26", "hold:at=5", "random"]


def side(shown, line):
    return (shown.low > line) - (shown.high < line)


@seeded
@given(st.integers(1, 10**7), st.floats(0, 1), st.integers(1, 9999))
def test_a_written_share_is_on_the_same_side_of_a_line_as_the_exact_one(games, share, line):
    exact = wilson(round(share * games) / games, games)
    near = round(exact.high, 4), round(exact.low, 3), line / 10**4
    for each in filter(lambda each: 0 < each < 1, near):
        (shown,) = figures(figure(exact, lines=[each]))
        assert side(shown, round(100 * each, 10)) == exact.side_of(each)
        assert shown.low <= shown.value <= shown.high


@seeded
@given(st.integers(-9999, 9999), st.integers(1, 999), st.integers(1, 999), st.sampled_from([0.013, 1.7, 310]))
def test_a_written_change_includes_zero_only_if_the_exact_one_does(value, down, up, size):
    exact = Estimate(value / 1000, (value - down) / 1000, (value + up) / 1000).times(size)
    for text in (figure(exact, "number", True), f"0 ({span(exact, 'number', True)})"):
        assert side(*figures(text), 0) == exact.side_of(0)


@pytest.mark.parametrize("unit", ["share", "number", "turns"])
def test_the_two_figures_of_a_duel_part_only_if_its_verdict_is_sure(unit):
    chance, sure = np.random.default_rng(1), set()
    for _ in range(200):
        deals, lead, draws = chance.integers(2, 60), chance.normal(0, 0.02), chance.choice([0, 0.4])
        games = np.full(100, deals)
        decided = chance.binomial(games, 1 - draws)
        wins = chance.binomial(decided, 0.5 + lead)
        sums = (wins, decided - wins) if unit == "share" else (wins + 9 * decided, 9 * decided + deals // 2)
        duel = Duel(*(Mean.of(each, games, 100 * deals) for each in sums), unit, 0.01)
        shown = figures(duel.in_words())
        parts = shown[0].apart_from(shown[1]) if len(shown) == 2 else shown[0].low > 0
        assert parts == duel.edge.excludes_zero
        sure.add(parts)
    assert sure == {True, False}


def lottery(pick):
    """Settings that put a figure near a line as often as not."""
    rules = {"edge": pick([0, 0, 0.02, 0.05, 0.5]), "foxy": pick([0, 0.03, 0.4])}
    rules["jam"] = pick([0, 0, 0.002, 0.3, 0.995])
    return {"rules": rules, "players": pick([2, 3, 4]), "max_turns": pick([5, 99, 99, 99])}


def pigs(pick, most):
    return list(dict.fromkeys([pick(PIGS[:2]), *(pick(PIGS[2:]) for _ in range(most - 1))]))


def sweep(pick, common):
    given, name = lottery(pick), pick(["edge", "jam"])
    del given["rules"][name]
    return sim.sweep(LOTTERY, vary={name: [0, pick([0.01, 0.05]), pick([0.1, 0.99])]}, **given, **common)


def balance(pick, common):
    target = pick(["seat_gap<0.05", "win.seat1=0.3..0.36", "turns.mean<5.03", "end.deadlock<0.004"])
    vary = {"edge": [0, 0.03], "jam": [0, 0.002, 0.99]}
    rules = {"edge": pick([0.05, 0.3]), "jam": pick([0, 0.01])}
    return sim.balance(LOTTERY, vary=vary, rules=rules, targets=target, **common)


def compare(pick, common):
    changes = pick(
        [{"edge": 0.015}, {"edge": 0.2}, {"jam": 0.012}, {"jam": 0.6}, {"length": 5}, {"ink": "blue"}]
    )
    return sim.compare(LOTTERY, changes=changes, **lottery(pick), **common)


def ladder(pick, common):
    common["games"] = pick([20, 100, 300])
    return sim.tournament("pig", ladder=True, max_rollouts=4, rules={"goal": 12}, **common)


GENERATORS = {
    "run": (30, lambda pick, common: sim.run(LOTTERY, **lottery(pick), **common)),
    "players": (12, lambda pick, common: sim.run(
        "pig", strategies=pigs(pick, 3), players=pick([3, 5]), max_turns=pick([30, 50, 9999]), **common)),
    "where": (5, lambda pick, common: sim.run(LOTTERY, where="stall >= 1", **lottery(pick), **common)),
    "by": (4, lambda pick, common: sim.run(LOTTERY, by="last", **lottery(pick), **common)),
    "compare": (20, compare),
    "audit": (6, lambda pick, common: sim.audit(
        LOTTERY, threshold=pick([0.01, 0.1]), **lottery(pick), **common)),
    "sweep": (8, sweep),
    "tournament": (10, lambda pick, common: sim.tournament("pig", strategies=pigs(pick, 4), **common)),
    "ladder": (5, ladder),
    "balance": (5, balance),
    "components": (6, lambda pick, common: sim.components(DOODLE, threshold=pick([0.02, 0.05]), **common)),
    "moves": (4, lambda pick, common: sim.moves("pig", strategies=[pick(PIGS)], **common)),
    "unfold": (5, lambda pick, common: sim.unfold(LOTTERY, **lottery(pick), **common)),
}  # fmt: skip


def generated(kind, seed):
    pick = Random(f"{kind} {seed}").choice
    return GENERATORS[kind][1](
        pick, {"seed": seed, "games": pick([12, 200, 1000, 4000, 20_000]), "threads": 1}
    )


@pytest.mark.parametrize("kind", GENERATORS)
def test_generated_studies_agree_with_their_figures(kind):
    for seed in range(GENERATORS[kind][0]):
        result = generated(kind, seed)
        assert contradictions(result) == [], result.command


@pytest.mark.parametrize("name", STUDIES)
def test_every_kind_of_page_agrees_with_its_figures(name):
    assert contradictions(study(name)) == []


def test_the_reader_makes_every_kind_of_check():
    """A check that applied to no finding would pass in silence."""
    made = {complaint for name in STUDIES for complaint, *_ in checks(study(name))}
    assert made >= {
        "it is not outside", "it is not within", "it is not undecided", "they are not apart",
        "it never occurred", "the written range says otherwise", "the written ranges say otherwise",
        "the written duel says otherwise",
        "a fault is called fine", "nothing surely moves", "it links to no chart of its metric",
        "another seat is further from fair", "its command shows another game", "it is of another seat",
    }  # fmt: skip


def share(value, reach, *lines, metric="win.player1"):
    return Evidence(metric, Estimate(value, value - reach, value + reach), lines)


@pytest.mark.parametrize(
    ("text", "level", "verdict", "evidence"),
    [
        (
            "a: 51.9% (±1.5), b: 48.1% (±1.5)",
            "unsure",
            "overlapping",
            [share(0.519, 0.015), share(0.481, 0.015)],
        ),
        ("a: 33% (±1), b: 1.0% (±0.1)", "fine", "apart", [share(0.33, 0.01), share(0.01, 0.001)]),
        ("Too wide", "warning", "outside", [share(0.34, 0.02, 1 / 3)]),
        ("Rounded over its line: 34% (±1)", "unsure", "outside", [share(0.34, 0.006, 1 / 3)]),
        ("Never seen", "unsure", "occurred", [share(0, 0)]),
        ("No evidence", "warning", "described", []),
    ],
)
def test_the_reader_notices_a_contradiction(text, level, verdict, evidence):
    result = sim.run(LOTTERY, games=50, seed=1)
    result.findings = [sim.Finding(text, level, "players").on(verdict, *evidence), *result.findings]
    assert any(text in complaint for complaint in contradictions(result))
