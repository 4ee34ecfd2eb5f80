"""Sharing games out among candidates by successive halving. All play the same seeds, and the best play on.

Every step waits for a whole batch, whose size is fixed, so threads and clusters cannot change the search.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from more_itertools import interleave_longest, unique_everseen

from sim.results.estimate import Estimate
from sim.studies.balance.goals import Goals, Readings, narrowed
from sim.studies.balance.space import Point, Space
from sim.text.values import Value

# At each rung: the games, as a part of the confirming run's; and how many candidates, as a part of --trials.
RUNGS = ((64, 1), (16, 1), (4, 4), (1, 16))
FEWEST_GAMES, FEWEST_PLACES = 100, 4
SCREENS = 2  # Every candidate may have the first two rungs.
ENOUGH = 3  # Once this many candidates surely meet the targets, no less simple one is of interest.
MOST_FINALISTS = 5
SEARCH_ALPHA = 0.005  # Stricter than any confirming interval, since many candidates get a chance to be lucky.

# The readings of each set of changes after so many games, or why the rules forbid it.
Measure = Callable[[Sequence[Mapping[str, Value]], int], Sequence[Readings | str]]


@dataclass(eq=False)
class Candidate:
    point: Point
    changes: Mapping[str, Value]
    cost: tuple[int, float, Point]
    rung: int = -1
    games: int = 0
    readings: Readings = field(default_factory=dict)
    sure: bool = False  # Its intervals meet the targets.
    promising: bool = False  # They would with the confirming run's games, if its estimates held.
    plausible: bool = False  # Its estimates are on target, or not far off for their intervals.
    failed: bool = False  # One of its intervals is wholly off target.
    miss: float = math.inf
    loss: Estimate = field(default=Estimate(math.inf))

    @property
    def merit(self) -> tuple[int, float, tuple[int, float, Point]]:
        """The order of the candidates as things stand."""
        return (0, self.loss.value, self.cost) if self.promising else (1, self.miss, self.cost)

    def builds_on(self, other: "Candidate") -> bool:
        return self.changes.items() > other.changes.items()


class Race:
    def __init__(self, space: Space, goals: Goals, measure: Measure, games: int, trials: int) -> None:
        self.space, self.goals, self._measure, self.trials = space, goals, measure, min(trials, space.size)
        self.games = [min(games, max(FEWEST_GAMES, games // part)) for part, _ in RUNGS]
        self.places = [min(self.trials, max(FEWEST_PLACES, trials // part)) for _, part in RUNGS]
        steps = [later - earlier for earlier, later in zip([0, *self.games], self.games, strict=False)]
        self.budget = sum(places * step for places, step in zip(self.places, steps, strict=True))
        self.refused: dict[Point, str] = {}
        self.candidates: dict[Point, Candidate] = {}

    def knows(self, point: Point) -> bool:
        return point in self.candidates or point in self.refused

    def enter(self, points: Iterable[Point]) -> None:
        """Screen new candidates. One that the rules forbid uses up no trial."""
        fresh = [point for point in dict.fromkeys(points) if not self.knows(point)][: self.places[0]]
        batch = [Candidate(point, self.space.changes(point), self.space.cost(point)) for point in fresh]
        self._promote(batch, 0)
        self._promote(
            [candidate for candidate in batch if candidate.rung == 0 and self.is_open(candidate)], 1
        )

    def settle(self, part: float) -> None:
        """Give the most deserving the later rungs, up to this `part` of the places that are left."""
        for rung in range(SCREENS, len(RUNGS)):
            waiting = [candidate for candidate in self._undecided() if candidate.rung == rung - 1]
            self._promote(self._deserving(waiting)[: math.ceil(part * self.places[rung])], rung)

    def refine_misses(self) -> None:
        """With nothing in sight that meets the targets, find out which comes nearest."""
        for rung in range(1, len(RUNGS)):
            nearest = [
                candidate
                for candidate in self.ranked()[: FEWEST_PLACES * (len(RUNGS) - rung)]
                if candidate.rung == rung - 1
            ]
            self._promote(nearest[: self.places[rung]], rung)

    def ranked(self) -> list[Candidate]:
        return sorted(self.candidates.values(), key=lambda candidate: candidate.merit)

    def sure(self) -> list[Candidate]:
        """The sure candidates, best first. Without an objective, one that adds to another is left out."""
        chosen: list[Candidate] = []
        for candidate in self.ranked():
            if candidate.sure and (self.goals.objective or not any(map(candidate.builds_on, chosen))):
                chosen.append(candidate)
        return chosen

    def is_open(self, candidate: Candidate) -> bool:
        """Whether more games could change what is thought of it."""
        if candidate.failed or not self.goals.objective:
            return not (candidate.failed or candidate.sure)
        bar = min((other.loss.high for other in self.candidates.values() if other.sure), default=math.inf)
        return not candidate.loss.low > bar

    def finalists(self) -> list[Candidate]:
        """The candidates to confirm, in an order of preference that no fresh game has influenced."""
        sure = self.sure()
        ranked = sorted(self.ranked(), key=lambda candidate: -candidate.rung)
        hopeful = [
            candidate for candidate in ranked if candidate.plausible and not self._needless(candidate, sure)
        ]
        if not hopeful:
            return ranked[:1]
        if self.goals.objective:
            return list(dict.fromkeys([*hopeful[:ENOUGH], *sure[:1]]))
        known = [candidate for candidate in hopeful if candidate.sure or candidate.rung == hopeful[0].rung]
        known = _distinct(known)
        # The simplest are often the closest to a bound, so safer ones go with them.
        on_target, likely = (
            [candidate for candidate in known if candidate.miss <= 0],
            [candidate for candidate in known if candidate.promising],
        )
        safest = min(known, key=lambda candidate: candidate.miss)
        picks = [
            known[0],
            *on_target[:1],
            *likely[:1],
            *sure[:1],
            safest,
            *_best_of_each_size(known),
            *likely,
        ]
        return sorted(list(dict.fromkeys(picks))[:MOST_FINALISTS], key=lambda candidate: candidate.cost)

    def _needless(self, candidate: Candidate, sure: Sequence[Candidate]) -> bool:
        return not self.goals.objective and any(map(candidate.builds_on, sure))

    def _undecided(self) -> list[Candidate]:
        sure = self.sure()
        undecided = [
            candidate
            for candidate in self.ranked()
            if self.is_open(candidate) and not self._needless(candidate, sure)
        ]
        if self.goals.objective or len(sure) < ENOUGH:
            return undecided
        return [candidate for candidate in undecided if candidate.cost < sure[ENOUGH - 1].cost]

    def _deserving(self, waiting: Sequence[Candidate]) -> list[Candidate]:
        """Early estimates are rough, so the likeliest take turns with the simplest and the safest."""
        if self.goals.objective:
            orders = [waiting, sorted(waiting, key=lambda candidate: candidate.loss.value)]
        else:
            orders = [
                [candidate for candidate in waiting if candidate.promising],
                sorted(waiting, key=lambda candidate: (candidate.miss > 0, candidate.cost)),
                sorted(waiting, key=lambda candidate: (len(candidate.changes), candidate.miss)),
                _best_of_each_size(waiting),
            ]
        turns = list(unique_everseen(interleave_longest(*orders)))
        distinct = set(_distinct(waiting))
        return sorted(turns, key=lambda candidate: candidate not in distinct)

    def _promote(self, batch: Sequence[Candidate], rung: int) -> None:
        games = self.games[rung]
        measured = self._measure([candidate.changes for candidate in batch], games) if batch else []
        for candidate, readings in zip(batch, measured, strict=True):
            if isinstance(readings, str):
                self.refused[candidate.point] = readings
                continue
            self.places[rung] -= 1
            self.candidates[candidate.point] = candidate
            candidate.rung, candidate.games, candidate.readings = rung, games, readings
            candidate.sure, candidate.failed = self.goals.hold(readings), self.goals.fail(readings)
            candidate.miss, candidate.loss = self.goals.miss(readings), self.goals.loss(readings)
            candidate.promising = self.goals.hold(narrowed(readings, math.sqrt(games / self.games[-1])))
            candidate.plausible = not (candidate.failed or self.goals.fail(narrowed(readings, 1 / 2)))


def _distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The simplest first. One that played just as a simpler one did has added a change that does nothing."""
    simplest = sorted(candidates, key=lambda candidate: candidate.cost)
    return list(
        unique_everseen(simplest, key=lambda candidate: (candidate.games, *candidate.readings.values()))
    )


def _best_of_each_size(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The safest with one change, with two, and so on; then the next safest of each."""
    ranked = sorted(candidates, key=lambda candidate: (len(candidate.changes), candidate.miss))
    sizes = (list(same) for _, same in groupby(ranked, key=lambda candidate: len(candidate.changes)))
    return list(interleave_longest(*sizes))
