"""Playing many games of one experiment."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.results.metrics import UNFINISHED
from sim.results.result import Result
from sim.results.studies import RunFacts, Timed
from sim.results.tally import TIMED_GAMES, TIMED_TURNS
from sim.stats.sample import Sample
from sim.studies.by.study import run_by
from sim.studies.run.findings import findings_of
from sim.studies.run.tables import charts, summaries
from sim.studies.shared import tables
from sim.studies.shared.examples import Example, typical
from sim.studies.shared.planning import AnyGame
from sim.studies.shared.settings import DEFAULT_GAME
from sim.studies.shared.study import Study, estimates_of, sample_of
from sim.studies.where.study import run_where

UNCOMMON = 0.5  # The share of games up to which an ending or an event gets examples.
TITLES = {"end.win": "A won game", "end.draw": "A drawn game", "end.loss": "A game lost by all"}
TITLES |= {"end.deadlock": "A deadlocked game", "end.timeout": "A timed-out game"}


def run(
    game: AnyGame = DEFAULT_GAME, *, by: str | None = None, where: str | None = None, **settings: Any
) -> Result[Any]:
    """Play many games of `game`: a built-in name, a path or a module.

    `by` splits them by something that the set-up decided, and `where` keeps those that meet a condition.
    The settings, here and in every study, are the command line's flags: `games`, `players`, `strategies`
    (a list), `rules` (a dict, for --set), `seed`, `fixed_seats`, `precision`, `max_turns`, `metrics`,
    `threads`, `scheduler`, `out`, `keep_games` and `jit`.
    """
    if by is not None:
        return run_by(game, by, where, settings)
    if where is not None:
        return run_where(game, where, settings)
    study = Study("run", game, settings)
    planned = study.planner.plan()
    with study.open([planned]):
        experiment = study.seeded(planned)
        (played,) = study.play([study.job(experiment)], estimates_of)
        assert played
        sample = sample_of(experiment, played.tallies[0])
        found = sample.estimates()
        shown = charts(experiment, sample, found)
        facts = RunFacts(
            **vars(study.facts(experiment, sample.games)),
            examples=_example_indices(sample),
            kinds=[experiment.lineup.index(player) + 1 for player in experiment.lineup],
            timed=Timed(min(sample.games, TIMED_GAMES), TIMED_TURNS),
            matchups=shown["matchups"].to_dict("records") if experiment.game.roles else None,
        )
        if study.settings.metrics:
            shown["summary"] = tables.summary((sample.metrics[name] for name in study.chosen), found)
        else:
            shown |= summaries(experiment, sample, found)
        so_far = study.recipe.command(experiment.seed, sample.games, precision=None)
        return study.finish(
            facts,
            pd.DataFrame(tables.tidy(tables.leading(facts, experiment.changed), found, study.chosen)),
            findings_of(experiment, sample),
            shown,
            examples=list(_examples(experiment, sample, found)),
            command=so_far if study.session.interrupted else None,
        )


def _example_indices(sample: Sample) -> dict[str, list[int]]:
    found = {}
    for name, metric in sample.metrics.items():
        if metric.kind in ("ending", "event games"):
            indices = sample.tally.examples.get(metric.of or name)
            if indices and (name in UNFINISHED or sample.totals[metric.top] <= UNCOMMON * sample.games):
                found[name] = list(indices)
    return found | {"turns.max": [sample.tally.longest[1]]}


def _examples(experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Example]:
    yield typical(experiment, "A typical game", found["turns.median"].value, sample.games)
    if sample.games > 1:
        yield Example(experiment, sample.tally.longest[1], "The longest game")
        indices = _example_indices(sample)
        for ending, title in TITLES.items():
            if ending in indices:
                yield Example(experiment, indices[ending][0], title)
