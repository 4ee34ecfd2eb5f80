"""What a study found, in one sentence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from sim.text.commands import Command

Level = Literal["broken", "warning", "unsure", "fine"]
LEVELS = get_args(Level)  # The worst first.
GRAVE = ("broken", "warning")  # Those that call for action.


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


def statement(finding: Finding) -> str:
    """Its text without the last clause, where that only leads up to the command."""
    return re.sub(r"[;.] [^;.]*:$", ".", finding.text) if finding.command else finding.text
