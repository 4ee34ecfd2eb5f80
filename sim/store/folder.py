"""The folder of `--out`, as its one writer sees it. Nothing in it changes until every check has passed."""

import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from sim.errors import BadInput
from sim.results.result import Result
from sim.store import checkpoints, manifest, results
from sim.store.files import PARTS, SCRATCH, Files, checksum, compact
from sim.store.game_rows import KeptGames, require_pyarrow
from sim.store.lock import LEASE, LOCK, lock_folder
from sim.store.manifest import Manifest

_LITTER = {LOCK, LEASE, SCRATCH, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", "lost+found"}


def peek(files: Files) -> Manifest | None:
    """What a folder holds: None if it is empty or not there yet."""
    if os.path.lexists(files.root / manifest.NAME):
        return Manifest.read(files)
    if os.path.lexists(files.root) and not files.root.is_dir():
        raise BadInput(f"--out needs a folder, but {files.root} is a file. Choose another name.")
    with files.writing(), suppress(FileNotFoundError):
        if others := set(os.listdir(files.root)) - _LITTER:
            if "checkpoints" in others:
                raise files.damaged(manifest.NAME, "is missing")
            raise BadInput(
                f"{files.root} holds other files, such as {min(others)!r}, and no saved study. "
                "Give --out a new or empty folder."
            )
    return None


class Folder:
    """Claims a folder for the study that `wanted` describes, until it is closed."""

    def __init__(self, files: Files, wanted: Manifest) -> None:
        self.files = files
        if wanted.keep_games:
            require_pyarrow()
        with files.writing():
            self._made = not files.root.exists()
            files.root.mkdir(parents=True, exist_ok=True)
            self._lock = lock_folder(files.root)
        try:
            self._open(wanted)
        except BaseException:
            self._lock.release()
            raise

    def _open(self, wanted: Manifest) -> None:
        saved = peek(self.files)
        if saved:
            _refuse_another(self.files.root, saved, wanted)
            if saved.keep_games:
                require_pyarrow()
        self.counts = checkpoints.survey(self.files)
        self.kept = KeptGames(self.files)
        self.kept.verify()
        self._new = saved is None
        self.manifest = saved or wanted
        # Rows that stopped short of the games counted would mislead, so a folder that keeps them always will.
        self.keep_games = self.manifest.keep_games or wanted.keep_games
        if self._new:
            self.manifest.write(self.files)

    def close(self, failed: bool) -> None:
        has_saved = any(self.counts.values()) or self.manifest.result or self.files.names(PARTS)
        if failed and self._new and not has_saved:
            # Nothing was saved, so the same folder can take the command once its fault is mended.
            for folder in ("sources", "games", "checkpoints", "replays", PARTS):
                shutil.rmtree(self.files.root / folder, ignore_errors=True)
            self.files.remove(manifest.NAME)
            if self._made:
                with suppress(OSError):  # Windows refuses, but removes it on release.
                    (self.files.root / LOCK).unlink()
                self._lock.release()
                with suppress(OSError):
                    self.files.root.rmdir()
        self._lock.release()

    def save_checkpoint(self, checkpoint: checkpoints.Checkpoint, instead_of: int | None) -> None:
        self.kept.flush()  # First, so that a checkpoint is never ahead of the rows.
        checkpoint.write(self.files)
        self.counts[checkpoint.job].add(checkpoint.games)
        if instead_of is not None and instead_of != checkpoint.games:
            self.counts[checkpoint.job].discard(instead_of)
            self.files.remove(checkpoints.name_of(checkpoint.job, instead_of))

    def has_more_than(self, games: int, partial: bool) -> bool:
        """Whether a result of so many games would be a poorer one than the folder has."""
        saved = self.manifest.result
        saved_games = sum(experiment["games"] for experiment in self.manifest.experiments)
        if saved is None or (saved["partial"] and not partial):
            return False
        return saved_games > games or (saved_games == games and partial and not saved["partial"])

    def save_result(
        self,
        result: Result,
        experiments: list[dict[str, Any]],
        hide: Callable[[str], str],
        word: Callable[[str], str],
    ) -> list[str]:
        """Replacing `run.json` is the one step that moves the folder from the last result to this.

        Gives a warning for each CSV that could not be written. Windows locks one while Excel shows it.
        """
        replays = results.plain(result.replays, cache(hide))
        names = [f"replays/{checksum(replay)}.json" for replay in replays]
        for name, replay in zip(names, replays, strict=True):
            self.files.write(name, compact(replay).encode())
        data = {**results.to_json(result, hide, word), "replays": names}
        updated = replace(
            self.manifest,
            version=result.version,
            command=hide(result.command),
            keep_games=self.keep_games,
            experiments=results.plain(experiments, hide),
            result=data,
        )
        updated.write(self.files)
        earlier, self.manifest = self.manifest.result or {}, updated
        warnings = []
        for name, content in results.csv_files(data):
            try:
                self.files.write(name, content)
            except BadInput as error:
                warnings.append(_not_rewritten(self.files.root / name, error))
        for name in {*self.files.names("replays")} & {*earlier.get("replays", ())} - {*names}:
            self.files.remove(name)
        return warnings


def _not_rewritten(path: Path, error: BadInput) -> str:
    cause = getattr(error.__cause__, "strerror", None) or str(error)
    return (
        f"{path} is out of date, since it could not be written ({cause.rstrip('.')}). The result is saved. "
        "Close the file in any other program, and run the same command to write it."
    )


def _refuse_another(root: Path, saved: Manifest, wanted: Manifest) -> None:
    def facts(study: Manifest) -> Mapping[str, Any]:
        return {"the verb": study.verb, "the game": study.game, **study.identity, "--seed": study.seed}

    theirs, ours = facts(saved), facts(wanted)
    for name in {**ours, **theirs}:
        if theirs.get(name) != ours.get(name):
            raise BadInput(
                f"{root} holds a different experiment: {name} was {_shown(theirs.get(name))}, "
                f"and is now {_shown(ours.get(name))}. Choose another --out."
            )
    frozen = "so it still opens but cannot be extended. Choose another --out."
    if saved.streams != wanted.streams:
        raise BadInput(f"{root} was played with other random streams than this Playtester's, {frozen}")
    if saved.code != wanted.code:
        what = "the source of the game or a strategy, or a value that it takes from elsewhere,"
        raise BadInput(f"{what} has changed since {root} was saved, {frozen}")
    if saved.settings != wanted.settings:
        what = "a component table or data file, or a default,"
        raise BadInput(f"{what} has changed since {root} was saved, {frozen}")


def _shown(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{key}={_shown(item)}" for key, item in value.items()]
    if isinstance(value, list):
        return " ".join(map(_shown, value)) or "not given"
    return "not given" if value is None else value if isinstance(value, str) else compact(value)
