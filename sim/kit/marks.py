"""Decorators that mark a function as a strategy or as an end-of-game measure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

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


def _params(declared: Mapping[str, Any]) -> type:
    options = {
        name: value if isinstance(value, Option) else option(value) for name, value in declared.items()
    }
    return type("params", (Record,), options)


def strategy(function: Any = None, /, **params: Any) -> Any:
    """Mark `def name(state, rules, legal, dice, params)`, which returns one of the `legal` moves.

    Each keyword is a parameter: its default, or a `kit.option`. Add an argument, `search`, to look ahead.
    """

    def mark(function: F) -> F:
        vars(function)["strategy"] = StrategyMark(_params(params))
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
        params = vars(function)["strategy"].params
        vars(function)["strategy"] = StrategyMark(params, tuple(needs), True, budget, memory)
        return function

    return mark


def measure(function: F) -> F:
    """Mark `def name(state, rules)`, a number read as each game ends. Its metric is `name.mean`."""
    vars(function)["measure"] = True
    return function
