"""Following one game from Python, move by move. It is the very game that a run plays at that index."""

from typing import Any

from sim.engine import kernels, loop
from sim.engine.experiment import Experiment
from sim.engine.failure import user_error
from sim.engine.seating import new_match
from sim.engine.strategy import Player
from sim.errors import GameError
from sim.kit import views
from sim.tally import ENDINGS


class Playthrough:
    """Until `state.ending` is set: ask for the `legal` moves, let the mover `choose`, and `make` a move."""

    def __init__(self, experiment: Experiment, index: int) -> None:
        self.experiment, self.index = experiment, index
        self.match = new_match(experiment)
        self.state, self.rules = self.match.state, self.match.rules
        self._step(loop.BEGIN, index)

    @property
    def turns(self) -> int:
        return loop.length(self.match)

    @property
    def ending(self) -> str:
        """One of `ENDINGS`, or empty while the game goes on."""
        return ENDINGS[self.state.ending - 1] if self.state.ending else ""

    @property
    def winners(self) -> list[int]:
        return [seat for seat in range(self.state.players) if self.state.has_won(seat)]

    @property
    def events(self) -> dict[str, int]:
        """How often each event has happened so far."""
        counts = views.raw(self.state.events).view("q").tolist()
        return dict(zip(self.experiment.game.events, counts, strict=False))

    def player(self, seat: int) -> Player:
        return self.experiment.lineup[self.match.sitting[seat]]

    def legal(self) -> list[int]:
        self._step(loop.OFFER)
        return list(self.match.legal)

    def choose(self) -> int:
        """The mover's choice among the moves that `legal` last gave."""
        return self._step(loop.DECIDE)

    def make(self, move: int) -> None:
        self._step(loop.APPLY, move)

    def finish(self) -> None:
        """Play on to the end, and work out `match.scores` and `match.measures`."""
        while not self.state.ending:
            self._step(loop.OFFER)
            self.make(self.choose())
        self._step(loop.CONCLUDE)

    def ask(self, part: str, *arguments: Any) -> Any:
        """Call one of the game's functions as plain Python, on a copy of the state."""
        try:
            return self.experiment.game.part(part)(views.clone(self.state), self.rules, *arguments)
        except Exception as error:
            raise self.failure(user_error(error, self.experiment.sources, f"in {part}")) from error

    def failure(self, cause: str) -> GameError:
        return GameError(
            f"{self.experiment.game.name} failed in game {self.index:,}, turn {self.state.turn + 1:,}. "
            f"{cause}\nReplay it with: {self.experiment.replay_command(self.index)}"
        )

    def _step(self, what: int, argument: int = 0) -> int:
        if not self.experiment.jit:
            return self._plain_step(what, argument)
        from sim.compiler import machine

        kept = [(views.raw(view), views.raw(view).copy()) for view in (self.match, self.state)]
        try:
            return machine.invoke(kernels.STEP.address(), views.address(self.match), what, argument)
        except machine.Failed:
            for memory, before in kept:
                memory[:] = before
        self._plain_step(what, argument)
        raise self.failure(
            "It fails when compiled but not as plain Python. Look for a number that outgrows 64 bits, "
            "or for chance that does not come from the dice."
        )

    def _plain_step(self, what: int, argument: int) -> int:
        seat = self.state.seat
        try:
            return loop.step(self.match, what, argument)
        except Exception as error:
            who = f"The strategy {self.player(seat)}, in seat {seat + 1}," if what == loop.DECIDE else ""
            raise self.failure(self._cause(error, who)) from error

    def _cause(self, error: Exception, who: str) -> str:
        if isinstance(error, loop.NoMove):
            return (
                f"Seat {self.state.seat + 1} has no legal move, but the game is not over. "
                "Offer a pass in moves(), or end the game in play()."
            )
        if isinstance(error, loop.IllegalMove):
            legal = list(self.match.legal)
            offered = ", ".join(map(str, legal[:12])) + ", …" * (len(legal) > 12)
            return (
                f"{who} chose the move {self.match.move}, which is not legal. The legal moves were {offered}."
            )
        if isinstance(error, loop.NoSuchSeat):
            return f"state.seat is {self.state.seat}, but the seats run from 0 to {self.state.players - 1}."
        if isinstance(error, loop.WildScore):
            return f"A score or a measure is not a number within ±{loop.LARGEST_SCORE:,.0f}."
        asked = self.player(self.state.seat).strategy.function if who else None
        cause = user_error(error, self.experiment.sources, "playing", asked)
        return f"{who} raised an error.\n{cause}" if who else cause
