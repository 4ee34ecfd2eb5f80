"""The plans that a search has found, and how the cache keeps them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sim.engine.player import Player
from sim.errors import BadInput
from sim.learning.cache import TrainingCache
from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import BEST
from sim.text.names import listed

INDEX = "plans"


@dataclass(frozen=True)
class Plan:
    learnt: TrainedPlayer
    marks: Sequence[str] = ()  # The names of the moves that mark it out, the most telling first.
    forks: Sequence[Sequence[str]] = ()  # The moves of each line that it takes in only some of its games.
    is_first: bool = False  # Whether it is the plan that self-play settles on.


@dataclass(frozen=True)
class Repertoire:
    plans: Sequence[Plan]  # The strongest is first.
    tried: int  # How many players were trained, beside the first.
    has_choices: bool = True
    common: Sequence[str] = ()  # The moves that all the plans favour, if there are several plans.

    def numbered(self, number: int, player: Player, game: str) -> Plan:
        if 1 <= number <= len(self.plans):
            return self.plans[number - 1]
        known = [
            f"plan={place}" + (f" ({', '.join(plan.marks[:3])})" if plan.marks else "")
            for place, plan in enumerate(self.plans, 1)
        ]
        raise BadInput(
            f"{player}: {game} has no plan {number}. Use {listed([f'plan={BEST}', *known], 'or')}."
        )

    def write(self, cache: TrainingCache) -> None:
        for number, plan in enumerate(self.plans):
            cache.write(f"plan{number}", plan.learnt.to_bytes())
        facts = [[plan.marks, plan.forks, plan.is_first] for plan in self.plans]
        cache.write(INDEX, json.dumps([facts, self.tried, self.has_choices, self.common]).encode())
        cache.drop_checkpoints()

    @classmethod
    def read(cls, cache: TrainingCache) -> "Repertoire | None":
        if not (index := cache.read(INDEX)):
            return None
        facts, *others = json.loads(index)
        players = [cache.read_player(f"plan{number}") for number in range(len(facts))]
        plans = [Plan(learnt, *rest) for learnt, rest in zip(players, facts, strict=True) if learnt]
        return cls(plans, *others) if len(plans) == len(facts) else None
