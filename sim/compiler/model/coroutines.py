"""Making a function that can stop at a question, and go on from there in any copy of the state.

To stop, each call saves the values that it still needs after the state's own bytes, the innermost first. To
go on, each takes them back, the outermost first, and calls the next with `%resuming` set.
"""

from dataclasses import dataclass

from sim.compiler import context
from sim.compiler.model import arena
from sim.compiler.model.body import BasicBlock, zero
from sim.compiler.model.function_builder import FunctionBuilder

DONE, FAILED, PAUSED = 0, 1, 2  # What a compiled function returns, before its result.
RESUMING = "resuming"  # The key of a slot that is true only on the way back into a paused call.
NO_ROOM = (
    f"the calls and lists that wait for this answer take over {context.FRAMES_ROOM // 1024} kB. "
    "Does a list grow without end? If not, keep it in State"
)
_IN_CONTEXT = ("state", "rules", "dice")  # Slots with these roles are not saved, as each move brings its own.


@dataclass
class Pause:
    stop: BasicBlock  # Empty: play comes here to stop.
    again: BasicBlock  # Play goes on from here: the call again, or just after the question.
    needs: BasicBlock  # The values that are needed from here on are saved.
    where: tuple[str, int]


def make_resumable(builder: FunctionBuilder, stopped: BasicBlock) -> None:
    """Fill in each pause, and give the function a second way in. `stopped` returns PAUSED."""
    body = builder.body
    reachable = set(body.reachable())
    pauses = [pause for pause in builder.pauses if pause.stop in reachable]
    for pause in pauses:
        pause.stop.successors = (pause.needs,)
    live = body.live_at_starts()
    crossing = {name for pause in pauses for name in live[pause.again] | live[pause.needs] if name[1] == "v"}
    body.move_to_slots(crossing)
    live = body.live_at_starts()
    resuming, first = body.slot(RESUMING, "i1"), body.entry
    ways_in = []
    for number, pause in enumerate(pauses):
        kept = sorted(live[pause.needs] - {resuming}, key=lambda name: int(name[2:]))
        kept = [slot for slot in kept if slot[1] == "s" and body.roles[slot] not in _IN_CONTEXT]
        body.current, builder.where = pause.stop, pause.where
        _save(builder, kept, number if len(pauses) > 1 else None)
        body.jump(stopped)
        body.current = body.block()
        ways_in.append((number, body.current))
        _restore(builder, kept, len(pauses) > 1)
        for slot in sorted(live[pause.needs] | live[pause.again]):
            if body.roles.get(slot) in _IN_CONTEXT:
                role = body.roles[slot]
                body.put(slot, "%rules" if role == "rules" else builder.context(role, "ptr"))
            elif slot not in kept and slot != resuming:
                body.put(slot, zero(body.types[slot]))
        body.jump(pause.again)
    body.current = chooser = body.block()
    if len(ways_in) > 1:
        latest = builder.load("i64", body.offset(builder.context("frames", "ptr"), -8), "frame")
        body.switch(latest, ways_in[0][1], ways_in[1:])
    else:
        body.jump(ways_in[0][1] if ways_in else builder.failed)
    body.entry = body.current = body.block()
    body.put(resuming, "%resuming")
    body.branch("%resuming", chooser, first)


def after_state(builder: FunctionBuilder, pointer: str) -> str:
    """How many bytes there are from the state's end to an address."""
    offset = arena.distance(builder, pointer, builder.context("state", "ptr"))
    return builder.body.binop("sub", offset, builder.world.state.size)


def check_room(builder: FunctionBuilder, used: str) -> None:
    """Fail, at the line of the question that is being asked, if so many bytes do not fit after the state."""
    body = builder.body
    fine, full = body.block(), body.block()
    body.branch(body.compare("ule", used, builder.context("room_end")), fine, full, likely=True)
    body.current = full
    builder.set_context("limit_met", builder.context("no_room"))
    body.jump(builder.failed)
    body.current = fine


def _size(builder: FunctionBuilder, slots: list[str]) -> int:
    return sum(64 if builder.body.types[slot][0] == "<" else 8 for slot in slots)


def _save(builder: FunctionBuilder, slots: list[str], number: int | None) -> None:
    body, size = builder.body, _size(builder, slots) + (0 if number is None else 8)
    if not size:
        return
    start = builder.context("frames", "ptr")
    end = body.emit("ptr", f"getelementptr i8, ptr {start}, i64 {size}")
    check_room(builder, after_state(builder, end))
    builder.set_context("frames", end, "ptr")
    for place, slot in enumerate(slots):
        type_, part, at = body.types[slot], body.get(slot), body.offset(start, _size(builder, slots[:place]))
        if type_ == "ptr" and body.roles[slot] != "view":
            builder.set_context("keeps_lists", "1")
        if type_ == "ptr":
            part = arena.portable(builder, body.emit("ptr", f"freeze ptr {part}"))
        elif type_ == "i1":
            type_, part = "i64", body.emit("i64", f"zext i1 {part} to i64")
        # A slot that was never set holds what LLVM calls poison, which must not spread.
        builder.store(type_, body.emit(type_, f"freeze {type_} {part}"), at, "frame")
    if number is not None:
        builder.store("i64", str(number), body.offset(start, size - 8), "frame")


def _restore(builder: FunctionBuilder, slots: list[str], numbered: bool) -> None:
    body, size = builder.body, _size(builder, slots) + (8 if numbered else 0)
    if not size:
        return
    start = body.offset(builder.context("frames", "ptr"), -size)
    builder.set_context("frames", start, "ptr")
    for place, slot in enumerate(slots):
        type_, at = body.types[slot], body.offset(start, _size(builder, slots[:place]))
        part = builder.load("i64" if type_ == "i1" else type_, at, "frame")
        if type_ == "ptr":
            part = arena.address_of(builder, part)
        body.put(slot, body.compare("ne", part, 0) if type_ == "i1" else part)
