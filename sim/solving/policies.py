"""The solutions that `perfect` plays from. Each is worked out when first needed, and kept for a while."""

import threading
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim.engine.bridge.kernel import kernel
from sim.engine.experiment import USUAL_TURNS, Experiment
from sim.engine.match import Match, context_of
from sim.engine.rule_functions import MATCH
from sim.engine.seating import new_state
from sim.errors import BadInput, GameError, Unsuited
from sim.kit import layout, shapes, views
from sim.kit.views import Function
from sim.solving import open_play, working_memory
from sim.solving.exploring import Limits, MoveFailed, TooLarge
from sim.solving.identity import attach_identity
from sim.solving.knowledge import AGENTS, after_step, heard_of
from sim.solving.perfect import Lookup
from sim.solving.rows import first, row_of
from sim.solving.sequence_form import FIRST
from sim.solving.solver import USUAL_PRECISION, SolvedSeating, Unsolvable, solve_best, stand_ins

KEPT_BYTES = 2**30
LOOKUP = layout.shape_of(Lookup)


@dataclass(frozen=True)
class Policy:
    lookup: Lookup  # Each thread has a copy.
    size: int


_policies: dict[Any, Policy] = {}
_lock = threading.RLock()


@kernel("what perfect remembers")
def follow(lookup: Lookup, match: Match, move: int, is_set_up: int) -> int:
    """A step is about to be taken in the game itself."""
    state, knowledge = match.state, lookup.knowledge
    if lookup.agents.count and not is_set_up:
        lookup.list_moves(state, match.rules)
    for agent in range(lookup.agents.count):
        low = high = action = 0
        is_own = not is_set_up and lookup.agents.is_moving(agent, state)
        if not is_set_up:
            low, high = lookup.known_to(agent, state)
        while is_own and action < len(lookup.legal) - 1 and lookup.legal[action] != move:
            action += 1
        heard = 0 if is_set_up else heard_of(state, move)
        knowledge[2 * agent], knowledge[2 * agent + 1] = after_step(low, high, is_own, action, heard)
    lookup.working.clear_lists()
    return 0


def lookup_for(experiment: Experiment, match: Match) -> Lookup:
    """The workspace of every `perfect` in this match. The match calls it if it must follow the game."""
    if match.has_follower:
        return match.follower
    lookup: Lookup = views.clone(_policy(experiment).lookup)
    lookup.moves, lookup.knowledge = match.hooks.moves, layout.scratch("q", AGENTS * lookup.agents.count)
    lookup.play, lookup.trial = match.hooks.play, new_state(match, bool(context_of(match)))
    working_memory.attach(lookup.working, match)
    for identity in (lookup.identity, *list(lookup.agents.eyes)[: lookup.agents.count]):
        attach_identity(identity, match, experiment)
    if lookup.agents.count or lookup.working.list_bytes:
        context = context_of(match)
        address = follow.address(LOOKUP, MATCH, shapes.INT, shapes.INT) if context else 0
        match.has_follower, match.follower, match.follow = (
            True,
            lookup,
            Function(follow.python, address, context),
        )
    return lookup


def _policy(experiment: Experiment) -> Policy:
    table = _table(experiment)
    key = table.game, table.key
    with _lock:
        if key not in _policies:
            try:
                policy = _policy_of(solve_best(table, Limits(), USUAL_PRECISION, keeps_decisions=True))
            except (TooLarge, Unsuited) as error:
                cause = error.cause if isinstance(error, TooLarge) else error
                raise Unsolvable(f"perfect cannot play, because {cause} Try -s mcts or -s learned.") from None
            except MoveFailed as error:
                raise GameError(
                    f"{table.game.name} fails in some position. `simulate solve` shows where."
                ) from error
            while _policies and sum(kept.size for kept in _policies.values()) + policy.size > KEPT_BYTES:
                del _policies[next(iter(_policies))]
            _policies[key] = policy
        return _policies[key]


def _table(experiment: Experiment) -> Experiment:
    """The game to be solved. Nothing that only a study chooses, such as its seed, has any part in it."""
    game = experiment.game
    if any(player.guide and player.guide.strategy.solves for player in experiment.lineup):
        raise BadInput("perfect cannot be a guide. Let it play by itself, as -s perfect.")
    if (game.asks or game.catalog) and not experiment.jit:
        raise Unsuited(
            f"perfect can play {game.name} only when it is compiled, so not with --no-jit, nor in `check`."
        )
    lineup = stand_ins(experiment, 0)
    if len(set(lineup)) > 1 and experiment.seatings > 1:
        raise Unsuited("perfect needs --fixed-seats when the players have different options of their own.")
    return replace(
        experiment, lineup=lineup, seed=0, max_turns=USUAL_TURNS, fixed_seats=True, same_deals=False, jit=True
    )


def _policy_of(part: SolvedSeating) -> Policy:
    exploration, explorer = part.exploration, part.exploration.explorer
    lookup: Lookup = views.new(LOOKUP)
    lookup.identity, lookup.working.list_bytes = explorer.identity, explorer.working.list_bytes
    if part.tree and part.play:
        lookup.agents, lookup.decisions = explorer.agents, part.tree.form.sets
        lookup.first_merits, lookup.merits = (
            row_of("q", part.tree.sets[:, FIRST]),
            row_of("d", part.play.policy),
        )
    else:
        assert part.values
        graph, edges = exploration.graph, slice(None)
        conceded, first_actions = open_play.concessions(exploration, part.values)
        merits = np.where(open_play.chosen_actions(graph, edges), 1.0, conceded.min() - conceded)
        lookup.decisions, lookup.merits = explorer.decisions, row_of("d", merits)
        lookup.first_merits = row_of(
            "q", first_actions[first(explorer.decision_nodes, explorer.decisions.count)]
        )
    return Policy(lookup, 8 * len(lookup.merits) + 40 * lookup.decisions.count)
