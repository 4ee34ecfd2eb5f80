"""What every study says of itself. A study's own facts are a subclass, and `Result.about` is their JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, ClassVar, TypeVar, get_args

import pandas as pd

from sim.results.estimate import ESTIMATE
from sim.text import names

Records = list[dict[Any, Any]]
T = TypeVar("T")


@dataclass
class Facts:
    each: ClassVar[bool] = True  # Whether `games` counts those of each part of the study.

    game: str
    summary: str
    cooperative: bool
    players: int | list[int]
    games: int
    seed: int | None
    rules: dict[str, Any]
    strategies: list[str]
    assumed: list[str]

    def about(self) -> dict[str, Any]:
        """As plain data, without the fields that are None."""
        found = {}
        for name, value in vars(self).items():
            if value is not None:
                found[name.rstrip("_")] = _plain(value)
        return found

    @property
    def player_counts(self) -> list[int]:
        return self.players if isinstance(self.players, list) else [self.players]

    @property
    def sides(self) -> Sequence["Facts"]:
        return [self]

    def keys(self, rows: pd.DataFrame) -> list[Any]:
        """The columns that tell apart the rows of one metric."""
        return [key for key in rows if key not in ("before", "after", "metric", "verdict", *ESTIMATE)]

    def estimates(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
        """The figures of the JSON."""
        return {"rows": rows.to_dict("records")}

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        """`pig sweep: 1,000 games each, 2 players, seed 7`."""
        games = list(dict.fromkeys(side.games for side in self.sides))
        players = list(dict.fromkeys(count for side in self.sides for count in side.player_counts if count))
        seeds = list(dict.fromkeys(side.seed for side in self.sides if side.seed is not None))
        parts = []
        if any(games):
            most = "up to " if "games" in rows and rows["games"].nunique() > 1 else ""
            counts = names.listed((f"{count:,}" for count in games), "and")
            each = " each" if self.each and len(games) == 1 else ""
            parts.append(f"{most}{counts} {'game' if games == [1] else 'games'}{each}")
        if players:
            parts.append(f"{names.listed(players, 'and')} {'player' if players == [1] else 'players'}")
        if seeds:
            parts.append(f"{'seeds' if len(seeds) > 1 else 'seed'} {names.listed(seeds, 'and')}")
        return f"{f'{self.game} {verb}'.rstrip()}: {', '.join(parts)}"


def by_metric(rows: pd.DataFrame) -> dict[Any, Any]:
    return rows.set_index("metric")[ESTIMATE].to_dict("index")


def read(kind: type[T], about: Mapping[str, Any]) -> T:
    """Facts, or a part of them, from plain data. A missing field is None if it may be, or else empty."""
    given: dict[str, Any] = {}
    for field in fields(kind):  # type: ignore[arg-type]
        types: Any = get_args(field.type) if isinstance(field.type, UnionType) else [field.type]
        value = about.get(field.name.rstrip("_"))
        if value is None and NoneType in types:
            given[field.name] = None
        elif is_dataclass(types[0]):
            given[field.name] = read(types[0], value or {})  # type: ignore[arg-type]
        else:
            given[field.name] = types[0]() if value is None else value
    return kind(**given)


def _plain(value: Any) -> Any:
    if isinstance(value, Facts):
        return value.about()
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
