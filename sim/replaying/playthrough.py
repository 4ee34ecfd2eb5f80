"""Following one game from Python, move by move. It is the very game that a run plays at that index."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sim.engine import loop, rule_functions
from sim.engine.compiling import is_compiled, limit_met
from sim.engine.experiment import Experiment
from sim.engine.labels import Name, parts_of
from sim.engine.match import Match, context_of
from sim.engine.player import Player
from sim.engine.rule_functions import NUMBERED
from sim.engine.seating import forbid, known_moves, new_match
from sim.errors import GameError
from sim.kit import asking, narration, views
from sim.kit.codes import code_of, name_of
from sim.kit.heap import SLOT
from sim.kit.primitives import copy
from sim.kit.shapes import INT, boxes_in
from sim.loading.tracebacks import at_line, returning_line, user_error
from sim.replaying.watchdog import LoopStep, watching
from sim.results.tally import ENDINGS
from sim.solving import deadlock
from sim.solving.rows import row_of
from sim.text.commands import ReplayableError

ONLY_COMPILED = (
    "It fails when compiled but not as plain Python. Look for chance that does not come from the dice, "
    "or a global that changes."
)
IMAGINED = (
    "A search deals the hidden cards again, also in the middle of a turn, but cannot reach a variable. "
    "`simulate check` looks for one that holds such a card across a question."
)


@dataclass(frozen=True)
class Moment:
    """A copy of the state, with the moves that led to it."""

    index: int
    state: Any
    moves: tuple[int, ...]


def failure(experiment: Experiment, match: Match, cause: str) -> GameError:
    where = f"{experiment.game.name} failed in game {match.index:,}, turn {match.state.turn + 1:,}."
    return ReplayableError(f"{where} {cause}", experiment.replay_command(match.index))


class Playthrough:
    """Until `state.ending` is set: ask for the `legal` moves, let the mover `choose`, and `make` a move.

    `state` can always be given to the game's plain functions. In a game that asks, those cannot go on from
    where compiled code has paused, and in one with objects they cannot read its heap. So the game is
    played both ways at once, and compiled code chooses.

    Such a game goes on by itself to the next question, unless it is `stepwise`: then it stops between turns.
    The `listener` is given all that the game tells, with the state as it is just then.
    A game that is stuck goes on until a run would first look at it, unless its `stuck_turn` is given.
    """

    def __init__(
        self,
        experiment: Experiment,
        index: int,
        *,
        stepwise: bool = False,
        listener: Callable[[narration.Told, Any], None] | None = None,
        stuck_turn: int = 0,
    ) -> None:
        self.experiment, self.index, self.stepwise, self.listener = experiment, index, stepwise, listener
        compiled = is_compiled(experiment)
        self._both_ways = experiment.game.asks or bool(experiment.game.catalog)
        self.match = new_match(experiment, compiled and not self._both_ways)
        self.compiled = (new_match(experiment, True) if self._both_ways else self.match) if compiled else None
        self.state, self.rules = self.match.state, self.match.rules
        deadlock.arm(chooser := self.compiled or self.match)
        if stuck_turn:
            deadlock.equip(chooser, experiment)
            deadlock.foresee(chooser, range(index, index + 1), row_of("q", [stuck_turn]))
        self._naming = rule_functions.functions_of(experiment).naming
        self._begin()

    def _begin(self) -> None:
        self.moves: list[int] = []
        self.stuck_among = 0  # If it is proved to be stuck, how many positions it could still reach.
        self._last_stop: Moment | None = None
        self.is_setting_up = self.experiment.game.asks
        self._step(loop.BEGIN, self.index)
        self._reach_decision()

    @property
    def is_between_turns(self) -> bool:
        return bool(self.state._between_turns) and not self.state.ending

    @property
    def is_over(self) -> bool:
        return bool(self.state.ending)

    @property
    def compiled_state(self) -> Any:
        """The state as compiled code has it, if any is playing."""
        if not (self.compiled and self.experiment.game.catalog):
            return self.compiled.state if self.compiled else self.state
        from sim.compiler import machine
        from sim.compiler.decoding import with_objects

        world = rule_functions.functions_of(self.experiment).world
        return with_objects(self.compiled.state, self.rules, world, machine.heap_types(world))

    @property
    def turns(self) -> int:
        return loop.length(self.match)

    @property
    def ending(self) -> str:
        """One of `ENDINGS`, or empty while the game goes on."""
        return ENDINGS[self.state.ending - 1] if self.state.ending else ""

    @property
    def winners(self) -> list[int]:
        return [seat for seat in range(self.state.players) if self.state.has_won(seat)]

    @property
    def events(self) -> dict[str, int]:
        """How often each event has happened so far."""
        counts = views.raw(self.state.events).view("q").tolist()
        return dict(zip(self.experiment.game.events, counts, strict=False))

    def player(self, seat: int) -> Player:
        return self.experiment.lineup[self.match.sitting[seat]]

    def name_in_seat(self, seat: int) -> str:
        return str(self.player(seat))

    def legal(self) -> list[int]:
        self._step(loop.OFFER)
        return list(self.match.legal)

    def choose(self) -> int:
        """The mover's choice among the moves that `legal` last gave."""
        if any((player := self.player(self.state.seat)).ban):
            offered = self.learn_names()
            for match in filter(None, (self.match, self.compiled)):
                forbid(match.chairs[match.sitting[self.state.seat]].ban, player, offered)
        return self._step(loop.DECIDE)

    def learn_names(self) -> dict[int, Name]:
        """The names of the moves that `legal` last gave, by their labels."""
        known, functions = known_moves(self.experiment), rule_functions.functions_of(self.experiment)
        names, state = {}, views.clone(self.state)
        for move in self.match.legal:
            if functions.namer:
                given = self.attempt("naming a move", functions.namer, state, self.rules, move)
                names[self.attempt("naming a move", code_of, given)] = parts_of(given)
            elif self._naming:
                # A label that is not the move itself is that of an earlier move, and has its name.
                label = (
                    functions.labelling[0].python(state, self.rules, move) if functions.labelling else move
                )
                if label == move:
                    names[move] = known.get(move) or parts_of(self._move_as_named(move, self.state))
            else:
                names[move] = NUMBERED, str(move)
        known.update(names)
        return names

    def make(self, move: int) -> None:
        self._apply(move)
        self.moves.append(move)
        self._reach_decision()

    def _reach_decision(self) -> None:
        self.is_setting_up &= not self.state._between_turns
        while self.is_between_turns and not self.stepwise:
            self.open_turn()

    def open_turn(self) -> None:
        """Play the next turn up to its first question."""
        self._apply(0)

    def _apply(self, move: int) -> None:
        self._step(loop.APPLY, move)
        match = self.compiled or self.match
        if match.state.turn < match.next_look or self.ending not in ("", "timeout"):
            return
        if not match.has_prover:
            deadlock.equip(match, self.experiment)
        with narration.listening(None):
            (loop.step if self.compiled else loop.step.python)(match, loop.LOOK, 0)
        self.state.ending, self.state.winners = match.state.ending, match.state.winners
        if self.ending == "deadlock":
            self.stuck_among = match.prover.proved

    def finish(self) -> None:
        """Play on to the end, and work out `match.scores` and `match.measures`."""
        while not self.state.ending:
            self._step(loop.OFFER)
            self.make(self.choose())
        self._step(loop.CONCLUDE)

    def moment(self) -> Moment:
        return Moment(self.index, views.clone(self.state), tuple(self.moves))

    def go_to(self, moment: Moment) -> None:
        """Put the state back as it was at a moment of this game. Its bytes may have been changed since."""
        # A paused turn of compiled code, and a search's notes of secrets, come only from making the moves.
        if self.match.has_follower or (self._both_ways and (self.compiled or self.match.keeps_secrets)):
            if self.moves != list(moment.moves[: len(self.moves)]):
                self._begin()
            elif self._last_stop and self.moves == list(self._last_stop.moves):
                copy(self._last_stop.state, self.state, self.state._shape.size)
            for move in moment.moves[len(self.moves) :]:
                self.make(move)
        copy(moment.state, self.state, self.state._shape.size)
        self.moves, self._last_stop = list(moment.moves), moment

    def move_as_given(self, move: int, state: Any = None) -> Any:
        """A move as the game's own functions know it. If the game asks, that is its question and answer."""
        return self._as_given(move, views.clone(state or self.state)) if self._naming else move

    def _as_given(self, move: int, state: Any) -> Any:
        return self._naming.given(state, self.rules, lambda options: self._naming.named(state, options, move))

    def _move_as_named(self, move: int, state: Any) -> Any:
        """The move as it is given, but with a label in place of each object."""
        paused = asking.waiting(state)
        if paused and move in paused.names:
            return paused.question, paused.names[move]
        return self.move_as_given(move, state)

    def name_of(self, move: int, state: Any = None) -> str:
        """Such as `buy.Witch`. It is empty in a game whose moves are plain whole numbers."""
        return name_of(self._move_as_named(move, state or self.state)) if self._naming else ""

    def ask(self, part: str, *arguments: Any, state: Any = None) -> Any:
        """Call one of the game's functions as plain Python, on a copy of the state or of another."""
        function = self.experiment.game.part(part)
        return self.attempt(f"in {part}", function, views.clone(state or self.state), self.rules, *arguments)

    def ask_about(self, move: int, part: str, state: Any = None) -> Any:
        """`ask`, for a function that takes a move. Any objects in the move are those of the copy."""
        function, state = self.experiment.game.part(part), views.clone(state or self.state)
        given = self._as_given(move, state) if self._naming else move
        return self.attempt(f"in {part}", function, state, self.rules, given)

    def attempt(self, doing: str, function: Any, *arguments: Any) -> Any:
        """Call a function, and blame this game's code if it fails."""
        try:
            return function(*arguments)
        except Exception as error:
            raise self.failure(user_error(error, self.experiment.sources, doing)) from error

    def failure(self, cause: str) -> GameError:
        return failure(self.experiment, self.match, cause)

    def _step(self, what: int, argument: int = 0) -> int:
        if self.compiled is None:
            return self._plain_step(what, argument)
        if self.compiled is self.match:
            if self.listener and what in (loop.BEGIN, loop.APPLY):
                self._rehearse(what, argument)
            return self._compiled_step(what, argument, [self.match, self.state])
        if what != loop.DECIDE:
            self._plain_step(what, argument)
            return self._compiled_step(what, argument, None)
        # A test may have changed what is hidden, or the mover's dice, to see if the choice stays the same.
        own, real = self.compiled.state, views.raw(self.compiled.state).copy()
        paused_bytes, heap_bytes = own._paused_bytes, own._heap_bytes
        views.raw(own)[:] = views.raw(self.state)
        for box in boxes_in(own._shape):  # Its objects stay as they are.
            views.raw(own)[box : box + SLOT] = real[box : box + SLOT]
        views.raw(self.compiled.seat_rngs)[:] = views.raw(self.match.seat_rngs)
        own._paused_bytes, own._heap_bytes = paused_bytes, heap_bytes
        move = self._compiled_step(what, argument, [])
        views.raw(self.match.seat_rngs)[:] = views.raw(self.compiled.seat_rngs)
        heap_bytes = own._heap_bytes  # The strategy may have made objects, or have had some collected.
        views.raw(own)[:], own._heap_bytes = real, heap_bytes
        return move

    def _rehearse(self, what: int, argument: int) -> None:
        """Compiled code tells nothing, so take the step in plain Python first, and take it back."""
        kept = [(view, views.raw(view).copy()) for view in (self.match, self.state)]
        self._plain_step(what, argument)
        for view, before in kept:
            views.raw(view)[:] = before

    def _compiled_step(self, what: int, argument: int, to_undo: list[Any] | None) -> int:
        """If it fails, put `to_undo` back and let plain Python say why. With None, that has had its turn."""
        context = self.compiled and context_of(self.compiled)
        assert self.compiled and context
        step = loop.step.compile(rule_functions.MATCH, INT, INT).entry_point
        kept = [views.raw(view).copy() for view in to_undo or ()]
        context.clear()
        try:
            with watching(self.experiment, self.compiled, probe):
                return int(step(self.compiled, what, argument))
        except Exception:
            limit = context.limit_met
        for view, before in zip(to_undo or (), kept, strict=True):
            views.raw(view)[:] = before
        if to_undo is not None:
            self._plain_step(what, argument)
        problem = limit_met(self.experiment, limit)
        raise self.failure(at_line(problem.file, problem.line, problem.text) if problem else ONLY_COMPILED)

    def _plain_step(self, what: int, argument: int) -> int:
        seat, seat_rngs = self.state.seat, views.raw(self.match.seat_rngs).copy()
        try:
            listener = self._hear if self.listener and what != loop.DECIDE else None
            with narration.listening(listener), watching(self.experiment, self.match):
                return self._take(what, argument)
        except Exception as error:
            who = f"The strategy {self.player(seat)}, in seat {seat + 1}," if what == loop.DECIDE else ""
            views.raw(self.match.seat_rngs)[:] = seat_rngs
            raise self.failure(self._cause(error, who)) from error

    def _take(self, what: int, argument: int) -> int:
        return int(loop.step.python(self.match, what, argument))

    def _hear(self, told: narration.Told) -> None:
        if self.listener:
            self.listener(told, self.state)

    def _cause(self, error: Exception, who: str) -> str:
        if isinstance(error, loop.NoMove):
            return (
                f"Seat {self.state.seat + 1} has no legal move, but the game is not over. "
                "Offer a pass in moves(), or end the game in play()."
            )
        if isinstance(error, loop.IllegalMove):
            legal = list(self.match.legal)
            offered = ", ".join(map(str, legal[:12])) + (", …" if len(legal) > 12 else "")
            return (
                f"{who} chose the move {self.match.move}, which is not legal. The legal moves were {offered}."
            )
        if isinstance(error, loop.NoSuchSeat):
            return f"state.seat is {self.state.seat}, but the seats run from 0 to {self.state.players - 1}."
        if isinstance(error, loop.WildScore):
            return f"A score or a measure is not a number within ±{loop.LARGEST_SCORE:,.0f}."
        sources, asked = (
            self.experiment.sources,
            self.player(self.state.seat).strategy.function if who else None,
        )
        if isinstance(error, asking.NotOffered) and who:
            if line := returning_line(lambda: loop.step.python(self.match, loop.DECIDE, 0), sources):
                return f"{who} chose wrongly.\n{at_line(*line, str(error))}"
        cause = user_error(error, sources, "playing", asked)
        if who and self.experiment.searches and self.experiment.game.asks and self.experiment.game.redeal:
            cause += f"\n{IMAGINED}"
        return f"{who} raised an error.\n{cause}" if who else cause


class _Probe(Playthrough):
    """Takes each step as plain Python first, so that the watchdog can see the line at which it sticks."""

    def __init__(self, experiment: Experiment, stuck: LoopStep) -> None:
        self.stuck = stuck
        super().__init__(experiment, stuck.game)

    def _step(self, what: int, argument: int = 0) -> int:
        if what == loop.DECIDE:  # A search is very slow as plain Python, so only the stuck choice is.
            is_wanted = LoopStep.of(self.match) == self.stuck
        else:
            is_wanted = self.compiled is self.match
        if is_wanted:
            self._rehearse(what, argument)
        return super()._step(what, argument)


def probe(experiment: Experiment, stuck: LoopStep) -> None:
    _Probe(experiment, stuck).finish()
