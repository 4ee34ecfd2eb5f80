"""The points of a sweep. There may be 10,000, so only the few that a finding may quote keep their tallies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.results.metrics import SEAT_KINDS, WIN_KINDS
from sim.stats.recounts import telling_twins
from sim.stats.sample import Sample
from sim.studies.shared.effects import band_of, unfinished_share
from sim.text.values import Value

SWAYED = (*WIN_KINDS, *SEAT_KINDS)  # The kinds of metric that unfinished games distort.


class PackedEstimates(Mapping[str, Estimate]):
    """Estimates by metric, held in one small array."""

    def __init__(self, estimates: Mapping[str, Estimate]) -> None:
        self._places, self._numbers = _places(tuple(estimates)), np.array(list(estimates.values()), float)

    def __getitem__(self, metric: str) -> Estimate:
        return Estimate(*self._numbers[self._places[metric]].tolist())

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


@cache
def _places(metrics: tuple[str, ...]) -> dict[str, int]:
    return {metric: place for place, metric in enumerate(metrics)}


@dataclass(eq=False)
class SweepPoint:
    changes: Mapping[str, Value]
    experiment: Experiment
    games: int
    is_contested: bool
    is_mixed: bool
    unfinished: Estimate
    estimates: Mapping[str, Estimate]


class SweepPoints(list[SweepPoint]):
    def __init__(self) -> None:
        self._ends: dict[tuple[str, int, int], tuple[float, SweepPoint, Sample]] = {}
        self.recounted: dict[str, None] = {}  # The twins that are news at some point, in their order.

    def add(
        self,
        changes: Mapping[str, Value],
        experiment: Experiment,
        sample: Sample,
        estimates: Mapping[str, Estimate],
    ) -> None:
        stuck = unfinished_share(sample)
        self.recounted |= dict.fromkeys(telling_twins(sample))
        self.append(
            SweepPoint(
                changes,
                experiment,
                sample.games,
                sample.contested,
                sample.mixed,
                stuck,
                PackedEstimates(estimates),
            )
        )
        for metric, estimate in estimates.items():
            # A finding on fairness may leave out whole bands of points, so each band keeps its own ends.
            is_twin = metric not in sample.metrics
            band = band_of(stuck) if is_twin or sample.metrics[metric].kind in SWAYED else 0
            for sign in (-1, 1) if estimate.margin >= 0 else ():
                key = metric, sign, band
                if key not in self._ends or sign * estimate.value > self._ends[key][0]:
                    self._ends[key] = sign * estimate.value, self[-1], sample

    def sample_at(self, point: SweepPoint) -> Sample:
        """The sample of a point. One is kept only where some metric is first at its lowest or highest."""
        return next(sample for _, end, sample in self._ends.values() if end is point)
