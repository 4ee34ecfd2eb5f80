"""A comparison's facts and rows, and its table for the terminal."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from sim.results import wording
from sim.results.estimate import Estimate
from sim.results.studies import CompareFacts, RunFacts, Thresholds
from sim.studies.shared.effects import WINNER_CHANGED, Effect
from sim.studies.shared.settings import Settings
from sim.values import Value

# Kinds of metric that only say again what another says.
MINOR = ("event games", "event per turn", "leader wins", "player score", "length")


def compared(
    before: RunFacts, after: RunFacts, changes: dict[str, Value], thresholds: Thresholds, paired: bool
) -> CompareFacts:
    old = {name: value for name, value in vars(before).items() if name not in ("examples", "matchups")}
    new = replace(after, examples=None, matchups=None)
    return CompareFacts(**old, with_=changes, thresholds=thresholds, after=new, paired=paired)


def tabulate(
    effect: Effect, leading: Mapping[str, Any], chosen: Iterable[str], settings: Settings
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    changes = effect.changes()
    lines = [
        _line(effect, name, changes[name])
        for name in chosen
        if settings.metrics or _worth_showing(effect, name, changes[name])
    ]
    summary = pd.DataFrame(lines, columns=["what", "before", "after", "change", "95% interval", "metric"])
    return pd.DataFrame(effect.rows(leading, changes, chosen)), {"summary": summary}


def _worth_showing(effect: Effect, name: str, change: Estimate) -> bool:
    kind = effect.metrics.get(name, WINNER_CHANGED).kind
    if kind == "ending":
        return any(0 < side[name].value < 1 for side in (effect.old, effect.new)) or change.value != 0
    if kind == "player wins":
        return effect.mixed
    return name in (*effect.judged, WINNER_CHANGED.name) or (change.excludes_zero and kind not in MINOR)


def _line(effect: Effect, name: str, change: Estimate) -> tuple[str, ...]:
    if name == WINNER_CHANGED.name:
        return WINNER_CHANGED.label, "", "", wording.number(change), wording.span(change), name
    metric = effect.metrics[name]
    old, new = (wording.number(side[name], metric.unit) for side in (effect.old, effect.new))
    size = wording.number(change, metric.unit, change=True)
    return metric.label, old, new, size, wording.span(change, metric.unit, change=True), name
