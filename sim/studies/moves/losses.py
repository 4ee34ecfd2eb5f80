"""What the first player loses under a ban, against the same games without it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from more_itertools import chunked

from sim.engine.experiment import Experiment
from sim.engine.observer import points_in
from sim.loading.game import Game
from sim.observers.stakes import FIRST, OTHERS
from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.results.tally import ENDINGS, GROUPS, POINT, WIN
from sim.runner.job import NOTHING, BanPatterns, Job, banning
from sim.runner.total import Failure, Sums, Total
from sim.stats.deals import Mean
from sim.stats.intervals import ALPHA
from sim.studies.shared.study import Study

LOSS = Metric("loss_if_banned", "Win chance lost without it", "share", "loss", "the loss if banned")
SCORE_LOSS = Metric(
    "score_loss_if_banned", "Score lost without it", "number", "loss", "the score lost if banned"
)
BANS_IN_A_JOB = 8  # Each job plays the free games again, but one of many parts would spend its time starting.
_UNFINISHED = [ENDINGS.index("deadlock"), ENDINGS.index("timeout")]


def stakes_of(game: Game) -> list[Metric]:
    """What a ban can cost in this game. A verdict rests on the first."""
    return [SCORE_LOSS, LOSS] if game.for_score else [LOSS]


@dataclass(frozen=True)
class Loss:
    free: Mapping[Metric, Mean]  # What the player gets with no ban.
    lost: Mapping[Metric, Mean]
    stuck: Mean  # The rise in the share of games that do not finish.
    games: int
    gave_way: float = 0.0  # How often in a game the ban was lifted, for lack of another move.

    @classmethod
    def between(cls, free: Sums, banned: Sums, job: Job) -> "Loss":
        """Equal players are due equal shares, so the first one's lead in `free` is a control variate."""
        before, after = (_means(sums, job.stride, FIRST) for sums in (free, banned))
        lost = {stake: before[stake] - after[stake] for stake in before}
        if _is_among_equals(job) and free.games % job.stride == 0:
            others = _means(free, job.stride, OTHERS, job.experiments[0].players - 1)
            lost = {stake: lost[stake].with_control_variate(before[stake] - others[stake]) for stake in lost}
        stuck = _stuck(banned, job.stride) - _stuck(free, job.stride)
        return cls(before, lost, stuck, free.games, int(banned["gave_way"].sum()) / free.games)

    @classmethod
    def nothing(cls, games: int) -> "Loss":
        """The loss for a move that nobody made in these games, where a ban would take nothing away."""
        none = Mean(0.0, np.zeros(GROUPS), games)
        return cls({}, {LOSS: none, SCORE_LOSS: none}, none, games)

    def estimate(self, stake: Metric, alpha: float = ALPHA) -> Estimate:
        loss = self.lost[stake].estimate(alpha)
        return Estimate(*loss).clipped(-1.0, 1.0) if stake is LOSS else loss

    def scale(self, stake: Metric) -> float:
        """What counts as much in this stake as a whole win does: twice its spread from game to game."""
        if stake is LOSS or not self.free:
            return 1.0
        return 2 * math.sqrt(self.free[stake].variance * self.games) or 1.0


def _is_among_equals(job: Job) -> bool:
    """Whether all the players are alike but for the bans, and rotate through the seats."""
    return (
        len({player.banned(filter(None, player.ban)) for player in job.experiments[0].lineup}) == 1
        and job.stride > 1
    )


def _means(sums: Sums, stride: int, whose: int, players: int = 1) -> dict[Metric, Mean]:
    games, deals = sums.games_by_group, sums.games / stride
    return {
        LOSS: Mean.of(sums["wins"][:, whose], games, deals, WIN * players),
        SCORE_LOSS: Mean.of(points_in(sums["scores"][:, whose]), games, deals, POINT * players),
    }


def _stuck(sums: Sums, stride: int) -> Mean:
    endings = sums["endings"]
    return Mean.of(endings[:, _UNFINISHED].sum(axis=1), endings.sum(axis=1), sums.games / stride)


def jobs_for(
    study: Study, experiment: Experiment, bans: Sequence[BanPatterns], per_job: int = BANS_IN_A_JOB
) -> list[Job]:
    """The jobs that play these bans. A learned player first learns to play under bans, once for all."""
    ready = study.seeded(banning(experiment, NOTHING), experiment.seed) if bans else experiment
    return [Job.under_bans(ready, some) for some in chunked(bans, per_job)]


def losses_in(job: Job, played: Total) -> dict[BanPatterns, Loss | Failure]:
    """The loss under each of a job's bans, or the failure of a strategy that cannot play under it."""
    return {
        ban: sums if isinstance(sums, Failure) else Loss.between(played.summed, sums, job)
        for ban, sums in zip(job.bans, played.sums[1:], strict=True)
    }


def play_bans(study: Study, jobs: Sequence[Job]) -> dict[BanPatterns, Loss | Failure]:
    """The loss under each ban. After Ctrl-C, the bans that had not begun are left out."""

    def estimates(job: Job, played: Total) -> Iterator[tuple[str, Estimate]]:
        for loss in losses_in(job, played).values():
            if isinstance(loss, Loss):
                yield from ((stake.name, loss.estimate(stake)) for stake in stakes_of(study.game))

    try:
        played = study.play(jobs, estimates)
    except KeyboardInterrupt:  # What was played before these is still worth showing.
        return {}
    by_job = (losses_in(job, total) for job, total in zip(jobs, played, strict=True) if total)
    return {ban: loss for losses in by_job for ban, loss in losses.items()}
