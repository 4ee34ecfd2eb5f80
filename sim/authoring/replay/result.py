"""What a replay found, as data. docs/commands.md says what each field of the JSON means."""

from dataclasses import dataclass, field
from typing import TypedDict

from sim.results.facts import Facts
from sim.results.records import ResultRecord
from sim.text.commands import Command


class NarratedStep(TypedDict):
    """What the game narrated, and then the table as text."""

    told: list[str]
    text: str


@dataclass(frozen=True)
class FrameRecord(ResultRecord):
    """One move, with the table after it. `steps` are the stages in the middle of the move."""

    turn: int
    seat: int | None
    caption: str
    text: str
    number: int = 0
    told: list[str] = field(default_factory=list)
    steps: list[NarratedStep] = field(default_factory=list)

    @property
    def all_steps(self) -> list[NarratedStep]:
        return [*self.steps, {"told": self.told, "text": self.text}]


@dataclass(frozen=True)
class ReplayReading(ResultRecord):
    """One of the two games that `--with` plays."""

    name: str
    command: Command
    ending: str
    frames: list[FrameRecord]


@dataclass(kw_only=True)
class ReplayFacts(Facts):
    index: int = 0
    line: str | None = None  # With --line, this stands in place of the seed and the index.
    frames: list[FrameRecord] = field(default_factory=list)
    seats: list[str] = field(default_factory=list)
    turns: int = 0
    ending: str = ""
    # With --with: both games, and the number of the frame at which they diverge.
    readings: list[ReplayReading] = field(default_factory=list)
    parts_at: int | None = None

    def commands(self) -> list[Command]:
        return [reading.command for reading in self.readings]


FACTS = ReplayFacts
