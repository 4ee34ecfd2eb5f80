"""The one way in which every study plays its games: on threads or a cluster, saved or not."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Protocol, Self

from sim.engine.block import MOST_GAMES
from sim.engine.game import Game
from sim.engine.job import Playable, T
from sim.engine.runner import Course, Runner
from sim.engine.workers import Threads, Workers, usable_cores
from sim.errors import BadInput
from sim.kit.values import LARGEST, Domain
from sim.result import Result

MOST_THREADS = 1024


class Watcher(Protocol):
    """Whoever shows a user how a study is getting on. `compiling` is called from another thread."""

    def compiling(self) -> None: ...
    def progress(self, done: int, total: int) -> None: ...
    def note(self, text: str) -> None: ...


class _Unwatched:
    def compiling(self) -> None: ...
    def progress(self, done: int, total: int) -> None: ...
    def note(self, text: str) -> None: ...


class Session:
    """A study's seed, workers and folder. `identity` is what makes two studies the same one, to a folder."""

    def __init__(
        self,
        verb: str,
        game: Game,
        identity: Mapping[str, Any],
        *,
        seed: int | str | None = None,
        threads: int | str | None = None,
        scheduler: str | None = None,
        out: str | Path | None = None,
        keep_games: bool = False,
        watcher: Watcher | None = None,
    ) -> None:
        if keep_games and out is None:
            raise BadInput("--keep-games needs a folder to keep them in. Add --out DIR.")
        self.seed = secrets.randbelow(10**9) if seed is None else _whole(seed, "--seed", 0, LARGEST)
        self.threads = usable_cores() if threads is None else _whole(threads, "--threads", 1, MOST_THREADS)
        self.watcher = watcher or _Unwatched()
        self.interrupted = False
        self._workers: Workers = Threads(self.threads)
        self._courses: dict[str, Course] = {}
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._exits.close()

    def play(
        self,
        jobs: Sequence[Playable[T]],
        games: int,
        until: Callable[[T], bool] | None = None,
        aim: tuple[str, float] = ("", 0.0),
    ) -> list[T | None]:
        """Play each job's first `games` games, or stop it at the first fixed count where `until` holds."""
        games = _whole(games, "--games", 1, MOST_GAMES)
        names = [job.key + "".join(each.code for each in job.experiments) for job in jobs]
        courses = {}
        for name, job in zip(names, jobs, strict=True):
            earlier = self._courses.get(name)
            total = earlier.total if earlier and earlier.done <= games and not until else None
            courses[name] = Course(job, games, until, total, earlier.seconds if earlier else 0.0)
        self._courses.update(courses)
        if not self.interrupted:
            try:
                with closing(
                    Runner(list(courses.values()), self._workers).play(self.watcher.compiling)
                ) as steps:
                    for _ in steps:
                        self.watcher.progress(sum(c.done for c in courses.values()), games * len(courses))
            except KeyboardInterrupt:
                self.interrupted = True
        return [courses[name].total for name in names]

    def finish(self, result: Result) -> Result:
        result.timing["play_seconds"] = sum(course.seconds for course in self._courses.values())
        result.partial = result.partial or self.interrupted
        return result


def _whole(given: object, flag: str, low: int, high: int) -> int:
    return int(Domain(int, low, high).read(given, flag))
