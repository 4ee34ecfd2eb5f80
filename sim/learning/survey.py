"""A first look at a game, in random play: what can be seen, how large it gets, and how long games last."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from sim import kit
from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.engine.observer import Observer
from sim.engine.rule_functions import GENERIC_SEARCH
from sim.engine.seating import new_search
from sim.errors import Unsuited
from sim.kit import layout, views
from sim.kit.dice import stream
from sim.kit.state import DEADLOCKED, LOST, TIMED_OUT
from sim.learning import tables
from sim.learning.encoder import Encoder, fill_encoder
from sim.learning.features import (
    BITS,
    COUNTS,
    FIRST_ITEMS,
    FRACTION,
    NUMBER,
    TOTALS,
    Feature,
    as_bits,
    features_of,
)
from sim.learning.network import LEAD_PARTS, MOST_KNOTS, MOST_SLOTS, InputLayout, Network, Slot, moves_of
from sim.observers import block
from sim.observers.statistic import Statistic

LOOKS, MOST_BUCKETS_READ = 40_000, 200_000_000  # It reads so many positions, or fewer of a large state.
FIRST_GAMES, MOST_GAMES, MOST_DECISIONS = 16, 16_384, 4_000_000
KNOTS_TO_THE_TOP = 12
MOST_REPLIES = 40  # With more moves than these at a time, trying each reply to each takes too long.
LARGE, VAST = 2**8, 2**24  # A large number may be a set of bits, and a vast one is nothing else.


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
    network: Any = layout.link(layout.shape_of(Network))  # It is used only for its list of moves.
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
        self.decisions += 1
        self.moves += len(match.legal)
        self.secret_answers |= match.state._secret != 0
        for move in match.legal:
            self.network.add_move(move)
        if match.seat_rngs[match.state.seat].position % self.every == 0:
            self.encoder.encode(match.state, match.state.seat, self.values)
            for slot in range(self.encoder.count):
                seen, value = self.seen[slot], self.values[slot]
                seen.least, seen.most = min(seen.least, value) if self.looks else value, max(seen.most, value)
                seen.filled += value != 0
                seen.total += min(value, VAST)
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

    observer = Surveyor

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
        observer.network, observer.every = views.new(layout.shape_of(Network)), self.every
        observer.search = new_search(match, self.experiment, GENERIC_SEARCH, compiled=True)


def _firsts(features: tuple[Feature, ...]) -> dict[str, int]:
    starts = accumulate((feature.buckets for feature in features), initial=1)
    return dict(zip((feature.name for feature in features), starts, strict=False))


class Survey:
    def __init__(self, experiment: Experiment) -> None:
        """Play the survey's games. `experiment` has a table of random players."""
        self.experiment, self.features = experiment, features_of(experiment, 0)
        first = self._play(FIRST_GAMES, 2**40)
        length = max(1.0, first.decisions / FIRST_GAMES)
        self.games = max(FIRST_GAMES, min(MOST_GAMES, int(MOST_DECISIONS / 16 / length)))
        looks = min(LOOKS, MOST_BUCKETS_READ // first.encoder.count + 1)
        surveyor = self._play(self.games, max(1, int(length * self.games / looks)))
        if surveyor.endings[TIMED_OUT] == self.games:
            raise Unsuited(
                f"no player can learn {experiment.game.name}: none of {self.games:,} games of random play "
                f"came to an end within {experiment.max_turns:,} turns, so there is no win to learn from. "
                "Give the game a last round, or a limit after which the best score wins."
            )
        self._seen, self._firsts = tables.columns(surveyor.seen), _firsts(self.features)
        self._looks = max(1, surveyor.looks)
        self.moves, self.longest, self.rolls_in_play = (
            moves_of(surveyor.network),
            surveyor.longest,
            surveyor.rolls_in_play,
        )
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
        return block.observe(self.experiment, [_Surveying(self.experiment, every)], range(games), 1, None)[0]

    def _of(self, feature: Feature) -> Any:
        return self._seen[self._firsts[feature.name] :][: feature.buckets]

    def plan(self, imagines: bool) -> tuple[InputLayout, float]:
        """The inputs to give a network, and how many of its slots are filled at a time."""
        cards: dict[Any, set[int]] = {}  # Good players meet cards in places where random ones never do.
        for feature in self.features:
            cards.setdefault(feature.cards, set()).update(self._of(feature)["filled"].nonzero()[0].tolist())
        slots = [
            slot for feature in self.features for slot in self._slots(feature, cards[feature.cards], imagines)
        ]
        cut = sorted((filled for _, filled in slots), reverse=True)[MOST_SLOTS:]
        slots = [slot for slot in slots if not cut or slot[1] > cut[0]] or slots[:MOST_SLOTS]
        lead_steps = LEAD_PARTS * max(2 / self.lead_spread, min(1.0, 8 / self.lead_spread))
        foresees = imagines and not self.rolls_in_play and self.choices <= MOST_REPLIES
        plan = InputLayout(tuple(slot for slot, _ in slots), imagines, foresees, lead_steps)
        return plan, sum(filled for _, filled in slots)

    def _slots(self, feature: Feature, cards: set[int], imagines: bool) -> Iterator[tuple[Slot, float]]:
        seen = self._of(feature)
        most = int(seen["most"].max())
        if feature.within and not self._is_a_row(feature.within):
            return
        if feature.how == NUMBER and most >= LARGE and not (imagines and most >= VAST):
            bits, count = as_bits(feature), most.bit_length() if most < VAST else 64
            yield from ((Slot(bits.name, bit, -1, 1, 1.0, 0, 1.0, False), 0.2) for bit in range(count))
        if feature.how in (NUMBER, FRACTION) and most >= VAST:
            return
        buckets = set(seen["filled"].nonzero()[0].tolist())
        if feature.how in (NUMBER, FRACTION) and not feature.guards:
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


def _slot(feature: Feature, bucket: int, least: int, most: int, is_small: bool) -> Slot:
    """Knots go on past the most that was seen, since good players get further than random ones."""
    slot = Slot(feature.name, bucket, -1, 1, 1.0, least if least == most else 0, 1.0, True)
    if feature.how not in (NUMBER, FRACTION, COUNTS, TOTALS) or (feature.how == NUMBER and feature.size == 1):
        return slot._replace(changes=feature.how != BITS)
    if most < MOST_KNOTS:
        knots = most + 1 if is_small else min(2 * most + 6, MOST_KNOTS)
        return slot._replace(knots=knots, reach=float(max(most, 2)))
    return slot._replace(knots=MOST_KNOTS, scale=KNOTS_TO_THE_TOP / most, reach=float(KNOTS_TO_THE_TOP))
