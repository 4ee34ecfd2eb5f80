"""One page from several results."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from sim.errors import BadInput
from sim.results.result import Heading, Result, write_report
from sim.store.loading import load


def report(
    results: Result | str | Path | Iterable[Result | str | Path], path: str | Path, **heading: Unpack[Heading]
) -> None:
    """Write results, or the folders that hold them, as one HTML page.

    `heading` takes `title`, `author`, `notes` and `seconds_per_turn`.
    """
    given = [results] if isinstance(results, Result | str | Path) else list(results)
    if not given:
        raise BadInput("a report needs at least one result. Save one with --out DIR.")
    write_report([item if isinstance(item, Result) else load(item) for item in given], path, **heading)
