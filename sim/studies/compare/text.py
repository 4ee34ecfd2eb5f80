"""A comparison in sentences."""

from collections.abc import Iterator, Sequence

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate, Estimates
from sim.results.facts import Thresholds
from sim.results.finding import Evidence, ExampleGame, Finding
from sim.results.metrics import TRACK_KINDS, Metric
from sim.results.wording import PLAIN_RANGES
from sim.stats.intervals import ALPHA
from sim.studies.shared import effects
from sim.studies.shared.effects import WINNER_CHANGED, Effect
from sim.studies.shared.examples import example_game
from sim.studies.shared.text import SEE_ONE, how_many, occurrence, unfinished
from sim.text import names

SIDE_KINDS = ("choices", "event per game", "measure", "seat score", "lead", *TRACK_KINDS)
MOST_TRACKS_TOLD = 3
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


def ranges_method(effect: Effect) -> str:
    return (
        f"The ranges in the verdicts, the table and the charts hold for all {len(_asked(effect)):,} "
        f"comparisons at once. {PLAIN_RANGES}"
    )


def _asked(effect: Effect) -> list[str]:
    """The metrics about which something is said if they move."""
    kinds = (*SIDE_KINDS, "player wins") if effect.mixed else SIDE_KINDS
    return [*effect.judged, *(name for name, metric in effect.metrics.items() if metric.kind in kinds)]


def judged_changes(effect: Effect) -> dict[str, Estimate]:
    """Every change, with the range that the verdicts use."""
    return effect.changes(ALPHA / len(_asked(effect)))


def topic_of(metric: Metric) -> str:
    """The chart that shows a metric. Shares have one, and all else another."""
    return "effects" if metric.unit == "share" else "counts"


def movements(effect: Effect, change: str, thresholds: Thresholds) -> Iterator[Finding]:
    changes = judged_changes(effect)
    yield _verdict(effect, f"With {change}", changes, thresholds)
    others = [
        effect.metrics[name]
        for name in _asked(effect)
        if name not in effect.judged and changes[name].excludes_zero
    ]
    if players := [metric.name for metric in others if metric.kind == "player wins" and effect.weighs_wins]:
        name = players[0]
        text = f"Among the players, {effect.movement(name, changes[name], thresholds)}."
        yield Finding(text, "fine", "effects").on("outside", Evidence(name, changes[name], (0.0,)))
    yield from _tracks(
        effect, [metric for metric in others if metric.kind in TRACK_KINDS], changes, thresholds
    )
    if others := [metric for metric in others if metric.kind not in ("player wins", *TRACK_KINDS)]:
        topic = "counts" if "counts" in map(topic_of, others) else "effects"
        yield Finding(f"Other things that change: {_side_effects(others)}.", "fine", topic).on(
            "outside",
            *(
                Evidence(metric.name, changes[metric.name], (0.0,))
                for metric in others
                if topic_of(metric) == topic
            ),
        )


def _tracks(
    effect: Effect, moved: Sequence[Metric], changes: Estimates, thresholds: Thresholds
) -> Iterator[Finding]:
    """The tracks and sources of points that surely moved most for their size. A winner's speaks for each."""

    def relative(name: str) -> float:
        return abs(changes[name].value) / (max(abs(effect.old[name].value), abs(effect.new[name].value)) or 1)

    spoken: dict[tuple[str, str], str] = {}
    for metric in sorted(moved, key=lambda metric: metric.bottom != "seats.winner"):
        spoken.setdefault((metric.kind, metric.of), metric.name)
    if told := sorted(spoken.values(), key=relative, reverse=True)[:MOST_TRACKS_TOLD]:
        text = f"At the end of a game, {effect.movements(told, changes, thresholds)}."
        yield Finding(text, "fine", "counts").on(
            "outside", *(Evidence(name, changes[name], (0.0,)) for name in told)
        )


def _verdict(effect: Effect, lead: str, changes: Estimates, thresholds: Thresholds) -> Finding:
    sized = effect.in_thresholds(changes, thresholds)
    verdict, sure_changes = effects.verdict_of(sized), effects.sure_changes(sized)
    moved = effect.one_of_each_kind(
        [*sure_changes, *(name for name in effects.largest_first(sized) if sized[name].excludes_zero)]
    )
    if effect.identical:
        text = f"{lead}, nothing moves: all {effect.before.games:,} games are the same."
        text += " They are too few to rule a change out." if verdict == "unsure" else ""
    elif moved:
        text = f"{lead}, {effect.movements(moved, changes, thresholds)}."
        if verdict == "unsure" and sure_changes:
            text += " That may be too small to matter."
        elif verdict == "unsure":
            open_ = effect.aspects(effects.undecided(sized))
            text += f" That is slight, but it takes more games to rule out a larger change in {open_}."
        elif verdict == "negligible":
            text += " That is too small to matter."
    elif verdict == "negligible":
        text = f"{lead}, nothing moves enough to matter in {effect.aspects()}."
    else:
        text = f"{lead}, no change shows in {effect.aspects()}, but it takes more games to rule one out."
    topic = topic_of(effect.metrics[moved[0]]) if moved else "effects"
    decisive = [*sure_changes, *effects.undecided(sized), *effects.largest_first(sized)][:1]
    evidence = effect.evidence(dict.fromkeys([*decisive, *moved]), changes, thresholds)
    return Finding(text + effect.unweighed(), effects.LEVELS[verdict], topic).tested(*evidence)


def _side_effects(moved: Sequence[Metric]) -> str:
    """Some metrics in a few plain words, however many they are. The table has each one's figures."""
    told = [
        words for metric in moved if (words := SIDE_EFFECTS.get(metric.name) or SIDE_EFFECTS.get(metric.kind))
    ]
    for kind, what, noun in (
        ("event per game", "the frequency", "events"),
        ("measure", "the mean", "measures"),
    ):
        if named := [f"“{metric.of}”" for metric in moved if metric.kind == kind]:
            told.append(f"{what} of {named[0] if len(named) == 1 else f'{len(named)} {noun}'}")
    return names.listed(dict.fromkeys(told), "and")


def stuck(effect: Effect, change: str, max_turns: int, after: Experiment | None = None) -> Iterator[Finding]:
    for ending in effect.unfinished():
        now = how_many(effect.after.totals[ending], effect.after.games, effect.new[ending])
        was = how_many(effect.before.totals[ending], effect.before.games, effect.old[ending])
        happened = unfinished(ending, max_turns, effect.after.tally)
        text = f"With {change}, {now} {happened}, against {was} before"
        example = example_game(after, effect.after.tally.examples[ending][0]) if after else None
        yield occurrence(f"{text}.", ending, effect.new[ending], example)


def parting(effect: Effect, example: ExampleGame) -> Finding:
    assert effect.difference
    share, text = effect.changes()[WINNER_CHANGED.name], "No result differs, though some lengths do."
    if count := effect.difference.winner_changed:
        games = how_many(count, effect.before.games, share)
        text = f"On the same seeds, {games} end with another result, which shifted dice alone can do."
    return (
        Finding(text, "fine", "parting")
        .on("described", Evidence(WINNER_CHANGED.name, share))
        .showing(example, SEE_ONE)
    )
