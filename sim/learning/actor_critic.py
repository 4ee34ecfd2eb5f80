"""Advantage actor-critic with λ-returns and an entropy bonus, and the Adam optimiser (Kingma and Ba, 2015).

The gradients are derived by hand. They point uphill, so Adam adds its steps to the weights.
"""

import math
from typing import Any

from sim import kit
from sim.engine.bridge.kernel import kernel
from sim.engine.loop import label_of
from sim.engine.match import Match
from sim.engine.observer import Observer
from sim.engine.rows import Row, blank_row, leaky_relu, row_at, set_row, square_roots, total
from sim.engine.rule_functions import GENERIC_SEARCH
from sim.kit import layout
from sim.kit.dice import stream
from sim.kit.state import DEADLOCKED, MOST_SEATS
from sim.learning import tables
from sim.learning.network import BANNED, BIAS, LOGIT, OUTCOME, VALUE
from sim.learning.policy import MOST_BANS, Transition, Workspace

SHARDS = 8  # A batch is always played in so many parts, whatever the threads, and they are added in order.
BETA1, BETA2 = 0.9, 0.99
# While it learns bans, this share of the games have a ban, and this share of those have a second.
BANNED_GAMES, SECOND_BANS = 0.9, 0.3
MOST_PAID = 256  # A training may pay a bonus for at most this many moves.
_EPSILON = 1e-2  # It is large, so that a row that was hardly used does not take a whole step.
_TINY = 1e-15  # This keeps Adam's moments from becoming subnormal floats, which are slow.


class BatchSettings(kit.Record):
    """The hyperparameters as they stand during one batch."""

    # The weight of the KL divergence from the prior. With no mentor, that is a bonus for entropy.
    entropy_coefficient: float
    # The weight of a log barrier, which keeps every move's chance away from 0. Entropy's pull fades there.
    barrier: float
    magnet: float  # The weight of the KL divergence from the policy of a moving average of its own weights.
    td_lambda: float  # How far a decision is judged by what happened in later turns, and not by the critic.
    turn_lambda: float  # The same, for what happened later in its own turn.
    weight: float  # Advantages are normalised by this: 1 over the critic's usual error.
    critic_weight: float  # How far the critic shapes the hidden layer that it shares with the policy.
    lead_weight: float  # The reward for each point of lead at the end.
    usual_lead: float
    most_lead: float  # The reward for a lead over rivals stops at this.
    follows_lead: bool  # Whether the critic is told the lead so far, and so need only judge what is to come.
    bans: kit.Pile = kit.pile(MOST_BANS)  # The labels of the moves that it is to learn to do without.
    random_moves: int  # A game opens with up to this many random moves.
    step_penalty: float  # The cost of each turn.
    paid: kit.Pile = kit.pile(MOST_PAID)  # The labels of the moves that earn a bonus.
    price: float  # Making one of those u times in a game earns this times the square root of u.


class Accumulator(Observer):
    """Sums the gradients of one shard's games, by backpropagating each game when it ends."""

    workspace: Any = layout.link(layout.shape_of(Workspace))
    search: Any = layout.link(GENERIC_SEARCH)
    settings: Any = layout.link(layout.shape_of(BatchSettings))
    averages: Any = tables.ROWS  # The rows of the magnet.
    gradients: Any = tables.ROWS
    touched: Any = layout.link(layout.scratch_shape("B"))  # Whether each row has a gradient in this batch.
    # These three are of each seat's next decision, as a game is gone through backwards.
    values: kit.Array = kit.array(MOST_SEATS, of=float)
    errors: kit.Array = kit.array(MOST_SEATS, of=float)
    turns: kit.Array = kit.array(MOST_SEATS)
    noted: int  # How many steps of the current game `decided` has seen.
    made: kit.Array = kit.array(MOST_PAID * MOST_SEATS)  # How often each seat has made each paid move in it.
    earned: float  # The bonuses in this batch, before the price.
    earners: int  # The number of seats that the learner has played in this batch.
    dice: kit.Dice
    banned: kit.Pile = kit.pile(2)  # The labels of the moves that are banned in the current game.
    decisions: int
    squares: float  # The sum of the critic's squared errors.

    def start(self, match: Match) -> None:
        self.dice.position = stream(match.seed, -1 - match.index)
        # Where no dice vary the games, self-play would soon keep to a few lines, and know no others.
        self.workspace.random_moves = self.dice.below(self.settings.random_moves + 1)
        self.noted = 0
        for place in range(len(self.settings.paid) * MOST_SEATS):
            self.made[place] = 0
        if self.settings.bans:
            self.lift_bans(match)
            if self.dice.chance(BANNED_GAMES):
                self.ban(match, self.dice.below(match.state.players))

    def lift_bans(self, match: Match) -> None:
        for chair in match.chairs:
            if chair.has_ban:
                chair.hampered = False
                for label in self.banned:
                    chair.ban.forbidden[chair.ban.labels.place_of(label, 0)] = False
        self.banned.clear()
        self.workspace.bans.clear()
        self.workspace.banned_seats = 0

    def ban(self, match: Match, seat: int) -> None:
        """Take a move or two from this seat for one game, and tell it which."""
        chair = match.chairs[match.sitting[seat]]
        for _ in range(1 + self.dice.chance(SECOND_BANS)):
            label = self.dice.choice(self.settings.bans)
            if chair.has_ban and label not in self.banned:
                chair.hampered, self.workspace.banned_seats = True, 1 << seat
                chair.ban.forbidden[chair.ban.labels.place_of(label, 0)] = True
                self.banned.add(label)
                self.workspace.bans.add(self.workspace.network.first_row_of(label) + BANNED)

    def decided(self, match: Match, move: int) -> None:
        workspace, settings, state = self.workspace, self.settings, match.state
        if workspace.step_count == self.noted:  # It was forced, or was not the learner's.
            return
        step, self.noted = workspace.steps[self.noted], workspace.step_count
        step.bonus = 0.0
        if settings.follows_lead:
            step.value += self.lead(state, state.seat)
        if settings.paid:
            label = label_of(match, move)
            for number in range(len(settings.paid)):
                if settings.paid[number] == label:
                    times = self.made[number * MOST_SEATS + state.seat]
                    self.made[number * MOST_SEATS + state.seat] = times + 1
                    step.bonus = math.sqrt(times + 1) - math.sqrt(times)

    def end(self, match: Match, number: int) -> None:
        """Work out each decision's advantage, by generalised advantage estimation, from the last one back."""
        workspace, settings, state = self.workspace, self.settings, match.state
        for seat in range(state.players):
            self.values[seat] = self.reward(state, seat) - settings.step_penalty * state.turn
            self.errors[seat], self.turns[seat] = 0.0, -1
        for place in range(workspace.step_count - 1, -1, -1):
            step = workspace.steps[place]
            seat, value = step.seat, step.value - settings.step_penalty * step.turn
            td_lambda = settings.turn_lambda if step.turn == self.turns[seat] else settings.td_lambda
            error = settings.price * step.bonus + self.values[seat] - value + td_lambda * self.errors[seat]
            self.backpropagate(step, row_at(workspace.hidden, place), error * settings.weight)
            self.earned += step.bonus
            self.earners += self.turns[seat] < 0
            self.values[seat], self.errors[seat], self.turns[seat] = value, error, step.turn
            self.squares += error * error
        self.decisions += workspace.step_count
        workspace.step_count = 0

    def lead(self, state: Any, seat: int) -> float:
        """The reward for the score. Against several rivals, their mean is a steadier mark than their best."""
        search, settings = self.search, self.settings
        points = search.standing(state, seat) - settings.usual_lead
        if search.for_score:
            return points * settings.lead_weight
        if search.has_score and state.players > 2 and not search.cooperative:
            points = 0.0
            for other in range(state.players):
                points += (search.last_scores[seat] - search.last_scores[other]) / (state.players - 1)
        return max(-settings.most_lead, min(points * settings.lead_weight, settings.most_lead))

    def reward(self, state: Any, seat: int) -> float:
        search, lead = self.search, self.lead(state, seat)
        if search.for_score:
            return lead
        won = search.result(state, seat) if state.ending < DEADLOCKED else 0.0
        if search.cooperative or state.players == 1:  # Points beyond a win must not tempt it to dawdle.
            return 0.5 if won == 1 else won - 0.5 + max(-0.5, min(lead, 0.5))
        return won - 1 / state.players + lead

    def add(self, row: int, gradient: Row) -> None:
        set_row(self.gradients, row, row_at(self.gradients, row) + gradient)
        self.touched[row] = 1

    def add_to_inputs(self, first: int, end: int, gradient: Row) -> None:
        inputs = self.workspace.inputs
        for number in range(first, end):
            self.add(inputs[number].row, gradient * inputs[number].amount)

    def pull_to_magnet(self, step: Transition) -> None:
        """Magnetic mirror descent (Sokota and others, 2023), with its own past as the magnet.

        Rivals who each follow their gradient circle the best mix of bluffs. This damps the circling, and
        unlike a bonus for entropy, it fades to nothing where the policy comes to rest.
        """
        workspace, rows, first = self.workspace, self.averages, step.inputs_end
        sums = workspace.summed(rows, row_at(rows, BIAS), step.first_input, first)
        hidden = leaky_relu(sums, sums)
        for number in range(step.first_action, step.actions_end):
            action = workspace.actions[number]
            logit = total(hidden * row_at(rows, action.row + LOGIT))
            if workspace.network.imagines or workspace.network.describes:
                outcome, first = workspace.summed(rows, sums, first, action.inputs_end), action.inputs_end
                logit += total(leaky_relu(outcome, outcome) * row_at(rows, OUTCOME))
            action.pull -= self.settings.magnet * logit

    def backpropagate(self, step: Transition, hidden: Row, error: float) -> None:
        """Add one decision's gradients of the policy, the entropy and the value. `error` is its advantage."""
        workspace, rows, usual = self.workspace, self.workspace.network.rows, 0.0
        for number in range(step.first_action, step.actions_end):
            action = workspace.actions[number]
            action.pull = action.logit * (self.settings.entropy_coefficient + self.settings.magnet)
        if self.settings.magnet:
            self.pull_to_magnet(step)
        for number in range(step.first_action, step.actions_end):
            usual += workspace.actions[number].probability * workspace.actions[number].pull
        even = 1 / (step.actions_end - step.first_action)
        self.add(VALUE, hidden * error)
        gradient = row_at(rows, VALUE) * (error * self.settings.critic_weight)
        for number in range(step.first_action, step.actions_end):
            action, was_chosen = workspace.actions[number], number == step.first_action + step.chosen
            logit_gradient = error * (was_chosen - action.probability)
            logit_gradient -= action.probability * (action.pull - usual)
            logit_gradient += self.settings.barrier * (even - action.probability)
            action.logit = logit_gradient = logit_gradient if abs(logit_gradient) > _TINY else 0.0
            self.add(action.row + LOGIT, hidden * logit_gradient)
            gradient = gradient + row_at(rows, action.row + LOGIT) * logit_gradient
        gradient = leaky_relu(gradient, hidden)
        if workspace.network.imagines or workspace.network.describes:
            gradient = gradient + self.backpropagate_outcomes(step)
        self.add(BIAS, gradient)
        self.add_to_inputs(step.first_input, step.inputs_end, gradient)

    def backpropagate_outcomes(self, step: Transition) -> Row:
        """Backpropagate through each option's own layer. Each action's `logit` now holds its gradient."""
        workspace, first, whole = self.workspace, step.inputs_end, blank_row()
        for number in range(step.first_action, step.actions_end):
            action, outcome = workspace.actions[number], row_at(workspace.outcomes, number)
            self.add(OUTCOME, outcome * action.logit)
            gradient = leaky_relu(row_at(workspace.network.rows, OUTCOME) * action.logit, outcome)
            self.add_to_inputs(first, action.inputs_end, gradient)
            first, whole = action.inputs_end, whole + gradient
        return whole


class RowGroup(kit.Record):
    """Rows that are updated together: the knots of a number, or a single row."""

    first: int
    knots: int
    line: int  # The row of their shared linear term, or 0 if they have none.
    step: float  # How much of the line each further knot takes.


class Adam(kit.Record):
    """The optimiser. A row of the network is its row of `weights` plus its share of its group's line."""

    accumulators: kit.Array = kit.array(SHARDS, of=layout.link(layout.shape_of(Accumulator)))
    groups: Any = tables.many(RowGroup)
    rows: Any = tables.ROWS
    weights: Any = tables.ROWS
    means: Any = tables.ROWS
    squares: Any = tables.ROWS
    learning_rate: float

    def update_row(self, row: int, gradient: Row) -> None:
        mean, square = row_at(self.means, row), row_at(self.squares, row)
        mean = mean + (gradient - mean + _TINY) * (1 - BETA1)
        square = square + (gradient * gradient - square + _TINY) * (1 - BETA2)
        set_row(self.means, row, mean)
        set_row(self.squares, row, square)
        set_row(
            self.weights,
            row,
            row_at(self.weights, row) + mean * self.learning_rate / (square_roots(square) + _EPSILON),
        )

    def update_group(self, group: RowGroup) -> bool:
        """Update a group, and say whether any of its rows had a gradient in this batch."""
        along, used = blank_row(), False
        for row in range(group.first, group.first + group.knots):
            gradient, touched = blank_row(), False
            for accumulator in self.accumulators:
                if accumulator.touched[row]:
                    gradient, touched = gradient + row_at(accumulator.gradients, row), True
                    set_row(accumulator.gradients, row, blank_row())
                    accumulator.touched[row] = 0
            if touched:
                self.update_row(row, gradient)
                along, used = along + gradient * ((row - group.first + 1) * group.step), True
        if used and group.line:
            self.update_row(group.line, along)
        return used

    def publish(self, group: RowGroup) -> None:
        line = row_at(self.weights, group.line) if group.line else blank_row()
        for row in range(group.first, group.first + group.knots):
            set_row(self.rows, row, row_at(self.weights, row) + line * ((row - group.first + 1) * group.step))


@kernel("the learner")
def update(adam: Adam, first: int, end: int, stride: int) -> None:
    """Apply a batch's gradients to these groups. No group touches another, so threads may share them."""
    for number in range(first, end, stride):
        if adam.update_group(adam.groups[number]):
            adam.publish(adam.groups[number])


@kernel("the learner")
def publish(adam: Adam, first: int, end: int) -> None:
    for number in range(first, end):
        adam.publish(adam.groups[number])
