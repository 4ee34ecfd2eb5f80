"""Playing a block: a range of an experiment's games. It gives a tally, and a little about each game."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from sim.engine import kernels, sums
from sim.engine.experiment import Experiment
from sim.engine.game import MOST_EVENTS, Game
from sim.engine.kernels import Compiling, Kernel
from sim.engine.match import compile_players_and_game, new_match
from sim.engine.playthrough import Playthrough
from sim.errors import GameError
from sim.kit import layout, views
from sim.kit.shapes import Struct
from sim.kit.state import MOST_SEATS
from sim.tally import ENDINGS, GROUPS, POINT, TIMED_GAMES, Tally

MOST_GAMES = 10**12
LARGEST_BLOCK = 2**18  # So many of the largest score still fit in 64 bits.

_PLAY = Kernel(
    sums.play_games, [(kernels.MATCH, False), (sums.SUMS, False), kernels.WHOLE, kernels.WHOLE], ()
)


class Stopped(Exception):
    """A block was told to stop, and gave up."""


class Stop:
    """Tells the blocks that were given it to give up, at their next move."""

    def __init__(self) -> None:
        self.flag = views.new(layout.shape_of(sums.Flag))

    def set(self) -> None:
        self.flag.raised = True


@dataclass(frozen=True)
class Block:
    tally: Tally
    turns: np.ndarray
    outcomes: np.ndarray  # Each game's ending and winning seats, as one number.
    rows: dict[str, np.ndarray] | None


def prepare(experiment: Experiment, compiling: Compiling = lambda: None) -> None:
    """Load what the experiment needs from the cache, or else call `compiling` and compile it."""
    if experiment.jit:
        compile_players_and_game(experiment, compiling)
        _PLAY.address(compiling)


def play_block(
    experiment: Experiment,
    lo: int,
    hi: int,
    *,
    stride: int | None = None,
    rows: bool = False,
    stop: Stop | None = None,
) -> Block:
    """Games `lo` up to `hi`. Game i is counted in group (i // stride) % 100."""
    if not 0 < hi - lo <= LARGEST_BLOCK:
        raise ValueError(f"a block holds from 1 to {LARGEST_BLOCK} games")
    game, count = experiment.game, hi - lo
    match, found = new_match(experiment), views.new(sums.SUMS)
    found.stop, found.stride, found.events = (
        (stop or Stop()).flag,
        stride or experiment.seatings,
        len(game.events),
    )
    found.turns, found.outcomes = layout.scratch("q", count), layout.scratch("q", count)
    found.kept_numbers = layout.scratch("q", rows * count * (len(game.events) + experiment.players))
    found.kept_fractions = layout.scratch("d", rows * count * (experiment.players + len(game.measures)))
    try:
        played = _PLAY.run(experiment.jit, match, found, lo, hi)
    except Exception as error:
        explain_failure(experiment, match.index, error)
    if played < count:
        raise Stopped
    turns, outcomes = layout.as_array(found.turns), layout.as_array(found.outcomes)
    kept = _rows(experiment, found, lo, hi) if rows else None
    return Block(_tally(experiment, found, lo), turns, outcomes, kept)


def explain_failure(experiment: Experiment, index: int, error: Exception) -> NoReturn:
    """Play a game that failed again, slowly, so that it raises an error which says where and why."""
    if isinstance(error, GameError):
        raise error
    again = Playthrough(experiment, index)
    again.finish()
    raise again.failure(
        "It does not fail when it is played alone, so something other than the seed affects it. "
        "Run `simulate check` on the game."
    ) from error


@lru_cache(maxsize=64)
def _words(game: Game, players: int) -> tuple[list[int], list[int]]:
    """Which word of a group holds each column, and which columns are `Points`, of two words."""
    words, points = [], []
    for column, path in enumerate(sums.columns_of(game, players).values()):
        offset, shape = 0, sums.GROUP
        for step in path:
            inner: Any = shape
            start, shape = (
                inner.members[step] if isinstance(step, str) else (step * inner.item.size, inner.item)
            )
            offset += start
        words.append(offset // 8)
        points += [column] * isinstance(shape, Struct)
    return words, points


def _tally(experiment: Experiment, found: sums.Sums, lo: int) -> Tally:
    words, points = _words(experiment.game, experiment.players)
    table = views.raw(found.groups).view(np.int64).reshape(GROUPS, -1)
    groups = table[:, words].astype(object)
    groups[:, points] = groups[:, points] * POINT + table[:, [words[column] + 1 for column in points]].astype(
        object
    )

    turns = layout.as_array(found.turns)
    longest = int(turns.argmax())
    kinds = dict(enumerate(experiment.game.events))
    timed = {
        name: _counts(layout.as_array(found.event_turns[kind]), 1)
        for kind, name in kinds.items()
        if lo < TIMED_GAMES
    }
    kinds |= {MOST_EVENTS + place: f"end.{ending}" for place, ending in enumerate(ENDINGS)}
    examples = {name: tuple(layout.as_array(found.examples[kind]).tolist()) for kind, name in kinds.items()}
    return Tally(
        experiment.columns,
        groups,
        _counts(np.bincount(turns), 0),
        (int(turns[longest]), lo + longest),
        {name: indices for name, indices in examples.items() if indices},
        {name: counts for name, counts in timed.items() if counts},
    )


def _counts(bins: np.ndarray, first: int) -> dict[int, int]:
    used = np.flatnonzero(bins)
    return dict(zip((used + first).tolist(), bins[used].tolist(), strict=True))


def _rows(experiment: Experiment, found: sums.Sums, lo: int, hi: int) -> dict[str, np.ndarray]:
    game, seats = experiment.game, range(experiment.players)
    index, outcomes = np.arange(lo, hi), layout.as_array(found.outcomes)
    numbers = layout.as_array(found.kept_numbers).reshape(hi - lo, -1)
    fractions = layout.as_array(found.kept_fractions).reshape(hi - lo, -1)
    sitting = np.array(experiment.orders, np.int8)[index % experiment.seatings] + 1
    rows = {
        "index": index,
        "ending": np.array(ENDINGS, object)[(outcomes >> MOST_SEATS) - 1],
        "turns": layout.as_array(found.turns),
    }
    rows |= {f"won.seat{seat + 1}": (outcomes >> seat & 1).astype(bool) for seat in seats}
    rows |= {f"player.seat{seat + 1}": sitting[:, seat] for seat in seats}
    if game.roles:
        rows |= {
            f"role.seat{seat + 1}": np.array(game.roles, object)[numbers[:, len(game.events) + seat]]
            for seat in seats
        }
    if game.has("score"):
        rows |= {f"score.seat{seat + 1}": fractions[:, seat] for seat in seats}
    rows |= {f"count.{event}": numbers[:, place] for place, event in enumerate(game.events)}
    return rows | {
        f"measure.{name}": fractions[:, len(seats) + place] for place, name in enumerate(game.measures)
    }
