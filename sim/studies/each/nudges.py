"""The numbers of a game, and the small change each way that `--each` tries for every one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from sim.engine.experiment import Experiment
from sim.engine.rules import card_names, unchanged_rows
from sim.errors import BadInput
from sim.text import names
from sim.text.values import Domain, Value, spelt

STEP = 0.1  # A number moves by this share of itself, and a whole number by at least 1.
MOST_NUMBERS = 500


@dataclass(frozen=True, eq=False)
class Nudge:
    name: str  # An option, `TABLE.COLUMN` or `TABLE.CARD.COLUMN`.
    way: str  # `down`, `up`, or for a truth value or a word `other`.
    changes: dict[str, Value]  # As --with takes them.
    words: str  # Such as `goal=110 (was 100)`.


def nudges_of(baseline: Experiment, patterns: Sequence[str]) -> list[Nudge]:
    """Those of each option and column whose name fits a pattern. One with two dots fits single cells."""
    whole, cells = [*_of_options(baseline), *_of_columns(baseline)], list(_of_cells(baseline))
    game, chosen = baseline.game, list[Nudge]()
    if not whole:
        raise BadInput(f"{game.name} has no option or column to nudge. Declare its numbers with kit.option.")
    for pattern in patterns:
        among = cells if pattern.count(".") > 1 else whole
        if not (fitting := [nudge for nudge in among if _fits(nudge.name, pattern)]):
            hint = names.suggest(pattern, [nudge.name for nudge in among or whole])
            raise BadInput(
                f"--each: {game.name} has no number {pattern!r}. {hint} See: {game.see}".replace("  ", " ")
            )
        chosen += fitting
    if (count := len({nudge.name for nudge in chosen})) > MOST_NUMBERS:
        raise BadInput(f"--each fits {count:,} numbers, and the most is {MOST_NUMBERS}. Narrow the pattern.")
    return list(dict.fromkeys(chosen))


def _fits(name: str, pattern: str) -> bool:
    """A table's name stands for all of its columns."""
    name, pattern = names.fold(name), names.fold(pattern)
    return name == pattern or fnmatchcase(name, pattern) or name.startswith(f"{pattern}.")


def _neighbours(domain: Domain, now: Value) -> dict[str, Value]:
    if domain.kind is bool:
        return {"other": not now}
    if isinstance(now, str):
        place = domain.choices.index(now) if now in domain.choices else -2
        ways = {"down": place - 1, "up": place + 1}
        return {way: domain.choices[to] for way, to in ways.items() if 0 <= to < len(domain.choices)}
    low, high = domain.low, domain.high
    width = high - low if low is not None and high is not None else 1
    step = max(1, round(abs(now) * STEP)) if domain.kind is int else STEP * (abs(now) or min(width, 1))
    down = now - step if low is None else max(now - step, low)
    up = now + step if high is None else min(now + step, high)
    moved = {
        way: int(value) if domain.kind is int else float(f"{value:.9g}")
        for way, value in (("down", down), ("up", up))
    }
    return {way: value for way, value in moved.items() if value != now}


def _single(name: str, domain: Domain, now: Value) -> Iterator[Nudge]:
    for way, value in _neighbours(domain, now).items():
        yield Nudge(name, way, {name: value}, f"{name}={spelt(value)} (was {spelt(now)})")


def _of_options(baseline: Experiment) -> Iterator[Nudge]:
    for name, option in baseline.game.options.items():
        is_each_players_own = option.per_player and all(name in player.settings for player in baseline.lineup)
        if option.kind == "option" and not is_each_players_own:
            yield from _single(name, option.domain, baseline.rules[name])


def _numeric_cells(baseline: Experiment) -> Iterator[tuple[str, Domain, dict[str, Value]]]:
    """Each numeric column as `TABLE.COLUMN`, with its cells by the names that --set takes."""
    for table, rows in baseline.tables.items():
        option = baseline.game.options[table]
        cards = card_names(option, unchanged_rows(baseline.game, baseline.changed, table, rows))
        for column in option.columns:
            if column.domain.kind in (int, float):
                cells = {
                    f"{table}.{card}.{column.name}": row[column.name]
                    for card, row in zip(cards, rows, strict=True)
                }
                yield f"{table}.{column.name}", column.domain, cells


def _of_columns(baseline: Experiment) -> Iterator[Nudge]:
    """A cell of 0 says that its card has no such effect, so it stays as it is, unless all of them are 0."""
    for name, domain, cells in _numeric_cells(baseline):
        moved = {
            cell: _neighbours(domain, now) for cell, now in cells.items() if now or not any(cells.values())
        }
        for way, word in (("down", "lower"), ("up", "higher")):
            if changes := {cell: ways[way] for cell, ways in moved.items() if way in ways}:
                steps = {round(abs(float(value) - float(cells[cell])), 9) for cell, value in changes.items()}
                by = f"{steps.pop():g}" if len(steps) == 1 else "a tenth"
                yield Nudge(name, way, changes, f"{name} {by} {word} throughout")


def _of_cells(baseline: Experiment) -> Iterator[Nudge]:
    for _, domain, cells in _numeric_cells(baseline):
        for name, now in cells.items():
            yield from _single(name, domain, now)
