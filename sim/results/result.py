"""What every study returns. It is plain data, so one piece of code prints, saves or reports any of them."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Generic, TypedDict, Unpack, cast

import pandas as pd

from sim.errors import GameError
from sim.results.answer import PIECE, Answer, Line, Passage, in_pieces, plain
from sim.results.estimate import ESTIMATE
from sim.results.facts import F, Facts
from sim.results.finding import GRAVE, LEVELS, Finding
from sim.results.judgement import Judgement
from sim.results.metrics import Kind, Metric, kind_by_name
from sim.results.privacy import Hide, hidden, path_hider
from sim.results.records import from_data, rows_of_table, to_data
from sim.results.view import ResultView
from sim.system import shipped
from sim.system.registry import study_module
from sim.text.commands import NO_COMMAND, Command
from sim.text.values import Domain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CUT_SHORT = "Lengths are lower bounds wherever games timed out."  # One of a result's assumptions.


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
    # This gives the replays, which are slow to record and wanted only by a report or a folder.
    recorder: Callable[[], list[dict[str, Any]]] | None = field(default=None, kw_only=True)
    metric_kinds: Mapping[str, tuple[Kind, str]] = field(default_factory=dict, kw_only=True)
    chapters: Mapping[str, "Result"] = field(default_factory=dict, kw_only=True)  # A review's parts, by name.
    invocation: Command = field(default=NO_COMMAND, kw_only=True)  # `command`, as words.
    judgements: Sequence[Judgement] = field(default=(), kw_only=True)  # For a review. They are not saved.

    @classmethod
    def of(cls, verb: str, facts: F, rows: pd.DataFrame, invocation: Command, **more: Any) -> "Result[F]":
        """The result of a study. `about` and `command` are made from its facts and its invocation."""
        result = cls(
            verb, to_data(facts), rows, str(invocation), version("playtester"), invocation=invocation, **more
        )
        result.facts = facts
        return result

    def __post_init__(self) -> None:
        self.invocation = self.invocation or Command.from_text(self.command)

    @cached_property
    def facts(self) -> F:
        """What `about` holds, as the dataclass of this study."""
        module = study_module(self.verb, "result")
        return cast(F, from_data(self.about, module.FACTS if module else Facts))

    @property
    def meanings(self) -> dict[str, Metric]:
        """The metrics that this study can report, by name."""
        metrics = {}
        for name, label, unit in self.tables.get("meanings", pd.DataFrame()).itertuples(index=False):
            kind, of = self.metric_kinds.get(name) or kind_by_name(name)
            metrics[name] = Metric(name, label, unit, kind, of=of)
        return metrics

    @property
    def metrics(self) -> pd.DataFrame:
        """`value`, `low` and `high` by metric, and by whatever else tells this study's rows apart."""
        sides = [column for column in ("before", "after") if column in self.rows]
        return self.rows.set_index([*self.facts.keys(self.rows), "metric"])[[*sides, *ESTIMATE]]

    def record_replays(self) -> None:
        if self.recorder:
            self.replays, self.recorder = self.recorder(), None

    def try_recording_replays(self) -> None:
        """A fault in a game's drawing must not cost a folder its results, or a review its page."""
        try:
            self.record_replays()
        except GameError as error:
            self.recorder = None
            self.findings.insert(0, Finding(f"No replays could be saved: {error}", "warning", "replays"))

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

    def figures(self) -> "dict[str, Figure]":
        """The report's charts as matplotlib figures, by name."""
        return _reports().figures(views_of([self])[0])

    def to_dict(self) -> dict[str, Any]:
        data = self.about | self.facts.estimates(self.rows, self.tables)
        data["findings"] = [finding.to_dict() | {"basis": finding.basis} for finding in self.findings]
        for name in ("assumptions", "command", "version", "ok", "partial", "timing"):
            data[name] = getattr(self, name)
        return data

    def json_pieces(self) -> Iterator[str]:
        if self.verb != "sweep" or len(self.rows) <= PIECE:
            yield self.to_json()
            return
        before, _, after = replace(self, rows=self.rows[:0]).to_json().partition('\n  "rows": []')
        for number, piece in enumerate(in_pieces(self.rows)):
            lines = json.dumps(plain(rows_of_table(piece)), indent=2, allow_nan=False).split("\n")[1:-1]
            yield ("," if number else before + '\n  "rows": [') + "".join(f"\n  {line}" for line in lines)
        yield f"\n  ]{after}"

    def to_frame(self) -> pd.DataFrame:
        return self.rows

    def parts(self) -> Iterator[Passage]:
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


class Heading(TypedDict, total=False):
    """What the head of a page says. With `seconds_per_turn`, it gives lengths in minutes too."""

    title: str | None
    author: str | None
    notes: str | None
    seconds_per_turn: float | str | None


def check_report(path: str | Path, heading: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse a page that cannot be written. Returns the parts of its heading that are set, checked."""
    given = {name: value for name, value in heading.items() if value is not None}
    if "seconds_per_turn" in given:
        given["seconds_per_turn"] = Domain(float, 0.01, 86_400).read(
            given["seconds_per_turn"], "--seconds-per-turn"
        )
    _reports().check_writable(path)
    return given


def write_report(results: Sequence[Result], path: str | Path, **heading: Unpack[Heading]) -> None:
    """Write results as one page."""
    given = check_report(path, heading)
    on_page = [shown for result in results for shown in _on_a_page(result)]
    views = views_of(on_page, given.pop("seconds_per_turn", None))
    _reports().write_report(views, path, **given)


def views_of(results: Sequence[Result], seconds_per_turn: float | None = None) -> list[ResultView]:
    """The results as a page reads them, with no absolute path."""
    hide = path_hider(result.invocation for result in results)
    return [_view_of(result, hide, seconds_per_turn) for result in results]


def _view_of(result: Result, hide: Hide, seconds_per_turn: float | None) -> ResultView:
    texts = ("about", "rows", "command", "findings", "assumptions", "tables", "replays")
    shown = replace(result, **{name: hidden(getattr(result, name), hide) for name in texts})
    findings = [one if one.level in LEVELS else replace(one, level="unsure") for one in shown.findings]
    rules = [hide(rule) for rule in shown.invocation.values_of("--set")]
    return ResultView(
        shown.verb, shown.facts, shown.rows, shown.tables, findings, shown.assumptions, shown.replays,
        shown.meanings, shown.command, rules, shown.version, shown.partial, seconds_per_turn,
    )  # fmt: skip


def _on_a_page(result: Result) -> Iterator[Result]:
    """A result with its replays, then its chapters. Most keep only the games that grave findings cite."""
    result.record_replays()
    yield result
    for name, all_replays in result.facts.chapters_on_page().items() if result.chapters else ():
        chapter = result.chapters[name]
        cited = {
            finding.command for finding in chapter.findings if finding.level in GRAVE and finding.command
        }
        if all_replays or cited:
            chapter.try_recording_replays()
        yield replace(
            chapter, replays=[game for game in chapter.replays if all_replays or game["command"] in cited]
        )


def _reports() -> ModuleType:
    """A user may have a `reports.py` too, so ours is loaded by its path. It never imports this module."""
    return shipped.import_module("reports")
