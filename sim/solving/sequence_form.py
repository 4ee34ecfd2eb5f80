"""A game with secrets in its sequence form, which is all that an equilibrium or a best reply depends on.

A *sequence* is an agent's own actions so far. Each information set follows one sequence, and has a new one
for each of its actions. Each way for the game to end is a *leaf*: a sequence of each agent, and the dice's
chance.
"""

from typing import Any

from sim import kit
from sim.engine.bridge.kernel import kernel
from sim.kit.state import MOST_SEATS
from sim.solving.graph import CHANCE, ENDED, ROOT, Graph
from sim.solving.knowledge import AGENTS, after_seeing, after_step
from sim.solving.rows import FLOATS, WORDS
from sim.solving.table import TABLE

# Sequences 0 and 1 are the agents' empty ones. These are the words of each information set,
AGENT, PARENT, FIRST, ACTIONS, SET_WORDS = range(5)
# and these of each history: its node, its turns, each agent's sequence, and two for what each knows.
NODE, TURNS, SEQUENCES, KNOWN = 0, 1, 2, 2 + AGENTS
LEAF_WORDS, HISTORY_WORDS = KNOWN, KNOWN + 2 * AGENTS


class SequenceForm(kit.Record):
    agent_of_seat: kit.Array = kit.array(MOST_SEATS)
    most_histories: int
    histories: int
    sets: Any = TABLE  # Each comes after the one that it follows.
    set_words: Any = WORDS
    sequences: int
    leaves: int
    leaf_words: Any = WORDS  # The start of each one's history.
    leaf_chances: Any = FLOATS
    stack: Any = WORDS
    stack_chances: Any = FLOATS
    # For each information set in which the first choice of a game may be made: a node of it, and its chance.
    opening_nodes: Any = WORDS
    opening_chances: Any = FLOATS


@kernel("the tree of a game with secrets")
def list_histories(graph: Graph, form: SequenceForm) -> int:
    """Follow every path of a graph without cycles, depth first. It gives 0 if there are too many."""
    stack, waiting = form.stack, 1
    stack[NODE], stack[SEQUENCES + 1], form.stack_chances[0], form.sequences = ROOT, 1, 1.0, AGENTS
    while waiting:
        waiting -= 1
        at, chance = HISTORY_WORDS * waiting, form.stack_chances[waiting]
        node = stack[at + NODE]
        if graph.kinds[node] >= ENDED:
            for place in range(LEAF_WORDS):
                form.leaf_words[LEAF_WORDS * form.leaves + place] = stack[at + place]
            form.leaf_chances[form.leaves] = chance
            form.leaves += 1
            continue
        first, end = graph.first_edges[node], graph.first_edges[node + 1]
        form.histories += end - first
        if form.histories > form.most_histories:
            return 0
        for agent in range(AGENTS if node != ROOT else 0):
            known = at + KNOWN + 2 * agent
            sight = graph.sights[AGENTS * node + agent]
            stack[known], stack[known + 1] = after_seeing(stack[known], stack[known + 1], sight)
        mover = -1 if graph.kinds[node] == CHANCE else form.agent_of_seat[graph.kinds[node]]
        action = 0
        for edge in range(first, end):
            action += graph.steps[edge] & 1
        sequence = set_at(form, at, mover, action, chance) if action > 1 else 0
        # The first edge's history takes the place of this one, so it is written last.
        for edge in range(end - 1, first - 1, -1):
            action -= graph.steps[edge] & 1
            to = HISTORY_WORDS * (waiting + edge - first)
            stack[to + NODE], stack[to + TURNS] = (
                graph.targets[edge],
                stack[at + TURNS] + (graph.steps[edge] >> 1),
            )
            form.stack_chances[waiting + edge - first] = chance * graph.chance(edge)
            for agent in range(AGENTS):
                own, known = agent == mover, KNOWN + 2 * agent
                before = stack[at + SEQUENCES + agent]
                stack[to + SEQUENCES + agent] = sequence + action if own and sequence else before
                stack[to + known], stack[to + known + 1] = after_step(
                    stack[at + known], stack[at + known + 1], own, action, graph.heard[edge]
                )
        waiting += end - first
    return 1


def set_at(form: SequenceForm, at: int, agent: int, actions: int, chance: float) -> int:
    """The first sequence of the information set that a history is in."""
    stack, words, count = form.stack, form.set_words, form.sets.count
    number = form.sets.add(stack[at + KNOWN + 2 * agent], stack[at + KNOWN + 2 * agent + 1])
    to = SET_WORDS * number
    if stack[at + SEQUENCES] < AGENTS and stack[at + SEQUENCES + 1] < AGENTS:
        form.opening_nodes[number] = stack[at + NODE]
        form.opening_chances[number] += chance
    if number == count:
        words[to + AGENT], words[to + PARENT] = agent, stack[at + SEQUENCES + agent]
        words[to + FIRST], words[to + ACTIONS] = form.sequences, actions
        form.sequences += actions
    return words[to + FIRST]
