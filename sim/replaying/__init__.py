"""Following one game from Python: stepping it, recording it, and putting its states into words."""
