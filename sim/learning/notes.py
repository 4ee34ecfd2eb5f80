"""Notes on some decisions of a learned player: what it saw, what it was offered, and what it chose."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim import kit
from sim.engine import labels
from sim.engine.experiment import Experiment
from sim.engine.labels import Labels, Name
from sim.engine.loop import label_of
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, Observer
from sim.engine.rule_functions import RuleFunction, functions_of
from sim.engine.rules import card_names
from sim.engine.seating import ready_labels
from sim.kit import layout
from sim.kit.state import MOST_SEATS
from sim.learning import tables
from sim.learning.features import COUNTS, NUMBER, TOTALS, features_of
from sim.learning.network import FIRST_SEEN
from sim.learning.policy import Workspace
from sim.observers import block
from sim.observers.statistic import Statistic
from sim.replaying.move_names import learn_names

DECISIONS, MOST_GAMES, FIRST_GAMES = 40_000, 4000, 8
MOST_NUMBERS = 400
MOST_LABELS, MOST_MOVES = 2**16, 200  # Only the commonest of the moves are kept.
LARGEST = 2**14  # A larger number is noted as this.


class Offered(kit.Record):
    game: int
    decision: int  # The number of decisions that were noted before this one.
    question: int
    label: int
    was_chosen: int
    was_advised: int


class NoteTaker(Observer):
    is_learner: kit.Array = kit.array(MOST_SEATS, of=bool)  # Whether each player is the learner.
    workspaces: kit.Array = kit.array(MOST_SEATS, of=layout.link(layout.shape_of(Workspace)))
    values: Any = NUMBERS
    slots: Any = NUMBERS  # The slots whose values are noted.
    seen: Any = NUMBERS
    actions: Any = tables.many(Offered)
    offer_count: int
    decisions: int
    labels: Labels
    full: bool
    whole_games: int  # The number of games that were noted to their ends.

    def decided(self, match: Match, move: int) -> None:
        state, slots = match.state, self.slots
        if len(match.legal) < 2 or not self.is_learner[match.sitting[state.seat]]:
            return
        self.full |= self.decisions == DECISIONS or self.offer_count + len(match.legal) > len(self.actions)
        if self.full:
            return
        workspace = self.workspaces[match.sitting[state.seat]]
        workspace.network.encoder.encode(state, state.seat, workspace.readings, self.values)
        for place in range(len(slots)):
            self.seen[self.decisions * len(slots) + place] = min(self.values[slots[place]], LARGEST)
        for option in match.legal:
            action = self.actions[self.offer_count]
            action.game, action.decision, action.question = match.index, self.decisions, state._question
            action.label, action.was_chosen = label_of(match, option), option == move
            action.was_advised = workspace.mentor.present and option == workspace.advice
            self.labels.place_of(action.label, match.index)
            self.offer_count += 1
        self.decisions += 1

    def end(self, match: Match, number: int) -> None:
        self.whole_games += not self.full


@dataclass(frozen=True)
class _Noting(Statistic):
    slots: tuple[int, ...] = ()

    observer = NoteTaker

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return functions_of(self.experiment).labelling

    def ready(self, observer: NoteTaker, match: Match, games: range) -> None:
        ready_labels(match, self.experiment)
        labels.make_room(observer.labels, MOST_LABELS)
        lineup = self.experiment.lineup
        for place, player in enumerate(lineup):
            observer.is_learner[place] = player == lineup[0]
            if player == lineup[0]:
                observer.workspaces[place] = match.chairs[place].params
        observer.values = layout.scratch("q", observer.workspaces[0].network.encoder.count + 1)
        observer.slots = tables.numbers_of(self.slots)
        observer.seen = layout.scratch("q", DECISIONS * len(self.slots))
        observer.actions = tables.new_records(Offered, 20 * DECISIONS)


@dataclass(frozen=True)
class Notes:
    games: int
    seats: int  # The number of seats that the learner has in each game.
    numbers: list[tuple[str, str]]  # What it saw: a feature's name, and any card or word that it counts.
    seen: np.ndarray  # The values of those numbers at each decision.
    game: np.ndarray  # The index of each decision's game.
    names: Mapping[int, Name]  # This and the next two are keyed by the move's label.
    offered: dict[int, np.ndarray]  # The decisions at which each move was offered.
    chosen: dict[int, np.ndarray]  # The decisions at which each move was chosen.
    # If it has a mentor, these have a row for each decision at which the mentor's move was on offer.
    advice: np.ndarray  # The decision, the label of the mentor's move, and that of its own.
    departs: np.ndarray  # Whether the two moves differed. They may do so and have the same label.
    questions: np.ndarray  # The code of the question that was asked.


def take_notes(experiment: Experiment) -> Notes:
    """Play some games, and note the first player's decisions. Only whole games count."""
    numbers = dict(list(_numbers(experiment))[:MOST_NUMBERS])

    def watch(games: int) -> Any:
        return block.observe(experiment, [_Noting(experiment, tuple(numbers))], range(games), 1, None)[0]

    length = max(1.0, watch(FIRST_GAMES).decisions / FIRST_GAMES)
    taker = watch(max(1, min(MOST_GAMES, int(0.8 * DECISIONS / length))))
    actions = tables.columns(taker.actions)[: taker.offer_count]
    actions = actions[actions["game"] < taker.whole_games]
    game = np.zeros(taker.decisions, int)
    game[actions["decision"]] = actions["game"]
    offered, chosen = {}, {}
    met, counts = np.unique(actions["label"], return_counts=True)
    for label in met[np.argsort(-counts, kind="stable")][:MOST_MOVES].tolist():
        own = actions[actions["label"] == label]
        offered[label], chosen[label] = np.unique(own["decision"]), own["decision"][own["was_chosen"] > 0]
    seen = layout.as_array(taker.seen)[: taker.decisions * len(numbers)].reshape(
        taker.decisions, len(numbers)
    )
    seats, names = experiment.lineup.count(experiment.lineup[0]), learn_names(experiment, taker.labels)
    made, advised = np.zeros(taker.decisions, np.int64), actions[actions["was_advised"] > 0]
    made[actions["decision"][actions["was_chosen"] > 0]] = actions["label"][actions["was_chosen"] > 0]
    advice = np.column_stack([advised["decision"], advised["label"], made[advised["decision"]]])
    return Notes(
        taker.whole_games, seats, list(numbers.values()), seen, game, names, offered, chosen, advice,
        advised["was_chosen"] == 0, advised["question"],
    )  # fmt: skip


def _numbers(experiment: Experiment) -> Iterator[tuple[int, tuple[str, str]]]:
    """The slots that a designer would think of as numbers, each with its name."""
    features = {feature.name: feature for feature in features_of(experiment, 0)}
    options = experiment.game.options
    cards = {name: card_names(options[name], rows) for name, rows in experiment.tables.items()}
    for number, slot in enumerate(experiment.lineup[0].learnt.plan.slots, FIRST_SEEN):
        feature = features.get(slot.feature)
        if not feature or feature.within or slot.seat >= 0:
            continue
        kinds = cards.get(feature.cards, feature.kinds)
        if feature.how == NUMBER and slot.bucket == 0:
            yield number, (feature.name, "")
        elif feature.how in (COUNTS, TOTALS):
            yield number, (feature.name, kinds[slot.bucket] if slot.bucket < len(kinds) else str(slot.bucket))
