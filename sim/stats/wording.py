"""Estimates as people read them, with no more digits than their intervals support."""

import math

from sim.stats.intervals import Estimate
from sim.stats.metrics import Unit

NOTHING = "n/a"
MOST_DIGITS = 4
POWERS = {9: "a billion", 6: "a million"}


def counted(number: int, noun: str) -> str:
    """`1 game`, `2,000 games`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def number(estimate: Estimate, unit: Unit, change: bool = False) -> str:
    """The value alone: `29.8%`. A `change` has a sign, and is in points if it is of a share."""
    if math.isnan(estimate.value):
        return NOTHING
    return _written(estimate.value, _places(estimate, unit), unit, change)


def span(estimate: Estimate, unit: Unit, change: bool = False) -> str:
    """The interval alone, rounded outwards: `29.7% to 29.9%`. It is empty if there is none."""
    if math.isnan(estimate.reach):
        return ""
    if estimate.value == estimate.low == 0 < estimate.high and unit == "share" and not change:
        return f"under {rarity(estimate.high)}"
    places = _places(estimate, unit)
    grain = 10**places * (100 if unit == "share" else 1)
    low, high = math.floor(estimate.low * grain + 1e-6), math.ceil(estimate.high * grain - 1e-6)
    return " to ".join(_written(bound / grain, places, unit, change) for bound in (low, high))


def figure(estimate: Estimate, unit: Unit, change: bool = False) -> str:
    """The value with its doubt: `29.8% (±0.1)`, or with its interval where that is lopsided."""
    text = number(estimate, unit, change)
    if not estimate.reach > 0:
        return text
    if min(estimate.value - estimate.low, estimate.high - estimate.value) < 0.7 * estimate.reach:
        return f"{text} ({span(estimate, unit, change)})"
    places = _places(estimate, unit)
    reach = math.ceil(estimate.reach * (100 if unit == "share" else 1) * 10**places - 1e-6) / 10**places
    return f"{text} (±{reach:,.{places}f})"


def points(estimate: Estimate) -> str:
    """A difference between shares: `9.1 (±0.2) points`."""
    return f"{figure(estimate.times(100), 'number')} points"


def at_most(bound: float) -> str:
    """A positive upper bound, rounded up to two digits."""
    places = max(0, 1 - math.floor(math.log10(bound)))
    return f"{math.ceil(bound * 10**places - 1e-6) / 10**places:,.{places}f}"


def rarity(share: float) -> str:
    """A small share in two digits: `3.8 in a million`."""
    if share >= 0.001:
        return f"{float(f'{share * 100:.2g}'):g}%"
    power = 6 if share >= 1e-7 else 9
    return f"{float(f'{share * 10**power:.2g}'):,g} in {POWERS[power]}"


def _places(estimate: Estimate, unit: Unit) -> int:
    """Decimal places, down to the first digit that is in doubt."""
    value, _, _ = scaled = estimate.times(100 if unit == "share" else 1)
    if unit == "turns" and all(math.isnan(part) or part == round(part) for part in estimate):
        return 0
    if not scaled.reach > 0:
        return 0 if value == round(value) else 1
    places = -math.floor(math.log10(scaled.reach * 1.2))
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
    if scaled == 0:
        return f"0{suffix}"
    return f"{scaled:{'+' if change else ''}z,.{places}f}{suffix}"
