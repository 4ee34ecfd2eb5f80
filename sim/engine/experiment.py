"""An experiment: what decides how each numbered game goes. Planning one compiles nothing."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from sim.engine.player import Player, read_player
from sim.engine.rules import build_rules, card_names, read_settings, words_in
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
FLAT_STATE = (
    "A player that release 0.2.0 saved sits at this table, so the game is played as it was then: a record "
    "or a list is copied when it is put into another. If the rules keep one in a variable while its list "
    "changes, the figures may be wrong. Train the player again with simulate learn."
)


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
    opening: "Opening | None" = None  # The position that every game begins from, in place of a set-up.
    # Whether its tallies have the game's tracks and sources of points. That changes no game.
    is_tracked: bool = False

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
        own = [self.game.source, *([self.game.start.source] if self.game.start else [])]
        return list(dict.fromkeys([*own, *(player.strategy.source for player in self.everyone)]))

    @property
    def searches(self) -> bool:
        """Whether any player looks ahead."""
        return any("search" in player.strategy.extras for player in self.lineup)

    @property
    def redeals(self) -> bool:
        return self.searches or self.opening is not None

    def at_random(self, seating: int) -> "Experiment":
        """One seating, with `random` in every seat. Each keeps the options that belong to its player."""
        stand_in, personal = read_player(self.game, "random", self.rules), self.game.personal
        lineup = []
        for place in self.orders[seating]:
            own = {name: value for name, value in self.lineup[place].values if name in personal}
            lineup.append(replace(stand_in, values=tuple((dict(stand_in.values) | own).items())))
        return replace(self, lineup=tuple(lineup), named=1, fixed_seats=True, same_deals=False)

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
        """A warning for each table that is a guess or may have been misread, and for a flat state."""
        guesses = [
            option.assumed
            for name, option in self.game.options.items()
            if option.assumed and (self.rules[name] in option.builtin or self.rules[name] == option.default)
        ]
        doubts = [rows.warning for rows in self.tables.values() if rows.warning]
        return [*guesses, *doubts, *[FLAT_STATE] * self.game.is_flat]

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
        if self.game.start:
            rules.append(self.game.start.attribute)
        if self.opening:
            rules.append((self.opening.origin.key, self.opening.index, self.opening.moves))
        return digest(self.game.name, rules, lineup, self.orders, self.seed, self.max_turns, self.same_deals)

    @cached_property
    def code(self) -> str:
        return digest(STREAMS, self.game.digest, [player.strategy.digest for player in self.everyone])

    def flags(self) -> list[str]:
        """The arguments, after a verb, that give this experiment."""
        start = ["--start", self.start_flag] if self.start_flag else []
        *table, seed_flag, seed = self.table_flags()
        return [self.game.reference, *table, *start, *["--no-jit"] * (not self.jit), seed_flag, seed]

    @property
    def start_flag(self) -> str:
        """What --start is, beside this experiment's other flags. It is empty if games begin as usual."""
        if not self.opening:
            return self.game.start.name if self.game.start else ""
        is_own = self.table_flags() == self.opening.origin.table_flags()
        return self.opening.in_brief if is_own else self.opening.in_full

    def table_flags(self) -> list[str]:
        """The flags for the players, the rules and, last, the seed."""
        words = ["--players", str(self.players)]
        given = self.lineup[: self.named]
        if self.named > 1 or given[0].settings or given[0] != read_player(self.game, None, self.rules):
            words += [word for player in given for word in ("-s", player.in_full)]
        words += [word for key, value in self.changed.items() for word in ("--set", f"{key}={spelt(value)}")]
        words += ["--fixed-seats"] * self.fixed_seats + ["--same-deals"] * self.same_deals
        words += ["--max-turns", str(self.max_turns)] * (self.max_turns != USUAL_TURNS)
        return [*words, "--seed", str(self.seed)]

    def replay_command(self, index: int) -> Command:
        return Command.simulate("replay", *self.flags(), "--index", str(index))


@dataclass(frozen=True)
class Opening:
    """The position before a turn of one game. It is kept as the moves that led there, which can travel."""

    origin: Experiment
    index: int
    turn: int  # From 1.
    moves: tuple[int, ...]  # In a game that asks, a 0 also begins each turn.

    @property
    def in_brief(self) -> str:
        return f"{self.index}@{self.turn}"

    @property
    def in_full(self) -> str:
        """`3@10,players=2,s=hold,seed=7`, which names the position whatever the other flags are."""
        text, words = self.in_brief, iter(self.origin.table_flags())
        for flag in words:
            text += f",{flag.lstrip('-')}"
            if flag not in ("--fixed-seats", "--same-deals"):
                text += "=" + next(words).replace("%", "%25").replace(",", "%2C")
        return text

    def has_cards_of(self, experiment: Experiment) -> bool:
        """Whether each card's number stands for the same card there, though its cells may have been set."""
        game, tables = self.origin.game, self.origin.tables
        return words_in(game, tables) == words_in(game, experiment.tables) and all(
            len(rows) == len(experiment.tables[name]) and self.origin.rules[name] == experiment.rules[name]
            for name, rows in tables.items()
        )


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
    # A player of format 1 reads the state's bytes as release 0.2.0 laid them out.
    if any(player.strategy.is_of_format_1 for player in (*given, *(own.guide for own in given if own.guide))):
        game = game.flattened()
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
