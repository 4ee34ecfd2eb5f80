"""Noticing a move that does not end, and finding the author's line. The game itself does no work for this.

A thread looks at each game under way ten times a second. If a game in plain Python stands still, samples of
its stack show the loop. Compiled code has no such stack, so a *probe* plays that game again as plain Python.
"""

import ast
import linecache
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import NamedTuple

import psutil

from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.loading.tracebacks import at_line, own_frames
from sim.system.threads import is_within, raise_in, start_thread
from sim.text.terminal import note

TICK = 0.1  # Seconds between looks. Waits are counted in looks, so that a suspended process is not blamed.
PATIENCE = 30  # Looks at one move, before its author is told.
PROBE_PATIENCE = 10  # The same for a probe, since the move is already known to be slow.
LONGEST_PROBE = 300
MOST_MEGABYTES = 500  # The memory that one move may take in plain Python.
_MAY_TAKE_LONG = ("numba", "bdb", "importlib")  # Compiling a helper, waiting in a debugger, and importing.


class LoopStep(NamedTuple):
    game: int
    turn: int
    moves_in_turn: int
    is_applying: bool

    @classmethod
    def of(cls, match: Match) -> "LoopStep":
        return cls(match.index, match.state.turn, match.moves_in_turn, match.is_applying)


Probe = Callable[[Experiment, LoopStep], None]


class OutOfMemory(Exception):
    """It is raised in the thread of a game that would otherwise fill the computer's memory."""

    def __str__(self) -> str:
        return f"this move has taken over {MOST_MEGABYTES} MB of memory. Does a list grow without end?"


class _ProbeOver(BaseException):
    """It is raised in a probe's thread, to end it."""


@dataclass(eq=False)
class _Watch:
    """One thread's game. It has a `probe` if it is compiled."""

    experiment: Experiment
    match: Match
    probe: Probe | None
    thread: int
    position: LoopStep | None = None
    looks: int = 0  # For how many looks it has stood at that position.
    memory: int = 0  # The bytes that the process held when it had first stood still.
    samples: list[dict[FrameType, int]] = field(default_factory=list)  # The author's frames, and their lines.

    @property
    def run(self) -> tuple[str, int]:
        return self.experiment.game.name, self.experiment.seed


class _Watchdog:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.watches: list[_Watch] = []
        self.is_running = False
        self.patience: dict[tuple[str, int], float] = {}  # By run. It doubles after each false alarm.
        self.probed: _Watch | None = None  # There is one probe at a time.
        self.probe_thread = 0

    def keep_watch(self) -> None:
        while True:
            time.sleep(TICK)
            with self.lock:
                for watch in self.watches:
                    self._look(watch)
                if self.probed and (self.probed not in self.watches or not self.probed.looks):
                    self._end_probe()
                elif self.probe_thread and not self.probed:  # It could not safely be ended before.
                    self._end_probe()
                if not self.watches and not self.probe_thread:
                    self.is_running = False
                    return

    def _look(self, watch: _Watch) -> None:
        if (position := LoopStep.of(watch.match)) != watch.position:
            watch.position, watch.looks, watch.samples = position, 0, []
            return
        watch.looks += 1
        patience = self.patience.get(watch.run, PATIENCE)
        if watch.probe is None:
            self._sample(watch, PROBE_PATIENCE if watch.thread == self.probe_thread else patience)
        elif watch is self.probed and watch.looks > patience + LONGEST_PROBE:
            self._tell(watch, "")
        elif watch.looks >= patience and not (self.probed or self.probe_thread):
            self.probed = watch
            start_thread(lambda: self._run_probe(watch, position))

    def _sample(self, watch: _Watch, patience: float) -> None:
        innermost, experiment = sys._current_frames()[watch.thread], watch.experiment
        if is_within(innermost, _MAY_TAKE_LONG):
            watch.looks, watch.samples = 0, []
            return
        own = [player.strategy.source for player in experiment.everyone if not player.strategy.is_kernel]
        frames = own_frames(innermost, [experiment.game.source, *own])
        watch.samples = [*watch.samples[-PATIENCE:], {frame: frame.f_lineno for frame in frames}]
        # The innermost call that was under way in every sample is the one that does not return.
        stuck = next((frame for frame in frames if all(frame in sample for sample in watch.samples)), None)
        memory = psutil.Process().memory_info().rss
        if watch.looks == 1 or stuck is None:
            watch.memory = memory
        elif memory - watch.memory > MOST_MEGABYTES * 2**20:
            watch.memory = memory
            raise_in(watch.thread, OutOfMemory)
        elif watch.looks >= patience:
            file, lines = stuck.f_code.co_filename, [sample[stuck] for sample in watch.samples]
            self._tell(watch, at_line(file, _loop_around(file, lines), "this is still running"))

    def _tell(self, watch: _Watch, where: str) -> None:
        experiment, index = watch.experiment, watch.match.index
        if self.patience.get(watch.run) != math.inf:
            self.patience[watch.run] = math.inf
            note(
                f"Game {index:,} of {experiment.game.name} has spent some seconds on one move, and may be "
                f"stuck in a loop. Ctrl-C stops it. {where}".rstrip()
                + f"\nReplay it with: {experiment.replay_command(index)}"
            )
        self._end_probe()

    def _run_probe(self, watch: _Watch, position: LoopStep) -> None:
        # If the game fails there, it fails in the thread that is watched too, which reports it.
        with suppress(_ProbeOver), self._as_probe(watch), suppress(Exception):
            if watch.probe and watch is self.probed:
                watch.probe(watch.experiment, position)

    @contextmanager
    def _as_probe(self, watch: _Watch) -> Iterator[None]:
        with self.lock:
            self.probe_thread = threading.get_ident()
        try:
            yield
        finally:
            with self.lock:
                if self.probe_thread == threading.get_ident():
                    self.probe_thread = 0

    def _end_probe(self) -> None:
        if self.probed:
            self.patience[self.probed.run] = 2 * self.patience.get(self.probed.run, PATIENCE)
        if self.probe_thread and raise_in(self.probe_thread, _ProbeOver):
            self.probe_thread = 0
        self.probed = None


def _loop_around(file: str, lines: list[int]) -> int:
    """The first line of the innermost `while`, or else `for`, that holds all these lines."""
    with suppress(SyntaxError):
        loops = [
            (isinstance(node, ast.While), node.lineno)
            for node in ast.walk(ast.parse("".join(linecache.getlines(file))))
            if isinstance(node, ast.While | ast.For)
            and node.lineno <= min(lines) <= max(lines) <= (node.end_lineno or 0)
        ]
        if loops:
            return max(loops)[1]
    return lines[-1]


_watchdog = _Watchdog()


@contextmanager
def watching(experiment: Experiment, match: Match, probe: Probe | None = None) -> Iterator[None]:
    """Watch this thread while it plays on the match. Compiled play needs a `probe`, and plain play none."""
    watch = _Watch(experiment, match, probe, threading.get_ident())
    with _watchdog.lock:
        _watchdog.watches.append(watch)
        if not _watchdog.is_running:
            _watchdog.is_running = True
            start_thread(_watchdog.keep_watch)
    try:
        yield
    finally:
        with _watchdog.lock:
            _watchdog.watches.remove(watch)
