"""A game's plans, seated and ready to play: for `plans`, and for the studies that judge across them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations

from sim.engine.experiment import Experiment
from sim.engine.player import Player, read_player
from sim.learning.evaluation import Showing, is_contested, meeting
from sim.learning.lineups import with_lineup
from sim.learning.plans.metagame import Metagame
from sim.learning.plans.repertoire import Plan, Repertoire
from sim.learning.preparing import all_with_learning, plans_of
from sim.results.estimate import Estimate
from sim.results.tally import Tally
from sim.studies.shared.design import is_pass
from sim.studies.shared.study import Study
from sim.text import names

RIDDING = ("discard", "trash", "show", "reveal", "return")  # Such moves seldom say what a plan is about.
VAGUE = re.compile(r"true|false|yes|no|seat\d+", re.IGNORECASE)
NAMED_BY = 2  # A plan is called after so many of its marks.


@dataclass(frozen=True)
class SeatedPlan:
    number: int
    plan: Plan
    player: Player

    @property
    def marks(self) -> list[str]:
        """What it takes and plays comes first. A pass is a mark only if there is no other."""
        parts = {mark: tuple(mark.split(".")) for mark in self.plan.marks}
        marks = [mark for mark in parts if not is_pass(parts[mark])] or list(parts)
        named = Counter(parts[mark][-1] for mark in marks if names.fold(parts[mark][0]) not in RIDDING)
        return sorted(
            marks, key=lambda mark: (names.fold(parts[mark][0]) in RIDDING, named[parts[mark][-1]] < 2)
        )

    @property
    def name(self) -> str:
        """`plan 1 (Village, Smithy)`. A move's last part names it, unless that says nothing by itself."""
        words = [
            last if last[:1].isalpha() and not VAGUE.fullmatch(last) else mark
            for mark in self.marks
            for last in mark.split(".")[-1:]
        ]
        few = ", ".join(list(dict.fromkeys(words))[:NAMED_BY])
        return f"plan {self.number} ({few})" if few else f"plan {self.number}"


def seated_plans(study: Study, table: Experiment, learner: Player) -> tuple[Repertoire, list[SeatedPlan]]:
    """The plans that this learner's settings give, which are searched for if the cache lacks them."""
    repertoire, resources = plans_of(table, learner, study.session.resources), study.session.resources
    plain = replace(learner, settings={**learner.settings, **learner.unsaid}).banned(())
    tables = [
        with_lineup(table, read_player(table.game, plain.changed("plan", number), table.rules))
        for number in range(1, len(repertoire.plans) + 1)
    ]
    players = [trained.lineup[0] for trained in all_with_learning(tables, resources)]
    pairs = enumerate(zip(repertoire.plans, players, strict=True), 1)
    return repertoire, [SeatedPlan(number, plan, player) for number, (plan, player) in pairs]


@dataclass(frozen=True)
class RoundRobin:
    """Each plan alone at a table of each other, on the same deals. Without rivals, each plays by itself."""

    table: Experiment
    players: Sequence[Player]

    @property
    def _pairs(self) -> list[tuple[int, int]]:
        pairs = combinations if self.table.players == 2 else permutations
        return list(pairs(range(len(self.players)), 2)) if is_contested(self.table) else []

    @property
    def experiments(self) -> list[Experiment]:
        meetings = [
            meeting(self.table, self.players[one], self.players[other])[0] for one, other in self._pairs
        ]
        return meetings or [with_lineup(self.table, player) for player in self.players]

    def showings(self, tallies: Sequence[Tally]) -> dict[tuple[int, int], Showing]:
        """`tallies` are those of `experiments`."""
        metric, experiments = self.players[0].learnt.metric, self.experiments
        if not self._pairs:
            return {
                (one, other): Showing.of(metric, experiments, [tallies[one], tallies[other]])
                for one, other in permutations(range(len(self.players)), 2)
            }
        played = {
            pair: Showing.of(metric, [experiment], [tally])
            for pair, experiment, tally in zip(self._pairs, experiments, tallies, strict=True)
        }
        return {pair[::-1]: showing.reversed() for pair, showing in played.items()} | played

    def metagame(self, tallies: Sequence[Tally], alpha: float) -> Metagame:
        """Its intervals hold for all the pairs at once."""
        showings, plans = self.showings(tallies), range(len(self.players))
        alpha /= max(1, len(self._pairs) or len(showings) // 2)
        edges = [
            [
                Estimate(0, 0, 0) if one == other else showings[one, other].edge.estimate(alpha)
                for other in plans
            ]
            for one in plans
        ]
        return Metagame(edges, max((showing.margin for showing in showings.values()), default=0.0))
