"""Where one game goes two ways, under two readings of the rules."""

from itertools import zip_longest
from typing import Any

from sim.engine.experiment import Experiment
from sim.replaying.recording import Frame, Viewing


def parting_of(before: Experiment, after: Experiment, index: int) -> int | None:
    """The number of the first frame in which a reader would see them differ, or None if they never do.

    A line of the table that differs from the set-up on, such as one that states a rule, is passed over.
    """
    games = [Viewing(experiment, index) for experiment in (before, after)]
    always: set[int] = set()
    for ours, theirs in zip(*(viewing.frames() for viewing in games), strict=False):
        lines = _differing_lines(ours, theirs)
        if ours["number"] == 0 and before.game.has("show_state"):
            always = lines
        ends = [(viewing.game.ending, viewing.game.winners) for viewing in games]
        if _story(ours) != _story(theirs) or ends[0] != ends[1] or lines - always:
            return min(ours["number"], theirs["number"])
        if len(always) > ours["text"].count("\n") // 2:
            return 0
    return 0 if always else None


def _story(frame: Frame) -> Any:
    return frame["number"], frame["caption"], frame["told"], [step["told"] for step in frame["steps"]]


def _differing_lines(ours: Frame, theirs: Frame) -> set[int]:
    pairs = zip_longest(ours["text"].splitlines(), theirs["text"].splitlines())
    return {place for place, (one, other) in enumerate(pairs) if one != other}
