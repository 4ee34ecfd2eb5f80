"""Which piles of a game's state are hands, and of which component table."""

from functools import lru_cache

from sim import kit
from sim.kit import layout
from sim.loading.game import Game
from sim.loading.visibility import EVERYONE, NOBODY, Part, parts_of


def tables_of(game: Game) -> list[str]:
    return [name for name, option in game.options.items() if option.kind == "table"]


def played_table(game: Game) -> str | None:
    """The table whose rows `card_played` gives: the first that is held in hands, or else the first."""
    tables = sorted(tables_of(game), key=lambda table: not hands_of(game, table, game.fewest))
    return tables[0] if tables and game.has("card_played") else None


@lru_cache(maxsize=256)
def hands_of(game: Game, table: str, players: int) -> list[tuple[int, kit.Pile]]:
    return hands_in(game, layout.blank(game.state_shape, players), table, players)


def hands_in(game: Game, state: kit.State, table: str, players: int) -> list[tuple[int, kit.Pile]]:
    """Each seat's piles of `table`: its private ones, or in a game of open hands, all that it has."""

    def holds_cards(part: Part) -> bool:
        return part.is_a(kit.Pile) and getattr(part.shape.item, "table", None) in (
            table,
            game.options[table].row,
        )

    piles = [(part.owner, part) for part in parts_of(game.state_shape, players) if holds_cards(part)]
    owned = [(seat, part) for seat, part in piles if seat is not None]
    private = [(seat, part) for seat, part in owned if part.seen_by not in (EVERYONE, NOBODY)]
    return [(seat, part.value_in(state)) for seat, part in private or owned]
