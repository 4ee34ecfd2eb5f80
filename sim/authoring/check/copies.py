"""Assigning a list to a declared field copies it, where Python would share it. This finds where that shows.

It shows if the list and its copy come to differ while both are still in use.
"""

import dis
import sys
from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from sim.authoring.check.faults import Fault
from sim.engine.experiment import Experiment
from sim.kit import views
from sim.loading.tracebacks import at_line, own_files
from sim.replaying.playthrough import Playthrough

REMEMBERED = 32  # Only so many of the latest copies are watched.
DIFFERS = (
    "assigning a list to a declared field copies it, and here that differs from Python: {}. "
    "If you mean a copy, write list(...). If you mean one list, keep it in one field"
)
CHANGED = "the list is changed afterwards, and the field does not follow"
READ = "the field is changed, and then line {} reads the list, which has not followed"
KEPT = "State holds both the list and its copy, and only one of them is changed"


@dataclass(eq=False)
class _Copy:
    source: Any
    target: Any
    items: list[Any]  # What both held at first.
    where: tuple[str, int]


class CopyWatch:
    """`follow` fills `warnings`, with one for each line."""

    def __init__(self, experiment: Experiment) -> None:
        """The experiment is of plain play, and nobody in it searches."""
        self.experiment, self.files = experiment, own_files([experiment.game.source])
        self.warnings: dict[tuple[str, int], Fault] = {}
        self._copies: deque[_Copy] = deque(maxlen=REMEMBERED)
        self._index = 0

    def follow(self, moves: int, alive: Any) -> None:
        """Follow games until so many moves are made, and call `alive` after each move."""
        outer = sys.gettrace()
        views.copying.listener = self._copied
        sys.settrace(self._called)
        try:
            for self._index in range(moves):
                self._copies.clear()
                game = Playthrough(self.experiment, self._index)
                self._look(game.state)
                while not game.state.ending and (moves := moves - 1) >= 0:
                    game.legal()
                    game.make(game.choose())
                    self._look(game.state)
                    alive()
                if moves <= 0:
                    break
        finally:
            sys.settrace(outer)
            views.copying.listener = None

    def _copied(self, source: Any, target: Any, replaced: Any) -> None:
        for copy in [copy for copy in self._copies if copy.target is replaced]:
            self._copies.remove(copy)
            if copy.source is not source and list(copy.source) != copy.items:
                self._warn(copy, CHANGED)
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename not in self.files:
            frame = frame.f_back
        if frame and not any(source is value for value in frame.f_globals.values()):
            self._copies.append(
                _Copy(source, target, list(target), (frame.f_code.co_filename, frame.f_lineno))
            )

    def _called(self, frame: FrameType, event: str, argument: Any) -> Any:
        return self._stepped if frame.f_code.co_filename in self.files else None

    def _stepped(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line" and self._copies and (names := _reads_by_line(frame.f_code).get(frame.f_lineno)):
            read = set(map(id, map(frame.f_locals.get, names)))
            for copy in self._copies:
                if id(copy.source) in read and list(copy.target) != copy.items:
                    self._warn(copy, READ.format(frame.f_lineno))
        return self._stepped

    def _look(self, state: Any) -> None:
        """Compare each copy with its source, between moves."""
        memory = state._memory
        held = {id(node[1]) for node in memory.graph.snapshot(memory).nodes} if memory.graph else set()
        for copy in self._copies:
            if list(copy.source) != copy.items:
                self._warn(copy, CHANGED)
            elif list(copy.target) != copy.items and (
                id(copy.source) in held
                or getattr(copy.source, "_memory", None) is memory
                or any(other is not copy and other.source is copy.source for other in self._copies)
            ):
                self._warn(copy, KEPT)

    def _warn(self, copy: _Copy, cause: str) -> None:
        if copy.where not in self.warnings:
            text = at_line(*copy.where, DIFFERS.format(cause))
            self.warnings[copy.where] = Fault("copy", text, self.experiment.replay_command(self._index))


@lru_cache(maxsize=1024)
def _reads_by_line(code: CodeType) -> dict[int, list[str]]:
    """The variables that each line of a function reads."""
    reads: dict[int, list[str]] = {}
    for step in dis.get_instructions(code):
        if "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
            names = step.argval if isinstance(step.argval, tuple) else [step.argval]
            reads.setdefault(getattr(step.positions, "lineno", 0), []).extend(names)
    return reads
