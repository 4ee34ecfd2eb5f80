"""What the first player gets from its games, wherever it sits, and what the others get."""

from typing import Any

from sim import kit
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, SHARES, Observer, add_points
from sim.observers.statistic import Statistic
from sim.results.tally import WIN

FIRST, OTHERS = 0, 1


class StakeObserver(Observer):
    wins_whole: bool  # Whether each winner gets a whole win, as the members of a team do.
    wins: Any = NUMBERS
    scores: Any = NUMBERS
    gave_way: Any = NUMBERS  # This counts the times that its ban gave way, for lack of another move.
    gave_way_before: int

    def end(self, match: Match, number: int) -> None:
        state = match.state
        share = WIN if self.wins_whole else SHARES[kit.popcount(state.winners)]
        for seat in range(state.players):
            place = 2 * match.group + (FIRST if match.sitting[seat] == 0 else OTHERS)
            self.wins[place] += share * state.has_won(seat)
            if match.for_score:
                add_points(self.scores, place, match.scores[seat])
        if match.chairs[0].has_ban:
            self.gave_way[match.group] += match.chairs[0].ban.gave_way - self.gave_way_before
            self.gave_way_before = match.chairs[0].ban.gave_way


class Stakes(Statistic):
    observer = StakeObserver

    @property
    def key(self) -> tuple[str, ...]:
        return ("stakes",)

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        return {"wins": (2,), "scores": (2, 2), "gave_way": ()}

    def ready(self, observer: StakeObserver, match: Match, games: range) -> None:
        super().ready(observer, match, games)
        observer.wins_whole = self.experiment.game.cooperative or match.has_teams
