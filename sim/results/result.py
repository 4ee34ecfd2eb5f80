"""What every study returns. It is plain data, so one piece of code prints, saves or reports any of them."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import pandas as pd

from sim.results.answer import PIECE, Answer, Line, Part, in_pieces, plain
from sim.results.estimate import ESTIMATE
from sim.results.facts import Facts, read
from sim.results.finding import GRAVE, Finding
from sim.results.metrics import Kind, Metric, kind_by_name
from sim.results.studies import FACTS
from sim.system import shipped
from sim.text.values import Domain

CUT_SHORT = "Lengths are lower bounds wherever games timed out."  # One of a result's assumptions.

F = TypeVar("F", bound=Facts)


@dataclass(eq=False, repr=False)
class Result(Answer, Generic[F]):
    """A study's findings in words, and its estimates as DataFrames: `rows`, `metrics` and `tables`."""

    verb: str
    about: dict[str, Any]  # The JSON output, less its metrics or rows and its timing.
    rows: pd.DataFrame  # The CSV output: leading columns, then metric, value, low and high.
    command: str  # Repeats this result exactly.
    version: str
    findings: list[Finding] = field(default_factory=list)  # Worst first.
    assumptions: list[str] = field(default_factory=list)
    # What else the charts need. Those named `summary...` are text, and are what a terminal shows.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    replays: list[dict[str, Any]] = field(default_factory=list)
    timing: dict[str, float] = field(default_factory=dict)
    ok: bool = True  # False if a target or a precision was not met.
    partial: bool = False  # True if it was interrupted.
    # Gives the replays, which are slow to record and wanted only by a report or a folder.
    recorder: Callable[[], list[dict[str, Any]]] | None = field(default=None, kw_only=True)
    metric_kinds: Mapping[str, tuple[Kind, str]] = field(default_factory=dict, kw_only=True)  # With `of`.
    chapters: Mapping[str, "Result"] = field(default_factory=dict, kw_only=True)  # A review's parts, by name.

    @property
    def facts(self) -> F:
        """`about`, with the types that this study gives it."""
        return cast(F, read(FACTS.get(self.verb, Facts), self.about))

    @property
    def meanings(self) -> dict[str, Metric]:
        """The metrics that this study can report, by name."""
        found = {}
        for row in self.tables.get("meanings", pd.DataFrame()).to_dict("records"):
            kind, of = self.metric_kinds.get(row["metric"]) or kind_by_name(row["metric"])
            found[row["metric"]] = Metric(row["metric"], row["label"], row["unit"], kind, of=of)
        return found

    @property
    def metrics(self) -> pd.DataFrame:
        """`value`, `low` and `high` by metric, and by whatever else tells this study's rows apart."""
        sides = [column for column in ("before", "after") if column in self.rows]
        return self.rows.set_index([*self.facts.keys(self.rows), "metric"])[[*sides, *ESTIMATE]]

    def record_replays(self) -> None:
        if self.recorder:
            self.replays, self.recorder = self.recorder(), None

    def report(
        self,
        path: str | Path,
        *,
        title: str | None = None,
        author: str | None = None,
        notes: str | None = None,
        seconds_per_turn: float | None = None,
    ) -> None:
        """Write this result as one self-contained HTML page."""
        write_report([self], path, title=title, author=author, notes=notes, seconds_per_turn=seconds_per_turn)

    def figures(self) -> Any:
        """The report's charts as matplotlib figures, by name."""
        return _reports().figures(self)

    def to_dict(self) -> dict[str, Any]:
        found = self.about | self.facts.estimates(self.rows, self.tables)
        found["findings"] = [vars(finding) for finding in self.findings]
        for name in ("assumptions", "command", "version", "ok", "partial", "timing"):
            found[name] = getattr(self, name)
        return found

    def json_pieces(self) -> Iterator[str]:
        if self.verb != "sweep" or len(self.rows) <= PIECE:
            yield self.to_json()
            return
        before, _, after = replace(self, rows=self.rows[:0]).to_json().partition('\n  "rows": []')
        for number, piece in enumerate(in_pieces(self.rows)):
            lines = json.dumps(plain(piece.to_dict("records")), indent=2, allow_nan=False).split("\n")[1:-1]
            yield ("," if number else before + '\n  "rows": [') + "".join(f"\n  {line}" for line in lines)
        yield f"\n  ]{after}"

    def to_frame(self) -> pd.DataFrame:
        return self.rows

    def parts(self) -> Iterator[Part]:
        yield Line(self.facts.heading(self.verb, self.rows), "heading")
        if self.partial:
            yield Line("Partial results: this was interrupted.", "warning")
        yield Line()
        for finding in self.findings:
            yield Line(finding.text, finding.level)
            if finding.command:
                yield Line(f"  {finding.command}", "command")
        for name in sorted(self.tables):
            if name.startswith("summary") and len(self.tables[name]):
                yield from (Line(), self.tables[name].fillna(""))
        yield Line()
        yield from (Line(assumption, "aside") for assumption in self.assumptions)
        yield from (Line("To repeat this:", "aside"), Line(f"  {self.command}", "command"))


def check_report(path: str | Path, heading: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse a page that cannot be written. Gives the parts of its heading that are set, as it takes them."""
    given = {name: value for name, value in heading.items() if value is not None}
    if "seconds_per_turn" in given:
        given["seconds_per_turn"] = Domain(float, 0.01, 86_400).read(
            given["seconds_per_turn"], "--seconds-per-turn"
        )
    _reports().check_writable(path)
    return given


def write_report(results: Sequence[Result], path: str | Path, **heading: Any) -> None:
    """Write results as one page. `heading` is as for `Result.report`."""
    heading = check_report(path, heading)
    _reports().write_report([each for result in results for each in _on_a_page(result)], path, **heading)


def _on_a_page(result: Result) -> Iterator[Result]:
    """With its replays. A review is followed by its parts, most with only the games that a concern cites."""
    result.record_replays()
    yield result
    for part in result.facts.parts if result.chapters else ():
        chapter = result.chapters[part["name"]]
        cited = {each.command for each in chapter.findings if each.level in GRAVE and each.command}
        if part["on_page"] and (part["all_replays"] or cited):
            chapter.record_replays()
        if part["on_page"]:
            kept = [each for each in chapter.replays if part["all_replays"] or each["command"] in cited]
            yield replace(chapter, replays=kept)


def _reports() -> Any:
    """It imports results, so it is found when it is needed, as a strategy is."""
    return shipped.import_module("reports")
