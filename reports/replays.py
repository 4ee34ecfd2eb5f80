"""Recorded games, packed small for the page's viewer.

Each distinct shape is written once, and a frame lists the shapes that it shows. Whatever a game file drew is
treated as data: numbers, colours and text are each checked here, and nothing else gets through.
"""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from markupsafe import Markup, escape

from sim.results.frames import numbered, worth_keeping

BUDGET = 1_000_000  # Bytes, for all the games of one result.
# For those of all the parts of a review, whose page must stay small enough to send.
REVIEW_BUDGET = 2_000_000
REPLAY_BUDGET = 4_000_000  # For the page of `replay`, which is there to show every move.
LONGEST_TEXT, LONGEST_LINE, MOST_LINES = 20_000, 2_000, 200
FEWEST_FRAMES = 3  # The first, the last, and where two readings part.
_COLOUR = re.compile(r"#[0-9a-fA-F]{3,8}|[a-zA-Z]{1,25}|(rgb|hsl)a?\([0-9.,%/ ]{1,40}\)")


@dataclass(frozen=True)
class Viewer:
    tabs: list[dict[str, Any]]  # As the page's script reads them.
    shapes: list[Markup]
    rows: list[list[str]]  # Each distinct row of a table of fields. A view lists those that it shows.

    @property
    def size(self) -> int:
        text = json.dumps([self.tabs, self.rows], separators=(",", ":"), ensure_ascii=False)
        # In a page, each of these becomes an escape of six bytes.
        return len((text + "".join(self.shapes)).encode(errors="replace")) + 5 * sum(map(text.count, "<>&'"))

    def opening(self, tab: Mapping[str, Any], game: Mapping[str, Any]) -> dict[str, Any]:
        """The frame that is shown first."""
        return [frame for frame in game["frames"] if frame["number"] <= (tab["parts_at"] or 0)][-1]

    def shapes_of(self, picture: Sequence[Any]) -> Markup:
        runs = zip(picture[2::2], picture[3::2], strict=True)
        return Markup().join(shape for start, count in runs for shape in self.shapes[start : start + count])


def fair_budget(sizes: Sequence[int], total: int) -> int:
    """The most that each viewer may take, for all to fit in `total`. Small ones leave more for the rest."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - done)):
            return share
        total -= size
    return BUDGET


def viewer_of(replays: Sequence[Mapping[str, Any]], budget: int = BUDGET) -> Viewer:
    """Games too large for the budget lose some moves, and then, if that is not enough, their pictures."""
    longest = max(len(replay["frames"]) for replay in replays)
    for pictures in (True, False):
        most = longest
        while (viewer := _packed(replays, most, pictures)).size > budget and most > FEWEST_FRAMES:
            most = max(FEWEST_FRAMES, int(most * min(0.8, budget / viewer.size)))
        if viewer.size <= budget:
            break
    return viewer


def _packed(replays: Sequence[Mapping[str, Any]], most: int, pictures: bool) -> Viewer:
    known: dict[str, int] = {}  # A shape's number, by its repr, which is quicker to make than its markup.
    shapes: list[Markup] = []
    rows: dict[tuple[str, ...], int] = {}  # A row's number, by its cells.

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

    def view_of(step: Mapping[str, Any], labels: Collection[str]) -> dict[str, Any]:
        picture = pack(step["picture"]) if pictures and step["picture"] else None
        view = {
            "told": [str(line)[:LONGEST_LINE] for line in step.get("told", ())[:MOST_LINES]],
            "text": "" if picture and "caption" not in step else str(step["text"])[:LONGEST_TEXT],
            "picture": picture,
        }
        shown = [row for row in step.get("rows", ())[:MOST_LINES] if row[0] in labels]
        cells = (tuple(str(cell)[:LONGEST_LINE] for cell in row) for row in shown)
        return view | ({"rows": [rows.setdefault(row, len(rows)) for row in cells]} if shown else {})

    tabs: list[dict[str, Any]] = []
    for replay in replays:
        frames, skipped = _trimmed(replay, most)
        steps = [[*frame.get("steps", ()), frame] for frame in frames]
        # A row that is empty all through the game is left out. Any other keeps its place in every frame.
        labels = {
            row[0] for stages in steps for step in stages for row in step.get("rows", ()) if any(row[1:])
        }
        game = {
            "reading": f"With {replay['reading']}" if "reading" in replay else "",
            "ending": replay["ending"],
            "turns": replay["turns"],
            "skipped": skipped,
            "marks_itself": any(step.get("marked") for stages in steps for step in stages),
            "frames": [
                {name: int(frame[name]) for name in ("number", "turn", "skipped")}
                | {"caption": str(frame["caption"])[:LONGEST_LINE]}
                | {"views": [view_of(step, labels) for step in stages]}
                | _scores_and_events(frame)
                for frame, stages in zip(frames, steps, strict=True)
            ],
        }
        if "beside" in replay and tabs:
            games = [*tabs[-1]["games"], game]
            _pair_by_turn(games, tabs[-1]["parts_at"])
            ending = " ".join(f"{side['reading']}: {side['ending']}" for side in games)
            tabs[-1] |= {"games": games, "command": replay["beside"], "ending": ending}
        else:
            about = {name: replay[name] for name in ("title", "command", "ending")}
            tabs.append(
                {**about, "seats": _seats(replay), "parts_at": replay.get("parts_at"), "games": [game]}
            )
    return Viewer(tabs, shapes, list(map(list, rows)))


def _scores_and_events(frame: Mapping[str, Any]) -> dict[str, Any]:
    scores = (
        f"seat\xa0{seat}:\xa0{float(score):,.6g}" for seat, score in enumerate(frame.get("scores", ()), 1)
    )
    more = {"scores": " · ".join(scores), "events": list(map(str, frame.get("events", ())))}
    return {name: value for name, value in more.items() if value}


def _pair_by_turn(games: Sequence[Mapping[str, Any]], parting: int | None) -> None:
    """After two games part, a turn may take more moves in one. Number them so that turns keep in step."""
    if parting is None:
        return
    placed = []
    for game in games:
        later = (frame for frame in game["frames"] if frame["number"] > parting)
        for turn, frames in groupby(later, lambda frame: frame["turn"]):
            placed += [((turn, place), frame) for place, frame in enumerate(frames)]
    numbers = {key: number for number, key in enumerate(sorted({key for key, _ in placed}), parting + 1)}
    for key, frame in placed:
        frame["number"] = numbers[key]


def _trimmed(replay: Mapping[str, Any], most: int) -> tuple[list[dict[str, Any]], int]:
    """At most so many frames, each with its number and the moves `skipped` before it; and all those moves."""
    frames = numbered(replay["frames"], int(replay["skipped"]))
    turn_ends = {frame["turn"]: frame["number"] for frame in frames}.values()
    kept = worth_keeping([frame["number"] for frame in frames], most, replay.get("parts_at"), turn_ends)
    shown, waiting = [], 0
    for frame in frames:
        waiting += int(frame.get("skipped", 0))
        if frame["number"] in kept:
            shown.append({**frame, "skipped": waiting})
            waiting = 0
        elif not frame.get("opens"):
            waiting += 1
    return shown, sum(frame["skipped"] for frame in shown)


def _seats(replay: Mapping[str, Any]) -> str:
    if len(set(replay["players"])) == 1:
        return f"Every seat: {replay['players'][0]}"
    return "S" + ", ".join(f"seat {seat}: {name}" for seat, name in enumerate(replay["players"], 1))[1:]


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
