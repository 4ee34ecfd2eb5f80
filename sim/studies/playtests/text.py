"""People against bots, in sentences and in tables."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.finding import Evidence, Finding
from sim.results.metrics import Metric
from sim.results.wording import counted, some
from sim.studies.playtests.result import BotFit, ComparedFigure, written

MOST_NAMED = 4


def findings(
    figures: Sequence[ComparedFigure], metrics: Mapping[str, Metric], strategy: str, playtests: int
) -> Iterator[Finding]:
    """`figures` have the furthest from the bots first."""
    odd = [figure for figure in figures if figure.verdict == "differs"]
    told: dict[str, ComparedFigure] = {}
    for figure in odd:  # One shift between the seats is not told for each of them.
        metric = metrics[figure.metric]
        told.setdefault(metric.kind if metric.of else metric.name, figure)
    for figure in told.values():
        metric, (people, low, high) = metrics[figure.metric], written(figure, metrics[figure.metric].unit)
        span = low if low == high else f"{low} to {high}"
        text = (
            f"People differ from {strategy} in {metric.subject}: it is {people}, where "
            f"{counted(figure.playtests, 'game')} of those bots would give {span}."
        )
        yield Finding(text, "warning", "figures").tested(_evidence(figure))
    if not odd:
        text = (
            f"{counted(playtests, 'playtest')} cannot tell these people from {strategy}: "
            "every figure is in the range that so few bot games give."
        )
        yield Finding(text, "fine", "figures").tested(_evidence(figures[0]))
    if gap := unsettled(figures):
        metric, (people, _, _) = metrics[gap.metric], written(gap, metrics[gap.metric].unit)
        bots = written(gap, metric.unit, gap.bots.value)[0]
        text = (
            f"The largest {'other ' * bool(odd)}gap is in {metric.subject}: {people} for people, and {bots} "
            "for the bots. "
            f"If it is real, about {counted(gap.more_games or 0, 'more game')} would show it."
        )
        yield Finding(text, "unsure", "figures").on("not judged", subject=gap.metric)


def unsettled(figures: Sequence[ComparedFigure]) -> ComparedFigure | None:
    return next((figure for figure in figures if figure.more_games), None)


def _evidence(figure: ComparedFigure) -> Evidence:
    """The people's figure is exact. It is the bots' that has a range."""
    seen = round(figure.people.value, 9)
    return Evidence(figure.metric, Estimate(seen, seen, seen), (figure.bots.low, figure.bots.high), False)


def likeness(fits: Sequence[BotFit]) -> Iterator[Finding]:
    if len(fits) < 2:
        return
    possible = [fit.strategy for fit in fits if not fit.differs]
    text = f"Of {len(fits)} kinds of bot, {fits[0].strategy} is the most like these people"
    if not possible:
        text += ", but they differ from every one."
    elif fits[0].differs:
        text += f" over all the figures, though only {some(possible, MOST_NAMED)} fit each of them."
    elif possible[1:]:
        text += f", but so few games cannot rule out {some(possible[1:], MOST_NAMED, 'or')}."
    else:
        text += ", and they differ from all the others."
    yield Finding(text, "fine", "bots").on("described", subject=fits[0].strategy)


def method(figures: int, game: str, has_unread_scores: bool) -> Iterator[str]:
    yield (
        f"The bots' ranges hold for all {counted(figures, 'figure')} at once, so people who play just as the "
        "bots do are said to differ one time in twenty. The playtests are taken to be independent games, "
        "with turns counted as replays count them."
    )
    if has_unread_scores:
        yield f"The scores are not compared, since {game} has no score function."


def summary(figures: Sequence[ComparedFigure], metrics: Mapping[str, Metric]) -> pd.DataFrame:
    lines = []
    for figure in figures:
        metric = metrics[figure.metric]
        people, low, high = written(figure, metric.unit)
        lines.append(
            {
                "what": metric.label,
                "playtests": f"{figure.playtests:,}",
                "people": people,
                "bots": written(figure, metric.unit, figure.bots.value)[0],
                "so few bot games give": low if low == high else f"{low} to {high}",
                "verdict": figure.verdict,
                "metric": metric.name,
            }
        )
    return pd.DataFrame(lines)


def bots_summary(fits: Sequence[BotFit]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "bots": fit.strategy,
            "relative likelihood": f"{fit.likelihood:.2g}" if fit.likelihood >= 0.001 else "under 0.001",
            "people differ from them in": some(fit.differs_in.split(), MOST_NAMED) or "nothing",
        }
        for fit in fits
    )
