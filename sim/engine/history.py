"""The latest open answers in a game that asks. The loop keeps them for the players that remember."""

from typing import Any

from sim import kit
from sim.kit import layout
from sim.kit.asking import BEFORE_SETUP

# The row begins with how many answers it holds, and how many of those were given in this turn.
IN_GAME, IN_TURN, LATEST = range(3)
SEAT, MOVE, ANSWER = range(3)  # Then come these words for each answer, the latest first.


class History(kit.Record):
    """Its room is all zeros where it is not in use, so a solver can tell positions apart by the whole row."""

    row: Any = layout.link(layout.scratch_shape("q"))
    room: int  # The number of answers that it can hold.
    spans_turns: bool  # If not, it forgets everything when a turn begins.

    def note(self, state: Any, move: int) -> None:
        """`move` is about to be made."""
        row = self.row
        if state._between_turns:
            row[IN_TURN] = 0
            if not self.spans_turns or state._between_turns == BEFORE_SETUP:
                for place in range(LATEST + ANSWER * row[IN_GAME]):
                    row[place] = 0
        elif not state._secret:
            row[IN_GAME], row[IN_TURN] = min(row[IN_GAME] + 1, self.room), min(row[IN_TURN] + 1, self.room)
            for place in range(LATEST + ANSWER * row[IN_GAME] - 1, LATEST + ANSWER - 1, -1):
                row[place] = row[place - ANSWER]
            row[LATEST + SEAT], row[LATEST + MOVE] = state.seat, move


def make_room(history: History, answers: int, spans_turns: bool) -> None:
    """Let it hold at least this many answers."""
    history.room, history.spans_turns = max(history.room, answers), history.spans_turns or spans_turns
    history.row = layout.scratch("q", LATEST + ANSWER * history.room)
