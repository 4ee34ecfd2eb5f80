"""How games go, counted separately for each thing that their set-up decided."""

from dataclasses import dataclass
from typing import Any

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

ROOM = 2**10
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
class SetupCounts(Statistic):
    split: str
    steps: Steps = ()

    observer = SetupObserver

    @property
    def key(self) -> tuple[str, ...]:
        return "by", self.split, repr(self.steps)

    @property
    def width(self) -> int:
        return FIRST_SEAT + self.experiment.players + 2 * len(self.experiment.game.roles)

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        return {"every": (self.width,), "choices": ()}

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return [split_function(functions_of(self.experiment), self.split)]

    def ready(self, observer: SetupObserver, match: Match, games: range) -> None:
        super().ready(observer, match, games)
        observer.split = self.rule_functions[0].bound_to(context_of(match))
        fill_condition(observer.condition, self.steps)
        labels.make_room(observer.labels, ROOM)
        observer.last_seen, observer.game = layout.scratch("q", ROOM), layout.scratch("q", self.width)
        observer.sums = layout.scratch("q", ROOM * GROUPS * self.width)

    def named(self, observer: SetupObserver) -> list[tuple[Name, np.ndarray]]:
        game, met = self.experiment.game, labels.met(observer.labels)
        if labels.is_full(observer.labels):
            raise BadInput(
                f"{self.split} takes over {ROOM - 1:,} values, "
                "which is the most to tell apart. Group them in "
                "a function that is marked @kit.split, and give its name to --by."
            )
        known = labels.known_names("splits", game, self.experiment.card_names, self.split)
        for label, index in met.items():
            if label not in known:
                known.update(self._names_in(index))
        sums = layout.as_array(observer.sums).reshape(ROOM, GROUPS, self.width)
        return [(known[label], sums[place].copy()) for place, label in enumerate(met)]

    def _names_in(self, index: int) -> dict[int, Name]:
        game, decided = after_set_up(self.experiment, index), list[Any]()
        doing, split = f"reading {self.split}", splits_of(self.experiment.game)[self.split]
        game.attempt(doing, split, views.clone(game.state), game.rules, decided.append)
        return {game.attempt(doing, code_of, value): labels.parts_of(value) for value in decided}

    def explain(self, index: int, error: Exception) -> None:
        self._names_in(index)
