"""How games go, counted separately for each thing that their set-up decided."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sim import kit
from sim.engine import labels
from sim.engine.labels import Labels, Name
from sim.engine.loop import length
from sim.engine.match import Match, context_of
from sim.engine.observer import NUMBERS, SHARES, Observer
from sim.engine.rule_functions import RuleFunction, functions_of
from sim.errors import BadInput
from sim.kit import layout, views
from sim.kit.codes import code_of
from sim.kit.primitives import call
from sim.kit.state import WON
from sim.kit.views import Function
from sim.observers.condition import Condition, Steps, fill_condition
from sim.observers.seat_notes import has_set_up
from sim.observers.splits import split_function, splits_of
from sim.observers.statistic import Statistic
from sim.replaying.set_ups import after_set_up
from sim.results.tally import ENDINGS, GROUPS, WIN

# After the endings come each seat's wins, and then for each role its wins and the won games that it was in.
GAMES, TURNS, MATCHED, FIRST_ENDING = range(4)
FIRST_SEAT = FIRST_ENDING + len(ENDINGS)


class SplitObserver(Observer):
    """Reads a split's labels once the set-up is over. A subclass counts the game under them."""

    split: Function
    condition: Condition
    labels: Labels
    setting_up: bool  # A game that asks may put questions to the players during its set-up.
    choices: Any = NUMBERS  # This counts the choices that players made during the set-up.
    sums: Any = NUMBERS  # These are indexed by the label's place, the group and the column.
    decided_labels: kit.Legal

    def start(self, match: Match) -> None:
        self.setting_up = True
        self.moved(match, 0)

    def offered(self, match: Match) -> None:
        self.choices[match.group] += self.setting_up and len(match.legal) > 1

    def moved(self, match: Match, turn: int) -> None:
        if self.setting_up and has_set_up(match):
            self.setting_up = False
            self.decided_labels.clear()
            call(self.split, match.state, match.rules, self.decided_labels)


class SetupObserver(SplitObserver):
    last_seen: Any = NUMBERS  # For each label's place, this is the last game that it counted in, from 1.
    game: Any = NUMBERS  # The columns of the current game.
    every: Any = NUMBERS  # The sums over all games, indexed by group and column.

    def end(self, match: Match, number: int) -> None:
        game, columns = self.game, len(self.game)
        self.note_game(match)
        for column in range(columns):
            self.every[match.group * columns + column] += game[column]
        for label in self.decided_labels:
            place = self.labels.place_of(label, match.index)
            if self.last_seen[place] != number + 1:
                self.last_seen[place] = number + 1
                for column in range(columns):
                    self.sums[(place * GROUPS + match.group) * columns + column] += game[column]

    def note_game(self, match: Match) -> None:
        state, game = match.state, self.game
        game.fill(0)
        game[GAMES], game[TURNS], game[MATCHED] = 1, length(match), self.condition.holds(match)
        game[FIRST_ENDING + state.ending - 1] = 1
        for seat in range(state.players):
            share = SHARES[kit.popcount(state.winners)] * state.has_won(seat)
            game[FIRST_SEAT + seat] = share
            if match.role_cards and state.ending == WON:
                role = FIRST_SEAT + state.players + 2 * match.roles[seat]
                game[role] = max(game[role], WIN * (share > 0)) if match.has_teams else game[role] + share
                game[role + 1] = 1


@dataclass(frozen=True)
class SplitCounts(Statistic):
    """What counting by game and counting by seat share. The first rule function gives the split's labels."""

    name: str
    steps: Steps = ()

    room: ClassVar[int]  # The places for labels, of which the last is for those that did not fit.
    way_to_fewer: ClassVar[str]

    def ready_labels(self, observer: SplitObserver, match: Match, words_per_group: int) -> None:
        observer.split = self.rule_functions[0].bound_to(context_of(match))
        fill_condition(observer.condition, self.steps)
        labels.make_room(observer.labels, self.room)
        observer.sums = layout.scratch("q", self.room * GROUPS * words_per_group)

    def labels_met(self, observer: SplitObserver) -> dict[int, int]:
        if labels.is_full(observer.labels):
            raise BadInput(
                f"{self.name} takes over {self.room - 1:,} values, which is the most to tell apart. "
                f"{self.way_to_fewer}"
            )
        return labels.met(observer.labels)


@dataclass(frozen=True)
class SetupCounts(SplitCounts):
    observer = SetupObserver
    room = 2**10
    way_to_fewer = "Group them in a function that is marked @kit.split, and give its name to --by."

    @property
    def key(self) -> tuple[str, ...]:
        return "by", self.name, repr(self.steps)

    @property
    def width(self) -> int:
        return FIRST_SEAT + self.experiment.players + 2 * len(self.experiment.game.roles)

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        return {"every": (self.width,), "choices": ()}

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return [split_function(functions_of(self.experiment), self.name)]

    def ready(self, observer: SetupObserver, match: Match, games: range) -> None:
        super().ready(observer, match, games)
        self.ready_labels(observer, match, self.width)
        observer.last_seen, observer.game = layout.scratch("q", self.room), layout.scratch("q", self.width)

    def named(self, observer: SetupObserver) -> list[tuple[Name, np.ndarray]]:
        game, met = self.experiment.game, self.labels_met(observer)
        known = labels.known_names("splits", game, self.experiment.card_names, self.name)
        for label, index in met.items():
            if label not in known:
                known.update(self._names_in(index))
        sums = layout.as_array(observer.sums).reshape(self.room, GROUPS, self.width)
        return [(known[label], sums[place].copy()) for place, label in enumerate(met)]

    def _names_in(self, index: int) -> dict[int, Name]:
        game, decided = after_set_up(self.experiment, index), list[Any]()
        doing, split = f"reading {self.name}", splits_of(self.experiment.game)[self.name]
        game.attempt(doing, split, views.clone(game.state), game.rules, decided.append)
        return {game.attempt(doing, code_of, value): labels.parts_of(value) for value in decided}

    def explain(self, index: int, error: Exception) -> None:
        self._names_in(index)
