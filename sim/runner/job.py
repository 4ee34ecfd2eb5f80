"""A job is what the runner plays in blocks: usually, some experiments on the same game indices."""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from sim.engine.experiment import Experiment
from sim.errors import GameError
from sim.observers.block import LARGEST_BLOCK, Block, Stop, play_block, prepare
from sim.results.tally import EXAMPLES, Tally

Rows = Mapping[str, np.ndarray]  # Columns, with a row for each game.
Keep = Callable[[int, int, Rows], None]  # Takes an experiment's place in its job, a first index, and rows.


class Total(Protocol):
    """What a job's blocks add up to. It must be the same wherever the blocks were cut."""

    @property
    def games(self) -> int: ...
    def __add__(self, other: Self, /) -> Self: ...
    def to_json(self) -> dict[str, Any]: ...


T = TypeVar("T", bound=Total)
T_co = TypeVar("T_co", bound=Total, covariant=True)


class Playable(Protocol[T_co]):
    """All that the runner, a cluster and a saved folder ask of a job. It must pickle."""

    @property
    def experiments(self) -> tuple[Experiment, ...]: ...
    @property
    def key(self) -> str: ...
    @property
    def stride(self) -> int: ...
    def prepare(self, compiling: Callable[[], None]) -> None: ...
    def play(self, lo: int, hi: int, stop: Stop | None = None, keep: Keep | None = None) -> T_co: ...
    def from_json(self, data: Mapping[str, Any]) -> T_co: ...


@dataclass(frozen=True)
class Difference:
    """How the games of one experiment differ from those with the same indices in another."""

    winner_changed: int
    differed: int  # In outcome or in length.
    examples: tuple[int, ...]  # The lowest indices whose outcome differs; if none does, whose length does.

    @classmethod
    def between(cls, first: Block, second: Block, lo: int) -> "Difference":
        changed = np.flatnonzero(first.outcomes != second.outcomes)
        differed = np.flatnonzero((first.outcomes != second.outcomes) | (first.turns != second.turns))
        examples = (changed if len(changed) else differed)[:EXAMPLES]
        return cls(len(changed), len(differed), tuple(lo + int(index) for index in examples))

    def __add__(self, other: "Difference") -> "Difference":
        sources = [each for each in (self, other) if each.winner_changed] or [self, other]
        examples = tuple(sorted(index for each in sources for index in each.examples)[:EXAMPLES])
        return Difference(
            self.winner_changed + other.winner_changed, self.differed + other.differed, examples
        )


@dataclass(frozen=True)
class Played:
    tallies: tuple[Tally, ...]
    differences: tuple[Difference, ...]  # Each later experiment against the first.

    @cached_property
    def games(self) -> int:
        return self.tallies[0].games

    def __add__(self, other: "Played") -> "Played":
        return Played(
            tuple(ours + theirs for ours, theirs in zip(self.tallies, other.tallies, strict=True)),
            tuple(ours + theirs for ours, theirs in zip(self.differences, other.differences, strict=True)),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "tallies": [tally.to_json() for tally in self.tallies],
            "differences": [[each.winner_changed, each.differed, each.examples] for each in self.differences],
        }


@dataclass(frozen=True)
class Job:
    """Experiments played on the same indices and put in the same groups, so that they can be paired."""

    experiments: tuple[Experiment, ...]

    @property
    def key(self) -> str:
        return digest(experiment.key for experiment in self.experiments)

    @property
    def stride(self) -> int:
        return math.lcm(*(experiment.seatings for experiment in self.experiments))

    def prepare(self, compiling: Callable[[], None]) -> None:
        for experiment in self.experiments:
            prepare(experiment, compiling)

    def play(self, lo: int, hi: int, stop: Stop | None = None, keep: Keep | None = None) -> Played:
        """Games `lo` up to `hi`. If some fail, the error is that of the lowest."""
        if hi - lo > LARGEST_BLOCK:
            return self._in_halves(lo, hi, stop, keep)
        try:
            blocks = [
                play_block(experiment, lo, hi, stride=self.stride, rows=keep is not None, stop=stop)
                for experiment in self.experiments
            ]
        except GameError:
            if len(self.experiments) > 1 and hi - lo > 1:  # Another experiment may fail in a lower game.
                self._in_halves(lo, hi, stop, None)
            raise
        for place, block in enumerate(blocks):
            if keep and block.rows is not None:
                keep(place, lo, block.rows)
        differences = tuple(Difference.between(blocks[0], block, lo) for block in blocks[1:])
        return Played(tuple(block.tally for block in blocks), differences)

    def _in_halves(self, lo: int, hi: int, stop: Stop | None, keep: Keep | None) -> Played:
        middle = (lo + hi) // 2
        return self.play(lo, middle, stop, keep) + self.play(middle, hi, stop, keep)

    def from_json(self, data: Mapping[str, Any]) -> Played:
        return Played(
            tuple(Tally.from_json(tally) for tally in data["tallies"]),
            tuple(
                Difference(changed, differed, tuple(seen)) for changed, differed, seen in data["differences"]
            ),
        )


def name_job(job: Playable) -> str:
    """A name that two jobs share only if they play the same games with the same code."""
    return digest((job.key, *(experiment.code for experiment in job.experiments)))


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]
