"""A job that counts all of an experiment's games, and apart from them those that meet a condition."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sim.engine.experiment import Experiment
from sim.observers.block import LARGEST_BLOCK, Stop, observe, prepare
from sim.observers.condition import MatchingCounts, Steps
from sim.observers.tallying import StandardCounts
from sim.results.tally import EXAMPLES, Tally
from sim.runner.job import Keep, digest


@dataclass(frozen=True)
class Matched:
    every: Tally
    matching: Tally | None
    examples: tuple[int, ...]  # The lowest indices that match.

    @property
    def games(self) -> int:
        return self.every.games

    def __add__(self, other: "Matched") -> "Matched":
        ours, theirs = self.matching, other.matching
        examples = tuple(sorted(self.examples + other.examples)[:EXAMPLES])
        return Matched(
            self.every + other.every, ours + theirs if ours and theirs else ours or theirs, examples
        )

    def to_json(self) -> dict[str, Any]:
        tallies = [each.to_json() for each in (self.every, self.matching) if each]
        return {"tallies": tallies, "examples": list(self.examples)}


class MatchingJob:
    def __init__(self, experiment: Experiment, steps: Steps) -> None:
        self.experiment, self.stride, self._matching = (
            experiment,
            experiment.seatings,
            MatchingCounts(experiment, steps),
        )
        self.experiments: tuple[Experiment, ...] = (experiment,)

    @property
    def key(self) -> str:
        return digest(["where", repr(self._matching.steps), self.experiment.key])

    def prepare(self, compiling: Callable[[], None]) -> None:
        prepare(self.experiment, compiling, [StandardCounts(self.experiment), self._matching])

    def play(self, lo: int, hi: int, stop: Stop | None = None, keep: Keep | None = None) -> Matched:
        if hi - lo > LARGEST_BLOCK:
            return self.play(lo, (lo + hi) // 2, stop, keep) + self.play((lo + hi) // 2, hi, stop, keep)
        counts, games = StandardCounts(self.experiment, keep is not None), range(lo, hi)
        every, matching = observe(self.experiment, [counts, self._matching], games, self.stride, stop)
        if keep:
            keep(0, lo, counts.rows(every, games))
        examples = tuple(self._matching.indices(matching)[:EXAMPLES])
        return Matched(counts.tally(every, games), self._matching.tally(matching), examples)

    def from_json(self, data: Mapping[str, Any]) -> Matched:
        every, *matching = map(Tally.from_json, data["tallies"])
        return Matched(every, matching[0] if matching else None, tuple(data["examples"]))
