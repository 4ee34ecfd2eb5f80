"""The charts that need only one experiment's metrics: who wins, how games end, and what happens in them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd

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


def seats(view: View, found: Found) -> Iterator[Chart]:
    if metrics := seats_in(view, found):
        names = seat_names(view, metrics)
        guide = f"Seat 1 goes first. In a fair game every bar reaches the dashed line. {WHISKERS}"
        plot = _bars(found, names, "Share of games won", fair_share(found, len(metrics)))
        table = metrics_table(view, found, [*metrics, "first_player_advantage", "seat_gap"])
        yield Chart("seats", "Wins by seat", guide, plot, table)


def players(view: View, found: Found) -> Iterator[Chart]:
    lineup = view.facts.strategies
    names = {f"win.player{lineup.index(player) + 1}": player for player in lineup}
    if len(names) > 1 and seats_in(view, found) and names.keys() <= found.keys():
        guide = f"The wins of one player of each kind. {WHISKERS}"
        plot = _bars(found, names, "Share of games won", fair_share(found, len(lineup)))
        yield Chart("players", "Wins by player", guide, plot, metrics_table(view, found, names))


def roles(view: View, found: Found) -> Iterator[Chart]:
    names = view.of_kind("role wins", found)
    if any(found[metric].value for metric in names):
        names = dict(sorted(names.items(), key=lambda pair: -found[pair[0]].value))
        guide = (
            f"Roles are dealt apart from seats and players, so this is the role's own strength. {WHISKERS}"
        )
        fair = fair_share(found, len(seats_in(view, found))) if seats_in(view, found) else None
        plot = _bars(found, names, "Share won of the games that it was in", fair)
        yield Chart("roles", "Wins by role", guide, plot, metrics_table(view, found, names))
        if view.records("matchups"):
            guide = "Each cell is how often the role on the left wins the games that both roles are in."
            pairs = view.tables["matchups"]
            heat = matrix(pairs, list(names.values()), fair, "Share of games won", "share")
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
    if len(stages) > 1 and (count := len(seats_in(view, found))):
        points = [(int(percent) / 100, found[metric]) for metric, percent in stages.items()]
        fair = fair_share(found, count)
        guide = "The later the line climbs, the longer the game stays open. The band is the 95% range."
        line = None if fair is None else (fair, "If the lead meant nothing")
        plot = Lines(
            {"": points}, "How far through the game", "share", "The leader wins", "share", line, (0, 1.03)
        )
        table = metrics_table(view, found, [*stages, "lead_changes", "comeback", "margin"])
        yield Chart("lead", "Does the leader go on to win?", guide, plot, table)


def _bars(found: Found, names: Mapping[str, str], axis: str, fair: float | None) -> Ranking:
    rows = [Row(name, found[metric], number(found[metric])) for metric, name in names.items()]
    line = None if fair is None else (fair, f"Fair share, {fair:.1%}")
    return Ranking(rows, "share", axis, bars=True, line=line)


def _share(share: Estimate) -> str:
    """A bar too short to see gets words that say whether it is there at all."""
    if not share.value:
        return "none seen"
    if share.value < 0.001:
        return f"1 in {float(f'{1 / share.value:.2g}'):,.0f}"
    return number(share)
