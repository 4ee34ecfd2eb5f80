"""Drawing a plot of any kind, for a page or as a figure on its own."""

import io
import re
from collections.abc import Callable

from matplotlib.figure import Figure

from sim.results.plots import Heat, Histogram, LinePlot, Plot, Ranking

from .curves import describe_histogram, describe_lines, draw_histogram, draw_lines
from .heat import describe_heat, draw_heat
from .ranking import describe_ranking, draw_ranking
from .sheet import NARROW, WIDE, PlotArea, lines_in, styled, wrapped

_NOISE = re.compile(r"<style.*?</style>|<metadata>.*?</metadata>|(?<=<g) id=\"[^\"]*\"", re.DOTALL)


# For each kind of plot, the function that draws it and the one that describes it to a screen reader.
_KINDS: dict[type[Plot], tuple[Callable[..., PlotArea], Callable[..., str]]] = {
    Ranking: (draw_ranking, describe_ranking),
    LinePlot: (draw_lines, describe_lines),
    Histogram: (draw_histogram, describe_histogram),
    Heat: (draw_heat, describe_heat),
}


def draw(plot: Plot, width: float) -> PlotArea:
    return _KINDS[type(plot)][0](plot, width)


def describe(plot: Plot) -> str:
    return _KINDS[type(plot)][1](plot)


def inline_svg(plot: Plot, width: float, unique: str) -> str:
    """`unique` keeps the ids of one plot apart from those of the others on its page."""
    with styled({"svg.hashsalt": unique}):
        draw(plot, width).figure.savefig(text := io.StringIO(), format="svg", facecolor="none", dpi=144)
    svg = text.getvalue()
    box = re.findall(r'viewBox="[^"]*"', svg)[0]
    body = _NOISE.sub("", svg[svg.index(">", svg.index("<svg")) + 1 :])
    body = re.sub(r"font-family: [^;\"<]*(; )?(?=[^<>]*>)", "", body)
    return re.sub(r"\s*\n\s*", " ", f'<svg {box} aria-hidden="true">{body}')


def titled_figure(plot: Plot, title: str) -> Figure:
    """A plot on its own, where no page gives it a heading."""
    with styled({}):
        sheet = draw(plot, WIDE if plot.wide else 1.3 * NARROW)
        figure, title = sheet.figure, wrapped(title, 0.8 * sheet.width)
        margin, head = 12, 22 + 18 * lines_in(title)
        width, height = sheet.width + 2 * margin, sheet.height + head + margin

        def moved(x: float, y: float) -> tuple[float, float]:
            return (x * sheet.width + margin) / width, (y * sheet.height + margin) / height

        for axes in figure.axes:
            box = axes.get_position()
            (left, bottom), (right, top) = moved(box.x0, box.y0), moved(box.x1, box.y1)
            axes.set_position((left, bottom, right - left, top - bottom))
        for text in figure.texts:
            text.set_position(moved(*text.get_position()))
        figure.set_size_inches(width / 72, height / 72)
        figure.suptitle(title, x=margin / width, y=1 - margin / height, ha="left", size=14, weight="bold")
    return figure
