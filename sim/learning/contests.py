"""Short contests, by which a training chooses among its candidates and finds out how it is doing."""

from dataclasses import dataclass, replace

from sim.engine.block import play_block
from sim.engine.experiment import Experiment
from sim.engine.strategy import Player
from sim.learning.course import Pool
from sim.results.estimate import Estimate
from sim.results.metrics import Unit
from sim.stats.deals import Mean
from sim.tally import POINT, WIN, Tally

WINS, SCORE, TURNS = "win.share", "score.mean", "turns.mean"
UNITS: dict[str, Unit] = {WINS: "share", SCORE: "number", TURNS: "turns"}


def with_lineup(experiment: Experiment, *players: Player) -> Experiment:
    """The last player fills the table."""
    lineup = (*players, *[players[-1]] * (experiment.players - len(players)))
    return replace(experiment, lineup=lineup, named=len(players))


def is_contested(experiment: Experiment) -> bool:
    return experiment.players > 1 and not experiment.game.cooperative


@dataclass(frozen=True)
class Showing:
    """How one player did beside another, on the same deals."""

    metric: str
    own: Mean
    other: Mean

    @property
    def edge(self) -> Mean:
        """Above 0 if it did better."""
        return self.other - self.own if self.metric == TURNS else self.own - self.other

    def told(self, mean: Mean) -> Estimate:
        return mean.share() if self.metric == WINS else mean.estimate()


@dataclass(frozen=True)
class Contests:
    table: Experiment
    metric: str
    pool: Pool

    def between(self, one: Player, other: Player, deals: int) -> Showing:
        """Rivals meet as one against a table of the other. Otherwise each has the table to itself."""
        seats = range(self.table.players)
        if not is_contested(self.table):
            own, others = (self._play(with_lineup(self.table, each), deals) for each in (one, other))
            return Showing(self.metric, self._mean(own, seats, deals), self._mean(others, seats, deals))
        # Two that differ only in what they have learnt would be taken for one kind, and never change seats.
        one = replace(one, values=(*one.values, ("side", 1)))
        tally = self._play(replace(with_lineup(self.table, one, other), same_deals=True), deals)
        return Showing(self.metric, self._mean(tally, seats[:1], deals), self._mean(tally, seats[1:], deals))

    def _play(self, experiment: Experiment, deals: int) -> Tally:
        parts, tallies = min(self.pool.threads, deals), {}
        cuts = [deals * part // parts * experiment.seatings for part in range(parts + 1)]

        def play(part: int) -> None:
            tallies[part] = play_block(experiment, cuts[part], cuts[part + 1]).tally

        self.pool.each(play, parts)
        return sum((tallies[part] for part in range(1, parts)), tallies[0])

    def _mean(self, tally: Tally, players: range, deals: int) -> Mean:
        if self.metric == TURNS:
            return Mean.of(tally["turns"], tally["games"], deals)
        kind, scale = ("win", WIN) if self.metric == WINS else ("score", POINT)
        sums = sum(
            (tally[f"{kind}.player{each + 1}"] for each in players[1:]),
            tally[f"{kind}.player{players[0] + 1}"],
        )
        shared = self.metric == WINS and not is_contested(self.table)
        return Mean.of(sums, tally["games"] * (1 if shared else len(players)), deals, scale)
