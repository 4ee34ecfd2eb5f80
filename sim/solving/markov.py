"""Where play stops, and after how long, when the chosen actions make the graph a Markov chain.

All the probability starts at the root, and is pushed along the edges, one component at a time. Within one
that has cycles it is pushed round until next to none is left. None is ever made or lost, so what is left
bounds the error.
"""

from typing import Any

from sim import kit
from sim.engine.bridge.kernel import kernel
from sim.solving.graph import ENDED, MOST_WORK, Graph
from sim.solving.rows import FLOATS

NEXT_TO_NONE = 1e-13  # Of what came into a component.
FEWEST_SWEEPS = 64


class Masses(kit.Record):
    # For each node, the probability that lies there, and that times its mean count of turns.
    masses: Any = FLOATS
    stranded: float  # What was left within components.
    work: int


@kernel("the sums over all games")
def push_through(graph: Graph, flow: Masses) -> int:
    order, end = graph.order, graph.ordered
    while end:
        start = end - 1
        while start and not order[start - 1] & 1:
            start -= 1
        left = entered = mass_in(graph, flow, start, end) if graph.kinds[order[start] >> 1] < ENDED else 0.0
        sweeps = 0
        while left > entered * NEXT_TO_NONE and (flow.work < MOST_WORK or sweeps < FEWEST_SWEEPS):
            for place in range(end - 1, start - 1, -1):
                push(graph, flow, order[place] >> 1)
            left, sweeps = mass_in(graph, flow, start, end), sweeps + 1
        flow.stranded += left
        graph.done, end = graph.ordered - start, start
    return 0


def mass_in(graph: Graph, flow: Masses, start: int, end: int) -> float:
    total = 0.0
    for place in range(start, end):
        total += flow.masses[2 * (graph.order[place] >> 1)]
    return total


def push(graph: Graph, flow: Masses, node: int) -> None:
    masses, first, end, actions = flow.masses, graph.first_edges[node], graph.first_edges[node + 1], 0
    for edge in range(first, end):
        actions += graph.chosen[edge] & graph.steps[edge]
    mass, turns = masses[2 * node] / actions, masses[2 * node + 1] / actions
    masses[2 * node] = masses[2 * node + 1] = 0.0
    for edge in range(first, end):
        if graph.chosen[edge]:
            target, chance = graph.targets[edge], graph.chance(edge)
            masses[2 * target] += chance * mass
            masses[2 * target + 1] += chance * (turns + mass * (graph.steps[edge] >> 1))
    flow.work += end - first
