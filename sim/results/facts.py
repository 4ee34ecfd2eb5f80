"""What every study says of itself. A study's own facts are a subclass, and `Result.about` is their JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

import pandas as pd

from sim.results.estimate import ESTIMATE
from sim.results.records import ResultRecord, estimates_by_metric, rows_of_table
from sim.text import names
from sim.text.commands import Command
from sim.text.values import Value


@dataclass(frozen=True)
class ForbiddenPoint(ResultRecord):
    """A point of a study that the rules forbid."""

    point: dict[str, Value]
    reason: str


@dataclass(frozen=True)
class Term(ResultRecord):
    """What one of a game's events, options or strategies means."""

    kind: str
    name: str
    meaning: str
    default: str | None = None


@dataclass
class Thresholds:
    """The least changes that matter: in a share, and in the mean length as a fraction of itself."""

    share: float = 0.01
    length: float = 0.02


@dataclass(kw_only=True)
class Facts:
    """The fields are in the order of the JSON, which leaves out those that are None.

    Each has a default, since a folder from an earlier release, or a result made by hand, may lack it.
    """

    games_are_per_part: ClassVar[bool] = True  # Whether `games` counts each part's games, or all of them.

    game: str = ""
    summary: str = ""
    cooperative: bool = False
    players: int | list[int] = 0
    games: int = 0
    seed: int | None = None
    rules: dict[str, Value | list[Value]] = field(default_factory=dict)
    strategies: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)

    def commands(self) -> list[Command]:
        """The commands among these facts, which a saved folder points at its own copies of files."""
        return []

    def chapter_names(self) -> list[str]:
        """The names of the results that this one is made of, as a review is."""
        return []

    def chapters_on_page(self) -> dict[str, bool]:
        """The chapters that follow it on a page, each with whether all its replays are shown."""
        return {}

    @property
    def player_counts(self) -> list[int]:
        return self.players if isinstance(self.players, list) else [self.players]

    @property
    def sides(self) -> Sequence["Facts"]:
        return [self]

    def keys(self, rows: pd.DataFrame) -> list[str]:
        """The columns that tell apart the rows of one metric."""
        return [key for key in rows.columns if key not in ("before", "after", "metric", "verdict", *ESTIMATE)]

    def estimates(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> dict[str, object]:
        """The figures of the JSON."""
        return {"rows": rows_of_table(rows)}

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        """`pig sweep: 1,000 games each, 2 players, seed 7`."""
        games = list(dict.fromkeys(side.games for side in self.sides))
        players = list(dict.fromkeys(count for side in self.sides for count in side.player_counts if count))
        seeds = list(dict.fromkeys(side.seed for side in self.sides if side.seed is not None))
        parts = []
        if any(games):
            most = "up to " if "games" in rows and rows["games"].nunique() > 1 else ""
            counts = names.listed((f"{count:,}" for count in games), "and")
            per_part = " each" if self.games_are_per_part and len(games) == 1 else ""
            parts.append(f"{most}{counts} {'game' if games == [1] else 'games'}{per_part}")
        if players:
            parts.append(f"{names.listed(players, 'and')} {'player' if players == [1] else 'players'}")
        if seeds:
            parts.append(f"{'seeds' if len(seeds) > 1 else 'seed'} {names.listed(seeds, 'and')}")
        return f"{f'{self.game} {verb}'.rstrip()}: {', '.join(parts)}"


F = TypeVar("F", bound=Facts)


def by_metric(rows: pd.DataFrame) -> dict[str, dict[str, float]]:
    return {metric: estimate._asdict() for metric, estimate in estimates_by_metric(rows).items()}
