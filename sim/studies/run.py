"""Is it fair, how long is it, how often does it stall?"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from sim.engine.experiment import Experiment
from sim.results.result import ESTIMATE, Result
from sim.stats import wording
from sim.stats.intervals import Estimate
from sim.stats.metrics import Metric
from sim.stats.sample import Sample
from sim.studies import tables
from sim.studies.examples import Example
from sim.studies.findings import UNFINISHED, findings_of
from sim.studies.settings import DEFAULT_GAME
from sim.studies.study import GameSource, Study, estimates_of, sample_of, usual_games
from sim.tally import TIMED_GAMES, TIMED_TURNS

UNCOMMON = 0.5  # The share of games up to which an ending or an event gets examples.
SHOWN = {
    "win": "won",
    "draw": "drawn",
    "loss": "lost by all",
    "deadlock": "deadlocked",
    "timeout": "timed-out",
}


def run(game: GameSource = DEFAULT_GAME, **settings: Any) -> Result:
    """Play many games of `game`: a built-in name, a path or a module.

    The settings, here and in every study, are the command line's flags: `games`, `players`, `strategies`
    (a list), `rules` (a dict, for --set), `seed`, `fixed_seats`, `precision`, `max_turns`, `metrics`,
    `threads`, `scheduler`, `out`, `keep_games` and `jit`.
    """
    study = Study("run", game, settings)
    planned = study.plan()
    with study.open([planned]):
        experiment = study.seeded(planned)
        (played,) = study.play([study.job(experiment)], estimates_of)
        assert played
        sample = sample_of(experiment, played.tallies[0])
        found = sample.estimates()
        about = study.about(experiment, sample.games) | {"examples": _example_indices(sample)}
        about["kinds"] = [experiment.lineup.index(player) + 1 for player in experiment.lineup]
        about["timed"] = {"games": min(sample.games, TIMED_GAMES), "turns": TIMED_TURNS}
        charts = _charts(sample, found)
        if experiment.game.roles:
            about["matchups"] = charts["matchups"].to_dict("records")
        if study.settings.metrics:
            shown = {"summary": tables.summary((sample.metrics[name] for name in study.chosen), found)}
        else:
            shown = _summaries(experiment, sample, found)
        return study.finish(
            about,
            pd.DataFrame(tables.tidy(tables.leading(about, experiment.changed), found, study.chosen)),
            findings_of(experiment, sample),
            charts | shown,
            examples=list(_examples(experiment, sample, found)),
        )


def _example_indices(sample: Sample) -> dict[str, list[int]]:
    found = {}
    for name, metric in sample.metrics.items():
        indices = sample.tally.examples.get(metric.top.removeprefix("games."))
        counts_games = name.startswith("end.") or metric.top.startswith("games.")
        if (
            counts_games
            and indices
            and (name in UNFINISHED or sample.totals[metric.top] <= UNCOMMON * sample.games)
        ):
            found[name] = list(indices)
    return found | {"turns.max": [sample.tally.longest[1]]}


def _examples(experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]) -> Iterator[Example]:
    among = min(sample.games, 1 + usual_games([experiment]) // 500)
    yield Example(experiment, None, "A typical game", found["turns.median"].value, among)
    if sample.games > 1:
        yield Example(experiment, sample.tally.longest[1], "The longest game")
        indices = _example_indices(sample)
        for ending, word in SHOWN.items():
            if f"end.{ending}" in indices:
                title = "A game lost by all" if ending == "loss" else f"A {word} game"
                yield Example(experiment, indices[f"end.{ending}"][0], title)


def _charts(sample: Sample, found: Mapping[str, Estimate]) -> dict[str, pd.DataFrame]:
    tally = sample.tally
    timed = [
        (event, *pair) for event, turns in sorted(tally.event_turns.items()) for pair in sorted(turns.items())
    ]
    matchups = [(*pair, *estimate) for pair, estimate in sample.matchups().items()]
    return {
        "metrics": pd.DataFrame(tables.tidy({}, found, found)),
        "lengths": pd.DataFrame(sorted(tally.lengths.items()), columns=["turns", "games"]),
        "event_turns": pd.DataFrame(timed, columns=["event", "turn", "count"]),
        "matchups": pd.DataFrame(matchups, columns=["role", "opponent", *ESTIMATE]),
    }


def _summaries(
    experiment: Experiment, sample: Sample, found: Mapping[str, Estimate]
) -> dict[str, pd.DataFrame]:
    events = [
        (event, _share(found[f"{event}.games"]), _rate(found[f"{event}.per_game"]), meaning)
        for event, meaning in experiment.game.events.items()
    ]
    shown = {
        "summary": tables.summary(_headlines(experiment, sample), found),
        "summary_events": pd.DataFrame(events, columns=["event", "games with one", "per game", "meaning"]),
    }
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
    lineup, game = experiment.lineup, experiment.game
    players = {f"win.player{lineup.index(player) + 1}": player for player in lineup}
    always = {"turns.mean", "turns.median", "turns.max", "choices.mean", *UNFINISHED}
    if sample.totals.get("leader.games.50"):
        always |= {"comeback", "margin"}
    if game.for_score or not sample.contested:
        always |= {f"score.seat{seat + 1}" for seat in range(experiment.players if sample.contested else 1)}
    always |= {f"{measure}.mean" for measure in game.measures}
    for name, metric in sample.metrics.items():
        if name in players:
            if sample.contested and len(players) > 1:
                yield replace(
                    metric,
                    label=f"{metric.label} ({'each ' * (lineup.count(players[name]) > 1)}{players[name]})",
                )
        elif name.startswith("end.") and name not in always:
            if 0 < sample.totals[name] and (name != "end.win" or not sample.contested):
                yield metric
        elif name.startswith(("win.seat", "seat_gap")):
            if sample.contested:
                yield metric
        elif name in always or name.startswith("win.role."):
            yield metric
