"""Recorded games, packed small for the page's viewer.

Each distinct shape is written once, and a frame lists the shapes that it shows. Whatever a game file drew is
treated as data: numbers, colours and text are each checked here, and nothing else gets through.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup, escape

BUDGET = 1_000_000  # Bytes, for all the games of one result.
LONGEST_TEXT = 20_000
_COLOUR = re.compile(r"#[0-9a-fA-F]{3,8}|[a-zA-Z]{1,25}|(rgb|hsl)a?\([0-9.,%/ ]{1,40}\)")


@dataclass(frozen=True)
class Viewer:
    games: list[dict[str, Any]]  # As the page's script reads them.
    shapes: list[Markup]

    @property
    def size(self) -> int:
        text = json.dumps(self.games, separators=(",", ":"), ensure_ascii=False)
        # In a page, each of these becomes an escape of six bytes.
        return len((text + "".join(self.shapes)).encode(errors="replace")) + 5 * sum(map(text.count, "<>&'"))

    def shapes_of(self, picture: Sequence[Any]) -> Markup:
        runs = zip(picture[2::2], picture[3::2], strict=True)
        return Markup().join(shape for start, count in runs for shape in self.shapes[start : start + count])


def viewer_of(replays: Sequence[Mapping[str, Any]]) -> Viewer:
    """Games too large for the budget lose their middles, and then, if that is not enough, their pictures."""
    longest = max(len(replay["frames"]) for replay in replays)
    for pictures in (True, False):
        most = longest
        while (viewer := _packed(replays, most, pictures)).size > BUDGET and most > 2:
            most = max(2, int(most * min(0.8, BUDGET / viewer.size)))
        if viewer.size <= BUDGET:
            break
    return viewer


def _packed(replays: Sequence[Mapping[str, Any]], most: int, pictures: bool) -> Viewer:
    known: dict[str, int] = {}  # A shape's number, by its repr, which is quicker to make than its markup.
    shapes: list[Markup] = []

    def pack(picture: Mapping[str, Any]) -> list[float]:
        """The width and height, then runs of shapes as a first number and a count."""
        runs: list[int] = []
        for shape in picture["shapes"]:
            number = known.setdefault(repr(shape), len(shapes))
            if number == len(shapes):
                shapes.append(Markup(_markup(shape)))
            if runs and runs[-2] + runs[-1] == number:
                runs[-1] += 1
            else:
                runs += [number, 1]
        return [_extent(picture["width"]), _extent(picture["height"]), *runs]

    games = []
    for replay in replays:
        frames, skipped = list(replay["frames"]), int(replay["skipped"])
        if len(frames) > most:
            skipped += len(frames) - most
            frames[most - most // 2 : -(most // 2)] = []
        packed = [
            {
                "turn": int(frame["turn"]),
                "caption": str(frame["caption"])[: LONGEST_TEXT // 10],
                "text": str(frame["text"])[:LONGEST_TEXT],
                "picture": pack(frame["picture"]) if pictures and frame["picture"] else None,
            }
            for frame in frames
        ]
        about = {name: replay[name] for name in ("title", "index", "command", "ending", "turns")}
        seats = ", ".join(f"seat {seat}: {name}" for seat, name in enumerate(replay["players"], 1))
        if len(set(replay["players"])) == 1:
            seats = f"every seat: {replay['players'][0]}"
        games.append({**about, "seats": seats[:1].upper() + seats[1:], "skipped": skipped, "frames": packed})
    return Viewer(games, shapes)


def _markup(shape: Any) -> str:
    """A shape as SVG. One that makes no sense is left out, rather than costing the whole page."""
    try:
        match shape:
            case ["rect", x, y, width, height, fill, stroke]:
                box = _numbers(
                    x=min(x, x + width), y=min(y, y + height), width=abs(width), height=abs(height)
                )
                return f"<rect{box}{_paint(fill, stroke)}/>"
            case ["circle", x, y, radius, fill, stroke]:
                return f"<circle{_numbers(cx=x, cy=y, r=abs(radius))}{_paint(fill, stroke)}/>"
            case ["polygon", points, fill, stroke]:
                return f'<polygon points="{_points(points)}"{_paint(fill, stroke)}/>'
            case ["line", points, colour, width]:
                pen = f'stroke-width="{_number(abs(width))}"{_paint("", colour)}'
                return f'<polyline points="{_points(points)}" {pen}/>'
            case ["text", x, y, text, size, colour, "start" | "middle" | "end" as anchor]:
                font = f'font-size="{_number(abs(size))}" text-anchor="{anchor}"{_paint(colour, "")}'
                return f"<text{_numbers(x=x, y=y)} {font}>{escape(str(text))}</text>"
    except (TypeError, ValueError, OverflowError):
        pass
    return "<g/>"


def _numbers(**attributes: float) -> str:
    return "".join(f' {name}="{_number(value)}"' for name, value in attributes.items())


def _number(value: float) -> str:
    if not abs(value) < 1e9:
        raise ValueError(value)
    return f"{value:g}"


def _points(flat: Sequence[float]) -> str:
    return " ".join(map(_number, flat[: len(flat) // 2 * 2]))


def _extent(value: Any) -> float:
    return value if isinstance(value, int | float) and math.isfinite(value) and 0 < value < 1e9 else 100


def _paint(fill: str, stroke: str) -> str:
    """Anything but a plain colour is grey: `url(...)` would have the page fetch something."""
    return "".join(
        f' {name}="{colour if _COLOUR.fullmatch(colour) else "grey"}"'
        for name, colour in (("fill", fill), ("stroke", stroke))
        if colour
    )
