"""The steps that every study takes, from its settings to its result.

study = Study("sweep", game, settings)
experiments = [study.planner.plan(changes), ...]    # all bad input is refused by now
with study.open(experiments, own_flags):            # the seed is known from here on
    played = study.play([study.job(each) for each in experiments], estimates_of)
    return study.finish(facts, rows, findings, tables)
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

import sim
from sim.engine.experiment import Experiment
from sim.errors import GameError
from sim.learning.preparing import refuse_bad_players, with_learning
from sim.results.estimate import Estimate, Skewed
from sim.results.facts import Facts
from sim.results.finding import Finding, worst_first
from sim.results.metrics import WIN_KINDS, Metric, kinds_of
from sim.results.result import CUT_SHORT, F, Result
from sim.results.tally import Tally
from sim.runner.job import Job, Playable, Played, T, Total
from sim.stats.sample import Sample
from sim.studies.shared.examples import Example, games_behind, record_all
from sim.studies.shared.findings import assumptions_of, too_skewed, unseen_games, what_a_stall_is
from sim.studies.shared.planning import AnyGame, Planner, all_metrics, usual_games
from sim.studies.shared.players import caveats_of_players, doubts_of_learners
from sim.studies.shared.precision import GAMES_FOR_A_MEAN, MOST_GAMES_BY_DEFAULT, Precision
from sim.studies.shared.recipe import Recipe
from sim.studies.shared.session import Session
from sim.studies.shared.settings import choose_metrics
from sim.studies.shared.tables import glossary, meanings
from sim.text.commands import Command, Flags

BATCH = 200


class Study:
    def __init__(self, verb: str, game: AnyGame, settings: Mapping[str, Any], typed_as: str = "") -> None:
        """`typed_as` is the command's verb, for a study that is one of its flags."""
        self._typed_as = typed_as or verb
        self.verb, self.planner = verb, Planner(game, settings)
        self.game, self.settings = self.planner.game, self.planner.settings
        self.arguments = [self.game.reference]  # What follows the verb in the command.
        self.metrics: dict[str, Metric] = {}  # All that its experiments have.
        self.chosen: list[str] = []  # Those that --metric picks.
        self.precision: Precision | None = None
        self._short = False  # Whether the games ran out before the precision was reached.
        self._timed_out = False
        self._skewed: set[str] = set()  # The means that had too few games for their skew.
        self._mean_games = 0  # The fewest behind a mean that was asked for, if that needs saying.
        self._taught: dict[str, Experiment] = {}  # Those with learned players, by their keys.
        self._seeded: list[Experiment] = []  # All that were made ready to play.

    def choose(self, metrics: Iterable[Metric], aims: Sequence[str] = ()) -> None:
        """Say what this study can report, and what --precision is about with no --metric, if not the wins."""
        self.metrics = {metric.name: metric for metric in metrics}
        self.chosen = choose_metrics(self.settings.metrics, self.metrics, self.game.reference)
        if self.settings.metrics:
            aims = self.chosen
        elif not aims:
            wins = [name for name, metric in self.metrics.items() if metric.kind in WIN_KINDS]
            aims = ["end.win"] if self.game.cooperative else wins
        if self.settings.precision:
            self.precision = Precision(self.settings.precision, [self.metrics[name] for name in aims])

    @contextmanager
    def open(
        self, experiments: Sequence[Experiment], flags: Flags | None = None, judging: Flags | None = None
    ) -> Iterator[None]:
        """Start the session. The first experiment is the baseline, and the flags are as for a `Recipe`."""
        if not self.metrics:
            self.choose(all_metrics(experiments))
        for experiment in experiments:
            refuse_bad_players(experiment)
        self.experiments = experiments
        self.games = self.settings.games or (
            MOST_GAMES_BY_DEFAULT if self.precision else usual_games(experiments)
        )
        words = [self._typed_as, *self.arguments]
        self.recipe = Recipe(words, self.planner, experiments, flags or {}, judging or {})
        with Session(self.verb, self.game.name, self.recipe.identity, self.settings) as self.session:
            self.session.keep_files(experiments, self.recipe.identity.get("--vary", {}))
            yield

    def seeded(self, experiment: Experiment, seed: int | None = None, for_bans: bool = False) -> Experiment:
        """The experiment, ready to play: on the study's seed or another, with any learners trained."""
        if learners := [player for player in experiment.everyone if player.strategy.learns]:
            experiment = with_learning(experiment, self.session.threads, self.session.watcher, for_bans)
            if not all(player.learnt for player in learners):
                self._taught.setdefault(replace(experiment, seed=0).key, experiment)
        experiment = replace(experiment, seed=self.session.seed if seed is None else seed)
        self._seeded.append(experiment)
        return experiment

    def job(self, *experiments: Experiment) -> Job:
        """The experiments, on the study's seed and the same games."""
        return Job(tuple(map(self.seeded, experiments)))

    def play(
        self, jobs: Sequence[Playable[T]], estimates: Callable[[Any, T], Iterable[tuple[str, Estimate]]]
    ) -> list[T | None]:
        """Play the jobs to --games or --precision. `estimates` gives a job's figures, by metric.

        After Ctrl-C, a job that had not begun gives None. If none had, there is nothing to show.
        """
        played = self._played(jobs, estimates)
        if jobs and not any(played):
            raise KeyboardInterrupt
        for job, each in zip(jobs, played, strict=True):
            if each:
                self._take_stock(list(estimates(job, each)), each)
        return played

    def play_each(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Sample, dict[str, Estimate]]]:
        """For jobs that are too many to hold at once. Each that has any games comes with its estimates."""
        if len(jobs) > BATCH:
            self.session.expect(jobs, self.games)
        for start in range(0, len(jobs), BATCH):
            batch = jobs[start : start + BATCH]
            for job, played in zip(batch, self._played(batch, estimates_of), strict=True):
                if played:
                    sample = sample_of(job.experiments[0], played.tallies[0])
                    found = sample.estimates()
                    self._take_stock(list(found.items()), played)
                    yield job, sample, found
            self.session.forget(batch)

    def _played(
        self, jobs: Sequence[Playable[T]], estimates: Callable[[Any, T], Iterable[tuple[str, Estimate]]]
    ) -> list[T | None]:
        if not (precision := self.precision):
            return self.session.play(jobs, self.games)
        usual = usual_games(self.experiments)

        def enough(job: Playable[T], played: T) -> bool:
            return precision.may_stop(estimates(job, played), played.games, usual)

        return self.session.play(
            jobs, self.games, enough, (" ".join(sorted(precision.aims)), precision.within)
        )

    def _take_stock(self, estimates: Sequence[tuple[str, Estimate]], played: Total) -> None:
        """Note what must be said of a job's figures: a precision not reached, and doubts about its means."""
        games, tallies = played.games, played.tallies if isinstance(played, Played) else ()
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
            game.name, game.summary, game.cooperative, experiment.players, games, self.session.seed,
            dict(experiment.rules), [str(player) for player in experiment.lineup], experiment.assumptions,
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
    ) -> Result[F]:
        """The Result, saved if there is a folder. `tables` named `summary...` are what a terminal shows."""
        missed = [self.precision.missed(self.games)] if self.precision and self._short else []
        skewed = too_skewed([metric for name, metric in self.metrics.items() if name in self._skewed])
        caveats = [CUT_SHORT] if self._timed_out else []
        if self._mean_games:
            caveats.append(unseen_games(self._mean_games))
        found = [*missed, *worst_first([*findings, *skewed, *doubts_of_learners([*self._taught.values()])])]
        stall, told = what_a_stall_is(self.game), " ".join(each.text for each in found)
        if stall and "with a stall" in told and stall not in told:
            caveats.insert(0, stall)
        examples = [*examples, *games_behind(found, self._seeded, examples)]
        result: Result[F] = Result(
            self.verb,
            facts.about(),
            rows,
            str(command or self.recipe.command(self.session.seed, self.games, self.settings.precision)),
            sim.__version__,
            found,
            [
                *assumptions_of(self.experiments),
                *caveats,
                *assumptions,
                *caveats_of_players(self.experiments),
            ],
            {**tables, "meanings": meanings(self.metrics.values()), "glossary": glossary(self.experiments)},
            ok=ok and not self._short,
            recorder=None if self.session.interrupted else partial(record_all, examples),
            metric_kinds=kinds_of(self.metrics.values()),
        )
        if self.settings.out is not None:
            try:
                result.record_replays()
            except GameError as error:  # A fault in a game's drawing must not cost the results.
                result.recorder = None
                lost = Finding(f"No replays could be saved: {error}", "warning", "replays")
                result.findings.insert(0, lost)
        return self.session.finish(result)


def sample_of(experiment: Experiment, tally: Tally) -> Sample:
    kinds = () if experiment.fixed_seats else experiment.lineup
    repeats = experiment.seatings if experiment.same_deals else 1
    return Sample(tally, kinds, repeats, experiment.game.cooperative)


def estimates_of(job: Job, played: Played) -> Iterable[tuple[str, Estimate]]:
    """Every metric of a job's first experiment."""
    return sample_of(job.experiments[0], played.tallies[0]).estimates().items()
