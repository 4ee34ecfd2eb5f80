"""The classes that a game file subclasses."""

from dataclasses import dataclass
from typing import Any, ClassVar

from sim.errors import GameError
from sim.kit import asking, secret_roles
from sim.kit.bits import pick, rarely
from sim.kit.object_options import remove_option
from sim.kit.primitives import card_of, require
from sim.kit.views import Record

MOST_SEATS = 12
WON, DRAWN, LOST, DEADLOCKED, TIMED_OUT = 1, 2, 3, 4, 5


@dataclass(frozen=True)
class Players:
    fewest: int
    most: int
    usual: int


def players(fewest: int, most: int | None = None, *, usual: int | None = None) -> Players:
    """How many may play. A run seats the `usual` number, or else the fewest, unless it is told otherwise."""
    count = Players(fewest, most or fewest, usual or fewest)
    if not 1 <= count.fewest <= count.usual <= count.most <= MOST_SEATS:
        raise GameError(f"players must run from fewest, through usual, to most, within 1 to {MOST_SEATS}")
    return count


class Rules(Record):
    """A game's options, rulings and tables. Other fields are worked out from them by `prepare(rules)`."""

    players: int


class Row(Record):
    """A row of a component table. Its fields are the columns, and every table has a `count` too."""

    count: int

    def card(self) -> Any:
        """This row as a card, which is what a pile holds."""
        return card_of(self)

    def __index__(self) -> int:
        return int(card_of(self))

    def __eq__(self, other: object) -> bool:
        return card_of(self) == (card_of(other) if isinstance(other, Row) else other)

    def __hash__(self) -> int:
        return hash(card_of(self))


class Events(Record):
    """The things that a game counts, each declared with `kit.event`."""


class State(Record):
    """Everything that changes in a game. Fields start at 0, or at the value that they are given."""

    # For a game that asks. `sim.kit.asking` says what they hold, but for the last: see `sim.kit.heap`.
    _header = ("_paused_bytes", "_between_turns", "_question", "_secret", "_turn_began", "_heap_bytes")

    # For a game with `kit.roles`. `sim.kit.roles` fills them in.
    _sides: ClassVar[Any] = None  # For each role and team, a bit for each role that belongs to it.
    _secret_roles = False

    seat: int  # Who moves next, from 0.
    players: int
    turn: int  # How many turns have ended.
    in_turn: bool  # Whether a move has been made since. If the game ends then, that turn counts too.
    ending: int  # 0 until the game is over.
    winners: int  # Bit k stands for seat k, here and in `eliminated`.
    eliminated: int
    role: Any
    events: Any

    def ask(
        self, seat: int, question: str, options: Any, *, optional: bool = False, secret: bool = False
    ) -> Any:
        """Stop until `seat` has chosen one of the options, and give its choice.

        If it is `optional`, the seat may answer None. If it is `secret`, no other seat learns the answer.
        """
        if secret:
            self._pause_if_wanted()
        return asking.ask(self, seat, question, options, optional, secret)

    def _pause_if_wanted(self: Any) -> None:
        if rarely(self._question == asking.PAUSE_WANTED):
            asking.ask(self, 0, asking.PAUSE, range(1), False, False)

    def ask_all(self, question: str, options: Any, *, seats: Any = None, optional: bool = False) -> list[Any]:
        """Let several seats choose at once, unseen by each other. Gives their answers, in the same order.

        `seats` are all those still in the game, unless it is given. `options` may be a function of the seat.
        """
        answers = []
        for seat in [each for each in range(self.players) if self.is_in(each)] if seats is None else seats:
            self._pause_if_wanted()
            offered = options(seat) if callable(options) and not isinstance(options, type) else options
            answers.append(asking.ask(self, seat, question, offered, optional, True))
        return answers

    def ask_some(
        self,
        seat: int,
        question: str,
        cards: Any,
        most: int | None = None,
        *,
        least: int = 0,
        secret: bool = False,
    ) -> list[Any]:
        """Let `seat` choose from `least` to `most` of the cards, one at a time, as far as there are any.

        Gives those chosen, and takes none of them out of the pile.
        """
        if secret:
            self._pause_if_wanted()
        left = list(cards)
        chosen: list[Any] = []
        while left and (most is None or len(chosen) < most):
            card = asking.ask(self, seat, question, left, len(chosen) >= least, secret)
            if card is None:
                break
            remove_option(left, card)
            chosen.append(card)
        return chosen

    def after(self, seat: int) -> int:
        """The next seat clockwise that is still in the game."""
        if not rarely(self.eliminated):
            return pick(seat + 1 < self.players, seat + 1, 0)
        for _ in range(self.players):
            seat = (seat + 1) % self.players
            if self.is_in(seat):
                break
        return seat

    def end_turn(self, next_seat: int = -1) -> None:
        """Count a turn, and give the next to `next_seat`, or else clockwise."""
        self.turn += 1
        self.in_turn = False
        self.seat = self.after(self.seat) if next_seat < 0 else next_seat

    def not_a_turn(self) -> None:
        """Say that the moves since the last turn ended, such as a pass, do not make a turn."""
        self.in_turn = False

    def win(self, seat: int) -> None:
        """End the game with a win for `seat`. Call it for each seat of a team or a tie."""
        require(self, (seat >= 0) & (seat < self.players), "there is no seat {}. Seats count from 0", seat)
        self.ending = WON
        self.winners |= 1 << seat

    def is_on(self, seat: int, team: str) -> bool:
        """Whether `seat` has this role, or a role of this team."""
        if self._sides is None:
            return self.role[seat] == team
        return self._sides[team] >> self.role[seat] & 1 == 1

    def win_team(self, team: str) -> None:
        """End the game with a win for every seat of this role or team, even one that is out."""
        if not self.ending:
            self.ending = LOST  # If nobody was dealt it.
        for seat in range(self.players):
            if self.is_on(seat, team):
                self.win(seat)

    def show_role(self: Any, seat: int, to: int | None = None) -> None:
        """Let the seat `to`, or else everyone, see `seat`'s secret role from now on."""
        if self._secret_roles:
            for viewer in range(self.players) if to is None else range(to, to + 1):
                self.roles_shown[viewer] |= 1 << seat
                self.roles_seen[viewer][seat] = int(self.role[seat])

    def redeal_roles(self, seat: int, dice: Any) -> None:
        """Deal again the secret roles that `seat` does not know. A search does so before any `redeal`."""
        if self._secret_roles:
            secret_roles.redeal(self, seat, dice)

    def win_together(self) -> None:
        self.ending, self.winners = WON, (1 << self.players) - 1

    def lose_together(self) -> None:
        self.ending, self.winners = LOST, 0

    def end_in_draw(self) -> None:
        self.ending, self.winners = DRAWN, 0

    def end_in_deadlock(self) -> None:
        """End a game that can never finish."""
        self.ending, self.winners = DEADLOCKED, 0

    def is_over(self) -> bool:
        return self.ending != 0

    def has_won(self, seat: int) -> bool:
        return self.winners >> seat & 1 == 1

    def eliminate(self, seat: int) -> None:
        """Take `seat` out of the order of play."""
        require(self, (seat >= 0) & (seat < self.players), "there is no seat {}. Seats count from 0", seat)
        self.eliminated |= 1 << seat

    def is_in(self, seat: int) -> bool:
        return self.eliminated >> seat & 1 == 0

    def seats_left(self) -> int:
        left = 0
        for seat in range(self.players):
            left += self.is_in(seat)
        return left
