"""A result as plain data and back, and its copies as CSV."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import pandas as pd

from sim.results.answer import csv_of, plain
from sim.results.finding import Finding
from sim.results.records import from_data, to_data
from sim.results.result import Result
from sim.sheets import for_spreadsheets
from sim.text.commands import Command

# Pandas can build a type from its name by importing things, so a folder may name only these.
_TYPES = re.compile(r"bool|boolean|(u?int|U?Int)(8|16|32|64)|[fF]loat(32|64)|str|string|category|object")


def to_json(result: Result, text: Callable[[str], str], word: Callable[[str], str]) -> dict[str, Any]:
    """All of a result but its replays, and what `run.json` has at its top.

    `text` is applied to every string, and `word` before it to each word of a command.
    """
    data = {
        "ok": result.ok,
        "partial": result.partial,
        "timing": result.timing,
        "about": result.about,
        "findings": [finding.to_dict() for finding in result.findings],
        "assumptions": result.assumptions,
        "rows": _columns(result.rows),
        "tables": {name: _columns(table) for name, table in result.tables.items()},
        "metric_kinds": result.metric_kinds,
        # Releases up to 0.2.0 refuse a finding with more keys, so its data has a list of its own.
        "finding_data": [_finding_data(finding, word) for finding in result.findings],
        "words": list(map(word, result.invocation.words)),
    }
    return plain(data, text)


def from_json(data: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a result that `to_json` kept."""
    return {
        "ok": bool(data["ok"]),
        "partial": bool(data["partial"]),
        "timing": dict(data["timing"]),
        "about": dict(data["about"]),
        "findings": [_finding(*pair) for pair in zip_longest(data["findings"], data.get("finding_data", ()))],
        "invocation": Command(tuple(data.get("words", ()))),
        "assumptions": list(data["assumptions"]),
        "rows": _table(data["rows"]),
        "tables": {name: _table(columns) for name, columns in data["tables"].items()},
        "metric_kinds": {name: (kind, of) for name, (kind, of) in data.get("metric_kinds", {}).items()},
    }


def _finding_data(finding: Finding, word: Callable[[str], str]) -> dict[str, object]:
    data = {key: value for key, value in to_data(finding).items() if key not in finding.to_dict()}
    if example := finding.example:
        data["example"] |= {
            "flags": list(map(word, example.flags)),
            "changes": list(map(word, example.changes)),
        }
    for evidence in data["evidence"]:
        evidence["estimate"], evidence["lines"] = map(_finite, (evidence["estimate"], evidence["lines"]))
    return data | {"invocation": list(map(word, finding.invocation.words))}


def _finding(shown: Mapping[str, str], data: Mapping[str, Any] | None) -> Finding:
    # Releases up to 0.2.0 saved only the text, which ends in a colon if it leads up to a command.
    if data is None:
        lead_in = shown["command"] and re.search(r"[;.] [^;.]*:$", shown["text"])
        data = {"lead_in": lead_in[0] if lead_in else "", "invocation": ()}
    finding = from_data({**shown, **data, "invocation": ""}, Finding)
    return replace(finding, invocation=Command(tuple(data["invocation"])))


def csv_files(data: Mapping[str, Any]) -> Iterator[tuple[str, bytes]]:
    """The tables that `to_json` made of a result, as `--format csv` prints them, each with a file name."""
    tables = {f"tables/{name}.csv": table for name, table in data["tables"].items() if "summary" not in name}
    for name, columns in {"results.csv": data["rows"], **tables}.items():
        table = pd.DataFrame(
            {column["name"]: _series(column["type"], column["values"]) for column in columns}
        )
        yield name, for_spreadsheets(csv_of(table))


def _columns(table: pd.DataFrame) -> list[dict[str, Any]]:
    levels = [name for name in table.index.names if name is not None]
    return [
        {
            "name": name,
            "type": str(column.dtype) if _TYPES.fullmatch(str(column.dtype)) else "object",
            "index": name in levels,
            "values": _finite(column.tolist()),
        }
        for name, column in (table.reset_index(levels) if levels else table).items()
    ]


def _finite(cells: Iterable[object]) -> list[object]:
    """JSON has no infinity, and `null` already means a missing number, so an infinity is written as text."""
    return [str(cell) if isinstance(cell, float) and math.isinf(cell) else cell for cell in cells]


def _table(columns: list[dict[str, Any]]) -> pd.DataFrame:
    if len({len(column["values"]) for column in columns}) > 1:
        raise ValueError("columns of unequal length")
    table = pd.DataFrame({column["name"]: _series(column["type"], column["values"]) for column in columns})
    levels = [column["name"] for column in columns if column["index"]]
    return table.set_index(levels) if levels else table


def _series(kind: str, values: list[Any]) -> pd.Series:
    if not _TYPES.fullmatch(kind):
        raise ValueError(f"unknown column type {kind!r}")
    return pd.Series(values, dtype=kind)
