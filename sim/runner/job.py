"""A job is what the runner plays in blocks: some experiments, on the same game indices."""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim.engine.experiment import Experiment
from sim.errors import GameError
from sim.kit import layout
from sim.observers.block import LARGEST_BLOCK, Stop, observe, play_block, prepare
from sim.observers.condition import MatchingCounts, Steps
from sim.observers.endings import EndingCounts
from sim.observers.stakes import Stakes
from sim.observers.statistic import Statistic
from sim.observers.tallying import StandardCounts, conformed
from sim.results.tally import EXAMPLES
from sim.runner.total import Difference, Failure, Sums, Total, sum_by_name
from sim.text.commands import ReplayableError

GameRows = Mapping[str, np.ndarray]  # Columns, with a row for each game.
# It takes an experiment's place in its job, a first index, and rows.
Keep = Callable[[int, int, GameRows], None]
BanPatterns = tuple[str, ...]  # The patterns of the moves that a player may not make.
# It fits no move, but sets the player apart, so that it takes every seat in turn.
NOTHING: BanPatterns = ("",)

# The lowest block in which each banned experiment is known to fail. Finding the cause again would be slow.
_failures: dict[tuple[str, str], tuple[int, Failure]] = {}


def banning(experiment: Experiment, ban: BanPatterns) -> Experiment:
    """The experiment, with its first player under this ban as well as any that it has."""
    first, *others = experiment.lineup
    lineup = (first.banned([*first.ban, *ban]), *others)
    return replace(experiment, lineup=lineup, named=min(max(experiment.named, 2), len(lineup)))


@dataclass(frozen=True)
class Job:
    """Experiments that are played on the same indices and put in the same groups, so that they can be paired.

    It counts the standard tallies, or else sums its `statistics`. It must pickle, to go to a cluster.
    """

    experiments: tuple[Experiment, ...]
    statistics: tuple[Statistic, ...] = ()  # These are of the first experiment, and the others get the like.
    condition: Steps = ()  # The games of the first experiment that meet it are also tallied apart.
    bans: tuple[BanPatterns, ...] = ()  # The ban that makes each later experiment differ from the first.

    @classmethod
    def summing(cls, *statistics: Statistic) -> "Job":
        """It plays the very games that a run of the statistics' experiment plays."""
        return cls((statistics[0].experiment,), statistics)

    @classmethod
    def under_bans(cls, experiment: Experiment, bans: Sequence[BanPatterns]) -> "Job":
        """The same games with the first player free, and then under each ban."""
        # Each experiment bans NOTHING too, so that all have the same seatings.
        experiments = tuple(banning(experiment, (*NOTHING, *ban)) for ban in [(), *bans])
        return cls(experiments, (Stakes(experiments[0]),), bans=tuple(bans))

    @property
    def key(self) -> str:
        """Saved folders know their checkpoints by this, so it must not change."""
        words = [word for statistic in self.statistics for word in statistic.key]
        words += ["where", repr(self.condition)] if self.condition else []
        if self.bans:
            return digest(digest([*words, experiment.key]) for experiment in self.experiments)
        return digest([*words, *(experiment.key for experiment in self.experiments)])

    @property
    def stride(self) -> int:
        """The number of games after which every experiment has been through all its seatings."""
        return math.lcm(*(experiment.seatings for experiment in self.experiments))

    def prepare(self, compiling: Callable[[], None]) -> None:
        for experiment in self.experiments:
            prepare(experiment, compiling, self._observing(experiment))

    def decisions_in(self, total: Total) -> int:
        """How many the first experiment's games took. It is 0 for a job that does not count them."""
        return total.tallies[0].total("decisions") if total.tallies else 0

    def play(
        self, lo: int, hi: int, stop: Stop | None = None, keep: Keep | None = None, decisions_ahead: float = 0
    ) -> Total:
        """Games `lo` up to `hi`. If some fail, the error is that of the lowest.

        With many `decisions_ahead` on this thread, it is worth linking the rules into the loop.
        """
        games = range(lo, hi)
        if len(games) > LARGEST_BLOCK:
            return self._in_halves(games, stop, keep, decisions_ahead)
        if self.statistics:
            later = (self._sum_or_fail(place, games, stop, keep) for place in range(1, len(self.experiments)))
            return Total(len(games), sums=(self._sum(0, games, stop, keep), *later))
        return (self._filter if self.condition else self._tally)(games, stop, keep, decisions_ahead)

    def from_json(self, data: Mapping[str, Any]) -> Total:
        return Total.from_json(data, len(self.experiments), self._observing(self.experiments[0]))

    def conformed(self, total: Total) -> Total | None:
        """A saved total with just what this job counts, or None if it was saved without some of that."""
        saved = [*zip(total.tallies, self.experiments, strict=False)]
        saved += [(total.matching, self.experiments[0])] if total.matching else []
        tallies = [tally for pair in saved if (tally := conformed(*pair))]
        if len(tallies) < len(saved):
            return None
        matching = tallies.pop() if total.matching else None
        return replace(total, tallies=tuple(tallies), matching=matching)

    def _observing(self, experiment: Experiment) -> list[Statistic]:
        if self.statistics:
            return [
                EndingCounts(experiment),
                *(replace(one, experiment=experiment) for one in self.statistics),
            ]
        counts = StandardCounts(experiment)
        return [counts, MatchingCounts(experiment, self.condition)] if self.condition else [counts]

    def _in_halves(self, games: range, stop: Stop | None, keep: Keep | None, decisions_ahead: float) -> Total:
        middle = games[len(games) // 2]
        first = self.play(games.start, middle, stop, keep, decisions_ahead)
        return first + self.play(middle, games.stop, stop, keep, decisions_ahead)

    def _tally(self, games: range, stop: Stop | None, keep: Keep | None, decisions_ahead: float) -> Total:
        try:
            blocks = [
                play_block(
                    experiment,
                    games.start,
                    games.stop,
                    stride=self.stride,
                    rows=bool(keep),
                    seats=bool(keep),
                    stop=stop,
                    decisions_ahead=decisions_ahead,
                )
                for experiment in self.experiments
            ]
        except GameError:
            if len(self.experiments) > 1 and len(games) > 1:  # Another experiment may fail in a lower game.
                self._in_halves(games, stop, None, 0)
            raise
        for place, block in enumerate(blocks):
            if keep and block.rows is not None:
                keep(place, games.start, block.rows)
        differences = tuple(Difference.between(blocks[0], block, games.start) for block in blocks[1:])
        return Total(len(games), tuple(block.tally for block in blocks), differences)

    def _filter(self, games: range, stop: Stop | None, keep: Keep | None, decisions_ahead: float) -> Total:
        (experiment,) = self.experiments
        counts, matcher = (
            StandardCounts(experiment, bool(keep), bool(keep)),
            MatchingCounts(experiment, self.condition),
        )
        every, matching = observe(experiment, [counts, matcher], games, self.stride, stop, decisions_ahead)
        if keep:
            keep(0, games.start, counts.rows(every, games))
        matches = tuple(matcher.indices(matching)[:EXAMPLES])
        return Total(
            len(games), (counts.tally(every, games),), matching=matcher.tally(matching), matches=matches
        )

    def _sum(self, place: int, games: range, stop: Stop | None, keep: Keep | None) -> Sums:
        experiment = self.experiments[place]
        summed, standard = self._observing(experiment), StandardCounts(experiment, True, True)
        observers = observe(experiment, [*summed, standard] if keep else summed, games, self.stride, stop)
        if keep:
            keep(place, games.start, standard.rows(observers.pop(), games))
        pairs = list(zip(summed, observers, strict=True))
        sums = [
            layout.as_array(getattr(observer, name))
            for statistic, observer in pairs
            for name in statistic.columns
        ]
        total = Sums.from_json(
            {"sums": sums, "examples": EndingCounts(experiment).examples(observers[0])}, summed
        )
        return replace(
            total,
            named=sum_by_name(pair for statistic, observer in pairs for pair in statistic.named(observer)),
        )

    def _sum_or_fail(self, place: int, games: range, stop: Stop | None, keep: Keep | None) -> Sums | Failure:
        """A strategy that cannot play under one ban must not cost the study all the others."""
        known = self.experiments[place].key, self.experiments[place].code
        if known not in _failures or games.start < _failures[known][0]:
            try:
                return self._sum(place, games, stop, keep)
            except ReplayableError as error:
                _failures[known] = games.start, Failure(error.problem, error.command)
            except GameError as error:
                _failures[known] = games.start, Failure(str(error))
        return _failures[known][1]


def name_job(job: Job) -> str:
    """A name that two jobs share only if they play the same games with the same code."""
    return digest((job.key, *(experiment.code for experiment in job.experiments)))


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]
