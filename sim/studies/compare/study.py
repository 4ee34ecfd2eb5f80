"""Comparing by playing both sides: a change of options, or two drafts of a game."""

import os
from pathlib import Path
from typing import Unpack

from sim.engine.experiment import Experiment
from sim.errors import BadInput
from sim.loading.game import game_names, load_game
from sim.results.result import Result
from sim.results.wording import changes_text
from sim.runner.total import Total
from sim.stats.recounts import with_twins
from sim.studies.compare.result import CompareFacts
from sim.studies.compare.saved import compare_saved
from sim.studies.compare.tables import compared, tabulate
from sim.studies.compare.text import method, movements, parting, ranges_method, stuck
from sim.studies.shared import tables
from sim.studies.shared.effects import WINNER_CHANGED, Effect, read_thresholds, threshold_flags
from sim.studies.shared.examples import Beside, Example, both_ways, example_game, unfinished_games
from sim.studies.shared.planning import AnyGame, Planner, all_metrics
from sim.studies.shared.result import RunFacts
from sim.studies.shared.settings import DEFAULT_GAME, Pairs, StudyKeywords, read_pairs
from sim.studies.shared.study import Study, sample_of
from sim.studies.shared.vary import settled


def compare(
    game: AnyGame = DEFAULT_GAME,
    other: AnyGame | None = None,
    *,
    changes: Pairs = None,
    threshold: float | str | None = None,
    length_threshold: float | str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[CompareFacts]:
    """Each metric after a change, less before. The settings are those of `run`.

    `changes` is --with: a dict of options, rulings, `players` or `playerK.PARAMETER`. Or give two drafts of
    a game, or two folders that `run` saved, as `game` and `other`.
    """
    thresholds = read_thresholds(threshold, length_threshold)
    if other is not None and (_is_folder(game) or _is_folder(other)):
        if changes:
            raise BadInput("--with needs games to play, and saved runs are played already. Leave it out.")
        return compare_saved(str(game), str(other), thresholds, settings)
    if other is None and not changes:
        raise BadInput(
            "there is nothing to compare. Add --with NAME=VALUE, or give two drafts or two saved runs."
        )
    planner = Planner(game, settings, tracks=True)
    before = planner.plan()
    draft = planner.game if other is None else planner.started(load_game(other))
    wanted = read_pairs(changes, "--with", draft)
    after = planner.plan({"players": before.players, **wanted}, game=draft)
    wanted = settled(after, wanted)
    drafts = [] if other is None else [draft.reference]
    paired = before.players == after.players
    shared = {metric.name for metric in all_metrics([after])}
    metrics = with_twins(metric for metric in all_metrics([before]) if metric.name in shared)
    with Study(
        "compare",
        planner,
        [before, after],
        {"--with": wanted},
        threshold_flags(thresholds),
        metrics=[*metrics, WINNER_CHANGED] if paired else metrics,
        words=["compare", planner.game.reference, *drafts],
    ) as study:
        before, after = study.seeded(before), study.seeded(after)
        effect = _play(study, before, after, paired)
        study.leave_out_twins(effect.recounted)
        change = ", ".join(filter(None, [*drafts, changes_text(wanted)]))
        old, new = study.facts(before, effect.before.games), study.facts(after, effect.after.games)
        facts = compared(RunFacts(**vars(old)), RunFacts(**vars(new)), wanted, thresholds, paired)
        findings = [*movements(effect, change, thresholds), *stuck(effect, change, after.max_turns, after)]
        examples: list[Example] = []
        if effect.difference and effect.difference.examples:
            index = effect.difference.examples[0]
            title, cited = "Before and after the change", example_game(before, index, wanted)
            examples = [both_ways(before, after, wanted, index, title)]
            if other is not None:
                cited = example_game(after, index)
                beside = Beside(after, (before.game.name, change), cited.command)
                examples = [Example(before, index, title, beside=beside)]
            findings.append(parting(effect, cited))
        examples += unfinished_games([(after, effect.after.tally, change)], findings)
        rows, shown = tabulate(
            effect, tables.leading(facts, before.changed), study.chosen, study.settings, thresholds
        )
        return study.finish(
            facts,
            rows,
            findings,
            shown,
            assumptions=[ranges_method(effect), method(paired)],
            examples=examples,
        )


def _is_folder(given: object) -> bool:
    if not (isinstance(given, str | Path) and os.path.isdir(os.path.expanduser(given))):
        return False
    return str(given) not in game_names() or Path(given, "run.json").exists()


def _play(study: Study, before: Experiment, after: Experiment, paired: bool) -> Effect:
    job = study.job(before, after)

    def effect_of(played: Total) -> Effect:
        first, second = map(sample_of, job.experiments, played.tallies)
        return Effect(first, second, paired, played.differences[0] if paired else None)

    return effect_of(study.play_one(job, lambda _, played: effect_of(played).changes().items()))
