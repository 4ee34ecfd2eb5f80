"""What is worth changing, worst first, and whether each thing depends on the players' skill."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from sim.results.estimate import Estimate
from sim.results.finding import LEVELS
from sim.results.judgement import ConcernKind
from sim.results.metrics import Metric
from sim.results.wording import counted, figure, points, some
from sim.reviewing.judgements import CARDS, KINDS, MOVES, OF_ANY_PLAYERS, OF_TABLES, PartJudgement
from sim.text import names

Skill = Literal["both", "depends", "unsettled", "untested"]

MOST_NAMED = 6
OF_FAIRNESS = ("seats", "roles", "rulings", "strong cards")  # These are ranked together, by their weights.
BY_DESIGN = "One that is the way to score or to win is needed by design, so look at the others."


@dataclass(frozen=True)
class Concern:
    """Grave judgements of one kind, or about one ruling. Its text is that of the worst."""

    judgements: Sequence[PartJudgement]
    other: PartJudgement | None  # How players of the other skill answered the worst one's question.

    @property
    def worst(self) -> PartJudgement:
        return self.judgements[0]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(judgement.name for judgement in self.judgements))

    @property
    def title(self) -> str:
        return KINDS[self.worst.kind].title.format(some(self.names, 3))

    @property
    def evidence(self) -> str:
        worst, text = self.worst, self.worst.finding.statement
        if worst.kind in OF_TABLES:
            text = f"{counted(worst.players, 'player')}: {text}"
        alike = [judgement for judgement in self.judgements if judgement.part.is_weak == worst.part.is_weak]
        if others := sorted({judgement.players for judgement in alike} - {worst.players}):
            text += f" It is a concern with {names.listed(others, 'and')} players too."
        if rest := self.names[1:]:
            text += f" The like holds for {some(rest, MOST_NAMED)}."
        return f"{text} {BY_DESIGN}" if worst.kind in ("needed cards", "needed moves") else text

    @property
    def skill(self) -> Skill:
        one, other = self.worst, self.other
        if other is None:
            return "untested"
        if other.is_grave:
            return "depends" if one.is_reversed_in(other) else "both"
        is_apart = one.size.low > other.size.high or one.size.high < other.size.low
        return "depends" if is_apart else "unsettled"

    @property
    def about_skill(self) -> str:
        one, other = self.worst, self.other
        if other is None and one.finding.basis == "proved":
            return "It is proved, and rests on no bot."
        if other is None:
            return f"It was tested only with {one.part.who}."
        these, those = one.part.who, other.part.who
        if self.skill == "both":
            return f"It holds for both {these} and {those}.{self._figures()}"
        if self.skill == "unsettled":
            return f"It shows with {these}. These games do not settle whether it does with {those}."
        if other.is_grave:
            return f"It depends on skill: it is so with {these}, and the other way round with {those}."
        less = "not" if other.finding.level == "fine" else "surely less of one"
        return f"It depends on skill: it is a concern with {these}, and {less} with {those}.{self._figures()}"

    def _figures(self) -> str:
        sides = [side for side in (self.worst, self.other) if side and side.size.known]
        if len(sides) < 2 or self.worst.kind == "rulings" or sides[0].metric != sides[1].metric:
            return ""
        metric = self.worst.metric
        figures = (f"{_worded(side.size, metric)} with {side.part.who}" for side in sides)
        return f" {metric.label[:1].upper()}{metric.label[1:]}: {names.listed(figures, 'and')}."

    @property
    def rank(self) -> tuple[bool, int, int, float]:
        """A fault that skilled play removes comes after those that it leaves, unless a game cannot end."""
        worst = self.worst
        is_outgrown = worst.part.is_weak and worst.kind != "endings" and self.skill == "depends"
        place = get_args(ConcernKind).index(OF_FAIRNESS[0] if worst.kind in OF_FAIRNESS else worst.kind)
        return is_outgrown, LEVELS.index(worst.finding.level), place, -worst.weight


def _worded(size: Estimate, metric: Metric) -> str:
    if metric.kind == "seat gap":
        return points(size)
    return figure(size, metric.unit, change=metric.kind in ("loss", "card worth"))


def concerns_of(judgements: Sequence[PartJudgement]) -> list[Concern]:
    cards = {judgement.name for judgement in judgements if judgement.aspect == CARDS and judgement.is_grave}
    groups = defaultdict(list)
    for judgement in judgements:
        is_a_cards = judgement.aspect == MOVES and judgement.name.rpartition(".")[2] in cards
        if (
            judgement.is_grave
            and not is_a_cards
            and (judgement.kind in OF_ANY_PLAYERS or not judgement.part.is_weak)
        ):
            groups[judgement.kind, judgement.name if judgement.kind == "rulings" else ""].append(judgement)
    answers = {(judgement.part.is_weak, judgement.question): judgement for judgement in judgements}
    concerns = []
    for group in groups.values():
        group.sort(
            key=lambda judgement: (
                judgement.part.is_weak,
                LEVELS.index(judgement.finding.level),
                -judgement.weight,
            )
        )
        concerns.append(Concern(group, answers.get((not group[0].part.is_weak, group[0].question))))
    return sorted(concerns, key=lambda concern: concern.rank)
