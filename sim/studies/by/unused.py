"""The set-ups that the players made no use of, such as a card on sale that nobody bought.

Such a set-up changes nothing in their games, and that does not clear it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sim.engine.experiment import Experiment
from sim.engine.rule_functions import functions_of
from sim.observers.moves import CHOSEN, FORCED, OFFERED, MoveCounts
from sim.runner.job import Job
from sim.studies.by.setups import SHARE, Setup
from sim.studies.shared.planning import usual_games
from sim.system.threads import interruptibly

SAMPLE = 0.02  # The moves are counted in this share of a usual run's games.
SELDOM = 0.01  # A thing is unused if it is chosen less often than this in a game that has it.


def with_unused_marked(experiment: Experiment, setups: Sequence[Setup], games: int) -> list[Setup]:
    """Only a thing that some move names can be seen to go unused."""
    cleared = [setup for setup in setups if setup.verdict in ("fine", "unsure") and _is_a_word(setup.thing)]
    if not cleared or not (experiment.game.namers or functions_of(experiment).naming):
        return list(setups)
    sample = min(games, max(10, int(usual_games([experiment]) * SAMPLE)))
    moves = interruptibly(lambda: Job.summing(MoveCounts(experiment)).play(0, sample)).summed.named
    offered, chosen = Counter[str](), Counter[str]()
    for name, counts in moves.items():
        for part in name:
            offered[part] += int((counts[:, OFFERED] - counts[:, FORCED]).sum())
            chosen[part] += int(counts[:, CHOSEN].sum())
    unused = {
        setup.name
        for setup in cleared
        if offered[setup.thing] and chosen[setup.thing] < SELDOM * sample * setup.estimates[SHARE.name].value
    }
    return [replace(setup, is_unused=setup.name in unused) for setup in setups]


def _is_a_word(text: str) -> bool:
    return any(map(str.isalpha, text)) and text.lower() not in ("true", "false", "none")
