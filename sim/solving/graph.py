"""A game as a graph: its positions, the actions in each, and the outcomes of each action.

The edges of a position lie together, action by action, as in a compressed sparse row matrix. Where no player
is free to choose, there is one action.
"""

from typing import Any

from sim import kit
from sim.engine.bridge.kernel import kernel
from sim.kit import layout, views
from sim.solving.rows import BYTES, FLOATS, INDICES, WORDS, first

# The first two nodes are not positions. One is before the set-up, and one stands for what was not followed.
ROOT, UNFOLLOWED, FIRST_POSITION = range(3)
# A node's kind is the seat that is free to choose there, or else one of these. From ENDED on, play stops.
CHANCE, ENDED, STUCK, ENDLESS, UNKNOWN = range(32, 37)
MOST_WORK = 4 * 10**9  # After so many visits to edges, an iteration settles for the bounds that it has.
_DONE = 2**31 - 1


class Graph(kit.Record):
    count: int
    edge_count: int
    kinds: Any = BYTES  # For each node, like the next two.
    first_edges: Any = INDICES
    outcomes: Any = INDICES  # Where play stops, the number of the ending, the winners and the scores.
    targets: Any = INDICES  # For each edge, like the next three.
    steps: Any = INDICES  # Twice the turns that it takes, and 1 more if it is the last edge of its action.
    chances: Any = FLOATS  # A certainty is left as 0, so that a game without dice never touches this row.
    chosen: Any = BYTES  # Whether its action is one of those among which the mover picks at random.

    # These are kept for a game with secrets. In any other, `heard` may hold the label of each edge's move.
    sights: Any = WORDS  # For each node, a hash of what each of two agents sees there.
    heard: Any = WORDS  # For each edge, the move if the others learn it, or else 0.

    # `find_components` fills these in.
    ordered: int
    # Each entry is twice a node, and 1 more for the last of a component. Later positions come first.
    order: Any = INDICES
    can_stop: Any = BYTES
    done: int  # How many of those the pass under way has finished with.

    def chance(self, edge: int) -> float:
        return self.chances[edge] if self.chances[edge] else 1.0

    def edges_end(self, node: int) -> int:
        return self.first_edges[node + 1] if self.kinds[node] < ENDED else self.first_edges[node]

    def component_end(self, start: int) -> int:
        while not self.order[start] & 1:
            start += 1
        return start + 1


GRAPH = layout.link(layout.shape_of(Graph))


def edges_of(graph: Graph, node: int) -> slice:
    return slice(*first(graph.first_edges, node + 2)[node:].tolist())


class Tarjan(kit.Record):
    """The working memory of Tarjan's algorithm, with its recursion as a stack."""

    lowest: Any = INDICES  # For each node, the earliest entered of the open nodes that it reaches.
    frames: Any = INDICES  # For each call: its node, its next edge, and when it was entered.


def find_components(graph: Graph) -> None:
    """Order the strongly connected components that the chosen actions reach, and see which can stop."""
    search = views.new(layout.shape_of(Tarjan))
    search.lowest, search.frames = layout.scratch("i", graph.count), layout.scratch("i", 3 * graph.count)
    graph.order, graph.can_stop = layout.scratch("i", graph.count), layout.scratch("B", graph.count)
    _find_components(graph, search)


@kernel("the search for positions that repeat")
def _find_components(graph: Graph, search: Tarjan) -> int:
    """The open nodes wait at the far end of `order`, which the finished ones never reach."""
    lowest, frames, order = search.lowest, search.frames, graph.order
    top, entered, waiting, graph.ordered = 0, 1, graph.count - 1, 0
    frames[0], frames[1], frames[2], lowest[ROOT], order[waiting] = ROOT, 0, 1, 1, ROOT
    while top >= 0:
        node, edge = frames[top], frames[top + 1]
        end = graph.edges_end(node)
        while edge < end and (not graph.chosen[edge] or lowest[graph.targets[edge]]):
            if graph.chosen[edge]:
                lowest[node] = min(lowest[node], lowest[graph.targets[edge]])
                graph.can_stop[node] |= graph.can_stop[graph.targets[edge]]
            edge += 1
        frames[top + 1] = edge
        if edge < end:
            node, top, entered, waiting = graph.targets[edge], top + 3, entered + 1, waiting - 1
            frames[top], frames[top + 1], frames[top + 2] = node, graph.first_edges[node], entered
            lowest[node], order[waiting], graph.can_stop[node] = entered, node, graph.kinds[node] >= ENDED
            continue
        while lowest[node] == frames[top + 2]:
            member, waiting = order[waiting], waiting + 1
            lowest[member], graph.can_stop[member] = _DONE, graph.can_stop[node]
            order[graph.ordered] = 2 * member + (member == node)
            graph.ordered += 1
        top -= 3
    return 0
