"""Keeping secret answers from a search.

Such an answer waits in a variable of the paused turn, where no `redeal` can reach it. So the turn is played
again from its first secret, with other answers, until one is found after which all looks the same.
"""

from typing import Any

from sim.kit.dice import Dice
from sim.kit.primitives import call, copy, same_bytes, word
from sim.kit.sequences import Legal
from sim.kit.views import Record

MOVE, SEAT, SECRET, DICE, GUESS, TRIAL, FIELDS = range(7)  # What is noted of each answer.
RUN = 3  # Each run of bytes that a seat can see is its offset, its size, and the offset of its count or 0.
JOINT_TRIES, SINGLE_TRIES = 4, 12
ALL = -1


def copy_state(source: Any, target: Any, size: int) -> None:
    copy(source, target, size + source._paused_bytes)


class Secrets(Record):
    """The answers of the turn under way, from its first secret one on."""

    count: int
    state_size: int
    real: Any  # The state of the game itself,
    start: Any  # a copy from when the first secret was asked for,
    trial: Any  # and one to try other answers in.
    answers: Any
    runs: Any  # What each seat can see. It begins with where each seat's runs start, and where the last end.
    dice: Dice
    legal: Legal
    real_legal: Legal

    def note(self, state: Any, move: int, dice: Dice) -> None:
        """`move` is about to be made in the game itself."""
        if state._between_turns:
            self.count = 0
        elif self.count or state._secret:
            if not self.count:
                copy_state(state, self.start, self.state_size)
            at, answers = self.count * FIELDS, self.answers
            answers[at + MOVE], answers[at + SEAT] = move, state.seat
            answers[at + SECRET], answers[at + DICE] = state._secret, dice.position
            self.count += 1

    def guess(self, target: Any, hooks: Any, rules: Any, dice: Dice) -> None:
        """Give `target`, a copy of the game, other secret answers for the seats that are not the mover's."""
        for at in range(0, self.count * FIELDS, FIELDS):
            self.answers[at + GUESS] = self.answers[at + MOVE]
        self.real_legal.clear()
        call(hooks.moves, self.real, rules, self.real_legal)
        if self._redraw(ALL, JOINT_TRIES, target, hooks, rules, dice):
            return
        # Some have come to light since, so that only their true answers fit. The rest are still open.
        for number in range(self.count):
            if self._is_hidden(number * FIELDS):
                self._redraw(number, SINGLE_TRIES, target, hooks, rules, dice)

    def _is_hidden(self, at: int) -> bool:
        return self.answers[at + SECRET] != 0 and self.answers[at + SEAT] != self.real.seat

    def _redraw(self, which: int, tries: int, target: Any, hooks: Any, rules: Any, dice: Dice) -> bool:
        for _ in range(tries):
            if self._replays(which, hooks, rules, dice) and self._looks_real(hooks, rules):
                for at in range(0, self.count * FIELDS, FIELDS):
                    self.answers[at + GUESS] = self.answers[at + TRIAL]
                copy_state(self.trial, target, self.state_size)
                return True
        return False

    def _replays(self, which: int, hooks: Any, rules: Any, dice: Dice) -> bool:
        """Whether the same seats are asked, and can answer as they did, if `which` is answered by chance."""
        trial, answers = self.trial, self.answers
        copy_state(self.start, trial, self.state_size)
        for number in range(self.count):
            at = number * FIELDS
            if trial.ending or trial._between_turns or trial.seat != answers[at + SEAT]:
                return False
            self.legal.clear()
            call(hooks.moves, trial, rules, self.legal)
            free = self._is_hidden(at) and which in (ALL, number)
            answers[at + TRIAL] = dice.choice(self.legal) if free else answers[at + GUESS]
            if answers[at + TRIAL] not in self.legal:
                return False
            self.dice.position, trial.in_turn = answers[at + DICE], True
            call(hooks.play, trial, rules, answers[at + TRIAL], self.dice)
        return True

    def _looks_real(self, hooks: Any, rules: Any) -> bool:
        runs, seat = self.runs, self.real.seat
        for at in range(runs[seat], runs[seat + 1], RUN):
            size = runs[at + 1] * (word(self.real, runs[at + 2]) if runs[at + 2] else 1)
            if not same_bytes(self.real, self.trial, runs[at], size):
                return False
        self.legal.clear()
        call(hooks.moves, self.trial, rules, self.legal)
        return self.legal == self.real_legal
