"""Starting a game from a designer's spreadsheet: a file that declares its columns and runs as it is."""

import json
import os
from dataclasses import replace
from pathlib import Path

from sim import kit
from sim.errors import BadInput
from sim.sheets import Column, formats
from sim.sheets.guessing import COUNT, Guess, guess
from sim.sheets.reading import parse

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

    cards: kit.Table = kit.table(Card, {file}, most=MOST_CARDS{sheet})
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


def game_for(cards: str | Path, target: Path, sheet: str | None) -> str:
    """The text of a game, to be saved as `target`, that reads its cards from where they are."""
    name = os.fspath(cards)
    data = formats.contents(name)
    found = guess(name, data, sheet or "", _RESERVED)
    columns = [column for column in found.columns if column.name != COUNT.name]
    count = next((column for column in found.columns if column.name == COUNT.name), COUNT)
    rows = parse(data, name, [*columns, count], MOST_CARDS, found.sheet)
    total = sum(int(row["count"]) for row in rows)
    if total > MOST_CARDS:
        raise BadInput(f"{name} has {total:,} cards. The limit is {MOST_CARDS:,}.")
    numbers = [column for column in columns if column.domain.kind in (int, float)]
    scoring = next(
        (each for word in _SCORES for each in numbers if each.name == word), next(iter(numbers), None)
    )
    fractions = scoring is not None and scoring.domain.kind is float
    return GAME.format(
        most=min(max(1000, 2 * total, 2 * len(rows)), MOST_CARDS),
        fields="\n".join(f"    {line}" for line in _fields(found)),
        file=_quoted(_way_to(Path(name).expanduser(), target)),
        sheet=f", sheet={_quoted(found.sheet)}" if found.sheet else "",
        hand=min(max(total // 8, 1), 5),
        points=" = kit.per_seat(float)" if fractions else "",
        points_of_card=f"rules.cards[card].{scoring.name}" if scoring else "dice.roll(6)",
        score="float" if fractions else "int",
    )


def _fields(found: Guess) -> list[str]:
    lines = []
    for column in found.columns:
        if column.name != COUNT.name or column.headers:
            remark = found.remarks.get(column.name)
            line = _field(replace(column, default=None) if column.name == COUNT.name else column)
            lines.append(f"{line}  # {remark}" if remark else line)
    return [*lines, *(f"# Left out: {why}" for why in found.left_out)]


def _field(column: Column) -> str:
    several = column.domain.several
    line = f"{column.name}: {'list[str]' if several else column.domain.kind.__name__}"
    given = [] if column.default is None or several else [str(column.default) or '""']
    if column.headers:
        given.append(f"header={_quoted(column.headers[0])}")
        return f"{line} = kit.column({', '.join(given)})"
    return " = ".join([line, *given])


def _quoted(text: str) -> str:
    """As Python source, in double quotes like the rest of the file."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


def _way_to(file: Path, game: Path) -> str:
    try:
        return Path(os.path.relpath(file.resolve(), game.resolve().parent)).as_posix()
    except ValueError:  # It is on another drive.
        return file.resolve().as_posix()
