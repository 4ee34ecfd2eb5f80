"""Refusing, at compile time, stores that Numba would let through with a changed meaning."""

from typing import Any

from numba.core import errors, ir, types
from numba.core.compiler_machinery import AnalysisPass, register_pass

from sim.engine.jit import records, sequences
from sim.engine.jit.types import ChoiceType, SeriesType, ViewType
from sim.kit import views


def check_store(owner: ViewType, field: Any, value: Any) -> None:
    value = value.type if isinstance(value, types.Optional) else value
    if owner.frozen:
        raise records.plain_words(views.READ_ONLY)
    if isinstance(field, ViewType):
        if getattr(value, "shape", None) is not field.shape:
            raise records.plain_words(views.WHOLE_FIELD)
    elif isinstance(field, ChoiceType) and isinstance(value, types.StringLiteral):
        records.place(value, field)
    elif isinstance(value, types.Float) and field not in (types.float64, types.boolean):
        raise records.plain_words(views.FRACTION.format("this number"))
    elif value != field and not isinstance(value, (types.Float, *sequences.WHOLE)):
        raise records.plain_words("this field holds one number. For words, declare it with kit.choice(...)")


@register_pass(mutates_CFG=False, analysis_only=True)
class CheckStores(AnalysisPass):
    _name = "playtester_check_stores"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for statement in block.body:
                try:
                    _check(statement, state.typemap)
                except errors.TypingError as error:
                    raise errors.TypingError(error.msg, loc=statement.loc) from None
        return False


def _check(statement: Any, kinds: Any) -> None:
    if isinstance(statement, ir.Print):
        raise records.plain_words("print works only in plain Python. Add --no-jit to see what it prints")
    if not isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
        return
    owner, value = kinds[statement.target.name], kinds[statement.value.name]
    if isinstance(statement, ir.SetAttr) and isinstance(owner, ViewType):
        if statement.attr not in getattr(owner.shape, "members", ()):
            raise records.plain_words(f"{statement.attr} is a method. Call it, as in .{statement.attr}(...)")
        check_store(owner, owner.inner(owner.shape.members[statement.attr][1]), value)
    elif isinstance(owner, SeriesType):
        index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
        check_store(owner, sequences.holder(owner, kinds[index.name]).item, value)
