"""What balancing found, as data and as tables."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from sim.results import wording
from sim.results.estimate import ESTIMATE, UNKNOWN, Estimate
from sim.results.metrics import Metric
from sim.results.studies import BalanceFacts, Confirmation, Searched
from sim.studies.balance.findings import is_change
from sim.studies.balance.outcome import Outcome
from sim.studies.balance.race import Candidate
from sim.studies.compare.findings import judged_changes
from sim.studies.shared.study import Study
from sim.studies.shared.tables import leading, tidy
from sim.studies.shared.vary import settled

MOST_RUNNERS_UP, MOST_COLUMNS, MOST_LINES = 7, 3, 40


def facts_of(outcome: Outcome, study: Study) -> BalanceFacts:
    race, counts = outcome.race, outcome.goals.counts
    facts = study.facts(outcome.experiments[outcome.tightest], outcome.games)
    facts.players = list(counts) if len(counts) > 1 else counts[0]
    seed = outcome.confirming.seed if outcome.confirming else None
    return BalanceFacts(
        **vars(facts),
        best=race.space.values(outcome.winner.point),
        met=outcome.met,
        changes=dict(outcome.winner.changes),
        adopt=str(outcome.adopt()),
        targets=list(_targets(outcome)),
        runners_up=[
            {"changes": dict(each.changes), "status": outcome.status(each)}
            for each in outcome.runners_up()[:MOST_RUNNERS_UP]
        ],
        search=Searched(outcome.method, race.space.size, len(race.candidates), outcome.search_games),
        confirming=Confirmation(seed, len(outcome.confirmed), outcome.confirming_games, outcome.tightest),
        refused=[{"point": race.space.changes(point), "reason": why} for point, why in race.refused.items()],
        current=outcome.current,
    )


def _estimates_at(outcome: Outcome, players: int) -> dict[str, Estimate]:
    return {name: estimate for (count, name), estimate in outcome.estimates.items() if count == players}


def rows_of(outcome: Outcome, study: Study) -> pd.DataFrame:
    """As a sweep's, for the winner's confirming run. They carry its seed, so that `run` gives them too."""
    found, best = [], outcome.race.space.values(outcome.winner.point)
    for players, experiment in outcome.experiments.items():
        run = replace(
            study.facts(experiment, outcome.games_of(outcome.winner, players)), seed=experiment.seed
        )
        columns = leading(run, settled(experiment, study.settings.rules or {}) | best)
        found += tidy(columns, _estimates_at(outcome, players), study.chosen)
    return pd.DataFrame(found, columns=[*columns, "metric", *ESTIMATE])


def tables_of(outcome: Outcome, study: Study) -> dict[str, pd.DataFrame]:
    run = outcome.confirmed.get(outcome.winner)
    moves = [
        row
        for players, effect in (run.effects.items() if run and outcome.winner.changes else ())
        for row in effect.rows({"players": players}, judged_changes(effect), study.chosen)
    ]
    metrics = tidy({}, _estimates_at(outcome, outcome.tightest), study.chosen)
    return {
        "metrics": pd.DataFrame(metrics, columns=["metric", *ESTIMATE]),
        "targets": pd.DataFrame(_targets(outcome)),
        "candidates": pd.DataFrame(_candidates(outcome)),
        "moves": pd.DataFrame(moves, columns=["players", "before", "after", "metric", *ESTIMATE]),
        "summary": _target_lines(outcome, study.metrics),
        "summary_candidates": _candidate_lines(outcome, study.metrics),
    }


def _targets(outcome: Outcome) -> Iterator[dict[str, Any]]:
    def row(players: int, text: str, metric: str, bounds: tuple[float, float], met: bool) -> dict[str, Any]:
        before = outcome.confirming.before.readings[players, metric] if outcome.confirming else UNKNOWN
        least, most = (bound if math.isfinite(bound) else math.nan for bound in bounds)
        return (
            {"players": players, "target": text, "metric": metric, "least": least, "most": most}
            | dict(zip(("before", "before_low", "before_high"), before, strict=True))
            | outcome.readings[players, metric]._asdict()
            | {"met": met and bool(outcome.confirmed)}
        )

    if objective := outcome.goals.objective:
        for players in outcome.goals.counts:
            yield row(players, str(objective), objective.metric, (math.nan, math.nan), outcome.met)
    for each in outcome.goals.targets:
        met = each.holds(outcome.readings[each.players, each.metric])
        yield row(each.players, str(each), each.metric, (each.least, each.most), met)


def _candidates(outcome: Outcome) -> Iterator[dict[str, Any]]:
    for rank, each in enumerate(outcome.ranked(), 1):
        changes, distance, _ = each.cost
        columns = {"rank": rank, "candidate": outcome.label(each), "changes": changes, "distance": distance}
        columns["status"] = outcome.status(each)
        for players, metric in outcome.goals.needed:
            where = {"games": outcome.games_of(each, players), "players": players, "metric": metric}
            yield columns | where | outcome.readings_of(each)[players, metric]._asdict()


def _target_lines(outcome: Outcome, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    lines = []
    for row in _targets(outcome) if outcome.confirmed else ():
        style = metrics[row["metric"]].unit, is_change(metrics[row["metric"]])
        before = Estimate(row["before"], row["before_low"], row["before_high"])
        after = Estimate(row["value"], row["low"], row["high"])
        line = {"target": row["target"], "players": str(row["players"])}
        if outcome.winner.changes:
            line["before"] = wording.number(before, *style)
        line["after" if outcome.winner.changes else "estimate"] = wording.number(after, *style)
        is_target = not (math.isnan(row["least"]) and math.isnan(row["most"]))
        met = "yes" if row["met"] else "no"
        lines.append(
            line
            | {
                "interval": wording.span(after, *style, outcome.goals.lines(row["metric"])),
                "met": met if is_target else "",
            }
        )
    if len(lines) > MOST_LINES:
        lines.sort(key=lambda line: line["met"] == "yes")
        lines[MOST_LINES:] = [{"target": f"({len(lines) - MOST_LINES:,} more: see --format json)"}]
    frame = pd.DataFrame(lines).fillna("")
    return frame if outcome.goals.targets else frame.drop(columns="met", errors="ignore")


def _candidate_lines(outcome: Outcome, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    goals = outcome.goals

    def title(players: int, metric: str) -> str:
        return f"{metric}@{players}" if len(goals.counts) > 1 else metric

    def figures(candidate: Candidate) -> dict[str, str]:
        readings = outcome.readings_of(candidate)
        told = {
            title(*key): wording.figure(
                readings[key], metrics[key[1]].unit, is_change(metrics[key[1]]), goals.lines(key[1])
            )
            for key in goals.needed
        }
        if len(told) <= MOST_COLUMNS or not goals.targets:
            return told
        worst = max(goals.targets, key=lambda each: each.miss(readings[each.players, each.metric].value))
        name = title(worst.players, worst.metric)
        aimed = list(told)[: len(goals.counts)] if goals.objective else []
        return {each: told[each] for each in aimed} | {"worst target": f"{name}: {told[name]}"}

    return pd.DataFrame(
        {
            "candidate": outcome.label(each),
            **figures(each),
            "games": f"{outcome.games_of(each, outcome.tightest):,}",
        }
        | {"status": outcome.status(each)}
        for each in [outcome.winner, *outcome.runners_up()[:MOST_RUNNERS_UP]]
    )
