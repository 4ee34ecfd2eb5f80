"""Each pick, banned and judged."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sim.engine.experiment import Experiment
from sim.results.estimate import UNKNOWN, Estimate
from sim.results.finding import Evidence
from sim.results.metrics import Metric
from sim.runner.total import Failure
from sim.stats.intervals import ALPHA
from sim.studies.moves.losses import Loss, jobs_for, play_bans, stakes_of
from sim.studies.moves.picks import Pick
from sim.studies.moves.result import MATTERS
from sim.studies.shared.design import is_meant
from sim.studies.shared.study import Study

BanVerdict = Literal["essential", "harmful", "dead", "other plan", "fine", "unsure", "forced", "not measured"]
FAULTS = ("essential", "harmful", "dead")

SELDOM = 0.01  # A move may be dead if its pick rate is under this.
MOST_BANS = 120


def usual_threshold(experiment: Experiment) -> float:
    """A fifth of a fair share of the wins."""
    rivals = experiment.players if not (experiment.game.cooperative or experiment.game.teams) else 2
    return max(MATTERS, round(0.2 / max(rivals, 2), 3))


@dataclass(frozen=True, eq=False)
class JudgedPick:
    """A pick with its verdict. Its intervals have Bonferroni's correction for the number of picks."""

    pick: Pick
    verdict: BanVerdict
    free_rate: Estimate  # How often it is chosen, of the times when something else is on offer too.
    loss: Loss | None = None
    lost: Estimate = UNKNOWN  # Of the stake that the verdict rests on.
    stuck: Estimate = UNKNOWN
    failure: Failure | None = None  # Why a strategy could not play without it.
    lines: tuple[float, ...] = ()  # The losses at which the verdict would change.
    is_meant: bool = False  # Whether it is so by design.
    users: tuple[str, ...] | None = None  # The plans that use it, if it was judged across them.

    @property
    def shown_verdict(self) -> str:
        return "by design" if self.is_meant and self.verdict in FAULTS else self.verdict

    @property
    def label(self) -> str:
        return self.pick.label

    def evidence(self, stake: Metric) -> Evidence:
        return Evidence(stake.name, self.lost, self.lines)

    def in_wins(self, stake: Metric) -> float:
        """The loss as a chance of winning, or as what counts as much in a game that is played for score."""
        return self.lost.value / self.loss.scale(stake) if self.loss else math.nan


def judge(study: Study, experiment: Experiment, picks: Sequence[Pick], threshold: float) -> list[JudgedPick]:
    """Every pick, from the greatest loss to the least. Only those that somebody chose need be banned."""
    stake, wanted = (
        stakes_of(study.game)[0],
        {metric.name for metric in stakes_of(study.game)} & {*study.chosen},
    )
    chosen = sorted(
        (pick for pick in picks if pick.free_choices.any()), key=lambda pick: -pick.free_choices.sum()
    )
    losses = play_bans(
        study, jobs_for(study, experiment, [pick.ban for pick in chosen[: MOST_BANS if wanted else 0]])
    )
    alpha = ALPHA / max(1, sum(pick.free_offers.any() for pick in picks))
    judged = [
        _judged(
            pick,
            losses.get(pick.ban) if pick in chosen else Loss.nothing(pick.among.games),
            stake,
            threshold,
            alpha,
        )
        for pick in picks
    ]
    judged = [replace(move, is_meant=is_meant(study.game, move.pick.name)) for move in judged]
    return sorted(judged, key=lambda move: -move.lost.value if move.lost.known else math.inf)


def _judged(
    pick: Pick, loss: Loss | Failure | None, stake: Metric, threshold: float, alpha: float
) -> JudgedPick:
    rate = pick.share(pick.free_choices, pick.free_offers, alpha)
    if not pick.free_offers.any():
        return JudgedPick(pick, "forced", rate)
    if not isinstance(loss, Loss):
        return JudgedPick(pick, "not measured", rate, failure=loss)
    lost = loss.estimate(stake, alpha)
    verdict = _verdict(lost.times(1 / loss.scale(stake)), rate, threshold)
    if verdict == "fine" and not pick.free_choices.any():  # Nobody tried it, so nothing clears it.
        verdict = "unsure"
    lines = tuple(line * loss.scale(stake) for line in (-MATTERS, threshold))
    return JudgedPick(pick, verdict, rate, loss, lost, loss.stuck.estimate(alpha), lines=lines)


def _verdict(lost: Estimate, rate: Estimate, threshold: float) -> BanVerdict:
    if lost.low > threshold:
        return "essential"
    if lost.high < -MATTERS:
        return "harmful"
    if rate.high < SELDOM and lost.high < MATTERS:
        return "dead"
    return "fine" if lost.low >= -MATTERS and lost.high <= threshold else "unsure"


def worst_first(judged: Iterable[JudgedPick]) -> list[JudgedPick]:
    """The picks at fault: by the size of their effect, and then the dead ones, the most offered first."""
    faulty = [move for move in judged if move.verdict in FAULTS]
    return sorted(
        faulty,
        key=lambda move: (
            (1, -move.pick.free_offers.sum()) if move.verdict == "dead" else (0, -abs(move.lost.value))
        ),
    )
