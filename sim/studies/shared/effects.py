"""What a change does to a game, and whether that matters. `compare` and `audit` both ask."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from sim.engine.experiment import Experiment
from sim.observers.standard import tally_columns
from sim.results.estimate import UNKNOWN, Estimate, Estimates
from sim.results.facts import Thresholds
from sim.results.finding import Evidence, Level
from sim.results.metrics import UNFINISHED, WIN_KINDS, Metric, metrics_of
from sim.results.wording import beside, rise_or_fall
from sim.runner.job import Job
from sim.runner.total import Difference, Total
from sim.stats import differences
from sim.stats.intervals import ALPHA, wilson
from sim.stats.recounts import as_twins, telling_twins, twins_of, with_recounts
from sim.stats.sample import Sample
from sim.studies.shared.settings import read_share
from sim.studies.shared.study import sample_of
from sim.text import names
from sim.text.commands import Flags

EffectVerdict = Literal["matters", "unsure", "negligible"]

LEVELS: dict[EffectVerdict, Level] = {"matters": "warning", "unsure": "unsure", "negligible": "fine"}
WINNER_CHANGED = Metric("winner_changed", "Same-seed games with another result", "share")
# What a verdict rests on: these metrics, the endings, and where seats compete, these kinds of metric.
COURSE = ("turns.mean", "stall.games")
FAIRNESS = ("seat wins", "role wins", "recounted wins", "seat gap")


def read_thresholds(share: object, length: object) -> Thresholds:
    return Thresholds(
        Thresholds.share if share is None else read_share(share, "--threshold", below=1),
        Thresholds.length if length is None else read_share(length, "--length-threshold", below=1),
    )


def threshold_flags(given: Thresholds) -> Flags:
    return {
        "--threshold": None if given.share == Thresholds.share else given.share,
        "--length-threshold": None if given.length == Thresholds.length else given.length,
    }


class Effect:
    """Two samples, before and after a change. `difference` counts the paired games that differ."""

    def __init__(
        self, before: Sample, after: Sample, paired: bool, difference: Difference | None = None
    ) -> None:
        self.before, self.after, self.paired, self.difference = before, after, paired, difference
        self.old, self.new = with_recounts(before), with_recounts(after)
        self.metrics = {name: metric for name, metric in before.metrics.items() if name in after.metrics}
        self.judged = _judged(self.metrics, before.contested or after.contested)
        usual, self._twins = len(self.judged), twins_of(self.metrics.values())
        self.metrics |= {twin.name: twin for twin in self._twins.values()}
        self.recounted = [name for name in telling_twins(before, after) if name in self.metrics]
        self.judged += self.recounted
        self.widening = len(self.judged) / usual  # By this the twins multiply the comparisons to allow for.
        if len(before.seats) != len(after.seats):  # Fewer seats each win more, which is no news.
            self.judged = [name for name in self.judged if self.metrics[name].kind not in WIN_KINDS]
        self.weighs_wins = all(comparable([unfinished_share(before), unfinished_share(after)]))
        # What the verdict rests on. Unfinished games move every share of the wins, and that is not fairness.
        self.weighed = [
            name for name in self.judged if self.weighs_wins or self.metrics[name].kind not in FAIRNESS
        ]

    @classmethod
    def each_in(cls, job: Job, played: Total) -> list["Effect"]:
        """Each later experiment of a job against its first."""
        first, *later = map(sample_of, job.experiments, played.tallies)
        return [
            cls(first, sample, True, difference)
            for sample, difference in zip(later, played.differences, strict=True)
        ]

    @property
    def mixed(self) -> bool:
        """Whether the players are of different kinds, on either side."""
        return self.before.mixed or self.after.mixed

    @property
    def identical(self) -> bool:
        """Whether the two sides played the very same games, as far as anything counted can tell."""
        return (
            bool(self.difference and not self.difference.differed) and self.before.tally == self.after.tally
        )

    def changes(self, alpha: float = ALPHA) -> dict[str, Estimate]:
        subtract = differences.paired if self.paired else differences.unpaired
        sides, recounted = (self.before, self.after), (self.before.recounted, self.after.recounted)
        changes = subtract(*sides, alpha)
        changes |= as_twins(changes if recounted == sides else subtract(*recounted, alpha), self._twins)
        if self.difference:
            games = self.before.games
            changes[WINNER_CHANGED.name] = wilson(
                self.difference.winner_changed / games, games / self.before.repeats
            )
        return changes

    def changes_among(self, effects: int, comparisons: int) -> dict[str, Estimate]:
        """The changes, with intervals that hold at once for a study of so many effects and comparisons.

        Where no game differed, one bound on how often a game could differ covers all the metrics.
        """
        return self.changes(ALPHA / (effects if self.identical else comparisons * self.widening))

    def rows(
        self, leading: Mapping[str, object], changes: Estimates, chosen: Iterable[str]
    ) -> Iterator[dict[str, object]]:
        for name in chosen:
            if name in changes:
                before, after = (side.get(name, UNKNOWN).value for side in (self.old, self.new))
                # Rounding drops the noise that subtraction leaves in the last digits.
                change = {part: float(f"{number:.12g}") for part, number in changes[name]._asdict().items()}
                yield {**leading, "before": before, "after": after, "metric": name, **change}

    def in_thresholds(self, changes: Estimates, thresholds: Thresholds) -> dict[str, Estimate]:
        """The changes that a verdict rests on, each as a multiple of the least that matters."""
        return {name: changes[name].times(1 / self.least(name, thresholds)) for name in self.weighed}

    def least(self, name: str, thresholds: Thresholds) -> float:
        """The least change in a judged metric that matters."""
        return thresholds.length * (self.old[name].value or 1) if name == "turns.mean" else thresholds.share

    def lines(self, name: str, thresholds: Thresholds) -> tuple[float, ...]:
        """What a verdict holds a change against."""
        return (-self.least(name, thresholds), self.least(name, thresholds)) if name in self.judged else ()

    def unfinished(self) -> list[str]:
        """The ways in which games failed to finish after the change."""
        return [ending for ending in UNFINISHED if self.after.totals[ending]]

    def movement(self, name: str, change: Estimate, thresholds: Thresholds) -> str:
        """`the mean length rises by 2.9 (±0.1) turns, from 32.1 to 35.0`."""
        metric = self.metrics[name]
        moves = rise_or_fall(change, metric.unit, self.lines(name, thresholds))
        old, new = (beside(side[name].value, change, metric.unit) for side in (self.old, self.new))
        levels = "" if old == new else f", from {old} to {new}"
        return f"{metric.subject} {moves}{levels}"

    def one_of_each_kind(self, moved: Iterable[str]) -> list[str]:
        """The first of these metrics of each kind, so that one shift between seats is not told five times."""
        first: dict[str, str] = {}
        for name in moved:
            kind = self.metrics[name].kind
            if kind == "seat gap":
                kind = "recounted wins" if name in self.recounted else "seat wins"
            first.setdefault(kind, name)
        return list(first.values())

    def movements(self, told: Iterable[str], changes: Estimates, thresholds: Thresholds) -> str:
        return "; ".join(self.movement(name, changes[name], thresholds) for name in told)

    def evidence(self, told: Iterable[str], changes: Estimates, thresholds: Thresholds) -> list[Evidence]:
        """A sentence quotes only the changes that are sure."""
        return [
            Evidence(name, changes[name], self.lines(name, thresholds), changes[name].excludes_zero)
            for name in told
        ]

    def aspects(self, among: Iterable[str] = ()) -> str:
        """What the verdict is about, or some of its metrics are: `fairness, length or endings`."""
        words = {"length": "length", "event games": "stalls", "ending": "endings"}
        return names.listed(
            dict.fromkeys(words.get(self.metrics[name].kind, "fairness") for name in among or self.weighed)
        )

    def unweighed(self) -> str:
        """A sentence that says so, if fairness had to be left out of the verdict."""
        return (
            ""
            if self.weighed == self.judged
            else " Fairness is not judged, as unfinished games would sway it."
        )


def unfinished_share(sample: Sample) -> Estimate:
    return wilson(sample.unfinished / sample.games, sample.games / sample.repeats)


def band_of(unfinished: Estimate) -> int:
    """How many games in 100 surely do not finish. If most did not finish, it is 100."""
    return 100 if unfinished.value > 0.5 else math.floor(100 * unfinished.low)


def comparable(unfinished: Sequence[Estimate]) -> list[bool]:
    """Which samples' wins can be compared: those that finish most games, and about as many as any."""
    least = min(0.5, *(share.value for share in unfinished))
    return [band_of(share) <= 100 * least for share in unfinished]


def judged_of(experiment: Experiment) -> list[str]:
    """The metrics that a verdict on this experiment will rest on."""
    return _judged(
        metrics_of(tally_columns(experiment)), experiment.players > 1 and not experiment.game.cooperative
    )


def _judged(metrics: Mapping[str, Metric], contested: bool) -> list[str]:
    kinds = ("ending", *FAIRNESS) if contested else ("ending",)
    return [name for name, metric in metrics.items() if name in COURSE or metric.kind in kinds]


def beyond(sized: Estimates) -> list[str]:
    """The changes, in thresholds, whose whole interval matters. The largest is first."""
    return largest_first({name: size for name, size in sized.items() if size.low > 1 or size.high < -1})


def undecided(sized: Estimates) -> list[str]:
    """The changes that are not surely too small to matter. The largest is first."""
    return largest_first({name: size for name, size in sized.items() if not -1 <= size.low <= size.high <= 1})


def sure_changes(sized: Estimates) -> list[str]:
    """The sure changes that the verdict is about. One that is surely small is no reason to be unsure."""
    return beyond(sized) or [
        name for name in undecided(sized) or largest_first(sized) if sized[name].excludes_zero
    ]


def largest_first(sized: Estimates) -> list[str]:
    """The changes by size. `end.win` loses a tie, since the ending that moves with it says more."""
    known = (name for name in sized if abs(sized[name].value) >= 0)
    return sorted(known, key=lambda name: (-round(abs(sized[name].value), 9), name == "end.win"))


def decisive(sized: Estimates) -> str:
    """The metric that the verdict is about. One whose move is sure goes before any that may be noise."""
    return (sure_changes(sized) or undecided(sized) or largest_first(sized))[0]


def size_of(sized: Estimates) -> Estimate:
    """The size of the change that the verdict is about, in thresholds."""
    size = sized[decisive(sized)]
    return Estimate(abs(size.value), max(size.low, -size.high, 0.0), max(size.high, -size.low))


def verdict_of(sized: Estimates) -> EffectVerdict:
    if beyond(sized):
        return "matters"
    return "negligible" if all(-1 <= size.low and size.high <= 1 for size in sized.values()) else "unsure"
