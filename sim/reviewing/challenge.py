"""How good a review's best player is. Every rival that can be afforded tries to beat it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.errors import GameError
from sim.learning.evaluation import SCORE, WINS, Showing, is_contested, meeting
from sim.learning.preparing import all_with_learning
from sim.loading.strategy import solver_of, strategies_of
from sim.results.estimate import Estimate
from sim.results.finding import Evidence, Finding
from sim.results.wording import some
from sim.reviewing.result import STRENGTH
from sim.reviewing.review_plan import WEAK, ReviewPlan
from sim.runner.job import Job
from sim.stats.intervals import ALPHA
from sim.studies.shared.planning import Planner, significant
from sim.studies.shared.session import Session

MUCH = 0.2  # A rival wins by much if it gets this much more than its fair share: 60 to 40, between two.
SEARCH, ROLLOUTS, FEWEST_ROLLOUTS, ROLLOUT_MOVES = "mcts", 200, 20, 40
SEARCH_BUDGET = 10  # The moves that the search may imagine in all, for each decision of the training.
FEWEST_GAMES, MOST_GAMES = 100, 2000
MOST_NAMED = 5


@dataclass(frozen=True)
class Bout:
    rival: str
    showing: Showing  # The rival's, against the best player.
    much: float
    alpha: float

    @property
    def edge(self) -> Estimate:
        return self.showing.edge.estimate(self.alpha)

    def __str__(self) -> str:
        return self.showing.in_words(self.alpha)


@dataclass(frozen=True)
class Standing:
    best: str
    second: str
    bouts: Sequence[Bout]
    has_search: bool
    is_improving: bool = False  # Whether the best player was still improving when its training ended.
    failed: Sequence[str] = ()  # The challengers whose games ended in an error.
    needs_a_search: bool = False  # Whether the best player's plan is one that self-play misses.
    is_countered: bool = False  # Whether the second player is the plan that beats its own, in a circle.

    @property
    def counter(self) -> Bout | None:
        return next((bout for bout in self.bouts if self.is_countered and bout.rival == self.second), None)

    @property
    def upset(self) -> Bout | None:
        """The bout that the best player surely lost by most, if by much more than a circle explains."""
        explained = self.counter.edge.value if self.counter else 0.0
        lost = (bout for bout in self.bouts if bout.edge.low > bout.much + explained)
        return max(lost, key=lambda bout: bout.edge.value, default=None)

    @property
    def rout(self) -> Bout | None:
        """The second player's bout, if it surely lost that by much."""
        lost = (bout for bout in self.bouts if bout.rival == self.second and bout.edge.high < -bout.much)
        return next(lost, None)

    @property
    def is_strong(self) -> bool:
        """A second search may miss the best plan. Its player is still as strong as a second training."""
        return not self.upset and (self.needs_a_search or not self.rout)

    @property
    def finding(self) -> Finding:
        bout = self.upset or max(self.bouts, key=lambda bout: bout.edge.value)
        if self.upset:
            text = f"is not strong: against it, {bout.rival} {bout}."
        elif self.rout and not self.is_strong:
            bout = self.rout
            text = f"has no equal to confirm what it shows: against it, {bout.rival} {bout}."
        elif self.counter:
            bout = self.counter
            text = f"keeps to one plan of a circle: against it, {bout.rival} {bout}."
            text += " So only what both plans show is confirmed."
        else:
            rivals = some([bout.rival for bout in self.bouts], MOST_NAMED, "and")
            text = f"seems strong: of {rivals}, none surely beats it by much."
            text += f" The closest is {bout.rival}, which {bout}."
            text += " These games are too few to show much." * (bout.edge.margin > 2 * bout.much)
            text += "" if self.has_search else " No search could play."
            if self.rout:
                text += " A second search found no plan as good, so only what both plans show is confirmed."
        if self.failed:
            text += f" Games against {some(self.failed, MOST_NAMED)} ended in an error, and are left out."
        text += " It was still improving when its training ended." * self.is_improving
        text += "" if self.is_strong else " So bots confirm nothing here. Raise --effort."
        finding = Finding(
            f"The best player, {self.best}, {text}", "fine" if self.is_strong else "unsure", STRENGTH
        )
        return finding.on("described", Evidence("advantage", bout.edge, is_quoted=False), subject=bout.rival)


class Ring:
    """Where players meet, at the usual table and on the review's seed. Use it in a `with` block."""

    def __init__(self, planner: Planner, plan: ReviewPlan, seed: int) -> None:
        self._planner, self._players, self._seed = planner, plan.usual, seed
        self._metric = plan.learnt.metric if plan.learnt else SCORE if plan.game.for_score else WINS
        self._session = Session("review", plan.game.name, {}, replace(planner.settings, out=None, seed=seed))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._session.__exit__(kind, error, trace)

    def table(self, strategy: str, ban: Sequence[str] = ()) -> Experiment:
        """A table of one kind of player, which is ready to play."""
        text = str(self._planner.player(strategy).banned(ban)) if ban else strategy
        return self.tables([(self._players, text)])[0]

    def tables(self, wanted: Iterable[tuple[int, str]]) -> list[Experiment]:
        """A table for each number of players and strategy. On a cluster, they train side by side."""
        planned = [self._planner.plan(players=players, strategies=[text]) for players, text in wanted]
        return [
            replace(table, seed=self._seed) for table in all_with_learning(planned, self._session.resources)
        ]

    def bout(self, name: str, table: Experiment, player: Player, games: int, alpha: float) -> Bout:
        """The player has the same deals in every seat, against the table's players."""
        job = Job(tuple(meeting(table, player, table.lineup[0])))
        (played,) = self._session.play([job], math.ceil(max(games, FEWEST_GAMES) / job.stride) * job.stride)
        if self._session.interrupted or not played:
            raise KeyboardInterrupt
        showing = Showing.of(self._metric, job.experiments, played.tallies)
        return Bout(name, showing, _much(table, showing), alpha)


def with_the_best_plan(ring: Ring, plan: ReviewPlan) -> ReviewPlan:
    """The best plan becomes the best player if it surely beats the one who is best so far."""
    assert plan.learnt
    table, (holder,) = ring.table(plan.best_plan), plan.strong(plan.usual)
    if table.lineup[0].learnt.digest == plan.learnt.digest:
        return plan
    bouts = {
        rival: ring.bout(rival, table, ring.table(rival).lineup[0], _games_of_a_bout(plan), ALPHA)
        for rival in dict.fromkeys([holder, plan.plain])
    }
    if not bouts[holder].edge.high < 0:
        return plan
    return replace(
        plan, follows_a_plan=True, needs_a_search=bouts[plan.plain].edge.value < -bouts[plan.plain].much
    )


def with_a_counter(ring: Ring, plan: ReviewPlan, circle: Sequence[str]) -> ReviewPlan:
    """If a plan of the circle surely routs the best player, it becomes the second player.

    A second training might keep to the same corner, and so confirm what is true of that corner alone.
    """
    table, games = ring.table(plan.strong(plan.usual)[0]), _games_of_a_bout(plan)
    bouts = [ring.bout(rival, table, ring.table(rival).lineup[0], games, ALPHA) for rival in circle]
    worst = max(bouts, key=lambda bout: bout.edge.value)
    return (
        replace(plan, counter=worst.rival) if worst.edge.low > 0 and worst.edge.value > worst.much else plan
    )


def challenge(ring: Ring, plan: ReviewPlan, is_solved: bool) -> Standing:
    """Each rival meets a table of the best player."""
    (best,), (second,) = plan.strong(plan.usual), plan.second(plan.usual)
    search = dict(_search(plan))
    rivals = dict.fromkeys([second, *_own_strategies(plan)], _games_of_a_bout(plan))
    rivals |= search | ({solver_of(plan.game): MOST_GAMES} if is_solved else {})
    rivals.pop(best, None)
    table, alpha = ring.table(best), ALPHA / len(rivals)
    bouts, failed = [], []
    for rival, games in rivals.items():
        try:
            bouts.append(ring.bout(rival, table, ring.table(rival).lineup[0], games, alpha))
        except GameError:
            if rival == second:
                raise
            failed.append(rival)
    learnt = table.lineup[0].learnt
    is_improving = bool(learnt and learnt.still_improving)
    return Standing(
        best, second, bouts, bool(search), is_improving, failed, plan.needs_a_search, bool(plan.counter)
    )


def _games_of_a_bout(plan: ReviewPlan) -> int:
    return min(plan.games_of_a_run or MOST_GAMES, MOST_GAMES)


def _much(table: Experiment, showing: Showing) -> float:
    """The least edge that is much. For a score or a length, it is a tenth of the size or of the spread."""
    if showing.metric == WINS:
        return MUCH / (table.players - 1) if is_contested(table) else MUCH / 2
    spread = math.sqrt(showing.other.variance * showing.other.deals)
    return MUCH / 2 * max(abs(showing.other.value), spread)


def _own_strategies(plan: ReviewPlan) -> list[str]:
    offered = strategies_of(plan.game).items()
    own = [name for name, strategy in offered if not (strategy.mark.generic or strategy.lacks(plan.game))]
    return [*own, WEAK]


def _search(plan: ReviewPlan) -> Iterator[tuple[str, int]]:
    """A tree search, with the rollouts and the games that it can afford. No clock has a part."""
    search, learnt = strategies_of(plan.game).get(SEARCH), plan.learnt
    if learnt and search and search.mark.generic and not search.lacks(plan.game):
        decisions = max(1.0, learnt.decisions / max(learnt.games, 1))
        per_rollout = decisions / plan.usual * min(decisions, ROLLOUT_MOVES)
        affordable = SEARCH_BUDGET * learnt.decisions / per_rollout  # Games times rollouts.
        rollouts = significant(int(max(FEWEST_ROLLOUTS, min(ROLLOUTS, affordable / FEWEST_GAMES))))
        yield f"{SEARCH}:rollouts={rollouts}", min(MOST_GAMES, int(affordable / rollouts))
