"""Making a function that can stop at a question, and go on from there in any copy of the state.

To stop, each call saves the values that it still needs after the state's own bytes, the innermost first. To
go on, each takes them back, the outermost first, and calls the next with `%resuming` set.
"""

from dataclasses import dataclass

from sim.compiler import context
from sim.compiler.model import arena
from sim.compiler.model.body import Block, zero
from sim.compiler.model.function_builder import Flow

DONE, FAILED, PAUSED = 0, 1, 2  # What a compiled function returns, before its result.
RESUMING = "resuming"  # The key of a slot that is true only on the way back into a paused call.
NO_ROOM = (
    f"the calls and lists that wait for this answer take over {context.PAUSE_ROOM // 1024} kB. "
    "Keep long lists in State"
)
_IN_CONTEXT = ("state", "rules", "dice")  # Slots with these roles are not saved, as each move brings its own.


@dataclass
class Pause:
    stop: Block  # Empty: play comes here to stop.
    again: Block  # Play goes on from here: the call again, or just after the question.
    needs: Block  # The values that are needed from here on are saved.
    where: tuple[str, int]


def make_resumable(flow: Flow, stopped: Block) -> None:
    """Fill in each pause, and give the function a second way in. `stopped` returns PAUSED."""
    body = flow.body
    reachable = set(body.reachable())
    pauses = [pause for pause in flow.pauses if pause.stop in reachable]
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
        body.current, flow.where = pause.stop, pause.where
        _save(flow, kept, number if len(pauses) > 1 else None)
        body.jump(stopped)
        body.current = body.block()
        ways_in.append((number, body.current))
        _restore(flow, kept, len(pauses) > 1)
        for slot in sorted(live[pause.needs] | live[pause.again]):
            if body.roles.get(slot) in _IN_CONTEXT:
                role = body.roles[slot]
                body.put(slot, "%rules" if role == "rules" else flow.context(role, "ptr"))
            elif slot not in kept and slot != resuming:
                body.put(slot, zero(body.types[slot]))
        body.jump(pause.again)
    body.current = chooser = body.block()
    if len(ways_in) > 1:
        latest = flow.load("i64", body.offset(flow.context("frames", "ptr"), -8), "frame")
        body.switch(latest, ways_in[0][1], ways_in[1:])
    else:
        body.jump(ways_in[0][1] if ways_in else flow.failed)
    body.entry = body.current = body.block()
    body.put(resuming, "%resuming")
    body.branch("%resuming", chooser, first)


def after_state(flow: Flow, pointer: str) -> str:
    """How many bytes there are from the state's end to an address."""
    body = flow.body
    end, start = (
        body.emit("i64", f"ptrtoint ptr {each} to i64") for each in (pointer, flow.context("state", "ptr"))
    )
    return body.whole("sub", body.whole("sub", end, start), flow.world.state.size)


def _size(flow: Flow, slots: list[str]) -> int:
    return sum(64 if flow.body.types[slot][0] == "<" else 8 for slot in slots)


def _save(flow: Flow, slots: list[str], number: int | None) -> None:
    body, size = flow.body, _size(flow, slots) + (0 if number is None else 8)
    if not size:
        return
    start = flow.context("frames", "ptr")
    end = body.emit("ptr", f"getelementptr i8, ptr {start}, i64 {size}")
    flow.check(body.compare("ule", after_state(flow, end), context.PAUSE_ROOM), NO_ROOM)
    flow.set_context("frames", end, "ptr")
    for place, slot in enumerate(slots):
        kind, part, at = body.types[slot], body.get(slot), body.offset(start, _size(flow, slots[:place]))
        if kind == "ptr" and body.roles[slot] != "view":
            flow.set_context("keeps_lists", "1")
        if kind == "ptr":
            kind, part = "i64", arena.portable(flow, part)
        elif kind == "i1":
            kind, part = "i64", body.emit("i64", f"zext i1 {part} to i64")
        # A slot that was never set holds what LLVM calls poison, which must not spread.
        flow.store(kind, body.emit(kind, f"freeze {kind} {part}"), at, "frame")
    if number is not None:
        flow.store("i64", str(number), body.offset(start, size - 8), "frame")


def _restore(flow: Flow, slots: list[str], numbered: bool) -> None:
    body, size = flow.body, _size(flow, slots) + (8 if numbered else 0)
    if not size:
        return
    start = body.offset(flow.context("frames", "ptr"), -size)
    flow.set_context("frames", start, "ptr")
    for place, slot in enumerate(slots):
        kind, at = body.types[slot], body.offset(start, _size(flow, slots[:place]))
        part = flow.load("i64" if kind in ("ptr", "i1") else kind, at, "frame")
        if kind == "ptr":
            part = arena.address_of(flow, part)
        body.put(slot, body.compare("ne", part, 0) if kind == "i1" else part)
