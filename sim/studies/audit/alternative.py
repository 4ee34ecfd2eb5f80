"""Another reading of a ruling, and its verdict."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from sim.engine.experiment import Experiment
from sim.kit.options import Option
from sim.results.estimate import Estimate, Estimates
from sim.results.facts import Thresholds
from sim.results.finding import ExampleGame, Level
from sim.studies.shared import effects
from sim.studies.shared.effects import Effect
from sim.studies.shared.examples import example_game

ReadingVerdict = Literal["matters", "unsure", "negligible", "not tested"]  # The weightiest is first.


@dataclass
class Alternative:
    """One reading against the current one, at one number of players."""

    ruling: Option
    before: Experiment
    after: Experiment
    effect: Effect
    changes: Estimates  # With intervals that hold for all the audit's alternatives at once.
    sized: Estimates  # Those that the verdict rests on, in thresholds.
    thresholds: Thresholds
    is_inert: bool = False  # Whether it has no event, and changed no game at any number of players.

    @property
    def stated_verdict(self) -> str:
        """For the JSON and the CSV, in which an inert reading has always been negligible."""
        return effects.verdict_of(self.sized) if self.is_inert else self.verdict

    @property
    def reading(self) -> str:
        return str(self.after.rules[self.ruling.name])

    @property
    def change(self) -> dict[str, str]:
        return {self.ruling.name: self.reading}

    @property
    def verdict(self) -> ReadingVerdict:
        """If no game differed, only the ruling's event can show that its situation came up at all."""
        if self.effect.identical and not self.arises.value > 0:
            return "not tested"
        return effects.verdict_of(self.sized)

    @property
    def level(self) -> Level:
        return "unsure" if self.verdict == "not tested" else effects.LEVELS[self.verdict]

    def meaning_of(self, reading: object) -> str:
        return dict(self.ruling.meanings).get(str(reading), "").rstrip(".")

    @property
    def largest(self) -> str:
        return effects.decisive(self.sized)

    @property
    def rank(self) -> tuple[int, float]:
        return get_args(ReadingVerdict).index(self.verdict), -self.size.value

    @property
    def size(self) -> Estimate:
        return effects.size_of(self.sized)

    @property
    def arises(self) -> Estimate:
        """The share of games in which the ruling's situation comes up, if the game counts it."""
        return self.effect.old.get(f"{self.ruling.event}.games", Estimate(math.nan))

    @property
    def example(self) -> ExampleGame | None:
        """A game in which the readings diverge."""
        indices = self.effect.difference.examples if self.effect.difference else ()
        return example_game(self.before, indices[0], self.change) if indices else None
