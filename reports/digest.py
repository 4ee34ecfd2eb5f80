"""The head of a review's page: what is most worth changing, each with a link to its evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from sim.results.finding import Finding
from sim.results.view import ResultView
from sim.reviewing.result import (
    CONCERN,
    DRAFT,
    LOST,
    MOST_CHIEF,
    SKIPPED,
    STRENGTH,
    UNCONFIRMED,
    ConcernRecord,
    ReviewFacts,
)

from .replays import Viewer

SKILLS = {"both": "Weak and strong players", "depends": "Depends on skill"}
BASES = {"proved": "Proved", "confirmed": "Confirmed", "bots": "These bots only"}


class TitledChapter(Protocol):
    view: ResultView
    title: str
    id: str
    viewer: Viewer | None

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
        """What is wrong with the game's file, and not with its design."""
        return [
            finding
            for finding in self.view.findings
            if (finding.level == "broken" and finding.topic != CONCERN) or finding.topic == SKIPPED
        ]

    @property
    def remarks(self) -> list[Finding]:
        faults = self.faults
        return [one for one in self.view.findings if one not in faults and one.topic not in (CONCERN, DRAFT)]

    @property
    def draft_note(self) -> str:
        return next((finding.text for finding in self.view.findings if finding.topic == DRAFT), "")

    @property
    def heading(self) -> str:
        """With no concern to lead with, it says no more than the players were good enough to show."""
        findings = self.view.findings
        if self.chief:
            return "Concerns with these players" if self.chief[0].basis == "bots" else "Most worth changing"
        if self.draft_note:
            return "So far"
        if any(finding.topic == LOST for finding in findings):
            return "This review is not complete"
        is_in_doubt = any(
            finding.topic in (STRENGTH, UNCONFIRMED, "pure skill") and finding.level != "fine"
            for finding in findings
            if finding.topic != UNCONFIRMED or finding.verdict == "not judged"
        )
        return "No fault was confirmed" if is_in_doubt else "Nothing was found that needs changing"

    @property
    def replay(self) -> str:
        """The id of the viewer that has a typical game of the best player, at the usual table."""
        usual = (self.chapters.get(part.name) for part in self.view.facts.parts if part.all_replays)
        watchable = (
            chapter for chapter in usual if chapter and chapter.viewer and chapter.view.verb == "run"
        )
        return next((f"{chapter.id}-replay" for chapter in watchable), "")

    def basis_of(self, concern: ConcernRecord) -> str:
        return BASES.get(concern.basis, "")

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
