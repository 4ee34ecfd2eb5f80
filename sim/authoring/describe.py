"""What a game declares: its options, rulings, events and strategies. Nothing is compiled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sim.engine.player import BAN
from sim.errors import BadInput, PlaytesterError
from sim.kit.options import Option
from sim.loading.game import Game, game_names, load_game
from sim.loading.strategy import MISTAKES, strategies_of
from sim.results.answer import Answer, Line, Passage
from sim.results.records import rows_of_table
from sim.sheets import Column, Rows, table_text, write_table
from sim.studies.shared.planning import AnyGame, Planner, all_metrics
from sim.studies.shared.settings import Pairs
from sim.text import names
from sim.text.commands import Command
from sim.text.values import Value, spelt

FIELDS = ["kind", "name", "default", "values", "meaning"]
# For each kind of declaration: its key in the JSON, and the titles of the fields that a terminal shows.
KINDS = {
    "game": ("games", {"name": "game", "values": "players", "meaning": "summary"}),
    "option": ("options", {"name": "option", "default": "default", "values": "may be", "meaning": "meaning"}),
    "ruling": (
        "rulings",
        {"name": "ruling", "values": "readings (the default first)", "meaning": "question"},
    ),
    "table": ("tables", {"name": "table", "default": "default", "values": "may be", "meaning": "meaning"}),
    "event": ("events", {"name": "event", "meaning": "meaning"}),
    "measure": ("measures", {"name": "measure", "meaning": "meaning"}),
    "role": ("roles", {"name": "role"}),
    "strategy": ("strategies", {"name": "strategy", "values": "parameters", "meaning": "how it plays"}),
    "parameter": (
        "parameters",
        {"name": "parameter", "default": "default", "values": "may be", "meaning": "meaning"},
    ),
    "metric": ("metrics", {}),
}


@dataclass(eq=False, repr=False)
class Description(Answer):
    """`rows` has a row for each thing declared: its kind, name, default, values and meaning."""

    about: dict[str, Any]
    rows: pd.DataFrame
    heading: str
    hints: Sequence[str]

    def to_frame(self) -> pd.DataFrame:
        return self.rows

    def to_dict(self) -> dict[str, Any]:
        kinds = [kind for kind in KINDS if (kind == "game") != bool(self.about)]
        return self.about | {KINDS[kind][0]: rows_of_table(self._of(kind)[FIELDS[1:]]) for kind in kinds}

    def parts(self) -> Iterator[Passage]:
        yield Line(self.heading, "heading")
        if self.about.get("summary"):
            yield Line(self.about["summary"])
        for kind, (_, titles) in KINDS.items():
            if titles and len(rows := self._of(kind)):
                yield from (Line(), rows[list(titles)].map(spelt).rename(columns=titles))
        if metrics := list(self._of("metric")["name"]):
            yield from (Line(), Line(f"Metrics: {' '.join(metrics)}"))
        yield from (Line(), *(Line(hint, "aside") for hint in self.hints))

    def _of(self, kind: str) -> pd.DataFrame:
        return self.rows[self.rows["kind"] == kind]


@dataclass(eq=False, repr=False)
class Listing(Answer):
    """A component table, in the form that `--set` reads."""

    columns: Sequence[Column]
    cards: Sequence[Mapping[str, Value]]
    notes: Sequence[str] = ()  # These say what was read from its file, and what was not.

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.cards, columns=[column.name for column in self.columns])

    def to_dict(self) -> dict[str, Any]:
        return {"rows": [dict(card) for card in self.cards]}

    def to_csv(self, header: bool = True) -> str:
        text = table_text(self.columns, self.cards)
        return text if header else text.partition("\n")[2]

    def parts(self) -> Iterator[Passage]:
        yield Line(self.to_csv().removesuffix("\n"), "drawing")


def describe(
    game: AnyGame | None = None,
    *,
    table: str | None = None,
    rules: Pairs = None,
    output: str | Path | None = None,
) -> Description | Listing:
    """What `game` declares; with no game, the list of games.

    With `table`, that component table as `rules` leave it, which is also written to a new file `output`.
    """
    if table is None and (output is not None or rules):
        raise BadInput(
            f"{'--set' if rules else '--output'} goes with --table NAME, which writes out a component table."
        )
    if game is None:
        if table is not None:
            raise BadInput(f"--table needs a game: {Command.simulate('describe', 'GAME', '--table', table)}")
        hint = "See one with: simulate describe GAME. A GAME may also be your own .py file."
        return Description({}, _frame(map(_game, game_names())), "Games", [hint])
    planner = Planner(game, {"rules": rules})
    return _description(planner) if table is None else _listing(planner, table, output)


def _frame(rows: Any) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=FIELDS, dtype=object)


def _game(name: str) -> tuple[Any, ...]:
    try:
        game = load_game(name)
    except PlaytesterError as error:  # One package's broken game must not hide the others.
        return "game", name, "", "", f"Cannot be loaded: {' '.join(str(error).split())}"
    return "game", name, "", _players(game), game.summary


def _players(game: Game) -> str:
    return str(game.most) if game.fewest == game.most else f"{game.fewest} to {game.most}"


def _description(planner: Planner) -> Description:
    game = planner.game
    strategies = strategies_of(game)
    rows = [_option(option.kind, name, option) for name, option in game.options.items()]
    rows += [("event", name, "", "", meaning) for name, meaning in game.events.items()]
    rows += [("measure", name, "", "", meaning) for name, meaning in game.measures.items()]
    rows += [("role", name, "", "", "") for name in game.roles]
    for name, strategy in strategies.items():
        lacks = strategy.lacks(game)
        summary = strategy.summary + (
            f" (This game lacks its {names.listed(lacks, 'and')}.)" if lacks else ""
        )
        rows.append(("strategy", name, name == next(iter(strategies)), ", ".join(strategy.params), summary))
    parameters = [pair for strategy in strategies.values() for pair in strategy.params.items()]
    parameters += [("mistakes", MISTAKES), ("ban", BAN)]
    rows += dict.fromkeys(_option("parameter", *pair) for pair in parameters)
    rows += [
        ("metric", metric.name, "", metric.unit, metric.label) for metric in all_metrics([planner.plan()])
    ]
    about = {"game": game.name, "summary": game.summary, "cooperative": game.cooperative}
    about["players"] = {"fewest": game.fewest, "most": game.most, "usual": game.usual}
    usually = f", usually {game.usual}" if game.fewest < game.most else ""
    heading = f"{game.name}, for {_players(game)} {'players' if game.most > 1 else 'player'}{usually}"
    notes = [note for table in planner.plan().tables.values() for note in _reading_notes(table)]
    return Description(about, _frame(rows), heading, [*notes, *_hints(game, next(iter(strategies)))])


def _option(kind: str, name: str, option: Option) -> tuple[Any, ...]:
    values, meaning = str(option.domain), option.meaning
    if kind == "table":
        values = names.listed([*option.builtin, "a file"])
        columns = ", ".join(column.name for column in option.columns)
        meaning = f"{meaning.rstrip('.')}. Columns: {columns}".lstrip(". ")
    return kind, name, option.default, values, meaning + (" (for each player)" if option.per_player else "")


def _hints(game: Game, default: str) -> Iterator[str]:
    yield f"Choose a strategy with -s NAME or -s NAME:PARAMETER=VALUE. The default is {default}."
    if game.options:
        yield "Change an option or a ruling with --set NAME=VALUE."
    for name, option in game.options.items():
        if option.kind == "table":
            command = Command.simulate("describe", game.reference, "--table", name, "-o", f"my-{name}.csv")
            yield (
                option.assumed
                or f"To change {name}, write it out with `{command}`, and --set it to that file."
            )


def _reading_notes(rows: Rows) -> list[str]:
    return [note for note in (rows.summary, rows.count_note, rows.warning) if note]


def _listing(planner: Planner, table: str, output: str | Path | None) -> Listing:
    game = planner.game
    known = [name for name, option in game.options.items() if option.kind == "table"]
    name = names.match(table, known, f"{game.name} has no component table", game.see)
    rows = planner.plan().tables[name]
    listing = Listing(game.options[name].columns, rows, _reading_notes(rows))
    if output is not None:
        write_table(output, listing.columns, listing.cards)
    return listing
