"""How compiled code lays out objects, and the lists and dicts that they hold, after a state's own bytes.

The heap is made of *blocks*. A block has a header and then *slots*, each of which is a tag and a payload. The
tag says the value's type. The payload is the value, or a *handle*: the offset of another block from the
start of the state. So a copy of the bytes is a copy of the game, and the heap can be walked without knowing
the game's types. Blocks never move. Plain play has no heap, and uses Python's own objects.
"""

from typing import Any

from sim.kit.bits import rarely
from sim.kit.primitives import LINE, copy_line

GAP = 2**23  # The bytes between a state and its heap, which a paused turn may use.
MEGABYTES = 16
SPARE = GAP + MEGABYTES * 2**20  # All that follows a state in compiled play. Few of its pages are touched.

# The offsets of the words of a block's header.
COUNT = 0  # How many of its slots are in use.
ROOM = (
    8  # For a list, how many slots it has, or -1 if it is a constant. For an object, the code of its class.
)
ITEMS = 16  # Where its slots are. A list that has outgrown its own block uses those of another.
SIZE_CLASS = 24
BASE = 32  # Minus its own handle, which leads back to the state. No tag is negative, so this marks a header.
LINK = 40  # It is 0, except while the heap is being walked.
HEADER = 48

SLOT, PAYLOAD = 16, 8
BOX_BASE = 16  # A `Boxed` field is a slot, and then minus the field's own offset.

# The low bits of a tag are its kind. From `LIST` on, the payload is a handle.
KIND_BITS = 4
KIND_MASK = 2**KIND_BITS - 1
UNSET, NOTHING, INTEGER, FLOAT, CODE = range(5)
LIST, TUPLE, RECORD, DICT, SET, OBJECT = range(8, 14)
KEYS, VALUES = 1, 3  # The slots of a dict or a set that hold the lists of its keys and of its values.


def start_of(state_size: int) -> int:
    return (state_size + GAP) & -LINE


def copy_heap(source: Any, target: Any, state_size: int) -> None:
    if rarely(source._heap_bytes):
        start = start_of(state_size)
        for offset in range(start, start + source._heap_bytes, LINE):
            copy_line(source, target, offset)
