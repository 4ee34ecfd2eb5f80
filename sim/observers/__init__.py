"""What watches the loop and counts. Each statistic has a file; `endings.py` is the shortest to copy."""
