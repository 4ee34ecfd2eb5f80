"""The working memory of compiled code. Every compiled function is given the address of one context.

Lists are cut from the top of an arena, and are freed together when the loop or the call that made them ends.
"""

import ctypes
import mmap
from typing import Any

FIELDS = (
    "exception",  # A function of Numba's that is called by address writes here if it raises.
    "limit_met",  # The number of the limit at which a call failed, or 0.
    "depth",  # Of functions that call themselves.
    # Places in an arena are offsets from the context's own address.
    "top",  # Of the arena in use,
    "end",  # and where its room ends.
    "pin_owner",  # The list that last needed more of the arena to last as long as it does,
    "pinned_to",  # and the top just after that. `model/arena.py` describes these pins.
    "turn_start",  # The arena of a turn that asks. It never moves, so a paused turn can point into it.
    "turn_end",
    "outer_top",  # The top of the first arena, while the turn's is in use.
    "home",  # The address of the state in whose heap new objects are made,
    "home_dice",  # and that of the kernel's dice.
    "least_garbage",  # The bytes that a heap may always take between one collection and the next.
    "roots",  # How many addresses are on the shadow stack.
    "watched",  # How many variables are to be told if what they name is replaced. They follow.
)
OFFSETS = {name: 8 * place for place, name in enumerate(FIELDS)}
# These are on the kernel's stack, where LLVM can put them in registers.
TURN_FIELDS = (
    "state",  # The arguments of the turn under way.
    "dice",
    "move",
    "frames",  # Where the next paused call is saved, or has been.
    "keeps_lists",  # Whether a paused call still needs a list.
    "room_end",  # How many bytes after the state the paused calls may reach,
    "no_room",  # and the number of the limit to report if they do not fit.
)
WATCHES, MOST_WATCHED = 8 * len(FIELDS), 2**13
ARENA_MEGABYTES = 64
NO_PIN = -1
# A search copies garbage along with the rest, so there should be little of it. Other play may leave more.
LITTLE_GARBAGE, MORE_GARBAGE = 2**13, 2**17
FIRST_ARENA = 2**19
# Just before the arenas lie the memoised results of operations on words, at 16 bytes each.
WORD_CACHE_ENTRIES = 2**13
WORD_CACHE = FIRST_ARENA - 16 * WORD_CACHE_ENTRIES
# After the two arenas comes the buffer through which values pass to and from an author's Numba code.
EXCHANGE, EXCHANGE_WORDS = FIRST_ARENA + 2 * ARENA_MEGABYTES * 2**20, 2**23
ROOTS, ROOT_WORDS = EXCHANGE + 8 * EXCHANGE_WORDS, 2**21  # The garbage collector's shadow stack comes last.
OPTIONS_ROOM = 2**22  # The bytes for one question's options: 8,192 of them, of 63 numbers each.
FRAMES_ROOM = 2**18  # The bytes for the paused calls and their lists, which are copied at every move.
PAUSE_ROOM = OPTIONS_ROOM + FRAMES_ROOM  # These follow a state that can pause. Few are ever touched.


def name_of_place(place: str) -> str:
    """How both compilers name a place in memory to LLVM. They must agree, since they may be linked."""
    return place.encode("ascii", "xmlcharrefreplace").decode()


class Context:
    """One thread may use it at a time. The system gives it pages only as they are touched."""

    def __init__(self) -> None:
        arena, start = ARENA_MEGABYTES * 2**20, FIRST_ARENA
        self._memory = mmap.mmap(-1, ROOTS + 8 * ROOT_WORDS, access=mmap.ACCESS_COPY)
        self._words = (ctypes.c_int64 * len(FIELDS)).from_buffer(self._memory)
        self.address = ctypes.addressof(self._words)
        bounds = {
            "top": start,
            "end": start + arena,
            "turn_start": start + arena,
            "turn_end": start + 2 * arena,
        }
        self._blank: Any = [{**bounds, "pin_owner": NO_PIN}.get(name, 0) for name in FIELDS]
        self.allow_garbage(LITTLE_GARBAGE)

    def allow_garbage(self, size: int) -> None:
        self._blank[FIELDS.index("least_garbage")] = size
        self.clear()

    def clear(self) -> None:
        self._words[:] = self._blank

    @property
    def limit_met(self) -> int:
        return int(self._words[FIELDS.index("limit_met")])
