"""What does this change do? It may be to options, to the game's file, or between two saved runs."""
