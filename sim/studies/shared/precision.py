"""`--precision`: which figures it is about, and when they are known well enough."""

from collections.abc import Iterable, Sequence

from sim.errors import BadInput
from sim.results.estimate import Estimate
from sim.results.finding import Finding
from sim.results.metrics import Metric

MOST_GAMES_BY_DEFAULT = 10**8
# No interval can allow for a jackpot that has not come up. In this many games, one that happens once in
# 5,000 comes up 98 times in 100.
GAMES_FOR_A_MEAN = 20_000


class Precision:
    def __init__(self, within: float, metrics: Sequence[Metric]) -> None:
        self.within, self.aims = within, {metric.name for metric in metrics} - {"turns.max"}
        self.means = {metric.name for metric in metrics if metric.is_mean}
        if not self.aims:
            raise BadInput("turns.max has no interval, so --precision cannot apply. Choose another --metric.")
        # Any share is known to within ±1 before a game is played, so a percentage was meant.
        if within >= 1 and all(metric.unit == "share" for metric in metrics if metric.name in self.aims):
            raise BadInput(
                f"--precision {within:g} is too wide for a share, which is at most 1. "
                f"For ±{within:g} in 100, write {within:g}%."
            )

    def is_reached(self, estimates: Iterable[tuple[str, Estimate]]) -> bool:
        return all(estimate.margin <= self.within for name, estimate in estimates if name in self.aims)

    def may_stop(self, estimates: Iterable[tuple[str, Estimate]], games: int, usual: int) -> bool:
        """A mean must also have had games enough to show its rare ones, but at most the `usual` number."""
        estimates = list(estimates)
        means = [estimate for name, estimate in estimates if name in self.means]
        if means and games < min(GAMES_FOR_A_MEAN, usual):
            return False
        if games < usual and any(mean.value == 0 for mean in means):  # All that it has may be yet to come.
            return False
        return self.is_reached(estimates)

    def missed(self, games: int) -> Finding:
        text = f"The precision of ±{self.within:g} was not reached within {games:,} games."
        return Finding(f"{text} Raise --games, or ask for less.", "warning", "precision").on("not judged")
