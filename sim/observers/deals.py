"""How much of the result the set-up decides.

Each game is played twice more, with the same players in the same seats: from its own set-up with fresh
chance after that, and from another set-up. The more the set-up decides, the less the first of those differs.
"""

from dataclasses import dataclass, replace
from typing import Any

from sim import kit
from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, SHARES, Observer
from sim.errors import GameError
from sim.kit import layout
from sim.kit.dice import mix
from sim.observers.block import observe
from sim.observers.statistic import Statistic

SAME, OTHER, CHANGED = range(3)  # The squared distances to those two results, and the games with the second.
_ANOTHER_SEED = 0x2545F4914F6CDD1D


class Replayer(Observer):
    """Unlike the other observers it may change the match, by giving it other dice."""

    afresh: bool
    setting_up: bool
    winners: Any = NUMBERS

    def start(self, match: Match) -> None:
        self.setting_up = self.afresh
        if self.afresh:
            for seat in range(match.state.players):
                match.seat_rngs[seat].position = mix(match.seat_rngs[seat].position)
        self.moved(match, 0)

    def moved(self, match: Match, turn: int) -> None:
        if self.setting_up and (not match.blank._between_turns or match.state._between_turns):
            self.setting_up, match.dice.position = False, mix(match.dice.position)

    def end(self, match: Match, number: int) -> None:
        self.winners[number] = match.state.winners


@dataclass(frozen=True)
class _Replays(Statistic):
    afresh: bool

    observer = Replayer

    def ready(self, observer: Replayer, match: Match, games: range) -> None:
        observer.afresh, observer.winners = self.afresh, layout.scratch("q", len(games))


def _winners(experiment: Experiment, games: range, afresh: bool) -> Any:
    return observe(experiment, [_Replays(experiment, afresh)], games, 1, None)[0].winners


class DealObserver(Observer):
    same: Any = NUMBERS  # The winners of each game's two replays.
    other: Any = NUMBERS
    distances: Any = NUMBERS

    def end(self, match: Match, number: int) -> None:
        winners, first = match.state.winners, 3 * match.group
        self.distances[first + SAME] += distance(winners, self.same[number])
        self.distances[first + OTHER] += distance(winners, self.other[number])
        self.distances[first + CHANGED] += winners != self.other[number]


def distance(winners: int, others: int) -> int:
    """The distance between two results: the sum of the squared differences in each seat's share."""
    ours, theirs, total = SHARES[kit.popcount(winners)], SHARES[kit.popcount(others)], 0
    for seat in kit.each_bit(winners | others):
        difference = ours * (winners >> seat & 1) - theirs * (others >> seat & 1)
        total += difference * difference
    return total


class Deals(Statistic):
    observer = DealObserver

    @property
    def key(self) -> tuple[str, ...]:
        return ("deals",)

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        return {"distances": (3,)}

    def ready(self, observer: DealObserver, match: Match, games: range) -> None:
        super().ready(observer, match, games)
        observer.other = _winners(
            replace(self.experiment, seed=self.experiment.seed ^ _ANOTHER_SEED), games, False
        )
        try:
            observer.same = _winners(self.experiment, games, True)
        except GameError as error:
            _winners(self.experiment, games, False)  # If it fails as it is too, that error can be replayed.
            raise GameError(
                f"{self.experiment.game.name} failed when a set-up was played again with fresh dice. "
                "A longer run, or `simulate check`, should meet the fault in a game that can be replayed."
            ) from error
