"""Loading a game, planning an experiment, and playing its games in the one loop."""
