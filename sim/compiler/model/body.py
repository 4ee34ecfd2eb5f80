"""One function's LLVM code, as text. Every variable is a slot on the stack, which LLVM puts in a register."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

SMALL_LOOP, LIKELY, NO_NOTE = "!0", "!2", "!4"  # `Module` defines these notes.
_NAME = re.compile(r"%[vs]\d+")
_SLOT_STORE = re.compile(r"store .*, ptr (%s\d+)$")


@dataclass(eq=False)
class BasicBlock:
    label: str
    lines: list[str] = field(default_factory=list)
    ending: str = ""
    successors: tuple["BasicBlock", ...] = ()
    # What lies on a board is hard to guess, so LLVM should join such tests, and not jump after each.
    tests_an_item: bool = False


class Body:
    def __init__(self) -> None:
        self.blocks: list[BasicBlock] = []
        self.types: dict[str, str] = {}  # Of each register and slot.
        self.roles: dict[str, str] = {}  # What a slot's pointer leads to, where that is known.
        self.slots: dict[Any, str] = {}
        self.reserved: list[str] = []
        self.entry = self.current = self.block()

    def block(self) -> BasicBlock:
        self.blocks.append(BasicBlock(f"b{len(self.blocks)}"))
        return self.blocks[-1]

    def register(self, ir_type: str) -> str:
        name = f"%v{len(self.types)}"
        self.types[name] = ir_type
        return name

    def emit(self, ir_type: str, instruction: str) -> str:
        """Add an instruction that gives a value of this LLVM type."""
        name = self.register(ir_type)
        self.current.lines.append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.current.lines.append(instruction)

    def slot(self, key: Any, ir_type: str, role: str = "") -> str:
        if (name := self.slots.get((key, ir_type, role))) is None:
            name = self.slots[key, ir_type, role] = f"%s{len(self.types)}"
            self.types[name], self.roles[name] = ir_type, role
        return name

    def reserve(self, name: str, words: int) -> None:
        """Room on the stack that other functions may be shown."""
        self.reserved.append(f"{name} = alloca [{words} x i64]")

    def get(self, slot: str) -> str:
        return self.emit(self.types[slot], f"load {self.types[slot]}, ptr {slot}")

    def put(self, slot: str, part: str) -> None:
        self.do(f"store {self.types[slot]} {part}, ptr {slot}")

    def select(self, test: str, ir_type: str, chosen: str, otherwise: str) -> str:
        return self.emit(ir_type, f"select i1 {test}, {ir_type} {chosen}, {ir_type} {otherwise}")

    def compare(self, test: str, first: object, second: object, ir_type: str = "i64") -> str:
        return self.emit("i1", f"icmp {test} {ir_type} {first}, {second}")

    def binop(self, operation: str, first: object, second: object) -> str:
        return self.emit("i64", f"{operation} i64 {first}, {second}")

    def offset(self, pointer: str, count: object, size: int = 1) -> str:
        """The address that is `count` items of `size` bytes further on."""
        if count == 0:
            return pointer
        return self.emit("ptr", f"getelementptr inbounds [{size} x i8], ptr {pointer}, i64 {count}")

    def end(self, instruction: str, *successors: BasicBlock) -> None:
        self.current.ending, self.current.successors = instruction, successors

    def jump(self, target: BasicBlock) -> None:
        self.end(f"br label %{target.label}", target)

    def back_edge(self, start: BasicBlock) -> None:
        self.end(f"br label %{start.label}, !llvm.loop {SMALL_LOOP}", start)

    def branch(self, test: str, yes: BasicBlock, no: BasicBlock, likely: bool = False) -> None:
        note = f", !unpredictable {NO_NOTE}" if self.current.tests_an_item else ""
        note = f", !prof {LIKELY}" if likely else note
        self.end(f"br i1 {test}, label %{yes.label}, label %{no.label}{note}", yes, no)

    def switch(self, code: str, otherwise: BasicBlock, cases: Iterable[tuple[int, BasicBlock]]) -> None:
        cases = list(cases)
        listed = " ".join(f"i64 {number}, label %{block.label}" for number, block in cases)
        self.end(
            f"switch i64 {code}, label %{otherwise.label} [{listed}]", otherwise, *(case for _, case in cases)
        )

    def reachable(self) -> list[BasicBlock]:
        result, waiting = {self.entry}, [self.entry]
        while waiting:
            for block in waiting.pop().successors:
                if block not in result:
                    result.add(block)
                    waiting.append(block)
        return [block for block in self.blocks if block in result]

    def live_at_starts(self) -> dict[BasicBlock, set[str]]:
        """The registers and slots that may still be read, from the start of each block on."""
        live: dict[BasicBlock, set[str]] = {}
        written = {}
        for block in self.blocks:
            live[block], written[block] = _reads_and_writes(block)
        changed = True
        while changed:
            changed = False
            for block in reversed(self.blocks):
                before = len(live[block])
                for successor in block.successors:
                    live[block] |= live[successor] - written[block]
                changed |= len(live[block]) > before
        return live

    def move_to_slots(self, registers: set[str]) -> dict[str, str]:
        """Keep these registers in slots, so that they need not be set on every way to where they are read."""
        slots = {name: self.slot(name, self.types[name]) for name in sorted(registers)}
        for block in self.blocks if slots else ():
            lines, block.lines, self.current = block.lines, [], block
            for line in lines:
                target, _, rest = line.partition(" = ") if line[0] == "%" else ("", "", line)
                rest = self._from_slots(rest, slots)
                self.do(f"{target} = {rest}" if target else rest)
                if target in slots:
                    self.put(slots[target], target)
            block.ending = self._from_slots(block.ending, slots)
        return slots

    def _from_slots(self, text: str, slots: dict[str, str]) -> str:
        return _NAME.sub(lambda name: self.get(slots[name[0]]) if name[0] in slots else name[0], text)

    def text(self) -> str:
        lines = ["start:", *(f"{name} = alloca {self.types[name]}" for name in self.slots.values())]
        lines += [*self.reserved, f"br label %{self.entry.label}"]
        for block in self.reachable():
            lines += [f"{block.label}:", *block.lines, block.ending]
        return "\n".join(lines)


def _reads_and_writes(block: BasicBlock) -> tuple[set[str], set[str]]:
    reads: set[str] = set()
    writes: set[str] = set()
    for line in (*block.lines, block.ending):
        names = _NAME.findall(line)
        target = names.pop(0) if line[:1] == "%" else names.pop() if _SLOT_STORE.match(line) else ""
        reads.update(name for name in names if name not in writes)
        writes.add(target)
    return reads, writes


def slots_written(blocks: Iterable[BasicBlock]) -> set[str]:
    return {name for block in blocks for name in _reads_and_writes(block)[1] if name.startswith("%s")}


def zero(ir_type: str) -> str:
    return {"ptr": "null", "double": "0.0"}.get(ir_type, "zeroinitializer" if ir_type[0] == "<" else "0")
