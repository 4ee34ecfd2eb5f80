"""Simple shapes, for a game to draw itself in a report's replay viewer."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

Points = Iterable[tuple[float, float]]


class Canvas:
    """x grows rightward and y downward. Colours are CSS names or `#rrggbb`; an empty one is left bare."""

    def __init__(self) -> None:
        self.width, self.height = 100.0, 100.0
        self.shapes: list[list[Any]] = []

    def size(self, width: float, height: float) -> None:
        self.width, self.height = _short(width), _short(height)

    def rect(self, x: float, y: float, width: float, height: float, fill: str = "", stroke: str = "") -> None:
        self.shapes.append(["rect", *map(_short, (x, y, width, height)), str(fill), str(stroke)])

    def circle(self, x: float, y: float, radius: float, fill: str = "", stroke: str = "") -> None:
        self.shapes.append(["circle", *map(_short, (x, y, radius)), str(fill), str(stroke)])

    def polygon(self, points: Points, fill: str = "", stroke: str = "") -> None:
        self.shapes.append(["polygon", _flat(points), str(fill), str(stroke)])

    def line(self, points: Points, colour: str = "black", width: float = 1) -> None:
        self.shapes.append(["line", _flat(points), str(colour), _short(width)])

    def text(
        self,
        x: float,
        y: float,
        text: object,
        size: float = 12,
        colour: str = "black",
        anchor: str = "middle",
    ) -> None:
        """Text whose baseline is at `y`, and whose `start`, `middle` or `end` is at `x`."""
        self.shapes.append(["text", _short(x), _short(y), str(text), _short(size), str(colour), str(anchor)])


def _short(number: float) -> float:
    return number if type(number) is int else _rounded(float(number))


@lru_cache(maxsize=4096)  # Picture after picture uses the same few.
def _rounded(number: float) -> float:
    rounded = round(number, 2)
    return int(rounded) if rounded.is_integer() else rounded


def _flat(points: Points) -> list[float]:
    return [_rounded(each) if type(each) is float else _short(each) for point in points for each in point]
