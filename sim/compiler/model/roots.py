"""A shadow stack shows the collector what variables hold. It is filled only around calls that may collect.

Blocks never move, so nothing need be read back. The collector ignores an address that is not a block's.
"""

from collections.abc import Callable
from typing import TypeVar

from sim.compiler import context
from sim.compiler.model.function_builder import FunctionBuilder

T = TypeVar("T")
_NEVER_IN_HEAP = ("state", "rules", "dice", "list")  # The roles of such slots.


def collecting(builder: FunctionBuilder, call: Callable[[], T]) -> T:
    """Emit a call during which garbage may be collected. The empty blocks around it are filled in later."""
    if not builder.program.uses_heap:
        return call()
    body = builder.body
    before, calling, after, onward = (body.block() for _ in range(4))
    body.jump(before)
    body.current = before
    body.jump(calling)
    body.current = calling
    result = call()
    body.jump(after)
    body.current = after
    body.jump(onward)
    body.current = onward
    builder.collections.append((before, after))
    return result


def push_live_addresses(builder: FunctionBuilder) -> None:
    body, current = builder.body, builder.body.current
    live = body.live_at_starts() if builder.collections else {}
    for before, after in builder.collections:
        names = [name for name in sorted(live[after]) if body.types[name] == "ptr"]
        names = [name for name in names if body.roles.get(name) not in _NEVER_IN_HEAP]
        if not names:
            continue
        body.current = before
        count = builder.context("roots")
        first = body.offset(body.offset("%context", context.ROOTS), count, 8)
        for index, name in enumerate(names):
            address = body.emit("ptr", f"freeze ptr {body.get(name) if name[1] == 's' else name}")
            builder.store("ptr", address, body.offset(first, index, 8), "")
        builder.set_context("roots", body.binop("add", count, len(names)))
        body.current = after
        builder.set_context("roots", count)
    body.current = current
