"""An audit's rows, its verdicts, and its table for the terminal."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from sim.results.estimate import ESTIMATE, Estimate
from sim.results.metrics import UNFINISHED
from sim.results.wording import figure, number
from sim.studies.audit.alternative import Alternative
from sim.studies.audit.result import Reading
from sim.studies.shared.effects import WINNER_CHANGED
from sim.studies.shared.study import Study
from sim.text.commands import NO_COMMAND

ROW = ["players", "ruling", "reading", "verdict", "before", "after", "metric", *ESTIMATE]


def rows_of(other: Alternative, study: Study) -> Iterator[dict[str, object]]:
    chosen = study.chosen if study.settings.metrics else [*other.effect.judged, WINNER_CHANGED.name]
    leading = (other.after.players, other.ruling.name, other.reading, other.stated_verdict)
    return other.effect.rows(dict(zip(ROW, leading, strict=False)), other.changes, chosen)


def reading_of(other: Alternative) -> Reading:
    return Reading(
        players=other.after.players,
        ruling=other.ruling.name,
        question=other.ruling.meaning,
        current=str(other.before.rules[other.ruling.name]),
        reading=other.reading,
        verdict=other.stated_verdict,
        tested=other.verdict != "not tested",
        effect=other.size,
        metric=other.largest,
        change=other.changes[other.largest],
        arises=other.arises.value,
        winner_changed=other.changes[WINNER_CHANGED.name].value,
        unfinished=sum(other.effect.after.totals[ending] for ending in UNFINISHED),
        command=other.example.command if other.example else NO_COMMAND,
        meaning=other.meaning_of(other.reading),
        current_meaning=other.meaning_of(other.before.rules[other.ruling.name]),
        place=other.ruling.place,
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
