"""A reader who checks each sentence, badge and link against the figures beside it, and knows no more.

`contradictions(result)` lists what they would complain of.
"""

import re
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from reports.sections import section_of
from reports.view import views_of

_NUMBER = r"[+-]?\d[\d,]*(?:\.\d+)?"
_FIGURE = re.compile(
    rf"under (?P<under>{_NUMBER})(?P<of>%| in a [mb]illion)"
    rf"|(?P<value>{_NUMBER})(?P<unit>%| pts| in a [mb]illion)? "
    rf"\((?:±(?P<reach>{_NUMBER})|(?P<low>{_NUMBER})%? to (?P<high>{_NUMBER})%?)\)"
)
SCALES = {" in a million": 1e-4, " in a billion": 1e-7}
UNDECIDED = r"Too few games|not judged:|do not tell|may matter|it takes more games|be told apart|probably too"
FAULTS = r"not evenly matched|are unequal|is an? (dis)?advantage|never finish|hit the limit|too (strong|weak)"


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
    (view,) = views_of([result])
    section, found = section_of(view), []
    for finding in result.findings:
        checks = [*_words(finding, result), *_badge(finding, section), *_link(finding, section, result)]
        found += [f"{complaint}: {finding}" for complaint, holds in checks if not holds]
    return found + [complaint for complaint, holds in _tiles(section, result) if not holds]


def _words(finding, result):
    text, shown = finding.text, figures(finding.text)
    yield "a value is outside its range", all(each.low <= each.value <= each.high for each in shown)
    yield "a figure is missing", not re.search(r"\bnan\b|\binf\b|n/a", text)
    for size in re.findall(
        r"(?:rises by|falls by|which is|loses|gains|(?:better|worse|winning) by|Seat \d+ wins) (\S+ \(.*?\))",
        text,
    ):
        yield "a sure change may be none", figures(size)[0].low > 0
    for way, old, new in re.findall(
        rf"(rises|falls) by [^;]*?, from ({_NUMBER})%? to ({_NUMBER})%?(?:[;,]|\.(?!\d))", text
    ):
        yield "it moves the other way", (read(new) > read(old)) == (way == "rises")
    for check in (_seats, _rivals, _duel, _trend, _threshold, _target, _worth):
        yield from check(finding, shown, result)


def _seats(finding, shown, result):
    found = re.search(
        rf"seat (\d+) wins (.*) of (finished )?games, where a fair share is ({_NUMBER})%", finding.text
    )
    if not found:
        return
    seat, own, fair = int(found[1]), figures(found[2]), read(found[4])
    values = result.rows.set_index("metric")["value"]
    yield "a fair share is nothing", fair > 0
    yield (
        "unfinished games are counted",
        bool(found[3]) == (values["end.deadlock"] + values["end.timeout"] > 0),
    )
    if way := re.match(r"Going \w+ is an? (?:slight )?(dis)?advantage", finding.text):
        yield "the range is not beyond a fair share", own[0].high < fair if way[1] else own[0].low > fair
        wins = values.filter(regex=r"^win\.seat")
        away = (wins - wins.mean()).abs()
        yield "another seat is further from fair", away[f"win.seat{seat}"] >= away.max() - 1e-9
    elif "told apart" not in finding.text:
        yield "the range leaves out a fair share", all(each.low <= fair <= each.high for each in own)


def _rivals(finding, shown, result):
    apart = any(one.apart_from(other) for one, other in combinations(shown, 2))
    if "not evenly matched" in finding.text or "more often: " in finding.text:
        yield "the ranges overlap", apart
    elif "whether the" in finding.text and "evenly matched" in finding.text:
        yield "the ranges are apart", not apart
    elif "evenly matched" in finding.text:
        yield "they differ", max(each.value for each in shown) - min(each.value for each in shown) <= 2


def _duel(finding, shown, result):
    text = finding.text
    if "do not tell" in text or (
        "No way to beat" in text and len(shown) == 2 and shown[0].value > shown[1].value
    ):
        yield "the ranges are apart", len(shown) < 2 or not shown[0].apart_from(shown[1])
    elif re.search(r"strongest\.|Skill matters|er than .*\bit |pays (at|up to)|beats it|exploited", text):
        yield "the ranges overlap", "on the same deals" in text or shown[0].apart_from(shown[1])
    elif "a rung's mean edge" in text and shown:
        sign = (shown[0].low > 0) - (shown[0].high < 0)
        yield "the edge says otherwise", sign == ("pays a little" in text) - ("does harm" in text)
    pair = re.match(r"These games do not tell (\S+) from .* Against (\S+), it", text)
    if pair and len(table := result.tables.get("summary_matrix", [])) and result.facts.contested:
        table = table.set_index(table.columns[0])
        cells = figures(f"{table.loc[pair[1], pair[2]]} {table.loc[pair[2], pair[1]]}")
        yield "the table has other ranges", cells == shown


def _trend(finding, shown, result):
    if " runs from " in finding.text:
        yield "the ranges overlap", len(shown) < 2 or shown[0].high < shown[1].low
    elif "no clear change in" in finding.text and len(shown) == 2:
        yield "the ranges are apart", not shown[0].apart_from(shown[1])


def _threshold(finding, shown, result):
    """The first change that is told is the one that the verdict is about."""
    first = re.search(r"(?:rises|falls) by (\S+ \(.*?\)) (\w+)", finding.text)
    if result.verb in ("compare", "audit") and first and first[2] == "points" and "Among" not in finding.text:
        size, least = figures(first[1])[0], 100 * result.facts.thresholds.share
        if finding.level == "warning":
            yield "it may be too small to matter", size.low > least
        elif finding.level == "fine" or "That is slight" in finding.text:
            yield "it may matter", size.high <= least
        else:
            yield "the range decides it", size.low <= least <= size.high


def _target(finding, shown, result):
    if result.verb == "balance" and len(result.facts.targets) == 1 and shown and finding.topic == "targets":
        (target,) = result.facts.targets
        scale = 100 if result.meanings[target["metric"]].unit == "share" else 1
        least, most = (round(target[end] * scale, 10) for end in ("least", "most"))
        if finding.level == "fine":
            yield "the range misses the target", not (shown[0].low < least or shown[0].high > most)
        else:
            yield "the range meets the target", shown[0].low <= least or shown[0].high >= most
        for name, value in result.facts.changes.items():
            yield "the old value is not given", f"{name}={value} (was " in finding.text


def _worth(finding, shown, result):
    if "in place of an average card" in finding.text or "cannot do without" in finding.text:
        yield "it may be within the threshold", shown[0].low > round(100 * result.facts.threshold, 10)
    elif "is not worth" in finding.text:
        yield "it may be within the threshold", shown[0].low > 2
    elif "alone explains" in finding.text and shown:
        level = "warning" if shown[0].low > 50 else "fine" if shown[0].high <= 50 else "unsure"
        yield "the range says otherwise", finding.level == level


def _badge(finding, section):
    badge, text = section.badge(finding.level, finding.topic), finding.text
    if re.search(UNDECIDED, text):
        yield (
            "it is undecided",
            badge == "unsure" or (badge == "result" and finding.topic.startswith("moves")),
        )
    elif re.search(FAULTS, text):
        yield "a fault is not fine", badge != "fine"
    if badge == "matters":
        yield "nothing is said to move", re.search("rises|falls", text)


def _link(finding, section, result):
    """The chart has the first metric that the sentence is about."""
    subjects = {
        "could never finish": "end.deadlock",
        "share of deadlocks": "end.deadlock",
        "hit the limit": "end.timeout",
        "share of timeouts": "end.timeout",
        "share of games won": "end.win",
        "the mean length": "turns.mean",
        "best and worst seats": "seat_gap",
        "seat 1's share of wins": "win.seat1",
        "with a stall": "stall.games",
    }
    chart, named = section.chart_of(finding.topic), re.search("|".join(subjects), finding.text)
    if named and result.verb in ("run", "sweep", "compare", "where") and finding.topic != "skew":
        charted = set(chart.table.exact.get("metric", pd.Series())) if chart else set()
        yield "it links to no chart of its metric", subjects[named[0]] in charted


def _tiles(section, result):
    said = {
        topic: " ".join(each.text for each in result.findings if each.topic == topic)
        for topic in ("seats", "roles")
    }
    for tile in section.tiles if result.verb == "run" else ():
        if tile.figure == "Not judged":
            yield f"{tile} is judged", "not judged" in said[tile.label.lower()]
        elif tile.topic in said:
            yield f"{tile} is not judged", "not judged" not in said[tile.topic]
        if tile.topic == "seats":
            yield f"{tile} is of another seat", f": {tile.label.lower()} " in said["seats"]
