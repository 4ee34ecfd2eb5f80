"""A row for each game, as Parquet. A Parquet file is unreadable until it ends, so there are many short ones.

Each holds one range of an experiment's games and is never rewritten. A game is the same whenever it is
played, so rows that got to disk ahead of a checkpoint are simply not written a second time.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from sim.errors import BadInput
from sim.store.files import Files

if TYPE_CHECKING:
    import pandas as pd

PART_ROWS = 2**17  # The most rows to hold in memory, over all experiments.
_NAME = re.compile(r"games/([0-9a-f]+)-([0-9]{13})-([0-9]{13})\.parquet")

GameRows = Mapping[str, np.ndarray]


def require_pyarrow() -> None:
    """It is not installed on Windows on Arm, where it has no wheel. Nothing but kept games uses it."""
    if find_spec("pyarrow") is None:
        raise BadInput(
            "the rows that --keep-games saves need pyarrow, which is not installed. "
            "Run pip install pyarrow, or save in a new folder without --keep-games."
        )


class KeptGames:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._parts: defaultdict[str, list[tuple[str, int, int]]] = defaultdict(list)
        self._held: dict[
            str, list[tuple[int, GameRows]]
        ] = {}  # Rows not yet written, each with where they end.
        for match in filter(None, map(_NAME.fullmatch, files.names("games"))):
            experiment, lo, hi = match[1], int(match[2]), int(match[3])
            if lo != self.count(experiment):
                raise files.damaged("games", f"lacks the file before {match[0]}")
            self._parts[experiment].append((match[0], lo, hi))

    def count(self, experiment: str) -> int:
        """How many of an experiment's games are on disk."""
        return self._parts[experiment][-1][2] if self._parts[experiment] else 0

    def verify(self) -> None:
        for name, lo, hi in (part for parts in self._parts.values() for part in parts):
            import pyarrow.parquet as parquet

            with self._files.reading(name):
                if parquet.read_metadata(self._files.path(name)).num_rows != hi - lo:
                    raise self._files.damaged(name, "holds other games than its name says")

    def add(self, experiment: str, lo: int, rows: GameRows) -> None:
        """Take the rows of games from `lo` on, which must not be past the next that is wanted."""
        hi, wanted = lo + len(next(iter(rows.values()))), self._end(experiment)
        if hi > wanted:
            fresh = {name: column[wanted - lo :] for name, column in rows.items()}
            self._held.setdefault(experiment, []).append((hi, fresh))
        if sum(self._end(rows) - self.count(rows) for rows in self._held) >= PART_ROWS:
            self.flush()

    def flush(self) -> None:
        for experiment, held in list(self._held.items()):
            lo, hi = self.count(experiment), self._end(experiment)
            if hi > lo:
                name = f"games/{experiment}-{lo:013}-{hi:013}.parquet"
                self._files.write(name, _parquet(experiment, [rows for _, rows in held]))
                self._parts[experiment].append((name, lo, hi))
            del self._held[experiment]

    def read(self, experiment: str, games: int) -> Iterator["pd.DataFrame"]:
        require_pyarrow()
        import pyarrow.parquet as parquet

        if self.count(experiment) < games:
            raise self._files.damaged("games", f"has {self.count(experiment):,} of a run's {games:,} rows")
        for name, lo, _ in self._parts[experiment]:
            if lo < games:
                with self._files.reading(name):
                    file = parquet.ParquetFile(self._files.path(name), page_checksum_verification=True)
                    yield file.read().slice(0, games - lo).to_pandas(ignore_metadata=True)

    def _end(self, experiment: str) -> int:
        held = self._held.get(experiment)
        return held[-1][0] if held else self.count(experiment)


def _parquet(experiment: str, blocks: list[GameRows]) -> bytes:
    import pyarrow as arrow
    import pyarrow.parquet as parquet

    table = arrow.concat_tables(arrow.table(dict(rows)) for rows in blocks)
    label = arrow.DictionaryArray.from_arrays(np.zeros(len(table), np.int32), [experiment])
    sink = arrow.BufferOutputStream()
    parquet.write_table(table.add_column(0, "experiment", label), sink, write_page_checksum=True)
    return sink.getvalue().to_pybytes()
