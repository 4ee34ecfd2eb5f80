"""Giving a Python function a compiled form that is written straight into its caller as LLVM IR.

Numba's `@overload` would do the same, but it costs a whole compilation for each set of argument types.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

from sim.compiler.context import name_of_place
from sim.engine.bridge.view_types import I64, INT, NONE, ChoiceType

Writer = Callable[..., ir.Value | None]
INTRINSICS: set[Any] = set()


@dataclass(frozen=True)
class Site:
    """Where IR is being written, with the Numba types of the arguments there."""

    context: Any
    builder: ir.IRBuilder
    types: tuple[Any, ...]

    def offset(self, pointer: ir.Value, size: int | ir.Value) -> ir.Value:
        return self.builder.gep(pointer, [I64(size) if isinstance(size, int) else size], inbounds=True)

    def load(self, pointer: ir.Value, stored: ir.Type, place: str = "") -> ir.Value:
        pointer = self.builder.bitcast(pointer, stored.as_pointer())
        return self._tagged(self.builder.load(pointer, align=_alignment(stored)), place)

    def store(self, value: ir.Value, pointer: ir.Value, place: str = "") -> None:
        pointer = self.builder.bitcast(pointer, value.type.as_pointer())
        self._tagged(self.builder.store(value, pointer, align=_alignment(value.type)), place)

    def on_stack(self, stored: ir.Type, count: int = 1) -> ir.Value:
        """Room for values. Numba's `alloca_once` would clear it wherever its function is inlined."""
        with self.builder.goto_entry_block():
            return self.builder.alloca(stored, count)

    def _tagged(self, access: ir.Instruction, place: str) -> ir.Instruction:
        """Tell LLVM that places with different names never overlap, so that it keeps values in registers."""
        if place:
            metadata = self.builder.module.add_metadata
            node = metadata([name_of_place(place), metadata(["playtester"]), I64(0)])
            access.set_metadata("tbaa", metadata([node, node, I64(0)]))
        return access

    def raise_if(self, condition: ir.Value, error: type[Exception], *arguments: str) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self.context.call_conv.return_user_exc(self.builder, error, arguments)


def _alignment(stored: ir.Type) -> int:
    return stored.width // 8 if isinstance(stored, ir.IntType) else 8


def widened(numba_type: types.Type) -> types.Type:
    """The type that an argument is passed as. Every integer has 64 bits, as it has in the kit."""
    return INT if isinstance(numba_type, types.Integer) else types.unliteral(numba_type)


def intrinsic(
    function: Any, result: types.Type | Callable[..., types.Type | None], first: type = types.Type
) -> Callable[[Writer], Writer]:
    """Mark `write(site, *values)` as the form of `function` when its first argument is of type `first`.

    `result` is a type, or a function of the arguments' types that gives one, or None if they do not fit.
    """

    def register(write: Writer) -> Writer:
        class Template(templates.AbstractTemplate):
            key = function
            metadata = {"target": "cpu"}  # noqa: RUF012  (This puts it before Numba's own forms.)

            def generic(self, arguments: Any, keywords: Any) -> Any:
                if keywords or not all(isinstance(argument, first) for argument in arguments[:1]):
                    return None
                arguments = tuple(map(widened, arguments))
                gives = result if isinstance(result, types.Type) else result(*arguments)
                return gives and templates.signature(gives, *arguments)

        def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
            value = write(Site(context, builder, signature.args), *values)
            return context.get_dummy_value() if signature.return_type == NONE else value

        templates.infer_global(function)(Template)
        pattern = () if first is types.Type else (first,)
        extending.lower_builtin(function, *pattern, types.VarArg(types.Any))(lower)
        INTRINSICS.add(function)
        return write

    return register


def is_integer(numba_type: types.Type) -> bool:
    return isinstance(numba_type, types.Integer | types.Boolean | ChoiceType)
