"""From a game and the settings to experiments. All bad input about them is refused here."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from sim.engine.experiment import Experiment, Opening, plan
from sim.engine.player import Player
from sim.errors import BadInput, BadRules
from sim.learning.preparing import adapting
from sim.loading.game import Game, load_game
from sim.observers.standard import tally_columns
from sim.results.facts import ForbiddenPoint
from sim.results.metrics import TRACK_KINDS, Metric, metrics_of
from sim.studies.shared import starts
from sim.studies.shared.offers import with_checked_bans
from sim.studies.shared.settings import Settings
from sim.studies.shared.vary import player_parameter
from sim.text import names

AnyGame = str | Path | ModuleType | Game
Changes = Mapping[str, Any]  # By the names that --vary takes.

USUAL_GAMES = 100_000
# About a minute on two cores, if a rollout takes 3 µs and a player makes 10 moves in a game.
USUAL_ROLLOUTS = 4_000_000


class Planner:
    """A game and the checked settings, from which a study plans its experiments before it plays any."""

    def __init__(self, game: AnyGame, settings: Mapping[str, object], *, tracks: bool = False) -> None:
        """With `tracks`, tallies have any that the game marks. Otherwise they do only if --metric asks."""
        self.game = load_game(game)
        self.settings = Settings.read(settings, self.game)
        self._tracks_marked, self._tracks_all = tracks, False
        self.track_if_named(self.settings.metrics)
        self.strategies: list[str] = []  # As -s gave them, in their proper spelling.
        self._bans: dict[str, str] = {}  # The proper spelling of each ban pattern that has been checked.
        self.opening: Opening | None = None
        self.start = self.settings.start  # As a command of this study gives it.
        self._tried_starts: set[tuple[Game, int]] = set()
        if self.start and starts.names_a_turn(self.start):
            self.opening = opening = starts.find_opening(self.game, self.start, self.settings)
            self.start = opening.in_full if "," in self.start else opening.in_brief
            players = self.settings.players or opening.origin.players
            self.settings = replace(self.settings, start=opening.in_full, players=players)
        else:
            self.game = self.started(self.game)
            self.start = self.game.start.name if self.game.start else None

    def track_if_named(self, metrics: Iterable[str]) -> None:
        """Count the tracks and sources of points from now on, if any of these names or patterns is of one."""
        self._tracks_all |= any(names.fold(name).partition(".")[0] in TRACK_KINDS for name in metrics)

    def started(self, game: Game) -> Game:
        """This or another draft of the game, with any function that --start names."""
        if self.opening or not self.settings.start:
            return game
        return starts.with_start_function(game, self.settings.start, self.settings)

    def plan(self, changes: Changes | None = None, **overrides: Any) -> Experiment:
        """The experiment that the settings describe, after `changes` such as --vary and --with make.

        `overrides` replace arguments of the engine's `plan`. The seed is 0 until a study sets it.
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
        experiment = with_checked_bans(plan(**arguments), self._bans, given.watcher)
        for name in changes or {}:
            personal = names.find(name, experiment.game.personal)
            if all(personal in player.settings for player in experiment.lineup):
                raise BadInput(
                    f"-s gives every player its own {name}, so changing it for the table would do nothing. "
                    f"Leave it out of -s, or change player1.{name}."
                )
        if not (self.strategies or overrides):
            self.strategies = list(map(str, experiment.lineup[: experiment.named]))
        for number, key, value in parameters:
            if not 1 <= number <= experiment.players:
                last = f"player{experiment.players}"
                raise BadInput(f"there is no player{number} at this table. Use player1 to {last}.")
            lineup = [str(player) for player in experiment.lineup]
            lineup[number - 1] = experiment.lineup[number - 1].changed(key, value)
            arguments["strategies"] = lineup
            experiment = with_checked_bans(plan(**arguments), self._bans, given.watcher)
        if self._tracks_all or (
            self._tracks_marked and (experiment.game.trackers or experiment.game.scorers)
        ):
            experiment = replace(experiment, is_tracked=True)
        experiment = self._from_the_start(experiment)
        return adapting(experiment, given.rules or {}) if experiment.game is self.game else experiment

    def _from_the_start(self, experiment: Experiment) -> Experiment:
        if self.opening:
            return starts.from_opening(experiment, self.opening)
        if (
            experiment.game.start
            and (table := (experiment.game, experiment.players)) not in self._tried_starts
        ):
            starts.refuse_bad_positions(experiment)
            self._tried_starts.add(table)
        return experiment

    def player(self, text: str) -> Player:
        """A strategy as -s would give it."""
        return self.plan(strategies=[text]).lineup[0]

    def plan_player_counts(self) -> tuple[list[Experiment], list[ForbiddenPoint]]:
        """An experiment for --players, or else for each number of players that the game allows."""
        game, given = self.game, self.settings
        fewest = min(max(game.fewest, len(given.strategies)), game.most)
        counts = range(fewest, game.most + 1) if given.players is None else [given.players]
        planned, refused = self.plan_each({"players": count} for count in counts)
        return [experiment for _, experiment in planned], refused

    def plan_each(
        self, points: Iterable[Changes], none_is_fine: bool = False
    ) -> tuple[list[tuple[Changes, Experiment]], list[ForbiddenPoint]]:
        """Plan each set of changes. Those that the rules forbid are listed apart, each with the reason."""
        planned, refused, errors = [], [], []
        for point in points:
            try:
                planned.append((point, self.plan(point)))
                planned[-1][1].lighten()
            except BadRules as error:
                refused.append(ForbiddenPoint(dict(point), str(error)))
                errors.append(error)
        if errors and not (planned or none_is_fine):
            raise errors[0]
        return planned, refused


def all_metrics(experiments: Iterable[Experiment]) -> list[Metric]:
    """The metrics that any of the experiments has."""
    columns = sorted(
        dict.fromkeys(tally_columns(experiment) for experiment in experiments), key=len, reverse=True
    )
    return list({name: metric for own in columns for name, metric in metrics_of(own).items()}.values())


def usual_games(experiments: Iterable[Experiment]) -> int:
    """The default for --games. It follows from the players' budgets, so that a seed gives one result."""
    rollouts = max(sum(player.budget for player in experiment.lineup) for experiment in experiments)
    return significant(max(10, min(USUAL_GAMES, USUAL_ROLLOUTS // max(rollouts, 1))))


def significant(games: int, digits: int = 1) -> int:
    """A default number of games, rounded to so many significant digits."""
    return round(games, digits - len(str(games)))
