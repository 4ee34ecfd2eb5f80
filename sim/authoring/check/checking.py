"""`check`: its settings, and how its findings are told."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any, Unpack

import pandas as pd

from sim.authoring.check.faults import Fault
from sim.authoring.check.inspection import Inspection
from sim.engine.player import Player
from sim.results.answer import Answer, Line, Passage
from sim.results.finding import Finding, Level
from sim.results.wording import changes_text, counted
from sim.runner.workers import usable_cores
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.settings import CheckKeywords, refuse_unknown, texts_of
from sim.text import names
from sim.text.values import Domain

GAMES, PLAIN_GAMES = 2000, 200  # For each number of players, reading and strategy.
BRIEF_EFFORT = 0.002


@dataclass(eq=False, repr=False)
class Checked(Answer):
    """It is true if the game has no fault. A fault is a `broken` finding, and the rest are warnings."""

    about: dict[str, Any]
    findings: list[Finding]

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level == "broken"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level == "warning"]

    @property
    def ok(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok

    def assert_ok(self) -> None:
        """For a test: fail with the whole account, if there is a fault."""
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(self.to_text())

    def to_dict(self) -> dict[str, Any]:
        return self.about | {"ok": self.ok, "findings": [finding.to_dict() for finding in self.findings]}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.findings), columns=["level", "topic", "text", "command"])

    def parts(self) -> Iterator[Passage]:
        about = self.about
        verdict = "passes" if self.ok else f"has {counted(len(self.faults), 'fault')}"
        warned = f", with {counted(len(self.warnings), 'warning')}" if self.warnings else ""
        yield Line(f"{about['game']} {verdict}{warned}.", "heading")
        for finding in self.findings:
            label = "Fault" if finding.level == "broken" else "Warning"
            yield from (Line(), Line(f"{label}: {finding.text}", finding.level))
            if finding.command:
                yield Line(f"  {finding.command}", "command")
        if self.ok:
            counts = names.listed(about["players"], "and")
            yield Line()
            yield Line(
                f"Played {about['games']:,} games, and followed {about['moves_followed']:,} moves closely: "
                f"{counts} {'player' if counts == '1' else 'players'}, every reading, "
                f"{names.listed(about['strategies'], 'and')}, seed {about['seed']}.",
                "aside",
            )


def check(
    game: AnyGame, *, patience: float | str | None = None, **settings: Unpack[CheckKeywords]
) -> Checked:
    """Look for a game's bugs. In a test, `sim.check("my_game.py").assert_ok()` is all that is needed.

    `games` is for each number of players, reading and strategy. `strategies` are tested beside the game's
    own. A move that takes `patience` seconds is stuck. The seed is 0 unless given, so that a test repeats.
    """
    refuse_unknown(settings, sorted(CheckKeywords.__optional_keys__), "check has no setting")
    seconds = float(Domain(float, 0.1).read(10 if patience is None else patience, "--patience"))
    planner = Planner(game, {**settings, "strategies": None})
    loaded, given, seed = planner.game, planner.settings, planner.settings.seed or 0
    counts = [given.players] if given.players else range(loaded.fewest, loaded.most + 1)
    planned = [each for _, each in planner.plan_each({"players": count} for count in counts)[0]]
    baseline = next((each for each in planned if each.players == loaded.usual), planned[0])
    texts = texts_of(settings.get("strategies"))
    added = [planner.plan(strategies=[text], players=baseline.players).lineup[0] for text in texts]
    if any(player.strategy.file for player in added):  # A saved player knows one size of table.
        planned = [baseline]
    inspection = Inspection(
        replace(baseline, seed=seed),
        [each.players for each in planned],
        [_text_of(player) for player in added],
        given.games or (GAMES if given.jit else PLAIN_GAMES),
        seconds,
        afresh=bool(loaded.files) and not isinstance(game, ModuleType),
        threads=given.threads or usable_cores(),
    )
    inspection.run(given.watcher.compiling)
    about = {"game": loaded.name, "players": inspection.counts, "seed": seed}
    about |= {"strategies": inspection.strategies, "games": inspection.bulk.played}
    findings = [_finding(fault, "broken") for fault in inspection.faults.values()]
    findings += [_finding(fault, "warning") for fault in inspection.warnings.values()]
    return Checked(about | {"moves_followed": inspection.followed}, findings)


def _finding(fault: Fault, level: Level) -> Finding:
    """If it came up only under another setting, its subject is that option."""
    text = f"{fault.text} That is with {changes_text(fault.change)}." if fault.change else fault.text
    return Finding(text, level, fault.topic, subject=next(iter(fault.change), "")).showing(fault.command)


def _text_of(player: Player) -> str:
    """A learner sees the same however long it has trained, and it trains again for each table and reading."""
    is_usual = player.strategy.learns and not player.strategy.file and "effort" not in player.settings
    return player.changed("effort", BRIEF_EFFORT) if is_usual else str(player)
