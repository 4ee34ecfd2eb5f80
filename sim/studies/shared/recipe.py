"""How to repeat a study: its command, and the flags by which a folder knows it."""

from collections.abc import Sequence

from sim.engine.experiment import Experiment
from sim.studies.shared.planning import Planner
from sim.studies.shared.settings import Settings
from sim.studies.shared.vary import settled
from sim.text.commands import Command, Flags, typed


class Recipe:
    """A folder is extended only with the same `flags`. Those for `judging` change no game, so may differ."""

    def __init__(
        self,
        words: Sequence[str],
        planner: Planner,
        played: Sequence[Experiment],
        flags: Flags,
        judging: Flags,
    ) -> None:
        given, first = planner.settings, played[0]
        one_count = given.players is not None or len({experiment.players for experiment in played}) == 1
        # The shared flags are spelt one way, however they were typed.
        self.identity: Flags = {
            "--players": first.players if one_count else None,
            "-s": planner.strategies,
            "--set": settled(first, given.rules or {}),
            "--fixed-seats": given.fixed_seats,
            "--same-deals": given.same_deals,
            "--max-turns": None if first.max_turns == Settings.max_turns else first.max_turns,
            **flags,
        }
        if planner.start:  # A study that spells out -s in its own way might name another game in brief.
            self.identity = {
                **self.identity,
                "--start": given.start if planner.opening and "-s" in flags else planner.start,
            }
        self._words, self._given, self._flags = words, given, {**self.identity, **judging}
        if not given.strategies:
            self._flags["-s"] = flags.get("-s")

    def command(self, seed: int, games: int | None, precision: float | None) -> Command:
        """The command that repeats the study, with the same result on any threads or cluster."""
        flags = self._flags | {"--games": games, "--precision": precision}
        flags |= {"--metric": list(self._given.metrics), "--no-jit": not self._given.jit, "--seed": seed}
        return Command.simulate(*self._words, *typed(flags))
