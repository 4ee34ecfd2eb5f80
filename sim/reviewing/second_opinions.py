"""The parts that another strong player plays again. Only what may become a concern is worth its training."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from more_itertools import map_reduce, unique_everseen

from sim.engine.patterns import escaped
from sim.reviewing.judgements import OF_TABLES, PartJudgement
from sim.reviewing.parts import ReviewPart
from sim.reviewing.review_plan import ReviewPlan
from sim.studies.components.study import components
from sim.studies.moves.study import moves

MOST_RULINGS = 2  # A learner must adapt to each reading, so only the weightiest rulings are played again.


def second_opinions(judgements: Sequence[PartJudgement], plan: ReviewPlan) -> Iterator[ReviewPart]:
    proved = {judgement.question for judgement in judgements if judgement.part.voice == "proof"}
    first = [judgement for judgement in judgements if judgement.part.voice in ("first", "stand-in")]
    grave = [judgement for judgement in first if judgement.is_grave and judgement.question not in proved]
    grave.sort(key=lambda judgement: -judgement.distance)
    # The usual table is always played again, since the second player may meet a fault that the first did not.
    runs = [
        judgement for judgement in first if judgement.kind in OF_TABLES and judgement.players == plan.usual
    ]
    runs += unique_everseen(
        (judgement for judgement in grave if judgement.kind in OF_TABLES),
        lambda judgement: (judgement.kind, judgement.detail),
    )
    if plan.needs_a_search:  # The learners at the other tables are plain, so they could confirm nothing.
        runs = [judgement for judgement in runs if judgement.players == plan.usual]
    for judgement in unique_everseen(runs, lambda judgement: judgement.players):
        yield judgement.part.for_the_second(plan)
    yield from _audits([judgement for judgement in grave if judgement.kind == "rulings"], plan)
    others = (judgement for judgement in grave if judgement.kind not in (*OF_TABLES, "rulings"))
    for own in map_reduce(others, lambda judgement: judgement.part.name).values():
        part = own[0].part
        if part.study is moves:
            yield part.for_the_second(plan, only=[escaped(judgement.name) for judgement in own])
        elif part.study is components and all(judgement.kind != "pairs" for judgement in own):
            yield part.for_the_second(plan, pairs=0)
        else:
            yield part.for_the_second(plan)


def _audits(grave: Sequence[PartJudgement], plan: ReviewPlan) -> Iterator[ReviewPart]:
    """Each ruling's weightiest reading, at the usual table if it matters there."""
    by_ruling = list(map_reduce(grave, lambda judgement: judgement.name).values())[:MOST_RULINGS]
    chosen = (min(own, key=lambda judgement: judgement.players != plan.usual) for own in by_ruling)
    for players, own in map_reduce(chosen, lambda judgement: judgement.players).items():
        only, part = [f"{judgement.name}={judgement.detail}" for judgement in own], own[0].part
        settings = part.settings | {"players": players, "only": only}
        narrowed = replace(
            part, name=f"{part.name}-{players}", title=f"{part.title} for {players}", settings=settings
        )
        if part.voice == "stand-in":
            yield replace(narrowed, lineup=plan.strong(players), voice="first")
        yield narrowed.for_the_second(plan)
