"""Starting a game from a designer's spreadsheet: a file that declares its columns and runs as it is."""

import json
import os
from dataclasses import replace
from pathlib import Path

from sim import kit
from sim.errors import BadInput
from sim.sheets import Column, formats
from sim.sheets.header import with_header
from sim.sheets.inference import COUNT, FoundTable, Schema, find_table, infer_schema
from sim.sheets.model import quoted
from sim.sheets.reading import parse
from sim.sheets.row_kinds import filled
from sim.sheets.settings import FileSettings, Flags

MOST_CARDS = 2**15 - 1
# A card has an int's attributes, and the row's own lines use the others.
_RESERVED = {*dir(kit.Row), *dir(int), "kit", "int", "float", "bool", "str", "list"}
_SCORES = ("vp", "vps", "points", "victory_points", "score", "value", "power", "strength", "attack")

GAME = '''"""Each turn, play a card from your hand and draw another. The most points win."""

from sim import kit

PLAYERS = kit.players(2, 4)
MOST_CARDS = {most}


class Card(kit.Row):
    """A field for each column of the table. `count` comes with every row."""

{fields}


class Rules(kit.Rules):
    """What you may change with --set, sweep or balance."""

    cards: kit.Table = kit.table(Card, {file}, most=MOST_CARDS{settings})
    hand_size: int = kit.option({hand}, "Cards dealt to each player", low=1, high=20)
    rounds: int = kit.option(5, "Turns for each player", low=1, high=100)


class State(kit.State):
    """All that changes during a game. `state.seat`, whose turn it is, comes with it."""

    deck: kit.Pile = kit.pile(MOST_CARDS, of="cards", hidden=True)
    hands: kit.PerSeat = kit.hands(20, of="cards")
    points: kit.PerSeat{points}


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.deck.stock(rules.cards)
    state.deck.shuffle(dice)
    for _ in range(rules.hand_size):
        for hand in state.hands:
            if state.deck:
                hand.add(state.deck.draw())


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    """One whole turn. `state.ask` waits for a seat to choose."""
    hand = state.hands[state.seat]
    if hand:
        card = state.ask(state.seat, "play", hand)
        hand.remove(card)
        state.points[state.seat] += {points_of_card}  # Put your rules here.
        if state.deck:
            hand.add(state.deck.draw())
    state.end_turn()
    if state.turn == rules.rounds * state.players:
        for seat in range(state.players):
            if state.points[seat] == max(state.points):
                state.win(seat)


# The rest is optional.


def card_played(state: State, rules: Rules, move: tuple[str, int]) -> int:
    """Which row a move plays, or else -1, for `simulate components`."""
    question, answer = move
    return answer if question == "play" else -1


def score(state: State, rules: Rules, seat: int) -> {score}:
    """How well a seat is doing, for lead changes and the lookahead player."""
    return state.points[seat]


def redeal(state: State, rules: Rules, seat: int, dice: kit.Dice) -> None:
    """Shuffle what `seat` cannot see, so that a searching player does not cheat."""
    state.deck.redeal(state.hands, seat, dice)
'''


def game_for(cards: str | Path, target: Path, given: FileSettings) -> tuple[str, list[str]]:
    """The text of a game, to be saved as `target`, that reads `cards`; and notes on how it reads them."""
    name, flags = os.fspath(cards), Flags()
    file = formats.open_file(formats.contents(name), name, given)
    with file.explaining_errors(flags, given.sheet):
        table = find_table(with_header(file.sheets(given.sheet), given.header), name, flags)
        schema = infer_schema(table, _RESERVED)
        columns = [column for column in schema.places if column.name != COUNT.name]
        count = next((column for column in schema.places if column.name == COUNT.name), COUNT)
        given = replace(given, sheet=table.sheet.title if len(file.titles) > 1 else "")
        rows = parse(file, [*columns, count], MOST_CARDS, given, flags)
    total = sum(int(row["count"]) for row in rows)
    if total > MOST_CARDS:
        raise BadInput(f"{name} has {total:,} cards. The limit is {MOST_CARDS:,}.")
    numbers = [column for column in columns if column.domain.kind in (int, float)]
    scoring = next(
        (column for word in _SCORES for column in numbers if column.name == word), next(iter(numbers), None)
    )
    fractions = scoring is not None and scoring.domain.kind is float
    text = GAME.format(
        most=min(max(1000, 2 * total, 2 * len(rows)), MOST_CARDS),
        fields="\n".join(f"    {line}" for line in _fields(schema)),
        file=_literal(_relative_path(Path(name).expanduser(), target)),
        settings=_arguments(given),
        hand=min(max(total // 8, 1), 5),
        points=" = kit.per_seat(float)" if fractions else "",
        points_of_card=f"rules.cards[card].{scoring.name}" if scoring else "dice.roll(6)",
        score="float" if fractions else "int",
    )
    notes = [rows.summary, file.sheet_note(flags, given.sheet), _header_note(table, flags), rows.count_note]
    return text, [*filter(None, notes), *(f"Left out: {why}" for why in schema.left_out)]


def _header_note(table: FoundTable, flags: Flags) -> str:
    """A first card that is all words can pass for a header, so the user is shown what was taken."""
    number, cells = table.header
    if table.sheet.starts_at_header:
        return ""
    headers = ", ".join(map(quoted, filled(cells)[:3])) + (", ..." if filled(cells)[3:] else "")
    return f"Took row {number} as the header ({headers}). If the file has none, give {flags.header}."


def _arguments(given: FileSettings) -> str:
    """The settings as further arguments of `kit.table`."""
    sources = {
        "sheet": given.sheet and _literal(given.sheet),
        "encoding": given.encoding and _literal(given.encoding),
        "header": f"[{', '.join(map(_literal, given.header))}]" if given.header else "",
    }
    return "".join(f", {name}={source}" for name, source in sources.items() if source)


def _fields(schema: Schema) -> list[str]:
    lines = []
    for column in schema.places:
        if column.name != COUNT.name or column.headers:
            remark = schema.remarks.get(column.name)
            line = _field(replace(column, default=None) if column.name == COUNT.name else column)
            lines.append(f"{line}  # {remark}" if remark else line)
    return [*lines, *(f"# Left out: {why}" for why in schema.left_out)]


def _field(column: Column) -> str:
    several = column.domain.several
    line = f"{column.name}: {'list[str]' if several else column.domain.kind.__name__}"
    given = [] if column.default is None or several else [str(column.default) or '""']
    if column.headers:
        given.append(f"header={_literal(column.headers[0])}")
        return f"{line} = kit.column({', '.join(given)})"
    return " = ".join([line, *given])


def _literal(text: str) -> str:
    """The text as a string literal, in double quotes like the rest of the file."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


def _relative_path(file: Path, game: Path) -> str:
    try:
        return Path(os.path.relpath(file.resolve(), game.resolve().parent)).as_posix()
    except ValueError:  # It is on another drive.
        return file.resolve().as_posix()
