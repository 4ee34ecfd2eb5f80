"""Showing, on standard error, how a study is getting on. The bar is only for a terminal."""

import sys
import threading
from typing import TYPE_CHECKING, Self

from sim.engine import notices
from sim.system.watcher import Watcher
from sim.text.terminal import note

if TYPE_CHECKING:
    from rich.progress import Progress

COMPILING = "Compiling the game. This happens once, and again after an edit."
COMPILING_KERNEL = "Numba is compiling {}. This happens once, for all games."


class ProgressBar(Watcher):
    """The command line's watcher. Use it in a `with` block, which clears the bar away."""

    def __init__(self) -> None:
        self._compiled = threading.Lock()
        self._kernels: set[str] = set()
        self._bar: Progress | None = None
        self._terminal = sys.stderr.isatty()

    def __enter__(self) -> Self:
        notices.listeners.append(self._compiling_kernel)
        notices.solving_listeners.append(self._solving)
        return self

    def __exit__(self, *error: object) -> None:
        notices.listeners.remove(self._compiling_kernel)
        notices.solving_listeners.remove(self._solving)
        if self._bar:
            self._bar.stop()

    def _compiling_kernel(self, description: str) -> None:
        if description not in self._kernels:
            self._kernels.add(description)
            note(COMPILING_KERNEL.format(description))

    def compiling(self) -> None:
        # Every thread and experiment calls this, and only the first call prints.
        if self._compiled.acquire(blocking=False):
            note(COMPILING)

    def note(self, text: str) -> None:
        note(text)

    def progress(self, done: int, total: int) -> None:
        if done or self._bar:
            self._show(done, total, f"{done:,} of {total:,} games")

    def training(self, share: float) -> None:
        self._show(share, 1, f"{share:.0%} learnt")
        if share >= 1 and self._bar:  # The games that follow get a new bar, with their own time left.
            self._bar.stop()
            self._bar = None

    def _solving(self, doing: str, positions: int, share: float | None) -> None:
        self._show(share or 0, 1, f"Solving: {doing} ({positions:,} positions)")

    def _show(self, done: float, total: float, words: str) -> None:
        if self._terminal:
            self._bar = self._bar or _bar()
            self._bar.update(self._bar.task_ids[0], completed=done, total=total, description=words)


def _bar() -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    bar.add_task("")
    bar.start()
    return bar
