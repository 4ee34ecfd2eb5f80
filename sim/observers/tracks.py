"""The numbers that a game has for each seat: its score, what it tracks, and the sources of its points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from sim import kit
from sim.engine.rule_functions import RuleFunction, RuleFunctions
from sim.kit import layout, shapes
from sim.kit.state import MOST_SEATS
from sim.loading import visibility
from sim.loading.game import MOST_MEASURES, Game, summary_of

MOST_TRACKS = 1 + 2 * MOST_MEASURES
MOST_FIELDS = 8  # In a game that marks no track, at most this many fields are followed.
VALUES = shapes.series(kit.Array, shapes.FLOAT, MOST_TRACKS * MOST_SEATS, False), False


@dataclass(frozen=True)
class Track:
    kind: Literal["score", "track", "points"]
    name: str
    meaning: str
    read: Callable[[Any, Any, int], float]

    @property
    def key(self) -> str:
        """The prefix of the names of this track's metrics."""
        return self.kind if self.kind == "score" else f"{self.kind}.{self.name}"


@lru_cache(maxsize=64)
def tracks_of(game: Game) -> tuple[Track, ...]:
    """All of a game's tracks. The sources of points come last, since they are read only at the end."""
    score = [Track("score", "score", "", game.part("score"))] if game.has("score") else []
    marked = [Track("track", name, summary_of(tracker), tracker) for name, tracker in game.trackers.items()]
    points = [Track("points", name, summary_of(scorer), scorer) for name, scorer in game.scorers.items()]
    return (*score, *(marked or list(_fields(game))[:MOST_FIELDS]), *points)


def followed(game: Game) -> tuple[Track, ...]:
    """The tracks that are read from turn to turn."""
    return tuple(track for track in tracks_of(game) if track.kind != "points")


def _fields(game: Game) -> Iterator[Track]:
    """Tracks for a game that marks none: each seat's numbers, and the sizes of its piles."""
    for name, part in visibility.whole(game.state_shape).members().items():
        if (
            part.is_a(kit.PerSeat)
            and name not in layout.fields_of(kit.State)
            and not name.startswith("roles_")
        ):
            own = part.item(0)
            for member, member_shape in (own.members() if own.is_a(kit.Record) else {"": own}).items():
                if (is_pile := member_shape.is_a(kit.Pile)) or member_shape.shape in (
                    shapes.INT,
                    shapes.FLOAT,
                ):
                    meaning = "How many it holds" if is_pile else ""
                    yield Track(
                        "track", f"{name}.{member}".rstrip("."), meaning, _reading(name, member, is_pile)
                    )


def _reading(name: str, member: str, is_pile: bool) -> Callable[[Any, Any, int], float]:
    def read(state: Any, rules: Any, seat: int) -> Any:
        value = getattr(getattr(state, name)[seat], member) if member else getattr(state, name)[seat]
        return len(value) if is_pile else value

    return read


def _nothing(state: Any, rules: Any, out: Any) -> None:
    pass


def _then(earlier: Any, read: Any, place: int) -> Any:
    def tracks(state: Any, rules: Any, out: Any) -> None:
        earlier(state, rules, out)
        for seat in range(state.players):
            out[place * state.players + seat] = read(state, rules, seat)

    return tracks


@lru_cache(maxsize=64)
def tracks_function(rule_functions: RuleFunctions, count: int) -> RuleFunction:
    """A function that reads the first `count` tracks: each seat's value of one, and then of the next."""
    tracks = _nothing
    for place, track in enumerate(tracks_of(rule_functions.game)[:count]):
        tracks = _then(tracks, track.read, place)
    return rule_functions.reader(f"tracks {count}", tracks, VALUES)
