"""Is it fair, how long is it, and what is broken?"""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from reports.parts import Chart, Section, Table, Tile, counted, estimates_table
from reports.plots.curves import Histogram
from reports.sections import outcomes
from reports.sections.outcomes import UNFINISHED, Found
from reports.source import Source, estimates_in

MOST_BINS = 60
DRAWN = 0.999  # The share of a histogram that is drawn, so that one freak game does not squash the rest.


def section(source: Source) -> Section:
    metrics, players = source.tables["metrics"], source.about["players"]
    found = estimates_in(metrics)
    charts = [
        *outcomes.seats(source, found),
        *outcomes.players(source, found),
        *outcomes.roles(source, found),
        *_length(source, found),
        *outcomes.endings(source, found),
        *outcomes.lead(source, found),
        *outcomes.events(source, found),
        *_stalls(source),
    ]
    tiles = [_fairness(source, found), _duration(source, found), _unfinished(source, found)]
    if stalls := found.get("stall.games"):
        detail = "of games stall at least once"
        tiles.append(
            Tile(
                "Stalls",
                source.number(stalls),
                detail,
                "events",
                source.level("events"),
                "Games with a stall",
            )
        )
    if source.level("roles"):
        top = max((name for name in found if name.startswith("win.role.")), key=found.__getitem__)
        detail = f"of its games go to {top.removeprefix('win.role.')}"
        tiles.insert(
            1, Tile("Top role wins", source.number(found[top]), detail, "roles", source.level("roles"))
        )
    return Section(counted(players, "player"), charts, tiles, estimates_table(source, metrics))


def _fairness(source: Source, found: Found) -> Tile:
    if seats := outcomes.seats_in(source, found):
        first, fair = found["win.seat1"], outcomes.fair_share(found, len(seats))
        detail = f"of games, where a fair share is {fair:.1%}"
        return Tile("Seat 1 wins", source.number(first), detail, "seats", source.level("seats"))
    won = found["end.win"]
    level = "" if won.value else source.level("endings")
    return Tile("Wins", source.number(won), "of games are won", "endings", level)


def _duration(source: Source, found: Found) -> Tile:
    mean, cut = found["turns.mean"].value, "at least " * bool(found["end.timeout"].value)
    turns, minutes = counted(round(mean), "turn"), source.minutes(mean)
    detail = f"on average, in {turns}" if minutes else "on average"
    short, long = found["turns.p05"], found["turns.p95"]
    if short.value < long.value and math.isfinite(short.low + long.high):
        least, most = (
            source.minutes(end.value) or counted(round(end.value), "turn") for end in (short, long)
        )
        detail += f"; nine games in ten take {least.split()[0]} to {most}"
    return Tile("Length", f"{cut}{minutes or turns}".capitalize(), detail, "length")


def _unfinished(source: Source, found: Found) -> Tile:
    games = source.about["games"]
    stuck = sum(round(found[ending].value * games) for ending in UNFINISHED)
    detail = f"of {counted(games, 'game')} deadlocked or timed out"
    level = source.level("endings") if stuck or found["end.win"].value else ""
    return Tile("Unfinished", f"{stuck:,}" if stuck else "None", detail, "endings", level)


def _length(source: Source, found: Found) -> Iterator[Chart]:
    lengths, mean = source.tables["lengths"], found["turns.mean"]
    edges, shares, table = _binned(source, lengths["turns"], lengths["games"], "games")
    longest = int(lengths["turns"].max())
    minutes = source.minutes(longest)
    guide = f"The longest game took {counted(longest, 'turn')}{f', or {minutes}' if minutes else ''}"
    guide += ", and is off the chart." if longest >= edges[-1] else "."
    if found["end.timeout"].value:
        guide += " Games that timed out are counted at the turn where they were stopped."
    average = ", ".join(
        filter(None, [f"Average {source.number(mean, 'turns')} turns", source.minutes(mean.value)])
    )
    plot = Histogram(edges, shares, "Turns in the game", "Share of games", (mean.value, average))
    yield Chart("length", "How long a game lasts", guide, plot, table)


def _stalls(source: Source) -> Iterator[Chart]:
    timed = source.tables["event_turns"]
    stalls = timed[timed["event"] == "stall"]
    limits = source.about.get("timed", {})
    # The last turn that is timed stands for all later ones too.
    late = stalls["turn"] >= limits.get("turns", math.inf)
    if (~late).any():
        edges, shares, table = _binned(source, stalls["turn"][~late], stalls["count"][~late], "stalls")
        games = limits.get("games", 0)
        sample = f" in {'the first ' * (games < source.about['games'])}{counted(games, 'game')}" * bool(games)
        guide = f"From {counted(int(stalls['count'][~late].sum()), 'stall')}{sample}."
        guide += " Late turns have fewer partly because most games are over by then."
        if late.any():
            guide += f" Another {stalls['count'][late].sum():,} came on turn {limits['turns']:,} or later."
        yield Chart(
            "stalls", "When play stalls", guide, Histogram(edges, shares, "Turn", "Share of stalls"), table
        )


def _binned(source: Source, turns: pd.Series, counts: pd.Series, noun: str) -> tuple[list, list, Table]:
    """A histogram's edges and shares, and its table, whose last line takes in what the chart leaves off."""
    total, first, last = int(counts.sum()), int(turns.min()), int(turns.max())
    reach = int(turns[counts.cumsum() >= DRAWN * total].iloc[0])
    reach = last if last - first < 1.3 * (reach - first + 1) else reach
    step = -(-(reach - first + 1) // MOST_BINS)
    edges = list(range(first, reach + step + 1, step))
    bounds = edges + [last + 1] * (last >= edges[-1])
    binned = np.histogram(turns, bounds, weights=counts.astype(float))[0].round().astype(int)
    exact = pd.DataFrame({"from_turn": bounds[:-1], "to_turn": np.array(bounds[1:]) - 1, noun: binned})
    lines = [
        [
            f"{low:,}" if low == high else f"{low:,} to {high:,}",
            *[source.minutes(high)] * minutes,
            f"{count:,}",
        ]
        for minutes in [bool(source.seconds_per_turn)]
        for low, high, count in exact.itertuples(index=False)
    ]
    headings = ["Turns", *["Up to"] * bool(source.seconds_per_turn), noun.title()]
    return edges, list(binned[: len(edges) - 1] / total), Table(headings, lines, exact)
