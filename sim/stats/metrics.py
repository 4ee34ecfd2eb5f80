"""The metrics that a tally's columns give: their names, their meanings and what each is a ratio of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from sim.tally import ENDINGS, POINT, STAGES, WIN

Unit = Literal["share", "turns", "number"]

PERCENTILES = {"turns.median": 50, "turns.p05": 5, "turns.p95": 95}
ENDED = {
    "win": "Games won",
    "draw": "Draws",
    "loss": "Games lost by all",
    "deadlock": "Deadlocks",
    "timeout": "Timeouts",
}


@dataclass(frozen=True)
class Metric:
    """Most metrics are the column `top`, in units of `scale`, over the column `bottom`."""

    name: str
    label: str
    unit: Unit
    top: str = ""
    bottom: str = "games"
    scale: int = 1


def named(columns: tuple[str, ...], prefix: str) -> list[str]:
    """What follows `prefix` in each column that has it: the seats, events, measures or roles."""
    return [column.removeprefix(prefix) for column in columns if column.startswith(prefix)]


@cache
def metrics_of(columns: tuple[str, ...]) -> dict[str, Metric]:
    """Every metric of a tally with these columns, in the order in which they are shown."""
    parts = (_wins, _lengths, _events, _scores)
    return {metric.name: metric for part in parts for metric in part(columns)}


def _wins(columns: tuple[str, ...]) -> Iterator[Metric]:
    for who in ("seat", "player"):
        for number in named(columns, f"win.{who}"):
            name = f"win.{who}{number}"
            yield Metric(name, f"{who.title()} {number} wins", "share", name, scale=WIN)
    for role in named(columns, "role.games."):
        yield Metric(
            f"win.role.{role}", f"{role} wins", "share", f"role.wins.{role}", f"role.games.{role}", WIN
        )
    yield Metric("first_player_advantage", "Seat 1 less a fair share", "share")
    yield Metric("seat_gap", "Best seat less worst", "share")
    for ending in ENDINGS:
        yield Metric(f"end.{ending}", ENDED[ending], "share", f"end.{ending}")


def _lengths(columns: tuple[str, ...]) -> Iterator[Metric]:
    yield Metric("turns.mean", "Mean length", "turns", "turns")
    yield Metric("turns.median", "Median length", "turns")
    yield Metric("turns.p05", "A short game (5th percentile)", "turns")
    yield Metric("turns.p95", "A long game (95th percentile)", "turns")
    yield Metric("turns.max", "Longest game", "turns")
    yield Metric("choices.mean", "Legal moves at a decision", "number", "choices", "decisions")


def _events(columns: tuple[str, ...]) -> Iterator[Metric]:
    for event in named(columns, "count."):
        yield Metric(f"{event}.games", f"Games with {event}", "share", f"games.{event}")
        yield Metric(f"{event}.per_game", f"{event} per game", "number", f"count.{event}")
        yield Metric(f"{event}.per_turn", f"{event} per turn", "number", f"count.{event}", "turns")
    for measure in named(columns, "measure."):
        yield Metric(f"{measure}.mean", f"Mean {measure}", "number", f"measure.{measure}", scale=POINT)


def _scores(columns: tuple[str, ...]) -> Iterator[Metric]:
    for who in ("seat", "player"):
        for number in named(columns, f"score.{who}"):
            name = f"score.{who}{number}"
            yield Metric(name, f"{who.title()} {number}'s score", "number", name, scale=POINT)
    if "lead_changes" not in columns:
        return
    yield Metric("lead_changes", "Changes of leader", "number", "lead_changes")
    yield Metric("comeback", "Winners behind at halfway", "share", "comeback", "end.win")
    yield Metric("margin", "Winner's final lead", "number", "margin", "end.win", POINT)
    for stage in STAGES:
        label = f"Leader at {stage}% of the game wins"
        yield Metric(
            f"leader_wins.at{stage}", label, "share", f"leader.wins.{stage}", f"leader.games.{stage}", WIN
        )
