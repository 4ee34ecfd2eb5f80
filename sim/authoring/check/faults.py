"""What the conformance test finds, and the game as it is played for the test."""

import traceback
from collections.abc import Mapping
from typing import Any

from sim.engine import loop
from sim.errors import GameError
from sim.loading.game import Game
from sim.loading.start import invariant_holds
from sim.replaying.playthrough import Playthrough
from sim.text.commands import NO_COMMAND, Command, ReplayableError
from sim.text.values import Value


class Fault(Exception):
    """`topic` says which test failed."""

    def __init__(self, topic: str, text: str, command: Command = NO_COMMAND) -> None:
        super().__init__(topic, text, command)
        self.topic, self.text, self.command = topic, text, command
        self.change: Mapping[str, Value] = {}  # The other setting of an option under which it was first met.

    @classmethod
    def at(cls, game: Playthrough, topic: str, text: str) -> "Fault":
        where = f"In game {game.index:,}, turn {game.state.turn + 1:,}"
        return cls(topic, f"{where}: {text}", game.experiment.replay_command(game.index))

    @classmethod
    def of(cls, error: GameError) -> "Fault":
        text, command = str(error), NO_COMMAND
        if isinstance(error, ReplayableError):
            text, command = error.problem, error.command
        cause = error.__cause__ or error
        if isinstance(cause, loop.NoMove):
            return cls("no_move", text, command)
        if any(frame.f_code.co_name == "uphold" for frame, _ in traceback.walk_tb(cause.__traceback__)):
            return cls("invariant", f"The invariant is broken. {text}", command)
        return cls("crash", text, command)


class Guarded(Game):
    """The same game, but it fails as soon as its invariant does."""

    def part(self, name: str) -> Any:
        function, invariant = super().part(name), super().part("invariant")

        def uphold(state: Any, rules: Any) -> None:
            if not invariant_holds(invariant(state, rules)):
                raise ValueError("invariant() returned False")

        def setup(state: Any, rules: Any, dice: Any) -> None:
            function(state, rules, dice)
            uphold(state, rules)

        def play(state: Any, rules: Any, move: int, dice: Any) -> None:
            function(state, rules, move, dice)
            uphold(state, rules)

        return function and {"setup": setup, "turn": setup, "play": play}.get(name, function)
