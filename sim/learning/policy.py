"""The strategy `learned`: from what a seat sees to a chance for each move. In training, it keeps notes."""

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
from sim.learning.network import CHANGE_KNOTS, Brain
from sim.text.values import Domain

CHECKED = False
CLEARS_ITS_MEMORY = True  # It keeps nothing from one move to the next.
LEAST_EFFORT, MOST_EFFORT = 0.001, 1000
MOST_BANS = 64  # It learns to do without so many of its moves.
MOST_CHANGES = 48  # The inputs of one imagined move.
LONGEST = 4096  # The decisions that are noted of one game.
_NOTED = 2**16  # Room for the moves that were on offer at those,
_NOTED_INPUTS = 2**20  # and for their inputs.


class Input(kit.Record):
    row: int
    amount: float


class Offer(kit.Record):
    """A legal move."""

    row: int  # The first of its own.
    merit: float
    chance: float
    inputs_end: int  # Of what it changes, if it was imagined.


class Step(kit.Record):
    """A decision. Its inputs and offers begin where those of the one before end."""

    seat: int
    turn: int
    worth: float
    chosen: int
    first_input: int
    inputs_end: int
    first_offer: int
    offers_end: int


class Mind(kit.Record):
    """One thread's working memory for a `Brain`, which it never changes."""

    brain: Any = layout.link(layout.shape_of(Brain))
    sharpness: float  # Merits are multiplied by this. The higher it is, the surer the best move is made.
    values: Any = tables.NUMBERS  # Each slot's, now
    after: Any = tables.NUMBERS  # and after an imagined move.
    filled: Any = tables.NUMBERS
    inputs: Any = tables.many(Input)
    offers: Any = tables.many(Offer)
    steps: Any = tables.many(Step)
    hidden: Any = tables.ROWS  # For each step,
    outcomes: Any = tables.ROWS  # and for each offer that was imagined.
    input_count: int
    step_count: int
    bans: kit.Pile = kit.pile(MOST_BANS)  # A row for each move that it has been told not to make,
    banned_seats: int  # when it is in one of these seats, as bits.
    learning: bool
    wandering: int  # In training, so many more moves are made at random, and not noted.
    unknown: kit.Pile = kit.pile(256)  # Moves that were met in training, and have no rows yet.

    def add(self, row: int, amount: float) -> None:
        given = self.inputs[self.input_count]
        given.row, given.amount = row, amount
        self.input_count += 1

    def add_number(self, first: int, knots: int, at: float) -> None:
        """`at` is in knots. That at 0 has no row."""
        at = min(at, float(knots))
        knot = int(at)
        if knot:
            self.add(first + knot - 1, knot + 1 - at)
        if at > knot:
            self.add(first + knot, at - knot)

    def summed(self, start: Row, first: int) -> Row:
        """`start`, and the rows of the inputs from `first` on."""
        rows, inputs = self.brain.rows, self.inputs
        for number in range(first, self.input_count):
            start = start + row_at(rows, inputs[number].row) * inputs[number].amount
        return start

    def add_what_is_seen(self, state: Any) -> None:
        brain, values, filled, count = self.brain, self.values, self.filled, 0
        brain.eyes.see(state, state.seat, values)
        for number in range(parts.FIRST_SEEN, brain.eyes.count):
            filled[count] = number
            count += (values[number] != 0) & (values[number] != brain.slots[number].usual)
        for place in range(count):
            slot = brain.slots[filled[place]]
            self.add_number(slot.first, slot.knots, values[filled[place]] * slot.scale)

    def add_changes(self) -> None:
        brain, values, after, filled, count = self.brain, self.values, self.after, self.filled, 0
        for number in range(brain.eyes.count):
            filled[count] = number
            count += (after[number] != values[number]) & (brain.slots[number].rises != 0)
        for place in range(min(count, MOST_CHANGES // 2)):
            slot, change = brain.slots[filled[place]], after[filled[place]] - values[filled[place]]
            knots = 1 if slot.knots == 1 else CHANGE_KNOTS
            self.add_number(slot.rises + knots * (change < 0), knots, abs(change) * slot.scale)


def new_mind(brain: Brain, sharpness: float, learning: bool = False) -> Mind:
    mind: Mind = views.new(layout.shape_of(Mind))
    mind.brain, mind.sharpness, mind.learning = brain, sharpness, learning
    mind.values, mind.after, mind.filled = (layout.scratch("q", brain.eyes.count + 1) for _ in range(3))
    offers = MOST_MOVES + _NOTED * learning
    seen = 2 * brain.eyes.count + 2 + MOST_BANS
    inputs = seen + MOST_MOVES * MOST_CHANGES * brain.imagines + _NOTED_INPUTS * learning
    mind.inputs = tables.new_records(Input, inputs, mostly_unused=True)
    mind.offers = tables.new_records(Offer, offers, mostly_unused=True)
    mind.steps = tables.new_records(Step, 2 + LONGEST * learning)
    mind.hidden = tables.new_rows(len(mind.steps))
    mind.outcomes = tables.new_rows(offers if brain.imagines else 1, mostly_unused=True)
    return mind


def exp(power: float) -> float:
    """For a power of at most 0. The last digit of a library's differs between machines."""
    small = max(power, -40.0) / 128
    result = 1 + small * (1 + small * (1 / 2 + small * (1 / 6)))
    for _ in range(7):
        result *= result
    return result


def _begin_step(mind: Mind, state: Any, moves: int) -> Step:
    step = mind.steps[mind.step_count]
    mind.input_count, step.seat, step.turn = step.first_input, state.seat, state.turn
    step.offers_end = step.first_offer + moves
    return step


def _keep_step(mind: Mind, step: Step) -> None:
    """Once the tables are full, the rest of the game goes unnoted."""
    if mind.step_count < LONGEST and step.offers_end < _NOTED and mind.input_count < _NOTED_INPUTS:
        mind.step_count += 1
        following = mind.steps[mind.step_count]
        following.first_input, following.first_offer = mind.input_count, step.offers_end


def _imagine(mind: Mind, state: Any, legal: Any, sums: Row, step: Step, dice: kit.Dice, search: Any) -> None:
    """Add to each move's merit that of what it does in a copy. Every move meets the same luck."""
    brain, seat, after = mind.brain, state.seat, mind.after
    imagined = search.imagine(state, dice)
    luck, own = dice._share_luck()
    before = search.standing(imagined, seat)
    for place, move in enumerate(legal):
        trial = search.copy(imagined, 1)
        dice._repeat_luck(luck)
        search.play(trial, move, dice)
        brain.eyes.see(trial, seat, after)
        gain = (search.standing(trial, seat) - before) * brain.lead_steps
        after[parts.GAINS if gain > 0 else parts.FALLS_BACK] = int(abs(gain)) if abs(gain) < LARGEST else 0
        if trial.ending:
            after[parts.WINS if trial.has_won(seat) else parts.LOSES] = 1
        else:
            after[parts.MOVES_AGAIN] = trial.seat == seat
            if brain.foresees and _wins_at_once(trial, dice, search):
                after[parts.WINS if search.copies[2].has_won(seat) else parts.LOSES] = 1
        first, offer = mind.input_count, mind.offers[step.first_offer + place]
        mind.add_changes()
        outcome = mind.summed(sums, first)
        outcome = leaky_relu(outcome, outcome)
        set_row(mind.outcomes, step.first_offer + place, outcome)
        offer.merit += total(outcome * row_at(brain.rows, parts.OUTCOME))
        offer.inputs_end = mind.input_count
    dice._end_luck(own)


def _wins_at_once(state: Any, dice: kit.Dice, search: Any) -> bool:
    """Whether the mover can. If so, copy 2 is left as that win."""
    for move in search.moves(state):
        trial = search.copy(state, 2)
        search.play(trial, move, dice)
        if trial.ending and trial.has_won(state.seat):
            return True
    return False


def _draw(mind: Mind, step: Step, dice: kit.Dice) -> int:
    """Give each offer its chance, and draw one by those."""
    offers, best, whole = mind.offers, -math.inf, 0.0
    for number in range(step.first_offer, step.offers_end):
        best = max(best, offers[number].merit)
    for number in range(step.first_offer, step.offers_end):
        offers[number].chance = exp((offers[number].merit - best) * mind.sharpness)
        whole += offers[number].chance
    if kit.rarely(dice._draws_left):
        return _draw_by_script(mind, step, dice)
    left, chosen, share = dice.fraction(), 0, 1 / whole
    for number in range(step.first_offer, step.offers_end):
        offers[number].chance *= share
        left -= offers[number].chance
        chosen += left >= 0
    return min(chosen, step.offers_end - step.first_offer - 1)


def _draw_by_script(mind: Mind, step: Step, dice: kit.Dice) -> int:
    """The same draw as a series of yes-or-no chances, whose outcomes a solver can list."""
    for number in range(step.first_offer, step.offers_end - 1):
        rest = 0.0
        for later in range(number, step.offers_end):
            rest += mind.offers[later].chance
        if dice.chance(mind.offers[number].chance / rest):
            return number - step.first_offer
    return step.offers_end - step.first_offer - 1


@kit.generic()
@kit.strategy(
    effort=kit.option(
        1.0, "How long it trains, as a multiple of the usual", low=LEAST_EFFORT, high=MOST_EFFORT
    ),
    seed=kit.option(1, "Which of its independent trainings to use", low=0, high=10**9),
    against=Option("option", "itself", "The strategy that it trains against", Domain(str)),
    first=Option("option", "none", "The --set under which it trains before it adapts", Domain(str)),
)
def learned(state: Any, rules: Any, legal: kit.Legal, dice: kit.Dice, params: Mind, search: Any) -> int:
    """Has taught itself this game, by playing against itself. It trains on first use, and is then cached."""
    if len(legal) == 1:
        return legal[0]
    mind, brain = params, params.brain
    if kit.rarely(mind.wandering > 0):
        mind.wandering -= 1
        return dice.choice(legal)
    step = _begin_step(mind, state, len(legal))
    mind.add_what_is_seen(state)
    mind.add(brain.first_row_of(legal[0]) + parts.OFFERED_FIRST, 1.0)
    if kit.rarely(mind.banned_seats >> state.seat & 1):
        for row in mind.bans:
            mind.add(row, 1.0)
    step.inputs_end = mind.input_count
    sums = mind.summed(row_at(brain.rows, parts.BIAS), step.first_input)
    hidden = leaky_relu(sums, sums)
    for place, move in enumerate(legal):
        offer = mind.offers[step.first_offer + place]
        offer.row = brain.first_row_of(move)
        offer.merit = total(hidden * row_at(brain.rows, offer.row + parts.MERIT))
        if kit.rarely(offer.row == brain.first_move_row) and mind.learning and len(mind.unknown) < 256:
            mind.unknown.add(move)
    if mind.learning:
        set_row(mind.hidden, mind.step_count, hidden)
        step.worth = total(hidden * row_at(brain.rows, parts.WORTH))
    if brain.imagines:
        _imagine(mind, state, legal, sums, step, dice, search)
    step.chosen = _draw(mind, step, dice)
    if mind.learning:
        _keep_step(mind, step)
    return legal[step.chosen]


vars(learned)["strategy"] = replace(vars(learned)["strategy"], mind=Mind)
