"""The games that come before the bans, in which the moves are counted."""

from collections.abc import Collection, Iterator, Sequence

from sim.engine.experiment import Experiment
from sim.observers.moves import MoveCounts
from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.runner.job import Job
from sim.runner.total import Sums, Total
from sim.studies.moves.picks import USES, Pick
from sim.studies.shared.planning import usual_games
from sim.studies.shared.study import Estimator, Study

FEWER = 5  # Each ban plays as many games again, so by default there are this many times fewer than in a run.


def usual_games_of_a_ban(experiment: Experiment) -> int:
    return max(10, usual_games([experiment]) // FEWER)


def count_moves(study: Study, experiment: Experiment) -> Sums:
    def estimates(job: Job, counted: Total) -> Iterator[tuple[str, Estimate]]:
        uses = (pair for pick in Pick.each_move(counted.summed) for pair in pick.uses().items())
        return (pair for pair in uses if pair[1].margin >= 0)

    (counted,) = play_beside_bans(study, [Job.summing(MoveCounts(experiment))], estimates, USES)
    assert counted
    return counted.summed


def play_beside_bans(
    study: Study, jobs: Sequence[Job], estimates: Estimator, metrics: Collection[Metric]
) -> list[Total | None]:
    """As `Study.play`, for jobs that measure `metrics`. The bans' --precision must not cut them short."""
    usual = usual_games_of_a_ban(study.experiments[0])
    if study.precision and study.precision.aims & {metric.name for metric in metrics}:
        return study.play(jobs, estimates)
    played = study.session.play(jobs, min(study.games, usual) if study.precision else study.games)
    if not any(played):
        raise KeyboardInterrupt
    return played
