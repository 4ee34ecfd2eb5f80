"""One nudge against the rules as they are, and its verdict."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate, Estimates
from sim.results.facts import Thresholds
from sim.studies.each.nudges import Nudge
from sim.studies.shared import effects
from sim.studies.shared.effects import Effect, EffectVerdict


@dataclass
class NudgeTrial:
    nudge: Nudge
    after: Experiment
    effect: Effect
    changes: Estimates  # With intervals that hold for all the nudges at once.
    thresholds: Thresholds

    @cached_property
    def sized(self) -> Estimates:
        return self.effect.in_thresholds(self.changes, self.thresholds)

    @property
    def verdict(self) -> EffectVerdict:
        return effects.verdict_of(self.sized)

    @property
    def largest(self) -> str:
        return effects.decisive(self.sized)

    @property
    def size(self) -> Estimate:
        return effects.size_of(self.sized)

    @property
    def rank(self) -> tuple[bool, float, int]:
        """What matters comes first, and then the larger effect."""
        return self.verdict != "matters", -self.size.value, get_args(EffectVerdict).index(self.verdict)
