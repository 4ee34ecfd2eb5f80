"""The strategy `learned`: a forward pass and a softmax. In training it also records the trajectory."""

import math
from dataclasses import replace
from typing import Any

from sim import kit
from sim.engine.rows import Row, leaky_relu, row_at, set_row, total
from sim.kit import layout, views
from sim.kit.options import Option
from sim.kit.sequences import MOST_MOVES
from sim.learning import network as parts
from sim.learning import tables
from sim.learning.encoder import LARGEST
from sim.learning.network import CHANGE_KNOTS, Network
from sim.text.values import Domain

CHECKED = False
CLEARS_ITS_MEMORY = True  # It keeps nothing from one move to the next.
LEAST_EFFORT, MOST_EFFORT = 0.001, 1000
MOST_BANS = 64  # A player learns to do without at most this many of its moves.
MOST_CHANGES = 48  # One imagined move has at most this many inputs.
# A trajectory has room for this many decisions, legal moves and inputs.
LONGEST, _NOTED, _NOTED_INPUTS = 4096, 2**16, 2**20


class Input(kit.Record):
    row: int
    amount: float


class Action(kit.Record):
    """A legal move."""

    row: int  # The first of this move's rows in the network.
    logit: float
    probability: float
    inputs_end: int  # If the move was imagined, the inputs for what it changes end here.


class Transition(kit.Record):
    """A decision. Its inputs and actions begin where those of the one before end."""

    seat: int
    turn: int
    value: float
    chosen: int
    first_input: int
    inputs_end: int
    first_action: int
    actions_end: int


class Workspace(kit.Record):
    """One thread's working memory for a `Network`, which it never changes."""

    network: Any = layout.link(layout.shape_of(Network))
    sharpness: float  # The softmax's inverse temperature, by which the logits are multiplied.
    values: Any = tables.NUMBERS  # The value of each slot in the real position.
    after: Any = tables.NUMBERS  # The value of each slot after an imagined move.
    filled: Any = tables.NUMBERS
    inputs: Any = tables.many(Input)
    actions: Any = tables.many(Action)
    steps: Any = tables.many(Transition)
    hidden: Any = tables.ROWS  # The hidden layer of each step.
    outcomes: Any = tables.ROWS  # The hidden layer of each action that was imagined.
    input_count: int
    step_count: int
    bans: kit.Pile = kit.pile(MOST_BANS)  # The input row of each move that it may not make.
    banned_seats: int  # A bit for each seat to which those bans apply.
    learning: bool
    random_moves: int  # In training, this many more moves are made at random and are not recorded.
    unknown: kit.Pile = kit.pile(256)  # Moves that were met in training, and have no rows yet.

    def add(self, row: int, amount: float) -> None:
        given = self.inputs[self.input_count]
        given.row, given.amount = row, amount
        self.input_count += 1

    def add_number(self, first: int, knots: int, at: float) -> None:
        """Add the inputs for a number that lies at this position among its knots. Knot 0 has no row."""
        at = min(at, float(knots))
        knot = int(at)
        if knot:
            self.add(first + knot - 1, knot + 1 - at)
        if at > knot:
            self.add(first + knot, at - knot)

    def summed(self, start: Row, first: int) -> Row:
        """The sum of `start` and the weighted rows of the inputs from `first` on."""
        rows, inputs = self.network.rows, self.inputs
        for number in range(first, self.input_count):
            start = start + row_at(rows, inputs[number].row) * inputs[number].amount
        return start

    def add_observation(self, state: Any) -> None:
        network, values, filled, count = self.network, self.values, self.filled, 0
        network.encoder.encode(state, state.seat, values)
        for number in range(parts.FIRST_SEEN, network.encoder.count):
            filled[count] = number
            count += (values[number] != 0) & (values[number] != network.slots[number].usual)
        for place in range(count):
            slot = network.slots[filled[place]]
            self.add_number(slot.first, slot.knots, values[filled[place]] * slot.scale)

    def add_changes(self) -> None:
        network, values, after, filled, count = self.network, self.values, self.after, self.filled, 0
        for number in range(network.encoder.count):
            filled[count] = number
            count += (after[number] != values[number]) & (network.slots[number].rises != 0)
        for place in range(min(count, MOST_CHANGES // 2)):
            slot, change = network.slots[filled[place]], after[filled[place]] - values[filled[place]]
            knots = 1 if slot.knots == 1 else CHANGE_KNOTS
            self.add_number(slot.rises + knots * (change < 0), knots, abs(change) * slot.scale)


def new_workspace(network: Network, sharpness: float, learning: bool = False) -> Workspace:
    workspace: Workspace = views.new(layout.shape_of(Workspace))
    workspace.network, workspace.sharpness, workspace.learning = network, sharpness, learning
    workspace.values, workspace.after, workspace.filled = (
        layout.scratch("q", network.encoder.count + 1) for _ in range(3)
    )
    actions = MOST_MOVES + _NOTED * learning
    seen = 2 * network.encoder.count + 2 + MOST_BANS
    inputs = seen + MOST_MOVES * MOST_CHANGES * network.imagines + _NOTED_INPUTS * learning
    workspace.inputs = tables.new_records(Input, inputs, mostly_unused=True)
    workspace.actions = tables.new_records(Action, actions, mostly_unused=True)
    workspace.steps = tables.new_records(Transition, 2 + LONGEST * learning)
    workspace.hidden = tables.new_rows(len(workspace.steps))
    workspace.outcomes = tables.new_rows(actions if network.imagines else 1, mostly_unused=True)
    return workspace


def exp(power: float) -> float:
    """The exponential of a number up to 0. A library's last digit would differ between machines."""
    small = max(power, -40.0) / 128
    result = 1 + small * (1 + small * (1 / 2 + small * (1 / 6)))
    for _ in range(7):
        result *= result
    return result


def _begin_step(workspace: Workspace, state: Any, moves: int) -> Transition:
    step = workspace.steps[workspace.step_count]
    workspace.input_count, step.seat, step.turn = step.first_input, state.seat, state.turn
    step.actions_end = step.first_action + moves
    return step


def _keep_step(workspace: Workspace, step: Transition) -> None:
    """Add the step to the trajectory. Once that is full, the rest of the game is not recorded."""
    if workspace.step_count < LONGEST and step.actions_end < _NOTED and workspace.input_count < _NOTED_INPUTS:
        workspace.step_count += 1
        following = workspace.steps[workspace.step_count]
        following.first_input, following.first_action = workspace.input_count, step.actions_end


def _add_afterstate_logits(
    workspace: Workspace, state: Any, legal: Any, sums: Row, step: Transition, dice: kit.Dice, search: Any
) -> None:
    """Play each move on a copy, with common random numbers, and add its afterstate's logit to its own."""
    network, seat, after = workspace.network, state.seat, workspace.after
    imagined = search.imagine(state, dice)
    luck, own = dice._share_luck()
    before = search.standing(imagined, seat)
    for place, move in enumerate(legal):
        trial = search.copy(imagined, 1)
        dice._repeat_luck(luck)
        search.play(trial, move, dice)
        network.encoder.encode(trial, seat, after)
        gain = (search.standing(trial, seat) - before) * network.lead_steps
        after[parts.GAINS if gain > 0 else parts.FALLS_BACK] = int(abs(gain)) if abs(gain) < LARGEST else 0
        if trial.ending:
            after[parts.WINS if trial.has_won(seat) else parts.LOSES] = 1
        else:
            after[parts.MOVES_AGAIN] = trial.seat == seat
            if network.foresees and _wins_at_once(trial, dice, search):
                after[parts.WINS if search.copies[2].has_won(seat) else parts.LOSES] = 1
        first, action = workspace.input_count, workspace.actions[step.first_action + place]
        workspace.add_changes()
        outcome = workspace.summed(sums, first)
        outcome = leaky_relu(outcome, outcome)
        set_row(workspace.outcomes, step.first_action + place, outcome)
        action.logit += total(outcome * row_at(network.rows, parts.OUTCOME))
        action.inputs_end = workspace.input_count
    dice._end_luck(own)


def _wins_at_once(state: Any, dice: kit.Dice, search: Any) -> bool:
    """Whether the mover has a move that wins at once. If so, copy 2 is left at that win."""
    for move in search.moves(state):
        trial = search.copy(state, 2)
        search.play(trial, move, dice)
        if trial.ending and trial.has_won(state.seat):
            return True
    return False


def _sample(workspace: Workspace, step: Transition, dice: kit.Dice) -> int:
    """Take the softmax of the logits, and sample an action from it."""
    actions, best, whole = workspace.actions, -math.inf, 0.0
    for number in range(step.first_action, step.actions_end):
        best = max(best, actions[number].logit)
    for number in range(step.first_action, step.actions_end):
        actions[number].probability = exp((actions[number].logit - best) * workspace.sharpness)
        whole += actions[number].probability
    if kit.rarely(dice._draws_left):
        return _sample_by_script(workspace, step, dice)
    left, chosen, share = dice.fraction(), 0, 1 / whole
    for number in range(step.first_action, step.actions_end):
        actions[number].probability *= share
        left -= actions[number].probability
        chosen += left >= 0
    return min(chosen, step.actions_end - step.first_action - 1)


def _sample_by_script(workspace: Workspace, step: Transition, dice: kit.Dice) -> int:
    """The same draw as a series of yes-or-no chances, whose outcomes a solver can list."""
    for number in range(step.first_action, step.actions_end - 1):
        rest = 0.0
        for later in range(number, step.actions_end):
            rest += workspace.actions[later].probability
        if dice.chance(workspace.actions[number].probability / rest):
            return number - step.first_action
    return step.actions_end - step.first_action - 1


@kit.generic()
@kit.strategy(
    effort=kit.option(
        1.0, "How long it trains, as a multiple of the usual", low=LEAST_EFFORT, high=MOST_EFFORT
    ),
    seed=kit.option(1, "Which of its independent trainings to use", low=0, high=10**9),
    against=Option("option", "itself", "The strategy that it trains against", Domain(str)),
    first=Option("option", "none", "The --set under which it trains before it adapts", Domain(str)),
)
def learned(state: Any, rules: Any, legal: kit.Legal, dice: kit.Dice, params: Workspace, search: Any) -> int:
    """Has taught itself this game, by playing against itself. It trains on first use, and is then cached."""
    if len(legal) == 1:
        return legal[0]
    workspace, network = params, params.network
    if kit.rarely(workspace.random_moves > 0):
        workspace.random_moves -= 1
        return dice.choice(legal)
    step = _begin_step(workspace, state, len(legal))
    workspace.add_observation(state)
    workspace.add(network.first_row_of(legal[0]) + parts.OFFERED_FIRST, 1.0)
    if kit.rarely(workspace.banned_seats >> state.seat & 1):
        for row in workspace.bans:
            workspace.add(row, 1.0)
    step.inputs_end = workspace.input_count
    sums = workspace.summed(row_at(network.rows, parts.BIAS), step.first_input)
    hidden = leaky_relu(sums, sums)
    for place, move in enumerate(legal):
        action = workspace.actions[step.first_action + place]
        action.row = network.first_row_of(move)
        action.logit = total(hidden * row_at(network.rows, action.row + parts.LOGIT))
        if (
            kit.rarely(action.row == network.first_move_row)
            and workspace.learning
            and len(workspace.unknown) < 256
        ):
            workspace.unknown.add(move)
    if workspace.learning:
        set_row(workspace.hidden, workspace.step_count, hidden)
        step.value = total(hidden * row_at(network.rows, parts.VALUE))
    if network.imagines:
        _add_afterstate_logits(workspace, state, legal, sums, step, dice, search)
    step.chosen = _sample(workspace, step, dice)
    if workspace.learning:
        _keep_step(workspace, step)
    return legal[step.chosen]


vars(learned)["strategy"] = replace(vars(learned)["strategy"], workspace=Workspace)
