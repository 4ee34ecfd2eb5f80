"""Reading a saved folder back. It is only parsed: no code in it runs, and no path leads out of it."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sim.errors import BadInput
from sim.results.result import Result
from sim.results.tally import Tally
from sim.store import checkpoints, manifest, results, seat_rows
from sim.store.files import PARTS, Files, checksum
from sim.store.game_rows import KeptGames
from sim.store.manifest import Manifest


@dataclass(frozen=True)
class SavedExperiment:
    id: str  # Its label in the kept games.
    game: str
    players: int
    rules: dict[str, Any]
    changed: dict[str, Any]  # The rules that were given.
    strategies: list[str]  # One for each seat.
    named: int  # How many strategies were given.
    seed: int
    streams: int
    games: int
    seatings: int
    stride: int
    fixed_seats: bool
    same_deals: bool
    max_turns: int
    job: str
    place: int  # In its job.
    files: Files = field(repr=False, compare=False)

    @cached_property
    def tally(self) -> Tally:
        name = checkpoints.name_of(self.job, self.games)
        with self.files.reading(name):
            return Tally.from_json(checkpoints.Checkpoint.read(self.files, name).total["tallies"][self.place])

    def kept_games(self) -> pd.DataFrame:
        return pd.concat(KeptGames(self.files).read(self.id, self.games), ignore_index=True)


@dataclass(eq=False, repr=False)
class SavedResult(Result):
    """A result, with the experiments behind it."""

    experiments: list[SavedExperiment] = field(default_factory=list)
    keeps_games: bool = False

    @cached_property
    def games(self) -> pd.DataFrame | None:
        """A row for each game, if they were kept. Where experiments differ, leading columns say how."""
        return self._table(lambda experiment: seat_rows.without_tracks(experiment.kept_games()))

    @cached_property
    def seats(self) -> pd.DataFrame | None:
        """A row for each seat of each game, if the games were kept, with the same leading columns."""
        return self._table(
            lambda experiment: seat_rows.of_games(experiment.kept_games(), experiment.strategies)
        )

    def _table(self, rows_of: Callable[[SavedExperiment], pd.DataFrame]) -> pd.DataFrame | None:
        if not (self.keeps_games and self.experiments):
            return None
        # An experiment may be in several jobs, as a baseline is. The longest has all of its games.
        longest = {experiment.id: experiment for experiment in self.experiments}
        longest |= {
            experiment.id: experiment
            for experiment in sorted(self.experiments, key=lambda experiment: experiment.games)
        }
        settings = pd.DataFrame(
            [_settings(experiment) for experiment in longest.values()], index=list(longest)
        )
        varied = settings.loc[:, settings.astype(str).nunique(dropna=False) > 1]
        games = pd.concat(list(map(rows_of, longest.values())), ignore_index=True)
        games["experiment"] = games["experiment"].astype("category")
        leading = varied.take(varied.index.get_indexer(pd.Index(games["experiment"]))).reset_index(drop=True)
        return leading.rename(columns=lambda name: f"set.{name}" if name in games else name).join(games)


def _settings(experiment: SavedExperiment) -> dict[str, Any]:
    lineup = " ".join(experiment.strategies[: experiment.named])
    rules = {name: str(rule) if isinstance(rule, list) else rule for name, rule in experiment.rules.items()}
    table = {"game": experiment.game, "players": experiment.players, "strategies": lineup}
    return {**table, "seed": experiment.seed, **rules}


def load(folder: str | os.PathLike[str]) -> SavedResult:
    """The result that `--out` saved in `folder`."""
    files = Files(Path(folder).expanduser())
    if not os.path.isdir(files.root):
        problem = "is not a folder" if os.path.exists(files.root) else "does not exist"
        raise BadInput(f"{files.root} {problem}. Give a folder that --out made.")
    with files.reading(manifest.NAME):
        if manifest.NAME not in os.listdir(files.root):
            raise BadInput(f"{files.root} has no {manifest.NAME}. Give a folder that --out made.")
        saved = Manifest.read(files)
        if saved.result is None:
            raise BadInput(
                f"{files.root} has no result yet: its {saved.verb} is still going, or was cut short. "
                "Run the same command again to finish it."
            )
        result = SavedResult(
            verb=saved.verb,
            command=saved.command,
            version=saved.version,
            **results.from_json(saved.result),
            replays=[_replay(files, name) for name in saved.result["replays"]],
            experiments=[SavedExperiment(**entry, files=files) for entry in saved.experiments],
            keeps_games=saved.keep_games,
        )
        if saved.verb == "review":
            parts = {
                name: files.path(f"{PARTS}/{name}/{manifest.NAME}") for name in result.facts.chapter_names()
            }
            result.chapters = {name: load(path.parent) for name, path in parts.items()}
        return result


def _replay(files: Files, name: str) -> dict[str, Any]:
    with files.reading(name):
        replay = json.loads(files.path(name).read_bytes())
        if name != f"replays/{checksum(replay)}.json":
            raise files.damaged(name, "has been changed since it was saved")
        return replay
