"""What a strategy looks ahead with. It plays on copies, with its own dice, and never sees hidden cards."""

import math
from typing import Any

from sim.kit import layout, shapes
from sim.kit.bits import popcount, rarely
from sim.kit.dice import Dice
from sim.kit.fields import array
from sim.kit.heap import copy_heap
from sim.kit.primitives import LINE, call, copy_line, is_same, require, word
from sim.kit.secrets import Secrets, copy_state
from sim.kit.sequences import Array, Legal
from sim.kit.state import LOST, MOST_SEATS, TIMED_OUT, WON, Rules
from sim.kit.views import Function, Record

COPIES = 4
MOST_MOVES_IN_A_TURN = 10_000
_ANY = layout.shape_of(Dice)  # For what is only passed on, any record will do.
_STATE, _NUMBERS = shapes.link(layout.state_shape()), shapes.link(layout.scratch_shape("q"))
SECRETS = layout.shape_of(
    Secrets,
    real=_STATE,
    start=_STATE,
    latest=_STATE,
    trial=_STATE,
    answers=_NUMBERS,
    runs=_NUMBERS,
    rules=shapes.link(layout.shape_of(Rules)),
)


# A step of `copy_used` is four numbers: where a stretch of bytes begins and ends, the offset of a pile's
# length, and the bytes that each of its items adds to the stretch. If the last is GUARD, the first two are a
# place in the pile, and how many steps to skip unless the pile reaches that place.
COPY_STEP, GUARD = 4, -1


def copy_used(source: Any, target: Any, size: int, steps: Any) -> None:
    """Copy a compiled state, but for the spare room of its piles."""
    at = 0
    while at < len(steps):
        count = word(source, steps[at + 2])
        if steps[at + 3] == GUARD:
            at += 0 if count > steps[at] else COPY_STEP * steps[at + 1]
        else:
            for offset in range(steps[at], steps[at + 1] + count * steps[at + 3], LINE):
                copy_line(source, target, offset)
        at += COPY_STEP
    for offset in range(size & -LINE, size + source._paused_bytes, LINE):
        copy_line(source, target, offset)
    copy_heap(source, target, size)


class Hooks(Record):
    """A game's functions. Those that it lacks do nothing."""

    _settings = ("setup", "moves", "play", "leaders", "scores", "measures")  # See `sim.engine.linking`.

    setup: Function
    moves: Function
    play: Function
    redeal: Function
    leaders: Function
    scores: Function
    measures: Function


class Guide(Record):
    """The strategy that makes the moves of a search's rollouts, if it has one."""

    present: bool
    decide: Function
    params: Any = layout.link(_ANY)
    search: Any = layout.link(_ANY)
    mistakes: float


class Search(Record):
    hooks: Hooks
    rules: Any
    state_size: int
    max_turns: int
    has_score: bool
    cooperative: bool
    for_score: bool  # The game says `FOR_SCORE = True`: points are the stake, whoever wins.
    has_teams: bool  # Whether seats that win together each have a whole win.
    played: int  # How many moves have been made in copies.
    copies: Any
    copy_steps: Any = layout.link(layout.scratch_shape("q"))  # If there are none, states are copied whole.
    secrets: Any
    guide: Guide
    ints: Any  # Scratch space, of the length that the strategy asked for. It is not cleared between moves.
    floats: Any
    last_scores: Array = array(MOST_SEATS, of=float)
    legal: Legal

    def copy(self, state: Any, number: int = 0) -> Any:
        """Make copy `number`, 0 to 3, the same as `state`, hidden cards and all, and return it."""
        target = self.copies[number]
        if rarely(len(self.copy_steps)):  # The hint keeps this loop out of the way of small games.
            copy_used(state, target, self.state_size, self.copy_steps)
        else:
            copy_state(state, target, self.state_size)
        return target

    def imagine(self, state: Any, dice: Dice, number: int = 0) -> Any:
        """A copy of `state` in which all that the mover cannot see is dealt afresh."""
        target = self.copy(state, number)
        if self.secrets.are_kept_from(state.seat) and is_same(state, self.secrets.real):
            self.secrets.imagine(target, self.hooks, self.rules, dice)
        else:
            call(self.hooks.redeal, target, self.rules, state.seat, dice)
        return target

    def moves(self, state: Any) -> Any:
        """The legal moves in a copy. The next call replaces them."""
        return self._offer(state)

    def play(self, state: Any, move: Any, dice: Dice) -> None:
        self._make(state, move, dice)

    def _offer(self, state: Any) -> Legal:
        self.legal.clear()
        call(self.hooks.moves, state, self.rules, self.legal)
        if len(self.legal) == 0:
            raise ValueError("a game that was imagined has no legal move, though it is not over")
        return self.legal

    def _make(self, state: Any, move: int, dice: Dice) -> None:
        """In a game that asks, it goes on through any turns in which nobody is asked."""
        self.played += 1
        for _ in range(self.max_turns + MOST_MOVES_IN_A_TURN):
            state.in_turn = True
            call(self.hooks.play, state, self.rules, move, dice)
            if state.turn >= self.max_turns and not state.ending:
                state.ending = TIMED_OUT
            if not state._between_turns or state.ending:
                return
        state.ending = TIMED_OUT

    def scores(self, state: Any) -> Array:
        """Each seat's score. The next call replaces them."""
        require(self, self.has_score, "this game has no score(state, rules, seat)")
        call(self.hooks.scores, state, self.rules, self.last_scores)
        return self.last_scores

    def result(self, state: Any, seat: int) -> float:
        """`seat`'s share of the win, from 0 to 1. A draw, or a game that is not over, is shared equally."""
        together = self.cooperative or state.players == 1
        if state.ending == WON:
            return (state.winners >> seat & 1) / (1 if together else popcount(state.winners))
        if state.ending == LOST or not (together or state.is_in(seat)):
            return 0.0
        return 0.5 if together else 1 / state.seats_left()

    def standing(self, state: Any, seat: int) -> float:
        """`seat`'s lead over its best rival, or 0 in a game with no score.

        Played for the score, it is the seat's own score. In a co-operative game it is the table's total.
        """
        if not self.has_score:
            return 0.0
        scores, total, rival = self.scores(state), 0.0, -math.inf
        for other in range(state.players):
            total += scores[other]
            if other != seat and state.is_in(other):
                rival = max(rival, scores[other])
        if self.cooperative:
            return total
        return scores[seat] if self.for_score or rival == -math.inf else scores[seat] - rival

    def play_out(self, state: Any, dice: Dice, most: int = 10_000) -> int:
        """Play on in a copy until the game ends, or `most` moves are made. Returns how many were.

        The moves are random, unless the player was given a `guide`.
        """
        made = 0
        while not state.ending and made < most:
            self._make(state, self._advice(state, self._offer(state), dice), dice)
            made += 1
        return made

    def _advice(self, state: Any, legal: Legal, dice: Dice) -> int:
        guide = self.guide
        if not guide.present or dice.chance(guide.mistakes):
            return dice.choice(legal)
        move = call(guide.decide, state, self.rules, legal, dice, guide.params, guide.search)
        if move not in legal:
            raise ValueError("the guide chose a move that is not legal, in a game that was imagined")
        return move
