"""Which function translates each kind of syntax and each kind of call. Nothing is registered elsewhere."""

import ast
from types import ModuleType
from typing import Any

from sim.compiler.model import heap
from sim.compiler.model.program import Dispatch, Handler
from sim.compiler.translate import (
    arrays,
    assignments,
    boxes,
    built_ins,
    closures,
    copying,
    expressions,
    heap_tables,
    identities,
    lanes,
    numba_calls,
    numpy_scalars,
    objects,
    patterns,
    primitives,
    questions,
    statements,
    words,
)
from sim.kit.state import State

SYNTAX: dict[type, Handler] = {
    ast.Constant: expressions.constant,
    ast.Name: expressions.load_name,
    ast.Attribute: expressions.load_attribute,
    ast.Subscript: expressions.subscript,
    ast.Slice: expressions.slice_,
    ast.BinOp: expressions.bin_op,
    ast.UnaryOp: expressions.unary_op,
    ast.BoolOp: expressions.bool_op,
    ast.IfExp: expressions.if_exp,
    ast.Compare: expressions.compare,
    ast.NamedExpr: expressions.named_expr,
    ast.List: expressions.list_display,
    ast.Set: expressions.list_display,
    ast.Tuple: expressions.tuple_display,
    ast.Dict: expressions.dict_display,
    ast.GeneratorExp: expressions.comprehension,
    ast.ListComp: expressions.comprehension,
    ast.SetComp: expressions.comprehension,
    ast.DictComp: expressions.comprehension,
    ast.Lambda: expressions.closure,
    ast.Call: expressions.call,
    ast.JoinedStr: expressions.joined_str,
    ast.FormattedValue: expressions.formatted_value,
    ast.Yield: expressions.yield_,
    ast.YieldFrom: expressions.yield_from,
    ast.Assign: assignments.assignment,
    ast.AnnAssign: assignments.assignment,
    ast.AugAssign: assignments.augmented_assignment,
    ast.Delete: assignments.deletion,
    ast.Pass: statements.pass_,
    ast.Global: statements.pass_,
    ast.Nonlocal: statements.pass_,
    ast.Expr: statements.expression_statement,
    ast.Return: statements.return_,
    ast.Break: statements.break_,
    ast.Continue: statements.continue_,
    ast.Raise: statements.raise_,
    ast.Assert: statements.assert_,
    ast.If: statements.if_,
    ast.While: statements.while_,
    ast.For: statements.for_,
    ast.FunctionDef: statements.function_def,
    ast.Import: statements.import_,
    ast.ImportFrom: statements.import_,
    ast.Try: statements.try_or_with,
    ast.With: statements.try_or_with,
    ast.Match: patterns.match_,
}

# A call of something that is neither a Python function nor an intrinsic goes to each of these in turn,
# until one gives a value.
CALL_HANDLERS: tuple[Handler, ...] = (
    numba_calls.call_numba,
    arrays.call_numpy,
    built_ins.call_library,
    built_ins.call_wrapper,
    built_ins.call_class,
    built_ins.call_unknown,
)


def _intrinsics_in(*modules: ModuleType) -> dict[Any, Handler]:
    """The handlers that these modules mark with `@intrinsic` or `@raw`, or list in their `INTRINSICS`."""
    table: dict[Any, Handler] = {}
    for module in modules:
        own = [
            value for value in vars(module).values() if getattr(value, "__module__", "") == module.__name__
        ]
        marked = [(function, handler) for handler in own for function in getattr(handler, "translates", ())]
        for function, handler in (*marked, *vars(module).get("INTRINSICS", {}).items()):
            assert function not in table, f"{function} has two translations"
            table[function] = handler
    return table


DISPATCH = Dispatch(
    syntax=SYNTAX,
    intrinsics=_intrinsics_in(
        arrays,
        boxes,
        built_ins,
        copying,
        heap_tables,
        identities,
        lanes,
        numba_calls,
        numpy_scalars,
        objects,
        primitives,
        questions,
    ),
    call_handlers=CALL_HANDLERS,
    # These must see which of their arguments are constants.
    always_inline=frozenset({State.ask, State.ask_all, State.ask_some}),
    heap_constant=heap.constant,
    objects=objects,
    closures=closures,
    identities=identities,
    unfoldable=words.during_play,
)
