"""NumPy's numbers, and operators on its arrays. NumPy itself is asked the type of each result."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.compiler import library
from sim.compiler.diagnostics import Mismatch, Uncompiled
from sim.compiler.library.numpy_scalars import (
    COMPARISONS,
    FUNCTIONS,
    INTEGER_TYPES,
    NUMBER_TYPES,
    strong,
    types_for,
)
from sim.compiler.model import cases
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.module import double
from sim.compiler.model.program import Handler
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    NumpyNumber,
    Value,
    ViewOf,
    class_of,
    const,
    described,
)
from sim.compiler.translate import calls, numbers
from sim.compiler.translate.numbers import numpy_class

UFUNCS = {
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.true_divide, "pow": np.power},
    **{"floordiv": np.floor_divide, "mod": np.remainder, "lshift": np.left_shift, "rshift": np.right_shift},
    **{"and_": np.bitwise_and, "or_": np.bitwise_or, "xor": np.bitwise_xor, "matmul": np.dot},
    **{"neg": np.negative, "pos": np.positive, "invert": np.invert},
    **{test.__name__: ufunc for ufunc, test in COMPARISONS.items()},
}
WRAPS = (
    "this outgrew NumPy's {0}, which would wrap round. Take int(...) of the number, or .astype(int) of the "
    "array; or if it should wrap, put np.{0}(...) round the sum"
)
DOES_NOT_FIT = "this number does not fit NumPy's {}. Use a wider type, such as np.int64"
_MAY_WRAP = (np.add, np.subtract, np.multiply, np.power, np.square, np.left_shift, np.negative)


def is_array(type_: Any) -> bool:
    return class_of(type_) is np.ndarray


def is_numpys(type_: Any) -> bool:
    return is_array(type_) or numpy_class(type_) is not None


def _is_scalar(type_: Any) -> bool:
    return numbers.is_number(type_) or numpy_class(type_) is not None


def _is_rows(type_: Any) -> bool:
    return issubclass(class_of(type_), library.arrays.ROWS)


def takes(operation: str, first: Value, second: Value) -> bool:
    """Whether Python leaves this operator to NumPy."""
    types = first.type, second.type
    if not any(map(is_numpys, types)) or isinstance(first.type, ViewOf):
        return False
    if operation == "mul" and any(numpy_class(type_) in INTEGER_TYPES for type_ in types):
        return not any(map(_is_rows, types))  # A list is repeated.
    return any(map(is_array, types)) or all(_is_scalar(type_) or _is_rows(type_) for type_ in types)


def by_operator(builder: FunctionBuilder, operation: str, *values: Value, in_place: bool = False) -> Value:
    ufunc = UFUNCS[operation]
    if ufunc is np.dot:
        return calls.call(builder, np.dot, *values)
    result = apply(builder, ufunc, values, is_operator=True)
    if in_place and is_array(values[0].type):
        return cases.split(
            builder, result, lambda each: calls.call(builder, library.arrays.become, values[0], each)
        )
    return result


def apply(builder: FunctionBuilder, ufunc: Any, values: Sequence[Value], is_operator: bool = False) -> Value:
    """For numbers, arrays and lists."""

    def of_operands(*operands: Value) -> Value:
        function = ufunc
        gives = _types(function, [operand_type(builder, operand) for operand in operands])[-1]
        meant = builder.node in builder.wrapping or builder.cast_to.get(builder.node) is gives
        tested = is_operator and builder.world.checked and not meant
        if not any(is_array(operand.type) for operand in operands):
            return operate(builder, function, tested, operands, is_operator)
        if is_operator and function is np.power and is_array(operands[0].type):
            if operand_type(builder, operands[0]) is np.bool_:
                raise Uncompiled("the compiler does not know a power of True and False. Use .astype(int)")
            if operands[1] == const(2):
                function, operands = np.square, operands[:1]
        return calls.call(builder, library.arrays.apply, *map(const, (function, gives, tested)), *operands)

    return cases.split_all(builder, [as_operand(builder, operand) for operand in values], of_operands)


def as_operand(builder: FunctionBuilder, value: Value) -> Value:
    def of_one(value: Value) -> Value:
        if _is_scalar(value.type) or is_array(value.type):
            return value
        return calls.call(builder, library.arrays.as_array, value)

    return cases.split(builder, value, of_one)


def operand_type(builder: FunctionBuilder, value: Value) -> type:
    """Python's own `int` and `float` take the other operand's type."""
    cls = value.type.cls.number_type if is_array(value.type) else class_of(value.type)
    return strong(cls) if cls not in (int, float) else cls


def _types(ufunc: Any, classes: Sequence[type]) -> list[Any]:
    if len(classes) != ufunc.nin or ufunc not in FUNCTIONS[np.float64] | FUNCTIONS[np.int64]:
        raise Uncompiled(f"the compiler does not know {ufunc.__name__} like this. Write it out with loops")
    try:
        return types_for(ufunc, *classes)
    except TypeError:
        names = " and ".join(cls.__name__ for cls in classes)
        raise Mismatch(f"NumPy cannot {ufunc.__name__} {names}") from None


def operate(
    builder: FunctionBuilder, ufunc: Any, tested: bool, values: Sequence[Value], is_operator: bool = False
) -> Value:
    """For single numbers. If it is `tested`, a narrow one may not wrap."""
    classes = [class_of(operand.type) for operand in values]
    *takes, gives = _types(ufunc, classes)
    if ufunc in COMPARISONS and all(cls in INTEGER_TYPES for cls in takes):
        return Value(NumpyNumber(np.bool_), _compare_integers(builder, COMPARISONS[ufunc], values).parts)
    if (function := FUNCTIONS[takes[0]].get(ufunc)) is None:
        raise Uncompiled(f"the compiler does not know {ufunc.__name__} of a {takes[0].__name__}. Use float64")
    if is_operator and ufunc is np.power and gives is np.float64:
        function = library.numpy_scalars.float_power
    operands = [_bare(fitted(builder, cls, operand)) for cls, operand in zip(takes, values, strict=True)]
    exact = calls.call(builder, function, *operands)
    result = cast(builder, gives, exact)
    if tested and ufunc in _MAY_WRAP and gives in INTEGER_TYPES and np.iinfo(gives).bits < 64:
        same = builder.body.compare("eq", result.part, numbers.as_int(builder, exact))
        builder.check(same, WRAPS.format(gives.__name__))
    return result


def _compare_integers(builder: FunctionBuilder, test: Any, values: Sequence[Value]) -> Value:
    """They are compared as they are, even where one does not fit the other's type."""
    if np.uint64 not in (numpy_class(operand.type) for operand in values):
        first, second = (numbers.plain(builder, operand) for operand in values)
        return numbers.compared(builder, test.__name__, first, second)
    given = []
    for operand in values:
        is_unsigned = numpy_class(operand.type) is np.uint64 or (
            operand.is_const and operand.type.value >= 2**63
        )
        given += [_bare(fitted(builder, np.uint64 if is_unsigned else np.int64, operand)), const(is_unsigned)]
    order = calls.call(builder, library.numpy_scalars.unsigned_order, *given)
    return numbers.compared(builder, test.__name__, order, const(0))


def _bare(value: Value) -> Value:
    """The same slot, as one of Python's own numbers."""
    return Value({"i1": BOOL, "i64": INT, "double": FLOAT}[value.type.slots[0]], value.parts)


def cast(builder: FunctionBuilder, cls: Any, value: Value) -> Value:
    """As `astype` does: a whole number wraps, and a fraction is cut toward 0."""
    type_, body = NumpyNumber(cls), builder.body
    if value.type == type_:
        return value
    if not _is_scalar(value.type):
        raise Mismatch(f"this needs a number, not {described(value.type)}")
    if cls is np.bool_:
        return Value(
            type_, numbers.compared(builder, "ne", numbers.bits_or_plain(builder, value), const(0)).parts
        )
    if cls not in INTEGER_TYPES:
        part = numbers.as_float(builder, value)
        if cls is np.float32:
            part = body.emit(
                "double", f"fpext float {body.emit('float', f'fptrunc double {part} to float')} to double"
            )
        return Value(type_, (part,))
    number = numbers.bits_or_plain(builder, value)
    if numbers.is_float(number.type):
        return Value(type_, (_cut(builder, cls, numbers.as_float(builder, number)),))
    part, width = numbers.as_int(builder, number), np.iinfo(cls).bits
    if width < 64:
        short = body.emit(f"i{width}", f"trunc i64 {part} to i{width}")
        part = body.emit("i64", f"{'sext' if np.iinfo(cls).min else 'zext'} i{width} {short} to i64")
    return Value(type_, (part,))


def _cut(builder: FunctionBuilder, cls: Any, fraction: str) -> str:
    """What a fraction becomes when it does not fit differs between processors, so it must fit."""
    body, limits = builder.body, np.iinfo(cls)
    above = body.emit("i1", f"fcmp ogt double {fraction}, {double(float(limits.min - 1))}")
    below = body.emit("i1", f"fcmp olt double {fraction}, {double(float(limits.max + 1))}")
    builder.check(body.emit("i1", f"and i1 {above}, {below}"), DOES_NOT_FIT.format(cls.__name__))
    return body.emit("i64", f"{'fptoui' if cls is np.uint64 else 'fptosi'} double {fraction} to i64")


def fitted(builder: FunctionBuilder, cls: Any, value: Value) -> Value:
    """As storing it in an array does: a whole number must fit."""
    if cls is np.uint64 and value.is_const and type(value.type.value) is int and value.type.value >= 2**63:
        return builder.convert(cases.fold(builder, cls, value), NumpyNumber(cls))
    result, source = cast(builder, cls, value), numpy_class(value.type)
    if cls not in INTEGER_TYPES or not builder.world.checked:
        return result
    if numbers.is_int(value.type) or (source in INTEGER_TYPES and not np.can_cast(source, cls)):
        body, given = builder.body, numbers.as_int(builder, numbers.bits_or_plain(builder, value))
        fits = body.compare("eq", result.part, given)
        if np.uint64 in (cls, source):
            fits = body.emit("i1", f"and i1 {fits}, {body.compare('sge', given, 0)}")
        builder.check(fits, DOES_NOT_FIT.format(cls.__name__))
    return result


def _constructor(cls: Any) -> Handler:
    """`np.int8(number)`. One of Python's must fit, but one of NumPy's wraps."""

    def of_one(builder: FunctionBuilder, value: Value) -> Value:
        if is_array(value.type):
            return calls.call(builder, np.asarray, value, const(cls))
        if not _is_scalar(value.type):
            return calls.call(builder, np.array, value, const(cls))
        return cast(builder, cls, value) if numpy_class(value.type) else fitted(builder, cls, value)

    def form(builder: FunctionBuilder, value: Value = _ZERO) -> Value:
        return cases.split(builder, value, lambda each: of_one(builder, each))

    return form


_ZERO = const(0)
INTRINSICS = {cls: _constructor(cls) for cls in NUMBER_TYPES}
