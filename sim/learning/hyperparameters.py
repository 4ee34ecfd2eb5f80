"""How much a network trains, and how fast. The settings are the same for all games: only the survey varies.

docs/learning.md gives the reasons for them.
"""

import math
from dataclasses import dataclass

from sim.engine.experiment import Experiment
from sim.learning.evaluation import SCORE, TURNS, WINS, is_contested
from sim.learning.survey import Survey
from sim.learning.trainer import Syllabus

WORK = 3e9  # The usual training, in units of about one row of weights read and taught.
MOST_GAMES = 3e6  # A game so short that it would have more than these needs no more.
ADAPTING, ADAPTING_START = 0.25, 0.5  # Of the decisions, and of the first rate.
BATCHES, FEWEST_BATCHES = 8000, 2000
USUAL_BATCH, SMALLEST_BATCH = 1024, 64
RATE, MOST_HASTE = 2.6e-3, 4.0
CURIOSITY, TRUST = 0.12, 0.75
LEAD_WORTH = 0.1  # Of the usual lead, beside 1 for a win.
SHARP = 8.0
WANDERING = 0.7  # Of a random game's length.
FEW_MOVES = 4  # With no more than these in the whole game, imagining each adds nothing.
FEWEST_DECISIONS = 1e5  # A way of playing that could afford no more is not worth trying.


@dataclass(frozen=True)
class Subject:
    """A game, as something to learn."""

    table: Experiment
    survey: Survey
    is_self_play: bool

    @property
    def metric(self) -> str:
        """The one that tells better play from worse. Where nobody ever loses, it is speed."""
        if self.table.game.for_score:
            return SCORE
        return WINS if is_contested(self.table) or self.survey.ever_lost else TURNS

    @property
    def length(self) -> float:
        """The decisions in a game."""
        return max(1.0, self.survey.decisions)

    @property
    def can_imagine(self) -> bool:
        game = self.table.game
        is_fair = game.has("redeal") or not game.needs_redeal
        return is_fair and len(self.survey.moves) > FEW_MOVES and WORK / self.cost(True) > FEWEST_DECISIONS

    def cost(self, imagines: bool) -> float:
        """Of one decision."""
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

    def syllabus(self, imagines: bool, effort: float, adapts: bool) -> Syllabus:
        survey, for_score = self.survey, self.table.game.for_score
        usual = min(WORK / self.cost(imagines), MOST_GAMES * self.length)
        decisions = math.ceil(usual * effort * (ADAPTING if adapts else 1))
        least = max(SMALLEST_BATCH, min(USUAL_BATCH, decisions // FEWEST_BATCHES))
        batch = max(least, int(decisions / BATCHES / math.sqrt(effort)))
        # A large batch is surer of its way, and a short course has no time for short steps.
        haste = min(MOST_HASTE, math.sqrt(max(1, batch / USUAL_BATCH, FEWEST_BATCHES * batch / decisions)))
        kept = 1 / self._own_decisions if self._mixes else 0.0
        wanders = self._mixes and not survey.has_secrets
        return Syllabus(
            decisions,
            batch,
            rate=RATE * haste * (1 - 0.9 * kept),  # A bluffer that takes long steps circles the best mix.
            curiosity=CURIOSITY,
            kept=kept,
            trust=TRUST,
            lead_worth=(0.5 if for_score else LEAD_WORTH) / survey.lead_spread,
            lead_fades=not for_score,
            usual_lead=survey.usual_lead,
            toll=1 / survey.turns if self.metric == TURNS else 0.0,
            wandering=int(WANDERING * survey.decisions) if wanders else 0,
            start=ADAPTING_START if adapts else 1.0,
        )
