"""A first look at a game, in random play: what can be seen, how large it gets, and how long games last."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from sim import kit
from sim.engine.compiling import compiles
from sim.engine.experiment import Experiment
from sim.engine.match import Match, context_of
from sim.engine.observer import Observer
from sim.engine.rule_functions import GENERIC_SEARCH, RuleFunction, functions_of
from sim.engine.seating import new_search
from sim.errors import GameError, Unsuited
from sim.kit import layout
from sim.kit.bits import wrapping_product, wrapping_sum
from sim.kit.dice import stream
from sim.kit.state import DEADLOCKED, LOST, TIMED_OUT
from sim.learning import entries, readings, tables
from sim.learning.encoder import Encoder, fill_encoder
from sim.learning.features import (
    BITS,
    COUNTS,
    FACTS,
    FIRST_ITEMS,
    FRACTION,
    FRACTION_STEPS,
    NUMBER,
    NUMBER_BUCKETS,
    OWNED,
    TOP,
    TOTALS,
    TRACK,
    Feature,
    as_bits,
    features_of,
)
from sim.learning.network import (
    LEAD_PARTS,
    MOST_KNOTS,
    MOST_KNOWN_MOVES,
    MOST_SLOTS,
    InputLayout,
    Numbering,
    Slot,
    codes_in,
)
from sim.learning.policy import MOST_RECALLED
from sim.learning.readings import OBJECTS, PARTS, TRACKS, Readings
from sim.observers import block
from sim.observers.statistic import Statistic

LOOKS, MOST_BUCKETS_READ = 40_000, 200_000_000  # It reads so many positions, or fewer of a large state.
FIRST_GAMES, MOST_GAMES, MOST_DECISIONS = 16, 16_384, 4_000_000
MOST_STUCK_GAMES = 64  # A game that gets stuck is slow to play, since each deadlock is proved.
KNOTS_TO_THE_TOP = 12
MOST_REPLIES = 40  # With more moves than these at a time, trying each reply to each takes too long.
LARGE, VAST = 2**8, 2**24  # A large number may be a set of bits, and a vast one is nothing else.
FEW_POSITIONS = 1500  # With no more than these, each position can have a row of its own.
SHORT_GAME = 60  # If a game with secrets has no more decisions than this, a player recalls the whole of it.
RECALLED_IN_A_TURN = 2  # Otherwise it recalls so many answers of the turn, which may be only in variables.
MANY_NAMES = 24  # With more options than these that are words or tuples, the parts of a tuple are read.
# A list with so many different numbers holds places. With so many slots for places, the game has a map.
MANY_PLACES, A_MAP = 16, 200
CHANGE_BOOST = 3  # One move changes a large number by only a little, so a change has a finer scale.
_NUMBERS = (NUMBER, FRACTION, TRACK)
_ODD = kit.signed(0x9E3779B97F4A7C15)


class Design(NamedTuple):
    """How a candidate judges its options, beyond knowing them by name."""

    looks_up: bool = False  # Whether it reads an option's parts, and the entries that they index.
    imagines: bool = False
    has_mentor: bool = False


class Seen(kit.Record):
    """The range of the values that one bucket has had."""

    least: int
    most: int
    filled: int  # How often it was not 0.
    total: int


class Surveyor(Observer):
    encoder: Encoder
    values: Any = tables.NUMBERS
    seen: Any = tables.many(Seen)
    readings: Readings
    known: Numbering  # The moves that have been offered.
    named: int  # How many of those are words or tuples, and not numbers or cards.
    positions: Numbering  # A hash of what was seen at each look.
    search: Any = layout.link(GENERIC_SEARCH)
    every: int  # It looks at one decision in so many.
    looks: int
    decisions: int
    moves: int
    endings: kit.Array = kit.array(TIMED_OUT + 1)
    turns: int
    longest: int  # The most turns in any game that came to an end.
    rolls_in_setup: bool
    rolls_in_play: bool
    secret_answers: bool
    dice: int
    leads: float
    lead_squares: float

    def start(self, match: Match) -> None:
        self.dice = match.dice.position
        self.rolls_in_setup |= self.dice != stream(match.seed, match.index) or len(match.role_cards) > 0

    def offered(self, match: Match) -> None:
        if len(match.legal) < 2:
            return
        state, position = match.state, 0
        self.decisions += 1
        self.moves += len(match.legal)
        self.secret_answers |= match.state._secret != 0
        for move in match.legal:
            count, code = self.known.count, wrapping_sum(move, wrapping_product(state._question, -1))
            self.known.add(move)
            self.named += self.known.count > count and not -VAST < code < VAST
        if match.seat_rngs[match.state.seat].position % self.every == 0:
            self.readings.take(state, state, match.rules, state.seat)
            self.encoder.encode(state, state.seat, self.readings, self.values)
            for slot in range(self.encoder.count):
                seen, value = self.seen[slot], self.values[slot]
                seen.least, seen.most = min(seen.least, value) if self.looks else value, max(seen.most, value)
                seen.filled += value != 0
                seen.total += min(value, VAST)
                position = wrapping_sum(wrapping_product(position, _ODD), value)
            self.positions.add(position)
            self.looks += 1

    def end(self, match: Match, number: int) -> None:
        state = match.state
        self.endings[state.ending] += 1
        self.turns += state.turn + 1
        self.longest = max(self.longest, state.turn + 1 if state.ending < TIMED_OUT else 0)
        self.rolls_in_play |= match.dice.position != self.dice
        for seat in range(state.players):
            lead = self.search.standing(state, seat)
            self.leads += lead
            self.lead_squares += lead * lead


@dataclass(frozen=True)
class _Surveying(Statistic):
    every: int = 1
    wanted: tuple[str, ...] = ()  # The functions of `Readings` that it calls.

    observer = Surveyor

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return list(readings.functions_for(self.experiment, self.wanted).values())

    def ready(self, observer: Surveyor, match: Match, games: range) -> None:
        features = [features_of(self.experiment, seat) for seat in range(self.experiment.players)]
        firsts = _firsts(features[0])
        count = 1 + sum(feature.buckets for feature in features[0])
        fill_encoder(
            observer.encoder,
            features,
            lambda each, _: range(firsts[each.name], firsts[each.name] + each.buckets),
            count,
        )
        observer.values, observer.seen = layout.scratch("q", count), tables.new_records(Seen, count)
        observer.every = self.every
        observer.known.room, observer.positions.room = MOST_KNOWN_MOVES, FEW_POSITIONS + 1
        readings.make_room(observer.readings, self.wanted)
        for name, function in readings.functions_for(self.experiment, self.wanted).items():
            setattr(observer.readings, name, function.bound_to(context_of(match)))
        observer.search = new_search(match, self.experiment, GENERIC_SEARCH, compiled=True)


def _firsts(features: tuple[Feature, ...]) -> dict[str, int]:
    starts = accumulate((feature.buckets for feature in features), initial=1)
    return dict(zip((feature.name for feature in features), starts, strict=False))


class Survey:
    def __init__(self, experiment: Experiment) -> None:
        """Play the survey's games. `experiment` has a table of random players."""
        self.experiment, self.features = experiment, features_of(experiment, 0)
        game = experiment.game
        self._readings = self._compiled(
            *[TRACKS] * bool(readings.tracks_read(game)), *[OBJECTS] * bool(game.catalog)
        )
        self._plans: dict[Design, tuple[InputLayout, float]] = {}
        first = self._play(FIRST_GAMES, 2**40)
        length = max(1.0, first.decisions / FIRST_GAMES)
        self.games = max(FIRST_GAMES, min(MOST_GAMES, int(MOST_DECISIONS / 16 / length)))
        if first.endings[TIMED_OUT] + first.endings[DEADLOCKED] == FIRST_GAMES:
            self.games = min(self.games, MOST_STUCK_GAMES)
        looks = min(LOOKS, MOST_BUCKETS_READ // first.encoder.count + 1)
        surveyor = self._play(self.games, max(1, int(length * self.games / looks)))
        if surveyor.endings[TIMED_OUT] + surveyor.endings[DEADLOCKED] == self.games:
            raise Unsuited(
                f"no player can learn {experiment.game.name}: none of {self.games:,} games of random play "
                f"came to an end within {experiment.max_turns:,} turns, so there is no win to learn from. "
                "Give the game a last round, or a limit after which the best score wins."
            )
        self._seen, self._firsts = tables.columns(surveyor.seen), _firsts(self.features)
        self._looks = max(1, surveyor.looks)
        self.moves, self.longest, self.rolls_in_play = (
            codes_in(surveyor.known),
            surveyor.longest,
            surveyor.rolls_in_play,
        )
        self._named = surveyor.named
        has_rivals = experiment.players > 1 and not game.cooperative
        self.is_tabular = has_rivals and surveyor.positions.count <= min(FEW_POSITIONS, self._looks / 8)
        self._is_shuffled = surveyor.rolls_in_setup
        self.has_secrets = experiment.game.has_secrets or surveyor.secret_answers
        self.has_luck = surveyor.rolls_in_setup or surveyor.rolls_in_play
        self.decisions = surveyor.decisions / self.games  # This and the next are means for one game.
        self.turns = surveyor.turns / self.games
        self.choices = surveyor.moves / max(1, surveyor.decisions)
        self.ever_lost = surveyor.endings[LOST] + surveyor.endings[DEADLOCKED] > 0
        count = self.games * experiment.players
        self.usual_lead = surveyor.leads / count
        variance = surveyor.lead_squares / count - self.usual_lead * self.usual_lead
        self.lead_spread = math.sqrt(variance) if 1e-12 < variance < math.inf else 1.0

    def _play(self, games: int, every: int) -> Any:
        surveying = _Surveying(self.experiment, every, self._readings)
        try:
            return block.observe(self.experiment, [surveying], range(games), 1, None)[0]
        except GameError:
            if TRACKS not in self._readings:
                raise
        # A track may have been written only for the end of a turn. If the fault is the game's, it recurs.
        self._readings = tuple(name for name in self._readings if name != TRACKS)
        return self._play(games, every)

    def _compiled(self, *names: str) -> tuple[str, ...]:
        """Those of these functions of `Readings` that can be compiled. A player does without the others."""
        functions = readings.functions_for(self.experiment, names)
        return tuple(name for name in names if compiles(functions[name]))

    def _of(self, feature: Feature) -> Any:
        return self._seen[self._firsts[feature.name] :][: feature.buckets]

    @cached_property
    def _places(self) -> set[str]:
        """The features that only name places on a shuffled map, and so are noise beside the effects."""
        wide = {
            feature.name: int((self._of(feature)["filled"] > 0).sum())
            for feature in self.features
            if feature.how in (COUNTS, TOP, TOTALS, OWNED) and feature.buckets == NUMBER_BUCKETS
            if not (feature.cards or feature.kinds)
        }
        wide = {name: count for name, count in wide.items() if count > MANY_PLACES}
        return set(wide) if self._is_shuffled and sum(wide.values()) > A_MAP else set()

    @property
    def has_map(self) -> bool:
        return bool(self._places)

    def plan(self, design: Design) -> tuple[InputLayout, float]:
        """The inputs to give a network, and how many of its slots are filled at a time."""
        if design not in self._plans:
            self._plans[design] = self._plan(design)
        return self._plans[design]

    def _plan(self, design: Design) -> tuple[InputLayout, float]:
        game, imagines = self.experiment.game, design.imagines
        cards: dict[Any, set[int]] = {}  # Good players meet cards in places where random ones never do.
        for feature in self.features:
            cards.setdefault(feature.cards, set()).update(self._of(feature)["filled"].nonzero()[0].tolist())
        features = [feature for feature in self.features if self._is_read(feature, imagines)]
        slots = [
            slot for feature in features for slot in self._slots(feature, cards[feature.cards], imagines)
        ]
        cut = sorted((filled for _, filled in slots), reverse=True)[MOST_SLOTS:]
        slots = [slot for slot in slots if not cut or slot[1] > cut[0]] or slots[:MOST_SLOTS]
        lead_steps = LEAD_PARTS * max(2 / self.lead_spread, min(1.0, 8 / self.lead_spread))
        foresees = imagines and not self.rolls_in_play and self.choices <= MOST_REPLIES
        looks_up = design.looks_up and bool(functions_of(self.experiment).naming)
        wanted = tuple(name for name in self._readings if imagines or name != TRACKS)
        has_company = self.experiment.players > 1
        recalls_game = game.asks and self.has_secrets and has_company and self.decisions <= SHORT_GAME
        plan = InputLayout(
            tuple(slot for slot, _ in slots),
            imagines,
            foresees,
            lead_steps,
            describes=design.looks_up or design.has_mentor,
            stops_with_turn=not foresees,
            is_tabular=self.is_tabular,
            recalls=MOST_RECALLED if recalls_game else RECALLED_IN_A_TURN * game.asks,
            recalls_game=recalls_game,
            readings=wanted + (self._compiled(PARTS) if looks_up and self._named > MANY_NAMES else ()),
            entries=self._entries() if looks_up else (),
            sees_afterstate=imagines,
        )
        return plan, sum(filled for _, filled in slots)

    def _is_read(self, feature: Feature, imagines: bool) -> bool:
        if feature.how == TRACK:
            return imagines and TRACKS in self._readings
        if feature.is_seat:
            return feature.is_turned
        if feature.is_turned:  # It was not declared a seat, but it may have held every seat and nothing more.
            number, players = (
                self._seen[self._firsts[feature.name.removesuffix(": seat")]],
                self.experiment.players,
            )
            return bool(
                number["most"] == players - 1 and self._of(feature)["filled"][:players].all() and players > 1
            )
        return not (imagines and feature.name in self._places)

    def _entries(self) -> tuple[str, ...]:
        """An option can be a place in a list only if the list is a board, which keeps its length."""

        def is_indexed(entry: entries.Entry) -> bool:
            length = self._firsts.get(f"{entry.name.partition(':')[0]}: length")
            if entry.how != entries.BY_PLACE or length is None:
                return True
            return bool(self._seen[length]["least"] == self._seen[length]["most"] > 1)

        names = [entry.name for entry in entries.entries_of(self.experiment, 0) if is_indexed(entry)]
        # The table's come first, and then the mover's own.
        names.sort(key=lambda name: ("[" in name, "[own]" not in name))
        return tuple(names[: entries.MOST_ENTRIES])

    def _slots(self, feature: Feature, cards: set[int], imagines: bool) -> Iterator[tuple[Slot, float]]:
        seen = self._of(feature)
        most = int(seen["most"].max())
        if feature.within and not self._is_a_row(feature.within):
            return
        if feature.how == NUMBER and most >= LARGE and not (imagines and most >= VAST):
            bits, count = as_bits(feature), most.bit_length() if most < VAST else 64
            yield from ((Slot(bits.name, bit, -1, 1, 1.0, 0, 1.0, False), 0.2) for bit in range(count))
        if feature.how in _NUMBERS and most >= VAST:
            return
        buckets = set(seen["filled"].nonzero()[0].tolist())
        if feature.how in _NUMBERS and not feature.guards:
            buckets.add(0)
        elif feature.how in (COUNTS, TOTALS) and feature.cards and buckets:
            buckets |= cards
        # The cells of a board often hold seats, which mean something else to each of them.
        by_seat = feature.is_cell and feature.how == NUMBER and 0 < most <= self.experiment.players > 1
        for bucket in sorted(buckets):
            slot = _slot(feature, bucket, int(seen[bucket]["least"]), int(seen[bucket]["most"]), by_seat)
            filled = 0.0 if slot.usual else int(seen[bucket]["filled"]) / self._looks
            seats = range(self.experiment.players) if by_seat else [-1]
            yield from ((slot._replace(seat=seat), filled / len(seats)) for seat in seats)

    def _is_a_row(self, length: str) -> bool:
        """Whether a list is short and nearly always full, so that each place in it may have a meaning."""
        seen = self._seen[self._firsts[length]]
        return bool(1 < seen["most"] <= FIRST_ITEMS and seen["total"] >= 0.75 * seen["most"] * self._looks)


_latest: dict[tuple[object, ...], Survey] = {}


def survey_of(experiment: Experiment) -> Survey:
    """The latest survey is kept, since a search for plans trains many players at one table."""
    key = experiment.game, experiment.key, experiment.code
    if not (survey := _latest.get(key)):
        _latest.clear()
        survey = _latest[key] = Survey(experiment)
    return survey


def _slot(feature: Feature, bucket: int, least: int, most: int, is_small: bool) -> Slot:
    """Knots go on past the most that was seen, since good players get further than random ones."""
    slot = Slot(feature.name, bucket, -1, 1, 1.0, least if least == most else 0, 1.0, True)
    if feature.how not in (*_NUMBERS, COUNTS, TOTALS, FACTS) or (feature.how == NUMBER and feature.size == 1):
        return slot._replace(changes=feature.how != BITS)
    if most < MOST_KNOTS:
        knots = most + 1 if is_small else min(2 * most + 6, MOST_KNOTS)
        return slot._replace(knots=knots, reach=float(max(most, 2)))
    scale, unit = KNOTS_TO_THE_TOP / most, FRACTION_STEPS if feature.how in (FRACTION, TRACK) else 1
    change_scale = min(CHANGE_BOOST * scale, max(scale, 1 / unit))
    return slot._replace(
        knots=MOST_KNOTS, scale=scale, reach=float(KNOTS_TO_THE_TOP), change_scale=change_scale
    )
