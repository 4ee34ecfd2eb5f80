"""Playing a block, which is a range of an experiment's games, while some statistics observe."""

import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NoReturn
from weakref import WeakSet

import numpy as np

from sim.compiler.diagnostics import Cause
from sim.engine import loop
from sim.engine.compiling import guarding_globals, is_compiled, limit_met
from sim.engine.experiment import Experiment
from sim.engine.linking.loops import LinkedLoopFailed, linked_loop
from sim.engine.match import Flag, Match, context_of
from sim.engine.observer import joined, parts_of
from sim.engine.rule_functions import MATCH, Compiling
from sim.engine.seating import forgo_branching, new_match
from sim.errors import GameError
from sim.kit import layout, views
from sim.kit.shapes import INT
from sim.loading.game import Game
from sim.loading.tracebacks import at_line, user_error
from sim.observers.statistic import Statistic
from sim.observers.tallying import StandardCounts
from sim.replaying.move_names import missed_a_ban
from sim.replaying.playthrough import Playthrough, failure, probe
from sim.replaying.watchdog import OutOfMemory, watching
from sim.results.tally import Tally
from sim.solving import deadlock

MOST_GAMES = 10**12
LARGEST_BLOCK = 2**18  # The sum of this many of the largest score still fits in 64 bits.


class _Clock(threading.local):
    readying = 0.0  # The seconds that this thread has spent in making matches ready, and not in play.


clock = _Clock()
_with_long_games: "WeakSet[Game]" = WeakSet()


class Stopped(Exception):
    """A block was told to stop, and gave up."""


class Stop:
    """Tells the blocks that were given it to give up, at their next move."""

    def __init__(self) -> None:
        self.flag = views.new(layout.shape_of(Flag))

    def set(self) -> None:
        self.flag.raised = True


@dataclass(frozen=True)
class Block:
    """The standard counts of some games, and a little about each."""

    tally: Tally
    turns: np.ndarray
    outcomes: np.ndarray  # Each game's ending and winning seats, as one number.
    rows: dict[str, np.ndarray] | None


def prepare(
    experiment: Experiment, compiling: Compiling = lambda: None, statistics: Sequence[Statistic] = ()
) -> None:
    """Load what the experiment needs from the cache, or else call `compiling` and compile it."""
    statistics = statistics or [StandardCounts(experiment)]
    if _is_compiled(experiment, statistics, compiling):
        loop.play_games.compile(MATCH, joined([statistic.observer for statistic in statistics]), INT, INT)


def _is_compiled(
    experiment: Experiment, statistics: Sequence[Statistic], compiling: Compiling = lambda: None
) -> bool:
    return is_compiled(
        experiment, compiling, [kernel for statistic in statistics for kernel in statistic.rule_functions]
    )


def observe(
    experiment: Experiment,
    statistics: Sequence[Statistic],
    games: range,
    stride: int,
    stop: Stop | None,
    decisions_ahead: float = 0,
) -> list[Any]:
    """Play these games, and give each statistic's observer as it then is.

    `decisions_ahead` is about how many this thread has yet to make in the whole run. It changes no game.
    """
    observers, match = _played(experiment, statistics, games, stride, stop, None, decisions_ahead)
    if match.has_prover and layout.as_array(stuck_turns := match.prover.stuck_turns).any():
        observers, _ = _played(experiment, statistics, games, stride, stop, stuck_turns, decisions_ahead)
    return observers


def _played(
    experiment: Experiment,
    statistics: Sequence[Statistic],
    games: range,
    stride: int,
    stop: Stop | None,
    stuck_turns: Any,
    decisions_ahead: float | None,
) -> tuple[list[Any], Match]:
    """Make attempts until one plays all the games. Each that falls short prepares the next."""
    while True:
        try:
            if attempt := _attempt(experiment, statistics, games, stride, stop, stuck_turns, decisions_ahead):
                return attempt
        except LinkedLoopFailed:
            decisions_ahead = None


def _attempt(
    experiment: Experiment,
    statistics: Sequence[Statistic],
    games: range,
    stride: int,
    stop: Stop | None,
    stuck_turns: Any,
    decisions_ahead: float | None,
) -> tuple[list[Any], Match] | None:
    """Gives None if it met a long game, or a banned move of unknown name. The next attempt is ready for it.

    `stuck_turns` are those on which an earlier attempt found its games to be stuck.
    With no `decisions_ahead`, the loop is never a linked one.
    """
    shape = joined([statistic.observer for statistic in statistics])
    compiled = _is_compiled(experiment, statistics)
    began = time.perf_counter()
    play_games = (
        loop.play_games.compile(MATCH, shape, INT, INT).entry_point if compiled else loop.play_games.python
    )
    match, together = new_match(experiment, compiled), views.new(shape)
    deadlock.arm(match)
    if experiment.game in _with_long_games:
        deadlock.equip(match, experiment)
        if stuck_turns is None:
            deadlock.seek_stuck_turns(match, games)
        else:
            deadlock.foresee(match, games, stuck_turns)
    if not (experiment.searches or match.has_prover or match.has_follower):
        forgo_branching(match)
    match.stop, match.stride = (stop or Stop()).flag, stride
    observers = parts_of(together)
    for statistic, observer in zip(statistics, observers, strict=True):
        statistic.ready(observer, match, games)
    if compiled and decisions_ahead is not None:  # The match is now just as it will be played.
        play_games = linked_loop(experiment, match, shape, decisions_ahead) or play_games
    clock.readying += time.perf_counter() - began
    guard = nullcontext() if compiled else guarding_globals(experiment)
    try:
        with guard, watching(experiment, match, probe if compiled else None):
            played = play_games(match, together, games.start, games.stop)
    except (GameError, LinkedLoopFailed):
        raise
    except loop.NoProver:
        _with_long_games.add(experiment.game)
        return None
    except Exception as error:
        _refuse_endless_growth(experiment, match, error)
        if missed_a_ban(experiment, match):
            return None
        for statistic in statistics:
            statistic.explain(match.index, error)
        explain(experiment, match.index, error)
    if played < len(games):
        raise Stopped
    return None if missed_a_ban(experiment, match) else (observers, match)


def is_proved_stuck(experiment: Experiment, index: int) -> bool:
    """Whether a proof made this game a deadlock, and not the game's own rules."""
    _, match = _played(experiment, [StandardCounts(experiment)], range(index, index + 1), 1, None, None, None)
    return bool(match.has_prover and match.prover.proved)


def _refuse_endless_growth(experiment: Experiment, match: Match, error: Exception) -> None:
    """Other failures are explained by playing the game again as plain Python. This one would only recur."""
    if isinstance(error, OutOfMemory):
        raise failure(experiment, match, user_error(error, experiment.sources, "playing")) from None
    context = context_of(match)
    problem = limit_met(experiment, context.limit_met) if context else None
    if problem and problem.cause is Cause.OUT_OF_MEMORY:
        raise failure(experiment, match, at_line(problem.file, problem.line, problem.text)) from None


def play_block(
    experiment: Experiment,
    lo: int,
    hi: int,
    *,
    stride: int | None = None,
    rows: bool = False,
    seats: bool = False,
    stop: Stop | None = None,
    beside: Sequence[Statistic] = (),
    decisions_ahead: float = 0,
) -> Block:
    """Games `lo` up to `hi`. Game i is counted in group (i // stride) % 100. Others may observe `beside`."""
    if not 0 < hi - lo <= LARGEST_BLOCK:
        raise ValueError(f"a block holds from 1 to {LARGEST_BLOCK} games")
    counts, games = StandardCounts(experiment, rows, seats), range(lo, hi)
    stride = stride or experiment.seatings
    observer, *_ = observe(experiment, [counts, *beside], games, stride, stop, decisions_ahead)
    turns, outcomes = layout.as_array(observer.turns), layout.as_array(observer.outcomes)
    kept = counts.rows(observer, games) if rows else None
    return Block(counts.tally(observer, games), turns, outcomes, kept)


def explain(experiment: Experiment, index: int, error: Exception) -> NoReturn:
    """Play a game that failed again, slowly, so that it raises an error which says where and why."""
    again = Playthrough(experiment, index)
    again.finish()
    raise again.failure(
        "It does not fail when it is played alone, so something other than the seed affects it. "
        "Run `simulate check` on the game."
    ) from error
