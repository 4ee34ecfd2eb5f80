"""What `plans` found, as data. docs/plans.md says what each field of the JSON means."""

from dataclasses import dataclass, field

from sim.results.facts import Facts
from sim.results.metrics import Metric
from sim.results.records import ResultRecord

SHARE = Metric("share", "Its part of the mix that cannot be exploited", "share")


@dataclass(frozen=True)
class PlanRecord(ResultRecord):
    strategy: str  # What to give -s.
    name: str  # Such as "plan 1 (Village, Smithy)".
    marks: list[str]
    share: float
    share_low: float
    share_high: float
    viable: bool
    self_play: bool  # Whether it is the plan that plain `learned` follows.


@dataclass(kw_only=True)
class PlansFacts(Facts):
    verdict: str = ""
    plans: list[PlanRecord] = field(default_factory=list)
    has_choices: bool = True
    effort: float = 0.0
    training_seed: int = 0
    tried: int = 0  # How many players the search trained, beside plain `learned`.
    stake: str = ""  # The metric that tells better from worse.
    contested: bool = False


FACTS = PlansFacts
