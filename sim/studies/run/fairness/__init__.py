"""Whether the seats, the players and the roles are even.

A game that never finished says nothing of who is favoured, so only the others are counted. A deadlock had no
winner to come, but a game that timed out might have gone to anybody, so a verdict must hold whoever got it.
"""

from collections.abc import Iterator
from dataclasses import replace

from sim.engine.experiment import Experiment
from sim.results.tally import NOTED
from sim.stats.recounts import twins_of
from sim.stats.sample import Sample
from sim.studies.run.fairness.contest import (
    FINAL_ROLES,
    ORDER,
    SLIGHT,
    Contest,
    unjudged,
)
from sim.studies.run.fairness.players import player_contest, player_labels, score_contest
from sim.studies.run.fairness.roles import role_contest, sides_of, stalling_sides
from sim.studies.run.fairness.seats import seat_contest
from sim.studies.shared.text import not_judged

__all__ = ["FINAL_ROLES", "ORDER", "SLIGHT", "contests_of", "player_labels", "stalling_sides"]


def contests_of(experiment: Experiment, sample: Sample) -> Iterator[Contest]:
    is_mixed = len(set(experiment.lineup)) > 1 and not experiment.fixed_seats
    if sample.contested and is_mixed and experiment.game.for_score:
        yield score_contest(experiment, sample)
    if not (sample.contested and sample.totals["end.win"]):
        return
    sides, noun = sides_of(experiment, sample), "teams" if experiment.game.teams else "roles"
    topics = {"seats": "seats"}
    if is_mixed and not experiment.game.for_score:
        topics["players"] = "players"
    if len(sides) > 1:
        topics["roles"] = noun
    if not sample.mostly_finished:
        few = f"only {sample.finished.games:,} of the {sample.games:,} games finished"
        yield from (unjudged(noun, topic, f"{few}.") for topic, noun in topics.items())
        return
    is_noted = sample.tally.noted(NOTED) == sample.games
    has_other_starters = len(sample.starters) > 1 and not experiment.start_flag
    if has_other_starters and is_noted:
        yield _recounted(seat_contest(experiment, sample, ORDER), ORDER, sample)
    yield seat_contest(experiment, sample, "seats")
    if "players" in topics:
        yield player_contest(experiment, sample)
    if "roles" in topics:
        yield role_contest(experiment, sample, sides, noun + ", as they are dealt," * sample.roles_change)
    final_sides = sides_of(experiment, sample.recounted) if sample.roles_change and is_noted else {}
    if len(final_sides) > 1:
        final = role_contest(experiment, sample.recounted, final_sides, f"{noun}, as they end,")
        yield _recounted(final, FINAL_ROLES, sample)
    if (has_other_starters or sample.roles_change) and not is_noted:
        text = (
            "Some of these games were saved by an earlier release, which noted neither who started nor how "
            "the roles ended. To judge those, choose another --out."
        )
        yield Contest(not_judged(text, "saved"))


def _recounted(contest: Contest, topic: str, sample: Sample) -> Contest:
    """A contest among recounted games, with its own topic and its own names for the shares."""
    twins = twins_of(sample.metrics.values())
    metrics = {name: twins[name] for name in contest.shares}
    renamed = {name: metric.name for name, metric in metrics.items()}
    renamed["seat_gap"] = "order_gap"
    evidence = (replace(one, metric=renamed.get(one.metric, one.metric)) for one in contest.finding.evidence)
    return replace(
        contest,
        finding=replace(contest.finding, topic=topic, evidence=tuple(evidence)),
        shares={renamed[name]: share for name, share in contest.shares.items()},
        named=renamed.get(contest.named, ""),
        metrics=list(metrics.values()),
    )
