"""A job with no game behind it, which can be slow, fail or hang wherever a test likes."""

import threading
import time
from dataclasses import dataclass, field

from sim.errors import GameError


@dataclass(frozen=True)
class Span:
    """Games `lo` up to `hi`. Spans add only in order."""

    lo: int
    hi: int

    @property
    def games(self):
        return self.hi - self.lo

    def __add__(self, other):
        assert self.hi == other.lo
        return Span(self.lo, other.hi)

    def to_json(self):
        return {"lo": self.lo, "hi": self.hi}


@dataclass
class FakeJob:
    key: str = "fake"
    stride: int = 1
    failing: tuple = ()
    stuck_at: int = -1
    seconds_a_game: float = 0.0
    experiments: tuple = ()
    blocks: list = field(default_factory=list)
    release: threading.Event = field(default_factory=threading.Event)

    def prepare(self, compiling):
        compiling()

    def decisions_in(self, total):
        return 10 * total.games

    def play(self, lo, hi, stop=None, keep=None, decisions_ahead=0):
        self.blocks.append((lo, hi))
        if lo <= self.stuck_at < hi:
            self.release.wait()
        # Some blocks are slow, so that they come back out of order.
        time.sleep((hi - lo) * self.seconds_a_game + 0.002 * (lo % 3 == 0))
        for index in sorted(self.failing):
            if lo <= index < hi:
                raise GameError(f"{self.key} failed in game {index}")
        return Span(lo, hi)

    def from_json(self, data):
        return Span(data["lo"], data["hi"])

    @property
    def played(self):
        return sum(hi - lo for lo, hi in self.blocks)


class Watcher:
    """Keeps what it is told, and presses Ctrl-C once `stop_when(done)` holds."""

    def __init__(self, stop_when=lambda done: False):
        self.stop_when, self.steps, self.notes, self.compiled = stop_when, [], [], 0

    def compiling(self):
        self.compiled += 1

    def progress(self, done, total):
        self.steps.append((done, total))
        if self.stop_when(done):
            raise KeyboardInterrupt

    def note(self, text):
        self.notes.append(text)
