"""Curves by turn, and histograms, as tidy rows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from sim.engine.experiment import Experiment
from sim.engine.observer import points_in
from sim.observers.curves import ENDED, GAMES, GOING
from sim.observers.finals import Finals
from sim.observers.tracks import followed
from sim.results.estimate import ESTIMATE
from sim.results.metrics import Metric
from sim.results.tally import POINT
from sim.runner.total import Sums
from sim.stats import intervals
from sim.studies.unfold.figures import SIDES

PLAYING = Metric("curve.playing", "Games still going", "share", "curve")
FEW_GOING = 0.02  # The curves stop once less than this share of the games that finish is still going.
MOST_BINS = 30


def metrics_of(experiment: Experiment) -> Iterator[Metric]:
    yield PLAYING
    for track in followed(experiment.game):
        for side, whose in SIDES.items():
            yield Metric(
                f"curve.{track.key}.{side}", f"{whose} {track.name}", "number", "curve", of=track.key
            )
    for key in Finals(experiment).histograms:
        yield Metric(
            f"histogram.{key}", f"Share with this {key.rpartition('.')[2]}", "share", "histogram", of=key
        )


def curves(experiment: Experiment, played: Sums) -> pd.DataFrame:
    turns = sorted(int(name[1]) for name in played.named if name[0] == "curve")
    seats, games = played["sides"], played.games_by_group
    timeouts, rows = int(played["endings"][:, -1].sum()), []
    finals, over = 0, 0  # Of the games that have ended so far.
    for turn in turns:
        sums = points_in(played.named["curve", str(turn)])
        finals, over = finals + sums[:, ENDED], over + played.named["ended", str(turn)][:, GAMES]
        going = intervals.share(games - over, games, played.games)
        rows.append((turn, PLAYING.name, *going))
        for place, track in enumerate(followed(experiment.game)):
            for side, name in enumerate(SIDES):
                mean = intervals.ratio((sums[:, GOING] + finals)[:, place, side], seats[:, side], scale=POINT)
                rows.append((turn, f"curve.{track.key}.{name}", *mean))
        if going.value * played.games - timeouts < FEW_GOING * (played.games - timeouts):
            break
    first = experiment.opening.turn - 1 if experiment.opening else 0  # No earlier turn is played.
    rows = [row for row in rows if row[0] >= min(first, rows[-1][0])]
    return pd.DataFrame(rows, columns=["at", "metric", *ESTIMATE]).dropna(subset="value")


def histograms(played: Sums) -> pd.DataFrame:
    """Each bin runs from `at` up to `below`. A game is one trial, however many seats it has."""
    histogram_counts: defaultdict[str, dict[float, int]] = defaultdict(dict)
    for name, count in played.named.items():
        if name[0] == "histogram":
            histogram_counts[name[1]][float(name[2])] = int(count[0])
    rows = [
        (start, end, f"histogram.{key}", *intervals.wilson(count / sum(counts.values()), played.games))
        for key, counts in histogram_counts.items()
        for start, end, count in _bins(counts)
    ]
    return pd.DataFrame(rows, columns=["at", "below", "metric", *ESTIMATE])


def _bins(counts: Mapping[float, int]) -> Iterator[tuple[float, float, int]]:
    """Of a round width that fits all but the rarest values. Those are gathered in a wider bin at each end."""
    values = sorted(counts)
    running = np.cumsum([counts[value] for value in values])
    low, high = (values[np.searchsorted(running, share * running[-1])] for share in (0.001, 0.999))
    if values[-1] - values[0] <= 1.5 * (high - low) or low == high:
        low, high = values[0], values[-1]
    whole = all(value.is_integer() for value in values)
    grain = 10.0 ** (math.floor(math.log10(max(abs(low), abs(high), 1e-4))) - 2)  # What was lost by rounding.
    least = max((high - low) / MOST_BINS, 1 if whole else 0, grain)
    width = next(
        number for step in (1, 2, 5, 10) if (number := step * 10.0 ** math.floor(math.log10(least))) >= least
    )

    def place(value: float) -> int:
        return math.floor(round(value / width, 9))

    first, last, binned = place(low), place(high), Counter[int]()
    for value in values:
        binned[min(max(place(value), first - 1), last + 1)] += counts[value]
    for number in range(min(binned), max(binned) + 1):
        start, end = (
            place(values[0]) if number < first else number,
            place(values[-1]) if number > last else number,
        )
        yield float(f"{start * width:.9g}"), float(f"{(end + 1) * width:.9g}"), binned[number]
