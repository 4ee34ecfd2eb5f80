"""Choosing the candidates: the simplest first, then Optuna's, then the neighbours of the best."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations, filterfalse, islice
from typing import Any

from more_itertools import interleave_longest, unique_everseen

from sim.studies.balance.race import ENOUGH, Candidate, Race
from sim.studies.balance.space import Knob, Point

BATCH = 16
SIMPLEST, NEIGHBOURS = 5 / 16, 5 / 16  # Their shares of --trials, in a space too large to try whole.
PATIENCE = 4  # Points looked at for each trial. Forbidden ones and repeats use up no trial, but must end.
MISSED, FORBIDDEN = 1e3, 1e4  # Scores beyond that of any candidate which is on target.


def search(race: Race, seed: int) -> str:
    """Run the race, and give the name of the method that it took."""
    whole = race.space.size <= race.trials
    method = "grid" if whole else "simplest first"
    if whole or not race.goals.objective:
        _simplest(race, 0 if whole else int(race.trials * (1 - SIMPLEST)))
    if not whole:
        race.settle(1 / 4)
        if not race.sure():  # If one were, nothing simpler would be left untried.
            method = "optuna"
            if not race.goals.objective:
                _few_changes(race)
            _optuna(race, seed, int(race.trials * NEIGHBOURS))
            race.settle(1 / 3)
            _neighbours(race)
    race.settle(1 / 2)
    race.settle(1)
    if all(candidate.miss > 0 for candidate in race.candidates.values()):
        race.refine_misses()
    return method


def _simplest(race: Race, spare: int) -> None:
    points = islice(race.space.simplest_first(), PATIENCE * race.trials)
    while batch := list(islice(points, min(BATCH, race.places[0] - spare))):
        race.enter(batch)
        sure = [] if race.goals.objective else race.sure()
        if len(sure) >= ENOUGH or (sure and not sure[0].changes):
            break


def _few_changes(race: Race) -> None:
    """Optuna tends to change everything at once. So try each knob alone, and the most helpful together."""
    race.enter(islice(filterfalse(race.knows, race.space.far_singles()), race.trials // 16))
    singles = (candidate for candidate in race.ranked() if len(candidate.changes) == 1)
    helpful = list(islice(unique_everseen(singles, key=lambda candidate: tuple(candidate.changes)), 4))
    groups = (group for size in (2, 3, 4) for group in combinations(helpful, size))
    joined = (race.space.joined([candidate.point for candidate in group]) for group in groups)
    race.enter(islice(filterfalse(race.knows, joined), race.trials // 16))


def _neighbours(race: Race) -> None:
    """Look round the best, and round the nearest misses that have fewer changes than it has."""
    while race.places[0] and race.candidates:
        leader, *others = race.ranked()
        simplify = leader.promising and not race.goals.objective
        fewer = (
            candidate for candidate in others if simplify and 0 < len(candidate.changes) < len(leader.changes)
        )
        centres = [leader, *unique_everseen(fewer, key=lambda candidate: len(candidate.changes))]
        near = interleave_longest(
            *(_untried(race, centre, leader if simplify else None) for centre in centres)
        )
        if not (batch := list(islice(unique_everseen(near), BATCH // 2))):
            break
        race.enter(batch)
        if not race.goals.objective:
            race.settle(1 / 8)


def _untried(race: Race, centre: Candidate, to_beat: Candidate | None) -> Iterator[Point]:
    for point in race.space.around(centre.point):
        if not (race.knows(point) or (to_beat and race.space.cost(point) > to_beat.cost)):
            yield point


def _optuna(race: Race, seed: int, spare: int) -> None:
    with _quiet_optuna() as optuna:
        sampler = optuna.samplers.TPESampler(
            seed=seed % 2**32, multivariate=True, constant_liar=True, n_startup_trials=0
        )
        study = optuna.create_study(sampler=sampler)
        chance = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed % 2**32))
        knobs = race.space.knobs
        ranges = {str(axis): _distribution(optuna, knob) for axis, knob in enumerate(knobs)}

        def tell(point: Point) -> None:
            params = dict(zip(ranges, point, strict=True))
            study.add_trial(
                optuna.create_trial(params=params, distributions=ranges, value=_score(race, point))
            )

        for point in race.candidates:
            tell(point)
        for number in range(math.ceil(PATIENCE * race.trials / BATCH)):
            if race.places[0] <= spare:
                break
            # So far it has seen only what lies near the current rules, so its first batches are blind.
            source = chance if number < max(1, race.trials // (16 * BATCH)) else study
            trials = [source.ask(ranges) for _ in range(min(BATCH, race.places[0] - spare))]
            points = [tuple(trial.params[name] for name in ranges) for trial in trials]
            race.enter(points)
            for trial, point in zip(trials, points, strict=True):
                if source is study:
                    study.tell(trial, _score(race, point))
                else:
                    tell(point)


def _distribution(optuna: Any, knob: Knob) -> Any:
    if knob.span:
        return optuna.distributions.IntDistribution(0, len(knob.values) - 1)
    return optuna.distributions.CategoricalDistribution(range(len(knob.values)))


def _score(race: Race, point: Point) -> float:
    """Optuna's sampler heeds only the order of scores, so these need only follow `Candidate.merit`."""
    if not (candidate := race.candidates.get(point)):
        return FORBIDDEN
    if not candidate.promising:
        return MISSED + min(math.asinh(candidate.miss), MISSED)
    changes, distance, _ = candidate.cost
    return math.asinh(candidate.loss.value if race.goals.objective else changes + distance / (1 + distance))


@contextmanager
def _quiet_optuna() -> Iterator[Any]:
    import optuna

    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield optuna
    finally:
        optuna.logging.set_verbosity(level)
