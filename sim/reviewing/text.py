"""A review in sentences: its plan, its chief concerns, and what it found sound."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sim.engine.hands import tables_of
from sim.results.finding import Finding
from sim.results.wording import counted, some
from sim.reviewing.concerns import Concern
from sim.reviewing.judgements import KINDS, OF_TABLES, PartJudgement
from sim.reviewing.proofs import NEEDED
from sim.reviewing.result import MOST_CHIEF
from sim.reviewing.review_plan import WEAK, ReviewPlan
from sim.studies.shared.text import lineup_text
from sim.text import names
from sim.text.commands import Command

MOST_NEEDED = 6


def announcement(plan: ReviewPlan, trains: bool) -> str:
    who = "the stronger of it and the game's own strategies" if trains else lineup_text(plan.scripted)
    cards = ", and weigh each card" if tables_of(plan.game) else ""
    steps = [
        "Check the game.",
        *[f"Train a player, and go on with {who}." if trains else f"Go on with {who}."],
        f"Play tables of {names.listed(plan.counts, 'and')}.",
        *[f"Play {counted(plan.readings, 'other reading')} of the unclear rules."] * bool(plan.readings),
        f"Ban each move{cards}, at a table of {plan.usual}.",
        "Follow the course of a game.",
        *[f"Play again with {WEAK} players, to see what depends on skill."]
        * (trains or plan.scripted != (WEAK,)),
        "Solve the game, if it is small enough, and let what is proved overrule the bots.",
    ]
    lines = (f"  {number}. {step}" for number, step in enumerate(steps, 1))
    return "\n".join([f"The plan for {plan.game.name}:", *lines])


def findings(
    concerns: Sequence[Concern],
    commands: Sequence[Command],
    judgements: Sequence[PartJudgement],
    lost_a_run: bool,
) -> Iterator[Finding]:
    """`commands` go on from each concern.

    If the run at one number of players was lost, what runs judge cannot be called sound.
    """
    for concern, command in zip(concerns[:MOST_CHIEF], commands, strict=False):
        text = f"{concern.title}. {concern.evidence} {concern.about_skill}"
        finding = replace(concern.worst.finding, text=text, topic="concern")
        example = finding.example if finding.invocation == command else None
        yield finding.showing(example or command, ". Go on with:")
    if rest := concerns[MOST_CHIEF:]:
        titles = "; ".join(concern.title[:1].lower() + concern.title[1:] for concern in rest)
        yield Finding(f"Of less concern: {titles}.", "warning", "concern")
    if needed := [judgement.name for judgement in judgements if judgement.finding.topic == NEEDED]:
        text = (
            f"These players had little use for {some(needed, MOST_NEEDED)}, but best play cannot do without "
        )
        yield Finding(f"{text}{'it' if len(needed) == 1 else 'any of them'}.", "fine", NEEDED, basis="proved")
    levels: dict[str, set[str]] = {}
    for judgement in judgements:
        if judgement.aspect and not judgement.part.is_weak:
            levels.setdefault(judgement.aspect, set()).add(judgement.finding.level)
    raised = {concern.worst.aspect for concern in concerns}
    raised |= {KINDS[kind].aspect for kind in OF_TABLES if lost_a_run}
    if unsure := [name for name, seen in levels.items() if "unsure" in seen]:
        text = f"Too few games to settle everything about {names.listed(unsure, 'and')}. Raise --games."
        yield Finding(text, "unsure", "unsettled")
    if fine := [name for name, seen in levels.items() if seen == {"fine"} and name not in raised]:
        yield Finding(f"Nothing was found amiss in {names.listed(fine, 'or')}.", "fine", "sound")


def who_played(plan: ReviewPlan) -> Iterator[str]:
    learnt, scripted = plan.learnt, lineup_text(plan.scripted)
    if learnt and learnt.beaten_by:
        yield f"The strong player is {scripted}, since the learned one is weaker: {learnt.beaten_by[0]}."
    elif learnt:
        (learner,) = plan.strong(plan.usual)
        yield f"The strong player is {learner}, which taught itself. No strategy of the game surely beats it."
        others = {plan.strong(players)[0] for players in plan.counts} - {learner}
        if others:
            yield f"To save time, it trained less at the other numbers of players: {others.pop()}."
        if plan.readings and plan.auditors != plan.strong(plan.usual):
            yield f"To save time, {lineup_text(plan.auditors)} played the readings of the unclear rules."
        yield "Intervals cover the dice, and not the luck of training."
    else:
        yield f"The games were played by {scripted}, and no player was trained."
    if plan.strong(plan.usual) != (WEAK,):
        yield f"The weak player is {WEAK}. People may play unlike either."
    yield "Each part allows for its own number of comparisons, and not for those of the other parts."
