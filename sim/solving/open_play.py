"""Working on the graph of a game: which positions are stuck, what is best in each, and where play stops."""

import random
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import replace

import numpy as np

from sim.engine import notices
from sim.kit import layout, views
from sim.kit.state import DEADLOCKED
from sim.solving import markov, minimax
from sim.solving.exploring import Exploration
from sim.solving.graph import (
    CHANCE,
    ENDED,
    ENDLESS,
    ROOT,
    STUCK,
    UNFOLLOWED,
    Graph,
    edges_of,
    find_components,
)
from sim.solving.minimax import ValueBounds
from sim.solving.rows import first, row_of
from sim.solving.solution import Bounded, LineOfPlay, NeededMove
from sim.solving.stopping import Stops, stops_at
from sim.system.threads import GLANCE, in_thread

SETTLED, TIE = 1e-15, 1e-10  # Of the range of the stakes.
ENDLESS_TURNS = 1e6  # What a game without end counts as, when turns are to be saved.
MORE_POSITIONS = 200_000  # For the search that tells a stuck game from players who will not finish it.
MOST_SAMPLE_STEPS, MOST_NEEDED_MOVES = 400, 200
MOST_FIRST_STEPS = 3000  # In the search for where a game's first choices are made.


def watched(exploration: Exploration, doing: str, task: Callable[[], object]) -> None:
    """Do a pass over the graph in a thread, so that progress can be shown and Ctrl-C is heard."""
    exploration.graph.done = 0
    outcome = in_thread(task)
    while wait([outcome], GLANCE).not_done:
        notices.solving(
            doing, exploration.positions, exploration.graph.done / max(exploration.graph.ordered, 1)
        )
    outcome.result()


def cannot_stop(exploration: Exploration) -> np.ndarray:
    """Order the graph, and give the nodes that the chosen actions reach and lead to no end from."""
    graph = exploration.graph
    watched(exploration, "looking for repeats", lambda: find_components(graph))
    reached = first(graph.order, graph.ordered)
    if first(graph.can_stop, graph.count).sum(dtype=np.int64) == graph.ordered:
        return np.zeros(0, int)
    nodes = reached >> 1
    return np.sort(nodes[(first(graph.can_stop, graph.count)[nodes] == 0) & (nodes != ROOT)])


def mark_stuck(exploration: Exploration, has_every_move: bool) -> None:
    """Let play stop wherever no move of anyone's can lead to an end. It leaves the graph ordered."""
    nodes = cannot_stop(exploration)
    if len(nodes) and not has_every_move:
        nodes = _stuck_under_any_play(exploration, nodes)
    if len(nodes):
        _stop_at(exploration, nodes, STUCK)
        cannot_stop(exploration)


def _stuck_under_any_play(exploration: Exploration, nodes: np.ndarray) -> np.ndarray:
    limits = replace(
        exploration.limits,
        positions=min(exploration.limits.positions, 2 * exploration.graph.count + MORE_POSITIONS),
    )
    wider = Exploration(exploration.problem, limits)
    wider.explorer.earlier, wider.explorer.finishable = (
        exploration.explorer.positions,
        exploration.graph.can_stop,
    )
    wider.run()
    stuck = {key.tobytes() for key in wider.keys()[cannot_stop(wider)]}
    return nodes[[key.tobytes() in stuck for key in exploration.keys()[nodes]]]


def _stop_at(exploration: Exploration, nodes: np.ndarray, kind: int) -> None:
    """Scores are worked out only where play stops. To learn them here, the same search is made again."""
    exploration.kinds[nodes] = kind
    if exploration.match.has_score or exploration.match.measure_count:
        again = Exploration(exploration.problem, exploration.limits)
        again.explorer.also_concluded = row_of(
            "B", (exploration.kinds == STUCK) | (exploration.kinds == ENDLESS)
        )
        again.run()
        for name in ("outcomes", "outcome_values", "also_concluded"):
            setattr(exploration.explorer, name, getattr(again.explorer, name))
        exploration.graph.outcomes = again.graph.outcomes


def stuck_line(exploration: Exploration) -> LineOfPlay | None:
    """A game may also declare a deadlock for itself."""
    is_stuck = exploration.kinds == STUCK
    if (declares := exploration.outcomes[:, 0] == DEADLOCKED).any():
        is_stuck |= (exploration.kinds == ENDED) & declares[
            first(exploration.graph.outcomes, exploration.graph.count)
        ]
    return exploration.line_to(int(np.argmax(is_stuck))) if is_stuck.any() else None


def play_through(exploration: Exploration, is_ordered: bool) -> tuple[Stops, LineOfPlay | None]:
    """Where the chosen actions lead, and a way to a position from which they go on for ever."""
    graph, line = exploration.graph, None
    ordered = first(graph.can_stop, graph.count).sum(dtype=np.int64) == graph.ordered
    if not (is_ordered and ordered) and len(endless := cannot_stop(exploration)):
        line = exploration.line_to(int(endless[0])) if is_ordered else None
        _stop_at(exploration, endless, ENDLESS)
        cannot_stop(exploration)
    flow = views.new(layout.shape_of(markov.Masses))
    flow.masses = layout.scratch("d", 2 * graph.count)
    flow.masses[2 * ROOT] = 1.0
    watched(exploration, "adding up the games", lambda: markov.push_through(graph, flow))
    masses = layout.as_array(flow.masses).reshape(-1, 2)
    nodes = np.flatnonzero((masses[:, 0] > 0) & (exploration.kinds >= ENDED))
    return stops_at(exploration, nodes, masses[nodes, 0], masses[nodes, 1], flow.stranded), line


def best_values(
    exploration: Exploration, worths: np.ndarray, span: tuple[float, float], rest: ValueBounds
) -> ValueBounds:
    """Bound what each position is worth, given the `worths` of the outcomes, which lie within the `span`."""
    graph, (least, most) = exploration.graph, span
    rest.bounds, rest.widths = layout.scratch("d", 2 * graph.count), layout.scratch("d", graph.count)
    rest.is_inside, rest.distances = layout.scratch("B", graph.count), layout.scratch("i", graph.count)
    bounds = layout.as_array(rest.bounds).reshape(-1, 2)
    bounds[:] = most, -least
    has_scores = bool(exploration.explorer.also_concluded) and exploration.problem.experiment.game.for_score
    for start in range(0, graph.count, 2**18):  # In pieces, so that NumPy's working copies are small.
        kinds = exploration.kinds[start : start + 2**18]
        nodes = start + np.flatnonzero((kinds == ENDED) | (kinds == STUCK) & has_scores)
        values = worths[first(graph.outcomes, graph.count)[nodes]]
        bounds[nodes, 0], bounds[nodes, 1] = values, -values
    if not has_scores:
        stuck = 0.0 if rest.turn_cost else rest.for_ever
        bounds[exploration.kinds == STUCK] = stuck, -stuck
    watched(exploration, "finding best play", lambda: minimax.tighten(graph, rest))
    return rest


def new_values(maximisers: int, for_ever: float, scale: float, turn_cost: float = 0.0) -> ValueBounds:
    values: ValueBounds = views.new(layout.shape_of(ValueBounds))
    values.maximisers, values.for_ever, values.turn_cost = maximisers, for_ever, turn_cost
    values.settled, values.tie = SETTLED * scale, TIE * scale
    return values


def choose_best(exploration: Exploration, values: ValueBounds, saves_turns: bool) -> None:
    """If it `saves_turns`, then among the ways that are best it takes those that are shortest on average."""
    graph = exploration.graph
    watched(exploration, "choosing moves", lambda: minimax.choose(graph, values, int(not saves_turns)))
    if saves_turns:
        turns = new_values(values.maximisers, -ENDLESS_TURNS, 100.0, 1.0)
        best_values(exploration, np.zeros(len(exploration.outcomes)), (-ENDLESS_TURNS, 0.0), turns)
        watched(exploration, "choosing moves", lambda: minimax.choose(graph, turns, 1))


def worth_of(values: ValueBounds, node: int) -> Bounded:
    high, low = values.bounds[2 * node], -values.bounds[2 * node + 1]
    return Bounded((low + high) / 2 + 0.0, min(low, high) + 0.0, max(low, high) + 0.0)


def action_bounds(graph: Graph, values: ValueBounds, edges: slice) -> np.ndarray:
    """For each action among these edges, the most that it gives the maximiser, and minus the least."""
    chances = first(graph.chances, graph.edge_count)[edges]
    bounds = layout.as_array(values.bounds).reshape(-1, 2)[first(graph.targets, graph.edge_count)[edges]]
    lasts = np.flatnonzero(first(graph.steps, graph.edge_count)[edges] & 1)
    bounds *= np.where(chances == 0, 1.0, chances)[:, None]
    return np.add.reduceat(bounds, np.r_[0, lasts[:-1] + 1])


def chosen_actions(graph: Graph, edges: slice) -> np.ndarray:
    return first(graph.chosen, graph.edge_count)[edges][first(graph.steps, graph.edge_count)[edges] & 1 == 1]


def first_choices(exploration: Exploration) -> dict[int, tuple[list[int], float]]:
    """Each node where a game's first choice is made, with a path to it and its chance, unless too many."""
    graph, waiting, steps = exploration.graph, [([ROOT], 1.0)], 0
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


def sample_line(exploration: Exploration, seed: int) -> LineOfPlay:
    """One game in which the chosen actions are taken, and the dice fall by their chances."""
    graph, rng, path, actions = exploration.graph, random.Random(seed), [ROOT], []
    while graph.kinds[path[-1]] < ENDED and len(path) <= MOST_SAMPLE_STEPS:
        edges = edges_of(graph, path[-1])
        lasts = first(graph.steps, edges.stop)[edges] & 1
        chosen = np.flatnonzero(first(graph.chosen, edges.stop)[edges]).tolist()
        (edge,) = rng.choices(chosen, [graph.chance(edges.start + edge) for edge in chosen])
        if (target := int(first(graph.targets, edges.stop)[edges][edge])) == UNFOLLOWED:
            break
        path.append(target)
        actions.append(int(lasts[:edge].sum()))
    return exploration.line_along(path, actions)


def concessions(exploration: Exploration, values: ValueBounds) -> tuple[np.ndarray, np.ndarray]:
    """The most that each action concedes to the mover's rival, and where each node's actions begin."""
    graph = exploration.graph
    is_last = first(graph.steps, graph.edge_count) & 1
    first_actions = np.r_[0, np.cumsum(is_last)][first(graph.first_edges, graph.count + 1)]
    side_of_kind = np.array([values.side_of(kind) if kind < CHANCE else 0 for kind in range(256)], np.uint8)
    sides = np.repeat(side_of_kind[exploration.kinds], np.diff(first_actions))
    bounds = action_bounds(graph, values, slice(None))
    return np.where(sides, bounds[:, 0], bounds[:, 1]), first_actions


def needed_moves(exploration: Exploration, values: ValueBounds) -> list[NeededMove]:
    """For each label, the earliest position in which only moves with that label are best, among others."""
    graph, (conceded, first_actions) = exploration.graph, concessions(exploration, values)
    labels = first(graph.heard, graph.edge_count)[first(graph.steps, graph.edge_count) & 1 == 1]
    nodes = np.flatnonzero(np.diff(first_actions))
    starts, counts = first_actions[nodes], np.diff(first_actions)[nodes]
    is_best = conceded <= np.repeat(np.minimum.reduceat(conceded, starts), counts) + values.tie
    limits = np.iinfo(np.int64)
    least = np.minimum.reduceat(np.where(is_best, labels, limits.max), starts)
    most = np.maximum.reduceat(np.where(is_best, labels, limits.min), starts)
    has_others = np.maximum.reduceat(labels, starts) != np.minimum.reduceat(labels, starts)
    rows = np.flatnonzero((least == most) & has_others & (exploration.kinds[nodes] < CHANCE))
    earliest = np.sort(rows[np.unique(least[rows], return_index=True)[1]])[:MOST_NEEDED_MOVES]
    return [
        NeededMove(exploration.line_to(int(nodes[row])), int(is_best[starts[row] :][: counts[row]].argmax()))
        for row in earliest
    ]
