"""The verdict on the plans, and each plan, in sentences."""

from collections.abc import Iterator

from sim.learning.evaluation import WINS, is_contested
from sim.learning.plans.metagame import CIRCLE, SEVERAL
from sim.results.finding import Evidence, Finding, Level
from sim.results.wording import PLAIN_RANGES, figure, some
from sim.studies.plans.contest import Contest
from sim.studies.plans.portrait import Habit, Portrait
from sim.studies.shared.design import is_pass
from sim.text import names

MOST_MARKS, MOST_SOURCES = 5, 4
FEWEST_ROUNDS = 3  # In a shorter game, the turn of a move says little.


def findings(contest: Contest) -> Iterator[Finding]:
    if not contest.repertoire.has_choices:
        text = f"No player of {contest.table.game.name} ever has a choice, so there is no plan to find."
        yield Finding(text, "fine", "verdict")
        return
    weak = list(_outplayed(contest))
    yield _verdict(contest, "warning" if weak else None)
    yield from weak
    yield from _missed_by_self_play(contest)
    for portrait in contest.portraits:
        yield Finding(_portrayed(portrait, is_alone=len(contest.portraits) == 1), "fine", "marks")


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _beside(contest: Contest, one: int, other: int) -> str:
    """`plan 1 wins 71% (±2) of games to 29% (±2) against plan 2`."""
    words = contest.duel(contest.showings[one, other]).in_words()
    rivals = "beside" if not is_contested(contest.table) else "against"
    table = "a table of " if is_contested(contest.table) and contest.table.players > 2 else ""
    return f"{rivals} {table}plan {other + 1}, plan {one + 1} {words}"


def _verdict(contest: Contest, least: Level | None) -> Finding:
    """`least` keeps it the first finding where a warning follows."""
    metagame, plans = contest.metagame, contest.plans
    viable = names.listed((plans[place].name for place in metagame.viable), "and")
    level: Level = "fine" if metagame.is_settled else "unsure"
    if len(plans) == 1:
        tried = contest.repertoire.tried
        text = "One plan dominates, and it is the only one that was found: "
        text += (
            f"players that were paid to try other moves came back to it, or did worse ({tried} in all)."
            if tried
            else "its player leaves no move untried on which another could be built."
        )
        if len(forks := plans[0].plan.forks) > 1:
            lines = names.listed((some(fork, 2) for fork in forks), "or")
            text += f" It is no fixed recipe, though: from game to game it goes for {lines}."
    elif metagame.verdict == CIRCLE:
        ring = metagame.circle
        steps = [
            f"{plans[one].name} beats {plans[other].name}"
            for one, other in zip(ring, (*ring[1:], ring[0]), strict=True)
        ]
        text = f"The plans beat each other in a circle: {names.listed(steps, 'and')}."
    elif metagame.verdict == SEVERAL:
        one, other = metagame.viable[:2]
        text = f"Several plans are viable: {viable}. {_capital(_beside(contest, one, other))}."
    else:
        (best,) = metagame.viable
        nearest = max((place for place in metagame.plans if place != best), key=metagame.against_the_mix)
        text = f"One plan dominates: {viable}. {_capital(_beside(contest, best, nearest))}."
        level = "warning" if metagame.is_settled else level
    common = [move for move in contest.repertoire.common if not is_pass(tuple(move.split(".")))]
    if common and len(metagame.viable) > 1:
        text += f" They all favour {some(common, MOST_MARKS)}."
    if not metagame.is_settled:
        text += " That is close to the line between viable and not, and more --games would settle it."
    return Finding(text, least or level, "verdict").on("described", subject=metagame.verdict)


def _outplayed(contest: Contest) -> Iterator[Finding]:
    """A strategy that beats every plan shows that the search has missed one."""
    for rival in dict.fromkeys(rival for _, rival in contest.beside_strategies):
        duels = [contest.duel(contest.beside_strategies[place, rival]) for place in contest.metagame.plans]
        best = max(duels, key=lambda duel: duel.edge.value)
        if best.edge.high < 0:
            text = (
                f"These plans are weak, so do not rely on that verdict. Beside {rival}, the best of them "
                f"{best.in_words()}. More --effort may help."
            )
            yield Finding(text, "warning", "learned").on(
                "outside", Evidence("edge", best.edge, (0.0,)), subject=str(rival)
            )
            return


def _missed_by_self_play(contest: Contest) -> Iterator[Finding]:
    for place, plan in enumerate(contest.plans):
        if plan.plan.is_first and place not in contest.metagame.viable:
            best = contest.plans[0].player.changed("plan", "best")
            text = (
                f"A player that only teaches itself settles on {plan.name}, and misses the best. "
                f"In other studies of this game, use -s {best}."
            )
            yield Finding(text, "unsure", "table")


def _portrayed(portrait: Portrait, is_alone: bool) -> str:
    seated, sentences = portrait.seated, []
    if habits := [portrait.habits[mark] for mark in seated.marks[:MOST_MARKS]]:
        told = [_habit(habit, portrait, habit is habits[0]) for habit in habits]
        sentences.append(
            f"Plan {seated.number} {'favours' if is_alone else 'is marked by'} {'; '.join(told)}."
        )
    else:
        lacks = "favours no move by name" if is_alone else "lies between the others"
        sentences.append(f"Plan {seated.number} {lacks}.")
    sources = sorted(portrait.points.items(), key=lambda pair: -abs(pair[1].value))[:MOST_SOURCES]
    if parts := [f"{figure(points, 'number')} from {source}" for source, points in sources if points.value]:
        sentences.append(f"A player's points are {names.listed(parts, 'and')}.")
    sentences.append(f"Its games last {figure(portrait.turns, 'turns')} turns.")
    return " ".join(sentences)


def _habit(habit: Habit, portrait: Portrait, is_first: bool) -> str:
    text = f"{habit.move}, {figure(habit.per_game, 'number')} times{' a game' if is_first else ''}"
    if habit.turn is None or portrait.turns.value < FEWEST_ROUNDS * portrait.table.players:
        return text
    return f"{text}, around turn {habit.turn.value:,.0f}"


def method(contest: Contest) -> Iterator[str]:
    if not contest.repertoire.has_choices:
        return
    table = contest.table
    yield "A search can miss a plan, so there may be more. A turn is one player's."
    if not is_contested(table):
        yield "Nobody is an opponent in this game, so each plan plays the same deals by itself."
    elif table.players > 2:
        yield (
            f"Each plan sits alone among {table.players - 1} of another, and plays each deal in every seat. "
            "The mix is the one in which no plan gains by sitting at a table that is drawn from it."
        )
    if len(contest.plans) > 1:
        line = "is within a fifth of one game's spread of the best"
        if contest.metric == WINS:
            fair = f"wins {0.9 / table.players:.1%} or more against the mix"
            line = fair if is_contested(table) else "wins within 5 points of the best"
        yield f"A plan is viable if it {line}. The mix treats a difference that is not sure as none."
    yield "Each plan is described from games in which every player follows it."
    yield f"The table's ranges hold for all the meetings at once. {PLAIN_RANGES}"
