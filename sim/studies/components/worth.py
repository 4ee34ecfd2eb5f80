"""From the sums of `CardCounts` to each card's worth and use.

Worth comes from the opening deal, which nothing that a player does can affect. It is the slope of a hand's
win on its copies of the card, among hands of the same seat, role and size. That is one copy against one of
the other cards. The card itself is part of the average card, so the slope is scaled by the others' share.
"""

import math
from functools import cached_property

import numpy as np

from sim.engine.experiment import Experiment
from sim.engine.hands import hands_of, played_table
from sim.engine.rules import card_names, unchanged_rows
from sim.observers.cards import CardCounts
from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.results.tally import WIN
from sim.runner.job import Job
from sim.runner.total import Total
from sim.sheets import Rows
from sim.stats import intervals
from sim.stats.intervals import ALPHA

WORTH = Metric("worth", "Win chance that one copy adds to an opening hand", "share", "card worth")
DRAWN = Metric("drawn.per_game", "Copies drawn per game", "number", "card use", "some cards' draws per game")
PLAYED = Metric(
    "played.per_game", "Copies played per game", "number", "card use", "some cards' plays per game"
)
USED = Metric(
    "played.per_draw", "Copies played for each drawn", "number", "card use", "some cards' plays per draw"
)
METRICS = (WORTH, DRAWN, PLAYED, USED)
ROUNDING = 1e-12  # A sum of squares below this share of its terms is nothing but their rounding.


class CardEstimates:
    """The estimates that some followed games give, for each row of the job's table."""

    def __init__(self, job: Job, total: Total) -> None:
        (counts,) = job.statistics
        assert isinstance(counts, CardCounts)
        self.counts, self.table, self.experiment = counts, counts.table, counts.experiment
        self.followed = followed = total.summed
        self.games = total.games
        self._used = followed.games_by_group > 0  # The groups that have games.
        self._groups = int(self._used.sum())
        self.drawn, self.played = followed["uses"].sum(axis=0).T
        self.dealt = followed["by_card"][..., 0].sum(axis=(0, 1))

    def estimates(self, metric: Metric, alpha: float = ALPHA) -> list[Estimate]:
        return self._worths(alpha) if metric is WORTH else self._rates(metric, alpha)

    def _rates(self, metric: Metric, alpha: float) -> list[Estimate]:
        drawn, played = np.moveaxis(self.followed["uses"][self._used].astype(float), 2, 0)
        games = self.followed["endings"][self._used].sum(axis=1, keepdims=True).astype(float)
        tops, bottoms = drawn if metric is DRAWN else played, drawn if metric is USED else games
        total = np.where(bottoms.sum(axis=0) > 0, bottoms.sum(axis=0), math.nan)
        values, deviations = tops.sum(axis=0) / total, intervals.jackknife(tops, bottoms)
        totals = np.broadcast_to(total, values.shape)
        return [
            intervals.mean(value, own, self._groups, alpha, count).clipped(0.0)
            for value, own, count in zip(values.tolist(), deviations.T, totals.tolist(), strict=True)
        ]

    def _worths(self, alpha: float) -> list[Estimate]:
        worths, variance, evidence = self._fit
        halves = intervals.half_width(variance, self._groups, alpha, intervals.could_hide(alpha) / evidence)
        return [
            Estimate(worth, worth - half, worth + half).clipped(-1.0, 1.0)
            for worth, half in zip(worths.tolist(), halves.tolist(), strict=True)
        ]

    @cached_property
    def _fit(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's worth, the jackknife's variance of it, and about how many hands it rests on."""
        by_hand, by_card = self.followed["by_hand"][self._used], self.followed["by_card"][self._used]
        all_hands, all_cards = by_hand.sum(axis=0, dtype=float), by_card.sum(axis=0, dtype=float)
        worth, evidence = _worth(all_hands, all_cards)
        left_out = np.array(
            [
                _worth(all_hands - one, all_cards - other)[0]
                for one, other in zip(by_hand, by_card, strict=True)
            ]
        )
        variance = np.square(left_out - left_out.mean(axis=0)).sum(axis=0) * (1 - 1 / self._groups)
        return worth, variance, evidence


def _worth(by_hand: np.ndarray, by_card: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row whose copies in a hand never vary by chance has no worth to measure, and gets NaN."""
    hands, size, size_size, win, size_win = by_hand.T[:, :, None]
    copies, copies_copies, copies_size, copies_win = np.moveaxis(by_card, 2, 0)
    hands = np.maximum(hands, 1)
    # Within each place, take out the means, and then all that goes with the size of the hand.
    sizes = size_size - size**2 / hands
    with_size = copies_size - copies * size / hands
    per_card = with_size / np.where(sizes > ROUNDING * size_size, sizes, math.inf)
    spread = (copies_copies - copies**2 / hands - per_card * with_size).sum(axis=0)
    gain = (copies_win - copies * win / hands - per_card * (size_win - size * win / hands)).sum(axis=0)
    varies = spread > ROUNDING * copies_copies.sum(axis=0)
    spread, dealt = np.where(varies, spread, math.nan), copies.sum(axis=0) * varies
    return gain / (spread * WIN) * (1 - dealt / max(dealt.sum(), 1)), spread


def measurable(experiment: Experiment, table: str) -> list[Metric]:
    """Worth and draws need hands, and plays need the game's `card_played`."""
    sees_plays = table == played_table(experiment.game)
    if hands_of(experiment.game, table, experiment.players):
        return list(METRICS) if sees_plays else [WORTH, DRAWN]
    return [PLAYED] if sees_plays else []


def labels_of(experiment: Experiment, table: str) -> list[str]:
    """The names by which --set knows the rows. One made of a row's values outlasts a change to them."""
    return card_names(experiment.game.options[table], rows_as_read(experiment, table))


def rows_as_read(experiment: Experiment, table: str) -> Rows:
    return unchanged_rows(experiment.game, experiment.changed, table, experiment.tables[table])
