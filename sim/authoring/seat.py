"""One game as it looks from one seat."""

from contextlib import suppress
from typing import Any

from sim.engine import observation, rule_functions
from sim.engine.experiment import Experiment
from sim.kit import narration, views
from sim.replaying import state_text
from sim.replaying.playthrough import Playthrough
from sim.replaying.recording import make_move, show_move, show_state
from sim.replaying.roster import Roster

DISGUISES, OTHER_MOVES = 6, 12
UNSEEN = "Someone chooses in secret."


class SeatView:
    def __init__(self, experiment: Experiment, seat: int) -> None:
        self.seat, self.rulebook, self._hooks = (
            seat,
            experiment.game,
            rule_functions.functions_of(experiment).hooks,
        )
        self.disguiser = observation.Disguiser(self.rulebook)
        self.leaks = False  # Whether the game's own show_state was caught showing something hidden.
        self.roster = Roster()
        self._news: list[str] = []
        self._last_caption = ""
        self.game = Playthrough(experiment, 0, listener=self._hear)

    def _hear(self, told: narration.Told, state: Any) -> None:
        if told.text and told.is_for(self.seat):
            self._news.append(f"- {told.text}")

    def news(self) -> list[str]:
        """What this seat has learnt since it was last asked."""
        news, self._news = self._news, []
        return news

    def state(self) -> str:
        text = show_state(self.game, self.seat, self.roster)
        if self.rulebook.has_secrets and self.rulebook.has("show_state") and not self.game.state.ending:
            for _ in range(DISGUISES):
                with suppress(Exception):  # A disguised state may be one that the game cannot show.
                    shown = self.rulebook.part("show_state")(self._disguised(), self.game.rules, self.seat)
                    self.leaks |= str(shown) != text
        return state_text.plain_text(self.rulebook, self.game.state, self.seat) if self.leaks else text

    def make(self, move: int, legal: list[int]) -> None:
        """Make anyone's move, and add to the news as much about it as this seat learns."""
        place = len(self._news)
        if self.rulebook.has_secrets or self.game.state._secret:
            caption = self._caption(move, legal)
            self.game.make(move)
        else:
            caption = make_move(self.game, move)
        if caption and not caption == self._last_caption == UNSEEN:
            self._news.insert(place, caption)
        self._last_caption = caption or self._last_caption

    def _caption(self, move: int, legal: list[int]) -> str:
        game, mover = self.game, self.game.state.seat
        caption = show_move(game, move)
        if mover == self.seat:
            return f"Seat {mover + 1}: {caption}"
        if not self.rulebook.asks:
            return (
                f"Seat {mover + 1}: {'a hidden move' if self._is_secret(move, caption, legal) else caption}"
            )
        question, answer = game.move_as_given(move)
        if game.state._secret:  # Who is asked, or how many are, may give a role away.
            return UNSEEN if self.rulebook.secret_roles else f"Seat {mover + 1}: {question} (in secret)"
        # A seat with no option is not asked at all, so to say that it declined would tell of its hand.
        return "" if answer is None else f"Seat {mover + 1}: {caption}"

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
                        if (
                            show_move(self.game, other, state) != caption
                            and self._after(state, other) == outcome
                        ):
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
        self._hooks["moves"].python(state, self.game.rules, legal)
        return list(legal)

    def _after(self, state: Any, move: int) -> dict[str, Any]:
        state = views.clone(state)
        self._hooks["play"].python(state, self.game.rules, move, views.clone(self.game.match.dice))
        return observation.seen(state, self.seat)
