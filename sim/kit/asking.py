"""Stopping a turn at a question, in plain Python. `sim.compiler` does the same for compiled code.

The author's own code runs, unchanged, in a greenlet. A greenlet cannot be copied, so a state that has
stopped keeps the steps that led there: its bytes and the dice each time that it went on, and the answer. A
copy takes those steps again when it is first played on. Each starts from the recorded bytes, so a redeal in
between is not undone.

Every state begins with five words for this:

| word | holds |
|---|---|
| `_paused_bytes` | How many bytes after the state hold the question and the calls, when it is compiled. |
| `_between_turns` | `BEFORE_SETUP`; or `BEFORE_TURN`, if one has ended and the next has not begun; or 0. |
| `_question` | The code of the question that is waiting. A move is this plus the code of its answer. |
| `_secret` | 1 if its answer is secret. |
| `_turn_began` | The count of turns when this one began. A variable would make every turn's calls differ. |
"""

import operator
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from greenlet import getcurrent, greenlet

from sim.kit import views
from sim.kit.bits import wrapping_sum
from sim.kit.codes import code_of, name_of, names_itself
from sim.kit.narration import listening
from sim.kit.object_options import identity_of, labelled, objects_in, with_objects
from sim.kit.primitives import resize, set_slot, word
from sim.kit.scalars import Card, Choice

BEFORE_TURN, BEFORE_SETUP = 1, 2
# A search that plays a turn again sets `_question` to PAUSE_WANTED. The turn then stops at PAUSE, just before
# it reads the options of a secret question, so that they can come from a new deal. No player meets it.
PAUSE, PAUSE_WANTED = "\0pause", 1
DEEPEST = 200  # Calls, from `turn` to a question.
_OUR_CALLS = 10  # Those of the engine and the kit that lie around the game's own.
MOST_OPTIONS = 8192
# Compiled, these words follow the state's bytes, and then the first option.
COUNT, KIND, SIZE, FRAMES_END, LISTS, TOP, PIN_OWNER, PINNED_TO, FIRST = range(0, 72, 8)
MAY_NOT_ASK = "only `turn`, `setup` and the functions that they call may ask, in a game that has a `turn`"
TOO_DEEP = f"this question is more than {DEEPEST} calls deep. Do two cards play each other without end?"
NO_ORDER = "a set has no fixed order. Use sorted(...) of it"


class Options(tuple[Any, ...]):
    """What a strategy chooses from, as the game gave it."""

    question: str


def _in_words(option: Any) -> str:
    return name_of(option if next(objects_in(option), None) is None else labelled(option))


class NotOffered(ValueError):
    def __init__(self, answer: Any, options: Any) -> None:
        shown = ", ".join(map(_in_words, options[:12])) + (", …" if len(options) > 12 else "")
        asked = f" to {options.question!r}" if options.question else ""
        super().__init__(f"the answer {answer!r} was not offered{asked}. The options were {shown}")


@dataclass(slots=True)
class Step:
    """One stretch of a turn, from its start or from an answer."""

    earlier: "Step | None"
    state: bytes
    objects: Any  # A snapshot of them, if the state has any.
    dice: int
    move: int


class Paused:
    """A turn that waits for an answer. Copies of the state share it, and the first to go on takes its run."""

    __slots__ = ("answers", "names", "numbers", "options", "question", "run", "step")

    def __init__(self, question: str, answers: dict[int, Any], names: dict[int, Any]) -> None:
        self.question, self.answers = question, answers  # The answers are by their moves,
        self.names = names  # and so are the names of those that hold objects, or that share a name.
        self.options = Options(answers.values())
        self.options.question = question
        self.step: Step | None = None
        self.run: _Run | None = None
        self.numbers: dict[int, int] = {}  # By the id of each object in an answer, its number in the state.

    def answers_in(self, state: Any) -> dict[int, Any]:
        """The answers, made of this state's own objects, since it may be a copy."""

        def counterpart(thing: Any) -> Any:
            return state._memory.graph.numbered(self.numbers.get(id(thing)), thing)

        return {move: with_objects(answer, counterpart) for move, answer in self.answers.items()}


class _Shown(threading.local):
    """The latest answers with objects that strategies were shown, since one may be played in another copy."""

    def __init__(self) -> None:
        self.moves: dict[Any, tuple[int, Any]] = {}  # By question and identity, the move and the answer.

    def note(self, question: str, answers: dict[int, Any]) -> None:
        for move, answer in answers.items():
            self.moves.pop(key := (question, identity_of(answer)), None)
            self.moves[key] = move, answer
        if len(self.moves) > 4 * MOST_OPTIONS:
            self.moves = dict(list(self.moves.items())[-2 * MOST_OPTIONS :])


_shown = _Shown()


class _Run(greenlet):
    """A function of the game under way on one state, with dice of its own that follow those of each move."""

    state: Any
    dice: Any
    thread: threading.Thread  # Not its number, which a later thread may be given again.
    graph: Any


def waiting(state: Any) -> Paused:
    return state._memory.paused


def ask(state: Any, seat: int, question: str, options: Any, optional: bool, secret: bool) -> Any:
    run = getcurrent()
    if not isinstance(run, _Run) or run.state._memory is not state._memory:
        raise TypeError(MAY_NOT_ASK)
    if not isinstance(question, str | Choice):
        raise TypeError(f"a question is a word, such as 'buy', not {question!r}")
    if not 0 <= operator.index(seat) < state.players:
        raise ValueError(f"there is no seat {seat} to ask. The seats run from 0 to {state.players - 1}")
    code = code_of(question)
    answers, names = _by_move(code, options)
    if optional and not answers:
        return None
    if optional:
        answers.setdefault(wrapping_sum(code, code_of(None)), None)
    if state.ending:
        run.parent.switch(None)  # Nobody answers once the game is over, so the turn goes no further.
    if not answers:
        raise ValueError(
            f"the question {question!r} has no options. Test for that first, or add optional=True"
        )
    if len(answers) > MOST_OPTIONS:
        raise ValueError(f"a question has at most {MOST_OPTIONS:,} options. Split it into two")
    _refuse_depth()
    mover = state.seat
    state.seat, state._question, state._secret = seat, code, bool(secret)
    move = run.parent.switch(Paused(str(question), answers, names))
    state.seat, state._secret = mover, False
    return answers[move]


def _by_move(question: int, options: Any) -> tuple[dict[int, Any], dict[int, Any]]:
    """The `answers` and the `names` of a `Paused`."""
    if issubclass(type(options), set | frozenset):
        raise TypeError(NO_ORDER)
    if isinstance(options, str):
        raise TypeError(f"the options are a list or a tuple, not one word. Write ({options!r},)")
    answers: dict[int, Any] = {}
    names: dict[int, Any] = {}
    for option in options:
        if type(option) is Card and (move := question + option) < 2**63:  # The commonest needs no call.
            answers.setdefault(move, option)
            continue
        if isinstance(option, views.Record) and hasattr(option, "card"):
            option = option.card()
        try:
            label, move = option, wrapping_sum(question, code_of(option))
        except TypeError:
            move = wrapping_sum(question, code_of(label := labelled(option)))
        name, count = label, 1
        while move in answers and identity_of(answers[move]) != identity_of(option):
            name = label, (count := count + 1)
            move = wrapping_sum(question, code_of(name))
        answers.setdefault(move, option)
        if name is not option and not names_itself(option):
            names[move] = name
    return answers, names


def _refuse_depth() -> None:
    try:
        sys._getframe(DEEPEST + _OUR_CALLS)
    except ValueError:
        return
    # Python gives a comprehension or a lambda a frame, but compiled code does not count it as a call.
    names = [frame.f_code.co_name for frame, _ in traceback.walk_stack(sys._getframe())]
    if sum(not name.startswith("<") for name in names) > DEEPEST + _OUR_CALLS:
        raise ValueError(TOO_DEEP)


def offer(state: Any, legal: Any) -> None:
    """Add the move for each answer to the question that is waiting."""
    legal.extend(list(waiting(state).answers))


def offer_kept(state: Any, end: int, legal: Any) -> None:
    """`offer`, from what compiled code has kept after the `end` of the state."""
    count, size = word(state, end + COUNT), word(state, end + SIZE)
    for place in range(count):
        set_slot(legal, place, word(state, end + FIRST + place * size))
    resize(legal, count)


def with_options(state: Any, function: Callable[[Any], Any]) -> Any:
    """Call `function` with the options of the question that is waiting."""
    paused = waiting(state)
    if not paused.numbers:
        return function(paused.options)
    _shown.note(paused.question, answers := paused.answers_in(state))
    options = Options(answers.values())
    options.question = paused.question
    return function(options)


def answer_for(state: Any, options: Any, move: int) -> Any:
    """The one of the `options` that `with_options` gave for which this move stands."""
    if move not in waiting(state).answers:
        raise ValueError("that move was not offered")
    return options[list(waiting(state).answers).index(move)]


def move_for(state: Any, options: Any, answer: Any) -> int:
    paused = waiting(state)
    with suppress(TypeError):
        move = wrapping_sum(state._question, code_of(labelled(answer)))
        if move in paused.answers and paused.answers[move] is answer:
            return move
        wanted = identity_of(answer)
        if move in paused.answers and identity_of(paused.answers[move]) == wanted:
            return move
        for move, option in paused.answers.items():
            if identity_of(option) == wanted:
                return move
        if (shown := _shown.moves.get((paused.question, wanted))) and shown[0] in paused.answers:
            return shown[0]
    raise NotOffered(answer, options)


def offered_code(options: Any, answer: Any) -> int:
    """For a game whose `moves` gives them names."""
    with suppress(TypeError):
        if (code := code_of(answer)) in map(code_of, options):
            return code
    raise NotOffered(answer, options)


def must_be_asked(questions: tuple[str, ...], strategy: Any) -> None:
    """Compiled, it refuses a question that the game never asks. Plain play cannot know them beforehand."""


def carry_on(function: Callable[..., None], state: Any, rules: Any, move: int, dice: Any) -> None:
    """Play `function(state, rules, dice)` up to its next question, or to its end.

    Between turns it is called afresh. Otherwise it goes on with the answer that `move` stands for.
    """
    if state._between_turns:
        if state._memory.graph:
            state._memory.graph.forget()
        _take(_step_from(None, state, dice, 0), _new_run(function, state, rules, dice), dice)
        return
    paused = waiting(state)
    if move not in paused.answers:
        raise ValueError(f"that answer was not offered to the question {paused.question!r}")
    step, run = _step_from(paused.step, state, dice, move), paused.run
    if run is not None and _is_under_way(run, state._memory):
        paused.run = None
    else:
        assert paused.step and paused.step.state, "this turn was played without keeping its steps"
        run = _new_run(function, state, rules, dice)
        _retrace(step, run)
    _take(step, run, dice)


def _is_under_way(run: _Run, memory: views.Memory) -> bool:
    """Whether its variables name this very state's parts. Copying onto a state gives it other objects."""
    is_here = run.state._memory is memory and run.graph is memory.graph
    return is_here and run.thread is threading.current_thread()


def _new_run(function: Callable[..., None], state: Any, rules: Any, dice: Any) -> _Run:
    # Views of its own, since what a paused run remembers of a view must not reach another.
    memory = state._memory
    own, own_dice = memory.idle or (views.load(state._shape, memory, state._offset), views.clone(dice))
    memory.idle = None
    own_dice = dice if dice._draws_left else own_dice  # A script is followed in place.
    run = _Run(lambda _: function(own, rules, memory.graph.dice if memory.graph else own_dice))
    run.state, run.dice, run.thread, run.graph = own, own_dice, threading.current_thread(), memory.graph
    return run


def steps_of(state: Any) -> list[Step]:
    """Those that led from the start of the turn to the question that is waiting."""
    return _steps_to(waiting(state).step)


def _steps_to(last: Step | None) -> list[Step]:
    steps = []
    while last:
        steps.append(last)
        last = last.earlier
    return steps[::-1]


def _retrace(step: Step, run: _Run) -> None:
    """Take all the steps before this one, and put the state back as it was."""
    with listening(None):
        for each in _steps_to(step.earlier):
            restore(each, run.state)
            _take(each, run, run.dice)
    restore(step, run.state)


def _take(step: Step, run: _Run, dice: Any) -> None:
    run.dice.position, run.parent = step.dice, getcurrent()
    if run.graph:
        run.graph.lend(run.dice)
    paused = run.switch(step.move)
    dice.position = run.dice.position
    if paused is not None:
        paused.step, paused.run = step, run
        if run.graph and step.objects:
            # The objects that this stretch has made are numbered before a redeal can move them.
            run.graph.snapshot(run.state._memory)
            things = (thing for answer in paused.answers.values() for thing in objects_in(answer))
            paused.numbers = {id(thing): run.graph.number_of(thing) for thing in things}
    elif run.dead:
        run.state._memory.idle = None if run.dice is dice else (run.state, run.dice)
    run.state._memory.paused = paused


def _step_from(earlier: Step | None, state: Any, dice: Any, move: int) -> Step:
    memory = state._memory
    if not memory.may_branch:
        return Step(None, b"", None, dice.position, move)
    objects = memory.graph and memory.graph.snapshot(memory)
    return Step(earlier, bytes(memory.cast["B"][: state._shape.size]), objects, dice.position, move)


def restore(step: Step, state: Any) -> None:
    """Put a state back as it was when this step began."""
    state._memory.cast["B"][: len(step.state)] = step.state
    if step.objects:
        state._memory.graph.restore(step.objects, state._memory)
