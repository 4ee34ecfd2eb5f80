"""One network's training, batch by batch. The weights depend only on its seed, and never on the threads."""

import io
import json
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from sim.engine import loop
from sim.engine.experiment import Experiment
from sim.engine.rows import WIDTH
from sim.engine.rule_functions import MATCH
from sim.engine.seating import new_match
from sim.errors import GameError
from sim.kit import layout, views
from sim.kit.dice import mix
from sim.kit.shapes import INT
from sim.learning import actor_critic, tables
from sim.learning.actor_critic import BETA1, BETA2, SHARDS, Accumulator, Adam, BatchSettings, RowGroup
from sim.learning.features import features_of
from sim.learning.network import (
    BANNED,
    BIAS,
    FIXED_ROWS,
    LOGIT,
    MOST_KNOWN_MOVES,
    MOVE_ROWS,
    OUTCOME,
    KnotRows,
    moves_of,
)
from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import new_workspace
from sim.observers import block
from sim.text.commands import ReplayableError

ACCUMULATOR, ADAM = layout.shape_of(Accumulator), layout.shape_of(Adam)
_LOGIT_SCALE_KEPT = 0.5  # Scaling its logits makes an adapting player explore, and keeps its ranking.
_WORTH_SHARING = 400  # With fewer groups than this, one thread moves the weights sooner than several would.


@dataclass(frozen=True)
class Hyperparameters:
    decisions: int
    batch: int  # The number of decisions between two updates of the weights.
    learning_rate: float
    entropy_coefficient: float
    entropy_kept: float  # This share of the entropy coefficient is never annealed away.
    td_lambda: float
    lead_weight: float
    lead_fades: bool
    usual_lead: float
    step_penalty: float
    random_moves: int
    start: float = 1.0  # The linear annealing of the learning rate and the entropy starts at this share.


@dataclass
class TrainingProgress:
    length: float  # A moving average of the number of decisions in a game.
    decisions: int = 0
    games: int = 0
    spread: float = 0.1  # A moving average of the critic's root mean squared error.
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

    def __init__(self, trainer: "Trainer", settings: BatchSettings, rows: int) -> None:
        self.accumulator, self._workspace = (
            views.new(ACCUMULATOR),
            new_workspace(trainer.network, 1.0, learning=True),
        )
        self.match = new_match(trainer.table_with(self, bool(trainer.untrained.bans)), True)
        self.match.stop, self.match.stride = block.Stop().flag, 1
        accumulator = self.accumulator
        accumulator.workspace, accumulator.search, accumulator.settings = (
            self._workspace,
            self.match.chairs[0].search,
            settings,
        )
        accumulator.gradients, accumulator.touched = tables.new_rows(rows), layout.scratch("B", rows)
        self.error: Exception | None = None

    def workspace(self, experiment: Experiment, ban: tuple[str, ...]) -> Any:
        return self._workspace


class Trainer:
    def __init__(
        self, table: Experiment, untrained: TrainedPlayer, hyperparameters: Hyperparameters, length: float
    ) -> None:
        """The learner is the first player of `table`. `untrained` has its inputs, but no weights."""
        self.table, self.untrained, self.hyperparameters, self.progress = (
            table,
            untrained,
            hyperparameters,
            TrainingProgress(length),
        )
        plan, features = untrained.plan, [features_of(table, seat) for seat in range(table.players)]
        self.network = plan.new_network(features, untrained.moves, MOST_KNOWN_MOVES)
        self._lines, self._rows = list(plan.lines()), plan.rows_for(MOST_KNOWN_MOVES)
        self._settings, self._adam = views.new(layout.shape_of(BatchSettings)), views.new(ADAM)
        for label, _ in untrained.bans:
            self.network.add_move(label)
            self._settings.bans.add(label)
        self._shards = [_Shard(self, self._settings, self._rows) for _ in range(SHARDS)]
        adam = self._adam
        self._play_games = loop.play_games.compile(MATCH, ACCUMULATOR, INT, INT).entry_point
        for number, shard in enumerate(self._shards):
            adam.accumulators[number] = shard.accumulator
        adam.rows, adam.groups = self.network.rows, tables.records_of(RowGroup, self._groups())
        adam.weights, adam.means, adam.squares = (
            tables.new_rows(self._rows + len(self._lines)) for _ in range(3)
        )
        self._weights = tables.as_matrix(adam.weights)

    def table_with(self, learnt: Any, with_bans: bool = False) -> Experiment:
        """The table with this as its learners. With bans, each gets an empty one for training to fill."""
        learner = self.table.lineup[0]
        trained = replace(learner, learnt=learnt, ban=("\0",) if with_bans else ())
        return replace(
            self.table, lineup=tuple(trained if player == learner else player for player in self.table.lineup)
        )

    def _groups(self) -> list[tuple[Any, ...]]:
        groups: list[tuple[Any, ...]] = [(row, 1, 0, 0.0) for row in range(FIXED_ROWS)]
        for row, line in enumerate(self._lines, self._rows):
            groups.append((line.first, line.knots, row if line.knots > 1 else 0, 1 / line.reach))
        return groups + [(row, 1, 0, 0.0) for row in range(self.network.first_move_row, self._rows)]

    @property
    def _group_count(self) -> int:
        return FIXED_ROWS + len(self._lines) + MOVE_ROWS * (self.network.known + 1)

    def initialise(self, filled: float) -> None:
        """Draw the first weights. `filled` is how many slots are filled at a time, which is the fan-in."""
        size = 1 / math.sqrt(2 * max(filled, 2.0))
        noise = _noise(self.table.seed, len(self._weights))
        for row, line in enumerate(self._lines, self._rows):
            knots = slice(line.first, line.first + line.knots)
            self._weights[knots] = noise[knots] * ((0.5 if line.knots > 1 else 2) * size)
            self._weights[row] = noise[row] * (3 * size)
        self._weights[OUTCOME] = noise[OUTCOME] * 0.2
        # The last unit starts as a constant, which gives each move a logit of its own.
        self._weights[:, -1] = 0
        self._weights[BIAS, -1] = 1
        self._publish()

    def initialise_from(self, earlier: TrainedPlayer) -> None:
        """Take over what a player has learnt under other rules, whose knots may lie elsewhere."""
        known, rows = {line.name: line for line in earlier.plan.lines()}, earlier.rows
        self._weights[:FIXED_ROWS] = rows[:FIXED_ROWS]
        for line in self._lines:
            if line.name in known:
                self._weights[line.first : line.first + line.knots] = _at_knots(rows, known[line.name], line)
        for number, move in enumerate(earlier.moves, 1):
            self.network.add_move(move)
            theirs, ours = earlier.plan.first_move_row + MOVE_ROWS * number, self.network.first_row_of(move)
            self._weights[ours : ours + BANNED + 1] = rows[theirs : theirs + BANNED + 1]
            self._weights[ours + LOGIT] *= _LOGIT_SCALE_KEPT
        self._weights[OUTCOME] *= _LOGIT_SCALE_KEPT
        self._publish()

    def _publish(self) -> None:
        actor_critic.publish(self._adam, self._group_count)

    def learnt(self, sharpness: float) -> TrainedPlayer:
        """The player as it is now."""
        moves = moves_of(self.network)
        weights = (
            tables.as_matrix(self.network.rows)[: self.untrained.plan.rows_for(len(moves))]
            .astype("<f4")
            .tobytes()
        )
        return replace(
            self.untrained,
            moves=moves,
            sharpness=sharpness,
            weights=weights,
            decisions=self.progress.decisions,
            games=self.progress.games,
        )

    def train_one_batch(self, pool: ThreadPool) -> None:
        hyperparameters, progress, settings = self.hyperparameters, self.progress, self._settings
        left = hyperparameters.start * max(0.0, 1 - progress.decisions / hyperparameters.decisions)
        settings.entropy_coefficient = hyperparameters.entropy_coefficient * max(
            left * left, hyperparameters.entropy_kept
        )
        settings.lead_weight = hyperparameters.lead_weight * (left if hyperparameters.lead_fades else 1.0)
        settings.td_lambda, settings.weight, settings.step_penalty = (
            hyperparameters.td_lambda,
            1 / progress.spread,
            hyperparameters.step_penalty,
        )
        settings.usual_lead, settings.random_moves = hyperparameters.usual_lead, hyperparameters.random_moves
        games = self._play(pool)
        accumulators = [shard.accumulator for shard in self._shards]
        decisions, squares = (
            sum(shard.decisions for shard in accumulators),
            math.fsum(shard.squares for shard in accumulators),
        )
        for accumulator in accumulators:
            accumulator.decisions, accumulator.squares = 0, 0.0
        progress.decisions += max(decisions, games)
        progress.length += (max(decisions / games, 1.0) - progress.length) / 4
        progress.spread += (math.sqrt(squares / max(decisions, 1) + 1e-6) - progress.spread) / 10
        progress.beta1_power *= BETA1
        progress.beta2_power *= BETA2
        self._adam.learning_rate = (
            hyperparameters.learning_rate
            * left
            * math.sqrt(1 - progress.beta2_power)
            / (1 - progress.beta1_power)
        )
        groups = self._group_count
        parts = pool.threads if groups >= _WORTH_SHARING else 1
        pool.each(lambda part: self._update(part, groups, parts), parts)
        for accumulator in accumulators:
            for move in accumulator.workspace.unknown:
                self.network.add_move(move)
            accumulator.workspace.unknown.clear()

    def _update(self, part: int, groups: int, parts: int) -> None:
        actor_critic.update(self._adam, part, groups, parts)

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
                self._explain(shard.match.index, shard.error)
        self.progress.games += SHARDS * each
        return SHARDS * each

    def _explain(self, index: int, error: Exception) -> None:
        try:
            block.explain(self.table_with(self.learnt(1.0)), index, error)
        except GameError as found:  # No command plays a game of the training alone.
            cause = found.problem if isinstance(found, ReplayableError) else str(found)
            raise GameError(f"while a player was learning it, {cause}") from error

    def saved(self) -> bytes:
        """A checkpoint, from which `resume` carries on."""
        used = np.r_[: self.untrained.plan.rows_for(self.network.known), self._rows : len(self._weights)]
        stream, facts = io.BytesIO(), json.dumps([asdict(self.progress), moves_of(self.network)])
        stream.write(facts.encode() + b"\n")
        for matrix in self._matrices():
            stream.write(matrix[used].tobytes())
        return stream.getvalue()

    def resume(self, saved: bytes) -> None:
        facts, _, numbers = saved.partition(b"\n")
        progress, moves = json.loads(facts)
        self.progress = TrainingProgress(**progress)
        for move in moves:
            self.network.add_move(move)
        used = np.r_[: self.untrained.plan.rows_for(self.network.known), self._rows : len(self._weights)]
        for matrix, rows in zip(
            self._matrices(), np.frombuffer(numbers, np.float32).reshape(3, -1, WIDTH), strict=True
        ):
            matrix[used] = rows
        self._publish()

    def _matrices(self) -> Sequence[np.ndarray]:
        return [tables.as_matrix(rows) for rows in (self._adam.weights, self._adam.means, self._adam.squares)]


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
