"""What may change, and which changes are the simplest."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations, product

from sim.engine.experiment import Experiment
from sim.engine.rules import find_cell
from sim.errors import BadInput
from sim.studies.components.worth import rows_as_read
from sim.studies.shared.vary import Axis, player_parameter
from sim.text import names
from sim.text.values import Domain, Value

Point = tuple[int, ...]  # For each knob, the place of its value.


@dataclass(frozen=True)
class Knob:
    """One thing that may change. Numbers are in order."""

    name: str
    values: tuple[Value, ...]
    current: Value
    span: float  # The range of the numbers that were given. It is 0 for words.
    text: str

    @cached_property
    def home(self) -> int | None:
        """The place of the value that changes nothing."""
        return self.values.index(self.current) if self.current in self.values else None

    def distance(self, place: int) -> float:
        if place == self.home:
            return 0.0
        return abs(float(self.values[place]) - float(self.current)) / self.span if self.span else 1.0


def read_knobs(axes: Sequence[Axis], baseline: Experiment, may_stay: bool) -> list[Knob]:
    """If they `may_stay`, each one's current value is among those to try."""
    knobs = []
    for axis in axes:
        name, domain, current = _find(axis.name, baseline)
        values = [domain.read(value, name) for value in axis.values]
        if builtin := getattr(baseline.game.options.get(name), "builtin", None):
            values = [names.find(str(value), builtin) or value for value in values]
        numeric = domain.kind in (int, float)
        span = max(map(float, values)) - min(map(float, values)) if numeric else 0.0
        values = list(dict.fromkeys([current, *values] if may_stay else values))
        knobs.append(Knob(name, tuple(sorted(values) if numeric else values), current, span, axis.text))
    varied = [knob.name for knob in knobs]
    for name in varied:
        if varied.count(name) > 1:
            raise BadInput(f"--vary names {name} twice. Give all its values at once: --vary {name}=A,B,C")
        if "." in name and (table := name.partition(".")[0]) in varied:
            raise BadInput(f"--vary cannot both replace {table} and change its cells. Choose it with --set.")
    if all(knob.values == (knob.current,) for knob in knobs):
        raise BadInput("there is nothing to vary: --vary gives only the current values. Add others.")
    return knobs


def _find(name: str, baseline: Experiment) -> tuple[str, Domain, Value]:
    """The proper name, the domain and the current value."""
    game = baseline.game
    if names.fold(name) == "players":
        raise BadInput(
            "balance does not change the number of players. To ask for several, use --players 2,3,4."
        )
    if whose := player_parameter(name):
        number, key = whose
        if not 1 <= number <= baseline.players:
            raise BadInput(
                f"there is no player{number} at a table of {baseline.players}. Count from player1."
            )
        player = baseline.lineup[number - 1]
        options = player.strategy.settings_in(game)
        key = names.match(key, options, f"{player.strategy.name} has no parameter", game.see)
        return f"player{number}.{key}", options[key].domain, dict(player.values)[key]
    first, dot, cell = name.partition(".")
    option = game.options[names.match(first, game.options, f"{game.name} has no option", game.see)]
    if not dot:
        return option.name, option.domain, baseline.rules[option.name]
    rows = rows_as_read(baseline, option.name) if option.kind == "table" else None
    key, row, column = find_cell(option, rows, cell)
    return key, column.domain, baseline.tables[option.name][row][column.name]


class Space:
    def __init__(self, knobs: Sequence[Knob]) -> None:
        self.knobs = knobs
        self.size = math.prod(len(knob.values) for knob in knobs)

    def values(self, point: Point) -> dict[str, Value]:
        return {knob.name: knob.values[place] for knob, place in zip(self.knobs, point, strict=True)}

    def changes(self, point: Point) -> dict[str, Value]:
        pairs = zip(self.knobs, point, strict=True)
        return {knob.name: knob.values[place] for knob, place in pairs if place != knob.home}

    def cost(self, point: Point) -> tuple[int, float, Point]:
        """The order of preference: the fewest changes, then the least distance. The point breaks a tie."""
        distance = math.fsum(knob.distance(place) for knob, place in zip(self.knobs, point, strict=True))
        return len(self.changes(point)), round(distance, 9), point

    def simplest_first(self) -> Iterator[Point]:
        """Every point, in order of preference. A vast space costs only what is taken from it."""
        ranked = [sorted(range(len(knob.values)), key=knob.distance) for knob in self.knobs]
        onward = [dict(pairwise(places)) for places in ranked]
        start = tuple(places[0] for places in ranked)
        waiting, seen = [self.cost(start)], {start}
        while waiting:
            *_, point = heapq.heappop(waiting)
            yield point
            for axis, place in enumerate(point):
                if (moved := _moved(point, axis, onward[axis].get(place, place))) not in seen:
                    seen.add(moved)
                    heapq.heappush(waiting, self.cost(moved))

    def far_singles(self) -> Iterator[Point]:
        """Each knob alone, at its ends, then its middle, and so on. The simplest points are all near home."""
        start = next(self.simplest_first())
        parts = (1, 0, 1 / 2, 3 / 4, 1 / 4, 7 / 8, 5 / 8, 3 / 8, 1 / 8)
        for part, (axis, knob) in product(parts, enumerate(self.knobs)):
            yield _moved(start, axis, round(part * (len(knob.values) - 1)))

    def joined(self, points: Sequence[Point]) -> Point:
        """The changes of all the points at once."""
        places = zip(self.knobs, zip(*points, strict=True), strict=True)
        return tuple(max(own, key=knob.distance) for knob, own in places)

    def around(self, point: Point) -> Iterator[Point]:
        """The point with one change undone; then moved along one knob; then along two, as a trade."""
        for axis, knob in enumerate(self.knobs):
            if knob.home is not None:
                yield _moved(point, axis, knob.home)
        for steps in (1, 2, 4, 8, 16, 64, 256, 1024):
            for axis in range(len(point)):
                yield from self._stepped(point, axis, steps)
        changed = [axis for axis, knob in enumerate(self.knobs) if point[axis] != knob.home]
        for steps in (1, 2):
            for one, other in permutations(changed, 2):
                for moved in self._stepped(point, one, steps):
                    yield from self._stepped(moved, other, 1)

    def _stepped(self, point: Point, axis: int, steps: int) -> Iterator[Point]:
        for place in (point[axis] - steps, point[axis] + steps):
            if 0 <= place < len(self.knobs[axis].values):
                yield _moved(point, axis, place)


def _moved(point: Point, axis: int, place: int) -> Point:
    return (*point[:axis], place, *point[axis + 1 :])
