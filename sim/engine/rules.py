"""From what the user set, to every option's value and table's rows, to the record that play reads."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from sim import names
from sim.engine.failure import user_error
from sim.engine.game import Game
from sim.errors import BadInput, BadRules, GameError
from sim.kit import layout, views
from sim.kit.options import Option
from sim.kit.primitives import resize
from sim.kit.scalars import Cards, cards_of
from sim.sheets import Column, read_table
from sim.values import JOINER, Value, spelt

Rows = list[dict[str, Value]]


def read_settings(game: Game, given: Mapping[str, Any]) -> tuple[dict[str, Value], dict[str, Rows]]:
    """The settings under their declared names and types, and each table with its changed cells."""
    changed: dict[str, Value] = {}
    cells = []
    for key, value in given.items():
        name, dot, cell = str(key).partition(".")
        if names.fold(name) == "players" and not dot:
            raise BadInput(f"the number of players is not an option. Use --players {value}.")
        option = game.options[names.match(name, game.options, f"{game.name} has no option", game.see)]
        if dot:
            cells.append((option, cell, value))
        elif option.name in changed:
            raise BadInput(f"{option.name} is set twice.")
        else:
            read = option.domain.read(value, option.name)
            changed[option.name] = names.find(str(read), option.builtin) or read
    tables = {
        name: _rows(game, option, changed.get(name))
        for name, option in game.options.items()
        if option.kind == "table"
    }
    labels = {name: card_names(game.options[name], rows) for name, rows in tables.items()}
    for name, option in game.options.items():
        if option.domain.cards_of and name in changed and changed[name] not in option.domain.choices:
            changed[name] = _listed_cards(game, option, str(changed[name]), labels)
    for option, cell, value in cells:
        key, row, column = find_cell(option, labels.get(option.name, ()), cell)
        tables[option.name][row][column.name] = read = column.domain.read(value, key)
        if key in changed:
            raise BadInput(f"{key} is set twice.")
        changed[key] = read
    for name, rows in tables.items():
        if (cards := sum(int(row["count"]) for row in rows)) > game.options[name].most:
            raise BadRules(
                f"{changed.get(name, name)} has {cards:,} cards. The limit is {game.options[name].most:,}."
            )
    return changed, tables


def _listed_cards(game: Game, option: Option, given: str, labels: Mapping[str, Sequence[str]]) -> str:
    """A list of cards, each under its proper name."""
    table = option.domain.cards_of
    if table not in labels:
        raise GameError(f"{game.reference}: {option.name} has or_cards_of={table!r}, which is not a table.")
    complaint = f"{option.name}: there is no card"
    cards = [names.match(name, labels[table], complaint, game.see) for name in given.split(JOINER)]
    if twice := next((card for card in cards if cards.count(card) > 1), None):
        raise BadInput(f"{option.name} names {twice} twice.")
    return JOINER.join(cards)


def _rows(game: Game, option: Option, given: Value | None) -> Rows:
    name = str(option.default if given is None else given)
    if name in option.builtin:
        return [_built_in_row(game, option, row) for row in option.builtin[name]]
    path = Path(name).expanduser()
    if given is None or (name == option.default and not path.exists()):
        path = game.source.folder / name
    elif not path.suffix and not path.exists():
        choices = names.listed([*option.builtin, "a .csv, .tsv or .xlsx file"])
        hint = names.suggest(name, option.builtin)
        raise BadInput(
            f"{option.name} must be {choices}, not {name!r}. {hint if hint.endswith('?') else ''}".strip()
        )
    return read_table(path, option.columns, option.most)


def _built_in_row(game: Game, option: Option, row: Mapping[str, Value]) -> dict[str, Value]:
    for key in row.keys() - {column.name for column in option.columns}:
        raise GameError(
            f"{game.reference}: a built-in row of {option.name} has {key!r}, which is not a column."
        )
    return {
        column.name: column.domain.read(
            row.get(column.name, column.default), f"{option.name}'s {column.name}"
        )
        for column in option.columns
    }


def card_names(option: Option, rows: Sequence[Mapping[str, Value]]) -> list[str]:
    """A different name for each row: its `name`, or else its values."""
    parts = [column.name for column in option.columns if column.name != "count"]
    seen: Counter[str] = Counter()
    labels = []
    for row in rows:
        label = str(row.get("name") or "-".join(spelt(row[part]) for part in parts))
        seen[names.fold(label)] += 1
        labels.append(label if seen[names.fold(label)] == 1 else f"{label} ({seen[names.fold(label)]})")
    return labels


def find_cell(option: Option, labels: Sequence[str], cell: str) -> tuple[str, int, Column]:
    """The proper name, the row and the column of `CARD.COLUMN`, in a table whose rows have these labels."""
    if option.kind != "table":
        raise BadInput(f"{option.name} is not a table, so it has no cell {cell!r}.")
    card, dot, name = cell.rpartition(".")
    columns = {column.name: column for column in option.columns}
    if not dot:
        raise BadInput(f"a cell is named TABLE.CARD.COLUMN, as in {option.name}.{labels[0]}.count.")
    card = names.match(card, labels, f"{option.name} has no card")
    name = names.match(name, columns, f"{option.name} has no column")
    return f"{option.name}.{card}.{name}", labels.index(card), columns[name]


def build_rules(
    game: Game, values: Mapping[str, Value], tables: Mapping[str, Rows], seated: Sequence[Mapping[str, Value]]
) -> Any:
    """The game's Rules, filled in and prepared. `seated` holds each seat's own options."""
    rules = layout.blank(game.rules_shape, len(seated))
    rules.players = len(seated)
    for name, option in game.options.items():
        if option.kind == "table":
            table = getattr(rules, name)
            resize(table, len(tables[name]))
            for card, row in zip(table, tables[name], strict=True):
                for column, value in row.items():
                    setattr(card, column, value)
        elif option.per_player:
            for seat, own in enumerate(seated):
                getattr(rules, name)[seat] = own[name]
        else:
            setattr(rules, name, values[name])
    _name_cards(game, rules, tables)
    if game.has("prepare"):
        try:
            with game.source.reading():
                game.part("prepare")(rules)
        except BadRules:
            raise
        except Exception as error:
            raise GameError(user_error(error, [game.source], "preparing its rules")) from error
        _name_cards(game, rules, tables)  # It may have changed their rows.
    return rules


def _name_cards(game: Game, rules: Any, tables: Mapping[str, Rows]) -> None:
    """Let the numbers in piles be cards, which know their rows. Those are a copy that cannot be changed."""
    cards: dict[Any, Cards] = defaultdict(Cards)
    rules._memory.cards = cards
    fixed = views.clone(rules) if tables else rules
    fixed._memory.frozen = bool(tables)
    for name, rows in reversed(list(tables.items())):
        table, labels = getattr(fixed, name), card_names(game.options[name], rows)
        labels += map(str, range(len(labels), len(table)))
        cards[name] = cards[game.options[name].row] = cards_of(table, labels[: len(table)])


def words_in(game: Game, tables: Mapping[str, Rows]) -> tuple[Any, ...]:
    """Each text column of the game's tables, with the words that play may find there.

    The built-in table's are among them, so a user's own may leave out a card that the code names.
    """
    found: dict[tuple[Any, str], set[Any]] = {}
    for name, rows in tables.items():
        option = game.options[name]
        for column in option.columns:
            if column.domain.kind is str and not column.domain.choices:
                words = found.setdefault((option.row, column.name), set())
                words.update(row[column.name] for row in (*rows, *_built_in_rows(game, option)))
    return tuple((column, tuple(sorted(words))) for column, words in found.items())


@lru_cache(maxsize=64)
def _built_in_rows(game: Game, option: Option) -> Rows:
    with suppress(BadInput):  # A cluster's worker has only the table that is played.
        return _rows(game, option, None)
    return []
