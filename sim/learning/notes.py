"""Notes on some decisions of a learned player: what it saw, what it was offered, and what it chose."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim import kit
from sim.engine import block
from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.engine.observers.observer import NUMBERS, Observer
from sim.engine.observers.statistic import Statistic
from sim.engine.playthrough import Playthrough
from sim.engine.replay import show_move
from sim.engine.rules import card_names
from sim.kit import layout
from sim.learning import tables
from sim.learning.brain import FIRST_SEEN, Brain
from sim.learning.senses import COUNTS, NUMBER, TOTALS, senses_of

DECISIONS, MOST_GAMES, FIRST_GAMES = 40_000, 4000, 8
MOST_NUMBERS = 400
MOST_NAMED = 600  # Of whole-number moves, so many are no words to describe play in.
LARGEST = 2**14  # A larger number is noted as this.

Name = tuple[str, str]  # A move's question, which may be empty, and its answer.


class Offered(kit.Record):
    game: int
    step: int  # How many moves came before it in its game.
    decision: int  # How many were noted before it.
    move: int
    was_chosen: int


class NoteTaker(Observer):
    brain: Any = layout.link(layout.shape_of(Brain))
    is_learner: kit.Array = kit.array(kit.state.MOST_SEATS, of=bool)  # For each player.
    values: Any = NUMBERS
    slots: Any = NUMBERS  # Those that are noted.
    seen: Any = NUMBERS
    offers: Any = tables.many(Offered)
    offer_count: int
    decisions: int
    step: int
    full: bool
    whole_games: int  # Those that were noted to their ends.

    def start(self, match: Match) -> None:
        self.step = 0

    def decided(self, match: Match, move: int) -> None:
        state, slots = match.state, self.slots
        self.step += 1
        if len(match.legal) < 2 or not self.is_learner[match.sitting[state.seat]]:
            return
        self.full |= self.decisions == DECISIONS or self.offer_count + len(match.legal) > len(self.offers)
        if self.full:
            return
        self.brain.eyes.see(state, state.seat, self.values)
        for place in range(len(slots)):
            self.seen[self.decisions * len(slots) + place] = min(self.values[slots[place]], LARGEST)
        for each in match.legal:
            offer = self.offers[self.offer_count]
            offer.game, offer.step, offer.decision = match.index, self.step - 1, self.decisions
            offer.move, offer.was_chosen = each, each == move
            self.offer_count += 1
        self.decisions += 1

    def end(self, match: Match, number: int) -> None:
        self.whole_games += not self.full


@dataclass(frozen=True)
class _Noting(Statistic):
    slots: tuple[int, ...] = ()

    observer = NoteTaker

    def ready(self, observer: NoteTaker, match: Match, games: range) -> None:
        lineup = self.experiment.lineup
        observer.brain = lineup[0].learnt.mind(self.experiment).brain
        for place, player in enumerate(lineup):
            observer.is_learner[place] = player == lineup[0]
        observer.values = layout.scratch("q", observer.brain.eyes.count + 1)
        observer.slots = tables.numbers_of(self.slots)
        observer.seen = layout.scratch("q", DECISIONS * len(self.slots))
        observer.offers = tables.new_records(Offered, 20 * DECISIONS)


@dataclass(frozen=True)
class Notes:
    games: int
    seats: int  # The learner's, in each game.
    numbers: list[tuple[str, str]]  # What it saw: a sense's name, and any card or word that it counts.
    seen: np.ndarray  # For each decision, those numbers,
    game: np.ndarray  # and its game.
    offered: dict[Name, np.ndarray]  # The decisions at which each move was offered,
    chosen: dict[Name, np.ndarray]  # and chosen.


def take_notes(experiment: Experiment) -> Notes:
    """On the first player. Only whole games count."""
    numbers = dict(list(_numbers(experiment))[:MOST_NUMBERS])

    def watch(games: int) -> Any:
        return block.observe(experiment, [_Noting(experiment, tuple(numbers))], range(games), 1, None)[0]

    length = max(1.0, watch(FIRST_GAMES).decisions / FIRST_GAMES)
    taker = watch(max(1, min(MOST_GAMES, int(0.8 * DECISIONS / length))))
    offers = tables.columns(taker.offers)[: taker.offer_count]
    offers = offers[offers["game"] < taker.whole_games]
    game = np.zeros(taker.decisions, int)
    game[offers["decision"]] = offers["game"]
    offered, chosen = {}, {}
    for name, moves in _names(experiment, offers).items():
        own = offers[np.isin(offers["move"], moves)]
        offered[name], chosen[name] = np.unique(own["decision"]), own["decision"][own["was_chosen"] > 0]
    seen = layout.as_array(taker.seen)[: taker.decisions * len(numbers)].reshape(
        taker.decisions, len(numbers)
    )
    seats = experiment.lineup.count(experiment.lineup[0])
    return Notes(taker.whole_games, seats, list(numbers.values()), seen, game, offered, chosen)


def _numbers(experiment: Experiment) -> Iterator[tuple[int, tuple[str, str]]]:
    """The slots that a designer would think of as numbers, each with its name."""
    senses = {sense.name: sense for sense in senses_of(experiment, 0)}
    options = experiment.game.options
    cards = {name: card_names(options[name], rows) for name, rows in experiment.tables.items()}
    for number, slot in enumerate(experiment.lineup[0].learnt.plan.slots, FIRST_SEEN):
        sense = senses.get(slot.sense)
        if not sense or sense.within or slot.seat >= 0:
            continue
        kinds = cards.get(sense.cards, sense.kinds)
        if sense.how == NUMBER and slot.bucket == 0:
            yield number, (sense.name, "")
        elif sense.how in (COUNTS, TOTALS):
            yield number, (sense.name, kinds[slot.bucket] if slot.bucket < len(kinds) else str(slot.bucket))


def _names(experiment: Experiment, offers: np.ndarray) -> dict[Name, list[int]]:
    """Each move is named where it was first offered and first chosen, by following those games again."""
    moves, firsts = np.unique(offers["move"], return_index=True)
    if len(moves) > MOST_NAMED:
        return {}
    chosen = np.flatnonzero(offers["was_chosen"])
    firsts = np.union1d(firsts, chosen[np.unique(offers["move"][chosen], return_index=True)[1]])
    names: dict[int, Name] = {}
    game = Playthrough(experiment, 0)
    for index, step, _, move, _ in offers[firsts].tolist():
        if game.index != index:
            game = Playthrough(experiment, index)
        game.legal()
        while len(game.moves) < step:
            game.make(game.choose())
            game.legal()
        question, dot, answer = game.name_of(move).partition(".")
        if dot:
            names[move] = question, answer
        else:  # `show_move` may say "hold 20" here, and "hold 3" there.
            words = (question or show_move(game, move)).split()
            earlier = names[move][1].split() if move in names else words
            names[move] = "", " ".join(word for word in words if word in earlier) or f"move {move}"
    found: dict[Name, list[int]] = {}
    for move, name in names.items():
        found.setdefault(name, []).append(move)
    return found
