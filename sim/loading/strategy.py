"""Strategies, found by name or by file."""

import inspect
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sim import kit
from sim.errors import BadInput, GameError
from sim.kit import layout
from sim.kit.marks import StrategyMark
from sim.kit.options import Option
from sim.loading import source as sources
from sim.loading.game import PARTS, Game, marked, summary_of, unjitted
from sim.loading.identity import LEARNER_DIGEST
from sim.loading.source import Source
from sim.system import shipped
from sim.text import names

MISTAKES: Option = kit.option(0.0, "The chance of moving at random instead", low=0, high=1)
LEARNER, OTHER_LEARNER = "learned", "self_taught"
SOLVER, OTHER_SOLVER = "perfect", "best_play"
_KERNEL_HOMES = (f"{shipped.PREFIX}strategies.", "sim.")
_WHAT_TO_ADD = {
    "score": "It returns a number that is higher for a seat that is doing better.",
    "redeal": "It shuffles all that `seat` cannot see, so that a search cannot cheat.",
}


@dataclass(frozen=True)
class Strategy:
    name: str  # This is the name as it is typed after -s.
    source: Source = field(compare=False)
    attribute: str = field(compare=False)
    file: str = ""  # For a saved player, this is the path of its file.

    @property
    def function(self) -> Any:
        return unjitted(self.declared)

    @property
    def declared(self) -> Any:
        """The function as its file has it, which may be an `@njit` one."""
        return getattr(self.source.module, self.attribute)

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
        return self.mark.workspace is not None and not self.solves

    @property
    def solves(self) -> bool:
        return bool(self.mark.solver)

    @property
    def is_kernel(self) -> bool:
        """Whether it is one of our own strategies for any game. Numba compiles those, as it does the loop."""
        return self.mark.generic and self.function.__module__.startswith(_KERNEL_HOMES)

    @property
    def needs(self) -> tuple[str, ...]:
        return self.mark.needs

    @property
    def is_of_format_1(self) -> bool:
        """Whether it is a player that release 0.2.0 saved. A file that cannot be read is reported later."""
        with suppress(OSError), Path(self.file).expanduser().open("rb") as file:
            return file.readline(64).split() == [b"playtester", b"player", b"1"]
        return False

    @property
    def files(self) -> Mapping[str, str]:
        return self.source.files

    @property
    def digest(self) -> str:
        return LEARNER_DIGEST if self.learns else self.source.digest(self.attribute)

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


def strategies_of(game: Game) -> dict[str, Strategy]:
    """The game's own strategies, its default first, and then the generic ones."""
    return {name: _named(game, name) for name in _offered(game)}


def learner_of(game: Game) -> str:
    """What `-s` calls the player that teaches itself. A game may have a `learned` of its own."""
    return LEARNER if _named(game, LEARNER).learns else OTHER_LEARNER


def solver_of(game: Game) -> str:
    """What `-s` calls best play. A game may have a `perfect` of its own."""
    return SOLVER if _named(game, SOLVER).solves else OTHER_SOLVER


def default_strategy(game: Game) -> str:
    return next(iter(_offered(game)))


def _offered(game: Game) -> dict[str, str | None]:
    """Each strategy's name, with its entry point unless it is in the game's own file."""
    points = sources.entry_points("strategies")
    offered: dict[str, str | None] = dict.fromkeys(marked(game.module, "strategy"))
    for prefix in ("" if game.files else game.name, ""):
        for point in sorted(points, key=lambda point: point != "random"):
            if point.rpartition(".")[0] == prefix:
                offered.setdefault(point.rpartition(".")[2], point)
    for ours, other_name in ((LEARNER, OTHER_LEARNER), (SOLVER, OTHER_SOLVER)):
        if offered.get(ours, ours) != ours:
            offered.setdefault(other_name, ours)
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
        key
        for key, member in vars(source.module).items()
        if inspect.isfunction(getattr(member, "py_func", member))
    ]
    if not name:
        raise BadInput(
            f"name a function of {path}, as in {path}:{functions[-1] if functions else 'careful'}."
        )
    name = names.match(name, functions, f"{path} has no function")
    return Strategy(f"{path}:{name}", source, name)


def strategy_in(game: Game, text: str) -> tuple[Strategy, str]:
    """The strategy that `-s` text begins with, and the settings that follow it."""
    name, _, pairs = text.partition(":")
    match = re.fullmatch(r"(.+?\.(py|player))(?::(.*))?", text, re.IGNORECASE | re.DOTALL)
    if not match or ("=" in pairs and names.find(name, _offered(game))):  # A setting may name a file.
        return _named(game, name), pairs
    if match[2].lower() == "player":
        entry = sources.entry_points("strategies")[LEARNER]
        saved = Strategy(match[1], sources.installed(entry.module, LEARNER), entry.attr, match[1])
        return saved, match[3] or ""
    name, _, pairs = (match[3] or "").partition(":")
    return _in_file(match[1], name.strip()), pairs


def check_strategy(strategy: Strategy, game: Game) -> None:
    if not 4 <= strategy.function.__code__.co_argcount <= 6:
        form = f"def {strategy.attribute}(state, rules, legal, dice):"
        raise GameError(
            f"the strategy {strategy.name} must be `{form}`, with `params` and `search` after if need be."
        )
    for part in strategy.lacks(game):
        advice = f"Add `def {part}({PARTS[part]}):` to the game. {_WHAT_TO_ADD.get(part, '')}"
        raise BadInput(f"{strategy.name} needs a {part} function, and {game.name} has none. {advice}".strip())
