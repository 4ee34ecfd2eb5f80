"""How a game unfolds: curves by turn, the sources of points, final values, the waiting and the deal."""

from collections.abc import Iterator

import pandas as pd
from more_itertools import take, unique_everseen

from sim.results.estimate import Estimate, Estimates
from sim.results.plots import Histogram, LinePlot, Ranking, RankingRow
from sim.results.records import row_estimates
from sim.results.section import Chart, Section, Tile, estimates_table, metrics_table
from sim.results.view import ResultView, estimates_in
from sim.results.wording import number
from sim.studies.shared.charts import WHISKERS
from sim.studies.unfold.result import UnfoldFacts

SIDES = {"winner": "Winners", "loser": "The rest"}
TILES = {
    "deal_share": ("Decided by the deal", "of who wins", "deal"),
    "decisions.per_turn": ("Decisions", "in a turn", "waiting"),
    "wait.turns": ("Longest wait", "turns, in an average game", "waiting"),
    "eliminated.sat_out": ("Sat out", "of the game, by an eliminated player", "waiting"),
}
WAITING = ("decisions.per_turn", "wait.turns", "wait.decisions")
MOST_HISTOGRAMS = 8


def section(view: ResultView[UnfoldFacts]) -> Section:
    estimates = estimates_in(view.tables["metrics"])
    tiles = [
        Tile(
            label,
            number(estimates[name], view.metric(name).unit),
            detail,
            topic,
            view.level(topic) if view.metric(name).unit == "share" else "",
        )
        for name, (label, detail, topic) in TILES.items()
        if name in estimates
    ]
    charts = [
        *_curves(view),
        *_sources(view, estimates),
        *_histograms(view),
        *_events(view, estimates),
        *_pace(view, estimates),
    ]
    return Section(
        "How a game unfolds",
        charts,
        tiles,
        estimates_table(view, view.tables["metrics"]),
        descriptions={finding.topic for finding in view.findings} - {"deal"},
    )


def _curves(view: ResultView[UnfoldFacts]) -> Iterator[Chart]:
    curves = view.tables["curves"].rename(columns={"at": "turn"})

    def points(metric: str) -> list[tuple[float, Estimate]]:
        own = curves[curves["metric"] == metric]
        return list(zip(own["turn"], row_estimates(own), strict=True))

    drawn = []  # A game's score is often one of its fields too.
    for track in view.facts.tracks:
        key = f"curve.{track.key}"
        lines = {name: line for side, name in SIDES.items() if (line := points(f"{key}.{side}"))}
        if (
            lines
            and (values := [[estimate.value for _, estimate in line] for line in lines.values()]) not in drawn
        ):
            drawn.append(values)
            guide = "The band is the 95% range of the mean. A game that is over keeps its final value."
            table = estimates_table(
                view, curves[curves["metric"].isin([f"{key}.{side}" for side in SIDES])], ["turn"]
            )
            plot = LinePlot(
                lines,
                "Turns played, by all the players together",
                "whole",
                track.meaning or f"Mean {track.name}",
                "number",
            )
            yield Chart(key, f"By turn: {track.name}", guide, plot, table)
    table = estimates_table(view, curves[curves["metric"] == "curve.playing"], ["turn"])
    plot = LinePlot(
        {"": points("curve.playing")},
        "Turns played, by all the players together",
        "whole",
        "Share of games",
        "share",
        limits=(0, 1.03),
    )
    yield Chart("playing", "Games still going", "Where this falls, the other curves level off.", plot, table)


def _sources(view: ResultView[UnfoldFacts], estimates: Estimates) -> Iterator[Chart]:
    keys = [
        key for key in dict.fromkeys(view.of_kind("final", estimates).values()) if key.startswith("points.")
    ]
    keys = sorted(
        (key for key in keys if estimates[f"{key}.mean"].value),
        key=lambda key: -estimates[f"{key}.mean"].value,
    )
    rows = []
    for key in keys:
        sides = [side for side in SIDES if f"{key}.{side}" in estimates]
        for side in sides:
            estimate, heading = estimates[f"{key}.{side}"], key.partition(".")[2] if side == sides[0] else ""
            rows.append(
                RankingRow(
                    SIDES[side],
                    estimate,
                    number(estimate, "number"),
                    "" if side == "winner" else "quiet",
                    heading,
                )
            )
    if rows:
        table = metrics_table(view, estimates, (f"{key}.{side}" for key in keys for side in ("mean", *SIDES)))
        plot = Ranking(rows, "number", "Points at the end", bars=True)
        yield Chart("points", "Where points come from", WHISKERS, plot, table)


def _histograms(view: ResultView[UnfoldFacts]) -> Iterator[Chart]:
    every = view.tables["histograms"]
    metrics = sorted(
        dict.fromkeys(every["metric"]), key=lambda name: (not name.endswith(".score"), ".points." in name)
    )
    varied = (bins for name in metrics if len(bins := every[every["metric"] == name]) > 1)
    distinct = unique_everseen(varied, key=lambda bins: (*bins["at"], *bins["value"]))
    for bins in take(MOST_HISTOGRAMS, distinct):
        yield _histogram(view, bins)


def _histogram(view: ResultView[UnfoldFacts], bins: pd.DataFrame) -> Chart:
    metric, widths = view.metric(bins["metric"].iloc[0]), bins["below"] - bins["at"]
    kind, _, name = metric.of.partition(".")
    name = f"points from {name}" if kind == "points" else name or kind
    drawn = bins[widths < 1.5 * widths.min()]
    guide = "" if len(drawn) == len(bins) else "The rarest values are only in the table."
    edges = [*drawn["at"], drawn["below"].iloc[-1]]
    plot = Histogram(
        edges, list(drawn["value"]), name, "Share of games" if kind == "measure" else "Share of players"
    )
    table = estimates_table(
        view, bins.drop(columns="metric").rename(columns={"at": "from"}), ["from", "below"], "share"
    )
    return Chart(metric.name, f"At the end: {name}", guide, plot, table)


def _events(view: ResultView[UnfoldFacts], estimates: Estimates) -> Iterator[Chart]:
    events = view.of_kind("seat event", estimates)
    seen = {event for metric, event in events.items() if estimates[metric].value}
    rows = [
        RankingRow(
            f"Seat {seat}",
            estimates[metric],
            number(estimates[metric], "number"),
            heading=event if seat == "1" else "",
        )
        for metric, event in events.items()
        for seat in [metric.rpartition(".seat")[2]]
        if event in seen
    ]
    if len(rows) > len(seen):
        plot = Ranking(rows, "number", "Times in a game, in that seat's turns", bars=True, wide=True)
        yield Chart("events", "Events by seat", WHISKERS, plot, metrics_table(view, estimates, events))


def _pace(view: ResultView[UnfoldFacts], estimates: Estimates) -> Iterator[Chart]:
    if rows := [
        RankingRow(view.metric(name).label, estimates[name], number(estimates[name], "number"))
        for name in WAITING
        if name in estimates
    ]:
        table = metrics_table(view, estimates, [*WAITING, "eliminated.games", "eliminated.sat_out"])
        guide = "A decision is a choice among two or more moves. A wait runs between two of one seat's."
        yield Chart(
            "waiting", "How long players wait", guide, Ranking(rows, "number", "On average", bars=True), table
        )
    if share := estimates.get("deal_share"):
        rest = Estimate(1 - share.value, 1 - share.high, 1 - share.low)
        rows = [
            RankingRow("The set-up", share, number(share)),
            RankingRow("Later chance and play", rest, number(rest), "quiet"),
        ]
        guide = "From playing each set-up again with fresh dice, and the same players in the same seats."
        plot = Ranking(rows, "share", "Share of the variation in who wins", bars=True)
        yield Chart(
            "deal", "What decides the winner", guide, plot, metrics_table(view, estimates, ["deal_share"])
        )
