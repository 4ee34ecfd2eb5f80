"""Reading the settings that studies share. The command line and Python give them in the same forms."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from decimal import Decimal, InvalidOperation
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypedDict

from sim.engine.experiment import USUAL_TURNS
from sim.errors import BadInput
from sim.loading.game import Game
from sim.observers.block import MOST_GAMES
from sim.system import numba_settings
from sim.system.watcher import Watcher
from sim.text import names
from sim.text.commands import Command
from sim.text.values import LARGEST, Domain

DEFAULT_GAME = "bejeweled"
SUFFIXES = {"k": 10**3, "m": 10**6, "b": 10**9}

MOST_THREADS = 1024

Pairs = Mapping[str, Any] | Iterable[str] | str | None


class _TableKeywords(TypedDict, total=False):
    strategies: Iterable[str] | str | None  # One for each player, of which the last fills the other seats.
    rules: Pairs  # Options, rulings and tables, as --set gives them.
    games: float | str | None  # Such as 5000, 1e6 or "250k".
    seed: int | str | None
    max_turns: int | str | None
    threads: int | str | None
    watcher: Watcher | None


class _SessionKeywords(_TableKeywords, total=False):
    scheduler: str | None  # The address of a Dask scheduler, or "local".
    out: str | Path | None  # The folder to save in, or to carry on from.
    start: str | None  # The position to play from: "NAME", "FILE.py:NAME" or "INDEX@TURN".


class CheckKeywords(_TableKeywords, total=False):
    """The settings that `check` takes."""

    players: int | str | None
    jit: bool | None


class PositionKeywords(TypedDict, total=False):
    """The settings that `start` and `env` take."""

    players: int | str | None
    strategies: Iterable[str] | str | None
    rules: Pairs
    seed: int | str | None
    max_turns: int | str | None
    start: str | None
    threads: int | str | None  # For training a learned player.
    jit: bool | None


class ReviewKeywords(_SessionKeywords, total=False):
    """The settings that `review` takes."""

    players: int | str | None


class SolveKeywords(TypedDict, total=False):
    """The settings that `solve` takes."""

    players: int | str | None
    strategies: Iterable[str] | str | None
    rules: Pairs
    fixed_seats: bool | None
    max_turns: int | str | None
    metrics: Iterable[str] | str | None
    precision: float | str | None  # With secrets, how far apart the bounds on the game's value may be.
    seed: int | str | None  # It picks the sample game, and changes no figure.
    threads: int | str | None  # For training a learned player.
    start: str | None
    out: str | Path | None
    watcher: Watcher | None


class BalanceKeywords(_SessionKeywords, total=False):
    """The settings of `run` but for `players`, which `balance` declares itself."""

    fixed_seats: bool | None
    same_deals: bool | None
    precision: float | str | None  # Play until each estimate is within this, such as 0.002 or "0.2%".
    metrics: Iterable[str] | str | None  # Names, or patterns such as "win.*".
    keep_games: bool | None
    jit: bool | None


class StudyKeywords(ReviewKeywords, BalanceKeywords, total=False):
    """The settings that studies take as keyword arguments. None stands for the default."""


@dataclass(frozen=True)
class Settings:
    """The `StudyKeywords`, read and checked. Each is named after its flag, but `rules` is --set."""

    games: int | None = None
    players: int | str | None = None
    strategies: tuple[str, ...] = ()
    rules: Mapping[str, Any] | None = None
    seed: int | None = None
    fixed_seats: bool = False
    same_deals: bool = False
    precision: float | None = None
    max_turns: int | str = USUAL_TURNS
    metrics: tuple[str, ...] = ()
    threads: int | None = None
    scheduler: str | None = None
    out: str | Path | None = None
    keep_games: bool = False
    start: str | None = None
    jit: bool = True
    watcher: Watcher = Watcher()  # noqa: RUF009 (it holds nothing)

    @classmethod
    def read(cls, given: Mapping[str, Any], game: Game | None = None) -> "Settings":
        """Settings from keyword arguments. None stands for the default."""
        refuse_unknown(given, [field.name for field in fields(cls)], "there is no setting")
        readers: dict[str, Callable[[Any], Any]] = {
            "games": read_games,
            "precision": lambda precision: read_share(precision, "--precision"),
            "seed": lambda seed: Domain(int, 0, LARGEST).read(seed, "--seed"),
            "threads": lambda threads: Domain(int, 1, MOST_THREADS).read(threads, "--threads"),
            "strategies": texts_of,
            "metrics": texts_of,
            "start": _read_start,
            "rules": lambda rules: read_pairs(rules, "--set", game),
        }
        values: dict[str, Any] = {
            "jit": numba_settings.is_jit_enabled(),
            "threads": numba_settings.wanted_threads(),
        }
        values = {name: value for name, value in (*values.items(), *given.items()) if value is not None}
        return cls(**values | {name: readers[name](values[name]) for name in readers if name in values})


def _read_start(given: object) -> str:
    if not isinstance(given, str) or not given.strip():
        raise BadInput(f"--start is text, as NAME, FILE.py:NAME or INDEX@TURN, not {given!r}.")
    return given.strip()


def refuse_unknown(given: Iterable[str], known: Collection[str], complaint: str) -> None:
    """Refuse a misspelt setting, for callers whom no type checker has warned."""
    for name in given:
        if name not in known:
            public = (setting for setting in known if setting != "watcher")
            raise BadInput(f"{complaint} {name!r}. {names.suggest(name, public)}")


def read_games(given: object, flag: str = "--games") -> int:
    """A number of games, written as people write one: 1e6, 1_000_000, 1,000,000, 250k or 2M."""
    text = str(given).strip()
    digits, scale = text, SUFFIXES.get(text[-1:].lower(), 1)
    if scale > 1:
        digits = text[:-1]
    if re.fullmatch(r"\d{1,3}(,\d{3})+", digits):
        digits = digits.replace(",", "")
    if re.fullmatch(r"[1-9]\d{0,2}\.000", text):  # A thousand times more to half the world.
        raise BadInput(
            f"{flag} {text} could be {text[:-4]} or {text.replace('.', '')}. Write it without the dot."
        )
    number = read_decimal(digits)
    if number is None or not 0 < number <= MOST_GAMES or (number * scale) % 1 or number * scale > MOST_GAMES:
        raise BadInput(
            f"{flag} must be a whole number from 1 to {MOST_GAMES:,}, "
            f"such as 5000, 250k or 1e6, not {text!r}."
        )
    return int(number * scale)


def read_decimal(text: str) -> Decimal | None:
    """The number that `text` is, unless it is none, or is too vast or tiny to calculate with."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < 100 else None


def read_share(given: object, flag: str, below: float = math.inf) -> float:
    """A positive number, which may be written as a percentage."""
    text = str(given).strip()
    number = read_decimal(text.removesuffix("%"))
    if number is None or number <= 0:
        raise BadInput(f"{flag} must be a number above 0, such as 0.01 or 1%, not {text!r}.")
    share = float(number / 100 if text.endswith("%") else number)
    if share >= below:
        raise BadInput(f"{flag} must be a fraction below {below:g}, such as 0.01 or 1%, not {text!r}.")
    return share


def read_pairs(given: Pairs, flag: str, game: Game | None, example: str = "NAME=VALUE") -> dict[str, Any]:
    """A mapping, or texts of the form `name=value`. Of two with one name, the later wins."""
    pairs = list(given.items()) if isinstance(given, Mapping) else []
    for text in () if isinstance(given, Mapping) else texts_of(given):
        name, value = split_pair(text, game)
        if not (name and value):
            raise BadInput(f"{flag} takes {example}, not {text!r}.")
        pairs.append((name, value))
    return dict({names.fold(str(name)): (str(name), value) for name, value in pairs}.values())


def split_pair(text: str, game: Game | None) -> tuple[str, str]:
    """The name and the value. Either may hold `=`, so a cell's name ends at one of its table's columns."""
    splits = [(text[: sign.start()].strip(), text[sign.end() :].strip()) for sign in re.finditer("=", text)]
    options = game.options if game else {}
    if table := names.find(text.partition(".")[0], options):
        columns = [column.name for column in options[table].columns]
        cells = [(name, value) for name, value in splits if name.count(".") > 1]
        known = [(name, value) for name, value in cells if names.find(name.rpartition(".")[2], columns)]
        splits = known or cells or splits
    return splits[0] if splits else (text.strip(), "")


def choose_metrics(patterns: Iterable[str], known: Iterable[str], game: str) -> list[str]:
    """The metrics that names or shell-style patterns pick, in the order asked. With no pattern, all."""
    folded, chosen = {names.fold(name): name for name in known}, []
    for pattern in patterns:
        matching = [name for key, name in folded.items() if fnmatchcase(key, names.fold(pattern))]
        if not matching:
            family = any(key.startswith(f"{names.fold(pattern)}.") for key in folded)
            hint = f"Did you mean '{pattern}.*'?" if family else names.suggest(pattern, folded.values())
            parts = (f"{game} has no metric {pattern!r}.", hint, f"See: {Command.simulate('describe', game)}")
            raise BadInput(" ".join(filter(None, parts)))
        chosen += matching
    return list(dict.fromkeys(chosen or folded.values()))


def texts_of(given: object) -> tuple[str, ...]:
    """The values of a flag that repeats, which Python may give as a list, as one, or as None."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(str, given))
    return () if given is None else (str(given),)
