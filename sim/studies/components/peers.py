"""The cards with which a card may fairly be compared, and how far from them it may lie."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sim.text import names
from sim.text.values import Value

KIND_COLUMNS, COST_COLUMNS = ("kind", "type", "category", "class"), ("cost", "price")
FEWEST_PEERS = 2
FAR_OUT = 3.0  # Tukey's outer fence lies this many interquartile ranges beyond a quartile.
WIDE_GAP = 1.25  # As in Dixon's test, a gap is measured against the whole range of the peers.


class Traits(NamedTuple):
    """A card's kind and cost. Each is the same for all the cards of a table that has no such column."""

    kind: Value
    cost: float

    def is_peer_of(self, other: "Traits", is_bought: bool) -> bool:
        """A dear card is meant to be better, so one that is bought is held only to those about as dear."""
        return self.kind == other.kind and not (is_bought and self.cost < other.cost - 1)


def traits_of(rows: Sequence[Mapping[str, Value]]) -> list[Traits]:
    columns = {names.fold(column): [row[column] for row in rows] for column in (rows[0] if rows else ())}
    kinds = (columns[name] for name in KIND_COLUMNS if name in columns)
    costs = (columns[name] for name in COST_COLUMNS if name in columns)
    # A column in which no two cards agree is their name, whatever it is called.
    kind = next((column for column in kinds if len(set(column)) < len(rows)), [""] * len(rows))
    cost = next((column for column in costs if not isinstance(column[0], str)), [0] * len(rows))
    return [Traits(one, float(other)) for one, other in zip(kind, cost, strict=True)]


def fences(peers: Sequence[float], least: float) -> tuple[float, float]:
    """The range that is unremarkable among these figures. It reaches `least` or more past a quartile."""
    lower, upper = map(float, np.quantile(peers, [0.25, 0.75]))
    reach = max(FAR_OUT * (upper - lower), least)
    # Among a few peers in two clusters, the quartiles span them all, so the gap to the nearest counts too.
    gap = max(WIDE_GAP * (max(peers) - min(peers)), least)
    return max(lower - reach, min(peers) - gap), min(upper + reach, max(peers) + gap)
