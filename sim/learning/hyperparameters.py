"""How much a network trains, and how fast. The settings are the same for all games: only the survey varies.

docs/learning.md gives the reasons for them.
"""

import math
from dataclasses import dataclass

from sim.engine.experiment import Experiment
from sim.learning.evaluation import SCORE, TURNS, WINS, is_contested
from sim.learning.survey import Survey
from sim.learning.trainer import Hyperparameters

WORK = 3e9  # The usual training's budget. A unit is about the cost of reading and training one row.
MOST_GAMES = 3e6  # A game so short that the budget would pay for more games than this needs no more.
ADAPTING = 0.25  # Adapting to other rules takes this share of a training's decisions.
ADAPTING_START = 0.5  # It starts at this share of the first learning rate, so as to keep what it knows.
BATCHES, FEWEST_BATCHES = 8000, 2000
USUAL_BATCH, SMALLEST_BATCH = 1024, 64  # These are in decisions.
LEARNING_RATE = 2.6e-3
MOST_BOOST = 4.0  # The learning rate is raised by at most this factor for a large batch or a short training.
ENTROPY_COEFFICIENT, TD_LAMBDA = 0.12, 0.75
LEAD_WEIGHT = 0.1  # A lead of the usual size earns this reward, where a win earns 1.
SHARP = 8.0  # The inverse temperature of a trained player that has no need to mix its moves.
RANDOM_OPENING = 0.7  # A training game may open at random for this share of a random game's length.
FEW_MOVES = 4  # If the whole game has no more moves than this, imagining each adds nothing.
FEWEST_DECISIONS = 1e5  # Imagining is not tried if the budget would then pay for fewer decisions than this.


@dataclass(frozen=True)
class LearningTask:
    """A game that is to be learnt, with the hyperparameters that follow from its survey."""

    table: Experiment
    survey: Survey
    is_self_play: bool

    @property
    def metric(self) -> str:
        """The metric that tells better play from worse. Where nobody ever loses, it is speed."""
        if self.table.game.for_score:
            return SCORE
        return WINS if is_contested(self.table) or self.survey.ever_lost else TURNS

    @property
    def length(self) -> float:
        """The mean number of decisions in a game."""
        return max(1.0, self.survey.decisions)

    @property
    def can_imagine(self) -> bool:
        game = self.table.game
        is_fair = game.has("redeal") or not game.needs_redeal
        return is_fair and len(self.survey.moves) > FEW_MOVES and WORK / self.cost(True) > FEWEST_DECISIONS

    def cost(self, imagines: bool) -> float:
        """The cost of one decision, in the units of `WORK`."""
        survey, (plan, filled) = self.survey, self.survey.plan(imagines)
        cost = 14 + 1.3 * filled + 2 * survey.choices + len(plan.slots) / 6
        copying = self.table.game.state_shape.size / 400
        replies = plan.foresees * survey.choices * (2 + copying)
        return cost + imagines * survey.choices * (30 + len(plan.slots) / 3 + copying + replies)

    @property
    def _own_decisions(self) -> float:
        return max(1.0, self.survey.decisions / self.table.players)

    @property
    def _mixes(self) -> bool:
        """Whether a player must stay hard to foresee: to bluff, or else so that no two games are the same."""
        has_rivals = is_contested(self.table) and self.is_self_play
        return has_rivals and (self.survey.has_secrets or not self.survey.has_luck)

    @property
    def sharpness(self) -> float:
        return min(SHARP, max(1.0, self._own_decisions / 6)) if self._mixes else SHARP

    def hyperparameters(self, imagines: bool, effort: float, adapts: bool) -> Hyperparameters:
        survey, for_score = self.survey, self.table.game.for_score
        usual = min(WORK / self.cost(imagines), MOST_GAMES * self.length)
        decisions = math.ceil(usual * effort * (ADAPTING if adapts else 1))
        least = max(SMALLEST_BATCH, min(USUAL_BATCH, decisions // FEWEST_BATCHES))
        batch = max(least, int(decisions / BATCHES / math.sqrt(effort)))
        # A large batch has a less noisy gradient, and a short training has no time for small steps.
        boost = min(MOST_BOOST, math.sqrt(max(1, batch / USUAL_BATCH, FEWEST_BATCHES * batch / decisions)))
        entropy_kept = 1 / self._own_decisions if self._mixes else 0.0
        opens_at_random = self._mixes and not survey.has_secrets
        return Hyperparameters(
            decisions,
            batch,
            learning_rate=LEARNING_RATE
            * boost
            * (1 - 0.9 * entropy_kept),  # A bluffer that takes long steps circles the best mix.
            entropy_coefficient=ENTROPY_COEFFICIENT,
            entropy_kept=entropy_kept,
            td_lambda=TD_LAMBDA,
            lead_weight=(0.5 if for_score else LEAD_WEIGHT) / survey.lead_spread,
            lead_fades=not for_score,
            usual_lead=survey.usual_lead,
            step_penalty=1 / survey.turns if self.metric == TURNS else 0.0,
            random_moves=int(RANDOM_OPENING * survey.decisions) if opens_at_random else 0,
            start=ADAPTING_START if adapts else 1.0,
        )
