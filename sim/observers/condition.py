"""The standard counts of just the games that meet a condition."""

import math
from dataclasses import dataclass
from typing import Any

from sim import kit
from sim.engine.loop import length
from sim.engine.match import Match
from sim.engine.observer import FRACTIONS, NUMBERS, Observer
from sim.kit import layout
from sim.kit.primitives import resize
from sim.observers.standard import StandardObserver, event_count
from sim.observers.statistic import Statistic
from sim.observers.tallying import StandardCounts
from sim.results.tally import Tally

# A condition is a program for a stack machine. These steps push a constant, or a figure of the game.
NUMBER, TURNS, ENDED, EVENT, MEASURE, SCORE, SEAT_WON, PLAYER_WON, ROLE_WON, NOBODY_WON = range(10)
# These steps pop two numbers and push one. False is 0, and true is 1.
ADD, SUBTRACT, MULTIPLY, DIVIDE, LESS, AT_MOST, EQUAL, AND, OR = range(10, 19)

Steps = tuple[tuple[int, float], ...]


class Condition(kit.Record):
    steps: Any = NUMBERS
    numbers: Any = FRACTIONS  # The operand of each step.
    stack: Any = FRACTIONS

    def holds(self, match: Match) -> bool:
        """Whether a game that is over meets the condition. An empty condition is never met."""
        stack, top = self.stack, 0
        for place, step in enumerate(self.steps):
            if step < ADD:
                stack[top] = (
                    self.numbers[place] if step == NUMBER else read(match, step, int(self.numbers[place]))
                )
                top += 1
            else:
                top -= 1
                stack[top - 1] = combined(step, stack[top - 1], stack[top])
        return top > 0 and is_true(stack[0])


def read(match: Match, step: int, which: int) -> float:
    state = match.state
    if step == TURNS:
        return float(length(match))
    if step == ENDED:
        return as_number(state.ending == which)
    if step == EVENT:
        return float(event_count(state, which))
    if step == MEASURE:
        return match.measures[which]
    if step == SCORE:
        return match.scores[which]
    for seat in kit.each_bit(state.winners):
        winner = (
            match.sitting[seat] if step == PLAYER_WON else match.roles[seat] if step == ROLE_WON else seat
        )
        if winner == which:
            return 1.0
    return as_number(step == NOBODY_WON and not state.winners)


def combined(step: int, left: float, right: float) -> float:
    if step <= SUBTRACT:
        return left + right if step == ADD else left - right
    if step <= DIVIDE:
        return left * right if step == MULTIPLY else left / right if right != 0 else math.nan
    if step <= EQUAL:
        return as_number(
            left < right if step == LESS else left <= right if step == AT_MOST else left == right
        )
    return as_number(is_true(left) & is_true(right) if step == AND else is_true(left) | is_true(right))


def as_number(holds: bool) -> float:
    return 1.0 if holds else 0.0


def is_true(number: float) -> bool:
    return abs(number) > 0


def fill_condition(condition: Condition, steps: Steps) -> None:
    condition.steps = layout.scratch("q", len(steps))
    condition.numbers, condition.stack = layout.scratch("d", len(steps)), layout.scratch("d", len(steps))
    for place, (step, number) in enumerate(steps):
        condition.steps[place], condition.numbers[place] = step, float(number)


class MatchingObserver(Observer):
    condition: Condition
    count: int
    indices: Any = NUMBERS
    counts: StandardObserver

    def start(self, match: Match) -> None:
        self.counts.start(match)

    def offered(self, match: Match) -> None:
        self.counts.offered(match)

    def end(self, match: Match, number: int) -> None:
        if self.condition.holds(match):
            self.counts.end(match, self.count)
            self.indices[self.count] = match.index
            self.count += 1


@dataclass(frozen=True)
class MatchingCounts(Statistic):
    steps: Steps

    observer = MatchingObserver

    def ready(self, observer: MatchingObserver, match: Match, games: range) -> None:
        fill_condition(observer.condition, self.steps)
        observer.indices = layout.scratch("q", len(games))
        StandardCounts(self.experiment).ready(observer.counts, match, games)

    def indices(self, observer: MatchingObserver) -> list[int]:
        return layout.as_array(observer.indices)[: observer.count].tolist()

    def tally(self, observer: MatchingObserver) -> Tally | None:
        resize(observer.counts.turns, observer.count)
        resize(observer.counts.outcomes, observer.count)
        counts = StandardCounts(self.experiment)
        return counts.tally(observer.counts, self.indices(observer)) if observer.count else None
