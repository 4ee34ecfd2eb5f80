"""The steps that every study takes, from its settings to its result.

planner = Planner(game, settings)
experiments = [planner.plan(changes), ...]    # All bad input is refused by now.
with Study("sweep", planner, experiments, flags) as study:
    played = study.play([study.job(experiment) for experiment in experiments], estimates_of)
    return study.finish(facts, rows, findings, tables)
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Final, Self

import pandas as pd

from sim.engine.experiment import Experiment
from sim.learning.preparing import all_with_learning, refuse_bad_players
from sim.results.estimate import Estimate, Skewed
from sim.results.facts import F, Facts
from sim.results.finding import Finding, worst_first
from sim.results.judgement import Judgement
from sim.results.metrics import WIN_KINDS, Metric, kinds_of
from sim.results.result import CUT_SHORT, Result
from sim.results.tally import Tally
from sim.runner.job import Job
from sim.runner.total import Total
from sim.stats.recounts import shown_metrics, with_recounts
from sim.stats.sample import Sample
from sim.studies.shared.examples import Example, commands_of, games_behind, record_all
from sim.studies.shared.guides import Auditions
from sim.studies.shared.planning import Planner, all_metrics, usual_games
from sim.studies.shared.players import caveats_of_players, doubts_of_learners
from sim.studies.shared.precision import GAMES_FOR_A_MEAN, MOST_GAMES_BY_DEFAULT, Precision
from sim.studies.shared.recipe import Recipe
from sim.studies.shared.session import Session
from sim.studies.shared.settings import choose_metrics
from sim.studies.shared.tables import glossary, meanings
from sim.studies.shared.text import assumptions_of, too_skewed, unseen_games, what_a_stall_is
from sim.text.commands import Command, Flags

BATCH = 200  # The most jobs whose totals `play_each` holds at once.

Estimator = Callable[[Job, Total], Iterable[tuple[str, Estimate]]]  # It gives a job's figures, by metric.


class Study:
    """One study in progress. It holds a seed, workers and perhaps a folder, so use it in a `with` block."""

    def __init__(
        self,
        verb: str,
        planner: Planner,
        experiments: Sequence[Experiment],
        flags: Flags | None = None,
        judging: Flags | None = None,
        *,
        metrics: Iterable[Metric] | None = None,
        aims: Sequence[str] = (),
        words: Sequence[str] = (),
        default_games: int | None = None,
    ) -> None:
        """The first experiment is the baseline, and `flags` and `judging` are as for a `Recipe`.

        `metrics` are all that the study can report, if those are not a run's. `aims` names the ones that
        --precision is about when there is no --metric, if those are not the wins. `words` begin its command,
        if those are not the verb and the game. `default_games` is for --games, if a run's would not do.
        """
        self.verb, self.planner, self.game, self.settings = verb, planner, planner.game, planner.settings
        self.experiments: Final = experiments
        self.metrics: Final[Mapping[str, Metric]] = {
            metric.name: metric for metric in (all_metrics(experiments) if metrics is None else metrics)
        }
        self.chosen = choose_metrics(self.settings.metrics, self.metrics, self.game.reference)
        self.precision = self._precision_about(self.chosen if self.settings.metrics else aims)
        for experiment in experiments:
            refuse_bad_players(experiment)
        self.games: Final = self.settings.games or (
            MOST_GAMES_BY_DEFAULT if self.precision else default_games or usual_games(experiments)
        )
        self.recipe = Recipe(
            words or [verb, self.game.reference], planner, experiments, flags or {}, judging or {}
        )
        self.session = Session(verb, self.game.name, self.recipe.identity, self.settings)
        varied = self.recipe.identity.get("--vary")
        self.session.keep_files(experiments, varied if isinstance(varied, Mapping) else {})
        self._short = False  # Whether the games ran out before the precision was reached.
        self._timed_out = False
        self._auditions = Auditions(self.session.watcher)
        self._skewed: set[str] = set()  # The means that had too few games for their skew.
        self._mean_games = 0  # The fewest games behind a mean that was asked for, if that needs saying.
        self._taught: dict[str, Experiment] = {}  # The experiments with learned players, by their keys.
        self._seeded: list[Experiment] = []  # Every experiment that was made ready to play.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.session.__exit__(kind, error, trace)

    def _precision_about(self, aims: Sequence[str]) -> Precision | None:
        if not self.settings.precision:
            return None
        wins = [name for name, metric in self.metrics.items() if metric.kind in WIN_KINDS]
        aims = aims or (["end.win"] if self.game.cooperative else wins)
        return Precision(self.settings.precision, [self.metrics[name] for name in aims])

    def leave_out_twins(self, telling: Iterable[str]) -> None:
        """Once the games are played, choose no twin that is neither `telling` nor named by --metric."""
        self.chosen = shown_metrics(self.chosen, self.metrics.values(), [*telling, *self.settings.metrics])

    def seeded(self, experiment: Experiment, seed: int | None = None, for_bans: bool = False) -> Experiment:
        """The experiment, ready to play: on the study's seed or another, with any learners trained."""
        if learners := [player for player in experiment.everyone if player.strategy.learns]:
            (experiment,) = all_with_learning([experiment], self.session.resources, for_bans)
            if not all(player.learnt for player in learners):
                self._taught.setdefault(replace(experiment, seed=0).key, experiment)
        experiment = self._auditions.settle(experiment)
        experiment = replace(experiment, seed=self.session.seed if seed is None else seed)
        self._seeded.append(experiment)
        return experiment

    def job(self, *experiments: Experiment) -> Job:
        """The experiments, on the study's seed and the same games."""
        return Job(tuple(map(self.seeded, experiments)))

    def play(self, jobs: Sequence[Job], estimates: Estimator, games: int | None = None) -> list[Total | None]:
        """Play the jobs to --games, or `games`, or --precision. `estimates` gives a job's figures, by metric.

        After Ctrl-C, a job that had not begun gives None. If none had, there is nothing to show.
        """
        totals = self._played(jobs, estimates, games or self.games)
        if jobs and not any(totals):
            raise KeyboardInterrupt
        for job, total in zip(jobs, totals, strict=True):
            if total:
                self._note_caveats(list(estimates(job, total)), total)
        return totals

    def play_one(self, job: Job, estimates: Estimator) -> Total:
        (total,) = self.play([job], estimates)
        assert total
        return total

    def play_each(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Sample, dict[str, Estimate]]]:
        """Play jobs that are too many to hold at once. Each that has any games comes with its estimates."""
        if len(jobs) > BATCH:
            self.session.expect(jobs, self.games)
        for start in range(0, len(jobs), BATCH):
            batch = jobs[start : start + BATCH]
            for job, played in zip(batch, self._played(batch, _with_twins, self.games), strict=True):
                if played:
                    sample = sample_of(job.experiments[0], played.tallies[0])
                    estimates = with_recounts(sample)
                    self._note_caveats(list(estimates.items()), played)
                    yield job, sample, estimates
            self.session.forget(batch)

    def _played(self, jobs: Sequence[Job], estimates: Estimator, games: int) -> list[Total | None]:
        if not (precision := self.precision):
            return self.session.play(jobs, games)
        usual = usual_games(self.experiments)

        def enough(job: Job, played: Total) -> bool:
            return precision.may_stop(estimates(job, played), played.games, usual)

        return self.session.play(jobs, games, enough, (" ".join(sorted(precision.aims)), precision.within))

    def _note_caveats(self, estimates: Sequence[tuple[str, Estimate]], played: Total) -> None:
        """Note what must be said of a job's figures: a precision not reached, and doubts about its means."""
        games, tallies = played.games, played.tallies
        self._timed_out |= any(tally.total("end.timeout") for tally in tallies)
        precise = self.precision.aims if self.precision else set()
        if self.precision and not self.precision.is_reached(estimates):
            self._short, precise = not self.session.interrupted, set()
        shown = {*self.chosen, *precise}
        for name, estimate in estimates:
            if name not in shown or not self.metrics[name].is_mean:
                continue
            if isinstance(estimate, Skewed) and name not in precise:
                self._skewed.add(name)
            asked_for = self.settings.metrics or self.metrics[name].kind == "measure"
            if name in precise or (asked_for and games < GAMES_FOR_A_MEAN):
                self._mean_games = min(self._mean_games or games, games)

    def facts(self, experiment: Experiment, games: int) -> Facts:
        game = experiment.game
        return Facts(
            game=game.name, summary=game.summary, cooperative=game.cooperative, players=experiment.players,
            games=games, seed=self.session.seed, rules=dict(experiment.rules),
            strategies=[str(player) for player in experiment.lineup], assumed=experiment.assumptions,
        )  # fmt: skip

    def finish(
        self,
        facts: F,
        rows: pd.DataFrame,
        findings: Iterable[Finding],
        tables: Mapping[str, pd.DataFrame],
        *,
        assumptions: Iterable[str] = (),
        examples: Sequence[Example] = (),
        ok: bool = True,
        command: Command | None = None,
        judgements: Iterable[Judgement] = (),
        cited: Iterable[Command] = (),
        games: int | None = None,
        more_metrics: Iterable[Metric] = (),
        described: Sequence[Experiment] = (),
    ) -> Result[F]:
        """The result, which is saved if there is a folder.

        The `tables` whose names begin with `summary` are what a terminal shows. `judgements` are for a
        review. `cited` has any commands in the assumptions, which a folder points at its own copies of files.

        Some things are known only after play: `games`, if the study rounded --games; `more_metrics` than it
        began with; and the experiments that its assumptions have `described`, if not those that it planned.
        """
        games, described = games or self.games, described or self.experiments
        metrics = {**self.metrics, **{metric.name: metric for metric in more_metrics}}.values()
        missed = [self.precision.missed(games)] if self.precision and self._short else []
        skewed = too_skewed([metric for name, metric in self.metrics.items() if name in self._skewed])
        caveats = [CUT_SHORT] if self._timed_out else []
        if self._mean_games:
            caveats.append(unseen_games(self._mean_games))
        # A doubt about the players qualifies all that they showed, so it stands beside the first finding.
        ranked, doubts = worst_first([*findings, *skewed]), doubts_of_learners([*self._taught.values()])
        ranked = [*missed, *ranked[:1], *doubts, *ranked[1:]]
        if (stall := what_a_stall_is(self.game)) and any(map(_leaves_stalls_unexplained, ranked)):
            caveats.insert(0, stall)
        examples = [*examples, *games_behind(ranked, self._seeded, examples)]
        result = Result.of(
            self.verb,
            facts,
            rows,
            command or self.recipe.command(self.session.seed, games, self.settings.precision),
            findings=ranked,
            judgements=list(judgements),
            assumptions=[
                *assumptions_of(described),
                *caveats,
                *assumptions,
                *self._auditions.verdicts,
                *caveats_of_players(described),
            ],
            tables={**tables, "meanings": meanings(metrics), "glossary": glossary(described)},
            ok=ok and not self._short,
            recorder=None if self.session.interrupted else partial(record_all, examples),
            metric_kinds=kinds_of(metrics),
        )
        if self.settings.out is not None:
            result.try_recording_replays()
        return self.session.finish(result, [*cited, *commands_of(examples, result.replays)])


def _leaves_stalls_unexplained(finding: Finding) -> bool:
    """A run's own finding on stalls has them as its subject, and says what one is."""
    return finding.subject != "stall" and any(
        one.metric == "stall.games" and one.is_quoted for one in finding.evidence
    )


def sample_of(experiment: Experiment, tally: Tally) -> Sample:
    kinds = () if experiment.fixed_seats else experiment.lineup
    repeats = experiment.seatings if experiment.same_deals else 1
    return Sample(tally, kinds, repeats, experiment.game.cooperative)


def _with_twins(job: Job, played: Total) -> Iterable[tuple[str, Estimate]]:
    return with_recounts(sample_of(job.experiments[0], played.tallies[0])).items()


def estimates_of(job: Job, played: Total) -> Iterable[tuple[str, Estimate]]:
    """Every metric of a job's first experiment."""
    return sample_of(job.experiments[0], played.tallies[0]).estimates().items()
