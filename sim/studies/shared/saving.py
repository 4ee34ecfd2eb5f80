"""`--out`: where each job carries on from, when it is checkpointed, and what is saved with a result."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from sim.engine.experiment import STREAMS, Experiment
from sim.errors import BadInput
from sim.results.answer import plain
from sim.results.finding import Finding
from sim.results.privacy import path_hider, without_folders
from sim.results.result import Result
from sim.results.wording import counted
from sim.runner.job import GameRows, Job, digest, name_job
from sim.runner.scheduling import JobRun, Until
from sim.store.checkpoints import Checkpoint, name_of
from sim.store.files import Files
from sim.store.folder import Folder, peek
from sim.store.manifest import Manifest
from sim.studies.shared.copies import SourceCopies
from sim.studies.shared.settings import Settings
from sim.text.commands import Command

FIRST_PAUSE, LONGEST_PAUSE = 1.0, 60.0  # Seconds between checkpoints: a twentieth of the time so far.
# This marks a checkpoint whose timeouts could not be proved stuck. Releases up to 0.2.0 never tried.
PROVED = "proves_deadlocks"

Aim = tuple[str, float]


@dataclass
class _SavedPoint:
    """How much of a job run is on disk."""

    job: str
    aim: Aim | None
    saved: int
    passing: int | None = None  # A checkpoint on the way, which the next one replaces.


class Saver:
    def __init__(
        self, verb: str, game: str, identity: Mapping[str, object], settings: Settings, seed: int
    ) -> None:
        if not str(settings.out).strip():
            raise BadInput("--out needs the name of a folder.")
        self._files, self._note = Files(Path(str(settings.out)).expanduser()), settings.watcher.note
        saved = peek(self._files)
        self._extends = saved is not None
        self.seed = saved.seed if saved and settings.seed is None else seed
        identity = plain(identity, without_folders)
        self._wanted = Manifest(version("playtester"), STREAMS, verb, game, self.seed, identity)
        self._wanted.keep_games = settings.keep_games
        self._folder: Folder | None = None
        self._progress: dict[JobRun, _SavedPoint] = {}
        self.copies = SourceCopies()
        self._found: dict[str, set[int]] = {}  # The checkpoints that earlier commands left.
        self._announced, self._saved_in_all = False, 0
        self._began = self._last = time.monotonic()

    def resume(self, jobs: Sequence[Job], games: int, until: Until | None, aim: Aim | None) -> list[JobRun]:
        """A job run for each job, from the last checkpoint that an unbroken run would have passed."""
        folder = self.claim([experiment for job in jobs for experiment in job.experiments])
        self._progress = {}
        for job in jobs:
            name, job_run = name_job(job), JobRun(job, games, until)
            if start := self._start(folder, job, games, aim):
                with self._files.reading(start.name):
                    total = job.conformed(job.from_json(start.total))
                job_run = JobRun(job, games, until, total, start.seconds if total else 0.0)
            if folder.keep_games:
                job_run.keep = self._keeper(folder, job)
            self._progress[job_run] = _SavedPoint(name, aim, job_run.done)
        self._announce()
        return list(self._progress)

    def expect(self, jobs: Sequence[Job], games: int) -> None:
        """Take the folder for all the jobs of a study that resumes them a batch at a time."""
        self.claim([experiment for job in jobs for experiment in job.experiments])
        saved = (self._found.get(name_job(job), ()) for job in jobs)
        self._saved_in_all = sum(
            max((count for count in counts if count <= games), default=0) for counts in saved
        )

    def advanced(self, job_run: JobRun | None) -> None:
        """Call this whenever the runner yields."""
        if job_run and job_run.finished:
            self._save(job_run, passing=False)
        now = time.monotonic()
        if now - self._last >= min(max(FIRST_PAUSE, (now - self._began) / 20), LONGEST_PAUSE):
            self.save_all(passing=True)

    def save_all(self, passing: bool = False) -> None:
        for job_run in self._progress:
            self._save(job_run, passing)
        self._last = time.monotonic()

    def save_result(self, result: Result, job_runs: Sequence[JobRun], commands: Iterable[Command]) -> None:
        folder = self.claim([])
        experiments = [entry for job_run in job_runs if job_run.done for entry in _entries(job_run)]
        games = sum(job_run.done * len(job_run.job.experiments) for job_run in job_runs)
        if folder.has_more_than(games, result.partial):
            self._note(f"{self._files.root} keeps its earlier result, which is fuller than this one.")
        else:
            hide = path_hider([result.invocation], self.copies.names)
            of_findings = (finding.invocation for finding in result.findings)
            rewrite = self.copies.rewriter(
                [result.invocation, *of_findings, *result.facts.commands(), *commands]
            )
            stale = folder.save_result(
                result, experiments, lambda text: hide(rewrite(text)), self.copies.in_word
            )
            result.findings[:0] = [Finding(text, "warning", "written") for text in stale]

    def close(self, failed: bool) -> None:
        if self._folder:
            self._folder.close(failed)

    def claim(self, experiments: Sequence[Experiment]) -> Folder:
        """Take the folder. It knows a study by its first experiments, since the rest follow from those."""
        for experiment in experiments:
            self.copies.add(experiment)
            if self._extends:
                _refuse_the_opaque(experiment, self._files.root)
        if self._folder is None:
            self._wanted.settings = digest(experiment.key for experiment in experiments)
            self._wanted.code = digest(experiment.code for experiment in experiments)
            if experiments:
                self._wanted.rules = plain(experiments[0].rules, path_hider([], self.copies.names))
                self._wanted.strategies = plain(experiments[0].lineup, path_hider([], self.copies.names))
            self._folder = Folder(self._files, self._wanted)
            self._found = {job: set(counts) for job, counts in self._folder.counts.items()}
        for name, data in self.copies.contents.items():
            if not (self._files.root / name).exists():
                self._files.write(name, data)
        return self._folder

    def _start(self, folder: Folder, job: Job, games: int, aim: Aim | None) -> Checkpoint | None:
        name = name_job(job)
        if folder.keep_games:
            games = min(games, *(folder.kept.count(_id(experiment)) for experiment in job.experiments))
        for count in sorted((count for count in folder.counts[name] if count <= games), reverse=True):
            saved = Checkpoint.read(self._files, name_of(name, count))
            if self._has_unproved_timeouts(folder, job, saved):
                continue
            # With a precision, an unbroken run gets this far only if no earlier check would have stopped it.
            if aim is None or (saved.aim and saved.aim[0] == aim[0] and saved.aim[1] >= aim[1]):
                return saved
        return None

    def _has_unproved_timeouts(self, folder: Folder, job: Job, saved: Checkpoint) -> bool:
        """Some of those may now be deadlocks, so such games are played again, and are never added to."""
        with self._files.reading(saved.name):
            is_stale = PROVED not in saved.total and job.from_json(saved.total).has_timeouts
        if is_stale and folder.keep_games:
            raise BadInput(
                f"{self._files.root} keeps games that an earlier release counted as timeouts, and that "
                "may now be proved deadlocks. It still opens, but cannot be extended. Choose another --out."
            )
        return is_stale

    @staticmethod
    def _keeper(folder: Folder, job: Job) -> Callable[[int, int, GameRows], None]:
        ids = [_id(experiment) for experiment in job.experiments]
        return lambda place, lo, rows: folder.kept.add(ids[place], lo, rows)

    def _announce(self) -> None:
        root, done, behind = self._files.root, 0, False
        for job_run, progress in self._progress.items():
            counts = self._found.get(progress.job, set())
            done += job_run.done if job_run.done in counts else 0
            behind |= not job_run.finished and job_run.done < max(counts, default=0)
        if not self._announced and behind:
            self._note(f"Some games are played again: {root} did not save them as this command needs them.")
        elif not self._announced and done:
            self._note(f"Carrying on from {counted(self._saved_in_all or done, 'game')} saved in {root}.")
        self._announced = self._announced or behind or done > 0

    def _save(self, job_run: JobRun, passing: bool) -> None:
        progress = self._progress[job_run]
        if self._folder and job_run.total is not None and job_run.total.games > progress.saved:
            games, aim = job_run.total.games, progress.aim and list(progress.aim)
            # A count that was saved before may be behind a result, so it is never one to replace.
            passing = passing and games not in self._folder.counts[progress.job]
            total = job_run.total.to_json() | ({PROVED: True} if job_run.total.has_timeouts else {})
            checkpoint = Checkpoint(progress.job, games, job_run.seconds, aim, total)
            self._folder.save_checkpoint(checkpoint, instead_of=progress.passing)
            progress.saved, progress.passing = games, games if passing else None


def _refuse_the_opaque(experiment: Experiment, root: Path) -> None:
    experiment.code  # noqa: B018  (working it out is what finds them)
    for source in experiment.sources:
        if source.opaque:
            raise BadInput(
                f"{source.reference} depends on {source.opaque}, which could have changed unseen since "
                f"{root} was saved, so it still opens but cannot be extended. Choose another --out."
            )


def _id(experiment: Experiment) -> str:
    return digest((experiment.key, experiment.code))


def _entries(job_run: JobRun) -> Iterator[dict[str, object]]:
    """The fields of a `SavedExperiment`, for each experiment of a job run."""
    for place, experiment in enumerate(job_run.job.experiments):
        same = "players rules changed named seed seatings fixed_seats same_deals max_turns".split()
        yield {
            "id": _id(experiment),
            "game": experiment.game.name,
            **{name: getattr(experiment, name) for name in same},
            "strategies": experiment.lineup,
            "streams": STREAMS,
            "games": job_run.done,
            "stride": job_run.job.stride,
            "job": name_job(job_run.job),
            "place": place,
        }
