"""A solution: who wins, how games end, and what each opening is worth."""

from collections.abc import Iterator, Sequence

import pandas as pd

from sim.results.estimate import ESTIMATE, Estimates
from sim.results.metrics import Kind
from sim.results.plots import Ranking, RankingRow
from sim.results.section import MOST_LINES, MOST_ROWS, Chart, Numbers, Section, Tile
from sim.results.view import ResultView, estimates_in
from sim.studies.solve import digits
from sim.studies.solve.result import SolveFacts

TITLES = {"best play": "Best play", "given players": "These players, solved", "best reply": "The best reply"}
STUCK = {"never": ("Never", "whatever is played"), "sometimes": ("Yes", "no end can then be reached")}
CHARTS: dict[str, tuple[Kind, str, str]] = {
    "seats": ("seat wins", "Wins by seat", "Share of games won"),
    "players": ("player wins", "Wins by player", "Share of games won"),
    "scores": ("seat score", "Scores by seat", "Mean score"),
    "endings": ("ending", "How games end", "Share of games"),
}


def section(view: ResultView[SolveFacts]) -> Section:
    facts, figures = view.facts, estimates_in(view.tables["metrics"])
    return Section(
        TITLES[facts.question],
        [*_openings(view), *_figures(view, figures)],
        list(_tiles(view, figures)),
        _numbers(view, figures, list(figures)),
        descriptions=("length", "scores", "wins", "players", "openings"),
        is_computed=True,
    )


def _tiles(view: ResultView[SolveFacts], figures: Estimates) -> Iterator[Tile]:
    facts = view.facts
    if facts.stake == "score":
        metric, topic = ("score.player1", "players") if facts.against else ("score.seat1", "scores")
    elif facts.cooperative or facts.players == 1:
        metric, topic = "end.win", "endings"
    else:
        metric, topic = ("win.player1", "players") if facts.against else ("win.seat1", "seats")
    label = f"The best reply {'scores' if facts.stake == 'score' else 'wins'}" if facts.against else ""
    figure, doubt = digits.figure(figures[metric], facts.unit), digits.error(figures[metric], facts.unit)
    level = view.level(topic) if topic == "seats" else ""
    yield Tile(label or view.metric(metric).label, figure, doubt or facts.question, topic, level)
    yield Tile("Mean length", f"{figures['turns.mean'].value:,.1f}", "turns", "length")
    if facts.stuck in STUCK:
        yield Tile("Can it get stuck?", *STUCK[facts.stuck], "endings", view.level("endings"))
    yield Tile("Exact" if facts.exact else "Approximate", f"{facts.positions:,}", "positions", "")


def _figures(view: ResultView[SolveFacts], figures: Estimates) -> Iterator[Chart]:
    facts = view.facts
    are_rivals = facts.players != 1 and not facts.cooperative
    wanted = {"seats": are_rivals, "players": are_rivals and len(set(facts.strategies)) > 1}
    for topic, (kind, title, axis) in CHARTS.items():
        if topic == "players" and facts.stake == "score":
            kind, title, axis = "player score", "Scores by player", "Mean score"
        metrics = view.of_kind(kind, figures)
        if metrics and wanted.get(topic, True):
            unit, rows = view.metric(next(iter(metrics))).unit, []
            for name, of in metrics.items():
                who = f": {facts.strategies[int(of) - 1]}" if topic == "players" else ""
                label = view.metric(name).label + who
                rows.append(RankingRow(label, figures[name], digits.with_error(figures[name], unit)))
            guide = "These are computed over every way that a game can go, and are not from a sample."
            plot, table = Ranking(rows, unit, axis, bars=True), _numbers(view, figures, list(metrics))
            yield Chart(topic, title, guide, plot, table, also=["wins"] if topic == "endings" else [])


def _openings(view: ResultView[SolveFacts]) -> Iterator[Chart]:
    facts, rows, lines, last = view.facts, [], [], ""
    if not facts.openings:
        return
    for opening in facts.openings:
        where = f"Seat {opening.seat}, with {opening.position}" if opening.position else ""
        figure, played = digits.with_error(opening.estimate, facts.unit), f"{opening.share:.1%}"
        heading, last = where if where != last else "", where
        words = f"{figure}, best" if opening.best else figure
        rows.append(
            RankingRow(opening.move, opening.estimate, words, "fine" if opening.best else "quiet", heading)
        )
        lines.append([opening.move, figure, played, where])
    axis = "The mover's mean score" if facts.stake == "score" else "The mover's share of the win"
    guide = "What each first move gives its mover, if best play follows."
    if len(rows) > MOST_ROWS:
        guide += f" Only the first {MOST_ROWS} of {len(rows):,} are drawn."
    table = Numbers(["Opening", "Value", "Played", "Where"], lines[:MOST_LINES], view.tables["openings"])
    plot = Ranking(rows[:MOST_ROWS], facts.unit, axis, wide=bool(last))
    yield Chart("openings", "The openings", guide, plot, table)


def _numbers(view: ResultView[SolveFacts], figures: Estimates, metrics: Sequence[str]) -> Numbers:
    lines = [
        [metric.label, digits.figure(figure, metric.unit), digits.error(figure, metric.unit)]
        for metric, figure in ((view.metric(name), figures[name]) for name in metrics)
    ]
    exact = pd.DataFrame([(name, *figures[name]) for name in metrics], columns=["metric", *ESTIMATE])
    return Numbers(["What", "Figure", "Error"], lines, exact)
