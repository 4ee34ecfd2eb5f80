"""What every study returns. It is plain data, so one piece of code prints, saves or reports any of them."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

Level = Literal["broken", "warning", "unsure", "fine"]


@dataclass(frozen=True)
class Finding:
    """One sentence that the intervals support. `topic` names the chart that shows it."""

    text: str
    level: Level
    topic: str
    command: str = ""


@dataclass(eq=False)
class Result:
    verb: str
    about: dict[str, Any]  # The JSON output, less its metrics or rows and its timing.
    rows: pd.DataFrame  # The CSV output: leading columns, then metric, value, low and high.
    command: str  # Repeats this result exactly.
    version: str
    findings: list[Finding] = field(default_factory=list)  # Worst first.
    assumptions: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # What else the charts need.
    replays: list[dict[str, Any]] = field(default_factory=list)
    timing: dict[str, float] = field(default_factory=dict)
    ok: bool = True  # False if a target or a precision was not met.
    partial: bool = False  # True if it was interrupted.
