"""Tammelin's CFR+ on the sequence form, and the exact best replies that bound its error.

The agents' regrets are updated in turn, and never fall below 0. The answer is the average of their plans, in
which iteration t has the weight t. A *plan* gives each sequence the chance that its agent makes all its
actions.
"""

import math
from typing import Any

from sim import kit
from sim.engine.bridge.kernel import kernel
from sim.solving.knowledge import AGENTS
from sim.solving.rows import FLOATS, WORDS
from sim.solving.sequence_form import ACTIONS, AGENT, FIRST, PARENT, SET_WORDS


class Regrets(kit.Record):
    sets: Any = WORDS
    pairs: Any = WORDS  # The two sequences of each entry of the payoff matrix,
    payoffs: Any = FLOATS  # and what the first agent gets there, times its chance.
    iterations: int
    regrets: Any = FLOATS  # For each sequence, like the rest.
    policy: Any = FLOATS  # The chance of its last action.
    plan: Any = FLOATS
    plan_sums: Any = FLOATS
    values: Any = FLOATS  # Counterfactual values.


@kernel("the search for an equilibrium")
def iterate(cfr: Regrets, iterations: int) -> int:
    for agent in range(AGENTS):
        match_regrets(cfr, agent, 0)
    for _ in range(iterations):
        cfr.iterations += 1
        for agent in range(AGENTS):
            back_up(cfr, agent, False)
            match_regrets(cfr, agent, cfr.iterations)
    return 0


@kernel("the search for a best reply")
def reply(cfr: Regrets, agent: int) -> int:
    """Fill in the agent's `values` against the other's `plan`. Its empty sequence has the total."""
    back_up(cfr, agent, True)
    return 0


def match_regrets(cfr: Regrets, agent: int, weight: int) -> None:
    sets = cfr.sets
    cfr.plan[agent] = 1.0
    cfr.plan_sums[agent] += weight
    for at in range(0, len(sets), SET_WORDS):
        if sets[at + AGENT] == agent:
            first, actions, total = sets[at + FIRST], sets[at + ACTIONS], 0.0
            for sequence in range(first, first + actions):
                total += cfr.regrets[sequence]
            for sequence in range(first, first + actions):
                cfr.policy[sequence] = cfr.regrets[sequence] / total if total else 1 / actions
                cfr.plan[sequence] = cfr.plan[sets[at + PARENT]] * cfr.policy[sequence]
                cfr.plan_sums[sequence] += weight * cfr.plan[sequence]


def back_up(cfr: Regrets, agent: int, takes_the_best: bool) -> None:
    sets, values, sign = cfr.sets, cfr.values, -1.0 if agent else 1.0
    for sequence in range(len(values)):
        values[sequence] = 0.0
    for entry in range(len(cfr.payoffs)):
        own, other = cfr.pairs[2 * entry + agent], cfr.pairs[2 * entry + 1 - agent]
        values[own] += sign * cfr.payoffs[entry] * cfr.plan[other]
    for at in range(len(sets) - SET_WORDS, -1, -SET_WORDS):
        if sets[at + AGENT] == agent:
            first, end, mean, best = sets[at + FIRST], sets[at + FIRST] + sets[at + ACTIONS], 0.0, -math.inf
            for sequence in range(first, end):
                mean, best = mean + cfr.policy[sequence] * values[sequence], max(best, values[sequence])
            values[sets[at + PARENT]] += best if takes_the_best else mean
            for sequence in range(first, first if takes_the_best else end):
                cfr.regrets[sequence] = max(0.0, cfr.regrets[sequence] + values[sequence] - mean)
