"""Each set-up's figures, its effects against the games without it, and its verdict."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sim.engine.experiment import Experiment
from sim.engine.labels import text_of
from sim.observers import setups as columns
from sim.observers.standard import tally_columns
from sim.results.estimate import Estimate, Estimates
from sim.results.metrics import UNFINISHED, Metric, metrics_of
from sim.results.tally import ENDINGS, WIN
from sim.runner.total import Sums
from sim.stats import intervals
from sim.stats.intervals import ALPHA
from sim.studies.shared.conditions import MATCHED

SHARE = Metric("games.share", "Games with this set-up", "share")
# The least effects that make a set-up stand out: on a share, on the unfinished games, and on the length.
LARGE_SHARE, LARGE_UNFINISHED, LARGE_LENGTH = 0.05, 0.01, 0.1
WON = columns.FIRST_ENDING + ENDINGS.index("win")


@dataclass(frozen=True)
class RatioMetric:
    """A metric as a ratio of two columns. If it has an `aspect`, verdicts rest on it."""

    metric: Metric
    top: int
    bottom: int = columns.GAMES
    aspect: str = ""
    best: float | None = None  # What it should be, if that is known.
    is_mirror: bool = False  # Of two seats, the second loses just what the first gains.

    @property
    def effect(self) -> Metric:
        metric = self.metric
        return replace(metric, name=f"effect.{metric.name}", label=f"{metric.label}: effect", kind="effect")

    def read(self, sums: np.ndarray, repeats: int, alpha: float = ALPHA) -> Estimate:
        tops, bottoms = sums[:, self.top], sums[:, self.bottom]
        if self.metric.unit != "share":
            return Estimate(*intervals.ratio(tops, bottoms, alpha)).clipped(0)
        count = int(bottoms.sum())
        return intervals.wilson(int(tops.sum()) / (max(count, 1) * self.metric.scale), count / repeats, alpha)


def ratios_of(experiment: Experiment, with_condition: bool) -> list[RatioMetric]:
    """Fairness is judged among the games that somebody won, so that the others cannot sway it."""
    usual, seats, game = metrics_of(tally_columns(experiment)), experiment.players, experiment.game
    contested, ratios = seats > 1 and not game.cooperative, []
    for seat in range(seats if contested else 0):
        ratios.append(RatioMetric(usual[f"win.seat{seat + 1}"], columns.FIRST_SEAT + seat))
        share = _of_won_games(f"seat{seat + 1}", f"seat {seat + 1}")
        ratios.append(
            RatioMetric(share, columns.FIRST_SEAT + seat, WON, "fairness", 1 / seats, seats == seat + 1 == 2)
        )
    for place, role in enumerate(game.roles if contested else ()):
        wins = columns.FIRST_SEAT + seats + 2 * place
        ratios.append(RatioMetric(_of_won_games(f"role.{role}", role), wins, wins + 1, "fairness"))
    ratios.append(RatioMetric(usual["turns.mean"], columns.TURNS, aspect="length"))
    for place, ending in enumerate(ENDINGS):
        judged, best = ending != ("win" if contested else "loss"), None if ending == "win" else 0.0
        ratios.append(
            RatioMetric(
                usual[f"end.{ending}"],
                columns.FIRST_ENDING + place,
                columns.GAMES,
                "endings" if judged else "",
                best,
            )
        )
    return [*ratios, RatioMetric(MATCHED, columns.MATCHED, aspect="matched")] if with_condition else ratios


def _of_won_games(name: str, who: str) -> Metric:
    subject = f"{who}'s share of the won games"
    return Metric(f"win_share.{name}", subject[0].upper() + subject[1:], "share", subject=subject, scale=WIN)


@dataclass(frozen=True)
class SetupEffect:
    """The games with a set-up less the others. `change` is corrected for the number of comparisons."""

    ratio: RatioMetric
    level: Estimate
    rest: Estimate
    change: Estimate
    large: float  # The least change that stands out.
    size: Estimate  # In multiples of the least that stands out, and 0 if it is the other set-ups that do.

    @property
    def verdict(self) -> Literal["stands out", "unsure", "fine"]:
        return "stands out" if self.size.low > 1 else "fine" if self.size.high <= 1 else "unsure"

    @property
    def rank(self) -> tuple[float, float]:
        """What is sure comes before what may be luck."""
        return (-self.size.low, -self.size.value) if self.size.low > 0 else (0.0, -self.size.value)


@dataclass(frozen=True)
class Setup:
    name: str
    games: int
    estimates: Estimates  # With plain 95% intervals.
    # The largest of each aspect, the largest first. None if every game has it.
    effects: Sequence[SetupEffect]
    thing: str = ""  # The last part of its name, such as the card in `seat1.Dragon`.
    is_unused: bool = False

    @property
    def verdict(self) -> str:
        if self.is_unused:
            return "not tested"
        verdicts = [effect.verdict for effect in self.effects]
        return next(
            (verdict for verdict in ("stands out", "unsure", "fine") if verdict in verdicts), "in every game"
        )


def setups_of(played: Sums, ratios: Sequence[RatioMetric], repeats: int) -> list[Setup]:
    """Every set-up, ranked by its largest effect."""
    varied = [sums for sums in played.named.values() if sums[:, columns.GAMES].sum() < played.games]
    judged = [ratio for ratio in ratios if ratio.aspect]
    alpha = ALPHA / max(1, len(varied) * len(judged))
    typical = {ratio: _median([ratio.read(sums, repeats) for sums in varied]) for ratio in judged}
    setups = []
    for name, sums in played.named.items():
        games, rest = int(sums[:, columns.GAMES].sum()), played["every"] - sums
        estimates = {SHARE.name: intervals.wilson(games / played.games, played.games / repeats)}
        estimates |= {ratio.metric.name: ratio.read(sums, repeats) for ratio in ratios}
        effects: dict[str, SetupEffect] = {}
        if games < played.games:
            for ratio in judged:
                estimates[ratio.effect.name] = intervals.subtract(
                    estimates[ratio.metric.name], ratio.read(rest, repeats)
                )
            every = (
                _effect(ratio, sums, rest, repeats, alpha, typical[ratio], len(varied))
                for ratio in judged
                if not ratio.is_mirror
            )
            for effect in sorted((effect for effect in every if effect.change.known), key=_worst_first):
                effects.setdefault(effect.ratio.aspect, effect)
        setups.append(Setup(text_of(name), games, estimates, list(effects.values()), name[-1]))
    return sorted(setups, key=lambda setup: _worst_first(setup.effects[0]) if setup.effects else (math.inf,))


def _worst_first(effect: SetupEffect) -> tuple[float, ...]:
    """Of two roles, one gains what the other loses, and the one that gains is named."""
    return effect.verdict != "stands out", *(round(part, 9) for part in effect.rank), -effect.change.value


def _median(levels: Sequence[Estimate]) -> float:
    return statistics.median([level.value for level in levels if level.known] or [math.nan])


def _effect(
    ratio: RatioMetric,
    sums: np.ndarray,
    others: np.ndarray,
    repeats: int,
    alpha: float,
    typical: float,
    count: int,
) -> SetupEffect:
    level, rest = ratio.read(sums, repeats, alpha), ratio.read(others, repeats, alpha)
    change = intervals.subtract(level, rest)
    large = LARGE_UNFINISHED if ratio.metric.name in UNFINISHED else LARGE_SHARE
    large = LARGE_LENGTH * (rest.value or 1) if ratio.aspect == "length" else large
    size = abs(change).times(1 / large)
    # One broken set-up makes each sound one differ from the rest too.
    if ratio.best is not None:
        is_sound = max(abs(level.low - ratio.best), abs(level.high - ratio.best)) < abs(
            rest.value - ratio.best
        )
    elif count > 2:
        is_sound = abs(level.value - typical) < large / 2
    else:
        is_sound = change.value < 0
    if is_sound and size.low > 0:
        size = Estimate(0.0, 0.0, 0.0)
    return SetupEffect(ratio, level, rest, change, large, size)


def each_estimate(setups: Sequence[Setup]) -> Iterator[tuple[str, Estimate]]:
    return (pair for setup in setups for pair in setup.estimates.items() if pair[1].known)
