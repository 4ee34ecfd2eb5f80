"""The strategy `learned`: a forward pass and a softmax. In training it also records the trajectory."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sim import kit
from sim.engine import history
from sim.engine.history import History
from sim.engine.rows import Row, leaky_relu, row_at, set_row, total
from sim.kit import layout, views
from sim.kit.bits import wrapping_product, wrapping_sum
from sim.kit.dice import mix
from sim.kit.options import Option
from sim.kit.primitives import call
from sim.kit.search import Guide
from sim.kit.sequences import MOST_MOVES
from sim.learning import entries, readings, tables
from sim.learning import network as parts
from sim.learning.encoder import LARGEST
from sim.learning.network import CHANGE_KNOTS, Network
from sim.learning.readings import MOST_PARTS, TUPLE_WORDS, Readings
from sim.text.values import Domain

CHECKED = False
CLEARS_ITS_MEMORY = True  # It keeps nothing from one move to the next.
LEAST_EFFORT, MOST_EFFORT = 0.001, 1000
MOST_BANS = 64  # A player learns to do without at most this many of its moves.
MOST_CHANGES = 24  # An imagined move has inputs for at most this many of the numbers that it changes.
MOST_DESCRIBING = 32  # An option has at most this many symbols.
MOST_RECALLED, IN_ORDER = 32, 4  # It recalls at most so many answers, and the order of the latest few.
MOST_UNKNOWN = 256
MOST_FOLLOWED = 64  # It leaves at most this many questions to its mentor.
ADVICE_ODDS = 7.5  # Before any training, a mentor's move is this many times as likely as all the others.
AUTO, NOTHING = "auto", "nothing"  # These may stand for a strategy in `from`.
NO_PLAN, BEST = "none", "best"  # These may stand for a number in `plan`.
EXACT_AMOUNTS = 12  # Larger amounts share symbols, with one for each doubling.
# Each kind of symbol is hashed with one of these.
_NAME, _ADVISED, _PART, _SEAT, _RECALLED, _WHOLE = range(6)
_ODD = kit.signed(0xD1342543DE82EF95)
# A trajectory has room for this many decisions, legal moves and inputs.
LONGEST, _NOTED, _NOTED_INPUTS = 4096, 2**16, 2**20


class Input(kit.Record):
    row: int
    amount: float


class Action(kit.Record):
    """A legal move."""

    row: int  # The first of this move's rows in the network.
    logit: float
    prior: float  # This is added to the logit. Training pulls the policy back toward the softmax of it alone.
    probability: float
    pull: float  # In training, how far the logit is above those that it is drawn to, times their weights.
    inputs_end: int  # If the move has inputs of its own, they end here.


class Transition(kit.Record):
    """A decision. Its inputs and actions begin where those of the one before end."""

    seat: int
    turn: int
    value: float
    bonus: float  # What it earned for being a paid move, before the price.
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
    outcomes: Any = tables.ROWS  # The hidden layer of each action that has inputs of its own.
    input_count: int
    step_count: int
    bans: kit.Pile = kit.pile(MOST_BANS)  # The input row of each move that it may not make.
    banned_seats: int  # A bit for each seat to which those bans apply.
    learning: bool
    random_moves: int  # In training, this many more moves are made at random and are not recorded.
    # These were met in training, and have no rows yet.
    unknown_moves: kit.Pile = kit.pile(MOST_UNKNOWN)
    unknown_symbols: kit.Pile = kit.pile(MOST_UNKNOWN)
    readings: Readings
    remembers: bool
    history: Any = layout.link(layout.shape_of(History))
    mentor: Guide
    advice: int  # The move that the mentor would have made at the latest decision.
    follows: kit.Pile = kit.pile(MOST_FOLLOWED)  # At these questions it makes that move without a thought.
    option_parts: kit.Pile = kit.pile(MOST_PARTS)  # The codes of the option that is being described.
    # Symbols are gathered here, and then all looked up in one place, which keeps the machine code short.
    symbols: kit.Pile = kit.pile(2 * MOST_RECALLED + MOST_DESCRIBING)

    def add(self, row: int, amount: float) -> None:
        given = self.inputs[self.input_count]
        given.row, given.amount = row, amount
        self.input_count += 1

    def add_number(self, first: int, knots: int, at: float, sign: float) -> None:
        """Add the inputs for a number that lies at this position among its knots. Knot 0 has no row."""
        at = min(at, float(knots))
        knot = int(at)
        if knot:
            self.add(first + knot - 1, sign * (knot + 1 - at))
        if at > knot:
            self.add(first + knot, sign * (at - knot))

    def summed(self, rows: Any, start: Row, first: int, end: int) -> Row:
        """The sum of `start` and the weighted rows of the inputs from `first` up to `end`."""
        inputs = self.inputs
        for number in range(first, end):
            start = start + row_at(rows, inputs[number].row) * inputs[number].amount
        return start

    def add_symbols(self) -> None:
        """Add an input for each of the gathered symbols that has a row."""
        network = self.network
        for symbol in self.symbols:
            number = network.symbols.number_of(symbol)
            if number:
                self.add(network.first_symbol_row + number - 1, 1.0)
            elif self.learning and network.symbols.count < network.symbols.room:
                if len(self.unknown_symbols) < MOST_UNKNOWN:
                    self.unknown_symbols.add(symbol)
        self.symbols.clear()

    def recall(self, state: Any) -> int:
        """Gather symbols for the latest answers, with each seat counted from the mover. Gives their hash."""
        network, row, line = self.network, self.history.row, 0
        for age in range(
            min(network.recalls, row[history.IN_GAME if network.recalls_game else history.IN_TURN])
        ):
            at = history.LATEST + history.ANSWER * age
            answer = symbol_of(row[at + history.MOVE], _RECALLED, _seats_on(state, row[at + history.SEAT]))
            if network.recalls_game:
                self.symbols.add(answer)
            if age < IN_ORDER:
                self.symbols.add(symbol_of(answer, _RECALLED, age))
            line = symbol_of(line, _RECALLED, answer)
        return line

    def gather_whole(self, first: int, line: int) -> None:
        """Gather one symbol for the inputs from `first` on, together with the `line` of answers."""
        for number in range(first, self.input_count):
            line = symbol_of(line, self.inputs[number].row, int(self.inputs[number].amount * 64))
        self.symbols.add(symbol_of(line, _WHOLE, 0))

    def split(self, code: int, place: int) -> None:
        """Put the parts of the option with this code in `option_parts`. It is most likely at this place."""
        tuples, count = self.readings.tuples, self.readings.tuple_count
        self.option_parts.clear()
        for step in range(count):
            at = (place + step) % count * TUPLE_WORDS
            if tuples[at + readings.CODE] == code:
                for part in range(tuples[at + readings.PART_COUNT]):
                    self.option_parts.add(tuples[at + readings.FIRST_PART + part])
                return
        self.option_parts.add(code)

    def describe(self, state: Any, move: int, place: int) -> None:
        """Gather the symbols of one option."""
        symbols, own, lookups = self.symbols, self.option_parts, self.network.entries
        symbols.add(symbol_of(move, _NAME, 0))
        self.split(wrapping_sum(move, wrapping_product(state._question, -1)), place)
        # In a game that does not ask, a tuple's first item says what kind of move it is.
        kind = state._question if state._question or len(own) < 2 else own[0]
        if self.mentor.present and move == self.advice:
            symbols.add(symbol_of(kind, _ADVISED, 0))
        for part in range(len(own)):
            role = symbol_of(kind, _PART, part)
            if len(own) > 1:
                symbols.add(symbol_of(role, _PART, own[part]))
            elif 0 <= own[0] < state.players:
                symbols.add(symbol_of(role, _SEAT, _seats_on(state, own[0])))
            for number in range(state.seat * lookups.count, (state.seat + 1) * lookups.count):
                reader = lookups.readers[number]
                is_there, value = lookups.look_up(reader, state, own, part)
                if is_there and len(symbols) < MOST_DESCRIBING - 2 - MOST_PARTS:
                    name, holds = wrapping_sum(role, reader.name), reader.holds
                    if holds != entries.A_SEAT or not 0 <= value < state.players:
                        symbols.add(
                            symbol_of(name, _PART, value if holds == entries.A_KIND else _rough(value))
                        )
                    if holds in (entries.A_SEAT, entries.A_NUMBER) and 0 <= value < state.players:
                        symbols.add(symbol_of(name, _SEAT, _seats_on(state, value)))

    def add_observation(self, state: Any) -> None:
        network, values, filled, count = self.network, self.values, self.filled, 0
        network.encoder.encode(state, state.seat, self.readings, values)
        for number in range(parts.FIRST_SEEN, network.encoder.count):
            filled[count] = number
            count += (values[number] != 0) & (values[number] != network.slots[number].usual)
        for place in range(count):
            slot = network.slots[filled[place]]
            self.add_number(slot.first, slot.knots, values[filled[place]] * slot.scale, 1.0)

    def add_changes(self) -> None:
        network, values, after, filled, count = self.network, self.values, self.after, self.filled, 0
        for number in range(network.encoder.count):
            filled[count] = number
            count += (after[number] != values[number]) & (network.slots[number].rises != 0)
        for place in range(min(count, MOST_CHANGES)):
            slot, change = network.slots[filled[place]], after[filled[place]] - values[filled[place]]
            knots = 1 if slot.knots == 1 else CHANGE_KNOTS
            self.add_number(slot.rises + knots * (change < 0), knots, abs(change) * slot.change_scale, 1.0)
            if network.sees_afterstate and slot.knots > 1:
                self.add_number(slot.first, slot.knots, after[filled[place]] * slot.scale, 1.0)
                self.add_number(slot.first, slot.knots, values[filled[place]] * slot.scale, -1.0)


def symbol_of(first: int, kind: int, second: int) -> int:
    return mix(wrapping_sum(wrapping_product(wrapping_sum(mix(first), kind), _ODD), second))


def _seats_on(state: Any, seat: int) -> int:
    """How many places `seat` is after the mover."""
    return seat - state.seat + state.players * (seat < state.seat)


def _rough(amount: int) -> int:
    doublings = 0
    while amount > EXACT_AMOUNTS or amount < -EXACT_AMOUNTS:
        amount, doublings = amount >> 1, doublings + 1
    return amount if not doublings else (EXACT_AMOUNTS + doublings) * (1 if amount > 0 else -1)


def new_workspace(
    network: Network, wanted: Iterable[str], sharpness: float, learning: bool = False
) -> Workspace:
    """`wanted` names the functions of `Readings` that it is going to be given."""
    workspace: Workspace = views.new(layout.shape_of(Workspace))
    readings.make_room(workspace.readings, wanted)
    workspace.network, workspace.sharpness, workspace.learning = network, sharpness, learning
    workspace.values, workspace.after, workspace.filled = (
        layout.scratch("q", network.encoder.count + 1) for _ in range(3)
    )
    actions = MOST_MOVES + _NOTED * learning
    seen = 2 * network.encoder.count + 2 + MOST_BANS + 2 * MOST_RECALLED
    numbers = MOST_CHANGES * (network.imagines + 2 * network.sees_afterstate)
    own = 2 * numbers + MOST_DESCRIBING * network.describes
    inputs = seen + MOST_MOVES * own + _NOTED_INPUTS * learning
    workspace.inputs = tables.new_records(Input, inputs, mostly_unused=True)
    workspace.actions = tables.new_records(Action, actions, mostly_unused=True)
    workspace.steps = tables.new_records(Transition, 2 + LONGEST * learning)
    workspace.hidden = tables.new_rows(len(workspace.steps))
    workspace.outcomes = tables.new_rows(actions if own else 1, mostly_unused=True)
    return workspace


def exp(power: float) -> float:
    """The exponential of a number up to 0. A library's last digit would differ between machines."""
    small = max(power, -40.0) / 128
    result = 1 + small * (1 + small * (1 / 2 + small * (1 / 6)))
    for _ in range(7):
        result *= result
    return result


def log(number: float) -> float:
    """The logarithm of a number from 1 up, by square roots, which every machine rounds alike."""
    for _ in range(10):
        number = math.sqrt(number)
    return 2048 * (number - 1) / (number + 1)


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


def _take_advice(workspace: Workspace, rules: Any, legal: Any, dice: kit.Dice, search: Any) -> None:
    """Ask the mentor on the redealt copy, so that it can pass on no secret. It may change its list."""
    mentor = workspace.mentor
    search.legal.clear()
    for move in legal:
        search.legal.add(move)
    workspace.advice = call(
        mentor.decide, search.copies[0], rules, search.legal, dice, mentor.params, mentor.search
    )


def _add_option_logits(
    workspace: Workspace, state: Any, legal: Any, sums: Row, step: Transition, dice: kit.Dice, search: Any
) -> None:
    """Give each option a hidden layer, from what it is and what it does, and add that layer's logit."""
    network, luck, own, before = workspace.network, 0, 0, 0.0
    if workspace.readings.has_parts:
        taken = workspace.readings
        taken.tuple_count = call(taken.read_parts, state, search.rules, taken.tuples)
    if network.imagines:
        luck, own = dice._share_luck()
        before = search.standing(search.copies[0], state.seat)
    for place, move in enumerate(legal):
        first, action = workspace.input_count, workspace.actions[step.first_action + place]
        if network.describes:
            workspace.describe(state, move, place)
            workspace.add_symbols()
        if network.imagines:
            dice._repeat_luck(luck)
            _imagine(workspace, move, state.seat, before, dice, search)
            workspace.add_changes()
        outcome = workspace.summed(network.rows, sums, first, workspace.input_count)
        outcome = leaky_relu(outcome, outcome)
        set_row(workspace.outcomes, step.first_action + place, outcome)
        action.logit += total(outcome * row_at(network.rows, parts.OUTCOME))
        action.inputs_end = workspace.input_count
    if network.imagines:
        dice._end_luck(own)


def _imagine(workspace: Workspace, move: int, seat: int, before: float, dice: kit.Dice, search: Any) -> None:
    """Play a move on a copy of the redealt state, and encode the afterstate in `workspace.after`."""
    network, after, trial = workspace.network, workspace.after, search.copy(search.copies[0], 1)
    # When all choose at once, the others answer at random. Or only the last to be asked would see what its
    # options do, and its better play would pass for an advantage of its seat.
    is_joint = network.sees_afterstate and trial._secret != 0
    for _ in range(trial.players):
        if network.stops_with_turn:
            trial.in_turn = True
            call(search.hooks.play, trial, search.rules, move, dice)
        else:
            search.play(trial, move, dice)
        if not (is_joint and trial._secret and trial.seat != seat) or trial.ending or trial._between_turns:
            break
        move = dice.choice(search.moves(trial))
    workspace.readings.take(trial, trial, search.rules, seat)
    network.encoder.encode(trial, seat, workspace.readings, after)
    gain = (search.standing(trial, seat) - before) * network.lead_steps
    after[parts.GAINS if gain > 0 else parts.FALLS_BACK] = int(abs(gain)) if abs(gain) < LARGEST else 0
    if trial.ending:
        after[parts.WINS if trial.has_won(seat) else parts.LOSES] = 1
    else:
        after[parts.MOVES_AGAIN] = trial.seat == seat
        if network.foresees and _wins_at_once(trial, dice, search):
            after[parts.WINS if search.copies[2].has_won(seat) else parts.LOSES] = 1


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
        best = max(best, actions[number].logit + actions[number].prior)
    for number in range(step.first_action, step.actions_end):
        logit = actions[number].logit + actions[number].prior
        actions[number].probability = exp((logit - best) * workspace.sharpness)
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
    plan=Option("option", NO_PLAN, f"A plan that `simulate plans` finds: {BEST}, or its number", Domain(str)),
    **{"from": Option("option", AUTO, f"The strategy that it builds on, or {NOTHING}", Domain(str))},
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
    if network.imagines or workspace.mentor.present:
        search.imagine(state, dice)
    if workspace.mentor.present:
        _take_advice(workspace, rules, legal, dice, search)
        is_free = not workspace.banned_seats >> state.seat & 1
        if is_free and state._question in workspace.follows and workspace.advice in legal:
            return workspace.advice
    workspace.readings.take(state, search.copies[0], search.rules, state.seat)
    workspace.add_observation(state)
    workspace.add(network.first_row_of(legal[0]) + parts.OFFERED_FIRST, 1.0)
    line = workspace.recall(state) if workspace.remembers else 0
    if network.is_tabular:
        workspace.gather_whole(step.first_input, line)
    workspace.add_symbols()
    if kit.rarely(workspace.banned_seats >> state.seat & 1):
        for row in workspace.bans:
            workspace.add(row, 1.0)
    step.inputs_end = workspace.input_count
    sums = workspace.summed(network.rows, row_at(network.rows, parts.BIAS), step.first_input, step.inputs_end)
    hidden = leaky_relu(sums, sums)
    for place, move in enumerate(legal):
        action = workspace.actions[step.first_action + place]
        action.row, action.prior = network.first_row_of(move), 0.0
        action.logit = total(hidden * row_at(network.rows, action.row + parts.LOGIT))
        if workspace.mentor.present and move == workspace.advice:
            action.prior = log(ADVICE_ODDS * (len(legal) - 1))
        if kit.rarely(action.row == network.first_move_row) and workspace.learning:
            if len(workspace.unknown_moves) < MOST_UNKNOWN and network.moves.count < network.moves.room:
                workspace.unknown_moves.add(move)
    if workspace.learning:
        set_row(workspace.hidden, workspace.step_count, hidden)
        step.value = total(hidden * row_at(network.rows, parts.VALUE))
    if network.imagines or network.describes:
        _add_option_logits(workspace, state, legal, sums, step, dice, search)
    step.chosen = _sample(workspace, step, dice)
    if workspace.learning:
        _keep_step(workspace, step)
    return legal[step.chosen]


vars(learned)["strategy"] = replace(vars(learned)["strategy"], workspace=Workspace)
