"""What a player knows in a game with secrets. Its information set is a hash of all that it has seen and done.

At each step it sees the fields that are not hidden from it, who is asked what, and its own options. It hears
every answer that is not secret. Of a numbered move it sees only the effects, since the move may name a card
that is played face down. It never sees the variables of a paused turn, and it forgets nothing.
"""

from typing import Any

from sim import kit
from sim.kit.state import MOST_SEATS
from sim.solving.identity import Identity, mixed, with_bytes

AGENTS = 2
GIVEN = -1


class Agents(kit.Record):
    """Those for whom the solver chooses: two rivals, one seat, or a team whose seats all see the same."""

    of_seat: kit.Array = kit.array(MOST_SEATS)  # The agent that plays each seat, or GIVEN for a strategy.
    best_winners: kit.Array = kit.array(MOST_SEATS)  # The winners of the ending that each seat likes best.
    count: int  # It is 0 in a game without secrets, where nothing need be kept of what they see.
    eyes: kit.Array = kit.array(AGENTS, of=Identity)

    def is_moving(self, agent: int, state: Any) -> bool:
        return not state._between_turns and self.of_seat[state.seat] == agent

    def sight(self, agent: int, state: Any, legal: kit.Legal) -> int:
        low, high = self.eyes[agent].of(state)
        if self.is_moving(agent, state):
            low, high = with_bytes(low, high, legal, 0, 8 + 8 * len(legal))
        return low ^ high


def heard_of(state: Any, move: int) -> int:
    """What the other seats learn of a move that is about to be made."""
    return move if state._question and not (state._between_turns or state._secret) else 0


def after_seeing(low: int, high: int, sight: int) -> tuple[int, int]:
    return mixed(low, high, sight, 0)


def after_step(low: int, high: int, is_own: bool, action: int, heard: int) -> tuple[int, int]:
    return mixed(low, high, action if is_own else heard, 1)
