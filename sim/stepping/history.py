"""The moves that led to a position, by which a match with strategies in it is brought to that position."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sim.compiler import machine
from sim.compiler.decoding import with_objects
from sim.engine import loop
from sim.engine.compiling import is_compiled
from sim.engine.experiment import Experiment
from sim.engine.match import Match, context_of
from sim.engine.observation import seen
from sim.engine.rule_functions import functions_of
from sim.engine.seating import new_match
from sim.kit import bits
from sim.kit.dice import mix
from sim.kit.primitives import copy
from sim.system.threads import interruptibly


@dataclass(frozen=True, eq=False, slots=True, repr=False)
class MoveChain:
    """A move and all that came before it, which copies of a position share. The first has no move."""

    seed: int
    index: int
    earlier: "MoveChain | None" = None
    move: int = 0
    dice: int = 0  # The position of the dice as the move was made.

    def then(self, move: int, dice: int) -> "MoveChain":
        return MoveChain(self.seed, self.index, self, move, dice)


class Retracer:
    """A match of an experiment, which can be brought to any position of its game.

    A compiled turn that has paused, compiled objects, and what a strategy has seen of the game, come only
    from making the moves. Otherwise it is enough to copy the state.
    """

    def __init__(self, experiment: Experiment, compiled: bool) -> None:
        self.experiment, game = experiment, experiment.game
        self.is_compiled = compiled and interruptibly(lambda: is_compiled(experiment))
        self.match: Match = interruptibly(lambda: new_match(experiment, self.is_compiled))
        self._step = loop.step if self.is_compiled else loop.step.python
        self.must_replay = self.match.has_follower or (self.is_compiled and bool(game.asks or game.catalog))
        self._reached: MoveChain | None = None

    def go_to(self, state: Any, history: MoveChain) -> bool:
        """False if the moves lead to another state, because this one was edited, and it cannot be copied."""
        wants_moves = self.must_replay or self.match.keeps_secrets
        with suppress(Exception):  # After an edit, the same moves may be ones that the rules cannot make.
            if wants_moves and self._replay(history) and seen(self._readable(), None) == seen(state, None):
                self._reached = history
                return True
        self._reached = None
        if context := context_of(self.match):
            context.clear()
        if not self.must_replay:
            copy(state, self.match.state, self.match.state_size)
            self.match.secrets.keepers = 0
        return not self.must_replay

    def _replay(self, history: MoveChain) -> bool:
        match, step, moves = self.match, history, []
        while step.earlier and step is not self._reached:
            moves.append(step)
            step = step.earlier
        if step is not self._reached:
            match.seed = mix(bits.signed(history.seed))
            self._step(match, loop.BEGIN, history.index)
        for step in reversed(moves):
            if not match.state._between_turns:
                self._step(match, loop.OFFER, 0)
            if match.state.ending or not (match.state._between_turns or step.move in match.legal):
                return False
            match.dice.position = step.dice
            self._step(match, loop.APPLY, step.move)
        return True

    def _readable(self) -> Any:
        if not (self.is_compiled and self.experiment.game.catalog):
            return self.match.state
        world = functions_of(self.experiment).world
        return with_objects(self.match.state, self.match.rules, world, machine.heap_types(world))
