"""Testing what the variables of a paused turn hold. No redeal reaches them, and no player can see them."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any

from sim.authoring.check.faults import Fault
from sim.compiler.catalog import is_ordinary
from sim.engine import observation, rule_functions
from sim.kit import asking, narration, views
from sim.kit.graph import attributes_of
from sim.loading.tracebacks import at_line, own_frames, user_error
from sim.replaying.playthrough import Playthrough

TRIES = 3  # Of each way to vary a turn, and of each way to go on with it.
DEEPEST_VALUE = 4  # Objects may hold each other, so a variable's value is followed only so far.
MOST_STEPS = 30  # That a turn is played on for.
LONGEST_TURN = 200  # A longer one takes too long to play again.
COPIED = (
    "`{}` holds something that is hidden from seat {}, while it is asked. A search can see it there, "
    "since no redeal reaches a variable. Read it from the state after the question, or move it to a field"
)
UNSEEN = (
    "`{}` holds something that came by chance, while seat {} is asked. A search can see it there, but "
    "no other player can. Keep it in a field of State, which is hidden if it is a secret"
)
MOVED = (
    "the turn cannot go on after a redeal, as it must in a search. A variable may hold a card that is still "
    "in a hidden pile. Move the card to a field that everyone sees before the next question."
)
OVERDRAWN = (
    "after a redeal at this question, the turn takes a count in {} below 0, so a search may fail some moves "
    "later. A variable may name a card that is still in a hidden hand. Take the card out of the hand first"
)


@dataclass
class Retrial:
    """The turn, played again up to the same question."""

    state: Any
    sights: list[Any]  # All that the seat has seen on the way.
    has_secrets: bool  # Whether another seat has answered in secret.


class Variables:
    """The tests of one game, where it waits for an answer."""

    def __init__(self, game: Playthrough, disguiser: observation.Disguiser) -> None:
        self.game, self.disguiser, self.dice = game, disguiser, disguiser.dice
        self.rulebook, self.seat = game.experiment.game, game.state.seat
        self.steps = asking.steps_of(game.state)
        self._play = rule_functions.functions_of(game.experiment).hooks["play"].python

    def test(self) -> Fault | None:
        """Raises a fault, or gives a warning."""
        if len(self.steps) > LONGEST_TURN or not (real := self._retrial()):
            return None
        if self.rulebook.redeal and not real.has_secrets and (warning := self._test_going_on(real.state)):
            return warning
        for attempt in range(2 * TRIES):
            step, by_redeal = self.dice.below(len(self.steps)) if attempt > 1 else 0, attempt % 2 == 0
            other = self._retrial(step, by_redeal) if self.rulebook.redeal or not by_redeal else None
            if other and other.sights == real.sights and (warning := self._compare(real.state, other.state)):
                return warning
        return None

    def _retrial(self, varied: int = -1, by_redeal: bool = False) -> Retrial | None:
        """With the same answers, but a redeal or other dice at one step. None if it goes another way."""
        state, dice = views.clone(self.game.state), views.clone(self.dice)
        asking.restore(self.steps[0], state)
        retrial = Retrial(state, [], False)

        def hear(told: narration.Told) -> None:
            retrial.sights += [told.text] if told.is_for(self.seat) else []

        with suppress(Exception), narration.listening(hear):
            for number, step in enumerate(self.steps):
                dice.position = self.dice.bits() if number == varied and not by_redeal else step.dice
                if number == varied and by_redeal:
                    self.disguiser.redeal(state, self.game.rules, self.seat)
                retrial.has_secrets |= bool(number and state._secret and state.seat != self.seat)
                state.in_turn |= number > 0
                self._play(state, self.game.rules, step.move, dice)
                if state.ending or state._between_turns:
                    return None
                if state.seat == self.seat:
                    retrial.sights += [
                        observation.seen(state, self.seat),
                        list(asking.waiting(state).answers),
                    ]
            return retrial if state.seat == self.seat else None
        return None

    def _test_going_on(self, real: Any) -> Fault | None:
        """A rival's redeal may take away what the mover has just offered, so such a moment has more tries."""
        start = views.clone(real)
        asking.restore(self.steps[0], start)
        for _ in range(1 if start.seat == self.seat else 2 * TRIES):
            state, luck = views.clone(real), self.dice.bits()
            self.disguiser.redeal(state, self.game.rules, self.seat)
            outcome = self._outcome(state, luck)
            if isinstance(outcome, Exception) and not isinstance(self._outcome(real, luck), Exception):
                cause = user_error(outcome, [self.rulebook.source], "playing")
                raise Fault.at(self.game, "secret", f"{MOVED}\n{cause}")
            if overdrawn := set(_overdrawn(outcome)):
                usual = (observation.seen(state, None), self._outcome(real, luck))
                for name in sorted(overdrawn.difference(*map(_overdrawn, usual))):
                    frame = self._variables(real)[0][0]
                    text = at_line(frame.f_code.co_filename, frame.f_lineno, OVERDRAWN.format(name))
                    return Fault.at(self.game, "secret", text)
        return None

    def _compare(self, real: Any, other: Any) -> Fault | None:
        """They look the same to the seat. So what their variables hold must make no difference."""
        theirs = self._variables(other)
        if not (found := _first_difference(self._variables(real), theirs)):
            return None
        grafted = views.clone(real)
        grafted._memory.paused = other._memory.paused
        for thing in _objects_in(theirs[found[2]][0].f_locals.get(found[1]), self._movable(other)):
            grafted._memory.graph.renumber(other._memory.graph.number_of(thing), other._memory.graph)
        lucks = [self.dice.bits() for _ in range(2 * TRIES)]
        if all(repr(self._outcome(real, luck)) == repr(self._outcome(grafted, luck)) for luck in lucks):
            return None
        frame, name, _ = found
        is_copy = self._is_redeal_of(real, other)
        text = at_line(
            frame.f_code.co_filename,
            frame.f_lineno,
            (COPIED if is_copy else UNSEEN).format(name, self.seat + 1),
        )
        if is_copy:
            raise Fault.at(self.game, "secret", text)
        return Fault.at(self.game, "secret", text)

    def _variables(self, state: Any) -> list[tuple[FrameType, dict[str, Any]]]:
        frames = own_frames(asking.waiting(state).run.gr_frame, [self.rulebook.source])  # type: ignore[union-attr]
        graph, paths = state._memory.graph, observation.open_paths(state, self.seat)

        movable = self._movable(state)

        def place_of(thing: Any) -> Any:
            if id(thing) in movable and id(thing) not in paths:
                return None
            return paths.get(id(thing)) or (graph.number_of(thing) if graph else None)

        return [
            (frame, {name: _held(value, place_of) for name, value in frame.f_locals.items()})
            for frame in frames
        ]

    def _movable(self, state: Any) -> set[int]:
        """The ids of the objects in hidden lists. To hold one is to know a card, wherever it is dealt."""
        places = observation.hidden_places(state, self.seat) if state._memory.graph else ()
        items = (holder[key] for _, holder, key in places if issubclass(type(holder), list | deque))
        return {id(item) for item in items if is_ordinary(type(item))}

    def _is_redeal_of(self, real: Any, other: Any) -> bool:
        """Whether they differ in what is hidden, and only as a redeal could make them."""
        ours, theirs = (list(_hidden_values(copy, self.seat)) for copy in (real, other))
        if ours == theirs or not self.rulebook.redeal:
            return False
        position, deals = self.dice.bits(), []
        for state in map(views.clone, (real, other)):
            self.dice.position = position
            self.disguiser.redeal(state, self.game.rules, self.seat)
            deals.append(list(_hidden_values(state, self.seat)))
        return deals[0] == deals[1] or Counter(ours) == Counter(theirs)

    def _outcome(self, paused: Any, luck: int) -> Any:
        """The state, or the error, after the rest of the turn is played on a copy with random answers."""
        state, dice, rules = views.clone(paused), views.clone(self.dice), self.game.rules
        dice.position = luck
        try:
            for _ in range(MOST_STEPS):
                self._play(state, rules, dice.choice(list(asking.waiting(state).answers)), dice)
                if state.ending or state._between_turns:
                    break
        except Exception as error:
            return error
        return observation.seen(state, None)


def _overdrawn(shown: Any, name: str = "state") -> Iterator[str]:
    """The name of each dict that holds a negative count, in what `observation.seen` gives."""
    if isinstance(shown, observation.Fields):
        for key, value in shown.items():
            yield from _overdrawn(value, f"{name}.{key}")
    elif isinstance(shown, observation.Seats):
        for value in shown:
            yield from _overdrawn(value, name)
    elif isinstance(shown, dict) and any(type(count) is int and count < 0 for count in shown.values()):
        yield name


def _hidden_values(state: Any, seat: int) -> Iterator[str]:
    places = observation.hidden_places(state, seat)
    return (
        repr(_held(observation.value_at(holder, key), None))
        for name, holder, key in places
        if name != "events"
    )


def _first_difference(ours: Sequence[Any], theirs: Sequence[Any]) -> tuple[FrameType, str, int] | None:
    """A variable that holds something else in the other turn, with its frame and that frame's depth.

    One that names part of the state holds the same in both.
    """
    for depth, ((frame, values), (_, others)) in enumerate(zip(ours, theirs, strict=False)):
        for name, value in values.items():
            if value != others.get(name):
                return frame, name, depth
    return None


def _objects_in(value: Any, wanted: set[int]) -> list[Any]:
    items = value if type(value) in (list, tuple) else [value]
    return [item for item in items if id(item) in wanted]


def _held(value: Any, place_of: Any, depth: int = 0) -> Any:
    if isinstance(value, views.View):
        return value._offset
    if place_of and (place := place_of(value)) is not None:
        return "object", place
    if depth > DEEPEST_VALUE or callable(value) or isinstance(value, Iterator):
        return None
    if is_ordinary(type(value)):
        return type(value).__name__, _held(attributes_of(value), place_of, depth)
    if isinstance(value, dict):
        return [
            (_held(key, place_of, depth + 1), _held(item, place_of, depth + 1)) for key, item in value.items()
        ]
    return [_held(item, place_of, depth + 1) for item in value] if isinstance(value, list | tuple) else value
