"""The tables for the terminal: a line for each thing, and a column for each side or seat."""

from collections.abc import Iterable

import pandas as pd

from sim.results import wording
from sim.results.estimate import Estimates
from sim.results.metrics import Metric
from sim.studies.shared import tables


def summaries(metrics: Iterable[Metric], estimates: Estimates) -> dict[str, pd.DataFrame]:
    known = [metric for metric in metrics if metric.name in estimates and estimates[metric.name].known]
    return {
        "summary": tables.summary((metric for metric in known if not metric.of), estimates),
        "summary_by_seat": _across(
            (metric for metric in known if metric.kind == "final"), "at the end", estimates
        ),
        "summary_events": _across(
            (metric for metric in known if metric.kind == "seat event"), "in its turns", estimates
        ),
    }


def _across(metrics: Iterable[Metric], title: str, estimates: Estimates) -> pd.DataFrame:
    lines: dict[str, dict[str, str]] = {}
    for metric in metrics:
        line = lines.setdefault(metric.of, {title: metric.of})
        line[metric.name.rpartition(".")[2]] = wording.number(estimates[metric.name], "number")
    return pd.DataFrame(lines.values())
