"""Training a player from start to finish: a survey, some short candidates, and the best of those to the end.

Every choice here is made from counts and from the dice, and none by the clock.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sim.engine.experiment import USUAL_TURNS, Experiment
from sim.engine.player import Player, read_player
from sim.engine.rules import card_names
from sim.kit.dice import mix, stream
from sim.learning.cache import TrainingCache
from sim.learning.evaluation import Evaluator, Showing, with_lineup
from sim.learning.hyperparameters import WORK, LearningTask
from sim.learning.notes import take_notes
from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import MOST_BANS
from sim.learning.survey import Survey
from sim.learning.trainer import ThreadPool, Trainer
from sim.loading.strategy import strategies_of

TRIAL = 0.06  # The share of the training that each candidate has before they meet.
CURVE_POINTS = 8
SELDOM = 0.02  # A move that is made fewer times a game than this would not be missed.
FEWEST_DEALS, MOST_DEALS = 20, 20_000  # An evaluation plays between these numbers of deals.
WRONG_WARNINGS = 0.01  # The chance of saying that it loses to a strategy, when it loses to none.
SAVING_SECONDS = 2.0


@dataclass(frozen=True)
class TrainingRequest:
    """What is to be learnt. The first player of `table` is the learner."""

    table: Experiment
    effort: float
    seed: int
    earlier: TrainedPlayer | None = None  # The player that it starts from, if it is to adapt.
    rules_differ: bool = False  # Whether the rules differ from those that the earlier player learnt.
    with_bans: bool = False  # Whether it is to learn to do without each of the earlier player's moves.

    @property
    def rival(self) -> Player | None:
        learner, last = self.table.lineup[0], self.table.lineup[-1]
        return None if last == learner else last


class Training:
    def __init__(
        self,
        request: TrainingRequest,
        pool: ThreadPool,
        cache: TrainingCache,
        progress: Callable[[float], None],
    ) -> None:
        self.request, self.pool, self.cache, self._progress = request, pool, cache, progress
        table, self.game = request.table, request.table.game
        self._random = read_player(self.game, "random", table.rules)
        self.survey = survey = Survey(with_lineup(replace(table, max_turns=USUAL_TURNS), self._random))
        self.table = replace(table, max_turns=min(USUAL_TURNS, 2 * survey.longest + 20))
        self.task = LearningTask(self.table, survey, is_self_play=not request.rival)
        self.evaluator = Evaluator(replace(self.table, seed=table.seed + 1), self.task.metric, pool)

    def run(self) -> TrainedPlayer:
        self._shares = [0.0, 0.0]
        return self._judged(self._adapted(self.request.earlier) if self.request.earlier else self._afresh())

    def _afresh(self) -> list[TrainedPlayer]:
        """The second candidate imagines its moves, if it can. If not, the two still differ in their luck."""
        trainers = [self._trainer(0, False), self._trainer(1, self.task.can_imagine)]
        best = self._best([self._train(number, trainer, TRIAL) for number, trainer in enumerate(trainers)])
        return self._stages(best, trainers[best])

    def _adapted(self, earlier: TrainedPlayer) -> list[TrainedPlayer]:
        """Old habits may be past mending. If a beginner does better under the new rules, it takes over."""
        imagines = earlier.plan.imagines
        stages = self._stages(0, self._trainer(0, imagines, earlier))
        if not self.request.rules_differ:
            return stages
        trainer = self._trainer(1, imagines)
        showing = self._beside(self._train(1, trainer, TRIAL), self._as_player(stages[-1]), 0.004)
        return self._stages(1, trainer) if showing.edge.estimate(WRONG_WARNINGS).low > 0 else stages

    def _stages(self, number: int, trainer: Trainer) -> list[TrainedPlayer]:
        shares = (TRIAL, *(point / CURVE_POINTS for point in range(1, CURVE_POINTS + 1)))
        return [self._train(number, trainer, share) for share in shares]

    def _trainer(self, number: int, imagines: bool, earlier: TrainedPlayer | None = None) -> Trainer:
        request, survey, table = self.request, self.survey, self.table
        plan, filled = survey.plan(imagines)
        hyperparameters = self.task.hyperparameters(imagines, request.effort, adapts=earlier is not None)
        cards = {name: card_names(self.game.options[name], rows) for name, rows in table.tables.items()}
        untrained = TrainedPlayer(
            self.game.name, table.players, dict(table.rules), cards, plan, survey.moves, 1.0, b"",
            self._bans(), request.effort, request.seed, str(request.rival or ""),
        )  # fmt: skip
        seed = stream(mix(table.seed), number) % 2**62
        trainer = Trainer(replace(table, seed=seed), untrained, hyperparameters, self.task.length)
        if earlier:
            trainer.initialise_from(earlier)
        else:
            trainer.initialise(filled)
        if saved := self.cache.read(f"trainer{number}"):
            trainer.resume(saved)
        return trainer

    def _bans(self) -> list[list[Any]]:
        """The moves to learn to do without, which are those that the earlier player makes most."""
        if not (self.request.with_bans and self.request.earlier):
            return []
        notes = take_notes(with_lineup(self.table, self._as_player(self.request.earlier)))
        made = [label for label, chosen in notes.chosen.items() if len(chosen) > SELDOM * notes.games]
        made.sort(key=lambda label: -len(notes.chosen[label]))
        return [[label, list(notes.names[label])] for label in made[:MOST_BANS]]

    def _train(self, number: int, trainer: Trainer, share: float) -> TrainedPlayer:
        """The player after this share of its training. An interrupted training may have passed it already."""
        name, saved_at = f"trainer{number}-{share}", time.monotonic()
        self._shares[number] = share
        if passed := self.cache.read_player(name):
            return passed
        while trainer.progress.decisions < share * trainer.hyperparameters.decisions:
            trainer.train_one_batch(self.pool)
            self._shares[number] = min(share, trainer.progress.decisions / trainer.hyperparameters.decisions)
            self._progress(min(0.99, sum(self._shares) / (1 + TRIAL)))
            if time.monotonic() > saved_at + SAVING_SECONDS:
                self.cache.write(f"trainer{number}", trainer.saved())
                saved_at = time.monotonic()
        learnt = trainer.learnt(self.task.sharpness)
        self.cache.write(name, learnt.to_bytes())
        self.cache.write(f"trainer{number}", trainer.saved())
        return learnt

    def _as_player(self, learnt: TrainedPlayer) -> Player:
        return replace(self.table.lineup[0], learnt=learnt)

    def _rivals(self) -> list[Player]:
        """The game's own strategies, its default first."""
        own = [strategy for strategy in strategies_of(self.game).values() if not strategy.mark.generic]
        return [
            read_player(self.game, strategy.name, self.table.rules)
            for strategy in own
            if not strategy.lacks(self.game)
        ]

    def _best(self, candidates: list[TrainedPlayer]) -> int:
        """Self-play does not notice a bad plan that both sides share, so they meet other players too."""

        def fitness(learnt: TrainedPlayer) -> float:
            others = [self._as_player(other) for other in candidates if other is not learnt]
            rivals = [self.request.rival] if self.request.rival else [*others, *self._rivals()[:3]]
            return math.fsum(self._beside(learnt, rival, 0.004).edge.value for rival in rivals)

        return candidates.index(max(candidates, key=fitness))

    def _judged(self, stages: list[TrainedPlayer]) -> TrainedPlayer:
        """The last stage, with its results against the game's own strategies, and its learning curve."""
        last, rivals = stages[-1], list(dict.fromkeys([*self._rivals(), self._random]))
        showings = {rival: self._beside(last, rival, 0.008) for rival in rivals}
        alpha = WRONG_WARNINGS / len(rivals)
        beaten_by = [
            f"beside {rival}, it {showing.in_words(alpha)}"
            for rival, showing in sorted(showings.items(), key=lambda pair: pair[1].edge.value)
            if showing.edge.estimate(alpha).high < 0
        ]
        yardstick = self.request.rival or min(rivals, key=lambda rival: showings[rival].edge.value)
        curve = []
        for stage in stages:
            showing = self._beside(stage, yardstick, 0.003)
            curve.append([stage.decisions, str(yardstick), showing.metric, *showing.told(showing.own)])
        return replace(last, curve=curve, beaten_by=beaten_by)

    def _beside(self, learnt: TrainedPlayer, rival: Player, share: float) -> Showing:
        """An evaluation that takes about this share of the training's time."""
        work = WORK * min(self.request.effort, 1.0) * share / (1 + rival.budget)
        deals = int(work / self.task.cost(False) / self.task.length)
        return self.evaluator.between(
            self._as_player(learnt), rival, max(FEWEST_DEALS, min(MOST_DEALS, deals))
        )
