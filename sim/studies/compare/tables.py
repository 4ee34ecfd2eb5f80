"""A comparison's facts and rows, and its table for the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from sim.results import wording
from sim.results.estimate import Estimate
from sim.results.facts import Thresholds
from sim.results.metrics import TRACK_KINDS
from sim.studies.compare.result import CompareFacts
from sim.studies.compare.text import judged_changes
from sim.studies.shared.effects import WINNER_CHANGED, Effect
from sim.studies.shared.result import RunFacts
from sim.studies.shared.settings import Settings
from sim.text.values import Value

# Kinds of metric that only say again what another says.
MINOR = ("event games", "event per turn", "leader wins", "player score", "length")


def compared(
    before: RunFacts, after: RunFacts, changes: dict[str, Value], thresholds: Thresholds, paired: bool
) -> CompareFacts:
    old = {name: value for name, value in vars(before).items() if name not in ("examples", "matchups")}
    new = replace(after, examples=None, matchups=None)
    return CompareFacts(**old, with_=changes, thresholds=thresholds, after=new, paired=paired)


def tabulate(
    effect: Effect,
    leading: Mapping[str, object],
    chosen: Sequence[str],
    settings: Settings,
    thresholds: Thresholds,
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """The rows have plain 95% intervals, and what is shown beside the verdicts has the verdicts' own."""
    changes = judged_changes(effect)
    lines = [
        _line(effect, name, changes[name], thresholds)
        for name in chosen
        if settings.metrics or _worth_showing(effect, name, changes[name])
    ]
    return pd.DataFrame(effect.rows(leading, effect.changes(), chosen)), {
        "judged": pd.DataFrame(effect.rows(leading, changes, chosen)),
        "summary": pd.DataFrame(
            lines, columns=["what", "before", "after", "change", "likely range", "metric"]
        ),
    }


def _worth_showing(effect: Effect, name: str, change: Estimate) -> bool:
    kind = effect.metrics.get(name, WINNER_CHANGED).kind
    if kind == "ending":
        return any(0 < side[name].value < 1 for side in (effect.old, effect.new)) or change.value != 0
    if kind in TRACK_KINDS:  # The mean of all the players lies between the other two.
        return change.excludes_zero and effect.metrics[name].bottom != "seats.mean"
    if kind == "player wins":
        return effect.mixed
    return name in (*effect.judged, WINNER_CHANGED.name) or (change.excludes_zero and kind not in MINOR)


def _line(effect: Effect, name: str, change: Estimate, thresholds: Thresholds) -> tuple[str, ...]:
    if name == WINNER_CHANGED.name:
        return WINNER_CHANGED.label, "", "", wording.number(change), wording.span(change), name
    metric = effect.metrics[name]
    old, new = (wording.beside(side[name].value, change, metric.unit) for side in (effect.old, effect.new))
    size = wording.number(change, metric.unit, change=True)
    return (
        metric.label,
        old,
        new,
        size,
        wording.span(change, metric.unit, True, effect.lines(name, thresholds)),
        name,
    )
