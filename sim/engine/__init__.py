"""Planning an experiment, and the one loop that plays it."""
