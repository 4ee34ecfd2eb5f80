"""Compiled twins of plain functions. The originals are left as they are, for plain mode."""

import enum
import sys
import types as python
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import compiler, types
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NopythonTypeInference
from numba.extending import intrinsic

from sim.compiler import reach, refusals, rewriting, substitutes
from sim.compiler.llvm import Library

_LONGEST_TUPLE = 500
TYPED_PASSES: list[Any] = []  # Run on each function once its types are known.
_forms: dict[Any, Any] = {}
_twins: dict[tuple[Any, bytes, bool], "Twin"] = {}


def compiled_form(plain: Callable[..., Any]) -> Callable[[Any], Any]:
    """Decorate a Numba intrinsic's definition, to make it stand for `plain` in compiled code."""

    def register(typer: Any) -> Any:
        typer.__name__ = plain.__name__
        _forms[plain] = intrinsic(typer)
        return typer

    return register


class Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        self.state.library = Library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        for each in TYPED_PASSES:
            passes.add_pass_after(each, NopythonTypeInference)
        passes.finalize()
        return [passes]


class Twin(CPUDispatcher):
    plain: Any  # The function with its real globals, not their stand-ins.

    def compile(self, signature: Any) -> Any:
        refusals.refuse_what_cannot_work(self.plain)
        return super().compile(signature)

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        return super().get_call_template(*_general(args, keywords))

    def fold_argument_types(self, args: Any, keywords: Any) -> Any:
        """Numba asks this of a function that calls itself."""
        return super().fold_argument_types(*_general(args, dict(keywords)))


def _general(args: Any, keywords: Any) -> tuple[Any, Any]:
    """Compile once for all numbers, and not again for each constant that is passed."""

    def general(kind: Any) -> Any:
        return kind if isinstance(kind, types.StringLiteral) else types.unliteral(kind)

    return tuple(map(general, args)), {name: general(kind) for name, kind in keywords.items()}


def twin(function: Any, checked: bool) -> Twin:
    """Code that is not `checked` tests no index, cannot allocate, and ignores a division by zero."""
    key = (function, reach.fingerprint(function), checked)
    if key not in _twins:
        of_kit = function.__module__.startswith("sim.kit.")
        plain = function if of_kit else rewriting.rewritten(function)
        # Numba can link a function's call to itself only if its module is one that is imported.
        home = function.__module__ if function.__module__ in sys.modules else __name__
        names: dict[str, Any] = {"__builtins__": __builtins__, "__name__": home}
        cells = tuple(python.CellType() for _ in function.__closure__ or ())
        copy = python.FunctionType(plain.__code__, names, function.__name__, function.__defaults__, cells)
        copy.__qualname__, copy.__kwdefaults__ = function.__qualname__, function.__kwdefaults__
        options = {
            "nopython": True,
            "no_cpython_wrapper": True,
            "no_cfunc_wrapper": True,
            "forceinline": not checked or of_kit,
            "boundscheck": checked,
            "error_model": "python" if checked else "numpy",
            "_nrt": checked,
        }
        _twins[key] = Twin(copy, locals={}, targetoptions=options, pipeline_class=Compiler)
        _twins[key].plain = plain
        used = reach.names_in(plain.__code__)
        built_ins = {name: each for name, each in substitutes.BUILT_INS.items() if name in used}
        for name, value in (built_ins | reach.globals_of(plain)).items():
            names[name] = _stand_in(value, used, checked, {})
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = _stand_in(original.cell_contents, used, checked, {})
    return _twins[key]


def _stand_in(value: Any, used: frozenset[str], checked: bool, modules: dict[Any, Any]) -> Any:
    value = getattr(value, "py_func", value)  # An author's own @njit.
    if isinstance(value, python.FunctionType) and reach.is_ours(value):
        return _forms.get(value) or twin(value, checked)
    if isinstance(value, python.ModuleType) and reach.is_ours(value):
        if value not in modules:
            modules[value] = python.ModuleType(value.__name__)
            for name in used & vars(value).keys():
                setattr(modules[value], name, _stand_in(vars(value)[name], used, checked, modules))
        return modules[value]
    if isinstance(value, enum.EnumType) and issubclass(value, int):
        members = python.ModuleType(value.__name__)
        vars(members).update({name: int(each) for name, each in vars(value)["_member_map_"].items()})
        return members
    if type(value) in (list, tuple, range, set, frozenset):
        return _constant([_stand_in(item, used, checked, modules) for item in value])
    return int(value) if isinstance(value, enum.IntEnum) else value


def _constant(items: list[Any]) -> Any:
    """A tuple, but arrays for what is too long for one, and for uneven rows such as a map's neighbours."""

    def is_row(row: Any) -> bool:
        return isinstance(row, tuple | list) and all(type(item) is int for item in row)

    if all(map(is_row, items)) and len(set(map(len, items))) > 1:
        return tuple(np.array(row, np.int64) for row in items)
    return np.array(items, np.int64) if len(items) > _LONGEST_TUPLE and is_row(items) else tuple(items)
