"""The counts that every run keeps. `sim.results.tally` says what each column means."""

import math
from typing import Any, NamedTuple

from sim import kit
from sim.engine.experiment import Experiment
from sim.engine.loop import length
from sim.engine.match import STATE, Match
from sim.engine.observer import FRACTIONS, NUMBERS, SHARES, Observer
from sim.kit.primitives import word
from sim.kit.state import MOST_SEATS, WON
from sim.loading.game import MOST_EVENTS, MOST_MEASURES, MOST_ROLES, Game
from sim.observers.seat_notes import SeatNotes
from sim.observers.tracks import MOST_TRACKS, tracks_of
from sim.results.tally import (
    ENDINGS,
    EXAMPLES,
    GROUPS,
    NOTED,
    POINT,
    SHARED,
    SIDES,
    STAGES,
    STARTS,
    TIMED_GAMES,
    TIMED_TURNS,
)

FIRST_EVENT = STATE.members["events"][0]
ANYONE, WINNER, LOSER = range(len(SIDES))


class Points(kit.Record):
    """A sum of fractions, kept exactly as two whole numbers."""

    whole: int
    part: int

    def add(self, number: float) -> None:
        whole = math.floor(number)
        self.whole += whole
        self.part += int((number - whole) * POINT + 0.5)


class Results(kit.Record):
    games: int
    wins: int


class Group(kit.Record):
    games: int
    turns: int
    decisions: int
    choices: int
    endings: kit.Array = kit.array(len(ENDINGS))
    lead_changes: int
    comeback: int
    margin: Points
    stages: kit.Array = kit.array(len(STAGES), of=Results)
    seat_wins: kit.Array = kit.array(MOST_SEATS)
    player_wins: kit.Array = kit.array(MOST_SEATS)
    scores: kit.Array = kit.array(MOST_SEATS, of=Points)
    player_scores: kit.Array = kit.array(MOST_SEATS, of=Points)
    event_counts: kit.Array = kit.array(MOST_EVENTS)
    event_games: kit.Array = kit.array(MOST_EVENTS)
    measures: kit.Array = kit.array(MOST_MEASURES, of=Points)
    # Each pair of roles that was in one game. A role always meets itself.
    meetings: kit.Array = kit.array(MOST_ROLES, MOST_ROLES, of=Results)
    shared_wins: int
    starts: kit.Array = kit.array(MOST_SEATS)  # The games that each seat began, but for the first seat.
    # What `seat_wins` would gain if seats counted from the starter, and `meetings` if roles were as they end.
    seat_wins_recount: kit.Array = kit.array(MOST_SEATS)
    meetings_recount: kit.Array = kit.array(MOST_ROLES, MOST_ROLES, of=Results)
    sides: kit.Array = kit.array(len(SIDES))  # The number of seats on each side.
    tracks: kit.Array = kit.array(MOST_TRACKS, len(SIDES), of=Points)


class StandardObserver(Observer):
    events: int
    timed: bool  # This and the next six are facts about the current game.
    is_watched: bool  # Whether it is timed or has splits to read. One test for each move is quicker than two.
    decisions: int
    choices: int
    is_setting_up: bool  # A game that asks may put questions to the players during its set-up.
    starter: int  # The seat that the set-up left to move.
    final_roles: kit.Pile = kit.pile(MOST_ROLES)
    turns: Any = NUMBERS  # This and the next three have an entry for each game of the block.
    outcomes: Any = NUMBERS
    kept_numbers: Any = NUMBERS  # This is empty unless a row is wanted for each game.
    kept_fractions: Any = FRACTIONS
    full: int  # A bit for each kind of example of which there are enough: the events, then the endings.
    examples: kit.Array = kit.array(MOST_EVENTS + len(ENDINGS), of=kit.pile(EXAMPLES))
    events_seen: kit.Array = kit.array(MOST_EVENTS)
    event_turns: kit.Array = kit.array(MOST_EVENTS, TIMED_TURNS)
    groups: kit.Array = kit.array(GROUPS, of=Group)
    seats: SeatNotes

    def start(self, match: Match) -> None:
        self.decisions = self.choices = 0
        self.timed = match.index < TIMED_GAMES and self.events > 0
        if self.timed:
            self.events_seen.fill(0)
        self.starter = match.state.seat
        self.is_setting_up = match.blank._between_turns != 0 and match.state._between_turns == 0
        self.is_watched = self.timed | self.seats.has_splits | self.is_setting_up
        if kit.rarely(self.seats.has_splits):
            self.seats.start(match)

    def offered(self, match: Match) -> None:
        self.decisions += 1
        self.choices += len(match.legal)

    def moved(self, match: Match, turn: int) -> None:
        if kit.rarely(self.is_watched):
            self.watch(match, turn)

    def watch(self, match: Match, turn: int) -> None:
        state = match.state
        self.seats.moved(match)
        if self.is_setting_up and state._between_turns:
            self.starter, self.is_setting_up = state.seat, False
            self.is_watched = self.timed | self.seats.has_splits
        if self.timed and (state.turn != turn or state.ending):
            for event in range(self.events):
                more = event_count(state, event) - self.events_seen[event]
                if more:
                    self.event_turns[event, max(0, min(turn, TIMED_TURNS - 1))] += more
                    self.events_seen[event] += more

    def end(self, match: Match, number: int) -> None:
        state, turns, group = match.state, length(match), self.groups[match.group]
        self.turns[number], self.outcomes[number] = turns, state.ending << MOST_SEATS | state.winners
        group.games += 1
        group.turns += turns
        group.decisions += self.decisions
        group.choices += self.choices
        group.endings[state.ending - 1] += 1
        share = SHARES[kit.popcount(state.winners)]
        for seat in kit.each_bit(state.winners):
            group.seat_wins[seat] += share
            group.player_wins[match.sitting[seat]] += share
        group.shared_wins += share < SHARES[1] and state.winners != 0
        if kit.rarely(self.starter != 0):
            recount_seats(state, group, self.starter % state.players, share)
        self.count_events(match, group)
        count_points(match, group)
        if match.follows_lead:
            count_lead(match, group, turns, share)
        if match.role_cards:
            count_roles(match, match.roles, group.meetings, share, 1)
            self.recount_roles(match, group, share)
        if kit.rarely(self.seats.tracks):
            self.count_tracks(match, group, number)
        if self.kept_numbers:
            self.keep_row(match, number)

    def count_events(self, match: Match, group: Group) -> None:
        state = match.state
        kinds = 1 << (MOST_EVENTS + state.ending - 1)
        for event in range(self.events):
            count = event_count(state, event)
            group.event_counts[event] += count
            group.event_games[event] += count > 0
            kinds |= (count > 0) << event
        for kind in kit.each_bit(kinds & ~self.full):
            self.examples[kind].add(match.index)
            if len(self.examples[kind]) == EXAMPLES:
                self.full |= 1 << kind

    def recount_roles(self, match: Match, group: Group, share: int) -> None:
        self.final_roles, has_changed = match.roles, False
        for seat in range(match.state.players):
            self.final_roles[seat] = int(match.state.role[seat])
            has_changed |= self.final_roles[seat] != match.roles[seat]
        if has_changed:
            count_roles(match, match.roles, group.meetings_recount, share, -1)
            count_roles(match, self.final_roles, group.meetings_recount, share, 1)

    def count_tracks(self, match: Match, group: Group, number: int) -> None:
        state, notes = match.state, self.seats
        notes.read_tracks(match, number)
        for seat in range(state.players):
            side = kit.pick(state.has_won(seat), WINNER, LOSER)
            group.sides[side] += 1
            group.sides[ANYONE] += 1
            for track in range(notes.tracks):
                group.tracks[track, side].add(notes.values[track * state.players + seat])
                group.tracks[track, ANYONE].add(notes.values[track * state.players + seat])

    def keep_row(self, match: Match, number: int) -> None:
        """Keep this game's row: each event's count, each seat's role and score, and each measure."""
        seats = match.state.players
        first = number * (self.events + seats)
        for event in range(self.events):
            self.kept_numbers[first + event] = event_count(match.state, event)
        for seat in range(min(seats, len(match.roles))):
            self.kept_numbers[first + self.events + seat] = match.roles[seat]
        first = number * (seats + match.measure_count)
        for seat in range(seats):
            self.kept_fractions[first + seat] = match.scores[seat]
        for measure in range(match.measure_count):
            self.kept_fractions[first + seats + measure] = match.measures[measure]


def event_count(state: kit.State, event: int) -> int:
    return word(state, FIRST_EVENT + 8 * event)


def count_points(match: Match, group: Group) -> None:
    for measure in range(match.measure_count):
        group.measures[measure].add(match.measures[measure])
    if match.has_score:
        for seat in range(match.state.players):
            group.scores[seat].add(match.scores[seat])
    if match.has_score and match.seatings > 1:
        for seat in range(match.state.players):
            group.player_scores[match.sitting[seat]].add(match.scores[seat])


def is_alone(seats: int) -> bool:
    return kit.popcount(seats) == 1


def count_lead(match: Match, group: Group, turns: int, share: int) -> None:
    state, leaders = match.state, match.leaders
    winners, leader, changes = state.winners, 0, 0
    for turn in range(turns + 1):
        latest = kit.pick(is_alone(leaders[turn]), leaders[turn], leader)
        changes += latest != leader
        leader = latest
    group.lead_changes += changes - (leader != 0)  # The first to lead takes it from nobody.
    for stage in range(len(STAGES)):
        leading = leaders[turns * (stage + 1) // (len(STAGES) + 1)]
        group.stages[stage].games += is_alone(leading)
        group.stages[stage].wins += share * (is_alone(leading) & (leading & winners != 0))
    if state.ending == WON:
        group.comeback += leaders[turns // 2] & winners == 0
        if kit.popcount(winners) < state.players:
            ahead = behind = -math.inf
            for seat in range(state.players):
                ahead = max(ahead, match.scores[seat] if state.has_won(seat) else -math.inf)
                behind = max(behind, -math.inf if state.has_won(seat) else match.scores[seat])
            group.margin.add(ahead - behind)


def recount_seats(state: kit.State, group: Group, starter: int, share: int) -> None:
    group.starts[starter] += 1
    for seat in kit.each_bit(state.winners):
        group.seat_wins_recount[seat] -= share
        group.seat_wins_recount[(seat + state.players - starter) % state.players] += share


def count_roles(match: Match, roles: kit.Pile, meetings: kit.Array, share: int, times: int) -> None:
    """Count this game so many `times`, as if the seats had these roles."""
    present = 0
    for seat in range(match.state.players):
        present |= 1 << roles[seat]
    for other in kit.each_bit(present):
        for role in kit.each_bit(present):
            meetings[role, other].games += times
        counted = 0
        for seat in kit.each_bit(match.state.winners):
            role = roles[seat]
            if not match.has_teams:
                meetings[role, other].wins += share * times
            elif not counted >> role & 1:
                meetings[role, other].wins += SHARES[1] * times
            counted |= 1 << role


class TallyKind(NamedTuple):
    """All that decides which columns a tally has, and where their sums are."""

    game: Game
    players: int
    rotates: bool
    is_tracked: bool

    @classmethod
    def of(cls, experiment: Experiment) -> "TallyKind":
        return cls(experiment.game, experiment.players, experiment.seatings > 1, experiment.is_tracked)


def columns_of(kind: TallyKind) -> dict[str, tuple[Any, ...]]:
    """Each column of a tally, with the path to its sum within a group."""
    game, players = kind.game, kind.players
    columns: dict[str, tuple[Any, ...]] = {
        name: (name,) for name in ("games", "turns", "decisions", "choices")
    }
    columns |= {f"end.{ending}": ("endings", place) for place, ending in enumerate(ENDINGS)}
    columns |= {f"win.seat{seat + 1}": ("seat_wins", seat) for seat in range(players)}
    columns |= {f"win.player{seat + 1}": ("player_wins", seat) for seat in range(players)}
    for place, event in enumerate(game.events):
        columns |= {f"count.{event}": ("event_counts", place), f"games.{event}": ("event_games", place)}
    columns |= {f"measure.{name}": ("measures", place) for place, name in enumerate(game.measures)}
    for first, role in enumerate(game.roles):
        for second in range(len(game.roles)):
            for part in ("games", "wins"):
                name = f"role.{part}.{role}" if first == second else f"meet.{part}.{first}.{second}"
                columns[name] = ("meetings", first, second, part)
    if game.has("score"):
        columns |= {f"score.seat{seat + 1}": ("scores", seat) for seat in range(players)}
        by_player = "player_scores" if kind.rotates else "scores"
        columns |= {f"score.player{seat + 1}": (by_player, seat) for seat in range(players)}
    if game.has_leaders(players):
        columns |= {name: (name,) for name in ("lead_changes", "comeback", "margin")}
        for place, stage in enumerate(STAGES):
            columns |= {f"leader.{part}.{stage}": ("stages", place, part) for part in ("games", "wins")}
    for place, track in enumerate(tracks_of(game) if kind.is_tracked else ()):
        for side, who in enumerate(SIDES) if track.kind != "score" else ():
            columns |= {f"seats.{who}": ("sides", side), f"{track.key}.{who}": ("tracks", place, side)}
    return columns


def recounts_of(kind: TallyKind) -> dict[str, tuple[Any, ...]]:
    """As `columns_of`, for a tally's `recounts`."""
    recounts: dict[str, tuple[Any, ...]] = {NOTED: ("games",), SHARED: ("shared_wins",)}
    recounts |= {f"{STARTS}{seat + 1}": ("starts", seat) for seat in range(1, kind.players)}
    for name, (first, *rest) in columns_of(kind).items():
        if first in ("seat_wins", "meetings"):
            recounts[name] = (f"{first}_recount", *rest)
    return recounts


def tally_columns(experiment: Experiment) -> tuple[str, ...]:
    return tuple(columns_of(TallyKind.of(experiment)))
