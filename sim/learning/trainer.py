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
from sim.learning.actor_critic import MEMORY, MOMENTUM, SHARDS, Adam, Group, Lesson, Teacher
from sim.learning.features import senses_of
from sim.learning.network import (
    BANNED,
    BIAS,
    FIXED_ROWS,
    MERIT,
    MOST_KNOWN_MOVES,
    MOVE_ROWS,
    OUTCOME,
    Line,
    moves_of,
)
from sim.learning.player_file import Learnt
from sim.learning.policy import new_mind
from sim.observers import block
from sim.text.commands import ReplayableError

TEACHER, ADAM = layout.shape_of(Teacher), layout.shape_of(Adam)
_SURENESS_KEPT = 0.5  # A player that adapts keeps its order of moves, and tries the others more often.
_WORTH_SHARING = 400  # With fewer groups than this, one thread moves the weights sooner than several would.


@dataclass(frozen=True)
class Syllabus:
    decisions: int
    batch: int  # Decisions between two changes of the weights.
    rate: float
    curiosity: float
    kept: float  # The share of the curiosity that never fades.
    trust: float
    lead_worth: float
    lead_fades: bool
    usual_lead: float
    toll: float
    wandering: int
    start: float = 1.0  # How far the rate and the curiosity have yet to fade, when it begins.


@dataclass
class Progress:
    length: float  # Decisions in a game, lately.
    decisions: int = 0
    games: int = 0
    spread: float = 0.1  # Of the critic's errors, lately.
    unmixed_mean: float = 1.0  # How much of Adam's two averages is still their start at 0.
    unmixed_square: float = 1.0


class Pool:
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
    """Stands in for what has been learnt, so that every learner at its table shares one mind."""

    digest = ""

    def __init__(self, course: "Course", lesson: Lesson, rows: int) -> None:
        self.teacher, self._mind = views.new(TEACHER), new_mind(course.brain, 1.0, learning=True)
        self.match = new_match(course.table_with(self, bool(course.novice.bans)), True)
        self.match.stop, self.match.stride = block.Stop().flag, 1
        teacher = self.teacher
        teacher.mind, teacher.search, teacher.lesson = self._mind, self.match.chairs[0].search, lesson
        teacher.slopes, teacher.touched = tables.new_rows(rows), layout.scratch("B", rows)
        self.error: Exception | None = None

    def mind(self, experiment: Experiment, ban: tuple[str, ...]) -> Any:
        return self._mind


class Course:
    def __init__(self, table: Experiment, novice: Learnt, syllabus: Syllabus, length: float) -> None:
        """The learner is the first player of `table`. `novice` says what it is given, and has no weights."""
        self.table, self.novice, self.syllabus, self.progress = table, novice, syllabus, Progress(length)
        plan, senses = novice.plan, [senses_of(table, seat) for seat in range(table.players)]
        self.brain = plan.new_brain(senses, novice.moves, MOST_KNOWN_MOVES)
        self._lines, self._rows = list(plan.lines()), plan.rows_for(MOST_KNOWN_MOVES)
        self._lesson, self._adam = views.new(layout.shape_of(Lesson)), views.new(ADAM)
        for label, _ in novice.bans:
            self.brain.meet(label)
            self._lesson.bans.add(label)
        self._shards = [_Shard(self, self._lesson, self._rows) for _ in range(SHARDS)]
        adam = self._adam
        self._play_games = loop.play_games.compile(MATCH, TEACHER, INT, INT).entry_point
        for number, shard in enumerate(self._shards):
            adam.teachers[number] = shard.teacher
        adam.rows, adam.groups = self.brain.rows, tables.records_of(Group, self._groups())
        adam.weights, adam.means, adam.squares = (
            tables.new_rows(self._rows + len(self._lines)) for _ in range(3)
        )
        self._weights = tables.as_matrix(adam.weights)

    def table_with(self, learnt: Any, with_bans: bool = False) -> Experiment:
        """With bans, each learner has an empty one, which a teacher fills."""
        learner = self.table.lineup[0]
        taught = replace(learner, learnt=learnt, ban=("\0",) if with_bans else ())
        return replace(
            self.table, lineup=tuple(taught if each == learner else each for each in self.table.lineup)
        )

    def _groups(self) -> list[tuple[Any, ...]]:
        groups: list[tuple[Any, ...]] = [(row, 1, 0, 0.0) for row in range(FIXED_ROWS)]
        for row, line in enumerate(self._lines, self._rows):
            groups.append((line.first, line.knots, row if line.knots > 1 else 0, 1 / line.reach))
        return groups + [(row, 1, 0, 0.0) for row in range(self.brain.first_move_row, self._rows)]

    @property
    def _group_count(self) -> int:
        return FIXED_ROWS + len(self._lines) + MOVE_ROWS * (self.brain.known + 1)

    def begin_afresh(self, filled: float) -> None:
        """`filled` is how many slots are filled at a time."""
        size = 1 / math.sqrt(2 * max(filled, 2.0))
        noise = _noise(self.table.seed, len(self._weights))
        for row, line in enumerate(self._lines, self._rows):
            knots = slice(line.first, line.first + line.knots)
            self._weights[knots] = noise[knots] * ((0.5 if line.knots > 1 else 2) * size)
            self._weights[row] = noise[row] * (3 * size)
        self._weights[OUTCOME] = noise[OUTCOME] * 0.2
        # The last unit starts as a constant, which gives each move a merit of its own.
        self._weights[:, -1] = 0
        self._weights[BIAS, -1] = 1
        self._publish()

    def begin_from(self, earlier: Learnt) -> None:
        """Take over what a player has learnt under other rules, whose knots may lie elsewhere."""
        known, rows = {line.name: line for line in earlier.plan.lines()}, earlier.rows
        self._weights[:FIXED_ROWS] = rows[:FIXED_ROWS]
        for line in self._lines:
            if line.name in known:
                self._weights[line.first : line.first + line.knots] = _at_knots(rows, known[line.name], line)
        for number, move in enumerate(earlier.moves, 1):
            self.brain.meet(move)
            theirs, ours = earlier.plan.first_move_row + MOVE_ROWS * number, self.brain.first_row_of(move)
            self._weights[ours : ours + BANNED + 1] = rows[theirs : theirs + BANNED + 1]
            self._weights[ours + MERIT] *= _SURENESS_KEPT
        self._weights[OUTCOME] *= _SURENESS_KEPT
        self._publish()

    def _publish(self) -> None:
        actor_critic.publish(self._adam, self._group_count)

    def learnt(self, sharpness: float) -> Learnt:
        """The player as it is now."""
        moves = moves_of(self.brain)
        weights = (
            tables.as_matrix(self.brain.rows)[: self.novice.plan.rows_for(len(moves))].astype("<f4").tobytes()
        )
        return replace(
            self.novice,
            moves=moves,
            sharpness=sharpness,
            weights=weights,
            decisions=self.progress.decisions,
            games=self.progress.games,
        )

    def train_one_batch(self, pool: Pool) -> None:
        syllabus, progress, lesson = self.syllabus, self.progress, self._lesson
        left = syllabus.start * max(0.0, 1 - progress.decisions / syllabus.decisions)
        lesson.curiosity = syllabus.curiosity * max(left * left, syllabus.kept)
        lesson.lead_worth = syllabus.lead_worth * (left if syllabus.lead_fades else 1.0)
        lesson.trust, lesson.weight, lesson.toll = syllabus.trust, 1 / progress.spread, syllabus.toll
        lesson.usual_lead, lesson.wandering = syllabus.usual_lead, syllabus.wandering
        games = self._play(pool)
        teachers = [shard.teacher for shard in self._shards]
        decisions, squares = (
            sum(each.decisions for each in teachers),
            math.fsum(each.squares for each in teachers),
        )
        for teacher in teachers:
            teacher.decisions, teacher.squares = 0, 0.0
        progress.decisions += max(decisions, games)
        progress.length += (max(decisions / games, 1.0) - progress.length) / 4
        progress.spread += (math.sqrt(squares / max(decisions, 1) + 1e-6) - progress.spread) / 10
        progress.unmixed_mean *= MOMENTUM
        progress.unmixed_square *= MEMORY
        self._adam.rate = (
            syllabus.rate * left * math.sqrt(1 - progress.unmixed_square) / (1 - progress.unmixed_mean)
        )
        groups = self._group_count
        parts = pool.threads if groups >= _WORTH_SHARING else 1
        pool.each(lambda part: self._update(part, groups, parts), parts)
        for teacher in teachers:
            for move in teacher.mind.unknown:
                self.brain.meet(move)
            teacher.mind.unknown.clear()

    def _update(self, part: int, groups: int, parts: int) -> None:
        actor_critic.update(self._adam, part, groups, parts)

    def _play(self, pool: Pool) -> int:
        first, each = self.progress.games, max(1, round(self.syllabus.batch / SHARDS / self.progress.length))

        def play(number: int) -> None:
            shard, lo = self._shards[number], first + number * each
            try:
                self._play_games(shard.match, shard.teacher, lo, lo + each)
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
        """All that it needs to carry on."""
        used = np.r_[: self.novice.plan.rows_for(self.brain.known), self._rows : len(self._weights)]
        stream, facts = io.BytesIO(), json.dumps([asdict(self.progress), moves_of(self.brain)])
        stream.write(facts.encode() + b"\n")
        for matrix in self._matrices():
            stream.write(matrix[used].tobytes())
        return stream.getvalue()

    def carry_on_from(self, saved: bytes) -> None:
        facts, _, numbers = saved.partition(b"\n")
        progress, moves = json.loads(facts)
        self.progress = Progress(**progress)
        for move in moves:
            self.brain.meet(move)
        used = np.r_[: self.novice.plan.rows_for(self.brain.known), self._rows : len(self._weights)]
        for matrix, rows in zip(
            self._matrices(), np.frombuffer(numbers, np.float32).reshape(3, -1, WIDTH), strict=True
        ):
            matrix[used] = rows
        self._publish()

    def _matrices(self) -> Sequence[np.ndarray]:
        return [tables.as_matrix(each) for each in (self._adam.weights, self._adam.means, self._adam.squares)]


def _noise(seed: int, rows: int) -> np.ndarray:
    """From -0.5 to 0.5, by SplitMix64."""
    bits = (np.arange(rows * WIDTH, dtype=np.uint64) + np.uint64(mix(seed) % 2**64)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return ((bits >> np.uint64(40)).astype(np.float32) / 2**24 - 0.5).reshape(rows, WIDTH)


def _at_knots(rows: np.ndarray, old: Line, new: Line) -> np.ndarray:
    """What the old line gives at each of the new one's knots."""
    known = np.vstack([np.zeros((1, WIDTH), np.float32), rows[old.first : old.first + old.knots]])
    at = np.minimum(np.arange(1, new.knots + 1) / new.scale * old.scale, old.knots)
    below = np.minimum(at.astype(int), old.knots - 1)
    return known[below] + (known[below + 1] - known[below]) * (at - below)[:, None]
