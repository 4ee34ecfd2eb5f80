"""One point of a sweep."""

from collections.abc import Mapping
from dataclasses import dataclass

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.stats.sample import Sample
from sim.values import Value


@dataclass
class Point:
    changes: Mapping[str, Value]
    experiment: Experiment
    sample: Sample
    estimates: Mapping[str, Estimate]
