"""How a game unfolds, in sentences."""

from collections.abc import Iterator

import pandas as pd

from sim.engine.experiment import Experiment
from sim.observers.tracks import followed
from sim.results.estimate import UNKNOWN, Estimates
from sim.results.finding import Evidence, Finding, worst_first
from sim.results.judgement import NO_METRIC, Judgement
from sim.results.records import estimates_by_metric
from sim.results.wording import beside, figure
from sim.studies.shared.text import level_of
from sim.studies.unfold.figures import (
    DEAL,
    DECISIONS,
    ELIMINATIONS,
    SAT_OUT,
    SIDES,
    WAIT,
    WAIT_FOR_OTHERS,
    sources_of,
)
from sim.studies.unfold.shapes import PLAYING
from sim.text import names

MOST_DEALT, MOST_SAT_OUT = 0.5, 1 / 3  # Shares beyond which each is worth a warning.
MOST_NAMED = 3
AHEAD = 0.25  # Winners have pulled ahead once they have this share of their final lead.


def findings(experiment: Experiment, estimates: Estimates, curves: pd.DataFrame) -> Iterator[Finding]:
    yield from _deal(estimates)
    yield from _pulling_ahead(experiment, estimates, curves)
    yield from _halfway(experiment, estimates, curves)
    yield from _sources(experiment, estimates)
    yield from _waiting(estimates)


def _deal(estimates: Estimates) -> Iterator[Finding]:
    if (share := estimates.get(DEAL.name)) is None:
        return
    if not share.known:
        yield Finding("The result hardly varied, so the set-up has nothing to explain.", "fine", "deal")
        return
    level = level_of(share, MOST_DEALT)
    lead = {
        "warning": "The deal decides most of the game: the",
        "unsure": "Too few games to say whether the deal decides most of the game: the",
    }
    text = f"{lead.get(level, 'The')} set-up alone explains {figure(share, lines=[MOST_DEALT])} of who wins."
    yield Finding(text, level, "deal").tested(Evidence.under(DEAL.name, share, MOST_DEALT))


def _pulling_ahead(experiment: Experiment, estimates: Estimates, curves: pd.DataFrame) -> Iterator[Finding]:
    """The turn from which the winners' mean score is surely ahead for good, by a share of its final lead."""
    key = next((track.key for track in followed(experiment.game) if track.kind == "score"), "")
    winner, loser = (estimates.get(f"{key}.{side}", UNKNOWN) for side in SIDES)
    if not winner.low > loser.high:
        return
    won, lost = (curves[curves["metric"] == f"curve.{key}.{side}"].set_index("at") for side in SIDES)
    lead = winner.value - loser.value
    is_ahead = (won["low"] > lost["high"]) & (won["value"] - lost["value"] >= AHEAD * lead)
    for_good = is_ahead[::-1].cummin()[::-1]
    final = beside(lead, winner, "number")
    text = f"Winners pull ahead only as the game ends, when they lead by {final} on average."
    if for_good.any():
        turn = int(for_good.index[int(for_good.argmax())])
        text = (
            f"Winners pull ahead by turn {turn:,}: from then on, their mean score leads by at least "
            f"{AHEAD:.0%} of its final {final}."
        )
    yield Finding(text, "fine", f"curve.{key}")


def _halfway(experiment: Experiment, estimates: Estimates, curves: pd.DataFrame) -> Iterator[Finding]:
    going = curves[(curves["metric"] == PLAYING.name) & (curves["value"] >= 0.5)]["at"]
    if going.empty:
        return
    turn = going[going <= (going.max() + 1) / 2].max()
    then = estimates_by_metric(curves[curves["at"] == turn])
    told, seen = [], set()  # A game's score is often one of its fields too.
    for track in followed(experiment.game):
        sides = [side for side in SIDES if f"curve.{track.key}.{side}" in then]
        middle, end = (
            [moment[f"{start}{track.key}.{side}"] for side in sides]
            for moment, start in ((then, "curve."), (estimates, ""))
        )
        values = tuple(estimate.value for estimate in (*middle, *end))
        if len(set(values)) > 1 and values not in seen:
            seen.add(values)
            parts = (
                f"{figure(estimate, 'number')} for {side}s"
                for estimate, side in zip(middle, sides, strict=True)
            )
            text = f"After turn {turn:,}, about halfway, {track.name} averages {names.listed(parts, 'and')}."
            text += f" It ends at {names.listed((figure(estimate, 'number') for estimate in end), 'and')}."
            told.append(Finding(text, "fine", f"curve.{track.key}"))
    yield from told[:MOST_NAMED]


def _sources(experiment: Experiment, estimates: Estimates) -> Iterator[Finding]:
    side = (
        "winner"
        if any(estimate.known for name, estimate in estimates.items() if name.endswith(".winner"))
        else "mean"
    )
    sources = {source.name: estimates[f"{source.key}.{side}"] for source in sources_of(experiment)}
    if largest := sorted(
        (name for name in sources if sources[name].value), key=lambda name: -abs(sources[name].value)
    ):
        parts = names.listed(
            (f"{figure(sources[name], 'number')} from {name}" for name in largest[:MOST_NAMED]), "and"
        )
        who = "A winner" if side == "winner" else "A player"
        among = "Among its points, " + who.lower() if len(largest) > MOST_NAMED else who
        yield Finding(f"{among} gets {parts}.", "fine", "points")


def _waiting(estimates: Estimates) -> Iterator[Finding]:
    if estimates[DECISIONS.name].value == 0:
        yield Finding("Nobody ever has a choice to make.", "fine", "waiting")
    elif estimates[DECISIONS.name].known:
        text = f"A turn has {figure(estimates[DECISIONS.name], 'number')} decisions."
        if WAIT.name in estimates:
            text += (
                f" The longest wait of a game, between one seat's decisions, averages "
                f"{figure(estimates[WAIT.name], 'turns')} whole turns, "
                f"or {figure(estimates[WAIT_FOR_OTHERS.name], 'number')} "
                "decisions by others."
            )
        yield Finding(text, "fine", "waiting")
    if ELIMINATIONS.name in estimates and estimates[ELIMINATIONS.name].value:
        out = estimates[SAT_OUT.name]
        text = (
            f"Play goes on without an eliminated player in {figure(estimates[ELIMINATIONS.name])} of games, "
            f"and that player sits out {figure(out, lines=[MOST_SAT_OUT])} of the turns."
        )
        level = level_of(out, MOST_SAT_OUT)
        doubt = " Too few games to say whether that is over a third." if level == "unsure" else ""
        yield Finding(text + doubt, level, "waiting").tested(Evidence.under(SAT_OUT.name, out, MOST_SAT_OUT))


def judgements_of(experiment: Experiment, estimates: Estimates) -> Iterator[Judgement]:
    for metric, findings in ((DEAL, _deal(estimates)), (SAT_OUT, _waiting(estimates))):
        for finding in worst_first(findings)[:1]:
            yield Judgement(
                "course",
                finding,
                experiment.players,
                metric if metric.name in estimates else NO_METRIC,
                estimates.get(metric.name, UNKNOWN),
            )


def method(experiment: Experiment, estimates: Estimates) -> Iterator[str]:
    if (seats := experiment.players) > 1:
        yield f"A turn is one player's. If they take one each, a round of the table is {seats} turns."
    if followed(experiment.game):
        yield (
            "In a curve, a game that is over keeps its final values. A loser is any player who did not win. "
            "Winners against losers is only a description, and shows no cause."
        )
    if DEAL.name in estimates:
        yield "The set-up is all that is fixed before the first turn, the order of shuffled decks included."
    if experiment.game.has("score") and not experiment.game.scorers:
        yield (
            "To split the score into its sources, mark a function `def name(state, "
            "rules, seat):` for each with @kit.points."
        )
