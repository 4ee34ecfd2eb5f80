"""The metrics of whole games, each with the way to estimate it from the sums."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from sim.engine.experiment import Experiment
from sim.engine.observer import points_in
from sim.observers import pace
from sim.observers.tracks import Track, tracks_of
from sim.results.estimate import UNKNOWN, Estimate
from sim.results.metrics import Metric
from sim.results.tally import POINT, WIN
from sim.runner.total import Sums
from sim.stats import intervals
from sim.stats.intervals import ALPHA

DEAL = Metric("deal_share", "Share of the result that the set-up decides", "share")
DECISIONS = Metric("decisions.per_turn", "Decisions in a turn", "number")
WAIT = Metric("wait.turns", "A game's longest wait, in turns", "turns")
WAIT_FOR_OTHERS = Metric("wait.decisions", "A game's longest wait, in others' decisions", "number")
ELIMINATIONS = Metric("eliminated.games", "Games that go on without a player", "share")
SAT_OUT = Metric("eliminated.sat_out", "Share of the game that such a player sits out", "share")
SIDES = {"winner": "A winner's", "loser": "A loser's"}
UNNAMED = "other"  # The part of the score that no source accounts for.

Figure = tuple[Metric, Callable[[Sums], Estimate]]


def sources_of(experiment: Experiment) -> list[Track]:
    """The sources of points, and the rest of the score."""
    tracks = tracks_of(experiment.game)
    sources = [other for other in tracks if other.kind == "points"]
    if sources and tracks[0].kind == "score":
        name = UNNAMED + "_points" * any(source.name == UNNAMED for source in sources)
        sources.append(Track("points", name, "The rest of the score", tracks[0].read))
    return sources


def figures_of(experiment: Experiment) -> Iterator[Figure]:
    seats, tracks = experiment.players, tracks_of(experiment.game)
    yield DEAL, _deal_share
    yield DECISIONS, partial(_pace, pace.DECISIONS, pace.TURNS)
    if seats > 1:
        yield WAIT, partial(_pace, pace.WAIT_IN_TURNS, None)
        yield WAIT_FOR_OTHERS, partial(_pace, pace.WAIT_IN_DECISIONS, None)
        yield ELIMINATIONS, _eliminations
        yield SAT_OUT, _sat_out
    for track in dict.fromkeys([*tracks, *sources_of(experiment)]):
        # The unnamed points are the score, which comes first, less every source.
        weights = [
            int(other is track) if track in tracks else (other.kind == "score") - (other.kind == "points")
            for other in tracks
        ]
        words = f"points from {track.name}" if track.kind == "points" else f"final {track.name}"
        whose = {
            "mean": "A player's",
            **SIDES,
            **{f"seat{seat + 1}": f"Seat {seat + 1}'s" for seat in range(seats)},
        }
        for place, (part, owner) in enumerate(whose.items()):
            metric = Metric(f"{track.key}.{part}", f"{owner} {words}", "number", "final", of=track.key)
            yield metric, partial(_final, np.array(weights, object), place)
    for place, event in enumerate(experiment.game.events):
        for seat in range(seats):
            label = f"{event} in seat {seat + 1}'s turns"
            yield (
                Metric(f"{event}.seat{seat + 1}", label, "number", "seat event", of=event),
                partial(_event, place, seat),
            )


def _deal_share(played: Sums) -> Estimate:
    """One less the variance that is left when the set-up is held fixed, as a share of all the variance."""
    same, other, changed = played["distances"][played.games_by_group > 0].T
    if np.count_nonzero(other) < 2:
        return UNKNOWN
    deviations = intervals.jackknife(same.astype(float), other.astype(float))
    left = intervals.mean(
        int(same.sum()) / int(other.sum()), deviations, len(same), ALPHA, int(changed.sum())
    )
    return Estimate(*(min(max(1 - bound, 0.0), 1.0) for bound in (left.value, left.high, left.low)))


def _pace(top: int, bottom: int | None, played: Sums) -> Estimate:
    bottoms = played.games_by_group if bottom is None else played["pace"][:, bottom]
    return intervals.ratio(played["pace"][:, top], bottoms).clipped(0)


def _eliminations(played: Sums) -> Estimate:
    return intervals.share(played["pace"][:, pace.GAMES_WITH_ONE_OUT], played.games_by_group, played.games)


def _sat_out(played: Sums) -> Estimate:
    sums = played["pace"]
    return intervals.ratio(sums[:, pace.SAT_OUT], sums[:, pace.SEATS_OUT], scale=WIN).clipped(0, 1)


def _final(weights: np.ndarray, place: int, played: Sums) -> Estimate:
    """`place` is 0 for any player, then each side's, and then each seat's."""
    sums = np.tensordot(points_in(played["finals"]), weights, (1, 0))
    if place == 0:
        return intervals.ratio(sums[:, -2:].sum(axis=1), played["sides"].sum(axis=1), scale=POINT)
    if place <= len(SIDES):
        return intervals.ratio(sums[:, place - 1 - len(SIDES)], played["sides"][:, place - 1], scale=POINT)
    return intervals.ratio(sums[:, place - 1 - len(SIDES)], played.games_by_group, scale=POINT)


def _event(event: int, seat: int, played: Sums) -> Estimate:
    return intervals.ratio(played["seat_events"][:, event, seat], played.games_by_group)
