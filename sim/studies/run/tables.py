"""A run's tables: for its charts, and for the terminal."""

import math
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from sim.engine.experiment import Experiment
from sim.results import wording
from sim.results.estimate import Estimate, Estimates
from sim.results.metrics import UNFINISHED, Metric
from sim.results.records import table_of
from sim.stats.sample import Sample
from sim.studies.run.fairness import contests_of, player_labels
from sim.studies.shared import tables
from sim.studies.shared.result import JudgedShare, Matchup
from sim.studies.shared.text import RARE


def charts(experiment: Experiment, sample: Sample, estimates: Estimates) -> dict[str, pd.DataFrame]:
    tally = sample.tally
    timed = [
        (event, *pair) for event, turns in sorted(tally.event_turns.items()) for pair in sorted(turns.items())
    ]
    return {
        "fairness": fairness(experiment, sample),
        "metrics": pd.DataFrame(tables.tidy({}, estimates, estimates)),
        "lengths": pd.DataFrame(sorted(tally.lengths.items()), columns=["turns", "games"]),
        "event_turns": pd.DataFrame(timed, columns=["event", "turn", "count"]),
        "matchups": table_of(matchups(sample), Matchup),
    }


def matchups(sample: Sample) -> list[Matchup]:
    return [Matchup(*pair, estimate) for pair, estimate in sample.matchups().items()]


def fairness(experiment: Experiment, sample: Sample) -> pd.DataFrame:
    """The shares that the verdicts on seats, players and roles rest on, with the ranges that they used."""
    shares = (
        JudgedShare(
            contest.finding.topic,
            contest.among,
            math.nan if contest.fair is None else contest.fair,
            name == contest.named,
            name,
            share,
        )
        for contest in contests_of(experiment, sample)
        for name, share in contest.shares.items()
    )
    return table_of(shares, JudgedShare)


def summaries(experiment: Experiment, sample: Sample, estimates: Estimates) -> dict[str, pd.DataFrame]:
    events = [
        (event, _share(estimates[f"{event}.games"]), _rate(estimates[f"{event}.per_game"]), meaning)
        for event, meaning in experiment.game.events.items()
    ]
    shown = {
        "summary": tables.summary(_headlines(experiment, sample), estimates),
        "summary_events": pd.DataFrame(events, columns=["event", "games with one", "per game", "meaning"]),
    }
    if sample.unfinished >= RARE * sample.games:
        shown["summary_fairness"] = pd.DataFrame(
            {
                "leaving out the unfinished games": sample.metrics[name].label,
                "share": _share(share),
                "of": contest.among,
            }
            for contest in contests_of(experiment, sample)
            for name, share in contest.shares.items()
        )
    if pairs := sample.matchups():
        roles = experiment.game.roles
        rows = [[role, *(_share(pairs.get((role, other))) for other in roles)] for role in roles]
        shown["summary_matchups"] = pd.DataFrame(
            rows, columns=["wins of", *(f"against {role}" for role in roles)]
        )
    return shown


def _share(estimate: Estimate | None) -> str:
    return wording.figure(estimate, "share") if estimate else ""


def _rate(estimate: Estimate) -> str:
    if not estimate.value:
        return "never seen"
    # A rare event's interval would only repeat, at length, the one beside it.
    return (wording.number if estimate.value < wording.PER_MILLION else wording.figure)(estimate, "number")


def _headlines(experiment: Experiment, sample: Sample) -> Iterator[Metric]:
    """The metrics of the small table. The rest are in the JSON and the CSV, and --metric shows any."""
    game, players = experiment.game, player_labels(experiment)
    always = {"turns.mean", "turns.median", "turns.max", "choices.mean", *UNFINISHED}
    if sample.totals.get("leader.games.50"):
        always |= {"comeback", "margin"}
    if game.for_score or not sample.contested:
        always |= {f"score.seat{seat + 1}" for seat in range(experiment.players if sample.contested else 1)}
    always |= {f"{measure}.mean" for measure in game.measures}
    for name, metric in sample.metrics.items():
        if name in players:
            if sample.contested and len(players) > 1:
                yield replace(metric, label=f"{metric.label} ({players[name]})")
        elif metric.kind == "player score":
            if len(players) > 1 and (player := players.get(f"win.player{metric.of}")):
                if game.for_score or not sample.contested:
                    yield replace(metric, label=f"{metric.label} ({player})")
        elif metric.kind == "ending" and name not in always:
            if 0 < sample.totals[name] and (name != "end.win" or not sample.contested):
                yield metric
        elif metric.kind == "seat wins" or name == "seat_gap":
            if sample.contested:
                yield metric
        elif name in always or metric.kind == "role wins":
            yield metric
