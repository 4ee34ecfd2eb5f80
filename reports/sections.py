"""Finding the section of a page that a result's own study draws."""

from sim.results.section import Section
from sim.results.view import ResultView
from sim.system.registry import study_module


def section_of(view: ResultView) -> Section:
    """What the study's `charts.py` makes of a result. A verb with none, such as `replay`, gets a title."""
    charts = study_module(view.verb, "charts")
    return charts.section(view) if charts else Section(view.verb.title())
