"""An audit in sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from sim.loading.game import Game
from sim.results.facts import Thresholds
from sim.results.finding import Evidence, Finding, Level
from sim.results.judgement import UNTESTED, Judgement
from sim.results.metrics import UNFINISHED, WIN_KINDS, Metric
from sim.results.wording import counted, rise_or_fall
from sim.studies.audit.alternative import Alternative
from sim.studies.shared import effects
from sim.studies.shared.examples import example_game
from sim.studies.shared.text import how_many, not_judged, occurrence, unfinished
from sim.text import names

EFFECT = Metric("effect", "Largest change, in thresholds", "number")
VERDICTS = {"matters": "matters", "unsure": "may matter", "negligible": "is negligible"}
HEAVIEST = 0.05  # In a review, a ruling that does not move the wins ranks below one that moves them by this.


def by_reading(alternatives: Sequence[Alternative]) -> list[list[Alternative]]:
    return [list(same) for _, same in groupby(alternatives, lambda other: (other.ruling.name, other.reading))]


def weightiest(alternatives: Sequence[Alternative]) -> list[Alternative]:
    """For each reading, its alternative at the number of players where it does most."""
    return [min(same, key=lambda other: other.rank) for same in by_reading(alternatives)]


def findings(alternatives: Sequence[Alternative], game: Game) -> Iterator[Finding]:
    if not any(option.kind == "ruling" for option in game.options.values()):
        text = f"{game.name} declares no rulings, so there is nothing to audit. Declare one with kit.ruling."
        yield Finding(text, "fine", "effects")
    for same, other in zip(by_reading(alternatives), weightiest(alternatives), strict=True):
        yield _verdict(other, same)
    for ending in UNFINISHED:
        yield from _unfinished(alternatives, ending)


def _verdict(other: Alternative, same: Sequence[Alternative]) -> Finding:
    effect, name = other.effect, other.ruling.name
    counts = [alternative.after.players for alternative in same if alternative.verdict == other.verdict]
    where = "" if len(counts) == len(same) else f" with {names.listed(counts, 'or')} players"
    seated = f"with {counted(other.after.players, 'player')} " if len(same) > 1 else ""
    if other.verdict == "not tested":
        text = f"{name} was not tested. {_question(other)} {_read_as(other)}, {_why_untested(other, counts)}."
        return Finding(text, "unsure", "effects").on("not judged", subject=name)
    text = f"{name} {VERDICTS[other.verdict]}{where}. {_question(other)} {_read_as(other)}, "
    told = [other.largest]
    if all(alternative.effect.identical for alternative in same):
        text += "no game differed" + (
            ", but they are too few to rule it out" if other.verdict == "unsure" else ""
        )
    elif other.verdict == "matters":
        told = effect.one_of_each_kind(effects.beyond(other.sized))
        text += seated + effect.movements(told, other.changes, other.thresholds)
    elif other.sized[other.largest].excludes_zero:
        text += seated + effect.movement(other.largest, other.changes[other.largest], other.thresholds)
        text += (
            ", which is too small to matter" if other.verdict == "negligible" else "; more games would tell"
        )
    elif other.verdict == "unsure":
        text += f"no change shows in {effect.aspects(effects.undecided(other.sized))}, "
        text += "but it takes more games to rule one out"
    else:
        text += f"nothing moves enough to matter in {effect.aspects()}"
    example = next((alternative.example for alternative in (other, *same) if alternative.example), None)
    finding = Finding(f"{text}.{effect.unweighed()}", other.level, "effects")
    evidence = effect.evidence(told, other.changes, other.thresholds)
    return finding.tested(*evidence, subject=name).showing(example, ". See where the readings part:")


def _question(other: Alternative) -> str:
    place = f" (See {other.ruling.place}.)" if other.ruling.place else ""
    return f"{other.ruling.meaning}{place}"


def _read_as(other: Alternative) -> str:
    """`Read as distinct (the colours must differ), not any (a colour may make several)`."""
    readings = (other.reading, other.before.rules[other.ruling.name])
    new, old = (f"{word} ({meaning})" if (meaning := other.meaning_of(word)) else word for word in readings)
    return f"Read as {new}, not {old}"


def _why_untested(other: Alternative, counts: Sequence[int]) -> str:
    came_up = "its situation never came up" if other.ruling.event else "its situation may never have come up"
    tables = f"{names.listed(counts, 'or')} {'player' if [*counts] == [1] else 'players'}"
    return f"no game differed with {tables}, and {came_up}"


def judgement_of(other: Alternative) -> Judgement:
    name, players, size = other.ruling.name, other.after.players, other.size
    if other.verdict == "not tested":
        finding = not_judged("no game differed under the other reading", UNTESTED)
        return Judgement("rulings", finding, players, name=name, detail=other.reading)
    metric, change = other.effect.metrics[other.largest], other.changes[other.largest]
    text = (
        f"{_question(other)} {_read_as(other)}, with {counted(players, 'player')}: "
        f"{metric.subject} {rise_or_fall(change, metric.unit)}."
    )
    finding = Finding(text, other.level, "effects").showing(other.example)
    finding = finding.tested(Evidence.under(EFFECT.name, size, 1.0), subject=name)
    weight = HEAVIEST * size.value / (1 + size.value)
    if metric.kind in (*WIN_KINDS, "ending"):
        weight = abs(change.value)
    elif metric.kind == "seat gap":  # One seat gains what another loses.
        weight = abs(change.value) / 2
    leanings = {moved: other.sized[moved].side_of(0) for moved in effects.beyond(other.sized)}
    return Judgement("rulings", finding, players, EFFECT, size, name, other.reading, weight, leanings)


def _unfinished(alternatives: Sequence[Alternative], ending: str) -> Iterator[Finding]:
    """Every reading under which a game failed to finish, however rarely, and whatever its verdict."""
    if not alternatives:
        return
    tallies = [side.tally for other in alternatives for side in (other.effect.before, other.effect.after)]
    happened = unfinished(ending, alternatives[0].after.max_turns, *tallies)
    current = max(alternatives, key=lambda other: other.effect.old[ending].value)
    alike = []
    for same in by_reading(alternatives):
        other = max(
            same,
            key=lambda alternative: (
                alternative.changes[ending].low > 0,
                alternative.effect.new[ending].value,
            ),
        )
        before, after = other.effect.before, other.effect.after
        reading = f"{other.ruling.name}={other.reading}"
        if after.totals[ending] and (
            other.changes[ending].low > 0 or not current.effect.before.totals[ending]
        ):
            count = before.totals[ending]
            was = how_many(count, before.games, other.effect.old[ending]) if count else "0"
            text = (
                f"With {reading} and {counted(other.after.players, 'player')}, "
                f"{how_many(after.totals[ending], after.games, other.effect.new[ending])} {happened}, "
                f"against {was} as read now."
            )
            example = example_game(other.after, after.tally.examples[ending][0])
            level: Level = "broken" if other.changes[ending].low > 0 else "warning"
            finding = occurrence(text, ending, other.effect.new[ending], example, level)
            yield replace(finding, subject=other.ruling.name)
        elif after.totals[ending]:
            alike.append(reading)
    sample = current.effect.before
    if count := sample.totals[ending]:
        text = f"As the rules are read now, with {counted(current.before.players, 'player')}, "
        text += f"{how_many(count, sample.games, current.effect.old[ending])} {happened}"
        if alike:
            text += f". So did some games, though not clearly more, with {names.listed(alike, 'and')}"
        example = example_game(current.before, sample.tally.examples[ending][0])
        finding = occurrence(f"{text}.", ending, current.effect.old[ending], None)
        yield finding.showing(example, ". See one with:")


def method(alternatives: Sequence[Alternative], thresholds: Thresholds, comparisons: int) -> Iterator[str]:
    if alternatives:
        yield (
            f"A reading matters if it surely moves a share by over {thresholds.share * 100:g} in 100, "
            f"or the mean length by over {thresholds.length * 100:g}%. "
            f"The intervals hold for all {comparisons:,} comparisons at once."
        )
        yield "A winner changes whenever a reading shifts the later dice, so that alone decides no verdict."
