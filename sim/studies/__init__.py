"""A folder for each study, with its `study.py`, `findings.py` and `tables.py`."""
