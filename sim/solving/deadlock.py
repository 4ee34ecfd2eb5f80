"""Proving, in an ordinary run of a game of any size, that no end can be reached from the position in hand.

A game is looked at when it has lasted 1,024 turns, again each time that it has lasted twice as long, and at
the limit of turns. If a position has come up twice in the last few turns, every move and every roll is tried
from there. If that leads to no end, and soon to no new position, the game is a deadlock. Each try has a
budget that depends only on the game's length, so a seed gives the same ending anywhere.

So an ordinary game pays nothing. One that is stuck is played again, to find by bisection the turn on which it
became so. Its block is then played once more, and the game ends on that turn.
"""

from typing import Any

from sim import kit
from sim.engine import loop
from sim.engine.bridge.kernel import kernel
from sim.engine.experiment import Experiment
from sim.engine.match import STATE, Match, context_of
from sim.engine.rule_functions import MATCH
from sim.engine.seating import new_state
from sim.kit import layout, views
from sim.kit.primitives import attempt
from sim.kit.search import MOST_MOVES_IN_A_TURN
from sim.kit.secrets import copy_state
from sim.kit.state import DEADLOCKED, TIMED_OUT
from sim.kit.views import Function
from sim.solving import frontier, working_memory
from sim.solving.counters import reads_of
from sim.solving.frontier import Frontier, PlainFrontier
from sim.solving.identity import Identity, attach_identity, new_identity
from sim.solving.rows import WORDS
from sim.solving.script import ScriptedDice
from sim.solving.table import TABLE, new_table
from sim.solving.working_memory import WorkingMemory

FIRST_LOOK = 1024
WATCHED_SHARE = 64  # Repeats are looked for in one turn of so many.
FEWEST_PLAYS, MOST_PLAYS = 64, 2**15
BYTES_OF_A_PLAY = 8192  # Copying so much more of a state takes as long as another play.
LEVEL_BYTES = 2**26


class Prover(kit.Record):
    identity: Identity
    asks: bool
    look_at: int  # The turn of the next try.
    has_repeated: bool
    seen: Any = TABLE  # The positions of the turns that were watched, and then those of the proof.
    proved: int  # How many positions the latest proof had.
    # For each game from `first_index` on, the turn on which it is known to be stuck, or else 0.
    stuck_turns: Any = WORDS
    first_index: int
    rewinds: bool  # Whether a proof is followed by the search for that turn.
    frontier: Frontier
    working: WorkingMemory
    blank: Any = layout.link(STATE)
    parent: Any = layout.link(STATE)
    trial: Any = layout.link(STATE)
    latest: Any = layout.link(STATE)  # The game as it stood before it was played again.
    plays_left: int
    dice: ScriptedDice
    legal: kit.Legal


PROVER = layout.shape_of(Prover)


def watch_from(turn: int, players: int) -> int:
    """The turn at which to begin watching, for a try at this one."""
    return turn - min(max(turn // WATCHED_SHARE, players + 1), turn // 2)


def arm(match: Match) -> None:
    """Let the loop ask for a look at a long game. Until `equip` is called, it raises `NoProver`."""
    match.first_look = watch_from(min(FIRST_LOOK, match.max_turns), match.blank.players)


def equip(match: Match, experiment: Experiment) -> None:
    game, context = experiment.game, context_of(match)
    prover: Prover = views.new(PROVER)
    prover.identity, prover.asks = new_identity(experiment, reads_of(game)), game.asks
    attach_identity(prover.identity, match, experiment, in_turns=False)
    prover.seen, prover.stuck_turns = new_table(MOST_PLAYS + 2), layout.scratch("q", 0)
    for name in ("blank", "parent", "trial", "latest"):
        setattr(prover, name, new_state(match, bool(context)))
    frontier.make_room(prover.frontier, LEVEL_BYTES)
    working_memory.attach(prover.working, match)
    match.look = Function(_look_plainly, look.address(PROVER, MATCH) if context else 0, context)
    match.has_prover, match.prover = True, prover


class _PlainProver:
    """A `Prover` with the frontier that plain play needs."""

    def __init__(self, prover: Prover) -> None:
        vars(self).update(prover=prover, frontier=PlainFrontier())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.prover, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.prover, name, value)


def _look_plainly(prover: Prover, match: Match) -> int:
    return int(look.python(_PlainProver(prover), match))


def positions_left(match: Match, experiment: Experiment, plays: int) -> int:
    """How many positions a plain game can still reach, if so many plays prove it stuck, or else 0."""
    equip(match, experiment)
    prover: Any = _PlainProver(match.prover)
    can_try = not match.state.ending and (match.state._between_turns or not prover.asks)
    return int(prover.seen.count) if can_try and is_stuck(prover, match, plays) else 0


def seek_stuck_turns(match: Match, games: range) -> Any:
    """Give the row in which an equipped match will note the turn on which each of these games is stuck."""
    prover = match.prover
    prover.stuck_turns = layout.scratch("q", len(games))
    prover.first_index, prover.rewinds = games.start, True
    return prover.stuck_turns


def foresee(match: Match, games: range, stuck_turns: Any) -> None:
    """Let an equipped match try each of these games on the turn that was noted for it."""
    match.prover.stuck_turns, match.prover.first_index, match.first_look = stuck_turns, games.start, 0


@kernel("the proof that a long game is stuck")
def look(prover: Prover, match: Match) -> int:
    """The loop calls this after a move, once the count of turns has reached `match.next_look`."""
    state, ending = match.state, match.state.ending
    if (ending and ending != TIMED_OUT) or (prover.asks and not state._between_turns):
        return 0
    place = match.index - prover.first_index
    foreseen = prover.stuck_turns[place] if len(prover.stuck_turns) else 0
    if not match.looks:
        prover.look_at, prover.has_repeated = foreseen or min(FIRST_LOOK, match.max_turns), False
        prover.seen.clear()
    match.looks += 1
    start = watch_from(prover.look_at, state.players)
    match.next_look = max(state.turn + 1, start)
    if state.turn < start and not ending:
        return 0
    state.ending, count, is_foreseen = 0, prover.seen.count, prover.look_at == foreseen
    low, high = prover.identity.of(state)
    prover.has_repeated |= prover.seen.add(low, high) < count
    if ending or state.turn >= prover.look_at:
        # A timeout has cost far more than the last try does.
        length = max(state.turn, match.moves_in_turn)
        plays = MOST_PLAYS if is_foreseen else FEWEST_PLAYS + (3 * length if ending else length // 4)
        is_suspect = is_foreseen or prover.has_repeated or match.moves_in_turn >= MOST_MOVES_IN_A_TURN
        if is_suspect and is_stuck(prover, match, plays):
            ending, prover.proved = DEADLOCKED, prover.seen.count
            if prover.rewinds:
                prover.stuck_turns[place] = first_stuck_turn(prover, match, 2 * plays)
            state.winners = 0
        prover.look_at, prover.has_repeated = min(2 * state.turn, match.max_turns), False
        match.next_look = watch_from(prover.look_at, state.players)
        prover.seen.clear()
    state.ending = ending
    return 0


def first_stuck_turn(prover: Prover, match: Match, plays: int) -> int:
    """Whatever follows a stuck position is stuck too, so bisection finds the first. It is 0 if none is found.

    That is so of a game which gets stuck in the middle of a turn, and never ends that turn.
    """
    state, moves_in_turn, stuck = match.state, match.moves_in_turn, 0
    copy_state(state, prover.latest, match.state_size)
    low, high = 1, state.turn
    while low <= high:
        middle = (low + high) // 2
        loop.forget(match)
        loop.begin(match, match.index)
        while state.turn < middle and not state.ending:
            move = 0
            if not state._between_turns:
                loop.offer(match, state, match.rules)
                move = loop.decide(match, state, match.rules, match.seat_rngs[state.seat])
            loop.apply(match, state, match.rules, move)
        is_playing = state.ending == 0 or state.ending == TIMED_OUT
        state.ending = 0
        if is_playing and (state._between_turns or not prover.asks) and is_stuck(prover, match, plays):
            stuck, high = middle, middle - 1
        else:
            low = middle + 1
    copy_state(prover.latest, state, match.state_size)
    match.moves_in_turn = moves_in_turn
    return stuck


def is_stuck(prover: Prover, match: Match, plays: int) -> bool:
    """A game that asks goes a whole turn at a time, so plain and compiled play meet the same positions."""
    seen, frontier, dice, trial = prover.seen, prover.frontier, prover.dice, prover.trial
    prover.plays_left = min(plays, MOST_PLAYS) // (1 + match.state_size // BYTES_OF_A_PLAY)
    seen.clear()
    frontier.clear()
    prover.working.save()
    copy_state(match.state, trial, match.state_size)
    expanded, has_more_scripts = 0, False
    while True:
        low, high = prover.identity.of(trial)
        count = seen.count
        if seen.add(low, high) == count:
            if not frontier.has_room(match.state_size + trial._heap_bytes):
                return False
            frontier.push_state(trial, prover.blank, match.state_size)
        if not has_more_scripts:
            if expanded == seen.count:
                return True
            frontier.pop_state(prover.parent, prover.blank, match.state_size)
            expanded += 1
            dice.restart()
        if not goes_on(prover, match):
            prover.working.restore()
            return False
        has_more_scripts = dice.advance()


def goes_on(prover: Prover, match: Match) -> bool:
    """Take a step by the script, which chooses the moves too. False if it ends or cannot be followed."""
    trial, dice, legal = prover.trial, prover.dice, prover.legal
    copy_state(prover.parent, trial, match.state_size)
    dice.rewind()
    is_sound = True
    while is_sound:
        move, prover.plays_left = 0, prover.plays_left - 1
        if not trial._between_turns:
            legal.clear()
            is_sound = 0 <= trial.seat < trial.players and attempt(
                match.hooks.moves, trial, match.rules, legal
            )
            is_sound = is_sound and len(legal) > 0
            move = dice.choice(legal) if is_sound else 0
        trial.in_turn = True
        is_sound = is_sound and attempt(match.hooks.play, trial, match.rules, move, dice)
        is_sound = is_sound and not trial.ending and prover.plays_left > 0
        if trial._between_turns or not prover.asks:
            break
    dice.weigh()
    return is_sound and not dice.is_cut and not dice.has_strayed()
