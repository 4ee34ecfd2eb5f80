"""Following a *line*: a game that the solver gives by its moves and rolls, and not by a seed.

As text, commas part its steps, of which the first is the set-up. A step is the place of its move among the
legal ones, or 0 if nobody chooses, and then the result of each draw, all counted from 0 and parted by dots.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

from sim.engine import loop
from sim.engine.compiling import limit_met
from sim.engine.experiment import Experiment
from sim.errors import BadInput, GameError
from sim.kit import narration
from sim.kit.primitives import copy
from sim.kit.state import DEADLOCKED, TIMED_OUT
from sim.loading.tracebacks import at_line
from sim.replaying.playthrough import ONLY_COMPILED, Playthrough
from sim.solving import deadlock, script
from sim.solving.exploring import MoveFailed
from sim.solving.solution import LineOfPlay
from sim.solving.solver import stand_ins
from sim.text.commands import Command, ReplayableError

PROOF_PLAYS = 4096  # For the proof that a line ends in a position which is stuck.
_TEXT = re.compile(r"[0-9]{1,10}([.,][0-9]{1,10})*")


def text_of(line: LineOfPlay) -> str:
    steps = (step for step in line.steps if step.place is not None)
    return ",".join(".".join(map(str, (step.place, *step.draws))) for step in steps)


def table_of(experiment: Experiment, line: LineOfPlay) -> Experiment:
    """The experiment in which to follow a line. It has the line's rules, and needs none of its strategies."""
    lineup = stand_ins(experiment, line.seating)
    named = len(lineup) if len(set(lineup)) > 1 else 1
    return replace(experiment, lineup=lineup, named=named, fixed_seats=named > 1, seed=0)


def line_command(experiment: Experiment, line: str) -> Command:
    """It names the players only if they have options of their own, and leaves out the seed."""
    words = replace(experiment, seed=-1).flags()[:-2]  # A --start then names its own seed.
    if not any(player.settings for player in experiment.lineup) and "-s" in words:
        del words[words.index("-s") : words.index("-s") + 2 * experiment.named]
    return Command.simulate("replay", *words, "--line", line)


class LineGame(Playthrough):
    """A game, in plain Python, whose moves and dice follow a line. It is over when the line is."""

    def __init__(
        self, experiment: Experiment, line: str, listener: Callable[[narration.Told, Any], None] | None = None
    ) -> None:
        if not _TEXT.fullmatch(line):
            raise BadInput(f"--line takes what `simulate solve` printed, such as 0,0.3.4,1, not {line!r}.")
        self.line, self._taken, self._misfit = line, 0, False
        self._steps = [list(map(int, step.split("."))) for step in line.split(",")]
        self._dice = script.new_dice()  # A paused turn keeps hold of these, so they serve every step.
        super().__init__(replace(experiment, jit=False), 0, stepwise=True, listener=listener)
        self.experiment = experiment

    @property
    def is_over(self) -> bool:
        return self._taken == len(self._steps) or bool(self.state.ending)

    def name_in_seat(self, seat: int) -> str:
        return "as the line says"

    def choose(self) -> int:
        place = self._steps[self._taken][0]
        if place >= len(self.match.legal):
            raise self._refusal()
        return int(self.match.legal[place])

    def follow(self) -> "LineGame":
        """Take every step that is left."""
        while not self.is_over:
            if self.is_between_turns:
                self.open_turn()
            else:
                self.legal()
                self.make(self.choose())
        if self._taken < len(self._steps):
            raise self._refusal()
        return self

    def finish(self) -> None:
        if self.follow().state.ending:
            self._step(loop.CONCLUDE)
            return
        with narration.listening(None):
            self.stuck_among = deadlock.positions_left(self.match, self.experiment, PROOF_PLAYS)
        self.state.ending = DEADLOCKED if self.stuck_among else 0

    def decide_with(self, draws: tuple[int, ...]) -> None:
        """Let the mover's own strategy choose, with dice that give these results."""
        self.legal()
        script.rewrite(self._dice, draws)
        self._step(loop.DECIDE)

    def failure(self, cause: str) -> Any:
        if self._misfit:
            return self._refusal()
        where = f"{self.experiment.game.name} failed in turn {self.state.turn + 1:,}."
        table = table_of(self.experiment, LineOfPlay(0, ()))
        return ReplayableError(f"{where} {cause}", line_command(table, self.line))

    def _refusal(self) -> BadInput:
        return BadInput(
            f"step {self._taken + 1:,} of --line does not fit {self.experiment.game.name}. "
            "Give the --players and --set that `simulate solve` printed with it."
        )

    def _apply(self, move: int) -> None:
        self._step(loop.APPLY, move)

    def _take(self, what: int, argument: int) -> int:
        match, state, dice = self.match, self.state, self._dice
        if what == loop.DECIDE:
            return loop.decide(match, state, self.rules, dice)
        if what not in (loop.BEGIN, loop.APPLY):
            return super()._take(what, argument)
        draws = self._steps[self._taken][1:]
        script.rewrite(dice, draws[: script.MOST_DRAWS])
        try:
            if what == loop.BEGIN:
                copy(match.blank, state, match.state_size)
                if match.role_cards and not match.has_opening:
                    loop.deal_roles(match, dice)
            state.in_turn = what == loop.APPLY
            if what == loop.BEGIN and match.has_opening:
                loop.open_position(match, dice)
            elif what == loop.BEGIN and not state._between_turns:
                match.hooks.setup.python(state, self.rules, dice)
            else:
                match.hooks.play.python(state, self.rules, argument, dice)
        finally:
            given = script.results_given(dice)
            self._misfit = any(result >= dice.results(draw) for draw, result in enumerate(given))
        self._misfit |= len(given) != len(draws) or dice.has_strayed()
        if self._misfit:
            raise self._refusal()
        if not state.ending and state.turn >= match.max_turns:
            state.ending = TIMED_OUT
        self._taken += 1
        return 0


def explain_failure(experiment: Experiment, failed: MoveFailed) -> NoReturn:
    """Follow the line on which the solver met a failure, so that plain Python can say what failed."""
    last, seated = failed.line.steps[-1], experiment.orders[failed.line.seating]
    table = table_of(experiment, failed.line)
    if last.place is None:
        players = (experiment.lineup[place] for place in seated)
        pairs = zip(players, table.lineup, strict=True)
        lineup = tuple(stand_in if player.strategy.solves else player for player, stand_in in pairs)
        table = replace(experiment, lineup=lineup, named=len(lineup), fixed_seats=True)
    game = LineGame(table, text_of(failed.line)).follow()
    if last.place is None:
        game.decide_with(last.draws)
    elif game.state.ending:
        game.finish()
    problem = limit_met(experiment, failed.limit)
    error: GameError = game.failure(
        at_line(problem.file, problem.line, problem.text) if problem else ONLY_COMPILED
    )
    raise error from failed
