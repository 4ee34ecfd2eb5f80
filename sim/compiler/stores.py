"""Refusing, once types are known, stores and tests that Numba would let through with a changed meaning."""

import itertools
import operator
from typing import Any

from numba.core import errors, ir, types
from numba.core.compiler_machinery import AnalysisPass, register_pass

from sim.compiler import choices, sequences, substitutes
from sim.compiler.advice import NOT_WHOLE, NOTHING
from sim.compiler.refusals import plain_words
from sim.compiler.types import ChoiceType, SeriesType, ViewType
from sim.kit import views

_STORES = (ir.SetAttr, ir.SetItem, ir.StaticSetItem)


def check_store(owner: ViewType, field: Any, value: Any) -> None:
    value = value.type if isinstance(value, types.Optional) else value
    if owner.frozen:
        raise plain_words(views.READ_ONLY)
    if isinstance(field, ViewType):
        if getattr(value, "shape", None) is not field.shape:
            raise plain_words(views.WHOLE_FIELD)
    elif isinstance(field, ChoiceType) and isinstance(value, choices.WORDS):
        if isinstance(value, types.StringLiteral):
            choices.place(value, field)
    elif value == types.none:
        raise plain_words(NOTHING)
    elif isinstance(value, types.Float) and field not in (types.float64, types.boolean):
        raise plain_words(views.FRACTION.format("this number"))
    elif value != field and not isinstance(value, (types.Float, *sequences.WHOLE)):
        raise plain_words(views.ONE_NUMBER)


@register_pass(mutates_CFG=False, analysis_only=True)
class CheckStores(AnalysisPass):
    _name = "playtester_check_stores"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            swaps = _Swaps(state.typemap)
            for statement in block.body:
                try:
                    _check(statement, state.typemap)
                    swaps.follow(statement)
                    if state.func_id.modname != substitutes.__name__:
                        _check_order(statement, state.typemap)
                except errors.TypingError as error:
                    raise errors.TypingError(error.msg, loc=statement.loc) from None
        return False


class _Swaps:
    """A variable that holds a pile is no copy of it, so `a, b = b, a` would leave two of one pile."""

    def __init__(self, kinds: Any) -> None:
        self.kinds = kinds
        self.read_from: dict[str, Any] = {}  # For each variable: its owner's type, and the field's name.
        self.stale: set[str] = set()

    def follow(self, statement: Any) -> None:
        value: Any = getattr(statement, "value", None)
        if isinstance(statement, ir.Assign) and isinstance(self.kinds[statement.target.name], ViewType):
            if isinstance(value, ir.Var) and value.name in self.read_from:
                self.read_from[statement.target.name] = self.read_from[value.name]
                self.stale |= {statement.target.name} if value.name in self.stale else set()
            elif getattr(value, "op", "") in ("getattr", "getitem", "static_getitem"):
                owner = self.kinds[value.value.name]
                self.read_from[statement.target.name] = (owner, value.attr if value.op == "getattr" else "")
        elif isinstance(statement, _STORES) and isinstance(self.kinds[statement.value.name], ViewType):
            if statement.value.name in self.stale:
                raise plain_words(
                    "this would copy something that has just been overwritten. To exchange piles or records, "
                    "keep them in an array and use its .swap(i, j) or .rotate(places)"
                )
            written = (self.kinds[statement.target.name], getattr(statement, "attr", ""))
            origin = self.read_from.get(statement.value.name)
            self.stale |= {name for name, place in self.read_from.items() if place == written}
            self.stale -= {name for name, place in self.read_from.items() if place is origin}


def _check(statement: Any, kinds: Any) -> None:
    if isinstance(statement, ir.Print):
        raise plain_words("print works only in plain Python. Add --no-jit to see what it prints")
    if isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
        _check_expression(statement.value, kinds)
    if isinstance(statement, ir.SetItem) and isinstance(kinds[statement.index.name], types.Float):
        raise plain_words(NOT_WHOLE)
    if not isinstance(statement, _STORES):
        return
    owner, value = kinds[statement.target.name], kinds[statement.value.name]
    if isinstance(statement, ir.SetAttr) and isinstance(owner, ViewType):
        if statement.attr not in getattr(owner.shape, "members", ()):
            raise plain_words(f"{statement.attr} is a method. Call it, as in .{statement.attr}(...)")
        check_store(owner, owner.inner(owner.shape.members[statement.attr][1]), value)
    elif isinstance(owner, SeriesType):
        index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
        check_store(owner, sequences.holder(owner, kinds[index.name]).item, value)


def _check_expression(expression: Any, kinds: Any) -> None:
    def among(variables: Any, kind: Any) -> bool:
        return any(isinstance(kinds[each.name], kind) for each in variables)

    if expression.op == "binop" and expression.fn in (operator.eq, operator.ne, operator.contains):
        sides = (expression.lhs, expression.rhs)
        for choice, words in itertools.permutations(kinds[each.name] for each in sides):
            for word in words if isinstance(words, types.BaseTuple) else [words]:
                if isinstance(choice, ChoiceType) and isinstance(word, types.StringLiteral):
                    choices.place(word, choice)
        if among(sides, types.Number) and among(sides, choices.WORDS):
            raise plain_words("a number never equals a word. Declare the field with kit.choice(...)")
    elif expression.op == "getitem" and among([expression.index], types.Float):
        raise plain_words(NOT_WHOLE)
    elif expression.op == "call" and getattr(kinds[expression.func.name], "typing_key", None) is range:
        if among(expression.args, types.Float):
            raise plain_words(NOT_WHOLE)


def _check_order(statement: Any, kinds: Any) -> None:
    """Numba and Python walk a set in different orders, so plain mode would play other games."""
    walked = getattr(statement, "value", None)
    if isinstance(walked, ir.Expr) and walked.op == "getiter":
        if isinstance(kinds[walked.value.name], types.Set):
            raise plain_words("a set has no fixed order. Loop over sorted(set(...)) instead")
