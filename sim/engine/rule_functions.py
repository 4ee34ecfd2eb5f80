"""A game's functions and its players' strategies, in the forms that the loop calls by address."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from sim import kit
from sim.compiler.context import Context
from sim.compiler.world import Argument, World
from sim.engine import asking
from sim.engine.bridge import on_demand
from sim.engine.bridge.kernel import Kernel, Unlinked
from sim.engine.experiment import Experiment
from sim.engine.hands import played_table
from sim.engine.match import RULES, STATE, Match
from sim.engine.rules import words_in
from sim.kit import layout, shapes
from sim.kit.codes import code_of
from sim.kit.search import COPIES, SECRETS
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function
from sim.loading.game import MOST_MEASURES, Game
from sim.loading.source import Source
from sim.loading.strategy import Strategy
from sim.system.interning import interned

if TYPE_CHECKING:
    from sim.compiler.machine import Task

Compiling = Callable[[], None]
DICE, LEGAL, WHOLE = (layout.shape_of(kit.Dice), False), (layout.LEGAL, False), (shapes.INT, False)
MATCH = layout.shape_of(Match)
NUMBERED = "move"  # What the name of a move begins with, if it has only a number.
NO_GAME = World(checked=False)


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
    def scores(state: Any, rules: Any, out: Any) -> None:
        for seat in range(state.players):
            out[seat] = score(state, rules, seat)

    return scores


def _then_measure(earlier: Any, measure: Any, place: int) -> Any:
    def measures(state: Any, rules: Any, out: Any) -> None:
        earlier(state, rules, out)
        out[place] = measure(state, rules)

    return measures


def _naming_cards(card_played: Any, table: str) -> Any:
    def name(state: Any, rules: Any, move: int) -> Any:
        card = card_played(state, rules, move)
        return ("play", getattr(rules, table)[card].card()) if card >= 0 else (NUMBERED, move)

    return name


def _labelling(namer: Any) -> Any:
    def label(state: Any, rules: Any, move: int) -> int:
        return code_of(namer(state, rules, move))

    return label


def _lending_dice(function: Any, place: int) -> Any:
    """In plain play, an object that has kept the dice rolls those that are given after the state."""

    def with_dice(state: Any, *more: Any) -> Any:
        return function(state, *more[:place], state._memory.graph.lend(more[place]), *more[place + 1 :])

    return with_dice


def _floats(length: int) -> Argument:
    return shapes.series(kit.Array, shapes.FLOAT, length, False), False


def _search_shape(cls: type, state: shapes.Struct, rules: shapes.Struct) -> shapes.Struct:
    return layout.shape_of(
        cls,
        rules=shapes.link(rules),
        copies=shapes.series(kit.Array, shapes.link(state), COPIES, False),
        ints=shapes.link(layout.scratch_shape("q")),
        floats=shapes.link(layout.scratch_shape("d")),
        secrets=shapes.link(SECRETS),
    )


GENERIC_SEARCH = _search_shape(kit.Search, STATE, RULES)


class RuleFunction:
    """A function of an author's, with the shapes of its arguments. It is translated when it is first needed.

    `translated` stands in for it in compiled play, if that differs.
    """

    def __init__(
        self,
        label: str,
        python: Any,
        arguments: Sequence[Argument],
        world: World = NO_GAME,
        gives_move: bool = False,
        translated: Any = None,
    ) -> None:
        self.label, self.python, self.arguments = label, python, arguments
        self.world, self.gives_move, self.translated = world, gives_move, translated or python
        if world.catalog and DICE in arguments and python is not (world.turns or [None])[0]:
            self.python = _lending_dice(python, list(arguments).index(DICE) - 1)
        self._address = 0

    @cached_property
    def task(self) -> "Task":
        from sim.compiler.machine import Task

        return Task(self.translated, self.arguments, self.world, self.gives_move, self.label)

    @property
    def key(self) -> str | None:
        return self.task.key

    def address(self, compiling: Compiling = lambda: None) -> int:
        """Raises the translator's `Problems`. `sim.engine.compiling` puts them in words."""
        if not self._address:
            from sim.compiler.machine import address_of

            self._address = address_of(self.task, compiling)
        return self._address

    def bound_to(self, context: Context | None) -> Function:
        """What a field holds in order to call it. With no context, it is for plain play."""
        return (
            _function(self, context) if self.gives_move else Function(self.python, *_compiled(self, context))
        )


class StrategyKernel:
    """One of our own strategies for any game, which Numba compiles."""

    def __init__(self, strategy: Strategy, arguments: Sequence[Argument]) -> None:
        self.python, self.arguments = strategy.function, arguments
        self._shapes = [shape for shape, _ in arguments]

    @property
    def key(self) -> str:
        return _kernel_of(self.python).key(*self._shapes)

    def address(self) -> int:
        return _kernel_of(self.python).address(*self._shapes)

    def unlinked(self) -> Unlinked:
        return _kernel_of(self.python).unlinked(*self._shapes)

    def bound_to(self, context: Context | None) -> Function:
        return _function(self, context)


@interned
def _kernel_of(strategy: Any) -> Kernel:
    """A strategy's own file does not import Numba, so that `describe` can list it at once."""
    return Kernel(strategy, f"the strategy {strategy.__name__}")


def _function(strategy: RuleFunction | StrategyKernel, context: Context | None) -> Function:
    """Callers pass every strategy at least six arguments. Machine code, unlike Python, may ignore some."""
    count = len(strategy.arguments)
    return Function(lambda *given: strategy.python(*given[:count]), *_compiled(strategy, context))


def _compiled(function: RuleFunction | StrategyKernel, context: Context | None) -> tuple[int, Context | None]:
    return function.address() if context else 0, context


class RuleFunctions:
    """The functions of one game, given the words in its tables. Changing a number compiles nothing."""

    def __init__(self, game: Game, words: tuple[Any, ...]) -> None:
        self.game = game
        on_demand.make_safe(game.source, game.declared_names)
        if game.start:
            on_demand.make_safe(game.start.source, (game.start.attribute,))
        self._own = [(game.state_shape, False), (game.rules_shape, True)]
        tables = {
            key: name for name, option in game.options.items() if option.row for key in (option.row, name)
        }
        turns = (asking.play_by_asking(game), [*self._own, WHOLE, DICE]) if game.asks else None
        self._world = World(
            game.source.checked,
            game.state_shape,
            game.rules_shape,
            tables,
            dict(words),
            turns,
            catalog=game.catalog,
            helpers=on_demand,
        )
        self._strategies: dict[tuple[Strategy, Source, bool], RuleFunction | StrategyKernel] = {}

    @cached_property
    def world(self) -> World:
        """Which functions store in a game's objects depends on whether its moves have names."""
        return self._world_with(self.naming) if self.game.catalog and self.naming else self._numbered_world

    @cached_property
    def _numbered_world(self) -> World:
        return self._world_with(None)

    def _world_with(self, naming: Any) -> World:
        game, world = self.game, self._world
        if not game.catalog:
            return world
        if game.asks:
            writers = [(*world.turns, world.turns)]
        else:
            play = asking.taking_names(naming, game.part("play")) if naming else game.part("play")
            writers = [(game.setup, [*self._own, DICE], None), (play, [*self._own, WHOLE, DICE], None)]
        writers += [(game.redeal, [*self._own, WHOLE, DICE], None)] if game.redeal else []
        return replace(world, writers=tuple(writers), inferred=[])

    def _of_game(
        self, label: str, function: Any, *others: Argument, gives_move: bool = False
    ) -> RuleFunction:
        """Wrap a function whose arguments are this game's state and rules, and then `others`."""
        world = self.world if label == "play" else replace(self.world, turns=None)
        return RuleFunction(label, function, [*self._own, *others], world, gives_move)

    @cached_property
    def _numbered_moves(self) -> RuleFunction:
        return RuleFunction("moves", self.game.part("moves"), [*self._own, LEGAL], self._numbered_world)

    @cached_property
    def naming(self) -> Any:
        """The converter between moves and their names, or None if moves are plain integers."""
        if self.game.asks:
            return asking.Answers
        from sim.compiler.machine import is_cached

        task = self._numbered_moves.task
        named = not is_cached(task) and task.translate().names_moves
        return asking.named_moves(self.game.part("moves")) if named else None

    @cached_property
    def hooks(self) -> dict[str, RuleFunction]:
        """A function for each of `Hooks` that every game of a run calls."""
        game = self.game
        hooks = self._playing()
        if game.has("score"):
            hooks["leaders"] = self._of_game("leaders", _leaders_by(game.part("score")))
            hooks["scores"] = self._of_game("scores", _scores_by(game.part("score")), _floats(MOST_SEATS))
        if game.measures:
            measures = _nothing
            for place, measure in enumerate(game.measurers.values()):
                measures = _then_measure(measures, measure, place)
            hooks["measures"] = self._of_game("measures", measures, _floats(MOST_MEASURES))
        return hooks

    def _playing(self) -> dict[str, RuleFunction]:
        game = self.game
        if game.asks:
            play = self._of_game("play", self.world.turns[0], WHOLE, DICE)
            return {"play": play, "moves": self._of_game("moves", asking.offer_answers, LEGAL)}
        setup = self._of_game("setup", game.setup, DICE) if game.setup else _idle(_nothing, DICE)
        if not self.naming:
            play = self._of_game("play", game.part("play"), WHOLE, DICE)
            return {"setup": setup, "moves": self._numbered_moves, "play": play}
        play = self._of_game("play", asking.taking_names(self.naming, game.part("play")), WHOLE, DICE)
        return {
            "setup": setup,
            "moves": self._of_game("moves", asking.offer_named(self.naming), LEGAL),
            "play": play,
        }

    @cached_property
    def redeal(self) -> RuleFunction:
        if not self.game.redeal:
            return _idle(_no_redeal, WHOLE, DICE)
        return self._of_game("redeal", self.game.redeal, WHOLE, DICE)

    @cached_property
    def digest(self) -> RuleFunction:
        """`digest(state, rules, seat)` hashes what a seat sees of a state's objects. See `library.heap`."""
        from sim.engine import object_walks

        translated = object_walks.compiled_digest(self.game)
        world = replace(self._world, turns=None)
        return RuleFunction("digest", object_walks.digest, [*self._own, WHOLE], world, True, translated)

    @cached_property
    def object_facts(self) -> RuleFunction:
        """`facts(state, rules, seat, out)` describes what a seat sees of the objects. See `sim.kit.facts`."""
        from sim.engine import object_walks

        plain, translated = object_walks.plain_facts(self.game), object_walks.compiled_facts(self.game)
        arguments = [*self._own, WHOLE, (layout.scratch_shape("q"), False)]
        return RuleFunction("facts", plain, arguments, replace(self.world, turns=None), True, translated)

    @cached_property
    def card_played(self) -> RuleFunction:
        function = self.game.part("card_played")
        function = asking.taking_names(self.naming, function) if self.naming else function
        return RuleFunction("card_played", function, [*self._own, WHOLE], self.world, gives_move=True)

    @cached_property
    def namer(self) -> Any:
        """The function that names an integer move. It is None if moves have names already, or have none."""
        for namer in self.game.namers.values():
            return asking.taking_names(self.naming, namer) if self.naming else namer
        table = None if self.naming else played_table(self.game)
        return _naming_cards(self.game.part("card_played"), table) if table else None

    @cached_property
    def labelling(self) -> list[RuleFunction]:
        """The function that gives a move's label, unless that is the move itself."""
        if not (self.namer or (self.game.asks and self.game.catalog)):
            return []
        label = _labelling(self.namer) if self.namer else asking.label_of_answer
        # It reads the options of the game's questions, so its world must have the turn that asks them.
        return [RuleFunction("label", label, [*self._own, WHOLE], self.world, True)]

    def reader(self, label: str, function: Any, *others: Argument) -> RuleFunction:
        """Wrap a function by which an observer reads the state and the rules."""
        return self._of_game(label, function, *others)

    def hooks_for(self, redealing: bool) -> dict[str, RuleFunction]:
        return {**self.hooks, "redeal": self.redeal} if redealing else self.hooks

    def search_shape(self, strategy: Strategy) -> shapes.Struct:
        if strategy.mark.generic:
            return GENERIC_SEARCH
        cls = self._named_search if self.naming else kit.Search
        return _search_shape(cls, self.game.state_shape, self.game.rules_shape)

    @cached_property
    def _named_search(self) -> type:
        return asking.named_search(self.naming)

    def strategy(self, strategy: Strategy, narrowed: bool = False) -> RuleFunction | StrategyKernel:
        """The strategy as the loop calls it. If it is `narrowed`, a ban may hide some of the legal moves."""
        key = strategy, strategy.source, narrowed and bool(self.naming) and not strategy.mark.generic
        if key not in self._strategies:
            self._strategies[key] = self._strategy(strategy, key[2])
        return self._strategies[key]

    def _strategy(self, strategy: Strategy, narrowed: bool) -> RuleFunction | StrategyKernel:
        extras = {
            "params": (
                layout.shape_of(strategy.mark.workspace or strategy.mark.params),
                not strategy.mark.workspace,
            ),
            "search": (self.search_shape(strategy), False),
        }
        rest = [LEGAL, DICE, *(extras[name] for name in strategy.extras)]
        label, checked = f"strategy {strategy.attribute}", strategy.source.checked
        if strategy.is_kernel:
            return StrategyKernel(strategy, [(STATE, False), (RULES, True), *rest])
        on_demand.make_safe(strategy.source, (strategy.attribute,))
        if strategy.mark.generic:
            arguments, world = [(STATE, False), (RULES, True), *rest], World(checked, helpers=on_demand)
        else:
            arguments, world = [*self._own, *rest], replace(self.world, checked=checked)
        if self.naming and not strategy.mark.generic:
            python, translated = (
                asking.deciding(self.naming, strategy.declared, narrowed, compiled)
                for compiled in (False, True)
            )
        else:
            python, translated = strategy.function, _translatable(strategy)
        return RuleFunction(label, python, arguments, world, True, translated)


def _translatable(strategy: Strategy) -> Any:
    """The translator starts from a Python function, and leaves each call of an `@njit` one to Numba."""
    choose = strategy.declared

    def decide(*arguments: Any) -> Any:
        return choose(*arguments)

    return choose if choose is strategy.function else decide


def _idle(function: Any, *others: Argument) -> RuleFunction:
    return RuleFunction("idle", function, [(STATE, False), (RULES, False), *others])


def functions_of(experiment: Experiment) -> RuleFunctions:
    return _functions(experiment.game, words_in(experiment.game, experiment.tables))


_functions = lru_cache(maxsize=64)(RuleFunctions)
