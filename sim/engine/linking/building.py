"""From a plan and Numba's IR for the loop to machine code. Nothing is written here but glue."""

import re
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm

from sim.compiler import assembly
from sim.compiler.cache import MachineCode
from sim.engine.bridge.kernel import Unlinked
from sim.engine.bridge.setting_names import SETTING, setting_name
from sim.engine.linking.plan import Callee, Plan
from sim.engine.match import STATE, Chair, Flag, Match
from sim.engine.rule_functions import RuleFunction, StrategyKernel
from sim.kit import shapes
from sim.kit.search import Hooks

# The rest are called once in a game, and would only crowd the loop's registers if they were inlined.
_AT_EVERY_MOVE = {setting_name(Hooks, name) for name in ("moves", "play", "leaders")}
_STRATEGY_ARGUMENTS = 6  # The loop passes so many, whatever the strategy takes, and then the chair's place.
_SLACK = 64  # Compiled code may read a whole line of memory, where only its start is wanted.
_NO_UNROLLING = '!999999 = distinct !{!999999, !{!"llvm.loop.unroll.runtime.disable"}}'


def build(loop: Unlinked, plan: Plan) -> MachineCode:
    context, machine = llvm.create_context(), assembly.target_machine()
    module = _of_numba(loop, assembly.ENTRY, context)
    for function in plan.functions:
        if isinstance(function, StrategyKernel):
            module.link_in(_of_numba(function.unlinked(), _name_of(function, plan), context))
    module.link_in(assembly.parse("\n".join(_glue(plan)), machine, context))
    _hide_all_but_the_entry(module)
    # The constants first remove the calls that this run never makes, so that those are not inlined.
    assembly.optimise(module, machine, level=1)
    # The engine's loops run a few times each, so unrolling one of unknown length only adds jumps to guess.
    text = re.sub(r"^  br (?!.*!llvm\.loop).*", r"\g<0>, !llvm.loop !999999", str(module), flags=re.MULTILINE)
    module = llvm.parse_assembly(f"{text}\n{_NO_UNROLLING}", context)
    seldom = [hook for setting, hook in plan.hooks.items() if setting not in _AT_EVERY_MOVE]
    for function in plan.functions:
        if isinstance(function, RuleFunction):
            rules = assembly.parse(function.task.translate().text, machine, context)
            entry = rules.get_function(assembly.ENTRY)
            entry.name = _name_of(function, plan)
            entry.add_function_attribute("noinline" if function in seldom else "alwaysinline")
            module.link_in(rules)
    _hide_all_but_the_entry(module)
    return MachineCode(*assembly.finish(module, machine))


def _name_of(function: Callee, plan: Plan) -> str:
    return f"linked{plan.functions.index(function)}"


def _of_numba(kernel: Unlinked, name: str, context: Any) -> llvm.ModuleRef:
    """Numba's own names repeat between kernels, so none but the settings' may be seen from outside."""
    module = llvm.parse_bitcode(kernel.bitcode, context)
    module.get_function(kernel.entry).name = name
    for value in (*module.functions, *module.global_variables):
        if not (value.is_declaration or value.name == name or value.name.startswith(SETTING)):
            value.linkage = llvm.Linkage.internal
    return module


def _hide_all_but_the_entry(module: llvm.ModuleRef) -> None:
    for function in module.functions:
        if not function.is_declaration and function.name != assembly.ENTRY:
            function.linkage = llvm.Linkage.internal


def _glue(plan: Plan) -> Iterator[str]:
    for setting, (number, size) in plan.numbers.items():
        yield _setting(setting, f"i{8 * size}", f"ret i{8 * size} {number}")
    # This load must never leave the loop. As it might read anything, it also makes the loop store at each
    # move all that the watchdog reads.
    yield _setting(setting_name(Flag, "raised"), "i8", "%flag = load volatile i8, ptr %field\nret i8 %flag")
    if plan.rules is not None:
        text = "".join(f"\\{byte:02X}" for byte in plan.rules + bytes(_SLACK))
        yield f'@rules = private constant [{len(plan.rules) + _SLACK} x i8] c"{text}", align 64'
        yield _setting(setting_name(Match, "rules"), "ptr", "ret ptr @rules")
    for function in plan.functions:
        yield f"declare i32 @{_name_of(function, plan)}({', '.join(_types_of(function))})"
    for setting, hook in plan.hooks.items():
        yield from _caller(setting, _types_of(hook), _call(hook, plan), plan)
    yield from _deciding(plan)


def _deciding(plan: Plan) -> Iterator[str]:
    types = [*["ptr"] * (2 + _STRATEGY_ARGUMENTS), "i64"]
    labels = [f"to_{_name_of(strategy, plan)}" for strategy in plan.strategies]
    cases = " ".join(f"i64 {place}, label %{label}" for place, label in enumerate(labels))
    lines = [f"switch i64 %given{len(types) - 1}, label %{labels[0]} [{cases}]"]
    for label, strategy in dict(zip(labels, plan.strategies, strict=True)).items():
        lines += [f"{label}:", _call(strategy, plan)]
    return _caller(setting_name(Chair, "decide"), types, "\n".join(lines), plan)


def _setting(name: str, gives: str, body: str) -> str:
    return f'define {gives} @"{name}"(ptr %field) alwaysinline {{\n{body}\n}}'


def _types_of(function: Callee) -> list[str]:
    """Each is given where to put its result, and its context, before its own arguments."""
    return ["ptr", "ptr", *("i64" if shape is shapes.INT else "ptr" for shape, _ in function.arguments)]


def _given(types: list[str]) -> str:
    return ", ".join(f"{type_} %given{place}" for place, type_ in enumerate(types))


def _call(function: Callee, plan: Plan) -> str:
    name = _name_of(function, plan)
    return f"%from_{name} = call i32 @{name}({_given(_types_of(function))})\nret i32 %from_{name}"


def _caller(setting: str, types: list[str], body: str, plan: Plan) -> Iterator[str]:
    """It fails if the rules have changed the count of players, so LLVM may take that for a constant."""
    yield _setting(setting, "ptr", f'ret ptr @"call.{setting}"')
    yield f"""define internal i32 @"call.{setting}"({_given(types)}) alwaysinline {{
  %at = getelementptr inbounds i8, ptr %given2, i64 {STATE.members["players"][0]}
  %players = load i64, ptr %at
  %is_known = icmp eq i64 %players, {len(plan.strategies)}
  br i1 %is_known, label %known, label %changed, !prof !{{!"branch_weights", i32 2000, i32 1}}
changed:
  ret i32 1
known:
  {body}
}}"""
