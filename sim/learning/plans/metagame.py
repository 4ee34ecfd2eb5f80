"""The game of choosing a plan: its table, its equilibrium and the verdict on it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from sim.results.estimate import Estimate

DOMINANT, SEVERAL, CIRCLE = "dominant", "several", "circle"
_DIGITS = 6  # Shares are rounded, so that no choice turns on the last bits of a linear solver's answer.
_DRAWS = 200
_SLACK = 10.0**-_DIGITS


@dataclass(frozen=True)
class Metagame:
    # `edges[one][other]` is how much better `one` does than `other`, alone at a table of `other`.
    edges: Sequence[Sequence[Estimate]]
    margin: float  # An edge that is smaller than this would not decide a person's choice of plan.

    @property
    def plans(self) -> range:
        return range(len(self.edges))

    @cached_property
    def shares(self) -> list[float]:
        """A symmetric Nash equilibrium, found by support enumeration. An edge that is not sure counts as 0.

        Where there are several, it is their average if that is one too, as it always is for two players.
        """
        return _equilibrium(
            np.array([[edge.value * edge.excludes_zero for edge in row] for row in self.edges])
        )

    @cached_property
    def likely_shares(self) -> list[Estimate]:
        """Each share, with its range as the edges vary within theirs, by a parametric bootstrap."""
        values, doubts = (
            np.array([[getattr(edge, part) for edge in row] for row in self.edges])
            for part in ("value", "margin")
        )
        # Two players' edges are one figure seen from both sides.
        is_mirrored, dice, mixes = np.allclose(values, -values.T), np.random.RandomState(0), []
        for _ in range(_DRAWS):
            noise = dice.standard_normal(values.shape) * doubts / 2
            mixes.append(_equilibrium(values + (np.triu(noise) - np.triu(noise).T if is_mirrored else noise)))
        lows, highs = np.quantile(mixes, [0.025, 0.975], axis=0).round(_DIGITS).tolist()
        return [
            Estimate(share, min(low, share), max(high, share))
            for share, low, high in zip(self.shares, lows, highs, strict=True)
        ]

    def against_the_mix(self, plan: int) -> float:
        """How much better the plan does than the mix itself, against the mix."""
        own = [self._mixed([edge.value for edge in row]) for row in self.edges]
        return own[plan] - self._mixed(own)

    def _mixed(self, values: Sequence[float]) -> float:
        return math.fsum(share * value for share, value in zip(self.shares, values, strict=True))

    @cached_property
    def viable(self) -> list[int]:
        return [
            plan for plan in self.plans if self.against_the_mix(plan) >= -self.margin or self.shares[plan]
        ]

    @cached_property
    def count_viable(self) -> Estimate:
        """How many are viable, from those that surely are to those that may be. The best always is."""
        doubts = [self._mixed([edge.margin for edge in row]) for row in self.edges]
        room = [self.against_the_mix(plan) + self.margin for plan in self.plans]
        surely = sum(room[plan] >= doubts[plan] for plan in self.viable)
        maybe = sum(plan in self.viable or room[plan] >= -doubts[plan] for plan in self.plans)
        return Estimate(len(self.viable), max(surely, 1), maybe)

    @property
    def is_settled(self) -> bool:
        """Whether more games would give the same verdict."""
        return bool(self.circle) or self.count_viable.low > 1 or self.count_viable.high == 1

    def beats(self, one: int, other: int) -> bool:
        """Whether it does better both as the odd one out and as the table, surely and by the margin."""
        ahead, behind = self.edges[one][other], self.edges[other][one]
        return ahead.low > 0 > behind.high and ahead.value >= self.margin

    @cached_property
    def circle(self) -> tuple[int, ...]:
        """The shortest ring of viable plans in which each beats the next, if there is one."""
        rings = (ring for size in range(3, len(self.viable) + 1) for ring in permutations(self.viable, size))
        return next((ring for ring in rings if all(map(self.beats, ring, (*ring[1:], ring[0])))), ())

    @property
    def verdict(self) -> str:
        return CIRCLE if self.circle else SEVERAL if len(self.viable) > 1 else DOMINANT


def _equilibrium(payoffs: np.ndarray) -> list[float]:
    payoffs = payoffs / max(float(np.abs(payoffs).max()), _SLACK)
    mixes = list(_equilibria(payoffs))
    average = np.mean(mixes, axis=0)
    return np.round(average if _is_equilibrium(payoffs, average) else mixes[-1], _DIGITS).tolist()


def _equilibria(payoffs: np.ndarray) -> Iterator[np.ndarray]:
    """Each mix under which the plans that it uses do equally well, and no other does better. Small first."""
    count = len(payoffs)
    for size in range(1, count + 1):
        for support in combinations(range(count), size):
            # With ties, a plan outside the support may be one of those that must do equally well.
            for level in combinations(range(count), size):
                system = np.block(
                    [[payoffs[np.ix_(level, support)], -np.ones((size, 1))], [np.ones(size), 0]]
                )
                if abs(np.linalg.det(system)) > _SLACK**2:
                    mix = np.zeros(count)
                    mix[list(support)] = np.linalg.solve(system, [*[0] * size, 1])[:-1]
                    if mix[list(support)].min() > _SLACK and _is_equilibrium(payoffs, mix):
                        yield mix
                        break


def _is_equilibrium(payoffs: np.ndarray, mix: np.ndarray) -> bool:
    return bool((payoffs @ mix).max() <= mix @ payoffs @ mix + _SLACK)
