"""A player is a strategy with its settings, as `-s` gives them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from sim.engine.patterns import read_patterns
from sim.errors import BadInput, GameError
from sim.kit.options import Option
from sim.loading.game import Game
from sim.loading.strategy import Strategy, check_strategy, default_strategy, strategy_in
from sim.text import names
from sim.text.values import Domain, Value, spelt

GUIDE = Option("option", "random", "The strategy that makes the moves of its rollouts", Domain(str))
GUIDED_ROLLOUT = 10  # A guided rollout takes about this many times as long as a random one.
BAN = Option("option", "", "Moves that it may not make, joined by +, with * for any text", Domain(str))


@dataclass(frozen=True)
class Player:
    """Two players are equal if they play alike, whichever of their settings were spelt out."""

    strategy: Strategy
    values: tuple[tuple[str, Value], ...]  # Every parameter, `mistakes`, and every option that is per player.
    settings: Mapping[str, Value] = field(compare=False)  # The settings that the user gave.
    guide: "Player | None" = None
    # The settings that a study has added.
    unsaid: Mapping[str, Value] = field(default_factory=dict, compare=False)
    # For a learner, `sim.learning` puts the trained player here.
    learnt: Any = field(default=None, compare=False)
    mentor: "Player | None" = field(default=None, compare=False)  # The strategy that a learner builds on.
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


def read_player(game: Game, text: str | None, rules: Mapping[str, Value]) -> Player:
    """`NAME[:k=v,…]` or `FILE.py:NAME[:k=v,…]`, or with None the game's default."""
    text = default_strategy(game) if text is None else text
    if not isinstance(text, str):
        raise BadInput(
            f"a strategy is given as text, such as 'random' or 'my_bots.py:careful', not {text!r}."
        )
    strategy, pairs = strategy_in(game, text.strip())
    check_strategy(strategy, game)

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
