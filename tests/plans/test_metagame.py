"""The equilibrium and the verdict, on tables whose answers are known or come from a linear program."""

import numpy as np
import pytest
from scipy.optimize import linprog

from sim.learning.plans.metagame import Metagame
from sim.results.estimate import Estimate


def metagame(edges, doubt=0.01):
    return Metagame(
        [
            [
                Estimate(edge, edge - doubt * (one != other), edge + doubt * (one != other))
                for other, edge in enumerate(row)
            ]
            for one, row in enumerate(edges)
        ],
        margin=0.1,
    )


@pytest.mark.parametrize(
    ("edges", "verdict", "shares"),
    [
        ([[0]], "dominant", [1]),
        ([[0, 0.4], [-0.4, 0]], "dominant", [1, 0]),
        ([[0, 0.05], [-0.05, 0]], "several", [1, 0]),
        ([[0, 0.005], [-0.005, 0]], "several", [0.5, 0.5]),
        ([[0, 0.2, -0.4], [-0.2, 0, 0.2], [0.4, -0.2, 0]], "circle", [0.25, 0.5, 0.25]),
        # A circle among plans that a fourth beats is no circle to a designer.
        (
            [[0, 0.3, -0.3, -0.3], [-0.3, 0, 0.3, -0.3], [0.3, -0.3, 0, -0.3], [0.3, 0.3, 0.3, 0]],
            "dominant",
            [0, 0, 0, 1],
        ),
        # At a larger table, each of two plans may do best when the others follow the other.
        ([[0, 0.3], [0.15, 0]], "several", [2 / 3, 1 / 3]),
    ],
)
def test_known_tables_get_their_verdicts(edges, verdict, shares):
    table = metagame(edges)
    assert table.verdict == verdict
    assert table.shares == pytest.approx(shares, abs=1e-5)
    assert all(share.low <= share.value <= share.high for share in table.likely_shares)


@pytest.mark.parametrize("seed", range(30))
def test_the_mix_is_the_one_that_a_linear_program_finds(seed):
    count = 2 + seed % 5
    upper = np.triu(np.random.default_rng(seed).uniform(-1, 1, (count, count)), 1)
    edges = upper - upper.T
    best = linprog(np.zeros(count), edges, np.zeros(count), np.ones((1, count)), [1])
    assert metagame(edges.tolist(), doubt=0).shares == pytest.approx(best.x, abs=1e-5)


def test_a_plan_near_the_line_leaves_the_verdict_unsettled():
    assert not metagame([[0, 0.11], [-0.11, 0]], doubt=0.03).is_settled
    assert metagame([[0, 0.11], [-0.11, 0]], doubt=0.03).count_viable == (1, 1, 2)
    assert metagame([[0, 0.2], [-0.2, 0]], doubt=0.03).is_settled
