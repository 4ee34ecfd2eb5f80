"""Computed figures as people read them. Their bounds are of numerical error, and are not 95% intervals."""

import math

from sim.results.estimate import Estimate
from sim.results.metrics import Unit

PLACES = 6  # Of a figure, where a share counts as a fraction.
NEGLIGIBLE = 5e-7  # Bounds that are closer to a figure than this cannot change its last place by much.


def figure(estimate: Estimate, unit: Unit = "share") -> str:
    """`53.0593%`, or with fewer places if the bounds allow no more. A rare thing never reads as 0."""
    value, scale, suffix = estimate.value, *((100, "%") if unit == "share" else (1, ""))
    places = PLACES if estimate.margin < NEGLIGIBLE else max(0, -math.ceil(math.log10(estimate.margin)))
    if unit == "share":
        if 0 < value < 1e-5 and estimate.low > 0:
            return f"1 in {float(f'{1 / value:.3g}'):,.0f}"
        if value > 1 - 1e-6 and estimate.high < 1:
            return "over 99.9999%"
        places = max(0, places - 2)
    text = f"{value * scale:z,.{places}f}"
    return (text.rstrip("0").rstrip(".") if places and estimate.margin < NEGLIGIBLE else text) + suffix


def error(estimate: Estimate, unit: Unit = "share") -> str:
    """`±0.0000072`, or nothing if the error cannot show in the figure."""
    if estimate.margin < NEGLIGIBLE:
        return ""
    margin = estimate.margin * (100 if unit == "share" else 1)
    places = max(0, 1 - math.floor(math.log10(margin)))
    return f"±{math.ceil(margin * 10**places) / 10**places:,.{places}f}{' pts' * (unit == 'share')}"


def with_error(estimate: Estimate, unit: Unit = "share") -> str:
    text, doubt = figure(estimate, unit), error(estimate, unit)
    return f"{text} ({doubt})" if doubt else text
