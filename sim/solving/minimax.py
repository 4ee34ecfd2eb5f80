"""Best play in a game without secrets: expectiminimax, by interval iteration where positions repeat.

Each side has an upper bound on what it can get from each position, and the other's is its lower bound. A
component without cycles needs one step backwards. Within any other, both bounds fall until they meet.

A bound can hold itself up round a cycle, as if going round for ever were a win. So it is also lowered to the
widest path out of the component, as in Phalakarn, Takisaka, Haas and Hasuo's bounded value iteration.
"""

import math
from typing import Any

from sim import kit
from sim.engine.bridge.kernel import kernel
from sim.solving.graph import CHANCE, ENDED, MOST_WORK, Graph
from sim.solving.rows import BYTES, FLOATS, INDICES

SWEEPS_BETWEEN_CHECKS = 16
FEWEST_SWEEPS = 64
FAR = 2**30


class ValueBounds(kit.Record):
    bounds: Any = FLOATS  # For each node, the most that the maximiser can get, and minus the least.
    maximisers: int  # A bit for each seat.
    for_ever: float  # What a game that never ends is worth.
    turn_cost: float
    settled: float  # A change that is no larger than this is rounding.
    tie: float  # Actions whose values are this close are equally good.
    widths: Any = FLOATS
    is_inside: Any = BYTES
    distances: Any = INDICES
    work: int

    def side_of(self, kind: int) -> int:
        """It is 0 for the maximiser. Chance has one action, so either side will do for it."""
        return 0 if kind == CHANCE else 1 - (self.maximisers >> kind & 1)

    def worth(self, graph: Graph, edge: int, side: int) -> float:
        cost = self.turn_cost * (graph.steps[edge] >> 1)
        return graph.chance(edge) * (self.bounds[2 * graph.targets[edge] + side] + (cost if side else -cost))


@kernel("the search for best play")
def tighten(graph: Graph, values: ValueBounds) -> int:
    start = 0
    while start < graph.ordered:
        end = graph.component_end(start)
        if graph.kinds[graph.order[start] >> 1] < ENDED:
            settle(graph, values, start, end)
        graph.done = start = end
    return 0


def settle(graph: Graph, values: ValueBounds, start: int, end: int) -> None:
    sweeps, earlier_gap = 0, math.inf
    while values.work < MOST_WORK or sweeps < FEWEST_SWEEPS:
        change = gap = 0.0
        for place in range(start, end):
            node = graph.order[place] >> 1
            change = max(change, back_up(graph, values, node))
            gap = max(gap, values.bounds[2 * node] + values.bounds[2 * node + 1])
        sweeps += 1
        is_still, is_due = change <= values.settled, sweeps % SWEEPS_BETWEEN_CHECKS == 0
        if gap <= values.settled or (is_still and gap <= values.tie / 100):
            return
        if end == start + 1 and not has_loop(graph, graph.order[start] >> 1):
            return
        if is_still or (is_due and gap > earlier_gap / 2):
            for side in range(2):
                change = max(change, deflate(graph, values, start, end, side))
            if change <= values.settled:
                return
        earlier_gap = gap if is_due else earlier_gap


def has_loop(graph: Graph, node: int) -> bool:
    for edge in range(graph.first_edges[node], graph.first_edges[node + 1]):
        if graph.targets[edge] == node:
            return True
    return False


def back_up(graph: Graph, values: ValueBounds, node: int) -> float:
    """Bellman's update of both bounds. It gives how far they moved."""
    bounds, own = values.bounds, values.side_of(graph.kinds[node])
    most, least, ours, theirs = -math.inf, math.inf, 0.0, 0.0
    first, end = graph.first_edges[node], graph.first_edges[node + 1]
    for edge in range(first, end):
        if graph.chosen[edge]:
            ours, theirs = ours + values.worth(graph, edge, own), theirs + values.worth(graph, edge, 1 - own)
            if graph.steps[edge] & 1:
                most, least, ours, theirs = max(most, ours), min(least, theirs), 0.0, 0.0
    values.work += end - first
    ours, theirs = bounds[2 * node + own], bounds[2 * node + 1 - own]
    bounds[2 * node + own], bounds[2 * node + 1 - own] = min(ours, most), min(theirs, least)
    return max(ours - most, theirs - least)


def deflate(graph: Graph, values: ValueBounds, start: int, end: int, side: int) -> float:
    """To get more than `for_ever`, a side must leave the component, by actions that each promise so much."""
    for place in range(start, end):
        node = graph.order[place] >> 1
        values.is_inside[node], values.widths[node] = 1, -values.for_ever if side else values.for_ever
    is_widening = True
    while is_widening:
        is_widening = False
        for place in range(start, end):
            node = graph.order[place] >> 1
            width = width_of(graph, values, node, side)
            if width > values.widths[node]:
                values.widths[node], is_widening = width, True
    change = 0.0
    for place in range(start, end):
        node = graph.order[place] >> 1
        at, values.is_inside[node] = 2 * node + side, 0
        change = max(change, values.bounds[at] - values.widths[node])
        values.bounds[at] = min(values.bounds[at], values.widths[node])
    return change


def width_of(graph: Graph, values: ValueBounds, node: int, side: int) -> float:
    most, least, promise, onward = -math.inf, math.inf, 0.0, -math.inf
    first, end = graph.first_edges[node], graph.first_edges[node + 1]
    for edge in range(first, end):
        if graph.chosen[edge]:
            target = graph.targets[edge]
            promise += values.worth(graph, edge, side)
            onward = max(onward, values.widths[target] if values.is_inside[target] else math.inf)
            if graph.steps[edge] & 1:
                most, least = max(most, min(promise, onward)), min(least, min(promise, onward))
                promise, onward = 0.0, -math.inf
    values.work += end - first
    return most if values.side_of(graph.kinds[node]) == side else least


@kernel("the choice of best moves")
def choose(graph: Graph, values: ValueBounds, hurries: int) -> int:
    """Leave only the best actions chosen.

    A move that keeps a win in hand may lead round for ever. So if it `hurries`, the side that is ahead takes
    the shortest way to an end among its best actions, and the other side the longest.
    """
    start = 0
    while start < graph.ordered:
        end = graph.component_end(start)
        for place in range(start, end):
            node = graph.order[place] >> 1
            if graph.kinds[node] < CHANCE:
                keep_best(graph, values, node)
            if hurries and graph.kinds[node] < ENDED and leader_at(values, node) >= 0:
                values.distances[node] = FAR
        is_nearing = hurries != 0
        while is_nearing:
            is_nearing = False
            for place in range(start, end):
                node = graph.order[place] >> 1
                if values.distances[node]:
                    distance = distance_from(graph, values, node, -1)
                    is_nearing |= distance < values.distances[node] and end > start + 1
                    values.distances[node] = min(distance, values.distances[node])
        for place in range(start, end if hurries else start):
            node = graph.order[place] >> 1
            if graph.kinds[node] < CHANCE and 0 < values.distances[node] < FAR:
                distance_from(graph, values, node, values.distances[node])
        graph.done = start = end
    return 0


def keep_best(graph: Graph, values: ValueBounds, node: int) -> None:
    """An action is judged by what it is sure to give, which is minus the other side's upper bound."""
    other, best = 1 - values.side_of(graph.kinds[node]), math.inf
    for is_dropping in range(2):
        conceded, first = 0.0, graph.first_edges[node]
        for edge in range(first, graph.first_edges[node + 1]):
            conceded += values.worth(graph, edge, other)
            if graph.steps[edge] & 1:
                best = min(best, conceded) if graph.chosen[edge] else best
                if is_dropping and conceded > best + values.tie:
                    drop(graph, first, edge + 1)
                conceded, first = 0.0, edge + 1


def drop(graph: Graph, first: int, end: int) -> None:
    for edge in range(first, end):
        graph.chosen[edge] = 0


def leader_at(values: ValueBounds, node: int) -> int:
    """The side that is sure of more than a game without end would give it, or -1."""
    if -values.bounds[2 * node + 1] > values.for_ever + values.tie:
        return 0
    return 1 if values.bounds[2 * node] < values.for_ever - values.tie else -1


def distance_from(graph: Graph, values: ValueBounds, node: int, only: int) -> int:
    """The moves to an end, with the best of luck. Unless `only` is -1, other distances are dropped."""
    nearest, farthest, distance, first = FAR, 0, FAR, graph.first_edges[node]
    for edge in range(first, graph.first_edges[node + 1]):
        distance = min(distance, values.distances[graph.targets[edge]] + 1)
        if graph.steps[edge] & 1:
            if graph.chosen[edge]:
                nearest, farthest = min(nearest, distance), max(farthest, distance)
            if only >= 0 and distance != only:
                drop(graph, first, edge + 1)
            distance, first = FAR, edge + 1
    return nearest if values.side_of(graph.kinds[node]) == leader_at(values, node) else farthest
