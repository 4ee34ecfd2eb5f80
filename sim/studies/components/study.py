"""Choosing the tables to follow, and playing the games."""

import math
from collections.abc import Iterator
from typing import Unpack

import pandas as pd

from sim.engine.experiment import Experiment
from sim.engine.hands import tables_of
from sim.errors import Unsuited
from sim.observers.cards import CardCounts
from sim.results.estimate import Estimate
from sim.results.result import Result
from sim.runner.job import Job
from sim.runner.total import Total
from sim.studies.components.acquisition import Acquisition, acquisitions
from sim.studies.components.bans import Bans
from sim.studies.components.judgements import CardJudge
from sim.studies.components.result import ComponentsFacts
from sim.studies.components.tables import chart, rows_of, summary
from sim.studies.components.text import NO_TAKING, findings, method, no_hands, no_plays
from sim.studies.components.verdicts import flagged, judge, with_bans
from sim.studies.components.worth import METRICS, CardEstimates, labels_of, measurable
from sim.studies.moves.counting import play_beside_bans, usual_games_of_a_ban
from sim.studies.moves.losses import stakes_of
from sim.studies.moves.pairs import USUAL_CANDIDATES, read_candidates
from sim.studies.moves.picks import CHOICES, FREE_USES, OFFERS, PICK_RATE, TURN
from sim.studies.moves.verdicts import usual_threshold
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.settings import DEFAULT_GAME, StudyKeywords, read_decimal, read_share
from sim.studies.shared.study import Study
from sim.system.watcher import Watcher
from sim.text import names

THRESHOLD = 0.02


def components(
    game: AnyGame = DEFAULT_GAME,
    *,
    table: str | None = None,
    threshold: float | str | None = None,
    pairs: int | str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[ComponentsFacts]:
    """How often each card is drawn and played, and the win chance that it is worth to its holder.

    A card is flagged if its worth is surely beyond ±`threshold`. One that players buy or draft is judged as
    `moves` judges a move, by a ban on taking it, and `pairs` is as it is there. The settings are those
    of `run`.
    """
    least, candidates = _read_threshold(threshold), read_candidates(pairs)
    planner = Planner(game, settings)
    planned, stakes = planner.plan(), stakes_of(planner.game)
    chosen, taken = _choose_tables(planned, table, planner.settings.watcher)
    measured = {name: measurable(planned, name) for name in chosen}
    labels = {name: labels_of(planned, name) for name in chosen}
    metrics = [*stakes, OFFERS, CHOICES, PICK_RATE, TURN] if taken else []
    metrics += [metric for metric in METRICS if any(metric in own for own in measured.values())]

    def estimates(job: Job, followed: Total) -> Iterator[tuple[str, Estimate]]:
        cards = CardEstimates(job, followed)
        for metric in measured[cards.table]:
            # What is never dealt by chance, or never drawn, will get no estimate from more games.
            yield from (
                (metric.name, estimate)
                for estimate in cards.estimates(metric)
                if not math.isnan(estimate.value)
            )

    judging = {"--threshold": None if threshold is None or (least == THRESHOLD and not taken) else least}
    judging |= {"--pairs": None if candidates == USUAL_CANDIDATES else candidates}
    flags, games = {"--table": table and chosen[0]}, usual_games_of_a_ban(planned) if taken else None
    with Study(
        "components",
        planner,
        [planned],
        flags,
        judging,
        metrics=metrics,
        aims=[metrics[0].name],
        default_games=games,
    ) as study:
        experiment = study.seeded(planned, for_bans=bool(taken))
        jobs = [Job.summing(CardCounts(experiment, name)) for name in chosen]
        played = play_beside_bans(study, jobs, estimates, METRICS) if taken else study.play(jobs, estimates)
        done = [CardEstimates(job, total) for job, total in zip(jobs, played, strict=True) if total]
        most = usual_threshold(planned) if threshold is None else least
        bans = Bans(study, experiment, taken, labels, most, candidates)
        judged = with_bans(judge(done, labels, measured, least), bans.judged)
        rows = [
            row
            for cards in done
            for own in [cards.table]
            for row in rows_of(
                cards, labels[own], measured[own], bans.estimates(), [*study.chosen, *bans.interactions]
            )
        ]
        facts = ComponentsFacts(
            **vars(study.facts(experiment, max(cards.games for cards in done))),
            method="opening deal and bans" if taken else "opening deal",
            threshold=least,
            flagged=flagged(judged),
        )
        listed = [*bans.findings(), *findings(judged, done, least, taken)]
        return study.finish(
            bans.added_to(facts),
            pd.DataFrame(rows, columns=["table", "component", "metric", "value", "low", "high"]),
            listed,
            {"cards": chart(judged), **bans.charts(), "summary": summary(judged, stakes[0], study.chosen)},
            assumptions=[*bans.method(), *method(experiment, judged)],
            judgements=CardJudge(experiment, judged, labels).judgements(bans.pairs()),
            more_metrics=[*bans.interactions.values(), *FREE_USES],
        )


def _read_threshold(given: float | str | None) -> float:
    if given is None:
        return THRESHOLD
    if read_decimal(str(given).strip().removesuffix("%")) == 0:
        return 0.0
    return read_share(given, "--threshold", below=1)


def _choose_tables(
    experiment: Experiment, given: str | None, watcher: Watcher
) -> tuple[list[str], dict[str, Acquisition]]:
    """The tables that can be measured, and how the cards of any of them are acquired."""
    game = experiment.game
    if not (known := tables_of(game)):
        raise Unsuited(
            f"{game.name} has no component table, so it has no cards to follow. Declare one in its Rules "
            "with kit.table, or try: simulate components menagerie"
        )
    if given is not None:
        known = [names.match(given, known, f"{game.name} has no component table", game.see)]
    taken = acquisitions(experiment, known, watcher)
    visible = [name for name in known if name in taken or measurable(experiment, name)]
    if not visible:
        raise Unsuited(f"{no_hands(game, known[0])} {no_plays(game, known[0])} {NO_TAKING}")
    return visible, taken
