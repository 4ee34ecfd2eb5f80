"""Reading the fields that stay the same throughout a run, in a way that lets a linker put constants there.

A record lists such fields in `_settings`. A kernel reads each through a small function of its own, which
only loads it and is inlined. `sim.engine.linking` may replace that function with one that knows the value.
"""

from typing import Any

from llvmlite import ir

from sim.engine.bridge.intrinsics import Site
from sim.engine.bridge.setting_names import setting_name
from sim.engine.bridge.view_types import POINTER, ViewType


class SettingSite(Site):
    """A site whose loads are those of a setting. Its first type is that of the record."""

    def load(self, pointer: ir.Value, stored: ir.Type, place: str = "") -> ir.Value:
        name, module = setting_name(self.types[0].shape.cls, place[1:]), self.builder.module
        if name not in module.globals:
            reader = ir.Function(module, ir.FunctionType(stored, [POINTER]), name)
            reader.linkage = "linkonce_odr"
            reader.attributes.add("alwaysinline")
            inside = Site(self.context, ir.IRBuilder(reader.append_basic_block()), self.types)
            inside.builder.ret(inside.load(reader.args[0], stored, place))
        return self.builder.call(module.globals[name], [pointer])

    def function(self, field: ir.Value, place: str) -> ir.Value:
        """A copy of a field that holds a function. Its address is a setting, but its context is not."""
        plain = Site(self.context, self.builder, self.types)
        copy = self.builder.bitcast(self.on_stack(POINTER, 2), POINTER)
        plain.store(self.load(field, POINTER, place), copy, "function")
        plain.store(
            plain.load(plain.offset(field, 8), POINTER, "function"), plain.offset(copy, 8), "function"
        )
        return copy


def is_setting(view: ViewType, name: str) -> bool:
    settings: Any = getattr(view.shape.cls, "_settings", ())
    return name in settings and not view.is_checked
