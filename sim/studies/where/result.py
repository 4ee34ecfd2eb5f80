"""What `run --where` found, as data. docs/why.md says what each field of the JSON means."""

from dataclasses import dataclass

from sim.studies.shared.result import RunFacts


@dataclass(kw_only=True)
class WhereFacts(RunFacts):
    where: str = ""
    matched: int = 0  # Of the games that were played.


FACTS = WhereFacts
