"""What balancing found, in sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sim.results.facts import Thresholds
from sim.results.finding import Evidence, Finding
from sim.results.metrics import SEAT_KINDS, Metric
from sim.results.wording import changes_text, counted, figure, some, with_unit
from sim.stats import differences
from sim.stats.intervals import ALPHA
from sim.studies.balance.goals import Target
from sim.studies.balance.outcome import Outcome
from sim.studies.balance.race import SEARCH_ALPHA, Candidate
from sim.studies.compare.text import movements, stuck
from sim.studies.shared.text import RARE, not_judged

MOST_FIGURES = 3  # One sentence quotes at most this many figures.
METHODS = {
    "grid": "went through the grid",
    "simplest first": "took the simplest changes first",
    "optuna": "used Optuna",
    "interrupted": "was interrupted",
}
BY_STARTER = (
    "The set-up decides who starts, which alone makes the seats equal. So each goal for the seats is held "
    "to the places in the turn order."
)


def findings(outcome: Outcome, metrics: Mapping[str, Metric]) -> Iterator[Finding]:
    if not outcome.confirmed:
        text = f"Nothing is confirmed yet. The best in the search so far is {outcome.proposal}."
        yield Finding(text, "warning", "targets")
        return
    yield from (_success if outcome.met else _miss)(outcome, metrics)
    if outcome.met:
        yield from (_ties if outcome.goals.objective else _simpler)(outcome)
    if outcome.winner.changes:
        yield from _moves(outcome)
    if refused := outcome.race.refused:
        point, reason = next(iter(refused.items()))
        example = changes_text(outcome.race.space.changes(point))
        text = f"The rules forbid {counted(len(refused), 'candidate')}, such as {example}: {reason}"
        yield Finding(text, "fine", "refused")
    for target in dict.fromkeys(replace(target, players=0) for target in outcome.goals.targets):
        if metrics[target.metric].unit == "share" and any(1 < abs(bound) <= 100 for bound in target.bounds):
            text = (
                f"{target.metric} is a share, at most 1, so {target} may be a slip. Write 2% as 0.02 or 2%."
            )
            yield Finding(text, "warning", "targets")


def _success(outcome: Outcome, metrics: Mapping[str, Metric]) -> Iterator[Finding]:
    goals, winner = outcome.goals, outcome.winner
    if goals.objective:
        among = " that meets the targets" if goals.targets else ""
        aim = f"{'raise' if goals.objective.maximize else 'lower'} {metrics[goals.objective.metric].subject}"
        text = f"To {aim}, the best setting found{among} is {outcome.proposal}"
        if not winner.changes:
            text += ", as it is now"
    elif winner.changes:
        text = f"The simplest change that is confirmed to meet the targets is {outcome.proposal}"
    else:
        text = "No change is needed: the game meets the targets as it is"
    finding = Finding(
        f"{text}. On fresh seeds, {_figures(outcome, goals.needed, metrics)}.", "fine", "targets"
    )
    aimed = (
        [Evidence(goals.objective.metric, outcome.readings[outcome.tightest, goals.objective.metric])]
        if goals.objective
        else []
    )
    yield finding.on("within" if goals.targets else "described", *_evidence(outcome, goals.targets), *aimed)
    if winner.changes:
        yield Finding("Adopt it with:", "fine", "targets").showing(outcome.adopt())


def _evidence(outcome: Outcome, targets: Sequence[Target]) -> Iterator[Evidence]:
    for target in targets:
        yield Evidence(
            target.metric, outcome.readings[target.players, target.metric], (target.least, target.most)
        )


def _miss(outcome: Outcome, metrics: Mapping[str, Metric]) -> Iterator[Finding]:
    def reading(target: Target) -> tuple[int, str]:
        return target.players, target.metric

    goals, readings = outcome.goals, outcome.readings
    unmet = [target for target in goals.targets if not target.holds(readings[reading(target)])]
    unmet.sort(key=lambda target: -target.miss(readings[reading(target)].value))
    if not unmet:
        yield not_judged(f"These games gave no figure to {goals.objective} by.", "targets", "warning")
        return
    who = outcome.proposal if outcome.winner.changes else "the game as it is"
    figures = _figures(outcome, list(dict.fromkeys(map(reading, unmet))), metrics)
    aims = some(list(dict.fromkeys(map(str, unmet))), MOST_FIGURES)
    ruled_out = all(map(outcome.is_ruled_out, outcome.race.candidates.values()))
    text = f"No change {'that was tried meets' if ruled_out else 'is confirmed to meet'} the targets. "
    text += f"The nearest miss is {who}: {figures}, against {aims}. "
    if ruled_out:
        trials = "" if outcome.method == "grid" else "raise --trials, "
        text += f"Vary more, {trials}or ask for less."
    else:
        text += "Not every candidate is ruled out, so more --games may tell."
    nearest = readings[reading(unmet[0])]
    is_sure = nearest.high < unmet[0].least or nearest.low > unmet[0].most
    yield Finding(text, "warning", "targets").on(
        "outside" if is_sure else "undecided", *_evidence(outcome, unmet)
    )
    if outcome.winner.changes:
        yield Finding("Try the nearest miss with:", "unsure", "candidates").showing(outcome.adopt())


def _figures(outcome: Outcome, keys: Sequence[tuple[int, str]], metrics: Mapping[str, Metric]) -> str:
    parts, last = [], ""
    for players, name in keys:
        where = f" with {counted(players, 'player')}" if len(outcome.goals.counts) > 1 else ""
        metric = metrics[name]
        reading, sample = outcome.readings[players, name], outcome.confirmed[outcome.winner].samples[players]
        told = with_unit(
            figure(reading, metric.unit, is_change(metric), outcome.goals.lines(name)), metric.unit
        )
        if metric.kind in SEAT_KINDS and sample.contested and sample.unfinished:
            told = (
                f"{told} in finished games"
                if reading.known
                else "not judged, since most games did not finish"
            )
        parts.append(f"{told}{where}" if name == last else f"{metric.subject} is {told}{where}")
        last = name
    return some(parts, MOST_FIGURES)


def is_change(metric: Metric) -> bool:
    """A card's worth or loss is a difference between two shares, so it is told in points."""
    return metric.kind in ("card worth", "loss")


def _simpler(outcome: Outcome) -> Iterator[Finding]:
    if not outcome.winner.changes:
        return
    undecided, complete = outcome.undecided(), outcome.tried_all_simpler()
    if undecided:
        others = f", and {len(undecided) - 1:,} more" if len(undecided) > 1 else ""
        text = f"Simpler, but neither confirmed nor ruled out: {outcome.label(undecided[0])}{others}."
        yield Finding(f"{text} More --games may tell.", "fine", "candidates")
    if not complete:
        text = "Not every simpler change was tried. More --trials may find one that will do."
        yield Finding(text, "fine", "candidates")
    elif not undecided:
        yield Finding("Every simpler candidate was ruled out.", "fine", "candidates")


def _ties(outcome: Outcome) -> Iterator[Finding]:
    objective, best = outcome.goals.objective, outcome.confirmed[outcome.winner]
    assert objective

    def is_worse(candidate: Candidate, players: int) -> bool:
        run, key = outcome.confirmed[candidate], (players, objective.metric)
        changes = differences.paired(
            best.effects[players].after, run.effects[players].after, ALPHA / len(outcome.confirmed)
        )
        if change := changes.get(objective.metric):
            return change.high < 0 if objective.maximize else change.low > 0
        ours, theirs = best.readings[key], run.readings[key]
        return theirs.high < ours.low if objective.maximize else theirs.low > ours.high

    counts = outcome.goals.counts
    if ties := [
        candidate
        for candidate in outcome.passed[1:]
        if not all(is_worse(candidate, count) for count in counts)
    ]:
        yield Finding(
            f"As good, for all these games show: {'; '.join(map(outcome.label, ties))}.", "fine", "candidates"
        )


def _moves(outcome: Outcome) -> Iterator[Finding]:
    """What else moves, as `compare` words it. Only a rise in unfinished games is a warning here."""
    run, several = outcome.confirmed[outcome.winner], len(outcome.goals.counts) > 1
    for place, (players, effect) in enumerate(run.effects.items()):
        chart = f"moves{place + 1}" if place else "moves"
        change = "this change" + (f" and {counted(players, 'player')}" if several else "")
        told = list(movements(effect, change, Thresholds()))
        for movement in told[:1] if several else told:
            topic = f"{chart}-counts" if movement.topic == "counts" else chart
            yield replace(movement, level="fine", topic=topic)
        experiment = outcome.experiments[players]
        findings = stuck(effect, change, experiment.max_turns, experiment)
        for ending, finding in zip(effect.unfinished(), findings, strict=True):
            worse = effect.changes()[ending].low > 0 or effect.new[ending].low > RARE
            yield replace(finding, level="warning" if worse else "fine", topic=chart)


def method(outcome: Outcome) -> list[str]:
    race = outcome.race
    lines = [
        f"The search {METHODS[outcome.method]}: it played {len(race.candidates):,} of "
        f"{counted(race.space.size, 'candidate')}, in {counted(outcome.search_games, 'game')} on common "
        f"seeds. Its own intervals are {1 - SEARCH_ALPHA:.1%}, and its figures may be lucky."
    ]
    if count := len(outcome.confirmed):
        played = (
            f"{counted(count, 'candidate')} on fresh seeds, in {counted(outcome.confirming_games, 'game')}"
        )
        corrected = "The targets' intervals are corrected for the number of candidates and of looks at them."
        lines.append(f"It then played {played}. {corrected}")
        lines.append(
            f"The {'winner' if outcome.met else 'nearest miss'} played the games of: {outcome.rerun()}"
        )
        first = outcome.confirmed[outcome.winner].effects[outcome.tightest].after.games
        if first < outcome.games:
            lines.append(
                f"The call was close, so it played on. What else moves is from the first {first:,} games."
            )
    return lines
