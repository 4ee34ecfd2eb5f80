"""What a review found, as data. docs/commands.md says what each field of the JSON means."""

from dataclasses import dataclass, field, replace

import pandas as pd

from sim.results.facts import Facts
from sim.results.finding import Basis, Level
from sim.results.judgement import ConcernKind
from sim.results.records import ResultRecord
from sim.text.commands import Command

MOST_CHIEF = 5  # How many concerns a review opens with.
LOST = "lost"  # The topic of the finding that a part failed.
# The topics of a review's other findings: a concern; a fault that is not confirmed; how good its player is;
# the check's warning that a seat never moves; and that the review is still being played.
CONCERN, UNCONFIRMED, STRENGTH, SKIPPED, DRAFT = "concern", "unconfirmed", "strength", "skipped_seat", "draft"
PLANS = "plans"  # The topic of the verdict on the plans, and the name of the part that found them.


@dataclass(frozen=True)
class ConcernRecord(ResultRecord):
    level: Level
    kind: ConcernKind
    title: str
    evidence: str
    skill: str
    about_skill: str
    command: Command
    part: str
    topic: str
    basis: Basis = "bots"
    grounds: str = ""  # What it rests on, or why it is in doubt, in a sentence.
    distance: float = 0.0  # How far the game is from right, from 0 to 1.


@dataclass(frozen=True)
class PartRecord(ResultRecord):
    name: str
    title: str
    strategies: list[str]
    on_page: bool
    all_replays: bool


@dataclass(kw_only=True)
class ReviewFacts(Facts):
    games_are_per_part = False

    concerns: list[ConcernRecord] = field(default_factory=list)  # The worst first.
    unconfirmed: list[ConcernRecord] = field(default_factory=list)  # What only some bots showed.
    parts: list[PartRecord] = field(default_factory=list)

    def commands(self) -> list[Command]:
        return [concern.command for concern in (*self.concerns, *self.unconfirmed)]

    def chapter_names(self) -> list[str]:
        return [part.name for part in self.parts]

    def chapters_on_page(self) -> dict[str, bool]:
        return {part.name: part.all_replays for part in self.parts if part.on_page}

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        return Facts.heading(replace(self, games=0), verb, rows)


FACTS = ReviewFacts
