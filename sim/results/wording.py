"""Estimates as people read them, with no more digits than their intervals support."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sim import names
from sim.results.estimate import Estimate
from sim.results.metrics import Unit
from sim.values import spelt

NOTHING = "n/a"
MOST_DIGITS = 4
PER_MILLION = 0.0005  # A smaller share reads better as so many in a million.
POWERS = {9: "a billion", 6: "a million"}


def counted(number: int, noun: str) -> str:
    """`1 game`, `2,000 games`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(words: Sequence[str], most: int) -> str:
    """`a, b and 7 more`."""
    more = [f"{len(words) - most:,} more"] if len(words) > most else []
    return names.listed([*words[:most], *more], "and")


def changes_text(changes: Mapping[str, Any], write: Callable[[Any], str] = spelt) -> str:
    """`goal=50, players=3`."""
    return ", ".join(f"{name}={write(value)}" for name, value in changes.items())


def with_unit(text: str, unit: Unit) -> str:
    return f"{text} turns" if unit == "turns" else text


def number(estimate: Estimate, unit: Unit = "share", change: bool = False) -> str:
    """The value alone: `29.8%`. A `change` has a sign, and is in points if it is of a share."""
    if math.isnan(estimate.value):
        return NOTHING
    if _rare(estimate, unit, change):
        return rarity(estimate.value)
    points = " pts" if change and unit == "share" and estimate.value else ""
    return _written(estimate.value, _places(estimate, unit), unit, change) + points


def span(estimate: Estimate, unit: Unit = "share", change: bool = False) -> str:
    """The interval alone, rounded outwards: `29.7% to 29.9%`. It is empty if there is none."""
    if math.isnan(estimate.reach):
        return ""
    if estimate.value == estimate.low == 0 < estimate.high and unit == "share" and not change:
        return f"under {rarity(estimate.high)}"
    if _rare(estimate, unit, change):
        power = _power(estimate.value)
        return f"{_two_digits(estimate.low * 10**power)} to {rarity(estimate.high, power)}"
    places = _places(estimate, unit)
    if estimate.low > 0:  # It must not be rounded down to nothing.
        places = max(places, -math.floor(math.log10(estimate.low * (100 if unit == "share" else 1))))
    grain = 10**places * (100 if unit == "share" else 1)
    low, high = math.floor(estimate.low * grain + 1e-6), math.ceil(estimate.high * grain - 1e-6)
    return " to ".join(_written(bound / grain, places, unit, change) for bound in (low, high))


def figure(estimate: Estimate, unit: Unit = "share", change: bool = False) -> str:
    """The value with its doubt: `29.8% (±0.1)`, or with its interval where that is lopsided."""
    text = number(estimate, unit, change)
    if not estimate.reach > 0:
        return text
    if estimate.value == estimate.low == 0 and unit == "share" and not change:
        return span(estimate, unit)
    lopsided = min(estimate.value - estimate.low, estimate.high - estimate.value) < 0.7 * estimate.reach
    if _rare(estimate, unit, change):
        return f"{text} ({span(estimate, unit).partition(' in ')[0]})"
    if lopsided:
        return f"{text} ({span(estimate, unit, change)})"
    places = _places(estimate, unit)
    reach = (
        max(1, math.ceil(estimate.reach * (100 if unit == "share" else 1) * 10**places - 1e-6)) / 10**places
    )
    return f"{text} (±{reach:,.{places}f})"


def points(estimate: Estimate) -> str:
    """A difference between shares: `9.1 (±0.2) points`."""
    return re.sub(r"\+| pts", "", figure(estimate, "share", change=True)) + " points"


def at_most(bound: float) -> str:
    """A positive upper bound, rounded up to two digits."""
    places = max(0, 1 - math.floor(math.log10(bound)))
    return f"{math.ceil(bound * 10**places - 1e-6) / 10**places:,.{places}f}"


def rarity(share: float, power: int = 0) -> str:
    """A small share in two digits: `3.8 in a million`."""
    if share >= PER_MILLION and not power:
        return f"{_two_digits(share * 100)}%"
    power = power or _power(share)
    return f"{_two_digits(share * 10**power)} in {POWERS[power]}"


def _rare(estimate: Estimate, unit: Unit, change: bool) -> bool:
    return unit == "share" and not change and estimate.low > 0 and estimate.value < PER_MILLION


def _power(share: float) -> int:
    return 6 if share >= 1e-7 else 9


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):,g}"


def _places(estimate: Estimate, unit: Unit) -> int:
    """Decimal places, down to the first digit that is in doubt."""
    value, _, _ = scaled = estimate.times(100 if unit == "share" else 1)
    if unit == "turns" and all(math.isnan(part) or part == round(part) for part in estimate):
        return 0
    if not scaled.reach > 0:
        return 0 if value == round(value) else 1
    places = -math.floor(math.log10(scaled.reach * 2))
    if unit == "share" and scaled.reach < 2.5:  # "6% (±2)" would be a poor account of 5.6 ± 1.1.
        places = max(places, 1)
    if value:
        places = min(places, MOST_DIGITS - 1 - math.floor(math.log10(abs(value))))
    # Something that was seen must not read as never, nor something that was not always so as always.
    for edge in (0, 100) if unit == "share" else (0,):
        if value != edge and not scaled.low <= edge <= scaled.high:
            places = max(places, -math.floor(math.log10(abs(value - edge) * 1.2)))
    return max(0, places)


def _written(value: float, places: int, unit: Unit, change: bool) -> str:
    scaled = value * (100 if unit == "share" else 1)
    suffix = "%" if unit == "share" and not change else ""
    if scaled == 0 or (value == 1 and suffix):
        return f"{abs(scaled):.0f}{suffix}"
    return f"{scaled:{'+' if change else ''}z,.{places}f}{suffix}"
