"""Playing candidates at every number of players: in the search, and then on fresh seeds."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sim.engine.cards import CardJob, Followed
from sim.engine.experiment import Experiment
from sim.engine.job import Job, Playable, Played
from sim.errors import BadRules
from sim.kit.values import Value
from sim.stats.intervals import ALPHA, Estimate
from sim.stats.metrics import Metric
from sim.stats.sample import Sample
from sim.studies.balance.goals import Goals, Readings
from sim.studies.balance.race import SEARCH_ALPHA, Candidate
from sim.studies.components.worth import Cards, labels_of, measurable
from sim.studies.effects import Effect
from sim.studies.session import Watcher
from sim.studies.study import Study, sample_of

Changes = Mapping[str, Value]


@dataclass(frozen=True)
class CardMetric:
    """What `components` measures of one card, under a name such as `cards.Dragon.worth`."""

    table: str
    row: int
    measure: Metric
    metric: Metric


def card_metrics(experiment: Experiment) -> dict[str, CardMetric]:
    found = {}
    for table in experiment.tables:
        measures = measurable(experiment, table)
        for row, label in enumerate(labels_of(experiment, table)):
            for each in measures:
                name = f"{table}.{label}.{each.name}"
                found[name] = CardMetric(table, row, each, Metric(name, f"{label}: {each.label}", each.unit))
    return found


@dataclass(frozen=True)
class Confirmed:
    """One set of rules on the fresh seeds. The mappings are by the number of players."""

    experiments: Mapping[int, Experiment]
    effects: Mapping[int, Effect]  # Against the rules as they stand.
    estimates: Readings  # Of every metric.
    readings: Readings  # The same, with intervals corrected for the number of candidates confirmed.

    def sample(self, players: int) -> Sample:
        return self.effects[players].after


class Trials:
    def __init__(self, study: Study, goals: Goals, cards: Mapping[str, CardMetric]) -> None:
        self.study, self.goals, self._cards = study, goals, cards
        self._planned: dict[tuple[Any, ...], dict[int, Experiment] | str] = {}
        self._games: dict[str, int] = {}  # So far, by job.
        self.confirming_games = 0

    @property
    def search_games(self) -> int:
        return sum(self._games.values())

    @property
    def fresh_seed(self) -> int:
        """It follows from the study's seed, so that the confirming run repeats too."""
        seed = self.study.session.seed
        step = int.from_bytes(hashlib.sha256(f"confirm {seed}".encode()).digest()[:8]) % (10**9 - 1)
        return (seed + 1 + step) % 10**9

    def plan(self, changes: Changes) -> dict[int, Experiment] | str:
        """An experiment for each number of players, or why the rules forbid one of them."""
        key = tuple(changes.items())
        if key not in self._planned:
            try:
                counts = self.goals.counts
                self._planned[key] = {
                    count: self.study.plan({"players": count, **changes}) for count in counts
                }
            except BadRules as error:
                self._planned[key] = str(error)
        return self._planned[key]

    def experiments(self, changes: Changes, seed: int) -> dict[int, Experiment]:
        planned = self.plan(changes)
        assert not isinstance(planned, str)
        return {players: replace(experiment, seed=seed) for players, experiment in planned.items()}

    def jobs(self, changes: Changes) -> list[Playable]:
        """Those that the search needs to judge one candidate."""
        if isinstance(self.plan(changes), str):
            return []
        experiments = self.experiments(changes, self.study.session.seed)
        counts = dict.fromkeys(players for players, name in self.goals.needed if name not in self._cards)
        return [*(Job((experiments[players],)) for players in counts), *self._card_jobs(experiments)]

    def measure(self, batch: Sequence[Changes], games: int) -> list[Readings | str]:
        session, jobs = self.study.session, [self.jobs(changes) for changes in batch]
        flat = [job for each in jobs for job in each]
        self._games |= {job.key: max(games, self._games.get(job.key, 0)) for job in flat}
        totals = iter(session.play(flat, games) if flat else [])
        if session.interrupted:
            raise KeyboardInterrupt
        measured: list[Readings | str] = []
        for changes, own in zip(batch, jobs, strict=True):
            found = {key: each for job in own for key, each in self._read(job, next(totals), SEARCH_ALPHA)}
            measured.append(
                {key: found[key] for key in self.goals.needed} if own else str(self.plan(changes))
            )
        return measured

    def confirm(self, finalists: Sequence[Candidate]) -> tuple[Confirmed, dict[Candidate, Confirmed]]:
        """The rules as they stand, and each finalist, on the same fresh seeds."""
        changes: list[Changes] = [{}, *(each.changes for each in finalists if each.changes)]
        sides = [self.experiments(each, self.fresh_seed) for each in changes]
        games = {players: Job(tuple(side[players] for side in sides)) for players in self.goals.counts}
        cards = [self._card_jobs(side) for side in sides]
        jobs: list[Playable] = [*games.values(), *(job for each in cards for job in each)]
        self.confirming_games = self.study.games * sum(len(job.experiments) for job in jobs)
        played: list[Any] = self.study.play(jobs, self._aimed_at)
        if self.study.session.interrupted:
            raise KeyboardInterrupt
        totals = {job.key: total for job, total in zip(jobs, played, strict=True)}
        self.confirming_games = sum(totals[job.key].games * len(job.experiments) for job in jobs)

        def confirmed(place: int) -> Confirmed:
            effects = {players: _effect(job, totals[job.key], place) for players, job in games.items()}

            def read(alpha: float) -> Readings:
                found = {
                    (players, name): estimate
                    for players, effect in effects.items()
                    for name, estimate in effect.after.estimates(alpha).items()
                }
                return found | dict(
                    pair for job in cards[place] for pair in self._read(job, totals[job.key], alpha)
                )

            return Confirmed(sides[place], effects, read(ALPHA), read(ALPHA / len(finalists)))

        return confirmed(0), {each: confirmed(changes.index(each.changes)) for each in finalists}

    def _card_jobs(self, experiments: Mapping[int, Experiment]) -> list[CardJob]:
        wanted = (
            (players, self._cards[name].table) for players, name in self.goals.needed if name in self._cards
        )
        return [CardJob(experiments[players], table) for players, table in dict.fromkeys(wanted)]

    def _read(self, job: Playable, total: Any, alpha: float) -> Iterator[tuple[tuple[int, str], Estimate]]:
        """What the goals need of one job."""
        players = job.experiments[0].players
        wanted = [name for count, name in self.goals.needed if count == players]
        if isinstance(job, CardJob) and isinstance(total, Followed):
            own = {
                name: card for name in wanted if (card := self._cards.get(name)) and card.table == job.table
            }
            cards = Cards(job, total)
            found = {
                measure: cards.estimates(measure, alpha)
                for measure in {each.measure for each in own.values()}
            }
            yield from (((players, name), found[each.measure][each.row]) for name, each in own.items())
        else:
            for experiment, tally in zip(job.experiments, total.tallies, strict=True):
                estimates = sample_of(experiment, tally).estimates(alpha)
                yield from (((players, name), estimates[name]) for name in wanted if name in estimates)

    def _aimed_at(self, job: Playable, total: Any) -> Iterator[tuple[str, Estimate]]:
        return ((name, estimate) for (_, name), estimate in self._read(job, total, ALPHA))


def _effect(job: Job, played: Played, place: int) -> Effect:
    before, after = (sample_of(job.experiments[each], played.tallies[each]) for each in (0, place))
    return Effect(before, after, True, played.differences[place - 1] if place else None)


class Budgeted:
    """A watcher for a study that plays in many batches: one bar runs through the whole budget."""

    def __init__(self, watcher: Watcher, trials: Trials, budget: int) -> None:
        self._watcher, self._trials, self._budget = watcher, trials, budget

    def compiling(self) -> None:
        self._watcher.compiling()

    def note(self, text: str) -> None:
        self._watcher.note(text)

    def progress(self, done: int, total: int) -> None:
        search, confirming = self._trials.search_games, self._trials.confirming_games
        if confirming:  # What is left of the search's budget will not be spent.
            self._watcher.progress(search + confirming * done // total, search + confirming)
        else:
            self._watcher.progress(search - (total - done), self._budget)
