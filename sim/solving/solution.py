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
class LineStep:
    """A move, with the results of the dice in it. The first step of a line is the set-up."""

    # The move's place among the legal ones. It is None if the mover's strategy is to choose, with these dice.
    place: int | None
    draws: tuple[int, ...]


@dataclass(frozen=True)
class LineOfPlay:
    """A way through a game, from its start."""

    seating: int
    steps: tuple[LineStep, ...]


@dataclass(frozen=True)
class OpeningMove:
    """One of the legal moves, in their order, in a position where the first choice of a game is made."""

    share: float  # How often best play makes it there.
    worth: Bounded  # To the mover, if best play follows.


@dataclass(frozen=True)
class OpeningPosition:
    line: LineOfPlay
    chance: float
    seat: int
    choices: tuple[OpeningMove, ...]


@dataclass(frozen=True)
class NeededMove:
    """A move that is better than every other, in the position at the end of this line."""

    line: LineOfPlay
    place: int


@dataclass(frozen=True)
class Solution:
    method: Method
    positions: int
    metrics: dict[str, Bounded]
    is_whole: bool  # Whether every position that matters, and every likely run of the dice, was followed.
    has_choices: bool
    has_chance: bool
    has_secrets: bool = False
    # What is played for, as the first seat or the replier gets it: a share of the win, or the score.
    worth: Bounded | None = None
    total: float | None = None  # What the seats' stakes add up to, if that is the same in every outcome.
    first_choices: list[OpeningPosition] = field(default_factory=list)
    stuck_line: LineOfPlay | None = None  # A shortest way to a position from which no end can be reached.
    endless_line: LineOfPlay | None = None  # The same, to one from which these players never finish.
    covers_every_move: bool = False  # If so, and there is no `stuck_line`, no play can get the game stuck.
    skips_after_wins: bool = False  # Whether some moves were not followed, where the mover could win at once.
    counts_turns: bool = False  # Whether the limit of turns was applied, as it is in a run.
    meets_limit: bool = False  # Whether some line of play reaches that limit.
    sample_line: LineOfPlay | None = None  # One game, as these players might play it.
    needed_moves: list[NeededMove] = field(default_factory=list)  # These are found only on request.
    iterations: int = 0  # Of CFR+.
