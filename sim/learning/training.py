"""Training a player from start to finish: a survey, some short candidates, and the best of those to the end.

Every choice here is made from counts and from the dice, and none by the clock.
"""

import math
import time
from collections import Counter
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
from sim.learning.mentors import can_imagine, named_mentor, own_strategies, quick_strategies, with_learnt
from sim.learning.notes import take_notes
from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import AUTO, MOST_BANS, MOST_FOLLOWED
from sim.learning.survey import Design, survey_of
from sim.learning.trainer import Hyperparameters, League, ThreadPool, Trainer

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
IMPROVING = 2.0  # In margins. For two rivals, it is a split of 60% to 40%.
AGREEING = 0.01  # It agrees with its mentor on a question if it departs at under this share of the times.
# A plan adapts with these shares of the usual learning rate and entropy, so that it stays the same plan.
KEEPING_RATE, KEEPING_ENTROPY = 0.3, 0.2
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
    keeps_plan: bool = False  # Whether the earlier player is a plan, which no beginner may take over from.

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
        self.random = read_player(self.game, "random", table.rules)
        self.survey = survey = survey_of(with_lineup(replace(table, max_turns=USUAL_TURNS), self.random))
        self.table = replace(table, max_turns=min(USUAL_TURNS, 2 * survey.longest + 20))
        self.task = LearningTask(self.table, survey, is_self_play=not request.rival)
        if request.keeps_plan:
            self.task = self.task.for_a_plan
        self.evaluator = Evaluator(replace(self.table, seed=table.seed + 1), self.task.metric, pool)
        self._shares: dict[int, float] = {}  # How much of its training each candidate has had.
        self._passed: dict[str, TrainedPlayer] = {}

    def run(self) -> TrainedPlayer:
        return self.judged(self._adapted(self.request.earlier) if self.request.earlier else self._afresh())

    def _afresh(self) -> list[TrainedPlayer]:
        """Two candidates race. If the game gives them the same design, they still differ in their luck."""
        designs, named = [Design(), self.task.by_effects], named_mentor(self.table, self.table.lineup[0])
        if named and self.survey.has_map:
            return self._mentored(designs[BY_EFFECTS], named)
        trainers = [self._trainer(number, design) for number, design in enumerate(designs)]
        for share in (TRIAL, 1 / CURVE_POINTS):  # A close race between two designs goes on for longer.
            one, other = (self.train(number, trainer, share) for number, trainer in enumerate(trainers))
            lead = self._lead(one, other)
            if abs(lead) > 1 or designs[BY_NAMES] == designs[BY_EFFECTS]:
                break
        best = BY_NAMES if lead >= 0 else BY_EFFECTS
        design, trainer = designs[BY_EFFECTS if self.survey.has_map else best], trainers[best]
        if named:
            return self._mentored(design, named)
        if not (mentors := self._possible_mentors()):
            return self._stages(best, trainer)
        early = self.train(best, trainer, 1 / CURVE_POINTS)
        showings = {mentor: self._beside(early, mentor, 0.004) for mentor in mentors}
        mentor, showing = min(showings.items(), key=lambda pair: pair[1].edge.value)
        is_race = self.survey.has_map and showing.metric == WINS and is_contested(self.table)
        if is_race and showing.own.value < HOPELESS * showing.other.value:
            return self._mentored(design, mentor)
        return self._or_mentored(self._stages(best, trainer), design, mentor)

    def _possible_mentors(self) -> list[Player]:
        is_wanted = dict(self.table.lineup[0].values)["from"] == AUTO and not self.request.rival
        return quick_strategies(self.table)[:3] if is_wanted and can_imagine(self.game) else []

    def _or_mentored(
        self, stages: list[TrainedPlayer], design: Design, mentor: Player
    ) -> list[TrainedPlayer]:
        """A candidate with a mentor has a trial. It goes on if it or the mentor beats the finished one."""
        trainer = self._trainer(MENTORED, design, mentor)
        challengers = (mentor, self.as_player(self.train(MENTORED, trainer, TRIAL)))
        if not any(self._loses(stages[-1], challenger) for challenger in challengers):
            return stages
        mentored = self._raced(self._stages(MENTORED, trainer), mentor)
        return stages if self._lead(stages[-1], mentored[-1], 0.008) >= 0 else mentored

    def _mentored(self, design: Design, mentor: Player) -> list[TrainedPlayer]:
        return self._raced(self._stages(MENTORED, self._trainer(MENTORED, design, mentor)), mentor)

    def _raced(self, stages: list[TrainedPlayer], mentor: Player) -> list[TrainedPlayer]:
        """Training can make it worse than its mentor. With no weights, it makes just its mentor's moves."""
        last = self.following(stages[-1])
        if not (self.request.rival or self.request.with_bans) and self._loses(last, mentor):
            last = self.following(replace(last, weights=bytes(len(last.weights)), sharpness=SHARP))
        return [*stages[:-1], last]

    def following(self, learnt: TrainedPlayer) -> TrainedPlayer:
        """The player leaves to its mentor the questions on which they nearly always agree, to save time."""
        notes = take_notes(
            with_lineup(self.table, *filter(None, [self.as_player(learnt), self.request.rival]))
        )
        asked = Counter(notes.questions.tolist())
        departed = Counter(notes.questions[notes.departs].tolist())
        agreed = [code for code, count in asked.most_common() if departed[code] + 1 <= AGREEING * count]
        return replace(learnt, follows=tuple(agreed[:MOST_FOLLOWED]))

    def _loses(self, learnt: TrainedPlayer, rival: Player) -> bool:
        return self._beside(learnt, rival, 0.008).edge.estimate(WRONG_CHOICES).high < 0

    def _adapted(self, earlier: TrainedPlayer) -> list[TrainedPlayer]:
        """Old habits may be past mending. If a beginner does better under the new rules, it takes over."""
        design, mentor = self.design_of(earlier)
        stages = self._stages(0, self._trainer(0, design, mentor, earlier))
        if self.request.rules_differ and not self.request.keeps_plan:
            trainer = self._trainer(1, design, mentor)
            showing = self._beside(self.train(1, trainer, TRIAL), self.as_player(stages[-1]), 0.004)
            stages = self._stages(1, trainer) if showing.edge.estimate(WRONG_WARNINGS).low > 0 else stages
        return self._raced(stages, mentor) if mentor else stages

    def design_of(self, learnt: TrainedPlayer) -> tuple[Design, Player | None]:
        """The design and the mentor that give another network the same inputs."""
        mentor, plan = self.as_player(learnt).mentor, learnt.plan
        looks_up = plan.describes and (not mentor or plan.imagines or bool(plan.entries))
        return Design(looks_up and self.task.by_effects.looks_up, plan.imagines, bool(mentor)), mentor

    def _stages(self, number: int, trainer: Trainer) -> list[TrainedPlayer]:
        shares = (TRIAL, *(point / CURVE_POINTS for point in range(1, CURVE_POINTS + 1)))
        return [self.train(number, trainer, share) for share in shares]

    def _trainer(
        self, number: int, design: Design, mentor: Player | None = None, earlier: TrainedPlayer | None = None
    ) -> Trainer:
        design = design._replace(has_mentor=mentor is not None)
        hyperparameters = self.task.hyperparameters(design, self.request.effort, adapts=earlier is not None)
        if self.request.keeps_plan and not self.request.rules_differ:
            hyperparameters = replace(hyperparameters, logits_kept=1.0, learns_only_bans=True)
        elif self.request.keeps_plan:
            hyperparameters = replace(
                hyperparameters,
                learning_rate=hyperparameters.learning_rate * KEEPING_RATE,
                entropy_coefficient=hyperparameters.entropy_coefficient * KEEPING_ENTROPY,
                logits_kept=1.0,
            )
        return self.new_trainer(number, design, hyperparameters, mentor, earlier, self.table, League())

    def new_trainer(
        self,
        number: int,
        design: Design,
        hyperparameters: Hyperparameters,
        mentor: Player | None,
        earlier: TrainedPlayer | None,
        table: Experiment,
        league: League,
    ) -> Trainer:
        request, survey = self.request, self.survey
        plan, filled = survey.plan(design)
        cards = {name: card_names(self.game.options[name], rows) for name, rows in table.tables.items()}
        untrained = TrainedPlayer(
            self.game.name, table.players, dict(table.rules), cards, plan, survey.moves, 1.0, b"",
            self._bans(), request.effort, request.seed, str(request.rival or ""), mentor=str(mentor or ""),
        )  # fmt: skip
        seed = stream(mix(table.seed), number) % 2**62
        trainer = Trainer(replace(table, seed=seed), untrained, hyperparameters, self.task.length, league)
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
        notes = take_notes(with_lineup(self.table, self.as_player(self.request.earlier)))
        made = [label for label, chosen in notes.chosen.items() if len(chosen) > SELDOM * notes.games]
        made.sort(key=lambda label: -len(notes.chosen[label]))
        return [[label, list(notes.names[label])] for label in made[:MOST_BANS]]

    def train(self, number: int, trainer: Trainer, share: float) -> TrainedPlayer:
        """The player after this share of its training. An interrupted training may have passed it already."""
        name, saved_at = f"trainer{number}-{share}", time.monotonic()
        self._shares[number] = max(self._shares.get(number, 0.0), share)
        if passed := self._passed.get(name) or self.cache.read_player(name):
            return passed
        while trainer.progress.decisions < share * trainer.hyperparameters.decisions:
            trainer.train_one_batch(self.pool)
            self._shares[number] = min(share, trainer.progress.decisions / trainer.hyperparameters.decisions)
            self._progress(min(0.99, sum(self._shares.values()) / (1 + 2 * TRIAL)))
            if time.monotonic() > saved_at + SAVING_SECONDS:
                self.cache.write(f"trainer{number}", trainer.saved())
                saved_at = time.monotonic()
        learnt = self._passed[name] = trainer.learnt(self.task.sharpness)
        self.cache.write(name, learnt.to_bytes())
        self.cache.write(f"trainer{number}", trainer.saved())
        return learnt

    def as_player(self, learnt: TrainedPlayer) -> Player:
        return with_learnt(self.table, self.table.lineup[0], learnt)

    def _lead(self, one: TrainedPlayer, other: TrainedPlayer, share: float = 0.004) -> float:
        """How much better the first is than the other, in margins.

        Self-play does not notice a bad plan that both sides share, so they meet other players too.
        """

        def showings(learnt: TrainedPlayer, opponent: TrainedPlayer) -> list[Showing]:
            usual = [self.as_player(opponent), *own_strategies(self.table)[:3]]
            rivals = [self.request.rival] if self.request.rival else usual
            return [self._beside(learnt, rival, share) for rival in rivals]

        ours, theirs = showings(one, other), showings(other, one)
        gap = math.fsum(own.edge.value for own in ours) - math.fsum(own.edge.value for own in theirs)
        return gap / math.fsum(showing.margin for showing in ours + theirs)

    def judged(self, stages: list[TrainedPlayer]) -> TrainedPlayer:
        """The last stage, with its results against the game's own strategies, and its learning curve."""
        last, rivals = stages[-1], list(dict.fromkeys([*own_strategies(self.table), self.random]))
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
        return replace(last, curve=curve, beaten_by=beaten_by, still_improving=self._is_improving(stages))

    def _is_improving(self, stages: list[TrainedPlayer]) -> bool:
        """Whether it is surely, and much, stronger than it was halfway through its training."""
        if len(stages) == 1:
            return False
        last, halfway = stages[-1], stages[len(stages) // 2]
        if rival := self.request.rival:
            showing = self._beside(last, rival, 0.008)
            gain = showing.edge - self._beside(halfway, rival, 0.008).edge
        else:
            showing = self._beside(last, self.as_player(halfway), 0.008)
            gain = showing.edge
        return gain.estimate(WRONG_CHOICES).low > 0 and gain.value > IMPROVING * showing.margin

    def _beside(self, learnt: TrainedPlayer, rival: Player, share: float) -> Showing:
        return self.meet(self.as_player(learnt), rival, share)

    def meet(self, learner: Player, rival: Player, share: float) -> Showing:
        """An evaluation that takes about this share of the training's time."""
        return self.evaluator.between(learner, rival, self.deals(learner, rival, share))

    def deals(self, learner: Player, rival: Player, share: float) -> int:
        work = WORK * min(self.request.effort, 1.0) * share / (1 + rival.budget)
        cost = min(map(self.task.cost, (Design(), self.task.by_effects)))
        return max(FEWEST_DEALS, min(MOST_DEALS, int(work / cost / self.length_of(learner.learnt))))

    def length_of(self, learnt: TrainedPlayer) -> float:
        """About how many decisions one of its games has."""
        return min(self.task.length, learnt.decisions / learnt.games)
