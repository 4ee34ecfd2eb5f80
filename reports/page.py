"""Results, laid out as one page of HTML that needs nothing else."""

import base64
import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import resources
from urllib.parse import quote

import jinja2
from markupsafe import Markup
from more_itertools import map_reduce

from sim.results.answer import csv_of
from sim.results.finding import Finding
from sim.results.section import Chart, Numbers, Section
from sim.results.view import ResultView, setting
from sim.results.wording import counted, some

from .digest import digests_of
from .plots.drawing import describe, inline_svg
from .plots.sheet import NARROW, WIDE
from .replays import BUDGET, REPLAY_BUDGET, REVIEW_BUDGET, Viewer, fair_budget, viewer_of
from .sections import section_of

TEMPLATES = resources.files(__package__) / "templates"
MOST_CHIEF = 3
MOST_CSV_ROWS = 20_000  # One download holds at most this many rows. Only a large sweep has more.
_VISIBLE = re.compile(r"[^\s\x00-\x1f\u00ad\u200b-\u200f\u2060\ufeff]")
MOST_RULES = 4  # A heading names at most this many changed rules.
_FIGURE = re.compile(r"(under |[+-])?\d[\d,.%]*( .{,24})?|n/a|")


@dataclass
class Chapter:
    """One result on the page."""

    id: str
    view: ResultView
    section: Section
    viewer: Viewer | None
    title: str = ""

    @property
    def facts(self) -> str:
        facts, parts = self.view.facts, []
        if facts.games and self.view.verb != "replay":
            parts.append(f"{counted(facts.games, 'simulated game')} {self.section.each}".strip())
        if facts.players:
            parts.append("1 player" if facts.player_counts == [1] else f"{setting(facts.players)} players")
        return " · ".join([*parts, "solved" if self.section.is_computed else f"seed {facts.seed}"])

    @property
    def rules(self) -> Numbers | None:
        """Every option and ruling, and each strategy, with what it means."""
        meanings = self.view.glossary("option", "ruling", "table")
        rules = self.view.facts.rules
        lines = [[name, setting(value), meanings.get(name, "")] for name, value in rules.items()]
        lines += [[name, "a bot", meaning] for name, meaning in self.view.glossary("strategy").items()]
        return Numbers(["Name", "Setting", "Meaning"], lines, self.view.rows[:0]) if lines else None

    @property
    def chief_findings(self) -> list[Finding]:
        """For the contents: the worst few of those that call for action, or else the first."""
        grave = [finding for finding in self.view.findings if finding.level in ("broken", "warning")]
        return grave[:MOST_CHIEF] or self.view.findings[:1]

    def target(self, topic: str) -> tuple[str, str] | None:
        """The id and the title of the chart that shows a topic, or of the games if there are no charts."""
        if chart := self.section.chart_of(topic):
            return f"{self.id}-{chart.name}", chart.title
        return (f"{self.id}-replay", "Watch a game") if self.viewer and not self.section.charts else None

    def shown_game(self, finding: Finding) -> int | None:
        """Which game of the viewer a finding points to."""
        commands = [tab["command"] for tab in self.viewer.tabs] if self.viewer else []
        return commands.index(finding.command) if finding.command in commands else None

    def spans(self, chart: Chart) -> bool:
        """Whether a chart takes a whole row: by its own wish, or because it would have no neighbour."""
        halves = [half for half in self.section.charts if not half.plot.wide]
        return chart.plot.wide or (len(halves) % 2 == 1 and chart is halves[-1])

    def drawings(self, chart: Chart) -> dict[str, Markup]:
        """A chart's drawings, by the CSS class that shows each."""
        widths = {"on-wide": WIDE, "on-narrow": NARROW} if self.spans(chart) else {"always": NARROW}
        return {
            name: Markup(inline_svg(chart.plot, width, f"{self.id} {chart.name} {name}"))
            for name, width in widths.items()
        }

    def download(self, table: Numbers) -> str:
        """The table as a link's address. The mark at its start tells a spreadsheet that it is UTF-8."""
        if not 0 < len(table.exact) <= MOST_CSV_ROWS:
            return ""
        text = csv_of(table.exact)
        text = text if text.isascii() else f"\N{BYTE ORDER MARK}{text}"
        return f"data:text/csv;charset=utf-8,{quote(text, safe=',', errors='replace')}"


def render(views: Sequence[ResultView], title: str, author: str, notes: str) -> str:
    title, author, notes = (text if _VISIBLE.search(text) else "" for text in (title, author, notes))
    chapters = _chapters([view for view in views if view.verb != "review"])
    if any(view.verb == "review" for view in views):
        _share_out_replays(chapters)
    games = {view.facts.game: view.facts.summary for view in views}
    (first, summary), *others = games.items()
    # A game's summary often begins with its name, which the title has just said.
    if not title:
        summary = re.sub(rf"(?i)^{re.escape(first)}: (.)", lambda match: match[1].upper(), summary)
    rules = [view.changed_rules for view in views]
    changed = [rule for rule in rules[0] if all(rule in own for own in rules)]
    style, script = ((TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "viewer.js"))
    template = _environment().get_template("page.html")
    return template.render(
        title=title or _with(", ".join(map(_as_a_title, games)), changed),
        changed=changed if title else [],
        summary="" if others else summary,
        author=author,
        notes=notes,
        chapters=chapters,
        digests=list(digests_of(views, chapters)),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _as_a_title(name: str) -> str:
    return name.replace("_", " ").title() if name.islower() else name


def _with(title: str, rules: Sequence[str]) -> str:
    return f"{title}, under {some(rules, MOST_RULES)}" if rules else title


def _chapters(views: Sequence[ResultView]) -> list[Chapter]:
    chapters = [
        Chapter(f"part{number}", view, section_of(view), _viewer_for(view))
        for number, view in enumerate(views, 1)
    ]
    several = len({view.facts.game for view in views}) > 1
    for chapter in chapters:
        game = f"{chapter.view.facts.game}: " if several else ""
        chapter.title = _with(game + chapter.section.title, chapter.view.changed_rules)
    # Those that still share a title are told apart by the first things in which they differ.
    marks: list[Callable[[Chapter], str]] = [
        lambda chapter: some(chapter.view.changed_rules[MOST_RULES:], MOST_RULES),
        lambda chapter: f"{setting(chapter.view.facts.players)} players",
        lambda chapter: some(list(dict.fromkeys(chapter.view.facts.strategies)), MOST_RULES),
        lambda chapter: counted(chapter.view.facts.games, "game"),
        lambda chapter: f"seed {chapter.view.facts.seed}",
    ]
    for mark in marks:
        for alike in _sharing_a_title(chapters):
            if len(set(map(mark, alike))) > 1:
                for chapter in alike:
                    chapter.title += f", {mark(chapter)}" if mark(chapter) else ""
    for alike in _sharing_a_title(chapters):
        for number, chapter in enumerate(alike, 1):
            chapter.title += f" ({number})"
    return chapters


def _viewer_for(view: ResultView) -> Viewer | None:
    budget = REPLAY_BUDGET if view.verb == "replay" else BUDGET
    return viewer_of(view.replays, budget) if view.replays else None


def _share_out_replays(chapters: Sequence[Chapter]) -> None:
    budget = fair_budget([chapter.viewer.size for chapter in chapters if chapter.viewer], REVIEW_BUDGET)
    for chapter in chapters:
        if chapter.viewer and chapter.viewer.size > budget:
            chapter.viewer = viewer_of(chapter.view.replays, budget)


def _sharing_a_title(chapters: Sequence[Chapter]) -> list[list[Chapter]]:
    return [alike for alike in map_reduce(chapters, lambda chapter: chapter.title).values() if len(alike) > 1]


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.globals |= {"figure_columns": _figure_columns, "describe": describe}
    return environment


def _figure_columns(table: Numbers) -> list[bool]:
    """Which columns hold numbers, and so are set to the right."""
    columns = range(len(table.headings))
    return [place > 0 and all(_FIGURE.fullmatch(line[place]) for line in table.lines) for place in columns]
