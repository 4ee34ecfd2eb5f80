"""The estimates that one tally gives."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import permutations

import numpy as np

from sim.results.estimate import NOT_JUDGED, Estimate
from sim.results.metrics import PERCENTILES, SEAT_KINDS, UNFINISHED, Metric, metrics_of, named
from sim.results.tally import STARTS, WIN, Tally
from sim.stats import intervals
from sim.stats.intervals import ALPHA


class Sample:
    """A tally of at least one game, with what its statistics must know of how the games were seated.

    Players with equal entries in `kinds` were interchangeable, so they share their wins.
    `repeats` games in a row were played on each deal, and so are not independent.
    """

    def __init__(
        self, tally: Tally, kinds: Sequence[Hashable] = (), repeats: int = 1, cooperative: bool = False
    ) -> None:
        self.tally, self.repeats, self._seating = tally, repeats, (kinds, repeats, cooperative)
        self.metrics = metrics_of(tally.columns)
        groups = tally.groups[tally["games"] > 0]
        self.groups = len(groups)
        self.totals: dict[str, int] = dict(zip(tally.columns, groups.sum(axis=0).tolist(), strict=True))
        self._sums = dict(zip(tally.columns, groups.astype(float).T, strict=True))
        self.games = self.totals["games"]
        self.unfinished = sum(self.totals[ending] for ending in UNFINISHED)
        self.seats = [f"win.seat{seat}" for seat in named(tally.columns, "win.seat")]
        self.contested = len(self.seats) > 1 and not cooperative  # Whether one seat can outdo another.
        self.mixed = self.contested and len(set(kinds)) > 1  # Whether unlike players take turns in the seats.
        players = [seat.replace("seat", "player") for seat in self.seats]
        kind = dict(zip(players, kinds or players, strict=True))
        self._alike = {one: [other for other in players if kind[other] == kind[one]] for one in players}
        self._alike |= {_score(one): list(map(_score, same)) for one, same in self._alike.items()}
        if cooperative:
            self._alike |= dict.fromkeys(self.seats + players, self.seats)

    @property
    def mostly_finished(self) -> bool:
        """If not, those that did finish are too odd a few to say who is favoured."""
        return 2 * self.unfinished <= self.games

    @cached_property
    def finished(self) -> "Sample":
        """The games that finished, which must be some. It is good only for seats' and players' wins."""
        if not self.unfinished:
            return self
        groups = self.tally.groups.copy()
        groups[:, self.tally.columns.index("games")] -= sum(self.tally[ending] for ending in UNFINISHED)
        return Sample(replace(self.tally, groups=groups), *self._seating)

    @cached_property
    def recounted(self) -> "Sample":
        """The same games, with the seats numbered from the starter and the roles as they end."""
        is_alike = not self.tally.recounts.keys() & self.tally.columns
        return self if is_alike else Sample(self.tally.recounted(), *self._seating)

    @property
    def starters(self) -> list[int]:
        """The seats, from 0, that began some game."""
        later = [self.tally.noted(f"{STARTS}{seat + 1}") for seat in range(1, len(self.seats))]
        return [seat for seat, games in enumerate([self.games - sum(later), *later]) if games]

    @property
    def roles_change(self) -> bool:
        return any(name.startswith(("role.", "meet.")) for name in self.tally.recounts)

    def fair_estimates(self, alpha: float = ALPHA) -> dict[str, Estimate]:
        """Every metric, but with those of the seats' fairness from the finished games, if most were."""
        estimates = self.estimates(alpha)
        if self.contested and self.unfinished:
            own = {name: metric for name, metric in self.metrics.items() if metric.kind in SEAT_KINDS}
            if not self.mostly_finished:
                return estimates | dict.fromkeys(own, NOT_JUDGED)
            estimates |= {
                name: self.finished.ratio(metric, alpha) for name, metric in own.items() if metric.top
            }
            estimates["first_player_advantage"] = self.finished.advantage(0, alpha)
            estimates["seat_gap"] = self.finished.seat_gap(alpha)
        return estimates

    @cached_property
    def deviations(self) -> dict[str, np.ndarray]:
        """The jackknife's deviations, one for each group, for every metric that is a ratio."""
        ratios = [metric for metric in self.metrics.values() if metric.top]
        return dict(zip((metric.name for metric in ratios), self._deviations(ratios).T, strict=True))

    def estimates(self, alpha: float = ALPHA) -> dict[str, Estimate]:
        """Every metric. For a verdict over several of them, divide `alpha` by their number."""
        estimates = {name: self.ratio(metric, alpha) for name, metric in self.metrics.items() if metric.top}
        for event in named(self.tally.columns, "count."):
            self._bound_rates(estimates, event)
        for name, percent in PERCENTILES.items():
            estimates[name] = intervals.quantile(
                self.tally.lengths, percent, self.games / self.repeats, alpha
            )
        estimates["turns.max"] = Estimate(float(self.tally.longest[0]))
        estimates["first_player_advantage"] = self.advantage(0, alpha)
        estimates["seat_gap"] = self.seat_gap(alpha)
        return {name: estimates[name] for name in self.metrics}

    def matchups(self, alpha: float = ALPHA) -> dict[tuple[str, str], Estimate]:
        """Each role's share of the games that it played with each other role."""
        roles = named(self.tally.columns, "role.games.")
        shares = {}
        for pair in named(self.tally.columns, "meet.games."):
            role, opponent = (roles[int(number)] for number in pair.split("."))
            if role != opponent and self.totals[f"meet.games.{pair}"]:
                metric = Metric(
                    pair, "", "share", top=f"meet.wins.{pair}", bottom=f"meet.games.{pair}", scale=WIN
                )
                shares[role, opponent] = self.ratio(metric, alpha)
        return shares

    def ratio(self, metric: Metric, alpha: float = ALPHA) -> Estimate:
        """One metric that is a ratio of two columns."""
        tops, bottom = self._tops(metric), self.totals[metric.bottom]
        if not bottom:
            return Estimate(math.nan)
        value = sum(self.totals[column] for column in tops) / (bottom * metric.scale)
        if metric.unit == "share":
            # Players of one kind cannot each win a game, so it is their joint share that runs from 0 to 1.
            return Estimate(
                *(part / len(tops) for part in intervals.wilson(value, self.trials(metric), alpha))
            )
        value /= len(tops)
        mean = intervals.mean(value, self.deviations[metric.name], self.groups, alpha, bottom, self.repeats)
        if self.is_true_or_false(metric):
            return mean.clipped(0.0, 1.0)
        counted = metric.scale == 1
        return mean.clipped(0.0) if counted else mean

    def is_true_or_false(self, metric: Metric) -> bool:
        """Whether a measure's sum in every group is a count of some of its games.

        That says little of a mean well inside 0 to 1, but then its interval needs no cutting either.
        """
        if metric.kind != "measure":
            return False
        sums, games = self.tally[metric.top], self.tally["games"]
        return bool(np.all((sums % metric.scale == 0) & (sums >= 0) & (sums <= games * metric.scale)))

    def _tops(self, metric: Metric) -> list[str]:
        return self._alike.get(metric.top, [metric.top])

    def _deviations(self, metrics: list[Metric]) -> np.ndarray:
        tops = [sum(self._sums[column] for column in self._tops(metric)) for metric in metrics]
        bottoms = [self._sums[metric.bottom] for metric in metrics]
        scales = [metric.scale * len(self._tops(metric)) for metric in metrics]
        return intervals.jackknife(np.transpose(tops), np.transpose(bottoms)) / np.array(scales)

    def trials(self, metric: Metric) -> float:
        """The effective sample size: how many independent games would tell as much about a share."""
        games, tops = self.totals[metric.bottom], self._tops(metric)
        if self.repeats == 1:
            return games
        share = sum(self.totals[column] for column in tops) / (games * metric.scale)
        variance = float(np.square(self._deviations([metric]) * len(tops)).sum())
        variance *= (intervals.student(ALPHA, self.groups - 1) / intervals.normal(ALPHA)) ** 2
        deals = games / self.repeats
        return max(deals, min(share * (1 - share) / variance, games)) if variance > 0 else deals

    def _bound_rates(self, estimates: dict[str, Estimate], event: str) -> None:
        """An event happens at least once in each game that has it, which bounds a rare one's rates."""
        share = estimates[f"{event}.games"]
        for name in (f"{event}.per_game", f"{event}.per_turn"):
            if bottom := self.totals[self.metrics[name].bottom]:
                rate, least = estimates[name], share.times(self.games / bottom)
                estimates[name] = rate._replace(low=max(rate.low, least.low), high=max(rate.high, least.high))

    @cached_property
    def _seat_shares(self) -> tuple[list[float], float]:
        """Each seat's share of the wins, and the number of independent games behind them all."""
        shares = [self.totals[seat] / (WIN * self.games) for seat in self.seats]
        return shares, min(self.trials(self.metrics[seat]) for seat in self.seats)

    def share(self, seat: int) -> float:
        """Of the wins. Seats count from 0 here."""
        return self._seat_shares[0][seat]

    def advantage(self, seat: int, alpha: float = ALPHA) -> Estimate:
        """A seat's share of the wins, less a fair share."""
        if not self.contested:
            return Estimate(0.0, 0.0, 0.0)
        shares, trials = self._seat_shares
        first, others = shares[seat], shares[:seat] + shares[seat + 1 :]
        seats, rest = len(self.seats), min(sum(others), 1)
        return intervals.subtract(
            intervals.wilson(first, trials, alpha).times((seats - 1) / seats),
            intervals.wilson(rest, trials, alpha).times(1 / seats),
            intervals.rivalry(first, rest),
        )

    def seat_gap(self, alpha: float = ALPHA) -> Estimate:
        """The widest of all pairs' gaps. The best of equal seats is lucky, so no jackknife will do."""
        if not self.contested:
            return Estimate(0.0, 0.0, 0.0)
        shares, trials = self._seat_shares
        seats = [intervals.wilson(share, trials, alpha / math.comb(len(shares), 2)) for share in shares]
        gaps = [
            intervals.subtract(one, other, intervals.rivalry(one.value, other.value))
            for one, other in permutations(seats, 2)
        ]
        return Estimate(*map(max, zip(*gaps, strict=True))).clipped(0.0, 1.0)


def _score(wins: str) -> str:
    return wins.replace("win.", "score.")
