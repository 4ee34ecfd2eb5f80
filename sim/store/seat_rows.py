"""Turning the kept row of each game into a row for each of its seats."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

_OF_A_SEAT = re.compile(r"(track|points|split)\.(.+)\.seat1")
_OURS = ("experiment", "game", "seat", "player", "strategy", "role", "result", "won", "score")


def without_tracks(games: pd.DataFrame) -> pd.DataFrame:
    return games.loc[:, ~games.columns.str.startswith(("track.", "points."))]


def of_games(games: pd.DataFrame, strategies: Sequence[str]) -> pd.DataFrame:
    """`strategies` are the players', in their order. The rows go game by game, and then seat by seat."""
    seats = len(strategies)

    def by_seat(family: str) -> np.ndarray:
        return games[[f"{family}.seat{seat + 1}" for seat in range(seats)]].to_numpy()

    won, players = by_seat("won"), by_seat("player").ravel()
    endings = np.repeat(games["ending"].to_numpy(object), seats)
    rows = {
        "experiment": np.repeat(games["experiment"].to_numpy(), seats),
        "game": np.repeat(games["index"].to_numpy(), seats),
        "seat": np.tile(np.arange(1, seats + 1), len(games)),
        "player": players,
        "strategy": np.array(strategies, object)[players - 1],
        **({"role": by_seat("role").ravel()} if "role.seat1" in games else {}),
        "result": np.where((endings == "win") & ~won.ravel(), "loss", endings),
        "won": (won / np.maximum(won.sum(axis=1, keepdims=True), 1)).ravel(),
        "score": by_seat("score").ravel() if "score.seat1" in games else np.nan,
    }
    own = [match.groups() for column in games.columns if (match := _OF_A_SEAT.fullmatch(column))]
    uses = Counter([*_OURS, *(name for _, name in own)])
    for kind, name in own:
        rows[name if uses[name] == 1 else f"{kind}.{name}"] = by_seat(f"{kind}.{name}").ravel()
    return pd.DataFrame(rows)
