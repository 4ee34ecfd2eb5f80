"""Seating a learner with other players."""

from dataclasses import replace

from sim.engine.experiment import Experiment
from sim.engine.player import Player


def with_lineup(experiment: Experiment, *players: Player) -> Experiment:
    """The last player fills the table."""
    lineup = (*players, *[players[-1]] * (experiment.players - len(players)))
    return replace(experiment, lineup=lineup, named=len(players))


def set_apart(player: Player) -> Player:
    """Two learners that differ only in what they have learnt are equal, and so would never change seats."""
    return replace(player, values=(*player.values, ("side", 1)))
