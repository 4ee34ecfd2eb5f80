"""From what the user set, to every option's value and table's rows, to the record that play reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from sim.errors import BadInput, BadRules, GameError
from sim.kit import layout, views
from sim.kit.options import Option
from sim.kit.primitives import resize
from sim.kit.scalars import Cards, cards_of
from sim.kit.sequences import List
from sim.loading.game import Game
from sim.loading.tracebacks import user_error
from sim.sheets import Column, FileSettings, Rows, read_table
from sim.sheets.column_matching import TITLES, header_key
from sim.text import names
from sim.text.values import JOINER, Value, spelt, words_of

FILE_SETTINGS = ("sheet", "encoding", "header")  # These are set as in `--set cards.sheet=Base`.


def read_settings(game: Game, given: Mapping[str, Any]) -> tuple[dict[str, Value], dict[str, Rows]]:
    """The settings under their declared names and types, and each table with its changed cells."""
    changed: dict[str, Value] = {}
    cells = []
    for key, value in given.items():
        name, dot, cell = str(key).partition(".")
        if names.fold(name) == "players" and not dot:
            raise BadInput(f"the number of players is not an option. Use --players {value}.")
        option = game.options[names.match(name, game.options, f"{game.name} has no option", game.see)]
        if option.kind == "table" and names.fold(cell) in FILE_SETTINGS:
            text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            changed[f"{option.name}.{names.fold(cell)}"] = text.strip()
        elif dot:
            cells.append((option, cell, value))
        elif option.name in changed:
            raise BadInput(f"{option.name} is set twice.")
        else:
            read = option.domain.read(value, option.name)
            changed[option.name] = names.find(str(read), option.builtin) or read
    tables = {
        name: _rows(game, option, changed) for name, option in game.options.items() if option.kind == "table"
    }
    labels = {name: card_names(game.options[name], rows) for name, rows in tables.items()}
    for name, option in game.options.items():
        if option.domain.cards_of and name in changed and changed[name] not in option.domain.choices:
            changed[name] = _listed_cards(game, option, str(changed[name]), labels)
    cell_changes = [
        (option, *find_cell(option, tables.get(option.name), cell), value) for option, cell, value in cells
    ]
    done = set()
    for option, key, row, column, value in cell_changes:
        tables[option.name][row][column.name] = read = column.domain.read(value, key)
        if (option, row, column) in done:
            raise BadInput(f"{key} is set twice.")
        done.add((option, row, column))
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


def _rows(game: Game, option: Option, changed: Mapping[str, Value]) -> Rows:
    given = changed.get(option.name)
    settings = {
        key: str(changed[full]) for key in FILE_SETTINGS if (full := f"{option.name}.{key}") in changed
    }
    name = str(option.default if given is None else given)
    if name in option.builtin:
        for key in settings:
            raise BadInput(f"{name} is built in, and has no {key} to choose. Add --set {option.name}=FILE.")
        return Rows(_built_in_row(game, option, row) for row in option.builtin[name])
    path = Path(name).expanduser()
    if given is None or (name == option.default and not path.exists()):
        path = game.source.folder / name
    elif not path.suffix and not path.exists():
        choices = names.listed([*option.builtin, "a .csv, .tsv, .xlsx or .ods file"])
        hint = names.suggest(name, option.builtin, most_listed=0)
        raise BadInput(f"{option.name} must be {choices}, not {name!r}. {hint}".strip())
    # What the game says about its own file must hold there. Another file may differ.
    usual = FileSettings.of(option.sheet, option.encoding, option.header)
    chosen = FileSettings.of(**(vars(usual) if name == option.default else {}) | settings)
    rows = read_table(path, option.columns, option.most, chosen, usual, option.name)
    if name == option.default and path.is_relative_to(Path(__file__).parents[1]):
        rows.summary = rows.count_note = ""  # It is one of ours.
    return rows


def _built_in_row(game: Game, option: Option, row: Mapping[str, Value]) -> dict[str, Value]:
    for key in row.keys() - {column.name for column in option.columns}:
        raise GameError(
            f"{game.reference}: a built-in row of {option.name} has {key!r}, which is not a column."
        )
    return {
        column.name: column.domain.read(
            row.get(column.name, column.default or "" if column.domain.several else column.default),
            f"{option.name}'s {column.name}",
        )
        for column in option.columns
    }


def card_names(option: Option, rows: Rows) -> list[str]:
    """A different name for each row: the one that it is given, or else its values."""
    declared = {
        header_key(column.name): column.name for column in option.columns if column.domain.kind is str
    }
    naming = [declared[title] for title in TITLES[:-1] if title in declared]
    naming = [option.named_by] if option.named_by else ["name", *naming]
    given = [
        next((spelt(row[column]) for column in naming if row.get(column, "") != ""), title)
        for row, title in zip(rows, rows.titles or [""] * len(rows), strict=True)
    ]
    return _distinct(
        " ".join(name.splitlines()) or _values(row) for name, row in zip(given, rows, strict=True)
    )


def names_by_value(option: Option, rows: Rows) -> list[str]:
    """Other names that resolve: those of the rows if only a column headed `name` could name them."""
    if "name" in rows.renamed:
        default = next(column.default for column in option.columns if column.name == "name")
        rows = Rows(row | {"name": default or ""} for row in rows)
    return _distinct(str(row.get("name") or _values(row)) for row in rows)


def _values(row: Mapping[str, Value]) -> str:
    return "-".join(spelt(value) for column, value in row.items() if column != "count")


def _distinct(labels: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for label in labels:
        seen[names.fold(label)] += 1
        distinct.append(label if seen[names.fold(label)] == 1 else f"{label} ({seen[names.fold(label)]})")
    return distinct


def unchanged_rows(game: Game, changed: Mapping[str, Value], table: str, rows: Rows) -> Rows:
    """A table as it was before any of its cells was set. A name made of a row's values outlasts a change."""
    whole = [f"{table}.{key}" for key in FILE_SETTINGS]
    if any(key.startswith(f"{table}.") and key not in whole for key in changed):
        return _rows(game, game.options[table], changed)
    return rows


def find_cell(option: Option, rows: Rows | None, cell: str) -> tuple[str, int, Column]:
    """The proper name, the row and the column of `CARD.COLUMN`."""
    if rows is None:
        raise BadInput(f"{option.name} is not a table, so it has no cell {cell!r}.")
    card, dot, name = cell.rpartition(".")
    columns, labels = {column.name: column for column in option.columns}, card_names(option, rows)
    if not dot:
        raise BadInput(f"a cell is named TABLE.CARD.COLUMN, as in {option.name}.{labels[0]}.count.")
    if names.find(card, others := names_by_value(option, rows)):
        labels = others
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
                for column in option.columns:
                    value = row[column.name]
                    setattr(
                        card, column.name, _words(card, column, value) if column.domain.several else value
                    )
        elif option.per_player:
            for seat, own in enumerate(seated):
                getattr(rules, name)[seat] = _in_play(option, own[name], len(seated))
        else:
            setattr(rules, name, _in_play(option, values[name], len(seated)))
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


def _in_play(option: Option, value: Value, players: int) -> Value:
    if not option.is_seat:
        return value
    if int(value) > players:
        raise BadRules(f"{option.name} is seat {value}, but this table has only {players}.")
    return int(value) - 1


def _words(card: Any, column: Column, value: Value) -> list[str] | set[str]:
    return words_of(value) if isinstance(getattr(card, column.name), List) else set(words_of(value))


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
    by_column: dict[tuple[Any, str], set[Any]] = {}
    for name, rows in tables.items():
        option = game.options[name]
        for column in option.columns:
            if column.domain.kind is str and not column.domain.choices:
                words = by_column.setdefault((option.row, column.name), set())
                for row in (*rows, *_built_in_rows(game, option)):
                    words.update(words_of(row[column.name]) if column.domain.several else [row[column.name]])
    return tuple((column, tuple(sorted(words))) for column, words in by_column.items())


@lru_cache(maxsize=64)
def _built_in_rows(game: Game, option: Option) -> Rows:
    with suppress(BadInput):  # A cluster's worker has only the table that is played.
        return _rows(game, option, {})
    return Rows()
