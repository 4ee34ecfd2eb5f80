"""A result as the sections of a page read it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, Generic

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.finding import LEVELS
from sim.results.metrics import Kind, Metric
from sim.results.privacy import hidden, path_hider
from sim.results.result import F, Result
from sim.text.commands import Command
from sim.text.values import spelt


class View(Generic[F]):
    """A result with no absolute path in it, and what its metrics and options mean."""

    def __init__(self, result: Result[F], seconds_per_turn: float | None) -> None:
        self.result, self.seconds_per_turn = result, seconds_per_turn
        self.facts, self.rows, self.tables = result.facts, result.rows, result.tables
        self.findings = [
            each if each.level in LEVELS else replace(each, level="unsure") for each in result.findings
        ]
        self._metrics = result.meanings

    def records(self, table: str) -> list[dict[Any, Any]]:
        """The rows of a table, or none if this result lacks it."""
        return self.tables[table].to_dict("records") if table in self.tables else []

    def glossary(self, *kinds: str) -> dict[str, str]:
        """What the game's events, options, rulings or strategies mean, by name."""
        return {row["name"]: row["meaning"] for row in self.records("glossary") if row["kind"] in kinds}

    def given(self, flag: str) -> list[str]:
        """The values of a flag, in the command that repeats the result."""
        return [value for word, value in pairwise(Command.parse(self.result.command).words) if word == flag]

    @property
    def changed_rules(self) -> list[str]:
        """Each `name=value` that makes this other than the standard game."""
        standard = {f"{row['name']}={row.get('default')}" for row in self.records("glossary")}
        return [each for each in self.given("--set") if each not in standard]

    def explained(self, names: Iterable[str]) -> str:
        """What some options mean, as sentences."""
        meanings = self.glossary("option", "ruling", "table")
        told = (f"{name}: {meanings[name]}" for name in names if meanings.get(name))
        return " ".join(text if text.endswith((".", "?")) else f"{text}." for text in told)

    def metric(self, name: str) -> Metric:
        return self._metrics.get(name) or Metric(name, name, "number")

    def of_kind(self, kind: Kind, metrics: Iterable[str]) -> dict[str, str]:
        """Those of the metrics that are of one kind, each with the seat, role or event that it is about."""
        return {each.name: each.of for each in map(self.metric, metrics) if each.kind == kind}

    def minutes(self, turns: float) -> str:
        """That many turns at the table, or nothing if the pace is not known."""
        if not self.seconds_per_turn:
            return ""
        minutes = turns * self.seconds_per_turn / 60
        text = f"{minutes:,.0f}" if minutes >= 3 else f"{minutes:.2g}"
        return "1 minute" if text == "1" else f"{text} minutes"

    def level(self, topic: str) -> str:
        """That of the worst finding on a topic."""
        return next((each.level for each in self.findings if each.topic == topic), "")


def views_of(results: Sequence[Result], seconds_per_turn: float | None = None) -> list[View]:
    hide = path_hider(result.command for result in results)
    return [View(hidden(result, hide), seconds_per_turn) for result in results]


def estimates_in(rows: pd.DataFrame) -> dict[str, Estimate]:
    """By metric, leaving out those that these games could not measure."""
    found = {row["metric"]: Estimate.of(row) for row in rows.to_dict("records")}
    return {metric: estimate for metric, estimate in found.items() if estimate.known}


def setting(value: Any) -> str:
    """A value, or a list of them, for reading. A table may have made a whole number a fraction."""
    if isinstance(value, list):
        return ", ".join(map(setting, value))
    return f"{value:.12g}" if isinstance(value, float) else spelt(value)
