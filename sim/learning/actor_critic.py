"""Learning from a game that has ended, as an actor and a critic, and moving the weights by Adam's rule."""

from typing import Any

from sim import kit
from sim.engine.bridge.kernel import kernel
from sim.engine.match import Match
from sim.engine.observer import Observer
from sim.engine.rows import Row, blank_row, leaky_relu, row_at, set_row, square_roots
from sim.engine.rule_functions import GENERIC_SEARCH
from sim.kit import layout
from sim.kit.dice import stream
from sim.kit.state import DEADLOCKED, MOST_SEATS
from sim.learning import tables
from sim.learning.network import BANNED, BIAS, MERIT, OUTCOME, WORTH
from sim.learning.policy import MOST_BANS, Mind, Step

SHARDS = 8  # A batch is always played in so many parts, whatever the threads, and they are added in order.
MOMENTUM, MEMORY = 0.9, 0.99
BANNED_GAMES, SECOND_BANS = 0.9, 0.3  # While it learns bans: the games with one, and of those, with two.
_FLOOR = 1e-2  # Keeps a row that was hardly used from taking a whole step.
_TINY = 1e-15  # Keeps Adam's averages from dwindling to numbers that processors are slow with.


class Lesson(kit.Record):
    """What holds for a whole batch."""

    curiosity: float  # The worth of keeping several moves likely.
    trust: float  # λ: how much a decision is judged by what then happened, and not by the critic.
    weight: float  # 1 over the usual size of the critic's error.
    lead_worth: float  # Of a point of lead at the end.
    usual_lead: float
    bans: kit.Pile = kit.pile(MOST_BANS)  # The labels of the moves that it is to learn to do without.
    wandering: int  # The most random moves with which a game begins.
    toll: float  # The cost of a turn, where the aim is speed.


class Teacher(Observer):
    """One shard's sums of slopes."""

    mind: Any = layout.link(layout.shape_of(Mind))
    search: Any = layout.link(GENERIC_SEARCH)
    lesson: Any = layout.link(layout.shape_of(Lesson))
    slopes: Any = tables.ROWS
    touched: Any = layout.link(layout.scratch_shape("B"))  # For each row.
    targets: kit.Array = kit.array(MOST_SEATS, of=float)
    dice: kit.Dice
    banned: kit.Pile = kit.pile(2)  # The labels, in the game in hand.
    decisions: int
    squares: float  # Of the critic's errors.

    def start(self, match: Match) -> None:
        self.dice.position = stream(match.seed, -1 - match.index)
        # Where no dice vary the games, self-play would soon keep to a few lines, and know no others.
        self.mind.wandering = self.dice.below(self.lesson.wandering + 1)
        if self.lesson.bans:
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
        self.mind.bans.clear()
        self.mind.banned_seats = 0

    def ban(self, match: Match, seat: int) -> None:
        """Take a move or two from this seat for one game, and tell it which."""
        chair = match.chairs[match.sitting[seat]]
        for _ in range(1 + self.dice.chance(SECOND_BANS)):
            label = self.dice.choice(self.lesson.bans)
            if chair.has_ban and label not in self.banned:
                chair.hampered, self.mind.banned_seats = True, 1 << seat
                chair.ban.forbidden[chair.ban.labels.place_of(label, 0)] = True
                self.banned.add(label)
                self.mind.bans.add(self.mind.brain.first_row_of(label) + BANNED)

    def end(self, match: Match, number: int) -> None:
        mind, lesson, state = self.mind, self.lesson, match.state
        for seat in range(state.players):
            self.targets[seat] = self.reward(state, seat) - lesson.toll * state.turn
        for place in range(mind.step_count - 1, -1, -1):
            step = mind.steps[place]
            paid = lesson.toll * step.turn
            error = self.targets[step.seat] + paid - step.worth
            self.teach(step, row_at(mind.hidden, place), error * lesson.weight)
            self.targets[step.seat] = step.worth + lesson.trust * error - paid
            self.squares += error * error
        self.decisions += mind.step_count
        mind.step_count = 0

    def reward(self, state: Any, seat: int) -> float:
        search, lesson = self.search, self.lesson
        lead = (search.standing(state, seat) - lesson.usual_lead) * lesson.lead_worth
        if search.for_score:
            return lead
        won = search.result(state, seat) if state.ending < DEADLOCKED else 0.0
        if search.cooperative or state.players == 1:  # Points beyond a win must not tempt it to dawdle.
            return 0.5 if won == 1 else won - 0.5 + max(-0.5, min(lead, 0.5))
        return won - 1 / state.players + max(-1.0, min(lead, 1.0))

    def add(self, row: int, slope: Row) -> None:
        set_row(self.slopes, row, row_at(self.slopes, row) + slope)
        self.touched[row] = 1

    def add_to_inputs(self, first: int, end: int, slope: Row) -> None:
        inputs = self.mind.inputs
        for number in range(first, end):
            self.add(inputs[number].row, slope * inputs[number].amount)

    def teach(self, step: Step, hidden: Row, error: float) -> None:
        """Make the move that was chosen likelier by as much as it did better than the critic foresaw."""
        mind, rows, usual = self.mind, self.mind.brain.rows, 0.0
        for number in range(step.first_offer, step.offers_end):
            usual += mind.offers[number].chance * mind.offers[number].merit
        self.add(WORTH, hidden * error)
        slope = row_at(rows, WORTH) * error
        for number in range(step.first_offer, step.offers_end):
            offer, was_chosen = mind.offers[number], number == step.first_offer + step.chosen
            push = error * (was_chosen - offer.chance)
            push -= self.lesson.curiosity * offer.chance * (offer.merit - usual)
            offer.merit = push = push if abs(push) > _TINY else 0.0
            self.add(offer.row + MERIT, hidden * push)
            slope = slope + row_at(rows, offer.row + MERIT) * push
        slope = leaky_relu(slope, hidden)
        if mind.brain.imagines:
            slope = slope + self.teach_outcomes(step)
        self.add(BIAS, slope)
        self.add_to_inputs(step.first_input, step.inputs_end, slope)

    def teach_outcomes(self, step: Step) -> Row:
        """By now each offer's `merit` is the push that it is to have."""
        mind, first, whole = self.mind, step.inputs_end, blank_row()
        for number in range(step.first_offer, step.offers_end):
            offer, outcome = mind.offers[number], row_at(mind.outcomes, number)
            self.add(OUTCOME, outcome * offer.merit)
            slope = leaky_relu(row_at(mind.brain.rows, OUTCOME) * offer.merit, outcome)
            self.add_to_inputs(first, offer.inputs_end, slope)
            first, whole = offer.inputs_end, whole + slope
        return whole


class Group(kit.Record):
    """Rows that are moved together: the knots of a number, or a single row."""

    first: int
    knots: int
    line: int  # The row of the straight line through them, or 0.
    step: float  # How much of the line each further knot takes.


class Adam(kit.Record):
    """Each row of the network is its own row of `weights`, and its share of its group's line."""

    teachers: kit.Array = kit.array(SHARDS, of=layout.link(layout.shape_of(Teacher)))
    groups: Any = tables.many(Group)
    rows: Any = tables.ROWS
    weights: Any = tables.ROWS
    means: Any = tables.ROWS
    squares: Any = tables.ROWS
    rate: float

    def move(self, row: int, slope: Row) -> None:
        mean, square = row_at(self.means, row), row_at(self.squares, row)
        mean = mean + (slope - mean + _TINY) * (1 - MOMENTUM)
        square = square + (slope * slope - square + _TINY) * (1 - MEMORY)
        set_row(self.means, row, mean)
        set_row(self.squares, row, square)
        set_row(
            self.weights, row, row_at(self.weights, row) + mean * self.rate / (square_roots(square) + _FLOOR)
        )

    def move_group(self, group: Group) -> bool:
        """Whether any of it was used in this batch."""
        along, used = blank_row(), False
        for row in range(group.first, group.first + group.knots):
            slope, touched = blank_row(), False
            for teacher in self.teachers:
                if teacher.touched[row]:
                    slope, touched = slope + row_at(teacher.slopes, row), True
                    set_row(teacher.slopes, row, blank_row())
                    teacher.touched[row] = 0
            if touched:
                self.move(row, slope)
                along, used = along + slope * ((row - group.first + 1) * group.step), True
        if used and group.line:
            self.move(group.line, along)
        return used

    def publish(self, group: Group) -> None:
        line = row_at(self.weights, group.line) if group.line else blank_row()
        for row in range(group.first, group.first + group.knots):
            set_row(self.rows, row, row_at(self.weights, row) + line * ((row - group.first + 1) * group.step))


@kernel("the learner")
def update(adam: Adam, first: int, end: int, stride: int) -> None:
    """Move these groups by the slopes of a batch. No group touches another, so threads may share them out."""
    for number in range(first, end, stride):
        if adam.move_group(adam.groups[number]):
            adam.publish(adam.groups[number])


@kernel("the learner")
def publish(adam: Adam, end: int) -> None:
    for number in range(end):
        adam.publish(adam.groups[number])
