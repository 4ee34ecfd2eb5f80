"""Numba's side of a call from translated rules. `sim.compiler.helper_calls` describes the formats.

The function that reads the arguments and writes the result is generated as Python, for Numba to compile.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, typed, types
from numba.core import cgutils

from sim.compiler import helper_calls as formats
from sim.compiler.context import EXCHANGE_WORDS
from sim.compiler.helper_calls import Format
from sim.engine.bridge.helper_types import is_shared, numba_type
from sim.engine.bridge.intrinsics import Site
from sim.engine.bridge.view_types import FLOAT, I64, INT

BUFFER = types.CPointer(INT)


class Caller:
    """The source of `call(words)`, and the globals that it needs."""

    def __init__(
        self, helper: Any, arguments: Sequence[Format], keywords: Mapping[str, Format], result: Format
    ) -> None:
        self.constants: dict[str, Any] = {}
        self.needs_gil = False
        self._lines, self._depth, self._numbers = ["def call(words):", "    at = 0"], 1, itertools.count()
        given = [*arguments, *keywords.values()]
        values = [self._read(format) for format in given]
        prefixes = [*[""] * len(arguments), *(f"{name}=" for name in keywords)]
        listed = ", ".join(prefix + value for prefix, value in zip(prefixes, values, strict=True))
        returned = self._assign(f"{self._constant(helper)}({listed})")
        self._add("at = 0")
        self._write(result, returned)
        for format, value in zip(given, values, strict=True):
            self._write_back(format, value)
        self._add("return 0")

    @property
    def source(self) -> str:
        return "\n".join(self._lines)

    def function(self) -> Callable[..., int]:
        namespace = {**globals(), **self.constants}
        exec(self.source, namespace)
        call: Callable[..., int] = namespace["call"]
        return call

    def _add(self, line: str) -> None:
        self._lines.append("    " * self._depth + line)

    @contextmanager
    def _block(self, header: str) -> Iterator[None]:
        self._add(header)
        self._depth += 1
        self._add("pass")
        yield
        self._depth -= 1

    def _variable(self) -> str:
        return f"value{next(self._numbers)}"

    def _assign(self, expression: str) -> str:
        self._add(f"{(name := self._variable())} = {expression}")
        return name

    def _constant(self, value: Any) -> str:
        self.constants[name := f"constant{len(self.constants)}"] = value
        return name

    def _vocabulary(self, words: Sequence[str]) -> str:
        """Numba cannot index a constant tuple of strings, so they go as one text and where each starts."""
        starts = np.cumsum([0, *map(len, words)])
        return f"{self._constant(''.join(words))}, {self._constant(starts)}"

    def _read_word(self, wanted: types.Type) -> str:
        name = self._assign(f"read_word(words, at, {self._constant(wanted)})")
        self._add("at += 1")
        return name

    def _read(self, format: Format) -> str:
        """Add the lines that read a value, and give its name."""
        wanted = numba_type(format)
        match format:
            case formats.Constant(value) if is_shared(value):
                self.needs_gil = True
                return self._assign(f"{self._constant(_unboxer(value, wanted))}()")
            case formats.Constant(value):
                return self._constant(value)
            case formats.Listed(values) if isinstance(wanted, types.UnicodeType):
                return self._assign(f"word_at({self._vocabulary(values)}, {self._read_word(INT)})")
            case formats.Listed(values):
                return self._assign(f"{self._constant(values)}[{self._read_word(INT)}]")
            case formats.Tuple(items, cls):
                listed = "".join(f"{self._read(item)}, " for item in items)
                return self._assign(f"{'' if cls is tuple else self._constant(cls)}({listed})")
            case formats.Optional(inner):
                name = self._assign(f"converted(None, {self._constant(wanted)})")
                with self._block(f"if {self._read_word(INT)}:"):
                    self._add(f"{name} = converted({self._read(inner)}, {self._constant(wanted)})")
                return name
            case formats.Array(_, ndim):
                shape = self._read(formats.Tuple((formats.Number(int),) * ndim))
                name = self._assign(f"{self._constant(np.empty)}({shape}, {self._constant(wanted.dtype)})")
                with self._block(f"for {(place := self._variable())} in range({name}.size):"):
                    self._add(f"{name}.flat[{place}] = {self._read_word(wanted.dtype)}")
                return name
            case formats.List(item):
                name = self._assign(f"new_list({self._constant(wanted)})")
                with self._block(f"for {self._variable()} in range({self._read_word(INT)}):"):
                    self._add(f"{name}.append({self._read(item)})")
                return name
            case formats.Dict(key, value):
                kinds = f"{self._constant(wanted.key_type)}, {self._constant(wanted.value_type)}"
                name = self._assign(f"{self._constant(typed.Dict)}.empty({kinds})")
                with self._block(f"for {self._variable()} in range({self._read_word(INT)}):"):
                    self._add(f"{name}[{self._read(key)}] = {self._read(value)}")
                return name
        return self._read_word(wanted)

    def _write(self, format: Format, value: str) -> None:
        match format:
            case formats.Constant():
                pass
            case formats.Listed(values) if type(values[0]) is str:
                self._add(f"at = write_word(words, at, place_of({self._vocabulary(values)}, {value}))")
            case formats.Listed(values):
                self._add(f"at = write_word(words, at, {self._constant(values)}.index({value}))")
            case formats.Tuple(items):
                for place, item in enumerate(items):
                    self._write(item, self._assign(f"{value}[{place}]"))
            case formats.Optional(inner):
                self._add(f"at = write_word(words, at, {value} is not None)")
                with self._block(f"if {value} is not None:"):
                    self._write(inner, self._assign(f"present({value})"))
            case formats.Array(cls, ndim):
                self._write(formats.Tuple((formats.Number(int),) * ndim), f"{value}.shape")
                with self._block(f"for {(number := self._variable())} in {value}.flat:"):
                    self._write(formats.Number(cls), number)
            case formats.List(item):
                self._write(formats.Number(int), f"len({value})")
                with self._block(f"for {(name := self._variable())} in {value}:"):
                    self._write(item, name)
            case formats.Dict(key, item):
                self._write(formats.Number(int), f"len({value})")
                with self._block(f"for {(name := self._variable())} in {value}.items():"):
                    self._write(formats.Tuple((key, item)), name)
            case _:
                self._add(f"at = write_word(words, at, {value})")

    def _write_back(self, format: Format, value: str) -> None:
        if format.is_mutable and isinstance(format, formats.Tuple):
            for place, item in enumerate(format.items):
                self._write_back(item, self._assign(f"{value}[{place}]"))
        elif format.is_mutable:
            self._write(format, value)


@extending.register_jitable
def word_at(text: str, starts: Any, place: int) -> str:
    return text[starts[place] : starts[place + 1]]


@extending.register_jitable
def place_of(text: str, starts: Any, word: str) -> int:
    for place in range(len(starts) - 1):
        if word_at(text, starts, place) == word:
            return place
    raise ValueError


def _word_type(value: types.Type) -> types.Type:
    """The type in which a value lies in the buffer."""
    if isinstance(value, types.Integer | types.Boolean):
        return INT
    return FLOAT if isinstance(value, types.Float) else value


@extending.intrinsic
def read_word(typing: Any, words: Any, at: Any, wanted: Any) -> Any:
    result, stored = wanted.instance_type, _word_type(wanted.instance_type)

    def write(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        word = Site(context, builder, ()).load(
            builder.gep(values[0], [values[1]]), context.get_value_type(stored)
        )
        return context.cast(builder, word, stored, result)

    return result(words, INT, wanted), write


@extending.intrinsic
def write_word(typing: Any, words: Any, at: Any, value: Any) -> Any:
    """Gives the place after the word."""
    value = types.unliteral(value)

    def write(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        site = Site(context, builder, ())
        site.raise_if(builder.icmp_unsigned(">=", values[1], I64(EXCHANGE_WORDS)), MemoryError)
        site.store(
            context.cast(builder, values[2], value, _word_type(value)), builder.gep(values[0], [values[1]])
        )
        return builder.add(values[1], I64(1))

    return INT(words, INT, value), write


def _the_same(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
    """Numba converts an argument to the type that a signature states, so nothing is left to do."""
    context.nrt.incref(builder, signature.return_type, values[0])
    return values[0]


@extending.intrinsic
def converted(typing: Any, value: Any, wanted: Any) -> Any:
    return wanted.instance_type(wanted.instance_type, wanted), _the_same


@extending.intrinsic
def present(typing: Any, optional: Any) -> Any:
    inner = getattr(optional, "type", optional)
    return inner(inner), _the_same


@extending.intrinsic
def new_list(typing: Any, wanted: Any) -> Any:
    def write(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return context.build_list(builder, signature.return_type, [])

    return wanted.instance_type(wanted), write


def _unboxer(value: Any, wanted: types.Type) -> Any:
    """A function that gives Numba's view of this very object. Its caller must hold the GIL."""

    def write(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        python = context.get_python_api(builder)
        address = context.add_dynamic_addr(builder, id(value), info="a constant")
        return python.to_native_value(wanted, builder.bitcast(address, python.pyobj)).value

    return extending.intrinsic(lambda typing: (wanted(), write))


@extending.intrinsic
def _take_gil(typing: Any) -> Any:
    def write(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return builder.load(context.get_python_api(builder).gil_ensure())

    return types.int32(), write


@extending.intrinsic
def _release_gil(typing: Any, token: Any) -> Any:
    def write(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        context.get_python_api(builder).gil_release(cgutils.alloca_once_value(builder, values[0]))

    return types.none(types.int32), write


def holding_the_gil(call: Any) -> Callable[..., int]:
    """Every thread's games use the same object, and a `typed.Dict` is not safe among threads."""

    def locked(words: Any) -> int:
        token, has_failed = _take_gil(), False
        try:
            call(words)
        except Exception:
            has_failed = True
        _release_gil(token)
        if has_failed:
            raise RuntimeError
        return 0

    return locked
