"""Finding the turn on which one game of a run became stuck, and saying what repeats from then on."""

import math
from contextlib import suppress

from sim.engine import loop
from sim.engine.compiling import is_compiled
from sim.engine.experiment import Experiment
from sim.engine.rule_functions import MATCH
from sim.engine.seating import new_match
from sim.kit.shapes import INT
from sim.kit.state import TIMED_OUT
from sim.replaying import state_text
from sim.replaying.playthrough import Playthrough
from sim.solving import deadlock
from sim.system.threads import interruptibly

MOVES_AT_A_TIME = 64
LONGEST_TABLE = 160  # Characters. A sentence leaves out a table that takes more to describe.


def stuck_turn_of(experiment: Experiment, index: int, patience: float = math.inf) -> int:
    """The turn on which a run ends this game as a proved deadlock, or else 0.

    It is 0 too if the game fails, or if a few of its moves take more than `patience` seconds.
    """
    compiled = is_compiled(experiment)
    step = loop.step.compile(MATCH, INT, INT).entry_point if compiled else loop.step.python
    match = new_match(experiment, compiled)
    state, stuck_turns = match.state, [0]
    deadlock.arm(match)

    def play_until_a_look() -> None:
        for _ in range(MOVES_AT_A_TIME):
            if not state._between_turns:
                step(match, loop.OFFER, 0)
            step(match, loop.APPLY, 0 if state._between_turns else step(match, loop.DECIDE, 0))
            if state.ending or state.turn >= match.next_look:
                return

    with suppress(Exception):  # Whoever follows the game next meets the failure too, and explains it.
        interruptibly(lambda: step(match, loop.BEGIN, index), patience)
        while not state.ending:
            interruptibly(play_until_a_look, patience)
            if state.turn >= match.next_look and state.ending in (0, TIMED_OUT):
                if not match.has_prover:
                    deadlock.equip(match, experiment)
                    stuck_turns = deadlock.seek_stuck_turns(match, range(index, index + 1))
                interruptibly(lambda: step(match, loop.LOOK, 0))
    return stuck_turns[0]


def proved_deadlock(experiment: Experiment, index: int) -> Playthrough | None:
    """A deadlocked game at its end, unless it was the game's own rules that declared the deadlock."""
    game = Playthrough(experiment, index, stuck_turn=stuck_turn_of(experiment, index))
    interruptibly(game.finish)
    return game if game.stuck_among else None


def what_repeats(game: Playthrough) -> str:
    """`after 9 turns no end can be reached, and play goes round the same 2 positions for ever.`"""
    turns = f"{game.turns:,} turn{'s' * (game.turns != 1)}"
    among = "stays in one position" if game.stuck_among == 1 else f"goes round {game.stuck_among:,} positions"
    return f"after {turns} no move or roll can lead to an end, and play {among} for ever."


def table_in_brief(game: Playthrough) -> str:
    """The game's own fields on one line, or nothing if they are too many for a sentence."""
    text = in_one_line(state_text.plain_text(game.experiment.game, game.state, None))
    return "" if text.endswith("…") else text


def in_one_line(text: str) -> str:
    line = "; ".join(map(str.strip, text.splitlines())).replace(":;", ":")
    return line if len(line) <= LONGEST_TABLE else f"{line[:LONGEST_TABLE]}…"
