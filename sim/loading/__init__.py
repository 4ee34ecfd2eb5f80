"""Finding and running a game's or a strategy's files, and telling whether they have changed."""
