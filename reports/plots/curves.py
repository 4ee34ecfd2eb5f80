"""Plots along a numbered axis: lines with bands, and histograms."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from sim.results.estimate import Estimate
from sim.results.plots import Histogram, LinePlot

from . import sheet as style
from .sheet import LINE, PlotArea, graduate, lines_in, text_width, tick_text, wrapped

COLOURS = (style.BLUE, style.RED, style.GREEN, style.PINK, style.AMBER, style.SKY)
MARKERS = "osD^vPX"
HEIGHT = 170  # Of the axes.
MOST_MARKED = 25  # Points on a line.


def describe_lines(plot: LinePlot) -> str:
    def point(x: float, estimate: Estimate) -> str:
        return f"{tick_text(float(f'{estimate.value:.3g}'), plot.unit)} at {tick_text(x, plot.across_unit)}"

    told = (f"{name} from {point(*line[0])} to {point(*line[-1])}" for name, line in plot.lines.items())
    return f"{plot.up or 'A line'} against {plot.across}: {'; '.join(text.strip() for text in told)}."


def draw_lines(plot: LinePlot, width: float) -> PlotArea:
    names = [wrapped(name, width / 4, 1) for name in plot.lines]
    right = width - max(14, max(map(text_width, names)) + 10)
    everything = np.array([estimate for line in plot.lines.values() for _, estimate in line])
    sheet, axes = _frame(width, right, plot.across, plot.up, np.nanmax(abs(everything)), plot.unit)
    for place, points in enumerate(plot.lines.values()):
        xs, (values, lows, highs) = [x for x, _ in points], np.array([estimate for _, estimate in points]).T
        colour, marker = COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)]
        axes.fill_between(xs, lows, highs, color=colour, alpha=0.2, linewidth=0)
        every = 1 if len(xs) <= MOST_MARKED else len(xs) // 8
        axes.plot(xs, values, color=colour, marker=marker, markersize=4.5, markevery=every, linewidth=1.8)
    if plot.line:
        axes.axhline(plot.line[0], color=style.INK, linewidth=1, linestyle=(0, (4, 3)))
    if plot.limits:
        axes.set_ylim(plot.limits)
    elif axes.get_ylim()[0] < 0 <= np.nanmin(everything):
        axes.set_ylim(bottom=0)
    graduate(axes.xaxis, plot.across_unit)
    _name_ends(plot, axes, names)
    if plot.line:
        _name_level(plot, axes, *plot.line)
    return sheet


def _name_level(plot: LinePlot, axes: Axes, level: float, name: str) -> None:
    """On the side that the lines' last stretches leave free, but never below the axis."""
    last = [
        estimate.value for points in plot.lines.values() for _, estimate in points[len(points) * 2 // 3 :]
    ]
    low, high = axes.get_ylim()
    above = level - min(last) > max(last) - level or level - low < 0.1 * (high - low)
    _caption(axes, name, (1, level), axes.get_yaxis_transform(), (-2, 4 if above else -12), "right")


def _name_ends(plot: LinePlot, axes: Axes, names: Sequence[str]) -> None:
    """Each line is named at its end, clear of its neighbours, so that none is known by colour alone."""
    low, high = axes.get_ylim()
    ends = sorted(
        ((points[-1][1].value - low) / (high - low), place)
        for place, points in enumerate(plot.lines.values())
    )
    pitch, floor = min((LINE - 2) / HEIGHT, 1 / len(ends)), 0.0
    for rank, (height, place) in enumerate(ends):
        height = min(max(height, floor), 1 - pitch * (len(ends) - 1 - rank))
        floor = height + pitch
        colour = COLOURS[place % len(COLOURS)]
        axes.text(1.01, height, names[place], transform=axes.transAxes, va="center", color=colour)


def describe_histogram(plot: Histogram) -> str:
    peak = plot.edges[int(np.argmax(plot.shares))]
    extent = (
        f"from {plot.edges[0]:,.12g} to {plot.edges[-1] - plot.is_whole:,.12g}, with its peak at {peak:,.12g}"
    )
    return f"{plot.up}, by {plot.across.lower()}: a histogram {extent}."


def draw_histogram(plot: Histogram, width: float) -> PlotArea:
    sheet, axes = _frame(width, width - 16, plot.across, plot.up, max(plot.shares), "share")
    edges = np.array(plot.edges) - 0.5 * plot.is_whole
    axes.stairs(plot.shares, edges, fill=True, color=style.BLUE, alpha=0.8, linewidth=0)
    axes.vlines(edges[1:-1], 0, np.minimum(plot.shares[1:], plot.shares[:-1]), color="white", linewidth=0.7)
    margin = max(0.02 * (edges[-1] - edges[0]), 4 * plot.is_whole - (edges[-1] - edges[0]) / 2)
    least = edges[0] - margin if plot.edges[0] < 0 else max(-0.5 * plot.is_whole, edges[0] - margin)
    axes.set(xlim=(least, edges[-1] + margin), ylim=(0, 1.14 * max(plot.shares)))
    graduate(axes.xaxis, "whole" if plot.is_whole else "number", 7 if edges[-1] < 1000 else 5)
    if plot.line:
        place, name = plot.line
        axes.axvline(place, color=style.INK, linewidth=1, linestyle=(0, (4, 3)))
        late = place > np.mean(axes.get_xlim())
        side = ((-4, -11), "right") if late else ((4, -11), "left")
        _caption(axes, name, (place, 1), axes.get_xaxis_transform(), *side)
    return sheet


def _frame(
    width: float, right: float, across: str, up: str, largest: float, unit: str
) -> tuple[PlotArea, Axes]:
    """The name of the upright axis lies above it, where it needs no turn of the head."""
    across, up = wrapped(across, 0.8 * width), wrapped(up, width)
    top = 12 + LINE * lines_in(up)
    left = max(40, text_width(tick_text(float(f"{largest:.3g}"), unit)) + 12)
    sheet = PlotArea(width, top + HEIGHT + 28 + LINE * lines_in(across))
    axes = sheet.axes(left, top, right, top + HEIGHT)
    axes.grid(axis="y")
    graduate(axes.yaxis, unit)
    sheet.write(1, 2, up, va="top", color=style.GREY)
    sheet.write((left + right) / 2, top + HEIGHT + 24, across, ha="center", va="top", color=style.GREY)
    return sheet, axes


def _caption(
    axes: Axes, text: str, at: tuple[float, float], frame: object, shift: tuple[int, int], side: str
) -> None:
    look = {"ha": side, "color": style.GREY, "size": style.SIZE - 1}
    axes.annotate(text, at, shift, frame, "offset points", annotation_clip=False, **look)  # type: ignore[arg-type]
