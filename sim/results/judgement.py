"""A study's answer to one question, in the form in which a review ranks it against other studies' answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from sim.results.estimate import UNKNOWN, Estimate
from sim.results.finding import GRAVE, Finding
from sim.results.metrics import Metric

ConcernKind = Literal[
    "endings", "draws", "difficulty", "seats", "roles", "rulings", "strong cards", "stalls", "course",
    "pairs", "weak cards", "needed moves", "dead moves", "foregone",
]  # fmt: skip
# The topics of a card or a move that the players left alone, and of anything that their games never met.
UNUSED, UNTESTED = "unused", "untested"
NO_METRIC = Metric("", "", "number")


@dataclass(frozen=True)
class Judgement:
    """A study gives one for every move, card or reading, where its findings may name only the worst."""

    kind: ConcernKind
    finding: Finding
    players: int
    metric: Metric = NO_METRIC
    size: Estimate = UNKNOWN
    name: str = ""  # The ruling, card or move, if it is about one.
    # This tells it from others of its topic and name: a ruling's reading, or a card's table.
    detail: str = ""
    weight: float = 0.0  # This ranks it among its kind. Where it can be, it is a change in a win chance.
    # Where a fault could go either way: whether each seat, role, move or card is surely high (1) or low (-1).
    leanings: Mapping[str, int] = field(default_factory=dict)
    # Of a card or a move that is left alone while most of its peers are used: for it and then for each of
    # those, the ban that holds a player to that one.
    peers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def is_grave(self) -> bool:
        return self.finding.level in GRAVE

    def leans_with(self, other: "Judgement") -> bool:
        """Whether both show the same fault, and not merely faults of one kind."""
        products = [side * other.leanings.get(name, 0) for name, side in self.leanings.items() if side]
        is_reversed = self.is_reversed_in(other) or other.is_reversed_in(self)
        return self.kind == other.kind and not is_reversed and (not products or max(products) > 0)

    def is_reversed_in(self, other: "Judgement") -> bool:
        """Whether the seat, role, move or card that its finding is about leans the opposite way there."""
        subject = self.finding.subject
        return self.leanings.get(subject, 0) * other.leanings.get(subject, 0) < 0
