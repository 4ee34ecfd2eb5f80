"""What `run --by` found, as data. docs/why.md says what each field of the JSON means."""

from dataclasses import dataclass, field

import pandas as pd

from sim.results.facts import Facts
from sim.results.records import ResultRecord


@dataclass(frozen=True)
class SetupRecord(ResultRecord):
    setup: str
    games: int
    verdict: str


@dataclass(kw_only=True)
class ByFacts(Facts):
    games_are_per_part = False

    by: str = ""
    where: str | None = None
    setups: list[SetupRecord] = field(default_factory=list)  # Ranked, or for bands of numbers in their order.
    of_each_seat: bool | None = None  # If so, a set-up is a seat's, and its `games` count seats.

    def keys(self, rows: pd.DataFrame) -> list[str]:
        return ["setup"]

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        return super().heading(f"by {self.by}", rows)


FACTS = ByFacts
