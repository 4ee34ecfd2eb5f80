"""What to tell an author whose code cannot be compiled, or has met a limit of compiled code."""

import enum
from dataclasses import dataclass

CHANGED_GLOBAL = "a global or a tuple cannot be changed during play. Keep what changes in State"
NOTHING = "a function gave back nothing here. End each way through it with `return` and a value"
NOT_AN_INTEGER = "this needs a whole number. To divide and get one, use // and not /"
UNCALLED = "a method does nothing until it is called. Put brackets after its name"
CHANCE = (
    "chance must come from the dice, or a seed would not fix the game. "
    "Use dice.roll(6), dice.choice(items), dice.chance(p) or dice.shuffle(items)"
)
NO_ORDER = "a set has no fixed order. Loop over sorted(set(...)), or over dict.fromkeys(...) of the items"
OVERFLOW = (
    "a whole number outgrew 64 bits here. Keep it smaller, as with %, "
    "or use kit.shl and kit.signed for bits that should wrap"
)
DEEPEST = 2000  # Calls under way. It is far short of a thread's stack, whose overflow is fatal.
TOO_DEEP = f"a function calls itself without end, or over {DEEPEST:,} calls deep"
UNSETTLED = "a value here is put inside itself, deeper each time. Keep its parts in a list"
TOO_MUCH_WORK = (
    "the values here can be of too many types for the compiler to follow. "
    "Give each variable and each list one type of value"
)
LISTS_TOO_LARGE = "the lists that this move has made take over {} MB. Does one grow without end?"


class Cause(enum.IntEnum):
    """Why a line cannot be compiled."""

    FAULT = enum.auto()  # It is wrong, or it is not allowed in a game.
    UNKNOWN_CARD = enum.auto()  # It names a card that the table lacks.
    UNKNOWN_QUESTION = enum.auto()  # A strategy answers a question that the game never asks.
    OUT_OF_MEMORY = enum.auto()  # It made too many lists. As plain Python it might never stop.
    UNSUPPORTED = enum.auto()  # It is sound Python that the compiler does not know.


class Refusal(Exception):
    """This line cannot be played, whatever the values in it."""


class UnknownCard(Refusal):
    """This line compares a card's name with a word that is no card's name."""


class Mismatch(Exception):
    """Python would raise here for values of these kinds. It is a fault unless the line works for others."""


class Uncompiled(Exception):
    """This is sound Python that the compiler does not know, so the game must be played as plain Python."""


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    text: str
    cause: Cause = Cause.FAULT

    @classmethod
    def of(cls, error: Exception, file: str, line: int) -> "Problem":
        causes = {Uncompiled: Cause.UNSUPPORTED, UnknownCard: Cause.UNKNOWN_CARD}
        return cls(file, line, str(error), causes.get(type(error), Cause.FAULT))

    @property
    def is_fault(self) -> bool:
        """False if the game can still be played as plain Python."""
        return self.cause is not Cause.UNSUPPORTED


class Problems(Exception):
    """All that kept a function from being compiled, in the order of its lines."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(*problems)
        self.problems = problems
