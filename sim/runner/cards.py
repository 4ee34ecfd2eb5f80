"""Following the cards of one component table through an experiment's games: a job of its own."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from sim import kit
from sim.engine import card_sums, kernels
from sim.engine.block import Stop, Stopped, explain_failure
from sim.engine.card_sums import BY_CARD, BY_HAND, MOST_HANDS, USES
from sim.engine.experiment import Experiment
from sim.engine.game import Game
from sim.engine.kernels import Kernel
from sim.engine.match import compile_players_and_game, new_match
from sim.engine.playthrough import Playthrough
from sim.errors import BadInput
from sim.kit import layout, views
from sim.kit.fields import Field
from sim.kit.primitives import capacity
from sim.runner.job import Job, Keep, digest
from sim.tally import ENDINGS, GROUPS

MOST_CELLS = 24_000  # Rows × seats × roles. Each takes 3 kB in every block.

_FOLLOW = Kernel(
    card_sums.follow_games,
    [(kernels.MATCH, False), (card_sums.CARDS, False), kernels.WHOLE, kernels.WHOLE],
    (),
)


@dataclass(frozen=True, eq=False)
class Followed:
    """Whole-number sums, by group of games. `sim.engine.card_sums` says what each is.

    A *place* is a seat with a role: hands in one place are alike but for the luck of the deal.
    """

    endings: np.ndarray  # By group and ending.
    uses: np.ndarray  # By group and row, then USES.
    by_hand: np.ndarray  # By group and place, then BY_HAND.
    by_card: np.ndarray  # By group, place and row, then BY_CARD.
    examples: Mapping[str, int]  # The lowest index with each ending.

    @property
    def games(self) -> int:
        return int(self.endings.sum())

    @property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.endings, self.uses, self.by_hand, self.by_card

    def __add__(self, other: "Followed") -> "Followed":
        both = sorted([*self.examples.items(), *other.examples.items()], reverse=True)
        endings, uses, by_hand, by_card = map(np.add, self._arrays, other._arrays)
        return Followed(endings, uses, by_hand, by_card, dict(both))

    def to_json(self) -> dict[str, Any]:
        sums = [array.ravel().tolist() for array in self._arrays]
        return {"sums": sums, "examples": dict(sorted(self.examples.items()))}


@dataclass(frozen=True)
class CardJob:
    """It plays the very games that a run of the experiment plays."""

    experiment: Experiment
    table: str

    def __post_init__(self) -> None:
        _, places, rows, _ = self._shapes[-1]
        if places * rows > MOST_CELLS:
            raise BadInput(
                f"{self.table} has {rows:,} rows, and at most {MOST_CELLS // places:,} can be followed with "
                "so many seats and roles. Join equal rows with `count`, or seat fewer players."
            )
        if len(hands_of(self.experiment.game, self.table, self.experiment.players)) > MOST_HANDS:
            raise BadInput(f"more than {MOST_HANDS} hands hold {self.table}, which is the most to follow.")

    @property
    def experiments(self) -> tuple[Experiment, ...]:
        return (self.experiment,)

    @property
    def key(self) -> str:
        return digest(("cards", self.table, self.experiment.key))

    @property
    def stride(self) -> int:
        return self.experiment.seatings

    @property
    def sees_plays(self) -> bool:
        return self.table == played_table(self.experiment.game)

    @property
    def _shapes(self) -> list[tuple[int, ...]]:
        rows = len(self.experiment.tables[self.table])
        places = self.experiment.players * max(1, len(self.experiment.game.roles))
        tails = (len(ENDINGS),), (rows, len(USES)), (places, len(BY_HAND)), (places, rows, len(BY_CARD))
        return [(GROUPS, *tail) for tail in tails]

    def prepare(self, compiling: Callable[[], None]) -> None:
        if self.experiment.jit:
            compile_players_and_game(self.experiment, compiling)
            _FOLLOW.address(compiling)
            if self.sees_plays:
                _card_played(self.experiment.game).address(compiling)

    def play(self, lo: int, hi: int, stop: Stop | None = None, keep: Keep | None = None) -> Followed:
        if keep:
            Job(self.experiments).play(lo, hi, stop, keep)
        match = new_match(self.experiment)
        cards = self._new_cards(match.state, stop or Stop())
        try:
            played = _FOLLOW.run(self.experiment.jit, match, cards, lo, hi)
        except Exception as error:
            self._explain(match.index, error)
        if played < hi - lo:
            raise Stopped
        sums = [layout.as_array(each) for each in (cards.endings, cards.uses, cards.by_hand, cards.by_card)]
        examples = {name: index for name, index in zip(ENDINGS, cards.examples, strict=True) if index >= 0}
        return self.from_json({"sums": sums, "examples": examples})

    def from_json(self, data: Mapping[str, Any]) -> Followed:
        endings, uses, by_hand, by_card = (
            np.asarray(sums, np.int64).reshape(shape)
            for sums, shape in zip(data["sums"], self._shapes, strict=True)
        )
        return Followed(endings, uses, by_hand, by_card, dict(data["examples"]))

    def _new_cards(self, state: kit.State, stop: Stop) -> card_sums.Cards:
        game, cards = self.experiment.game, views.new(card_sums.CARDS)
        cards.stop, cards.stride, cards.cooperative = stop.flag, self.stride, game.cooperative
        cards.rows, cards.roles = len(self.experiment.tables[self.table]), max(1, len(game.roles))
        cards.endings, cards.uses, cards.by_hand, cards.by_card = (
            layout.scratch("q", int(np.prod(shape))) for shape in self._shapes
        )
        cards.examples.fill(-1)
        if self.sees_plays:
            cards.sees_plays, cards.card_played = True, _card_played(game).function(self.experiment.jit)
        hands = _hands(state, self.table)
        for number, (seat, pile) in enumerate(hands):
            cards.hands[number] = pile
            cards.owners.add(seat)
        cards.copies = layout.scratch("q", cards.rows)
        cards.held = layout.scratch("q", sum(capacity(pile) for _, pile in hands))
        cards.dealt = layout.scratch("q", len(cards.held))
        return cards

    def _explain(self, index: int, error: Exception) -> NoReturn:
        """A run never calls `card_played`, so look for a fault there before looking as a run would."""
        again, rows = Playthrough(self.experiment, index), len(self.experiment.tables[self.table])
        while self.sees_plays and not again.ending:
            again.legal()
            move = again.choose()
            row = again.ask("card_played", move)
            if not isinstance(row, int | np.integer) or row >= rows:
                raise again.failure(
                    f"card_played gave {row!r} for the move {move}. It must give a row of {self.table}, "
                    f"from 0 to {rows - 1}, or -1 if the move plays no card."
                ) from error
            again.make(move)
        explain_failure(self.experiment, index, error)


@lru_cache(maxsize=64)
def _card_played(game: Game) -> Kernel:
    kernel = kernels.game_kernel(game, game.part("card_played"), kernels.WHOLE)
    kernel.gives_move = True  # A row is a whole number, as a move is.
    return kernel


def tables_of(game: Game) -> list[str]:
    return [name for name, option in game.options.items() if option.kind == "table"]


def played_table(game: Game) -> str | None:
    """The table whose rows `card_played` gives: the first that is held in hands, or else the first."""
    tables = sorted(tables_of(game), key=lambda table: not hands_of(game, table, game.fewest))
    return tables[0] if tables and game.has("card_played") else None


@lru_cache(maxsize=256)
def hands_of(game: Game, table: str, players: int) -> list[tuple[int, kit.Pile]]:
    return _hands(layout.blank(game.state_shape, players), table)


def _hands(state: kit.State, table: str) -> list[tuple[int, kit.Pile]]:
    """Each seat's piles of `table`: its private ones, or in a game of open hands, all that it has."""
    piles = list(_piles(state, Field(), table, None, False))
    any_private = any(private for _, _, private in piles)
    return [(seat, pile) for seat, pile, private in piles if private or not any_private]


def _piles(
    value: Any, field: Field, table: str, seat: int | None, private: bool
) -> Iterator[tuple[int, kit.Pile, bool]]:
    if isinstance(value, kit.Pile):
        if field.table == table and seat is not None:
            yield seat, value, private and field.seen_by != "nobody"
    elif isinstance(value, kit.Record):
        for name, member in layout.fields_of(value._shape.cls).items():
            yield from _piles(getattr(value, name), member, table, seat, private)
    elif isinstance(value, kit.Array) and len(value) and isinstance(value[0], views.View):
        inner = field.of if isinstance(field.of, Field) else Field()
        for place, item in enumerate(value):
            owner = place if isinstance(value, kit.PerSeat) and seat is None else seat
            yield from _piles(item, inner, table, owner, private or field.seen_by == "owner")
