"""The solutions that `perfect` plays from. Each is worked out when first needed, and kept for a while."""

import threading
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim.engine.bridge.kernel import kernel
from sim.engine.experiment import USUAL_TURNS, Experiment
from sim.engine.match import Match, context_of
from sim.engine.player import read_player
from sim.engine.rule_functions import MATCH
from sim.errors import BadInput, GameError, Unsuited
from sim.kit import layout, shapes, views
from sim.kit.views import Function
from sim.solving import open_play, working_memory
from sim.solving.exploring import Limits, MoveFailed, TooLarge
from sim.solving.graph import CHANCE
from sim.solving.identity import attach_identity
from sim.solving.knowledge import AGENTS, after_step, heard_of
from sim.solving.perfect import Mind
from sim.solving.rows import first, row_of
from sim.solving.sequence_form import FIRST
from sim.solving.solver import USUAL_PRECISION, Part, solve_best

KEPT_BYTES = 2**30
MIND = layout.shape_of(Mind)


@dataclass(frozen=True)
class Policy:
    mind: Mind  # Each thread has a copy.
    size: int


_policies: dict[Any, Policy] = {}
_lock = threading.RLock()


@kernel("what perfect remembers")
def follow(mind: Mind, match: Match, move: int, is_set_up: int) -> int:
    """A step is about to be taken in the game itself."""
    state, knowledge = match.state, mind.knowledge
    if mind.agents.count and not is_set_up:
        mind.list_moves(state, match.rules)
    for agent in range(mind.agents.count):
        low = high = action = 0
        is_own = not is_set_up and mind.agents.is_moving(agent, state)
        if not is_set_up:
            low, high = mind.known_to(agent, state)
        while is_own and action < len(mind.legal) - 1 and mind.legal[action] != move:
            action += 1
        heard = 0 if is_set_up else heard_of(state, move)
        knowledge[2 * agent], knowledge[2 * agent + 1] = after_step(low, high, is_own, action, heard)
    mind.working.clear_lists()
    return 0


def mind_for(experiment: Experiment, match: Match) -> Mind:
    """The mind of every `perfect` in this match. If it must follow the game, the match is told to call it."""
    if match.has_follower:
        return match.follower  # type: ignore[no-any-return]
    mind: Mind = views.clone(_policy(experiment).mind)
    mind.moves, mind.knowledge = match.hooks.moves, layout.scratch("q", AGENTS * mind.agents.count)
    working_memory.attach(mind.working, match)
    for identity in (mind.identity, *list(mind.agents.eyes)[: mind.agents.count]):
        attach_identity(identity, match, experiment)
    if mind.agents.count or mind.working.list_bytes:
        context = context_of(match)
        address = follow.address(MIND, MATCH, shapes.INT, shapes.INT) if context else 0
        match.has_follower, match.follower, match.follow = (
            True,
            mind,
            Function(follow.python, address, context),
        )
    return mind


def _policy(experiment: Experiment) -> Policy:
    table = _table(experiment)
    key = table.game, table.key
    with _lock:
        if key not in _policies:
            try:
                policy = _policy_of(solve_best(table, Limits(), USUAL_PRECISION, keeps_decisions=True))
            except (TooLarge, Unsuited) as error:
                cause = error.cause if isinstance(error, TooLarge) else error
                raise Unsuited(f"perfect cannot play, because {cause} Try -s mcts or -s learned.") from None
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
        raise Unsuited(f"perfect can play {game.name} only when it is compiled. Leave out --no-jit.")
    stand_in = read_player(game, "random", experiment.rules)
    lineup = tuple(
        replace(
            stand_in,
            values=tuple(
                (key, dict(player.values)[key]) if key in game.personal else (key, value)
                for key, value in stand_in.values
            ),
        )
        for player in (experiment.lineup[place] for place in experiment.orders[0])
    )
    if len(set(lineup)) > 1 and experiment.seatings > 1:
        raise Unsuited("perfect needs --fixed-seats when the players have different options of their own.")
    return replace(
        experiment, lineup=lineup, seed=0, max_turns=USUAL_TURNS, fixed_seats=True, same_deals=False, jit=True
    )


def _policy_of(part: Part) -> Policy:
    found, explorer = part.found, part.found.explorer
    mind: Mind = views.new(MIND)
    mind.identity, mind.working.list_bytes = explorer.identity, explorer.working.list_bytes
    if part.tree and part.play:
        mind.agents, mind.decisions = explorer.agents, part.tree.form.sets
        mind.first_merits, mind.merits = row_of("q", part.tree.sets[:, FIRST]), row_of("d", part.play.policy)
    else:
        assert part.values
        graph, edges = found.graph, slice(None)
        is_last = first(graph.steps, graph.edge_count) & 1
        first_actions = np.r_[0, np.cumsum(is_last)][first(graph.first_edges, graph.count + 1)]
        minimisers = [part.values.side_of(min(kind, CHANCE)) if kind < 16 else 0 for kind in range(256)]
        sides = np.repeat(np.array(minimisers, np.uint8)[found.kinds], np.diff(first_actions))
        bounds = open_play.action_bounds(graph, part.values, edges)
        conceded = np.where(sides, bounds[:, 0], bounds[:, 1])
        merits = np.where(open_play.chosen_actions(graph, edges), 1.0, conceded.min() - conceded)
        mind.decisions, mind.merits = explorer.decisions, row_of("d", merits)
        mind.first_merits = row_of(
            "q", first_actions[first(explorer.decision_nodes, explorer.decisions.count)]
        )
    return Policy(mind, 8 * len(mind.merits) + 40 * mind.decisions.count)
