"""One module for each verb, which turns its result into tiles, charts and tables."""

from collections.abc import Callable

from ..parts import Section
from ..view import View
from . import audit, balance, by, compare, components, learn, moves, run, sweep, tournament, unfold, where

SECTIONS: dict[str, Callable[[View], Section]] = {
    "run": run.section,
    "where": where.section,
    "by": by.section,
    "sweep": sweep.section,
    "compare": compare.section,
    "audit": audit.section,
    "tournament": tournament.section,
    "balance": balance.section,
    "components": components.section,
    "moves": moves.section,
    "unfold": unfold.section,
    "learn": learn.section,
}


def section_of(view: View) -> Section:
    """A verb with nothing to chart, such as `replay`, still has its findings and its games."""
    build = SECTIONS.get(view.result.verb)
    return build(view) if build else Section(view.result.verb.title())
