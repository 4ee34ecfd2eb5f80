"""What a run found, as data. Other studies build on it, so it is declared in `shared/result.py`."""

from sim.studies.shared.result import RunFacts

FACTS = RunFacts
