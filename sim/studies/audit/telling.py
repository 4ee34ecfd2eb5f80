"""An audit in sentences and lines."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import pandas as pd

from sim import names
from sim.engine.game import Game
from sim.results.result import Finding
from sim.stats.intervals import Estimate
from sim.stats.wording import counted, figure, number
from sim.studies import effects
from sim.studies.audit.trial import Trial
from sim.studies.effects import WINNER_CHANGED, Thresholds
from sim.studies.findings import UNFINISHED, how_many, unfinished


def by_reading(trials: Sequence[Trial]) -> list[list[Trial]]:
    return [list(same) for _, same in groupby(trials, lambda trial: (trial.ruling.name, trial.reading))]


def weightiest(trials: Sequence[Trial]) -> list[Trial]:
    """For each reading, the trial at the number of players where it does most."""
    return [min(same, key=lambda trial: trial.rank) for same in by_reading(trials)]


def findings(trials: Sequence[Trial], game: Game) -> Iterator[Finding]:
    if not any(option.kind == "ruling" for option in game.options.values()):
        text = f"{game.name} declares no rulings, so there is nothing to audit. Declare one with kit.ruling."
        yield Finding(text, "fine", "effects")
    for same, trial in zip(by_reading(trials), weightiest(trials), strict=True):
        yield _verdict(trial, same)
    for ending in UNFINISHED:
        yield from _unfinished(trials, ending)


def _verdict(trial: Trial, same: Sequence[Trial]) -> Finding:
    effect, name = trial.effect, trial.ruling.name
    counts = [each.after.players for each in same if each.verdict == trial.verdict]
    where = "" if len(counts) == len(same) else f" with {names.listed(counts, 'or')} players"
    table = f"with {counted(trial.after.players, 'player')} " * (len(same) > 1)
    verdict = {"matters": "matters", "unsure": "may matter", "negligible": "is negligible"}[trial.verdict]
    text = f"{name} {verdict}{where}. {trial.ruling.meaning} "
    text += f"Read as {trial.reading}, not {trial.before.rules[name]}, "
    if all(each.effect.identical for each in same):
        text += "no game differed" + ", but they are too few to rule it out" * (trial.verdict == "unsure")
    elif trial.verdict == "matters":
        text += table + effect.movements(effects.beyond(trial.sized), trial.changes)
    elif trial.sized[trial.largest].excludes_zero:
        text += table + effect.movement(trial.largest, trial.changes[trial.largest])
        text += (
            ", which is too small to matter" if trial.verdict == "negligible" else "; more games would tell"
        )
    elif trial.verdict == "unsure":
        text += "no change shows, but it takes more games to rule one out"
    else:
        text += f"nothing moves enough to matter in {effects.aspects(trial.sized)}"
    command = trial.command or next((each.command for each in same if each.command), "")
    text += ". See where the readings part:" if command else "."
    return Finding(text, effects.LEVELS[trial.verdict], "effects", command)


def _unfinished(trials: Sequence[Trial], ending: str) -> Iterator[Finding]:
    """Every reading under which a game failed to finish, however rarely, and whatever its verdict."""
    if not trials:
        return
    happened = unfinished(ending, trials[0].after.max_turns)
    current = max(trials, key=lambda trial: trial.effect.old[ending].value)
    alike = []
    for same in by_reading(trials):
        trial = max(same, key=lambda each: (each.changes[ending].low > 0, each.effect.new[ending].value))
        before, after = trial.effect.before, trial.effect.after
        reading = f"{trial.ruling.name}={trial.reading}"
        if after.totals[ending] and (
            trial.changes[ending].low > 0 or not current.effect.before.totals[ending]
        ):
            count = before.totals[ending]
            was = how_many(count, before.games, trial.effect.old[ending]) if count else "0"
            text = (
                f"With {reading} and {counted(trial.after.players, 'player')}, "
                f"{how_many(after.totals[ending], after.games, trial.effect.new[ending])} {happened}, "
                f"against {was} as read now; see one with:"
            )
            command = trial.after.replay_command(after.tally.examples[ending][0])
            yield Finding(text, "broken" if trial.changes[ending].low > 0 else "warning", "effects", command)
        elif after.totals[ending]:
            alike.append(reading)
    sample = current.effect.before
    if count := sample.totals[ending]:
        text = f"As the rules are read now, with {counted(current.before.players, 'player')}, "
        text += f"{how_many(count, sample.games, current.effect.old[ending])} {happened}"
        if alike:
            text += f". So did some games, though not clearly more, with {names.listed(alike, 'and')}"
        command = current.before.replay_command(sample.tally.examples[ending][0])
        yield Finding(f"{text}. See one with:", "warning", "effects", command)


def summary(trials: Sequence[Trial]) -> pd.DataFrame:
    """The terminal's table, without any column that would be empty."""
    lines = pd.DataFrame(map(_line, trials))
    return lines.loc[:, (lines != "").any()]


def _percent(share: Estimate) -> str:
    if math.isnan(share.value):
        return ""
    return "<0.1%" if 0 < share.value < 0.001 else number(share, "share")


def _line(trial: Trial) -> dict[str, str]:
    effect, metric = trial.effect, trial.effect.metrics[trial.largest]
    change = figure(trial.changes[metric.name], metric.unit, change=True)
    stuck = sum(effect.after.totals[ending] for ending in UNFINISHED)
    return {
        "ruling": trial.ruling.name,
        "reading": trial.reading,
        "players": str(trial.after.players),
        "verdict": trial.verdict,
        "largest change": f"{metric.name} {change}" if trial.changes[metric.name].value else "none",
        "arises in": _percent(trial.arises),
        "winner changed": _percent(trial.changes[WINNER_CHANGED.name]),
        "unfinished": f"{stuck:,}" if stuck else "",
    }


def method(trials: Sequence[Trial], thresholds: Thresholds, comparisons: int) -> Iterator[str]:
    if trials:
        yield (
            f"A reading matters if it surely moves a share by over {thresholds.share * 100:g} in 100, "
            f"or the mean length by over {thresholds.length * 100:g}%. "
            f"The intervals hold for all {comparisons:,} comparisons at once."
        )
        yield "A winner changes whenever a reading shifts the later dice, so that alone decides no verdict."
