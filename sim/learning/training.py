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
from sim.learning.evaluation import WINS, Evaluator, Showing, is_contested
from sim.learning.hyperparameters import SHARP, WORK, LearningTask
from sim.learning.lineups import with_lineup
from sim.learning.mentors import can_imagine, named_mentor, own_strategies, with_learnt
from sim.learning.notes import take_notes
from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import AUTO, MOST_BANS
from sim.learning.survey import Design, Survey
from sim.learning.trainer import ThreadPool, Trainer

TRIAL = 0.06  # The share of the training that each candidate has before they meet.
CURVE_POINTS = 8
BY_NAMES, BY_EFFECTS, MENTORED = range(3)  # The numbers of the candidates.
# A map takes long to learn. After the first part of that training, a candidate that wins less than this share
# of what the best of the game's own strategies wins is given up for one that builds on that strategy.
HOPELESS = 0.5
SELDOM = 0.02  # A move that is made fewer times a game than this would not be missed.
FEWEST_DEALS, MOST_DEALS = 20, 20_000  # An evaluation plays between these numbers of deals.
WRONG_WARNINGS = 0.01  # The chance of saying that it loses to a strategy, when it loses to none.
WRONG_CHOICES = 0.1  # The same, where it only decides which player is kept.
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
        self._shares = [0.0] * 3
        self._passed: dict[str, TrainedPlayer] = {}
        return self._judged(self._adapted(self.request.earlier) if self.request.earlier else self._afresh())

    def _afresh(self) -> list[TrainedPlayer]:
        """Two candidates race. If the game gives them the same design, they still differ in their luck."""
        designs, named = [Design(), self.task.by_effects], named_mentor(self.table, self.table.lineup[0])
        if named and self.survey.has_map:
            return self._mentored(designs[BY_EFFECTS], named)
        trainers = [self._trainer(number, design) for number, design in enumerate(designs)]
        best = self._best([self._train(number, trainer, TRIAL) for number, trainer in enumerate(trainers)])
        design, trainer = designs[BY_EFFECTS if self.survey.has_map else best], trainers[best]
        if named:
            return self._mentored(design, named)
        if not (mentors := self._possible_mentors()):
            return self._stages(best, trainer)
        early = self._train(best, trainer, 1 / CURVE_POINTS)
        showings = {mentor: self._beside(early, mentor, 0.004) for mentor in mentors}
        mentor, showing = min(showings.items(), key=lambda pair: pair[1].edge.value)
        is_race = self.survey.has_map and showing.metric == WINS and is_contested(self.table)
        if is_race and showing.own.value < HOPELESS * showing.other.value:
            return self._mentored(design, mentor)
        return self._or_mentored(self._stages(best, trainer), design, mentor)

    def _possible_mentors(self) -> list[Player]:
        """A strategy that searches would make every decision of the player as slow as its own."""
        is_wanted = dict(self.table.lineup[0].values)["from"] == AUTO and not self.request.rival
        own = own_strategies(self.table) if is_wanted and can_imagine(self.game) else []
        return [player for player in own if "search" not in player.strategy.extras][:3]

    def _or_mentored(
        self, stages: list[TrainedPlayer], design: Design, mentor: Player
    ) -> list[TrainedPlayer]:
        """A candidate with a mentor has a trial. It goes on if it or the mentor beats the finished one."""
        trainer = self._trainer(MENTORED, design, mentor)
        challengers = (mentor, self._as_player(self._train(MENTORED, trainer, TRIAL)))
        if not any(self._loses(stages[-1], challenger) for challenger in challengers):
            return stages
        finalists = [stages, self._raced(self._stages(MENTORED, trainer), mentor)]
        return finalists[self._best([finalist[-1] for finalist in finalists], 0.008)]

    def _mentored(self, design: Design, mentor: Player) -> list[TrainedPlayer]:
        return self._raced(self._stages(MENTORED, self._trainer(MENTORED, design, mentor)), mentor)

    def _raced(self, stages: list[TrainedPlayer], mentor: Player) -> list[TrainedPlayer]:
        """Training can make it worse than its mentor. With no weights, it makes just its mentor's moves."""
        last = stages[-1]
        if self.request.rival or self.request.with_bans or not self._loses(last, mentor):
            return stages
        return [*stages[:-1], replace(last, weights=bytes(len(last.weights)), sharpness=SHARP)]

    def _loses(self, learnt: TrainedPlayer, rival: Player) -> bool:
        return self._beside(learnt, rival, 0.008).edge.estimate(WRONG_CHOICES).high < 0

    def _adapted(self, earlier: TrainedPlayer) -> list[TrainedPlayer]:
        """Old habits may be past mending. If a beginner does better under the new rules, it takes over."""
        mentor, by_effects = self._as_player(earlier).mentor, self.task.by_effects
        looks_up = earlier.plan.describes and (
            not mentor or earlier.plan.imagines or bool(earlier.plan.entries)
        )
        design = Design(looks_up and by_effects.looks_up, earlier.plan.imagines)
        stages = self._stages(0, self._trainer(0, design, mentor, earlier))
        if self.request.rules_differ:
            trainer = self._trainer(1, design, mentor)
            showing = self._beside(self._train(1, trainer, TRIAL), self._as_player(stages[-1]), 0.004)
            stages = self._stages(1, trainer) if showing.edge.estimate(WRONG_WARNINGS).low > 0 else stages
        return self._raced(stages, mentor) if mentor else stages

    def _stages(self, number: int, trainer: Trainer) -> list[TrainedPlayer]:
        shares = (TRIAL, *(point / CURVE_POINTS for point in range(1, CURVE_POINTS + 1)))
        return [self._train(number, trainer, share) for share in shares]

    def _trainer(
        self, number: int, design: Design, mentor: Player | None = None, earlier: TrainedPlayer | None = None
    ) -> Trainer:
        request, survey, table = self.request, self.survey, self.table
        design = design._replace(has_mentor=mentor is not None)
        plan, filled = survey.plan(design)
        hyperparameters = self.task.hyperparameters(design, request.effort, adapts=earlier is not None)
        cards = {name: card_names(self.game.options[name], rows) for name, rows in table.tables.items()}
        untrained = TrainedPlayer(
            self.game.name, table.players, dict(table.rules), cards, plan, survey.moves, 1.0, b"",
            self._bans(), request.effort, request.seed, str(request.rival or ""), mentor=str(mentor or ""),
        )  # fmt: skip
        seed = stream(mix(table.seed), number) % 2**62
        trainer = Trainer(replace(table, seed=seed), untrained, hyperparameters, self.task.length)
        # A player that has fallen back on its mentor has no weights to start from.
        if earlier and earlier.rows.any():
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
        self._shares[number] = max(self._shares[number], share)
        if passed := self._passed.get(name) or self.cache.read_player(name):
            return passed
        while trainer.progress.decisions < share * trainer.hyperparameters.decisions:
            trainer.train_one_batch(self.pool)
            self._shares[number] = min(share, trainer.progress.decisions / trainer.hyperparameters.decisions)
            self._progress(min(0.99, sum(self._shares) / (1 + 2 * TRIAL)))
            if time.monotonic() > saved_at + SAVING_SECONDS:
                self.cache.write(f"trainer{number}", trainer.saved())
                saved_at = time.monotonic()
        learnt = self._passed[name] = trainer.learnt(self.task.sharpness)
        self.cache.write(name, learnt.to_bytes())
        self.cache.write(f"trainer{number}", trainer.saved())
        return learnt

    def _as_player(self, learnt: TrainedPlayer) -> Player:
        return with_learnt(self.table, self.table.lineup[0], learnt)

    def _best(self, candidates: list[TrainedPlayer], share: float = 0.004) -> int:
        """Self-play does not notice a bad plan that both sides share, so they meet other players too."""

        def fitness(learnt: TrainedPlayer) -> float:
            others = [self._as_player(other) for other in candidates if other is not learnt]
            rivals = (
                [self.request.rival] if self.request.rival else [*others, *own_strategies(self.table)[:3]]
            )
            return math.fsum(self._beside(learnt, rival, share).edge.value for rival in rivals)

        return candidates.index(max(candidates, key=fitness))

    def _judged(self, stages: list[TrainedPlayer]) -> TrainedPlayer:
        """The last stage, with its results against the game's own strategies, and its learning curve."""
        last, rivals = stages[-1], list(dict.fromkeys([*own_strategies(self.table), self._random]))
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
        cost = min(map(self.task.cost, (Design(), self.task.by_effects)))
        deals = int(work / cost / min(self.task.length, learnt.decisions / learnt.games))
        return self.evaluator.between(
            self._as_player(learnt), rival, max(FEWEST_DEALS, min(MOST_DEALS, deals))
        )
