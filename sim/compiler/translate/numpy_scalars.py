"""NumPy's numbers, and operators on its arrays. NumPy itself is asked the type of each result."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.compiler import library
from sim.compiler.diagnostics import NUMBAS_RULES, Mismatch, Uncompiled
from sim.compiler.library.numpy_scalars import (
    COMPARISONS,
    FUNCTIONS,
    NUMBER_TYPES,
    WHOLE_TYPES,
    strong,
    types_for,
)
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.module import double
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    NumpyNumber,
    Value,
    ViewOf,
    class_of,
    described,
    fixed,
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


def is_array(kind: Any) -> bool:
    return class_of(kind) is np.ndarray


def is_numpys(kind: Any) -> bool:
    return is_array(kind) or numpy_class(kind) is not None


def _is_scalar(kind: Any) -> bool:
    return numbers.is_number(kind) or numpy_class(kind) is not None


def _is_rows(kind: Any) -> bool:
    return issubclass(class_of(kind), library.arrays.ROWS)


def takes(operation: str, first: Value, second: Value) -> bool:
    """Whether Python leaves this operator to NumPy."""
    kinds = first.kind, second.kind
    if not any(map(is_numpys, kinds)) or isinstance(first.kind, ViewOf):
        return False
    if operation == "mul" and any(numpy_class(kind) in WHOLE_TYPES for kind in kinds):
        return not any(map(_is_rows, kinds))  # A list is repeated.
    return any(map(is_array, kinds)) or all(_is_scalar(kind) or _is_rows(kind) for kind in kinds)


def by_operator(flow: Flow, operation: str, *values: Value, in_place: bool = False) -> Value:
    ufunc = UFUNCS[operation]
    if ufunc is np.dot:
        return calls.call(flow, np.dot, *values)
    found = apply(flow, ufunc, values, is_operator=True)
    if in_place and is_array(values[0].kind):
        return cases.split(flow, found, lambda each: calls.call(flow, library.arrays.become, values[0], each))
    return found


def apply(flow: Flow, ufunc: Any, values: Sequence[Value], is_operator: bool = False) -> Value:
    """For numbers, arrays and lists."""

    def of_operands(*operands: Value) -> Value:
        function = ufunc
        gives = _types(function, [operand_type(flow, each) for each in operands])[-1]
        meant = flow.node in flow.wrapping or flow.cast_to.get(flow.node) is gives
        tested = is_operator and flow.world.checked and not meant and not flow.in_numba
        if not any(is_array(each.kind) for each in operands):
            return operate(flow, function, tested, operands, is_operator)
        if flow.in_numba:
            _must_agree_with_numba(flow, function, operands)
            operands = tuple(
                each if is_array(each.kind) else cast(flow, operand_type(flow, each), each)
                for each in operands
            )
        if is_operator and function is np.power and is_array(operands[0].kind):
            if operand_type(flow, operands[0]) is np.bool_:
                raise Uncompiled("the compiler does not know a power of True and False. Use .astype(int)")
            if operands[1] == fixed(2):
                function, operands = np.square, operands[:1]
        return calls.call(flow, library.arrays.apply, *map(fixed, (function, gives, tested)), *operands)

    return cases.split_all(flow, [as_operand(flow, each) for each in values], of_operands)


def as_operand(flow: Flow, value: Value) -> Value:
    def of_one(value: Value) -> Value:
        if _is_scalar(value.kind) or is_array(value.kind):
            return value
        return calls.call(flow, library.arrays.as_array, value)

    return cases.split(flow, value, of_one)


def _must_agree_with_numba(flow: Flow, ufunc: Any, operands: Sequence[Value]) -> None:
    classes = {operand_type(flow, each) for each in operands}
    if ufunc is np.power or (len(classes) > 1 and classes & {np.uint64, np.float32}):
        raise Uncompiled(NUMBAS_RULES)


def operand_type(flow: Flow, value: Value) -> type:
    """Python's own `int` and `float` take the other operand's type, though not for Numba."""
    cls = value.kind.cls.number_type if is_array(value.kind) else class_of(value.kind)
    return strong(cls) if flow.in_numba or cls not in (int, float) else cls


def _types(ufunc: Any, classes: Sequence[type]) -> list[Any]:
    if len(classes) != ufunc.nin or ufunc not in FUNCTIONS[np.float64] | FUNCTIONS[np.int64]:
        raise Uncompiled(f"the compiler does not know {ufunc.__name__} like this. Write it out with loops")
    try:
        return types_for(ufunc, *classes)
    except TypeError:
        names = " and ".join(cls.__name__ for cls in classes)
        raise Mismatch(f"NumPy cannot {ufunc.__name__} {names}") from None


def operate(
    flow: Flow, ufunc: Any, tested: bool, values: Sequence[Value], is_operator: bool = False
) -> Value:
    """For single numbers. If it is `tested`, a narrow one may not wrap."""
    classes = [class_of(each.kind) for each in values]
    *takes, gives = _types(ufunc, classes)
    if ufunc in COMPARISONS and all(cls in WHOLE_TYPES for cls in takes):
        return Value(NumpyNumber(np.bool_), _compare_wholes(flow, COMPARISONS[ufunc], values).parts)
    if (function := FUNCTIONS[takes[0]].get(ufunc)) is None:
        raise Uncompiled(f"the compiler does not know {ufunc.__name__} of a {takes[0].__name__}. Use float64")
    if is_operator and ufunc is np.power and gives is np.float64:
        function = library.numpy_scalars.fraction_power
    operands = [_bare(fitted(flow, cls, each)) for cls, each in zip(takes, values, strict=True)]
    exact = calls.call(flow, function, *operands)
    found = cast(flow, gives, exact)
    if tested and ufunc in _MAY_WRAP and gives in WHOLE_TYPES and np.iinfo(gives).bits < 64:
        same = flow.body.compare("eq", found.part, numbers.as_whole(flow, exact))
        flow.check(same, WRAPS.format(gives.__name__))
    return found


def _compare_wholes(flow: Flow, test: Any, values: Sequence[Value]) -> Value:
    """They are compared as they are, even where one does not fit the other's type."""
    if np.uint64 not in (numpy_class(each.kind) for each in values):
        first, second = (numbers.plain(flow, each) for each in values)
        return numbers.compared(flow, test.__name__, first, second)
    given = []
    for each in values:
        is_unsigned = numpy_class(each.kind) is np.uint64 or (each.is_fixed and each.kind.value >= 2**63)
        given += [_bare(fitted(flow, np.uint64 if is_unsigned else np.int64, each)), fixed(is_unsigned)]
    order = calls.call(flow, library.numpy_scalars.unsigned_order, *given)
    return numbers.compared(flow, test.__name__, order, fixed(0))


def _bare(value: Value) -> Value:
    """The same slot, as one of Python's own numbers."""
    return Value({"i1": BOOL, "i64": INT, "double": FLOAT}[value.kind.slots[0]], value.parts)


def cast(flow: Flow, cls: Any, value: Value) -> Value:
    """As `astype` does: a whole number wraps, and a fraction is cut toward 0."""
    kind, body = NumpyNumber(cls), flow.body
    if value.kind == kind:
        return value
    if not _is_scalar(value.kind):
        raise Mismatch(f"this needs a number, not {described(value.kind)}")
    if cls is np.bool_:
        return Value(kind, numbers.compared(flow, "ne", numbers.bits_or_plain(flow, value), fixed(0)).parts)
    if cls not in WHOLE_TYPES:
        part = numbers.as_fraction(flow, value)
        if cls is np.float32:
            part = body.emit(
                "double", f"fpext float {body.emit('float', f'fptrunc double {part} to float')} to double"
            )
        return Value(kind, (part,))
    number = numbers.bits_or_plain(flow, value)
    if numbers.is_fraction(number.kind):
        return Value(kind, (_cut(flow, cls, numbers.as_fraction(flow, number)),))
    part, width = numbers.as_whole(flow, number), np.iinfo(cls).bits
    if width < 64:
        short = body.emit(f"i{width}", f"trunc i64 {part} to i{width}")
        part = body.emit("i64", f"{'sext' if np.iinfo(cls).min else 'zext'} i{width} {short} to i64")
    return Value(kind, (part,))


def _cut(flow: Flow, cls: Any, fraction: str) -> str:
    """What a fraction becomes when it does not fit differs between processors, so it must fit."""
    body, limits = flow.body, np.iinfo(cls)
    above = body.emit("i1", f"fcmp ogt double {fraction}, {double(float(limits.min - 1))}")
    below = body.emit("i1", f"fcmp olt double {fraction}, {double(float(limits.max + 1))}")
    flow.check(body.emit("i1", f"and i1 {above}, {below}"), DOES_NOT_FIT.format(cls.__name__))
    return body.emit("i64", f"{'fptoui' if cls is np.uint64 else 'fptosi'} double {fraction} to i64")


def fitted(flow: Flow, cls: Any, value: Value) -> Value:
    """As storing it in an array does: a whole number must fit, though not for Numba."""
    if cls is np.uint64 and value.is_fixed and type(value.kind.value) is int and value.kind.value >= 2**63:
        return flow.convert(cases.fold(flow, cls, value), NumpyNumber(cls))
    found, source = cast(flow, cls, value), numpy_class(value.kind)
    if cls not in WHOLE_TYPES or flow.in_numba or not flow.world.checked:
        return found
    if numbers.is_whole(value.kind) or (source in WHOLE_TYPES and not np.can_cast(source, cls)):
        body, given = flow.body, numbers.as_whole(flow, numbers.bits_or_plain(flow, value))
        fits = body.compare("eq", found.part, given)
        if np.uint64 in (cls, source):
            fits = body.emit("i1", f"and i1 {fits}, {body.compare('sge', given, 0)}")
        flow.check(fits, DOES_NOT_FIT.format(cls.__name__))
    return found


def _made(cls: Any) -> None:
    """`np.int8(number)`. One of Python's must fit, but one of NumPy's wraps."""

    def of_one(flow: Flow, value: Value) -> Value:
        if is_array(value.kind):
            return calls.call(flow, np.asarray, value, fixed(cls))
        if not _is_scalar(value.kind):
            return calls.call(flow, np.array, value, fixed(cls))
        return cast(flow, cls, value) if numpy_class(value.kind) else fitted(flow, cls, value)

    def form(flow: Flow, value: Value = _ZERO) -> Value:
        return cases.split(flow, value, lambda each: of_one(flow, each))

    calls.FORMS[cls] = form


_ZERO = fixed(0)
for _cls in NUMBER_TYPES:
    _made(_cls)


def as_numba_sees(flow: Flow, operation: str, *values: Value) -> list[Value]:
    """Numba widens each number to 64 bits before an operator, and keeps it unsigned only beside its like."""
    classes = [numpy_class(each.kind) for each in values]
    if not all(_is_scalar(each.kind) for each in values):
        return list(values)
    unsigned = [cls is not None and issubclass(cls, np.unsignedinteger) for cls in classes]
    unary = len(values) == 1
    if np.float32 in classes and operation in numbers.TESTS:
        return [numbers.plain(flow, each) for each in values]
    if np.float32 in classes or (unary and (unsigned[0] or class_of(values[0].kind) in (bool, np.bool_))):
        raise Uncompiled(NUMBAS_RULES)
    if all(unsigned) or (unsigned[0] and operation.endswith("shift")):
        return [cast(flow, np.uint64, each) for each in values]
    exact = operation in (*numbers.TESTS, "truediv") or any(
        issubclass(class_of(each.kind), float) for each in values
    )
    if exact and np.uint64 in classes:
        return list(values)
    return [
        numbers.bits_or_plain(flow, each) if cls else each for each, cls in zip(values, classes, strict=True)
    ]
