"""A strategy's chance of each move: exact if its own use of the dice can be listed, and otherwise sampled."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from sim import kit
from sim.engine import loop
from sim.engine.bridge.kernel import kernel
from sim.engine.match import Match
from sim.kit.dice import stream
from sim.results.estimate import Estimate
from sim.solving.script import ScriptedDice, new_dice
from sim.stats.intervals import wilson

MOST_SCRIPTS = 5_000  # A strategy whose dice can fall in more ways than this is sampled.
FIRST_SCRIPTS = 32  # After so many, the odometer's progress tells how many there will be.
MOST_SAMPLES, FEWEST_SAMPLES = 10_000, 100
SAMPLED_ROLLOUTS = 200_000  # A search is sampled less often, so as to play about this many games in all.

Decide = Callable[[ScriptedDice], int]


class Chances(dict[Any, float]):
    """The chance of each legal move. They are exact if `samples` is 0, and else shares of so many choices."""

    samples = 0

    @property
    def intervals(self) -> dict[Any, Estimate]:
        """Each chance with its 95% interval."""
        return {
            move: wilson(chance, self.samples) if self.samples else Estimate(chance, chance, chance)
            for move, chance in self.items()
        }


@kernel("a strategy's choice in a position")
def choose_afresh(match: Match, dice: kit.Dice) -> int:
    loop.forget(match)
    loop.offer(match, match.state, match.rules)
    return loop.decide(match, match.state, match.rules, dice)


def chances_of(
    decide: Decide, moves: Mapping[int, Any], budget: int, samples: int | None, seed: int
) -> Chances:
    """`moves` are the legal ones, by their codes. With `samples` given, it is sampled in any case."""
    by_code = None if samples else _listed(decide)
    if by_code is None:
        samples = samples or max(FEWEST_SAMPLES, min(MOST_SAMPLES, SAMPLED_ROLLOUTS // max(budget, 1)))
        by_code = _sampled(decide, samples, seed)
    chances = Chances({move: by_code.get(code, 0.0) for code, move in moves.items()})
    chances.samples = samples or 0
    return chances


def _listed(decide: Decide) -> dict[int, float] | None:
    dice, chances = new_dice(), dict[int, float]()
    for scripts in range(1, MOST_SCRIPTS + 1):
        dice.rewind()
        move, chance = decide(dice), dice.weigh()
        is_too_many = scripts >= FIRST_SCRIPTS and scripts > 2 * MOST_SCRIPTS * dice.share_done()
        if dice.has_strayed() or dice.is_cut or is_too_many:
            return None
        chances[move] = chances.get(move, 0.0) + chance
        if not dice.advance():
            return chances
    return None


def _sampled(decide: Decide, samples: int, seed: int) -> dict[int, float]:
    dice = new_dice()
    dice._draws_left, dice.position = 0, stream(seed, 0)
    counts = Counter(decide(dice) for _ in range(samples))
    return {move: count / samples for move, count in counts.items()}
