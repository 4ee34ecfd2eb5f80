"""Working on the graph of a game: which positions are stuck, what is best in each, and where play stops."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace

import numpy as np

from sim.engine import notices
from sim.kit import layout, views
from sim.kit.state import DEADLOCKED
from sim.solving import markov, minimax
from sim.solving.exploring import Exploration
from sim.solving.graph import ENDED, ENDLESS, ROOT, STUCK, Graph, edges_of, find_components
from sim.solving.minimax import Values
from sim.solving.rows import first, row_of
from sim.solving.solution import Bounded, Line
from sim.solving.stopping import Stops, stops_at
from sim.system.threads import GLANCE, start_thread

SETTLED, TIE = 1e-15, 1e-10  # Of the range of the stakes.
ENDLESS_TURNS = 1e6  # What a game without end counts as, when turns are to be saved.
MORE_POSITIONS = 200_000  # For the search that tells a stuck game from players who will not finish it.
MOST_FIRST_STEPS = 3000  # In the search for where a game's first choices are made.


def watched(found: Exploration, doing: str, task: Callable[[], object]) -> None:
    """Do a pass over the graph in a thread, so that progress can be shown and Ctrl-C is heard."""
    outcome: Future[object] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(task())
        except BaseException as error:
            outcome.set_exception(error)

    found.graph.done = 0
    start_thread(attempt)
    while wait([outcome], GLANCE).not_done:
        notices.solving(doing, found.positions, found.graph.done / max(found.graph.ordered, 1))
    outcome.result()


def cannot_stop(found: Exploration) -> np.ndarray:
    """Order the graph, and give the nodes that the chosen actions reach and lead to no end from."""
    graph = found.graph
    watched(found, "looking for repeats", lambda: find_components(graph))
    reached = first(graph.order, graph.ordered)
    if first(graph.can_stop, graph.count).sum(dtype=np.int64) == graph.ordered:
        return np.zeros(0, int)
    nodes = reached >> 1
    return np.sort(nodes[(first(graph.can_stop, graph.count)[nodes] == 0) & (nodes != ROOT)])


def mark_stuck(found: Exploration, has_every_move: bool) -> None:
    """Let play stop wherever no move of anyone's can lead to an end. It leaves the graph ordered."""
    nodes = cannot_stop(found)
    if len(nodes) and not has_every_move:
        nodes = _stuck_under_any_play(found, nodes)
    if len(nodes):
        _stop_at(found, nodes, STUCK)
        cannot_stop(found)


def _stuck_under_any_play(found: Exploration, nodes: np.ndarray) -> np.ndarray:
    limits = replace(
        found.limits, positions=min(found.limits.positions, 2 * found.graph.count + MORE_POSITIONS)
    )
    wider = Exploration(found.setting, limits)
    wider.explorer.earlier, wider.explorer.finishable = found.explorer.positions, found.graph.can_stop
    wider.run()
    stuck = {key.tobytes() for key in wider.keys()[cannot_stop(wider)]}
    return nodes[[key.tobytes() in stuck for key in found.keys()[nodes]]]


def _stop_at(found: Exploration, nodes: np.ndarray, kind: int) -> None:
    """Scores are worked out only where play stops. To learn them here, the same search is made again."""
    found.kinds[nodes] = kind
    if found.match.has_score or found.match.measure_count:
        again = Exploration(found.setting, found.limits)
        again.explorer.also_concluded = row_of("B", (found.kinds == STUCK) | (found.kinds == ENDLESS))
        again.run()
        for name in ("outcomes", "outcome_values", "also_concluded"):
            setattr(found.explorer, name, getattr(again.explorer, name))
        found.graph.outcomes = again.graph.outcomes


def stuck_line(found: Exploration) -> Line | None:
    """A game may also declare a deadlock for itself."""
    is_stuck = found.kinds == STUCK
    if (declares := found.outcomes[:, 0] == DEADLOCKED).any():
        is_stuck |= (found.kinds == ENDED) & declares[first(found.graph.outcomes, found.graph.count)]
    return found.line_to(int(np.argmax(is_stuck))) if is_stuck.any() else None


def play_through(found: Exploration, is_ordered: bool) -> tuple[Stops, Line | None]:
    """Where the chosen actions lead, and a way to a position from which they go on for ever."""
    graph, line = found.graph, None
    ordered = first(graph.can_stop, graph.count).sum(dtype=np.int64) == graph.ordered
    if not (is_ordered and ordered) and len(endless := cannot_stop(found)):
        line = found.line_to(int(endless[0])) if is_ordered else None
        _stop_at(found, endless, ENDLESS)
        cannot_stop(found)
    flow = views.new(layout.shape_of(markov.Flow))
    flow.masses = layout.scratch("d", 2 * graph.count)
    flow.masses[2 * ROOT] = 1.0
    watched(found, "adding up the games", lambda: markov.push_through(graph, flow))
    masses = layout.as_array(flow.masses).reshape(-1, 2)
    nodes = np.flatnonzero((masses[:, 0] > 0) & (found.kinds >= ENDED))
    return stops_at(found, nodes, masses[nodes, 0], masses[nodes, 1], flow.stranded), line


def best_values(found: Exploration, worths: np.ndarray, span: tuple[float, float], rest: Values) -> Values:
    """Bound what each position is worth, given the `worths` of the outcomes, which lie within the `span`."""
    graph, (least, most) = found.graph, span
    rest.bounds, rest.widths = layout.scratch("d", 2 * graph.count), layout.scratch("d", graph.count)
    rest.is_inside, rest.distances = layout.scratch("B", graph.count), layout.scratch("i", graph.count)
    bounds = layout.as_array(rest.bounds).reshape(-1, 2)
    bounds[:] = most, -least
    has_scores = bool(found.explorer.also_concluded) and found.setting.experiment.game.for_score
    for start in range(0, graph.count, 2**18):  # In pieces, so that NumPy's working copies are small.
        kinds = found.kinds[start : start + 2**18]
        nodes = start + np.flatnonzero((kinds == ENDED) | (kinds == STUCK) & has_scores)
        values = worths[first(graph.outcomes, graph.count)[nodes]]
        bounds[nodes, 0], bounds[nodes, 1] = values, -values
    if not has_scores:
        stuck = 0.0 if rest.turn_cost else rest.for_ever
        bounds[found.kinds == STUCK] = stuck, -stuck
    watched(found, "finding best play", lambda: minimax.tighten(graph, rest))
    return rest


def new_values(maximisers: int, for_ever: float, scale: float, turn_cost: float = 0.0) -> Values:
    values: Values = views.new(layout.shape_of(Values))
    values.maximisers, values.for_ever, values.turn_cost = maximisers, for_ever, turn_cost
    values.settled, values.tie = SETTLED * scale, TIE * scale
    return values


def choose_best(found: Exploration, values: Values, saves_turns: bool) -> None:
    """If it `saves_turns`, then among the ways that are best it takes those that are shortest on average."""
    graph = found.graph
    watched(found, "choosing moves", lambda: minimax.choose(graph, values, int(not saves_turns)))
    if saves_turns:
        turns = new_values(values.maximisers, -ENDLESS_TURNS, 100.0, 1.0)
        best_values(found, np.zeros(len(found.outcomes)), (-ENDLESS_TURNS, 0.0), turns)
        watched(found, "choosing moves", lambda: minimax.choose(graph, turns, 1))


def worth_of(values: Values, node: int) -> Bounded:
    high, low = values.bounds[2 * node], -values.bounds[2 * node + 1]
    return Bounded((low + high) / 2 + 0.0, min(low, high) + 0.0, max(low, high) + 0.0)


def action_bounds(graph: Graph, values: Values, edges: slice) -> np.ndarray:
    """For each action among these edges, the most that it gives the maximiser, and minus the least."""
    chances = first(graph.chances, graph.edge_count)[edges]
    bounds = layout.as_array(values.bounds).reshape(-1, 2)[first(graph.targets, graph.edge_count)[edges]]
    lasts = np.flatnonzero(first(graph.steps, graph.edge_count)[edges] & 1)
    bounds *= np.where(chances == 0, 1.0, chances)[:, None]
    return np.add.reduceat(bounds, np.r_[0, lasts[:-1] + 1])


def chosen_actions(graph: Graph, edges: slice) -> np.ndarray:
    return first(graph.chosen, graph.edge_count)[edges][first(graph.steps, graph.edge_count)[edges] & 1 == 1]


def first_choices(found: Exploration) -> dict[int, tuple[list[int], float]]:
    """Each node where a game's first choice is made, with a path to it and its chance, unless too many."""
    graph, waiting, steps = found.graph, [([ROOT], 1.0)], 0
    firsts: dict[int, tuple[list[int], float]] = {}
    while waiting:
        path, chance = waiting.pop()
        node, edges = path[-1], edges_of(graph, path[-1])
        if graph.kinds[node] >= ENDED:
            continue
        if len(chosen_actions(graph, edges)) > 1:
            path, before = firsts.get(node, (path, 0.0))
            firsts[node] = path, before + chance
            continue
        if (steps := steps + edges.stop - edges.start) > MOST_FIRST_STEPS or len(path) > 100:
            return {}
        targets = enumerate(first(graph.targets, edges.stop)[edges].tolist(), edges.start)
        waiting += [([*path, target], chance * graph.chance(edge)) for edge, target in targets]
    return dict(sorted(firsts.items()))
