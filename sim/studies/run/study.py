"""Playing many games of one experiment."""

from collections.abc import Iterator
from typing import Any, Unpack, overload

import pandas as pd

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimates
from sim.results.metrics import UNFINISHED
from sim.results.result import Result
from sim.results.tally import TIMED_GAMES, TIMED_TURNS
from sim.stats.sample import Sample
from sim.studies.by.study import run_by
from sim.studies.run.fairness import contests_of
from sim.studies.run.tables import charts, matchups, summaries
from sim.studies.run.text import findings_of, judgements_of
from sim.studies.shared import tables
from sim.studies.shared.examples import Example, typical
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.result import RunFacts, Timed
from sim.studies.shared.settings import DEFAULT_GAME, StudyKeywords
from sim.studies.shared.study import Study, estimates_of, sample_of
from sim.studies.where.study import run_where

AS_DEALT = "A role's wins are those of the seats that were dealt it."
UNCOMMON = 0.5  # The share of games up to which an ending or an event gets examples.
TITLES = {"end.win": "A won game", "end.draw": "A drawn game", "end.loss": "A game lost by all"}
TITLES |= {"end.deadlock": "A deadlocked game", "end.timeout": "A timed-out game"}


@overload
def run(
    game: AnyGame = ..., *, by: None = None, where: None = None, **settings: Unpack[StudyKeywords]
) -> Result[RunFacts]: ...
@overload
def run(
    game: AnyGame = ..., *, by: str | None = None, where: str | None = None, **settings: Unpack[StudyKeywords]
) -> Result[Any]: ...
def run(
    game: AnyGame = DEFAULT_GAME,
    *,
    by: str | None = None,
    where: str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[Any]:
    """Play many games, and say whether they are fair, how long they last and how they end.

    >>> sim.run("pig", games=1e6, strategies=["hold", "random"], rules={"goal": 50}, seed=7).metrics

    Args:
        game: The name of a built-in game, the path of a game's file, or its module.
        by: Split the games by something that the set-up decided.
        where: Report on the games that meet a condition, such as `"stall >= 2 and turns > 30"`.

    Every study takes these settings, which are named after the command line's flags:
        games: How many to play. The default is 100,000, or fewer with players that search.
        players: How many sit at the table. The default is the game's usual number.
        strategies: One for each player, of which the last fills the other seats.
        rules: Options, rulings and tables by name, as --set gives them.
        seed: The same seed gives the same games. The default is a fresh one.
        fixed_seats: Player K keeps seat K. Otherwise the seatings take turns.
        same_deals: Play each deal in every seating.
        precision: Play until each win rate, or each of `metrics`, is within this. `games` is then the cap.
        max_turns: A longer game is a timeout. The default is 10,000.
        metrics: Report only these, which may be patterns such as `"win.*"`.
        threads: The default is NUMBA_NUM_THREADS, or else every core that this process may use.
        scheduler: The address of a Dask scheduler to play on, or `"local"` to start one.
        out: A folder to save in. The same call again carries on from what is there.
        keep_games: With `out`, also save a row for each game.
        start: Play from a position: a function's `"NAME"` or `"FILE.py:NAME"`, or `"INDEX@TURN"`.
        jit: If false, play as plain Python, in which `print` and a debugger work.

    Raises:
        BadInput: A setting or the game's file is at fault.
        GameError: The game or a strategy failed in play.
    """
    if by is not None:
        return run_by(game, by, where, settings)
    if where is not None:
        return run_where(game, where, settings)
    planner = Planner(game, settings)
    planned = planner.plan()
    with Study("run", planner, [planned]) as study:
        experiment = study.seeded(planned)
        played = study.play_one(study.job(experiment), estimates_of)
        sample = sample_of(experiment, played.tallies[0])
        estimates = sample.estimates()
        shown = charts(experiment, sample, estimates)
        facts = RunFacts(
            **vars(study.facts(experiment, sample.games)),
            examples=_example_indices(sample),
            kinds=[experiment.lineup.index(player) + 1 for player in experiment.lineup],
            timed=Timed(min(sample.games, TIMED_GAMES), TIMED_TURNS),
            matchups=matchups(sample) if experiment.game.roles else None,
        )
        if study.settings.metrics:
            shown["summary"] = tables.summary((sample.metrics[name] for name in study.chosen), estimates)
        else:
            shown |= summaries(experiment, sample, estimates)
        findings = list(findings_of(experiment, sample))
        so_far = study.recipe.command(experiment.seed, sample.games, precision=None)
        return study.finish(
            facts,
            pd.DataFrame(tables.tidy(tables.leading(facts, experiment.changed), estimates, study.chosen)),
            findings,
            shown,
            examples=list(_examples(experiment, sample, estimates)),
            command=so_far if study.session.interrupted else None,
            assumptions=[AS_DEALT] * bool(study.game.roles and not sample.roles_change),
            more_metrics=[
                metric for contest in contests_of(experiment, sample) for metric in contest.metrics
            ],
            judgements=judgements_of(experiment, sample, estimates, findings),
        )


def _example_indices(sample: Sample) -> dict[str, list[int]]:
    examples = {}
    for name, metric in sample.metrics.items():
        if metric.kind in ("ending", "event games"):
            indices = sample.tally.examples.get(metric.of or name)
            if indices and (name in UNFINISHED or sample.totals[metric.top] <= UNCOMMON * sample.games):
                examples[name] = list(indices)
    return examples | {"turns.max": [sample.tally.longest[1]]}


def _examples(experiment: Experiment, sample: Sample, estimates: Estimates) -> Iterator[Example]:
    yield typical(experiment, "A typical game", estimates["turns.median"].value, sample.games)
    if sample.games > 1:
        yield Example(experiment, sample.tally.longest[1], "The longest game")
        indices = _example_indices(sample)
        for ending, title in TITLES.items():
            if ending in indices:
                yield Example(experiment, indices[ending][0], title)
