"""The charts that need only one experiment's metrics: who wins, how games end, and what happens in them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from sim.results import wording
from sim.results.estimate import Estimate
from sim.results.metrics import UNFINISHED, Unit
from sim.results.wording import number

from ..parts import Chart, estimates_table, metrics_table
from ..plots.curves import Lines
from ..plots.heat import Heat
from ..plots.ranking import Ranking
from ..plots.rows import Row
from ..view import View

Found = Mapping[str, Estimate]

WHISKERS = "The thin black mark on each bar is its 95% range."
LIKELY = "The thin black mark on each bar is its likely range."
ENDINGS = {
    "end.win": "Won",
    "end.draw": "Drawn",
    "end.loss": "Lost by all",
    "end.deadlock": "Deadlocked",
    "end.timeout": "Timed out",
}


def seats_in(view: View, found: Found) -> list[str]:
    """The seats' metrics, if they compete and some game was won."""
    seats = list(view.of_kind("seat wins", found))
    contested = len(seats) > 1 and not view.facts.cooperative
    return seats if contested and any(found[seat].value for seat in seats) else []


def seat_names(view: View, metrics: Iterable[str]) -> dict[str, str]:
    return {metric: f"Seat {seat}" for metric, seat in view.of_kind("seat wins", metrics).items()}


def fair_share(found: Found, players: int) -> float | None:
    return found["end.win"].value / players if "end.win" in found else None


@dataclass(frozen=True)
class Shares:
    """The wins that a verdict rests on, as it counted them."""

    found: Found
    among: str
    fair: float | None
    named: str  # The metric that its sentence is about.


def shares_of(view: View, found: Found, topic: str, metrics: Collection[str]) -> Shares | None:
    """None, if they were not judged. A result that kept no such figures has those of all its games."""
    if "fairness" not in view.tables:
        own = {name: found[name] for name in metrics if name in found}
        if not any(each.value for each in own.values()):
            return None
        count = len(seats_in(view, found))
        named = next(iter(own)) if topic == "seats" else max(own, key=own.__getitem__)
        return Shares(own, "games", fair_share(found, count) if count else None, named)
    if rows := [row for row in view.records("fairness") if row["topic"] == topic]:
        fair = None if pd.isna(rows[0]["fair"]) else rows[0]["fair"]
        named = next((row["metric"] for row in rows if row["named"]), "")
        return Shares({row["metric"]: Estimate.of(row) for row in rows}, rows[0]["among"], fair, named)
    return None


def seats(view: View, found: Found) -> Iterator[Chart]:
    if shares := shares_of(view, found, "seats", seats_in(view, found)):
        guide = f"Seat 1 goes first. In a fair game every bar reaches the dashed line. {LIKELY}"
        plot = _bars(shares, seat_names(view, shares.found))
        gaps = ["first_player_advantage", "seat_gap"] if shares.among == "games" else []
        table = metrics_table(view, {**found, **shares.found}, [*shares.found, *gaps])
        yield Chart("seats", "Wins by seat", guide, plot, table)


def players(view: View, found: Found) -> Iterator[Chart]:
    lineup = view.facts.strategies
    names = {f"win.player{lineup.index(player) + 1}": player for player in lineup}
    if len(names) > 1 and seats_in(view, found) and (shares := shares_of(view, found, "players", names)):
        guide = f"The wins of one player of each kind. {LIKELY}"
        names = {metric: name for metric, name in names.items() if metric in shares.found}
        yield Chart(
            "players", "Wins by player", guide, _bars(shares, names), metrics_table(view, shares.found, names)
        )


def roles(view: View, found: Found) -> Iterator[Chart]:
    names = view.of_kind("role wins", found)
    shares = shares_of(view, found, "roles", names)
    if not (shares or view.level("roles")) and any(found[metric].value for metric in names):
        shares = Shares({metric: found[metric] for metric in names}, "games", None, "")  # They are no rivals.
    if shares:
        ranked = sorted(shares.found, key=lambda metric: -shares.found[metric].value)
        names = {metric: view.metric(metric).of for metric in ranked}
        guide = f"Roles are dealt apart from seats and players, so this is the role's own strength. {LIKELY}"
        plot = _bars(shares, names, "Share won of the games that it was in")
        yield Chart("roles", "Wins by role", guide, plot, metrics_table(view, shares.found, names))
        if view.records("matchups"):
            guide = "Each cell is how often the role on the left wins the games that both roles are in."
            pairs, even = view.tables["matchups"], shares.fair
            if shares.among != "games":
                guide, even = f"{guide} Games that nobody won count here too.", None
            heat = matrix(
                pairs,
                list(view.of_kind("role wins", [*ranked, *found]).values()),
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
        (row[who], row[opponent]): (estimate.value, number(estimate, unit))
        for row in pairs.to_dict("records")
        if (estimate := Estimate.of(row)).known
    }
    return Heat({"": cells}, order, order, who.title(), "Opponent", key, unit, even)


def endings(view: View, found: Found) -> Iterator[Chart]:
    metrics = [metric for metric in ENDINGS if metric in found]
    rows = [
        Row(ENDINGS[metric], found[metric], _share(found[metric]), "broken" if metric in UNFINISHED else "")
        for metric in metrics
        if found[metric].value or metric in ("end.win", *UNFINISHED)
    ]
    if rows:
        guide = (
            "A deadlocked game can never finish. One that timed out was still going at the limit of turns."
        )
        plot = Ranking(rows, "share", "Share of games", bars=True)
        yield Chart("endings", "How games end", guide, plot, metrics_table(view, found, metrics))


def events(view: View, found: Found) -> Iterator[Chart]:
    meanings = view.glossary("event")
    names = list(view.of_kind("event games", found).values())
    names.sort(key=lambda name: -found[f"{name}.games"].value)
    rows = [
        Row(f"{name}: {meanings[name]}" if meanings.get(name) else name, share, _share(share))
        for name in names
        for share in [found[f"{name}.games"]]
    ]
    if rows:
        guide = f"How many games see each event at least once. {WHISKERS}"
        plot = Ranking(rows, "share", "Share of games", bars=True, wide=len(rows) > 4)
        metrics = (f"{name}.{rate}" for name in names for rate in ("games", "per_game"))
        yield Chart("events", "What happens in a game", guide, plot, metrics_table(view, found, metrics))


def lead(view: View, found: Found) -> Iterator[Chart]:
    stages = view.of_kind("leader wins", found)
    unfinished = sum(found[ending].value for ending in UNFINISHED if ending in found)
    if len(stages) > 1 and unfinished <= 0.5 and (count := len(seats_in(view, found))):
        points = [(int(percent) / 100, found[metric]) for metric, percent in stages.items()]
        fair = fair_share(found, count)
        guide = "The later the line climbs, the longer the game stays open. The band is the 95% range."
        line = None if fair is None else (fair, "If the lead meant nothing")
        plot = Lines(
            {"": points}, "How far through the game", "share", "The leader wins", "share", line, (0, 1.03)
        )
        table = metrics_table(view, found, [*stages, "lead_changes", "comeback", "margin"])
        yield Chart("lead", "Does the leader go on to win?", guide, plot, table)


def _bars(shares: Shares, names: Mapping[str, str], axis: str = "Share of games won") -> Ranking:
    rows = [Row(name, shares.found[metric], number(shares.found[metric])) for metric, name in names.items()]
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
