"""A comparison in sentences."""

from collections.abc import Iterator, Sequence

from sim import names
from sim.commands import Command
from sim.engine.experiment import Experiment
from sim.results.finding import Finding
from sim.results.metrics import Metric
from sim.results.studies import Thresholds
from sim.stats.intervals import ALPHA
from sim.studies.shared import effects
from sim.studies.shared.effects import WINNER_CHANGED, Effect
from sim.studies.shared.findings import how_many, unfinished

SIDE_KINDS = ("choices", "event per game", "measure", "seat score", "lead")
SIDE_EFFECTS = {
    "choices.mean": "the choice of moves",
    "seat score": "the scores",
    "lead_changes": "changes of leader",
    "comeback": "comebacks",
    "margin": "the winning margin",
}


def method(paired: bool) -> str:
    if paired:
        return "Both sides played the same seeds, so the intervals are of paired differences."
    return "The games cannot be matched one to one, so the intervals are unpaired, and wider."


def movements(effect: Effect, change: str, thresholds: Thresholds) -> Iterator[Finding]:
    others = [name for name, metric in effect.metrics.items() if metric.kind in SIDE_KINDS]
    players = [
        name for name, metric in effect.metrics.items() if metric.kind == "player wins" and effect.mixed
    ]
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
        text = f"With {change}, nothing moves enough to matter in {effect.aspects()}."
    else:
        text = f"With {change}, no change shows in {effect.aspects()}, "
        text += "but it takes more games to rule one out."
    yield Finding(text, effects.LEVELS[verdict], "effects")
    if moved := [name for name in players if changes[name].excludes_zero]:
        yield Finding(f"Among the players, {effect.movements(moved, shown)}.", "fine", "effects")
    if changed := [effect.metrics[name] for name in others if changes[name].excludes_zero]:
        yield Finding(f"Other things that change: {_side_effects(changed)}.", "fine", "effects")


def _side_effects(moved: Sequence[Metric]) -> str:
    """Some metrics in a few plain words, however many they are. The table has each one's figures."""
    told = [words for each in moved if (words := SIDE_EFFECTS.get(each.name) or SIDE_EFFECTS.get(each.kind))]
    for kind, what, noun in (
        ("event per game", "the frequency", "events"),
        ("measure", "the mean", "measures"),
    ):
        if found := [f"“{metric.of}”" for metric in moved if metric.kind == kind]:
            told.append(f"{what} of {found[0] if len(found) == 1 else f'{len(found)} {noun}'}")
    return names.listed(dict.fromkeys(told), "and")


def stuck(effect: Effect, change: str, max_turns: int, after: Experiment | None = None) -> Iterator[Finding]:
    for ending in effect.unfinished():
        now = how_many(effect.after.totals[ending], effect.after.games, effect.new[ending])
        was = how_many(effect.before.totals[ending], effect.before.games, effect.old[ending])
        happened = unfinished(ending, max_turns, effect.after.tally)
        text = f"With {change}, {now} {happened}, against {was} before"
        command = after.replay_command(effect.after.tally.examples[ending][0]) if after else ""
        yield Finding(text + ("; see one with:" if command else "."), "warning", "effects", command)


def parting(effect: Effect, command: Command) -> Finding:
    assert effect.parted
    count, games = effect.parted.winner_changed, effect.before.games
    if not count:
        return Finding("No result differs, though some lengths do; see one with:", "fine", "effects", command)
    share = how_many(count, games, effect.changes()[WINNER_CHANGED.name])
    text = (
        f"On the same seeds, {share} end with another result, which shifted dice alone can do; see one with:"
    )
    return Finding(text, "fine", "effects", command)
