"""The games that meet a condition."""

from sim.results.section import Section, Tile, estimates_table
from sim.results.view import ResultView, estimates_in
from sim.results.wording import counted, number
from sim.studies.shared.charts import ending_chart, event_chart, length_chart, player_chart, seat_chart
from sim.studies.where.result import WhereFacts


def section(view: ResultView[WhereFacts]) -> Section:
    facts, metrics = view.facts, view.tables["metrics"]
    estimates = estimates_in(metrics)
    tile = Tile(
        "Match",
        number(estimates["matched"]),
        f"{facts.matched:,} of {counted(facts.games, 'game')}",
        "matched",
    )
    kinds = (seat_chart, player_chart, length_chart, ending_chart, event_chart)
    charts = [chart for draw in kinds for chart in draw(view, estimates)] if facts.matched else []
    intro = "Every chart is of the games that match." if charts else ""
    return Section(
        f"Games where {facts.where}",
        charts,
        [tile],
        estimates_table(view, metrics),
        intro,
        badges={"fine": "result"},
    )
