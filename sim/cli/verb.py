"""Making a verb from a function that calls the public API."""

import inspect
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack, redirect_stdout, suppress
from functools import partial, wraps
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import typer

from sim.cli import flags, streams
from sim.cli.progress import ProgressBar
from sim.errors import BadInput, PlaytesterError
from sim.text import names
from sim.text.terminal import note

if TYPE_CHECKING:
    from sim.results.answer import Answer, Passage

Call = Callable[..., object]

FORMATS = ("table", "json", "csv")
# The topics of the findings that are said even beside JSON or CSV.
CAVEATS = ("refused", "precision", "skew", "targets", "written", "replays", "learned", "lost")


def verb(
    shared: Mapping[str, Any] = flags.STUDY,
    without: Collection[str] = (),
    live: bool = False,
    always_reports: bool = False,
) -> Callable[[Call], Call]:
    """Add `shared` flags to a function's own, and print what it returns.

    The function takes them as `**settings`, ready for the public API; those about printing and reports are
    dealt with here. The exit status is 1 if the answer's `ok` is false, and 130 if it is `partial`.
    A `live` verb prints its own table format as it goes, through the setting `live`. One that
    `always_reports` writes a page that is named after the game, unless it is given another, and it writes
    drafts there meanwhile, through the setting `draft`.
    """
    added = {name: kind for name, kind in {**shared, **flags.DEBUG}.items() if name not in without}

    def decorate(call: Call) -> Call:
        @wraps(call)
        def command(**given: Any) -> None:
            _carry_out(call, given, live, always_reports)

        own = [
            parameter
            for parameter in inspect.signature(call).parameters.values()
            if parameter.kind != parameter.VAR_KEYWORD
        ]
        more = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if kind.__origin__ is bool else None,
                annotation=kind,
            )
            for name, kind in added.items()
        ]
        vars(command)["__signature__"] = inspect.Signature([*own, *more])
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *more]}
        return command

    return decorate


def _carry_out(call: Call, given: dict[str, Any], live: bool, always_reports: bool) -> None:
    del given["debug"]  # `main` looks for it, since errors come before parsing too.
    form = names.match(given.pop("format", None) or "table", FORMATS, "there is no --format")
    header = not given.pop("no_header", False)
    path, heading = None, {}
    if "report" in given:
        path = given.pop("report")
        if path is None and always_reports:
            path = _usual_page(given["game"], call.__name__)
        heading = _read_heading(path, {name: given.pop(name) for name in flags.PAGE})
    if always_reports and path:
        given["draft"] = _drafting(path, heading)
    if live:
        given["live"] = partial(_write_parts, header=header) if form == "table" else None
    with ExitStack() as exits:
        if "threads" in given or "out" in given:
            given["watcher"] = exits.enter_context(ProgressBar())
        if form != "table":  # What a game prints must not spoil the JSON or the CSV.
            exits.enter_context(redirect_stdout(sys.stderr))
        answer: Any = call(**given)
    if answer is None:
        return
    cut_short, ok = getattr(answer, "partial", False), getattr(answer, "ok", True)
    try:
        if not given.get("live"):
            _show(answer, form, header)
    finally:  # A closed pipe must not cost the report.
        if path is not None and not cut_short:
            answer.report(path, **heading)
            note(f"Wrote {path}")
    if form != "table":
        _note_caveats(answer)
    if cut_short:
        carry_on = " The same command carries on from here." if given.get("out") else ""
        no_report = ", and no report was written" if path else ""
        note(f"Interrupted: the results are partial{no_report}.{carry_on}")
        raise typer.Exit(130)
    if not ok:
        raise typer.Exit(1)


def _drafting(path: str, heading: Mapping[str, Any]) -> Callable[[Any], None]:
    is_first = True

    def write(draft: Any) -> None:
        nonlocal is_first
        with suppress(PlaytesterError):  # A browser may hold the file for a moment, and a draft can wait.
            draft.report(path, **heading)
            if is_first:
                note(f"A first page is in {path}. It fills in as the review goes on.")
            is_first = False

    return write


def _usual_page(game: str, verb: str) -> str:
    from sim.loading.game import load_game

    return f"{load_game(game).name}-{verb}.html"


def _note_caveats(answer: object) -> None:
    """Write to standard error the warnings that a reader of only JSON or CSV would miss."""
    from sim.results.result import CUT_SHORT, Result

    if isinstance(answer, Result):
        cut_short = [CUT_SHORT] if CUT_SHORT in answer.assumptions else []
        grave = [
            finding.text
            for finding in answer.findings
            if finding.topic in CAVEATS and finding.level != "fine"
        ]
        for text in (*cut_short, *answer.facts.assumed, *grave):
            note(text)


def _read_heading(path: str | None, heading: dict[str, Any]) -> dict[str, Any]:
    """Check a report's path and the flags for its heading, before any time is spent."""
    given = {name: value for name, value in heading.items() if value is not None}
    if path is None:
        for name in given:
            raise BadInput(f"--{name.replace('_', '-')} is for a report. Add --report FILE.html.")
        return given
    from sim.results.result import check_report

    return check_report(path, given)


def _show(answer: "Answer", form: str, header: bool) -> None:
    if form == "table":
        _write_parts(answer.parts(), header)
    elif form == "csv":
        _write_csv(answer.to_csv(header), header)
    else:
        for piece, following in pairwise(chain(answer.json_pieces(), [""])):
            _write(piece if following else f"{piece}\n")


def _write_csv(text: str, header: bool) -> None:
    _write(streams.mark_for_excel(text) + text if header else text)


def _write_parts(parts: Iterable["Passage"], header: bool) -> None:
    from sim.results.answer import as_text

    _write(as_text(parts, sys.stdout, header))


def _write(text: str) -> None:
    # In one piece, so that the rows of several runs under `xargs -P` do not mingle.
    sys.stdout.write(text)
    sys.stdout.flush()
