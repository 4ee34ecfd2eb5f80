"""Decorators that mark a function as a strategy or as an end-of-game measure."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from sim.errors import GameError
from sim.kit.options import Option, option
from sim.kit.views import Record

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class StrategyMark:
    params: type = field(default_factory=lambda: _params({}))
    needs: tuple[str, ...] = ()
    generic: bool = False
    budget: Callable[[Any], int] = lambda params: 0
    memory: Callable[[Any], int] = lambda params: 0
    questions: tuple[str, ...] | None = None  # If it answers only these,
    otherwise: Any = None  # this strategy answers the rest, or else chance does.
    workspace: type | None = None  # A learner is given a record of this class in place of its parameters.
    solver: str = ""  # If it learns nothing, this `module:function` fills its workspace in from the rules.


def _params(declared: Mapping[str, Any]) -> type:
    options = {
        name: value if isinstance(value, Option) else option(value) for name, value in declared.items()
    }
    return type("params", (Record,), options)


def _marks(function: Any) -> dict[str, Any]:
    """The marks of an `@njit` function are on the Python function within, whichever decorator is first."""
    return vars(getattr(function, "py_func", function))


def strategy(function: Any = None, /, **params: Any) -> Any:
    """Mark `def name(state, rules, legal, dice, params)`, which returns one of the `legal` moves.

    Each keyword is a parameter: its default, or a `kit.option`. Add an argument, `search`, to look ahead.
    """

    def mark(function: F) -> F:
        known = _marks(function).get("strategy") or StrategyMark()
        _marks(function)["strategy"] = replace(known, params=_params(params))
        return function

    return mark if function is None else mark(function)


def generic(
    *,
    needs: Sequence[str] = (),
    budget: Callable[[Any], int] = StrategyMark.budget,
    memory: Callable[[Any], int] = StrategyMark.memory,
) -> Callable[[F], F]:
    """Above `@kit.strategy`: this one reads only what every state has, so it is compiled once for all games.

    `needs` names the optional functions that a game must have. From the parameters, `budget` gives the games
    played out for each move, and `memory` the length of `search.ints` and `search.floats`.
    """

    def mark(function: F) -> F:
        known = _marks(function)["strategy"]
        _marks(function)["strategy"] = replace(
            known, needs=tuple(needs), generic=True, budget=budget, memory=memory
        )
        return function

    return mark


def answers(*questions: str, otherwise: Callable[..., Any] | None = None) -> Callable[[F], F]:
    """Above `@kit.strategy`: it answers these questions, and leaves the rest to `otherwise` or to chance."""
    if not questions or not all(isinstance(question, str) for question in questions):
        raise GameError('name the questions that the strategy answers, as in @kit.answers("buy")')
    if otherwise is not None and not inspect.isfunction(getattr(otherwise, "py_func", otherwise)):
        raise GameError("`otherwise` is another strategy's function, with no quotes round its name")

    def mark(function: F) -> F:
        known = _marks(function).get("strategy") or StrategyMark()
        _marks(function)["strategy"] = replace(known, questions=questions, otherwise=otherwise)
        return function

    return mark


def measure(function: F) -> F:
    """Mark `def name(state, rules)`, a number read as each game ends. Its metric is `name.mean`."""
    vars(function)["measure"] = True
    return function


def move_name(function: F) -> F:
    """Mark `def name(state, rules, move)`, which returns a name such as `("buy", card)`."""
    vars(function)["move_name"] = True
    return function


def split(function: F) -> F:
    """Mark `def name(state, rules)`, which returns what the set-up decided, or a list of such, for --by.

    With a third argument, `seat`, it returns what the set-up gave that seat.
    """
    vars(function)["split"] = True
    return function


def track(function: F) -> F:
    """Mark `def name(state, rules, seat)`, a number that `unfold` follows through the game."""
    vars(function)["track"] = True
    return function


def points(function: F) -> F:
    """Mark `def name(state, rules, seat)`, the part of a seat's final score that has one source."""
    vars(function)["points"] = True
    return function
