"""Following games move by move as plain Python, which tests every index, beside their compiled selves."""

import math
import pickle
from dataclasses import replace
from typing import Any

import numpy as np

from sim import kit
from sim.authoring.check.faults import Fault
from sim.authoring.check.watch import Stuck, Watch
from sim.engine import observation
from sim.engine.experiment import Experiment
from sim.kit import views
from sim.loading.tracebacks import at_own_line
from sim.replaying.playthrough import Moment, Playthrough
from sim.replaying.recording import show_move, show_state

LONGEST = 1000  # The moves of one game that are followed.
SHOWN_EVERY = 5  # Moves between drawings, which are slow.
_UNSEEDED = (
    "the seed does not fix this game: it went another way when it was played again. "
    "Take all chance from the dice, and keep all that changes in State."
)
_UNLIKE = (
    "compiled and plain play differ in {}. Look for a number that outgrows 64 bits, "
    "a loop over a set, a global that changes, or a kit.tell that changes the state."
)


class Follower:
    """Plays `plain`, and holds `compiled` to it. A search is too slow for that, so then they are one."""

    def __init__(self, plain: Experiment, compiled: Experiment | None, watch: Watch) -> None:
        self.plain, self.compiled = (compiled, None) if compiled and compiled.searches else (plain, compiled)
        self.watch, self.index = watch, 0
        self.moments: list[Moment] = []

    def follow(self, indices: range, moves: float = math.inf, longest: float = LONGEST) -> None:
        """Follow these games, or as many as take so many moves."""

        def each_game() -> None:
            unasked = 0  # The turns of games in which nobody made a move.
            for index in indices:
                if len(self.moments) + unasked >= moves:
                    break
                self.index, before = index, len(self.moments)
                self.watch.alive()
                turns = self._follow(longest)
                unasked += turns if len(self.moments) == before else 0

        self.watched(each_game)

    def watched(self, task: Any) -> None:
        try:
            self.watch.run(task)
        except Stuck as stuck:
            cause = f"this was still running after {self.watch.patience:g} s"
            where = at_own_line(stuck.frames, self.plain.sources, cause)
            text = f"Game {self.index:,} is stuck in a loop. {where}".strip()
            raise Fault("stuck", text, self.plain.replay_command(self.index)) from None

    def _follow(self, longest: float) -> int:
        """Follow one game, and give how many turns it lasted."""
        game = Playthrough(self.plain, self.index, listener=lambda told, state: None)
        twin = Playthrough(self.compiled, self.index) if self.compiled else None
        made = 0
        while not game.state.ending and made < longest:
            self.watch.alive()
            legal = game.legal()
            self.moments.append(moment := game.moment())
            move = game.choose()
            if not _same(moment.state, game.state):
                text = f"the strategy {game.player(game.state.seat)} changes the state. It may only read it."
                raise Fault.at(game, "strategy", text)
            if twin and (twin.legal(), twin.choose()) != (legal, move):
                raise Fault.at(game, "seed", _UNLIKE.format("the legal moves, or the one chosen"))
            show_move(game, move)
            if made % SHOWN_EVERY == 0:
                _show(game)
            for playthrough in filter(None, (game, twin)):
                playthrough.make(move)
            if twin and (field := _first_difference(game.state, twin.compiled_state)):
                raise Fault.at(game, "seed", _UNLIKE.format(f"state.{field}"))
            made += 1
        if game.state.ending:
            game.finish()
            _show(game)
        return game.turns

    def repeat(self, afresh: bool) -> None:
        """Play the first games again: as they are loaded, and from a fresh reading of the user's files."""
        experiment = replace(self.plain)  # This prepares its rules anew.
        again = [experiment, *([pickle.loads(pickle.dumps(experiment))] if afresh else [])]
        for other in again:
            follower = Follower(other, None, self.watch)
            follower.follow(range(self.moments[-1].index + 1) if self.moments else range(0))
            for first, second in zip(self.moments, follower.moments, strict=False):
                if first.index != second.index or not _same(first.state, second.state):
                    text = f"In game {first.index:,}: {_UNSEEDED}"
                    raise Fault("seed", text, self.plain.replay_command(first.index))


def _show(game: Playthrough) -> None:
    show_state(game)
    show_state(game, game.state.seat)
    if game.experiment.game.has("draw_state"):
        game.ask("draw_state", kit.Canvas())


def _same(state: Any, other: Any) -> bool:
    """But for the first word, which only compiled code sets."""
    if state._memory.graph and repr(observation.seen(state, None)) != repr(observation.seen(other, None)):
        return False
    return np.array_equal(views.raw(state)[8:], views.raw(other)[8:])


def _first_difference(state: Any, other: Any) -> str:
    if _same(state, other):
        return ""
    ours, theirs = observation.seen(state, None), observation.seen(other, None)
    return next((name for name in ours if not _close(ours[name], theirs[name])), "")


def _close(ours: Any, theirs: Any) -> bool:
    """The compiler's `pow` and `exp` may round the last bit otherwise than Python's."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return list(ours) == list(theirs) and _close(list(ours.values()), list(theirs.values()))
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(_close, ours, theirs))
    return math.isclose(ours, theirs) if type(ours) is type(theirs) is float else bool(ours == theirs)
