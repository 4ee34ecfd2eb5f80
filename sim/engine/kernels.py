"""A game's and its strategies' functions, in the forms that the loop calls."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sim import kit
from sim.compiler.objects import Argument
from sim.engine import loop
from sim.engine.failure import compile_error
from sim.engine.game import MOST_MEASURES, Game
from sim.engine.match import RULES, STATE, Match
from sim.engine.source import Source
from sim.engine.strategy import Strategy
from sim.kit import layout, shapes
from sim.kit.search import COPIES
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function, View, address

Compiling = Callable[[], None]
DICE, LEGAL, WHOLE = (layout.shape_of(kit.Dice), False), (layout.LEGAL, False), (shapes.INT, False)
MATCH = layout.shape_of(Match)


def _nothing(state: Any, rules: Any, third: Any) -> None:
    pass


def _no_redeal(state: Any, rules: Any, seat: int, dice: Any) -> None:
    pass


def _leaders_by(score: Any) -> Any:
    def leaders(state: Any, rules: Any) -> int:
        best, seats = score(state, rules, 0), 1
        for seat in range(1, state.players):
            points = score(state, rules, seat)
            seats = kit.pick(points > best, 0, seats) | (points >= best) << seat
            best = max(best, points)
        return seats

    return leaders


def _scores_by(score: Any) -> Any:
    def scores(state: Any, rules: Any, found: Any) -> None:
        for seat in range(state.players):
            found[seat] = score(state, rules, seat)

    return scores


def _then_measure(earlier: Any, measure: Any, place: int) -> Any:
    def measures(state: Any, rules: Any, found: Any) -> None:
        earlier(state, rules, found)
        found[place] = measure(state, rules)

    return measures


def _floats(length: int) -> Argument:
    return shapes.series(kit.Array, shapes.FLOAT, length, False), False


class Kernel:
    """A function with the shapes of its arguments. It is compiled when its address is first asked for."""

    def __init__(
        self, python: Any, arguments: Sequence[Argument], sources: Sequence[Source], move: bool = False
    ) -> None:
        self.python, self.arguments, self.sources, self.gives_move = python, arguments, sources, move
        self._address = 0

    def address(self, compiling: Compiling = lambda: None) -> int:
        if not self._address:
            from sim.compiler.machine import address_of

            checked = bool(self.sources) and self.sources[0].checked
            try:
                self._address = address_of(
                    self.python,
                    self.arguments,
                    checked=checked,
                    gives_move=self.gives_move,
                    compiling=compiling,
                )
            except Exception as error:
                if not self.sources:
                    raise
                raise compile_error(error, self.python, self.sources) from error
        return self._address

    def run(self, jit: bool, *arguments: Any) -> int:
        """Call it with views and whole numbers, compiled or as plain Python."""
        if not jit:
            return int(self.python(*arguments))
        from sim.compiler.machine import invoke

        words = (address(each) if isinstance(each, View) else each for each in arguments)
        return invoke(self.address(), *words)

    def function(self, jit: bool) -> Function:
        """Callers pass six arguments to every strategy, which machine code, unlike Python, may ignore."""
        count = len(self.arguments)
        return Function(lambda *given: self.python(*given[:count]), self.address() if jit else 0)


STEP = Kernel(loop.step, [(MATCH, False), WHOLE, WHOLE], ())


@lru_cache(maxsize=64)
def hooks_of(game: Game, searching: bool) -> dict[str, Kernel]:
    """A kernel for each of `Hooks` that will be called."""
    if searching:
        redeal = game.part("redeal") if game.has("redeal") else None
        hook = game_kernel(game, redeal, WHOLE, DICE) if redeal else _idle(_no_redeal, WHOLE, DICE)
        return {**hooks_of(game, False), "redeal": hook}
    hooks = {
        "setup": game_kernel(game, game.part("setup"), DICE) if game.has("setup") else _idle(_nothing, DICE),
        "moves": game_kernel(game, game.part("moves"), LEGAL),
        "play": game_kernel(game, game.part("play"), WHOLE, DICE),
    }
    if game.has("score"):
        hooks["leaders"] = game_kernel(game, _leaders_by(game.part("score")))
        hooks["scores"] = game_kernel(game, _scores_by(game.part("score")), _floats(MOST_SEATS))
    if game.measures:
        measures = _nothing
        for place, measure in enumerate(game.measurers.values()):
            measures = _then_measure(measures, measure, place)
        hooks["measures"] = game_kernel(game, measures, _floats(MOST_MEASURES))
    return hooks


def game_kernel(game: Game, function: Any, *others: Argument) -> Kernel:
    """For a function of this game's state and rules, and then `others`."""
    return Kernel(function, [(game.state_shape, False), (game.rules_shape, True), *others], [game.source])


def _idle(function: Any, *others: Argument) -> Kernel:
    return Kernel(function, [(STATE, False), (RULES, False), *others], ())


def _seen_by(strategy: Strategy, game: Game) -> tuple[shapes.Struct, shapes.Struct]:
    return (STATE, RULES) if strategy.mark.generic else (game.state_shape, game.rules_shape)


def search_shape(strategy: Strategy, game: Game) -> shapes.Struct:
    state, rules = _seen_by(strategy, game)
    return layout.shape_of(
        kit.Search,
        rules=shapes.link(rules),
        copies=shapes.series(kit.Array, shapes.link(state), COPIES, False),
        ints=shapes.link(layout.scratch_shape("q")),
        floats=shapes.link(layout.scratch_shape("d")),
    )


def strategy_kernel(strategy: Strategy, game: Game) -> Kernel:
    return _strategy_kernel(strategy, strategy.source, game)


@lru_cache(maxsize=256)
def _strategy_kernel(strategy: Strategy, source: Source, game: Game) -> Kernel:
    state, rules = _seen_by(strategy, game)
    extras = {
        "params": (layout.shape_of(strategy.mark.params), True),
        "search": (search_shape(strategy, game), False),
    }
    arguments = [(state, False), (rules, True), LEGAL, DICE, *(extras[name] for name in strategy.extras)]
    return Kernel(strategy.function, arguments, [source, game.source], move=True)
