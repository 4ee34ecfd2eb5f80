"""One player beside another: how a training chooses among its candidates, and how its strength is told."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.learning.lineups import set_apart, with_lineup
from sim.learning.trainer import ThreadPool
from sim.observers.block import play_block
from sim.results.estimate import Estimate
from sim.results.metrics import Metric, Unit
from sim.results.tally import POINT, WIN, Tally
from sim.results.wording import figure
from sim.stats.deals import Mean
from sim.stats.intervals import ALPHA

WINS, SCORE, TURNS = "win.share", "score.mean", "turns.mean"
UNITS: dict[str, Unit] = {WINS: "share", SCORE: "number", TURNS: "turns"}
LABELS = {WINS: "Share of games won", SCORE: "Mean score", TURNS: "Mean length"}
METRICS = [Metric(name, label, UNITS[name]) for name, label in LABELS.items()]
VERBS = {WINS: "wins", SCORE: "scores", TURNS: "takes"}
MARGIN = 0.1  # A player is much weaker if it falls short of a fair share by this part of it.


def is_contested(experiment: Experiment) -> bool:
    return experiment.players > 1 and not experiment.game.cooperative


def meeting(table: Experiment, one: Player, other: Player) -> list[Experiment]:
    """Rivals meet as one against a table of the other. Otherwise each has the table to itself."""
    if not is_contested(table):
        return [with_lineup(table, one), with_lineup(table, other)]
    one = set_apart(one) if one == other else one
    return [replace(with_lineup(table, one, other), same_deals=True)]


@dataclass(frozen=True)
class Showing:
    """How one player did beside another, on the same deals. Each figure is for one seat."""

    metric: str
    own: Mean
    other: Mean
    rivals: int = 0  # How many seats the other had at their table. It is 0 if they played apart.

    @classmethod
    def of(cls, metric: str, experiments: Sequence[Experiment], tallies: Sequence[Tally]) -> "Showing":
        """From the games of a `meeting`."""
        table = experiments[0]
        seats, deals = range(table.players), tallies[0].games / table.seatings

        def mean(tally: Tally, players: range) -> Mean:
            if metric == TURNS:
                return Mean.of(tally["turns"], tally["games"], deals)
            kind, scale = ("win", WIN) if metric == WINS else ("score", POINT)
            first, *rest = (tally[f"{kind}.player{player + 1}"] for player in players)
            shared = metric == WINS and not is_contested(table)
            return Mean.of(sum(rest, first), tally["games"] * (1 if shared else len(players)), deals, scale)

        if is_contested(table):
            return cls(metric, mean(tallies[0], seats[:1]), mean(tallies[0], seats[1:]), len(seats) - 1)
        return cls(metric, mean(tallies[0], seats), mean(tallies[1], seats))

    @property
    def edge(self) -> Mean:
        """Above 0 if it did better."""
        return self.other - self.own if self.metric == TURNS else self.own - self.other

    @property
    def margin(self) -> float:
        """The least edge that would matter to a person. For two rivals it is a split of 55% to 45%."""
        if self.metric == WINS:
            return MARGIN / (self.rivals or 2)
        spread = math.sqrt(max(side.variance * side.deals for side in (self.own, self.other)))
        return max(2 * MARGIN * spread, MARGIN**2 * abs(self.other.value), MARGIN**6)

    def reversed(self) -> "Showing":
        return replace(self, own=self.other, other=self.own)

    def told(self, mean: Mean, alpha: float = ALPHA) -> Estimate:
        return mean.share(alpha) if self.metric == WINS else mean.estimate(alpha)

    def in_words(self, alpha: float = ALPHA) -> str:
        """`wins 71% (±2) of games to 29% (±2)`."""
        own, other = (figure(self.told(side, alpha), UNITS[self.metric]) for side in (self.own, self.other))
        of = {WINS: "of games", SCORE: "a game", TURNS: "turns"}[self.metric]
        return f"{VERBS[self.metric]} {own} {of} to {other}"


@dataclass(frozen=True)
class Evaluator:
    """Short meetings, played within a training."""

    table: Experiment
    metric: str
    pool: ThreadPool

    def between(self, one: Player, other: Player, deals: int) -> Showing:
        experiments = meeting(self.table, one, other)
        return Showing.of(
            self.metric, experiments, [self._play(experiment, deals) for experiment in experiments]
        )

    def _play(self, experiment: Experiment, deals: int) -> Tally:
        parts, tallies = min(self.pool.threads, deals), {}
        cuts = [deals * part // parts * experiment.seatings for part in range(parts + 1)]

        def play(part: int) -> None:
            tallies[part] = play_block(experiment, cuts[part], cuts[part + 1]).tally

        self.pool.each(play, parts)
        return sum((tallies[part] for part in range(1, parts)), tallies[0])
