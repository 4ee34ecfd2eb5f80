"""The metrics that a tally's columns give: their names, kinds and meanings, and what each is a ratio of."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from sim.results.tally import POINT, SIDES, WIN

Unit = Literal["share", "turns", "number"]
Kind = Literal[
    "seat wins", "player wins", "role wins", "recounted wins", "seat gap", "ending", "length", "choices",
    "event games", "event per game", "event per turn", "measure",
    "seat score", "player score", "lead", "leader wins", "card worth", "card use", "move use", "loss",
    "effect", "final", "seat event", "curve", "histogram", "track", "points", "other",
]  # fmt: skip

PERCENTILES = {"turns.median": 50, "turns.p05": 5, "turns.p95": 95}
WIN_KINDS = ("seat wins", "player wins", "role wins", "recounted wins")
SEAT_KINDS = ("seat wins", "seat gap")
TRACK_KINDS = ("track", "points")
UNFINISHED = ("end.deadlock", "end.timeout")


@dataclass(frozen=True)
class Metric:
    """Most metrics are the column `top`, in units of `scale`, over the column `bottom`."""

    name: str
    label: str
    unit: Unit
    kind: Kind = "other"
    subject: str = ""  # What a sentence calls it.
    top: str = ""
    bottom: str = "games"
    scale: int = 1
    of: str = ""  # Which seat, player, role, event, measure or stage of the game it is about.

    @property
    def is_mean(self) -> bool:
        """Whether one outlier could move it any distance. That is not so of a share or a percentile."""
        return self.unit != "share" and self.name not in (*PERCENTILES, "turns.max")

    def about(self, of: str) -> "Metric":
        """This family's metric for one seat, role or event, which replaces each `{}` in its texts."""
        texts = {
            part: getattr(self, part).format(of) for part in ("name", "label", "subject", "top", "bottom")
        }
        return replace(self, **texts, of=of)


def _ending(ending: str, label: str) -> Metric:
    return Metric(f"end.{ending}", label, "share", "ending", f"the share of {label.lower()}", f"end.{ending}")


def _of_sides(kind: Literal["track", "points"], what: str, subject: str) -> list[Metric]:
    """A track's or a source's metrics, under the names that `unfold` gives them."""
    return [
        Metric(
            name, f"A {who}'s {what}", "number", kind, f"a {who}'s {subject}", name, f"seats.{side}", POINT
        )
        for side, who in zip(SIDES, ("player", "winner", "loser"), strict=True)
        for name in [f"{kind}.{{}}.{side}"]
    ]


# In the order in which they are shown. Each group comes once for each column that fits its key.
# fmt: off
_GROUPS: dict[str, list[Metric]] = {
    "win.seat{}": [
        Metric("win.seat{}", "Seat {} wins", "share", "seat wins", "seat {}'s share of wins",
               "win.seat{}", scale=WIN)],
    "win.player{}": [
        Metric("win.player{}", "Player {} wins", "share", "player wins", "player {}'s share of wins",
               "win.player{}", scale=WIN)],
    "role.games.{}": [
        Metric("win.role.{}", "{} wins", "share", "role wins", "{}'s share of wins",
               "role.wins.{}", "role.games.{}", WIN)],
    "games": [
        Metric("first_player_advantage", "Seat 1 less a fair share", "share", "seat gap",
               "the first player's advantage"),
        Metric("seat_gap", "Best seat less worst", "share", "seat gap",
               "the gap between the best and worst seats"),
        _ending("win", "Games won"), _ending("draw", "Draws"), _ending("loss", "Games lost by all"),
        _ending("deadlock", "Deadlocks"), _ending("timeout", "Timeouts"),
        Metric("turns.mean", "Mean length", "turns", "length", "the mean length", "turns"),
        Metric("turns.median", "Median length", "turns", "length", "the median length"),
        Metric("turns.p05", "A short game (5th percentile)", "turns", "length", "the length of a short game"),
        Metric("turns.p95", "A long game (95th percentile)", "turns", "length", "the length of a long game"),
        Metric("turns.max", "Longest game", "turns", "length", "the length of the longest game"),
        Metric("choices.mean", "Legal moves at a decision", "number", "choices", "the number of legal moves",
               "choices", "decisions")],
    "count.{}": [
        Metric("{}.games", "Games with {}", "share", "event games", "the share of games with “{}”",
               "games.{}"),
        Metric("{}.per_game", "{} per game", "number", "event per game", "the count of “{}” in a game",
               "count.{}"),
        Metric("{}.per_turn", "{} per turn", "number", "event per turn", "the count of “{}” in a turn",
               "count.{}", "turns")],
    "measure.{}": [
        Metric("{}.mean", "Mean {}", "number", "measure", "the mean of “{}”", "measure.{}", scale=POINT)],
    "score.seat{}": [
        Metric("score.seat{}", "Seat {}'s score", "number", "seat score", "seat {}'s score",
               "score.seat{}", scale=POINT)],
    "score.player{}": [
        Metric("score.player{}", "Player {}'s score", "number", "player score", "player {}'s score",
               "score.player{}", scale=POINT)],
    "lead_changes": [
        Metric("lead_changes", "Changes of leader", "number", "lead", "the number of changes of leader",
               "lead_changes"),
        Metric("comeback", "Winners behind at halfway", "share", "lead",
               "the share of winners who were behind at halfway", "comeback", "end.win"),
        Metric("margin", "Winner's final lead", "number", "lead", "the winner's final lead",
               "margin", "end.win", POINT)],
    "leader.games.{}": [
        Metric("leader_wins.at{}", "Leader at {}% of the game wins", "share", "leader wins",
               "the share of wins for the leader at {}% of the game", "leader.wins.{}", "leader.games.{}",
               WIN)],
    "track.{}.mean": _of_sides("track", "final {}", "final “{}”"),
    "points.{}.mean": _of_sides("points", "points from {}", "score from “{}”"),
}
# fmt: on


@cache
def metrics_of(columns: tuple[str, ...]) -> dict[str, Metric]:
    """Every metric of a tally with these columns."""
    metrics: dict[str, Metric] = {}
    for key, group in _GROUPS.items():
        for of in _fitting(key, columns):
            metrics |= {metric.name: metric for metric in (family.about(of) for family in group)}
    if stalls := metrics.get("stall.games"):
        metrics[stalls.name] = replace(stalls, subject="the share of games with a stall")
    return metrics


def kinds_of(metrics: Iterable[Metric]) -> dict[str, tuple[Kind, str]]:
    return {metric.name: (metric.kind, metric.of) for metric in metrics}


def kind_by_name(name: str) -> tuple[Kind, str]:
    """A metric's `kind` and `of`, for a result that does not hold them: one saved by release 0.1.0."""
    for family in (family for group in _GROUPS.values() for family in group):
        for of in _fitting(family.name, [name]):
            return family.kind, of
    return "other", ""


def _fitting(key: str, texts: Iterable[str]) -> Iterator[str]:
    """What stands for the `{}` of `key`, if it has one, in each text that fits it."""
    pattern = re.compile("(.+)".join(map(re.escape, key.split("{}"))), re.DOTALL)
    return ("".join(match.groups()) for text in texts if (match := pattern.fullmatch(text)))


def named(columns: tuple[str, ...], prefix: str) -> list[str]:
    """What follows `prefix` in each column that has it: the seats, events, measures or roles."""
    return list(_fitting(prefix + "{}", columns))
