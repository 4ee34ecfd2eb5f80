"""Choosing the tables to follow, and playing the games."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from sim import names
from sim.engine.experiment import Experiment
from sim.engine.hands import tables_of
from sim.errors import BadInput
from sim.results.estimate import Estimate
from sim.results.result import Result
from sim.results.studies import ComponentsFacts
from sim.runner.summing import CardJob, Sums
from sim.studies.components.findings import findings, method, no_hands, no_plays
from sim.studies.components.tables import chart, rows_of, summary
from sim.studies.components.verdicts import flagged, judge
from sim.studies.components.worth import METRICS, CardEstimates, labels_of, measurable
from sim.studies.shared.planning import AnyGame
from sim.studies.shared.settings import DEFAULT_GAME, read_decimal, read_share
from sim.studies.shared.study import Study

THRESHOLD = 0.02


def components(
    game: AnyGame = DEFAULT_GAME,
    *,
    table: str | None = None,
    threshold: float | str | None = None,
    **settings: Any,
) -> Result[ComponentsFacts]:
    """How often each card is drawn and played, and the win chance that it is worth to its holder.

    A card is flagged if its worth is surely beyond ±`threshold`. The settings are those of `run`.
    """
    least = _read_threshold(threshold)
    study = Study("components", game, settings)
    planned = study.planner.plan()
    chosen = _choose_tables(planned, table)
    measured = {each: measurable(planned, each) for each in chosen}
    unseeded = [CardJob(planned, each) for each in chosen]
    labels = {each: labels_of(planned, each) for each in chosen}
    metrics = [metric for metric in METRICS if any(metric in each for each in measured.values())]
    study.choose(metrics, aims=[metrics[0].name])

    def estimates(job: CardJob, followed: Sums) -> Iterator[tuple[str, Estimate]]:
        cards = CardEstimates(job, followed)
        for metric in measured[job.table]:
            # What is never dealt by chance, or never drawn, will get no estimate from more games.
            yield from ((metric.name, each) for each in cards.estimates(metric) if not math.isnan(each.value))

    judging = {"--threshold": None if least == THRESHOLD else least}
    with study.open([planned], {"--table": table and chosen[0]}, judging):
        experiment = study.seeded(planned)
        jobs = [CardJob(experiment, job.table) for job in unseeded]
        done = [
            CardEstimates(job, each)
            for job, each in zip(jobs, study.play(jobs, estimates), strict=True)
            if each
        ]
        judged = judge(done, labels, measured, least)
        rows = [
            row
            for cards in done
            for row in rows_of(cards, labels[cards.job.table], measured[cards.job.table], study.chosen)
        ]
        facts = study.facts(experiment, max(cards.games for cards in done))
        return study.finish(
            ComponentsFacts(**vars(facts), method="opening deal", threshold=least, flagged=flagged(judged)),
            pd.DataFrame(rows, columns=["table", "component", "metric", "value", "low", "high"]),
            findings(judged, done, least),
            {"cards": chart(judged), "summary": summary(judged, study.chosen)},
            assumptions=list(method(experiment, judged)),
        )


def _read_threshold(given: float | str | None) -> float:
    if given is None:
        return THRESHOLD
    if read_decimal(str(given).strip().removesuffix("%")) == 0:
        return 0.0
    return read_share(given, "--threshold", below=1)


def _choose_tables(experiment: Experiment, given: str | None) -> list[str]:
    game = experiment.game
    if not (known := tables_of(game)):
        raise BadInput(
            f"{game.name} has no component table, so it has no cards to follow. Declare one in its Rules "
            "with kit.table, or try: simulate components menagerie"
        )
    if given is not None:
        known = [names.match(given, known, f"{game.name} has no component table", game.see)]
    visible = [each for each in known if measurable(experiment, each)]
    if not visible:
        raise BadInput(f"{no_hands(game, known[0])} {no_plays(game, known[0])}")
    return visible
