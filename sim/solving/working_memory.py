"""Looking after the context of compiled rules, on behalf of code that tries moves which no player chose."""

from typing import Any

from sim import kit
from sim.compiler.context import FIELDS, OFFSETS
from sim.engine.match import RULES, Match, context_of
from sim.kit import layout
from sim.kit.primitives import set_word, word

_TURN_START, _WORDS = OFFSETS["turn_start"], len(FIELDS)


class WorkingMemory(kit.Record):
    context: Any = layout.link(RULES)  # Only its words are read, so any record will do for its type.
    is_compiled: bool
    list_bytes: int  # No paused turn has kept lists that take more than this.
    saved: kit.Array = kit.array(_WORDS)

    def clear_lists(self) -> None:
        """A paused turn keeps its lists with their spare room, in which other turns must leave nothing."""
        if self.is_compiled:
            start = word(self.context, _TURN_START)
            for at in range(start, start + self.list_bytes, 8):
                set_word(self.context, at, 0)

    def save(self) -> None:
        for place in range(_WORDS if self.is_compiled else 0):
            self.saved[place] = word(self.context, 8 * place)

    def restore(self) -> None:
        """A call that fails leaves the context as it was at that moment."""
        for place in range(_WORDS if self.is_compiled else 0):
            set_word(self.context, 8 * place, self.saved[place])


def attach(memory: WorkingMemory, match: Match) -> None:
    if context := context_of(match):
        set_word(memory, memory._shape.members["context"][0], context.address)
        memory.is_compiled = True
