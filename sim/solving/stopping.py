"""From where the probability stops to a run's metrics."""

from dataclasses import dataclass

import numpy as np

from sim.engine.experiment import Experiment
from sim.kit.state import DEADLOCKED, TIMED_OUT, WON
from sim.results.tally import ENDINGS
from sim.solving.exploring import Exploration
from sim.solving.graph import ENDED, ENDLESS, STUCK
from sim.solving.rows import first
from sim.solving.solution import Bounded

ROUNDING = 1e-12  # Of a figure's scale. It allows for the rounding of sums of many terms.


@dataclass(frozen=True)
class Stops:
    """Each way in which play stops, as a row of `Exploration.outcomes`, with its chance."""

    outcomes: np.ndarray
    chances: np.ndarray
    turns: float  # The mean, but for what is lost.
    lost: float  # The chance of the games that were not followed to their end.


def stops_at(
    exploration: Exploration, nodes: np.ndarray, chances: np.ndarray, turns: np.ndarray, lost: float
) -> Stops:
    """`turns` are already multiplied by their chances. A game without end is a timeout, as in a run."""
    kinds, width = exploration.kinds[nodes], exploration.outcomes.shape[1]
    numbers = first(exploration.graph.outcomes, exploration.graph.count)[nodes]
    rows, weights = (
        [exploration.outcomes],
        [np.bincount(numbers, chances * (kinds == ENDED), len(exploration.outcomes))],
    )
    weights[0] = weights[0][: len(exploration.outcomes)]
    for kind, ending in ((STUCK, DEADLOCKED), (ENDLESS, TIMED_OUT)):
        some = np.flatnonzero(kinds == kind)
        unfinished = (
            exploration.outcomes[numbers[some]]
            if exploration.explorer.also_concluded
            else np.zeros((len(some), width))
        )
        unfinished[:, :2] = ending, 0
        rows.append(unfinished)
        weights.append(chances[some])
    timeouts = weights[-1].sum() * exploration.problem.experiment.max_turns
    mean = float(turns[kinds <= STUCK].sum() + timeouts)
    return Stops(
        np.concatenate(rows), np.concatenate(weights), mean, lost + float(chances[kinds > ENDLESS].sum())
    )


def shares(outcomes: np.ndarray, seat: int, players: int) -> np.ndarray:
    """A seat's share of the win in each outcome. A shared win is split equally."""
    winners = outcomes[:, 1].astype(np.int64)
    count = sum(winners >> other & 1 for other in range(players))
    return np.asarray((winners >> seat & 1) / np.maximum(count, 1))


def worths(outcomes: np.ndarray, seat: int, experiment: Experiment) -> np.ndarray:
    """What a seat plays for, as the searches count it. A game that nobody wins is shared equally."""
    game, players, endings = experiment.game, experiment.players, outcomes[:, 0]
    if game.for_score:
        return outcomes[:, 2 : 2 + players].sum(axis=1) if game.cooperative else outcomes[:, 2 + seat]
    if game.cooperative or players == 1:
        return np.select([endings == WON, endings == ENDINGS.index("draw") + 1], [1.0, 0.5], 0.0)
    return np.where(endings == WON, shares(outcomes, seat, players), 1 / players)


def mean_of(stops: Stops, values: np.ndarray, is_share: bool = False) -> Bounded:
    """A game that was not followed is taken to have a value within the range of those that were."""
    least, most = (0.0, 1.0) if is_share or not len(values) else (float(values.min()), float(values.max()))
    known = float(stops.chances @ values)
    slack = ROUNDING * max(abs(least), abs(most)) if (values[stops.chances > 0] != 0).any() else 0.0
    low, high = known + stops.lost * least - slack, known + stops.lost * most + slack
    low, high = max(min(low, most), least), min(max(high, least), most)
    return Bounded(min(max(known, low), high), low, high)


def metrics_of(stops: Stops, experiment: Experiment, seating: int, has_measures: bool) -> dict[str, Bounded]:
    game, players, outcomes = experiment.game, experiment.players, stops.outcomes
    seats = range(players)
    wins = [mean_of(stops, shares(outcomes, seat, players), True) for seat in seats]
    scores = [mean_of(stops, outcomes[:, 2 + seat]) for seat in seats]
    seat_of = [experiment.orders[seating].index(player) for player in seats]
    metrics = {f"win.seat{seat + 1}": wins[seat] for seat in seats}
    metrics |= {f"win.player{player + 1}": wins[seat_of[player]] for player in seats}
    for number, ending in enumerate(ENDINGS, 1):
        metrics[f"end.{ending}"] = mean_of(stops, (outcomes[:, 0] == number).astype(float), True)
    slack = ROUNDING * stops.turns
    most = stops.turns + slack + stops.lost * experiment.max_turns
    metrics["turns.mean"] = Bounded(stops.turns, stops.turns - slack, most)
    for place, measure in enumerate(game.measures if has_measures else ()):
        metrics[f"{measure}.mean"] = mean_of(stops, outcomes[:, 2 + players + place])
    if game.has("score"):
        metrics |= {f"score.seat{seat + 1}": scores[seat] for seat in seats}
        metrics |= {f"score.player{player + 1}": scores[seat_of[player]] for player in seats}
    return metrics


def averaged(figures: list[Bounded]) -> Bounded:
    value, low, high = np.mean(
        [(figure.value, figure.low, figure.high) for figure in figures], axis=0
    ).tolist()
    return Bounded(value, low, high)
