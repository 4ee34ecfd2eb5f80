"""Playing the finalists on fresh seeds, so that the search's luck is not taken for a finding."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from sim.results.estimate import Estimates
from sim.runner.job import Job
from sim.runner.total import Total
from sim.stats.intervals import ALPHA
from sim.stats.recounts import with_recounts
from sim.stats.sample import Sample
from sim.studies.balance.goals import Readings, narrowed
from sim.studies.balance.race import Candidate
from sim.studies.balance.trials import Trials
from sim.studies.shared.effects import Effect
from sim.studies.shared.planning import Changes
from sim.studies.shared.session import fresh_seed
from sim.studies.shared.study import sample_of

# A close call plays on. At each later look: its games, as a multiple of --games, and how many finalists may.
OVERTIME = ((4, 2), (16, 1))
OVERTIME_GAMES = sum(times * most for times, most in OVERTIME)
SHARES = (1 / 2, 1 / 4, 1 / 4)  # Alpha spending: the share of the chance of error that each look gets.


@dataclass(frozen=True)
class Confirmed:
    """One set of rules on the fresh seeds. The mappings are by the number of players."""

    samples: Mapping[int, Sample]
    effects: Mapping[int, Effect]  # Against the rules as they stand, in the games of the first look.
    estimates: Readings  # Of every metric.
    # As the targets judge them: fairness is of finished games, and intervals allow for every look.
    readings: Readings


class Confirming:
    """`before` is the game as it stands. `runs` has the finalists, in order of preference."""

    def __init__(self, trials: Trials, finalists: Sequence[Candidate]) -> None:
        self._trials, self._goals, self.seed = trials, trials.goals, fresh_seed(trials.study.session.seed)
        self.looks = len(SHARES) if has_overtime(trials) else 1
        self._alphas = [ALPHA / len(finalists) * share for share in (SHARES if self.looks > 1 else [1])]
        changes: list[Changes] = [{}, *(candidate.changes for candidate in finalists if candidate.changes)]
        first = self._look(changes, None, self._alphas[0])
        self.before = first[0]
        self.runs = {candidate: first[changes.index(candidate.changes)] for candidate in finalists}
        for (times, most), alpha in zip(OVERTIME, self._alphas[1:], strict=False):
            for _ in range(most):
                if candidate := self._close_call(times * trials.study.games):
                    (later,) = self._look([candidate.changes], times * trials.study.games, alpha)
                    self.runs[candidate] = replace(later, effects=self.runs[candidate].effects)

    def _close_call(self, games: int) -> Candidate | None:
        """The first finalist that could pass with more games, if it is preferred to all that have passed."""
        for candidate, run in self.runs.items():
            if self._goals.hold(run.readings):
                break
            played = min(sample.games for sample in run.samples.values())
            if played < games and self._is_hopeful(run.readings, played, games):
                return candidate
        return None

    def _is_hopeful(self, readings: Readings, played: int, games: int) -> bool:
        if games < OVERTIME[-1][0] * self._trials.study.games:
            return not self._goals.fail(narrowed(readings, 1 / 4))
        # The last look is costly, so the estimates must have at least half the room that it will need.
        return self._goals.hold(narrowed(readings, math.sqrt(played / games) / 2))

    def _look(self, changes: Sequence[Changes], games: int | None, alpha: float) -> list[Confirmed]:
        trials = self._trials
        sides = [trials.experiments(change, self.seed) for change in changes]
        runs = {players: Job(tuple(side[players] for side in sides)) for players in self._goals.counts}
        cards = [trials.own_jobs(side) for side in sides]
        totals = trials.play([*runs.values(), *(job for own in cards for job in own)], games)
        confirmed = []
        for place, own in enumerate(cards):
            effects = {players: _effect(job, totals[job.key], place) for players, job in runs.items()}
            samples = {players: effect.after for players, effect in effects.items()}
            estimates = self._read(samples, Sample.estimates, own, totals, ALPHA)
            readings = self._read(samples, Sample.fair_estimates, own, totals, alpha)
            confirmed.append(Confirmed(samples, effects, estimates, readings))
        return confirmed

    def _read(
        self,
        samples: Mapping[int, Sample],
        estimates_of: Callable[[Sample, float], Estimates],
        cards: Sequence[Job],
        totals: Mapping[str, Total],
        alpha: float,
    ) -> Readings:
        readings = {
            (players, name): estimate
            for players, sample in samples.items()
            for name, estimate in with_recounts(sample, lambda games: estimates_of(games, alpha)).items()
        }
        return readings | dict(
            pair for job in cards for pair in self._trials.read(job, totals[job.key], alpha)
        )


def has_overtime(trials: Trials) -> bool:
    """Whether a close call may play on. It may not under --precision, which says when to stop."""
    return bool(trials.goals.targets) and not trials.study.settings.precision


def _effect(job: Job, played: Total, place: int) -> Effect:
    before, after = (sample_of(job.experiments[side], played.tallies[side]) for side in (0, place))
    return Effect(before, after, True, played.differences[place - 1] if place else None)
