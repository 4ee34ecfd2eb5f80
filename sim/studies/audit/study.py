"""Playing each other reading of each ruling against the current one."""

from collections.abc import Iterator, Sequence
from typing import Unpack

import pandas as pd

from sim.engine.experiment import Experiment
from sim.loading.game import Game
from sim.results.estimate import Estimate
from sim.results.facts import ForbiddenPoint, Thresholds
from sim.results.finding import Finding
from sim.results.records import table_of
from sim.results.result import Result
from sim.results.wording import changes_text
from sim.runner.job import Job
from sim.runner.total import Total
from sim.stats.recounts import with_twins
from sim.studies.audit.alternative import Alternative
from sim.studies.audit.result import AuditFacts, Reading
from sim.studies.audit.tables import ROW, reading_of, rows_of, summary
from sim.studies.audit.text import by_reading, findings, judgement_of, method
from sim.studies.shared import effects
from sim.studies.shared.effects import WINNER_CHANGED, Effect, read_thresholds, threshold_flags
from sim.studies.shared.examples import Example, both_ways, unfinished_games
from sim.studies.shared.planning import AnyGame, Planner, all_metrics
from sim.studies.shared.settings import DEFAULT_GAME, StudyKeywords, texts_of
from sim.studies.shared.study import Study
from sim.studies.shared.text import refusals
from sim.text import names

FEWEST_EXAMPLES = 3


def audit(
    game: AnyGame = DEFAULT_GAME,
    *,
    only: Sequence[str] | str | None = None,
    threshold: float | str | None = None,
    length_threshold: float | str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[AuditFacts]:
    """Rank the game's rulings by their effect. `tables["readings"]` has a row for each verdict.

    A change matters from `threshold` in a share (0.01), or `length_threshold` of the mean length (0.02).
    `only` names the rulings to play, each as `NAME` or `NAME=READING`.
    The settings are those of `run`. Without `players`, every number of players is tried.
    """
    thresholds = read_thresholds(threshold, length_threshold)
    planner = Planner(game, settings)
    chosen = [_read_choice(planner.game, text) for text in texts_of(only)]
    groups, refused = _plan(planner, chosen)
    experiments = [experiment for group in groups for experiment in group]
    metrics = [*with_twins(all_metrics(experiments)), WINNER_CHANGED]
    readings = len(experiments) - len(groups)
    given: dict[str, object] = {} if planner.settings.players is not None else {"--players": None}
    given |= {"--ruling": ["=".join(choice) for choice in chosen]} if chosen else {}
    with Study("audit", planner, experiments, given, threshold_flags(thresholds), metrics=metrics) as study:
        jobs = [study.job(*group) for group in groups if len(group) > 1]
        comparisons = sum(len(effects.judged_of(experiment)) for group in groups for experiment in group[1:])

        def alternatives_of(job: Job, played: Total | None) -> list[Alternative]:
            return list(_alternatives(job, played, thresholds, readings, comparisons)) if played else []

        def changes_of(job: Job, played: Total) -> Iterator[tuple[str, Estimate]]:
            for other in alternatives_of(job, played):
                shown = study.chosen if study.settings.metrics else other.effect.judged
                for name, change in other.changes.items():
                    if name in shown or not study.metrics[name].is_mean:
                        yield name, change

        played = study.play(jobs, changes_of)
        alternatives = _ranked([other for own in map(alternatives_of, jobs, played) for other in own])
        study.leave_out_twins(name for other in alternatives for name in other.effect.recounted)
        if alternatives:
            comparisons = round(comparisons * max(other.effect.widening for other in alternatives))
        for same in by_reading(alternatives):
            is_everywhere = len(same) + len(refused) > study.game.most - study.game.fewest
            is_inert = is_everywhere and all(
                other.effect.identical and not other.ruling.event for other in same
            )
            for other in same:
                other.is_inert = is_inert
        games = max((other.effect.before.games for other in alternatives), default=0)
        facts = study.facts(experiments[0], games)
        facts.players = [group[0].players for group in groups]
        records = list(map(reading_of, alternatives))
        listed = [*findings(alternatives, study.game), *refusals(refused)]
        return study.finish(
            AuditFacts(**vars(facts), thresholds=thresholds, refused=refused, readings=records),
            pd.DataFrame([row for other in alternatives for row in rows_of(other, study)], columns=ROW),
            listed,
            {"readings": table_of(records, Reading), "summary": summary(alternatives)},
            assumptions=method(alternatives, thresholds, comparisons),
            examples=list(_examples(alternatives, listed)),
            judgements=map(judgement_of, alternatives),
        )


def _read_choice(game: Game, text: str) -> tuple[str, ...]:
    """A ruling's name, and then one of its readings if the text has one."""
    rulings = [name for name, option in game.options.items() if option.kind == "ruling"]
    name, has_reading, reading = text.partition("=")
    name = names.match(name.strip(), rulings, f"--ruling: {game.name} has no ruling", game.see)
    return (name, str(game.options[name].domain.read(reading, name))) if has_reading else (name,)


def _plan(
    planner: Planner, chosen: Sequence[tuple[str, ...]]
) -> tuple[list[list[Experiment]], list[ForbiddenPoint]]:
    """For each number of players, the current rules and then each other reading; and what is forbidden."""
    baselines, refused = planner.plan_player_counts()
    groups = []
    for current in baselines:
        others = [
            {"players": current.players, name: reading}
            for name, option in planner.game.options.items()
            if option.kind == "ruling"
            for reading in option.domain.choices
            if reading != current.rules[name] and (not chosen or {(name,), (name, reading)} & {*chosen})
        ]
        planned, forbidden = planner.plan_each(others, none_is_fine=True)
        groups.append([current, *(experiment for _, experiment in planned)])
        refused += forbidden
    return groups, refused


def _alternatives(
    job: Job, played: Total, thresholds: Thresholds, readings: int, comparisons: int
) -> Iterator[Alternative]:
    before, *others = job.experiments
    for after, effect in zip(others, Effect.each_in(job, played), strict=True):
        (ruling,) = (
            option for name, option in before.game.options.items() if before.rules[name] != after.rules[name]
        )
        changes = effect.changes_among(readings, comparisons)
        yield Alternative(
            ruling, before, after, effect, changes, effect.in_thresholds(changes, thresholds), thresholds
        )


def _ranked(alternatives: Sequence[Alternative]) -> list[Alternative]:
    """The weightiest ruling first, and its weightiest reading. Each reading's alternatives stay together."""
    best: dict[object, int] = {}
    for place, other in enumerate(sorted(alternatives, key=lambda other: other.rank)):
        best.setdefault(other.ruling.name, place)
        best.setdefault((other.ruling.name, other.reading), place)
    return sorted(
        alternatives, key=lambda other: (best[other.ruling.name], best[other.ruling.name, other.reading])
    )


def _examples(alternatives: Sequence[Alternative], findings: Sequence[Finding]) -> Iterator[Example]:
    """A game for each reading that may matter, and for the weightiest of the others if those are few."""
    cited = {finding.example for finding in findings}
    pointed_to = [other for other in alternatives if other.example and other.example in cited]
    for place, other in enumerate(sorted(pointed_to, key=lambda other: other.rank)):
        if other.example and (other.verdict != "negligible" or place < FEWEST_EXAMPLES):
            title = f"{other.ruling.name}: {other.before.rules[other.ruling.name]} or {other.reading}"
            yield both_ways(other.before, other.after, other.change, other.example.index, title)
    played = [(other.after, other.effect.after.tally, changes_text(other.change)) for other in alternatives]
    played += [(other.before, other.effect.before.tally, "the rules as read now") for other in alternatives]
    yield from unfinished_games(played, findings)
