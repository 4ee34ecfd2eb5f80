"""Numba's type for each format in which values cross to a helper, and the format for each of its types."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import extending, types
from numba.core.registry import cpu_target
from numba.np.numpy_support import as_dtype

from sim.compiler import helper_calls as formats
from sim.compiler.helper_calls import Format, Untyped
from sim.engine.bridge.view_types import Access, ChoiceType, ViewType, type_of


class OptionsType(types.List):
    """The options of a question, as a strategy's `legal`."""

    def __init__(self, item: types.Type, question: str) -> None:
        super().__init__(item)
        self.question, self.name = question, f"options({item}, {question!r})"

    @property
    def key(self) -> Any:
        return self.dtype, self.question


extending.register_model(OptionsType)(extending.models.ListModel)


@extending.overload_attribute(OptionsType, "question")
def _question(options: OptionsType) -> Callable[[Any], str]:
    question = options.question
    return lambda options: question


def numba_type(format: Format) -> types.Type:
    match format:
        case formats.Number(cls):
            return numba.from_dtype(np.dtype(cls))
        case formats.Choice(words):
            return ChoiceType(words)
        case formats.View(shape, is_read_only):
            return type_of(shape, Access.READ_ONLY if is_read_only else Access.CHECKED)
        case formats.Constant(value):
            return cpu_target.typing_context.resolve_value_type(value)
        case formats.Listed(values):
            return numba.typeof(values[0])
        case formats.Optional(inner):
            return types.Optional(numba_type(inner))
        case formats.Tuple(items, cls):
            return types.BaseTuple.from_types(list(map(numba_type, items)), None if cls is tuple else cls)
        case formats.List(item, _, question):
            return (
                types.List(numba_type(item)) if question is None else OptionsType(numba_type(item), question)
            )
        case formats.Dict(key, value):
            return types.DictType(numba_type(key), numba_type(value))
        case formats.Array(cls, ndim):
            return types.Array(numba.from_dtype(np.dtype(cls)), ndim, "C")
    raise AssertionError(format)


def format_of(given: types.Type, words: tuple[str, ...]) -> Format:
    """The format of a result. A word can come back only if it is one of `words`."""
    match given := types.unliteral(given):
        case types.NoneType():
            return formats.Constant(None)
        case types.Integer() | types.Float() | types.Boolean():
            return formats.Number(as_dtype(given).type)
        case ChoiceType():
            return formats.Choice(given.words)
        case ViewType():
            return formats.View(given.shape, given.access is Access.READ_ONLY)
        case types.UnicodeType() if words:
            return formats.Listed(words)
        case types.EnumMember():
            return formats.Listed(tuple(given.instance_class))
        case types.Optional():
            return formats.Optional(format_of(given.type, words))
        case types.BaseTuple():
            items = tuple(format_of(item, words) for item in given)
            return formats.Tuple(items, getattr(given, "instance_class", tuple))
        case types.List() | types.ListType():
            return formats.List(format_of(given.dtype, words))
        case types.DictType():
            return formats.Dict(format_of(given.key_type, words), format_of(given.value_type, words))
        case types.Array() if given.ndim and isinstance(item := format_of(given.dtype, ()), formats.Number):
            return formats.Array(item.cls, given.ndim)
    raise Untyped(f"it gives back a {str(given).partition('#')[0]}, which the rules cannot hold")


def is_shared(value: Any) -> bool:
    """Whether a constant is an object that Numba cannot copy into its code, such as a `typed.Dict`."""
    return isinstance(
        numba_type(formats.Constant(value)),
        types.DictType | types.ListType | types.ClassInstanceType | types.StructRef,
    )
