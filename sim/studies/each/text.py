"""Which numbers matter, in sentences and in a table."""

from collections.abc import Iterator, Sequence

import pandas as pd

from sim.results.facts import Thresholds
from sim.results.finding import Evidence, Finding
from sim.results.wording import PLAIN_RANGES, figure, some, threshold, with_unit
from sim.studies.each.trial import NudgeTrial
from sim.studies.shared import effects
from sim.studies.shared.examples import example_game
from sim.studies.shared.tables import shortened
from sim.studies.shared.text import how_many, occurrence, unfinished

MOST_TOLD, MOST_NAMED = 5, 8
ASPECTS = {"length": "length", "ending": "endings", "event games": "endings"}  # Any other kind is fairness.


def findings(ranked: Sequence[NudgeTrial]) -> Iterator[Finding]:
    """`ranked` has the weightier trial of each number."""
    mattering, unsure, slight = (
        [trial for trial in ranked if trial.verdict == verdict]
        for verdict in ("matters", "unsure", "negligible")
    )
    for place, trial in enumerate(mattering[:MOST_TOLD]):
        effect, moved = trial.effect, trial.effect.one_of_each_kind(effects.beyond(trial.sized))
        lead = f"{trial.nudge.name} matters{' most' * (place == 0 and len(ranked) > 1)}"
        text = (
            f"{lead}: with {trial.nudge.words}, {effect.movements(moved, trial.changes, trial.thresholds)}."
        )
        evidence = effect.evidence(moved, trial.changes, trial.thresholds)
        yield Finding(text + effect.unweighed(), "warning", "effects").tested(
            *evidence, subject=trial.nudge.name
        )
    if rest := mattering[MOST_TOLD:]:
        yield _of_several(f"These matter too: {_names(rest)}.", rest)
    if unsure:
        yield _of_several(f"It takes more games to say whether a nudge matters for {_names(unsure)}.", unsure)
    if slight:
        yield _of_several(f"A nudge changes too little to matter for {_names(slight)}.", slight)


def _names(trials: Sequence[NudgeTrial]) -> str:
    return some([trial.nudge.name for trial in trials], MOST_NAMED)


def _of_several(text: str, trials: Sequence[NudgeTrial]) -> Finding:
    first = trials[0]
    evidence = Evidence("effect", first.size, (-1.0, 1.0), is_quoted=False)
    return Finding(text, effects.LEVELS[first.verdict], "effects").tested(evidence, subject=first.nudge.name)


def stuck(trials: Sequence[NudgeTrial]) -> Iterator[Finding]:
    """The nudge under which the most games have no proper end, unless the rules as they are have as many."""
    for ending in dict.fromkeys(ending for trial in trials for ending in trial.effect.unfinished()):
        worst = max(trials, key=lambda trial: trial.effect.after.totals[ending])
        before, after = worst.effect.before, worst.effect.after
        if after.totals[ending] > before.totals[ending]:
            now = how_many(after.totals[ending], after.games, worst.effect.new[ending])
            was = how_many(before.totals[ending], before.games, worst.effect.old[ending])
            happened = unfinished(ending, worst.after.max_turns, after.tally)
            text = f"With {worst.nudge.words}, {now} {happened}, against {was} before."
            example = example_game(worst.after, after.tally.examples[ending][0])
            yield occurrence(text, ending, worst.effect.new[ending], example)


def method(numbers: int, thresholds: Thresholds, has_rulings: bool) -> Iterator[str]:
    yield (
        "Each number is moved by a tenth, or at least by 1 if it is whole, each way and alone, on the same "
        "seeds. A larger change, or two together, may matter where these do not."
    )
    together = f"all {numbers:,} numbers" if numbers > 1 else "this number's nudges"
    yield (
        f"A nudge matters if it surely moves a share by {threshold(thresholds.share)}, or the length by "
        f"{thresholds.length * 100:g}%. The ranges in the verdicts, the table and the chart hold for "
        f"{together} at once. {PLAIN_RANGES}"
    )
    if has_rulings:
        yield "Rulings are not nudged. `simulate audit` tries their readings."


def summary(ranked: Sequence[NudgeTrial]) -> pd.DataFrame:
    lines = []
    for trial in ranked:
        line = {
            "nudge": trial.nudge.words,
            "verdict": trial.verdict,
            "fairness": "",
            "length": "",
            "endings": "",
        }
        for name in reversed(effects.largest_first(trial.sized)):
            metric, change = trial.effect.metrics[name], trial.changes[name]
            if change.excludes_zero:
                size = with_unit(
                    figure(change, metric.unit, True, trial.effect.lines(name, trial.thresholds)), metric.unit
                )
                line[ASPECTS.get(metric.kind, "fairness")] = (
                    size if metric.kind == "length" else f"{name} {size}"
                )
        lines.append(line)
    table = shortened(lines, "nudge")
    return table.loc[:, (table != "").any()]
