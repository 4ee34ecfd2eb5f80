"""Playing candidates at every number of players: in the search, and then on fresh seeds."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from sim.engine.experiment import Experiment
from sim.engine.rules import card_names, names_by_value
from sim.errors import BadRules, GameError
from sim.observers.cards import CardCounts
from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.runner.job import BanPatterns, Job
from sim.runner.total import Failure, Total
from sim.stats.intervals import ALPHA
from sim.stats.recounts import with_recounts
from sim.studies.balance.goals import Goals, Readings
from sim.studies.balance.race import SEARCH_ALPHA
from sim.studies.components.acquisition import Acquisition, acquisitions
from sim.studies.components.worth import DRAWN, PLAYED, USED, WORTH, CardEstimates, measurable, rows_as_read
from sim.studies.moves.losses import LOSS, SCORE_LOSS, jobs_for, losses_in, stakes_of
from sim.studies.shared.learners import learner_with
from sim.studies.shared.planning import Changes
from sim.studies.shared.plans import RoundRobin, seated_plans
from sim.studies.shared.study import Study, sample_of
from sim.system.watcher import Watcher
from sim.text import names
from sim.text.commands import ReplayableError

OWNED = {WORTH: "worth", DRAWN: "draws per game", PLAYED: "plays per game", USED: "plays per draw"}
OWNED |= {LOSS: "loss if banned", SCORE_LOSS: "loss of score if banned"}
VIABLE_PLANS = Metric("plans.viable", "Viable plans", "number", "other", "the number of viable plans")


@dataclass(frozen=True)
class CardMetric:
    """What `components` measures of one card, under a name such as `cards.Dragon.worth`."""

    table: str
    row: int
    measure: Metric
    metric: Metric
    taking: Acquisition | None = None  # If it is measured by a ban.


def card_metrics(experiment: Experiment, asked: Collection[str], watcher: Watcher) -> dict[str, CardMetric]:
    cards, meant = {}, [names.fold(pattern.partition(".")[0]) for pattern in asked]
    tables = [
        table for table in experiment.tables if any(fnmatchcase(names.fold(table), start) for start in meant)
    ]
    taken = acquisitions(experiment, tables, watcher)
    for table in experiment.tables:
        losses = stakes_of(experiment.game) if table in taken else []
        measures = [*measurable(experiment, table), *losses]
        option, rows = experiment.game.options[table], rows_as_read(experiment, table)
        labels = card_names(option, rows)
        # A card is also known by its values, but a pattern must not find it twice.
        for row, label in enumerate(names_by_value(option, rows)):
            if any(names.fold(pattern).startswith(names.fold(f"{table}.{label}.")) for pattern in asked):
                labels[row] = label
        for row, label in enumerate(labels):
            for measure in measures:
                name, words = f"{table}.{label}.{measure.name}", f"{label}'s {OWNED[measure]}"
                metric = Metric(name, words, measure.unit, measure.kind, words, of=label)
                cards[name] = CardMetric(
                    table, row, measure, metric, taken[table] if measure in losses else None
                )
    return cards


class Trials:
    def __init__(self, study: Study, goals: Goals, cards: Mapping[str, CardMetric]) -> None:
        self.study, self.goals, self._cards = study, goals, cards
        self._planned: dict[tuple[object, ...], dict[int, Experiment] | str] = {}
        self._games: dict[str, int] = {}  # So far, by job.
        self._round_robins: dict[str, RoundRobin] = {}  # By job.

    @property
    def games(self) -> int:
        """The games that have been played, or are being played now."""
        return sum(self._games.values())

    def plan(self, changes: Changes) -> dict[int, Experiment] | str:
        """An experiment for each number of players, or why the rules forbid one of them."""
        key = tuple(changes.items())
        if key not in self._planned:
            try:
                counts = self.goals.counts
                self._planned[key] = {
                    count: self.study.planner.plan({"players": count, **changes}) for count in counts
                }
            except BadRules as error:
                self._planned[key] = str(error)
        return self._planned[key]

    def experiments(self, changes: Changes, seed: int) -> dict[int, Experiment]:
        planned = self.plan(changes)
        assert not isinstance(planned, str)
        for_bans = any(card.taking for players in planned for card in self._cards_at(players).values())
        return {
            players: self.study.seeded(experiment, seed, for_bans) for players, experiment in planned.items()
        }

    def jobs(self, changes: Changes) -> list[Job]:
        """The jobs that the search needs to judge one candidate."""
        if isinstance(self.plan(changes), str):
            return []
        experiments = self.experiments(changes, self.study.session.seed)
        apart = {*self._cards, VIABLE_PLANS.name}
        counts = dict.fromkeys(players for players, name in self.goals.needed if name not in apart)
        return [*(Job((experiments[players],)) for players in counts), *self.own_jobs(experiments)]

    def play(self, jobs: Sequence[Job], games: int | None) -> dict[str, Total]:
        """Each job's total, by its key. With None, they are played to --games or --precision."""
        study = self.study
        self._games |= {job.key: (games or study.games) * len(job.experiments) for job in jobs}
        played = study.session.play(jobs, games) if games else study.play(jobs, self._aimed_at)
        totals = {job.key: total for job, total in zip(jobs, played, strict=True) if total}
        for job in jobs:
            self._games[job.key] = totals[job.key].games * len(job.experiments) if job.key in totals else 0
        if study.session.interrupted:
            raise KeyboardInterrupt
        return totals

    def measure(self, batch: Sequence[Changes], games: int) -> list[Readings | str]:
        jobs = [self.jobs(changes) for changes in batch]
        totals = self.play([job for own in jobs for job in own], games)
        measured: list[Readings | str] = []
        for changes, own in zip(batch, jobs, strict=True):
            readings = dict(pair for job in own for pair in self.read(job, totals[job.key], SEARCH_ALPHA))
            measured.append(
                {key: readings[key] for key in self.goals.needed} if own else str(self.plan(changes))
            )
        return measured

    def own_jobs(self, experiments: Mapping[int, Experiment]) -> list[Job]:
        """The jobs for the metrics that a plain run does not have."""
        jobs: list[Job] = []
        for players, experiment in experiments.items():
            tables = (card.table for card in self._cards_at(players).values() if not card.taking)
            jobs += [Job.summing(CardCounts(experiment, table)) for table in dict.fromkeys(tables)]
            jobs += jobs_for(self.study, experiment, list(dict.fromkeys(self._bans(experiment).values())))
            if (players, VIABLE_PLANS.name) in self.goals.needed:
                jobs.append(self._job_of_plans(experiment))
        return jobs

    def _job_of_plans(self, table: Experiment) -> Job:
        """The plans are sought afresh under each set of rules, since a change may make new ones viable."""
        first, own = table.lineup[0], {}
        if first.strategy.learns and not first.strategy.file:
            own = {
                name: value for name, value in first.settings.items() if name in ("effort", "seed", "from")
            }
        plans = seated_plans(self.study, table, learner_with(self.study.planner, own))[1]
        round_robin = RoundRobin(table, [plan.player for plan in plans])
        job = Job(tuple(round_robin.experiments))
        self._round_robins[job.key] = round_robin
        return job

    def _cards_at(self, players: int) -> dict[str, CardMetric]:
        needed = (name for count, name in self.goals.needed if count == players)
        return {name: self._cards[name] for name in needed if name in self._cards}

    def _bans(self, experiment: Experiment) -> dict[str, BanPatterns]:
        cards = self._cards_at(experiment.players).items()
        return {name: card.taking.ban(experiment, card.row) for name, card in cards if card.taking}

    def read(self, job: Job, total: Total, alpha: float) -> Iterator[tuple[tuple[int, str], Estimate]]:
        """What the goals need of one job."""
        players = job.experiments[0].players
        wanted = [name for count, name in self.goals.needed if count == players]
        if round_robin := self._round_robins.get(job.key):
            yield (players, VIABLE_PLANS.name), round_robin.metagame(total.tallies, alpha).count_viable
        elif job.bans:
            losses = losses_in(job, total)
            for name, ban in self._bans(job.experiments[0]).items():
                if isinstance(loss := losses.get(ban), Failure):
                    raise (
                        ReplayableError(loss.problem, loss.command)
                        if loss.command
                        else GameError(loss.problem)
                    )
                if loss:
                    yield (players, name), loss.estimate(self._cards[name].measure, alpha)
        elif job.statistics:
            cards, mine = CardEstimates(job, total), self._cards_at(players).items()
            own = {name: card for name, card in mine if card.table == cards.table and not card.taking}
            by_measure = {
                measure: cards.estimates(measure, alpha)
                for measure in {card.measure for card in own.values()}
            }
            yield from (((players, name), by_measure[card.measure][card.row]) for name, card in own.items())
        else:
            for experiment, tally in zip(job.experiments, total.tallies, strict=True):
                estimates = with_recounts(
                    sample_of(experiment, tally), lambda sample: sample.fair_estimates(alpha)
                )
                yield from (((players, name), estimates[name]) for name in wanted if name in estimates)

    def _aimed_at(self, job: Job, total: Total) -> Iterator[tuple[str, Estimate]]:
        return ((name, estimate) for (_, name), estimate in self.read(job, total, ALPHA))


class BudgetWatcher(Watcher):
    """A watcher for a study that plays in many batches: one bar runs through the whole budget."""

    def __init__(self, watcher: Watcher, trials: Trials, budget: int) -> None:
        self._watcher, self._trials, self.budget = watcher, trials, budget

    def compiling(self) -> None:
        self._watcher.compiling()

    def training(self, share: float) -> None:
        self._watcher.training(share)

    def note(self, text: str) -> None:
        self._watcher.note(text)

    def progress(self, done: int, total: int) -> None:
        played = self._trials.games - (total - done)
        self._watcher.progress(played, max(self.budget, self._trials.games))
