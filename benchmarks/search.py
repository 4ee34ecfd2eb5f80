"""Moves simulated in a second inside `mcts`, against moves made in plain random play."""

import time
from collections.abc import Callable, Iterator

from benchmarks.timing import Ratio, in_turn
from sim.engine.experiment import Experiment, plan
from sim.observers.block import play_block, prepare
from sim.replaying.playthrough import Playthrough

# Each game and number of players, with how many games to play by search and at random.
CASES = (("bejeweled", 2, 300, 250_000), ("bejeweled", 4, 100, 200_000), ("forest", 4, 20, 10_000))


def measure() -> Iterator[Ratio]:
    for game, players, searched, plain in CASES:
        mcts, random = (
            plan(game, seed=1, players=players, strategies=[each]) for each in ("mcts:rollouts=200", "random")
        )
        prepare(mcts)
        prepare(random)
        ours, yardstick = in_turn(
            _rate(mcts, searched, _imagined_moves(mcts, searched)),
            _rate(random, plain, play_block(random, 0, plain).tally.total("decisions")),
        )
        name = f"{game}, {players} players: moves in mcts / in random play"
        yield Ratio(name, ours, yardstick, "moves a second, on one thread", at_least=0.5)


def _imagined_moves(experiment: Experiment, games: int) -> int:
    """Counted one by one as the searches make them, in the very games that are timed."""
    moves = 0
    for index in range(games):
        game = Playthrough(experiment, index)
        game.finish()
        moves += sum(game.match.chairs[player].search.played for player in range(experiment.players))
    return moves


def _rate(experiment: Experiment, games: int, moves: int) -> Callable[[], float]:
    def rate() -> float:
        start = time.thread_time()
        play_block(experiment, 0, games)
        return moves / (time.thread_time() - start)

    return rate
