"""Giving the solver's moves and positions the names that the game has for them."""

from collections.abc import Iterator

from sim.engine.experiment import Experiment
from sim.engine.labels import text_of
from sim.replaying import state_text
from sim.replaying.lines import LineGame, line_command, table_of
from sim.replaying.lines import text_of as line_text
from sim.replaying.recording import show_move
from sim.replaying.stuck_games import in_one_line
from sim.results.estimate import Estimate
from sim.solving.solution import Bounded, LineOfPlay, Solution
from sim.studies.solve.result import OpeningRecord
from sim.text.commands import Command

TIE = 1e-9  # Moves whose values are this close are equally good.
PLAYED = 0.001  # CFR+ leaves a smaller share than this on moves that no equilibrium plays.


def estimate_of(figure: Bounded) -> Estimate:
    return Estimate(figure.value, figure.low, figure.high)


def game_after(experiment: Experiment, line: LineOfPlay) -> LineGame:
    return LineGame(table_of(experiment, line), line_text(line)).follow()


def command_for(experiment: Experiment, line: LineOfPlay) -> Command:
    return line_command(table_of(experiment, line), line_text(line))


def openings_of(experiment: Experiment, solution: Solution) -> Iterator[OpeningRecord]:
    """The moves of each position are in the game's own order."""
    for opening in solution.first_choices:
        game, position = game_after(experiment, opening.line), ""
        if len(solution.first_choices) > 1:
            position = in_one_line(state_text.plain_text(experiment.game, game.state, opening.seat))
        most = max(choice.worth.low for choice in opening.choices)
        for move, choice in zip(game.legal(), opening.choices, strict=True):
            is_best = choice.share >= PLAYED if solution.iterations else choice.worth.low >= most - TIE
            name = game.name_of(move) or show_move(game, move)
            worth, seat = estimate_of(choice.worth), opening.seat + 1
            yield OpeningRecord(name, worth, is_best, choice.share, seat, position, opening.chance)


def needed_labels(experiment: Experiment, solution: Solution) -> set[str]:
    """The moves that best play cannot do without, as `moves` names them."""
    needed = [(move.line, move.place) for move in solution.needed_moves]
    if solution.iterations:
        for opening in solution.first_choices:
            needed += [
                (opening.line, place) for place, move in enumerate(opening.choices) if move.share >= PLAYED
            ]
    labels = set()
    for line, place in needed:
        game = game_after(experiment, line)
        move = game.legal()[place]
        game.match.legal.clear()
        game.match.legal.add(move)
        labels.add(text_of(*game.learn_names().values()))
    return labels
