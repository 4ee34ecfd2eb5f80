"""What Bejeweled's moves are called in `simulate moves`, and in a ban."""

from typing import Any

from sim import kit
from sim.games.bejeweled.coins import crossings
from sim.games.bejeweled.options import Rules
from sim.games.bejeweled.pieces import DECLINE, State
from sim.games.bejeweled.tray import lined_up, swapped


@kit.move_name
def kind_of_move(state: State, rules: Rules, move: int) -> Any:
    """A swap goes by the line that it makes, before any cascade."""
    if state.step == "trade":
        return "trade", "decline" if move == DECLINE else "accept"
    if state.step != "swap":
        return state.step
    tray = swapped(state.tray, move)
    lines = lined_up(tray)
    if kit.popcount(lines.nonzero()) > 1:
        return "swap", "two_colours"
    if crossings(tray):
        return "swap", "crossing"
    gems = lines.popcount().total()
    return "swap", "three" if gems == 3 else "four" if gems == 4 else "five"
