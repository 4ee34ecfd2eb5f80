"""Two players on the same deals: which is better, and figures that say the same."""

from dataclasses import dataclass
from functools import cached_property

from sim.results.estimate import Estimate
from sim.results.metrics import Unit
from sim.results.wording import amount, beside, figure
from sim.stats.deals import Mean

PHRASES = {
    "share": "wins {} of games to {}",
    "number": "scores {} a game to {}",
    "turns": "takes {} turns to {}",
}


@dataclass(frozen=True)
class Duel:
    """Shares of wins, scores, or lengths, of which less is better. `alpha` is that of the verdict."""

    own: Mean
    other: Mean
    unit: Unit
    alpha: float

    @cached_property
    def edge(self) -> Estimate:
        """Above 0 if the first did better."""
        return (self.other - self.own if self.unit == "turns" else self.own - self.other).estimate(self.alpha)

    @property
    def middle(self) -> float:
        return (self.own.value + self.other.value) / 2

    @cached_property
    def ranges(self) -> tuple[Estimate, Estimate]:
        """Each side's figure, widened so that the two intervals are apart only if the edge is sure."""
        lead = -self.edge if self.unit == "turns" else self.edge
        return self._widened(self.own, lead), self._widened(self.other, -lead)

    def _widened(self, side: Mean, lead: Estimate) -> Estimate:
        value, low, high = side.share(self.alpha) if self.unit == "share" else side.estimate(self.alpha)
        if value == 0 and lead.high < 0:  # The doubt is all the other side's, and must not blur "never".
            return Estimate(value, low, high)
        widened = Estimate(
            value, min(low, self.middle + lead.low / 2), max(high, self.middle + lead.high / 2)
        )
        return widened.clipped(0.0, 1.0) if self.unit == "share" else widened

    def in_words(self) -> str:
        """`wins 71% (±2) of games to 29% (±2)`. Where only shared luck blurs those, it gives the edge."""
        phrase = PHRASES[self.unit]
        if not self.edge.excludes_zero or all(side.side_of(self.middle) for side in self.ranges):
            return phrase.format(*(figure(side, self.unit, lines=[self.middle]) for side in self.ranges))
        both = phrase.format(*(beside(side.value, self.edge, self.unit) for side in (self.own, self.other)))
        how = "better" if self.edge.value > 0 else "worse"
        return f"{both}, which on the same deals is {how} by {amount(abs(self.edge), self.unit)}"
