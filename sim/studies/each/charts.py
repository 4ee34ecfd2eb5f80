"""The numbers, ranked by their effect."""

from sim.results.plots import Ranking, RankingRow
from sim.results.records import table_of
from sim.results.section import MOST_ROWS, Chart, Numbers, Section, Tile, estimates_table, some_of
from sim.results.view import ResultView
from sim.results.wording import number, with_unit
from sim.studies.each.result import EachFacts, RankedNumber

VERDICTS = {
    "matters": ("warning", "Matter"),
    "unsure": ("unsure", "Unsure"),
    "negligible": ("fine", "Negligible"),
}


def section(view: ResultView[EachFacts]) -> Section:
    ranking, shown, tiles = view.facts.ranking, view.tables["summary"], []
    for verdict, (level, label) in VERDICTS.items():
        names = [ranked.name for ranked in ranking if ranked.verdict == verdict]
        tiles.append(
            Tile(label, f"{len(names)} of {len(ranking)}", some_of(names), "effects", level if names else "")
        )
    rows = [
        RankingRow(ranked.nudge, ranked.effect, _change(view, ranked), VERDICTS[ranked.verdict][0])
        for ranked in ranking[:MOST_ROWS]
    ]
    guide = "Each number's larger nudge. It matters if its whole line lies beyond the shaded band."
    guide += f" The other {len(ranking) - MOST_ROWS:,} are only in the table." * (len(ranking) > MOST_ROWS)
    axis = "Largest effect, as a multiple of the least that matters"
    plot = Ranking(rows, "number", axis, band=(0, 1, "Too small to matter"), logarithmic=True, wide=True)
    lines = shown.fillna("").astype(str).to_numpy().tolist()
    table = Numbers(
        [heading.capitalize() for heading in shown.columns], lines, table_of(ranking, RankedNumber)
    )
    return Section(
        "Which numbers matter",
        [Chart("effects", "The effect of nudging each number", guide, plot, table, also=["endings"])],
        tiles,
        estimates_table(view, view.rows, ["nudge"], change=True),
        each="for each nudge",
        badges={"warning": "matters"},
    )


def _change(view: ResultView[EachFacts], ranked: RankedNumber) -> str:
    if not ranked.change.excludes_zero:
        return "no clear change"
    metric = view.metric(ranked.metric)
    return f"{metric.label}\n{with_unit(number(ranked.change, metric.unit, change=True), metric.unit)}"
