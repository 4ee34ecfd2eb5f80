"""A review in sentences: its plan, its chief concerns, what it left open, and what it found sound."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from more_itertools import map_reduce

from sim.engine.experiment import Experiment
from sim.engine.hands import tables_of
from sim.results.finding import Finding, Level
from sim.results.judgement import UNTESTED, UNUSED
from sim.results.result import Result
from sim.results.wording import changes_text, counted, some
from sim.reviewing.concerns import Concern
from sim.reviewing.judgements import PartJudgement
from sim.reviewing.proofs import Proofs
from sim.reviewing.result import CONCERN, DRAFT, MOST_CHIEF, UNCONFIRMED
from sim.reviewing.review_plan import WEAK, ReviewPlan
from sim.studies.shared.text import lineup_text, not_judged
from sim.text import names
from sim.text.commands import Command

MOST_NAMED = 6
PURE_SKILL = not_judged(
    "With two players nothing is hidden and no luck came up in play, so one seat can force a win, or else "
    "both can force a draw. It could not be solved, so which is so stays open: bots' wins do not tell.",
    "pure skill",
)


def announcement(plan: ReviewPlan) -> str:
    trains, cards = not plan.is_named, ", and weigh each card" if tables_of(plan.game) else ""
    training = "Train a player, and find the plans unless the game was solved."
    steps = [
        "Check the game.",
        "Solve it, if it is small enough.",
        training if trains else f"Go on with {lineup_text(plan.scripted)}.",
        *["Challenge the best player with the game's strategies, a second training and a search."] * trains,
        f"Play tables of {names.listed(plan.counts, 'and')}.",
        *[f"Play {counted(plan.readings, 'other reading')} of the unclear rules."] * bool(plan.readings),
        f"Ban each move{cards}, at a table of {plan.usual}.",
        "Follow the course of a game.",
        *[f"Play again with {WEAK} players, to see what depends on skill."]
        * (trains or plan.scripted != (WEAK,)),
        *["Let the second training confirm each fault, or dispute it."] * trains,
    ]
    lines = (f"  {number}. {step}" for number, step in enumerate(steps, 1))
    return "\n".join([f"The plan for {plan.game.name}:", *lines])


def of_concerns(concerns: Sequence[Concern], commands: Sequence[Command]) -> Iterator[Finding]:
    """`commands` go on from each concern."""
    for concern, command in zip(concerns[:MOST_CHIEF], commands, strict=False):
        grounds = concern.grounds if concern.basis != "bots" else ""
        text = " ".join(filter(None, [f"{concern.title}.", concern.evidence, grounds, concern.about_skill]))
        finding = replace(concern.worst.finding, text=text, topic=CONCERN, basis=concern.basis)
        example = finding.example if finding.invocation == command else None
        yield finding.showing(example or command, ". Go on with:")
    if rest := concerns[MOST_CHIEF:]:
        basis = max((concern.basis for concern in rest), key=["proved", "confirmed", "bots"].index)
        yield Finding(f"Of less concern: {_titles(rest)}.", "warning", CONCERN, basis=basis)


def of_unconfirmed(concerns: Sequence[Concern], commands: Sequence[Command]) -> Iterator[Finding]:
    """That random players get a game stuck is worth a replay. All else of theirs takes one line."""
    told, at_random = [], []
    for concern, command in zip(concerns, commands, strict=True):
        if concern.worst.part.is_weak and concern.worst.kind != "endings":
            at_random.append(concern)
        else:
            told.append((concern, command))
    for concern, command in told[:MOST_CHIEF]:
        text = f"Not confirmed: {_titles([concern])}. {concern.grounds} {concern.evidence}"
        yield not_judged(text, UNCONFIRMED).showing(command, ". See it with:")
    if rest := [concern for concern, _ in told[MOST_CHIEF:]]:
        yield not_judged(f"Also not confirmed: {_titles(rest)}.", UNCONFIRMED)
    if at_random:
        yield Finding(f"Only random players showed that {_titles(at_random)}.", "unsure", UNCONFIRMED)


def _titles(concerns: Sequence[Concern]) -> str:
    return "; ".join(concern.title[:1].lower() + concern.title[1:] for concern in concerns)


def of_best_play(outcome: Finding | None, concerns: Sequence[Concern]) -> Iterator[Finding]:
    """The solver's answer is worth telling even where it is no fault, unless a concern has told it."""
    if outcome and not any(concern.worst.finding.statement == outcome.statement for concern in concerns):
        level: Level = "fine" if outcome.level == "fine" else "unsure"
        yield Finding(outcome.statement, level, "best play", basis=outcome.basis)


def of_gaps(judgements: Sequence[PartJudgement], proofs: Proofs, has_plans: bool) -> Iterator[Finding]:
    """What the strong players left alone, and what their games never met. Neither is a fault, or fine."""
    strong = [
        judgement for judgement in judgements if judgement.part.voice in ("first", "second", "stand-in")
    ]
    gaps = [
        own[0]
        for own in map_reduce(strong, lambda judgement: (judgement.aspect, judgement.name)).values()
        if all(judgement.finding.topic == UNTESTED for judgement in own)
    ]
    used = {one.name for one in strong if one.finding.topic in ("loss", "plans") or one.is_grave}
    unused = list(
        dict.fromkeys(one.name for one in strong if one.finding.topic == UNUSED and one.name not in used)
    )
    if needed := [name for name in unused if proofs.needs(name)]:
        them = "it" if len(needed) == 1 else "any of them"
        text = (
            f"These players had little use for {some(needed, MOST_NAMED)}, but best play cannot do without "
        )
        yield Finding(f"{text}{them}.", "fine", "needed", basis="proved")
    if unused := [name for name in unused if name not in needed]:
        who = "The plans that were found" if has_plans else "These players"
        yield not_judged(f"{who} did not use {some(unused, MOST_NAMED, 'or')}, or hardly ever.", UNUSED)
    for reason, own in map_reduce(gaps, lambda judgement: judgement.finding.text).items():
        subjects = some([judgement.name for judgement in own], MOST_NAMED)
        yield not_judged(f"Not tested: {subjects} ({reason}).", UNTESTED)


def of_the_rest(
    judgements: Sequence[PartJudgement], raised: Collection[str], is_strong: bool
) -> Iterator[Finding]:
    """`raised` are the aspects that have a fault, confirmed or not, or whose part was lost."""
    proved = {judgement.question for judgement in judgements if judgement.part.voice == "proof"}
    counting = (
        judgement
        for judgement in judgements
        if judgement.part.voice == "proof"
        or (judgement.part.voice in ("first", "stand-in") and judgement.question not in proved)
    )
    fine, unsure = [], []
    for aspect, own in map_reduce(counting, lambda judgement: judgement.aspect).items():
        tested = [judgement for judgement in own if judgement.finding.topic not in (UNUSED, UNTESTED)]
        if not (aspect and tested) or aspect in raised:
            continue
        if any(judgement.finding.level != "fine" for judgement in tested):
            unsure.append(aspect)
        else:
            fine.append(aspect if len(tested) == len(own) else f"{aspect} that came into play")
    if fine:
        lead = "Nothing was" if is_strong else "With these players, nothing was"
        yield Finding(f"{lead} found amiss in {names.listed(fine, 'or')}.", "fine", "sound")
    if unsure:
        text = f"These games do not settle everything about {names.listed(unsure, 'and')}. Raise --games."
        yield Finding(text, "unsure", "unsettled")


def of_a_draft(first_look: Result | None) -> Iterator[Finding]:
    yield not_judged("This review is still being played. Reload the page to see what has been added.", DRAFT)
    for finding in first_look.findings if first_look else ():
        who = first_look and first_look.facts.strategies[0]
        yield Finding(f"A first look, with {who}: {finding.statement}", "unsure", "first look")


def cut_short(limit: int, longest: int) -> str:
    return (
        f"Some random games never ended, and none that did took over {counted(longest, 'turn')}. "
        f"So, to save time, the parts were played with --max-turns {limit}."
    )


def coverage(baseline: Experiment) -> Iterator[str]:
    """An option that is a word usually picks a variant or a set of pieces, and a review plays only one."""
    options = baseline.game.options.values()
    chosen = {
        one.name: baseline.rules[one.name] for one in options if one.kind == "option" and one.domain.choices
    }
    if chosen:
        yield f"It covers only {changes_text(chosen)}. For another setting, add --set."


def who_played(plan: ReviewPlan) -> Iterator[str]:
    learnt, scripted = plan.learnt, lineup_text(plan.scripted)
    if learnt and not plan.learns:
        yield f"The strong player is {scripted}, since the learned one is weaker: {learnt.beaten_by[0]}."
    elif learnt:
        (learner,) = plan.strong(plan.usual)
        how = "taught itself"
        if plan.follows_a_plan:
            how = f"follows the best plan that was found, and beats {plan.plain}"
        elif learnt.mentor and not plan.training:
            how = f"{'makes nearly every move of' if plan.echoes else 'builds on'} {learnt.mentor}"
        yield f"The strong player is {learner}, which {how}."
        others = {plan.strong(players)[0] for players in plan.counts} - {learner}
        if others:
            yield f"To save time, {others.pop()} played at the other numbers of players."
        if plan.readings and plan.auditors != plan.strong(plan.usual):
            yield f"To save time, {lineup_text(plan.auditors)} played the readings of the unclear rules."
        yield "Intervals cover the dice. Only what is confirmed allows for the luck of training too."
    else:
        yield f"The games were played by {scripted}, and no player was trained."
    if plan.strong(plan.usual) != (WEAK,):
        yield f"The weak player is {WEAK}. People may play unlike either."
    yield "Each part allows for its own number of comparisons, and not for those of the other parts."
