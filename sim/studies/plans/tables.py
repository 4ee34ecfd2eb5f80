"""The plans as JSON, as tidy rows, and as tables for the terminal."""

from collections.abc import Iterator

import pandas as pd

from sim.learning.evaluation import VERBS, Showing, is_contested
from sim.results.estimate import ESTIMATE
from sim.results.facts import Facts
from sim.results.wording import figure
from sim.studies.moves.picks import CHOICES, TURN
from sim.studies.plans.contest import Contest
from sim.studies.plans.portrait import LENGTH, points_metric
from sim.studies.plans.result import SHARE, PlanRecord, PlansFacts


def facts_of(facts: Facts, contest: Contest) -> PlansFacts:
    metagame, repertoire, learnt = contest.metagame, contest.repertoire, contest.repertoire.plans[0].learnt
    records = [
        PlanRecord(
            str(plan.player), plan.name, plan.marks, *share, place in metagame.viable, plan.plan.is_first
        )
        for place, (plan, share) in enumerate(zip(contest.plans, metagame.likely_shares, strict=True))
    ]
    return PlansFacts(
        **vars(facts), verdict=metagame.verdict, plans=records, has_choices=repertoire.has_choices,
        effort=learnt.effort, training_seed=learnt.seed, tried=repertoire.tried, stake=contest.metric,
        contested=is_contested(contest.table),
    )  # fmt: skip


def rows_of(contest: Contest) -> pd.DataFrame:
    return pd.DataFrame(_rows(contest), columns=["strategy", "opponent", "move", "metric", *ESTIMATE])


def _rows(contest: Contest) -> Iterator[tuple[object, ...]]:
    strategies = [str(plan.player) for plan in contest.plans]
    for strategy, share in zip(strategies, contest.metagame.likely_shares, strict=True):
        yield strategy, "", "", SHARE.name, *share
    for (one, other), showing in sorted(contest.showings.items()):
        yield strategies[one], strategies[other], "", showing.metric, *showing.told(showing.own)
    for (place, rival), showing in contest.beside_strategies.items():
        yield strategies[place], str(rival), "", showing.metric, *showing.told(showing.own)
        if contest.table.players == 2 or not is_contested(contest.table):
            yield str(rival), strategies[place], "", showing.metric, *showing.told(showing.other)
    for strategy, portrait in zip(strategies, contest.portraits, strict=True):
        yield strategy, "", "", LENGTH, *portrait.turns
        for source, points in portrait.points.items():
            yield strategy, "", "", points_metric(source), *points
        for habit in portrait.habits.values():
            yield strategy, "", habit.move, CHOICES.name, *habit.per_game
            if habit.turn is not None:
                yield strategy, "", habit.move, TURN.name, *habit.turn


def tables_of(contest: Contest) -> dict[str, pd.DataFrame]:
    if not contest.repertoire.has_choices:
        return {}
    plans, metagame = contest.plans, contest.metagame
    summary = [
        (plan.name, str(plan.player), figure(share), "yes" if place in metagame.viable else "no")
        for place, (plan, share) in enumerate(zip(plans, metagame.likely_shares, strict=True))
    ]
    tables = {"summary": pd.DataFrame(summary, columns=["plan", "for -s", "part of the mix", "viable"])}
    rivals = list(dict.fromkeys(rival for _, rival in contest.beside_strategies))
    verb = VERBS[contest.metric]

    def cell(showing: Showing | None) -> str:
        return figure(duel.ranges[0], duel.unit) if showing and (duel := contest.duel(showing)) else ""

    if not is_contested(contest.table):
        alone = {plan.name: contest.beside_strategies[place, rivals[0]] for place, plan in enumerate(plans)}
        alone |= {str(rival): contest.beside_strategies[0, rival].reversed() for rival in rivals}
        lines = [(name, cell(showing)) for name, showing in alone.items()]
        return tables | {"summary_table": pd.DataFrame(lines, columns=["by itself", verb])}
    others = range(len(plans) if plans[1:] else 0)
    table = [
        (
            plan.name,
            *(cell(contest.showings.get((place, other))) for other in others),
            *(cell(contest.beside_strategies[place, rival]) for rival in rivals),
        )
        for place, plan in enumerate(plans)
    ]
    columns = [f"{verb} against", *(f"plan {other + 1}" for other in others), *map(str, rivals)]
    return tables | {"summary_table": pd.DataFrame(table, columns=columns)}
