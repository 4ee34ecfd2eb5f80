"""Making or examining a word that is not known before play. Python does it once, and it is memoised."""

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from sim.compiler import context, word_operations
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import BOOL, INT, Str, Value, bool_value, const, int_value, tuple_of
from sim.compiler.translate import calls
from sim.compiler.word_operations import CONSTANT, NUMBER, OPERATIONS, SLICE, WORD
from sim.kit import codes

TOO_MANY = (
    f"play has made over {word_operations.MOST_KEPT:,} different words, and goes on to use this one. "
    "Keep its parts in a list or a tuple"
)
_NAMES = {operation: name for name, operation in OPERATIONS.items()}
_SAMPLES = {WORD: "1", NUMBER: 0}  # Any operation that works on these shows the type of its result.


def during_play(builder: FunctionBuilder, operation: Callable[..., Any], values: Sequence[Value]) -> Value:
    """What `cases.fold` does with arguments whose values are too many to list."""
    for index, value in enumerate(values):
        if _kind_of(value) is None:
            before, after = values[:index], values[index + 1 :]
            if value.is_const or not cases.can_fold(value):
                raise Uncompiled(cases.WORDS_ARE_FIXED)
            return cases.each_constant(
                builder,
                value,
                lambda each: during_play(builder, operation, [*before, each, *after]),  # noqa: B023
            )
    kinds = list(map(_kind_of, values))
    gives = _result_type(operation, values)
    if operation not in _NAMES or gives is None:
        raise Uncompiled(cases.WORDS_ARE_FIXED)
    constants = [_literal(value.type.value) if value.is_const else None for value in values]
    recipe = builder.module.code_of(repr((_NAMES[operation], list(zip(kinds, constants, strict=True)))))
    result = _memoised(builder, recipe, [value.part for value in values if not value.is_const])
    return bool_value(builder.body.compare("ne", result, 0)) if gives is BOOL else Value(gives, (result,))


def _kind_of(value: Value) -> int | None:
    if not value.is_const:
        return WORD if isinstance(value.type, Str) else NUMBER if value.type is INT else None
    literal = _literal(value.type.value)
    with suppress(ValueError, SyntaxError):
        if type(literal) in (str, int, bool, float, tuple, type(None)):
            if ast.literal_eval(repr(literal)) == literal:
                return SLICE if isinstance(value.type.value, slice) else CONSTANT
    return None


def _literal(constant: Any) -> Any:
    return (constant.start, constant.stop, constant.step) if isinstance(constant, slice) else constant


def _result_type(operation: Callable[..., Any], values: Sequence[Value]) -> Any:
    samples: list[Any] = [
        value.type.value if value.is_const else _SAMPLES[_kind_of(value) or WORD] for value in values
    ]
    longer = [
        sample if value.is_const else sample * 64 for value, sample in zip(values, samples, strict=True)
    ]
    for arguments in (samples, longer):
        with suppress(Exception):
            return {str: Str(None), int: INT, bool: BOOL}.get(type(operation(*arguments)))
    return None


def _memoised(builder: FunctionBuilder, recipe: int, parts: list[str]) -> str:
    """The context has a direct-mapped cache, whose entries are a hash of the call and its result."""
    body = builder.body
    key = calls.call(builder, codes.code_of, tuple_of([const(recipe), *map(int_value, parts)])).part
    entries = body.emit("ptr", f"getelementptr i8, ptr %context, i64 {context.WORD_CACHE}")
    entry = body.offset(entries, body.binop("and", key, context.WORD_CACHE_ENTRIES - 1), 16)
    missed, ready = body.block(), body.block()
    body.branch(body.compare("eq", builder.load("i64", entry, "words"), key), ready, missed, likely=True)
    body.current = missed
    slot = body.slot("from python", "i64")
    body.put(slot, "0")
    name = f"python.{word_operations.__name__}.evaluate.{'q' * (2 + len(parts))}"
    status = builder.llvm(name, "i32", ("ptr", slot), *(("i64", part) for part in (str(recipe), *parts)))
    builder.check(body.compare("eq", status, 0, "i32"), TOO_MANY)
    builder.store("i64", key, entry, "words")
    builder.store("i64", body.get(slot), body.offset(entry, 8), "words")
    body.jump(ready)
    body.current = ready
    return builder.load("i64", body.offset(entry, 8), "words")
