"""Training a player from start to finish: a survey, some short candidates, and the best of those to the end.

Every choice here is made from counts and from the dice, and none by the clock. docs/learning.md gives the
reasons for the settings, which are the same for all games.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sim.engine.experiment import USUAL_TURNS, Experiment
from sim.engine.rules import card_names
from sim.engine.strategy import Player, read_player, strategies_of
from sim.kit.dice import mix, stream
from sim.learning.contests import SCORE, TURNS, WINS, Contests, Showing, is_contested, with_lineup
from sim.learning.course import Course, Pool, Syllabus
from sim.learning.learnt import Learnt
from sim.learning.notes import take_notes
from sim.learning.shelf import Shelf
from sim.learning.survey import Survey
from sim.learning.thinking import MOST_BANS

WORK = 3e9  # The usual training, in units of about one row of weights read and taught.
MOST_GAMES = 3e6  # A game so short that it would have more than these needs no more.
BATCHES, SMALLEST_BATCH = 8000, 1024
RATE, CURIOSITY, TRUST = 2.6e-3, 0.12, 0.75
LEAD_WORTH = 0.1  # Of the usual lead, beside 1 for a win.
TRIAL = 0.06  # The share of the training that each candidate has before they meet.
ADAPTING, ADAPTING_START = 0.25, 0.5
FEW_MOVES = 4  # With no more than these in the whole game, imagining each adds nothing.
SHARP = 8.0
WANDERING = 0.7  # Of a random game's length.
SELDOM = 0.02  # Times a game.
CURVE_POINTS = 8
FEWEST_DECISIONS = 1e5  # A way of playing that could afford no more is not worth trying.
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
    with_bans: bool = False  # Whether it is to learn to do without each of the earlier player's moves.

    @property
    def rival(self) -> Player | None:
        learner, last = self.table.lineup[0], self.table.lineup[-1]
        return None if last == learner else last


@dataclass(frozen=True)
class _Candidate:
    imagines: bool
    curiosity: float


class Training:
    def __init__(self, order: Order, pool: Pool, shelf: Shelf, progress: Callable[[float], None]) -> None:
        self.order, self.pool, self.shelf, self._progress = order, pool, shelf, progress
        table, self.game = order.table, order.table.game
        self._random = read_player(self.game, "random", table.rules)
        self.survey = survey = Survey(with_lineup(replace(table, max_turns=USUAL_TURNS), self._random))
        self.table = replace(table, max_turns=min(USUAL_TURNS, 2 * survey.longest + 20))
        self.is_race = not (is_contested(table) or survey.ever_lost or self.game.for_score)
        metric = SCORE if self.game.for_score else TURNS if self.is_race else WINS
        self.contests = Contests(replace(self.table, seed=table.seed + 1), metric, pool)

    def run(self) -> Learnt:
        candidates = self._candidates()
        courses = [self._course(number, each) for number, each in enumerate(candidates)]
        self._shares, self._whole = [0.0] * len(courses), 1 + TRIAL * (len(courses) - 1)
        trials = [self._train(number, course, TRIAL) for number, course in enumerate(courses)]
        best = self._best(trials)
        shares = (point / CURVE_POINTS for point in range(1, CURVE_POINTS + 1))
        return self._judged([trials[best], *(self._train(best, courses[best], share) for share in shares)])

    def _candidates(self) -> list[_Candidate]:
        if self.order.earlier:
            return [_Candidate(self.order.earlier.plan.imagines, CURIOSITY)]
        can_imagine = len(self.survey.moves) > FEW_MOVES and (
            self.game.has("redeal") or not self.game.needs_redeal
        )
        worth_trying = can_imagine and WORK / self._cost(True) > FEWEST_DECISIONS
        return [_Candidate(False, CURIOSITY), _Candidate(worth_trying, CURIOSITY)]

    def _cost(self, imagines: bool) -> float:
        """Of one decision."""
        survey, (plan, filled) = self.survey, self.survey.plan(imagines)
        cost = 14 + 1.3 * filled + 2 * survey.choices + len(plan.slots) / 6
        copying = self.game.state_shape.size / 400
        replies = plan.foresees * survey.choices * (2 + copying)
        return cost + imagines * survey.choices * (30 + len(plan.slots) / 3 + copying + replies)

    @property
    def _own_decisions(self) -> float:
        """Those of one seat in a game."""
        return max(1.0, self.survey.decisions / self.table.players)

    @property
    def _mixes(self) -> bool:
        """Whether a player must stay hard to foresee: to bluff, or else so that no two games are the same."""
        is_rival = is_contested(self.table) and not self.order.rival
        return is_rival and (self.survey.has_secrets or not self.survey.has_luck)

    @property
    def _wanders(self) -> bool:
        """Whether games begin with random moves. Where there is luck, that varies them enough."""
        return self._mixes and not self.survey.has_secrets

    @property
    def _sharpness(self) -> float:
        return min(SHARP, max(1.0, self._own_decisions / 6)) if self._mixes else SHARP

    def _course(self, number: int, candidate: _Candidate) -> Course:
        order, survey, table = self.order, self.survey, self.table
        plan, filled = survey.plan(candidate.imagines)
        usual = min(WORK / self._cost(candidate.imagines), MOST_GAMES * max(1.0, survey.decisions))
        decisions = math.ceil(usual * order.effort * (ADAPTING if order.earlier else 1))
        batch = max(SMALLEST_BATCH, int(decisions / BATCHES / math.sqrt(order.effort)))
        kept = min(1.0, 1 / self._own_decisions) if self._mixes else 0.0
        syllabus = Syllabus(
            decisions,
            batch=batch,
            # A large batch is surer of its way. A bluffer that takes long steps circles the best mix.
            rate=RATE * math.sqrt(min(batch / SMALLEST_BATCH, 16)) * (1 - 0.9 * kept),
            curiosity=candidate.curiosity,
            kept=kept,
            trust=TRUST,
            lead_worth=(0.5 if self.game.for_score else LEAD_WORTH) / survey.lead_spread,
            lead_fades=not self.game.for_score,
            usual_lead=survey.usual_lead,
            toll=1 / survey.turns if self.is_race else 0.0,
            wandering=int(WANDERING * survey.decisions) if self._wanders else 0,
            start=ADAPTING_START if order.earlier else 1.0,
        )
        cards = {name: card_names(self.game.options[name], rows) for name, rows in table.tables.items()}
        novice = Learnt(
            self.game.name, table.players, dict(table.rules), cards, plan, survey.moves, 1.0, b"",
            self._bans(), order.effort, order.seed, str(order.rival or ""),
        )  # fmt: skip
        seed = stream(mix(table.seed), number) % 2**62
        course = Course(replace(table, seed=seed), novice, syllabus, max(1.0, survey.decisions))
        if order.earlier:
            course.begin_from(order.earlier)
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
            self._progress(min(0.99, sum(self._shares) / self._whole))
            if time.monotonic() > saved_at + SAVING_SECONDS:
                self.shelf.write(f"course{number}", course.saved())
                saved_at = time.monotonic()
        learnt = course.learnt(self._sharpness)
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

        return candidates.index(max(candidates, key=fitness)) if candidates[1:] else 0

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
        deals = int(work / self._cost(False) / max(1.0, self.survey.decisions))
        return self.contests.between(
            self._as_player(learnt), rival, max(FEWEST_DEALS, min(MOST_DEALS, deals))
        )
