"""A result as the sections of a page read it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.facts import F, Term
from sim.results.finding import Finding
from sim.results.metrics import Kind, Metric
from sim.results.records import estimates_by_metric, records_of
from sim.text.values import Value, spelt

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class ResultView(Generic[F]):
    """A result with no absolute path in it, and what its metrics and options mean."""

    verb: str
    facts: F
    rows: pd.DataFrame
    tables: Mapping[str, pd.DataFrame]
    findings: list[Finding]
    assumptions: list[str]
    replays: list[dict[str, Any]]
    metrics: Mapping[str, Metric]
    command: str
    given_rules: list[str]  # Each `name=value` of the command's `--set`.
    version: str
    partial: bool
    seconds_per_turn: float | None

    def records(self, table: str, kind: type[T]) -> list[T]:
        """The rows of a table, or none if this result lacks it."""
        return records_of(self.tables[table], kind) if table in self.tables else []

    def glossary(self, *kinds: str) -> dict[str, str]:
        """What the game's events, options, rulings or strategies mean, by name."""
        return {term.name: term.meaning for term in self.records("glossary", Term) if term.kind in kinds}

    @property
    def changed_rules(self) -> list[str]:
        """Each `name=value` that makes this other than the standard game."""
        standard = {f"{term.name}={term.default}" for term in self.records("glossary", Term)}
        return [rule for rule in self.given_rules if rule not in standard]

    def explained(self, names: Iterable[str]) -> str:
        """What some options mean, as sentences."""
        meanings = self.glossary("option", "ruling", "table")
        told = (f"{name}: {meanings[name]}" for name in names if meanings.get(name))
        return " ".join(text if text.endswith((".", "?")) else f"{text}." for text in told)

    def metric(self, name: str) -> Metric:
        return self.metrics.get(name) or Metric(name, name, "number")

    def of_kind(self, kind: Kind, metrics: Iterable[str]) -> dict[str, str]:
        """Those of the metrics that are of one kind, each with the seat, role or event that it is about."""
        return {metric.name: metric.of for metric in map(self.metric, metrics) if metric.kind == kind}

    def minutes(self, turns: float) -> str:
        """That many turns at the table, or nothing if the pace is not known."""
        if not self.seconds_per_turn:
            return ""
        minutes = turns * self.seconds_per_turn / 60
        text = f"{minutes:,.0f}" if minutes >= 3 else f"{minutes:.2g}"
        return "1 minute" if text == "1" else f"{text} minutes"

    def level(self, topic: str) -> str:
        """The level of the worst finding on a topic."""
        return next((finding.level for finding in self.findings if finding.topic == topic), "")


def estimates_in(rows: pd.DataFrame) -> dict[str, Estimate]:
    """The estimates by metric, without those that these games could not measure."""
    estimates = estimates_by_metric(rows)
    return {metric: estimate for metric, estimate in estimates.items() if estimate.known}


def setting(value: Value | list[int] | list[Value]) -> str:
    """A value, or a list of them, for reading. A table may have made an integer a float."""
    if isinstance(value, list):
        return ", ".join(map(setting, value))
    return f"{value:.12g}" if isinstance(value, float) else spelt(value)
