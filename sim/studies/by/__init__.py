"""Are some set-ups broken? `run --by`."""
