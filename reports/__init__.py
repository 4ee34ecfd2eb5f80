"""Results as one self-contained HTML page, or as matplotlib figures.

A path is checked before any game is played, so matplotlib and Jinja2 load only once there is a page to draw.
Modules here import each other relatively: `sim.system.shipped` says why.
"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sim.system.destination import Destination

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sim.results.view import ResultView

__all__ = ["check_writable", "figures", "write_report"]

PAGE = Destination("report", (".html", ".htm"), "a web page")
check_writable = PAGE.check


def write_report(
    views: "Sequence[ResultView]",
    path: str | os.PathLike[str],
    *,
    title: str = "",
    author: str = "",
    notes: str = "",
) -> None:
    """Write the results as one page. A file at `path` is replaced only by a complete one."""
    from .page import render

    check_writable(path)
    # A name typed in another encoding reaches Python as lone surrogates.
    PAGE.replace(path, render(views, title, author, notes).encode(errors="replace"))


def figures(view: "ResultView") -> "dict[str, Figure]":
    """The charts of a result's page, by name."""
    from .plots.drawing import titled_figure
    from .sections import section_of

    return {chart.name: titled_figure(chart.plot, chart.title) for chart in section_of(view).charts}
