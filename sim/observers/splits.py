"""What `--by` can split games by: a function marked `kit.split`, or a field as the set-up leaves it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from sim import kit
from sim.engine.rule_functions import LEGAL, RuleFunction, RuleFunctions
from sim.kit import layout, shapes
from sim.kit.codes import code_of
from sim.kit.state import MOST_SEATS
from sim.loading import visibility
from sim.loading.game import Game

SEATS = tuple(f"seat{seat + 1}" for seat in range(MOST_SEATS))
Split = Callable[
    [Any, Any, Callable[[Any], None]], None
]  # It tells its third argument of each thing decided.


def _of_function(function: Any) -> Split:
    def split(state: Any, rules: Any, tell: Callable[[Any], None]) -> None:
        _tell_each(function(state, rules), tell)

    return split


def _tell_each(decided: Any, tell: Callable[[Any], None]) -> None:
    if isinstance(decided, list | kit.Pile):
        for item in decided:
            tell(item)
    else:
        tell(decided)


def _of_field(name: str) -> Split:
    return _of_function(lambda state, rules: getattr(state, name))


def _of_places(name: str) -> Split:
    return _of_function(lambda state, rules: list(enumerate(getattr(state, name))))


def _of_seats(name: str, member: str) -> Split:
    def split(state: Any, rules: Any, tell: Callable[[Any], None]) -> None:
        for seat, own in enumerate(getattr(state, name)):
            _tell_each(getattr(own, member) if member else own, lambda each: tell((SEATS[seat], each)))  # noqa: B023

    return split


def _is_simple(part: visibility.Part) -> bool:
    """Whether a field is one value, or a pile of values."""
    shape = part.shape.item if part.is_a(kit.Pile) else part.shape
    return not (shapes.is_place(shape) or shapes.boxes_in(shape))


@lru_cache(maxsize=64)
def splits_of(game: Game) -> dict[str, Split]:
    splits: dict[str, Split] = {}
    for name, part in visibility.whole(game.state_shape).members().items():
        if name in layout.fields_of(kit.State) and not (name == "role" and game.roles):
            continue
        if _is_simple(part):
            splits[name] = _of_field(name)
        elif part.is_a(kit.PerSeat):
            own = part.item(0)
            members = own.members() if own.is_a(kit.Record) else {"": own}
            splits |= {
                f"{name}.{key}".rstrip("."): _of_seats(name, key)
                for key in members
                if _is_simple(members[key])
            }
        elif part.is_a(kit.Array) and _is_simple(part.item(0)) and not shapes.is_place(part.shape.item):
            splits[name] = _of_places(name)
    splits |= {name: _of_function(function) for name, function in game.splitters.items()}
    return {name: split for name, split in splits.items() if name not in game.seat_splits}


@lru_cache(maxsize=64)
def split_function(rule_functions: RuleFunctions, name: str) -> RuleFunction:
    """A function for the translator, which adds the label of each thing that the set-up decided."""
    split = splits_of(rule_functions.game)[name]

    def labels(state: Any, rules: Any, out: kit.Legal) -> None:
        split(state, rules, lambda each: out.add(code_of(each)))

    return rule_functions.reader(f"split {name}", labels, LEGAL)
