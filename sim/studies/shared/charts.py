"""The charts that need only one experiment's metrics: who wins, how games end, and what happens in them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sim.results import wording
from sim.results.estimate import Estimate, Estimates
from sim.results.metrics import UNFINISHED, Unit
from sim.results.plots import Heat, Histogram, LinePlot, Ranking, RankingRow
from sim.results.records import row_estimates
from sim.results.section import Chart, Numbers, estimates_table, metrics_table
from sim.results.view import ResultView
from sim.results.wording import counted, number
from sim.studies.shared.result import JudgedShare, Matchup

WHISKERS = "The thin black mark on each bar is its 95% range."
LIKELY = "The thin black mark on each bar is its likely range."
MOST_BINS = 60
# The share of a histogram that is drawn, so that one freak game does not squash the rest.
DRAWN_SHARE = 0.999
ENDINGS = {
    "end.win": "Won",
    "end.draw": "Drawn",
    "end.loss": "Lost by all",
    "end.deadlock": "Deadlocked",
    "end.timeout": "Timed out",
}


def seats_in(view: ResultView, estimates: Estimates) -> list[str]:
    """The seats' metrics, if they compete and some game was won."""
    seats = list(view.of_kind("seat wins", estimates))
    contested = len(seats) > 1 and not view.facts.cooperative
    return seats if contested and any(estimates[seat].value for seat in seats) else []


def seat_names(view: ResultView, metrics: Iterable[str]) -> dict[str, str]:
    return {metric: f"Seat {seat}" for metric, seat in view.of_kind("seat wins", metrics).items()}


def fair_share(estimates: Estimates, players: int) -> float | None:
    return estimates["end.win"].value / players if "end.win" in estimates else None


@dataclass(frozen=True)
class Shares:
    """The wins that a verdict rests on, as it counted them."""

    found: Estimates
    among: str
    fair: float | None
    named: str  # The metric that its sentence is about.


def shares_of(view: ResultView, estimates: Estimates, topic: str, metrics: Collection[str]) -> Shares | None:
    """The judged shares, or None. A result that has no `fairness` table gives those of all its games."""
    if "fairness" not in view.tables:
        own = {name: estimates[name] for name in metrics if name in estimates}
        if not any(share.value for share in own.values()):
            return None
        count = len(seats_in(view, estimates))
        named = next(iter(own)) if topic == "seats" else max(own, key=own.__getitem__)
        return Shares(own, "games", fair_share(estimates, count) if count else None, named)
    if rows := [row for row in view.records("fairness", JudgedShare) if row.topic == topic]:
        fair = None if pd.isna(rows[0].fair) else rows[0].fair
        named = next((row.metric for row in rows if row.named), "")
        return Shares({row.metric: row.estimate for row in rows}, rows[0].among, fair, named)
    return None


def seat_chart(view: ResultView, estimates: Estimates) -> Iterator[Chart]:
    if shares := shares_of(view, estimates, "seats", seats_in(view, estimates)):
        guide = f"In a fair game every bar reaches the dashed line. {LIKELY}"
        plot = _bars(shares, seat_names(view, shares.found))
        gaps = ["first_player_advantage", "seat_gap"] if shares.among == "games" else []
        table = metrics_table(view, {**estimates, **shares.found}, [*shares.found, *gaps])
        yield Chart("seats", "Wins by seat", guide, plot, table)


def recounted_chart(view: ResultView, topic: str, title: str, guide: str) -> Iterator[Chart]:
    """Wins by turn order or by final role, which only the table `fairness` has."""
    if shares := shares_of(view, {}, topic, ()):
        plot = _bars(shares, {name: view.metric(name).of for name in shares.found})
        yield Chart(
            topic.replace(" ", "-"),
            title,
            f"{guide} {LIKELY}",
            plot,
            metrics_table(view, shares.found, shares.found),
            [topic],
        )


def player_chart(view: ResultView, estimates: Estimates) -> Iterator[Chart]:
    lineup = view.facts.strategies
    names = {f"win.player{lineup.index(player) + 1}": player for player in lineup}
    if (
        len(names) > 1
        and seats_in(view, estimates)
        and (shares := shares_of(view, estimates, "players", names))
    ):
        guide = f"The wins of one player of each kind. {LIKELY}"
        names = {metric: name for metric, name in names.items() if metric in shares.found}
        yield Chart(
            "players", "Wins by player", guide, _bars(shares, names), metrics_table(view, shares.found, names)
        )


def role_charts(view: ResultView, estimates: Estimates) -> Iterator[Chart]:
    names = view.of_kind("role wins", estimates)
    shares = shares_of(view, estimates, "roles", names)
    if not (shares or view.level("roles")) and any(estimates[metric].value for metric in names):
        shares = Shares(
            {metric: estimates[metric] for metric in names}, "games", None, ""
        )  # They are no rivals.
    if shares:
        ranked = sorted(shares.found, key=lambda metric: -shares.found[metric].value)
        names = {metric: view.metric(metric).of for metric in ranked}
        guide = f"These are the roles as they are dealt, which is apart from seats and players. {LIKELY}"
        plot = _bars(shares, names, "Share won of the games that it was in")
        yield Chart("roles", "Wins by role", guide, plot, metrics_table(view, shares.found, names))
        if view.records("matchups", Matchup):
            guide = "Each cell is how often the role on the left wins the games that both roles are in."
            pairs, even = view.tables["matchups"], shares.fair
            if shares.among != "games":
                guide, even = f"{guide} Games that nobody won count here too.", None
            heat = matrix(
                pairs,
                list(view.of_kind("role wins", [*ranked, *estimates]).values()),
                even,
                "Share of games won",
                "share",
            )
            table = estimates_table(view, pairs, ["role", "opponent"], "share")
            yield Chart("matchups", "Role against role", guide, heat, table)


def matrix(pairs: pd.DataFrame, order: Sequence[str], even: float | None, key: str, unit: Unit) -> Heat:
    """From rows whose first two columns name a side and its opponent."""
    who, opponent = pairs.columns[:2]
    cells = {
        (side, rival): (estimate.value, number(estimate, unit))
        for side, rival, estimate in zip(pairs[who], pairs[opponent], row_estimates(pairs), strict=True)
        if estimate.known
    }
    return Heat({"": cells}, order, order, who.title(), "Opponent", key, unit, even)


def ending_chart(view: ResultView, estimates: Estimates) -> Iterator[Chart]:
    metrics = [metric for metric in ENDINGS if metric in estimates]
    rows = [
        RankingRow(
            ENDINGS[metric],
            estimates[metric],
            _share(estimates[metric]),
            "broken" if metric in UNFINISHED else "",
        )
        for metric in metrics
        if estimates[metric].value or metric in ("end.win", *UNFINISHED)
    ]
    if rows:
        guide = (
            "A deadlocked game can never finish. One that timed out was still going at the limit of turns."
        )
        plot = Ranking(rows, "share", "Share of games", bars=True)
        yield Chart("endings", "How games end", guide, plot, metrics_table(view, estimates, metrics))


def event_chart(view: ResultView, estimates: Estimates) -> Iterator[Chart]:
    meanings = view.glossary("event")
    names = list(view.of_kind("event games", estimates).values())
    names.sort(key=lambda name: -estimates[f"{name}.games"].value)
    rows = [
        RankingRow(f"{name}: {meanings[name]}" if meanings.get(name) else name, share, _share(share))
        for name in names
        for share in [estimates[f"{name}.games"]]
    ]
    if rows:
        guide = f"How many games see each event at least once. {WHISKERS}"
        plot = Ranking(rows, "share", "Share of games", bars=True, wide=len(rows) > 4)
        metrics = (f"{name}.{rate}" for name in names for rate in ("games", "per_game"))
        yield Chart("events", "What happens in a game", guide, plot, metrics_table(view, estimates, metrics))


def lead_chart(view: ResultView, estimates: Estimates) -> Iterator[Chart]:
    stages = view.of_kind("leader wins", estimates)
    unfinished = sum(estimates[ending].value for ending in UNFINISHED if ending in estimates)
    if len(stages) > 1 and unfinished <= 0.5 and (count := len(seats_in(view, estimates))):
        points = [(int(percent) / 100, estimates[metric]) for metric, percent in stages.items()]
        fair = fair_share(estimates, count)
        guide = "The later the line climbs, the longer the game stays open. The band is the 95% range."
        line = None if fair is None else (fair, "If the lead meant nothing")
        plot = LinePlot(
            {"": points}, "How far through the game", "share", "The leader wins", "share", line, (0, 1.03)
        )
        table = metrics_table(view, estimates, [*stages, "lead_changes", "comeback", "margin"])
        yield Chart("lead", "Does the leader go on to win?", guide, plot, table)


def _bars(shares: Shares, names: Mapping[str, str], axis: str = "Share of games won") -> Ranking:
    rows = [
        RankingRow(name, shares.found[metric], number(shares.found[metric])) for metric, name in names.items()
    ]
    line = None if shares.fair is None else (shares.fair, f"Fair share, {wording.fair_share(shares.fair)[0]}")
    return Ranking(
        rows, "share", axis if shares.among == "games" else f"Share of {shares.among}", bars=True, line=line
    )


def _share(share: Estimate) -> str:
    """A bar too short to see gets words that say whether it is there at all."""
    if not share.value:
        return "none seen"
    if share.value < 0.001:
        return f"1 in {float(f'{1 / share.value:.2g}'):,.0f}"
    return number(share)


def length_chart(view: ResultView, estimates: Estimates) -> Iterator[Chart]:
    lengths, mean = view.tables["lengths"], estimates["turns.mean"]
    edges, shares, table = binned_turns(view, lengths["turns"], lengths["games"], "games")
    longest = int(lengths["turns"].max())
    minutes = view.minutes(longest)
    guide = f"The longest game took {counted(longest, 'turn')}{f', or {minutes}' if minutes else ''}"
    guide += ", and is off the chart." if longest >= edges[-1] else "."
    if estimates["end.timeout"].value:
        guide += " Games that timed out are counted at the turn where they were stopped."
    average = ", ".join(filter(None, [f"Average {number(mean, 'turns')} turns", view.minutes(mean.value)]))
    plot = Histogram(edges, shares, "Turns in the game", "Share of games", (mean.value, average))
    yield Chart("length", "How long a game lasts", guide, plot, table)


def binned_turns(
    view: ResultView, turns: pd.Series, counts: pd.Series, noun: str
) -> tuple[list[int], list[float], Numbers]:
    """A histogram's edges and shares, and its table, whose last line takes in what the chart leaves off."""
    total, first, last = int(counts.sum()), int(turns.min()), int(turns.max())
    reach = int(turns[counts.cumsum() >= DRAWN_SHARE * total].iloc[0])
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
