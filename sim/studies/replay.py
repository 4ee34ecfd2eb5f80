"""What happened, move by move, in one game of a run?"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

import sim
from sim.answer import Line, Part
from sim.engine.block import MOST_GAMES
from sim.engine.playthrough import Playthrough
from sim.engine.replay import frames, show_ending
from sim.errors import BadInput, GameError
from sim.kit.values import Domain
from sim.result import ESTIMATE, Finding, Result
from sim.studies.examples import Example
from sim.studies.settings import DEFAULT_GAME
from sim.studies.study import GameSource, Study

FRAME = ["turn", "seat", "caption", "text"]


class Replay(Result):
    """A result that is one game. `about` has its `index`, `seats`, `turns`, `ending` and `frames`."""

    def to_dict(self) -> dict[str, Any]:
        return self.about | {"command": self.command, "version": self.version}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.about["frames"], columns=FRAME).astype({"seat": "Int64"})

    def parts(self) -> Iterator[Part]:
        about = self.about
        yield Line(f"{about['game']}: game {about['index']} of seed {about['seed']}", "heading")
        yield Line(", ".join(f"seat {seat}: {player}" for seat, player in enumerate(about["seats"], 1)))
        for frame in about["frames"]:
            turn = f"Turn {frame['turn']}. " * bool(frame["turn"])
            yield from (Line(), Line(f"{turn}{frame['caption']}", "heading"))
            if frame["text"]:
                yield Line(frame["text"], "drawing")
        yield from (Line(), Line(about["ending"], "heading"))
        yield from (Line(assumption, "aside") for assumption in self.assumptions[1:])


def replay(game: GameSource = DEFAULT_GAME, *, index: int | str | None = None, **settings: Any) -> Replay:
    """Game `index`, from 0, of the run with this `seed` and these settings."""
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
        rows, command = pd.DataFrame(columns=["metric", *ESTIMATE]), experiment.replay_command(number)
        try:
            for frame in frames(playthrough):
                about["frames"].append({name: frame[name] for name in FRAME})
        except GameError as error:
            # The moves that led to a failure are what its author has come to see.
            about["ending"] = "The game fails here."
            vars(error)["so_far"] = Replay("replay", about, rows, command, sim.__version__)
            raise
        about |= {"turns": playthrough.turns, "ending": show_ending(playthrough)}
        findings, examples = (
            [Finding(about["ending"], "fine", "replay")],
            [Example(experiment, number, f"Game {number}")],
        )
        return Replay(**vars(study.finish(about, rows, findings, {}, examples=examples, command=command)))
