"""What a change does to a game, and whether that matters. `compare` and `audit` both ask."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sim import names
from sim.engine.experiment import Experiment
from sim.results.result import Level
from sim.runner.job import Difference, Job, Played
from sim.stats import differences
from sim.stats.intervals import ALPHA, Estimate, wilson
from sim.stats.metrics import Metric, metrics_of
from sim.stats.sample import Sample
from sim.stats.wording import figure, number, points
from sim.studies.findings import UNFINISHED
from sim.studies.settings import read_share
from sim.studies.study import sample_of

Verdict = Literal["matters", "unsure", "negligible"]

LEVELS: dict[Verdict, Level] = {"matters": "warning", "unsure": "unsure", "negligible": "fine"}
WINNER_CHANGED = Metric("winner_changed", "Same-seed games with another result", "share")
# The metrics that a verdict rests on, by how their names begin.
SHARES_OF_WINS = ("win.seat", "win.role.")
GAPS = ("first_player_advantage", "seat_gap")
COURSE = ("turns.mean", "stall.games", "end.")
SUBJECTS = {
    "first_player_advantage": "the first player's advantage",
    "seat_gap": "the gap between the best and worst seats",
    "turns.mean": "the mean length",
    "turns.median": "the median length",
    "turns.p05": "the length of a short game",
    "turns.p95": "the length of a long game",
    "turns.max": "the length of the longest game",
    "stall.games": "the share of games with a stall",
    "choices.mean": "the number of legal moves",
    "lead_changes": "the number of changes of leader",
    "comeback": "the share of winners who were behind at halfway",
    "margin": "the winner's final lead",
}
# For what a game names itself, by how the metric's name ends.
OWN_SUBJECTS = {
    "games": "the share of games with “{}”",
    "per_game": "the count of “{}” in a game",
    "per_turn": "the count of “{}” in a turn",
    "mean": "the mean of “{}”",
}


@dataclass(frozen=True)
class Thresholds:
    """The least changes that matter: in a share, and in the mean length as a fraction of itself."""

    share: float = 0.01
    length: float = 0.02

    @classmethod
    def read(cls, share: object, length: object) -> "Thresholds":
        return cls(
            cls.share if share is None else read_share(share, "--threshold", below=1),
            cls.length if length is None else read_share(length, "--length-threshold", below=1),
        )

    def flags(self) -> dict[str, Any]:
        return {
            "--threshold": None if self.share == Thresholds.share else self.share,
            "--length-threshold": None if self.length == Thresholds.length else self.length,
        }


class Effect:
    """Two samples, before and after a change. `parted` says how their games differ, one by one."""

    def __init__(self, before: Sample, after: Sample, paired: bool, parted: Difference | None = None) -> None:
        self.before, self.after, self.paired, self.parted = before, after, paired, parted
        self.old, self.new = before.estimates(), after.estimates()
        self.metrics = {name: metric for name, metric in before.metrics.items() if name in after.metrics}
        self.judged = _judged(self.metrics, before.contested or after.contested)
        if len(before.seats) != len(after.seats):  # Fewer seats each win more, which is no news.
            self.judged = [name for name in self.judged if not name.startswith(SHARES_OF_WINS)]

    @classmethod
    def each_in(cls, job: Job, played: Played) -> list["Effect"]:
        """Each later experiment of a job against its first."""
        first, *later = map(sample_of, job.experiments, played.tallies)
        return [
            cls(first, each, True, parted) for each, parted in zip(later, played.differences, strict=True)
        ]

    @property
    def mixed(self) -> bool:
        """Whether the players are of different kinds, on either side."""
        return self.before.mixed or self.after.mixed

    @property
    def identical(self) -> bool:
        """Whether the two sides played the very same games, as far as anything counted can tell."""
        return bool(self.parted and not self.parted.differed) and self.before.tally == self.after.tally

    def changes(self, alpha: float = ALPHA) -> dict[str, Estimate]:
        found = (differences.paired if self.paired else differences.unpaired)(self.before, self.after, alpha)
        if self.parted:
            games = self.before.games
            found[WINNER_CHANGED.name] = wilson(
                self.parted.winner_changed / games, games / self.before.repeats
            )
        return found

    def rows(
        self, leading: Mapping[str, Any], changes: Mapping[str, Estimate], chosen: Iterable[str]
    ) -> Iterator[dict]:
        for name in chosen:
            if name in changes:
                before, after = (
                    side.get(name, Estimate(float("nan"))).value for side in (self.old, self.new)
                )
                # Rounding drops the noise that subtraction leaves in the last digits.
                change = {part: float(f"{each:.12g}") for part, each in changes[name]._asdict().items()}
                yield {**leading, "before": before, "after": after, "metric": name, **change}

    def in_thresholds(self, changes: Mapping[str, Estimate], thresholds: Thresholds) -> dict[str, Estimate]:
        """The changes that a verdict rests on, each as a multiple of the least that matters."""
        length = thresholds.length * (self.old["turns.mean"].value or 1)
        return {
            name: changes[name].times(1 / (length if name == "turns.mean" else thresholds.share))
            for name in self.judged
        }

    def unfinished(self) -> list[str]:
        """The ways in which games failed to finish after the change."""
        return [ending for ending in UNFINISHED if self.after.totals[ending]]

    def movement(self, name: str, change: Estimate) -> str:
        """`the mean length rises by 2.9 (±0.1) turns, from 32.1 to 35.0`."""
        metric = self.metrics[name]
        size = change if change.value > 0 else Estimate(-change.value, -change.high, -change.low)
        amount = points(size) if metric.unit == "share" else worded(size, metric)
        old, new = (number(side[name], metric.unit) for side in (self.old, self.new))
        levels = "" if old == new else f", from {old} to {new}"
        return f"{subject(metric)} {'rises' if change.value > 0 else 'falls'} by {amount}{levels}"

    def movements(self, moved: Iterable[str], changes: Mapping[str, Estimate]) -> str:
        """The first of `moved` in each family, so that one shift between seats is not told five times."""
        told: dict[str, str] = {}
        for name in moved:
            family = "seats" if name.startswith(("win.seat", *GAPS)) else name.rpartition(".")[0] or name
            told.setdefault(family, name)
        return "; ".join(self.movement(name, changes[name]) for name in told.values())


def judged_of(experiment: Experiment) -> list[str]:
    """The metrics that a verdict on this experiment will rest on."""
    return _judged(metrics_of(experiment.columns), experiment.players > 1 and not experiment.game.cooperative)


def _judged(metrics: Iterable[str], contested: bool) -> list[str]:
    return [name for name in metrics if name.startswith(COURSE + (SHARES_OF_WINS + GAPS) * contested)]


def worded(estimate: Estimate, metric: Metric) -> str:
    return figure(estimate, metric.unit) + " turns" * (metric.unit == "turns")


def subject(metric: Metric) -> str:
    """A metric as the subject of a sentence."""
    if metric.name.startswith("win."):
        who = metric.label.removesuffix(" wins")
        return f"{who if metric.name.startswith('win.role.') else who.lower()}'s share of wins"
    if metric.name.startswith("end."):
        return f"the share of {metric.label.lower()}"
    if metric.name.startswith("score."):
        return metric.label.lower()
    if metric.name.startswith("leader_wins."):
        return f"the share of wins for the {metric.label.lower().removesuffix(' wins')}"
    own, _, kind = metric.name.rpartition(".")
    return SUBJECTS.get(metric.name) or OWN_SUBJECTS.get(kind, metric.name).format(own)


def beyond(sized: Mapping[str, Estimate]) -> list[str]:
    """The changes, in thresholds, whose whole interval matters. The largest is first."""
    return largest_first({name: size for name, size in sized.items() if size.low > 1 or size.high < -1})


def largest_first(sized: Mapping[str, Estimate]) -> list[str]:
    return sorted(
        (name for name in sized if abs(sized[name].value) >= 0), key=lambda name: -abs(sized[name].value)
    )


def verdict_of(sized: Mapping[str, Estimate]) -> Verdict:
    if beyond(sized):
        return "matters"
    return "negligible" if all(-1 <= size.low and size.high <= 1 for size in sized.values()) else "unsure"


def aspects(metrics: Iterable[str]) -> str:
    """What some judged metrics are about: `fairness, length or endings`."""
    words = {"turns": "length", "stall": "stalls", "end": "endings"}
    return names.listed(dict.fromkeys(words.get(name.partition(".")[0], "fairness") for name in metrics))
