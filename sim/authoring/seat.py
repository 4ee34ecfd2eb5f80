"""One game as it looks from one seat."""

from contextlib import suppress
from typing import Any

from sim.engine import sight, telling
from sim.engine.playthrough import Playthrough
from sim.engine.replay import make_move, show_move, show_state
from sim.kit import views

DISGUISES, OTHER_MOVES = 6, 12


class Seat:
    def __init__(self, game: Playthrough, seat: int) -> None:
        self.game, self.seat, self.rulebook = game, seat, game.experiment.game
        self.disguiser = sight.Disguiser(self.rulebook)
        self.leaks = False  # Whether the game's own show_state was caught showing something hidden.

    def state(self) -> str:
        text = show_state(self.game, self.seat)
        if self.rulebook.has_secrets and self.rulebook.has("show_state") and not self.game.state.ending:
            for _ in range(DISGUISES):
                with suppress(Exception):  # A disguised state may be one that the game cannot show.
                    shown = self.rulebook.part("show_state")(self._disguised(), self.game.rules, self.seat)
                    self.leaks |= str(shown) != text
        return telling.plain_text(self.rulebook, self.game.state, self.seat) if self.leaks else text

    def make(self, move: int, legal: list[int]) -> str:
        """Make anyone's move, and say as much about it as this seat learns."""
        if not self.rulebook.has_secrets:
            return make_move(self.game, move)
        mover, caption = self.game.state.seat, show_move(self.game, move)
        secret = mover != self.seat and self._is_secret(move, caption, legal)
        self.game.make(move)
        return f"Seat {mover + 1}: {'a hidden move' if secret else caption}"

    def _is_secret(self, move: int, caption: str, legal: list[int]) -> bool:
        """Whether something else could have happened, and have looked just the same from this seat."""
        real = self.game.state
        try:
            outcome = self._after(real, move)
        except Exception:
            return True  # The move itself is about to fail, and will say why.
        for state in (real, *(self._disguised() for _ in range(DISGUISES))):
            with suppress(Exception):  # A disguised state may be one that the game cannot play.
                others = legal if state is real else [move, *self._moves(state)[:OTHER_MOVES]]
                for other in dict.fromkeys(others):
                    with suppress(Exception):
                        if self._caption(state, other) != caption and self._after(state, other) == outcome:
                            return True
        return False

    def _disguised(self) -> Any:
        state = views.clone(self.game.state)
        if not self.rulebook.has("redeal") or self.disguiser.dice.chance(0.5):
            self.disguiser.scramble(state, self.seat)
        else:
            with suppress(Exception):  # `check` reports a redeal that fails.
                self.disguiser.redeal(state, self.game.rules, self.seat)
        return state

    def _moves(self, state: Any) -> list[int]:
        legal = views.new(self.game.match.legal._shape)
        self.rulebook.part("moves")(state, self.game.rules, legal)
        return list(legal)

    def _caption(self, state: Any, move: int) -> str:
        if not self.rulebook.has("show_move"):
            return f"move {move}"
        return str(self.rulebook.part("show_move")(views.clone(state), self.game.rules, move))

    def _after(self, state: Any, move: int) -> dict[str, Any]:
        state = views.clone(state)
        self.rulebook.part("play")(state, self.game.rules, move, views.clone(self.game.match.dice))
        return sight.seen(state, self.seat)
