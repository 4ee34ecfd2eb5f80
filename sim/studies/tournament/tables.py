"""A tournament's tables, for the terminal and for a ladder's chart."""

from collections.abc import Collection
from itertools import pairwise

import pandas as pd

from sim.engine.player import Player
from sim.results.estimate import ESTIMATE, Estimate
from sim.results.records import table_of
from sim.results.wording import figure
from sim.studies.tournament.entrants import rollouts_of
from sim.studies.tournament.result import Rung
from sim.studies.tournament.standings import GAIN, RATING, WINS, Standings


def rows_of(standings: Standings, as_judged: bool = False) -> pd.DataFrame:
    rows = [
        (str(one), str(other or ""), metric.name, *estimate)
        for one, other, metric, estimate in standings.estimates(as_judged)
    ]
    return pd.DataFrame(rows, columns=["strategy", "opponent", "metric", *ESTIMATE])


def tables_of(standings: Standings, chosen: Collection[str]) -> dict[str, pd.DataFrame]:
    """What a terminal shows, and a ladder's own figures."""
    ranked = standings.ranked
    overall = {one: {"strategy": str(one)} for one in ranked}
    versus: dict[tuple[Player, Player], str] = {}
    for one, other, metric, estimate in standings.estimates(as_judged=True):
        if metric.name not in chosen:
            continue
        lines = [standings.duel(one, other).middle] if other and metric is standings.stake else []
        text = _rating(estimate) if metric is RATING else figure(estimate, metric.unit, metric is GAIN, lines)
        if other is None:
            overall[one][metric.name] = text
        elif (WINS if metric is GAIN else metric) is standings.stake:
            versus[one, other] = text
    shown = standings.stake.name if standings.contested else GAIN.name
    if standings.ladder:
        for lower, upper in pairwise(ranked):
            if (upper, lower) in versus:
                overall[upper][f"{shown} against the rung below"] = versus[upper, lower]
            if (upper, lower) in versus and standings.contested:
                overall[upper]["the rung below's"] = versus[lower, upper]
        return {"summary": pd.DataFrame(overall.values()), "ladder": _ladder(standings)}
    matrix = [
        {f"{shown} against": str(one)} | {str(other): versus.get((one, other), "") for other in ranked}
        for one in ranked
        if versus
    ]
    return {"summary": pd.DataFrame(overall.values()), "summary_matrix": pd.DataFrame(matrix)}


def _rating(estimate: Estimate) -> str:
    return f"{estimate.value:.0f}" + (f" (±{max(estimate.margin, 1):.0f})" if estimate.margin > 0 else "")


def _ladder(standings: Standings) -> pd.DataFrame:
    """Each rung against the one below: its share of the points, or where wins are not the stake, its edge."""
    rows = []
    for lower, upper in pairwise(standings.ranked):
        if (upper, lower) in standings.pairs:
            edge, even = standings.duel(upper, lower).edge, 0.0
            if standings.stake is WINS:
                edge, even = Estimate(*((1 + part) / 2 for part in edge)).clipped(0.0, 1.0), 0.5
            rows.append(Rung(rollouts_of(upper), rollouts_of(lower), edge, even))
    return table_of(rows, Rung)
