"""What `playtests` found, as data. docs/commands.md says what each field of the JSON means."""

import math
from dataclasses import dataclass, field

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.facts import Facts
from sim.results.metrics import Unit
from sim.results.records import ResultRecord


@dataclass(frozen=True)
class ComparedFigure(ResultRecord):
    metric: str
    playtests: int  # How many of the real games recorded it.
    people: Estimate
    bots: Estimate  # Its range is that of the mean of so few bot games.
    verdict: str
    more_games: int | None  # How many more would show a gap as large as the one seen, if it is not yet sure.


@dataclass(frozen=True)
class BotFit(ResultRecord):
    strategy: str
    likelihood: float  # Of the playtests, as a share of that under the likeliest bots.
    differs: bool
    differs_in: str  # The metrics that rule it out, with spaces between.


@dataclass(kw_only=True)
class PlaytestFacts(Facts):
    file: str = ""
    playtests: int = 0
    differs: bool = False
    more_games: int | None = None
    figures: list[ComparedFigure] = field(default_factory=list)
    bots: list[BotFit] = field(default_factory=list)  # The most like the people come first.

    def keys(self, rows: pd.DataFrame) -> list[str]:
        return []


FACTS = PlaytestFacts


def written(figure: ComparedFigure, unit: Unit, value: float | None = None) -> tuple[str, str, str]:
    """The people's figure, or another value, and the ends of the bots' range, all to as many places.

    There are as many places as show which side of each end the figure is on.
    """
    scale, suffix = (100, "%") if unit == "share" else (1, "")
    people, low, high = (
        scale * number for number in (figure.people.value, figure.bots.low, figure.bots.high)
    )
    fewest = max(0, 1 - math.floor(math.log10(high - low))) if high > low else 0
    for places in range(fewest, fewest + 6):
        near, least, most = (round(number, places) for number in (people, low, high))
        if (near < least, near > most) == (round(people - low, 7) < 0, round(people - high, 7) > 0):
            break
    first, lowest, highest = (
        f"{number:z,.{places}f}{suffix}" for number in (people if value is None else scale * value, low, high)
    )
    return first, lowest, highest
