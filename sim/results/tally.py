"""What playing a block of games gives. Tallies hold only integers, so they add exactly, in any order.

`Tally.groups` has a row for each of the 100 groups of games, and these columns of sums:

| column | summed over the group's games |
|---|---|
| `games`, `turns` | 1; the game's length |
| `decisions`, `choices` | 1 for each move made; the legal moves that it was chosen from |
| `end.ENDING` | 1 if the game ended so |
| `win.seatK`, `win.playerK` | the share of the win, in `WIN` units |
| `count.EVENT`, `games.EVENT` | how often the event happened; 1 if it did |
| `measure.NAME` | an end-of-game measure, in `POINT` units |
| `role.games.ROLE`, `role.wins.ROLE` | 1 if the role took part; its share of the win |
| `meet.games.A.B`, `meet.wins.A.B` | 1 if roles number A and B both took part; A's share of the win |

A game with a score adds the first two of these, and the rest unless it is solitaire or co-operative:

| column | summed over the group's games |
|---|---|
| `score.seatK` | the final score, in `POINT` units |
| `score.playerK` | the same by player |
| `lead_changes` | times that a seat became sole leader after another had been |
| `comeback` | in a game won: 1 if every winner was behind at turn floor(length / 2) |
| `margin` | in a game won: the best winner's score less the best loser's, in `POINT` units |
| `leader.games.N`, `leader.wins.N` | 1 if one seat led after N% of the turns; its share of the win |

A tracked experiment adds these, for each of the `SIDES`:

| column | summed over the group's games |
|---|---|
| `seats.SIDE` | the number of seats on that side |
| `track.NAME.SIDE`, `points.NAME.SIDE` | their final values, in `POINT` units |

`Tally.recounts` measures fairness from another place. It leaves out any of these that is all 0:

| key | summed over the group's games |
|---|---|
| `noted`, `shared` | 1, unless release 0.2.0 or an earlier one played it; 1 if the win was shared |
| `starts.seatK` | 1 if the set-up left this seat to move, and it is not the first |
| `win.seatK` | what that column would gain if the seats were numbered from the one that started |
| `role.*`, `meet.*` | what those would gain if roles were counted as they end, and not as dealt |
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

GROUPS = 100
WIN = 27_720  # Any number of seats up to 12 divides it, so shared wins stay whole.
POINT = 2**30
ENDINGS = ("win", "draw", "loss", "deadlock", "timeout")
STAGES = (10, 20, 30, 40, 50, 60, 70, 80, 90)
SIDES = ("mean", "winner", "loser")  # Every seat, those that won, and all the others.
NOTED, SHARED, STARTS = "noted", "shared", "starts.seat"
EXAMPLES = 3
ENDLESS_TURN = "endless turn"  # Among the examples: games that timed out short of the limit of turns.
TIMED_GAMES = 20_000  # The turns on which events happen are noted only for games below this index.
TIMED_TURNS = 1_000  # Those turns count from 1, and this one stands for all later ones too.


@dataclass(frozen=True, eq=False)
class Tally:
    columns: tuple[str, ...]
    groups: np.ndarray  # Of Python integers, which cannot overflow.
    lengths: Mapping[int, int]  # The number of games of each length.
    longest: tuple[int, int]  # The greatest length, and the lowest index of a game that long.
    examples: Mapping[str, tuple[int, ...]]  # The lowest indices with each `end.ENDING` or `EVENT`.
    event_turns: Mapping[str, Mapping[int, int]]  # How often each event happened on each turn.
    recounts: Mapping[str, np.ndarray] = field(default_factory=dict)

    def noted(self, key: str) -> int:
        return int(self.recounts[key].sum()) if key in self.recounts else 0

    def recounted(self) -> "Tally":
        """The same games, with the seats numbered from the starter and the roles as they end."""
        groups = self.groups.copy()
        for name in self.recounts.keys() & self.columns:
            groups[:, self.columns.index(name)] += self.recounts[name]
        return replace(self, groups=groups, recounts={})

    def __getitem__(self, column: str) -> np.ndarray:
        return self.groups[:, self.columns.index(column)]

    def total(self, column: str) -> int:
        return int(self[column].sum())

    @property
    def games(self) -> int:
        return self.total("games")

    def __add__(self, other: "Tally") -> "Tally":
        if self.columns != other.columns:
            raise ValueError("tallies of different experiments do not add")
        examples = {
            name: tuple(sorted({*self.examples.get(name, ()), *other.examples.get(name, ())})[:EXAMPLES])
            for name in sorted({*self.examples, *other.examples})
        }
        event_turns = {
            name: _sum(self.event_turns.get(name, {}), other.event_turns.get(name, {}))
            for name in sorted({*self.event_turns, *other.event_turns})
        }
        longest = max(self.longest, other.longest, key=lambda game: (game[0], -game[1]))
        lengths = _sum(self.lengths, other.lengths)
        none = np.zeros(GROUPS, dtype=object)
        recounts = {
            name: self.recounts.get(name, none) + other.recounts.get(name, none)
            for name in {*self.recounts, *other.recounts}
        }
        recounts = {name: sums for name, sums in recounts.items() if np.any(sums)}
        groups = self.groups + other.groups
        return Tally(self.columns, groups, lengths, longest, examples, event_turns, recounts)

    def __eq__(self, other: object) -> bool:
        """A tally of an earlier release has no recounts, so those are compared only if both are whole."""
        if not isinstance(other, Tally):
            return False
        are_noted = all(tally.noted(NOTED) == tally.games for tally in (self, other))
        ours, theirs = (tally if are_noted else replace(tally, recounts={}) for tally in (self, other))
        return ours.to_json() == theirs.to_json()

    def to_json(self) -> dict[str, Any]:
        return {
            "columns": list(self.columns),
            "groups": self.groups.tolist(),
            "lengths": _pairs(self.lengths),
            "longest": list(self.longest),
            "examples": {name: list(indices) for name, indices in sorted(self.examples.items())},
            "event_turns": {name: _pairs(turns) for name, turns in sorted(self.event_turns.items())},
            "recounts": {name: sums.tolist() for name, sums in sorted(self.recounts.items())},
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Tally":
        return cls(
            tuple(data["columns"]),
            np.array(data["groups"], dtype=object).reshape(GROUPS, len(data["columns"])),
            dict(data["lengths"]),
            (data["longest"][0], data["longest"][1]),
            {name: tuple(indices) for name, indices in data["examples"].items()},
            {name: dict(turns) for name, turns in data["event_turns"].items()},
            {name: np.array(sums, dtype=object) for name, sums in data.get("recounts", {}).items()},
        )


def _sum(first: Mapping[int, int], second: Mapping[int, int]) -> dict[int, int]:
    total = Counter(first)
    total.update(second)
    return dict(total)


def _pairs(counts: Mapping[int, int]) -> list[list[int]]:
    return [[key, count] for key, count in sorted(counts.items())]
