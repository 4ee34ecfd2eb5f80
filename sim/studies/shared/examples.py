"""The games that a result shows move by move."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sim.engine.block import play_block
from sim.engine.experiment import Experiment
from sim.engine.replay import record
from sim.studies.shared.planning import usual_games

MOST_FRAMES = 200


class Example(NamedTuple):
    experiment: Experiment
    game: int | None  # Its index. None stands for a game of about `turns` turns.
    title: str
    turns: float = 0
    among: int = 0  # How many of the first games to look through for it.


def typical(experiment: Experiment, title: str, turns: float, games: int) -> Example:
    return Example(experiment, None, title, turns, among=min(games, 1 + usual_games([experiment]) // 500))


def record_all(examples: Iterable[Example]) -> list[dict[str, Any]]:
    return [
        record(example.experiment, _index(example), title=example.title, most_frames=MOST_FRAMES)
        for example in examples
    ]


def _index(example: Example) -> int:
    if example.game is not None:
        return example.game
    return int(abs(play_block(example.experiment, 0, example.among).turns - example.turns).argmin())
