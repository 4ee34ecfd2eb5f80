"""What watches the loop and counts. Each statistic has a file; `cards.py` is the one to copy."""
