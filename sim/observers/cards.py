"""What becomes of each card of one component table: how often it is dealt, drawn and played.

A *place* is a seat with a role: hands in one place are alike but for the luck of the deal.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sim import kit
from sim.engine.hands import hands_in, hands_of, played_table
from sim.engine.match import Match, context_of
from sim.engine.observer import NUMBERS, SHARES, Observer
from sim.engine.rule_functions import RuleFunction, functions_of
from sim.errors import BadInput
from sim.kit import layout
from sim.kit.primitives import call, capacity
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function
from sim.observers.statistic import Statistic
from sim.replaying.playthrough import Playthrough
from sim.results.tally import WIN

MOST_HANDS = 8 * MOST_SEATS
MOST_CELLS = 24_000  # This limits rows × seats × roles, since each such cell takes 3 kB in every block.
NONE = -1
USES = DRAWN, PLAYED = 0, 1
# Sums over opening hands, of the hand's `size`, its `copies` of a row, and its share of the `win`.
BY_HAND = ("hands", "size", "size × size", "win", "size × win")
BY_CARD = ("copies", "copies × copies", "copies × size", "copies × win")


class NoSuchCard(Exception):
    """`card_played` gave a number beyond the table."""


class CardObserver(Observer):
    rows: int
    roles: int
    cooperative: bool
    sees_plays: bool
    card_played: Function
    # These point into the state.
    hands: kit.Array = kit.array(MOST_HANDS, of=layout.link(layout.scratch_shape("h")))
    owners: kit.Pile = kit.pile(MOST_HANDS)  # The seat of each hand.

    # This is a scratch count for each row of the table, and is left at 0 after each use.
    copies: Any = NUMBERS
    held: Any = NUMBERS  # Its first `holding` items are the cards that were in a hand after the last move.
    holding: int
    dealt: Any = NUMBERS  # The opening hands, one seat after another.
    dealt_from: kit.Array = kit.array(MOST_SEATS + 1)
    played: int  # The card that the current move plays.
    played_from: int  # The hand that holds that card.
    played_copies: int  # The number of copies of that card in that hand.

    uses: Any = NUMBERS
    by_hand: Any = NUMBERS
    by_card: Any = NUMBERS

    def start(self, match: Match) -> None:
        end = self.holding = 0
        for seat in range(match.state.players):
            for hand, owner in enumerate(self.owners):
                if owner == seat:
                    for card in self.hands[hand]:
                        if self.is_card(card):
                            self.dealt[end] = card
                            end += 1
            self.dealt_from[seat + 1] = end
        self.count_draws(match.group)

    def decided(self, match: Match, move: int) -> None:
        card = call(self.card_played, match.state, match.rules, move) if self.sees_plays else NONE
        if card >= self.rows:
            raise NoSuchCard
        self.played, self.played_copies = card, 0
        if card >= 0:
            self.count_use(match.group, card, PLAYED)
            for hand, owner in enumerate(self.owners):
                if owner == match.state.seat and not self.played_copies:
                    self.played_from, self.played_copies = hand, self.hands[hand].count(card)

    def moved(self, match: Match, turn: int) -> None:
        if self.played_copies and self.hands[self.played_from].count(self.played) >= self.played_copies:
            # Another copy took the place of the one played, so that one must not be taken for it.
            for place in range(self.holding):
                if self.held[place] == self.played:
                    self.holding -= 1
                    self.held[place] = self.held[self.holding]
                    break
        self.count_draws(match.group)

    def end(self, match: Match, number: int) -> None:
        for seat in range(match.state.players):
            self.count_opening_hand(match, seat)

    def is_card(self, card: int) -> bool:
        """A game may mark an empty place with another number."""
        return 0 <= card < self.rows

    def count_use(self, group: int, card: int, use: int) -> None:
        self.uses[(group * self.rows + card) * len(USES) + use] += 1

    def count_draws(self, group: int) -> None:
        """A card is drawn if it is in a hand now and was in none before. Passing one on is no draw."""
        copies, held = self.copies, self.held
        for place in range(self.holding):
            copies[held[place]] += 1
        for hand in range(len(self.owners)):
            for card in self.hands[hand]:
                if self.is_card(card):
                    if copies[card]:
                        copies[card] -= 1
                    else:
                        self.count_use(group, card, DRAWN)
        for place in range(self.holding):
            copies[held[place]] = 0
        holding = 0
        for hand in range(len(self.owners)):
            for card in self.hands[hand]:
                if self.is_card(card):
                    held[holding] = card
                    holding += 1
        self.holding = holding

    def count_opening_hand(self, match: Match, seat: int) -> None:
        state, first, last = match.state, self.dealt_from[seat], self.dealt_from[seat + 1]
        size, role = last - first, match.roles[seat] if match.role_cards else 0
        share = WIN if self.cooperative else SHARES[kit.popcount(state.winners)]
        win = share if state.has_won(seat) else 0
        place = (match.group * state.players + seat) * self.roles + role
        for column, amount in enumerate((1, size, size * size, win, size * win)):
            self.by_hand[place * len(BY_HAND) + column] += amount
        for at in range(first, last):
            self.copies[self.dealt[at]] += 1
        for at in range(first, last):
            card = self.dealt[at]
            copies, self.copies[card] = self.copies[card], 0  # So that a second copy adds nothing more.
            for column, amount in enumerate((1, copies, size, win)):
                self.by_card[(place * self.rows + card) * len(BY_CARD) + column] += copies * amount


@dataclass(frozen=True)
class CardCounts(Statistic):
    table: str

    observer = CardObserver

    def __post_init__(self) -> None:
        places, rows, _ = self.columns["by_card"]
        if places * rows > MOST_CELLS:
            raise BadInput(
                f"{self.table} has {rows:,} rows, and at most {MOST_CELLS // places:,} can be followed with "
                "so many seats and roles. Join equal rows with `count`, or seat fewer players."
            )
        if len(hands_of(self.experiment.game, self.table, self.experiment.players)) > MOST_HANDS:
            raise BadInput(f"more than {MOST_HANDS} hands hold {self.table}, which is the most to follow.")

    @property
    def key(self) -> tuple[str, ...]:
        return "cards", self.table

    @property
    def rows(self) -> int:
        return len(self.experiment.tables[self.table])

    @property
    def roles(self) -> int:
        return max(1, len(self.experiment.game.roles))

    @property
    def sees_plays(self) -> bool:
        return self.table == played_table(self.experiment.game)

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        places = self.experiment.players * self.roles
        return {
            "uses": (self.rows, len(USES)),
            "by_hand": (places, len(BY_HAND)),
            "by_card": (places, self.rows, len(BY_CARD)),
        }

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return [functions_of(self.experiment).card_played] if self.sees_plays else []

    def ready(self, observer: CardObserver, match: Match, games: range) -> None:
        super().ready(observer, match, games)
        observer.rows, observer.roles = self.rows, self.roles
        observer.cooperative, observer.sees_plays = self.experiment.game.cooperative, self.sees_plays
        if self.sees_plays:
            observer.card_played = self.rule_functions[0].bound_to(context_of(match))
        room = 0
        game, players = self.experiment.game, self.experiment.players
        for hand, (seat, pile) in enumerate(hands_in(game, match.state, self.table, players)):
            observer.hands[hand] = pile
            observer.owners.add(seat)
            room += capacity(pile)
        observer.copies = layout.scratch("q", self.rows)
        observer.held, observer.dealt = layout.scratch("q", room), layout.scratch("q", room)

    def explain(self, index: int, error: Exception) -> None:
        again = Playthrough(self.experiment, index)
        while self.sees_plays and not again.ending:
            again.legal()
            move = again.choose()
            row = again.ask_about(move, "card_played")
            if not isinstance(row, int | np.integer) or row >= self.rows:
                raise again.failure(
                    f"card_played gave {row!r} for the move {move}. It must give a row of {self.table}, "
                    f"from 0 to {self.rows - 1}, or -1 if the move plays no card."
                ) from error
            again.make(move)
