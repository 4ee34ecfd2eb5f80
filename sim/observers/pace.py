"""How long players wait, how long they are out, and in whose turns the events happen."""

from typing import Any

from sim import kit
from sim.engine.loop import length
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, Observer
from sim.kit.state import MOST_SEATS
from sim.loading.game import MOST_EVENTS
from sim.observers.standard import event_count
from sim.observers.statistic import Statistic
from sim.results.tally import WIN

# A decision here is a choice among two or more moves. `SAT_OUT` sums shares of a game, in `WIN` units.
TURNS, DECISIONS, WAIT_IN_TURNS, WAIT_IN_DECISIONS, GAMES_WITH_ONE_OUT, SEATS_OUT, SAT_OUT, COLUMNS = range(8)


class PaceObserver(Observer):
    events: int
    owner: int  # The seat whose turn it is.
    events_seen: kit.Array = kit.array(MOST_EVENTS)
    out: int  # A bit for each seat that is out of the game.
    out_since: kit.Array = kit.array(MOST_SEATS)
    last_turn: kit.Array = kit.array(MOST_SEATS)  # The turn of each seat's latest decision.
    last_decision: kit.Array = kit.array(MOST_SEATS)  # The number of that decision, counted from 1.
    game: kit.Array = kit.array(COLUMNS)
    pace: Any = NUMBERS
    seat_events: Any = NUMBERS  # These are indexed by group, event and seat.

    def start(self, match: Match) -> None:
        self.game.fill(0)
        self.last_decision.fill(0)
        self.owner, self.out = match.state.seat, 0
        for event in range(self.events):
            self.events_seen[event] = event_count(match.state, event)
        self.note_who_is_out(match.state)

    def offered(self, match: Match) -> None:
        state, game = match.state, self.game
        if len(match.legal) > 1:
            game[DECISIONS] += 1
            if self.last_decision[state.seat]:
                others = game[DECISIONS] - self.last_decision[state.seat] - 1
                game[WAIT_IN_DECISIONS] = max(game[WAIT_IN_DECISIONS], others)
                game[WAIT_IN_TURNS] = max(game[WAIT_IN_TURNS], state.turn - self.last_turn[state.seat] - 1)
            self.last_turn[state.seat], self.last_decision[state.seat] = state.turn, game[DECISIONS]

    def moved(self, match: Match, turn: int) -> None:
        state = match.state
        for event in range(self.events):
            count = event_count(state, event)
            if count != self.events_seen[event]:
                place = (match.group * self.events + event) * state.players + self.owner
                self.seat_events[place] += count - self.events_seen[event]
                self.events_seen[event] = count
        if not state.in_turn and 0 <= state.seat < state.players:
            self.owner = state.seat
        if kit.rarely(state.eliminated != self.out):
            self.note_who_is_out(state)

    def note_who_is_out(self, state: kit.State) -> None:
        for seat in kit.each_bit(state.eliminated & ~self.out):
            self.out_since[seat] = state.turn + state.in_turn
        self.out = state.eliminated

    def end(self, match: Match, number: int) -> None:
        game = self.game
        game[TURNS] = length(match)
        for seat in kit.each_bit(self.out):
            if self.out_since[seat] < game[TURNS]:
                game[GAMES_WITH_ONE_OUT] = 1
                game[SEATS_OUT] += 1
                game[SAT_OUT] += (WIN * (game[TURNS] - self.out_since[seat]) + game[TURNS] // 2) // game[
                    TURNS
                ]
        for column in range(COLUMNS):
            self.pace[match.group * COLUMNS + column] += game[column]


class Pace(Statistic):
    observer = PaceObserver

    @property
    def key(self) -> tuple[str, ...]:
        return ("pace",)

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        return {
            "pace": (COLUMNS,),
            "seat_events": (len(self.experiment.game.events), self.experiment.players),
        }

    def ready(self, observer: PaceObserver, match: Match, games: range) -> None:
        super().ready(observer, match, games)
        observer.events = len(self.experiment.game.events)
