"""Finding every position of a game, within limits of memory and work, and the way back to any one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np

from sim.engine import loop, notices
from sim.engine.compiling import is_compiled
from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.engine.seating import new_match, new_state, ready_labels
from sim.errors import BadInput, Unsuited
from sim.kit import layout, shapes, views
from sim.kit.secrets import copy_state
from sim.solving import explorer as kernel
from sim.solving import frontier, working_memory
from sim.solving.counters import CounterReads
from sim.solving.explorer import Explorer
from sim.solving.graph import FIRST_POSITION, ROOT, UNFOLLOWED, UNKNOWN, Graph, edges_of
from sim.solving.identity import attach_identity, new_identity
from sim.solving.knowledge import AGENTS, GIVEN
from sim.solving.rows import first, row_of
from sim.solving.sampling import MOST_MOVES, surely_exceeds
from sim.solving.script import results_given
from sim.solving.solution import LineOfPlay, LineStep
from sim.solving.table import new_table
from sim.system.threads import interruptibly

USUAL_POSITIONS, MOST_POSITIONS = 10_000_000, 1_000_000_000
# The limits of memory and of work grow with that of positions, from those for this many.
FEWEST_BUDGETED = 1_000_000
BYTES_ALLOWED, PLAYS_ALLOWED = 250, 40  # For each position.
BYTES_OF_A_POSITION = 80  # With what the later passes need.
BYTES_OF_A_PLAY = 8192  # Copying so much more of a state takes as long as another play.
PLAYS_AT_A_TIME = 2**18
PLAYS_BEFORE_ESTIMATES = 2**22
POSITIONS_BEFORE_SAMPLING = 1_250_000  # A search that gets so far asks a sample whether it can finish.
MOST_LOST = 1e-12  # Of one move's outcomes, to runs of the dice that go on and on.


class TooLarge(BadInput):
    """A game that cannot be solved within the limits. Its `cause` leaves out the flags of `solve`."""

    def __init__(self, cause: str, way_out: str = "", may_have_choices: bool = True) -> None:
        super().__init__(f"{cause} {way_out}".strip())
        self.cause, self.may_have_choices = cause, may_have_choices


class MoveFailed(Exception):
    """The rules or a strategy failed at the end of this line. Playing it as plain Python says why."""

    def __init__(self, line: LineOfPlay, limit: int) -> None:
        super().__init__(line)
        self.line, self.limit = line, limit  # The second is the limit of compiled code that was met, or 0.


@dataclass(frozen=True)
class Limits:
    positions: int = USUAL_POSITIONS
    can_rise: bool = True  # Whether this computer has the memory for more.

    @property
    def bytes(self) -> int:
        return BYTES_ALLOWED * max(self.positions, FEWEST_BUDGETED)

    @property
    def plays(self) -> int:
        return PLAYS_ALLOWED * max(self.positions, FEWEST_BUDGETED)


@dataclass(frozen=True)
class SearchProblem:
    """Who is free to choose, and what tells positions apart."""

    experiment: Experiment
    reads: CounterReads
    agents: Sequence[int]  # For each seat, the agent that chooses for it, or GIVEN.
    seating: int = 0
    observers: Sequence[int] = ()  # In a game with secrets, the seat through whose eyes each agent sees.
    keeps_decisions: bool = False
    keeps_labels: bool = False
    may_skip: bool = True  # Whether moves may be left out where the mover is sure to win at once.
    # It is called as the search goes on, and may raise.
    watch: Callable[[Explorer], None] = field(default=lambda explorer: None, compare=False)

    @property
    def counts_turns(self) -> bool:
        return self.reads.turns >= self.experiment.max_turns


class Exploration:
    """The positions of one seating. If they were too many, `shortfall` says how far it got."""

    def __init__(self, problem: SearchProblem, limits: Limits) -> None:
        self.problem, self.limits, self.shortfall = problem, limits, ""
        experiment = problem.experiment
        if not is_compiled(experiment):
            raise Unsuited(
                f"only a game that compiles can be solved, and {experiment.game.name} is played as "
                "plain Python. "
                + ("Mend what the note above names." if experiment.jit else "Leave out --no-jit.")
            )
        self._has_sampled = False
        self.match = new_match(experiment, True)
        loop.take_seats(self.match, problem.seating)
        if problem.keeps_labels:
            ready_labels(self.match, experiment)
        self.graph = _new_graph(limits, bool(problem.observers) or problem.keeps_labels)
        self.explorer = _new_explorer(problem, limits, self.match, self.graph)

    def run(self) -> "Exploration":
        explorer, graph = self.explorer, self.graph
        status, plays = kernel.GOING, PLAYS_AT_A_TIME // 64
        while status == kernel.GOING and not self.shortfall:
            status = self._explore(plays)
            plays = min(2 * plays, PLAYS_AT_A_TIME)
            self.problem.watch(explorer)
            notices.solving("listing positions", graph.count - FIRST_POSITION, None)
            self._refuse_chance(status)
            self.shortfall = self._shortfall(status)
        if status == kernel.FULL:
            graph.edge_count = edges_of(graph, explorer.expanded).start
        first(graph.first_edges, graph.count + 1)[explorer.expanded :] = graph.edge_count
        first(graph.chosen, graph.edge_count)[:] = 1
        nothing = layout.scratch("B", 0)
        explorer.frontier.bytes, explorer.latest_edges = nothing, layout.scratch("i", 0)
        return self

    def _explore(self, plays: int) -> int:
        explorer = self.explorer
        explore = kernel.explore.compile(explorer._shape, self.match._shape, shapes.INT).entry_point
        try:
            return int(interruptibly(partial(explore, explorer, self.match, plays)))
        except Exception as error:
            context = self.match.hooks.play.context
            limit, failed = context.limit_met, self._latest_step()
            context.clear()
            explorer.is_deciding = False
            line = self.line_to(explorer.expanded, explorer.expanded)
            raise MoveFailed(LineOfPlay(line.seating, (*line.steps, failed)), limit) from error

    def _latest_step(self) -> LineStep:
        explorer = self.explorer
        if explorer.is_deciding:
            return LineStep(None, results_given(explorer.dice))
        moves = [] if explorer.expanded == ROOT or explorer.parent._between_turns else list(explorer.moves)
        place = moves.index(explorer.move) if explorer.move in moves else 0
        return LineStep(place, results_given(explorer.dice, explorer.players_draws))

    def _refuse_chance(self, status: int) -> None:
        explorer, experiment = self.explorer, self.problem.experiment
        name, what = experiment.game.name, "its set-up" if explorer.expanded == ROOT else "one move"
        if status == kernel.UNLISTED:
            player = experiment.lineup[self.match.sitting[explorer.parent.seat]]
            who = f"the strategy {player}" if explorer.is_players_chance else name
            ours = explorer.is_players_chance and player.strategy.is_kernel
            raise Unsuited(
                f"{who} tries its moves with luck whose outcomes cannot be listed."
                if ours
                else f"{who} uses dice.fraction() or dice.bits(), whose outcomes cannot be listed. "
                "Those of dice.chance(p), roll, below, choice and shuffle can."
            )
        if status == kernel.TOO_MANY_OUTCOMES or explorer.most_lost > MOST_LOST:
            raise TooLarge(
                f"{name} is too large to solve: the dice can fall in over {explorer.most_scripts:,} "
                f"ways in {what}. "
                "A shuffle of more than ten cards has that many, and so may a loop that rolls again. "
                "Drawing each card with draw_blind, when it is needed, has far fewer."
            )

    def _shortfall(self, status: int) -> str:
        """Positions that are waiting will take about as much work as those that are done."""
        explorer, graph, limits = self.explorer, self.graph, self.limits
        if status == kernel.FINISHED:
            return ""
        listed = f"{graph.count - FIRST_POSITION:,} positions"
        if graph.count >= explorer.most_positions:
            return f"it has more than {listed}"
        edge_bytes = (
            9 + 8 * (explorer.has_chance or GIVEN in self.problem.agents) + 8 * bool(explorer.agents.count)
        )
        used = (
            BYTES_OF_A_POSITION * graph.count + edge_bytes * graph.edge_count + 2 * explorer.frontier.widest
        )
        if status == kernel.FULL or used > limits.bytes:
            return f"its first {listed} fill the memory"
        cost = 1 + self.match.state_size / BYTES_OF_A_PLAY
        if graph.count > POSITIONS_BEFORE_SAMPLING and not self._has_sampled:
            problem, self._has_sampled = self.problem, True
            moves = int(MOST_MOVES / cost)
            if surely_exceeds(
                2 * limits.positions, problem.experiment, problem.reads, problem.seating, moves
            ):
                return f"{listed} were listed, and a sample shows that it has over {2 * limits.positions:,}"
        work = explorer.plays * cost
        if work > PLAYS_BEFORE_ESTIMATES and explorer.expanded > FIRST_POSITION:
            per_position = (
                (explorer.plays - explorer.opening_plays) * cost / (explorer.expanded - FIRST_POSITION)
            )
            work += per_position * (graph.count - explorer.expanded)
        return f"its first {listed} have too many moves and rolls to try" if work > limits.plays else ""

    def too_large(self, shortfall: str = "") -> TooLarge:
        limits, size = self.limits, f"{self.limits.bytes / 1e9:.2g} GB"
        way_out = f"--max-positions raises the limit of {limits.positions:,}, and with it that of {size}."
        if not limits.can_rise:
            way_out = f"The limit of {limits.positions:,}, or {size}, is all that this computer has room for."
        return TooLarge(
            f"{self.problem.experiment.game.name} is too large to solve: {shortfall or self.shortfall}.",
            way_out,
            self.explorer.has_choices,
        )

    @property
    def kinds(self) -> np.ndarray:
        return first(self.graph.kinds, self.graph.count)

    @property
    def positions(self) -> int:
        """The start of a turn does not count apart from the question to which it always leads."""
        return int(self.graph.count - FIRST_POSITION - self.explorer.preludes)

    @property
    def outcomes(self) -> np.ndarray:
        """A row for each way in which play stops: the ending, the winners, the scores and the measures."""
        width = 2 + self.problem.experiment.players + self.match.measure_count
        count = self.explorer.outcomes.count
        return first(self.explorer.outcome_values, count * width).reshape(count, width)

    def keys(self) -> np.ndarray:
        return first(self.explorer.positions.keys, 2 * self.graph.count).reshape(-1, 2)

    def line_to(self, node: int, expanded: int | None = None) -> LineOfPlay:
        """A shortest one. The first edge to a node comes from the position in which the search found it."""
        graph = self.graph
        starts = first(graph.first_edges, (graph.count if expanded is None else expanded) + 1)
        targets, path = first(graph.targets, starts[-1]), [node]
        while path[-1] != ROOT:
            targets = targets[: int(np.argmax(targets == path[-1])) + 1]
            path.append(int(np.searchsorted(starts, len(targets) - 1, "right")) - 1)
        return self.line_along(path[::-1])

    def line_along(self, path: Sequence[int], actions: Sequence[int] = ()) -> LineOfPlay:
        """The moves and rolls that lead through these nodes, by these actions or else by any."""
        explorer, match, steps = self.explorer, self.match, []
        expanded = explorer.expanded
        copy_state(explorer.blank, explorer.parent, match.state_size)
        layout.as_array(explorer.recalled)[:] = 0
        for step, (explorer.expanded, explorer.sought) in enumerate(pairwise(path)):
            explorer.sought_action = actions[step] if actions else kernel.NO_ACTION
            views.raw(explorer.dice)[:] = 0
            status = kernel.explore(explorer, match, 1)
            assert status == kernel.FOUND
            steps.append(self._latest_step())
            copy_state(match.state, explorer.parent, match.state_size)
            layout.as_array(explorer.recalled)[:] = layout.as_array(explorer.remembered)
        explorer.expanded = expanded
        return LineOfPlay(self.problem.seating, tuple(steps))


def _new_graph(limits: Limits, has_secrets: bool) -> Graph:
    graph: Graph = views.new(layout.shape_of(Graph))
    nodes, edges = limits.positions + FIRST_POSITION + 1, min(limits.bytes // 9, 2**31 - 1)
    graph.kinds, graph.first_edges, graph.outcomes = (layout.scratch(code, nodes) for code in "Bii")
    graph.targets, graph.steps, graph.chances, graph.chosen = (layout.scratch(code, edges) for code in "iidB")
    if has_secrets:
        graph.sights, graph.heard = layout.scratch("q", AGENTS * nodes), layout.scratch("q", edges)
    graph.count, graph.kinds[ROOT], graph.kinds[UNFOLLOWED] = FIRST_POSITION, UNKNOWN, UNKNOWN
    return graph


def _new_explorer(problem: SearchProblem, limits: Limits, match: Match, graph: Graph) -> Explorer:
    experiment, nodes = problem.experiment, len(graph.kinds)
    game, players = experiment.game, experiment.players
    explorer: Explorer = views.new(layout.shape_of(Explorer))
    explorer.graph, explorer.positions, explorer.outcomes = graph, new_table(nodes), new_table(nodes)
    for node in range(FIRST_POSITION):
        explorer.positions.add(node, 0)
    explorer.identity = new_identity(experiment, problem.reads)
    attach_identity(explorer.identity, match, experiment)
    explorer.blank, explorer.parent = new_state(match, True), new_state(match, True)
    explorer.most_positions, explorer.most_scripts = nodes - 1, max(limits.positions, FEWEST_BUDGETED)
    explorer.max_turns = experiment.max_turns if problem.counts_turns else 2**30
    frontier.make_room(explorer.frontier, limits.bytes // 2)
    working_memory.attach(explorer.working, match)
    explorer.outcome_values = layout.scratch("d", nodes * (2 + players + match.measure_count))
    explorer.also_concluded = explorer.finishable = layout.scratch("B", 0)
    explorer.passed_wins, explorer.latest_edges = layout.scratch("B", nodes), layout.scratch("i", nodes)
    explorer.may_skip = problem.may_skip and not (problem.observers or game.for_score)
    explorer.keeps_labels = problem.keeps_labels and not problem.observers
    if problem.keeps_decisions:
        explorer.keeps_decisions, explorer.decisions = True, new_table(nodes)
        explorer.decision_nodes = layout.scratch("i", nodes)
    for seat in range(players):
        explorer.agents.of_seat[seat] = problem.agents[seat]
        explorer.agents.best_winners[seat] = (1 << players) - 1 if game.cooperative else 1 << seat
    explorer.agents.count = len(problem.observers)
    for agent, seat in enumerate(problem.observers):
        explorer.agents.eyes[agent] = new_identity(experiment, CounterReads(), seat)
        attach_identity(explorer.agents.eyes[agent], match, experiment)
    _keep_memories(explorer, match, experiment)
    return explorer


def _keep_memories(explorer: Explorer, match: Match, experiment: Experiment) -> None:
    rows = [match.follower.knowledge] if match.has_follower else []
    rows += [match.history.row] if match.keeps_history else []
    for place, player in enumerate(experiment.lineup):
        clears = getattr(player.strategy.source.module, "CLEARS_ITS_MEMORY", False)
        if "search" in player.strategy.extras and not clears:
            search = match.chairs[place].search
            rows += [search.ints, views.load(search.ints._shape, search.floats._memory, 0)]
    rows = [row for row in rows if len(row)]
    for number, row in enumerate(rows):
        explorer.memories[number].row = row
    explorer.memory_count, words = len(rows), sum(map(len, rows))
    explorer.recalled, explorer.remembered, explorer.forgotten = (row_of("q", [0] * words) for _ in range(3))
