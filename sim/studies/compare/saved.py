"""Comparing two saved runs, from their tallies alone."""

from pathlib import Path

from sim.errors import BadInput
from sim.results.facts import Thresholds
from sim.results.finding import Finding, worst_first
from sim.results.metrics import kinds_of
from sim.results.result import Result
from sim.runner.total import Difference
from sim.stats.recounts import shown_metrics
from sim.stats.sample import Sample
from sim.store import SavedExperiment, SavedResult, load
from sim.studies.compare.result import CompareFacts
from sim.studies.compare.tables import compared, tabulate
from sim.studies.compare.text import method, movements, ranges_method, stuck
from sim.studies.shared import tables
from sim.studies.shared.effects import WINNER_CHANGED, Effect, threshold_flags
from sim.studies.shared.session import Session
from sim.studies.shared.settings import Settings, StudyKeywords, choose_metrics
from sim.text import names
from sim.text.commands import Command, typed

FOR_SAVED_RUNS = ("metrics", "out", "watcher", "threads", "jit")  # The settings that mean no games to play.
PAIRING = {
    "seed": "seed",
    "games": "number of games",
    "players": "number of players",
    "seatings": "seating",
    "fixed_seats": "seating",
    "same_deals": "seating",
    "streams": "random streams",
}


def compare_saved(
    first: str, second: str, thresholds: Thresholds, given: StudyKeywords
) -> Result[CompareFacts]:
    settings = Settings.read(given)
    for name, value in vars(settings).items():
        if name not in FOR_SAVED_RUNS and value not in (getattr(Settings, name), {}):
            flag = {"rules": "set", "strategies": "strategy"}.get(name, name).replace("_", "-")
            raise BadInput(f"--{flag} needs games to play, and saved runs are played already. Leave it out.")
    runs = [_saved_run(first), _saved_run(second)]
    before, after = (run.experiments[0] for run in runs)
    unlike = [word for name, word in PAIRING.items() if getattr(before, name) != getattr(after, name)]
    difference = (
        _kept_difference(before, after) if not unlike and all(run.keeps_games for run in runs) else None
    )
    effect = Effect(_saved_sample(runs[0]), _saved_sample(runs[1]), not unlike, difference)
    metrics = [*effect.metrics.values(), WINNER_CHANGED] if difference else [*effect.metrics.values()]
    chosen = choose_metrics(settings.metrics, (metric.name for metric in metrics), before.game)
    chosen = shown_metrics(chosen, metrics, [*effect.recounted, *settings.metrics])
    facts = compared(runs[0].facts, runs[1].facts, {}, thresholds, not unlike)
    rows, shown = tabulate(effect, tables.leading(facts, before.changed), chosen, settings, thresholds)
    change = f"{Path(second).resolve().name} in place of {Path(first).resolve().name}"
    findings = [*movements(effect, change, thresholds), *stuck(effect, change, after.max_turns)]
    if unlike:
        text = f"The runs are unpaired, because they differ in {names.listed(dict.fromkeys(unlike), 'and')}."
        findings.append(Finding(text, "fine", "pairing"))
    flags = {**threshold_flags(thresholds), "--metric": list(settings.metrics)}
    result = Result.of(
        "compare",
        facts,
        rows,
        Command.simulate("compare", first, second, *typed(flags)),
        findings=worst_first(findings),
        assumptions=[
            *dict.fromkeys(runs[0].assumptions + runs[1].assumptions),
            ranges_method(effect),
            method(not unlike),
        ],
        tables=shown | {"meanings": tables.meanings(metrics), "glossary": runs[0].tables["glossary"]},
        partial=any(run.partial for run in runs),
        metric_kinds=kinds_of(metrics),
    )
    identity = {"runs": [before.id, after.id]}
    with Session("compare", before.game, identity, Settings(seed=before.seed, out=settings.out)) as session:
        return session.finish(result)


def _saved_run(folder: str) -> SavedResult:
    saved = load(folder)
    if saved.verb != "run":
        raise BadInput(
            f"{folder} holds what `simulate {saved.verb}` saved. Give two folders of `simulate run`."
        )
    return saved


def _saved_sample(run: SavedResult) -> Sample:
    (saved,) = run.experiments
    kinds = () if saved.fixed_seats else run.facts.kinds or saved.strategies
    repeats = saved.seatings if saved.same_deals else 1
    return Sample(saved.tally, kinds, repeats, run.facts.cooperative)


def _kept_difference(before: SavedExperiment, after: SavedExperiment) -> Difference:
    old, new = before.kept_games(), after.kept_games()
    result = [column for column in old.columns if column == "ending" or column.startswith("won.")]
    changed = (old[result].astype(str) != new[result].astype(str)).any(axis=1)
    return Difference(int(changed.sum()), int((changed | (old["turns"] != new["turns"])).sum()), ())
