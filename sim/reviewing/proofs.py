"""Solving a small game, so that what is proved can overrule what the bots showed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sim.loading.strategy import solver_of
from sim.results.finding import Finding
from sim.results.result import Result
from sim.reviewing.judgements import PartJudgement
from sim.reviewing.parts import PartRunner, ReviewPart
from sim.reviewing.review_plan import ReviewPlan
from sim.studies.shared.planning import AnyGame
from sim.studies.solve.naming import needed_labels
from sim.studies.solve.study import solved
from sim.system.threads import interruptibly

MOST_POSITIONS = 500_000  # A larger game is refused within a few seconds.
NEEDED = "needed"  # The topic of a move that the bots neglected, and that best play needs.


def with_proofs(
    judgements: Sequence[PartJudgement], runner: PartRunner, plan: ReviewPlan, keeps_players: bool
) -> list[PartJudgement]:
    """If it `keeps_players`, the user named them, so their verdict on the seats stands."""
    needed: set[str] = set()
    has_choices = True

    def solve(game: AnyGame, *, strategies: object, scheduler: object, **settings: Any) -> Result:
        nonlocal has_choices
        result, experiment, solution = solved(game, None, MOST_POSITIONS, settings, for_review=True)
        needed.update(interruptibly(lambda: needed_labels(experiment, solution)))
        has_choices = solution.has_choices
        return result

    part = ReviewPart("best-play", "Best play", solve, (solver_of(plan.game),), {"players": plan.usual})
    if not (result := runner.play(part)):
        return list(judgements)
    proved = [PartJudgement(**vars(judgement), part=part) for judgement in result.judgements]
    proved = [proof for proof in proved if proof.kind != "seats" or not (keeps_players and has_choices)]
    # That poor play can get the game stuck is no news if some bots have shown it, and they say how often.
    shown = {judgement.question for judgement in judgements if judgement.is_grave}
    proved = [
        proof for proof in proved if proof.kind == "seats" or proof.weight or proof.question not in shown
    ]
    questions = {proof.question for proof in proved}

    def is_overruled(judgement: PartJudgement) -> bool:
        """Bots may leave games unfinished in ways that best play never would, and that is still a concern."""
        if judgement.question not in questions or (has_choices and judgement.part.is_weak):
            return False
        return judgement.kind == "seats" or not (has_choices and judgement.is_grave)

    return [*proved, *(_unless_needed(one, needed) for one in judgements if not is_overruled(one))]


def _unless_needed(judgement: PartJudgement, needed: set[str]) -> PartJudgement:
    """That a bot has no use for a move is a fact about the bot, if the move is ever the only best one."""
    if judgement.kind not in ("dead moves", "harmful moves", "weak cards") or not judgement.is_grave:
        return judgement
    cards = {label.rpartition(".")[2] for label in needed} if judgement.kind == "weak cards" else ()
    if judgement.name not in (*needed, *cards) or judgement.part.is_weak:
        return judgement
    text = f"Best play cannot do without {judgement.name}."
    return replace(judgement, finding=Finding(text, "fine", NEEDED, basis="proved", subject=judgement.name))
