"""What a sweep found, as data. docs/commands.md says what each field of the JSON means."""

from dataclasses import dataclass, field

import pandas as pd

from sim.results.facts import Facts, ForbiddenPoint


@dataclass(kw_only=True)
class SweepFacts(Facts):
    varied: list[str] = field(default_factory=list)
    refused: list[ForbiddenPoint] = field(default_factory=list)
    headlines: list[str] = field(default_factory=list)

    def keys(self, rows: pd.DataFrame) -> list[str]:
        return self.varied


FACTS = SweepFacts
