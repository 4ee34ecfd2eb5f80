"""One network's training, batch by batch. The weights depend only on its seed, and never on the threads."""

import io
import json
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from itertools import chain, cycle, islice
from typing import Any

import numpy as np

from sim.engine import loop
from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.engine.rows import WIDTH
from sim.engine.rule_functions import MATCH
from sim.engine.seating import new_match, ready_labels
from sim.errors import GameError
from sim.kit import layout, views
from sim.kit.dice import mix
from sim.kit.shapes import INT
from sim.learning import actor_critic, tables
from sim.learning.actor_critic import BETA1, BETA2, SHARDS, Accumulator, Adam, BatchSettings, RowGroup
from sim.learning.lineups import set_apart, with_lineup
from sim.learning.mentors import with_learnt
from sim.learning.network import (
    BANNED,
    BIAS,
    FIXED_ROWS,
    LOGIT,
    MOST_KNOWN_MOVES,
    MOST_SYMBOLS,
    MOVE_ROWS,
    OUTCOME,
    KnotRows,
    add_all,
    codes_in,
)
from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import new_workspace
from sim.observers import block
from sim.text.commands import ReplayableError

ACCUMULATOR, ADAM = layout.shape_of(Accumulator), layout.shape_of(Adam)
_WORTH_SHARING = 400  # With fewer groups than this, one thread moves the weights sooner than several would.
# These settings of a batch are hyperparameters that are not annealed.
_STEADY = (
    "magnet td_lambda turn_lambda critic_weight usual_lead most_lead follows_lead step_penalty random_moves"
).split()
_MOVES_IN_A_SPAN = 50  # The magnet is moved about so many times within its time constant.
SELF_PLAYING_SHARDS = 2  # With a pool of opponents, the learner still plays itself in so many of the shards.


@dataclass(frozen=True)
class Hyperparameters:
    decisions: int
    batch: int  # The number of decisions between two updates of the weights.
    learning_rate: float
    entropy_coefficient: float
    entropy_kept: float  # This share of the entropy coefficient is never annealed away.
    barrier: float
    last_barrier: float  # The barrier is annealed no further than this.
    magnet: float
    magnet_span: float  # The time constant of the magnet's moving average, as a share of the training.
    td_lambda: float
    turn_lambda: float
    critic_weight: float
    lead_weight: float
    lead_kept: float  # The same, for the weight of the lead.
    most_lead: float
    follows_lead: bool
    usual_lead: float
    step_penalty: float
    random_moves: int
    start: float = 1.0  # The linear annealing of the learning rate and the entropy starts at this share.
    logits_kept: float = 0.5  # Scaling its logits makes an adapting player explore, and keeps its ranking.
    learns_only_bans: bool = False  # If so, only the inputs for bans are trained. Free, it plays as before.


@dataclass(frozen=True)
class Bonus:
    """A reward for making some moves, which leads a learner to plans that it would otherwise never try."""

    labels: tuple[int, ...] = ()
    purse: float = 0.0  # What a seat earns by them in a game at first, where a win earns 1.
    until: float = 0.7  # The purse falls in a line to 0, at this share of the training.


@dataclass(frozen=True)
class League:
    """Whom a learner meets, and what it is paid. Most shards seat it against a table of one opponent."""

    opponents: Sequence[Player] = ()
    self_playing: int = SELF_PLAYING_SHARDS
    bonus: Bonus = Bonus()


@dataclass
class TrainingProgress:
    length: float  # A moving average of the number of decisions in a game.
    decisions: int = 0
    games: int = 0
    batches: int = 0
    spread: float = 0.1  # A moving average of the critic's root mean squared error.
    earned: float = 1.0  # A moving average of a seat's bonuses in a game, before the price.
    beta1_power: float = 1.0  # These two give Adam's bias correction.
    beta2_power: float = 1.0


class ThreadPool:
    """Threads that share out a few calls. The caller's own is one of them."""

    def __init__(self, threads: int) -> None:
        self.threads = min(threads, SHARDS)
        self._others = ThreadPoolExecutor(max(1, self.threads - 1))

    def each(self, call: Callable[[int], None], count: int) -> None:
        waiting = iter(range(count))

        def work() -> None:
            for number in waiting:
                call(number)

        others = [self._others.submit(work) for _ in range(min(self.threads, count) - 1)]
        work()
        for other in others:
            other.result()

    def close(self) -> None:
        self._others.shutdown(wait=False)


class _Shard:
    """One part of a batch. It stands in for a trained player, so that its learners share one workspace."""

    digest = ""

    def __init__(
        self, trainer: "Trainer", settings: BatchSettings, rows: int, opponent: Player | None
    ) -> None:
        untrained = trainer.untrained
        self.plan, self.rule_functions, self.opponent = untrained.plan, untrained.rule_functions, opponent
        self._workspace = new_workspace(trainer.network, self.plan.readings, 1.0, learning=True)
        table = trainer.table_with(self, opponent, bool(untrained.bans))
        self.match = new_match(table, True)
        self.match.stop, self.match.stride = block.Stop().flag, 1
        if settings.paid:
            ready_labels(self.match, table)
        accumulator = self.accumulator = views.new(ACCUMULATOR)
        accumulator.workspace, accumulator.settings = self._workspace, settings
        accumulator.averages = trainer.averages
        accumulator.search = self.match.chairs[0].search
        accumulator.gradients, accumulator.touched = tables.new_rows(rows), layout.scratch("B", rows)
        self.unknown = (
            (trainer.network.moves, self._workspace.unknown_moves),
            (trainer.network.symbols, self._workspace.unknown_symbols),
        )
        self.error: Exception | None = None

    def workspace(self, experiment: Experiment, ban: tuple[str, ...]) -> Any:
        return self._workspace


class Trainer:
    def __init__(
        self,
        table: Experiment,
        untrained: TrainedPlayer,
        hyperparameters: Hyperparameters,
        length: float,
        league: League | None = None,
    ) -> None:
        """The learner is the first player of `table`. `untrained` has its inputs, but no weights."""
        league = league or League()
        self.table, self.untrained, self.hyperparameters = table, untrained, hyperparameters
        self.bonus = league.bonus
        self.progress = TrainingProgress(length, earned=float(len(self.bonus.labels)))
        self._learner, plan = with_learnt(table, table.lineup[0], untrained), untrained.plan
        self.network = plan.new_network(table, MOST_KNOWN_MOVES, MOST_SYMBOLS)
        self._lines, self._rows = list(plan.lines()), plan.rows_for(MOST_KNOWN_MOVES, MOST_SYMBOLS)
        self.averages = tables.new_rows(self._rows + len(self._lines))
        self._settings, self._adam = views.new(layout.shape_of(BatchSettings)), views.new(ADAM)
        add_all(self.network.moves, (*untrained.moves, *(label for label, _ in untrained.bans)))
        self._settings.bans.extend([label for label, _ in untrained.bans])
        self._settings.paid.extend(self.bonus.labels)
        for name in _STEADY:
            setattr(self._settings, name, getattr(hyperparameters, name))
        met = islice(chain([None] * league.self_playing, cycle(league.opponents or [None])), SHARDS)
        self._shards = [_Shard(self, self._settings, self._rows, opponent) for opponent in met]
        adam = self._adam
        self._play_games = loop.play_games.compile(MATCH, ACCUMULATOR, INT, INT).entry_point
        self._update = actor_critic.update.compile(ADAM, INT, INT, INT).entry_point
        for number, shard in enumerate(self._shards):
            adam.accumulators[number] = shard.accumulator
        adam.rows, adam.groups = self.network.rows, tables.records_of(RowGroup, self._groups())
        adam.weights, adam.means, adam.squares = (
            tables.new_rows(self._rows + len(self._lines)) for _ in range(3)
        )
        self._weights = tables.as_matrix(adam.weights)

    def table_with(self, learnt: Any, opponent: Player | None = None, with_bans: bool = False) -> Experiment:
        """The table with this as its learners. With bans, each gets an empty one for training to fill."""
        trained = replace(self._learner, learnt=learnt, ban=("\0",) if with_bans else ())
        if opponent:
            return with_lineup(self.table, set_apart(trained), opponent)
        lineup = (trained if player == self._learner else player for player in self.table.lineup)
        return replace(self.table, lineup=tuple(lineup))

    def _groups(self) -> list[tuple[Any, ...]]:
        groups: list[tuple[Any, ...]] = [(row, 1, 0, 0.0) for row in range(FIXED_ROWS)]
        for row, line in enumerate(self._lines, self._rows):
            groups.append((line.first, line.knots, row if line.knots > 1 else 0, 1 / line.reach))
        return groups + [(row, 1, 0, 0.0) for row in range(self.network.first_move_row, self._rows)]

    def _groups_in_use(self) -> tuple[range, range]:
        """Those up to the last known move, and those of the known symbols."""
        network, first_move = self.network, FIXED_ROWS + len(self._lines)
        first_symbol = first_move + network.first_symbol_row - network.first_move_row
        return (
            range(first_move + MOVE_ROWS * (network.moves.count + 1)),
            range(first_symbol, first_symbol + network.symbols.count),
        )

    def _rows_in_use(self) -> np.ndarray:
        network, first = self.network, self.network.first_symbol_row
        return np.r_[
            : self.untrained.plan.rows_for(network.moves.count), first : first + network.symbols.count
        ]

    def initialise(self, filled: float) -> None:
        """Draw the first weights. `filled` is how many slots are filled at a time, which is the fan-in."""
        size = 1 / math.sqrt(2 * max(filled, 2.0))
        first_line = self.network.first_move_row
        noise = _noise(self.table.seed, first_line + len(self._lines))
        for number, line in enumerate(self._lines):
            knots = slice(line.first, line.first + line.knots)
            self._weights[knots] = noise[knots] * ((0.5 if line.knots > 1 else 2) * size)
            self._weights[self._rows + number] = noise[first_line + number] * (3 * size)
        self._weights[OUTCOME] = noise[OUTCOME] * 0.2
        # The last unit starts as a constant, which gives each move a logit of its own.
        self._weights[:first_line, -1] = self._weights[self._rows :, -1] = 0
        self._weights[BIAS, -1] = 1
        self._publish()
        self._move_magnet(1.0)

    def initialise_from(self, earlier: TrainedPlayer) -> None:
        """Take over what a player has learnt under other rules, whose knots may lie elsewhere."""
        known, rows = {line.name: line for line in earlier.plan.lines()}, earlier.rows
        self._weights[:FIXED_ROWS] = rows[:FIXED_ROWS]
        for line in self._lines:
            if line.name in known:
                self._weights[line.first : line.first + line.knots] = _at_knots(rows, known[line.name], line)
        for number, move in enumerate(earlier.moves, 1):
            self.network.moves.add(move)
            theirs, ours = earlier.plan.first_move_row + MOVE_ROWS * number, self.network.first_row_of(move)
            self._weights[ours : ours + BANNED + 1] = rows[theirs : theirs + BANNED + 1]
            self._weights[ours + LOGIT] *= self.hyperparameters.logits_kept
        self._weights[OUTCOME] *= self.hyperparameters.logits_kept
        add_all(self.network.symbols, earlier.symbols)
        first, count = self.network.first_symbol_row, len(earlier.symbols)
        self._weights[first : first + count] = rows[len(rows) - count :]
        self._publish()
        self._move_magnet(1.0)

    def _publish(self) -> None:
        for groups in self._groups_in_use():
            actor_critic.publish(self._adam, groups.start, groups.stop)

    def learnt(self, sharpness: float) -> TrainedPlayer:
        """The player as it is now. A magnet, being an average, is harder to exploit than its latest self."""
        rows = self.averages if self.hyperparameters.magnet else self.network.rows
        return replace(
            self.untrained,
            moves=codes_in(self.network.moves),
            symbols=codes_in(self.network.symbols),
            sharpness=sharpness,
            weights=tables.as_matrix(rows)[self._rows_in_use()].astype("<f4").tobytes(),
            decisions=self.progress.decisions,
            games=self.progress.games,
        )

    def train_one_batch(self, pool: ThreadPool) -> None:
        hyperparameters, progress = self.hyperparameters, self.progress
        done = progress.decisions / hyperparameters.decisions
        left = hyperparameters.start * max(0.0, 1 - done)
        self._anneal(done, left)
        self._count(self._play(pool))
        progress.beta1_power *= BETA1
        progress.beta2_power *= BETA2
        correction = math.sqrt(1 - progress.beta2_power) / (1 - progress.beta1_power)
        self._adam.learning_rate = hyperparameters.learning_rate * left * correction
        in_use = [groups for groups in self._groups_in_use() if groups]
        if hyperparameters.learns_only_bans:
            in_use = [in_use[0][FIXED_ROWS + len(self._lines) + BANNED :: MOVE_ROWS]]
        parts = pool.threads if sum(map(len, in_use)) >= _WORTH_SHARING else 1

        def update(part: int) -> None:
            for groups in in_use:
                self._update(self._adam, groups.start + part * groups.step, groups.stop, parts * groups.step)

        pool.each(update, parts)
        progress.batches += 1
        span = max(1.0, hyperparameters.magnet_span * hyperparameters.decisions / hyperparameters.batch)
        every = max(1, int(span / _MOVES_IN_A_SPAN))
        if hyperparameters.magnet and progress.batches % every == 0:
            self._move_magnet(every / span)
        for shard in self._shards:
            for numbering, unknown in shard.unknown:
                if unknown:
                    add_all(numbering, layout.as_array(unknown).tolist())
                    unknown.clear()

    def _move_magnet(self, share: float) -> None:
        used, averages = self._rows_in_use(), tables.as_matrix(self.averages)
        averages[used] += (tables.as_matrix(self.network.rows)[used] - averages[used]) * np.float32(share)

    def _anneal(self, done: float, left: float) -> None:
        given, progress, settings = self.hyperparameters, self.progress, self._settings
        settings.entropy_coefficient = given.entropy_coefficient * max(left * left, given.entropy_kept)
        settings.lead_weight = given.lead_weight * max(left, given.lead_kept)
        settings.barrier = max(given.barrier * left, given.last_barrier)
        settings.weight = 1 / progress.spread
        settings.price = self.bonus.purse * max(0.0, 1 - done / self.bonus.until) / max(progress.earned, 1.0)

    def _count(self, games: int) -> None:
        progress, accumulators = self.progress, [shard.accumulator for shard in self._shards]
        decisions = sum(accumulator.decisions for accumulator in accumulators)
        squares = math.fsum(accumulator.squares for accumulator in accumulators)
        for accumulator in accumulators:
            accumulator.decisions, accumulator.squares = 0, 0.0
        progress.decisions += max(decisions, games)
        progress.length += (max(decisions / games, 1.0) - progress.length) / 4
        progress.spread += (math.sqrt(squares / max(decisions, 1) + 1e-6) - progress.spread) / 10
        if self.bonus.labels:
            earned = math.fsum(accumulator.earned for accumulator in accumulators)
            earners = sum(accumulator.earners for accumulator in accumulators)
            progress.earned += (earned / max(earners, 1) - progress.earned) / 50
            for accumulator in accumulators:
                accumulator.earned, accumulator.earners = 0.0, 0

    def _play(self, pool: ThreadPool) -> int:
        first, each = (
            self.progress.games,
            max(1, round(self.hyperparameters.batch / SHARDS / self.progress.length)),
        )

        def play(number: int) -> None:
            shard, lo = self._shards[number], first + number * each
            try:
                self._play_games(shard.match, shard.accumulator, lo, lo + each)
            except Exception as error:
                shard.error = error

        pool.each(play, SHARDS)
        for shard in self._shards:
            if shard.error:
                self._explain(shard, shard.error)
        self.progress.games += SHARDS * each
        return SHARDS * each

    def _explain(self, shard: _Shard, error: Exception) -> None:
        try:
            block.explain(self.table_with(self.learnt(1.0), shard.opponent), shard.match.index, error)
        except GameError as found:  # No command plays a game of the training alone.
            cause = found.problem if isinstance(found, ReplayableError) else str(found)
            raise GameError(f"while a player was learning it, {cause}") from error

    def saved(self) -> bytes:
        """A checkpoint, from which `resume` carries on."""
        used, network = np.r_[self._rows_in_use(), self._rows : len(self._weights)], self.network
        facts = json.dumps([asdict(self.progress), codes_in(network.moves), codes_in(network.symbols)])
        stream = io.BytesIO()
        stream.write(facts.encode() + b"\n")
        for matrix in self._matrices():
            stream.write(matrix[used].tobytes())
        return stream.getvalue()

    def resume(self, saved: bytes) -> None:
        facts, _, numbers = saved.partition(b"\n")
        progress, moves, symbols = json.loads(facts)
        self.progress = TrainingProgress(**progress)
        add_all(self.network.moves, moves)
        add_all(self.network.symbols, symbols)
        used = np.r_[self._rows_in_use(), self._rows : len(self._weights)]
        for matrix, rows in zip(
            self._matrices(), np.frombuffer(numbers, np.float32).reshape(4, -1, WIDTH), strict=True
        ):
            matrix[used] = rows
        self._publish()

    def _matrices(self) -> Sequence[np.ndarray]:
        adam = self._adam
        return [tables.as_matrix(rows) for rows in (adam.weights, adam.means, adam.squares, self.averages)]


def _noise(seed: int, rows: int) -> np.ndarray:
    """Uniform numbers from -0.5 to 0.5, by SplitMix64."""
    bits = (np.arange(rows * WIDTH, dtype=np.uint64) + np.uint64(mix(seed) % 2**64)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return ((bits >> np.uint64(40)).astype(np.float32) / 2**24 - 0.5).reshape(rows, WIDTH)


def _at_knots(rows: np.ndarray, old: KnotRows, new: KnotRows) -> np.ndarray:
    """The old line's rows, interpolated at each of the new line's knots."""
    known = np.vstack([np.zeros((1, WIDTH), np.float32), rows[old.first : old.first + old.knots]])
    at = np.minimum(np.arange(1, new.knots + 1) / new.scale * old.scale, old.knots)
    below = np.minimum(at.astype(int), old.knots - 1)
    return known[below] + (known[below + 1] - known[below]) * (at - below)[:, None]
