"""Compiled twins of plain functions. The originals are left as they are, for plain mode."""

import types as python
from collections.abc import Callable
from typing import Any

from numba.core import compiler, types
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NopythonTypeInference
from numba.extending import intrinsic

from sim.engine.jit import reach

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
        from sim.engine.jit.stores import CheckStores

        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(CheckStores, NopythonTypeInference)
        passes.finalize()
        return [passes]


class Twin(CPUDispatcher):
    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Compile once for all numbers, and not again for each constant that is passed."""

        def general(kind: Any) -> Any:
            return kind if isinstance(kind, types.StringLiteral) else types.unliteral(kind)

        return super().get_call_template(
            tuple(map(general, args)), {k: general(v) for k, v in keywords.items()}
        )


def twin(function: Any, checked: bool) -> Twin:
    """Code that is not `checked` tests no index, cannot allocate, and ignores a division by zero."""
    key = (function, reach.fingerprint(function), checked)
    if key not in _twins:
        names: dict[str, Any] = {"__builtins__": __builtins__, "__name__": function.__module__}
        cells = tuple(python.CellType() for _ in function.__closure__ or ())
        copy = python.FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
        copy.__qualname__, copy.__kwdefaults__ = function.__qualname__, function.__kwdefaults__
        options = {
            "nopython": True,
            "no_cpython_wrapper": True,
            "no_cfunc_wrapper": True,
            "forceinline": not checked or function.__module__.startswith("sim.kit."),
            "boundscheck": checked,
            "error_model": "python" if checked else "numpy",
            "_nrt": checked,
        }
        _twins[key] = Twin(copy, locals={}, targetoptions=options, pipeline_class=Compiler)
        used = reach.names_in(function.__code__)
        for name, value in reach.globals_of(function).items():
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
    if type(value) in (list, tuple, range):
        return tuple(_stand_in(item, used, checked, modules) for item in value)
    return value
