"""Listing every outcome of a move, with no help from the author.

The move is made again and again, with dice that follow a script. After each run the script is advanced as an
odometer is: the last draw that has another result takes it, and the draws after it start again.
"""

from collections.abc import Sequence

from sim import kit
from sim.kit import layout, views
from sim.kit.dice import MIXED, ODDS, ON_SCRIPT

# After so many draws in one move the dice are random, so that a loop which rolls again comes to an end.
MOST_DRAWS = 1024
NEGLIGIBLE = 1e-18  # A run of draws that is less likely than this is not followed any further.
_LAST = 2 * (MOST_DRAWS - 1)


class ScriptedDice(kit.Dice):
    script: kit.Array = kit.array(2 * MOST_DRAWS)  # `sim.kit.dice` says what this holds.
    drawn: int  # How many draws of the latest run are followed,
    is_cut: bool  # and whether it had others.

    def kind(self, draw: int) -> int:
        return self.script[_LAST - 2 * draw]

    def result(self, draw: int) -> int:
        return self.script[_LAST - 2 * draw + 1]

    def results(self, draw: int) -> int:
        return self.kind(draw) if self.kind(draw) > 0 else 2

    def rewind(self) -> None:
        """Get ready for a run."""
        draw = 0
        while draw < MOST_DRAWS and self.kind(draw):
            self.script[_LAST - 2 * draw] = 0
            draw += 1
        self._draws_left, self.position = MOST_DRAWS, ON_SCRIPT

    def has_strayed(self) -> bool:
        """Whether the run has used chance that has no list of outcomes, such as `fraction()`."""
        for draw in range(MOST_DRAWS - self._draws_left):
            if self.kind(draw) == MIXED:
                return True
        return self._draws_left > 0 and self.position != ON_SCRIPT

    def weigh(self) -> float:
        """The chance of the latest run. If it `is_cut`, that of all the runs that begin so."""
        chance, made, self.drawn = 1.0, MOST_DRAWS - self._draws_left, 0
        while self.drawn < made and chance >= NEGLIGIBLE:
            kind = self.kind(self.drawn)
            if kind > 0:
                chance /= kind
            else:
                likely = (-1 - kind) / ODDS
                chance *= likely if self.result(self.drawn) else 1 - likely
            self.drawn += 1
        self.is_cut = self.drawn < made or self._draws_left == 0
        return chance

    def advance(self) -> bool:
        """Go on to the next script. If there is none, go back to the first, and give False."""
        for draw in range(self.drawn - 1, -1, -1):
            if self.result(draw) + 1 < self.results(draw):
                self.script[_LAST - 2 * draw + 1] += 1
                return True
            self.script[_LAST - 2 * draw + 1] = 0
        return False

    def restart(self) -> None:
        """Go back to the first script from any other."""
        for draw in range(self.drawn):
            self.script[_LAST - 2 * draw + 1] = 0
        self.drawn = 0

    def share_done(self) -> float:
        """How far the odometer has come, from 0 to 1."""
        done, unit = 0.0, 1.0
        for draw in range(self.drawn):
            unit /= self.results(draw)
            done += unit * self.result(draw)
        return done + unit


def new_dice() -> ScriptedDice:
    dice: ScriptedDice = views.new(layout.shape_of(ScriptedDice))
    return dice


def rewrite(dice: ScriptedDice, results: Sequence[int]) -> None:
    """Make the dice ready to give these results, and then 0 for every draw."""
    views.raw(dice)[:] = 0
    for draw, result in enumerate(results):
        dice.script[_LAST - 2 * draw + 1] = result
    dice.rewind()


def results_given(dice: ScriptedDice, start: int = 0) -> tuple[int, ...]:
    """Those of the latest run, from one draw on."""
    return tuple(dice.result(draw) for draw in range(start, MOST_DRAWS - dice._draws_left))
