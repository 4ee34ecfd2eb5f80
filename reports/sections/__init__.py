"""One module for each verb, which turns its result into tiles, charts and tables."""

from collections.abc import Callable

from reports.parts import Section
from reports.sections import audit, balance, compare, components, run, sweep, tournament
from reports.source import Source

SECTIONS: dict[str, Callable[[Source], Section]] = {
    "run": run.section,
    "sweep": sweep.section,
    "compare": compare.section,
    "audit": audit.section,
    "tournament": tournament.section,
    "balance": balance.section,
    "components": components.section,
}


def section_of(source: Source) -> Section:
    """A verb with nothing to chart, such as `replay`, still has its findings and its games."""
    build = SECTIONS.get(source.verb)
    return build(source) if build else Section(source.verb.title())
