"""The head of a review's page: what is most worth changing, each with a link to its evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from sim.results.finding import Finding
from sim.results.view import ResultView
from sim.reviewing.result import LOST, MOST_CHIEF, ConcernRecord, ReviewFacts

SKILLS = {"both": "Weak and strong players", "depends": "Depends on skill"}


class TitledChapter(Protocol):
    view: ResultView
    title: str

    def target(self, topic: str) -> tuple[str, str] | None: ...


@dataclass(frozen=True)
class Digest:
    view: ResultView[ReviewFacts]
    chapters: Mapping[str, TitledChapter]  # By the names of the parts.

    @property
    def chief(self) -> list[ConcernRecord]:
        return self.view.facts.concerns[:MOST_CHIEF]

    @property
    def lesser(self) -> list[ConcernRecord]:
        return self.view.facts.concerns[MOST_CHIEF:]

    @property
    def faults(self) -> list[Finding]:
        return [
            finding
            for finding in self.view.findings
            if finding.level == "broken" and finding.topic != "concern"
        ]

    @property
    def remarks(self) -> list[Finding]:
        return [
            finding
            for finding in self.view.findings
            if finding.level != "broken" and finding.topic != "concern"
        ]

    @property
    def is_whole(self) -> bool:
        return all(finding.topic != LOST for finding in self.view.findings)

    def skill_of(self, concern: ConcernRecord) -> str:
        return SKILLS.get(concern.skill, "")

    def evidence_of(self, concern: ConcernRecord) -> tuple[str, str] | None:
        """The id and the title of its chart."""
        chapter = self.chapters.get(concern.part)
        return chapter.target(concern.topic) if chapter else None


def digests_of(views: Sequence[ResultView], chapters: Sequence[TitledChapter]) -> Iterator[Digest]:
    """A review's parts follow it among the views. Each takes the title that the review has for it."""
    for place, view in enumerate(views):
        if isinstance(view.facts, ReviewFacts):
            parts, own = [part for part in view.facts.parts if part.on_page], {}
            for part, following in zip(parts, views[place + 1 :], strict=False):
                own[part.name] = next(chapter for chapter in chapters if chapter.view is following)
                own[part.name].title = part.title
            yield Digest(view, own)
