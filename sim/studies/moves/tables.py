"""The moves' rows, and their tables for the charts and the terminal."""

from collections.abc import Iterator, Sequence

import pandas as pd

from sim.engine.labels import text_of
from sim.results import wording
from sim.results.estimate import ESTIMATE, Estimate
from sim.results.metrics import Metric
from sim.results.records import table_of
from sim.studies.moves.pairs import Pair
from sim.studies.moves.picks import (
    BY_LOSER,
    BY_WINNER,
    CHOICES,
    FORCED_MOVES,
    FREE_RATE,
    OFFERS,
    PICK_RATE,
    TURN,
)
from sim.studies.moves.result import LossRecord, PairRecord
from sim.studies.moves.verdicts import JudgedPick
from sim.studies.shared.tables import shortened, tidy

TITLES = {OFFERS: "offered a game", CHOICES: "chosen a game", PICK_RATE: "pick rate", TURN: "mean turn"}


def interaction_with(other: str, stake: Metric) -> Metric:
    return Metric(f"interaction.{other}", f"Interaction with {other}", stake.unit, "loss", of=other)


def interactions(pairs: Sequence[Pair]) -> dict[str, Metric]:
    metrics = (interaction_with(pair.picks[1].label, pair.stake) for pair in pairs)
    return {metric.name: metric for metric in metrics}


def estimates_of(judged: JudgedPick, stakes: Sequence[Metric], pairs: Sequence[Pair]) -> dict[str, Estimate]:
    """A pick's estimates, with plain 95% intervals. A pair's interaction goes with the first of its picks."""
    estimates = judged.pick.uses()
    if judged.loss:
        estimates |= {stake.name: judged.loss.estimate(stake) for stake in stakes}
    for pair in pairs:
        if pair.picks[0] is judged.pick:
            estimates[interaction_with(pair.picks[1].label, pair.stake).name] = pair.interaction()
    return estimates


def rows_of(
    judged: Sequence[JudgedPick], stakes: Sequence[Metric], pairs: Sequence[Pair], chosen: Sequence[str]
) -> pd.DataFrame:
    rows = []
    for move in sorted(judged, key=lambda move: move.pick.name):
        question, *answer = move.pick.name
        columns = {"question": question, "answer": text_of(tuple(answer))}
        rows += tidy(columns, estimates_of(move, stakes, pairs), [*chosen, *interactions(pairs)])
    return pd.DataFrame(rows, columns=["question", "answer", "metric", *ESTIMATE])


def charts(judged: Sequence[JudgedPick], pairs: Sequence[Pair]) -> dict[str, pd.DataFrame]:
    """The tables for the charts, with the intervals that the verdicts used."""
    uses = [
        (move.label, name, *estimate)
        for move in judged
        for name, estimate in (move.pick.uses() | move.pick.free_uses()).items()
    ]
    return {
        "losses": table_of(
            (LossRecord(move.label, move.shown_verdict, move.lost) for move in judged), LossRecord
        ),
        "uses": pd.DataFrame(uses, columns=["name", "metric", *ESTIMATE]),
        "pairs": table_of(pair_records(pairs), PairRecord),
    }


def pair_records(pairs: Sequence[Pair]) -> list[PairRecord]:
    return [
        PairRecord(
            pair.picks[0].label,
            pair.picks[1].label,
            pair.summed,
            pair.both.lost[pair.stake].value,
            pair.verdict,
            pair.interaction(pair.alpha),
        )
        for pair in pairs
    ]


def summary(judged: Sequence[JudgedPick], noun: str, stake: Metric, chosen: Sequence[str]) -> pd.DataFrame:
    is_ever_forced = any(move.pick.free_uses()[FORCED_MOVES.name].value for move in judged)

    def line(move: JudgedPick) -> Iterator[tuple[str, str]]:
        uses = move.pick.uses()
        yield noun, move.label
        for metric, title in TITLES.items():
            if metric.name in chosen:
                yield title, wording.number(uses[metric.name], metric.unit)
        if is_ever_forced and PICK_RATE.name in chosen:
            yield "given a choice", wording.number(move.pick.free_uses()[FREE_RATE.name])
        if BY_WINNER.name in chosen and BY_LOSER.name in chosen:
            both = (wording.number(uses[side.name], "number") for side in (BY_WINNER, BY_LOSER))
            yield "winner / loser", " / ".join(both)
        if stake.name in chosen:
            yield "loss if banned", wording.figure(move.lost, stake.unit, True, move.lines)
            yield "verdict", move.shown_verdict

    return shortened([dict(line(move)) for move in judged], noun)
