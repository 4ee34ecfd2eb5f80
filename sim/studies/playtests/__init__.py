"""Are people like the bots? `simulate playtests`."""
