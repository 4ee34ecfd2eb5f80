"""What the studies have in common. `study.py` is the way in."""
