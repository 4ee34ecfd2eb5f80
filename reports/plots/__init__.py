"""Drawing each kind of plot that `sim/results/plots.py` declares."""
