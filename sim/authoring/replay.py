"""What happened, move by move, in one game of a run?"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from sim.engine.block import MOST_GAMES
from sim.engine.playthrough import Playthrough
from sim.engine.replay import frames, show_ending
from sim.errors import BadInput
from sim.results.answer import Line, Part
from sim.results.estimate import ESTIMATE
from sim.results.finding import Finding
from sim.results.result import Result
from sim.results.studies import ReplayFacts
from sim.studies.shared.examples import Example
from sim.studies.shared.planning import AnyGame
from sim.studies.shared.settings import DEFAULT_GAME
from sim.studies.shared.study import Study
from sim.values import Domain

FRAME = ["turn", "seat", "caption", "text"]


class Replay(Result[ReplayFacts]):
    """A result that is one game. `about` has its `index`, `seats`, `turns`, `ending` and `frames`."""

    def to_dict(self) -> dict[str, Any]:
        return self.about | {"command": self.command, "version": self.version}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.facts.frames, columns=FRAME).astype({"seat": "Int64"})

    def parts(self) -> Iterator[Part]:
        yield from _opening(self.facts)
        for frame in self.facts.frames:
            yield from _frame(frame)
        yield from self._closing()

    def _closing(self) -> Iterator[Part]:
        yield from (Line(), Line(self.facts.ending, "heading"))
        yield from (Line(assumption, "aside") for assumption in self.assumptions)


def _opening(facts: ReplayFacts) -> Iterator[Part]:
    yield Line(f"{facts.game}: game {facts.index} of seed {facts.seed}", "heading")
    yield Line(", ".join(f"Seat {seat}: {player}" for seat, player in enumerate(facts.seats, 1)))


def _frame(frame: Mapping[str, Any]) -> Iterator[Part]:
    turn = f"Turn {frame['turn']}. " if frame["turn"] else ""
    yield from (Line(), Line(f"{turn}{frame['caption']}", "heading"))
    if frame["text"]:
        yield Line(frame["text"], "drawing")


def replay(
    game: AnyGame = DEFAULT_GAME,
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
    experiment = study.planner.plan()
    if index is None or study.settings.seed is None:
        raise BadInput("replay needs the --seed of a run, and the --index of one of its games, from 0.")
    number = int(Domain(int, 0, MOST_GAMES - 1).read(index, "--index"))
    with study.open([experiment], {"--index": number}):
        experiment = study.seeded(experiment)
        playthrough = Playthrough(experiment, number)
        seats = [str(playthrough.player(seat)) for seat in range(experiment.players)]
        facts = ReplayFacts(**vars(study.facts(experiment, 1)), index=number, frames=[], seats=seats)
        show(_opening(facts))
        for frame in frames(playthrough):
            facts.frames.append({name: frame[name] for name in FRAME})
            show(_frame(frame))
        facts.turns, facts.ending = playthrough.turns, show_ending(playthrough)
        result = study.finish(
            facts,
            pd.DataFrame(columns=["metric", *ESTIMATE]),
            [Finding(facts.ending, "fine", "replay")],
            {},
            examples=[Example(experiment, number, f"Game {number}")],
            command=experiment.replay_command(number),
        )
    replayed = Replay(**vars(result))
    show(replayed._closing())
    return replayed
