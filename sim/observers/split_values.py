"""The values of the functions that a game marks with `kit.split`, as compiled code passes them on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim import kit
from sim.engine import labels
from sim.engine.experiment import Experiment
from sim.engine.labels import Name
from sim.kit import views
from sim.kit.codes import NONE, code_of
from sim.replaying.playthrough import Playthrough
from sim.replaying.set_ups import after_set_up, sample_set_up

SAMPLED_GAMES = 4  # So many set-ups show whether a split's values are numbers.
MOST_KNOWN = 100_000  # Names beyond so many are forgotten, so that memory does not grow with the games.
Tell = Callable[[Any], None]


@dataclass(frozen=True)
class MarkedSplit:
    name: str
    function: Any
    is_of_a_seat: bool
    is_numeric: bool = False  # Whether its value is one number, or None. Any other is known by its label.

    def reader(self) -> Callable[[Any, Any, int, Tell], None]:
        """A function for the translator too, which tells each of a seat's values to its last argument."""
        function, is_of_a_seat, is_numeric = self.function, self.is_of_a_seat, self.is_numeric

        def read(state: Any, rules: Any, seat: int, tell: Tell) -> None:
            value = function(state, rules, seat) if is_of_a_seat else function(state, rules)
            if not is_numeric and isinstance(value, list | kit.Pile):
                for item in value:
                    tell(item)
            else:
                tell(value)

        return read

    def values_in(self, game: Playthrough) -> Iterator[Any]:
        """What it gives for each seat, or for the game, as the set-up has left it."""
        for seat in [(seat,) for seat in range(game.state.players)] if self.is_of_a_seat else [()]:
            yield game.attempt(
                f"reading {self.name}", self.function, views.clone(game.state), game.rules, *seat
            )

    def labels_in(self, experiment: Experiment, index: int) -> dict[int, Name]:
        game, doing = after_set_up(experiment, index), f"reading {self.name}"
        items = [
            item
            for value in self.values_in(game)
            for item in (value if not self.is_numeric and isinstance(value, list | kit.Pile) else [value])
        ]
        if self.is_numeric:
            game.attempt(
                f"{doing}, which gives numbers in other games", lambda: list(map(code_of_number, items))
            )
        return {game.attempt(doing, code_of, item): labels.parts_of(item) for item in items}

    def names_of(self, experiment: Experiment, first_games: dict[int, int]) -> dict[int, Name]:
        """The names of these labels, each of which comes with a game that has it."""
        shared = labels.known_names("splits", experiment.game, experiment.card_names, self.name)
        known = {label: name for label in first_games if (name := shared.get(label))}
        for label, index in first_games.items():
            if label not in known:
                known |= self.labels_in(experiment, index)
        if len(shared) > MOST_KNOWN:
            shared.clear()
        shared.update(known)
        return known


_splits: dict[tuple[Any, ...], tuple[MarkedSplit, ...]] = {}


def marked_splits(experiment: Experiment) -> tuple[MarkedSplit, ...]:
    game = experiment.game
    if (key := (game, experiment.players)) not in _splits:
        table = replace(experiment, seed=0)
        samples = [sample_set_up(table, index) for index in range(SAMPLED_GAMES if game.splitters else 0)]
        splits = [
            MarkedSplit(name, split, name in game.seat_splits) for name, split in game.splitters.items()
        ]
        _splits[key] = tuple(
            replace(
                split, is_numeric=_are_numbers([value for one in samples for value in split.values_in(one)])
            )
            for split in splits
        )
    return _splits[key]


def _are_numbers(values: list[Any]) -> bool:
    """Cards, seats, choices and truth values are whole numbers too, but are not amounts."""
    given = [value for value in values if value is not None]
    return bool(given) and all(type(value) in (int, float) or isinstance(value, np.number) for value in given)


def code_of_number(number: Any) -> int:
    return NONE if number is None else code_of(float(number + 0))


def numbers_of(codes: np.ndarray) -> np.ndarray:
    """The inverse of `code_of_number`. A whole number is its own code, and a fraction's code is its bits."""
    is_whole = np.abs(codes) < 2**52
    return np.where(codes == NONE, np.nan, np.where(is_whole, codes, codes.view(np.float64)))
