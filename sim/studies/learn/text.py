"""A learned player in sentences."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sim.engine.player import Player
from sim.learning.evaluation import TURNS, UNITS, WINS, Showing, is_contested
from sim.results.estimate import Estimate
from sim.results.finding import Evidence, Finding, Level, Verdict
from sim.results.wording import PLAIN_RANGES, counted, figure, points, some
from sim.studies.learn.departures import Departures
from sim.studies.learn.habits import Habit
from sim.studies.learn.result import ECHOING
from sim.studies.learn.strength import RivalMeeting, Strength
from sim.studies.shared.players import MORE_EFFORT, learn_command
from sim.studies.shared.text import unfinished_in
from sim.text import names

SMALL_GAIN = 0.04  # Winning 52 games to 48. In scores and lengths, a hundredth of the figure is small.
MOST_QUESTIONS, MOST_ANSWERS, MOST_DEPARTURES = 6, 6, 5
SELDOM, ALWAYS = 0.02, 0.98


def findings(strength: Strength, habits: Sequence[Habit], departures: Departures | None) -> Iterator[Finding]:
    if strength.target:
        yield _exploit(strength)
    yield from _against_rivals(
        strength, strength.with_rivals[1:] if strength.target else strength.with_rivals
    )
    yield _more_effort(strength, departures)
    yield from unfinished_in([(meeting.job, meeting.played) for meeting in strength.meetings])
    yield from _departures(departures, strength) if departures else ()
    yield from _habits(habits)


def _on_edge(text: str, level: Level, rival: Player, edge: Estimate) -> Finding:
    verdict: Verdict = "outside" if edge.excludes_zero else "undecided"
    return Finding(text, level, "strength").on(verdict, Evidence("edge", edge, (0.0,)), subject=str(rival))


def _exploit(strength: Strength) -> Finding:
    meeting = strength.meetings[0]
    edge, result = strength.duel(meeting).edge, strength.duel(meeting).in_words()
    if edge.low > 0:
        return _on_edge(
            f"{meeting.other} can be exploited: a learned reply {result}.", "fine", meeting.other, edge
        )
    text = f"No way to beat {meeting.other} was found, though there may be one: the reply {result}."
    return _on_edge(text, "unsure", meeting.other, edge)


def _against_rivals(strength: Strength, meetings: Sequence[RivalMeeting]) -> Iterator[Finding]:
    beaten = []
    for meeting in sorted(meetings, key=lambda meeting: meeting.showing.edge.value):
        edge, result = strength.duel(meeting).edge, strength.duel(meeting).in_words()
        if edge.high < 0:
            yield _on_edge(
                f"The learned player is weaker than {meeting.other}: it {result}.",
                "warning",
                meeting.other,
                edge,
            )
        elif edge.low > 0:
            beaten.append((meeting.other, result, edge))
        else:
            text = f"These games do not tell the learned player from {meeting.other}: it {result}."
            yield _on_edge(text, "unsure", meeting.other, edge)
    if beaten:
        (hardest, result, edge), whom = beaten[0], names.listed((str(rival) for rival, *_ in beaten), "and")
        how = f". Beside the best of them, {hardest}, it" if beaten[1:] else ": it"
        yield _on_edge(f"The learned player is stronger than {whom}{how} {result}.", "fine", hardest, edge)


def _more_effort(strength: Strength, departures: Departures | None) -> Finding:
    showing, learnt = strength.over_the_lesser, strength.learner.learnt
    if learnt.effort == strength.lesser.learnt.effort:
        return Finding("This is the least training that there is, so more would help.", "unsure", "curve").on(
            "not judged"
        )
    edge, more = showing.edge.estimate(), learn_command(strength.table, learnt, MORE_EFFORT)
    small = SMALL_GAIN if showing.metric == WINS else abs(showing.own.value) / 100 or SMALL_GAIN
    small /= 2 if showing.metric == WINS and (strength.target or not is_contested(strength.table)) else 1
    result = f"its edge over a player with a quarter of its training is {_gain(showing, edge, small)}"
    if edge.low > 0 and edge.value >= small:
        return (
            Finding(f"More effort would probably help: {result}.", "unsure", "curve")
            .on("outside", Evidence.under("edge", edge, 0.0))
            .showing(more, ". Try:")
        )
    if departures and departures.rate.value < ECHOING:  # The lesser player is then much the same one.
        text = f"It has found little to add to {departures.mentor}, though with more effort it may."
        return Finding(text, "unsure", "curve").on("not judged").showing(more, ". Try:")
    evidence = Evidence.under("edge", edge, small)
    if edge.high < small or edge.low > 0:
        return Finding(f"More effort is unlikely to help much: {result}.", "fine", "curve").on(
            "within" if edge.high < small else "described", evidence
        )
    return Finding(
        f"Too few games to say whether more effort would help: {result}.", "unsure", "curve"
    ).tested(evidence)


def _gain(showing: Showing, edge: Estimate, small: float) -> str:
    if showing.metric == WINS:
        return points(edge, [small])
    size = figure(edge, "number", lines=[small])
    return f"{size} {'turns' if UNITS[showing.metric] == UNITS[TURNS] else 'in score'}"


def _departures(departures: Departures, strength: Strength) -> Iterator[Finding]:
    mentor = departures.mentor
    if not strength.learner.learnt.rows.any():
        text = f"It makes just the moves of {mentor}, since training only made it weaker than that."
        yield Finding(text, "unsure", "departures")
        return
    text = f"It builds on {mentor}, and departs from it in {figure(departures.rate)} of its decisions."
    yield Finding(text, "fine", "departures")
    for move in [move for move in departures.moves if move.rate.low >= SELDOM][:MOST_DEPARTURES]:
        instead = f"another {move.advised}" if move.instead == move.advised else move.instead
        text = (
            f"Where {mentor} would choose {move.advised}, it does not {figure(move.rate)} of the time, "
            f"or {figure(move.per_game, 'number')} times a game. It most often chooses {instead}."
        )
        yield Finding(text, "fine", "departures")


def _habits(habits: Sequence[Habit]) -> Iterator[Finding]:
    questions = [(question, list(own)) for question, own in groupby(habits, key=lambda habit: habit.question)]
    for question, own in questions[:MOST_QUESTIONS]:
        yield Finding(
            f"Asked “{question}”, it {_habit(own)}" if question else f"It {_habit(own)}", "fine", "habits"
        )


def _habit(answers: Sequence[Habit]) -> str:
    """`answers` are those of one question, the commonest first."""
    made = [habit for habit in answers if habit.pick_rate.low >= SELDOM] or answers[:1]
    if len(answers) == len(made) == 2 and (sign := made[1].sign):
        return f"chooses {made[1].answer} {sign}."
    first, *others = made[:MOST_ANSWERS]
    counts = [f"{_word(first)} {figure(first.per_game, 'number')} times a game"]
    counts += [f"{_word(habit)} {figure(habit.per_game, 'number')}" for habit in others]
    text = f"chooses {names.listed(counts, 'and')}."
    if always := [habit.answer for habit in made if habit.pick_rate.low >= ALWAYS]:
        text += f" It takes {some(always, MOST_ANSWERS)} nearly whenever it can."
    if shunned := [
        habit.answer for habit in answers if habit.pick_rate.high < SELDOM and habit.answer != "none"
    ]:
        text += f" It seldom or never takes {some(shunned, MOST_ANSWERS)}."
    return text


def _word(habit: Habit) -> str:
    """An answer that is a bare number would run into the count that follows it."""
    return habit.answer if any(map(str.isalpha, habit.answer)) else habit.name


def method(strength: Strength) -> Iterator[str]:
    table, learnt = strength.table, strength.learner.learnt
    decisions = counted(learnt.decisions, "decision")
    yield f"It learnt from {decisions}, in games against {learnt.against or 'itself'}."
    if not is_contested(table):
        yield "Nobody is an opponent in this game, so each strategy plays the same deals by itself."
    elif table.players > 2:
        yield (
            f"It meets {table.players - 1} of each strategy at a time, and plays each deal in every seat. "
            f"Figures are for one seat, so a fair share of the wins is {1 / table.players:.1%}."
        )
    else:
        yield "It plays each deal in both seats."
    if strength.with_rivals[1:]:
        yield f"The ranges hold for all the strategies at once. {PLAIN_RANGES}"
    yield "How it plays is a description, and does not show that those moves are why it wins."
