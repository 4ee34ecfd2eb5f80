"""What happened, move by move, in one game of a run?"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from sim.engine.block import MOST_GAMES
from sim.engine.playthrough import Playthrough
from sim.engine.replay import frames, show_ending
from sim.errors import BadInput
from sim.results.answer import Line, Part
from sim.results.result import ESTIMATE, Finding, Result
from sim.studies.examples import Example
from sim.studies.settings import DEFAULT_GAME
from sim.studies.study import GameSource, Study
from sim.values import Domain

FRAME = ["turn", "seat", "caption", "text"]


class Replay(Result):
    """A result that is one game. `about` has its `index`, `seats`, `turns`, `ending` and `frames`."""

    def to_dict(self) -> dict[str, Any]:
        return self.about | {"command": self.command, "version": self.version}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.about["frames"], columns=FRAME).astype({"seat": "Int64"})

    def parts(self) -> Iterator[Part]:
        yield from _opening(self.about)
        for frame in self.about["frames"]:
            yield from _frame(frame)
        yield from self._closing()

    def _closing(self) -> Iterator[Part]:
        yield from (Line(), Line(self.about["ending"], "heading"))
        yield from (Line(assumption, "aside") for assumption in self.assumptions)


def _opening(about: Mapping[str, Any]) -> Iterator[Part]:
    yield Line(f"{about['game']}: game {about['index']} of seed {about['seed']}", "heading")
    yield Line(", ".join(f"Seat {seat}: {player}" for seat, player in enumerate(about["seats"], 1)))


def _frame(frame: Mapping[str, Any]) -> Iterator[Part]:
    turn = f"Turn {frame['turn']}. " * bool(frame["turn"])
    yield from (Line(), Line(f"{turn}{frame['caption']}", "heading"))
    if frame["text"]:
        yield Line(frame["text"], "drawing")


def replay(
    game: GameSource = DEFAULT_GAME,
    *,
    index: int | str | None = None,
    live: Callable[[Iterable[Part]], object] | None = None,
    **settings: Any,
) -> Replay:
    """Game `index`, from 0, of the run with this `seed` and these settings.

    `live` is handed each move as it is made, so that a game which fails or hangs can be followed that far.
    """
    show = live or (lambda parts: None)
    study = Study("replay", game, settings)
    experiment = study.plan()
    if index is None or study.settings.seed is None:
        raise BadInput("replay needs the --seed of a run, and the --index of one of its games, from 0.")
    number = int(Domain(int, 0, MOST_GAMES - 1).read(index, "--index"))
    with study.open([experiment], {"--index": number}):
        experiment = study.seeded(experiment)
        playthrough = Playthrough(experiment, number)
        about: dict[str, Any] = study.about(experiment, 1) | {"index": number, "frames": []}
        about["seats"] = [str(playthrough.player(seat)) for seat in range(experiment.players)]
        show(_opening(about))
        for frame in frames(playthrough):
            about["frames"].append({name: frame[name] for name in FRAME})
            show(_frame(frame))
        about |= {"turns": playthrough.turns, "ending": show_ending(playthrough)}
        result = study.finish(
            about,
            pd.DataFrame(columns=["metric", *ESTIMATE]),
            [Finding(about["ending"], "fine", "replay")],
            {},
            examples=[Example(experiment, number, f"Game {number}")],
            command=experiment.replay_command(number),
        )
    replayed = Replay(**vars(result))
    show(replayed._closing())
    return replayed
