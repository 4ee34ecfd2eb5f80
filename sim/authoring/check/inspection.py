"""The conformance test: every number of players, every reading and each of the game's own strategies."""

import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from sim.authoring.check.alike_options import alike_options
from sim.authoring.check.bulk import Bulk
from sim.authoring.check.copies import CopyWatch
from sim.authoring.check.faults import Fault, Guarded
from sim.authoring.check.following import Follower
from sim.authoring.check.secrets import SecretTests
from sim.authoring.check.watch import Watch
from sim.engine import observation, rule_functions
from sim.engine.compiling import can_compile, is_compiled
from sim.engine.experiment import MOST_TURNS, Experiment, plan
from sim.engine.loop import MOST_MOVES_IN_A_TURN
from sim.errors import BadRules, GameError
from sim.kit import shapes
from sim.kit.asking import NotOffered
from sim.kit.options import Option
from sim.kit.sequences import List
from sim.learning.preparing import with_learning
from sim.loading.game import Game
from sim.loading.strategy import strategies_of, strategy_in
from sim.loading.tracebacks import own_line
from sim.replaying.stuck_games import proved_deadlock, what_repeats
from sim.results.tally import Tally
from sim.results.wording import counted
from sim.studies.shared.settings import Watcher
from sim.system.threads import interruptibly
from sim.text import names
from sim.text.values import Value, spelt

GAMES_TO_A_MOVE = 4  # For so many games of a case, one move in all is followed in plain Python.
PROBES = 6  # The fewest moments of a followed case at which secrets are tested.
GAMES_FOR_EVERY_SEAT = 50  # In fewer games, a seat may have gone without a move by luck.
SKIPPED_SEAT = "skipped_seat"
PATIENT = 10  # A game that times out is given this many times the turns.


@dataclass(frozen=True)
class Case:
    players: int
    strategy: str
    change: tuple[tuple[str, Value], ...] = ()


class Inspection:
    """`run` fills `faults` and `warnings`. Each is kept once, from the first case that met it."""

    def __init__(
        self,
        baseline: Experiment,
        counts: Sequence[int],
        strategies: Sequence[str],
        games: int,
        patience: float,
        afresh: bool,
        threads: int,
    ) -> None:
        """`afresh` says whether the game's files may be read again, to see if they give the same game."""
        self.baseline, self.counts, self.games, self.afresh = baseline, counts, games, afresh
        game = self.game = baseline.game
        own = [
            name for name, each in strategies_of(game).items() if not (each.mark.generic or each.lacks(game))
        ]
        self.strategies = list(dict.fromkeys(["random", *own, *strategies]))
        self.guarded = Guarded(game.source) if game.has("invariant") else game
        self.compiled: Game | None = None  # The game as it is played in bulk, once it has compiled.
        self.watch, self.secrets = Watch(patience), SecretTests(observation.Disguiser(game))
        self.faults: dict[Any, Fault] = {}
        self.warnings: dict[Any, Fault] = {}
        self.bulk = Bulk(self.watch, threads if baseline.jit else 1)  # Plain Python runs one at a time.
        self.followed, self.threads = 0, threads
        self.tallies: dict[Case, list[Tally]] = {}
        self._stuck = False

    def run(self, compiling: Callable[[], None]) -> None:
        if self.baseline.jit:
            with self._noting(self.faults, "compile"):
                interruptibly(lambda: self._compile(compiling))
            if not self.compiled:
                return
        options = [each for each in self.game.options.values() if each.kind != "table"]
        changes = [((each.name, value),) for each in options for value in self._readings(each)]
        cases = [Case(players, strategy) for players in self.counts for strategy in self.strategies]
        for case in cases:
            self._examine(case, max(self.games // GAMES_TO_A_MOVE // len(cases), 1))
        if self.bulk.score.is_backward:
            text = (
                "score runs the wrong way: those who win usually score less than those who lose. Searches "
                "and the lead metrics take higher to be better, so negate it."
            )
            self._warn("score", text, "score")
        if self.faults:  # Every other reading would only fail in the same way.
            return
        self._seek_skipped_seats()
        # Following is slow, so each other reading is followed at one table, and played in bulk at them all.
        cases = [case for case in cases if case.strategy in self.strategies[:2]]
        for number, change in enumerate(changes):
            known = {*self.faults.values(), *self.warnings.values()}
            for place, case in enumerate(cases):
                self._examine(replace(case, change=change), int(place == number % len(cases)))
            for fault in {*self.faults.values(), *self.warnings.values()} - known:
                fault.change = dict(change)
        if not self.faults:
            self._seek_idle_parts(options)

    def _compile(self, compiling: Callable[[], None]) -> None:
        """The invariant too, if it will compile, so that it is tested in every game and not in a few."""
        for game in dict.fromkeys([self.guarded if self.game.source.checked else self.game, self.game]):
            try:
                for strategy in self.strategies:
                    experiment = self._plan(Case(self.baseline.players, strategy), game, True)
                    if game is not self.game and not can_compile(experiment, compiling):
                        raise GameError("its invariant can only be plain Python")
                    Bulk.prepare(experiment, compiling)
                is_compiled(experiment, compiling, [rule_functions.functions_of(experiment).redeal])
            except GameError:
                if game is self.game:
                    raise
            else:
                self.compiled = game
                return

    def _plan(self, case: Case, game: Game, jit: bool) -> Experiment:
        given = self.baseline
        planned = plan(
            game,
            seed=given.seed,
            players=case.players,
            rules={**given.changed, **dict(case.change)},
            strategies=[case.strategy],
            max_turns=given.max_turns,
            jit=jit,
        )
        return with_learning(planned, self.threads, Watcher())

    @contextmanager
    def _noting(self, found: dict[Any, Fault], topic: str = "", preface: str = "") -> Iterator[None]:
        try:
            yield
        except BadRules:
            pass  # The game refuses these rules, as it may.
        except (Fault, GameError) as error:
            fault = error if isinstance(error, Fault) else Fault.of(error)
            self._stuck |= fault.topic == "stuck"
            _keep(
                found, Fault(topic or fault.topic, preface + fault.text, fault.command), self._origin(error)
            )

    def _origin(self, error: Exception) -> object:
        """What makes two errors the same one, whatever values they quote: usually the user's line."""
        cause = error.__cause__ or error.__context__
        if isinstance(cause, NotOffered):  # The strategy has returned by then, so its line is not at hand.
            return NotOffered
        sources = [self.game.source, *(strategy_in(self.game, text)[0].source for text in self.strategies)]
        return cause and own_line(list(traceback.walk_tb(cause.__traceback__)), sources)

    def _examine(self, case: Case, moves: int) -> None:
        """Follow whole games until so many `moves` are made, and then play in bulk."""
        if self._stuck:  # Each meeting with the loop costs a wait, and perhaps a core.
            return
        with self._noting(self.faults):
            if moves:
                compiled = self._plan(case, self.compiled, True) if self.compiled else None
                follower = Follower(self._plan(case, self.guarded, False), compiled, self.watch)
                follower.follow(range(moves), moves)
                self.followed += len(follower.moments)
                if case.players == self.baseline.players and not case.change:
                    follower.repeat(self.afresh)
                    self._test_copies(follower, moves)
                    for warning in alike_options(follower.moments):
                        _keep(self.warnings, warning)
                self._test_secrets(follower, max(moves // 3, PROBES))
            self._test_ending(case, *self._play(case))

    def _test_copies(self, follower: Follower, moves: int) -> None:
        places = shapes.places_within(self.game.state_shape)
        has_lists = self.game.catalog or any(getattr(shape, "cls", None) is List for shape in places)
        if has_lists and not follower.plain.searches:
            copies = CopyWatch(follower.plain)
            follower.watched(lambda: copies.follow(moves, self.watch.alive))
            for warning in copies.warnings.values():
                _keep(self.warnings, warning)

    def _test_secrets(self, follower: Follower, most: int) -> None:
        if self.game.has_secrets or self.game.has("redeal"):
            self.secrets.test_redeal(follower, most)
            for test in (self.secrets.test_view, self.secrets.test_strategy):
                with self._noting(self.faults):
                    test(follower, most)
        if self.game.asks and not follower.plain.searches:
            self.secrets.test_variables(follower, max(most // 2, PROBES))
            for warning in self.secrets.warnings:
                _keep(self.warnings, warning)

    def _play(self, case: Case) -> tuple[Experiment, list[Tally]]:
        """Play in bulk, until a game times out. If the players are slow, it plays fewer."""
        experiment = self._plan(case, self.compiled or self.guarded, bool(self.compiled))
        if case not in self.tallies:
            self.tallies[case] = []
            games = max(self.games // (max(experiment.lineup[0].budget, 10) if experiment.searches else 1), 1)
            self.tallies[case].extend(self.bulk.play(experiment, games, judges_score=not case.change))
        return experiment, self.tallies[case]

    def _test_ending(self, case: Case, experiment: Experiment, tallies: list[Tally]) -> None:
        """Only random play, which tries everything, shows that a game cannot end."""
        self._test_for_deadlock(experiment, tallies)
        if not (tallies and (late := tallies[-1].examples.get("end.timeout"))):
            return
        index, turns = late[0], min(experiment.max_turns * PATIENT, MOST_TURNS)
        command = experiment.replay_command(index)
        longer = self.bulk.play_one(replace(experiment, max_turns=turns), index)
        if longer and longer.total("end.timeout") and longer.longest[0] < turns:
            text = f"Game {index:,} has a turn that never ends: it took {MOST_MOVES_IN_A_TURN:,} moves."
            advice = "Call state.end_turn() when a turn is over."
        elif longer and longer.total("end.timeout"):
            text = f"Game {index:,} never ends: it was still going after {turns:,} turns."
            advice = "If nobody can finish, call state.end_in_deadlock()."
        else:
            text = (
                f"Game {index:,} took over {experiment.max_turns:,} turns, so a run counts it as a timeout."
            )
            _keep(self.warnings, Fault("ending", f"{text} --max-turns raises the limit.", command))
            return
        if case.strategy != "random" or self._needs_purpose(case, tallies):
            _keep(self.warnings, Fault("ending", f"{text} Every seat played {case.strategy}.", command))
        else:
            raise Fault("ending", f"{text} {advice}", command)

    def _test_for_deadlock(self, experiment: Experiment, tallies: list[Tally]) -> None:
        """A deadlock that the rules declare is no fault, since their author knows of it."""
        for index in [index for tally in tallies for index in tally.examples.get("end.deadlock", ())][:1]:
            if game := proved_deadlock(experiment, index):
                advice = "If nobody can finish, call state.end_in_deadlock()."
                if game.match.moves_in_turn >= MOST_MOVES_IN_A_TURN:
                    advice = "Its last turn never ends. Call state.end_turn() when a turn is over."
                text = f"Game {index:,} never ends: {what_repeats(game)} {advice}"
                raise Fault("ending", text, experiment.replay_command(index))

    def _needs_purpose(self, case: Case, tallies: list[Tally]) -> bool:
        """Whether random play hardly ever ends the game, but the game's own strategy always does."""
        if len(self.strategies) == 1 or tallies[-1].total("end.timeout") < tallies[-1].games:
            return False
        _, own = self._play(replace(case, strategy=self.strategies[1]))
        return not any(tally.total("end.timeout") for tally in own)

    def _readings(self, option: Option) -> list[Value]:
        values = option.domain.choices or ((False, True) if option.domain.kind is bool else ())
        return [value for value in values if value != self.baseline.rules[option.name]]

    def _seek_skipped_seats(self) -> None:
        for players, movers in self.bulk.movers.items():
            games = sum(tally.games for tally in self.tallies.get(Case(players, "random"), ()))
            if (idle := movers.idle_seats) and games >= GAMES_FOR_EVERY_SEAT:
                who = (
                    f"seats {names.listed(idle, 'and')} never move"
                    if idle[1:]
                    else f"seat {idle[0]} never moves"
                )
                text = (
                    f"With {counted(players, 'player')}, {who}: no game gave {'them' if idle[1:] else 'it'} "
                    "a turn or a question. Is state.end_turn() called twice, or given the wrong seat?"
                )
                self._warn(SKIPPED_SEAT, text, "")
                return

    def _seek_idle_parts(self, options: Sequence[Option]) -> None:
        for option in options:
            values = self._readings(option) or _nearby(option, self.baseline.rules)
            effects = (self._has_effect(option.name, value) for value in values)
            if not any(effects) and not self._stuck:
                text = f"The {option.kind} {option.name} never had an effect. Does the game read it?"
                self._warn(
                    "idle_option", f"{text} It may matter only rarely, or with other options.", option.name
                )
        for event in self.game.events:
            if not self.bulk.events[event]:
                text = f"The event {event} never happened. Does the game count it?"
                self._warn("idle_event", f"{text} It may be rare, or need other options.", event)
        for name in self.secrets.never_redealt:
            text = f"redeal never changed state.{name}, which is hidden, so a search can see it."
            self._warn("redeal", text, name)

    def _warn(self, topic: str, text: str, name: str) -> None:
        self.warnings[topic, name] = Fault(topic, text)

    def _has_effect(self, name: str, value: Value) -> bool:
        """A failure is an effect too. It is only a warning, since nobody has asked for this value."""
        for players in sorted(self.counts, key=lambda count: count != self.baseline.players):
            for strategy in self.strategies:
                case, differs = Case(players, strategy), True
                with self._noting(
                    self.warnings, "limits", f"With {name}={spelt(value)}, which its limits allow: "
                ):
                    try:
                        changed = self._play(replace(case, change=((name, value),)))[1]
                    except BadRules:
                        changed = []
                    differs = any(a != b for a, b in zip(self.tallies.get(case, ()), changed, strict=False))
                if differs:
                    return True
        return False


def _nearby(option: Option, rules: Mapping[str, Value]) -> list[Value]:
    """Other numbers that an option allows, the nearest first."""
    now: Any = rules[option.name]
    domain, step = option.domain, 1 if option.domain.kind is int else 0.25
    low, high = (now if limit is None else limit for limit in (domain.low, domain.high))
    tried = [now + step, now - step, 2 * now, now / 2, low, min(high, 10 * abs(now) + 10)]
    allowed = (domain.kind(value) for value in tried)
    return [
        value
        for value in dict.fromkeys(allowed)
        if value != now and (domain.low is None or value >= low) and (domain.high is None or value <= high)
    ]


def _keep(kept: dict[Any, Fault], fault: Fault, origin: object = None) -> None:
    """Faults are the same if they have one origin, or else differ only in their numbers."""
    kept.setdefault((fault.topic, origin or re.sub(r"[\d,]+", "", fault.text)), fault)
