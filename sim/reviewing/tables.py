"""A review's rows, its concerns as plain data, and weak players beside strong ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

import pandas as pd

from sim.results.estimate import ESTIMATE
from sim.results.metrics import UNFINISHED
from sim.results.records import estimates_by_metric
from sim.results.result import Result
from sim.results.wording import figure
from sim.reviewing.concerns import Concern
from sim.reviewing.judgements import PartJudgement
from sim.reviewing.parts import ReviewPart, Voice
from sim.reviewing.result import ConcernRecord
from sim.text.commands import Command

ROW = ["part", "players", "strategies", "topic", "name", "detail", "level", "metric", *ESTIMATE]


def rows_of(judgements: Sequence[PartJudgement]) -> pd.DataFrame:
    rows = [
        (
            judgement.part.name,
            judgement.players,
            judgement.part.who,
            judgement.finding.topic,
            judgement.name,
            judgement.detail,
            judgement.finding.level,
            judgement.metric.name,
            *judgement.size,
        )
        for judgement in judgements
        if judgement.size.known
    ]
    return pd.DataFrame(rows, columns=ROW)


def record_of(concern: Concern, command: Command) -> ConcernRecord:
    worst = concern.worst
    return ConcernRecord(
        worst.finding.level, worst.kind, concern.title, concern.evidence, concern.skill, concern.about_skill,
        command, worst.part.name, worst.finding.topic, concern.basis, concern.grounds, worst.distance,
    )  # fmt: skip


def side_by_side(parts: Sequence[ReviewPart], results: Mapping[str, Result]) -> pd.DataFrame:
    """A line for each run, by its number of players, without any column that would say nothing."""
    runs = [(part, results[part.name]) for part in parts if results[part.name].verb == "run"]
    runs.sort(key=lambda run: (run[1].facts.players, get_args(Voice).index(run[0].voice)))
    lines = pd.DataFrame([dict(_line(*run)) for run in runs]).fillna("")
    return lines.loc[:, (lines != "").any()]


def _line(part: ReviewPart, result: Result) -> Iterator[tuple[str, str]]:
    estimates = estimates_by_metric(result.rows)
    facts = result.facts
    is_contested = facts.players > 1 and not facts.cooperative

    def shown(name: str, wanted: bool = True) -> str:
        return figure(estimates[name], result.meanings[name].unit) if wanted and name in estimates else ""

    yield from (("players", str(facts.players)), ("played by", part.who))
    yield "seat 1 wins", shown("win.seat1", is_contested)
    yield "last seat wins", shown(f"win.seat{facts.players}", is_contested)
    yield "drawn", shown("end.draw", estimates["end.draw"].value > 0)
    yield "won", shown("end.win", facts.cooperative)
    yield "turns", shown("turns.mean")
    yield "with a stall", shown("stall.games")
    stuck = round(sum(estimates[name].value for name in UNFINISHED) * facts.games)
    yield "unfinished", f"{stuck:,} of {facts.games:,}"
