"""Which function of the library stands for each of NumPy's, and for each method of an array."""

from typing import Any

import numpy as np

from sim.compiler.library import array_making as making
from sim.compiler.library import array_summing as summing
from sim.compiler.library import arrays, raw


def _same_names(module: Any, names: str) -> dict[str, Any]:
    return {name: getattr(module, name) for name in names.split()}


_FUNCTIONS_AND_METHODS = {
    **_same_names(making, "ravel reshape transpose diagonal nonzero"),
    **_same_names(summing, "prod mean cumsum trace dot argmax argmin argsort searchsorted"),
    **{"sum": summing.sum_, "max": summing.max_, "min": summing.min_},
    **{"any": summing.any_, "all": summing.all_},
}
_OF_AN_ARRAY = {
    **_FUNCTIONS_AND_METHODS,
    **_same_names(making, "zeros_like ones_like full_like flip flipud fliplr rot90 append roll diff"),
    **_same_names(making, "where argwhere flatnonzero bincount"),
    **_same_names(summing, "count_nonzero array_equal sort unique"),
    **{"amax": summing.max_, "amin": summing.min_, "diag": making.diagonal},
    **{"empty_like": making.zeros_like, "copy": making.array},
}
_OF_ANYTHING = {
    **_same_names(making, "zeros ones full eye array asarray arange concatenate clip"),
    **{"empty": making.zeros, "round": summing.round_, "around": summing.round_},
}


def _of_any_rows(function: Any) -> Any:
    """NumPy's functions take a list where they want an array."""

    def given_rows(rows: Any, /, *more: Any, **named: Any) -> Any:
        return raw.each(function, arrays.as_array(rows), *more, **named)

    return given_rows


FUNCTIONS = {
    **{getattr(np, name): _of_any_rows(function) for name, function in _OF_AN_ARRAY.items()},
    **{getattr(np, name): function for name, function in _OF_ANYTHING.items()},
}
Methods = type(
    "Methods",
    (),
    {
        **_FUNCTIONS_AND_METHODS,
        **_same_names(making, "astype copy fill tolist flatten clip"),
        **{"sort": summing.sort_in_place, "round": summing.round_},
    },
)
