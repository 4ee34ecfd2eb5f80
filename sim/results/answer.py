"""What a verb gives back, in each of its forms: for a terminal, a notebook, JSON or CSV."""

import csv
import html
import io
import json
import math
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np
import pandas as pd
from rich.cells import cell_len
from rich.console import Console, detect_legacy_windows
from rich.table import Table
from rich.text import Text

from sim.sheets import guard
from sim.text.terminal import printable
from sim.text.values import spelt

NUMERIC = re.compile(r"(under |[<+-])?\d[\d,.%]*( .*)?|n/a|never seen|")
STYLES = {"heading": "bold", "broken": "bold red", "warning": "yellow", "aside": "dim", "command": "cyan"}
PIECE = 5000  # A large table is converted this many rows at a time.
GUTTER = 2  # The spaces between a table's columns.
UNBOUNDED = 10_000  # The width of a pipe or a file, where wrapping would only get in the way of grep.


@dataclass(frozen=True)
class Line:
    """Text, in one of STYLES or plain. A `command` or a `drawing` is never wrapped."""

    text: str = ""
    style: str = ""


Passage = Line | pd.DataFrame  # A table here is of text, ready to read.


class Answer(ABC):
    """A subclass gives its parts and its data, and gets every format."""

    @abstractmethod
    def parts(self) -> Iterator[Passage]:
        """What a person reads, in order."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """What `--format csv` prints."""

    def to_json(self) -> str:
        return json.dumps(plain(self.to_dict()), indent=2, allow_nan=False)

    def json_pieces(self) -> Iterator[str]:
        """The text of `to_json` in pieces, so that a large result is never held whole."""
        yield self.to_json()

    def to_csv(self, header: bool = True) -> str:
        return csv_of(self.to_frame(), header)

    def to_text(self) -> str:
        return as_text(self.parts())

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def _repr_html_(self) -> str:
        def markup(part: Passage) -> str:
            if not isinstance(part, Line):
                return part.to_html(index=False, border=0, escape=True)
            tag = {"heading": "h4", "command": "pre", "drawing": "pre"}.get(part.style, "p")
            return f"<{tag}>{html.escape(part.text)}</{tag}>" if part.text else ""

        # The classes keep a notebook from reading $...$ in a user's text as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(markup, self.parts()))}</div>'


def as_text(parts: Iterable[Passage], like: TextIO | None = None, header: bool = True) -> str:
    """Words and tables, coloured and wrapped only if `like` is a terminal."""
    terminal = like is not None and like.isatty()
    text = io.StringIO()
    width = shutil.get_terminal_size().columns if terminal else UNBOUNDED
    if old := terminal and detect_legacy_windows():
        width -= 1  # An old console shows colour codes as text, and adds an empty line to a full one.
    console = Console(
        file=text, force_terminal=terminal, force_jupyter=False, legacy_windows=False, width=width,
        color_system=None if old else "auto",
    )  # fmt: skip
    for part in parts:
        if isinstance(part, Line):
            whole = not terminal or part.style in ("command", "drawing")
            console.print(Text(printable(part.text)), style=STYLES.get(part.style, ""), soft_wrap=whole)
        else:
            table = _table(part, header, width)
            console.width = max(width, sum((column.width or 0) + GUTTER for column in table.columns))
            console.print(table)
            console.width = width
    return re.sub(r" +$", "", text.getvalue(), flags=re.MULTILINE)


def _table(frame: pd.DataFrame, header: bool, width: int) -> Table:
    titles = [printable(str(title)) for title in frame.columns]
    rows = [[printable(str(cell)) for cell in row] for row in frame.itertuples(index=False)]
    columns = [[row[place] for row in rows] for place in range(len(titles))]
    table = Table(box=None, pad_edge=False, show_header=header)
    for title, cells, room in zip(titles, columns, _widths(titles, columns, width), strict=True):
        table.add_column(
            Text(title), justify="right" if _numeric(cells) else "left", width=room, overflow="fold"
        )
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _numeric(cells: list[str]) -> bool:
    return all(map(NUMERIC.fullmatch, cells))


def _widths(titles: list[str], columns: list[list[str]], width: int) -> list[int]:
    """Widths that fit if they can, but never break a name or a number, as Rich's own would."""
    widths, least = [], []
    for title, cells in zip(titles, columns, strict=True):
        gap = r" (?=\()" if _numeric(cells) else " "
        widths.append(max(map(cell_len, [title, *cells])))
        least.append(
            max(map(cell_len, [*title.split(" "), *(bit for cell in cells for bit in re.split(gap, cell))]))
        )
    while sum(widths) + GUTTER * (len(widths) - 1) > width and widths != least:
        widths[max(range(len(widths)), key=lambda place: widths[place] - least[place])] -= 1
    return widths


def plain(value: Any, text: Callable[[str], str] = str) -> Any:
    """`value` as strict JSON would give it back, with `text` applied to each string."""
    if type(value) is list:  # Nearly all of a replay, so it is worth a short cut.
        return [
            text(item) if (kind := type(item)) is str
            else item if kind is int or (kind is float and math.isfinite(item))
            else plain(item, text)
            for item in value
        ]  # fmt: skip
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or value is pd.NA:
        return None
    if isinstance(value, int):
        return value
    if isinstance(value, Mapping):
        return {text(str(key)): plain(item, text) for key, item in value.items()}
    return [plain(item, text) for item in value] if isinstance(value, list | tuple) else text(str(value))


def csv_of(frame: pd.DataFrame, header: bool = True) -> str:
    """Any table as CSV in which text that a spreadsheet would run as a formula stays text."""
    pieces = ("".join(map(_csv_line, piece.itertuples(index=False))) for piece in in_pieces(frame))
    return "".join([_csv_line(frame.columns) if header else "", *pieces])


def in_pieces(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """As Python's own values, a large table's cells would take many times its memory."""
    return (frame[start : start + PIECE] for start in range(0, len(frame), PIECE))


def _csv_line(row: Iterable[object]) -> str:
    # Only the characters of the line end get a cell quoted, so it is CRLF until it is cut off.
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, row))
    return line.getvalue().removesuffix("\r\n") + "\n"


def _cell(cell: object) -> str:
    value = plain(cell)
    return "" if value is None else guard(value) if isinstance(value, str) else spelt(value)
