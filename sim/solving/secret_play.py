"""Best play where there are secrets: an equilibrium for two rivals, and an exact best reply for one agent."""

from dataclasses import dataclass

import numpy as np

from sim.engine import notices
from sim.errors import Unsuited
from sim.kit import layout, views
from sim.solving import cfr
from sim.solving.cfr import Regrets
from sim.solving.exploring import Exploration
from sim.solving.graph import ENDED, STUCK
from sim.solving.knowledge import AGENTS
from sim.solving.rows import first, row_of
from sim.solving.sequence_form import (
    ACTIONS,
    FIRST,
    HISTORY_WORDS,
    LEAF_WORDS,
    NODE,
    PARENT,
    SEQUENCES,
    SET_WORDS,
    TURNS,
    SequenceForm,
    list_histories,
)
from sim.solving.solution import Bounded
from sim.solving.stopping import Stops, stops_at
from sim.solving.table import new_table

MOST_WORK = 2 * 10**9  # Visits to payoffs and sequences, after which CFR+ settles for the bound that it has.
WORK_AT_A_TIME = 5 * 10**7
FEWEST_ITERATIONS = 50


@dataclass
class GameTree:
    exploration: Exploration
    form: SequenceForm

    @property
    def sets(self) -> np.ndarray:
        return first(self.form.set_words, SET_WORDS * self.form.sets.count).reshape(-1, SET_WORDS)

    @property
    def leaves(self) -> np.ndarray:
        return first(self.form.leaf_words, LEAF_WORDS * self.form.leaves).reshape(-1, LEAF_WORDS)

    @property
    def chances(self) -> np.ndarray:
        return first(self.form.leaf_chances, self.form.leaves)

    def stops(self, plan: np.ndarray) -> Stops:
        leaves = self.leaves
        chances = self.chances * plan[leaves[:, SEQUENCES]] * plan[leaves[:, SEQUENCES + 1]]
        return stops_at(self.exploration, leaves[:, NODE], chances, chances * leaves[:, TURNS], 0.0)


@dataclass(frozen=True)
class Profile:
    """Each array has a place for each sequence."""

    plan: np.ndarray
    policy: np.ndarray  # The chance of its last action.
    values: np.ndarray  # Its counterfactual value to its agent, with the best reply after it.
    worth: Bounded  # To the first agent.
    iterations: int = 0


def tree_of(exploration: Exploration) -> GameTree:
    """The graph must have been ordered."""
    graph, most = exploration.graph, exploration.limits.positions
    if exploration.shortfall:
        raise exploration.too_large()
    if _has_cycles(exploration):
        raise Unsuited(
            f"{exploration.problem.experiment.game.name} has secrets, and its positions can repeat, so "
            "there is no end to what a player may have seen. Best play can be found for a game with either, "
            "but not both."
        )
    form: SequenceForm = views.new(layout.shape_of(SequenceForm))
    for seat, agent in enumerate(exploration.problem.agents):
        form.agent_of_seat[seat] = agent
    form.most_histories, form.sets = most, new_table(most + 1)
    form.opening_nodes, form.opening_chances = layout.scratch("q", most + 1), layout.scratch("d", most + 1)
    form.set_words, form.leaf_words = (
        layout.scratch("q", words * (most + 1)) for words in (SET_WORDS, LEAF_WORDS)
    )
    form.stack = layout.scratch("q", HISTORY_WORDS * (min(most, graph.edge_count) + 1))
    form.leaf_chances, form.stack_chances = layout.scratch("d", most + 1), layout.scratch("d", most + 1)
    notices.solving("listing what each player may know", exploration.positions, None)
    if not list_histories(graph, form):
        raise exploration.too_large(
            f"its {exploration.positions:,} positions can be reached in more than {most:,} ways"
        )
    return GameTree(exploration, form)


def _has_cycles(exploration: Exploration) -> bool:
    graph = exploration.graph
    starts = first(graph.first_edges, graph.count + 1)
    sources = np.repeat(np.arange(graph.count, dtype=np.int32), np.diff(starts))
    loops = sources[sources == first(graph.targets, graph.edge_count)]
    return not (first(graph.order, graph.ordered) & 1).all() or bool((exploration.kinds[loops] < ENDED).any())


def leaf_worths(tree: GameTree, worths: np.ndarray, for_ever: float) -> np.ndarray:
    """From the `worths` of the outcomes. What was too unlikely to be followed is taken to go on for ever."""
    exploration, nodes = tree.exploration, tree.leaves[:, NODE]
    has_scores = bool(exploration.explorer.also_concluded) and exploration.problem.experiment.game.for_score
    is_known = (exploration.kinds[nodes] == ENDED) | (exploration.kinds[nodes] == STUCK) & has_scores
    return np.where(
        is_known,
        np.r_[worths, 0.0][first(exploration.graph.outcomes, exploration.graph.count)[nodes]],
        for_ever,
    )


def _regrets(tree: GameTree, worths: np.ndarray) -> Regrets:
    leaves, count = tree.leaves, tree.form.sequences
    pairs, entries = np.unique(leaves[:, SEQUENCES] * count + leaves[:, SEQUENCES + 1], return_inverse=True)
    regrets: Regrets = views.new(layout.shape_of(Regrets))
    regrets.sets = row_of("q", tree.sets.ravel())
    regrets.pairs = row_of("q", np.column_stack(np.divmod(pairs, count)).ravel())
    regrets.payoffs = row_of("d", np.bincount(entries, tree.chances * worths))
    for name in ("regrets", "policy", "plan", "plan_sums", "values"):
        setattr(regrets, name, layout.scratch("d", count))
    return regrets


def _replies(regrets: Regrets, agent: int, plan: np.ndarray) -> np.ndarray:
    layout.as_array(regrets.plan)[:] = plan
    cfr.reply(regrets, agent)
    return layout.as_array(regrets.values).copy()


def best_reply(tree: GameTree, worths: np.ndarray) -> Profile:
    """For one agent. Of equally good actions, it takes the first."""
    count = tree.form.sequences
    values = _replies(_regrets(tree, worths), 0, np.ones(count))
    plan, policy = np.zeros(count), np.zeros(count)
    plan[:AGENTS] = 1
    for parent, start, actions in tree.sets[:, [PARENT, FIRST, ACTIONS]].tolist():
        best = start + int(values[start : start + actions].argmax())
        policy[best], plan[best] = 1, plan[parent]
    return Profile(plan, policy, values, Bounded(*[float(values[0])] * 3))


def equilibrium(tree: GameTree, worths: np.ndarray, precision: float) -> Profile:
    """Iterate until the best replies to the two average plans are within `precision` of each other."""
    regrets, exploration = _regrets(tree, worths), tree.exploration
    cost, more = len(regrets.payoffs) + 2 * tree.form.sequences, FEWEST_ITERATIONS
    while True:
        cfr.iterate(regrets, more)
        sums = layout.as_array(regrets.plan_sums)
        plan = sums / sums[0]
        ours, theirs = (_replies(regrets, agent, plan) for agent in range(AGENTS))
        low, high = -float(theirs[1]), float(ours[0])
        if high - low <= precision or regrets.iterations * cost >= MOST_WORK:
            break
        notices.solving(f"nearing an equilibrium, within {high - low:.2g}", exploration.positions, None)
        more = max(1, min(regrets.iterations // 4, WORK_AT_A_TIME // cost))
    sets = tree.sets
    parents, actions = (np.repeat(sets[:, column], sets[:, ACTIONS]) for column in (PARENT, ACTIONS))
    policy = np.ones(len(plan))
    policy[AGENTS:] = np.divide(plan[AGENTS:], plan[parents], out=1 / actions, where=plan[parents] > 0)
    value = float(
        tree.chances * worths @ (plan[tree.leaves[:, SEQUENCES]] * plan[tree.leaves[:, SEQUENCES + 1]])
    )
    worth = Bounded(value, min(low, value), max(high, value))
    return Profile(plan, policy, ours + theirs, worth, regrets.iterations)
