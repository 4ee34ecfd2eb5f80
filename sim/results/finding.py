"""What a study found: a verdict on some estimates, and the sentence that says so."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal, get_args

from sim.results.estimate import UNKNOWN, Estimate
from sim.text.commands import NO_COMMAND, Command

Level = Literal["broken", "warning", "unsure", "fine"]
LEVELS = get_args(Level)  # The worst is first.
GRAVE = ("broken", "warning")  # These levels call for action.

# What a finding rests on. The surest is first.
Basis = Literal[
    "proved",  # An exact computation.
    "confirmed",  # Strong players that were trained apart, and that no challenger surely beat by much.
    "bots",  # Only the players that were used.
]

# What a finding claims of its evidence. `tests/findings/reader.py` checks each of these.
Verdict = Literal[
    "outside",  # The first interval lies wholly outside the range between its lines.
    "within",  # It lies wholly inside that range.
    "undecided",  # It crosses a line.
    "apart",  # Two of the intervals do not overlap.
    "overlapping",  # All of the intervals overlap.
    "occurred",  # Something happened in some games.
    "not judged",  # These games cannot answer the question.
    "described",  # It gives figures or advice, and claims nothing more.
]


@dataclass(frozen=True)
class Evidence:
    """An estimate that a finding rests on. `lines` are the least and the most that would be unremarkable."""

    metric: str
    estimate: Estimate
    lines: tuple[float, ...] = ()  # One line is both the least and the most.
    is_quoted: bool = True  # Whether the finding's text speaks of this metric.

    @classmethod
    def under(cls, metric: str, estimate: Estimate, most: float) -> "Evidence":
        return cls(metric, estimate, (-math.inf, most))


@dataclass(frozen=True)
class ExampleGame:
    """One numbered game of an experiment, which is known by the flags that give it."""

    flags: tuple[str, ...]
    index: int
    changes: tuple[str, ...] = ()  # The flags, such as `--with`, of a second game to show beside it.

    @property
    def command(self) -> Command:
        return Command.simulate("replay", *self.flags, *self.changes, "--index", str(self.index))


@dataclass(frozen=True)
class Finding:
    """One sentence that the intervals support. `topic` names the chart that shows it.

    The first five fields are its JSON. The others hold what it says as data, and do not affect equality.
    A study builds one as `Finding(text, level, topic).on(verdict, evidence).showing(game)`.
    """

    text: str
    level: Level
    topic: str
    command: str = ""
    _: KW_ONLY
    basis: Basis = field(default="bots", compare=False, repr=False)
    verdict: Verdict = field(default="described", compare=False, repr=False)
    # A seat, role, card, move, ruling or event; or else the metric of its first evidence.
    subject: str = field(default="", compare=False, repr=False)
    evidence: tuple[Evidence, ...] = field(default=(), compare=False, repr=False)  # The decisive one first.
    example: ExampleGame | None = field(default=None, compare=False, repr=False)
    invocation: Command = field(default=NO_COMMAND, compare=False, repr=False)  # `command`, as words.
    lead_in: str = field(default="", compare=False, repr=False)  # The end of `text` that leads to `command`.

    def __post_init__(self) -> None:
        if isinstance(self.command, Command):
            vars(self).update(invocation=self.command, command=str(self.command))

    @property
    def estimate(self) -> Estimate:
        return self.evidence[0].estimate if self.evidence else UNKNOWN

    @property
    def statement(self) -> str:
        """Its text, for a place where its command is not shown."""
        return f"{self.text.removesuffix(self.lead_in)}." if self.lead_in else self.text

    def on(self, verdict: Verdict, *evidence: Evidence, subject: str = "") -> "Finding":
        """This finding with its verdict, and the estimates that the verdict rests on."""
        subject = subject or (evidence[0].metric if evidence else "")
        return replace(self, verdict=verdict, evidence=evidence, subject=subject)

    def tested(self, *evidence: Evidence, subject: str = "") -> "Finding":
        """As `on`, where the level says whether the first estimate lies between its lines."""
        verdict: Verdict = (
            "outside" if self.level in GRAVE else "within" if self.level == "fine" else "undecided"
        )
        return self.on(verdict, *evidence, subject=subject)

    def showing(self, what: ExampleGame | Command | None, lead_in: str = "") -> "Finding":
        """This finding with a game to replay or a command to run. `lead_in` replaces its last full stop."""
        if not what:
            return self
        example, command = (what, what.command) if isinstance(what, ExampleGame) else (None, what)
        text = self.text.removesuffix(".") + lead_in if lead_in else self.text
        return replace(
            self, text=text, command=str(command), example=example, invocation=command, lead_in=lead_in
        )

    def to_dict(self) -> dict[str, str]:
        return {"text": self.text, "level": self.level, "topic": self.topic, "command": self.command}


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: LEVELS.index(finding.level))


def worst_on(topic: str, findings: Iterable[Finding]) -> Finding | None:
    return next((finding for finding in worst_first(findings) if finding.topic == topic), None)
