"""What every study returns. It is plain data, so one piece of code prints, saves or reports any of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

import pandas as pd

from sim import names
from sim.errors import BadInput
from sim.results.answer import Answer, Line, Part
from sim.stats import wording
from sim.stats.intervals import Estimate
from sim.stats.metrics import Unit
from sim.values import Domain

Level = Literal["broken", "warning", "unsure", "fine"]

CUT_SHORT = "Lengths are lower bounds wherever games timed out."  # One of a result's assumptions.
ESTIMATE = ["value", "low", "high"]


@dataclass(frozen=True)
class Finding:
    """One sentence that the intervals support. `topic` names the chart that shows it."""

    text: str
    level: Level
    topic: str
    command: str = ""


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: get_args(Level).index(finding.level))


@dataclass(eq=False, repr=False)
class Result(Answer):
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

    @property
    def metrics(self) -> pd.DataFrame:
        """`value`, `low` and `high` by metric, and by whatever else tells this study's rows apart."""
        sides = [column for column in ("before", "after") if column in self.rows]
        if self.verb in ("run", "compare", "balance"):
            keys: list[Any] = ["players"] * isinstance(self.about.get("players"), list)
        elif "varied" in self.about:
            keys = self.about["varied"]
        else:
            keys = [key for key in self.rows if key not in (*sides, *ESTIMATE, "metric", "verdict")]
        return self.rows.set_index([*keys, "metric"])[[*sides, *ESTIMATE]]

    @staticmethod
    def in_words(estimate: Sequence[float], unit: Unit, change: bool = False) -> tuple[str, str]:
        """A value and its interval, rounded as the terminal rounds them."""
        known = Estimate(*estimate)
        return wording.number(known, unit, change), wording.span(known, unit, change)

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
        with _reports() as reports:
            return reports.figures(self)

    def to_dict(self) -> dict[str, Any]:
        found = dict(self.about)
        if "metrics" in self.tables:
            metrics = self.rows if self.verb == "run" else self.tables["metrics"]
            found["metrics"] = metrics.set_index("metric")[ESTIMATE].to_dict("index")
        if self.verb != "run":
            found["rows"] = self.rows.to_dict("records")
        found["findings"] = [vars(finding) for finding in self.findings]
        for name in ("assumptions", "command", "version", "ok", "partial", "timing"):
            found[name] = getattr(self, name)
        return found

    def to_frame(self) -> pd.DataFrame:
        return self.rows

    def parts(self) -> Iterator[Part]:
        yield Line(self._heading(), "heading")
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

    def _heading(self) -> str:
        about, facts = self.about, []

        def values(key: str) -> list[Any]:
            """A comparison's two sides may differ in it, and a sweep or an audit may have several."""
            found = [side.get(key) for side in (about, about.get("after", {})) if side.get(key) is not None]
            return found[0] if found and isinstance(found[0], list) else list(dict.fromkeys(found))

        if any(games := values("games")):
            uneven = "games" in self.rows and self.rows["games"].nunique() > 1
            counts = names.listed((f"{count:,}" for count in games), "and")
            each = " each" * (self.verb not in ("run", "components") and len(games) == 1)
            facts.append(f"{'up to ' * uneven}{counts} game{'s' * (games != [1])}{each}")
        if players := values("players"):
            facts.append(f"{names.listed(players, 'and')} player{'s' * (players != [1])}")
        if seeds := values("seed"):
            facts.append(f"seed{'s' * (len(seeds) > 1)} {names.listed(seeds, 'and')}")
        verb = "" if self.verb == "run" else f" {self.verb}"
        return f"{about['game']}{verb}: {', '.join(facts)}"


def check_report(path: str | Path, heading: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse a page that cannot be written. Gives the parts of its heading that are set, as it takes them."""
    given = {name: value for name, value in heading.items() if value is not None}
    if "seconds_per_turn" in given:
        given["seconds_per_turn"] = Domain(float, 0.01, 86_400).read(
            given["seconds_per_turn"], "--seconds-per-turn"
        )
    with _reports() as reports:
        reports.check_writable(path)
    return given


def write_report(results: Sequence[Result], path: str | Path, **heading: Any) -> None:
    """Write results as one page. `heading` is as for `Result.report`."""
    heading = check_report(path, heading)
    for result in results:
        result.record_replays()
    with _reports() as reports:
        reports.write_report(results, path, **heading)


@contextmanager
def _reports() -> Iterator[Any]:
    import reports

    try:
        yield reports
    except reports.ReportError as error:
        raise BadInput(str(error)) from error
