"""Whether different strategies at one table are evenly matched."""

import math

from sim.engine.experiment import Experiment
from sim.results.finding import Evidence, Finding
from sim.results.wording import figure
from sim.stats.intervals import ALPHA
from sim.stats.sample import Sample
from sim.studies.run.fairness.contest import (
    Contest,
    cut_short,
    games_counted,
    rivalry,
    unjudged,
)
from sim.text import names


def player_labels(experiment: Experiment) -> dict[str, str]:
    """A label for each kind of player, by the metric of its wins."""
    lineup = experiment.lineup
    return {
        f"win.player{lineup.index(player) + 1}": f"each {player}" if lineup.count(player) > 1 else str(player)
        for player in lineup
    }


def player_contest(experiment: Experiment, sample: Sample) -> Contest:
    finished, labels = sample.finished, player_labels(experiment)
    shares = {name: finished.ratio(sample.metrics[name], ALPHA / len(labels)) for name in labels}
    swing = sample.totals["end.timeout"] / finished.games
    fair = finished.totals["end.win"] / finished.games / experiment.players
    rivals = {labels[name]: Evidence(name, share) for name, share in shares.items()}
    if finding := rivalry(rivals, swing, "players", "players", games_counted(sample)):
        return Contest(finding, shares, games_counted(sample), fair)
    return cut_short("players", "players", sample)


def score_contest(experiment: Experiment, sample: Sample) -> Contest:
    """Where points are the stake, a player may win fewer games and yet do better."""
    if sample.totals["end.timeout"]:
        return unjudged("players", "players", "some games timed out, so their scores are not final.")
    labels = {name.replace("win.", "score."): label for name, label in player_labels(experiment).items()}
    scores = {name: sample.ratio(sample.metrics[name], ALPHA / len(labels)) for name in labels}
    ranked = sorted(scores, key=lambda name: -scores[name].value)
    ahead, behind = max(score.low for score in scores.values()), min(score.high for score in scores.values())
    between = [(ahead + behind) / 2] if math.isfinite(ahead + behind) else []
    told = names.listed(
        (f"{labels[name]} averages {figure(scores[name], 'number', lines=between)}" for name in ranked), "and"
    )
    evidence = [Evidence(name, scores[name]) for name in ranked]
    if ahead > behind:
        finding = Finding(
            f"By their scores, the players are not evenly matched: {told}.", "warning", "players"
        )
        return Contest(finding.on("apart", *evidence))
    text = f"These games do not tell the players' scores apart: {told}."
    return Contest(Finding(text, "unsure", "players").on("overlapping", *evidence))
