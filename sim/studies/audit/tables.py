"""An audit's rows, its verdicts, and its table for the terminal."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from sim.results.estimate import ESTIMATE, Estimate
from sim.results.metrics import UNFINISHED
from sim.results.wording import figure, number
from sim.studies.audit.alternative import Alternative
from sim.studies.shared.effects import WINNER_CHANGED
from sim.studies.shared.study import Study

ROW = ["players", "ruling", "reading", "verdict", "before", "after", "metric", *ESTIMATE]
READING = (
    "players ruling question current reading verdict effect effect_low effect_high "
    "metric change change_low change_high arises winner_changed unfinished command"
).split()


def rows_of(other: Alternative, study: Study) -> Iterator[dict[str, Any]]:
    chosen = study.chosen if study.settings.metrics else [*other.effect.judged, WINNER_CHANGED.name]
    leading = (other.after.players, other.ruling.name, other.reading, other.verdict)
    return other.effect.rows(dict(zip(ROW, leading, strict=False)), other.changes, chosen)


def verdict_row(other: Alternative) -> tuple[Any, ...]:
    return (
        other.after.players,
        other.ruling.name,
        other.ruling.meaning,
        other.before.rules[other.ruling.name],
        other.reading,
        other.verdict,
        *other.size,
        other.largest,
        *other.changes[other.largest],
        other.arises.value,
        other.changes[WINNER_CHANGED.name].value,
        sum(other.effect.after.totals[ending] for ending in UNFINISHED),
        other.command,
    )


def summary(alternatives: Sequence[Alternative]) -> pd.DataFrame:
    """The terminal's table, without any column that would be empty."""
    lines = pd.DataFrame(map(_line, alternatives))
    return lines.loc[:, (lines != "").any()]


def _percent(share: Estimate) -> str:
    if math.isnan(share.value):
        return ""
    return "<0.1%" if 0 < share.value < 0.001 else number(share, "share")


def _line(other: Alternative) -> dict[str, str]:
    effect, metric = other.effect, other.effect.metrics[other.largest]
    change = figure(
        other.changes[metric.name], metric.unit, True, effect.lines(metric.name, other.thresholds)
    )
    stuck = sum(effect.after.totals[ending] for ending in UNFINISHED)
    return {
        "ruling": other.ruling.name,
        "reading": other.reading,
        "players": str(other.after.players),
        "verdict": other.verdict,
        "largest change": f"{metric.name} {change}" if other.changes[metric.name].value else "none",
        "arises in": _percent(other.arises),
        "winner changed": _percent(other.changes[WINNER_CHANGED.name]),
        "unfinished": f"{stuck:,}" if stuck else "",
    }
