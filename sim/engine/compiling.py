"""Compiling what an experiment needs, and telling its author of all that stands in the way."""

import ast
import difflib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache

from sim.compiler.diagnostics import Cause, Problem, Problems
from sim.engine import guards
from sim.engine.experiment import Experiment
from sim.engine.rule_functions import Compiling, RuleFunction, RuleFunctions, StrategyKernel, functions_of
from sim.errors import GameError
from sim.kit.options import Option
from sim.loading.game import Game, marked
from sim.loading.spelling import words_in_play
from sim.loading.strategy import Strategy
from sim.loading.tracebacks import at_line
from sim.text.terminal import note

SLOW = "This game is played as plain Python, which is some hundreds of times slower, because of"
ALSO_SLOW = "It would then be played as plain Python, which is some hundreds of times slower, because of:"
UNSOUND = "The seed does not fix these games, and without --no-jit they would be refused."

_obstacles: dict[RuleFunction, list[Problem]] = {}
_told: set[Problem] = set()
_changed_globals: dict[Game, Problem] = {}


def needed_by(experiment: Experiment) -> list[RuleFunction]:
    return [function for function in _called_by(experiment) if isinstance(function, RuleFunction)]


def _called_by(experiment: Experiment) -> list[RuleFunction | StrategyKernel]:
    functions = functions_of(experiment)
    strategies = [functions.strategy(player.strategy) for player in experiment.everyone]
    for player in experiment.lineup:
        if any(player.ban):
            strategies += [functions.strategy(player.strategy, narrowed=True), *functions.labelling]
            strategies += [functions.strategy(player.mentor.strategy, narrowed=True)] if player.mentor else []
    for player in experiment.everyone:
        strategies += player.learnt.rule_functions(experiment).values() if player.learnt else ()
    return list(dict.fromkeys([*functions.hooks_for(experiment.redeals).values(), *strategies]))


def is_compiled(
    experiment: Experiment, compiling: Compiling = lambda: None, more: Sequence[RuleFunction] = ()
) -> bool:
    """Compile all that the loop will call, if that is wanted and can be done. A fault raises `GameError`."""
    if not experiment.jit:
        _refuse_misspelt_cards(functions_of(experiment))
        for player in experiment.lineup:
            _refuse_misspelt_questions(functions_of(experiment), player.strategy)
        _warn(guards.uses_of_chance(experiment))
        return False
    problems = {
        problem
        for function in (*needed_by(experiment), *more)
        for problem in _problems_of(function, compiling)
    }
    if problems:  # The compiler has not seen what lies behind a line that it cannot translate.
        problems |= guards.uses_of_chance(experiment)
    if any(problem.is_fault for problem in problems):
        raise _in_words(problems | _all_problems(functions_of(experiment)))
    if problems - _told:
        note(
            f"{SLOW}:\n"
            + "\n".join(at_line(problem.file, problem.line, problem.text) for problem in sorted(problems))
        )
        _told.update(problems)
    for function in () if problems else _called_by(experiment):
        function.address()
    return not problems


def _warn(problems: set[Problem]) -> None:
    """`--no-jit` is for finding faults, so it plays a game that would otherwise be refused."""
    for problem in sorted(problems - _told):
        note(f"{UNSOUND} {at_line(problem.file, problem.line, problem.text)}")
    _told.update(problems)


@contextmanager
def guarding_globals(experiment: Experiment) -> Iterator[None]:
    """Refuse games, played as plain Python within this context, which change what outlives them."""
    before = guards.Globals(experiment)
    yield
    # A change that is made only once, such as a flag that is set, would not show in a second run.
    if problem := _changed_globals.get(experiment.game) or before.change():
        _changed_globals[experiment.game] = problem
        if experiment.jit:
            raise _in_words([problem])
        _warn({problem})


def can_compile(experiment: Experiment, compiling: Compiling) -> bool:
    return not any(_problems_of(function, compiling) for function in needed_by(experiment))


def compiles(function: RuleFunction) -> bool:
    return not _problems_of(function, lambda: None)


def _problems_of(function: RuleFunction, compiling: Compiling) -> list[Problem]:
    if function not in _obstacles:
        try:
            function.address(compiling)
            return []
        except Problems as error:
            _obstacles[function] = error.problems
    return _obstacles[function]


def _every_function(functions: RuleFunctions) -> list[RuleFunction]:
    """Every function of the game's file, whether or not this run would call it."""
    game = functions.game
    listed: list[RuleFunction | StrategyKernel] = list(functions.hooks_for(True).values())
    if game.has("card_played"):
        listed.append(functions.card_played)
    if game.namers:
        listed += functions.labelling
    for name, function in marked(game.module, "strategy").items():
        if 4 <= function.__code__.co_argcount <= 6:
            with suppress(GameError):  # It is reported when that strategy is chosen.
                listed.append(functions.strategy(Strategy(name, game.source, name)))
    return [function for function in listed if isinstance(function, RuleFunction)]


def _all_problems(functions: RuleFunctions) -> set[Problem]:
    from sim.compiler.machine import is_cached

    tasks = (function.task for function in _every_function(functions))
    return {problem for task in tasks if not is_cached(task) for problem in task.translate().problems}


def _in_words(problems: Collection[Problem]) -> GameError:
    faults = sorted({(problem.file, problem.line, problem.text) for problem in problems if problem.is_fault})
    lines = [at_line(*fault) for fault in faults]
    if len(lines) > 1:
        lines.insert(0, f"there are {len(lines)} problems.")
    if slow := sorted(
        {(problem.file, problem.line, problem.text) for problem in problems if not problem.is_fault}
    ):
        lines += [ALSO_SLOW, *(at_line(*obstacle) for obstacle in slow)]
    return GameError("\n".join(lines))


@lru_cache(maxsize=64)
def _refuse_misspelt_cards(functions: RuleFunctions) -> None:
    """Refuse a misspelt card, which plain play would never match. Only a near miss is worth translating."""
    names = [
        name for (_, column), words in functions.world.words.items() if column == "name" for name in words
    ]
    if not names:
        return
    words = words_in_play(functions.game.source.texts.values())
    words -= {word for column in functions.world.words.values() for word in column}
    words -= {word for option in functions.game.options.values() for word in _choices_of(option)}
    if any(difflib.get_close_matches(word, names, 1, 0.7) for word in words if len(word) < 80):
        if misspelt := [
            problem for problem in _all_problems(functions) if problem.cause is Cause.UNKNOWN_CARD
        ]:
            raise _in_words(misspelt)


@lru_cache(maxsize=64)
def _refuse_misspelt_questions(functions: RuleFunctions, strategy: Strategy) -> None:
    """Refuse a misspelt question, which plain play would leave to chance. Only a lone word is suspect."""
    if not strategy.mark.questions:
        return
    nodes = [node for text in functions.game.source.texts.values() for node in ast.walk(ast.parse(text))]
    decorators = (decorator for node in nodes for decorator in getattr(node, "decorator_list", ()))
    in_decorators = {id(node) for decorator in decorators for node in ast.walk(decorator)}
    words = {node.value for node in nodes if isinstance(node, ast.Constant) and id(node) not in in_decorators}
    function = functions.strategy(strategy)
    if isinstance(function, RuleFunction) and not words.issuperset(strategy.mark.questions):
        problems = function.task.translate().problems
        if misspelt := [problem for problem in problems if problem.cause is Cause.UNKNOWN_QUESTION]:
            raise _in_words(misspelt)


def _choices_of(option: Option) -> list[str]:
    domains = [option.domain, *(column.domain for column in option.columns)]
    return [word for domain in domains for word in domain.choices or ()]


def limit_met(experiment: Experiment, number: int) -> Problem | None:
    """Where compiled code met a limit that Python does not have, and which."""
    functions = [*needed_by(experiment), *_every_function(functions_of(experiment))] if number else []
    for function in dict.fromkeys(functions):
        if problem := function.task.translate().limits.get(number):
            return problem
    return None
