"""The smallest change that meets the targets: how it does, its rivals, and what else it moves."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from reports.parts import Chart, Section, Tile, counted, estimates_table, some_of
from reports.plots.ranking import Ranking
from reports.plots.rows import Row
from reports.sections import compare
from reports.source import Estimate, Source, settings_text

TONES = {"best": "fine", "confirmed": "fine", "nearest miss": "warning", "dropped": "quiet"}
MOST_CANDIDATES = 10
MOST_TARGETS = 8  # With a chart each. One pattern, such as `cards.*.worth`, can make hundreds.
MOST_RACES = 3  # Targets with a chart of the candidates too.


def section(source: Source) -> Section:
    by_target: dict[tuple[str, str], list[dict]] = {}
    for row in source.records("targets"):
        by_target.setdefault((row["target"], row["metric"]), []).append(row)
    targets = sorted(by_target.values(), key=lambda cases: all(case["met"] for case in cases))
    charts = [_target(source, place, cases) for place, cases in enumerate(targets[:MOST_TARGETS])]
    for place, cases in enumerate(targets[:MOST_RACES]):
        charts += _candidates(source, place, cases[0])
    charts += _moves(source)
    intro = source.explained(source.about["changes"])
    intro += f" The charts show {MOST_TARGETS} of the {len(targets):,} targets." * (
        len(targets) > MOST_TARGETS
    )
    figures = estimates_table(source, source.rows, ["players"])
    return Section(
        "Balancing", charts, list(_tiles(source, targets)), figures, intro, "to confirm the result"
    )


def _tiles(source: Source, targets: list[list[dict]]) -> Iterator[Tile]:
    met, changes, search = source.about["met"], source.about["changes"], source.about["search"]
    names = [cases[0]["target"] for cases in targets if _band(cases[0])]
    if names:
        yield Tile(
            "Targets", "Met" if met else "Not met", some_of(names), "targets", "fine" if met else "warning"
        )
    label = "Best found" if not names else "The fix" if met else "Nearest miss"
    figure = counted(len(changes), "change") if changes else "No change"
    yield Tile(label, figure, settings_text(changes, changes.values()), "targets")
    yield Tile(
        "Candidates tried", f"{search['tried']:,}", f"in {counted(search['games'], 'game')}", "candidates"
    )


def _numbered(name: str, place: int) -> str:
    """The first chart of a kind has the bare name, which findings link to."""
    return f"{name}{place + 1}" if place else name


def _target(source: Source, place: int, cases: list[dict]) -> Chart:
    first = cases[0]
    unit, rows, lines = source.unit(first["metric"]), [], []
    for case in cases:
        heading = counted(case["players"], "player") * (len(cases) > 1)
        sides = {"As it is": Estimate.of(case, "before"), "With the change": Estimate.of(case)}
        if not source.about["changes"]:
            sides = {"As it is": Estimate.of(case)}
        for label, found in sides.items():
            judged = label == list(sides)[-1] and _band(case) is not None
            verdict = (", met" if case["met"] else ", not met") * judged
            tone = ("fine" if case["met"] else "warning") if judged else "quiet" * (label == "As it is")
            rows.append(Row(label, found, source.number(found, unit) + verdict, tone, heading))
            lines.append(
                {"players": case["players"], "rules": label, "metric": case["metric"], **found._asdict()}
            )
            heading = ""
    guide = "Checked on fresh games, so that the search's luck does not count."
    if not source.about["confirming"]["candidates"]:
        guide = "These are the search's own figures, which may be lucky."
    guide += " The target is met only if the whole line lies in the shaded band." * bool(_band(first))
    plot = Ranking(rows, unit, source.label(first["metric"]), band=_band(first))
    table = estimates_table(source, pd.DataFrame(lines), ["players", "rules"])
    return Chart(_numbered("targets", place), f"Target: {first['target']}", guide, plot, table)


def _band(target: Mapping[str, Any]) -> tuple[float, float, str] | None:
    least, most = target["least"], target["most"]
    if pd.isna(least) and pd.isna(most):
        return None
    return -math.inf if pd.isna(least) else least, math.inf if pd.isna(most) else most, "Target"


def _candidates(source: Source, place: int, target: Mapping[str, Any]) -> Iterator[Chart]:
    metric, band, everyone = target["metric"], _band(target), source.tables["candidates"]
    tried = everyone[(everyone["metric"] == metric) & everyone["value"].notna()]

    def miss(case: Mapping[Any, Any]) -> float:
        if band:
            return max(band[0] - case["value"], case["value"] - band[1])
        return -case["value"] if target["target"].startswith("max") else case["value"]

    rows, unit = [], source.unit(metric)
    for _, cases in tried[tried["rank"] <= MOST_CANDIDATES].groupby("rank"):
        worst = max(cases.to_dict("records"), key=miss)
        figure = f"{source.number(Estimate.of(worst), unit)}, {worst['status']}"
        rows.append(Row(worst["candidate"], Estimate.of(worst), figure, TONES.get(worst["status"], "")))
    if len(rows) > 1:
        guide = (
            "The best candidates, in order of preference. Each line is a range; hopeless ones got few games."
        )
        guide += " Each is shown at the number of players where it does worst." * (
            tried["players"].nunique() > 1
        )
        plot = Ranking(rows, unit, source.label(metric), band=band, wide=True)
        table = estimates_table(source, tried, ["rank", "candidate", "status", "games", "players"])
        yield Chart(
            _numbered("candidates", place), f"Candidates against {target['target']}", guide, plot, table
        )


def _moves(source: Source) -> Iterator[Chart]:
    moves = source.tables.get("moves")
    if moves is not None and len(moves):
        for place, (players, rows) in enumerate(moves.groupby("players")):
            at = f", with {players} players" * (moves["players"].nunique() > 1)
            for number, chart in enumerate(compare.effects(source, rows)):
                name = _numbered("moves", place) + f"-{chart.name}" * bool(number)
                yield replace(chart, name=name, title=chart.title + at)
