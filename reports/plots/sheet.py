"""The sheet that every plot is drawn on: its style, and its measures in pixels.

Plots place their own axes. That is several times quicker than a layout engine, and lets a plot grow
to fit its labels.
"""

import re
import textwrap
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

NARROW, WIDE = 400, 840  # A narrow plot is legible on a phone, and a wide screen shows two abreast.
SIZE, LINE = 12, 15  # Of text.
INK, GREY, FAINT, RULE = "#1c2430", "#566070", "#eef1f5", "#d5dae2"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, AMBER, PINK, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
STYLE: dict[str, Any] = {
    "font.size": SIZE,
    "text.color": INK,
    "text.parse_math": False,  # A name with $...$ in it is not mathematics.
    "svg.fonttype": "none",  # Text stays text, so the reader's browser can draw any alphabet.
    "axes.edgecolor": GREY,
    "axes.labelcolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.facecolor": "none",
    "grid.color": "#e4e8ee",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelsize": SIZE - 1,
    "ytick.labelsize": SIZE - 1,
    "ytick.major.size": 0,
}


class PlotArea:
    """A figure that is measured in pixels from its top left corner."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.figure = Figure(figsize=(width / 72, height / 72))

    def axes(self, left: float, top: float, right: float, bottom: float) -> Axes:
        width, height = self.width, self.height
        box = (left / width, 1 - bottom / height, (right - left) / width, (bottom - top) / height)
        return self.figure.add_axes(box)

    def write(self, x: float, y: float, text: str, **style: Any) -> None:
        """Text whose middle is at the height `y`."""
        if text:
            self.figure.text(x / self.width, 1 - y / self.height, text, **{"va": "center", **style})


def graduate(axis: Axis, unit: str, ticks: int = 5) -> None:
    """Ticks for a `share`, a `change` in one, a change in `per cent`, a `whole` number or any other."""
    whole = unit == "whole"
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=2 - whole))
    axis.set_major_formatter(FuncFormatter(lambda value, _: tick_text(value, unit)))


def tick_text(value: float, unit: str) -> str:
    scaled = round(value * (100 if unit in ("share", "change", "per cent") else 1), 10) + 0
    sign = "+" if unit in ("change", "per cent") and scaled > 0 else ""
    return f"{sign}{scaled:z,.8f}".rstrip("0").rstrip(".") + ("%" if unit in ("share", "per cent") else "")


def text_width(text: str) -> float:
    """In DejaVu Sans, which is wider than the fonts that browsers use, so what fits here fits there."""
    return SIZE * max(sum(map(_advance, line)) for line in text.split("\n"))


def wrapped(text: str, width: float, most_lines: int = 6) -> str:
    if "\n" in text:
        return "\n".join(wrapped(line, width, most_lines) for line in text.split("\n")[:most_lines])
    text = re.sub(r"`([^`]+)`", r"“\1”", " ".join(text.split()))  # A chart has no type for code.
    letters = len(text)
    lines = [text]
    while letters > 3 and (widest := max(map(text_width, lines))) > width:
        letters = max(3, min(letters - 1, int(letters * width / widest) + 2))
        lines = textwrap.wrap(text, letters)
        if lines[most_lines:]:  # textwrap's own limit would drop the whole of a long name.
            lines[most_lines - 1 :] = [f"{lines[most_lines - 1][:-1]}…"]
    return "\n".join(lines)


def lines_in(text: str) -> int:
    return text.count("\n") + 1 if text else 0


@cache
def _advance(letter: str) -> float:
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    if unicodedata.east_asian_width(letter) == "W" or not font.get_char_index(ord(letter)):
        return 1.2
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100


@contextmanager
def styled(more: dict[str, Any]) -> Iterator[None]:
    with matplotlib.style.context(["default", STYLE | more]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield
