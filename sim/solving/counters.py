"""How much of a state's counters, the turns and the events, can affect play.

Positions that differ only in counters which nothing reads are the same position. Without that, no position
would ever repeat. The reads are found in the functions' bytecode. Any use that is not recognised is taken to
read the whole counter, so a doubt can only make more positions, and never a wrong answer.
"""

import dis
import inspect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sim.compiler import fingerprint
from sim.engine.experiment import MOST_TURNS
from sim.loading.game import Game

EVERY_TURN = MOST_TURNS + 1
_LOOKUPS = frozenset({"getattr", "setattr", "attrgetter", "__getattribute__", "vars", "eval", "exec"})
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")


@dataclass(frozen=True)
class CounterReads:
    """Counts of turns from `turns` on are alike if they differ by a multiple of `period`."""

    turns: int = 0
    period: int = 1
    events: frozenset[str] = frozenset()

    def __or__(self, other: "CounterReads") -> "CounterReads":
        turns, period = max(self.turns, other.turns), math.lcm(self.period, other.period)
        if turns + period > EVERY_TURN:
            turns, period = EVERY_TURN, 1
        return CounterReads(turns, period, self.events | other.events)

    def covers(self, other: "CounterReads") -> bool:
        return self | other == self


@lru_cache(maxsize=64)
def reads_of(game: Game) -> CounterReads:
    """What decides which moves are legal and what they do. The methods of the game's classes count too."""
    parts = [game.part(name) for name in ("setup", "turn", "moves", "play") if game.has(name)]
    return reads_in(game, [*parts, game.state_shape, game.rules_shape])


def reads_in(game: Game, roots: Sequence[Any]) -> CounterReads:
    """What these functions read, with all that they can call."""
    things = fingerprint.reachable(list(roots))
    functions = [
        thing
        for thing in things
        if inspect.isfunction(thing)
        and fingerprint.is_ours(thing)
        and not (thing.__module__ or "").startswith(("sim.kit.", "sim.sheets.", "sim.text."))
    ]
    bodies = [
        ([step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"], function.__globals__)
        for function in functions
        for code in fingerprint.codes_in(function.__code__)
    ]
    counts: Any = game.state_shape.members["events"][1]
    events = frozenset(counts.members)
    reads = CounterReads(events=_events_read([steps for steps, _ in bodies], events))
    for steps, names in bodies:
        for use in _uses_of_the_turn(steps, names):
            reads |= use
    every_step = [step for steps, _ in bodies for step in steps]
    if any(step.opname == "MATCH_CLASS" or _names_a_lookup(step) for step in every_step):
        words = {thing for thing in things if type(thing) is str}
        constants = {word for step in every_step if step.opname in _CONSTANTS for word in _words(step.argval)}
        if "turn" in constants or ("turn" in words and any(map(_names_a_lookup, every_step))):
            reads |= CounterReads(EVERY_TURN)
        if "events" in constants:
            reads |= CounterReads(events=events)
    return reads


def _names_a_lookup(step: dis.Instruction) -> bool:
    return step.opname.startswith("LOAD_") and step.opname not in _CONSTANTS and step.argval in _LOOKUPS


def _words(constant: Any) -> Iterator[str]:
    if isinstance(constant, str):
        yield from constant.split(".")
    elif isinstance(constant, tuple | frozenset):
        for item in constant:
            yield from _words(item)


def _uses_of_the_turn(steps: list[dis.Instruction], names: dict[str, Any]) -> Iterator[CounterReads]:
    """A test such as `state.turn < 2` or `state.turn % 3` tells only a few counts apart."""
    for place, step in enumerate(steps):
        if step.opname not in ("LOAD_ATTR", "STORE_ATTR") or step.argval != "turn":
            continue
        if step.opname == "STORE_ATTR":
            yield CounterReads(EVERY_TURN)
            continue
        operand, operator = steps[place + 1], steps[min(place + 2, len(steps) - 1)]
        number = operand.argval if operand.opname in _CONSTANTS else None
        number = names.get(operand.argval) if operand.opname == "LOAD_GLOBAL" else number
        if operand.opname.startswith("POP_JUMP") or operand.opname in ("TO_BOOL", "UNARY_NOT"):
            yield CounterReads(1)
        elif type(number) is int and operator.opname == "COMPARE_OP":
            yield CounterReads(max(number + 1, 0))
        elif type(number) is int and number > 0 and operator.argrepr == "%":
            yield CounterReads(period=number)
        else:
            yield CounterReads(EVERY_TURN)


def _events_read(bodies: list[list[dis.Instruction]], events: frozenset[str]) -> frozenset[str]:
    """`state.events.bust += 1` reads the count only to write it back. It copies its target first."""
    read, named, escapes = set(), set(), False
    for steps in bodies:
        for before, step, after in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval == "events":
                is_counted = after.opname == "STORE_ATTR" or (after.opname, after.arg) == ("COPY", 1)
                is_named = after.opname == "LOAD_ATTR" and after.argval in events
                read |= {after.argval} if is_named else set()
                escapes |= not (is_counted or is_named) or _is_kept(steps, after)
            if step.opname == "LOAD_ATTR" and (before.opname, before.arg) != ("COPY", 1):
                named.add(step.argval)
            if _names_a_lookup(step):
                named |= events
    return events & (named if escapes else read)


def _is_kept(steps: list[dis.Instruction], after: dis.Instruction) -> bool:
    """Whether a copy of `state.events` goes into a variable, as it does with `:=`."""
    return after.opname == "COPY" and steps[steps.index(after) + 1].opname != "LOAD_ATTR"
