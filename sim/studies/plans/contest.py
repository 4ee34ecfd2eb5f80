"""All that was learnt of the plans by playing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.learning.evaluation import UNITS, Showing
from sim.learning.plans.metagame import Metagame
from sim.learning.plans.repertoire import Repertoire
from sim.stats.duel import Duel
from sim.stats.intervals import ALPHA
from sim.studies.plans.portrait import Portrait
from sim.studies.shared.plans import SeatedPlan


@dataclass(frozen=True)
class Contest:
    table: Experiment
    repertoire: Repertoire
    portraits: Sequence[Portrait]
    metagame: Metagame
    showings: Mapping[tuple[int, int], Showing]  # By the places of two plans.
    beside_strategies: Mapping[tuple[int, Player], Showing]

    @property
    def plans(self) -> list[SeatedPlan]:
        return [portrait.seated for portrait in self.portraits]

    @property
    def metric(self) -> str:
        return self.repertoire.plans[0].learnt.metric

    def duel(self, showing: Showing) -> Duel:
        meetings = len(self.showings) + len(self.beside_strategies)
        return Duel(showing.own, showing.other, UNITS[showing.metric], ALPHA / meetings)
