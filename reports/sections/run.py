"""Is it fair, how long is it, and what is broken?"""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from sim.results.metrics import UNFINISHED
from sim.results.studies import RunFacts, Timed
from sim.results.tally import TIMED_TURNS
from sim.results.wording import counted, fair_share, number

from ..parts import Chart, Numbers, Section, Tile, estimates_table
from ..plots.curves import Histogram
from ..view import View, estimates_in
from . import outcomes
from .outcomes import Found

MOST_BINS = 60
TOO_FEW_FINISH = "too many games did not finish"
DRAWN = 0.999  # The share of a histogram that is drawn, so that one freak game does not squash the rest.


def section(view: View[RunFacts]) -> Section:
    metrics, (players,) = view.tables["metrics"], view.facts.player_counts
    found = estimates_in(metrics)
    charts = [
        *outcomes.seats(view, found),
        *outcomes.players(view, found),
        *outcomes.roles(view, found),
        *length_chart(view, found),
        *outcomes.endings(view, found),
        *outcomes.lead(view, found),
        *outcomes.events(view, found),
        *_stalls(view),
    ]
    tiles = [_fairness(view, found), _duration(view, found), _unfinished(view, found)]
    if stalls := found.get("stall.games"):
        meaning = view.glossary("event").get("stall", "").strip().rstrip(".")
        detail, brief = (
            "of games stall at least once" + (f": “{meaning}”" if meaning else ""),
            "Games with a stall",
        )
        tiles.append(Tile("Stalls", number(stalls), detail, "events", view.level("events"), brief))
    if view.level("roles"):
        tiles.insert(1, _top_role(view, found))
    return Section(counted(players, "player"), charts, tiles, estimates_table(view, metrics))


def _top_role(view: View[RunFacts], found: Found) -> Tile:
    level = view.level("roles")
    if not (shares := outcomes.shares_of(view, found, "roles", view.of_kind("role wins", found))):
        return Tile("Roles", "Not judged", TOO_FEW_FINISH, "endings", level)
    among = "its games" if shares.among == "games" else shares.among
    detail = f"of {among} go to {view.metric(shares.named).of}"
    return Tile("Top role wins", number(shares.found[shares.named]), detail, "roles", level)


def _fairness(view: View[RunFacts], found: Found) -> Tile:
    if seats := outcomes.seats_in(view, found):
        level = view.level("seats")
        if not (shares := outcomes.shares_of(view, found, "seats", seats)):
            return Tile("Seats", "Not judged", TOO_FEW_FINISH, "endings", level)
        share = shares.found[shares.named]
        detail = f"of {shares.among}, where a fair share is {fair_share(shares.fair or 0, [share])[0]}"
        return Tile(view.metric(shares.named).label, number(share), detail, "seats", level)
    won = found["end.win"]
    level = "" if won.value else view.level("endings")
    return Tile("Wins", number(won), "of games are won", "endings", level)


def _duration(view: View[RunFacts], found: Found) -> Tile:
    mean, cut = found["turns.mean"].value, "at least " if found["end.timeout"].value else ""
    turns, minutes = counted(round(mean), "turn"), view.minutes(mean)
    detail = f"on average, in {turns}" if minutes else "on average"
    short, long = found["turns.p05"], found["turns.p95"]
    if short.value < long.value and math.isfinite(short.low + long.high):
        least, most = (view.minutes(end.value) or counted(round(end.value), "turn") for end in (short, long))
        detail += f"; nine games in ten take {least.split()[0]} to {most}"
    return Tile("Length", f"{cut}{minutes or turns}".capitalize(), detail, "length")


def _unfinished(view: View[RunFacts], found: Found) -> Tile:
    games = view.facts.games
    stuck = sum(round(found[ending].value * games) for ending in UNFINISHED)
    detail = f"of {counted(games, 'game')} deadlocked or timed out"
    level = view.level("endings") if stuck or found["end.win"].value else ""
    return Tile("Unfinished", f"{stuck:,}" if stuck else "None", detail, "endings", level)


def length_chart(view: View, found: Found) -> Iterator[Chart]:
    lengths, mean = view.tables["lengths"], found["turns.mean"]
    edges, shares, table = _binned(view, lengths["turns"], lengths["games"], "games")
    longest = int(lengths["turns"].max())
    minutes = view.minutes(longest)
    guide = f"The longest game took {counted(longest, 'turn')}{f', or {minutes}' if minutes else ''}"
    guide += ", and is off the chart." if longest >= edges[-1] else "."
    if found["end.timeout"].value:
        guide += " Games that timed out are counted at the turn where they were stopped."
    average = ", ".join(filter(None, [f"Average {number(mean, 'turns')} turns", view.minutes(mean.value)]))
    plot = Histogram(edges, shares, "Turns in the game", "Share of games", (mean.value, average))
    yield Chart("length", "How long a game lasts", guide, plot, table)


def _stalls(view: View[RunFacts]) -> Iterator[Chart]:
    timed = view.tables["event_turns"]
    stalls = timed[timed["event"] == "stall"]
    limits = view.facts.timed or Timed(0, TIMED_TURNS)
    # The last turn that is timed stands for all later ones too.
    late = stalls["turn"] >= limits.turns
    if (~late).any():
        edges, shares, table = _binned(view, stalls["turn"][~late], stalls["count"][~late], "stalls")
        first = "the first " if limits.games < view.facts.games else ""
        sample = f" in {first}{counted(limits.games, 'game')}" if limits.games else ""
        guide = f"From {counted(int(stalls['count'][~late].sum()), 'stall')}{sample}."
        guide += " Late turns have fewer partly because most games are over by then."
        if late.any():
            guide += f" Another {stalls['count'][late].sum():,} came on turn {limits.turns:,} or later."
        yield Chart(
            "stalls", "When play stalls", guide, Histogram(edges, shares, "Turn", "Share of stalls"), table
        )


def _binned(
    view: View[RunFacts], turns: pd.Series, counts: pd.Series, noun: str
) -> tuple[list, list, Numbers]:
    """A histogram's edges and shares, and its table, whose last line takes in what the chart leaves off."""
    total, first, last = int(counts.sum()), int(turns.min()), int(turns.max())
    reach = int(turns[counts.cumsum() >= DRAWN * total].iloc[0])
    reach = last if last - first < 1.3 * (reach - first + 1) else reach
    step = -(-(reach - first + 1) // MOST_BINS)
    edges = list(range(first, reach + step + 1, step))
    bounds = [*edges, last + 1] if last >= edges[-1] else edges
    binned = np.histogram(turns, bounds, weights=counts.astype(float))[0].round().astype(int)
    exact = pd.DataFrame({"from_turn": bounds[:-1], "to_turn": np.array(bounds[1:]) - 1, noun: binned})
    headings = ["Turns", "Up to", noun.title()] if view.seconds_per_turn else ["Turns", noun.title()]
    lines = []
    for low, high, count in exact.itertuples(index=False):
        minutes = [view.minutes(high)] if view.seconds_per_turn else []
        lines.append([f"{low:,}" if low == high else f"{low:,} to {high:,}", *minutes, f"{count:,}"])
    return edges, list(binned[: len(edges) - 1] / total), Numbers(headings, lines, exact)
