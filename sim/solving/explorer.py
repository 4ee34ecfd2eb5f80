"""The kernel that finds a game's positions, breadth first, by playing its rules as they are written."""

from typing import Any

from sim import kit
from sim.engine import loop
from sim.engine.bridge.kernel import kernel
from sim.engine.match import STATE, Match
from sim.kit import asking, layout
from sim.kit.primitives import call, copy, word
from sim.kit.secrets import copy_state
from sim.kit.state import MOST_SEATS, TIMED_OUT, WON
from sim.solving.frontier import Frontier
from sim.solving.graph import CHANCE, ENDED, GRAPH, ROOT, UNFOLLOWED, UNKNOWN
from sim.solving.identity import Identity, mixed, with_bytes
from sim.solving.knowledge import AGENTS, Agents, heard_of
from sim.solving.rows import BYTES, FLOATS, INDICES, WORDS
from sim.solving.script import MOST_DRAWS, ScriptedDice
from sim.solving.table import TABLE
from sim.solving.working_memory import WorkingMemory

# Why the kernel has returned.
GOING, FINISHED, FULL, TOO_MANY_OUTCOMES, UNLISTED, FOUND = range(6)
SCRIPTS_BETWEEN_ESTIMATES = 2**16
NO_ACTION = -1


class StrategyMemory(kit.Record):
    """A row that a strategy keeps from one move to the next."""

    row: Any = WORDS


class Explorer(kit.Record):
    graph: Any = GRAPH
    positions: Any = TABLE
    identity: Identity
    agents: Agents
    frontier: Frontier
    working: WorkingMemory
    blank: Any = layout.link(STATE)
    # The position whose moves are being tried. Each is tried in `match.state`.
    parent: Any = layout.link(STATE)
    most_positions: int
    most_scripts: int  # For one move.
    max_turns: int

    # What the strategies remember is a part of the position: before a move, after it, and when a game begins.
    memories: kit.Array = kit.array(2 * MOST_SEATS + 1, of=StrategyMemory)
    memory_count: int
    recalled: Any = WORDS
    remembered: Any = WORDS
    forgotten: Any = WORDS

    outcomes: Any = TABLE
    outcome_values: Any = FLOATS  # For each: the ending, the winners, each seat's score and each measure.
    also_concluded: Any = BYTES  # If it is not empty, it marks the unfinished positions that need an outcome.

    # If this is not empty, it marks the positions of an earlier search that its players can finish from.
    # In any other position, every move is tried.
    finishable: Any = BYTES
    earlier: Any = TABLE

    keeps_decisions: bool  # For `perfect`, which meets a state after its moves have been listed.
    decisions: Any = TABLE
    decision_nodes: Any = INDICES

    may_skip: bool  # Whether a mover who is sure to win at once need not have every other move followed.
    passed_wins: Any = BYTES  # 1 more than the seat that passed over such a win on the way to each position.
    latest_edges: Any = INDICES  # The latest edge to each node, by which equal outcomes are merged.
    sought: int  # If it is not 0, the kernel only looks for the move and the dice that lead to this node.
    sought_action: int  # It then tries this action alone, unless that is NO_ACTION.
    keeps_labels: bool  # Whether each edge of a game without secrets notes its move's label.

    expanded: int
    plays: int
    opening_plays: int  # Those of the set-up.
    preludes: int  # How many turns begin by going straight to a question.
    has_choices: bool
    has_chance: bool  # In the rules. A strategy's own dice do not count.
    has_secret_answers: bool
    has_skipped: bool
    most_lost: float  # The largest chance, in any one move, of the runs of dice that were not followed.

    # These describe the move in hand.
    is_deciding: bool
    is_players_chance: bool  # Whether the strategy used chance that cannot be listed.
    move: int
    players_draws: int  # How many of its draws were the strategy's.
    dice: ScriptedDice
    moves: kit.Legal


@kernel("the search that lists a game's positions")
def explore(explorer: Explorer, match: Match, plays: int) -> int:
    """Go on for about so many plays of a move."""
    graph, until = explorer.graph, explorer.plays + plays
    while explorer.expanded < graph.count:
        node = explorer.expanded
        if explorer.plays >= until:
            return GOING
        if not explorer.sought:
            graph.first_edges[node] = graph.edge_count
        if node != UNFOLLOWED and graph.kinds[node] != ENDED:
            if node != ROOT and not explorer.sought:
                explorer.frontier.pop_state(explorer.parent, explorer.blank, match.state_size)
                if explorer.memory_count:
                    explorer.frontier.pop(explorer.recalled, explorer.forgotten, 0)
            status = expand(explorer, match, node)
            if status != GOING or explorer.sought:
                return status
        explorer.expanded += 1
    return FINISHED


def expand(explorer: Explorer, match: Match, node: int) -> int:
    """Where a mover can be sure to win at once, as in Pig, playing on instead may make positions without end.

    No move can be better than that win. So once a seat has passed over one, its gambles are not followed, and
    once half the room is gone, none of its other moves is.
    """
    graph, seat, frontier = explorer.graph, explorer.parent.seat, explorer.frontier
    is_decision = node != ROOT and not explorer.parent._between_turns
    is_free = is_decision and begin_decision(explorer, match, node)
    if explorer.agents.count and node != ROOT and not explorer.sought:
        for agent in range(explorer.agents.count):
            graph.sights[AGENTS * node + agent] = explorer.agents.sight(
                agent, explorer.parent, explorer.moves
            )
    count, edge_count, write = graph.count, graph.edge_count, frontier.write
    is_pressed, kept, sure_win = 2 * count > explorer.most_positions, NO_ACTION, NO_ACTION
    while True:
        for action in range(len(explorer.moves) if is_free else 1):
            if explorer.sought and explorer.sought_action != NO_ACTION and action != explorer.sought_action:
                continue
            explorer.move, start = explorer.moves[action] if is_free else 0, graph.edge_count
            may_drop = kept != NO_ACTION and action != kept
            status = try_action(explorer, match, node, is_decision and not is_free, may_drop, is_pressed)
            if status != GOING:
                return status
            if is_free and explorer.may_skip and not explorer.sought and always_wins(explorer, match, start):
                sure_win = action
        if sure_win == NO_ACTION or kept != NO_ACTION:
            break
        if not (is_pressed or explorer.passed_wins[node] == seat + 1):
            break
        explorer.positions.cut_back(count)
        graph.count, graph.edge_count, frontier.write, kept = count, edge_count, write, sure_win
    if not explorer.sought:
        graph.kinds[node] = seat if is_free else CHANCE
        if node == ROOT:
            explorer.opening_plays = explorer.plays
        elif not (is_decision or match.state._between_turns or match.state.ending):
            explorer.preludes += graph.edge_count == edge_count + 1
        for child in range(count, graph.count if sure_win != NO_ACTION else 0):
            explorer.passed_wins[child] = seat + 1
    return GOING


def begin_decision(explorer: Explorer, match: Match, node: int) -> bool:
    """List the moves, and give whether the mover is free to make any of them."""
    parent, keys = explorer.parent, explorer.positions.keys
    loop.offer(match, parent, match.rules)
    copy(match.legal, explorer.moves, 8 + 8 * len(match.legal))
    explorer.has_choices |= len(match.legal) > 1
    explorer.has_secret_answers |= parent._secret != 0
    if explorer.keeps_decisions and not explorer.sought:
        low, high = explorer.identity.of(parent)
        explorer.decision_nodes[explorer.decisions.add(low, high)] = node
    if explorer.finishable:
        known = explorer.earlier.find(keys[2 * node], keys[2 * node + 1])
        return known < 0 or not explorer.finishable[known]
    return explorer.agents.of_seat[parent.seat] >= 0


def try_action(
    explorer: Explorer, match: Match, node: int, is_given: bool, may_drop: bool, is_pressed: bool
) -> int:
    """Add an edge for each outcome. If the player `is_given`, its own dice are a part of each script."""
    graph, dice, state, parent = explorer.graph, explorer.dice, match.state, explorer.parent
    start, scripts, lost = graph.edge_count, 0, 0.0
    dice.restart()
    while True:
        play(explorer, match, node, is_given)
        chance, scripts = dice.weigh(), scripts + 1
        if dice.has_strayed():
            return UNLISTED
        if scripts % SCRIPTS_BETWEEN_ESTIMATES == 0 and scripts > explorer.most_scripts * dice.share_done():
            return TOO_MANY_OUTCOMES
        explorer.has_chance |= dice.drawn > explorer.players_draws
        if may_drop and (is_pressed or dice.drawn):
            explorer.has_skipped = True
            add_edge(explorer, start, UNFOLLOWED, 0, 1.0, 0)
            break
        target = UNFOLLOWED if dice.is_cut else node_of(explorer, match)
        if explorer.sought:
            if target == explorer.sought:
                return FOUND
        elif target < 0 or graph.edge_count + 1 >= len(graph.targets):
            return FULL
        else:
            turns = min(state.turn + (state.in_turn and state.ending != 0), explorer.max_turns) - parent.turn
            heard = heard_of(parent, explorer.move) if explorer.agents.count else 0
            if explorer.keeps_labels and node != ROOT and not parent._between_turns:
                heard = (
                    call(match.label, parent, match.rules, explorer.move) if match.renames else explorer.move
                )
            add_edge(explorer, start, target, 0 if dice.is_cut else turns, chance, heard)
        lost += chance if dice.is_cut else 0.0
        if not dice.advance():
            break
    explorer.most_lost = max(explorer.most_lost, lost)
    if not explorer.sought:
        graph.steps[graph.edge_count - 1] |= 1
    return GOING


def play(explorer: Explorer, match: Match, node: int, is_given: bool) -> None:
    """Make the move in hand once, as the loop would, with the script in hand."""
    state, dice, working = match.state, explorer.dice, explorer.working
    while True:
        explorer.plays += 1
        copy_state(explorer.parent, state, match.state_size)
        move_memories(explorer, False)
        dice.rewind()
        if is_given:
            copy(explorer.moves, match.legal, 8 + 8 * len(explorer.moves))
            explorer.is_deciding = True
            explorer.move = loop.decide(match, state, match.rules, dice)
            explorer.is_deciding, explorer.is_players_chance = False, dice.has_strayed()
        explorer.players_draws = MOST_DRAWS - dice._draws_left
        if match.keeps_history:
            match.history.note(state, explorer.move)
        if match.has_follower:
            call(match.follow, match.follower, match, explorer.move, int(node == ROOT))
        working.clear_lists()
        if node == ROOT and match.role_cards and not match.has_opening:
            loop.deal_roles(match, dice)
        if node == ROOT and match.has_opening:
            loop.open_position(match, dice)
        elif node == ROOT and not state._between_turns:
            call(match.hooks.setup, state, match.rules, dice)
        else:
            state.in_turn = node != ROOT
            call(match.hooks.play, state, match.rules, explorer.move, dice)
        lists = word(state, match.state_size + asking.LISTS) if state._paused_bytes else 0
        if lists <= working.list_bytes:
            break
        working.list_bytes = lists
    if not state.ending and state.turn >= explorer.max_turns:
        state.ending = TIMED_OUT
    move_memories(explorer, True)


def move_memories(explorer: Explorer, is_after: bool) -> None:
    at = 0
    for number in range(explorer.memory_count):
        row = explorer.memories[number].row
        for place in range(len(row)):
            if is_after:
                explorer.remembered[at] = row[place]
            else:
                row[place] = explorer.recalled[at]
            at += 1


def node_of(explorer: Explorer, match: Match) -> int:
    """The node of the state that the move has led to, or -1 if there is no room for it."""
    graph, state, memory = explorer.graph, match.state, 8 + 8 * len(explorer.remembered)
    low, high = explorer.identity.of(state)
    if explorer.memory_count and not state.ending:
        low, high = with_bytes(low, high, explorer.remembered, 0, memory)
    if explorer.sought:
        keys = explorer.positions.keys
        is_it = keys[2 * explorer.sought] == low and keys[2 * explorer.sought + 1] == high
        return explorer.sought if is_it else ROOT
    node, size = explorer.positions.add(low, high), match.state_size + state._paused_bytes + state._heap_bytes
    if node < graph.count:
        return node
    if node == explorer.most_positions or not explorer.frontier.has_room(size + memory):
        explorer.positions.cut_back(node)
        return -1
    graph.count, graph.kinds[node] = node + 1, ENDED if state.ending else UNKNOWN
    if not state.ending:
        explorer.frontier.push_state(state, explorer.blank, match.state_size)
        if explorer.memory_count:
            explorer.frontier.push(explorer.remembered, explorer.forgotten, 0, memory)
    if state.ending or (node < len(explorer.also_concluded) and explorer.also_concluded[node]):
        graph.outcomes[node] = outcome_of(explorer, match)
    return node


def outcome_of(explorer: Explorer, match: Match) -> int:
    state, values = match.state, explorer.outcome_values
    loop.conclude(match)
    at = explorer.outcomes.count * (2 + state.players + match.measure_count)
    values[at], values[at + 1] = state.ending, state.winners
    for seat in range(state.players):
        values[at + 2 + seat] = match.scores[seat]
    for measure in range(match.measure_count):
        values[at + 2 + state.players + measure] = match.measures[measure]
    low = high = 0
    for place in range(at, at + 2 + state.players + match.measure_count):
        low, high = mixed(low, high, word(values, 8 + 8 * place), 0)
    return explorer.outcomes.add(low, high)


def add_edge(explorer: Explorer, start: int, target: int, turns: int, chance: float, heard: int) -> None:
    """It is merged with an equal one of the action whose edges begin at `start`."""
    graph, keeps_heard = explorer.graph, explorer.agents.count > 0 or explorer.keeps_labels
    if chance < 1:
        edge = explorer.latest_edges[target]
        if start <= edge < graph.edge_count and graph.targets[edge] == target:
            if graph.steps[edge] == 2 * turns and not (keeps_heard and graph.heard[edge] != heard):
                graph.chances[edge] += chance
                return
        explorer.latest_edges[target] = graph.edge_count
    edge = graph.edge_count
    graph.targets[edge], graph.steps[edge], graph.edge_count = target, 2 * turns, edge + 1
    if chance < 1 or graph.chances[edge]:
        graph.chances[edge] = chance
    if keeps_heard:
        graph.heard[edge] = heard


def always_wins(explorer: Explorer, match: Match, start: int) -> bool:
    """Whether every edge from `start` on ends the game as well as it can end for the mover."""
    graph, width = explorer.graph, 2 + match.state.players + match.measure_count
    for edge in range(start, graph.edge_count):
        if graph.kinds[graph.targets[edge]] != ENDED:
            return False
        at = width * graph.outcomes[graph.targets[edge]]
        winners = explorer.agents.best_winners[explorer.parent.seat]
        if explorer.outcome_values[at] != WON or explorer.outcome_values[at + 1] != winners:
            return False
    return True
