"""The tools for writing a game: `new`, `check`, `describe`, `play` and `replay`."""
