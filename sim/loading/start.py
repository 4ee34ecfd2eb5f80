"""The function that `--start` names, which runs after a game's `setup` and makes a position."""

import inspect
import re
from dataclasses import dataclass
from typing import Any

from sim.errors import BadInput
from sim.loading import source as sources
from sim.loading.source import Source
from sim.text import names

FORM = "`def {}(state, rules, dice):`"


@dataclass(frozen=True)
class StartFunction:
    name: str  # As it is typed after --start.
    source: Source
    attribute: str
    is_guarded: bool = False  # Whether the game's invariant is tested after it, in every game.

    @property
    def function(self) -> Any:
        return getattr(self.source.module, self.attribute)


def find_start(text: str, game: Source) -> StartFunction:
    """`NAME` in the game's own file, or `FILE.py:NAME`."""
    in_file = re.fullmatch(r"(.+?\.py)(?::(.*))?", text, re.IGNORECASE | re.DOTALL)
    source, name = (sources.of_file(in_file[1]), (in_file[2] or "").strip()) if in_file else (game, text)
    functions = {key: value for key, value in vars(source.module).items() if inspect.isfunction(value)}
    fitting = [
        key
        for key, function in functions.items()
        if function.__code__.co_varnames[: function.__code__.co_argcount] == ("state", "rules", "dice")
        and key not in ("setup", "turn")
    ]
    if not name:
        example = f"{source.reference}:{fitting[0] if fitting else 'endgame'}"
        raise BadInput(f"--start: name a function of {source.reference}, as in {example}.")
    if (attribute := names.find(name, functions)) is None:
        hint = names.suggest(name, fitting) or (
            f"Give a function {FORM.format('NAME')} as NAME or FILE.py:NAME, or a turn as INDEX@TURN."
        )
        raise BadInput(f"--start: {source.reference} has no function {name!r}. {hint}")
    if functions[attribute].__code__.co_argcount != 3:
        raise BadInput(f"--start: {attribute} must be {FORM.format(attribute)}.")
    return StartFunction(f"{source.reference}:{attribute}" if in_file else attribute, source, attribute)


def invariant_holds(result: Any) -> bool:
    """An invariant either asserts, or returns whether all is well."""
    return result is None or bool(result)
