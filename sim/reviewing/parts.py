"""Playing the parts of a review, each by the verb that a user would type."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from sim.engine.hands import tables_of
from sim.errors import BadInput, GameError, PlaytesterError, Unsuited
from sim.results.finding import Finding
from sim.results.result import Result
from sim.results.wording import counted
from sim.reviewing.result import LOST
from sim.reviewing.review_plan import WEAK, Lineup, ReviewPlan
from sim.store.files import PARTS
from sim.studies.audit.study import audit
from sim.studies.components.study import components
from sim.studies.moves.study import moves
from sim.studies.run.study import run
from sim.studies.shared.planning import AnyGame
from sim.studies.shared.session import fresh_seed
from sim.studies.shared.settings import Settings
from sim.studies.shared.text import lineup_text
from sim.studies.unfold.study import unfold
from sim.text.commands import NO_COMMAND, ReplayableError

# Whose evidence a part is: the solver's; the best player's; that of the other strong player, who may confirm
# it; a cheaper player's, who stands in for the best to find what is worth its time; or random players'.
Voice = Literal["proof", "first", "second", "stand-in", "weak"]


@dataclass(frozen=True)
class ReviewPart:
    """One study that is to be played."""

    name: str  # This names its folder.
    title: str
    study: Callable[..., Result]
    lineup: Lineup
    settings: dict[str, Any] = field(default_factory=dict)
    if_weak: dict[str, Any] = field(default_factory=dict)  # The settings that differ for weak players.
    voice: Voice = "first"

    @property
    def who(self) -> str:
        return lineup_text(self.lineup)

    @property
    def is_weak(self) -> bool:
        return self.voice == "weak"

    def for_the_weak(self) -> "ReviewPart":
        name, title = f"{self.name}-{WEAK}", f"{self.title}, at random"
        return ReviewPart(name, title, self.study, (WEAK,), self.settings | self.if_weak, voice="weak")

    def for_the_second(self, plan: ReviewPlan, **changes: Any) -> "ReviewPart":
        settings = self.settings | changes
        name, title = f"{self.name}-second", f"{self.title}, a second opinion"
        return ReviewPart(name, title, self.study, plan.second(settings["players"]), settings, voice="second")

    def at_length(self, games: int) -> "ReviewPart":
        return replace(self, name=f"{self.name}-longer", settings=self.settings | {"games": games})


def parts_of(plan: ReviewPlan) -> Iterator[ReviewPart]:
    """The parts that the strong players play."""
    for players in plan.counts:
        title, settings = counted(players, "player"), {"players": players, "games": plan.games_of_a_run}
        yield ReviewPart(title.replace(" ", "-"), title, run, plan.strong(players), settings)
    if plan.readings:
        every = {"players": plan.usual if len(plan.counts) == 1 else None}
        settings = {
            "players": plan.usual if plan.audit_adapts else every["players"],
            "games": plan.games_of_a_reading,
        }
        voice: Voice = "first" if plan.auditors == plan.strong(plan.usual) else "stand-in"
        yield ReviewPart("audit", "Unclear rules", audit, plan.auditors, settings, every, voice)
    usual, bans = plan.strong(plan.usual), {"players": plan.usual, "games": plan.games_of_a_ban}
    yield ReviewPart("moves", "Moves", moves, plan.banned, bans | {"pairs": 0})
    if tables_of(plan.game):
        yield ReviewPart("cards", "Cards", components, plan.banned, bans, {"pairs": 0})
    yield ReviewPart(
        "course", "The course of a game", unfold, usual, {"players": plan.usual, "games": plan.games_of_a_run}
    )


class PartRunner:
    """Plays parts on the review's seed and workers, each into its own folder, and keeps their results."""

    def __init__(self, game: AnyGame, settings: Settings, seed: int) -> None:
        self._game, self.settings, self._seed = game, settings, seed
        self.results: dict[str, Result] = {}
        self.played: list[ReviewPart] = []
        self.left_out: list[str] = []
        self.lost: list[tuple[ReviewPart, Finding]] = []  # The parts that failed, each with what went wrong.

    def play(self, part: ReviewPart) -> Result | None:
        """None, if this game cannot have such a part, or if it fails."""
        given = self.settings
        given.watcher.note(
            f"Playing: {part.title}" + (f", with {part.who}" if part.lineup and not part.is_weak else "")
        )
        shared = {
            name: getattr(given, name)
            for name in ("rules", "max_turns", "threads", "scheduler", "watcher", "start")
        }
        out = None if given.out is None else Path(given.out, PARTS, part.name)
        # A second opinion has its own dice, so that one run of luck cannot convince both.
        seed = fresh_seed(self._seed) if part.voice == "second" else self._seed
        try:
            result = part.study(
                self._game, strategies=part.lineup, seed=seed, out=out, **shared, **part.settings
            )
        except Unsuited as error:
            self.leave_out(part.title.lower(), str(error))
            return None
        except Exception as error:
            self.lose(part, error)
            return None
        if result.partial:
            raise KeyboardInterrupt
        self.results[part.name] = result
        self.played.append(part)
        return result

    def lose(self, part: ReviewPart, error: Exception) -> None:
        """A failure costs only its own part, since the others may have taken many minutes."""
        has_played = any(played.voice != "proof" for played in self.played)
        if isinstance(error, BadInput) and not has_played:  # A bad setting would fail every part.
            raise error
        command, cause = NO_COMMAND, str(error)
        if isinstance(error, ReplayableError):
            command, cause = error.command, error.problem
        elif not isinstance(error, PlaytesterError):
            cause = f"Playtester itself failed, with {type(error).__name__}: {error}"
        text = f"The part “{part.title}” failed, so this review says nothing of it: {cause}"
        finding = Finding(text, "broken" if isinstance(error, GameError) else "warning", LOST)
        self.lost.append((part, finding.on("not judged", subject=part.name).showing(command)))
        self.settings.watcher.note(f"“{part.title}” failed. The review goes on without it.")

    def withdraw(self, part: ReviewPart) -> None:
        self.played.remove(part)
        del self.results[part.name]

    def leave_out(self, what: str, cause: str) -> None:
        self.left_out.append(f"Left out: {what}, since {cause}")
        self.settings.watcher.note(self.left_out[-1])
