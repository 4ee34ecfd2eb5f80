"""What every study does alike: plan experiments, play them in a session, and make a Result.

study = Study("sweep", game, settings)      # reads the common settings
experiments = [study.plan(changes), ...]    # all bad input is refused by now
with study.open(experiments, own_flags):    # the seed is known from here on
    played = study.play([study.job(each) for each in experiments], estimates_of)
    return study.finish(about, rows, findings, ...)
"""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any

import pandas as pd

import sim
from sim import names
from sim.engine.experiment import Experiment, plan
from sim.engine.game import Game, load_game
from sim.errors import BadInput, BadRules, GameError
from sim.results.result import CUT_SHORT, Finding, Result, worst_first
from sim.runner.job import Job, Playable, Played, T
from sim.stats.intervals import Estimate
from sim.stats.metrics import Metric, metrics_of
from sim.stats.sample import Sample
from sim.studies.examples import Example, record_all
from sim.studies.session import Session
from sim.studies.settings import Settings, choose_metrics
from sim.studies.tables import glossary, meanings
from sim.studies.vary import player_parameter, settled
from sim.tally import Tally
from sim.values import spelt

GameSource = str | Path | ModuleType | Game
Point = Mapping[str, Any]  # Changes, by the names that --vary takes.
Flags = Mapping[str, Any]  # Flags with their values. A list repeats its flag, and a mapping gives NAME=VALUE.

NONE: Flags = MappingProxyType({})
USUAL_GAMES = 100_000
PRECISION_GAMES = 10**8
# About a minute on two cores, if a rollout takes 3 µs and a player makes 10 moves in a game.
USUAL_ROLLOUTS = 4_000_000


class Study:
    def __init__(self, verb: str, game: GameSource, settings: Mapping[str, Any]) -> None:
        self.verb = verb
        self.settings = Settings.read(settings)
        self.game = load_game(game)
        self.arguments = [self.game.reference]  # What follows the verb in the command.
        self.metrics: dict[str, Metric] = {}  # All that its experiments have.
        self.chosen: list[str] = []  # Those that --metric picks.
        self.aims: list[str] = []  # What --precision is about with no --metric, if not the win rates.
        self._strategies: list[str] = []  # As -s gave them, in their proper spelling.
        self._short = False  # Whether the games ran out before the precision was reached.
        self._timed_out = False

    def plan(self, changes: Mapping[str, Any] | None = None, **overrides: Any) -> Experiment:
        """The experiment that the settings describe, after `changes` such as --vary and --with make.

        `overrides` replace arguments of the engine's `plan`. The seed is 0 until `job` or `seeded` sets it.
        """
        given = self.settings
        arguments: dict[str, Any] = {"game": self.game, "seed": 0, "strategies": given.strategies or None}
        arguments |= {
            name: getattr(given, name)
            for name in ("players", "max_turns", "fixed_seats", "same_deals", "jit")
        }
        rules = {names.fold(name): (name, value) for name, value in (given.rules or {}).items()}
        parameters = []
        for name, value in (changes or {}).items():
            if names.fold(name) == "players":
                arguments["players"] = value
            elif whose := player_parameter(name):
                parameters.append((*whose, value))
            else:
                rules[names.fold(name)] = (name, value)
        arguments |= {"rules": dict(rules.values()), **overrides}
        experiment = plan(**arguments)
        for name in changes or {}:
            personal = names.find(name, experiment.game.personal)
            if all(personal in player.settings for player in experiment.lineup):
                raise BadInput(
                    f"-s gives every player its own {name}, so changing it for the table would do nothing. "
                    f"Leave it out of -s, or change player1.{name}."
                )
        if not (self._strategies or overrides):
            self._strategies = list(map(str, experiment.lineup[: experiment.named]))
        for number, key, value in parameters:
            if not 1 <= number <= experiment.players:
                last = f"player{experiment.players}"
                raise BadInput(f"there is no player{number} at this table. Use player1 to {last}.")
            lineup = [str(player) for player in experiment.lineup]
            lineup[number - 1] = experiment.lineup[number - 1].changed(key, value)
            arguments["strategies"] = lineup
            experiment = plan(**arguments)
        return experiment

    def plan_each(
        self, points: Iterable[Point], none_is_fine: bool = False
    ) -> tuple[list[tuple[Point, Experiment]], list[dict[str, Any]]]:
        """Plan each set of changes. Those that the rules forbid are listed apart, each with the reason."""
        planned, refused, errors = [], [], []
        for point in points:
            try:
                planned.append((point, self.plan(point)))
            except BadRules as error:
                refused.append({"point": dict(point), "reason": str(error)})
                errors.append(error)
        if errors and not (planned or none_is_fine):
            raise errors[0]
        return planned, refused

    def choose(self, metrics: Iterable[Metric]) -> None:
        """Say what this study can report, and refuse a --metric that is not among it."""
        self.metrics = {metric.name: metric for metric in metrics}
        self.chosen = choose_metrics(self.settings.metrics, self.metrics, self.game.reference)
        if self.settings.precision and self.chosen == ["turns.max"]:
            raise BadInput("turns.max has no interval, so --precision cannot apply. Choose another --metric.")

    @contextmanager
    def open(
        self, experiments: Sequence[Experiment], flags: Flags = NONE, judging: Flags = NONE
    ) -> Iterator[None]:
        """Start the session. The first experiment is the baseline, if there is one.

        The verb's own flags go in its command. `flags` also mark its folder, while `judging` are those
        that change no game, and so may differ when a folder is used again.
        """
        given = self.settings
        if not self.metrics:
            self.choose(all_metrics(experiments))
        self._check_precision()
        self.experiments = experiments
        self.games = given.games or (PRECISION_GAMES if given.precision else usual_games(experiments))
        identity = {**self._common_flags(), **flags}
        self._flags = {**identity, **({} if given.strategies else {"-s": flags.get("-s")}), **judging}
        shared = {
            name: getattr(given, name) for name in ("threads", "scheduler", "out", "keep_games", "watcher")
        }
        with Session(self.verb, self.game.name, identity, seed=given.seed, **shared) as self.session:
            yield

    def seeded(self, experiment: Experiment) -> Experiment:
        return replace(experiment, seed=self.session.seed)

    def job(self, *experiments: Experiment) -> Job:
        """The experiments, on the study's seed and the same games."""
        return Job(tuple(map(self.seeded, experiments)))

    def play(
        self, jobs: Sequence[Playable[T]], estimates: Callable[[Any, T], Iterable[tuple[str, Estimate]]]
    ) -> list[T | None]:
        """Play the jobs to --games or --precision. `estimates` gives the figures that a precision is about.

        After Ctrl-C, a job that had not begun gives None. If none had, there is nothing to show.
        """
        if precision := self.settings.precision:
            aims = set(self._aims())

            def precise(job: Playable[T], played: T) -> bool:
                return all(each.reach <= precision for name, each in estimates(job, played) if name in aims)

            played = self.session.play(jobs, self.games, precise, aim=(" ".join(sorted(aims)), precision))
            reached = (each and precise(job, each) for job, each in zip(jobs, played, strict=True))
            self._short = not self.session.interrupted and not all(reached)
        else:
            played = self.session.play(jobs, self.games)
        if jobs and not any(played):
            raise KeyboardInterrupt
        tallies = (tally for each in played if isinstance(each, Played) for tally in each.tallies)
        self._timed_out |= any(tally.total("end.timeout") for tally in tallies)
        return played

    def about(self, experiment: Experiment, games: int) -> dict[str, Any]:
        """How every verb's JSON begins."""
        return {
            "game": experiment.game.name,
            "summary": experiment.game.summary,
            "cooperative": experiment.game.cooperative,
            "players": experiment.players,
            "games": games,
            "seed": self.session.seed,
            "rules": dict(experiment.rules),
            "strategies": [str(player) for player in experiment.lineup],
            "assumed": experiment.assumptions,
        }

    def command(self, games: int | None = None) -> str:
        """The command that repeats this study, on any threads or cluster."""
        given = self.settings
        flags = {
            **self._flags,
            "--games": games or self.games,
            "--precision": None if games else given.precision,
            "--metric": list(given.metrics),
            "--no-jit": not given.jit,
            "--seed": self.session.seed,
        }
        return shlex.join(["simulate", self.verb, *self.arguments, *typed(flags)])

    def finish(
        self,
        about: dict[str, Any],
        rows: pd.DataFrame,
        findings: Iterable[Finding],
        tables: Mapping[str, pd.DataFrame],
        *,
        assumptions: Iterable[str] = (),
        examples: Sequence[Example] = (),
        ok: bool = True,
        command: str = "",
    ) -> Result:
        """The Result, saved if there is a folder. `tables` named `summary...` are what a terminal shows."""
        findings = worst_first(findings)
        if self._short:
            text = (
                f"The precision of ±{self.settings.precision:g} was not reached within {self.games:,} games. "
                "Raise --games, or ask for less."
            )
            findings.insert(0, Finding(text, "warning", "precision"))
        interrupted = self.session.interrupted
        result = Result(
            self.verb,
            about,
            rows,
            command or self.command(about["games"] if interrupted and self.verb == "run" else None),
            sim.__version__,
            findings,
            [*self._assumptions(), *assumptions],
            {**tables, "meanings": meanings(self.metrics.values()), "glossary": glossary(self.experiments)},
            ok=ok and not self._short,
            recorder=None if interrupted else partial(record_all, examples),
        )
        if self.settings.out is not None:
            try:
                result.record_replays()
            except GameError as error:  # A fault in a game's drawing must not cost the results.
                result.recorder = None
                result.findings.insert(
                    0, Finding(f"No replays could be saved: {error}", "warning", "replays")
                )
        return self.session.finish(result)

    def _aims(self) -> list[str]:
        if self.settings.metrics:
            return [name for name in self.chosen if name != "turns.max"]
        return self.aims or [
            name for name in self.metrics if name.startswith("end.win" if self.game.cooperative else "win.")
        ]

    def _check_precision(self) -> None:
        """Any share is known to within ±1 before a game is played, so a percentage was meant."""
        precision = self.settings.precision or 0
        units = {self.metrics[name].unit for name in self._aims() if name in self.metrics}
        if precision >= 1 and units == {"share"}:
            raise BadInput(
                f"--precision {precision:g} is too wide for a share, which is at most 1. "
                f"For ±{precision:g} in 100, write {precision:g}%."
            )

    def _common_flags(self) -> dict[str, Any]:
        """The shared flags that decide which games are played, spelt one way however they were typed."""
        given, first = self.settings, self.experiments[0]
        one_count = given.players is not None or len({each.players for each in self.experiments}) == 1
        return {
            "--players": first.players if one_count else None,
            "-s": self._strategies,
            "--set": settled(first, given.rules or {}),
            "--fixed-seats": given.fixed_seats,
            "--same-deals": given.same_deals,
            "--max-turns": None if first.max_turns == Settings.max_turns else first.max_turns,
        }

    def _assumptions(self) -> Iterator[str]:
        first = self.experiments[0]
        lineups = {lineup_text(map(str, each.lineup)) for each in self.experiments}
        kinds = dict.fromkeys(player.strategy.name for each in self.experiments for player in each.lineup)
        who = lineups.pop() if len(lineups) == 1 else names.listed(kinds, "and")
        moving = ", taking every seating in turn" if first.seatings > 1 else ""
        yield f"The players are bots, and people may play otherwise: {who}{moving}."
        rulings = [name for name, option in first.game.options.items() if option.kind == "ruling"]
        if readings := [f"{name}={first.rules[name]}" for name in rulings if _same(self.experiments, name)]:
            yield f"Unclear rules are read as: {', '.join(readings)}."
        yield from dict.fromkeys(text for each in self.experiments for text in each.assumptions)
        if self._timed_out:
            yield CUT_SHORT


def _same(experiments: Sequence[Experiment], name: str) -> bool:
    return len({each.rules.get(name) for each in experiments}) == 1


def all_metrics(experiments: Iterable[Experiment]) -> list[Metric]:
    """The metrics that any of the experiments has."""
    columns = sorted(dict.fromkeys(each.columns for each in experiments), key=len, reverse=True)
    return list({name: metric for each in columns for name, metric in metrics_of(each).items()}.values())


def sample_of(experiment: Experiment, tally: Tally) -> Sample:
    kinds = () if experiment.fixed_seats else experiment.lineup
    repeats = experiment.seatings if experiment.same_deals else 1
    return Sample(tally, kinds, repeats, experiment.game.cooperative)


def estimates_of(job: Job, played: Played) -> Iterable[tuple[str, Estimate]]:
    """Every metric of a job's first experiment."""
    return sample_of(job.experiments[0], played.tallies[0]).estimates().items()


def usual_games(experiments: Iterable[Experiment]) -> int:
    """The default for --games. It follows from the players' budgets, so that a seed gives one result."""
    rollouts = max(sum(player.budget for player in each.lineup) for each in experiments)
    games = max(10, min(USUAL_GAMES, USUAL_ROLLOUTS // max(rollouts, 1)))
    return round(games, 1 - len(str(games)))


def lineup_text(strategies: Iterable[str]) -> str:
    """`planner and 3 × eager`."""
    runs = [(name, len(list(same))) for name, same in groupby(strategies)]
    return names.listed((name if count == 1 else f"{count} × {name}" for name, count in runs), "and")


def typed(flags: Flags) -> Iterator[str]:
    """Flags as the words of a command. One whose value is None or False is left out."""
    for flag, given in flags.items():
        if isinstance(given, Mapping):
            given = [f"{name}={spelt(value)}" for name, value in given.items()]
        if given is True:
            yield flag
        elif given is not None and given is not False:
            for value in given if isinstance(given, list) else [given]:
                yield from (flag, str(value))
