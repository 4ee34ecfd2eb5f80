"""The compiled forms of `sim.kit.bits` and `sim.kit.vector`, through LLVM's portable operations."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.registry import cpu_target
from numba.core.typing import signature, templates
from numba.extending import models, register_model

from sim.compiler.sequences import WHOLE
from sim.compiler.twins import compiled_form
from sim.compiler.types import I8, I32, I64, VECTOR, LanesType, lanes_type
from sim.kit import bits, vector

INT = types.int64
I128 = ir.IntType(128)
BYTES = ir.VectorType(I8, 64)


def _llvm(builder: Any, name: str, *args: Any, gives: Any = None) -> Any:
    kind = ir.FunctionType(gives or args[0].type, [arg.type for arg in args])
    suffix = "v8i64" if args[0].type == VECTOR else "i64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}"), args)


def _every(like: Any, number: int) -> Any:
    return ir.Constant(VECTOR, [number] * 8) if like.type == VECTOR else I64(number)


def _spread(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.Constant(VECTOR, None), value, I32(0))
    return builder.shuffle_vector(one, one, ir.Constant(ir.VectorType(I32, 8), None))


def _shl(builder: Any, mask: Any, places: Any) -> Any:
    return builder.shl(mask, builder.and_(places, _every(places, 63)))


def _shr(builder: Any, mask: Any, places: Any) -> Any:
    return builder.lshr(mask, builder.and_(places, _every(places, 63)))


def _rotate(builder: Any, mask: Any, places: Any) -> Any:
    return _llvm(builder, "fshl", mask, mask, places)


def _lowest(builder: Any, mask: Any) -> Any:
    return _llvm(builder, "cttz", mask, cgutils.false_bit)


def _without_lowest(builder: Any, mask: Any) -> Any:
    return builder.and_(mask, builder.sub(mask, I64(1)))


def _folded_product(builder: Any, a: Any, b: Any) -> Any:
    product = builder.mul(builder.zext(a, I128), builder.zext(b, I128))
    return builder.xor(builder.trunc(product, I64), builder.trunc(builder.lshr(product, I128(64)), I64))


def _rarely(builder: Any, condition: Any) -> Any:
    truth = builder.zext(builder.icmp_signed("!=", condition, I64(0)), I64)
    return builder.icmp_signed("!=", _llvm(builder, "expect", truth, I64(0)), I64(0))


def _pick(builder: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    choice = builder.select(builder.icmp_signed("!=", condition, I64(0)), chosen, otherwise)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


def _lanes_where(builder: Any, test: str, lanes: Any, bound: Any) -> Any:
    return builder.zext(builder.bitcast(builder.icmp_signed(test, lanes, _spread(builder, bound)), I8), I64)


def _only(builder: Any, lanes: Any, mask: Any) -> Any:
    """By a table that LLVM may not look into: knowing the mask, it would choose a slower shuffle."""
    if (table := builder.module.globals.get("lane_masks")) is None:
        table = ir.GlobalVariable(builder.module, ir.ArrayType(VECTOR, 256), "lane_masks")
        rows = [VECTOR([-(row >> lane & 1) for lane in range(8)]) for row in range(256)]
        table.initializer, table.linkage, table.global_constant = table.value_type(rows), "weak", True
    row = builder.load(builder.gep(table, [I64(0), builder.and_(mask, I64(255))]))
    row.set_metadata("invariant.load", builder.module.add_metadata([]))
    return builder.and_(lanes, row)


def _turned(builder: Any, boards: Any) -> Any:
    if {"+gfni", "+avx512bw"} <= set(cpu_target.target_context.codegen()._tm_features.split(",")):
        # One product of bit matrices does the work of the loop below.
        kind = ir.FunctionType(BYTES, [BYTES, BYTES, I8])
        product = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.vgf2p8affineqb.512")
        columns, rows = BYTES([0x80 >> byte % 8 for byte in range(64)]), _llvm(builder, "bswap", boards)
        return builder.bitcast(builder.call(product, [columns, builder.bitcast(rows, BYTES), I8(0)]), VECTOR)
    # Mirror each board about its diagonal, in blocks of 1, 2 and 4, and then put its rows in reverse.
    for cells, step in ((0x00AA00AA00AA00AA, 7), (0x0000CCCC0000CCCC, 14), (0x00000000F0F0F0F0, 28)):
        differ = builder.xor(boards, builder.lshr(boards, _every(boards, step)))
        differ = builder.and_(differ, _every(boards, cells))
        boards = builder.xor(builder.xor(boards, differ), builder.shl(differ, _every(boards, step)))
    return _llvm(builder, "bswap", boards)


class BitsType(types.SimpleIteratorType):
    pass


@register_model(BitsType)
class BitsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front: BitsType) -> None:
        super().__init__(manager, front, I64.as_pointer())


@imputils.lower_builtin("iternext", BitsType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next_bit(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    mask = builder.load(args[0])
    result.set_valid(builder.icmp_signed("!=", mask, I64(0)))
    result.yield_(_lowest(builder, mask))
    builder.store(_without_lowest(builder, mask), args[0])


def _function(plain: Any, gives: Any, emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        pairs = zip(cgutils.unpack_tuple(builder, args[0]), sig.args[0], strict=True)
        return emit(builder, *(context.cast(builder, value, kind, INT) for value, kind in pairs))

    @compiled_form(plain)
    def typer(typing: Any, *args: Any) -> Any:
        if len(args) == plain.__code__.co_argcount and all(isinstance(arg, WHOLE) for arg in args):
            return gives(types.StarArgTuple.from_types(args)), lower
        return None


_function(bits.signed, INT, lambda builder, pattern: pattern)
_function(bits.shl, INT, _shl)
_function(bits.shr, INT, _shr)
_function(bits.rotate, INT, _rotate)
_function(bits.popcount, INT, lambda builder, mask: _llvm(builder, "ctpop", mask))
_function(bits.lowest, INT, _lowest)
_function(bits.without_lowest, INT, _without_lowest)
_function(bits.each_bit, BitsType("bits", INT), cgutils.alloca_once_value)
_function(bits.rarely, types.boolean, _rarely)
_function(bits.pick, INT, _pick)
_function(bits.wrapping_sum, INT, lambda builder, a, b: builder.add(a, b))
_function(bits.wrapping_product, INT, lambda builder, a, b: builder.mul(a, b))
_function(bits.folded_product, INT, _folded_product)
_function(vector.lanes, lanes_type, _spread)

# What each of Lanes' operators and methods takes after the lanes, what it gives, and how.
_OPERATORS: dict[Any, Callable[..., Any]] = {
    "and_": lambda builder, a, b: builder.and_(a, b),
    "or_": lambda builder, a, b: builder.or_(a, b),
    "xor": lambda builder, a, b: builder.xor(a, b),
    "add": lambda builder, a, b: builder.add(a, b),
    "sub": lambda builder, a, b: builder.sub(a, b),
    "mul": lambda builder, a, b: builder.mul(a, b),
    "lshift": _shl,
    "rshift": _shr,
}
_METHODS: dict[str, tuple[Any, Any, Callable[..., Any]]] = {
    "minimum": (lanes_type, lanes_type, lambda builder, a, b: _llvm(builder, "smin", a, b)),
    "popcount": (None, lanes_type, lambda builder, a: _llvm(builder, "ctpop", a)),
    "turned": (None, lanes_type, _turned),
    "only": (INT, lanes_type, _only),
    "nonzero": (None, INT, lambda builder, a: _lanes_where(builder, "!=", a, I64(0))),
    "at_least": (INT, INT, lambda builder, a, bound: _lanes_where(builder, ">=", a, bound)),
    "union": (None, INT, lambda builder, a: _llvm(builder, "vector.reduce.or", a, gives=I64)),
    "total": (None, INT, lambda builder, a: _llvm(builder, "vector.reduce.add", a, gives=I64)),
}


def _accepts(takes: Any, args: Any) -> bool:
    allowed = (*WHOLE, LanesType) if takes is lanes_type else WHOLE
    return len(args) == (takes is not None) and all(isinstance(arg, allowed) for arg in args)


def _lower(key: Any, takes: Any, emit: Callable[..., Any]) -> None:
    @imputils.lower_builtin(key, LanesType, *([types.Any] if takes else []))
    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        if takes is None or sig.args[1] is lanes_type:
            return emit(builder, *args)
        number = context.cast(builder, args[1], sig.args[1], INT)
        return emit(builder, args[0], _spread(builder, number) if takes is lanes_type else number)


def _operator(function: Any, takes: Any, gives: Any, emit: Callable[..., Any]) -> None:
    @templates.infer_global(function)
    class Operator(templates.AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            return signature(gives, *args) if args[0] is lanes_type and _accepts(takes, args[1:]) else None

    _lower(function, takes, emit)


@templates.infer_getattr
class LanesMethods(templates.AttributeTemplate):
    key = LanesType

    def generic_resolve(self, lanes: LanesType, name: str) -> Any:
        if name not in _METHODS:
            return None
        takes, gives, _ = _METHODS[name]

        class Method(templates.AbstractTemplate):
            key = (LanesType, name)

            def generic(self, args: Any, keywords: Any) -> Any:
                return signature(gives, *args, recvr=lanes) if _accepts(takes, args) else None

        return types.BoundFunction(Method, lanes)


for _name, _emit in _OPERATORS.items():
    _operator(getattr(operator, _name), lanes_type, lanes_type, _emit)
    _operator(getattr(operator, f"i{_name.rstrip('_')}"), lanes_type, lanes_type, _emit)
for _name, (_takes, _, _emit) in _METHODS.items():
    _lower((LanesType, _name), _takes, _emit)
_operator(operator.invert, None, lanes_type, lambda builder, a: builder.xor(a, _every(a, -1)))
_operator(
    operator.getitem,
    INT,
    INT,
    lambda builder, a, lane: builder.extract_element(a, builder.and_(lane, I64(7))),
)
