"""Following a function through its branches: the kind of each variable at each point, and its code."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from sim.compiler import context, definitions
from sim.compiler.diagnostics import (
    OVERFLOW,
    TOO_MUCH_WORK,
    UNSETTLED,
    Cause,
    Mismatch,
    Problem,
    Refusal,
    Uncompiled,
)
from sim.compiler.model.body import BasicBlock, Body, zero
from sim.compiler.model.module import placed
from sim.compiler.model.program import Instance, Program
from sim.compiler.model.types import (
    FAULTY,
    NEVER,
    NONE,
    UNKNOWN,
    UNSET,
    Cell,
    ListOf,
    TupleOf,
    Type,
    Union,
    Value,
    ViewOf,
    is_in_heap,
    leaves,
    parts_of,
    reaches_heap,
)
from sim.compiler.model.unify import family
from sim.kit.dice import Dice

MAX_STEPS = 1_000_000  # Dominion takes a twentieth of this.
MAX_SLOTS = 4096  # Only a value that doubles each time that it is put inside itself grows so large.

Variables = dict[tuple[int, str], Type]  # By the number of their scope, and their name.


class Unreachable(Exception):
    """Play never gets past this point, because it has returned, jumped or failed."""


class OverBudget(Exception):
    """The whole translation is given up, at this `Problem`. No handler of a line's faults catches it."""


class Exit(NamedTuple):
    """A way through the code that has yet to be joined with others."""

    block: BasicBlock
    variables: Variables
    value: Value


@dataclass(frozen=True)
class Scope:
    """Where names are looked up: a function's own variables, then those around it, then its globals."""

    number: int
    node: Any = field(compare=False)
    names: frozenset[str] = field(compare=False)
    function: Any = field(compare=False)
    parent: "Scope | None" = field(compare=False)
    is_authors: bool = field(compare=False)  # Faults in the kit's code are told at the author's line.
    overflow: str = field(compare=False)  # "test" for it, or "assume" that there is none.


@dataclass
class Loop:
    depth: int  # How many frames were open at its start,
    body_depth: int  # and how many are at the start of its body.
    breaks: list[Exit] = field(default_factory=list)
    continues: list[Exit] = field(default_factory=list)


@dataclass
class Frame:
    """One call. All but the first of a flow are run in place."""

    scope: Scope
    depth: int
    on_yield: Callable[[Value], None] | None = None
    returns: list[Exit] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)


class FunctionBuilder:
    frame: Frame

    def __init__(self, program: Program, instance: Instance, where: tuple[str, int]) -> None:
        self.program, self.instance, self.where = program, instance, where
        self.world, self.module, self.unifier = program.world, program.module, program.unifier
        self.body = Body()
        self.failed = self.body.block()
        self.variables: Variables = {}
        self.open_frames: list[Frame] = []
        self.node: Any = None
        self.case: tuple[int, ...] = ()  # Which alternative of each split is being followed.
        self.outdated = False  # Whether a loop has proved to change more than its start allowed for.
        self.allocations = 0
        self.growths = 0  # Those allocations that only give a list more room, which is freed with the list.
        self.replaces: frozenset[Any] = frozenset()
        self.heap_allocations = 0
        self.collects = False
        self.collections: list[
            tuple[BasicBlock, BasicBlock]
        ] = []  # The blocks around each call that may collect.
        self.pauses: list[Any] = []
        self.loop_regions: list[Any] = []  # The loops that may free their lists each time round.
        self.wrapping: set[Any] = set()  # The nodes of whose results only the low 64 bits are used.
        self.cast_to: dict[Any, Any] = {}  # Those whose results are cut down to one of NumPy's types.
        self.in_any_order: set[Any] = set()  # The comprehensions whose order is not used.
        self._limits: dict[int, BasicBlock] = {}

    # Nodes

    def translate(self, node: Any) -> Any:
        """The value of an expression, or None for a statement. A fault is noted, and translation goes on."""
        self.spend(1)
        outer, self.node = self.node, node
        frame, where = self.frame, self.where
        handler = self.program.dispatch.syntax.get(type(node), _unknown)
        try:
            if not frame.scope.is_authors:
                return handler(self, node)
            self.where = (frame.scope.function.__code__.co_filename, node.lineno)
            depth, case, problems = len(self.open_frames), self.case, len(self.instance.problems)
            was_outdated = self.unifier.outdated
            try:
                value = handler(self, node)
            except (Refusal, Mismatch, Uncompiled) as error:
                self.frame, self.case, self.node = frame, case, node
                del self.open_frames[depth:]
                self.note(error)
                self.body.jump(self.failure(str(error)))
                self.body.current = self.body.block()
                for name in definitions.names_set_in(node) & frame.scope.names:  # It might have set them.
                    self.variables = {(frame.scope.number, name): UNKNOWN} | self.variables
                return FAULTY
            if self.unifier.outdated and not was_outdated and not self.program.has_widened:
                self.program.last_widened, self.program.has_widened = self.where, True
            if len(self.instance.problems) == problems and (value is None or value.type is not UNKNOWN):
                self.instance.sound.add(node)
            return value
        finally:
            self.node, self.where = outer, where

    def spend(self, steps: int) -> None:
        """Count work in steps and not in seconds, so that a game compiles on every machine or on none."""
        self.program.steps += steps
        if self.program.steps > MAX_STEPS:
            raise OverBudget(Problem(*self.where, TOO_MUCH_WORK, Cause.UNSUPPORTED))

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.translate(statement)

    def note(self, error: Exception) -> None:
        problem = Problem.of(error, *self.where)
        self.instance.problems.append((problem, self.node if isinstance(error, Mismatch) else None))

    def place(self, *more: Any) -> int:
        """A number for this point of the translation, which is the same each time that it is translated."""
        return self.program.number(
            self.frame.scope.number, self.node, self.case, len(self.open_frames), *more
        )

    def cell(self) -> Cell:
        """What the lists that are made at this point hold."""
        return self.instance.assumptions.cells.setdefault(self.place(), Cell(made=True)).root

    # Variables

    def slots_of(self, key: Any, type_: Type) -> list[str]:
        if "ptr" not in type_.slots:
            return [self.body.slot((key, place), slot) for place, slot in enumerate(type_.slots)]
        pairs = enumerate(zip(type_.slots, leaves(type_), strict=True))
        return [self.body.slot((key, place), slot, self._role(leaf)) for place, (slot, leaf) in pairs]

    def _role(self, leaf: Type) -> str:
        if isinstance(leaf, ViewOf):
            known = {self.world.state: "state", self.world.rules: "rules"}
            return "dice" if leaf.shape.cls is Dice else known.get(leaf.shape, "view")
        return "view" if is_in_heap(leaf) else "list" if isinstance(leaf, ListOf) else ""

    def read(self, key: Any, type_: Type | None = None) -> Value:
        type_ = type_ or self.variables.get(key, UNSET)
        return Value(type_, tuple(map(self.body.get, self.slots_of(key, type_))))

    def write(self, key: Any, value: Value) -> None:
        self.variables[key] = value.type
        self._keep(key, value)

    def _keep(self, key: Any, value: Value) -> None:
        if len(value.parts) > MAX_SLOTS:
            raise OverBudget(Problem(*self.where, UNSETTLED, Cause.UNSUPPORTED))
        self.program.steps += len(value.parts) // 4
        for slot, part in zip(self.slots_of(key, value.type), value.parts, strict=True):
            self.body.put(slot, part)

    def forget(self, frames: Sequence[Frame]) -> None:
        """Drop the variables of calls that are over."""
        if over := {frame.scope.number for frame in frames}:
            self.variables = {key: type_ for key, type_ in self.variables.items() if key[0] not in over}

    def convert(self, value: Value, type_: Any) -> Value:
        """The same value, as a kind that covers its own."""
        if value.type == type_ or not type_.slots:
            return Value(type_, value.parts if type_.slots else ())
        if (
            value.type is NEVER
            or value.type is UNKNOWN
            or (value.type is UNSET and not isinstance(type_, Union))
        ):
            return Value(type_, tuple(map(zero, type_.slots)))
        if value.is_const and isinstance(value.type.value, list | tuple) and reaches_heap(type_):
            return self.program.dispatch.heap_constant(self, value.type.value, type_)
        if value.is_const:
            parts = self.module.constant(value.type.value, type_)
            if parts is None:  # Only a whole number can fail to fit the kind that it was joined to.
                self.check("0", OVERFLOW)
            return Value(type_, tuple(map(zero, type_.slots)) if parts is None else parts)
        if isinstance(type_, Union):
            return Value(type_, self._as_union(value, type_))
        if isinstance(type_, TupleOf):
            return Value(type_, parts_of(map(self.convert, value.items, type_.items)))
        return Value(type_, value.parts)

    def _as_union(self, value: Value, type_: Union) -> tuple[str, ...]:
        tags = {family(each): tag for tag, each in enumerate(type_.alternatives)}
        if not isinstance(value.type, Union):
            tag = tags[family(value.type)]
            return placed(type_, tag, self.convert(value, type_.alternatives[tag]).parts)
        which, *held = value.items
        parts = [tuple(map(zero, each.slots)) for each in type_.alternatives]
        result = "0"
        for old, each in enumerate(held):
            tag = tags[family(each.type)]
            parts[tag] = self.convert(each, type_.alternatives[tag]).parts
            result = self.body.select(self.body.compare("eq", which.part, old), "i64", str(tag), result)
        return (result, *(part for each in parts for part in each))

    # Branches

    def leave(self, value: Value = NONE) -> Exit:
        return Exit(self.body.current, self.variables, value)

    def enter(self, block: BasicBlock, variables: Variables) -> None:
        self.body.current, self.variables = block, dict(variables)

    def follow(self, exits: list[Exit], step: Callable[[], Value | None]) -> None:
        """Take a step from here, and add where it ends to `exits`, unless it never does."""
        frame, depth, case = self.frame, len(self.open_frames), self.case
        try:
            value = step()
            exits.append(self.leave(value or NONE))
        except Unreachable:
            self.frame, self.case = frame, case
            del self.open_frames[depth:]

    def merge(self, exits: Sequence[Exit]) -> Value:
        """Go on from where these ways meet."""
        if not exits:
            raise Unreachable
        if len(exits) == 1:
            self.enter(exits[0].block, exits[0].variables)
            return exits[0].value
        variables = dict(exits[0].variables)
        for each in exits[1:]:
            if each.variables != variables:
                for key in variables | each.variables:
                    variables[key] = self.unifier.unify(
                        variables.get(key, UNSET), each.variables.get(key, UNSET)
                    )
        type_, meeting = self.unifier.unify_all(each.value.type for each in exits), self.body.block()
        for each in exits:
            self.body.current, self.variables = each.block, each.variables
            self._keep(meeting, self.convert(each.value, type_))
            self.go_to(meeting, variables)
        self.enter(meeting, variables)
        return self.read(meeting, type_)

    def go_to(self, block: BasicBlock, variables: Variables) -> None:
        """Jump to a block that expects its variables to be of these kinds."""
        for key, type_ in variables.items():
            held = self.variables.get(key, UNSET)
            if held is not type_ and held != type_:
                self._keep(key, self.convert(self.read(key), type_))
        self.body.jump(block)

    def fork(self, test: Value) -> tuple[list[Exit], list[Exit]]:
        """The ways on if a truth value holds, and if it does not."""
        if test.is_const:
            return ([self.leave()], []) if test.type.value else ([], [self.leave()])
        yes, no = self.body.block(), self.body.block()
        self.body.branch(test.part if test.parts else "0", yes, no)
        return [Exit(yes, self.variables, NONE)], [Exit(no, self.variables, NONE)]

    def after(self, starts: Sequence[Exit], exits: list[Exit], step: Callable[[], Value | None]) -> None:
        """Like `follow`, from where `starts` meet, if there are any."""
        if starts:
            self.merge(starts)
            self.follow(exits, step)

    def choose(
        self, test: Value, then: Callable[[], Value | None], otherwise: Callable[[], Value | None]
    ) -> Value:
        exits: list[Exit] = []
        for starts, step in zip(self.fork(test), (then, otherwise), strict=True):
            self.after(starts, exits, step)
        return self.merge(exits)

    def switch(self, code: str, cases: Sequence[tuple[Sequence[int], Callable[[], Value | None]]]) -> Value:
        """Follow each case, for its codes. Where one is of the wrong kind, play fails, as Python would."""
        blocks, variables, outer = [self.body.block() for _ in cases], self.variables, self.case
        frame, depth = self.frame, len(self.open_frames)
        if not cases:
            self.fail()
        numbered = [
            (number, block) for (codes, _), block in zip(cases, blocks, strict=True) for number in codes
        ]
        self.body.switch(code, blocks[-1], [each for each in numbered if each[1] is not blocks[-1]])
        exits: list[Exit] = []
        errors = []
        for place, ((_, step), block) in enumerate(zip(cases, blocks, strict=True)):
            self.enter(block, variables)
            self.case = (*outer, place)
            try:
                self.follow(exits, step)
            except Mismatch as error:
                self.frame = frame
                del self.open_frames[depth:]
                self.body.jump(self.failure(str(error)))
                errors.append(error)
        self.case = outer
        if len(errors) == len(cases):
            self.enter(self.body.block(), variables)
            raise errors[-1]
        return self.merge(exits)

    # Failing

    def failure(self, limit: str = "", cause: Cause = Cause.FAULT) -> BasicBlock:
        """Where to go to fail. Plain Python will say why, unless it is at a `limit` of ours alone."""
        if not limit:
            return self.failed
        number = self.program.limit(Problem(*self.where, limit, cause))
        if number not in self._limits:
            current, self.body.current = self.body.current, self.body.block()
            self._limits[number] = self.body.current
            self.set_context("limit_met", str(number))
            self.body.jump(self.failed)
            self.body.current = current
        return self._limits[number]

    def fail(self, limit: str = "") -> NoReturn:
        self.body.jump(self.failure(limit))
        raise Unreachable

    def check(self, holds: str, limit: str = "", cause: Cause = Cause.FAULT) -> None:
        fine = self.body.block()
        self.body.branch(holds, fine, self.failure(limit, cause), likely=True)
        self.body.current = fine

    # Memory

    def load(self, type_: str, pointer: str, place: str, more: str = "") -> str:
        return self.body.emit(
            type_, f"load {type_}, ptr {pointer}, align {_align(type_)}{self._tag(place, type_)}{more}"
        )

    def store(self, type_: str, part: str, pointer: str, place: str) -> None:
        self.body.do(f"store {type_} {part}, ptr {pointer}, align {_align(type_)}{self._tag(place, type_)}")

    def _tag(self, place: str, type_: str) -> str:
        """Lists and frames use the same bytes for one type after another, so their tags name no type."""
        typed = place and not place.startswith(("context", "list", "frame"))
        return self.module.tag(place, type_ if typed else "")

    def context(self, name: str, type_: str = "i64") -> str:
        return self.load(type_, self._in_context(name), f"context {name}")

    def set_context(self, name: str, part: str, type_: str = "i64") -> None:
        self.store(type_, part, self._in_context(name), f"context {name}")

    def _in_context(self, name: str) -> str:
        if name in context.TURN_FIELDS:
            return self.body.offset("%turn", 8 * context.TURN_FIELDS.index(name))
        return self.body.offset("%context", context.OFFSETS[name])

    def llvm(
        self, name: str, gives: str, *arguments: tuple[str, str], attributes: str = "", place: str = ""
    ) -> str:
        """Call one of LLVM's own functions, or one of the C library's."""
        function = self.module.declared(
            name, gives, *(type_ for type_, _ in arguments), attributes=attributes
        )
        call = f"call {gives} {function}({', '.join(f'{type_} {part}' for type_, part in arguments)})"
        if gives == "void":
            self.body.do(call + self.module.tag(place))
            return ""
        return self.body.emit(gives, call)

    def move_bytes(self, target: str, source: str, size: object, place: str = "") -> None:
        self.llvm(
            "llvm.memmove.p0.p0.i64",
            "void",
            ("ptr", target),
            ("ptr", source),
            ("i64", str(size)),
            ("i1", "0"),
            place=place,
        )


def _align(type_: str) -> int:
    return {"i8": 1, "i16": 2}.get(type_, 8)


def _unknown(builder: FunctionBuilder, node: ast.AST) -> NoReturn:
    raise Uncompiled("the compiler does not know this kind of statement. Move it to the top of the file")
