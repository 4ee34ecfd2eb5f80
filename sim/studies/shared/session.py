"""The one way in which every study plays its games: on threads or a cluster, saved or not."""

import hashlib
import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Self, TypeVar

from sim.engine.experiment import Experiment
from sim.errors import BadInput
from sim.learning.resources import Resources
from sim.observers.block import MOST_GAMES
from sim.results.result import Result
from sim.runner.job import Job, name_job
from sim.runner.scheduling import JobRun, Runner, Until
from sim.runner.total import Total
from sim.runner.workers import Threads, Workers, usable_cores
from sim.studies.shared.settings import Settings
from sim.text.commands import Command
from sim.text.values import Domain

R = TypeVar("R", bound=Result)


def fresh_seed(seed: int) -> int:
    """Another seed, which follows from the study's so that the confirming run repeats too."""
    step = int.from_bytes(hashlib.sha256(f"confirm {seed}".encode()).digest()[:8]) % (10**9 - 1)
    return (seed + 1 + step) % 10**9


class Session:
    """A study's seed, workers and folder. `identity` is what makes two studies the same one, to a folder."""

    def __init__(self, verb: str, game: str, identity: Mapping[str, object], settings: Settings) -> None:
        if settings.keep_games and settings.out is None:
            raise BadInput("--keep-games needs a folder to keep them in. Add --out DIR.")
        self.seed = secrets.randbelow(10**9) if settings.seed is None else settings.seed
        self.threads = settings.threads or usable_cores()
        self.watcher = settings.watcher
        self.interrupted = False
        self._job_runs: dict[str, JobRun] = {}
        self._expected = self._passed = 0  # The games of all the batches, and of those that are forgotten.
        self._workers: Workers = Threads(self.threads)
        self._cluster = None
        if settings.scheduler is not None:
            from sim.runner.cluster import Cluster

            self._workers = self._cluster = Cluster(settings.scheduler, self.threads, self.watcher.note)
        self._saver = None
        if settings.out is not None:
            from sim.studies.shared.saving import Saver

            self._saver = Saver(verb, game, identity, settings, self.seed)
            self.seed = self._saver.seed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with ExitStack() as exits:
            exits.callback(self._workers.close)
            if self._saver:
                self._saver.close(failed=isinstance(error, Exception))

    @property
    def resources(self) -> Resources:
        """Where its players are trained."""
        return Resources(self.threads, self.watcher, self._cluster)

    def keep_files(self, experiments: Sequence[Experiment], varied: Mapping[str, str]) -> None:
        """Have the folder copy the user's files, also those that its command names and no game reads."""
        if self._saver:
            for experiment in experiments:
                self._saver.copies.add(experiment)
            for name, option in experiments[0].game.options.items():
                if option.kind == "table" and name in varied:
                    for given in varied[name].split(","):
                        self._saver.copies.add_table(option, given.strip())

    def keep_file(self, path: str) -> None:
        """Have the folder copy a file that the study itself reads."""
        if self._saver:
            self._saver.copies.add_file(path)

    def claim(self, experiments: Sequence[Experiment]) -> None:
        """Take the folder now, for a study that plays no games of its own."""
        if self._saver:
            self._saver.claim(experiments)

    def play(
        self, jobs: Sequence[Job], games: int, until: Until | None = None, aim: tuple[str, float] = ("", 0.0)
    ) -> list[Total | None]:
        """Play each job's first `games` games, or stop it at the first fixed count where `until(job, total)`.

        `aim` describes `until` to a folder: what it measures, and the precision that satisfies it.
        After Ctrl-C, `interrupted` is set and each job gives what is done of it: None, if nothing is.
        """
        games = int(Domain(int, 1, MOST_GAMES).read(games, "--games"))
        names = [name_job(job) for job in jobs]
        distinct = dict(zip(names, jobs, strict=True))
        if self._saver:
            job_runs = self._saver.resume(list(distinct.values()), games, until, aim if until else None)
        else:
            job_runs = [self._carry_on(name, job, games, until) for name, job in distinct.items()]
        self._job_runs.update(zip(distinct, job_runs, strict=True))
        try:
            if not self.interrupted:
                self._run(job_runs)
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            if self._saver:
                self._saver.save_all()
        return [self._job_runs[name].total for name in names]

    def expect(self, jobs: Sequence[Job], games: int) -> None:
        """These jobs are going to be played a batch at a time."""
        self._expected = len(jobs) * games
        if self._saver:
            self._saver.expect(jobs, games)

    def forget(self, jobs: Sequence[Job]) -> None:
        """Free the totals of jobs that will not be played again."""
        for job_run in (self._job_runs[name_job(job)] for job in jobs):
            self._passed += job_run.games
            job_run.total = job_run.total and Total(job_run.done)
            for experiment in job_run.job.experiments:
                experiment.lighten()

    def finish(self, result: R, commands: Iterable[Command] = ()) -> R:
        """Mark the result with its time and whether it is partial, and save it if there is a folder.

        `commands` are any that its text holds, besides its own and those of its findings and facts.
        """
        result.timing["play_seconds"] = sum(job_run.seconds for job_run in self._job_runs.values())
        result.partial = result.partial or self.interrupted
        if self._saver:
            self._saver.save_result(result, list(self._job_runs.values()), commands)
        return result

    def _carry_on(self, name: str, job: Job, games: int, until: Until | None) -> JobRun:
        earlier = self._job_runs.get(name) or JobRun(job, games)
        total = earlier.total if earlier.done <= games and not until else None
        return JobRun(job, games, until, total, earlier.seconds)

    def _run(self, job_runs: Sequence[JobRun]) -> None:
        # A job run that has stopped early counts as whole, so that the progress ends at its total.
        counted = {job_run: job_run.games if job_run.finished else job_run.done for job_run in job_runs}
        done, total = sum(counted.values()), sum(job_run.games for job_run in job_runs)
        with closing(Runner(job_runs, self._workers).play(self.watcher.compiling)) as steps:
            for job_run in steps:
                if job_run:
                    now = job_run.games if job_run.finished else job_run.done
                    done, counted[job_run] = done + now - counted[job_run], now
                if self._saver:
                    self._saver.advanced(job_run)
                self.watcher.progress(self._passed + done, max(total, self._expected))
