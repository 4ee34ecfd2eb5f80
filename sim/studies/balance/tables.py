"""What balancing found, as data and as tables."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from sim.results import wording
from sim.results.estimate import ESTIMATE, UNKNOWN, Estimate
from sim.results.facts import ForbiddenPoint
from sim.results.metrics import Metric
from sim.results.records import table_of
from sim.studies.balance.outcome import Outcome
from sim.studies.balance.race import Candidate
from sim.studies.balance.result import (
    BalanceFacts,
    CandidateRecord,
    Confirmation,
    RunnerUp,
    Searched,
    TargetRecord,
)
from sim.studies.balance.text import is_change
from sim.studies.compare.text import judged_changes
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
        adopt=outcome.adopt(),
        targets=list(_targets(outcome)),
        runners_up=[
            RunnerUp(dict(candidate.changes), outcome.status(candidate))
            for candidate in outcome.runners_up()[:MOST_RUNNERS_UP]
        ],
        search=Searched(outcome.method, race.space.size, len(race.candidates), outcome.search_games),
        confirming=Confirmation(seed, len(outcome.confirmed), outcome.confirming_games, outcome.tightest),
        refused=[ForbiddenPoint(race.space.changes(point), why) for point, why in race.refused.items()],
        current=outcome.current,
    )


def _estimates_at(outcome: Outcome, players: int) -> dict[str, Estimate]:
    return {name: estimate for (count, name), estimate in outcome.estimates.items() if count == players}


def rows_of(outcome: Outcome, study: Study) -> pd.DataFrame:
    """The rows of the winner's confirming run. They carry its seed, so that `run` gives them too."""
    rows, best = [], outcome.race.space.values(outcome.winner.point)
    for players, experiment in outcome.experiments.items():
        run = replace(
            study.facts(experiment, outcome.games_of(outcome.winner, players)), seed=experiment.seed
        )
        columns = leading(run, settled(experiment, study.settings.rules or {}) | best)
        rows += tidy(columns, _estimates_at(outcome, players), study.chosen)
    return pd.DataFrame(rows, columns=[*columns, "metric", *ESTIMATE])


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
        "targets": table_of(_targets(outcome), TargetRecord),
        "candidates": table_of(_candidates(outcome), CandidateRecord),
        "moves": pd.DataFrame(moves, columns=["players", "before", "after", "metric", *ESTIMATE]),
        "summary": _target_lines(outcome, study.metrics),
        "summary_candidates": _candidate_lines(outcome, study.metrics),
    }


def _targets(outcome: Outcome) -> Iterator[TargetRecord]:
    def record(players: int, text: str, metric: str, bounds: tuple[float, float], met: bool) -> TargetRecord:
        before = outcome.confirming.before.readings[players, metric] if outcome.confirming else UNKNOWN
        least, most = (bound if math.isfinite(bound) else math.nan for bound in bounds)
        after = outcome.readings[players, metric]
        return TargetRecord(
            players, text, metric, least, most, before, after, met and bool(outcome.confirmed)
        )

    if objective := outcome.goals.objective:
        for players in outcome.goals.counts:
            yield record(players, str(objective), objective.metric, (math.nan, math.nan), outcome.met)
    for target in outcome.goals.targets:
        met = target.holds(outcome.readings[target.players, target.metric])
        yield record(target.players, str(target), target.metric, (target.least, target.most), met)


def _candidates(outcome: Outcome) -> Iterator[CandidateRecord]:
    for rank, candidate in enumerate(outcome.ranked(), 1):
        label, status, (changes, distance, _) = (
            outcome.label(candidate),
            outcome.status(candidate),
            candidate.cost,
        )
        for players, metric in outcome.goals.needed:
            games, estimate = (
                outcome.games_of(candidate, players),
                outcome.readings_of(candidate)[players, metric],
            )
            yield CandidateRecord(rank, label, changes, distance, status, games, players, metric, estimate)


def _target_lines(outcome: Outcome, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    lines = []
    for target in _targets(outcome) if outcome.confirmed else ():
        style = metrics[target.metric].unit, is_change(metrics[target.metric])
        line = {"target": target.target, "players": str(target.players)}
        if outcome.winner.changes:
            line["before"] = wording.number(target.before, *style)
        line["after" if outcome.winner.changes else "estimate"] = wording.number(target.estimate, *style)
        line["interval"] = wording.span(target.estimate, *style, outcome.goals.lines(target.metric))
        lines.append(line | {"met": "" if target.is_objective else "yes" if target.met else "no"})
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
        worst = max(
            goals.targets, key=lambda target: target.miss(readings[target.players, target.metric].value)
        )
        name = title(worst.players, worst.metric)
        aimed = list(told)[: len(goals.counts)] if goals.objective else []
        return {heading: told[heading] for heading in aimed} | {"worst target": f"{name}: {told[name]}"}

    return pd.DataFrame(
        {
            "candidate": outcome.label(candidate),
            **figures(candidate),
            "games": f"{outcome.games_of(candidate, outcome.tightest):,}",
        }
        | {"status": outcome.status(candidate)}
        for candidate in [outcome.winner, *outcome.runners_up()[:MOST_RUNNERS_UP]]
    )
