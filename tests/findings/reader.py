"""A reader who checks each finding's verdict, badge and link against its evidence and its written figures.

It reads no words. `contradictions(result)` lists what it would complain of, and `checks` all that it tried.
"""

import math
import re
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from reports.sections import section_of
from sim.results.result import views_of

_NUMBER = r"[+-]?\d[\d,]*(?:\.\d+)?"
_FIGURE = re.compile(
    rf"under (?P<under>{_NUMBER})(?P<of>%| in a [mb]illion)"
    rf"|(?P<value>{_NUMBER})(?P<unit>%| pts| in a [mb]illion)? "
    rf"\((?:±(?P<reach>{_NUMBER})|(?P<low>{_NUMBER})%? to (?P<high>{_NUMBER})%?)\)"
)
SCALES = {" in a million": 1e-4, " in a billion": 1e-7}
# On these topics, a finding may call for action without resting on an estimate.
REMARKS = ("refused", "learned", "replays", "written", "played", "targets", "concern")


class Shown(NamedTuple):
    """As it is written, with shares in points."""

    value: float
    low: float
    high: float

    def apart_from(self, other):
        return self.low > other.high or other.low > self.high


def read(text):
    return float(text.replace(",", ""))


def figures(text):
    found = []
    for each in _FIGURE.finditer(text):
        scale = SCALES.get(each["unit"] or each["of"], 1)
        if each["under"]:
            parts = 0, 0, read(each["under"])
        elif each["reach"]:
            value, reach = read(each["value"]), read(each["reach"])
            parts = value, value - reach, value + reach
        else:
            parts = (read(each[part]) for part in ("value", "low", "high"))
        found.append(Shown(*(round(part * scale, 10) for part in parts)))
    return found


def contradictions(result):
    return [f"{complaint}: {about}" for complaint, holds, about in checks(result) if not holds]


def checks(result):
    """What would be wrong, whether all is well, and the finding or tile, for each check that applies."""
    (view,) = views_of([result])
    section = section_of(view)
    for finding in result.findings:
        for check in (_figures, _verdict, _as_written, _badge, _link, _seats, _commands):
            yield from ((complaint, holds, finding) for complaint, holds in check(finding, result, section))
    yield from _tiles(section, result)


def verdict_on(estimate, lines):
    least, most = min(lines), max(lines)
    if estimate.low > most or estimate.high < least:
        return "outside"
    return "within" if least <= estimate.low and estimate.high <= most else "undecided"


def any_apart(estimates):
    return any(one.low > other.high or other.low > one.high for one, other in combinations(estimates, 2))


def _figures(finding, *_):
    yield (
        "a value is outside its range",
        all(one.low <= one.value <= one.high for one in figures(finding.text)),
    )
    yield "a figure is missing", not re.search(r"\bnan\b|\binf\b|n/a", finding.text)


def _verdict(finding, *_):
    estimates = [evidence.estimate for evidence in finding.evidence]
    match finding.verdict:
        case "outside" | "within" | "undecided":
            first = finding.evidence[0]
            is_exact = first.estimate.low == first.estimate.high == first.lines[0] == first.lines[-1]
            yield (
                f"it is not {finding.verdict}",
                is_exact or verdict_on(first.estimate, first.lines) == finding.verdict,
            )
        case "apart" | "overlapping":
            yield f"they are not {finding.verdict}", any_apart(estimates) == (finding.verdict == "apart")
        case "occurred":
            yield "it never occurred", finding.estimate.value > 0
        case "not judged":
            yield (
                "it is fine, though not judged",
                finding.level != "fine" or finding.topic.startswith("moves"),
            )
        case "described":
            yield "it warns on no evidence", finding.level in ("fine", "unsure") or finding.topic in REMARKS
        case _:
            raise AssertionError(f"the reader does not know the verdict {finding.verdict!r}")


def _written(evidence, shown):
    """The written figure that is this estimate, and its lines. Shares are in points, and sizes unsigned."""
    value, low, high = evidence.estimate
    for scale in (100, -100, 1, -1):
        least, most = sorted((low * scale, high * scale))
        slack = (most - least) * 0.05 + 1e-9
        for one in shown:
            encloses = one.low - slack <= least and most <= one.high + slack
            if encloses and one.high - one.low <= 3 * (most - least) and one.low <= value * scale <= one.high:
                return one, [
                    line * scale if math.isinf(line) else round(line * scale, 10) for line in evidence.lines
                ]
    return None


def _as_written(finding, *_):
    """Rounding must not carry a range across the line that decided its verdict."""
    shown = figures(finding.text)
    if finding.verdict in ("outside", "within", "undecided"):
        for evidence in finding.evidence:
            if evidence.lines and evidence.is_quoted and (written := _written(evidence, shown)):
                exact = verdict_on(evidence.estimate, evidence.lines)
                yield "the written range says otherwise", verdict_on(*written) == exact
    elif finding.verdict in ("apart", "overlapping") and len(shown) > 1:
        yield "the written ranges say otherwise", any_apart(shown) == (finding.verdict == "apart")
    if (
        finding.evidence and finding.evidence[0].metric == "edge" and len(shown) == 2
    ):  # The two sides of a duel.
        yield "the written duel says otherwise", any_apart(shown) == finding.estimate.excludes_zero


def _badge(finding, result, section):
    badge = section.badge(finding.level, finding.topic)
    if finding.verdict == "not judged":
        yield "an open question has a sure badge", badge == "unsure"
    if finding.verdict == "occurred" and finding.evidence[0].metric in ("end.deadlock", "end.timeout"):
        yield "a fault is called fine", badge != "fine"
    if finding.topic in ("seats", "players", "roles") and result.verb == "run":
        allowed = {
            "apart": ("warning",),
            "within": ("fine",),
            "outside": ("broken", "warning", "unsure", "fine"),
        }
        yield "its level belies its verdict", finding.level in allowed.get(finding.verdict, ("unsure",))
    if badge == "matters":
        yield "nothing surely moves", finding.verdict == "outside"


def _link(finding, result, section):
    """The chart of its topic shows the metric that it rests on."""
    charted = ("end.deadlock", "end.timeout", "end.win", "turns.mean", "seat_gap", "win.seat1", "stall.games")
    charted += ("order_gap", "win.order1") * (result.verb != "run")
    metrics = {evidence.metric for evidence in finding.evidence} & {*charted}
    if metrics and finding.level != "fine" and result.verb in ("run", "sweep", "compare", "where"):
        chart = section.chart_of(finding.topic)
        shown = set(chart.table.exact.get("metric", pd.Series())) if chart else set()
        yield (
            "it links to no chart of its metric",
            bool(metrics & shown) or (finding.topic == "seats" and bool(chart)),
        )


def _seats(finding, result, _):
    if result.verb == "run" and finding.topic == "seats" and finding.verdict == "outside":
        wins = result.rows.set_index("metric")["value"].filter(regex=r"^win\.seat")
        away = (wins - wins.mean()).abs()
        yield "another seat is further from fair", away[finding.evidence[1].metric] >= away.max() - 1e-9


def _commands(finding, *_):
    yield "it leads up to no command", bool(finding.command) or not finding.text.endswith(":")
    if finding.example:
        yield "its command shows another game", finding.command == str(finding.example.command)


def _tiles(section, result):
    for tile in section.tiles if result.verb == "run" else ():
        topic = tile.label.lower() if tile.figure == "Not judged" else tile.topic
        for finding in (one for one in result.findings if one.topic == topic in ("seats", "roles")):
            is_judged = finding.verdict != "not judged" or bool(finding.evidence)
            yield (
                "only one of a tile and its finding is judged",
                is_judged == (tile.figure != "Not judged"),
                tile,
            )
            if topic == "seats" and is_judged:
                yield "it is of another seat", tile.label.lower() == f"{finding.subject} wins", tile
