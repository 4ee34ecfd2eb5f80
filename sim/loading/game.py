"""A game: what its module declares, found by name or by path, and checked for the parts that it must have."""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from sim import kit
from sim.compiler.catalog import Catalog
from sim.errors import BadInput, GameError
from sim.kit import layout, objects, secret_roles, shapes
from sim.kit.annotations import ANY_USAGE, with_usage
from sim.kit.fields import Field
from sim.kit.options import Option
from sim.kit.roles import Roles, state_with
from sim.kit.state import MOST_SEATS, Players
from sim.loading import source as sources
from sim.loading import visibility
from sim.loading.identity import digest
from sim.loading.source import Source
from sim.loading.start import StartFunction, invariant_holds
from sim.text import names
from sim.text.commands import Command

MOST_EVENTS, MOST_MEASURES, MOST_ROLES, MOST_PERSONAL = 32, 16, 16, 8

# The functions that a game may have, with their arguments. It needs `turn`, or else `moves` and `play`.
PARTS = {
    "setup": "state, rules, dice",
    "turn": "state, rules, dice",
    "moves": "state, rules, legal",
    "play": "state, rules, move, dice",
    "score": "state, rules, seat",
    "redeal": "state, rules, seat, dice",
    "card_played": "state, rules, move",
    "prepare": "rules",
    "invariant": "state, rules",
    "show_state": "state, rules, seat",
    "show_move": "state, rules, move",
    "draw_state": "state, rules, canvas",
}
_NOT_IN_PLAY = ("prepare", "invariant", "show_state", "show_move", "draw_state")
_DECLARATIONS = ("State", "Rules", "Events", "PLAYERS", "ROLES", "COOPERATIVE", "FOR_SCORE", "CHECKED")
# Options become columns of a result, and events and measures become metrics, beside these.
_TAKEN_COLUMNS = ("game", "games", "seed", "metric", "value", "low", "high", "before", "after", "mistakes")
_TAKEN_METRICS = ("win", "end", "turns", "choices", "score", "leader_wins")


class Game:
    def __init__(self, source: Source, start: StartFunction | None = None, is_flat: bool = False) -> None:
        self.start = start
        self.is_flat = is_flat  # Whether no field may be an object, as in release 0.2.0.
        self.source, self.module, self.reference = source, source.module, source.reference
        self.files = source.files
        self.name = Path(source.reference).stem if source.files else source.reference
        self.summary = summary_of(self.module)
        self.cooperative = bool(getattr(self.module, "COOPERATIVE", False))
        self.for_score = bool(getattr(self.module, "FOR_SCORE", False))
        self.asks = _asks(self.module)
        try:
            self._read_declarations()
            self._check_parts()
        except (GameError, NameError) as error:
            raise GameError(f"{self.reference}: {str(error).rstrip('.')}.") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return _game, (self.source, self.start, self.is_flat)

    def __repr__(self) -> str:
        return f"Game({self.reference!r})"

    def starting(self, start: StartFunction | None) -> "Game":
        """The same game, with this function after its `setup`."""
        return _game(self.source, start, self.is_flat)

    def flattened(self) -> "Game":
        """The game with its state laid out as in release 0.2.0. It is unchanged if that would refuse it."""
        try:
            return _game(self.source, self.start, True) if self.catalog else self
        except GameError:
            return self

    def has(self, part: str) -> bool:
        return inspect.isfunction(self.part(part))

    def has_leaders(self, players: int) -> bool:
        """Whether it makes sense to ask who is ahead, which takes a score and some rivals."""
        return self.has("score") and players > 1 and not self.cooperative

    def part(self, name: str) -> Any:
        if name in (("moves", "play") if self.asks else ("turn",)):
            return None  # The name is the game's to use as it likes.
        function = getattr(self.module, name, None)
        return getattr(function, "py_func", function)

    @property
    def redeal(self) -> Any:
        """What deals again all that a seat cannot see, the roles first. None if nothing does."""
        own = self.part("redeal") if self.has("redeal") else None
        if not self.secret_roles:
            return own

        def redeal(state: Any, rules: Any, seat: int, dice: Any) -> None:
            secret_roles.redeal(state, seat, dice)
            if own is not None:
                own(state, rules, seat, dice)

        return redeal

    @property
    def setup(self) -> Any:
        """The set-up, after objects are made and seats see their roles. None if there is nothing to do."""
        own, has_secret_roles = self.part("setup") if self.has("setup") else None, self.secret_roles
        if self.start:
            own = _then_start(own, self.start.function, self.start.is_guarded and self.part("invariant"))
        make_objects = objects.starter(self.state_shape) if self.catalog else None
        if not (has_secret_roles or make_objects):
            return own

        def setup(state: Any, rules: Any, dice: Any) -> None:
            if make_objects is not None:
                make_objects(state)
            if has_secret_roles:
                secret_roles.look(state)
            if own is not None:
                own(state, rules, dice)

        return setup

    @property
    def digest(self) -> str:
        """A hash of all that decides play, except `prepare`, whose work is in each experiment's rules."""
        unused = (*_NOT_IN_PLAY, *(("moves", "play") if self.asks else ("turn",)))
        used = (part for part in PARTS if part not in unused)
        own = self.source.digest(*_DECLARATIONS, *used, *self._marked_names)
        return digest(own, self.start.source.digest(self.start.attribute)) if self.start else own

    @property
    def _marked_names(self) -> tuple[str, ...]:
        return *self.measurers, *self.namers, *self.splitters, *self.trackers, *self.scorers

    @property
    def declared_names(self) -> tuple[str, ...]:
        """The members of its module that make up the game. A notebook has much else beside them."""
        return *_DECLARATIONS, *PARTS, *self._marked_names

    @property
    def see(self) -> Command:
        """The command that lists what this game declares."""
        return Command.simulate("describe", self.reference)

    def _class(self, base: type, required: bool = False) -> type:
        declared = getattr(self.module, base.__name__, None if required else base)
        if not isinstance(declared, type) or not issubclass(declared, base):
            raise GameError(
                f"a game needs `class {base.__name__}(kit.{base.__name__}):`. See: simulate new --help"
            )
        return declared

    def _read_declarations(self) -> None:
        state, rules, events = self._class(kit.State, True), self._class(kit.Rules), self._class(kit.Events)
        count = getattr(self.module, "PLAYERS", None)
        count = kit.players(count) if isinstance(count, int) else count
        if not isinstance(count, Players):
            raise GameError("say how many may play, as in `PLAYERS = kit.players(2, 4)`")
        self.fewest, self.most, self.usual = count.fewest, count.most, count.usual

        self._read_roles()
        state = self._with_objects(state)
        own_fields = layout.fields_of(state)
        if isinstance(getattr(self.module, "ROLES", None), Roles):
            state = state_with(state, self.dealt)

        self.options: Mapping[str, Option] = layout.options_of(rules)
        self.personal = [name for name, option in self.options.items() if option.per_player]
        if not all(
            field.of is int and not field.cls and not field.start
            for field in layout.fields_of(events).values()
        ):
            raise GameError('each of Events is declared as `name = kit.event("What it is")`')
        # An event may be called what Python forbids, such as `pass`, by declaring it as `pass_`.
        self.events = {name.rstrip("_"): field.meaning for name, field in layout.fields_of(events).items()}
        self.measurers: dict[str, Callable[..., float]] = marked(self.module, "measure")
        self.measures = {name: summary_of(function) for name, function in self.measurers.items()}
        # A game has at most one.
        self.namers: dict[str, Callable[..., Any]] = marked(self.module, "move_name")
        self.splitters, self.trackers = marked(self.module, "split"), marked(self.module, "track")
        self.seat_splits = [name for name, split in self.splitters.items() if split.__code__.co_argcount == 3]
        self.scorers = marked(self.module, "points")
        self._check_names()

        self.fields: Mapping[str, Field] = layout.fields_of(state)
        # The engine redeals the roles itself.
        self.needs_redeal = any(map(layout.is_secret, own_fields.values()))
        self.needs_redeal |= bool(self.catalog and any(map(objects.sights_of, self.catalog.classes)))
        self.has_secrets = self.needs_redeal or self.secret_roles
        self.state_shape = layout.state_shape(state, self.most, events, self.roles)
        self.rules_shape = layout.shape_of(rules, self.most)
        visibility.refuse_ownerless(self.state_shape, self.catalog.classes if self.catalog else ())

    def _with_objects(self, state: type) -> type:
        """The State, with a box for each field that cannot lie flat. If it has any, there is a `catalog`."""
        self.catalog: Catalog | None = None
        if self.is_flat or not shapes.boxes_in(layout.state_shape(with_usage(state, ANY_USAGE), self.most)):
            return state
        from sim.loading import aliases

        usage = aliases.usage_in(self.source)
        # A flat field that is put into a list is copied there, unless that list is an object.
        unstored = with_usage(state, replace(usage, stored=frozenset()))
        if not shapes.boxes_in(layout.state_shape(unstored, self.most)):
            return state
        self.catalog = Catalog(self.module)
        for cls in filter(objects.is_mutable_dataclass, self.catalog.classes):
            objects.declare(cls, self.catalog.numbers)
        return with_usage(state, usage)

    def _read_roles(self) -> None:
        given = getattr(self.module, "ROLES", ())
        self.dealt = given if isinstance(given, Roles) else Roles((tuple(given),) * (MOST_SEATS + 1))
        self.roles, self.secret_roles = self.dealt.names, bool(self.dealt.looks)
        self.teams = dict(self.dealt.teams)
        for players in (
            range(self.most, self.fewest - 1, -1) if self.roles or isinstance(given, Roles) else ()
        ):
            if len(self.role_cards(players)) < players or not all(isinstance(r, str) for r in self.roles):
                raise GameError(
                    f"ROLES must be words, at least one for each of {players} players. They may repeat"
                )

    def role_cards(self, players: int) -> tuple[str, ...]:
        return self.dealt.decks[players]

    def _check_names(self) -> None:
        for things, most, what in (
            (self.events, MOST_EVENTS, "events"),
            (self.measures, MOST_MEASURES, "measures"),
            (self.trackers, MOST_MEASURES, "tracks"),
            (self.scorers, MOST_MEASURES, "sources of points"),
            (max(self.roles, *self.dealt.decks, key=len), MOST_ROLES, "roles"),
            (self.personal, MOST_PERSONAL, "options for each player"),
        ):
            if len(things) > most:
                raise GameError(f"it has {len(things)} {what}, and the limit is {most}")
        clashes = [name for name in self.options if name in _TAKEN_COLUMNS]
        clashes += [name for name in (*self.events, *self.measures) if name in _TAKEN_METRICS]
        if clashes:
            raise GameError(f"the results use the name {clashes[0]!r} already. Choose another")
        for option in self.options.values():
            if option.event and option.event not in self.events:
                hint = names.suggest(option.event, self.events)
                raise GameError(
                    f"the ruling {option.name} names an event {option.event!r} that is not declared. {hint}"
                )
            if option.per_player and option.domain.kind is bool:
                raise GameError(f"{option.name} is per_player, so it must be a number or a word. Use 0 and 1")

    def _check_parts(self) -> None:
        for name, arguments in PARTS.items():
            if not self.has(name) and name in (("turn",) if self.asks else ("moves", "play")):
                other = (
                    ""
                    if self.asks or self.has("moves") or self.has("play")
                    else f", or `def turn({PARTS['turn']}):`"
                )
                raise GameError(f"a game needs `def {name}({arguments}):`{other}")
            if self.has(name) and self.part(name).__code__.co_argcount != len(arguments.split()):
                raise GameError(
                    f"{name} must be `def {name}({arguments}):`. If it has another job, rename it"
                )
        if self.for_score and not self.has("score"):
            raise GameError(f"a game that is played FOR_SCORE needs `def score({PARTS['score']}):`")
        for functions, what, arguments in (
            (self.measurers, "a measure", "state, rules"),
            (self.namers, "a move_name", "state, rules, move"),
            (self.trackers, "a track", "state, rules, seat"),
            (self.scorers, "a source of points", "state, rules, seat"),
        ):
            for name, function in functions.items():
                if function.__code__.co_argcount != len(arguments.split()):
                    raise GameError(f"{what} must be `def {name}({arguments}):`")
        for name, function in self.splitters.items():
            if function.__code__.co_argcount not in (2, 3):
                raise GameError(f"a split must be `def {name}(state, rules):`, with `seat` after if need be")
        if len(self.namers) > 1:
            raise GameError(f"only one function may be a move_name, not {names.listed(self.namers, 'and')}")


def _then_start(setup: Any, start: Any, invariant: Any) -> Any:
    invariant = invariant or None

    def setup_and_start(state: Any, rules: Any, dice: Any) -> None:
        if setup is not None:
            setup(state, rules, dice)
        start(state, rules, dice)
        if invariant is not None and not invariant_holds(invariant(state, rules)):
            raise ValueError("the position that --start made breaks the game's invariant")

    return setup_and_start


def _asks(module: ModuleType) -> bool:
    """Whether it is played by its `turn`. A game with `moves` and `play` may have a `turn` of its own."""

    def fits(name: str) -> bool:
        function = getattr(getattr(module, name, None), "py_func", getattr(module, name, None))
        return inspect.isfunction(function) and function.__code__.co_argcount == len(PARTS[name].split())

    return hasattr(module, "turn") and not (fits("moves") and (fits("play") or not fits("turn")))


def marked(module: ModuleType, mark: str) -> dict[str, Any]:
    """The functions with this mark. A strategy may be wrapped by `@njit`, and is then given without it."""
    values = {name: unjitted(value) if mark == "strategy" else value for name, value in vars(module).items()}
    return {
        name: value for name, value in values.items() if inspect.isfunction(value) and mark in vars(value)
    }


def unjitted(value: Any) -> Any:
    """The Python function within one of Numba's. Anything else is given back as it is."""
    return getattr(value, "py_func", value) if type(value).__module__.startswith("numba.") else value


def summary_of(documented: object) -> str:
    return " ".join((documented.__doc__ or "").strip().split("\n\n")[0].split())


def game_names() -> list[str]:
    return list(sources.entry_points("games"))


def load_game(game: "str | os.PathLike[str] | ModuleType | Game") -> Game:
    """A game by its installed name, the path of its file, or its module."""
    if isinstance(game, Game):
        return game
    points = sources.entry_points("games")
    if isinstance(game, ModuleType):
        name = next((name for name, point in points.items() if point.module == game.__name__), None)
        return load_game(name) if name else _game(sources.of_module(game))
    if not isinstance(game, str | os.PathLike):
        raise BadInput(f"a game is a name, a path or a module, not {game!r}.")
    text = os.fspath(game)
    if text.lower().endswith(".py"):
        return _game(sources.of_file(text))
    if not names.find(text, points) and os.path.isfile(f"{text}.py"):
        raise BadInput(f"there is no game {text!r}. Did you mean the file {text}.py?")
    name = names.match(text, points, "there is no game", "simulate describe")
    return _game(sources.installed(points[name].module, name))


def _game(source: Source, start: StartFunction | None = None, is_flat: bool = False) -> Game:
    return _loaded_game(source, start, is_flat)


_loaded_game = lru_cache(maxsize=64)(Game)
