"""The games that meet a condition."""

from sim.results.studies import WhereFacts
from sim.results.wording import counted, number

from ..parts import Section, Tile, estimates_table
from ..view import View, estimates_in
from . import outcomes
from .run import length_chart


def section(view: View[WhereFacts]) -> Section:
    facts, metrics = view.facts, view.tables["metrics"]
    found = estimates_in(metrics)
    tile = Tile(
        "Match", number(found["matched"]), f"{facts.matched:,} of {counted(facts.games, 'game')}", "matched"
    )
    kinds = (outcomes.seats, outcomes.players, length_chart, outcomes.endings, outcomes.events)
    charts = [chart for draw in kinds for chart in draw(view, found)] if facts.matched else []
    intro = "Every chart is of the games that match." if charts else ""
    return Section(
        f"Games where {facts.where}",
        charts,
        [tile],
        estimates_table(view, metrics),
        intro,
        badges={"fine": "result"},
    )
