"""Each answer of a review's parts, in one form, so that weak and strong players' can be matched."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sim.results.estimate import UNKNOWN, Estimate
from sim.results.finding import GRAVE, LEVELS, Finding, Level, statement
from sim.results.metrics import UNFINISHED, WIN_KINDS, Metric, subject_of
from sim.results.result import Result
from sim.results.wording import counted, figure, points, rise_or_fall
from sim.reviewing.parts import Part
from sim.studies.run.fairness import SLIGHT
from sim.studies.shared.findings import level_of
from sim.studies.unfold.figures import DEAL, SAT_OUT

# From the most worth changing to the least.
Kind = Literal[
    "endings", "draws", "seats", "roles", "rulings", "strong cards", "stalls", "course", "pairs",
    "weak cards", "needed cards", "harmful moves", "needed moves", "dead moves", "foregone",
]  # fmt: skip
OF_TABLES = ("endings", "draws", "seats", "roles", "stalls")  # These are judged at each number of players.
OF_ANY_PLAYERS = (*OF_TABLES, "rulings")  # A designer must know of these even if only weak players meet them.
NO_METRIC = Metric("", "", "number")
MOST_DRAWN = 0.5
HEAVIEST = 0.05  # The most weight of a ruling that moves something other than who wins.
OF_RULINGS: dict[str, Level] = {"matters": "warning", "unsure": "unsure", "negligible": "fine"}


@dataclass(frozen=True)
class Judgement:
    part: Part
    kind: Kind
    name: str  # Of the ruling, card or move, if it is about one.
    players: int
    level: Level
    text: str
    topic: str  # Of the chart that shows it.
    metric: Metric = NO_METRIC
    size: Estimate = UNKNOWN
    # Where a fault could go either way: which way each seat, role, move or card surely leans.
    sides: Mapping[str, int] = field(default_factory=dict)
    command: str = ""
    detail: str = ""  # Tells it from others of its topic and name: a ruling's reading, or a card's table.
    weight: float = 0.0  # Ranks it among its kind. Where it can be, it is a change in a chance of winning.
    named: str = ""  # The metric of the seat or role that the text is about.

    @property
    def is_grave(self) -> bool:
        return self.level in GRAVE

    @property
    def may_be_luck(self) -> bool:
        """Whether it calls seats or roles uneven, by a gap that its games do not put well beyond slight."""
        doubt = self.size.high - self.size.low
        return self.kind in ("seats", "roles") and self.is_grave and self.weight - doubt < SLIGHT

    @property
    def is_worth_asking_the_weak(self) -> bool:
        """Random players make every move, so they cannot show that one is unused."""
        return self.kind in OF_ANY_PLAYERS or (self.is_grave and self.topic not in ("use", "played"))

    def is_reversed_in(self, other: "Judgement") -> bool:
        """Whether the very seat, role, move or card that the text is about leans the opposite way there."""
        named = self.named or self.name
        return self.sides.get(named, 0) * other.sides.get(named, 0) < 0

    @property
    def question(self) -> tuple[Any, ...]:
        return self.part.study, self.topic, self.name, self.detail, self.players


def judgements_of(part: Part, result: Result) -> list[Judgement]:
    read = _READERS.get(result.verb)
    return list(read(part, result)) if read else []


def _of_a_run(part: Part, result: Result) -> Iterator[Judgement]:
    found = {row["metric"]: Estimate.of(row) for row in result.rows.to_dict("records")}
    players = result.facts.player_counts[0]
    named = {
        row["topic"]: row["metric"] for row in result.tables["fairness"].to_dict("records") if row["named"]
    }

    def judged(kind: Kind, topic: str, metric: str, rivals: Sequence[str] = ()) -> Iterator[Judgement]:
        if metric in found and (finding := _worst(result, topic)):
            size, sides = found[metric], _sides(rivals, found)
            yield Judgement(
                part, kind, "", players, finding.level, statement(finding), topic, result.meanings[metric],
                size, sides, finding.command, weight=size.value, named=named.get(topic, ""),
            )  # fmt: skip

    yield from judged("endings", "endings", max(UNFINISHED, key=lambda name: found[name].value))
    if players > 1 and not result.facts.cooperative:
        draws, drawn = found["end.draw"], result.meanings["end.draw"]
        text, level = f"{figure(draws, lines=[MOST_DRAWN])} of games are drawn.", level_of(draws, MOST_DRAWN)
        yield Judgement(
            part,
            "draws",
            "",
            players,
            level,
            text,
            "endings",
            drawn,
            draws,
            detail="draws",
            weight=draws.value,
        )
        seats = [name for name, each in result.meanings.items() if each.kind == "seat wins"]
        yield from judged("seats", "seats", "seat_gap", seats)
    if roles := [
        name for name, each in result.meanings.items() if each.kind == "role wins" and found[name].known
    ]:
        gap = max(found[name].value for name in roles) - min(found[name].value for name in roles)
        yield from (replace(each, weight=gap) for each in judged("roles", "roles", roles[0], roles))
    yield from judged("stalls", "events", "stall.games")


def _sides(rivals: Sequence[str], found: Mapping[str, Estimate]) -> dict[str, int]:
    """Which of these surely win more, or less, than is usual among them."""
    total = sum(found[name].value for name in rivals)
    return {name: found[name].side_of(total / len(rivals)) for name in rivals}


def _of_an_audit(part: Part, result: Result) -> Iterator[Judgement]:
    for row in result.facts.readings:
        metric, change = result.meanings[row["metric"]], Estimate.of(row, "change")
        subject = subject_of(metric.name, metric.of) or metric.label
        text = (
            f"{row['question']} Read as {row['reading']}, not {row['current']}, with "
            f"{counted(row['players'], 'player')}: {subject} {rise_or_fall(change, metric.unit)}."
        )
        effect = Estimate.of(row, "effect")
        weight = (
            abs(change.value) if metric.kind in WIN_KINDS else HEAVIEST * effect.value / (1 + effect.value)
        )
        yield Judgement(
            part, "rulings", row["ruling"], row["players"], OF_RULINGS[row["verdict"]], text, "effects",
            Metric("effect", "Largest change, in thresholds", "number"), effect,
            command=row["command"] or "", detail=row["reading"], weight=weight,
        )  # fmt: skip


def _of_moves(part: Part, result: Result) -> Iterator[Judgement]:
    kinds: dict[str, Kind] = {"harmful": "harmful moves", "dead": "dead moves"}
    rows = result.tables["losses"].to_dict("records")
    questions = [row["name"].rpartition(".")[0] for row in rows]
    for row, question in zip(rows, questions, strict=True):
        # Of two answers, each is needed wherever the choice between them matters.
        if row["verdict"] != "essential" or questions.count(question) > 2:
            yield from _of_a_ban(part, result, row, kinds.get(row["verdict"], "needed moves"))
    for each in result.facts.flagged:
        if each["verdict"] == "foregone":
            text = f"Players who are offered {each['move']} nearly always take it."
            yield Judgement(part, "foregone", each["move"], result.facts.players, "warning", text, "use")


def _of_a_ban(part: Part, result: Result, row: dict[Any, Any], kind: Kind) -> Iterator[Judgement]:
    name, verdict, lost = row["name"], row["verdict"], Estimate.of(row)
    stake = result.meanings[result.facts.stake]
    if verdict in ("forced", "not measured"):
        return
    size = (
        f"{points(abs(lost))} of win chance"
        if stake.unit == "share"
        else f"{figure(abs(lost), 'number')} of score"
    )
    text = f"A player who does without {name} {'loses' if lost.value > 0 else 'gains'} {size}."
    if verdict == "dead":
        text = f"{name} is hardly ever chosen, and is not missed."
    level: Level = verdict if verdict in LEVELS else "warning"
    yield Judgement(
        part, kind, name, result.facts.players, level, text, "use" if verdict == "dead" else "loss", stake,
        lost, {name: lost.side_of(0)}, weight=abs(lost.value),
    )  # fmt: skip


def _of_cards(part: Part, result: Result) -> Iterator[Judgement]:
    players = result.facts.players
    for row in result.tables["cards"].to_dict("records"):
        name, verdict, worth = row["component"], row["by_worth"], Estimate.of(row)
        if verdict != "not measured":
            text = (
                f"{name}, in an opening hand, {'raises' if worth.value > 0 else 'lowers'} the chance of "
                f"winning by {points(abs(worth))}."
            )
            yield Judgement(
                part, "weak cards" if verdict == "too weak" else "strong cards", name, players,
                verdict if verdict in LEVELS else "warning", text, "worth", result.meanings["worth"], worth,
                {name: worth.side_of(0)}, detail=row["table"], weight=abs(worth.value),
            )  # fmt: skip
        if row["never_played"] and getattr(_worst(result, "played"), "level", "") in GRAVE:
            yield Judgement(
                part, "weak cards", name, players, "warning", f"{name} is never played.", "played"
            )
    for row in result.tables["losses"].to_dict("records") if "losses" in result.tables else []:
        yield from _of_a_ban(
            part, result, row, "weak cards" if row["verdict"] in ("harmful", "dead") else "needed cards"
        )
    yield from _as_found(part, result, "pairs", "pairs")


def _of_the_course(part: Part, result: Result) -> Iterator[Judgement]:
    found = {row["metric"]: Estimate.of(row) for row in result.tables["metrics"].to_dict("records")}
    for topic, metric in (("deal", DEAL.name), ("waiting", SAT_OUT.name)):
        for each in _as_found(part, result, "course", topic):
            yield (
                replace(each, metric=result.meanings[metric], size=found[metric]) if metric in found else each
            )


def _as_found(part: Part, result: Result, kind: Kind, topic: str) -> Iterator[Judgement]:
    if finding := _worst(result, topic):
        yield Judgement(part, kind, "", result.facts.players, finding.level, statement(finding), topic)


def _worst(result: Result, topic: str) -> Finding | None:
    return next((each for each in result.findings if each.topic == topic), None)


_READERS: dict[str, Callable[[Part, Result], Iterator[Judgement]]] = {
    "run": _of_a_run,
    "audit": _of_an_audit,
    "moves": _of_moves,
    "components": _of_cards,
    "unfold": _of_the_course,
}
