"""A tournament in sentences."""

from collections.abc import Iterator
from itertools import pairwise, permutations

from sim.engine.player import Player
from sim.results.estimate import Estimate
from sim.results.finding import Evidence, Finding, Level
from sim.results.wording import PLAIN_RANGES, counted, figure, points
from sim.stats.deals import Mean
from sim.stats.ratings import AVERAGE_RATING
from sim.studies.shared.text import unfinished_in
from sim.studies.tournament.entrants import rollouts_of
from sim.studies.tournament.standings import SCORE, TURNS, WINS, Standings
from sim.text import names

SMALL_EDGE = 0.1  # Winning 55 games to 45. A gain that could be larger than this is not called absent.


def findings(standings: Standings) -> Iterator[Finding]:
    if standings.whole and standings.ladder:
        yield from _climb(standings)
    elif standings.whole:
        yield _best(standings)
        yield from _skill(standings)
        yield from _circle(standings)
    yield from _shut_out(standings)
    yield from unfinished_in([(meeting.job, meeting.played) for meeting in standings.meetings])


def _match(standings: Standings, one: Player, other: Player) -> str:
    """How `one` does against `other`: `wins 71% (±2) of games to 29% (±2)`."""
    return standings.duel(one, other).in_words()


def _edge(standings: Standings, one: Player, other: Player) -> Evidence:
    return Evidence("edge", standings.duel(one, other).edge, (0.0,))


def _best(standings: Standings) -> Finding:
    best, *others = standings.ranked
    if level := [other for other in others if not standings.beats(best, other)]:
        if upsets := [other for other in level if standings.beats(other, best)]:
            upset = f"{upsets[0]} beats it, and {_match(standings, upsets[0], best)}"
            return Finding(f"{best} does best overall, but {upset}.", "fine", "matrix").on(
                "outside", _edge(standings, upsets[0], best), subject=str(upsets[0])
            )
        text = (
            f"These games do not tell {best} from {names.listed(map(str, level))}. "
            f"Against {level[0]}, it {_match(standings, best, level[0])}."
        )
        return Finding(text, "unsure", "matrix").on(
            "undecided", _edge(standings, best, level[0]), subject=str(best)
        )
    rival = f"the runner-up, {others[0]}" if len(others) > 1 else others[0]
    text = f"{best} is the strongest. Against {rival}, it {_match(standings, best, others[0])}."
    return Finding(text, "fine", "matrix").on("outside", _edge(standings, best, others[0]), subject=str(best))


def _skill(standings: Standings) -> Iterator[Finding]:
    best, *_, worst = standings.ranked
    if len(standings.ranked) > 2 and standings.beats(best, worst):
        text = (
            f"Skill matters: {worst} is the weakest, and against it {best} {_match(standings, best, worst)}."
        )
        yield Finding(text, "fine", "matrix").on("outside", _edge(standings, best, worst), subject=str(best))


def _circle(standings: Standings) -> Iterator[Finding]:
    wins = {pair for pair in standings.pairs if standings.beats(*pair)}
    for first, second, third in permutations(standings.ranked, 3):
        if {(first, second), (second, third), (third, first)} <= wins:
            text = (
                f"{first} beats {second}, which beats {third}, which beats {first}. "
                "No rating can show that, so read the head-to-head table."
            )
            yield Finding(text, "warning", "matrix").on(
                "outside", *(_edge(standings, *pair) for pair in pairwise([first, second, third, first]))
            )
            return


def _shut_out(standings: Standings) -> Iterator[Finding]:
    """Ratings rest on odds, and a clean sweep puts no upper limit on them."""
    swept = [pair for pair in standings.pairs if standings.ratings and standings.edge(*pair, WINS).value == 1]
    if swept:
        more = f", and {counted(len(swept) - 1, 'other meeting')} went the same way" if len(swept) > 1 else ""
        text = f"{swept[0][0]} won every game against {swept[0][1]}{more}"
        yield Finding(f"{text}, so the ratings may understate the gap.", "fine", "ratings")


def _gain(standings: Standings, edge: Estimate) -> str:
    if standings.stake is WINS:
        return points(edge, [SMALL_EDGE])
    return f"{figure(edge, 'number')} {'turns' if standings.stake is TURNS else 'in score'}"


def _climb(standings: Standings) -> Iterator[Finding]:
    """How far thought keeps paying."""
    steps = [(upper, lower) for lower, upper in pairwise(standings.ranked)]
    foot, top = (rollouts_of(standings.ranked[end]) for end in (0, -1))
    paying = [place for place, step in enumerate(steps) if standings.beats(*step)]
    rest = steps[paying[-1] + 1 :] if paying else steps
    if paying:
        upper, lower = steps[paying[-1]]
        match = f"against {rollouts_of(lower):,}, that budget {_match(standings, upper, lower)}"
        if not rest:
            text = f"Thought still pays at {top:,} rollouts, the top of the ladder: {match}."
            yield Finding(f"{text} Raise --max-rollouts to see where it stops.", "fine", "ladder").on(
                "outside", _edge(standings, upper, lower)
            )
            return
        foot = rollouts_of(upper)
        yield Finding(f"Thought clearly pays up to {foot:,} rollouts: {match}.", "fine", "ladder").on(
            "outside", _edge(standings, upper, lower)
        )

    # Doublings that are each too slight to see may yet add up.
    edge = Mean.average([standings.edge(*step) for step in rest])
    sure = edge.estimate(standings.alpha)
    gain = _gain(standings, sure)
    level: Level = "fine"
    if sure.low > 0:
        verdict = "more thought pays a little"
    elif sure.high < 0:
        verdict, level = "more thought does harm", "warning"
    elif standings.stake is WINS and not sure.high < SMALL_EDGE:
        verdict, level = "there are too few games to say whether more thought pays", "unsure"
    else:
        verdict = "more thought shows no clear gain"
    text = f"From {foot:,} to {top:,} rollouts, {verdict}: a rung's mean edge over the one below is {gain}."
    finding = Finding(text + (" Raise --games." if level == "unsure" else ""), level, "ladder")
    yield finding.on("outside" if sure.excludes_zero else "undecided", Evidence("edge", sure, (0.0,)))


def method(standings: Standings) -> Iterator[str]:
    """How to read the figures."""
    seats = standings.meetings[0].job.experiments[0].players
    if not standings.contested:
        yield "Nobody is an opponent in this game, so each strategy plays the same deals by itself."
    else:
        sharing = ", sharing the seats evenly," if seats > 2 else ""
        yield f"Strategies meet two at a time{sharing} and play each deal in every seating."
        yield (
            f"Ratings average {AVERAGE_RATING}, and a gap of 400 stands for odds of 10 to 1. "
            "They count a game that nobody won as half to each side."
        )
    if len(standings.pairs) > 2:
        yield (
            f"Head to head, the ranges hold for all {len(standings.pairs) // 2:,} pairs at once. "
            + PLAIN_RANGES
        )
    if standings.stake is SCORE:
        yield "This game is played for the score, so that ranks the strategies, and not their wins."
    elif standings.stake is TURNS:
        yield "Every game was won, so the strategies are ranked by how soon they win."
