"""The three questions: how given players fare, what best play is, and what the best reply to a player is."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sim.engine.experiment import USUAL_TURNS, Experiment
from sim.engine.player import Player, read_player
from sim.errors import Unsuited
from sim.kit.state import TIMED_OUT
from sim.solving import open_play, secret_play
from sim.solving.counters import EVERY_TURN, CounterReads, reads_in, reads_of
from sim.solving.explorer import Explorer
from sim.solving.exploring import Exploration, Limits, SearchProblem
from sim.solving.graph import ROOT, edges_of
from sim.solving.identity import sights_differ
from sim.solving.knowledge import GIVEN
from sim.solving.minimax import ValueBounds
from sim.solving.rows import first
from sim.solving.secret_play import GameTree, Profile
from sim.solving.sequence_form import ACTIONS, FIRST
from sim.solving.solution import (
    Bounded,
    LineOfPlay,
    Method,
    NeededMove,
    OpeningMove,
    OpeningPosition,
    Solution,
)
from sim.solving.stopping import ROUNDING, Stops, averaged, metrics_of, worths

MOST_UNFOLLOWED = 1e-8  # If more of the games than this go beyond the limits, the game is too large.
USUAL_PRECISION = 1e-5  # Of an equilibrium, in points or in shares of the win.

MOST_OPENING_POSITIONS = 200
# If a search that skipped some moves found fewer positions than this, one that skips none is tried as well.
FEW_POSITIONS = 100_000


class NoBestPlay(Unsuited):
    """A game for which best play is not defined, or cannot be found, though given players can be solved."""


class Unsolvable(Unsuited):
    """A game that `perfect` cannot play."""


class _MetASecret(Exception):
    """A game that hides no field has asked for a secret answer."""


@dataclass
class SolvedSeating:
    """What has been worked out for one seating."""

    exploration: Exploration
    stops: Stops
    stuck_line: LineOfPlay | None
    endless_line: LineOfPlay | None = None
    worth: Bounded | None = None
    first_choices: list[OpeningPosition] = field(default_factory=list)
    needed_moves: list[NeededMove] = field(default_factory=list)
    # How best play was found, for `perfect` to follow.
    values: ValueBounds | None = None
    tree: GameTree | None = None
    play: Profile | None = None


def figures_of_players(experiment: Experiment, limits: Limits) -> Solution:
    reads, parts = _reads(experiment, experiment.lineup), []
    follows_all = all(player.is_random or player.params.mistakes > 0 for player in experiment.lineup)
    for seating in range(experiment.seatings):
        problem = SearchProblem(
            experiment, reads, [GIVEN] * experiment.players, seating, watch=_watch(experiment)
        )
        exploration = Exploration(problem, _share_of(limits, experiment)).run()
        open_play.mark_stuck(exploration, follows_all or not exploration.explorer.has_choices)
        stops, endless_line = open_play.play_through(exploration, True)
        _refuse_unfollowed(exploration, stops.lost)
        part = SolvedSeating(exploration, stops, open_play.stuck_line(exploration), endless_line)
        parts.append(_summary(part, "sums", reads))
    solution = _joined(parts)
    return replace(
        solution, covers_every_move=solution.is_whole and (follows_all or not solution.has_choices)
    )


def best_play(
    experiment: Experiment, limits: Limits, precision: float = USUAL_PRECISION, needed_moves: bool = False
) -> Solution:
    part = solve_best(experiment, limits, precision, keeps_labels=needed_moves)
    is_mixed = part.play is not None and part.play.iterations > 0
    solution = _summary(part, "equilibrium" if is_mixed else "minimax", part.exploration.problem.reads)
    return replace(solution, covers_every_move=solution.is_whole and not solution.skips_after_wins)


def stand_ins(experiment: Experiment, seating: int) -> tuple[Player, ...]:
    """Players who only hold the seats, each with the options of its own that this seating gives it."""
    game, lineup = experiment.game, []
    for place in experiment.orders[seating]:
        own = {key: value for key, value in experiment.lineup[place].settings.items() if key in game.personal}
        stand_in = read_player(game, "random", experiment.rules)
        values = tuple((dict(stand_in.values) | own).items())
        lineup.append(replace(stand_in, values=values, settings=own))
    return tuple(lineup)


def solve_best(
    experiment: Experiment,
    limits: Limits,
    precision: float,
    keeps_decisions: bool = False,
    keeps_labels: bool = False,
) -> SolvedSeating:
    game, players = experiment.game, experiment.players
    are_rivals = players == 2 and not game.cooperative

    def watch(explorer: Explorer) -> None:
        if players > 2 and not game.cooperative and explorer.has_choices:
            raise NoBestPlay(
                f"there is no one best play among {players} rivals: what is best for one depends on "
                "whom the others choose to help."
            )

    agents, observers = ([0, 1], [0, 1]) if are_rivals else ([0] * players, [0])
    problem = SearchProblem(
        experiment,
        _reads(experiment, ()),
        agents,
        keeps_decisions=keeps_decisions,
        keeps_labels=keeps_labels,
        watch=watch,
    )
    exploration = _explored(problem, limits, observers)
    if exploration.problem.observers and not are_rivals and players > 1 and exploration.explorer.has_choices:
        if exploration.explorer.has_secret_answers or sights_differ(game, players):
            raise NoBestPlay(
                f"the partners in {game.name} keep secrets from each other, so best play would depend on "
                "the signals that they agree on."
            )
    return _best(exploration, 0, precision, game.cooperative or players == 1)


def best_reply(experiment: Experiment, limits: Limits) -> Solution:
    """The first of the lineup only holds the replier's place. It is never asked for a move."""
    reads, parts = _reads(experiment, experiment.lineup[1:]), []
    for seating, order in enumerate(experiment.orders):
        seat = order.index(0)
        agents = [0 if other == seat else GIVEN for other in range(experiment.players)]
        problem = SearchProblem(experiment, reads, agents, seating, watch=_watch(experiment))
        exploration = _explored(problem, _share_of(limits, experiment), [seat])
        parts.append(
            _summary(_best(exploration, seat, 0.0, experiment.game.cooperative), "best reply", reads)
        )
    return _joined(parts)


def _share_of(limits: Limits, experiment: Experiment) -> Limits:
    """One seating is held in memory at a time. With many, the limit is shared so as to bound the work."""
    return replace(limits, positions=max(1, 2 * limits.positions // max(experiment.seatings, 2)))


def _explored(problem: SearchProblem, limits: Limits, observers: list[int]) -> Exploration:
    def watch(explorer: Explorer) -> None:
        problem.watch(explorer)
        if explorer.has_secret_answers:
            raise _MetASecret

    if not problem.experiment.game.has_secrets:
        try:
            return _whole_if_possible(Exploration(replace(problem, watch=watch), limits).run())
        except _MetASecret:
            pass
    return Exploration(replace(problem, observers=observers), limits).run()


def _whole_if_possible(exploration: Exploration) -> Exploration:
    """Skipping moves is for games such as Pig, which have no last position. Most games can do without it."""
    problem, limits, count = exploration.problem, exploration.limits, exploration.graph.count
    is_worth_trying = count < FEW_POSITIONS or problem.keeps_decisions
    if exploration.shortfall or not (exploration.explorer.has_skipped and is_worth_trying):
        return exploration
    room = replace(limits, positions=min(limits.positions, count + max(count // 2, FEW_POSITIONS)))
    whole = Exploration(replace(problem, may_skip=False), room).run()
    whole.limits = limits
    return exploration if whole.shortfall else whole


def _reads(experiment: Experiment, players: Iterable[Player]) -> CounterReads:
    game = experiment.game
    reads = reads_of(game) | reads_in(game, [game.part("score")] if game.has("score") else [])
    if experiment.max_turns != USUAL_TURNS:
        reads |= CounterReads(EVERY_TURN)
    for player in dict.fromkeys(players):
        _refuse_player(player)
        for chooser in filter(None, (player, player.guide, player.mentor)):
            if chooser.learnt:
                reads |= CounterReads(chooser.learnt.last_turn_seen)
                if chooser.learnt.plan.reads_tracks:
                    reads |= reads_in(game, list(game.trackers.values()))
            elif not chooser.strategy.is_kernel:
                reads |= reads_in(game, [chooser.strategy.function])
        if "search" in player.strategy.extras and game.has("redeal"):
            reads |= reads_in(game, [game.part("redeal")])
    return reads


def _refuse_player(player: Player) -> None:
    if player.strategy.is_kernel and player.budget:
        raise Unsuited(f"{player} chooses by imagining games at random, in more ways than can be listed.")
    if player.mentor and "search" in player.mentor.strategy.extras:
        raise Unsuited(
            f"{player} builds on {player.mentor}, which searches, so its choices cannot be listed."
        )
    if player.ban:
        raise Unsuited(f"{player} has a ban, and only players without one can be solved for.")


def _watch(experiment: Experiment) -> Any:
    """In a run, a search plays the turn again, with unlisted dice, to hide secret answers from itself."""
    searchers = [
        player
        for player in experiment.lineup
        if "search" in player.strategy.extras
        and (not player.learnt or player.learnt.plan.imagines or player.mentor)
    ]

    def watch(explorer: Explorer) -> None:
        if searchers and explorer.has_secret_answers:
            raise Unsuited(f"{searchers[0]} guesses at secret answers, in more ways than can be listed.")

    return watch


def _refuse_unfollowed(exploration: Exploration, doubt: float) -> None:
    if exploration.shortfall and doubt > MOST_UNFOLLOWED:
        raise exploration.too_large()


def _best(exploration: Exploration, seat: int, precision: float, is_together: bool) -> SolvedSeating:
    """Best play for the agents of an exploration. The stakes are counted for `seat`."""
    problem = exploration.problem
    experiment, has_rival = problem.experiment, max(problem.agents) > 0
    if exploration.shortfall and (problem.observers or experiment.game.for_score):
        raise exploration.too_large()
    open_play.mark_stuck(exploration, GIVEN not in problem.agents or not exploration.explorer.has_choices)
    stuck_line, stakes = open_play.stuck_line(exploration), worths(exploration.outcomes, seat, experiment)
    if not (exploration.explorer.has_choices or problem.keeps_decisions):
        stops, _ = open_play.play_through(exploration, True)
        _refuse_unfollowed(exploration, stops.lost)
        return SolvedSeating(exploration, stops, stuck_line)
    total = _constant_sum(exploration, has_rival)
    if not experiment.game.for_score:
        span, for_ever = (0.0, 1.0), 0.0 if is_together else 1 / experiment.players
    else:
        span = (float(stakes.min()), float(stakes.max())) if len(stakes) else (0.0, 0.0)
        for_ever = span[0] if total is None or is_together else total / experiment.players
        span = min(span[0], for_ever), max(span[1], for_ever)
    scale = max(span[1] - span[0], abs(span[0]), abs(span[1])) or 1.0
    total = total or 0.0
    if problem.observers and exploration.explorer.has_choices:
        tree = secret_play.tree_of(exploration)
        leaves = secret_play.leaf_worths(tree, stakes, for_ever)
        play = (
            secret_play.equilibrium(tree, leaves, precision)
            if has_rival
            else secret_play.best_reply(tree, leaves)
        )
        firsts = _first_secret_choices(tree, play, total)
        worth = _widened(play.worth, ROUNDING * scale)
        return SolvedSeating(
            exploration, tree.stops(play.plan), stuck_line, None, worth, firsts, tree=tree, play=play
        )
    maximisers = sum(1 << place for place, agent in enumerate(problem.agents) if agent == 0)
    values = open_play.best_values(
        exploration, stakes, span, open_play.new_values(maximisers, for_ever, scale)
    )
    worth = open_play.worth_of(values, ROOT)
    _refuse_unfollowed(exploration, worth.width)
    open_play.choose_best(exploration, values, is_together)
    firsts = _first_open_choices(exploration, values, total)
    needed = open_play.needed_moves(exploration, values) if problem.keeps_labels else []
    kept = values if problem.keeps_decisions else None
    del values
    stops, _ = open_play.play_through(exploration, False)
    _refuse_unfollowed(exploration, stops.lost)
    is_sampled = exploration.explorer.has_chance or GIVEN in problem.agents
    return SolvedSeating(
        exploration,
        stops,
        stuck_line,
        None,
        _widened(worth, ROUNDING * scale * is_sampled),
        firsts,
        needed,
        kept,
    )


def _widened(figure: Bounded, by: float) -> Bounded:
    return Bounded(figure.value, figure.low - by, figure.high + by)


def _constant_sum(exploration: Exploration, is_needed: bool) -> float | None:
    """What the seats' stakes add up to in every outcome, if that is always the same."""
    experiment = exploration.problem.experiment
    if not experiment.game.for_score:
        return 1.0
    totals = exploration.outcomes[:, 2 : 2 + experiment.players].sum(axis=1)
    if not len(totals) or np.ptp(totals) <= 1e-9 * max(1.0, np.abs(totals).max()):
        return float(totals[0]) if len(totals) else 0.0
    if is_needed and exploration.explorer.has_choices:
        raise NoBestPlay(
            f"{experiment.game.name} is played for the score, and one seat's gain is not the other's loss: "
            f"their total runs from {totals.min():g} to {totals.max():g}. Such a game has no one best play."
        )
    return None


def _first_open_choices(exploration: Exploration, values: ValueBounds, total: float) -> list[OpeningPosition]:
    graph, firsts = exploration.graph, []
    nodes = open_play.first_choices(exploration)
    for node, (path, chance) in nodes.items() if len(nodes) <= MOST_OPENING_POSITIONS else ():
        edges, seat = edges_of(graph, node), graph.kinds[node]
        bounds, chosen = open_play.action_bounds(graph, values, edges), open_play.chosen_actions(graph, edges)
        lows, highs = -bounds[:, 1], bounds[:, 0]
        if values.side_of(seat):
            lows, highs = total - highs, total - lows
        choices = [
            OpeningMove(
                float(share), Bounded((low + high) / 2 + 0.0, min(low, high) + 0.0, max(low, high) + 0.0)
            )
            for share, low, high in zip(chosen / chosen.sum(), lows.tolist(), highs.tolist(), strict=True)
        ]
        firsts.append(OpeningPosition(exploration.line_along(path), chance, seat, tuple(choices)))
    return firsts


def _first_secret_choices(tree: GameTree, play: Profile, total: float) -> list[OpeningPosition]:
    """A move's worth is against the other's equilibrium play, and is as sure as that is."""
    exploration, firsts = tree.exploration, []
    chances = first(tree.form.opening_chances, tree.form.sets.count)
    numbers = np.flatnonzero(chances).tolist()
    for number in numbers if len(numbers) <= MOST_OPENING_POSITIONS else ():
        node, chance = tree.form.opening_nodes[number], float(chances[number])
        seat, (start, actions) = exploration.graph.kinds[node], tree.sets[number, [FIRST, ACTIONS]]
        base, choices = total if exploration.problem.agents[seat] else 0.0, []
        for sequence in range(start, start + actions):
            worth = base + float(play.values[sequence]) / chance
            bounded = _widened(Bounded(worth, worth, worth), play.worth.width / chance)
            choices.append(OpeningMove(float(play.policy[sequence]), bounded))
        firsts.append(OpeningPosition(exploration.line_to(node), chance, seat, tuple(choices)))
    return firsts


def _summary(part: SolvedSeating, method: Method, reads: CounterReads) -> Solution:
    exploration, explorer = part.exploration, part.exploration.explorer
    problem, game = exploration.problem, exploration.problem.experiment.game
    has_measures = reads.covers(reads_in(game, list(game.measurers.values())))
    metrics = metrics_of(part.stops, problem.experiment, problem.seating, has_measures)
    if part.worth:  # The figures are those of the play that was found, which may be this far from the best.
        kinds = ("score.",) if game.for_score else ("win.", "end.win")
        metrics |= {
            name: _within(figure, part.worth, not game.for_score)
            for name, figure in metrics.items()
            if name.startswith(kinds)
        }
    return Solution(
        method,
        exploration.positions,
        metrics,
        is_whole=not (exploration.shortfall or explorer.most_lost > ROUNDING / 1000),
        has_choices=explorer.has_choices,
        has_chance=explorer.has_chance,
        has_secrets=game.has_secrets or explorer.has_secret_answers,
        worth=part.worth,
        total=_constant_sum(exploration, False),
        first_choices=part.first_choices,
        stuck_line=part.stuck_line,
        endless_line=part.endless_line,
        skips_after_wins=explorer.has_skipped,
        counts_turns=problem.counts_turns,
        meets_limit=bool((exploration.outcomes[:, 0] == TIMED_OUT).any()),
        sample_line=None if part.tree else open_play.sample_line(exploration, problem.experiment.seed),
        needed_moves=part.needed_moves,
        iterations=part.play.iterations if part.play else 0,
    )


def _within(figure: Bounded, worth: Bounded, is_share: bool) -> Bounded:
    wider = _widened(figure, max(worth.high - worth.value, worth.value - worth.low))
    return Bounded(figure.value, max(wider.low, 0.0), min(wider.high, 1.0)) if is_share else wider


def _joined(parts: list[Solution]) -> Solution:
    """Every seating is as likely as the next."""
    worths = [part.worth for part in parts if part.worth]
    stuck, endless = ([line for part in parts if (line := getattr(part, name))] for name in _LINES)
    flags: dict[str, Any] = {name: any(getattr(part, name) for part in parts) for name in _FLAGS}
    return replace(
        parts[0],
        positions=sum(part.positions for part in parts),
        metrics={name: averaged([part.metrics[name] for part in parts]) for name in parts[0].metrics},
        is_whole=all(part.is_whole for part in parts),
        worth=averaged(worths) if worths else None,
        total=parts[0].total if len({part.total for part in parts}) == 1 else None,
        first_choices=[
            replace(opening, chance=opening.chance / len(parts))
            for part in parts
            for opening in part.first_choices
        ],
        stuck_line=min(stuck, key=lambda line: len(line.steps), default=None),
        endless_line=min(endless, key=lambda line: len(line.steps), default=None),
        **flags,
    )


_LINES = ("stuck_line", "endless_line")
_FLAGS = ("has_choices", "has_chance", "has_secrets", "skips_after_wins", "meets_limit")
