"""Strategies, found by name or by file, and the players who use them."""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from sim import kit, names
from sim.engine import source as sources
from sim.engine.game import PARTS, Game, marked, summary_of
from sim.engine.patterns import read_patterns
from sim.engine.source import Source
from sim.errors import BadInput, GameError
from sim.kit import layout
from sim.kit.marks import StrategyMark
from sim.kit.options import Option
from sim.values import Domain, Value, spelt

MISTAKES: Option = kit.option(0.0, "The chance of moving at random instead", low=0, high=1)
GUIDE = Option("option", "random", "The strategy that makes the moves of its rollouts", Domain(str))
GUIDED_ROLLOUT = 10  # It takes about so many times as long as a random one.
LEARNER, OTHER_LEARNER = "learned", "self_taught"
BAN = Option("option", "", "Moves that it may not make, joined by +, with * for any text", Domain(str))
_WHAT_TO_ADD = {
    "score": "It returns a number that is higher for a seat that is doing better.",
    "redeal": "It shuffles all that `seat` cannot see, so that a search cannot cheat.",
}


@dataclass(frozen=True)
class Strategy:
    name: str  # As it is typed after -s.
    source: Source = field(compare=False)
    attribute: str = field(compare=False)
    file: str = ""  # That of a saved player.

    @property
    def function(self) -> Any:
        function = getattr(self.source.module, self.attribute)
        return getattr(function, "py_func", function)

    @property
    def mark(self) -> StrategyMark:
        return getattr(self.function, "strategy", _UNMARKED)

    @property
    def summary(self) -> str:
        return summary_of(self.function)

    @property
    def params(self) -> Mapping[str, Option]:
        return {} if self.file else layout.options_of(self.mark.params)

    @property
    def learns(self) -> bool:
        return self.mark.mind is not None

    @property
    def needs(self) -> tuple[str, ...]:
        return self.mark.needs

    @property
    def files(self) -> Mapping[str, str]:
        return self.source.files

    @property
    def digest(self) -> str:
        return self.source.digest(self.attribute)

    @property
    def extras(self) -> tuple[str, ...]:
        """What it takes after the dice: `params`, `search`, both or neither."""
        code = self.function.__code__
        taken = code.co_varnames[4 : code.co_argcount]
        return ("search",) if taken == ("search",) else ("params", "search")[: len(taken)]

    def settings_in(self, game: Game) -> dict[str, Option]:
        """All that `-s` can set for it: its parameters, `mistakes`, and the options for each player."""
        return {**self.params, "mistakes": MISTAKES, **{name: game.options[name] for name in game.personal}}

    def takes_a_guide(self, game: Game) -> bool:
        return "search" in self.extras and not self.learns and "guide" not in self.settings_in(game)

    @staticmethod
    def ban_setting(taken: Iterable[str]) -> str:
        """What `-s` calls a ban. The usual word is the strategy's own, or the game's, if either has it."""
        return "ban_moves" if "ban" in taken else "ban"

    def lacks(self, game: Game) -> list[str]:
        """The functions that `game` would need for this strategy to play it."""
        searches = "search" in self.extras and not self.learns  # A learner makes do without.
        needs = [*self.needs, *(["redeal"] if searches and game.needs_redeal else [])]
        return [part for part in needs if not game.has(part)]


_UNMARKED = StrategyMark()


@dataclass(frozen=True)
class Player:
    """Two players are equal if they play alike, whichever of their settings were spelt out."""

    strategy: Strategy
    values: tuple[tuple[str, Value], ...]  # Every parameter, `mistakes`, and every option that is per player.
    settings: Mapping[str, Value] = field(compare=False)  # Those that were given.
    guide: "Player | None" = None
    unsaid: Mapping[str, Value] = field(default_factory=dict, compare=False)  # Those that a study has added.
    learnt: Any = field(default=None, compare=False)  # `sim.learning` fills it in, for one that learns.
    ban: tuple[str, ...] = ()  # Patterns for the moves that it may not make. An empty one fits none.

    def __str__(self) -> str:
        return self._text(self.settings)

    @property
    def in_full(self) -> str:
        """The `-s` text that gives this very player outside its study."""
        return self._text({**self.settings, **self.unsaid})

    def changed(self, key: str, value: Value) -> str:
        """The `-s` text for this player with one more setting."""
        return self._text({**self.settings, names.find(key, dict(self.values)) or key: value})

    def banned(self, patterns: Iterable[str]) -> "Player":
        """This player, with these patterns in place of its ban."""
        ban, key = tuple(sorted(set(patterns))), self.strategy.ban_setting(dict(self.values))
        settings = {**self.settings, key: "+".join(filter(None, ban))}
        if not settings[key]:
            del settings[key]
        return replace(self, ban=ban, settings=settings)

    def _text(self, settings: Mapping[str, Value]) -> str:
        pairs = ",".join(f"{key}={spelt(value)}" for key, value in settings.items())
        return f"{self.strategy.name}:{pairs}" if pairs else self.strategy.name

    @cached_property
    def params(self) -> SimpleNamespace:
        return SimpleNamespace(**dict(self.values))

    @property
    def is_random(self) -> bool:
        return self.strategy.name == "random" and self.strategy.mark.generic

    @property
    def budget(self) -> int:
        """How many games it plays out for each move, counted as if they were random."""
        guiding = GUIDED_ROLLOUT * max(1, self.guide.budget) if self.guide else 1
        return self.strategy.mark.budget(self.params) * guiding


def strategies_of(game: Game) -> dict[str, Strategy]:
    """The game's own strategies, its default first, and then the generic ones."""
    return {name: _named(game, name) for name in _offered(game)}


def learner_of(game: Game) -> str:
    """What `-s` calls the player that teaches itself. A game may have a `learned` of its own."""
    return LEARNER if _named(game, LEARNER).learns else OTHER_LEARNER


def _offered(game: Game) -> dict[str, str | None]:
    """Each strategy's name, with its entry point unless it is in the game's own file."""
    points = sources.entry_points("strategies")
    offered: dict[str, str | None] = dict.fromkeys(marked(game.module, "strategy"))
    for prefix in ("" if game.files else game.name, ""):
        for point in sorted(points, key=lambda point: point != "random"):
            if point.rpartition(".")[0] == prefix:
                offered.setdefault(point.rpartition(".")[2], point)
    if offered.get(LEARNER, LEARNER) != LEARNER:
        offered.setdefault(OTHER_LEARNER, LEARNER)
    default = getattr(game.module, "STRATEGY", next(iter(offered)))
    if default not in offered:
        raise GameError(
            f"{game.reference}: STRATEGY {default!r} is unknown. {names.suggest(str(default), offered)}"
        )
    return {default: offered[default], **offered}


def _named(game: Game, name: str) -> Strategy:
    offered = _offered(game)
    name = names.match(name, offered, f"{game.name} has no strategy", game.see)
    if (point := offered[name]) is None:
        return Strategy(name, game.source, name)
    entry = sources.entry_points("strategies")[point]
    return Strategy(name, sources.installed(entry.module, f"the strategy {name}"), entry.attr)


def _in_file(path: str, name: str) -> Strategy:
    source = sources.of_file(path)
    functions = [
        key for key, each in vars(source.module).items() if inspect.isfunction(getattr(each, "py_func", each))
    ]
    if not name:
        raise BadInput(
            f"name a function of {path}, as in {path}:{functions[-1] if functions else 'careful'}."
        )
    name = names.match(name, functions, f"{path} has no function")
    return Strategy(f"{path}:{name}", source, name)


def read_player(game: Game, text: str | None, rules: Mapping[str, Value]) -> Player:
    """`NAME[:k=v,…]` or `FILE.py:NAME[:k=v,…]`, or with None the game's default."""
    text = next(iter(_offered(game))) if text is None else text
    if not isinstance(text, str):
        raise BadInput(
            f"a strategy is given as text, such as 'random' or 'my_bots.py:careful', not {text!r}."
        )
    strategy, pairs = _strategy_in(game, text.strip())
    _check(strategy, game)

    if clash := strategy.params.keys() & {"mistakes", *game.personal}:
        raise GameError(
            f"{strategy.name} cannot have a parameter {clash.pop()!r}: every player has that setting."
        )
    own = strategy.settings_in(game)
    options = {**own, "guide": GUIDE} if strategy.takes_a_guide(game) else own
    ban = strategy.ban_setting(own)
    options = {**options, ban: BAN}
    settings: dict[str, Value] = {}
    for pair in filter(str.strip, pairs.split(",")):
        key, equals, value = pair.partition("=")
        if not equals:
            example = next(f"{name}={spelt(option.default)}" for name, option in options.items())
            raise BadInput(f"{text}: write each setting as name=value, as in {strategy.name}:{example}.")
        key = names.match(key.strip(), options, f"{strategy.name} has no parameter", game.see)
        if key in settings:
            raise BadInput(f"{text}: {key} is given twice.")
        settings[key] = options[key].domain.read(value, f"{strategy.name}'s {key}")
    defaults = {key: rules[key] if key in game.personal else option.default for key, option in own.items()}
    values = {key: settings.get(key, default) for key, default in defaults.items()}
    guide = None
    if "guide" in settings.keys() - own.keys():
        guide = read_player(game, inner_text(str(settings["guide"])), rules)
        if guide.guide:
            raise BadInput(f"{text}: a guide cannot have a guide of its own.")
        if guide.ban:
            raise BadInput(f"{text}: a guide cannot have a ban. Give it to the player itself.")
    patterns = read_patterns(str(settings.get(ban, "")))
    if ban in settings and not patterns:
        raise BadInput(f"{text}: name a move to ban, as `simulate moves` lists them.")
    return Player(strategy, tuple(values.items()), settings, guide).banned(patterns)


def inner_text(text: str) -> str:
    """The `-s` text of a player that is another's setting. There, semicolons part its own settings."""
    return text.replace(";", ",")


def _strategy_in(game: Game, text: str) -> tuple[Strategy, str]:
    """The strategy that `-s` text begins with, and the settings that follow it."""
    name, _, pairs = text.partition(":")
    found = re.fullmatch(r"(.+?\.(py|player))(?::(.*))?", text, re.IGNORECASE | re.DOTALL)
    if not found or ("=" in pairs and names.find(name, _offered(game))):  # A setting may name a file.
        return _named(game, name), pairs
    if found[2].lower() == "player":
        entry = sources.entry_points("strategies")[LEARNER]
        saved = Strategy(found[1], sources.installed(entry.module, LEARNER), entry.attr, found[1])
        return saved, found[3] or ""
    name, _, pairs = (found[3] or "").partition(":")
    return _in_file(found[1], name.strip()), pairs


def _check(strategy: Strategy, game: Game) -> None:
    if not 4 <= strategy.function.__code__.co_argcount <= 6:
        form = f"def {strategy.attribute}(state, rules, legal, dice):"
        raise GameError(
            f"the strategy {strategy.name} must be `{form}`, with `params` and `search` after if need be."
        )
    for part in strategy.lacks(game):
        advice = f"Add `def {part}({PARTS[part]}):` to the game. {_WHAT_TO_ADD.get(part, '')}"
        raise BadInput(f"{strategy.name} needs a {part} function, and {game.name} has none. {advice}".strip())
