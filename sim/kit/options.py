"""What a designer may change: options, rulings, component tables and a strategy's parameters."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sim.errors import BadInput, GameError
from sim.sheets import Column, FileSettings
from sim.text.values import Domain, Value

Rows = Sequence[Mapping[str, Value]]


@dataclass(frozen=True, eq=False)
class Option:
    kind: Literal["option", "ruling", "table"]
    default: Value
    meaning: str  # For a ruling, the question that it settles.
    domain: Domain
    name: str = ""
    per_player: bool = False
    event: str = ""  # The event that counts how often a ruling's situation arises.
    meanings: tuple[tuple[str, str], ...] = ()  # Some of a ruling's readings, each with what it means.
    place: str = ""  # Where in the rulebook a ruling's doubt arises.
    is_seat: bool = False  # If so, its values here count from 1, and the rules read one less.

    # For a table:
    row: type | None = None
    columns: tuple[Column, ...] = ()
    builtin: Mapping[str, Rows] = field(default_factory=dict)
    most: int = 0
    assumed: str = ""
    sheet: str = ""
    named_by: str = ""
    taken_by: tuple[str, ...] = ()
    encoding: str = ""
    header: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Saved folders know some games by a fingerprint that includes their options' attributes. So a field
        # that release 0.2.0 lacked stays on the class, with its default, unless a game uses it.
        for name in ("encoding", "header", "is_seat", "meanings", "place"):
            if not getattr(self, name):
                del vars(self)[name]

    def counted_from_one(self) -> "Option":
        """An option that was declared as a `kit.Seat`, as a user sets and sees it."""
        low, high = self.domain.low, self.domain.high
        domain = replace(self.domain, low=(low or 0) + 1, high=None if high is None else high + 1)
        return replace(self, default=int(self.default) + 1, domain=domain, is_seat=True)


def option(
    default: Value,
    meaning: str = "",
    *,
    low: float | None = None,
    high: float | None = None,
    choices: Sequence[str] = (),
    per_player: bool = False,
    or_cards_of: str = "",
) -> Any:
    """A number, a truth value or one of some words. If `per_player`, it is read as `rules.name[seat]`.

    With `or_cards_of`, a user may list cards of that table in place of a word. `prepare` reads "Moat+Mine".
    """
    if or_cards_of and (per_player or not choices):
        raise GameError("an option with or_cards_of needs its choices too, and cannot be per_player")
    if not isinstance(default, int | float | str):
        raise GameError(f"an option is a number, True, False or a word, not {default!r}")
    if isinstance(default, str) and not choices:
        raise GameError(f"an option that is a word needs its choices: choices=({default!r}, ...)")
    domain = Domain(type(default), low, high, tuple(choices), or_cards_of)
    return Option("option", default, meaning, domain, per_player=per_player)


def ruling(question: str, *readings: str | tuple[str, str], event: str = "", place: str = "") -> Any:
    """A place where the rulebook can be read in several ways. The first reading is the default.

    A reading is a word, or a word and its meaning: `("any", "Two sets may be of one colour")`. `place` says
    where the rulebook has the passage.
    """
    pairs = [reading if isinstance(reading, tuple) else (reading, "") for reading in readings]
    is_text = all(len(pair) == 2 and all(isinstance(part, str) for part in pair) for pair in pairs)
    if not is_text or len({pair[0] for pair in pairs}) < 2:
        raise GameError(
            'a ruling is its question, then two or more readings: kit.ruling("Who?", "a", "b"). '
            'A reading may have its meaning: ("a", "The oldest player")'
        )
    if not isinstance(place, str):
        raise GameError(f'a ruling\'s place is text, such as place="page 4", not {place!r}')
    words, meanings = tuple(word for word, _ in pairs), tuple(pair for pair in pairs if pair[1])
    domain = Domain(str, choices=words)
    return Option("ruling", words[0], question, domain, event=event, meanings=meanings, place=place)


@dataclass(frozen=True)
class ByDesign:
    names: tuple[str, ...]


def by_design(*names: str) -> ByDesign:
    """What a review must not call a fault: cards, moves, rulings, or words such as "seats" and "draws".

    Give it any name in the game's file: `MEANT = kit.by_design("Curse", "bid.*", "roles")`.
    """
    if not all(isinstance(name, str) and name for name in names):
        raise GameError('by_design takes names, each by itself: kit.by_design("Curse", "seats")')
    return ByDesign(names)


def table(
    row: type,
    builtin: str | Mapping[str, Rows],
    meaning: str = "",
    *,
    most: int = 1000,
    assumed: str = "",
    sheet: str = "",
    named_by: str = "",
    taken_by: Sequence[str] = (),
    encoding: str = "",
    header: str | Sequence[str] = (),
) -> Any:
    """A component table of at most `most` cards, whose columns are the fields of `row`.

    `builtin` is a file beside the game, or lists of rows by name, the default first. If the built-in
    tables are guesses, `assumed` is a sentence that says so in every result. `sheet` is the one to read
    from a workbook, and `named_by` is the field that names each card. `taken_by` has the questions by
    which a player comes to own one. `encoding` is that of a text file, such as "cp1250", and `header` names
    the columns, in order, of a file that has no header row.
    """
    if not 0 < most < 2**15:
        raise GameError(f"a table holds from 1 to {2**15 - 1:,} cards, not {most!r}")
    if not (isinstance(sheet, str) and isinstance(named_by, str)):
        raise GameError('a table\'s sheet and named_by are names, such as sheet="Cards"')
    try:
        file = FileSettings.of(sheet, encoding, header)
    except (BadInput, TypeError) as error:
        raise GameError(f"a table's encoding or header is wrong: {error}") from None
    default = builtin if isinstance(builtin, str) else next(iter(builtin))
    tables = {} if isinstance(builtin, str) else builtin
    return Option(
        "table", default, meaning, Domain(str),
        row=row, builtin=tables, most=most, assumed=assumed, sheet=sheet, named_by=named_by,
        taken_by=(taken_by,) if isinstance(taken_by, str) else tuple(map(str, taken_by)),
        encoding=file.encoding, header=file.header,
    )  # fmt: skip


def column(
    default: Value | Collection[str] | None = None,
    *,
    low: float | None = None,
    high: float | None = None,
    choices: Sequence[str] = (),
    header: str | Sequence[str] = (),
    read: Callable[[str], Any] | None = None,
) -> Any:
    """A column's limits. One with a default may be absent or have empty cells.

    `header` is what the spreadsheet calls it, or several such names. `read` makes a cell's text its value.
    """
    headers = tuple(header) if isinstance(header, list | tuple) else (header,)
    if not all(isinstance(each, str) and each.strip() for each in headers):
        raise GameError(f'a column\'s header is text, or a list of texts, such as "Cost ($)", not {header!r}')
    if read is not None and not callable(read):
        raise GameError(f"read takes a function from a cell's text to its value, not {read!r}")
    domain = Domain(str if choices else int, low, high, tuple(choices))
    return Column("", domain, default, tuple(map(str, headers)), read)  # type: ignore[arg-type]
