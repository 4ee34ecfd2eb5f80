"""A job that plays the same games with the first player free, and then under each of some bans."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sim.engine.experiment import Experiment
from sim.errors import GameError
from sim.observers.block import Stop
from sim.observers.stakes import Stakes
from sim.runner.job import Keep, digest, name_job
from sim.runner.summing import Sums, SumsJob
from sim.text.commands import NO_COMMAND, Command, ReplayableError

Ban = tuple[str, ...]  # Patterns.
NOTHING: Ban = ("",)  # It fits no move, but sets the player apart, so that it takes every seat in turn.

# The lowest block in which each job is known to fail, and why. Finding the cause again would be slow.
_failures: dict[str, tuple[int, "Failure"]] = {}


def banning(experiment: Experiment, ban: Ban) -> Experiment:
    """The experiment, with its first player under this ban as well as any that it has."""
    first, *others = experiment.lineup
    lineup = (first.banned([*first.ban, *ban]), *others)
    return replace(experiment, lineup=lineup, named=min(max(experiment.named, 2), len(lineup)))


@dataclass(frozen=True)
class Failure:
    """Why a strategy cannot play under a ban, and the command that shows it."""

    problem: str
    command: Command = NO_COMMAND


@dataclass(frozen=True, eq=False)
class Banned:
    free: Sums
    each: tuple[Sums | Failure, ...]  # Or the error of a strategy that cannot play under that ban.

    @property
    def games(self) -> int:
        return self.free.games

    def __add__(self, other: "Banned") -> "Banned":
        def both(ours: Sums | Failure, theirs: Sums | Failure) -> Sums | Failure:
            return (
                ours
                if isinstance(ours, Failure)
                else theirs
                if isinstance(theirs, Failure)
                else ours + theirs
            )

        return Banned(self.free + other.free, tuple(map(both, self.each, other.each)))

    def to_json(self) -> dict[str, Any]:
        parts = [self.free, *self.each]
        return {
            "parts": [part.problem if isinstance(part, Failure) else part.to_json() for part in parts],
            "commands": {
                str(place): part.command.words
                for place, part in enumerate(parts)
                if isinstance(part, Failure)
            },
        }


class BanJob:
    def __init__(self, experiment: Experiment, bans: Sequence[Ban]) -> None:
        self.bans = tuple(bans)
        # Every one has NOTHING too, so that all have the same seatings whatever bans the others have.
        self.experiments = tuple(banning(experiment, (*NOTHING, *ban)) for ban in [(), *bans])
        self._parts = [SumsJob(Stakes(each)) for each in self.experiments]
        self.stride = self._parts[0].stride
        self.among_equals = (
            len({each.banned(filter(None, each.ban)) for each in experiment.lineup}) == 1 and self.stride > 1
        )  # Who take turns in the seats.

    @property
    def key(self) -> str:
        return digest(part.key for part in self._parts)

    def prepare(self, compiling: Callable[[], None]) -> None:
        for part in self._parts:
            part.prepare(compiling)

    def play(self, lo: int, hi: int, stop: Stop | None = None, keep: Keep | None = None) -> Banned:
        def play(place: int) -> Sums:
            own = keep and (lambda _, first, rows: keep(place, first, rows))
            return self._parts[place].play(lo, hi, stop, own)

        def attempt(place: int) -> Sums | Failure:
            name = name_job(self._parts[place])
            if name not in _failures or lo < _failures[name][0]:
                try:
                    return play(place)
                except GameError as error:
                    _failures[name] = (
                        lo,
                        Failure(error.problem, error.command)
                        if isinstance(error, ReplayableError)
                        else Failure(str(error)),
                    )
            return _failures[name][1]

        return Banned(play(0), tuple(map(attempt, range(1, len(self._parts)))))

    def from_json(self, data: Mapping[str, Any]) -> Banned:
        free, *each = data["parts"]
        read = self._parts[0].from_json
        return Banned(
            read(free),
            tuple(
                Failure(part, Command(tuple(data.get("commands", {}).get(str(place), ()))))
                if isinstance(part, str)
                else read(part)
                for place, part in enumerate(each, 1)
            ),
        )
