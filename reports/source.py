"""What a report needs from a study's result, and the view of it that the sections read."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import pandas as pd

from reports.privacy import path_hider

ESTIMATE = ["value", "low", "high"]
LEVELS = ("broken", "warning", "unsure", "fine")


class Result(Protocol):
    verb: str
    about: dict[str, Any]
    rows: pd.DataFrame
    command: str
    version: str
    findings: list[Any]  # Each has the fields of `Finding`.
    assumptions: list[str]
    tables: dict[str, pd.DataFrame]
    replays: list[dict[str, Any]]
    partial: bool

    # A result spells its own numbers and CSV, so that a page cannot disagree with the terminal.
    def in_words(self, estimate: Sequence[float], unit: Any, change: bool = False) -> tuple[str, str]: ...
    def csv_of(self, frame: pd.DataFrame) -> str: ...


class Finding(NamedTuple):
    text: str
    level: str
    topic: str
    command: str

    @property
    def statement(self) -> str:
        """The text without its last clause, where that only leads up to the command."""
        return re.sub(r"[;.] [^;.]*:$", ".", self.text) if self.command else self.text


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def of(cls, row: Any, prefix: str = "") -> "Estimate":
        """From a row with `value`, `low` and `high`, or with `effect`, `effect_low` and `effect_high`."""
        names = [prefix, f"{prefix}_low", f"{prefix}_high"] if prefix else ESTIMATE
        return cls(*(math.nan if pd.isna(row[name]) else float(row[name]) for name in names))

    @property
    def known(self) -> bool:
        return math.isfinite(self.value)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def times(self, factor: float) -> "Estimate":
        return Estimate(*(part * factor for part in self))


class Source:
    """A copy of a result with no absolute path in it, and the ways to put its figures in words."""

    def __init__(self, result: Result, hide: Callable[[str], str], seconds_per_turn: float | None) -> None:
        self.verb, self.version, self.partial = result.verb, result.version, result.partial
        self.command, self.seconds_per_turn = hide(result.command), seconds_per_turn
        self.about: dict[str, Any] = _hidden(result.about, hide)
        self.rows: pd.DataFrame = _hidden(result.rows, hide)
        self.tables: dict[str, pd.DataFrame] = _hidden(result.tables, hide)
        self.assumptions: list[str] = _hidden(result.assumptions, hide)
        self.replays: list[dict[str, Any]] = _hidden(result.replays, hide)
        self.findings = [
            Finding(hide(each.text), each.level if each.level in LEVELS else "unsure", each.topic, command)
            for each in result.findings
            for command in [hide(each.command)]
        ]
        self.csv_of, self._in_words = result.csv_of, result.in_words
        self._meanings = {row["metric"]: row for row in self.records("meanings")}

    def records(self, table: str) -> list[dict[Any, Any]]:
        """The rows of a table, or none if this result lacks it."""
        return self.tables[table].to_dict("records") if table in self.tables else []

    def glossary(self, *kinds: str) -> dict[str, str]:
        """What the game's events, options, rulings or strategies mean, by name."""
        return {row["name"]: row["meaning"] for row in self.records("glossary") if row["kind"] in kinds}

    def explained(self, names: Iterable[str]) -> str:
        """What some options mean, as sentences."""
        meanings = self.glossary("option", "ruling", "table")
        told = (f"{name}: {meanings[name]}" for name in names if meanings.get(name))
        return " ".join(text if text.endswith((".", "?")) else f"{text}." for text in told)

    def label(self, metric: str) -> str:
        return self._meanings.get(metric, {}).get("label", metric)

    def unit(self, metric: str) -> str:
        return self._meanings.get(metric, {}).get("unit", "number")

    def number(self, estimate: Estimate, unit: str = "share", change: bool = False) -> str:
        """`29.8%`, or for a change in a share `+1.2 pts`."""
        return self._in_words(estimate, unit, change)[0]

    def span(self, estimate: Estimate, unit: str = "share", change: bool = False) -> str:
        """`29.7% to 29.9%`. It is empty if there is no interval."""
        return self._in_words(estimate, unit, change)[1]

    def minutes(self, turns: float) -> str:
        """That many turns at the table, or nothing if the pace is not known."""
        if not self.seconds_per_turn:
            return ""
        minutes = turns * self.seconds_per_turn / 60
        text = f"{minutes:,.0f}" if minutes >= 3 else f"{minutes:.2g}"
        return f"{text} minute{'s' * (text != '1')}"

    def level(self, topic: str) -> str:
        """That of the worst finding on a topic."""
        return next((each.level for each in self.findings if each.topic == topic), "")


def sources_of(results: Sequence[Result], seconds_per_turn: float | None = None) -> list[Source]:
    hide = path_hider(result.command for result in results)
    return [Source(result, hide, seconds_per_turn) for result in results]


def estimates_in(rows: pd.DataFrame) -> dict[str, Estimate]:
    """By metric, leaving out those that these games could not measure."""
    found = {row["metric"]: Estimate.of(row) for row in rows.to_dict("records")}
    return {metric: estimate for metric, estimate in found.items() if estimate.known}


def spelt(value: object) -> str:
    """An option's value, as it is typed."""
    if isinstance(value, list):
        return ", ".join(map(spelt, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def settings_text(names: Iterable[str], values: Iterable[object]) -> str:
    """`goal=50, players=3`."""
    return ", ".join(f"{name}={spelt(value)}" for name, value in zip(names, values, strict=True))


def _hidden(value: Any, hide: Callable[[str], str]) -> Any:
    if hide is str:
        return value
    if isinstance(value, pd.DataFrame):
        texts = [name for name in value if not pd.api.types.is_numeric_dtype(value[name])]
        value = value.copy()
        for name in texts:
            value[name] = pd.Series(_hidden(value[name].tolist(), hide), value.index, dtype=object)
        return value.rename(columns=hide)
    if isinstance(value, Mapping):
        return {_hidden(key, hide): _hidden(each, hide) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_hidden(each, hide) for each in value]
    return hide(value) if isinstance(value, str) else value
