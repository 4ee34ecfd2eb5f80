"""Choosing the moves of a long game to show. A frame's `number` is its place in the whole game, from 0."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

AROUND_PARTING = 4  # Where two games diverge, this many times as many frames are kept as at either end.


def worth_keeping(
    numbers: Sequence[int], most: int, parting: int | None = None, turn_ends: Collection[int] = ()
) -> set[int]:
    """The frames nearest to the start, to the end, and above all to where two games diverge.

    Of a game that is shown alone, the last frame of each turn comes first, if there is room for them all.
    """
    outline = {*turn_ends, numbers[0]} if parting is None and len(turn_ends) < most else set()

    def distance(number: int) -> float:
        if number in outline:
            return -1
        from_an_end = min(number - numbers[0], numbers[-1] - number)
        return from_an_end if parting is None else min(from_an_end, abs(number - parting) / AROUND_PARTING)

    return set(sorted(numbers, key=distance)[:most])


def numbered(frames: Sequence[Mapping[str, Any]], skipped: int) -> list[Mapping[str, Any]]:
    """The frames with their numbers. Release 0.1.0 saved none, and left out only a game's middle."""
    if not frames or "number" in frames[0]:
        return list(frames)
    middle = len(frames) - len(frames) // 2
    return [
        {**frame, "number": place + skipped * (place >= middle), "skipped": skipped * (place == middle)}
        for place, frame in enumerate(frames)
    ]
