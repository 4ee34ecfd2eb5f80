"""Refusing, in a designer's words, Python that cannot be compiled or that would break the seeds."""

import builtins
import dis
import inspect
from collections.abc import Mapping
from typing import Any

from numba.core import errors, ir

from sim import names
from sim.compiler import reach
from sim.compiler.advice import CHANGED_GLOBAL, CLOSE, OPEN, UNCALLED

_DICT = (
    "a dict cannot be used during play. Number its keys and use a tuple or a kit.array, "
    "or fill an array of Rules from the dict in prepare(rules)"
)
_CHANCE = (
    "chance must come from the dice, or a seed would not fix the game. "
    "Use dice.roll(6), dice.choice(items), dice.chance(p) or pile.shuffle(dice)"
)
_CHANCY = ("random", "_random", "secrets", "numpy.random")
_BY_INSTRUCTION = {
    **dict.fromkeys(("BUILD_MAP", "BUILD_CONST_KEY_MAP"), _DICT),
    **dict.fromkeys(("STORE_GLOBAL", "DELETE_GLOBAL"), CHANGED_GLOBAL),
    "IMPORT_NAME": "an import cannot be inside a function that plays. Move it to the top of the file",
    "PUSH_EXC_INFO": "`try` and `with` cannot be used during play. Test first, as with `if pile:`",
    "LOAD_ATTR POP_TOP": UNCALLED,
}


def plain_words(text: str, place: Any = None) -> Exception:
    """An error whose text is fit for a designer. The markers let it be found inside Numba's own."""
    return errors.TypingError(f"{OPEN}{text}{CLOSE}", loc=place)


def refuse_what_cannot_work(function: Any) -> None:
    for code in reach.codes_in(function.__code__):
        line, held, last = code.co_firstlineno, None, ""
        if code.co_flags & inspect.CO_GENERATOR and code is not function.__code__:
            words = "this generator cannot be compiled. Write it as a for loop"
            raise plain_words(words, ir.Loc(code.co_filename, line))
        for step in dis.get_instructions(code):
            line = (step.positions and step.positions.lineno) or line
            words = _BY_INSTRUCTION.get(step.opname) or _BY_INSTRUCTION.get(f"{last} {step.opname}", "")
            last = step.opname
            if step.opname == "LOAD_GLOBAL":
                known = {**vars(builtins), **function.__globals__}
                held = known.get(step.argval)
                words = _about(held) if step.argval in known else _unknown(step.argval, function, known)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and inspect.ismodule(held):
                held = getattr(held, step.argval, None)
                words = _about(held)
            else:
                held = None
            if words:
                raise plain_words(words, ir.Loc(code.co_filename, line))


def _about(value: Any) -> str:
    if isinstance(value, Mapping) or (isinstance(value, type) and issubclass(value, Mapping)):
        return _DICT
    owner = getattr(value, "__self__", value) if inspect.isroutine(value) else value
    home = owner.__name__ if inspect.ismodule(owner) else type(owner).__module__
    return _CHANCE if any(f"{home}.".startswith(f"{each}.") for each in _CHANCY) else ""


def _unknown(name: str, function: Any, known: Mapping[str, Any]) -> str:
    hint = names.suggest(name, [*function.__code__.co_varnames, *known])
    return f"there is nothing called {name!r}. {hint}".strip()
