"""What is worth changing, worst first, and whether each thing depends on the players' skill."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from more_itertools import map_reduce

from sim.results.finding import Basis
from sim.results.metrics import Metric
from sim.results.wording import counted, figure, points, some
from sim.reviewing.evidence import Weighed
from sim.reviewing.judgements import KINDS, OF_TABLES, PartJudgement
from sim.reviewing.review_plan import WEAK
from sim.studies.run.fairness import FINAL_ROLES, ORDER
from sim.text import names

Skill = Literal["both", "depends", "unsettled", "untested"]

MOST_NAMED = 6
PROOF = 1.5  # Of faults of one kind, a proved one is told unless another is over this many times as bad.
# The titles of concerns about fairness that is measured from another place, by their judgements' details.
OTHER_TITLES = {ORDER: "Who starts decides too much", FINAL_ROLES: "The roles are not equal at the end"}


@dataclass(frozen=True)
class Concern:
    """Faults of one kind, or about one ruling. Its text is that of the worst."""

    faults: Sequence[Weighed]
    elsewhere: Sequence[int] = ()  # Other numbers of players at which bots showed it, unconfirmed.
    is_the_only_table: bool = False  # Whether the review has just one number of players.

    @property
    def worst(self) -> PartJudgement:
        return self.faults[0].judgement

    @property
    def basis(self) -> Basis:
        return self.faults[0].basis

    @property
    def other(self) -> PartJudgement | None:
        """How players of the other skill answered the worst one's question."""
        return self.faults[0].answers.get("first" if self.worst.part.is_weak else "weak")

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(fault.judgement.name for fault in self.faults))

    @property
    def title(self) -> str:
        if self.worst.kind in OF_TABLES and self.worst.detail in OTHER_TITLES:
            return OTHER_TITLES[self.worst.detail]
        return KINDS[self.worst.kind].title.format(some(self.names, 3))

    @property
    def evidence(self) -> str:
        worst, text = self.worst, self.worst.finding.statement
        if worst.kind in OF_TABLES and not self.is_the_only_table:
            text = f"{counted(worst.players, 'player')}: {text}"
        counts = {fault.judgement.players for fault in self.faults}
        if others := sorted(counts - {worst.players}):
            text += f" It is so with {names.listed(others, 'and')} players too."
        if others := sorted({*self.elsewhere} - counts):
            text += f" Bots showed it with {names.listed(others, 'and')} players too."
        if rest := self.names[1:]:
            text += f" The like holds for {some(rest, MOST_NAMED)}."
        return text

    @property
    def grounds(self) -> str:
        """What it rests on, or why it is in doubt."""
        fault, who = self.faults[0], self.worst.part.who
        voices = ("second", "first")
        other = next(
            (one for voice, one in fault.answers.items() if voice in voices and one is not self.worst), None
        )
        if fault.basis == "proved":
            return "It rests on no bot."
        if self.worst.part.voice == "proof" and not fault.doubt:
            return "It shows in games of best play, and rests on no bot."
        if fault.basis == "confirmed" and not other:
            return "Nobody has a choice to make, so it holds for any players."
        rival = other.part.who if other else ""
        return {
            "": f"It is confirmed by {who} and {rival}, which came to their play apart.",
            "disputed": f"The question is open: {who} shows this, and {rival} does not.",
            "other plan": f"It is true of {who}, and not of {rival}, which follows another plan.",
            "unsettled": f"It shows with {who}, and the games of {rival} are too few to confirm it.",
            "one player": f"It is true of {who}, and no other strong player tried it.",
            "not strong": f"It is true of {who}, which has not been shown to be strong.",
            "slight": f"{who} and {rival} show it, but it is small enough to be a quirk of their training.",
            "equal skill": f"It shows with {who}, but not with random players, so it may come of skill.",
            "pure skill": f"It is true of {who}, and may not be of best play.",
            "random": "Only random players showed it.",
        }[fault.doubt]

    @property
    def skill(self) -> Skill:
        one, other = self.worst, self.other
        if other is None:
            return "untested"
        if one.kind == "endings" and not one.size.value:  # Only poor play gets it stuck.
            return "depends"
        if other.is_grave:
            return "depends" if one.is_reversed_in(other) else "both"
        is_apart = one.size.low > other.size.high or one.size.high < other.size.low
        return "depends" if is_apart else "unsettled"

    @property
    def about_skill(self) -> str:
        one, other = self.worst, self.other
        if other is None:
            is_moot = self.basis != "bots" and (one.part.voice == "proof" or not one.is_worth_asking_the_weak)
            has_no_choices = self.basis == "confirmed" and one.part.lineup == (WEAK,)
            return "" if is_moot or has_no_choices else f"It was tested only with {one.part.who}."
        these, those = one.part.who, other.part.who
        if self.skill == "both":
            return f"It holds for both {these} and {those}.{self._figures()}"
        if self.skill == "unsettled":
            return f"It shows with {these}. These games do not settle whether it does with {those}."
        if one.kind == "endings" and not one.size.value:
            return f"It depends on skill.{self._figures()}"
        if other.is_grave:
            return f"It depends on skill: it is so with {these}, and the other way round with {those}."
        less = "not" if other.finding.level == "fine" else "surely less of one"
        return f"It depends on skill: it is a concern with {these}, and {less} with {those}.{self._figures()}"

    def _figures(self) -> str:
        sides = [side for side in (self.worst, self.other) if side and side.size.known]
        if len(sides) < 2 or self.worst.kind == "rulings" or sides[0].metric.name != sides[1].metric.name:
            return ""
        if self.worst.kind == "roles":  # Its metric is one role's wins, which may be any role's.
            return ""
        metric = self.worst.metric
        figures = (f"{_worded(side, metric)} with {side.part.who}" for side in sides)
        return f" {metric.label[:1].upper()}{metric.label[1:]}: {names.listed(figures, 'and')}."


def _worded(side: PartJudgement, metric: Metric) -> str:
    size = side.size
    if side.finding.basis == "proved":
        return f"{size.value * 100:.1f} points" if metric.kind == "seat gap" else f"{size.value:.1%}"
    if metric.kind == "seat gap":
        return points(size)
    return figure(size, metric.unit, change=metric.kind in ("loss", "card worth"))


def concerns_of(
    faults: Iterable[Weighed], is_named: bool, is_one_table: bool = False
) -> tuple[list[Concern], list[Concern]]:
    """Those to lead with, and those that are not confirmed. In each, the furthest from right is first.

    If the players are named, what is true of them is what was asked, so it follows what is proved.
    """
    leading, unconfirmed = [], []
    for group in map_reduce(faults, _subject).values():
        group.sort(key=lambda fault: -fault.judgement.distance * (PROOF if fault.basis == "proved" else 1))
        strong = [fault for fault in group if fault.doubt != "random"]
        asked = [fault for fault in strong if is_named and fault.doubt not in ("pure skill", "equal skill")]
        sure = [fault for fault in strong if fault.basis != "bots"] or asked
        rest = [fault for fault in strong if fault not in sure]
        if sure:
            leading.append(Concern(sure, [fault.judgement.players for fault in rest], is_one_table))
            rest = [fault for fault in rest if fault.judgement.name not in leading[-1].names]
        if rest or not strong:
            unconfirmed.append(Concern(rest or group, (), is_one_table))
    leading.sort(key=lambda concern: (concern.basis == "bots", -concern.worst.distance))
    unconfirmed.sort(key=lambda concern: (concern.worst.part.is_weak, -concern.worst.distance))
    return leading, unconfirmed


def _subject(fault: Weighed) -> tuple[str, str]:
    judgement = fault.judgement
    if judgement.kind in OF_TABLES:
        return judgement.kind, judgement.detail
    return judgement.kind, judgement.name if judgement.kind == "rulings" else ""
