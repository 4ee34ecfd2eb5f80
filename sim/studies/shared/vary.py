"""What --vary and --with may change, and the grids of values that --vary gives."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sim.engine.experiment import Experiment
from sim.errors import BadInput
from sim.loading.game import Game
from sim.studies.shared.settings import Pairs, read_decimal, read_pairs, split_pair, texts_of
from sim.text import names
from sim.text.values import Value, spelt

MOST_POINTS = 10_000
FORMS = "NAME=A,B,C or NAME=LOW:HIGH:STEP"


@dataclass(frozen=True)
class Axis:
    """An option, `players`, `playerK.PARAMETER` or `TABLE.ROW.COLUMN`, with its values as they were given."""

    name: str
    values: tuple[Any, ...]
    text: str  # The values as --vary would take them.


def read_axes(given: Pairs, game: Game | None = None) -> list[Axis]:
    """Texts such as `goal=50,100` and `goal=50:100:10`, or a mapping from names to ranges or lists."""
    if given is not None and not isinstance(given, Mapping | str):
        given = list(given)
    written = given if isinstance(given, Mapping) else [split_pair(text, game)[0] for text in texts_of(given)]
    seen = [names.fold(_usual_form(str(name))) for name in written]
    if twice := next((name for name in seen if seen.count(name) > 1), None):
        raise BadInput(f"--vary names {twice} twice. Give all its values at once: --vary {twice}=A,B,C")
    axes = [_axis(name, values) for name, values in read_pairs(given, "--vary", game, FORMS).items()]
    if not axes:
        raise BadInput(f"there is nothing to vary. Add --vary {FORMS}.")
    return axes


def grid(axes: Sequence[Axis]) -> Iterator[dict[str, Any]]:
    """Every combination, with the last axis changing fastest."""
    sizes = [len(axis.values) for axis in axes]
    if math.prod(sizes) > MOST_POINTS:
        raise BadInput(
            f"--vary gives {' × '.join(f'{size:,}' for size in sizes)} points, and the most is "
            f"{MOST_POINTS:,}. Take larger steps, or vary fewer things."
        )
    points = itertools.product(*(axis.values for axis in axes))
    return (dict(zip((axis.name for axis in axes), point, strict=True)) for point in points)


def player_parameter(name: str) -> tuple[int, str] | None:
    """The player, from 1, and the parameter that a name such as `player1.at` stands for."""
    match = re.fullmatch(r"player[ _-]?(\d{1,9})\.(.+)", name.strip(), re.IGNORECASE)
    return (int(match[1]), match[2]) if match else None


def settled(experiment: Experiment, changes: Iterable[str]) -> dict[str, Value]:
    """The proper names and values of the changes that `experiment` was planned with."""
    known: dict[str, Any] = {"players": experiment.players, **experiment.changed}
    for number, player in enumerate(experiment.lineup, 1):
        known |= {f"player{number}.{key}": value for key, value in player.settings.items()}
    proper_changes = {}
    for name in changes:
        proper = names.match(_usual_form(name), known, "nothing was changed under the name")
        proper_changes[proper] = known[proper]
    return proper_changes


def _usual_form(name: str) -> str:
    return "player{}.{}".format(*whose) if (whose := player_parameter(name)) else name


def _axis(name: str, given: object) -> Axis:
    values: Iterable[Any] = [given]
    if isinstance(given, str):
        values = (value for item in given.split(",") for value in _expanded(name, item.strip()))
    elif isinstance(given, Iterable):
        values = given
    distinct = tuple(dict.fromkeys(itertools.islice(values, MOST_POINTS + 1)))
    if not distinct:
        raise BadInput(f"--vary {name} has no values. Write it as {FORMS}.")
    if len(distinct) > MOST_POINTS:
        raise BadInput(f"--vary {name} has more than {MOST_POINTS:,} values, the most. Take larger steps.")
    return Axis(name, distinct, given if isinstance(given, str) else ",".join(map(spelt, distinct)))


def _expanded(name: str, item: str) -> Iterator[str]:
    """A value, or a range's values. Decimal arithmetic keeps them clean: 0.3, not 0.30000000000000004."""
    if not item:
        raise BadInput(f"--vary {name} has an empty value. Write it as {FORMS}.")
    parts = item.split(":")
    numbers = [number for part in parts if (number := read_decimal(part)) is not None]
    if len(parts) == 1 or (not numbers and all(parts)):  # A file's name may hold a colon.
        yield item
        return
    if len(numbers) < len(parts) or len(parts) > 3:
        raise BadInput(f"--vary {name}={item} is not a range. Write three numbers, as LOW:HIGH:STEP.")
    low, high, step = [*numbers, Decimal(1)][:3]
    if step <= 0:
        raise BadInput(f"--vary {name}={item} has a step of {step}. The step must be above 0.")
    if high < low:
        raise BadInput(f"--vary {name}={item} runs backward. Write the lower end first: {high}:{low}:{step}")
    if (high - low) / step >= MOST_POINTS:
        raise BadInput(
            f"--vary {name}={item} has more than {MOST_POINTS:,} values, the most. Take larger steps."
        )
    for count in range(int((high - low) / step) + 1):
        yield f"{(low + count * step).normalize():f}"
