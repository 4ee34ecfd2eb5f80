"""The way in: from a function and the shapes of its arguments to the LLVM code of a kernel."""

import itertools
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sim.compiler import context, definitions, library
from sim.compiler.assembly import ENTRY, processor
from sim.compiler.diagnostics import UNSETTLED, Cause, Mismatch, Problem, Problems, Refusal, Uncompiled
from sim.compiler.model import coroutines, roots
from sim.compiler.model.function_builder import Frame, FunctionBuilder, OverBudget, Scope, Unreachable
from sim.compiler.model.heap_types import HeapTypes
from sim.compiler.model.program import Assumptions, Instance, Program, used_by
from sim.compiler.model.types import INT, Value, ViewOf
from sim.compiler.translate import calls, convention, instances, numbers
from sim.compiler.translate.dispatch import DISPATCH
from sim.compiler.world import Argument, World
from sim.kit import shapes
from sim.kit.dice import Dice

_ARENA = ("top", "pin_owner", "pinned_to")
_DEEPEST = 5000  # Each call in a game is several of ours. Python's calls take none of the thread's stack.


@dataclass(frozen=True)
class Translation:
    text: str
    problems: list[Problem]
    limits: dict[int, Problem]  # Where it may fail though Python would not.
    words: tuple[str, ...]  # Those that it may store.
    names_moves: bool  # Whether it offers a move that is not a whole number.

    def refuse_problems(self) -> None:
        if self.problems:
            raise Problems(self.problems)


def translate(
    function: Any,
    arguments: Sequence[Argument],
    world: World,
    gives_move: bool,
    label: str,
    heap_types: HeapTypes | None = None,
) -> Translation:
    if heap_types is None:
        heap_types = inferred(world).copy()
        if label == "play" and function in world.inferred[1]:
            return world.inferred[1][function]
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST))
    try:
        program = Program(DISPATCH, world, processor()[1], label, lambda: _questions_of(world), heap_types)
        return _translate(program, function, arguments, gives_move)
    finally:
        if sys.getrecursionlimit() == _DEEPEST:  # Or else another thread has set one of its own since.
            sys.setrecursionlimit(limit)


def inferred(world: World) -> HeapTypes:
    """What a game's objects may hold: its writers are translated in turn until none widens a type."""
    if not world.inferred:
        types, translations, unchanged = HeapTypes(), {}, 0
        for function, arguments, turns in itertools.islice(
            itertools.cycle(world.writers), instances.MAX_PASSES
        ):
            before = types.summary()
            translations[function] = translate(
                function, arguments, replace(world, turns=turns), False, "play", types
            )
            unchanged = unchanged + 1 if types.summary() == before else 1
            if unchanged == len(world.writers):
                break
        world.inferred.extend([types, translations])
    return world.inferred[0]


def _translate(
    program: Program, function: Any, arguments: Sequence[Argument], gives_move: bool
) -> Translation:
    world = program.world
    try:
        entry = _fixed_point(program, function, arguments, gives_move)
    except OverBudget as error:
        return Translation("", list(error.args), {}, (), program.names_moves)
    if world.turns and function is world.turns[0]:
        world.questions.clear()
        world.questions.update(program.questions)
    used = used_by(entry)
    sound = set().union(*(used_part.sound for used_part in used))
    return Translation(
        program.module.text([used_part.text for used_part in used]),
        sorted({problem for used_part in used for problem, node in used_part.problems if node not in sound}),
        {number: problem for problem, number in program.limits.items()},
        tuple(sorted(program.module.words)),
        program.names_moves,
    )


def _fixed_point(
    program: Program, function: Any, arguments: Sequence[Argument], gives_move: bool
) -> Instance:
    """Translate the whole kernel again and again, until a pass widens no type."""
    program.last_widened = start_of(function)
    for _ in range(instances.MAX_PASSES):
        program.begin_again()
        try:
            entry = _entry(program, function, arguments, gives_move)
        except RecursionError:  # A type holds itself, or is nested more deeply than Python can follow.
            break
        if not program.unifier.outdated:
            return entry
    raise OverBudget(Problem(*program.last_widened, UNSETTLED, Cause.UNSUPPORTED))


def _questions_of(world: World) -> Any:
    if not world.questions:
        function, arguments = world.turns
        translate(function, arguments, world, False, "play")
    return world.questions


def start_of(function: Any) -> tuple[str, int]:
    """The line of a function's `def`."""
    try:
        return function.__code__.co_filename, definitions.definition_of(function).lineno
    except Uncompiled:
        return function.__code__.co_filename, function.__code__.co_firstlineno


def _enter_heap(builder: FunctionBuilder, given: list[Value]) -> dict[str, str]:
    """Say whose heap new objects go in. Gives what to put back afterwards, for a strategy that searches."""
    outer = {name: builder.context(name, "ptr") for name in ("home", "home_dice")}
    for view in reversed([value for value in given if isinstance(value.type, ViewOf)]):
        if view.type.shape.cls is Dice:
            builder.set_context("home_dice", view.part, "ptr")
        elif view.type.shape is builder.world.state:
            builder.set_context("home", view.part, "ptr")
            if builder.program.fills_heap:
                calls.call(builder, library.heap.ready, view)
    return outer


def _entry(program: Program, function: Any, arguments: Sequence[Argument], gives_move: bool) -> Instance:
    """The function that the loop calls. It takes where to put its result, the context, and the arguments."""
    instance = Instance(function, (), f"@{ENTRY}", Assumptions())
    builder = FunctionBuilder(program, instance, start_of(function))
    builder.frame = Frame(Scope(-2, None, frozenset(), function, None, False, "assume"), 0)
    body = builder.body
    types = [INT if shape is shapes.INT else ViewOf(shape, frozen) for shape, frozen in arguments]
    given = [Value(type_, (body.register(type_.slots[0]),)) for type_ in types]
    if builder.world.rules:
        rules = next(
            argument for argument in given if getattr(argument.type, "shape", None) is builder.world.rules
        )
        body.do(f"%rules = getelementptr i8, ptr {rules.part}, i64 0")
    if builder.world.turns:
        body.reserve("%turn", len(context.TURN_FIELDS))
    body.current = first = body.block()
    try:
        outer = _enter_heap(builder, given) if program.uses_heap else {}
        result = calls.call(builder, function, *given)
        for name, part in outer.items():
            builder.set_context(name, part, "ptr")
        if gives_move or numbers.is_index(result.type):
            builder.store("i64", numbers.as_int(builder, result), "%result", "")
    except Unreachable:
        body.current = body.block()
    except (Mismatch, Refusal, Uncompiled) as error:
        author = program.last_called or function
        text = f"{author.__name__} must return one number. End each way through it with `return` and one"
        if program.last_called is None or builder.world.turns:
            text = str(error)
        problem = Problem.of(Mismatch(text) if isinstance(error, Mismatch) else error, *start_of(author))
        instance.problems.append((problem, None))
        return instance
    last, body.current = body.current, body.entry
    before = {name: builder.context(name) for name in _ARENA} if builder.allocations else {}
    body.jump(first)
    body.current = last
    for name, part in before.items():
        builder.set_context(name, part)
    body.end(f"ret i32 {coroutines.DONE}")
    body.current = builder.failed
    body.end(f"ret i32 {coroutines.FAILED}")
    convention.terminate_open_blocks(builder)
    roots.push_live_addresses(builder)
    takes = ", ".join(["ptr %result", convention.CONTEXT, *convention.declared(builder, given, True)])
    instance.text = f"define i32 @{ENTRY}({takes}) nounwind {{\n{body.text()}\n}}"
    return instance
