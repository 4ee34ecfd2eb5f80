"""Training a player, and playing it beside the game's strategies and a less trained self."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd

from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.errors import BadInput
from sim.learning.evaluation import METRICS, Showing, is_contested, meeting
from sim.learning.lineups import with_lineup
from sim.learning.mentors import is_from_a_file, named_mentor
from sim.learning.notes import take_notes
from sim.learning.policy import LEAST_EFFORT
from sim.learning.preparing import all_with_learning
from sim.results.estimate import ESTIMATE, Estimate
from sim.results.result import Result
from sim.runner.job import Job
from sim.runner.total import Total
from sim.studies.learn import tables
from sim.studies.learn.departures import departures_of
from sim.studies.learn.habits import habits_of
from sim.studies.learn.result import LearnFacts
from sim.studies.learn.strength import LESSER, RivalMeeting, Strength
from sim.studies.learn.text import findings, method
from sim.studies.shared.examples import Example
from sim.studies.shared.learners import (
    PLAYER_FILE,
    games_of_a_meeting,
    learner_settings,
    learner_with,
    refuse_unused,
    rivals_of,
)
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.settings import DEFAULT_GAME, StudyKeywords
from sim.studies.shared.study import Study
from sim.text.values import Value

TESTING = 0.03  # A meeting plays this share of the games of a usual training.


def learn(
    game: AnyGame = DEFAULT_GAME,
    *,
    output: str | Path | None = None,
    against: str | None = None,
    builds_on: str | None = None,
    effort: float | str | None = None,
    training_seed: int | str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[LearnFacts]:
    """Train the player that `learned` gives, say how strong it is and how it plays, and save it in `output`.

    With `against`, it learns the best reply to that strategy. `builds_on` is the strategy to start from, or
    "nothing". The settings are those of `run`: `strategies` are met beside the game's own, `games` is for
    each, and `seed` is for those games and not the training.
    """
    planner = Planner(game, settings)
    refuse_unused("learn", planner)
    if output is not None:
        PLAYER_FILE.check(output)
    own = learner_settings(effort, training_seed)
    if against is not None:
        own["against"] = str(planner.player(against)).replace(",", ";")
    if builds_on is not None:
        own["from"] = builds_on.replace(",", ";")
        if output is not None and is_from_a_file(builds_on):
            raise BadInput(
                f"a saved player is only data, so it cannot run {builds_on}. "
                "Move that strategy into the game's own file, or leave out --output."
            )
    learner, lesser = learner_with(planner, own), learner_with(planner, own | {"effort": _lesser(own)})
    table = planner.plan(strategies=[str(learner)])
    target = None if against is None else planner.player(against)
    rivals = rivals_of(planner, target, named_mentor(table, learner))
    flags = {
        "-s": [str(planner.player(text)) for text in planner.settings.strategies],
        "--against": target and str(target),
        "--from": builds_on,
        "--effort": own.get("effort"),
        "--training-seed": own.get("seed"),
    }
    experiments = [table, *(with_lineup(table, rival) for rival in rivals)]
    with Study(
        "learn", planner, experiments, flags, metrics=METRICS, aims=[one.name for one in METRICS]
    ) as study:
        table = _trained(study, table)
        learner, learnt = table.lineup[0], table.lineup[0].learnt
        if output is not None:
            PLAYER_FILE.replace(output, learnt.to_bytes())
            study.session.watcher.note(f"Wrote {output}")
        lesser = _trained(study, with_lineup(table, lesser)).lineup[0]
        pairs = [*((learner, rival) for rival in rivals), (lesser, target) if target else (learner, lesser)]
        jobs = [study.job(*meeting(table, *pair)) for pair in pairs]
        games = games_of_a_meeting(study, learnt, jobs, TESTING)
        strength = Strength(table, list(_meet(study, learnt.metric, pairs, jobs, games)), lesser, target)
        # The target may be a learned player too, so this table needs its own training.
        shown = _trained(study, with_lineup(table, learner, target)) if target else table
        notes = take_notes(shown)
        habits, departures = habits_of(notes), departures_of(notes, learnt.mentor)
        facts = study.facts(table, max(met.games for met in strength.meetings))
        facts.strategies = [str(learner), *map(str, rivals)]
        return study.finish(
            LearnFacts(
                **vars(facts), effort=learnt.effort, training_seed=learnt.seed, against=learnt.against,
                decisions=learnt.decisions, stake=learnt.metric, contested=is_contested(table),
                builds_on=learnt.mentor, curve=tables.curve(learnt), habits=tables.habits(habits),
                departures=tables.departures(departures),
            ),
            pd.DataFrame(tables.rows(strength), columns=["strategy", "opponent", "metric", *ESTIMATE]),
            findings(strength, habits, departures),
            tables.tables_of(strength, habits),
            assumptions=method(strength),
            examples=[Example(shown, 0, "A game of the learned player")],
            games=games,
        )  # fmt: skip


def _trained(study: Study, table: Experiment) -> Experiment:
    """Train first, so that the study adds no warning of a weak learner: `learn` measures that itself."""
    return study.seeded(all_with_learning([table], study.session.resources)[0])


def _lesser(own: dict[str, Value]) -> float:
    return max(LEAST_EFFORT, float(own.get("effort", 1.0)) * LESSER)


def _meet(
    study: Study, metric: str, pairs: Sequence[tuple[Player, Player]], jobs: Sequence[Job], games: int
) -> Iterator[RivalMeeting]:
    def estimates(job: Job, played: Total) -> Iterator[tuple[str, Estimate]]:
        showing = Showing.of(metric, job.experiments, played.tallies)
        yield metric, showing.told(showing.own)

    played = study.play(jobs, estimates, games)
    if study.session.interrupted:
        raise KeyboardInterrupt
    for (one, other), job, total in zip(pairs, jobs, played, strict=True):
        assert total
        yield RivalMeeting(one, other, job, total, Showing.of(metric, job.experiments, total.tallies))
