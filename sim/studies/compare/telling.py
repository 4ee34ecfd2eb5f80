"""A comparison in sentences and tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from sim import names
from sim.engine.experiment import Experiment
from sim.results.result import Finding
from sim.stats import wording
from sim.stats.intervals import ALPHA, Estimate
from sim.studies import effects
from sim.studies.effects import WINNER_CHANGED, Effect, Thresholds
from sim.studies.findings import how_many, unfinished
from sim.studies.settings import Settings

SIDE_EFFECTS = {
    "choices.mean": "the choice of moves",
    "score.seat": "the scores",
    "lead_changes": "changes of leader",
    "comeback": "comebacks",
    "margin": "the winning margin",
}


def method(paired: bool) -> str:
    if paired:
        return "Both sides played the same seeds, so the intervals are of paired differences."
    return "The games cannot be matched one to one, so the intervals are unpaired, and wider."


def movements(effect: Effect, change: str, thresholds: Thresholds) -> Iterator[Finding]:
    others = [
        name
        for name in effect.metrics
        if (name.endswith((".per_game", ".mean")) or _side_effect(name)) and name not in effect.judged
    ]
    players = [name for name in effect.metrics if name.startswith("win.player") and effect.mixed]
    changes = effect.changes(ALPHA / len([*effect.judged, *others, *players]))
    shown = effect.changes()  # What has moved is decided strictly, but how far is told as the table tells it.
    sized = effect.in_thresholds(changes, thresholds)
    verdict = effects.verdict_of(sized)
    moved = [name for name in effects.largest_first(sized) if sized[name].excludes_zero]
    if effect.identical:
        text = f"With {change}, nothing moves: all {effect.before.games:,} games are the same."
    elif moved:
        text = f"With {change}, {effect.movements(moved, shown)}."
        if verdict != "matters":
            text += f" That {'may be' if verdict == 'unsure' else 'is'} too small to matter."
    elif verdict == "negligible":
        text = f"With {change}, nothing moves enough to matter in {effects.aspects(sized)}."
    else:
        text = f"With {change}, no change shows in {effects.aspects(sized)}, "
        text += "but it takes more games to rule one out."
    yield Finding(text, effects.LEVELS[verdict], "effects")
    if moved := [name for name in players if changes[name].excludes_zero]:
        yield Finding(f"Among the players, {effect.movements(moved, shown)}.", "fine", "effects")
    if moved := [name for name in others if changes[name].excludes_zero]:
        yield Finding(f"Other things that change: {_side_effects(moved)}.", "fine", "effects")


def _side_effects(moved: Sequence[str]) -> str:
    """Some metrics in a few plain words, however many they are. The table has each one's figures."""
    told = [words for name in moved if (words := _side_effect(name))]
    own = [name for name in moved if not _side_effect(name)]
    for ending, what, kind in ((".per_game", "the frequency", "events"), (".mean", "the mean", "measures")):
        if found := [f"“{name.removesuffix(ending)}”" for name in own if name.endswith(ending)]:
            told.append(f"{what} of {found[0] if len(found) == 1 else f'{len(found)} {kind}'}")
    return names.listed(dict.fromkeys(told), "and")


def _side_effect(name: str) -> str:
    return SIDE_EFFECTS.get(name.rstrip("0123456789"), "")


def stuck(effect: Effect, change: str, max_turns: int, after: Experiment | None = None) -> Iterator[Finding]:
    for ending in effect.unfinished():
        now = how_many(effect.after.totals[ending], effect.after.games, effect.new[ending])
        was = how_many(effect.before.totals[ending], effect.before.games, effect.old[ending])
        text = f"With {change}, {now} {unfinished(ending, max_turns)}, against {was} before"
        command = after.replay_command(effect.after.tally.examples[ending][0]) if after else ""
        yield Finding(text + ("; see one with:" if command else "."), "warning", "effects", command)


def parting(effect: Effect, command: str) -> Finding:
    assert effect.parted
    count, games = effect.parted.winner_changed, effect.before.games
    if not count:
        return Finding("No result differs, though some lengths do; see one with:", "fine", "effects", command)
    share = how_many(count, games, effect.changes()[WINNER_CHANGED.name])
    text = (
        f"On the same seeds, {share} end with another result, which shifted dice alone can do; see one with:"
    )
    return Finding(text, "fine", "effects", command)


def tabulate(
    effect: Effect, leading: Mapping[str, Any], chosen: Iterable[str], settings: Settings
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    changes = effect.changes()
    lines = [
        _line(effect, name, changes[name])
        for name in chosen
        if settings.metrics or _worth_showing(effect, name, changes[name])
    ]
    summary = pd.DataFrame(lines, columns=["what", "before", "after", "change", "95% interval", "metric"])
    return pd.DataFrame(effect.rows(leading, changes, chosen)), {"summary": summary}


def _worth_showing(effect: Effect, name: str, change: Estimate) -> bool:
    if name.startswith("end."):
        return any(0 < side[name].value < 1 for side in (effect.old, effect.new)) or change.value != 0
    if name.startswith("win.player"):
        return effect.mixed
    minor = name.endswith((".games", ".per_turn")) or name.startswith(
        ("leader_wins.", "score.player", "turns.")
    )
    return name in (*effect.judged, WINNER_CHANGED.name) or (change.excludes_zero and not minor)


def _line(effect: Effect, name: str, change: Estimate) -> tuple[str, ...]:
    if name == WINNER_CHANGED.name:
        return (
            WINNER_CHANGED.label,
            "",
            "",
            wording.number(change, "share"),
            wording.span(change, "share"),
            name,
        )
    metric = effect.metrics[name]
    old, new = (wording.number(side[name], metric.unit) for side in (effect.old, effect.new))
    size = wording.number(change, metric.unit, change=True)
    return metric.label, old, new, size, wording.span(change, metric.unit, change=True), name
