"""The smallest change that meets the targets: how it does, its rivals, and what else it moves."""

import math
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from more_itertools import map_reduce

from sim.results.plots import Ranking, RankingRow
from sim.results.records import records_of
from sim.results.section import Chart, Section, Tile, estimates_table, some_of
from sim.results.view import ResultView
from sim.results.wording import changes_from, counted, number
from sim.studies.balance.result import BalanceFacts, CandidateRecord, TargetRecord
from sim.studies.compare.charts import change_charts

TONES = {"best": "fine", "confirmed": "fine", "nearest miss": "warning", "dropped": "quiet"}
MOST_CANDIDATES = 10
MOST_TARGETS = 8  # This many targets get a chart. One pattern, such as `cards.*.worth`, can make hundreds.
MOST_RACES = 3  # This many targets also get a chart of the candidates.


def section(view: ResultView[BalanceFacts]) -> Section:
    by_target = map_reduce(view.facts.targets, lambda target: (target.target, target.metric))
    targets = sorted(by_target.values(), key=lambda cases: all(case.met for case in cases))
    charts = [_target(view, place, cases) for place, cases in enumerate(targets[:MOST_TARGETS])]
    for place, cases in enumerate(targets[:MOST_RACES]):
        charts += _candidates(view, place, cases[0])
    charts += _moves(view)
    intro = view.explained(view.facts.changes)
    if len(targets) > MOST_TARGETS:
        intro += f" The charts show {MOST_TARGETS} of the {len(targets):,} targets."
    described = {finding.topic for finding in view.findings if finding.topic != "targets"}
    figures = estimates_table(view, view.rows, ["players"])
    return Section(
        "Balancing",
        charts,
        list(_tiles(view, targets)),
        figures,
        intro,
        "to confirm the result",
        descriptions=described,
    )


def _tiles(view: ResultView[BalanceFacts], targets: list[list[TargetRecord]]) -> Iterator[Tile]:
    met, changes, search = view.facts.met, view.facts.changes, view.facts.search
    names = [cases[0].target for cases in targets if _band(cases[0])]
    if names:
        yield Tile(
            "Targets", "Met" if met else "Not met", some_of(names), "targets", "fine" if met else "warning"
        )
    label = "Best found" if not names else "The fix" if met else "Nearest miss"
    figure = counted(len(changes), "change") if changes else "No change"
    yield Tile(label, figure, changes_from(changes, view.facts.current or {}), "targets")
    yield Tile("Candidates tried", f"{search.tried:,}", f"in {counted(search.games, 'game')}", "candidates")


def _numbered(name: str, place: int) -> str:
    """The first chart of a kind has the bare name, which findings link to."""
    return f"{name}{place + 1}" if place else name


def _target(view: ResultView[BalanceFacts], place: int, cases: list[TargetRecord]) -> Chart:
    first = cases[0]
    unit, rows, lines = view.metric(first.metric).unit, [], []
    for case in cases:
        heading = counted(case.players, "player") if len(cases) > 1 else ""
        sides = {"As it is": case.before, "With the change": case.estimate}
        if not view.facts.changes:
            sides = {"As it is": case.estimate}
        for label, estimate in sides.items():
            judged = label == list(sides)[-1] and _band(case) is not None
            verdict, tone = "", "quiet" if label == "As it is" else ""
            if judged:
                verdict, tone = (", met", "fine") if case.met else (", not met", "warning")
            rows.append(RankingRow(label, estimate, number(estimate, unit) + verdict, tone, heading))
            lines.append(
                {"players": case.players, "rules": label, "metric": case.metric, **estimate._asdict()}
            )
            heading = ""
    guide = "Checked on fresh games, so that the search's luck does not count."
    if not view.facts.confirming.candidates:
        guide = "These are the search's own figures, which may be lucky."
    if _band(first):
        guide += " The target is met only if the whole line lies in the shaded band."
    plot = Ranking(rows, unit, view.metric(first.metric).label, band=_band(first))
    table = estimates_table(view, pd.DataFrame(lines), ["players", "rules"], lines=(_band(first) or ())[:2])
    return Chart(_numbered("targets", place), f"Target: {first.target}", guide, plot, table)


def _band(target: TargetRecord) -> tuple[float, float, str] | None:
    least, most = target.least, target.most
    if target.is_objective:
        return None
    return -math.inf if pd.isna(least) else least, math.inf if pd.isna(most) else most, "Target"


def _candidates(view: ResultView[BalanceFacts], place: int, target: TargetRecord) -> Iterator[Chart]:
    metric, band, everyone = target.metric, _band(target), view.tables["candidates"]
    tried = everyone[(everyone["metric"] == metric) & everyone["value"].notna()]

    def miss(case: CandidateRecord) -> float:
        if band:
            return max(band[0] - case.estimate.value, case.estimate.value - band[1])
        return -case.estimate.value if target.target == f"maximize {metric}" else case.estimate.value

    rows, unit = [], view.metric(metric).unit
    for _, cases in tried[tried["rank"] <= MOST_CANDIDATES].groupby("rank"):
        worst = max(records_of(cases, CandidateRecord), key=miss)
        figure = f"{number(worst.estimate, unit)}, {worst.status}"
        rows.append(RankingRow(worst.candidate, worst.estimate, figure, TONES.get(worst.status, "")))
    if len(rows) > 1:
        guide = (
            "The best candidates, in order of preference. Each line is a range; hopeless ones got few games."
        )
        if tried["players"].nunique() > 1:
            guide += " Each is shown at the number of players where it does worst."
        plot = Ranking(rows, unit, view.metric(metric).label, band=band, wide=True)
        table = estimates_table(
            view, tried, ["rank", "candidate", "status", "games", "players"], lines=(band or ())[:2]
        )
        yield Chart(_numbered("candidates", place), f"Candidates against {target.target}", guide, plot, table)


def _moves(view: ResultView[BalanceFacts]) -> Iterator[Chart]:
    moves = view.tables.get("moves")
    if moves is not None and len(moves):
        for place, (players, rows) in enumerate(moves.groupby("players")):
            at = f", with {players} players" if moves["players"].nunique() > 1 else ""
            for chart in change_charts(view, rows):
                name = _numbered("moves", place) + ("-counts" if chart.name == "counts" else "")
                yield replace(chart, name=name, title=chart.title + at)
