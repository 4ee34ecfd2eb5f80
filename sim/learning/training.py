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
from sim.learning.cache import Shelf
from sim.learning.evaluation import Contests, Showing, with_lineup
from sim.learning.hyperparameters import WORK, Subject
from sim.learning.notes import take_notes
from sim.learning.player_file import Learnt
from sim.learning.policy import MOST_BANS
from sim.learning.survey import Survey
from sim.learning.trainer import Course, Pool
from sim.loading.strategy import strategies_of

TRIAL = 0.06  # The share of the training that each candidate has before they meet.
CURVE_POINTS = 8
SELDOM = 0.02  # Times a game.
FEWEST_DEALS, MOST_DEALS = 20, 20_000  # Of a contest.
WRONG_WARNINGS = 0.01  # The chance of saying that it loses to a strategy, when it loses to none.
SAVING_SECONDS = 2.0


@dataclass(frozen=True)
class Order:
    """What is to be learnt. The first player of `table` is the learner."""

    table: Experiment
    effort: float
    seed: int
    earlier: Learnt | None = None  # What it starts from, if it is to adapt.
    rules_differ: bool = False  # From those that the earlier player learnt.
    with_bans: bool = False  # Whether it is to learn to do without each of the earlier player's moves.

    @property
    def rival(self) -> Player | None:
        learner, last = self.table.lineup[0], self.table.lineup[-1]
        return None if last == learner else last


class Training:
    def __init__(self, order: Order, pool: Pool, shelf: Shelf, progress: Callable[[float], None]) -> None:
        self.order, self.pool, self.shelf, self._progress = order, pool, shelf, progress
        table, self.game = order.table, order.table.game
        self._random = read_player(self.game, "random", table.rules)
        self.survey = survey = Survey(with_lineup(replace(table, max_turns=USUAL_TURNS), self._random))
        self.table = replace(table, max_turns=min(USUAL_TURNS, 2 * survey.longest + 20))
        self.subject = Subject(self.table, survey, is_self_play=not order.rival)
        self.contests = Contests(replace(self.table, seed=table.seed + 1), self.subject.metric, pool)

    def run(self) -> Learnt:
        self._shares = [0.0, 0.0]
        return self._judged(self._adapted(self.order.earlier) if self.order.earlier else self._afresh())

    def _afresh(self) -> list[Learnt]:
        """The second candidate imagines its moves, if it can. If not, the two still differ in their luck."""
        courses = [self._course(0, False), self._course(1, self.subject.can_imagine)]
        best = self._best([self._train(number, course, TRIAL) for number, course in enumerate(courses)])
        return self._stages(best, courses[best])

    def _adapted(self, earlier: Learnt) -> list[Learnt]:
        """Old habits may be past mending. If a beginner does better under the new rules, it takes over."""
        imagines = earlier.plan.imagines
        stages = self._stages(0, self._course(0, imagines, earlier))
        if not self.order.rules_differ:
            return stages
        course = self._course(1, imagines)
        showing = self._beside(self._train(1, course, TRIAL), self._as_player(stages[-1]), 0.004)
        return self._stages(1, course) if showing.edge.estimate(WRONG_WARNINGS).low > 0 else stages

    def _stages(self, number: int, course: Course) -> list[Learnt]:
        shares = (TRIAL, *(point / CURVE_POINTS for point in range(1, CURVE_POINTS + 1)))
        return [self._train(number, course, share) for share in shares]

    def _course(self, number: int, imagines: bool, earlier: Learnt | None = None) -> Course:
        order, survey, table = self.order, self.survey, self.table
        plan, filled = survey.plan(imagines)
        syllabus = self.subject.syllabus(imagines, order.effort, adapts=earlier is not None)
        cards = {name: card_names(self.game.options[name], rows) for name, rows in table.tables.items()}
        novice = Learnt(
            self.game.name, table.players, dict(table.rules), cards, plan, survey.moves, 1.0, b"",
            self._bans(), order.effort, order.seed, str(order.rival or ""),
        )  # fmt: skip
        seed = stream(mix(table.seed), number) % 2**62
        course = Course(replace(table, seed=seed), novice, syllabus, self.subject.length)
        if earlier:
            course.begin_from(earlier)
        else:
            course.begin_afresh(filled)
        if saved := self.shelf.read(f"course{number}"):
            course.carry_on_from(saved)
        return course

    def _bans(self) -> list[list[Any]]:
        """The moves that the earlier player makes most. It would not miss the others."""
        if not (self.order.with_bans and self.order.earlier):
            return []
        notes = take_notes(with_lineup(self.table, self._as_player(self.order.earlier)))
        made = [label for label, chosen in notes.chosen.items() if len(chosen) > SELDOM * notes.games]
        made.sort(key=lambda label: -len(notes.chosen[label]))
        return [[label, list(notes.names[label])] for label in made[:MOST_BANS]]

    def _train(self, number: int, course: Course, share: float) -> Learnt:
        """The player after this share of its course. An interrupted training may have passed it already."""
        name, saved_at = f"course{number}-{share}", time.monotonic()
        self._shares[number] = share
        if passed := self.shelf.read_player(name):
            return passed
        while course.progress.decisions < share * course.syllabus.decisions:
            course.train_one_batch(self.pool)
            self._shares[number] = min(share, course.progress.decisions / course.syllabus.decisions)
            self._progress(min(0.99, sum(self._shares) / (1 + TRIAL)))
            if time.monotonic() > saved_at + SAVING_SECONDS:
                self.shelf.write(f"course{number}", course.saved())
                saved_at = time.monotonic()
        learnt = course.learnt(self.subject.sharpness)
        self.shelf.write(name, learnt.to_bytes())
        self.shelf.write(f"course{number}", course.saved())
        return learnt

    def _as_player(self, learnt: Learnt) -> Player:
        return replace(self.table.lineup[0], learnt=learnt)

    def _rivals(self) -> list[Player]:
        """The game's own strategies, its default first."""
        own = [each for each in strategies_of(self.game).values() if not each.mark.generic]
        return [
            read_player(self.game, each.name, self.table.rules) for each in own if not each.lacks(self.game)
        ]

    def _best(self, candidates: list[Learnt]) -> int:
        """Self-play does not notice a bad plan that both sides share, so they meet other players too."""

        def fitness(learnt: Learnt) -> float:
            others = [self._as_player(each) for each in candidates if each is not learnt]
            rivals = [self.order.rival] if self.order.rival else [*others, *self._rivals()[:3]]
            return math.fsum(self._beside(learnt, rival, 0.004).edge.value for rival in rivals)

        return candidates.index(max(candidates, key=fitness))

    def _judged(self, stages: list[Learnt]) -> Learnt:
        """The last, with how it does against the game's own strategies, and its curve against the best."""
        last, rivals = stages[-1], list(dict.fromkeys([*self._rivals(), self._random]))
        showings = {rival: self._beside(last, rival, 0.008) for rival in rivals}
        alpha = WRONG_WARNINGS / len(rivals)
        beaten_by = [
            f"beside {rival}, it {showing.in_words(alpha)}"
            for rival, showing in sorted(showings.items(), key=lambda pair: pair[1].edge.value)
            if showing.edge.estimate(alpha).high < 0
        ]
        yardstick = self.order.rival or min(rivals, key=lambda rival: showings[rival].edge.value)
        curve = []
        for stage in stages:
            showing = self._beside(stage, yardstick, 0.003)
            curve.append([stage.decisions, str(yardstick), showing.metric, *showing.told(showing.own)])
        return replace(last, curve=curve, beaten_by=beaten_by)

    def _beside(self, learnt: Learnt, rival: Player, share: float) -> Showing:
        """A contest that takes about this share of the training's time."""
        work = WORK * min(self.order.effort, 1.0) * share / (1 + rival.budget)
        deals = int(work / self.subject.cost(False) / self.subject.length)
        return self.contests.between(
            self._as_player(learnt), rival, max(FEWEST_DEALS, min(MOST_DEALS, deals))
        )
