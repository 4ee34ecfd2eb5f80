"""Playing many games, and splitting them by something that the set-up decided."""

from collections.abc import Iterable

import pandas as pd

from sim.errors import BadInput
from sim.observers.setups import SetupCounts
from sim.observers.splits import splits_of
from sim.results.estimate import ESTIMATE, Estimate
from sim.results.result import Result
from sim.runner.job import Job
from sim.runner.total import Total
from sim.studies.by.result import ByFacts, SetupRecord
from sim.studies.by.seats import run_by_seat
from sim.studies.by.setups import SHARE, each_estimate, ratios_of, setups_of
from sim.studies.by.tables import effects, summary
from sim.studies.by.text import findings, method
from sim.studies.by.unused import with_unused_marked
from sim.studies.shared import tables
from sim.studies.shared.conditions import for_a_folder, read_condition
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.settings import StudyKeywords
from sim.studies.shared.study import Study
from sim.studies.shared.text import never_finished
from sim.text import names

HOW = "Mark a function `def name(state, rules):` with @kit.split, and return what the set-up decided."


def run_by(game: AnyGame, by: str, where: str | None, settings: StudyKeywords) -> Result[ByFacts]:
    planner = Planner(game, settings)
    planned, known = planner.plan(), splits_of(planner.game)
    if seat_split := names.find(str(by), planner.game.seat_splits):
        return run_by_seat(planner, planned, seat_split, where)
    if not (known or planner.game.seat_splits):
        raise BadInput(f"{planner.game.name} has nothing to split by. {HOW}")
    by = names.match(
        str(by),
        [*known, *planner.game.seat_splits],
        f"--by: {planner.game.name} has no split or field",
        planner.game.see,
    )
    condition, steps = (None, ()) if where is None else read_condition(where, planned)
    ratios, repeats = ratios_of(planned, bool(steps)), planned.seatings if planned.same_deals else 1
    levels = [ratio.metric for ratio in ratios]
    metrics = [SHARE, *levels, *(ratio.effect for ratio in ratios if ratio.aspect)]

    def estimates(job: Job, played: Total) -> Iterable[tuple[str, Estimate]]:
        return each_estimate(setups_of(played.summed, ratios, repeats)) if study.precision else ()

    flags, words = (
        {"--by": by, "--where": condition and for_a_folder(condition)},
        ["run", planner.game.reference],
    )
    with Study(
        "by",
        planner,
        [planned],
        flags,
        {"--where": condition},
        metrics=metrics,
        aims=[levels[0].name],
        words=words,
    ) as study:
        experiment = study.seeded(planned)
        played = study.play_one(Job.summing(SetupCounts(experiment, by, steps)), estimates).summed
        setups = with_unused_marked(experiment, setups_of(played, ratios, repeats), played.games)
        facts = ByFacts(
            **vars(study.facts(experiment, played.games)),
            by=by,
            where=condition,
            setups=[SetupRecord(setup.name, setup.games, setup.verdict) for setup in setups],
        )
        leading = tables.leading(facts, experiment.changed) | {"by": by}
        rows = [
            row
            for setup in setups
            for row in tables.tidy(leading | {"setup": setup.name}, setup.estimates, study.chosen)
        ]
        shown = [study.metrics[name] for name in study.chosen if name != SHARE.name]
        if not study.settings.metrics:
            lead = "end.win" if study.game.cooperative else ""
            shown = [
                metric for metric in levels if metric.name in (levels[0].name, lead, "turns.mean", "matched")
            ]
        return study.finish(
            facts,
            pd.DataFrame(rows, columns=[*(leading | {"setup": ""}), "metric", *ESTIMATE]),
            [*findings(by, setups), *never_finished(experiment, played)],
            {"effects": effects(setups), "summary": summary(by, setups, shown)},
            assumptions=list(method(by, setups, bool(played["choices"].any()))),
        )
