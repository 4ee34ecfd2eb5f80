"""An experiment: what decides how each numbered game goes. Planning one compiles nothing."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from sim.engine.player import Player, read_player
from sim.engine.rules import build_rules, card_names, read_settings
from sim.errors import BadInput, BadRules
from sim.kit import views
from sim.loading.game import Game, load_game
from sim.loading.identity import digest
from sim.loading.source import Source
from sim.sheets import Rows
from sim.text.commands import Command
from sim.text.values import Domain, Value, spelt

STREAMS = 1  # Raise it when a seed no longer gives the games that it gave. Saved runs are then not extended.
USUAL_TURNS, MOST_TURNS = 10_000, 1_000_000
MOST_SEATINGS = math.factorial(8)


@dataclass(frozen=True, eq=False)
class Experiment:
    game: Game
    changed: Mapping[str, Value]  # The options that the user set.
    tables: Mapping[str, Rows]
    lineup: tuple[Player, ...]  # There is one player for each seat.
    named: int  # How many strategies were given. The last fills the lineup.
    seed: int
    max_turns: int
    fixed_seats: bool
    same_deals: bool  # Each deal is played in every seating: game i has deal i // K.
    jit: bool

    def __reduce__(self) -> tuple[Any, ...]:
        return Experiment, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def players(self) -> int:
        return len(self.lineup)

    @property
    def everyone(self) -> list[Player]:
        """The players, then their guides, and then the strategies that the learners among those build on."""
        players = [*self.lineup, *(player.guide for player in self.lineup if player.guide)]
        return [*players, *(player.mentor for player in players if player.mentor)]

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys([self.game.source, *(player.strategy.source for player in self.everyone)]))

    @property
    def searches(self) -> bool:
        """Whether any player looks ahead."""
        return any("search" in player.strategy.extras for player in self.lineup)

    @cached_property
    def rules(self) -> dict[str, Value]:
        return {name: option.default for name, option in self.game.options.items()} | dict(self.changed)

    @cached_property
    def rules_record(self) -> Any:
        """The game's Rules, as in the first seating. Copy it before changing it."""
        seated = [dict(self.lineup[player].values) for player in self.orders[0]]
        return build_rules(self.game, self.rules, self.tables, seated)

    def lighten(self) -> None:
        """Drop what is large and can be worked out again, for a study that holds thousands of these."""
        vars(self).pop("rules_record", None)

    @cached_property
    def card_names(self) -> tuple[tuple[str, ...], ...]:
        """For each table, what its cards are called in moves."""
        return tuple(tuple(card_names(self.game.options[name], rows)) for name, rows in self.tables.items())

    @cached_property
    def seatings(self) -> int:
        alike = Counter(self.lineup).values()
        return (
            1 if self.fixed_seats else math.factorial(self.players) // math.prod(map(math.factorial, alike))
        )

    @cached_property
    def orders(self) -> list[tuple[int, ...]]:
        """Each distinct seating, as the player in each seat. Equal players keep their order."""
        if self.seatings == 1:
            return [tuple(range(self.players))]
        from more_itertools import distinct_permutations

        kinds = [self.lineup.index(player) for player in self.lineup]
        orders = []
        for order in distinct_permutations(kinds):
            waiting = {kind: [place for place, each in enumerate(kinds) if each == kind] for kind in kinds}
            orders.append(tuple(waiting[kind].pop(0) for kind in order))
        return sorted(orders)

    @property
    def assumptions(self) -> list[str]:
        """A warning for each table that is a guess, or that may not have been read as it was meant."""
        guesses = [
            option.assumed
            for name, option in self.game.options.items()
            if option.assumed and (self.rules[name] in option.builtin or self.rules[name] == option.default)
        ]
        return [*guesses, *(rows.warning for rows in self.tables.values() if rows.warning)]

    @property
    def accounts(self) -> list[str]:
        """How many cards were read from each of the user's files."""
        return [f"{rows.summary} {rows.count_note}".strip() for rows in self.tables.values() if rows.summary]

    @cached_property
    def key(self) -> str:
        """A hash that is equal for experiments that, given the same code, play the same games."""
        rules: list[Any] = [self.tables.get(name) or self.rules[name] for name in self.game.options]
        lineup = [_identity_of(player) for player in self.lineup]
        if self.game.has("prepare") and not self.game.source.stands_alone:  # It may have read anything.
            rules.append(digest(views.raw(self.rules_record).tobytes()))
        return digest(self.game.name, rules, lineup, self.orders, self.seed, self.max_turns, self.same_deals)

    @cached_property
    def code(self) -> str:
        return digest(STREAMS, self.game.digest, [player.strategy.digest for player in self.everyone])

    def flags(self) -> list[str]:
        """The arguments, after a verb, that give this experiment."""
        words = [self.game.reference, "--players", str(self.players)]
        given = self.lineup[: self.named]
        if self.named > 1 or given[0].settings or given[0] != read_player(self.game, None, self.rules):
            words += [word for player in given for word in ("-s", player.in_full)]
        words += [word for key, value in self.changed.items() for word in ("--set", f"{key}={spelt(value)}")]
        words += ["--fixed-seats"] * self.fixed_seats + ["--same-deals"] * self.same_deals
        words += ["--max-turns", str(self.max_turns)] * (self.max_turns != USUAL_TURNS)
        return [*words, *["--no-jit"] * (not self.jit), "--seed", str(self.seed)]

    def replay_command(self, index: int) -> Command:
        return Command.simulate("replay", *self.flags(), "--index", str(index))


def _identity_of(player: Player) -> tuple[Any, ...]:
    more = [player.learnt.digest] if player.learnt else [_identity_of(player.guide)] if player.guide else []
    return player.strategy.attribute, list(player.strategy.files)[:1], player.values, *more, *player.ban


def plan(
    game: Any,
    *,
    seed: int,
    players: Any = None,
    rules: Mapping[str, Any] | None = None,
    strategies: Sequence[str] | None = None,
    max_turns: Any = USUAL_TURNS,
    fixed_seats: bool = False,
    same_deals: bool = False,
    jit: bool = True,
) -> Experiment:
    game = load_game(game)
    seats = game.usual if players is None else int(Domain(int).read(players, "--players"))
    if not game.fewest <= seats <= game.most:
        span = f"{game.fewest} to {game.most}" if game.fewest < game.most else str(game.most)
        raise BadRules(f"{game.name} is for {span} {'players' if game.most > 1 else 'player'}, not {seats}.")
    changed, tables = read_settings(game, rules or {})
    values = {name: option.default for name, option in game.options.items()} | changed
    texts: list[Any] = [strategies] if isinstance(strategies, str) else [*(strategies or ())] or [None]
    if len(texts) > seats:
        raise BadRules(
            f"{len(texts)} strategies are too many for a table of {seats}. Give one -s for each player."
        )
    given = [read_player(game, text, values) for text in texts]
    lineup = (*given, *[given[-1]] * (seats - len(given)))
    turns = int(Domain(int, 1, MOST_TURNS).read(max_turns, "--max-turns"))
    experiment = Experiment(
        game, changed, tables, lineup, len(given), int(seed), turns, fixed_seats, same_deals, jit
    )
    if experiment.seatings > MOST_SEATINGS:
        raise BadInput(
            f"these players can sit in {experiment.seatings:,} ways, and the limit is {MOST_SEATINGS:,}. "
            "Use fewer kinds of player, or --fixed-seats."
        )
    experiment.rules_record  # noqa: B018  (building it is what lets the game refuse its rules)
    return experiment
