"""What the solver answers with. It is plain data."""

from dataclasses import dataclass, field
from typing import Literal

Method = Literal["sums", "minimax", "best reply", "equilibrium"]


@dataclass(frozen=True)
class Bounded:
    """A number that surely lies from `low` to `high`."""

    value: float
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low


@dataclass(frozen=True)
class Step:
    """A move, with the results of the dice in it. The first of a line is the set-up.

    Its `move` is None if the mover's strategy is to choose, with the same dice.
    """

    move: int | None
    draws: tuple[int, ...]


@dataclass(frozen=True)
class Line:
    """A way through a game, from its start."""

    seating: int
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Choice:
    """One of the legal moves, in their order, in a position where the first choice of a game is made."""

    share: float  # How often best play makes it there.
    worth: Bounded  # To the mover, if best play follows.


@dataclass(frozen=True)
class FirstChoice:
    line: Line
    chance: float
    seat: int
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class Solution:
    method: Method
    positions: int
    metrics: dict[str, Bounded]
    is_whole: bool  # Whether every position that matters, and every run of the dice, was followed.
    has_choices: bool
    has_chance: bool
    has_secrets: bool = False
    # What is played for, as the first seat or the replier gets it: a share of the win, or the score.
    worth: Bounded | None = None
    first_choices: list[FirstChoice] = field(default_factory=list)
    stuck_line: Line | None = None  # A shortest way to a position from which no end can be reached.
    endless_line: Line | None = None  # The same, to one that these players never leave, though others could.
    covers_every_move: bool = False  # If so, and there is no `stuck_line`, no play can get the game stuck.
    skips_after_wins: bool = False  # Whether some moves were not followed, where the mover could win at once.
    counts_turns: bool = False  # Whether the limit of turns was applied, as it is in a run.
    iterations: int = 0  # Of CFR+.
