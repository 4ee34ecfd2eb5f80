"""Looking at a game as its set-up leaves it, which takes playing through any questions that it asks."""

from dataclasses import replace

from sim.engine.experiment import Experiment
from sim.replaying.playthrough import Playthrough


def after_set_up(experiment: Experiment, index: int) -> Playthrough:
    """Game `index`, before its first turn."""
    game = Playthrough(experiment, index, stepwise=True)
    while game.is_setting_up and not game.ending:
        game.legal()
        game.make(game.choose())
    return game


def sample_set_up(experiment: Experiment, index: int) -> Playthrough:
    """The same with random players and as plain Python, so that nothing is compiled or trained."""
    return after_set_up(replace(experiment.at_random(0), jit=False), index)
