"""Laying out the rows of a ranking, whatever the length of their words."""

from collections.abc import Sequence

from sim.results.plots import RankingRow

from . import sheet as style
from .sheet import LINE, lines_in, text_width, wrapped

GAP = 10
TRACK = 7  # Half the height of the strip that holds a mark, under its words.


class Layout:
    """Where the words and marks go. Words stand beside their marks if they fit, and otherwise over them."""

    def __init__(self, rows: Sequence[RankingRow], width: float, top: float) -> None:
        self.width, self.top, self.bottom = width, top, top
        self.texts: list[tuple[float, float, str, dict[str, str]]] = []
        self.middles: list[float] = []
        self.breaks: list[float] = []  # Between groups of rows.
        narrow = width < style.WIDE
        names = [wrapped(row.label, (0.33 if narrow else 0.42) * width) for row in rows]
        spare = 0.6 * width - max(map(text_width, names))
        figures = [wrapped(row.figure, min(spare, 0.4 * width) if narrow else 0.24 * width) for row in rows]
        crowded = max(map(lines_in, names + figures)) > 2 or any(row.note for row in rows)
        self.stacked = narrow and (crowded or any(map(_has_broken_word, rows, names)))
        if self.stacked:
            self.left, self.right = GAP + 4.0, width - GAP - 8
        else:
            headings = (min(1.15 * text_width(row.note or row.heading), 0.38 * width) for row in rows)
            self.left = max(*map(text_width, names), *headings) + GAP + 4
            self.right = width - max(map(text_width, figures)) - GAP
        pitch = min(42, max(26, 170 // len(rows))) if narrow and not any(row.heading for row in rows) else 26
        for row, name, figure in zip(rows, names, figures, strict=True):
            if row.heading:
                self._head(row)
            if self.stacked:
                self._over(row)
            else:
                self.middles.append(self._abreast(name, figure, pitch))
        self.bottom += 4

    def _head(self, row: RankingRow) -> None:
        if self.middles:
            self.breaks.append(self.bottom + 6)
            self.bottom += 8
        self.bottom += 6
        room = self.width - 2 if self.stacked else self.left - GAP
        self._paragraph(wrapped(row.heading, 0.88 * room), weight="bold")
        self._paragraph(wrapped(row.note, room), color=style.GREY)

    def _paragraph(self, text: str, **look: str) -> None:
        self.texts.append((1, self.bottom + LINE * lines_in(text) / 2, text, look))
        self.bottom += LINE * lines_in(text)

    def _over(self, row: RankingRow) -> None:
        figure = wrapped(row.figure, 0.5 * self.width)
        self._abreast(wrapped(row.label, self.width - text_width(figure) - 2 * GAP), figure, 0)
        self.middles.append(self.bottom + TRACK - 2)
        self.bottom += 2 * TRACK + 2

    def _abreast(self, name: str, figure: str, pitch: float) -> float:
        """Add a name on the left and a figure on the right, and give the height of their middles."""
        height = max(pitch, LINE * max(lines_in(name), lines_in(figure)) + 8)
        middle, self.bottom = self.bottom + height / 2, self.bottom + height
        self.texts += [(1, middle, name, {}), (self.width - 1, middle, figure, {"ha": "right"})]
        return middle


def _has_broken_word(row: RankingRow, name: str) -> bool:
    return len(name.split()) > len(row.label.split())
