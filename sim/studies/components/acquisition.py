"""Cards that players take by choice. Chance does not deal those out, so each is judged by a ban instead."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from sim.engine.experiment import Experiment
from sim.engine.hands import played_table
from sim.engine.labels import Name
from sim.engine.patterns import escaped, fits
from sim.engine.rule_functions import functions_of
from sim.errors import GameError
from sim.runner.job import BanPatterns
from sim.runner.total import Sums
from sim.studies.moves.picks import Pick
from sim.studies.shared.offers import surveyed
from sim.system.watcher import Watcher
from sim.text import names

TAKING = ("buy", "gain", "draft", "take", "pick", "keep", "purchase", "acquire", "recruit", "hire", "claim")


@dataclass(frozen=True)
class Acquisition:
    """The moves that take the cards of one table."""

    table: str
    ways: tuple[tuple[str, str], ...]  # What comes before the card in a pattern, and what after.
    seen: frozenset[Name]  # The moves of a first look at the game.

    def __str__(self) -> str:
        return names.listed(self._patterns("CARD"), "and")

    def _patterns(self, card: str) -> BanPatterns:
        return tuple(f"{before}{escaped(card)}{after}" for before, after in self.ways)

    def ban(self, experiment: Experiment, row: int) -> BanPatterns:
        return self._patterns(_cards(experiment, self.table)[row])

    def offers(self, experiment: Experiment, row: int) -> bool:
        ban = self.ban(experiment, row)
        return any(fits(name, ban) for name in self.seen)

    def picks(self, experiment: Experiment, counted: Sums, labels: list[str]) -> Iterator[tuple[int, Pick]]:
        """Each card that was offered, with its row."""
        for row, label in enumerate(labels):
            ban = self.ban(experiment, row)
            if counts := [sums for name, sums in counted.named.items() if fits(name, ban)]:
                yield row, Pick((label,), ban, np.sum(counts, axis=0), counted)


def acquisitions(experiment: Experiment, tables: Iterable[str], watcher: Watcher) -> dict[str, Acquisition]:
    """How cards are acquired, for each of these tables whose cards are bought or drafted."""
    tables = list(tables)
    if not (tables and (experiment.game.namers or functions_of(experiment).naming)):
        return {}
    seen = frozenset(surveyed(experiment, watcher))
    possible = (Acquisition(table, _ways(experiment, table, seen), seen) for table in tables)
    return {acquisition.table: acquisition for acquisition in possible if acquisition.ways}


def _ways(experiment: Experiment, table: str, seen: frozenset[Name]) -> tuple[tuple[str, str], ...]:
    """The moves that acquire a card: by `taken_by`, or else the usual verbs, or else any that name one."""
    cards, declared = set(_cards(experiment, table)), experiment.game.options[table].taken_by
    places = {(name, at) for name in seen for at, part in enumerate(name) if part in cards}
    questions = sorted({name[0] for name, at in places if at})
    for question in declared:
        if places and question not in questions and names.nearest(question, questions):
            raise GameError(
                f"{table} is taken_by {question!r}, which was never asked. "
                f"{names.suggest(question, questions)}"
            )
    taking = declared or [
        question for question in questions if {*names.fold(question).split("_")} & {*TAKING}
    ]
    if not taking and table == played_table(experiment.game):
        return ()
    ways = {
        (f"{escaped(name[0])}.{'*.' * (at - 1)}" if at else "", ".*" * (len(name) - at - 1))
        for name, at in places
        if not taking or name[0] in taking
    }
    return tuple(sorted(ways))


def _cards(experiment: Experiment, table: str) -> tuple[str, ...]:
    return experiment.card_names[list(experiment.tables).index(table)]
