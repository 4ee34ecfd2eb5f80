"""The tables for the terminal: a line for each thing, and a column for each side or seat."""

from collections.abc import Iterable, Mapping

import pandas as pd

from sim.results import wording
from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.studies.shared import tables


def summaries(metrics: Iterable[Metric], found: Mapping[str, Estimate]) -> dict[str, pd.DataFrame]:
    known = [each for each in metrics if each.name in found and found[each.name].known]
    return {
        "summary": tables.summary((each for each in known if not each.of), found),
        "summary_by_seat": _across((each for each in known if each.kind == "final"), "at the end", found),
        "summary_events": _across(
            (each for each in known if each.kind == "seat event"), "in its turns", found
        ),
    }


def _across(metrics: Iterable[Metric], title: str, found: Mapping[str, Estimate]) -> pd.DataFrame:
    lines: dict[str, dict[str, str]] = {}
    for each in metrics:
        line = lines.setdefault(each.of, {title: each.of})
        line[each.name.rpartition(".")[2]] = wording.number(found[each.name], "number")
    return pd.DataFrame(lines.values())
