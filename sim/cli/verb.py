"""Making a verb from a function that calls the public API."""

import inspect
import sys
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any

import typer

from sim import names
from sim.cli import flags
from sim.cli.progress import Progress
from sim.errors import BadInput, GameError
from sim.terminal import note

if TYPE_CHECKING:
    from sim.answer import Answer

Call = Callable[..., "Answer | None"]

FORMATS = ("table", "json", "csv")


def verb(shared: Mapping[str, Any] = flags.STUDY, without: Collection[str] = ()) -> Callable[[Call], Call]:
    """Add `shared` flags to a function's own, and print what it returns.

    The function takes them as `**settings`, ready for the public API; those about printing and reports are
    dealt with here. The exit status is 1 if the answer's `ok` is false, and 130 if it is `partial`.
    """
    added = {name: kind for name, kind in {**shared, **flags.DEBUG}.items() if name not in without}

    def decorate(call: Call) -> Call:
        @wraps(call)
        def command(**given: Any) -> None:
            _carry_out(call, given)

        own = [each for each in inspect.signature(call).parameters.values() if each.kind != each.VAR_KEYWORD]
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
        command.__annotations__ = {each.name: each.annotation for each in [*own, *more]}
        return command

    return decorate


def _carry_out(call: Call, given: dict[str, Any]) -> None:
    del given["debug"]  # `main` looks for it, since errors come before parsing too.
    form = names.match(given.pop("format", None) or "table", FORMATS, "there is no --format")
    header = not given.pop("no_header", False)
    path, heading = None, {}
    if "report" in given:
        path = given.pop("report")
        heading = _read_heading(path, {name: given.pop(name) for name in flags.PAGE})
    if "no_jit" in given:
        given["jit"] = not given.pop("no_jit")
    try:
        answer: Any = _watched(call, given)
    except GameError as error:
        if so_far := getattr(error, "so_far", None):
            show(so_far, form, header)
        raise
    if answer is None:
        return
    partial, ok = getattr(answer, "partial", False), getattr(answer, "ok", True)
    try:
        show(answer, form, header)
    finally:  # A closed pipe must not cost the report.
        if path is not None and not partial:
            answer.report(path, **heading)
            note(f"Wrote {path}")
    if partial:
        carry_on = " The same command carries on from here." if given.get("out") else ""
        note(f"Interrupted: the results are partial{', and no report was written' * bool(path)}.{carry_on}")
        raise typer.Exit(130)
    if not ok:
        for finding in getattr(answer, "findings", [])[: form != "table"]:
            note(finding.text)
        raise typer.Exit(1)


def _watched(call: Call, given: dict[str, Any]) -> "Answer | None":
    if "threads" not in given and "out" not in given:
        return call(**given)
    with Progress() as watcher:
        return call(**given, watcher=watcher)


def _read_heading(path: str | None, heading: dict[str, Any]) -> dict[str, Any]:
    """Check a report's path and the flags for its heading, before any time is spent."""
    given = {name: value for name, value in heading.items() if value is not None}
    if path is None:
        for name in given:
            raise BadInput(f"--{name.replace('_', '-')} is for a report. Add --report FILE.html.")
        return given
    from sim.result import check_report

    return check_report(path, given)


def show(answer: "Answer", form: str, header: bool = True) -> None:
    if form == "table":
        text = answer.to_text(sys.stdout, header)
    else:
        text = answer.to_csv(header) if form == "csv" else answer.to_json() + "\n"
    # In one write, so that the rows of several runs under `xargs -P` do not mingle.
    sys.stdout.write(text)
    sys.stdout.flush()
