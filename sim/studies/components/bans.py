"""Banning each card that players take, and what that adds to the result."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.results.finding import Finding
from sim.runner.total import Sums
from sim.studies.components.acquisition import Acquisition
from sim.studies.components.result import ComponentsFacts
from sim.studies.moves import tables, text
from sim.studies.moves.counting import count_moves
from sim.studies.moves.losses import stakes_of
from sim.studies.moves.other_plans import AcrossPlans
from sim.studies.moves.pairs import find_pairs
from sim.studies.moves.picks import Pick
from sim.studies.moves.text import OF_CARDS
from sim.studies.moves.verdicts import judge
from sim.studies.shared.study import Study


class Bans:
    """The bans on cards that are bought or drafted. If no table's are `taken`, it plays nothing."""

    def __init__(
        self,
        study: Study,
        experiment: Experiment,
        taken: Mapping[str, Acquisition],
        labels: Mapping[str, list[str]],
        threshold: float,
        candidates: int,
    ) -> None:
        self._experiment, self._taken, self._threshold = experiment, taken, threshold
        self._stakes, cards = stakes_of(study.game), dict[Pick, tuple[str, str]]()

        def picks_of(counted: Sums) -> list[Pick]:
            known = len(cards)
            for table, taking in taken.items():
                for row, pick in taking.picks(experiment, counted, labels[table]):
                    name = (table, *pick.name) if len(taken) > 1 else pick.name
                    cards[replace(pick, name=name)] = table, labels[table][row]
            return list(cards)[known:]

        if taken:
            with suppress(KeyboardInterrupt):  # The cards' worths are still to be shown.
                picks_of(count_moves(study, experiment))
        judged = judge(study, experiment, list(cards), threshold)
        self._plans = AcrossPlans(study, experiment, judged, picks_of, threshold)
        self._all = self._plans.judged
        self.judged = {cards[card.pick]: card for card in self._all}  # By table and name.
        self._pairs = find_pairs(study, experiment, self._all, candidates)
        self.interactions = tables.interactions(self._pairs.confirmed)

    def estimates(self) -> dict[tuple[str, str], dict[str, Estimate]]:
        pairs = self._pairs.confirmed
        return {key: tables.estimates_of(card, self._stakes, pairs) for key, card in self.judged.items()}

    def added_to(self, facts: ComponentsFacts) -> ComponentsFacts:
        if not self._taken:
            return facts
        pairs, stake = tables.pair_records(self._pairs.confirmed), self._stakes[0].name
        return replace(
            facts,
            stake=stake,
            loss_threshold=self._threshold,
            candidates=self._pairs.candidates,
            pairs=pairs,
            plans=self._plans.records(),
        )

    def pairs(self) -> list[Finding]:
        return list(text.pairs_found(self._pairs, OF_CARDS))

    def findings(self) -> Iterator[Finding]:
        yield from text.verdicts(self._experiment, self._all, self._threshold, OF_CARDS)
        yield from self._plans.findings(OF_CARDS)
        yield from self.pairs()

    def charts(self) -> dict[str, pd.DataFrame]:
        return tables.charts(self._all, self._pairs.confirmed) if self._taken else {}

    def method(self) -> Iterator[str]:
        for table, taking in self._taken.items():
            yield f"In the table {table}, a ban on a card forbids {taking}."
        yield from text.method(self._experiment, self._all, OF_CARDS)
        yield from self._plans.method()
