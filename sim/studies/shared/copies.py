"""The user's own games, strategies and tables, named for a saved folder's `sources/`."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from sim.engine.experiment import Experiment
from sim.kit.options import Option
from sim.loading.source import Source
from sim.sheets import table_text
from sim.text.commands import Command


class SourceCopies:
    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}  # By name in the folder.
        self.names: dict[str, str] = {}  # By the path that the user gave.

    def add(self, experiment: Experiment) -> None:
        if experiment.opening:
            self.add(experiment.opening.origin)
        for source in experiment.sources:
            if source.files and source.reference not in self.names:
                files = {name: text.encode() for name, text in source.files.items()}
                self._place(
                    source.reference, files | _data_beside(source) | dict(_tables_beside(source, experiment))
                )
        for player in experiment.everyone:
            if player.strategy.file:
                self.add_file(player.strategy.file)
        for name in sorted(experiment.tables.keys() & experiment.changed.keys()):
            option, given = experiment.game.options[name], str(experiment.changed[name])
            self.add_table(option, given)
            if given not in option.builtin and given not in self.names:  # It came through a pipe, say.
                text = table_text(option.columns, experiment.tables[name])
                self._place(given, {f"{name}.csv": text.encode()})

    def add_table(self, option: Option, given: str) -> None:
        if given not in option.builtin:
            self.add_file(given)

    def add_file(self, given: str) -> None:
        path = Path(given).expanduser()
        if given not in self.names and path.is_file():
            self._place(given, {path.name: path.read_bytes()})

    def in_word(self, word: str) -> str:
        """A word of a command, with the copy in place of each file that it names."""
        paths = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))
        return (
            re.sub(rf"(?:^|(?<=[=,]))(?:{paths})(?=$|[:,])", lambda path: self.names[path[0]], word)
            if paths
            else word
        )

    def rewriter(self, commands: Iterable[Command]) -> Callable[[str], str]:
        """A function that makes any of these commands, where it ends a text, work from inside the folder."""
        moved = {command: Command(tuple(map(self.in_word, command.words))) for command in commands}
        texts = {str(old): str(new) for old, new in moved.items() if old != new}
        if not texts:
            return str
        pattern = re.compile(rf"(?:{'|'.join(map(re.escape, texts))})\Z")
        return lambda text: pattern.sub(lambda match: texts[match[0]], text)

    def _place(self, given: str, files: Mapping[str, bytes]) -> None:
        """Put files in one folder, the main one first. A second `game.py` gets a folder of its own."""
        for folder in itertools.chain(["sources"], (f"sources/{number}" for number in itertools.count(2))):
            placed = {f"{folder}/{name}": data for name, data in files.items()}
            if all(self.contents.get(name, data) == data for name, data in placed.items()):
                self.contents |= placed
                self.names[given] = next(iter(placed))
                return


def _data_beside(source: Source) -> dict[str, bytes]:
    """The data that it read from its own folder. Any from elsewhere may be private, and is left out."""
    folder = source.folder.resolve()
    beside = {path: data for path, data in source.data.items() if path.is_relative_to(folder)}
    return {path.relative_to(folder).as_posix(): data for path, data in beside.items()}


def _tables_beside(source: Source, experiment: Experiment) -> Iterator[tuple[str, bytes]]:
    """The files that a game reads when a table is not set."""
    for name in experiment.tables if source is experiment.game.source else ():
        default = os.path.normpath(str(experiment.game.options[name].default))
        if (path := source.folder / default).is_file():
            within = not (os.path.isabs(default) or default.startswith(os.pardir))
            yield default if within else path.name, path.read_bytes()
