"""Fields and methods of records."""

import inspect
from functools import cache
from typing import Any

from numba.core import imputils, types
from numba.core.typing import templates

from sim.compiler import twins
from sim.compiler.refusals import plain_words
from sim.compiler.types import ViewType, advance, load, store
from sim.kit import views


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


@imputils.lower_cast(ViewType, ViewType)
def _from_same_shape(context: Any, builder: Any, source: ViewType, target: ViewType, pointer: Any) -> Any:
    """For copying a part of the rules, which are frozen, into the state."""
    if source.shape is not target.shape:
        raise plain_words(views.WHOLE_FIELD)
    return pointer
