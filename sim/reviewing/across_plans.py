"""What a game's plans add to a review: their verdict, and a veto on what is true of one plan alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from sim.learning.plans.metagame import CIRCLE
from sim.results.finding import Finding, Level
from sim.results.judgement import UNUSED
from sim.results.result import Result
from sim.reviewing.judgements import PartJudgement
from sim.reviewing.result import PLANS
from sim.studies.moves.result import PlanUse
from sim.studies.plans.result import PlanRecord, PlansFacts


def is_a_circle(plans: Result[PlansFacts]) -> bool:
    """Each plan can then be exploited, so none is a better player than plain `learned`."""
    return plans.facts.verdict == CIRCLE


def remarks_on(plans: Result[PlansFacts]) -> Iterator[Finding]:
    """The verdict rests on one search, which may have missed a plan, so it is never a concern."""
    for finding in plans.findings:
        if finding.topic == "verdict":
            level: Level = "fine" if finding.level == "fine" else "unsure"
            yield replace(finding, level=level, topic=PLANS)
        elif finding.topic == "learned" and finding.level == "warning":
            yield replace(finding, level="unsure", topic=PLANS)


def vetoed(
    judgements: Sequence[PartJudgement], plans: Result[PlansFacts] | None, results: Mapping[str, Result]
) -> list[PartJudgement]:
    """A card that some plan needs is not weak, and one that a viable plan does without is not too strong."""
    if plans is None:
        return list(judgements)
    viable = [plan for plan in plans.facts.plans if plan.viable]
    parts = (result for result in results.values() if result.verb in ("moves", "components"))
    uses: list[PlanUse] = [use for result in parts for use in result.facts.plans or ()]
    needed = {use.name for use in uses if use.verdict == "needs"}
    used = {use.name for use in uses if use.verdict != "does not use"} | _marks_of(plans.facts.plans)
    unused = (use for use in uses if use.verdict == "does not use")
    spared = {use.name for use in unused if any(plan.strategy == use.plan for plan in viable)}
    spared |= _marks_of(viable) if is_a_circle(plans) else set()

    def is_vetoed(judgement: PartJudgement) -> bool:
        if judgement.finding.topic == UNUSED or judgement.peers:
            return judgement.name in used
        if judgement.kind == "weak cards":
            return judgement.is_grave and judgement.name in needed
        return (
            judgement.is_grave and judgement.kind in ("strong cards", "foregone") and judgement.name in spared
        )

    return [
        replace(judgement, finding=replace(judgement.finding, level="fine", topic=PLANS))
        if is_vetoed(judgement)
        else judgement
        for judgement in judgements
    ]


def _marks_of(plans: Iterable[PlanRecord]) -> set[str]:
    """The moves that mark these plans out, and the cards that those moves name."""
    return {name for plan in plans for mark in plan.marks for name in (mark, mark.rpartition(".")[2])}
