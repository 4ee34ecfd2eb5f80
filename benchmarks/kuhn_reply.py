"""What a best reply wins from a learned player of Kuhn poker, exactly, from its chances of betting."""

from functools import cache
from itertools import product

from sim.engine.experiment import Experiment
from sim.examples.kuhn_poker import BET, PASS
from sim.replaying.playthrough import Playthrough

CARDS = range(3)


def best_reply(experiment: Experiment) -> float:
    """In chips a hand, over both seats. It is 0 against play at an equilibrium."""

    @cache
    def bets(card: int, line: tuple[int, ...]) -> float:
        game = Playthrough(experiment, 0)
        for move in line:
            game.make(move)
        game.state.hands[game.state.seat][0] = card
        game.legal()
        game.choose()
        return float(game.match.chairs[game.match.sitting[game.state.seat]].params.actions[BET].probability)

    def winnings(seat: int, plan: tuple[int, ...], own: int, other: int, line: tuple[int, ...] = ()) -> float:
        """`plan` is the reply's move when it is not facing a bet, and its move when it is."""
        if line[-2:] == (BET, PASS):
            return 1 if len(line) % 2 == seat else -1
        if line[-2:] in ((PASS, PASS), (BET, BET)):
            return (1 + line[-1]) * (1 if own > other else -1)
        if len(line) % 2 == seat:
            return winnings(seat, plan, own, other, (*line, plan[BET in line]))
        passed, bet = (winnings(seat, plan, own, other, (*line, move)) for move in (PASS, BET))
        return passed + bets(other, line) * (bet - passed)

    def best(seat: int, own: int) -> float:
        plans = product((PASS, BET), repeat=2)
        return max(
            sum(winnings(seat, plan, own, other) for other in CARDS if other != own) / 2 for plan in plans
        )

    return sum(best(seat, own) for seat in range(2) for own in CARDS) / 6
