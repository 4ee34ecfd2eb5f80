"""Playing many games of a case at full speed, under watch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import pairwise

from more_itertools import chunked

from sim.authoring.check.conduct import OnlySeatsIn, ScoreDirection
from sim.authoring.check.faults import Fault
from sim.authoring.check.following import Follower
from sim.authoring.check.watch import Stuck, Watch
from sim.engine.experiment import Experiment
from sim.engine.rule_functions import Compiling
from sim.observers.block import Block, Stop, Stopped, play_block, prepare
from sim.observers.tallying import StandardCounts
from sim.results.tally import Tally

BLOCK = 250  # Few enough that a game which is stuck can be found among them in plain Python.
FIRST_EDGES = (2, 20)  # The first blocks are small, and played alone, since most faults show at once.


class Bulk:
    def __init__(self, watch: Watch, threads: int) -> None:
        self.watch, self.threads = watch, threads
        self.played = 0
        self.events: Counter[str] = Counter()  # The games in which each happened.
        self.score = ScoreDirection()
        self.movers: dict[int, OnlySeatsIn] = {}  # By the number of players.

    @staticmethod
    def prepare(experiment: Experiment, compiling: Compiling) -> None:
        prepare(experiment, compiling, [StandardCounts(experiment), OnlySeatsIn(experiment)])

    def play(self, experiment: Experiment, games: int, judges_score: bool) -> Iterator[Tally]:
        """A tally for each block, until a game times out or the players prove too slow."""
        edges = sorted({0, *(min(games, edge) for edge in FIRST_EDGES), *range(BLOCK, games, BLOCK), games})
        spans, first = list(pairwise(edges)), len(FIRST_EDGES)
        rows = judges_score and experiment.game.has("score")
        for batch in (*chunked(spans[:first], 1), *chunked(spans[first:], self.threads)):
            try:
                for block in self._blocks(experiment, batch, rows):
                    if block.rows:
                        self.score.add(experiment, block.rows)
                    yield block.tally
                    if block.tally.total("end.timeout"):
                        return
            except Stopped:
                return

    def play_one(self, experiment: Experiment, index: int) -> Tally | None:
        try:
            [block] = self._blocks(experiment, [(index, index + 1)], False)
        except Stopped:
            return None
        return block.tally

    def _blocks(
        self, experiment: Experiment, spans: Sequence[tuple[int, int]], rows: bool
    ) -> Iterator[Block]:
        """They are played side by side, but counted in order, so the threads change no finding."""
        stop = Stop()
        movers = replace(
            self.movers.setdefault(experiment.players, OnlySeatsIn(experiment)), experiment=experiment
        )
        play = partial(play_block, experiment, rows=rows, stop=stop, beside=[movers])
        with closing(self.watch.run_each([partial(play, *span) for span in spans], stop.set)) as blocks:
            for lo, hi in spans:
                try:
                    block = next(blocks)
                except Stuck:
                    raise self._stuck(experiment, lo, hi) from None
                for name in experiment.game.events:
                    self.events[name] += block.tally.total(f"games.{name}")
                self.played += hi - lo
                yield block

    def _stuck(self, experiment: Experiment, lo: int, hi: int) -> Fault:
        Follower(replace(experiment, jit=False), None, self.watch).follow(range(lo, hi), longest=1e9)
        text = f"One of games {lo:,} to {hi - 1:,} is stuck in a loop, but only when it is compiled."
        return Fault("stuck", f"{text} Look for a number that outgrows 64 bits.")
