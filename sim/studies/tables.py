"""The tables that studies share: tidy rows for programs, and summaries for people."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from sim.stats import wording
from sim.stats.intervals import Estimate
from sim.stats.metrics import Metric


def leading(about: Mapping[str, Any], changed: Mapping[str, Any]) -> dict[str, Any]:
    """The columns that say which run a row is about."""
    run = {name: about[name] for name in ("game", "players", "games", "seed")}
    return run | dict(changed)


def tidy(
    columns: Mapping[str, Any], estimates: Mapping[str, Estimate], chosen: Iterable[str]
) -> list[dict[str, Any]]:
    """A row for each chosen metric that has an estimate."""
    return [{**columns, "metric": name, **estimates[name]._asdict()} for name in chosen if name in estimates]


def meanings(metrics: Iterable[Metric]) -> pd.DataFrame:
    rows = [(metric.name, metric.label, metric.unit) for metric in metrics]
    return pd.DataFrame(rows, columns=["metric", "label", "unit"])


def summary(metrics: Iterable[Metric], estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    """A line of text for each metric."""
    rows = [
        (each.label, wording.number(found, each.unit), wording.span(found, each.unit), each.name)
        for each in metrics
        for found in [estimates[each.name]]
    ]
    return pd.DataFrame(rows, columns=["what", "estimate", "95% interval", "metric"])
