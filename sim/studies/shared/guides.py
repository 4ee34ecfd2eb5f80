"""Deciding how far `mcts` may trust its guide, by letting the guide earn that against the search without it.

Each race is Wald's sequential probability ratio test, on games of a fixed seed, so that the verdict is the
same in every study. A guide that does not surely help is left out, and so can do no harm.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from sim.engine.experiment import Experiment
from sim.engine.memo import remembered
from sim.engine.player import Player
from sim.observers.block import play_block, prepare
from sim.system.threads import interruptibly
from sim.system.watcher import Watcher

TRUST, UNTRIED = "trust", "auto"
SEED = 2**62  # No study is likely to play these games too.
# The test tells a challenger that wins half of the deals which differ from one that wins two thirds.
BETTER = 2 / 3
PASS, FAIL = math.log(20), math.log(1 / 5)  # The log-likelihood ratios at which it stops.
MOST_DEALS = 120
VERDICTS = {
    "moves": "outplayed the search without it, so the search overrules it only when it is sure",
    "rollouts": "did not outplay the search without it, but its rollouts helped, so it only plays those",
    "none": "did not surely help the search, so it was left out",
}


class Auditions:
    """A study tries each guide once, at its first table, so that its experiments have the same players."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._trust: dict[Player, str] = {}

    @property
    def verdicts(self) -> list[str]:
        return [
            f"In a trial, the guide of {player} {VERDICTS[trust]} ({TRUST}={trust})."
            for player, trust in self._trust.items()
        ]

    def settle(self, experiment: Experiment) -> Experiment:
        """The experiment, in which each guided search has been told how far to trust its guide."""
        if not any(map(_is_untried, experiment.lineup)):
            return experiment
        lineup = []
        for player in experiment.lineup:
            if _is_untried(player):
                if (unbanned := player.banned(())) not in self._trust:
                    table = replace(experiment, lineup=(unbanned,) * experiment.players, seed=SEED)
                    self._trust[unbanned] = remembered(table, "trust", partial(self._try, table, unbanned))
                player = _trusting(player, self._trust[unbanned])
            lineup.append(player)
        return replace(experiment, lineup=tuple(lineup))

    def _try(self, table: Experiment, player: Player) -> str:
        self._watcher.note(f"Trying whether {player.guide} helps {player.strategy.name}")
        return _audition(table, player)


def _is_untried(player: Player) -> bool:
    has_guide = player.guide is not None and not player.guide.is_random
    return has_guide and player.strategy.is_kernel and dict(player.values).get(TRUST) == UNTRIED


def _trusting(player: Player, trust: str) -> Player:
    values = tuple((dict(player.values) | {TRUST: trust}).items())
    settings = {name: value for name, value in player.settings.items() if name != TRUST}
    return replace(player, values=values, settings=settings, unsaid={**player.unsaid, TRUST: trust})


def _audition(experiment: Experiment, player: Player) -> str:
    assert player.guide
    plain = _trusting(player, "none")
    personal = {name: value for name, value in player.values if name in experiment.game.personal}
    guide = replace(player.guide, values=tuple((dict(player.guide.values) | personal).items()))
    if _outplays(experiment, guide, plain):
        return "moves"
    return "rollouts" if _outplays(experiment, _trusting(player, "rollouts"), plain) else "none"


def _outplays(experiment: Experiment, challenger: Player, plain: Player) -> bool:
    """Whether the challenger surely does better than `plain` in its place, and is worse in no seat."""
    game, seats = experiment.game, experiment.players
    evidence, by_seat = 0.0, np.zeros(seats)
    for deal in range(MOST_DEALS * seats):
        seat = deal % seats
        ours = [challenger if game.cooperative or other == seat else plain for other in range(seats)]
        results = [_result(experiment, lineup, deal, seat) for lineup in (ours, [plain] * seats)]
        if results[0] != results[1]:
            step = math.log(2 * (BETTER if results[0] > results[1] else 1 - BETTER))
            evidence += step
            by_seat[seat] += step
        if seat == seats - 1 and (evidence <= FAIL or (evidence >= PASS and by_seat.min() > FAIL / 2)):
            return evidence > 0
    return False


def _result(experiment: Experiment, lineup: list[Player], deal: int, seat: int) -> tuple[float, float]:
    """What a seat gets from one game: its stake, and then, if all win together, how soon it is won."""
    game = experiment.game
    table = replace(
        experiment, lineup=tuple(lineup), named=len(lineup), seed=SEED, fixed_seats=True, same_deals=False
    )
    interruptibly(lambda: prepare(table))
    tally = interruptibly(lambda: play_block(table, deal, deal + 1)).tally
    if game.for_score:
        seats = range(table.players) if game.cooperative else [seat]
        return sum(tally.total(f"score.seat{other + 1}") for other in seats), 0
    if game.cooperative or table.players == 1:
        return tally.total("end.win"), -tally.total("turns") * tally.total("end.win")
    return tally.total(f"win.seat{seat + 1}"), tally.total("end.draw")
