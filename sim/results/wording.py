"""Estimates as people read them, with no more digits than their intervals support.

A verdict compares an interval with some `lines`, such as a threshold. Given those, a written range gets the
digits that it needs to lie on the same side of each as the exact one. Zero is always a line, as 100% is for
a share.
"""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from sim.results.estimate import Estimate
from sim.results.metrics import Unit
from sim.text import names
from sim.text.values import spelt

Lines = Collection[float]

PLAIN_RANGES = "With --format csv or json they are plain 95% ones, which are narrower."
NOTHING = "n/a"
MOST_DIGITS = 4
MOST_MORE_PLACES = 6  # A range may get this many more decimals, to show which side of a line it is on.
PER_MILLION = 0.0005  # A smaller share reads better as so many in a million.
POWERS = {9: "a billion", 6: "a million"}


def counted(number: int, noun: str) -> str:
    """`1 game`, `2,000 games`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(words: Sequence[str], most: int, last: str = "and") -> str:
    """`a, b and 7 more`."""
    more = [f"{len(words) - most:,} more"] if len(words) > most else []
    return names.listed([*words[:most], *more], last)


def changes_text(changes: Mapping[str, Any], write: Callable[[Any], str] = spelt) -> str:
    """`goal=50, players=3`."""
    return ", ".join(f"{name}={write(value)}" for name, value in changes.items())


def changes_from(changes: Mapping[str, Any], old: Mapping[str, Any]) -> str:
    """`goal=50 (was 100), players=3`."""
    was = {name: f" (was {spelt(value)})" for name, value in old.items()}
    return ", ".join(f"{name}={spelt(value)}{was.get(name, '')}" for name, value in changes.items())


def with_unit(text: str, unit: Unit) -> str:
    return f"{text} turns" if unit == "turns" else text


def number(estimate: Estimate, unit: Unit = "share", change: bool = False) -> str:
    """The value alone: `29.8%`. A `change` has a sign, and is in points if it is of a share."""
    if math.isnan(estimate.value):
        return NOTHING
    if _rare(estimate, unit, change):
        return rarity(estimate.value)
    return _number(estimate.value, _places(estimate, unit), unit, change)


def span(estimate: Estimate, unit: Unit = "share", change: bool = False, lines: Lines = ()) -> str:
    """The interval alone, rounded outwards: `29.7% to 29.9%`. It is empty if there is none."""
    if math.isnan(estimate.margin):
        return ""
    if estimate.value == estimate.low == 0 < estimate.high and unit == "share" and not change:
        return f"under {rarity(estimate.high, digits=_digits(estimate, lines))}"
    if _rare(estimate, unit, change):
        power, digits = _power(estimate.value), _digits(estimate, lines)
        return f"{_rounded(estimate.low * 10**power, digits):,.9g} to {rarity(estimate.high, power, digits)}"
    return " to ".join(
        _written(bound, places, unit, change) for bound, places in _ends(estimate, unit, change, lines)
    )


def figure(estimate: Estimate, unit: Unit = "share", change: bool = False, lines: Lines = ()) -> str:
    """The value with its margin of error: `29.8% (±0.1)`, or with its interval where that is lopsided."""
    text = number(estimate, unit, change)
    if not estimate.margin > 0:
        return text
    if estimate.value == estimate.low == 0 and unit == "share" and not change:
        return span(estimate, unit, lines=lines)
    if _rare(estimate, unit, change):
        return f"{text} ({span(estimate, unit, lines=lines).partition(' in ')[0]})"
    lopsided = min(estimate.value - estimate.low, estimate.high - estimate.value) < 0.7 * estimate.margin
    usual, scale = _places(estimate, unit), _scale(unit)
    for places in () if lopsided else (usual, usual + 1):
        value = round(estimate.value * scale, places)
        margin = max(1, math.ceil(estimate.margin * scale * 10**places - 1e-6)) / 10**places
        if _agree(estimate, ((value - margin) / scale, (value + margin) / scale), unit, change, lines):
            return f"{_number(estimate.value, places, unit, change)} (±{margin:,.{places}f})"
    (low, low_places), (high, high_places) = _ends(estimate, unit, change, lines)
    if not low <= round(estimate.value * scale, usual) / scale <= high:
        text = _number(estimate.value, max(low_places, high_places), unit, change)
    elif not lopsided:
        text = _number(estimate.value, min(low_places, high_places), unit, change)
    return f"{text} ({span(estimate, unit, change, lines)})"


def points(estimate: Estimate, lines: Lines = ()) -> str:
    """A difference between shares: `9.1 (±0.2) points`."""
    return re.sub(r"\+| pts", "", figure(estimate, "share", True, lines)) + " points"


def threshold(share: float) -> str:
    """An exact difference between shares: `2 points`."""
    return "1 point" if share == 0.01 else f"{share * 100:g} points"


def amount(estimate: Estimate, unit: Unit, lines: Lines = ()) -> str:
    """The size of a difference, in points if it is between shares."""
    return (
        points(estimate, lines) if unit == "share" else with_unit(figure(estimate, unit, lines=lines), unit)
    )


def rise_or_fall(change: Estimate, unit: Unit, lines: Lines = ()) -> str:
    """`rises by 2.9 (±0.1) turns`."""
    return f"{'rises' if change.value > 0 else 'falls'} by {amount(abs(change), unit, lines)}"


def beside(value: float, change: Estimate, unit: Unit) -> str:
    """A figure before or after a change, to as many places as the change has."""
    margin = (change.high - change.low) / 2 or abs(value) / 100
    estimate = Estimate(value, value - margin, value + margin)
    if math.isnan(value) or (unit == "share" and 0 < value < PER_MILLION):
        return number(Estimate(value, value, value), unit)
    return _written(
        value, max(_places(estimate, unit), _places(change, unit) if change.margin > 0 else 0), unit
    )


def fair_share(share: float, near: Collection[Estimate] = ()) -> tuple[str, float]:
    """`33.3%`, and the number that this reads as. Rounding keeps it in or out of each range `near`."""
    least = max(1, 1 - math.floor(math.log10(share * 100))) if share else 1
    for places in range(least, least + MOST_MORE_PLACES):
        rounded = round(share * 100, places) / 100
        if all(estimate.side_of(rounded) == estimate.side_of(share) for estimate in near):
            break
    return f"{share:.{places}%}", rounded


def at_most(bound: float) -> str:
    """A positive upper bound, rounded up to two digits."""
    places = max(0, 1 - math.floor(math.log10(bound)))
    return f"{math.ceil(bound * 10**places - 1e-6) / 10**places:,.{places}f}"


def rarity(share: float, power: int = 0, digits: int = 2) -> str:
    """A small share in two digits: `3.8 in a million`."""
    if share >= PER_MILLION and not power:
        return f"{_rounded(share * 100, digits):,.9g}%"
    power = power or _power(share)
    return f"{_rounded(share * 10**power, digits):,.9g} in {POWERS[power]}"


def _rare(estimate: Estimate, unit: Unit, change: bool) -> bool:
    return unit == "share" and not change and estimate.low > 0 and estimate.value < PER_MILLION


def _power(share: float) -> int:
    return 6 if share >= 1e-7 else 9


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _digits(rare: Estimate, lines: Lines) -> int:
    """How many significant digits the ends of a small share's range need."""
    for digits in range(2, 3 + MOST_MORE_PLACES):
        if _agree(rare, (_rounded(rare.low, digits), _rounded(rare.high, digits)), "share", False, lines):
            break
    return digits


def _places(estimate: Estimate, unit: Unit) -> int:
    """Decimal places, down to the first digit that is in doubt."""
    value, _, _ = scaled = estimate.times(_scale(unit))
    if unit == "turns" and all(math.isnan(part) or part == round(part) for part in estimate):
        return 0
    if not scaled.margin > 0:
        return 0 if value == round(value) else 1
    places = -math.floor(math.log10(scaled.margin * 2))
    if unit == "share" and scaled.margin < 2.5:  # "6% (±2)" would be a poor account of 5.6 ± 1.1.
        places = max(places, 1)
    if value:
        places = min(places, MOST_DIGITS - 1 - math.floor(math.log10(abs(value))))
    # Something that was seen must not read as never, nor something that was not always so as always.
    for edge in (0, 100) if unit == "share" else (0,):
        if value != edge and not scaled.low <= edge <= scaled.high:
            places = max(places, -math.floor(math.log10(abs(value - edge) * 1.2)))
    return max(0, places)


def _ends(estimate: Estimate, unit: Unit, change: bool, lines: Lines) -> list[tuple[float, int]]:
    """Each end of a range, rounded outwards, with its decimal places. One that is near a line gets more."""
    usual = _places(estimate, unit)
    if unit == "share" and not change and estimate.low < estimate.value == 1:
        usual = max(usual, -math.floor(math.log10((1 - estimate.low) * 100)))
    needed = [usual, usual]
    for places in reversed(range(usual, usual + MOST_MORE_PLACES)):
        low, high = _outwards(estimate, places, unit)
        for end, written in enumerate([(low, estimate.high), (estimate.low, high)]):
            if _agree(estimate, written, unit, change, lines):
                needed[end] = places
    least = min(max(needed), usual + 1)
    return [
        (_outwards(estimate, max(places, least), unit)[end], max(places, least))
        for end, places in enumerate(needed)
    ]


def _outwards(estimate: Estimate, places: int, unit: Unit) -> tuple[float, float]:
    grain = 10**places * _scale(unit)
    return math.floor(estimate.low * grain + 1e-6) / grain, math.ceil(estimate.high * grain - 1e-6) / grain


def _agree(exact: Estimate, written: tuple[float, float], unit: Unit, change: bool, lines: Lines) -> bool:
    """Whether a written range is on the same side of every line as the exact one."""
    shown = Estimate(exact.value, *(bound if bound in exact else round(bound, 12) for bound in written))
    ends = (0, 1) if unit == "share" and not change else (0,)
    return all(shown.side_of(line) == exact.side_of(line) for line in (*ends, *lines))


def _scale(unit: Unit) -> int:
    return 100 if unit == "share" else 1


def _number(value: float, places: int, unit: Unit, change: bool) -> str:
    return _written(value, places, unit, change) + (" pts" if change and unit == "share" and value else "")


def _written(value: float, places: int, unit: Unit, change: bool = False) -> str:
    scaled = value * _scale(unit)
    suffix = "%" if unit == "share" and not change else ""
    if scaled == 0 or (value == 1 and suffix):
        return f"{abs(scaled):.0f}{suffix}"
    return f"{scaled:{'+' if change else ''}z,.{places}f}{suffix}"
