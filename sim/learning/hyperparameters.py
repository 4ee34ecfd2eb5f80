"""How much a network trains, and how fast. The settings are the same for all games: only the survey varies.

docs/learning.md gives the reasons for them.
"""

import math
from dataclasses import dataclass, replace

from sim.engine.copying import bytes_copied
from sim.engine.experiment import Experiment
from sim.learning.evaluation import SCORE, TURNS, WINS, is_contested
from sim.learning.mentors import can_imagine
from sim.learning.survey import Design, Survey
from sim.learning.trainer import Hyperparameters

WORK = 3e9  # The usual training's budget. A unit is about the cost of reading and training one row.
MAP_WORK = 1.5  # A map has so many times the budget, since its long games give few wins to learn from.
MOST_GAMES = 3e6  # A game so short that the budget would pay for more games than this needs no more.
ADAPTING = 0.25  # Adapting to other rules takes this share of a training's decisions.
ADAPTING_START = 0.5  # It starts at this share of the first learning rate, so as to keep what it knows.
BATCHES, FEWEST_BATCHES = 8000, 2000
USUAL_BATCH, SMALLEST_BATCH = 1024, 64  # These are in decisions.
LEARNING_RATE = 2.6e-3
MOST_BOOST = 4.0  # The learning rate is raised by at most this factor for a large batch or a short training.
ENTROPY_COEFFICIENT = 0.12
BARRIER = 0.02  # The weight of the log barrier, for a player that must stay hard to foresee.
# In a small game with no luck, it starts at this, so that a lone winning move is tried again late enough.
TACTICAL_BARRIER = 0.3
# A game with secrets, and no more than this many decisions for each seat, turns on single bluffs.
FEW_DECISIONS = 6
# Its players have a magnet of this weight and span. They then need less entropy, and can take longer steps.
MAGNET, MAGNET_SPAN, BLUFFING_ENTROPY, BLUFFING_BOOST = 0.15, 0.1, 0.06, 1.5
# The weight of the KL divergence from a mentor's prior, and the share of it that is never annealed away.
MENTOR_PULL, PULL_KEPT, PULL_KEPT_ON_A_MAP = 0.05, 0.05, 0.4
TD_LAMBDA, TURN_LAMBDA = 0.75, 1.0  # With less than 1 within a turn, a long turn would be punished.
UNGUIDED_LAMBDA = 0.9  # On a map with no mentor, the critic is slow to see what a move will come to.
STEP_PENALTY, MOST_PENALTY = 0.003, 0.5  # The cost of a turn against rivals, and the most for a random game.
FEW_TURNS = 10  # A game for the score that is no longer than this has no step penalty to distort its stakes.
LEAD_WEIGHT = 0.1  # A lead of the usual size earns this reward, where a win earns 1.
LONG_LEAD_WEIGHT = 0.8  # The same on a map, where a win alone says too little about so many decisions.
# On a map, a batch has only a few games, so the critic's errors are alike and would drown the policy's.
MAP_CRITIC_WEIGHT = 0.1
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
    def by_effects(self) -> Design:
        """The design of the candidate that judges options by what they do, as far as the game allows."""
        has_many_moves = len(self.survey.moves) > FEW_MOVES and not self.survey.is_tabular
        design = Design(looks_up=has_many_moves, imagines=has_many_moves and can_imagine(self.table.game))
        return design if WORK / self.cost(design) > FEWEST_DECISIONS else design._replace(imagines=False)

    def cost(self, design: Design) -> float:
        """The cost of one decision, in the units of `WORK`."""
        survey, (plan, filled) = self.survey, self.survey.plan(design)
        cost = 14 + 1.3 * filled + 2 * survey.choices + len(plan.slots) / 6
        copying = bytes_copied(self.table.game.state_shape, self.table.players) / 400
        replies = plan.foresees * survey.choices * (2 + copying)
        imagining = design.imagines * (30 + len(plan.slots) / 3 + copying + replies)
        return cost + survey.choices * (imagining + plan.describes * (4 + len(plan.entries) / 2))

    @property
    def step_penalty(self) -> float:
        """Without one, a player who is behind puts off losing for as long as the rules allow."""
        turns = self.survey.turns
        if self.metric == TURNS:
            return 1 / turns
        if not is_contested(self.table) or (self.metric == SCORE and turns <= FEW_TURNS):
            return 0.0
        return min(STEP_PENALTY, MOST_PENALTY / turns)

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

    @property
    def for_a_plan(self) -> "LearningTask":
        """The task for a player that keeps to one plan. It varies its moves only if no luck does."""
        return replace(self, is_self_play=self.is_self_play and not self.survey.has_luck)

    def hyperparameters(self, design: Design, effort: float, adapts: bool) -> Hyperparameters:
        survey, for_score = self.survey, self.table.game.for_score
        on_a_map = design.imagines and survey.has_map and is_contested(self.table)
        usual = min(WORK * (MAP_WORK if on_a_map else 1) / self.cost(design), MOST_GAMES * self.length)
        decisions = math.ceil(usual * effort * (ADAPTING if adapts else 1))
        least = max(SMALLEST_BATCH, min(USUAL_BATCH, decisions // FEWEST_BATCHES))
        batch = max(least, int(decisions / BATCHES / math.sqrt(effort)))
        # A large batch has a less noisy gradient, and a short training has no time for small steps.
        boost = min(MOST_BOOST, math.sqrt(max(1, batch / USUAL_BATCH, FEWEST_BATCHES * batch / decisions)))
        entropy_kept = 1 / self._own_decisions if self._mixes else 0.0
        opens_at_random = self._mixes and not survey.has_secrets
        bluffs = self._mixes and survey.has_secrets and self._own_decisions <= FEW_DECISIONS
        boost *= 1 - 0.9 * entropy_kept  # A player that takes long steps circles the best mix.
        boost, entropy = (
            (max(boost, BLUFFING_BOOST), BLUFFING_ENTROPY) if bluffs else (boost, ENTROPY_COEFFICIENT)
        )
        barrier = BARRIER if self._mixes and not design.has_mentor else 0.0
        lead_weight = 0.5 if for_score else LONG_LEAD_WEIGHT if on_a_map else LEAD_WEIGHT
        pull_kept = PULL_KEPT_ON_A_MAP if on_a_map else PULL_KEPT
        return Hyperparameters(
            decisions,
            batch,
            learning_rate=LEARNING_RATE * boost,
            entropy_coefficient=MENTOR_PULL if design.has_mentor else entropy,
            entropy_kept=max(entropy_kept, pull_kept * design.has_mentor),
            barrier=TACTICAL_BARRIER if opens_at_random and survey.is_tabular else barrier,
            last_barrier=barrier * entropy_kept,
            magnet=MAGNET if bluffs else 0.0,
            magnet_span=MAGNET_SPAN,
            td_lambda=UNGUIDED_LAMBDA if on_a_map and not design.has_mentor else TD_LAMBDA,
            turn_lambda=TURN_LAMBDA,
            critic_weight=MAP_CRITIC_WEIGHT if on_a_map else 1.0,
            lead_weight=lead_weight / survey.lead_spread,
            lead_kept=1.0 if for_score or on_a_map else 0.0,
            most_lead=2.0 if on_a_map else 1.0,
            follows_lead=self.table.game.has("score") and (for_score or on_a_map),
            usual_lead=survey.usual_lead,
            step_penalty=self.step_penalty,
            random_moves=int(RANDOM_OPENING * survey.decisions) if opens_at_random else 0,
            start=ADAPTING_START if adapts else 1.0,
        )
