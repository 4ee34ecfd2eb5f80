"""What must hold, and what to make the most or least of. Targets are parsed, and never run as code."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sim.errors import BadInput
from sim.results.estimate import NOT_JUDGED, Estimate
from sim.studies.shared.settings import choose_metrics, read_decimal, texts_of
from sim.text import names

FORMS = 'METRIC<NUMBER, METRIC>NUMBER or METRIC=LOW..HIGH, as in "seat_gap<0.02"'
_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?\s*%?)\s*"
_CARD = r"\s*[^\W\d][^<>=.]*\..+\.(?=\s*[^\W\d]|\*)"  # `TABLE.CARD.`, where a card's name may hold any sign.
_METRIC = rf"((?:{_CARD})?\s*[^<>=\s][^<>=]*)"
_ONE_SIDE = re.compile(rf"{_METRIC}([<>]=?){_NUMBER}")
_BETWEEN = re.compile(rf"{_NUMBER}(<=?){_METRIC}(<=?){_NUMBER}")
_RANGE = re.compile(rf"{_METRIC}={_NUMBER}\.\.{_NUMBER}")
_EXACTLY = re.compile(rf"{_METRIC}==?{_NUMBER}")
_AT = re.compile(r"(.*)@\s*(\d{1,3})\s*", re.DOTALL)
_CARD_METRIC = re.compile(r"\.(worth|(score.)?loss.if.banned|(drawn|played)\.per.\w+)$", re.IGNORECASE)

Readings = Mapping[tuple[int, str], Estimate]  # By the number of players, and the metric.


@dataclass(frozen=True)
class Target:
    metric: str
    least: float = -math.inf
    most: float = math.inf
    strict: tuple[bool, bool] = (False, False)  # Whether each bound is itself left out.
    players: int = 0  # 0 stands for every number that is played.

    def __str__(self) -> str:
        least, most = (f"{bound:.15g}" for bound in (self.least, self.most))
        over, under = ("" if strict else "=" for strict in self.strict)
        if math.isinf(self.least):
            return f"{self.metric}<{under}{most}"
        if math.isinf(self.most):
            return f"{self.metric}>{over}{least}"
        return (
            f"{least}<{over}{self.metric}<{under}{most}"
            if any(self.strict)
            else f"{self.metric}={least}..{most}"
        )

    @property
    def typed(self) -> str:
        return f"{self}@{self.players}" if self.players else str(self)

    @property
    def bounds(self) -> list[float]:
        return [bound for bound in (self.least, self.most) if math.isfinite(bound)]

    def allows(self, value: float) -> bool:
        above = value > self.least if self.strict[0] else value >= self.least
        return above and (value < self.most if self.strict[1] else value <= self.most)

    def holds(self, estimate: Estimate) -> bool:
        return self.allows(estimate.low) and self.allows(estimate.high)

    def fails(self, estimate: Estimate) -> bool:
        """Whether all of the interval lies outside, or the games could never meet it."""
        if estimate is NOT_JUDGED:
            return True
        nearest = max(estimate.low, min(estimate.high, (self.least + self.most) / 2))
        return not math.isnan(estimate.margin) and not self.allows(nearest)

    def miss(self, value: float) -> float:
        """How far outside `value` is, or below 0 inside, in units that let different targets be compared."""
        scale = (self.bounds[-1] - self.bounds[0]) / 2 or abs(self.bounds[0]) or 1.0
        return math.inf if math.isnan(value) else max(self.least - value, value - self.most) / scale


@dataclass(frozen=True)
class Objective:
    metric: str
    maximize: bool

    def __str__(self) -> str:
        return f"{'maximize' if self.maximize else 'minimize'} {self.metric}"


@dataclass(frozen=True)
class Goals:
    """Each target is for one metric at one number of players. An objective is a mean over `counts`."""

    targets: tuple[Target, ...]
    objective: Objective | None
    counts: tuple[int, ...]

    @cached_property
    def needed(self) -> list[tuple[int, str]]:
        aimed = [(players, self.objective.metric) for players in self.counts] if self.objective else []
        return list(dict.fromkeys([*aimed, *((target.players, target.metric) for target in self.targets)]))

    def hold(self, readings: Readings) -> bool:
        known = not self.objective or math.isfinite(self.loss(readings).value)
        return known and all(target.holds(readings[target.players, target.metric]) for target in self.targets)

    def lines(self, metric: str) -> list[float]:
        """The bounds that a metric is held against."""
        return [bound for target in self.targets if target.metric == metric for bound in target.bounds]

    def fail(self, readings: Readings) -> bool:
        return any(target.fails(readings[target.players, target.metric]) for target in self.targets)

    def miss(self, readings: Readings) -> float:
        """The misses summed. If there are none, it is the narrowest margin, which is below 0."""
        misses = [target.miss(readings[target.players, target.metric].value) for target in self.targets]
        return sum(miss for miss in misses if miss > 0) or max(misses, default=0.0)

    def loss(self, readings: Readings) -> Estimate:
        """The objective, turned so that less is better."""
        if not self.objective:
            return Estimate(0.0, 0.0, 0.0)
        parts = zip(*(readings[players, self.objective.metric] for players in self.counts), strict=True)
        value, low, high = (sum(part) / len(part) for part in parts)
        if math.isnan(value):
            return Estimate(math.inf)
        return -Estimate(value, low, high) if self.objective.maximize else Estimate(value, low, high)


def narrowed(readings: Readings, factor: float) -> Readings:
    """The same estimates with shorter intervals, as more games would give."""
    return {
        key: Estimate(value, value - (value - low) * factor, value + (high - value) * factor)
        if estimate.known
        else estimate
        for key, estimate in readings.items()
        for value, low, high in [estimate]
    }


def read_targets(given: Iterable[str] | str | None) -> list[Target]:
    return [_read_target(text) for text in texts_of(given)]


def _read_target(whole: str) -> Target:
    text, players = (at[1], int(at[2])) if (at := _AT.fullmatch(whole)) else (whole, 0)
    text = text.replace("≤", "<=").replace("≥", ">=")
    if match := _BETWEEN.fullmatch(text):
        target = Target(match[3], _number(match[1]), _number(match[5]), (match[2] == "<", match[4] == "<"))
    elif match := _RANGE.fullmatch(text):
        target = Target(match[1], _number(match[2]), _number(match[3]))
    elif (match := _ONE_SIDE.fullmatch(text)) and match[2].startswith("<"):
        target = Target(match[1], most=_number(match[3]), strict=(False, match[2] == "<"))
    elif match:
        target = Target(match[1], least=_number(match[3]), strict=(match[2] == ">", False))
    elif _EXACTLY.fullmatch(text):
        raise BadInput(
            f"--target {whole!r} asks for an exact value, which no number of games can show. Write {FORMS}."
        )
    else:
        quote = "" if re.search("[<>=]", text) else " A shell needs the quotes."
        raise BadInput(f"--target {whole!r} cannot be read. Write {FORMS}.{quote}")
    if math.isnan(target.least) or math.isnan(target.most):
        raise BadInput(f"--target {whole!r} has a number too large to use. Write a smaller one.")
    if target.least > target.most:
        raise BadInput(f"--target {whole!r} runs backward. Write the lower end first.")
    if at and not players:
        raise BadInput(f"--target {whole!r} is for 0 players. After the @, give one of --players.")
    return replace(target, metric=target.metric.strip(), players=players)


def _number(text: str) -> float:
    number = read_decimal(text.removesuffix("%").strip())
    return math.nan if number is None else float(number / 100 if text.endswith("%") else number)


def read_objective(maximize: str | None, minimize: str | None) -> Objective | None:
    if maximize is not None and minimize is not None:
        raise BadInput("give --maximize or --minimize, not both. The other can be a --target.")
    metric = minimize if maximize is None else maximize
    return None if metric is None else Objective(str(metric), maximize is not None)


def _refuse_card(table: str, rest: str, cards: Collection[str]) -> None:
    """Say so if an unknown metric is a known table's, and it is the card that is wrong."""
    prefix = f"{names.fold(table)}."
    own = [name.partition(".")[2] for name in cards if names.fold(name).startswith(prefix)]
    labels = dict.fromkeys(_CARD_METRIC.sub("", name) for name in own)
    if labels and (match := _CARD_METRIC.search(rest)):
        names.match(rest[: match.start()], labels, f"{table} has no card")


def settle_goals(
    targets: Sequence[Target],
    objective: Objective | None,
    known: Mapping[int, Sequence[str]],
    cards: Collection[str],
    game: str,
) -> Goals:
    """Spell out patterns and player counts, given the metrics that are `known` at each count."""
    every = list(dict.fromkeys(name for own in known.values() for name in own))

    def metrics(pattern: str, players: int) -> list[str]:
        exact = names.find(pattern, every)
        table, *rest = pattern.split(".")
        if not exact and len(rest) > 1 and not {*"*?["} & {*pattern}:
            _refuse_card(table, ".".join(rest), cards)
        chosen = [exact] if exact else choose_metrics([pattern], every, game)
        if chosen == ["turns.max"]:
            raise BadInput("turns.max has no interval, so it cannot be confirmed. Use turns.p95.")
        if here := [name for name in chosen if name in known[players] and name != "turns.max"]:
            return here
        most = max(count for count in known if chosen[0] in known[count])
        raise BadInput(
            f"there is no {chosen[0]} at --players {players}. Leave that number out, or tie a target "
            f"to one number of players by ending it with @{most}."
        )

    spelt_out = []
    for target in targets:
        if target.players and target.players not in known:
            raise BadInput(f"--target {target.typed!r} needs {target.players} among --players. Add it there.")
        for players in [target.players] if target.players else known:
            spelt_out += [
                replace(target, metric=name, players=players) for name in metrics(target.metric, players)
            ]
    if objective:
        first, *others = {name: None for players in known for name in metrics(objective.metric, players)}
        if others:
            raise BadInput(
                f"{objective.metric!r} matches {len(others) + 1} metrics. Name one, such as {first}."
            )
        objective = replace(objective, metric=first)
    return Goals(tuple(dict.fromkeys(spelt_out)), objective, tuple(known))
