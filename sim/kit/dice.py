"""Chance. Each generator is Wang Yi's wyrand, started by SplitMix64.

Bounded draws use Lemire's rejection method, so none is biased.

Dice can also follow a script, which is how `sim.solving` lists every outcome of a move. It costs ordinary
dice nothing: scripted ones stay where the generator gives 0, and so take the rare branch of the rejection
method.
"""

import operator
from typing import Any

from sim.kit.bits import folded_product, pick, rarely, shr, signed, wrapping_product, wrapping_sum
from sim.kit.primitives import require, set_word, word
from sim.kit.views import Record, View

_STEP = signed(0x9E3779B97F4A7C15)
_FIRST, _SECOND = signed(0xBF58476D1CE4E5B9), signed(0x94D049BB133111EB)
_STRIDE, _TWIST = signed(0x2D358DCCAA6C78A5), signed(0x8BB84B93962EACC9)
_SPAN, _ALL = 2**32, 2**64 - 1
_UNIT = 2.0**-53

ON_SCRIPT = -_STRIDE  # The position of scripted dice, until something asks them for raw bits.
# After scripted dice lie two words for each draw, the first draw last: its kind, and the result to give.
# A kind is the bound of a `below`, or for a `chance` its probability as -1 - int(probability * ODDS).
SCRIPT, ODDS = 16, 2.0**62
MIXED = _SPAN  # The kind of a draw that was shared by moves which asked it for different things.


def mix(number: int) -> int:
    number = wrapping_product(number ^ shr(number, 30), _FIRST)
    number = wrapping_product(number ^ shr(number, 27), _SECOND)
    return number ^ shr(number, 31)


def stream(seed: int, number: int) -> int:
    """Where to start the generator with this `number`, among those that follow from `seed`."""
    return mix(wrapping_sum(seed, wrapping_product(number, _STEP)))


class Dice(Record):
    _header = ("_draws_left",)  # How many more draws the script has room for. Ordinary dice have 0.
    _draws_left: int

    position: int

    def _follow_script(self, kind: int) -> int:
        """Note what kind of draw is wanted, and give the script's result for it."""
        self._draws_left -= 1
        at = SCRIPT + 16 * self._draws_left
        fits = (word(self, at) == 0) | (word(self, at) == kind)
        set_word(self, at, pick(fits, kind, MIXED))
        return pick(fits, word(self, at + 8), 0)

    def bits(self) -> int:
        """64 random bits."""
        self.position = position = wrapping_sum(self.position, _STRIDE)
        return folded_product(position, position ^ _TWIST)

    def below(self, bound: int) -> int:
        """A whole number from 0 to `bound` - 1."""
        require(self, (bound > 0) & (bound < _SPAN // 2), "the dice cannot choose among {} things", bound)
        bound = operator.index(bound)
        scaled = shr(self.bits(), 32) * bound
        if rarely(scaled & (_SPAN - 1) < bound):
            if self._draws_left:
                self.position = wrapping_sum(self.position, ON_SCRIPT)
                return self._follow_script(bound)
            while scaled & (_SPAN - 1) < _SPAN % bound:
                scaled = shr(self.bits(), 32) * bound
        return scaled >> 32

    def _swaps(self, count: int) -> list[tuple[int, int]]:
        """The places that a shuffle exchanges, just as `below` gives them. It is for plain play alone."""
        if self._draws_left:
            return [(bound - 1, self.below(bound)) for bound in range(count, 1, -1)]
        position, found = self.position, []
        for bound in range(count, 1, -1):
            while True:
                position = (position + _STRIDE) & _ALL
                product = position * (position ^ _TWIST & _ALL)
                scaled = ((product ^ product >> 64) >> 32 & (_SPAN - 1)) * bound
                if scaled & (_SPAN - 1) >= _SPAN % bound:
                    break
            found.append((bound - 1, scaled >> 32))
        self.position = signed(position)
        return found

    def roll(self, sides: int = 6) -> int:
        """A whole number from 1 to `sides`."""
        return 1 + self.below(sides)

    def fraction(self) -> float:
        """A number from 0 up to 1."""
        return shr(self.bits(), 11) * _UNIT

    def chance(self, probability: float) -> bool:
        """True with this probability. A certainty, 0 or 1, leaves the dice as they were."""
        if probability <= 0 or probability >= 1:
            return probability >= 1
        if rarely(self._draws_left):
            return self._follow_script(-1 - int(probability * ODDS)) == 1
        return self.fraction() < probability

    def _share_luck(self) -> tuple[int, int]:
        """Luck that several imagined moves are all to meet, and the place from which to go on after them."""
        if self._draws_left:
            return self._draws_left, self._draws_left
        luck = self.bits()
        return luck, self.position

    def _repeat_luck(self, luck: int) -> None:
        if self._draws_left:
            self._draws_left = luck
        else:
            self.position = luck

    def _end_luck(self, place: int) -> None:
        if not self._draws_left:
            self.position = place
        while self._draws_left and word(self, SCRIPT + 16 * (self._draws_left - 1)):
            self._draws_left -= 1

    def choice(self, items: Any) -> Any:
        """One item of a pile, a list, a tuple or the legal moves."""
        return items[self.below(len(items))]

    def shuffle(self, items: Any) -> None:
        """Put a pile or a list in a random order."""
        if isinstance(items, View):
            items.shuffle(self)  # type: ignore[attr-defined]
            return
        for index in range(len(items) - 1, 0, -1):
            other = self.below(index + 1)
            items[index], items[other] = items[other], items[index]

    def sample(self, items: Any, count: int) -> list[Any]:
        """A list of `count` of the items, in a random order, none taken twice."""
        drawn = list(items)
        require(self, 0 <= count <= len(drawn), "there are only {} to sample from", len(drawn))
        self.shuffle(drawn)
        return drawn[:count]
