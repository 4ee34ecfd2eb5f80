"""Choosing the tables to follow, and playing the games."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from sim import names
from sim.engine.experiment import Experiment
from sim.engine.hands import tables_of
from sim.errors import BadInput
from sim.results.result import Result
from sim.runner.summing import CardJob, Sums
from sim.stats.intervals import Estimate
from sim.stats.metrics import Metric
from sim.studies import tables
from sim.studies.components import telling
from sim.studies.components.worth import METRICS, Cards, labels_of, measurable
from sim.studies.settings import DEFAULT_GAME, read_decimal, read_share
from sim.studies.study import GameSource, Study

THRESHOLD = 0.02


def components(
    game: GameSource = DEFAULT_GAME,
    *,
    table: str | None = None,
    threshold: float | str | None = None,
    **settings: Any,
) -> Result:
    """How often each card is drawn and played, and the win chance that it is worth to its holder.

    A card is flagged if its worth is surely beyond ±`threshold`. The settings are those of `run`.
    """
    least = _read_threshold(threshold)
    study = Study("components", game, settings)
    planned = study.plan()
    chosen = _choose_tables(planned, table)
    measured = {each: measurable(planned, each) for each in chosen}
    unseeded = [CardJob(planned, each) for each in chosen]
    labels = {each: labels_of(planned, each) for each in chosen}
    study.choose(metric for metric in METRICS if any(metric in each for each in measured.values()))
    study.aims = list(study.metrics)[:1]

    def estimates(job: CardJob, followed: Sums) -> Iterator[tuple[str, Estimate]]:
        cards = Cards(job, followed)
        for metric in measured[job.table]:
            # What is never dealt by chance, or never drawn, will get no estimate from more games.
            yield from ((metric.name, each) for each in cards.estimates(metric) if not math.isnan(each.value))

    judging = {"--threshold": None if least == THRESHOLD else least}
    with study.open([planned], {"--table": table and chosen[0]}, judging):
        experiment = study.seeded(planned)
        jobs = [CardJob(experiment, job.table) for job in unseeded]
        done = [Cards(job, each) for job, each in zip(jobs, study.play(jobs, estimates), strict=True) if each]
        judged = telling.judge(done, labels, measured, least)
        rows = [
            row
            for cards in done
            for row in _rows(cards, labels[cards.job.table], measured[cards.job.table], study.chosen)
        ]
        about = study.about(experiment, max(cards.games for cards in done))
        about |= {"method": "opening deal", "threshold": least, "flagged": telling.flagged(judged)}
        return study.finish(
            about,
            pd.DataFrame(rows, columns=["table", "component", "metric", "value", "low", "high"]),
            telling.findings(judged, done, least),
            {"cards": telling.chart(judged), "summary": telling.summary(judged, study.chosen)},
            assumptions=list(telling.method(experiment, judged)),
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
        raise BadInput(f"{telling.no_hands(game, known[0])} {telling.no_plays(game, known[0])}")
    return visible


def _rows(
    cards: Cards, labels: list[str], metrics: list[Metric], chosen: list[str]
) -> Iterator[dict[str, Any]]:
    found = {metric.name: cards.estimates(metric) for metric in metrics}
    for row, label in enumerate(labels):
        columns = {"table": cards.job.table, "component": label}
        yield from tables.tidy(columns, {name: each[row] for name, each in found.items()}, chosen)
