"""What a job's blocks add up to. A total is the same wherever the blocks were cut."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any

import numpy as np

from sim.engine.labels import Name
from sim.observers.block import Block
from sim.observers.statistic import Statistic
from sim.results.tally import ENDINGS, EXAMPLES, GROUPS, Tally
from sim.text.commands import NO_COMMAND, Command


@dataclass(frozen=True, eq=False)
class Sums:
    """The columns of some statistics, added up over the games of one experiment."""

    columns: Mapping[str, np.ndarray]  # Of whole numbers, by group first. `endings` is always among them.
    examples: Mapping[str, int]  # The lowest index with each ending.
    named: Mapping[Name, np.ndarray] = field(default_factory=dict)  # In the order of their names.

    def __getitem__(self, column: str) -> np.ndarray:
        return self.columns[column]

    @property
    def games(self) -> int:
        return int(self["endings"].sum())

    @property
    def games_by_group(self) -> np.ndarray:
        return self["endings"].sum(axis=1)

    def __add__(self, other: "Sums") -> "Sums":
        lowest_last = sorted([*self.examples.items(), *other.examples.items()], reverse=True)
        columns = {name: _sum(self[name], other[name]) for name in self.columns}
        return Sums(columns, dict(lowest_last), sum_by_name([*self.named.items(), *other.named.items()]))

    def to_json(self) -> dict[str, Any]:
        sums = [column.ravel().tolist() for column in self.columns.values()]
        named = [[name, array.shape, array.ravel().tolist()] for name, array in self.named.items()]
        examples = dict(sorted(self.examples.items()))
        return {"sums": sums, "examples": examples} | ({"named": named} if named else {})

    @classmethod
    def from_json(cls, data: Mapping[str, Any], statistics: Iterable[Statistic]) -> "Sums":
        sizes = {name: sizes for statistic in statistics for name, sizes in statistic.columns.items()}
        columns = {
            name: _array(sums).reshape(GROUPS, *sizes[name])
            for name, sums in zip(sizes, data["sums"], strict=True)
        }
        named = {tuple(name): _array(sums).reshape(shape) for name, shape, sums in data.get("named", ())}
        return cls(columns, dict(data["examples"]), named)


def _sum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The sum, in Python's own integers once 64 bits might not hold it."""
    if first.dtype != object and max(abs(first).max(initial=0), abs(second).max(initial=0)) >= 2**62:
        first = first.astype(object)
    return first + second


def _array(numbers: Any) -> np.ndarray:
    try:
        return np.asarray(numbers, np.int64)
    except OverflowError:
        return np.asarray(numbers, object)


def sum_by_name(parts: Iterable[tuple[Name, np.ndarray]]) -> dict[Name, np.ndarray]:
    totals: dict[Name, np.ndarray] = {}
    for name, sums in parts:
        totals[name] = _sum(totals[name], sums) if name in totals else sums
    return {name: totals[name] for name in sorted(totals)}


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
        sources = [side for side in (self, other) if side.winner_changed] or [self, other]
        examples = tuple(sorted(index for side in sources for index in side.examples)[:EXAMPLES])
        return Difference(
            self.winner_changed + other.winner_changed, self.differed + other.differed, examples
        )


@dataclass(frozen=True)
class Failure:
    """Why a strategy cannot play under a ban, and the command that shows it."""

    problem: str
    command: Command = NO_COMMAND


@dataclass(frozen=True)
class Total:
    """A job with statistics has `sums`, and any other has `tallies`. Either has an item per experiment."""

    games: int
    tallies: tuple[Tally, ...] = ()
    differences: tuple[Difference, ...] = ()  # These compare each later experiment with the first.
    sums: tuple[Sums | Failure, ...] = ()
    matching: Tally | None = None  # The games that meet the job's condition, if any do.
    matches: tuple[int, ...] = ()  # The lowest indices of those games.

    @property
    def summed(self) -> Sums:
        """The sums of the first experiment. A failure in that one is raised, and so is never kept."""
        assert isinstance(self.sums[0], Sums)
        return self.sums[0]

    @property
    def has_timeouts(self) -> bool:
        sums = [part for part in self.sums if isinstance(part, Sums)]
        return any(tally.total("end.timeout") for tally in self.tallies) or any(
            part["endings"][:, ENDINGS.index("timeout")].any() for part in sums
        )

    def __add__(self, other: "Total") -> "Total":
        ours, theirs = self.matching, other.matching
        return Total(
            self.games + other.games,
            tuple(map(operator.add, self.tallies, other.tallies)),
            tuple(map(operator.add, self.differences, other.differences)),
            tuple(map(_sum_or_first_failure, self.sums, other.sums)),
            ours + theirs if ours and theirs else ours or theirs,
            tuple(sorted(self.matches + other.matches)[:EXAMPLES]),
        )

    def to_json(self) -> dict[str, Any]:
        """As a checkpoint of format 1 holds it."""
        if len(self.sums) == 1:
            return self.summed.to_json()
        if self.sums:
            return {
                "parts": [
                    part.problem if isinstance(part, Failure) else part.to_json() for part in self.sums
                ],
                "commands": [part.command.words if isinstance(part, Failure) else () for part in self.sums],
            }
        return {
            "tallies": [tally.to_json() for tally in (*self.tallies, self.matching) if tally],
            "differences": [astuple(difference) for difference in self.differences],
            "examples": self.matches,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], experiments: int, statistics: Sequence[Statistic]) -> "Total":
        if "tallies" not in data:
            parts = data.get("parts", [data])
            commands = data.get("commands") or [()] * len(parts)  # Releases up to 0.2.0 saved none.
            free, *banned = (
                Failure(part, Command(tuple(words)))
                if isinstance(part, str)
                else Sums.from_json(part, statistics)
                for part, words in zip(parts, commands, strict=True)
            )
            if isinstance(free, Failure):
                raise ValueError("the first experiment has no sums")
            return cls(free.games, sums=(free, *banned))
        tallies = tuple(map(Tally.from_json, data["tallies"]))
        differences = tuple(
            Difference(changed, differed, tuple(seen))
            for changed, differed, seen in data.get("differences", ())
        )
        matching = next(iter(tallies[experiments:]), None)
        return cls(
            tallies[0].games,
            tallies[:experiments],
            differences,
            (),
            matching,
            tuple(data.get("examples", ())),
        )


def _sum_or_first_failure(ours: Sums | Failure, theirs: Sums | Failure) -> Sums | Failure:
    return ours if isinstance(ours, Failure) else theirs if isinstance(theirs, Failure) else ours + theirs
