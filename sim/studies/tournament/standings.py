"""What a tournament's tallies say about each strategy, and about each pair of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from sim.engine.player import Player
from sim.loading.game import Game
from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.results.tally import POINT, WIN
from sim.runner.job import Job
from sim.runner.total import Total
from sim.stats.deals import Mean
from sim.stats.duel import Duel
from sim.stats.intervals import ALPHA
from sim.stats.ratings import ratings

WINS = Metric("win.share", "Share of games won", "share")
RATING = Metric("rating", "Rating", "number")
SCORE = Metric("score.mean", "Mean score", "number", subject="the mean score")
TURNS = Metric("turns.mean", "Mean length", "turns", subject="the mean length")
GAIN = Metric("win.difference", "Share of games won, less the other's", "share")

Pairing = tuple[Player, Player]


def metrics_for(game: Game, contested: bool) -> list[Metric]:
    metrics = [WINS, RATING] if contested else [WINS, TURNS, GAIN]
    return [SCORE, *metrics] if game.for_score else metrics


@dataclass(frozen=True)
class Meeting:
    """The games of two strategies against each other, or of one by itself."""

    job: Job
    played: Total

    @property
    def sides(self) -> list[Player]:
        return list(dict.fromkeys(self.job.experiments[0].lineup))

    @property
    def deals(self) -> float:
        return self.played.games / self.job.stride

    def total(self, column: str) -> int:
        return sum(tally.total(column) for tally in self.played.tallies)

    def mean(self, metric: Metric, side: Player) -> Mean:
        """A side's share of the wins, its mean score for a seat, or the games' mean length."""
        tallies = list(zip(self.job.experiments, self.played.tallies, strict=True))
        kind, scale = ("win", WIN) if metric is WINS else ("score", POINT)
        columns = [
            tally[f"{kind}.player{place + 1}"]
            for experiment, tally in tallies
            for place, player in enumerate(experiment.lineup)
            if player == side and metric is not TURNS
        ]
        games = np.sum([tally["games"] for _, tally in tallies], axis=0)
        if metric is TURNS:
            columns, scale = [tally["turns"] for _, tally in tallies], 1
        elif metric is SCORE:
            games = games // len(tallies) * len(columns)
        return Mean.of(np.sum(columns, axis=0), games, self.deals, scale)


class Standings:
    """`whole` is false if some meetings were never played. Then there are no overall figures."""

    def __init__(
        self, entrants: Sequence[Player], meetings: Sequence[Meeting], whole: bool, ladder: bool
    ) -> None:
        self.meetings, self.whole, self.ladder = meetings, whole, ladder
        self.entrants = [
            player for player in entrants if any(player in meeting.sides for meeting in meetings)
        ]
        self.game = meetings[0].job.experiments[0].game
        self.contested = len(meetings[0].sides) > 1
        self.metrics = metrics_for(self.game, self.contested)
        # For each pair, the meeting that holds the first one's games.
        self._where: dict[Pairing, Meeting] = {}
        for meeting in meetings:
            side = meeting.sides[0]
            if self.contested:
                self._where[side, meeting.sides[1]] = self._where[meeting.sides[1], side] = meeting
            else:
                self._where |= {(side, other): meeting for other in entrants}
        self.pairs = [
            (one, other)
            for one, other in permutations(self.entrants, 2)
            if (one, other) in self._where
            and (not ladder or abs(entrants.index(one) - entrants.index(other)) == 1)
        ]

    @property
    def alpha(self) -> float:
        """The chance of error for one verdict, allowing for all the pairs that are compared."""
        return ALPHA / (len(self.pairs) / 2)

    @cached_property
    def stake(self) -> Metric:
        """What tells better from worse. Where nobody ever loses, as in a solitaire race, it is speed."""
        if self.game.for_score:
            return SCORE
        always = all(meeting.total("end.win") == meeting.total("games") for meeting in self.meetings)
        return TURNS if always and not self.contested else WINS

    def against(self, metric: Metric, one: Player, other: Player) -> Mean:
        return self._where[one, other].mean(metric, one)

    def overall(self, metric: Metric, one: Player) -> Mean:
        return Mean.average([meeting.mean(metric, one) for meeting in self.meetings if one in meeting.sides])

    def edge(self, one: Player, other: Player, metric: Metric | None = None) -> Mean:
        """By how much `one` does better than `other` on the same deals."""
        metric = metric or self.stake
        ours, theirs = self.against(metric, one, other), self.against(metric, other, one)
        return theirs - ours if metric is TURNS else ours - theirs

    def points(self, one: Player, other: Player) -> Mean:
        """`one`'s share of the points, where a game that nobody won is worth half to each."""
        edge = self.edge(one, other, WINS)
        return Mean((1 + edge.value) / 2, edge.deviations / 2, edge.deals)

    def duel(self, one: Player, other: Player) -> Duel:
        ours, theirs = self.against(self.stake, one, other), self.against(self.stake, other, one)
        return Duel(ours, theirs, self.stake.unit, self.alpha)

    def beats(self, one: Player, other: Player) -> bool:
        return self.duel(one, other).edge.low > 0

    @cached_property
    def ratings(self) -> Mapping[Player, Estimate]:
        if not (self.contested and self.whole):
            return {}
        place = self.entrants.index
        sides = [meeting.sides for meeting in self.meetings]
        points = {(place(one), place(other)): self.points(one, other) for one, other in sides}
        return dict(zip(self.entrants, ratings(points), strict=True))

    @cached_property
    def ranked(self) -> list[Player]:
        """The best first, but a ladder stays in its order."""
        if self.ladder or not self.whole:
            return self.entrants
        if self.ratings and self.stake is WINS:
            return sorted(self.entrants, key=lambda one: -self.ratings[one].value)
        sign = 1 if self.stake is TURNS else -1
        return sorted(self.entrants, key=lambda one: sign * self.overall(self.stake, one).value)

    def estimates(self, as_judged: bool = False) -> Iterator[tuple[Player, Player | None, Metric, Estimate]]:
        """Each strategy's overall figures, and then those against each opponent.

        `as_judged`, what a verdict rests on has that verdict's range, and not a plain 95% one.
        """
        means = [metric for metric in self.metrics if metric not in (RATING, GAIN)]
        for one in self.ranked:
            # A rung meets only its neighbours, so its mean over them would say nothing of its strength.
            if not self.contested or (self.whole and not self.ladder):
                yield from ((one, None, metric, told(self.overall(metric, one), metric)) for metric in means)
            if self.ratings:
                yield one, None, RATING, self.ratings[one]
        for one, other in permutations(self.ranked, 2):
            if (one, other) not in self.pairs:
                continue
            if not self.contested:
                gain = self.edge(one, other, WINS).estimate(self.alpha if as_judged else ALPHA)
                yield one, other, GAIN, gain.clipped(-1.0, 1.0)
            for metric in means if self.contested else ():
                if as_judged and metric is self.stake:
                    yield one, other, metric, self.duel(one, other).ranges[0]
                else:
                    yield one, other, metric, told(self.against(metric, one, other), metric)


def told(mean: Mean, metric: Metric) -> Estimate:
    return mean.share() if metric is WINS else mean.estimate()
