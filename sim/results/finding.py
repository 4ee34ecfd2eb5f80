"""What a study found, in one sentence."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from sim.commands import Command

Level = Literal["broken", "warning", "unsure", "fine"]
LEVELS = get_args(Level)  # The worst first.


@dataclass(frozen=True)
class Finding:
    """One sentence that the intervals support. `topic` names the chart that shows it."""

    text: str
    level: Level
    topic: str
    command: str = ""

    def __init__(self, text: str, level: Level, topic: str, command: Command | str = "") -> None:
        vars(self).update(text=text, level=level, topic=topic, command=str(command))


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: LEVELS.index(finding.level))
