"""The command with which to go on from each concern."""

from collections.abc import Iterator, Mapping

from sim.engine.experiment import USUAL_TURNS, Experiment
from sim.engine.rules import card_names
from sim.results.result import Result
from sim.reviewing.judgements import CARDS, MOVES, PartJudgement
from sim.reviewing.review_plan import WEAK, ReviewPlan
from sim.studies.components.study import THRESHOLD
from sim.studies.run.fairness import SLIGHT
from sim.text.commands import Command, typed
from sim.text.values import Domain, Value, spelt

MOST_VARIED, MOST_VALUES = 4, 5
NARROW = 20  # An option that is now 0 is tried over its whole range, if that is at most this.
FEW_TRIALS = 12  # A search gets only this many candidates, if a learner must adapt to each.


def next_step(judgement: PartJudgement, baseline: Experiment, plan: ReviewPlan) -> Command:
    """A game to watch, if there is one; or else a search for a fix, or a closer look."""
    if judgement.finding.invocation and judgement.kind in ("endings", "rulings"):
        return judgement.finding.invocation
    verb, flags = _verb_and_flags(judgement, baseline)
    lineup = judgement.part.lineup
    if judgement.finding.basis == "proved" and verb != "balance":
        verb, flags, lineup = "solve", {}, ()
    if verb == "balance" and plan.learns and judgement.part.voice != "proof":
        lineup = lineup if plan.scripted == (WEAK,) else plan.scripted
        flags["--trials"] = FEW_TRIALS if plan.scripted == (WEAK,) else None
    shared = {"--players": judgement.players, "-s": list(lineup), "--set": baseline.changed}
    shared["--max-turns"] = None if baseline.max_turns == USUAL_TURNS else baseline.max_turns
    shared["--start"] = baseline.opening.in_full if baseline.opening else baseline.start_flag or None
    return Command.simulate(verb, baseline.game.reference, *typed(shared | flags))


def closer_look(judgement: PartJudgement, results: Mapping[str, Result]) -> Command:
    """What is not confirmed is not yet worth mending, so this only shows it again."""
    return judgement.finding.invocation or results[judgement.part.name].invocation


def _verb_and_flags(judgement: PartJudgement, baseline: Experiment) -> tuple[str, dict[str, object]]:
    kind = judgement.kind
    if kind in ("seats", "roles") and (judgement.detail or kind == "roles"):
        return "run", {"--report": f"{baseline.game.name}-{kind}.html"}
    if kind == "seats" and (varied := list(_options(baseline))[:MOST_VARIED]):
        return "balance", {"--vary": varied, "--target": f"seat_gap<{SLIGHT}"}
    if judgement.finding.topic == "worth" and (
        varied := list(_cells(baseline, judgement.detail, judgement.name))
    ):
        worth = f"{judgement.detail}.{judgement.name}.worth={-THRESHOLD:.0%}..{THRESHOLD:.0%}"
        return "balance", {"--vary": varied[:MOST_VARIED], "--target": worth}
    if kind == "seats":
        return "run", {"--report": f"{baseline.game.name}-seats.html"}
    if kind == "difficulty" and (varied := list(_options(baseline))[:MOST_VARIED]):
        return "balance", {"--vary": varied, "--target": "end.win=0.3..0.7"}
    if kind == "difficulty":
        return "run", {"--report": f"{baseline.game.name}-{kind}.html"}
    if kind == "draws":
        return "run", {"--where": "ending == draw"}
    if kind == "stalls":
        return "run", {"--where": "stall >= 1"}
    if kind == "rulings":
        return "compare", {"--with": {judgement.name: judgement.detail}}
    if judgement.aspect == CARDS or kind == "pairs":
        return "components", {}
    if judgement.aspect == MOVES:
        return "moves", {}
    return "unfold", {"--report": f"{baseline.game.name}-course.html"}


def _options(baseline: Experiment) -> Iterator[str]:
    """Texts for --vary. An option that is switched off is probably a house rule, so it comes first."""
    options = [option for option in baseline.game.options.values() if option.kind == "option"]
    for option in sorted(options, key=lambda option: bool(baseline.rules[option.name])):
        if not (option.per_player or option.domain.cards_of):
            yield from _varied(option.name, option.domain, baseline.rules[option.name])


def _cells(baseline: Experiment, table: str, card: str) -> Iterator[str]:
    option, rows = baseline.game.options[table], baseline.tables[table]
    labels = card_names(option, rows)
    for column in option.columns if card in labels else ():
        if column.domain.kind in (int, float) and column.name != "count":
            yield from _varied(
                f"{table}.{card}.{column.name}", column.domain, rows[labels.index(card)][column.name]
            )


def _varied(name: str, domain: Domain, now: Value) -> Iterator[str]:
    """A text for --vary, with the values near the present one."""
    values: list[Value] = list(domain.choices) or ([False, True] if domain.kind is bool else [])
    if not values and isinstance(now, int | float):
        low, high = domain.low, domain.high
        step, first = abs(now) / 5, -(MOST_VALUES // 2)
        if not now:
            step, first = high / (MOST_VALUES - 1) if high and 0 < high <= NARROW else 1, 0
        step = max(1, round(step)) if domain.kind is int else step
        near = (round(now + step * away, 6) for away in range(first, first + MOST_VALUES))
        values = [
            value for value in near if (low is None or value >= low) and (high is None or value <= high)
        ]
    if len(values) > 1:
        yield f"{name}={','.join(map(spelt, values))}"
