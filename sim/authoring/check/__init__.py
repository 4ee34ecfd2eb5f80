"""Is this file a sound game? `checking.py` is the way in."""
