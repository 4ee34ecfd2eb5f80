"""Estimates one under another, each with its name, its interval and its figure in words."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sim.results.plots import Ranking

from . import sheet as style
from .rows import GAP, TRACK, Layout
from .sheet import LINE, PlotArea, graduate, lines_in, text_width, wrapped

# A colour is never the only cue: each has its own marker, and a row's words say the same.
TONES = {
    "": (style.BLUE, "o"),
    "broken": (style.RED, "D"),
    "warning": (style.RED, "D"),
    "unsure": (style.AMBER, "s"),
    "fine": (style.GREEN, "o"),
    "quiet": ("#8b95a5", "o"),
}
MOST_DESCRIBED = 12


def describe_ranking(plot: Ranking) -> str:
    told = [
        f"{row.heading} {row.label}: {row.figure}".strip().replace("\n", ", ")
        for row in plot.rows[:MOST_DESCRIBED]
    ]
    more = "; and more" if len(plot.rows) > MOST_DESCRIBED else ""
    return f"{plot.axis}. {'; '.join(told)}{more}."


def draw_ranking(plot: Ranking, width: float) -> PlotArea:
    layout = Layout(plot.rows, width, top=4 + (LINE + 3) * bool(plot.line or plot.band))
    left, right, bottom = layout.left, layout.right, layout.bottom
    axis = wrapped(plot.axis, width - 2 * GAP)
    sheet = PlotArea(width, bottom + 28 + LINE * lines_in(axis))
    axes = sheet.axes(left, layout.top, right, bottom)
    axes.set(ylim=(bottom, layout.top), yticks=[])
    _scale(plot, axes, right - left)
    _marks(plot, axes, layout.middles, 5 if layout.stacked else 8 if len(plot.rows) > 5 else 10)
    _references(plot, sheet, axes, left, right)
    if layout.stacked:
        _keep_to_tracks(axes, layout)
    for y in layout.breaks:
        axes.plot([-left / (right - left), (width - left) / (right - left)], [y, y], **_rule(axes))
    for x, y, text, look in layout.texts:
        sheet.write(x, y, text, **look)
    centre = min(max((left + right) / 2, text_width(axis) / 2), width - text_width(axis) / 2)
    sheet.write(centre, bottom + 24, axis, ha="center", va="top", color=style.GREY)
    return sheet


def _scale(plot: Ranking, axes: Axes, room: float) -> None:
    marks = [part for row in plot.rows for part in row.estimate]
    marks += [*(plot.line or ())[:1], *(plot.band or ())[:2], *([0] if plot.bars else [])]
    finite = [mark for mark in marks if math.isfinite(mark)] or [0]
    low, high = min(finite), max(finite)
    if plot.logarithmic:
        high = max(3, high * 1.3)
        axes.set_xscale("symlog", linthresh=1, linscale=0.8)
        steps = (1, 2, 5) if high < 40 else (1,)
        ticks = [0, *(step * 10**power for power in range(12) for step in steps)]
        axes.set_xticks(ticks, [f"{tick:,}×" if tick else "0" for tick in ticks])
        axes.minorticks_off()
        axes.set_xlim(-0.06, high)
    else:
        margin = (high - low) * 0.05 or abs(high) * 0.1 or 0.01
        axes.set_xlim(low if plot.bars and low == 0 else low - margin, high + margin)
        longest = max(text_width(style.tick_text(float(f"{end:.2g}"), plot.unit)) for end in (low, high))
        graduate(axes.xaxis, plot.unit, int(min(8, max(2, room // max(45, longest + 16)))))
    axes.grid(axis="x")


def _marks(plot: Ranking, axes: Axes, middles: Sequence[float], half: float) -> None:
    least, most = axes.get_xlim()
    for tone in dict.fromkeys(row.tone for row in plot.rows):
        colour, marker = TONES[tone]
        chosen = [(*row.estimate, y) for row, y in zip(plot.rows, middles, strict=True) if row.tone == tone]
        values, lows, highs, ys = zip(*chosen, strict=True)
        lows, highs = tuple(max(low, least) for low in lows), tuple(min(high, most) for high in highs)
        ink = style.INK if plot.bars else colour
        axes.hlines(ys, lows, highs, color=ink, linewidth=1.3 if plot.bars else 2, zorder=4)
        if plot.bars:
            axes.barh(ys, values, 2 * half, color=colour, alpha=0.8)
            axes.plot(lows + highs, ys + ys, "|", color=ink, markersize=7, zorder=4)
        else:
            axes.plot(values, ys, marker, color=colour, markersize=7, zorder=5, clip_on=False)


def _references(plot: Ranking, sheet: PlotArea, axes: Axes, left: float, right: float) -> None:
    place, name = 0.0, ""
    if plot.line:
        place, name = plot.line
        axes.axvline(place, color=style.INK, linewidth=1, linestyle=(0, (4, 3)), zorder=3)
    if plot.band:
        least, most = axes.get_xlim()
        low, high, name = max(plot.band[0], least), min(plot.band[1], most), plot.band[2]
        axes.axvspan(low, high, color="#d3e8de", linewidth=0, zorder=0)
        place = (low + high) / 2
    share = (axes.transData + axes.transAxes.inverted()).transform((place, 0))[0]
    reach = text_width(name) / 2
    x = min(max(left + share * (right - left), reach), sheet.width - reach)
    sheet.write(x, 11, name, ha="center", color=style.GREY, size=style.SIZE - 1)


def _keep_to_tracks(axes: Axes, layout: Layout) -> None:
    """Blank the grid and the references between the marks, where the words go."""
    axes.set_facecolor(style.FAINT)
    axes.grid(axis="x", color="white")
    edges = [layout.top - 1, *(middle + side for middle in layout.middles for side in (-TRACK, TRACK))]
    tops, bottoms = np.array([*edges, layout.bottom - 0.5]).reshape(-1, 2).T
    frame = axes.get_yaxis_transform()
    axes.barh(tops, 1, bottoms - tops, align="edge", color="white", transform=frame, zorder=3.5)


def _rule(axes: Axes) -> dict[str, Any]:
    frame = axes.get_yaxis_transform()
    return {"transform": frame, "color": style.RULE, "linewidth": 0.8, "clip_on": False, "zorder": 4}
