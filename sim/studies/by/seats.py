"""`run --by` with a split of each seat: how a seat fares with each value that the set-up may give it."""

from collections.abc import Iterator, Sequence

import pandas as pd

from sim.engine.experiment import Experiment
from sim.observers.seat_setups import SeatSetupCounts
from sim.results import wording
from sim.results.estimate import ESTIMATE, Estimate
from sim.results.finding import Evidence, Finding
from sim.results.metrics import Metric
from sim.results.result import Result
from sim.runner.job import Job
from sim.runner.total import Total
from sim.stats.intervals import ALPHA
from sim.studies.by.bands import (
    SCORE_EFFECT,
    SEAT_MATCHED,
    SEAT_SCORE,
    SEAT_SHARE,
    SEAT_WINS,
    WIN_EFFECT,
    Band,
    bands_of,
    usual_by_seat,
)
from sim.studies.by.result import ByFacts, SetupRecord
from sim.studies.by.setups import LARGE_SHARE
from sim.studies.by.text import chosen_by_players
from sim.studies.shared import tables
from sim.studies.shared.conditions import for_a_folder, read_condition
from sim.studies.shared.planning import Planner
from sim.studies.shared.study import Study
from sim.studies.shared.text import never_finished, not_judged

EFFECTS = {SEAT_WINS: WIN_EFFECT, SEAT_SCORE: SCORE_EFFECT}
MOST_NAMED = 6


def run_by_seat(planner: Planner, planned: Experiment, by: str, where: str | None) -> Result[ByFacts]:
    game = planner.game
    condition, steps = (None, ()) if where is None else read_condition(where, planned)
    levels = [SEAT_WINS, *[SEAT_SCORE] * game.has("score"), *[SEAT_MATCHED] * bool(steps)]
    stake, repeats = (
        SEAT_SCORE if game.for_score else SEAT_WINS,
        planned.seatings if planned.same_deals else 1,
    )
    metrics = [SEAT_SHARE, *levels, *(EFFECTS[level] for level in levels if level in EFFECTS)]

    def estimates_of(band: Band) -> dict[str, Estimate]:
        own = {SEAT_SHARE.name: band.share(), **{level.name: band.level(level) for level in levels}}
        return own | {EFFECTS[level].name: band.effect(level) for level in levels if level in EFFECTS}

    def every_estimate(job: Job, played: Total) -> Iterator[tuple[str, Estimate]]:
        for band in bands_of(played.summed, repeats) if study.precision else ():
            yield from estimates_of(band).items()

    flags = {"--by": by, "--where": condition and for_a_folder(condition)}
    with Study(
        "by", planner, [planned], flags, {"--where": condition},
        metrics=metrics, aims=[stake.name], words=["run", game.reference],
    ) as study:  # fmt: skip
        experiment = study.seeded(planned)
        played = study.play_one(Job.summing(SeatSetupCounts(experiment, by, steps)), every_estimate).summed
        bands = bands_of(played, repeats)
        if not any(band.is_number for band in bands):
            bands.sort(key=lambda band: -band.level(stake).value)
        alpha = ALPHA / max(1, len(bands))
        verdicts, estimates = [band.verdict(stake, alpha) for band in bands], list(map(estimates_of, bands))
        records = [
            SetupRecord(band.name, band.seats, verdict) for band, verdict in zip(bands, verdicts, strict=True)
        ]
        facts = ByFacts(
            **vars(study.facts(experiment, played.games)),
            by=by,
            where=condition,
            setups=records,
            of_each_seat=True,
        )
        leading = tables.leading(facts, experiment.changed) | {"by": by, "setup": ""}
        rows = [
            row
            for band, own in zip(bands, estimates, strict=True)
            for row in tables.tidy(leading | {"setup": band.name}, own, study.chosen)
        ]
        usual = float(usual_by_seat(played, stake).mean())
        drawn = [
            (band.name, verdict, usual, stake.name, *band.level(stake, alpha))
            for band, verdict in zip(bands, verdicts, strict=True)
        ]
        shown = [study.metrics[name] for name in study.chosen if study.settings.metrics]
        return study.finish(
            facts,
            pd.DataFrame(rows, columns=[*leading, "metric", *ESTIMATE]),
            [*_findings(by, bands, stake, alpha), *never_finished(experiment, played)],
            {
                "levels": pd.DataFrame(drawn, columns=["setup", "verdict", "usual", "metric", *ESTIMATE]),
                "summary": _summary(by, records, estimates, shown or [SEAT_SHARE, *levels, EFFECTS[stake]]),
            },
            assumptions=list(_method(by, bands, stake, bool(played["choices"].any()))),
        )


def _summary(
    by: str, records: Sequence[SetupRecord], estimates: Sequence[dict[str, Estimate]], shown: Sequence[Metric]
) -> pd.DataFrame:
    lines = [
        {
            f"a seat's {by}": record.setup,
            **{one.name: wording.figure(own[one.name], one.unit, one.kind == "effect") for one in shown},
            "verdict": record.verdict,
        }
        for record, own in zip(records, estimates, strict=True)
    ]
    return tables.shortened(lines, f"a seat's {by}")


def _findings(by: str, bands: Sequence[Band], stake: Metric, alpha: float) -> Iterator[Finding]:
    varied = [band for band in bands if not band.is_everywhere and band.effect(stake, alpha).margin >= 0]
    if not varied:
        names = wording.some([band.name for band in bands], MOST_NAMED) or "nothing"
        is_fixed = all(band.is_everywhere for band in bands)
        text = f"The set-up gave every seat the same {by}: {names}."
        yield not_judged(text if is_fixed else f"There are too few games to judge {by}.", "fairness")
        return
    effects = {band: band.effect(stake, alpha) for band in varied}
    best, worst = (
        max(varied, key=lambda band: effects[band].low),
        min(varied, key=lambda band: effects[band].high),
    )
    told = "; ".join(_fares(by, band, stake, alpha, band is best) for band in dict.fromkeys([best, worst]))
    large = LARGE_SHARE * (stake is SEAT_WINS)
    verdicts = {band: band.verdict(stake, alpha) for band in varied}
    odd = [band for band in varied if verdicts[band] == "stands out"]
    unsure = [band for band in varied if verdicts[band] == "unsure"]
    decisive = max(odd or unsure or varied, key=lambda band: abs(effects[band].value))
    evidence = Evidence(EFFECTS[stake].name, effects[decisive], (-large, large), is_quoted=False)
    if odd:
        finding = Finding(f"A seat's {by} matters: {told}.", "warning", "fairness")
    elif not unsure:
        within = wording.threshold(large)
        finding = Finding(f"A seat's {by} moves its wins by under {within}: {told}.", "fine", "fairness")
    elif any(effect.excludes_zero for effect in effects.values()):
        finding = Finding(f"A seat's {by} has an effect, but it may be slight: {told}.", "unsure", "fairness")
    else:
        finding = Finding(
            f"Too few games to say whether a seat's {by} matters: {told}.", "unsure", "fairness"
        )
    yield finding.tested(evidence, subject=decisive.name)


def _fares(by: str, band: Band, stake: Metric, alpha: float, is_first: bool) -> str:
    level = wording.figure(band.level(stake, alpha), stake.unit)
    fares = f"wins {level}" if stake is SEAT_WINS else f"averages a score of {level}"
    return f"with {band.name} it {fares}" + " of games" * (is_first and stake is SEAT_WINS)


def _method(by: str, bands: Sequence[Band], stake: Metric, players_chose: bool) -> Iterator[str]:
    size = f" by {wording.threshold(LARGE_SHARE)}" if stake is SEAT_WINS else ""
    yield (
        f"A value stands out if a seat that has it surely does better or worse{size} than is usual for that "
        f"place at the table. The verdicts are corrected for {wording.counted(len(bands), 'value')}."
    )
    if any(band.is_number for band in bands):
        yield "Numbers are rounded to three digits. If they are many, each band holds about as many seats."
    if players_chose:
        yield chosen_by_players(by)
