"""The tables that studies share: tidy rows for programs, and summaries for people."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from sim.engine.experiment import Experiment
from sim.results import wording
from sim.results.estimate import Estimates
from sim.results.facts import Facts, Term
from sim.results.metrics import Metric
from sim.results.records import table_of
from sim.text.values import spelt

MOST_LINES = 80  # Of a table in the terminal.


def leading(facts: Facts, changed: Mapping[str, object]) -> dict[str, object]:
    """The columns that say which run a row is about."""
    return {"game": facts.game, "players": facts.players, "games": facts.games, "seed": facts.seed, **changed}


def tidy(
    columns: Mapping[str, object], estimates: Estimates, chosen: Iterable[str]
) -> list[dict[str, object]]:
    """A row for each chosen metric that has an estimate."""
    return [{**columns, "metric": name, **estimates[name]._asdict()} for name in chosen if name in estimates]


def meanings(metrics: Iterable[Metric]) -> pd.DataFrame:
    rows = [(metric.name, metric.label, metric.unit) for metric in metrics]
    return pd.DataFrame(rows, columns=["metric", "label", "unit"])


def glossary(experiments: Sequence[Experiment]) -> pd.DataFrame:
    """What the game's own words mean, for a reader who has not seen its file."""
    game = experiments[0].game
    terms = [Term("event", name, meaning, "") for name, meaning in game.events.items()]
    terms += [
        Term(option.kind, name, option.meaning, spelt(option.default))
        for name, option in game.options.items()
    ]
    strategies = dict.fromkeys(player.strategy for one in experiments for player in one.lineup)
    return table_of(
        [*terms, *(Term("strategy", strategy.name, strategy.summary, "") for strategy in strategies)], Term
    )


def summary(metrics: Iterable[Metric], estimates: Estimates) -> pd.DataFrame:
    """A line of text for each metric."""
    rows = [
        (
            metric.label,
            wording.number(estimate, metric.unit),
            wording.span(estimate, metric.unit),
            metric.name,
        )
        for metric in metrics
        for estimate in [estimates[metric.name]]
    ]
    return pd.DataFrame(rows, columns=["what", "estimate", "95% interval", "metric"])


def shortened(lines: Sequence[Mapping[str, str]], column: str) -> pd.DataFrame:
    """Ranked lines of text, with the middle left out if they are many. `column` says how many."""
    if (hidden := len(lines) - MOST_LINES) > 1:
        gap = {column: f"({hidden:,} more: see --format csv)"}
        lines = [*lines[: MOST_LINES // 2], gap, *lines[-MOST_LINES // 2 :]]
    return pd.DataFrame(lines).fillna("")
