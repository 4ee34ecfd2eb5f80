"""What `solve` found, as data. docs/solving.md says what each field of the JSON means."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.facts import Facts, by_metric
from sim.results.metrics import Unit
from sim.results.records import ResultRecord
from sim.results.wording import counted
from sim.text.commands import Command

Question = Literal["best play", "given players", "best reply"]
Stuck = Literal["never", "sometimes", "unknown"]


@dataclass(frozen=True)
class OpeningRecord(ResultRecord):
    """One of the moves on offer when the first choice of a game is made."""

    move: str
    estimate: Estimate  # What the mover gets if best play follows: its share of the win, or its score.
    best: bool  # Whether no other move there is better. In an equilibrium, whether it is played.
    share: float  # How often best play makes it there.
    seat: int
    position: str  # What the mover sees. It is empty if every game has the same first choice.
    chance: float  # Of that position.


@dataclass(frozen=True)
class Figure(ResultRecord):
    estimate: Estimate


@dataclass(kw_only=True)
class SolveFacts(Facts):
    games_are_per_part = False

    question: Question = "best play"
    method: str = ""
    exact: bool = False
    positions: int = 0
    iterations: int | None = None  # Of CFR+.
    against: str | None = None
    stake: Literal["win", "score"] = "win"  # What best play plays for.
    value: Figure | None = None  # How much of the stake seat 1, or the best reply, can be sure of.
    exploitability: Figure | None = None  # How much more the best reply gets than it would against best play.
    forced_winner: int | None = None  # The seat that wins whatever its rival and the dice do.
    openings: list[OpeningRecord] = field(default_factory=list)
    stuck: Stuck = "unknown"  # Whether any play at all can get the game stuck.
    stuck_replay: Command | None = None

    @property
    def unit(self) -> Unit:
        """The unit of the stake."""
        return "number" if self.stake == "score" else "share"

    def commands(self) -> list[Command]:
        return [self.stuck_replay] if self.stuck_replay else []

    def keys(self, rows: pd.DataFrame) -> list[str]:
        return []

    def estimates(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> dict[str, object]:
        return {"metrics": by_metric(rows)}

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        parts = (self.question, counted(self.player_counts[0], "player"), counted(self.positions, "position"))
        return f"{self.game} {verb}: {', '.join(parts)}"


FACTS = SolveFacts
