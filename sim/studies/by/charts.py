"""Which set-ups stand out."""

from collections.abc import Iterator
from dataclasses import replace

from sim.results.plots import Ranking, RankingRow
from sim.results.records import row_estimates
from sim.results.section import MOST_ROWS, Chart, Numbers, Section, Tile, estimates_table, extremes, some_of
from sim.results.view import ResultView
from sim.results.wording import number
from sim.studies.by.result import ByFacts

TITLES = {
    "fairness": "Effect on who wins",
    "length": "Effect on the length",
    "endings": "Effect on how games end",
    "matched": "Effect on the games that match",
}
TONES = {"stands out": "warning", "unsure": "unsure", "fine": "fine"}


def section(view: ResultView[ByFacts]) -> Section:
    facts = view.facts
    odd = [setup.setup for setup in facts.setups if setup.verdict == "stands out"]
    topic = view.findings[0].topic if view.findings else ""
    tile = Tile(
        "Stand out", f"{len(odd):,} of {len(facts.setups):,}", some_of(odd), topic, "warning" if odd else ""
    )
    tiles = [tile]
    if unused := [setup.setup for setup in facts.setups if setup.verdict == "not tested"]:
        count = f"{len(unused):,} of {len(facts.setups):,}"
        tiles.append(Tile("Not tested", count, some_of(unused), "setups", "unsure"))
    figures = _with_range(estimates_table(view, view.rows, ["setup"]), "95% range of this figure alone")
    return Section(f"By {facts.by}", list(_charts(view)), tiles, figures)


def _with_range(table: Numbers, heading: str) -> Numbers:
    """A verdict's range is wider than that of the same figure alone, so each says which it is."""
    return replace(table, headings=[*table.headings[:-1], heading])


def _charts(view: ResultView[ByFacts]) -> Iterator[Chart]:
    if view.facts.of_each_seat:
        yield from _seat_chart(view)
        return
    effects = view.tables["effects"]
    for aspect, title in TITLES.items():
        own = effects[effects["aspect"] == aspect]
        own = own.iloc[(-own["value"].abs()).argsort(kind="stable")]
        own = own.iloc[(own["verdict"] != "stands out").argsort(kind="stable")]
        if not own["value"].any():
            continue
        unit, several = view.metric(own["metric"].iloc[0]).unit, own["metric"].nunique() > 1
        labels = [view.metric(name.removeprefix("effect.")).label for name in own["metric"]]
        rows = [
            RankingRow(
                f"{setup}: {label}" if several else setup,
                change,
                number(change, unit, change=True),
                TONES[verdict],
            )
            for setup, label, verdict, change in zip(
                own["setup"], labels, own["verdict"], row_estimates(own), strict=True
            )
        ][:MOST_ROWS]
        guide = "The games with each set-up, less those without it. A diamond marks one that stands out."
        guide += f" The other {len(own) - MOST_ROWS:,} are only in the table." if len(own) > MOST_ROWS else ""
        axis = f"{'Change' if several else f'{labels[0]}: change'} in {'points' if unit == 'share' else unit}"
        plot = Ranking(rows, "change" if unit == "share" else unit, axis, line=(0, "No effect"), wide=True)
        table = estimates_table(view, own, ["setup", "verdict"], change=True)
        yield Chart(
            aspect, title, guide, plot, _with_range(table, "Range that holds for all set-ups at once")
        )


def _seat_chart(view: ResultView[ByFacts]) -> Iterator[Chart]:
    levels = view.tables["levels"]
    if levels.empty:
        return
    metric = view.metric(levels["metric"].iloc[0])
    rows = [
        RankingRow(setup, level, number(level, metric.unit), TONES.get(verdict, ""))
        for setup, verdict, level in zip(
            levels["setup"], levels["verdict"], row_estimates(levels), strict=True
        )
    ]
    drawn, left_off = extremes(rows, "value")
    line = float(levels["usual"].iloc[0]), "Any seat"
    plot = Ranking(drawn, metric.unit, metric.label, line=line, wide=True)
    guide = (
        f"How a seat fares with each value of {view.facts.by}. A diamond marks one that stands out.{left_off}"
    )
    table = estimates_table(view, levels.drop(columns="usual"), ["setup", "verdict"])
    yield Chart("fairness", f"{metric.label}, by {view.facts.by}", guide, plot, table)
