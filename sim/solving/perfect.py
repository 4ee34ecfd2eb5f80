"""The strategy `perfect`, which looks each decision up in the solution of its game."""

import math
from dataclasses import replace
from typing import Any

from sim import kit
from sim.engine.match import STATE
from sim.kit import layout
from sim.kit.primitives import call
from sim.kit.secrets import copy_state
from sim.kit.views import Function
from sim.solving.identity import Identity
from sim.solving.knowledge import Agents, after_seeing
from sim.solving.rows import FLOATS, WORDS
from sim.solving.table import TABLE
from sim.solving.working_memory import WorkingMemory

CHECKED = False
UNSOLVED = (
    "perfect has met a position that was not solved. The solver leaves out some that follow when a player "
    "could have won at once and did not. `simulate solve` says whether this game has any"
)


class Lookup(kit.Record):
    """One thread's way into a solution. Every `perfect` at a table shares it."""

    # Without secrets, a decision is known by its position. With them, it is known by its information set.
    identity: Identity
    agents: Agents
    knowledge: Any = WORDS  # Two words for each agent, as `sim.solving.knowledge` makes them.
    decisions: Any = TABLE
    first_merits: Any = WORDS
    merits: Any = FLOATS  # For each action, its chance if it is ever taken, or else minus what it concedes.
    working: WorkingMemory
    moves: Function
    play: Function
    trial: Any = layout.link(STATE)
    legal: kit.Legal

    def list_moves(self, state: Any, rules: Any) -> None:
        self.legal.clear()
        if not state._between_turns:
            call(self.moves, state, rules, self.legal)

    def sure_win(self, state: Any, rules: Any, legal: kit.Legal, dice: kit.Dice) -> int:
        """The solver may leave out what follows when a seat passes over a win. That win is still there."""
        for move in legal:
            copy_state(state, self.trial, self.identity.state_size)
            luck = dice.position, dice._draws_left
            call(self.play, self.trial, rules, move, dice)
            if self.trial.has_won(state.seat) and luck == (dice.position, dice._draws_left):
                return move
        raise ValueError(UNSOLVED)

    def known_to(self, agent: int, state: Any) -> tuple[int, int]:
        sight = self.agents.sight(agent, state, self.legal)
        return after_seeing(self.knowledge[2 * agent], self.knowledge[2 * agent + 1], sight)


@kit.generic()
@kit.strategy
def perfect(state: Any, rules: Any, legal: kit.Legal, dice: kit.Dice, params: Lookup) -> int:
    """Plays as well as can be, in a game that `simulate solve` can solve."""
    if len(legal) == 1:
        return legal[0]
    lookup = params
    if lookup.agents.count:
        lookup.list_moves(state, rules)
        low, high = lookup.known_to(lookup.agents.of_seat[state.seat], state)
    else:
        low, high = lookup.identity.of(state)
        lookup.list_moves(state, rules)
    decision = lookup.decisions.find(low, high)
    if decision < 0:
        return lookup.sure_win(state, rules, legal, dice)
    # Under a ban, `legal` has only some of the moves, and may have none of the best.
    first, chosen, best, total = lookup.first_merits[decision], legal[0], -math.inf, 0.0
    for action, move in enumerate(lookup.legal):
        if len(legal) == len(lookup.legal) or move in legal:
            merit = lookup.merits[first + action]
            total += max(merit, 0.0)
            if dice.chance(merit / total) if merit > 0 else merit > best:
                chosen = move
            best = max(best, merit)
    return chosen


vars(perfect)["strategy"] = replace(
    vars(perfect)["strategy"], workspace=Lookup, solver="sim.solving.policies:lookup_for"
)
