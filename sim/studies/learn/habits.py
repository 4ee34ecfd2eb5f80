"""How a learned player plays: how often it makes each move, and the plainest sign that it is about to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sim.learning.notes import Notes
from sim.results.estimate import Estimate
from sim.results.tally import GROUPS
from sim.results.wording import figure
from sim.stats.deals import Mean
from sim.stats.recounts import PLACES

TELLING = 0.2  # A sign is given if it explains this share of the variance in whether the move is made.
FEWEST_OFFERS = 50


@dataclass(frozen=True)
class Habit:
    question: str
    answer: str
    per_game: Estimate  # For one seat.
    pick_rate: Estimate
    condition: str = ""  # Such as "pot is 21 or more". With this come the pick rates then and otherwise.
    rates: tuple[Estimate, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.question}.{self.answer}" if self.question else self.answer

    @property
    def sign(self) -> str:
        if not self.condition:
            return ""
        then, otherwise = map(figure, self.rates)
        return f"{then} of the time when {self.condition}, and {otherwise} otherwise"


def habits_of(notes: Notes) -> list[Habit]:
    """The first player's habits. The commonest questions, and their commonest answers, come first."""
    habits = [_habit(notes, label) for label in notes.offered]
    asked: dict[str, float] = {}
    for habit in habits:
        asked[habit.question] = asked.get(habit.question, 0) + habit.per_game.value
    return sorted(habits, key=lambda habit: (-asked[habit.question], habit.question, -habit.per_game.value))


def _habit(notes: Notes, label: int) -> Habit:
    (first, *rest), offered = notes.names[label], notes.offered[label]
    name = (first, ".".join(rest)) if rest else ("", first)
    chosen, games = np.isin(offered, notes.chosen[label]), notes.game[offered]
    habit = Habit(*name, per_game(notes, games[chosen]), rate(games, chosen))
    # A sign is chosen on some games and measured on the others, or the best of many would be flattered.
    choosing = games // GROUPS % 2 == 0 if notes.games >= 2 * GROUPS else games % 2 == 0
    if min(choosing.sum(), (~choosing).sum()) < FEWEST_OFFERS:
        return habit
    seen = notes.seen[offered]
    splits = _splits(seen[choosing], chosen[choosing])
    explained, column, least, is_above = max(splits, default=(0.0, 0, 0, False))
    holds = (seen[~choosing, column] >= least) == is_above if explained >= TELLING else np.zeros(0, bool)
    if holds.all() or not holds.any():
        return habit
    rates = tuple(rate(games[~choosing][side], chosen[~choosing][side]) for side in (holds, ~holds))
    condition = in_words(*notes.numbers[column], least, is_above, is_flag=seen[:, column].max() == 1)
    return Habit(*name, habit.per_game, habit.pick_rate, condition, rates)


def _by_group(games: np.ndarray) -> np.ndarray:
    return np.bincount(games % GROUPS, minlength=GROUPS)


def per_game(notes: Notes, games: np.ndarray) -> Estimate:
    """How often one seat does a thing in a game. `games` has the game of each time that it was done."""
    seats = _by_group(np.arange(notes.games)) * notes.seats
    return Mean.of(_by_group(games), seats, notes.games).estimate().clipped(0.0, np.inf)


def rate(games: np.ndarray, chosen: np.ndarray) -> Estimate:
    """A pick rate. The decisions of one game are correlated, so its interval counts games."""
    return Mean.of(_by_group(games[chosen]), _by_group(games), len(np.unique(games))).share()


def _splits(seen: np.ndarray, chosen: np.ndarray) -> Iterator[tuple[float, int, int, bool]]:
    """For each number, the best bound: how much it explains, and whether the move is likelier above it."""
    count, made = len(chosen), int(chosen.sum())
    for column in np.flatnonzero(seen.min(0) < seen.max(0)) if 0 < made < count else ():
        values = seen[:, column]
        below, made_below = (np.bincount(values, weights).cumsum()[:-1] for weights in (None, chosen))
        surplus = made * below - count * made_below
        explained = surplus * surplus / (np.maximum(below, 1) * (count - below) * made * (count - made))
        best = int(explained.argmax())
        yield float(explained[best]), int(column), best + 1, bool(surplus[best] > 0)


def in_words(sense: str, kind: str, least: int, is_above: bool, is_flag: bool = False) -> str:
    """A condition on a feature, which may count one `kind` of thing: `its hand has 2 or more of Gold`."""
    path, _, reading = sense.partition(": ")
    path = path.removeprefix("track.") if reading == "track" else path
    stem, _, last = path.rpartition(".")
    path, part = (stem, last) if last.isdigit() else (path, "")
    place = _whose(path)
    if reading == "is set":
        return f"{place} is {'set' if is_above else 'None'}"
    bound = f"{least:,} or more" if is_above else f"{least - 1:,} or less" if least > 1 else "0"
    amount = bound.replace("less", "fewer") if is_above or least > 1 else "no"
    items = "item" if amount == "no" else "items"
    if reading == "length":
        return f"{place} is empty" if amount == "no" else f"{place} has {amount} items"
    nth = f"{PLACES[int(part)]} part" if part and int(part) < len(PLACES) else "last part" * bool(part)
    if reading == "counts" and part:
        return f"{place} has {amount} {items} whose {nth} is {kind}"
    if reading == "counts":
        counted = f"{amount} {kind}s" if kind.isdigit() else f"{amount} {kind}"
        return f"there are {counted} in {place}" if place.endswith("s") else f"{place} has {counted}"
    if kind:  # A dict of numbers.
        return f"{place}[{kind}] is {bound}"
    place = f"the {nth} of {place}" if part else place
    return f"{place} is {int(is_above)}" if is_flag else f"{place} is {bound}"


def _whose(path: str) -> str:
    """`mats[own].hand` gives `its hand`."""
    if not (match := re.fullmatch(r"(.*?)\[(own|next seat|\d+ seats on)\]\.?(.*)", path)):
        return path
    field = match[3] if match[3][:1].isalpha() else match[1] + match[3]
    whose = {"own": "its", "next seat": "the next seat's"}.get(match[2])
    return f"{whose} {field}" if whose else f"the {field} of the player {match[2]}"
