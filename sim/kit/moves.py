"""Moves that have names, such as `("buy", card)`, in a game with `moves` and `play`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sim.kit.bits import each_bit
from sim.kit.codes import code_of
from sim.kit.object_options import refuse_objects


@dataclass(frozen=True, eq=False)
class Moves:
    """What `legal` is in such a game: the moves as the game gave them."""

    items: list[Any]
    asked: str = ""

    @property
    def question(self) -> Any:
        """The word with which they all begin, or else an empty one."""
        found: Any = self.asked
        if not self.asked:
            for place, move in enumerate(self.items):
                word = move[0] if isinstance(move, tuple) and len(move) > 0 else move
                if not isinstance(word, str) or (place > 0 and word != found):
                    return ""
                found = word
        return found

    def add(self, move: Any) -> None:
        refuse_objects(move)
        self.items.append(move)

    append = add

    def add_if(self, allowed: Any, move: Any) -> None:
        if allowed:
            self.add(move)

    def add_bits(self, mask: int, first: int) -> None:
        self.items.extend(first + bit for bit in each_bit(mask))

    def extend(self, moves: Any) -> None:
        self.items.extend(moves)

    def remove(self, move: Any) -> None:
        self.items.remove(move)

    def clear(self) -> None:
        self.items.clear()

    def index(self, move: Any) -> int:
        return self.items.index(move)

    def count(self, move: Any) -> int:
        return self.items.count(move)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        yield from self.items

    def __getitem__(self, place: Any) -> Any:
        return self.items[place]

    def __contains__(self, move: Any) -> bool:
        return move in self.items


def with_code(options: Any, code: int) -> Any:
    """The option whose code this is."""
    for option in options:
        if code_of(option) == code:
            return option
    raise ValueError("that move was not offered")
