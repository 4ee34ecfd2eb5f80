"""The tables for the terminal: the figures, and the value of each opening."""

from collections.abc import Iterable, Iterator

import pandas as pd

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimates
from sim.results.metrics import Metric
from sim.studies.shared.tables import shortened
from sim.studies.solve import digits
from sim.studies.solve.result import SolveFacts


def worth_showing(experiment: Experiment, metrics: Iterable[Metric], figures: Estimates) -> Iterator[Metric]:
    """It leaves out what only repeats another line, and the endings that never come."""
    are_rivals = experiment.players > 1 and not experiment.game.cooperative
    for metric in metrics:
        is_repeat = metric.kind in ("player wins", "player score") and experiment.seatings == 1
        is_repeat |= metric.kind in ("seat wins", "player wins") and not are_rivals
        is_repeat |= metric.name == "end.win" and are_rivals
        if not is_repeat and (metric.kind != "ending" or figures[metric.name].value):
            yield metric


def summary(metrics: Iterable[Metric], figures: Estimates) -> pd.DataFrame:
    lines = [
        (metric.label, digits.figure(figure, metric.unit), digits.error(figure, metric.unit), metric.name)
        for metric in metrics
        for figure in [figures[metric.name]]
    ]
    table = pd.DataFrame(lines, columns=["what", "figure", "error", "metric"])
    return table if table["error"].any() else table.drop(columns="error")


def openings(facts: SolveFacts) -> pd.DataFrame:
    lines, seen = [], set()
    worth = "its score" if facts.stake == "score" else "its share of the win"
    for opening in facts.openings:
        line = {"opening": opening.move, worth: digits.with_error(opening.estimate, facts.unit)}
        line["played"] = f"{opening.share:.1%}".replace(".0%", "%")
        if opening.position:
            where = f"seat {opening.seat}, with {opening.position}"
            line["where"] = "" if where in seen else where
            seen.add(where)
        lines.append(line)
    return shortened(lines, "opening")
