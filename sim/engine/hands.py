"""Which piles of a game's state are hands, and of which component table."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sim import kit
from sim.engine.game import Game
from sim.kit import layout, views
from sim.kit.fields import Field


def tables_of(game: Game) -> list[str]:
    return [name for name, option in game.options.items() if option.kind == "table"]


def played_table(game: Game) -> str | None:
    """The table whose rows `card_played` gives: the first that is held in hands, or else the first."""
    tables = sorted(tables_of(game), key=lambda table: not hands_of(game, table, game.fewest))
    return tables[0] if tables and game.has("card_played") else None


@lru_cache(maxsize=256)
def hands_of(game: Game, table: str, players: int) -> list[tuple[int, kit.Pile]]:
    return hands_in(layout.blank(game.state_shape, players), table)


def hands_in(state: kit.State, table: str) -> list[tuple[int, kit.Pile]]:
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
