"""Playing a range of games and counting what happens in them. `sim.tally` says what each sum means."""

import math
from typing import Any

from sim import kit
from sim.engine.game import MOST_EVENTS, MOST_MEASURES, MOST_ROLES, Game
from sim.engine.loop import STATE, Match, apply, begin, conclude, decide, length, offer
from sim.kit import layout
from sim.kit.primitives import word
from sim.kit.state import MOST_SEATS, WON
from sim.tally import ENDINGS, EXAMPLES, GROUPS, POINT, STAGES, TIMED_GAMES, TIMED_TURNS, WIN

FIRST_EVENT = STATE.members["events"][0]
SHARES = tuple(WIN // max(winners, 1) for winners in range(MOST_SEATS + 1))
NUMBERS, FRACTIONS = layout.link(layout.scratch_shape("q")), layout.link(layout.scratch_shape("d"))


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
    meetings: kit.Array = kit.array(
        MOST_ROLES, MOST_ROLES, of=Results
    )  # A role meets itself in all its games.


class Flag(kit.Record):
    raised: bool


class Sums(kit.Record):
    stop: Any = layout.link(layout.shape_of(Flag))
    stride: int
    events: int
    turns: Any = NUMBERS  # For each game, like the next three.
    outcomes: Any = NUMBERS
    kept_numbers: Any = NUMBERS  # Empty, unless a row is wanted for each game.
    kept_fractions: Any = FRACTIONS
    full: int  # A bit for each kind of example of which there are enough: the events, then the endings.
    examples: kit.Array = kit.array(MOST_EVENTS + len(ENDINGS), of=kit.pile(EXAMPLES))
    events_seen: kit.Array = kit.array(MOST_EVENTS)
    event_turns: kit.Array = kit.array(MOST_EVENTS, TIMED_TURNS)
    groups: kit.Array = kit.array(GROUPS, of=Group)


SUMS, GROUP = layout.shape_of(Sums), layout.shape_of(Group)


def play_games(match: Match, sums: Sums, lo: int, hi: int) -> int:
    """Returns how many were played, which is fewer only if it was told to stop."""
    state, rules, stop = match.state, match.rules, sums.stop
    number, place = lo // sums.stride % GROUPS, lo % sums.stride
    for index in range(lo, hi):
        begin(match, index)
        timed = index < TIMED_GAMES and sums.events > 0
        if timed:
            sums.events_seen.fill(0)
        decisions = choices = 0
        while not state.ending and not stop.raised:
            offer(match, state, rules)
            decisions += 1
            choices += len(match.legal)
            turn = state.turn
            apply(match, state, rules, decide(match, state, rules))
            if kit.rarely(timed):
                time_events(sums, state, turn)
        if stop.raised:
            return index - lo
        conclude(match)
        group = sums.groups[number]
        group.decisions += decisions
        group.choices += choices
        count_game(match, sums, group, index - lo)
        place += 1
        if place == sums.stride:
            number, place = number + 1 if number + 1 < GROUPS else 0, 0
    return hi - lo


def time_events(sums: Sums, state: kit.State, turn: int) -> None:
    for event in range(sums.events):
        count = word(state, FIRST_EVENT + 8 * event)
        if count != sums.events_seen[event]:
            sums.event_turns[event, max(0, min(turn, TIMED_TURNS - 1))] += count - sums.events_seen[event]
            sums.events_seen[event] = count


def count_game(match: Match, sums: Sums, group: Group, row: int) -> None:
    state, turns = match.state, length(match)
    sums.turns[row], sums.outcomes[row] = turns, state.ending << MOST_SEATS | state.winners
    group.games += 1
    group.turns += turns
    group.endings[state.ending - 1] += 1
    share = SHARES[kit.popcount(state.winners)]
    for seat in kit.each_bit(state.winners):
        group.seat_wins[seat] += share
        group.player_wins[match.sitting[seat]] += share

    kinds = 1 << (MOST_EVENTS + state.ending - 1)
    for event in range(sums.events):
        count = word(state, FIRST_EVENT + 8 * event)
        group.event_counts[event] += count
        group.event_games[event] += count > 0
        kinds |= (count > 0) << event
    for kind in kit.each_bit(kinds & ~sums.full):
        sums.examples[kind].add(match.index)
        sums.full |= (len(sums.examples[kind]) == EXAMPLES) << kind

    for measure in range(match.measure_count):
        group.measures[measure].add(match.measures[measure])
    if match.has_score:
        for seat in range(state.players):
            group.scores[seat].add(match.scores[seat])
    if match.for_score:
        for seat in range(state.players):
            group.player_scores[match.sitting[seat]].add(match.scores[seat])
    if match.follows_lead:
        count_lead(match, group, turns, share)
    if match.role_cards:
        count_roles(match, group, share)
    if sums.kept_numbers:
        keep_row(match, sums, row)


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


def count_roles(match: Match, group: Group, share: int) -> None:
    present = 0
    for seat in range(match.state.players):
        present |= 1 << match.roles[seat]
    for other in kit.each_bit(present):
        for role in kit.each_bit(present):
            group.meetings[role, other].games += 1
        for seat in kit.each_bit(match.state.winners):
            group.meetings[match.roles[seat], other].wins += share


def keep_row(match: Match, sums: Sums, row: int) -> None:
    """Each event's count and each seat's role, and then each seat's score and each measure."""
    seats = match.state.players
    first = row * (sums.events + seats)
    for event in range(sums.events):
        sums.kept_numbers[first + event] = word(match.state, FIRST_EVENT + 8 * event)
    for seat in range(min(seats, len(match.roles))):
        sums.kept_numbers[first + sums.events + seat] = match.roles[seat]
    first = row * (seats + match.measure_count)
    for seat in range(seats):
        sums.kept_fractions[first + seat] = match.scores[seat]
    for measure in range(match.measure_count):
        sums.kept_fractions[first + seats + measure] = match.measures[measure]


def follows_lead(game: Game, players: int) -> bool:
    return game.has("score") and players > 1 and not game.cooperative


def columns_of(game: Game, players: int) -> dict[str, tuple[Any, ...]]:
    """Each column of a tally, with the path to its sum within a group."""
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
    if game.for_score:
        columns |= {f"score.player{seat + 1}": ("player_scores", seat) for seat in range(players)}
    if follows_lead(game, players):
        columns |= {name: (name,) for name in ("lead_changes", "comeback", "margin")}
        for place, stage in enumerate(STAGES):
            columns |= {f"leader.{part}.{stage}": ("stages", place, part) for part in ("games", "wins")}
    return columns
