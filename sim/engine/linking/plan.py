"""What goes into a linked loop. It is all read from the match that is about to be played."""

import hashlib
from dataclasses import dataclass
from typing import Any

from sim.engine.bridge.setting_names import setting_name
from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.engine.rule_functions import RuleFunction, StrategyKernel, functions_of
from sim.kit import shapes, views
from sim.kit.search import Hooks

Callee = RuleFunction | StrategyKernel


@dataclass(frozen=True)
class Plan:
    """`numbers` and `hooks` are by the names of their settings. A number comes with its size in bytes."""

    numbers: dict[str, tuple[int, int]]
    hooks: dict[str, RuleFunction]
    strategies: tuple[Callee, ...]  # By chair.
    rules: bytes | None  # None if the loop must read the match's own.

    @classmethod
    def of(cls, experiment: Experiment, match: Match) -> "Plan":
        own = functions_of(experiment)
        hooks = {setting_name(Hooks, name): hook for name, hook in own.hooks.items()}
        strategies = tuple(own.strategy(player.strategy) for player in experiment.lineup)
        first, *others = (_numbers_in(match.chairs[place]) for place in range(experiment.players))
        alike = {
            name: value for name, value in first.items() if all(other[name] == value for other in others)
        }
        rules = None if _needs_its_own_rules(match) else views.raw(match.rules).tobytes()
        return cls(_numbers_in(match) | alike, hooks, strategies, rules)

    @property
    def functions(self) -> list[Callee]:
        return list(dict.fromkeys([*self.hooks.values(), *self.strategies]))

    def key(self) -> str | None:
        """It differs for any two plans whose code could. It is None if that cannot be told."""
        keys = [function.key for function in (*self.hooks.values(), *self.strategies)]
        facts = repr((self.numbers, list(self.hooks), keys, self.rules is None)).encode()
        return hashlib.sha256(facts + (self.rules or b"")).hexdigest() if all(keys) else None


def _numbers_in(record: Any) -> dict[str, tuple[int, int]]:
    cls, members = record._shape.cls, record._shape.members
    return {
        setting_name(cls, name): (int(getattr(record, name)), members[name][1].size)
        for name in sorted(cls._settings)
        if isinstance(members[name][1], shapes.Scalar)
    }


def _needs_its_own_rules(match: Match) -> bool:
    """The loop writes each player's options into them, or a paused turn may pass to other code with them."""
    is_written = match.seatings > 1 and len(match.personal_offsets) > 0
    return is_written or (match.asks and (match.has_opening or match.has_prover or match.has_follower))
