"""Calling a function: as an instance of its own for those kinds of argument, or else in place."""

import ast
import inspect
import types
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sim.compiler import definitions, reach
from sim.compiler.advice import CHANCE, Mismatch, Refusal, Uncompiled
from sim.compiler.model import arena, cases, pausing
from sim.compiler.model.body import Block, zero
from sim.compiler.model.flow import Exit, Flow, Frame, Scope, Unreachable
from sim.compiler.model.joining import family
from sim.compiler.model.kinds import (
    FAULTY,
    NEVER,
    NONE,
    TRUE,
    UNKNOWN,
    Closure,
    Fixed,
    Generator,
    Kind,
    ListOf,
    TupleOf,
    Value,
    ViewOf,
    described,
    fixed,
    is_local,
    leaves,
    parts_of,
    truth_value,
    tuple_of,
)
from sim.compiler.model.program import Effects, Instance, Notes
from sim.compiler.model.watching import FORMER, watching
from sim.kit import shapes

DEEPEST = 2000  # Calls under way. It is far short of a thread's stack, whose overflow is fatal.
TOO_DEEP = f"a function calls itself without end, or over {DEEPEST:,} calls deep"
MOST_PASSES = 40
UNSETTLED = "a value here is put inside itself, deeper each time. Keep its parts in a list"
LIBRARY = "sim.compiler.library"
_OURS = ("sim.kit.", "sim.compiler.", "sim.engine.", "sim.runner.")
_CHANCY = ("random", "_random", "secrets", "numpy.random")

FORMS: dict[Any, Callable[..., Value | None]] = {}  # Translators of calls, by the function that is called.
IN_PLACE: set[Any] = set()  # The kit's functions that need to know their constant arguments.
OTHERS: list[Callable[..., Value | None]] = []  # Each may translate a call of an object that is no function.


class Bound:
    """Marks a pair of a function and its first argument."""

    stands_for = types.MethodType


def form_of(*functions: Any) -> Callable[[Any], Any]:
    """Mark `translator(flow, *values)` as the compiled form of these functions."""

    def mark(translator: Any) -> Any:
        FORMS.update(dict.fromkeys(functions, translator))
        return translator

    return mark


def bound(function: Any, first: Value) -> Value:
    return tuple_of([fixed(function), first], Bound)


def refuse_chance(thing: Any) -> None:
    owner = getattr(thing, "__self__", thing) if inspect.isroutine(thing) else thing
    home = owner.__name__ if inspect.ismodule(owner) else type(owner).__module__
    home = (
        getattr(thing, "__module__", None) or home if isinstance(thing, type | types.FunctionType) else home
    )
    if f"{home}.".startswith(tuple(f"{each}." for each in _CHANCY)):
        raise Refusal(CHANCE)


def call(flow: Flow, callee: Any, *arguments: Value, **keywords: Value) -> Value:
    """`callee` is a value, or a Python object."""
    return call_with(flow, callee if isinstance(callee, Value) else fixed(callee), arguments, keywords)


def call_with(flow: Flow, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    return cases.split(flow, callee, lambda each: _call_one(flow, each, arguments, keywords)) or NONE


def _call_one(flow: Flow, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Any:
    kind = callee.kind
    if isinstance(kind, TupleOf) and kind.cls is Bound:
        function, first = callee.items
        return call_with(flow, function, [first, *arguments], keywords)
    if isinstance(kind, Closure):
        return _call_python(flow, kind, arguments, keywords)
    if not isinstance(kind, Fixed) or not callable(kind.value):
        raise Mismatch(f"this is {described(kind)}, which cannot be called")
    function = kind.value
    if isinstance(function, types.FunctionType) and is_authors(function):
        return _call_python(flow, function, arguments, keywords)
    if any(each.kind is UNKNOWN for each in (*arguments, *keywords.values())):
        return FAULTY
    key = function if isinstance(function, Hashable) else None
    if form := FORMS.get(key):
        try:
            return form(flow, *arguments, **keywords)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # It did get into the form.
                raise
            raise Mismatch("this call does not fit its function") from None
    if isinstance(function, types.FunctionType) and reach.is_ours(function):
        return _call_python(flow, function, arguments, keywords)
    for translator in OTHERS:
        if (value := translator(flow, function, arguments, keywords)) is not None:
            return value
    raise Refusal(f"{getattr(function, '__name__', 'this')} cannot be used during play")


def is_authors(function: Any) -> bool:
    return reach.is_ours(function) and not (function.__module__ or "").startswith(_OURS)


def _node_of(function: Any) -> Any:
    return function.node if isinstance(function, Closure) else definitions.definition_of(function)


def _call_python(
    flow: Flow, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    node = _node_of(function)
    given = _bind(flow, function, node, arguments, keywords)
    if definitions.is_generator(node):
        return generator(flow, function, given)
    if isinstance(function, Closure):
        return _call_inner(flow, function, given)
    if is_authors(function) and not flow.frame.scope.is_authors:
        flow.program.last_called = function
    of_library = (function.__module__ or "").startswith(LIBRARY) and not hasattr(function, "apart")
    local = any(is_local(value.kind) for value in given.values())
    if of_library or local or function in IN_PLACE or function in flow.program.inlined:
        return in_place(flow, function, given)
    return call_instance(flow, function, given)


def generator(flow: Flow, function: Any, given: Mapping[str, Value]) -> Value:
    kind = Generator(tuple(value.kind for value in given.values()), function, tuple(given), flow.place())
    flow.write(unused(kind), TRUE)
    return Value(kind, parts_of(given.values()))


def unused(kind: Generator) -> tuple[int, str]:
    """The key of a variable that is set until the generator is looped over."""
    return -1, f"unused {kind.origin}"


def _bind(
    flow: Flow, function: Any, node: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Any:
    signature = definitions.signature_of(node)
    if len(arguments) == len(node.args.args) == len(signature.parameters) and not keywords:
        return dict(zip(signature.parameters, arguments, strict=True))
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        raise Mismatch(f"this call does not fit its function: {error}") from None
    found = {}
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            found[name] = tuple_of(given.get(name, ()))
        elif parameter.kind is parameter.VAR_KEYWORD:
            if given.get(name):
                raise Refusal("a function that plays cannot take **keywords. Name each of its arguments")
            found[name] = _NO_KEYWORDS
        elif name in given:
            found[name] = given[name]
        elif isinstance(function, Closure):
            found[name] = flow.read(default_key(function, name))
        else:
            found[name] = fixed(inspect.signature(function, follow_wrapped=False).parameters[name].default)
    return found


_NO_KEYWORDS = fixed({})


def default_key(function: Closure, name: str) -> tuple[int, str]:
    return function.scope.number, f"default {function.node.lineno} {function.node.col_offset} {name}"


def _scope(flow: Flow, function: Any, number: int) -> Scope:
    node = _node_of(function)
    names = definitions.names_set_in(node)
    if isinstance(function, Closure):
        return replace(function.scope, number=number, node=node, names=names, parent=function.scope)
    if hasattr(function, "wraps_numbers"):
        overflow = "wrap"
    else:
        tested = flow.world.checked and (is_authors(function) or hasattr(function, "may_overflow"))
        overflow = "test" if tested else "assume"
    return Scope(number, node, names, function, None, is_authors(function), overflow)


def set_variable(flow: Flow, scope: Scope, name: str, value: Value, former: Value | None = None) -> None:
    flow.write((scope.number, name), value)
    key = (scope.number, FORMER + name)
    of_kit = isinstance(value.kind, ViewOf) and not shapes.is_pythonic(value.kind.shape)
    if of_kit and name in definitions.names_stored_whole(scope.node):
        flow.write(key, former or value)
    else:
        flow.variables.pop(key, None)


def _run_frame(flow: Flow, frame: Frame, given: Mapping[str, Value]) -> Value:
    node = frame.scope.node
    flow.frame = frame
    flow.open_frames.append(frame)
    flow.forget([frame])
    for name, value in given.items():
        set_variable(flow, frame.scope, name, value)
    if isinstance(node, ast.Lambda):
        flow.follow(frame.returns, lambda: flow.translate(node.body))
    else:
        flow.follow(frame.returns, lambda: flow.run(node.body))
    kept = any(is_local(each.value.kind) for each in frame.returns)  # Its result may reach its variables.
    exits = []
    for each in frame.returns:
        flow.variables = each.variables
        flow.forget(() if kept else [frame])
        exits.append(Exit(each.block, flow.variables, each.value))
    return flow.merge(exits)


def in_place(flow: Flow, function: Any, given: Mapping[str, Value], on_yield: Any = None) -> Value:
    """Translate a function's body where it is called."""
    outer, depth = flow.frame, len(flow.open_frames)
    if depth > 60:
        raise Uncompiled(
            "a generator, or a function that is given another, calls itself. Use a list and a loop"
        )
    scope = _scope(flow, function, flow.place(_node_of(function)))
    try:
        return _run_frame(flow, Frame(scope, depth, on_yield), given)
    finally:
        flow.frame = outer
        del flow.open_frames[depth:]


def _call_inner(flow: Flow, function: Closure, given: Mapping[str, Value]) -> Value:
    """An inner function that calls itself is given the variables around it as further arguments."""
    node = function.node
    if getattr(node, "name", None) not in definitions.names_read_in(node):
        return in_place(flow, function, given)
    if any(isinstance(each, ast.Nonlocal) for each in ast.walk(node)):
        raise Uncompiled(
            "an inner function that calls itself cannot set a `nonlocal`. Return the value instead"
        )
    around = {}
    for name in sorted(definitions.names_read_in(node) - definitions.names_set_in(node)):
        scope = flow.frame.scope if _is_within(flow.frame.scope, node) else function.scope
        while scope and name not in scope.names:
            scope = scope.parent
        if scope:
            around[name] = flow.read((scope.number, name))
    return call_instance(flow, function, {**given, **around})


def _is_within(scope: Scope | None, node: Any) -> bool:
    return scope is not None and (scope.node is node or _is_within(scope.parent, node))


def _as_argument(flow: Flow, kind: Kind) -> Kind:
    """One instance serves all numbers, but a word or a function that is always the same stays a constant."""
    if isinstance(kind, TupleOf):
        return TupleOf(tuple(_as_argument(flow, item) for item in kind.items), kind.cls)
    small = isinstance(kind, Fixed) and (
        type(kind.value) is float or (type(kind.value) is int and abs(kind.value) < 2**63)
    )
    return flow.joiner.general(kind) if small else kind


def call_instance(flow: Flow, function: Any, given: Mapping[str, Value], resuming: str = "") -> Value:
    """With `resuming`, the caller is no part of the turn: it gets a truth value, which says if it paused."""
    program = flow.program
    kinds = tuple(_as_argument(flow, value.kind) for value in given.values())
    for earlier in reversed(program.under_way):
        if earlier.function == function and _are_akin(flow, earlier.kinds, kinds):
            kinds = tuple(map(flow.joiner.join, earlier.kinds, kinds))
            break
    instance = program.instances.get((function, kinds)) or _new_instance(flow, function, tuple(given), kinds)
    flow.instance.callees.append(instance)
    ring = len(program.under_way) - program.under_way.index(instance) if instance in program.under_way else 0
    if ring:
        instance.calls_itself = program.has_rings = True
    return _emit_call(flow, instance, list(map(flow.convert, given.values(), kinds)), ring, resuming)


def _are_akin(flow: Flow, first: Sequence[Kind], second: Sequence[Kind]) -> bool:
    """Whether one instance should serve both. The kit's methods may well be at work on two kinds of pile."""
    families = [[family(flow.joiner.general(kind)) for kind in kinds] for kinds in (first, second)]
    return not any(
        isinstance(a, ViewOf) and isinstance(b, ViewOf) and a != b for a, b in zip(*families, strict=True)
    )


def result_type(kind: Kind) -> str:
    return f"{{{', '.join(('i32', *kind.slots))}}}"


def _emit_call(flow: Flow, instance: Instance, arguments: list[Value], ring: int, resuming: str) -> Value:
    body, effects = flow.body, instance.notes.effects
    gives = result_type(effects.result)
    operands = ["ptr %context"]
    flow.allocations += effects.allocates
    again = body.block()
    body.jump(again)
    body.current = again
    if effects.pauses:
        flag = body.slot(pausing.RESUMING, "i1")
        operands.append(f"i1 {resuming or body.get(flag)}")
        body.put(flag, "0")
    operands += [
        f"{slot} {part}" for each in arguments for slot, part in zip(each.kind.slots, each.parts, strict=True)
    ]

    def emit() -> list[str]:
        depth = flow.context("depth") if ring else ""
        if ring:
            flow.check(body.compare("slt", depth, DEEPEST), TOO_DEEP)
            flow.set_context("depth", body.whole("add", depth, ring))
        result = body.emit(gives, f"call fastcc {gives} {instance.name}({', '.join(operands)})")
        if ring:
            flow.set_context("depth", depth)
        slots = ("i32", *effects.result.slots)
        return [
            body.emit(slot, f"extractvalue {gives} {result}, {place}") for place, slot in enumerate(slots)
        ]

    status, *parts = watching(flow, effects.replaces, emit)
    if effects.pauses:
        flow.check(body.compare("ne", status, pausing.FAILED, "i32"))
    else:
        flow.check(body.compare("eq", status, pausing.DONE, "i32"))
    if resuming:
        return truth_value(body.compare("eq", status, pausing.PAUSED, "i32"))
    if effects.pauses:
        parts = _pause_if(
            flow, body.compare("eq", status, pausing.PAUSED, "i32"), again, effects.result, parts
        )
    if effects.result is NEVER:
        flow.fail()
    return Value(effects.result, tuple(parts))


def _pause_if(flow: Flow, paused: str, again: Block, kind: Kind, parts: list[str]) -> list[str]:
    """The result is set on a way of its own, so that it is not taken for something to save."""
    body = flow.body
    stop, done, onward = body.block(), body.block(), body.block()
    body.branch(paused, stop, done)
    slots = flow.slots_of(onward, kind)
    body.current = done
    for slot, part in zip(slots, parts, strict=True):
        body.put(slot, part)
    body.jump(onward)
    body.current = needs = body.block()
    for slot in slots:
        body.put(slot, zero(body.types[slot]))
    body.jump(onward)
    flow.pauses.append(pausing.Pause(stop, again, needs, flow.where))
    body.current = onward
    return list(map(body.get, slots))


def _new_instance(caller: Flow, function: Any, names: tuple[str, ...], kinds: tuple[Kind, ...]) -> Instance:
    program, key = caller.program, (function, kinds)
    if len(program.under_way) > 100:
        raise Uncompiled(UNSETTLED)
    instance = Instance(function, kinds, next(program.names), program.notes.setdefault(key, Notes()))
    program.instances[key] = instance
    program.under_way.append(instance)
    try:
        for _ in range(MOST_PASSES):
            instance.callees, instance.problems, instance.sound = [], [], set()
            if _translate(Flow(program, instance, caller.where), names):
                return instance
        raise Uncompiled(UNSETTLED)
    except (Mismatch, Refusal, Uncompiled):
        program.instances.pop(key, None)
        raise
    finally:
        program.under_way.pop()


def _translate(flow: Flow, names: tuple[str, ...]) -> bool:
    """False if it must be translated again."""
    instance, body, function = flow.instance, flow.body, flow.instance.function
    scope = _scope(flow, function, flow.program.number(_node_of(function)))
    if isinstance(function, Closure):
        scope = replace(scope, names=scope.names | set(names), parent=None)
    given = {
        name: Value(kind, tuple(map(body.register, kind.slots)))
        for name, kind in zip(names, instance.kinds, strict=True)
    }
    marked, body.current = body.current, body.block()
    first = body.current
    try:
        result = _run_frame(flow, Frame(scope, 0), given)
    except Unreachable:
        result, body.current = Value(NEVER), body.block()
    if flow.outdated:
        return False
    if is_local(result.kind):
        flow.program.inlined.add(function)
        flow.joiner.outdated, result = True, FAULTY
    effects = _effects(flow, result.kind)
    result, last = flow.convert(result, effects.result), body.current
    if flow.allocations and not any(isinstance(leaf, ListOf) for leaf in leaves(result.kind)):
        mark = body.slot("mark", "i64")
        arena.free_to(flow, body.get(mark))
        body.current = marked
        body.put(mark, flow.context("top"))
    body.current = marked
    body.jump(first)
    body.current = last
    finish(flow, result, list(given.values()))
    return True


def _effects(flow: Flow, result: Kind) -> Effects:
    instance, assumed = flow.instance, flow.instance.notes.effects
    effects = Effects(result, bool(flow.pauses), bool(flow.allocations), flow.replaces)
    if instance.calls_itself:
        result = (
            flow.joiner.join(assumed.result, result)
            if result is not UNKNOWN or assumed.result is NEVER
            else assumed.result
        )
        effects = Effects(
            result,
            assumed.pauses or effects.pauses,
            assumed.allocates or effects.allocates,
            assumed.replaces | effects.replaces,
        )
        flow.joiner.outdated |= effects != assumed
    instance.notes.effects = effects
    return effects


def finish(flow: Flow, result: Value, parameters: list[Value]) -> None:
    """Return `result` from here, and write out the instance's text."""
    instance, body, gives = flow.instance, flow.body, result_type(result.kind)

    def give(status: int, parts: Sequence[str] = ()) -> None:
        packed = body.emit(gives, f"insertvalue {gives} zeroinitializer, i32 {status}, 0")
        for place, (slot, part) in enumerate(zip(result.kind.slots, parts, strict=False), 1):
            packed = body.emit(gives, f"insertvalue {gives} {packed}, {slot} {part}, {place}")
        body.end(f"ret {gives} {packed}")

    give(pausing.DONE, result.parts)
    body.current = flow.failed
    give(pausing.FAILED)
    arena.free_each_round(flow)
    takes = [
        f"{slot} {part}"
        for each in parameters
        for slot, part in zip(each.kind.slots, each.parts, strict=True)
    ]
    if instance.notes.effects.pauses:
        takes = _with_pauses(flow, takes, give)
    close_loose_ends(flow)
    function = (
        instance.function.scope.function if isinstance(instance.function, Closure) else instance.function
    )
    small = not flow.world.checked or not is_authors(function)
    inlining = (
        "alwaysinline" if small and not instance.calls_itself and not hasattr(function, "apart") else ""
    )
    listed = ", ".join(["ptr %context", *takes])
    head = f"define internal fastcc {gives} {instance.name}({listed}) nounwind {inlining}"
    instance.text = f"{head} {{\n{body.text()}\n}}"


def _with_pauses(flow: Flow, takes: list[str], give: Callable[[int], None]) -> list[str]:
    body = flow.body
    body.current = stopped = body.block()
    give(pausing.PAUSED)
    pausing.make_resumable(flow, stopped)
    return ["i1 %resuming", *takes]


def close_loose_ends(flow: Flow) -> None:
    """A block is left open only where a fault cut its translation short."""
    for block in flow.body.reachable():
        if not block.ending:
            flow.body.current = block
            flow.body.jump(flow.failed)
