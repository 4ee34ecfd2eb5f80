"""Keeping secret answers from a search.

Such an answer waits in a variable of the paused turn, where no `redeal` can reach it. So the turn is played
again with other answers, until all looks the same to the seat that is searching.

An answer may also tell of what its seat holds: a card from a hand, or a deed that only a spy may do. So the
redeal comes before the answers, as early in the turn as it can while still leading to what has been seen.
"""

from typing import Any

from sim.kit.asking import BEFORE_TURN, PAUSE, PAUSE_WANTED
from sim.kit.codes import code_of
from sim.kit.dice import Dice
from sim.kit.heap import copy_heap
from sim.kit.primitives import call, copy, same_bytes, word
from sim.kit.sequences import Legal
from sim.kit.views import Function, Record

# What is noted of each step of the turn. Step 0 begins it, and each of the others is an answer.
MOVE, SEAT, SECRET, DICE, LEADS, IS_OPEN, GUESS, FIELDS = range(8)
RUN = 3  # Each run of bytes that a seat can see is its offset, its size, and the offset of its count or 0.
NOWHERE = -1
ALL_SEEING = -1  # Stands for a seat from which nothing is hidden.
OPEN_TRIES = 12  # For another answer that fits.
DEAL_TRIES, FEWEST_FITS = 16, 3  # A step suits a redeal if so many tries give so many fits.
# A redeal may fit only one try in twenty, and what is done if none fits can leave a card in two places.
MOST_TRIES = 512
MOST_STEPS = 10_000
_PAUSE_CODE = code_of(PAUSE)


def copy_state(source: Any, target: Any, size: int) -> None:
    copy(source, target, size + source._paused_bytes)
    copy_heap(source, target, size)


class Secrets(Record):
    """The steps of the turn under way."""

    count: int
    keepers: int  # A bit for each seat that has given a secret answer in it.
    state_size: int
    real: Any  # The state of the game itself,
    start: Any  # a copy from before the turn began,
    latest: Any  # one from when the latest secret was asked for,
    trial: Any  # and one to try other answers in.
    table_offset: int  # Where the fields begin that asking alone does not change.
    answers: Any
    # The bytes of objects cannot be compared. If the state has any, this gives a hash of what a seat sees.
    has_objects: bool
    digest: Function
    rules: Any
    latest_digest: int
    runs: Any  # What each seat can see. It begins with where each seat's runs start, and where the last end.

    # How to imagine the game. It is worked out once for each decision.
    is_planned: bool
    deal_at: int  # The step before which the redeal comes, or NOWHERE if it must come after them all.
    same_dice: bool  # Whether the rest of the turn must then be played with the dice that it really had.

    planning_dice: Dice
    dice: Dice
    legal: Legal
    real_legal: Legal

    def note(self, state: Any, move: int, dice: Dice) -> None:
        """`move` is about to be made in the game itself."""
        if state._between_turns:
            self.count = self.keepers = 0
            copy_state(state, self.start, self.state_size)
        at, answers = self.count * FIELDS, self.answers
        answers[at + MOVE], answers[at + SEAT] = move, state.seat
        answers[at + SECRET], answers[at + DICE] = state._secret, dice.position
        answers[at + LEADS] = state._secret and self._leads(state)
        self.keepers |= state._secret << state.seat
        self.count, self.is_planned = self.count + 1, False

    def _leads(self, state: Any) -> bool:
        """Whether a secret question is the first of its round. Until the state changes, the answers wait."""
        size = self.state_size - self.table_offset
        waits = self.keepers != 0 and same_bytes(state, self.latest, self.table_offset, size)
        copy(state, self.latest, self.state_size)
        if self.has_objects:
            digest = call(self.digest, state, self.rules, ALL_SEEING)
            waits, self.latest_digest = waits and digest == self.latest_digest, digest
        return not waits

    def are_kept_from(self, seat: int) -> bool:
        return self.keepers & ~(1 << seat) != 0

    def imagine(self, target: Any, hooks: Any, rules: Any, dice: Dice) -> None:
        """Make `target` a game that looks the same to the mover, with other secret answers and a new deal."""
        if not self.is_planned:
            self._plan(hooks, rules)
        self._guess_truly()
        for step in range(self.count if self.deal_at == NOWHERE else self.deal_at):
            if self._noted(step, IS_OPEN):
                self._guess_again(step, False, hooks, rules, dice)
        for _ in range(0 if self.deal_at == NOWHERE else MOST_TRIES):
            if self._fits_dealt(self.deal_at, self.same_dice, hooks, rules, dice):
                copy_state(self.trial, target, self.state_size)
                return
        if self._fits_guessed(NOWHERE, hooks, rules, dice):
            copy_state(self.trial, target, self.state_size)
        call(hooks.redeal, target, rules, self.real.seat, dice)

    def _plan(self, hooks: Any, rules: Any) -> None:
        """With dice of its own, so that no choice depends on whether this was done already."""
        dice, self.is_planned = self.planning_dice, True
        dice.position = self.count
        self.real_legal.clear()
        call(hooks.moves, self.real, rules, self.real_legal)
        self._guess_truly()
        self.deal_at = self._earliest_deal(hooks, rules, dice)
        for step in range(self.count if self.deal_at == NOWHERE else self.deal_at):
            # One that has come to light since is not open: only the true answer fits.
            is_open = self._is_hidden(step) and self._guess_again(step, True, hooks, rules, dice)
            self.answers[step * FIELDS + IS_OPEN] = is_open
            self._guess_truly()

    def _earliest_deal(self, hooks: Any, rules: Any, dice: Dice) -> int:
        # The true dice could deal the true cards again, so they are never used from the start of a turn.
        self.same_dice = False
        if self.start._between_turns == BEFORE_TURN and self._often_fits(0, False, hooks, rules, dice):
            return 0
        for step in range(self.count):
            if self._noted(step, LEADS) and self._often_fits(step, True, hooks, rules, dice):
                self.same_dice = not self._often_fits(step, False, hooks, rules, dice)
                return step
        return NOWHERE

    def _often_fits(self, step: int, same_dice: bool, hooks: Any, rules: Any, dice: Dice) -> bool:
        fits = 0
        for _ in range(DEAL_TRIES):
            fits += self._fits_dealt(step, same_dice, hooks, rules, dice)
            if fits == FEWEST_FITS:
                return True
        return False

    def _noted(self, step: int, field: int) -> int:
        return self.answers[step * FIELDS + field]

    def _is_hidden(self, step: int) -> bool:
        return self._noted(step, SECRET) != 0 and self._noted(step, SEAT) != self.real.seat

    def _guess_truly(self) -> None:
        for step in range(self.count):
            self.answers[step * FIELDS + GUESS] = self._noted(step, MOVE)

    def _guess_again(self, step: int, must_differ: bool, hooks: Any, rules: Any, dice: Dice) -> bool:
        """Whether an answer for one step was found by chance that fits with the other guesses."""
        before = self._noted(step, GUESS)
        for _ in range(OPEN_TRIES):
            if self._fits_guessed(step, hooks, rules, dice):
                if not must_differ or self._noted(step, GUESS) != before:
                    return True
        self.answers[step * FIELDS + GUESS] = before
        return False

    def _fits_guessed(self, by_chance: int, hooks: Any, rules: Any, dice: Dice) -> bool:
        """Whether the turn looks the same with the guessed answers, of which one is first drawn afresh."""
        copy_state(self.start, self.trial, self.state_size)
        for step in range(self.count):
            if step == by_chance and self._offer(hooks, rules):
                self.answers[step * FIELDS + GUESS] = dice.choice(self.legal)
            if not self._take(step, True, False, hooks, rules):
                return False
        return self._looks_real(hooks, rules)

    def _fits_dealt(self, deal_at: int, same_dice: bool, hooks: Any, rules: Any, dice: Dice) -> bool:
        """Whether it looks the same with a redeal before this step, and all later secrets left to chance.

        Who is asked those may change too, as when the werewolves wake.
        """
        trial = self.trial
        copy_state(self.start, trial, self.state_size)
        for step in range(deal_at):
            if not self._take(step, True, step + 1 == deal_at, hooks, rules):
                return False
        if deal_at and not (self._offer(hooks, rules) and trial._question == _PAUSE_CODE):
            return False
        call(hooks.redeal, trial, rules, self.real.seat, dice)
        if not same_dice:
            self.dice.position = dice.bits()
        self._play(self.legal[0] if deal_at else 0, hooks, rules)
        for step in range(max(deal_at, 1), self.count):
            if not self._is_hidden(step):
                self._answer_secrets(hooks, rules, dice)
                if not self._take(step, same_dice, False, hooks, rules):
                    return False
        self._answer_secrets(hooks, rules, dice)
        return self._looks_real(hooks, rules)

    def _answer_secrets(self, hooks: Any, rules: Any, dice: Dice) -> None:
        for _ in range(MOST_STEPS):
            if not (self.trial._secret and self.trial.seat != self.real.seat and self._offer(hooks, rules)):
                return
            self._play(dice.choice(self.legal), hooks, rules)

    def _offer(self, hooks: Any, rules: Any) -> bool:
        """List the answers to the trial's question. False if its turn is over."""
        if self.trial.ending or self.trial._between_turns:
            return False
        self.legal.clear()
        call(hooks.moves, self.trial, rules, self.legal)
        return True

    def _take(self, step: int, same_dice: bool, then_pause: bool, hooks: Any, rules: Any) -> bool:
        """Whether the same seat is asked in the trial, and can answer as guessed. If so, it does."""
        move, trial = self._noted(step, GUESS), self.trial
        if step and not (
            self._offer(hooks, rules) and trial.seat == self._noted(step, SEAT) and move in self.legal
        ):
            return False
        if same_dice:
            self.dice.position = self._noted(step, DICE)
        if then_pause:
            trial._question = PAUSE_WANTED
        self._play(move, hooks, rules)
        return True

    def _play(self, move: int, hooks: Any, rules: Any) -> None:
        self.trial.in_turn = self.trial._between_turns <= BEFORE_TURN
        call(hooks.play, self.trial, rules, move, self.dice)

    def _looks_real(self, hooks: Any, rules: Any) -> bool:
        runs, seat = self.runs, self.real.seat
        for at in range(runs[seat], runs[seat + 1], RUN):
            size = runs[at + 1] * (word(self.real, runs[at + 2]) if runs[at + 2] else 1)
            if not same_bytes(self.real, self.trial, runs[at], size):
                return False
        if self.has_objects and call(self.digest, self.real, rules, seat) != call(
            self.digest, self.trial, rules, seat
        ):
            return False
        # A list of moves begins with its length, so equal bytes mean equal lists.
        return self._offer(hooks, rules) and same_bytes(
            self.legal, self.real_legal, 0, 8 + 8 * len(self.legal)
        )
