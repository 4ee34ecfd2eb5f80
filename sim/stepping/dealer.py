"""Running the rules on any state of one experiment, a step at a time."""

import threading
from typing import Any

from sim.engine import loop
from sim.engine.compiling import is_compiled
from sim.engine.experiment import Experiment
from sim.engine.match import Match, context_of
from sim.engine.rule_functions import MATCH, functions_of
from sim.engine.seating import new_match
from sim.errors import GameError
from sim.kit import asking, bits, layout, views
from sim.kit.codes import code_of
from sim.kit.dice import mix
from sim.kit.search import MOST_MOVES_IN_A_TURN
from sim.kit.shapes import INT
from sim.kit.state import TIMED_OUT
from sim.loading.tracebacks import user_error
from sim.system.threads import interruptibly

MOST_LISTED = 12  # An error lists at most this many legal moves.


class Dealer:
    """Its callers keep the states, which plain Python can always read, copy and change.

    Compiled code takes the steps if it shares such a state's bytes: in a game that neither asks nor has
    objects. Any other is stepped as plain Python.
    """

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, game = experiment, experiment.game
        table = experiment.at_random(0)
        self.naming = functions_of(experiment).naming
        self._plain, self._lock = new_match(table, False), threading.Lock()
        self._plain.follows_lead, self.rules = False, self._plain.rules
        self._compiled: Match | None = None
        if not (game.asks or game.catalog) and interruptibly(lambda: is_compiled(table)):
            self._compiled = match = new_match(table, True)
            match.follows_lead = False
            self._kernel = loop.step.compile(MATCH, INT, INT).entry_point
            self._bytes = views.raw(match.state)

    def begin(self, seed: int, index: int) -> tuple[Any, int]:
        """The state of a game as its set-up leaves it or first asks, and the position of its dice."""
        state = views.clone(self._plain.blank)
        with self._lock:
            for match in filter(None, (self._plain, self._compiled)):
                match.seed = mix(bits.signed(seed))
            return state, self._step(state, loop.BEGIN, index).dice.position

    def apply(self, state: Any, move: int, dice: int, moves_in_turn: int) -> int:
        """Make a move in `state`, with dice in this position. Gives their position afterwards."""
        turn = state.turn
        with self._lock:
            dice = self._step(state, loop.APPLY, move, dice).dice.position
        if not state.ending and state.turn == turn and moves_in_turn + 1 >= MOST_MOVES_IN_A_TURN:
            state.ending = TIMED_OUT
        return dice

    def codes(self, state: Any) -> list[int]:
        """The legal moves, as the numbers that the engine knows them by."""
        if state.ending:
            return []
        if self.experiment.game.asks:
            return list(asking.waiting(state).answers)
        with self._lock:
            codes: list[int] = layout.as_array(self._step(state, loop.OFFER, 0).legal).tolist()
        return codes

    def moves(self, state: Any) -> dict[int, Any]:
        """The legal moves as the game gave them, by their codes."""
        codes = self.codes(state)
        if not (codes and self.naming):
            return {code: code for code in codes}
        if self.experiment.game.asks:
            return dict(zip(codes, asking.with_options(state, list), strict=True))
        return {code_of(move): move for move in self.naming.given(views.clone(state), self.rules, list)}

    def attempt(self, doing: str, state: Any, function: Any, *arguments: Any) -> Any:
        """Call `function` on a copy of the state and the rules, and blame the game's code if it fails."""
        try:
            return function(views.clone(state), self.rules, *arguments)
        except Exception as error:
            raise self.failure(state, user_error(error, self.experiment.sources, doing)) from error

    def failure(self, state: Any, cause: str) -> GameError:
        return GameError(f"{self.experiment.game.name} failed in turn {state.turn + 1:,}. {cause}")

    def _step(self, state: Any, what: int, argument: int, dice: int = 0) -> Match:
        """If compiled code fails, the state is still as it was, and plain Python says why."""
        if match := self._compiled:
            own = views.raw(state)
            self._bytes[:] = own
            if what == loop.APPLY:
                match.dice.position, match.moves_in_turn = dice, 0
            try:
                self._kernel(match, what, argument)
            except Exception:
                context_of(match).clear()  # type: ignore[union-attr]
            else:
                match.state._heap_bytes = 0  # Any objects were only in variables, and are garbage now.
                own[:] = self._bytes
                return match
        match = self._plain
        match.state, match.dice.position, match.moves_in_turn = state, dice, 0
        try:
            loop.step.python(match, what, argument)
        except loop.NoMove:
            cause = f"Seat {state.seat + 1} has no legal move, but the game is not over."
            raise self.failure(state, cause) from None
        except loop.NoSuchSeat:
            cause = f"state.seat is {state.seat}, but the seats run from 0 to {state.players - 1}."
            raise self.failure(state, cause) from None
        except Exception as error:
            raise self.failure(state, user_error(error, self.experiment.sources, "playing")) from error
        return match
