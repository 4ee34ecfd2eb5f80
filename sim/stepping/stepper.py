"""A compiled game that a user's own `@njit` kernel can step."""

from typing import Any
from weakref import WeakSet

from sim import kit
from sim.engine import loop
from sim.engine.bridge import dispatching  # noqa: F401  (It lets Numba take a record as an argument.)
from sim.engine.bridge.kernel import kernel
from sim.engine.experiment import Experiment
from sim.engine.history import IN_GAME, IN_TURN
from sim.engine.match import STATE, Match, context_of
from sim.engine.rule_functions import MATCH
from sim.engine.seating import new_state
from sim.errors import BadInput, GameError
from sim.kit import layout, shapes, views
from sim.kit.dice import stream
from sim.kit.primitives import attempt
from sim.kit.secrets import copy_state
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function
from sim.results.wording import some
from sim.stepping.dealer import MOST_LISTED

PLAY, NEW_GAME, SAVE, RESTORE, CHOOSE, SCORE = range(6)
FAILED = "the game or a strategy failed in this kernel. `simulate check` shows where."
OVER = "the game is over, so there is no move to make."


_steppers: "WeakSet[Stepper]" = WeakSet()


class NotLegal(BadInput):
    """Numba cannot hand a number to an error from here, so the error looks for the stepper that raised it."""

    def __init__(self, text: str = "that move is not legal.") -> None:
        if len(refusing := [stepper for stepper in _steppers if stepper.has_refused]) == 1:
            legal = some(list(map(str, refusing[0].legal)), MOST_LISTED)
            way_out = f"Those are {legal}." if legal else "The game is over."
            text = f"the move {refusing[0].refused} is not legal. {way_out}"
        super().__init__(text)


@kernel("the steps of a game for your own kernel")
def take_step(match: Match, saved: kit.State, what: int, argument: int) -> int:
    state, rules = match.state, match.rules
    if what == PLAY:
        loop.apply(match, state, rules, argument)
    elif what == NEW_GAME:
        loop.forget(match)
        loop.begin(match, argument)
    elif what == SAVE:
        copy_state(state, saved, match.state_size)
    elif what == RESTORE:
        copy_state(saved, state, match.state_size)
        match.moves_in_turn = match.secrets.keepers = match.secrets.count = 0
        if match.keeps_history:  # A learner must not recall the answers of the line that was left.
            match.history.row[IN_GAME] = match.history.row[IN_TURN] = 0
    elif what == CHOOSE:
        match.move = loop.decide(match, state, rules, match.seat_rngs[state.seat])
    else:
        loop.conclude(match)
    while kit.rarely(state._between_turns) and not state.ending:
        loop.apply(match, state, rules, 0)
    if state.ending:
        match.legal.clear()
    else:
        loop.offer(match, state, rules)
    return 0


class Stepper(kit.Record):
    """One game in play. A move is a whole number, and `legal` always holds those of the seat to move."""

    state: Any = layout.link(STATE)
    rules: Any = layout.link(STATE)
    legal: Any = layout.link(layout.LEGAL)
    dice: kit.Dice  # These are the kernel's own. What it draws from them changes no deal.
    engine: Function
    match: Any = layout.link(MATCH)
    saved: Any = layout.link(STATE)
    has_refused: bool
    refused: int

    def play(self, move: int) -> None:
        if move not in self.legal:
            self.refused, self.has_refused = move, True
            raise NotLegal
        self._take(PLAY, move)

    def new_game(self, index: int) -> None:
        """Set up the game that a run with this seed has at this index."""
        if index < 0:
            raise BadInput("the index of a game counts from 0.")
        self._take(NEW_GAME, index)

    def save(self) -> None:
        self._take(SAVE, 0)

    def restore(self) -> None:
        """Go back to the last `save`, or else to the position that it began in. The dice roll on."""
        self._take(RESTORE, 0)

    def choice(self) -> int:
        """The move of the strategy that sits in the seat to move."""
        if self.state.ending:
            raise BadInput(OVER)
        self._take(CHOOSE, 0)
        return self.match.move

    def score(self, seat: int) -> float:
        if not self.match.has_score or not 0 <= seat < self.state.players:
            raise BadInput("there is no such score: the game has no score function, or has no such seat.")
        self._take(SCORE, 0)
        return self.match.scores[seat]

    def _take(self, what: int, argument: int) -> None:
        self.has_refused = False
        if not attempt(self.engine, self.match, self.saved, what, argument):
            raise GameError(FAILED)


def new_stepper(experiment: Experiment, match: Match, dice: int) -> Stepper:
    """`match` is compiled and is at the position to begin in, and `dice` is the position of its dice."""
    game, links = experiment.game, {}
    links["state"], links["rules"] = shapes.link(game.state_shape), shapes.link(game.rules_shape)
    stepper: Stepper = views.new(layout.shape_of(Stepper, MOST_SEATS, **links))
    match.dice.position, match.follows_lead = dice, False
    stepper.state, stepper.rules, stepper.legal, stepper.match = match.state, match.rules, match.legal, match
    stepper.saved, stepper.dice.position = new_state(match, True), stream(dice, -2 - MOST_SEATS)
    for seat in range(experiment.players):
        match.seat_rngs[seat].position = stream(dice, -1 - seat)
    arguments = MATCH, STATE, shapes.INT, shapes.INT
    # Called from Python too, it must be the machine code that runs, since the state is a compiled one.
    compiled = take_step.compile(*arguments).entry_point
    stepper.engine = Function(compiled, take_step.address(*arguments), context_of(match))
    stepper.save()
    _steppers.add(stepper)
    return stepper
