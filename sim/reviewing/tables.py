"""A review's rows, its concerns as plain data, and weak players beside strong ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from sim.results.estimate import ESTIMATE, Estimate
from sim.results.metrics import UNFINISHED
from sim.results.result import Result
from sim.results.wording import figure
from sim.reviewing.concerns import Concern
from sim.reviewing.judgements import Judgement
from sim.reviewing.parts import Part

ROW = ["part", "players", "strategies", "topic", "name", "detail", "level", "metric", *ESTIMATE]


def rows_of(judgements: Sequence[Judgement]) -> pd.DataFrame:
    rows = [
        (
            each.part.name,
            each.players,
            each.part.who,
            each.topic,
            each.name,
            each.detail,
            each.level,
            each.metric.name,
            *each.size,
        )
        for each in judgements
        if each.size.known
    ]
    return pd.DataFrame(rows, columns=ROW)


def record_of(concern: Concern, command: str) -> dict[str, Any]:
    worst = concern.worst
    return {
        "level": worst.level, "kind": worst.kind, "title": concern.title, "evidence": concern.evidence,
        "skill": concern.skill, "about_skill": concern.about_skill, "command": command,
        "part": worst.part.name, "topic": worst.topic,
    }  # fmt: skip


def side_by_side(parts: Sequence[Part], results: Mapping[str, Result]) -> pd.DataFrame:
    """A line for each run, by its number of players, without any column that would say nothing."""
    runs = [(part, results[part.name]) for part in parts if results[part.name].verb == "run"]
    runs.sort(key=lambda run: (run[1].facts.players, run[0].is_weak))
    lines = pd.DataFrame([dict(_line(*run)) for run in runs]).fillna("")
    return lines.loc[:, (lines != "").any()]


def _line(part: Part, result: Result) -> Iterator[tuple[str, str]]:
    found = {row["metric"]: Estimate.of(row) for row in result.rows.to_dict("records")}
    facts = result.facts
    is_contested = facts.players > 1 and not facts.cooperative

    def shown(name: str, wanted: bool = True) -> str:
        return figure(found[name], result.meanings[name].unit) if wanted and name in found else ""

    yield from (("players", str(facts.players)), ("played by", part.who))
    yield "seat 1 wins", shown("win.seat1", is_contested)
    yield "last seat wins", shown(f"win.seat{facts.players}", is_contested)
    yield "drawn", shown("end.draw", found["end.draw"].value > 0)
    yield "won", shown("end.win", facts.cooperative)
    yield "turns", shown("turns.mean")
    yield "with a stall", shown("stall.games")
    stuck = round(sum(found[name].value for name in UNFINISHED) * facts.games)
    yield "unfinished", f"{stuck:,} of {facts.games:,}"
