"""Solving a small game, so that what is proved can overrule what the bots showed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from sim.engine.experiment import Experiment
from sim.loading.strategy import solver_of
from sim.results.finding import Evidence, Finding, worst_on
from sim.results.judgement import Judgement
from sim.results.records import estimates_by_metric
from sim.results.result import Result
from sim.reviewing.judgements import PartJudgement
from sim.reviewing.parts import PartRunner, ReviewPart
from sim.reviewing.review_plan import ReviewPlan
from sim.studies.run.study import run
from sim.studies.run.text import MOST_DRAWN, of_difficulty
from sim.studies.shared.planning import AnyGame
from sim.studies.shared.text import level_of
from sim.studies.solve.naming import needed_labels
from sim.studies.solve.study import solved
from sim.system.threads import interruptibly

MOST_POSITIONS = 500_000  # A larger game is refused within a few seconds.


@dataclass
class Proofs:
    judgements: list[PartJudgement] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)  # The numbers of players at which the game was solved.
    needed: set[str] = field(default_factory=set)  # The moves that best play cannot do without.
    outcome: Finding | None = None  # What best play comes to, at the usual table.

    def needs(self, name: str) -> bool:
        """Whether best play needs this move, or one that names this card."""
        return any(name in (label, label.rpartition(".")[2]) for label in self.needed)


def prove(runner: PartRunner, plan: ReviewPlan) -> Proofs:
    """Solve each table from the smallest, until one cannot be solved. A larger one would fare no better."""
    proofs, tables = Proofs(), dict[int, Experiment]()

    def solve(game: AnyGame, *, strategies: object, scheduler: object, **settings: Any) -> Result:
        result, experiment, solution = solved(game, None, MOST_POSITIONS, settings, for_review=True)
        tables[experiment.players] = experiment
        if experiment.players == plan.usual:
            proofs.needed = interruptibly(lambda: needed_labels(experiment, solution))
        return result

    for players in sorted(plan.counts):
        name, title = "best-play", "Best play"
        if players != plan.usual:
            name, title = f"{name}-{players}", f"{title} for {players}"
        part = ReviewPart(name, title, solve, (solver_of(plan.game),), {"players": players}, voice="proof")
        if not (result := runner.play(part)):
            break
        proofs.counts.append(players)
        if players == plan.usual:
            answers = (finding for finding in result.findings if finding.topic in ("seats", "scores", "wins"))
            proofs.outcome = next(answers, None)
        proofs.judgements += [
            PartJudgement(**vars(judgement), part=part)
            for judgement in (
                *result.judgements,
                *_draws(result, players),
                *_difficulty(result, tables[players]),
            )
            if judgement.finding.basis == "proved"
        ]
    return proofs


def _difficulty(result: Result, experiment: Experiment) -> Iterator[Judgement]:
    if outcome := worst_on("wins", result.findings):
        won = estimates_by_metric(result.tables["metrics"])["end.win"]
        for judgement in of_difficulty(experiment, won, result.meanings["end.win"], outcome.statement):
            yield replace(judgement, finding=replace(judgement.finding, basis=outcome.basis))


def games_of_best_play(plan: ReviewPlan) -> ReviewPart:
    """The solver counts wins only by seat. Those by role and by turn order take games of its player."""
    settings = {"players": plan.usual, "games": plan.games_to_confirm or plan.games_of_a_run}
    return ReviewPart(
        "best-play-games", "Games of best play", run, (solver_of(plan.game),), settings, voice="proof"
    )


def _draws(result: Result, players: int) -> Iterator[Judgement]:
    if outcome := worst_on("seats", result.findings):
        draws = estimates_by_metric(result.tables["metrics"])["end.draw"]
        finding = Finding(outcome.statement, level_of(draws, MOST_DRAWN), "endings")
        finding = replace(finding.tested(Evidence.under("end.draw", draws, MOST_DRAWN)), basis=outcome.basis)
        metric = result.meanings["end.draw"]
        yield Judgement("draws", finding, players, metric, draws, detail="draws", weight=draws.value)
