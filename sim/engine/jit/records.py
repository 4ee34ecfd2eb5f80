"""Fields and methods of records, and comparing a choice with a word."""

import inspect
import operator
from functools import cache, reduce
from typing import Any

from numba.core import errors, imputils, types
from numba.core.typing import signature, templates

from sim.engine.jit import twins
from sim.engine.jit.types import I64, ChoiceType, ViewType, advance, load, store
from sim.kit import views


def plain_words(text: str) -> Exception:
    """An error whose text is fit for a designer. The markers let it be found inside Numba's own."""
    return errors.TypingError(f"<<{text}>>")


def method_call(context: Any, builder: Any, name: str, sig: Any, args: Any) -> Any:
    call = context.get_function(_method(sig.args[0], name), sig)
    result = call(builder, args)
    context.add_linking_libs(getattr(call, "libs", ()))
    return result


def method_signature(context: Any, view: ViewType, name: str, args: Any, keywords: Any) -> Any:
    return _method(view, name).get_call_type(context, (view, *args), keywords)


def _method(view: ViewType, name: str) -> Any:
    return types.Dispatcher(twins.twin(getattr(view.shape.cls, name), view.checked))


@cache
def _lower_method(name: str) -> None:
    @imputils.lower_builtin((ViewType, name), ViewType, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return method_call(context, builder, name, sig, args)


@templates.infer_getattr
class Attributes(templates.AttributeTemplate):
    key = ViewType

    def generic_resolve(self, view: ViewType, name: str) -> Any:
        if name in getattr(view.shape, "members", ()):
            if (found := view.inner(view.shape.members[name][1])) is None:
                raise plain_words(f"{name} is text, which play cannot read. Give the column its choices")
            return found
        if not inspect.isfunction(getattr(view.shape.cls, name, None)):
            raise plain_words(views.no_such_field(view.shape, name))

        class Method(templates.AbstractTemplate):
            key = (ViewType, name)

            def generic(self, args: Any, keywords: Any) -> Any:
                return method_signature(self.context, view, name, args, keywords).as_method()

        _lower_method(name)
        return types.BoundFunction(Method, view)


@imputils.lower_getattr_generic(ViewType)
def _get(context: Any, builder: Any, view: ViewType, pointer: Any, name: str) -> Any:
    offset, shape = view.shape.members[name]
    return load(builder, shape, advance(builder, pointer, offset), f".{name}")


@imputils.lower_setattr_generic(ViewType)
def _set(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    offset, shape = sig.args[0].shape.members[name]
    store(context, builder, sig.args[0], shape, advance(builder, args[0], offset), f".{name}", args[1])


def place(word: Any, choice: ChoiceType) -> Any:
    try:
        return I64(views.place(word.literal_value, choice.among))
    except ValueError as error:
        raise plain_words(str(error)) from None


@imputils.lower_cast(types.StringLiteral, ChoiceType)
def _from_word(context: Any, builder: Any, word: Any, choice: ChoiceType, value: Any) -> Any:
    return place(word, choice)


@imputils.lower_cast(ChoiceType, ChoiceType)
@imputils.lower_cast(types.Integer, ChoiceType)
def _from_number(context: Any, builder: Any, source: Any, choice: ChoiceType, value: Any) -> Any:
    return context.cast(builder, value, source, types.int64)


@imputils.lower_cast(ChoiceType, types.Number)
@imputils.lower_cast(ChoiceType, types.Boolean)
def _to_number(context: Any, builder: Any, choice: ChoiceType, target: Any, value: Any) -> Any:
    return context.cast(builder, value, types.int64, target)


@templates.infer_global(operator.getitem)
class ChoiceAsIndex(templates.AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], types.UniTuple | types.List | types.Array) and isinstance(args[1], ChoiceType):
            return self.context.resolve_function_type(operator.getitem, (args[0], types.int64), {})
        return None


def _conversion(function: Any, target: Any) -> None:
    @templates.infer_global(function)
    class Convert(templates.AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            return signature(target, *args) if len(args) == 1 and isinstance(args[0], ChoiceType) else None

    @imputils.lower_builtin(function, ChoiceType)
    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return context.cast(builder, args[0], types.int64, target)


def _comparison(function: Any, test: str, *kinds: tuple[Any, Any]) -> None:
    def sides(args: Any) -> tuple[int, Any]:
        side = 0 if isinstance(args[0], ChoiceType) else 1
        other = args[1 - side]
        return side, list(other) if isinstance(other, types.BaseTuple) else [other]

    @templates.infer_global(function)
    class Compare(templates.AbstractTemplate):
        prefer_literal = True

        def generic(self, args: Any, keywords: Any) -> Any:
            side, words = sides(args)
            if isinstance(args[side], ChoiceType) and all(isinstance(w, types.StringLiteral) for w in words):
                for word in words:
                    place(word, args[side])
                return signature(types.boolean, *args)
            return None

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        side, words = sides(sig.args)
        tests = [builder.icmp_signed(test, args[side], place(word, sig.args[side])) for word in words]
        return reduce(builder.or_, tests)

    for pair in kinds:
        imputils.lower_builtin(function, *pair)(lower)


_conversion(int, types.int64)
_conversion(bool, types.boolean)
_comparison(operator.eq, "==", (ChoiceType, types.StringLiteral), (types.StringLiteral, ChoiceType))
_comparison(operator.ne, "!=", (ChoiceType, types.StringLiteral), (types.StringLiteral, ChoiceType))
_comparison(operator.contains, "==", (types.BaseTuple, ChoiceType))


@imputils.lower_cast(ViewType, ViewType)
def _from_same_shape(context: Any, builder: Any, source: ViewType, target: ViewType, pointer: Any) -> Any:
    """For copying a part of the rules, which are frozen, into the state."""
    if source.shape is not target.shape:
        raise plain_words(views.WHOLE_FIELD)
    return pointer
