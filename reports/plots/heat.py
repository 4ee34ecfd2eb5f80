"""Heat maps: one, or several that share a scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize

from sim.results.plots import Heat

from . import sheet as style
from .sheet import LINE, NARROW, PlotArea, graduate, lines_in, text_width, tick_text, wrapped

# Darker is more, so this reads in grey too. The two-sided one relies on the figures in its cells for that.
RISING = LinearSegmentedColormap.from_list("rising", ["#f1f6fb", "#6bb0da", "#08406e"])
TWO_SIDED = LinearSegmentedColormap.from_list("two-sided", ["#e08a45", "#f7f7f7", "#2f86bd"])
MOST_SHAPES = 600  # More cells than this are one bitmap.
KEY_HEIGHT = 62


def describe_heat(plot: Heat) -> str:
    cells = [
        (value, f"{words} at {plot.down} {row}, {plot.across} {column} {title}".strip())
        for title, panel in plot.panels.items()
        for (row, column), (value, words) in panel.items()
    ]
    return f"{plot.key}, as a heat map. Lowest: {min(cells)[1]}. Highest: {max(cells)[1]}."


def draw_heat(plot: Heat, width: float) -> PlotArea:
    abreast = 1 if width < 2 * NARROW else 2 if len(plot.columns) > 4 or len(plot.panels) in (2, 4) else 3
    abreast = min(abreast, len(plot.panels))
    room = width / abreast - 16 * (abreast > 1)
    rows = [wrapped(row, 0.3 * room, 2) for row in plot.rows]
    left = max(map(text_width, rows)) + 8
    cell_width = (room - left - 2) / len(plot.columns)
    cell_height = max(min(36, 300 / len(rows)), 2 * LINE * any("\n" in row for row in rows))
    columns, slanted = _column_labels(plot, cell_width)
    feet = max(map(text_width, columns)) if slanted else LINE * max(map(lines_in, columns))
    titles = [wrapped(title, 0.88 * room, 3) for title in plot.panels]
    head = LINE * max(map(lines_in, titles)) + LINE + 8
    body = cell_height * len(rows)
    pitch = head + body + feet + LINE + 20
    height = pitch * -(-len(titles) // abreast)
    sheet, colours = PlotArea(width, height + KEY_HEIGHT), _colours(plot)
    for place, (title, cells) in enumerate(zip(titles, plot.panels.values(), strict=True)):
        x, y = width / abreast * (place % abreast), pitch * (place // abreast)
        sheet.write(x + 1, y + 2, title, va="top", weight="bold")
        sheet.write(x + 1, y + head - 11, wrapped(plot.down, room, 1), color=style.GREY)
        axes = sheet.axes(x + left, y + head, x + room - 2, y + head + body)
        grid = [[cells.get((row, column), (np.nan,))[0] for column in plot.columns] for row in plot.rows]
        many = len(rows) * len(columns) > MOST_SHAPES
        edges: dict[str, Any] = {"rasterized": True} if many else {"edgecolors": "white", "linewidth": 1}
        mesh = axes.pcolormesh(np.array(grid), **colours, **edges)
        axes.invert_yaxis()
        axes.spines["bottom"].set_visible(False)
        axes.tick_params(length=0, labelcolor=style.INK)
        need = LINE if slanted else max(map(text_width, columns)) + 4
        axes.set_xticks(*_thinned(columns, need / cell_width), rotation=90 * slanted)
        axes.set_yticks(*_thinned(rows, LINE / cell_height))
        across = wrapped(plot.across, room - left, 1)
        sheet.write(x + (left + room) / 2, y + head + body + feet + 14, across, ha="center", color=style.GREY)
        widest = max((text_width(words) for _, words in cells.values()), default=0)
        if cell_height >= LINE and 0.75 * widest + 3 <= cell_width:
            size = min(style.SIZE, style.SIZE * (cell_width - 3) / (widest or 1))
            for (row, column), (value, words) in cells.items():
                dark = np.dot(mesh.to_rgba(np.array(value))[:3], (0.3, 0.59, 0.11)) < 0.5
                at = plot.columns.index(column) + 0.5, plot.rows.index(row) + 0.5
                axes.text(
                    *at, words, ha="center", va="center", size=size, color="white" if dark else style.INK
                )
    _draw_key(plot, sheet, colours, height)
    return sheet


def _column_labels(plot: Heat, cell_width: float) -> tuple[list[str], bool]:
    """The labels, and whether they must stand on end. Numbers are thinned out instead."""
    widest_word = max(text_width(word) for label in plot.columns for word in label.split() or [""])
    if all(label.lstrip("-").replace(".", "").isdigit() for label in plot.columns):
        return list(plot.columns), False
    if widest_word + 4 <= cell_width:
        return [wrapped(label, cell_width - 4, 3) for label in plot.columns], False
    return [wrapped(label, 130, 2 if cell_width > 2 * LINE else 1) for label in plot.columns], True


def _colours(plot: Heat) -> dict[str, Any]:
    values = [value for cells in plot.panels.values() for value, _ in cells.values()]
    low, high = min(values), max(values)
    if plot.centre is not None:
        reach = max(abs(low - plot.centre), abs(high - plot.centre), 0.05 if plot.unit == "share" else 1e-9)
        return {"norm": Normalize(plot.centre - reach, plot.centre + reach), "cmap": TWO_SIDED}
    return {"norm": Normalize(low, high if high > low else low + (abs(low) / 10 or 0.01)), "cmap": RISING}


def _draw_key(plot: Heat, sheet: PlotArea, colours: dict[str, Any], top: float) -> None:
    middle = sheet.width / 2
    sheet.write(middle, top + 10, wrapped(plot.key, sheet.width, 1), ha="center", color=style.GREY)
    axes = sheet.axes(middle - 120, top + 22, middle + 120, top + 32)
    steps = np.linspace(colours["norm"].vmin, colours["norm"].vmax, 13)
    axes.pcolormesh(steps, [0, 1], [(steps[1:] + steps[:-1]) / 2], **colours)
    axes.set_yticks([])
    axes.spines["bottom"].set_visible(False)
    graduate(axes.xaxis, plot.unit, 4 if len(tick_text(float(f"{steps[-1]:.3g}"), plot.unit)) < 7 else 2)


def _thinned(labels: Sequence[str], cells_needed: float) -> tuple[list[float], Sequence[str]]:
    """The places and texts of as many labels as fit."""
    every = max(1, int(np.ceil(cells_needed)))
    return [place + 0.5 for place in range(0, len(labels), every)], labels[::every]
