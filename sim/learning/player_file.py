"""What a player has learnt, and its file. The file is only data: no part of it is ever run.

docs/learning.md gives its format. The JSON in it is every field of `TrainedPlayer` but `weights` and
`format`.
"""

import hashlib
import json
import math
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from sim.engine.experiment import MOST_TURNS, Experiment
from sim.engine.patterns import fits
from sim.engine.rows import ROW_BYTES, WIDTH
from sim.engine.rule_functions import RuleFunction
from sim.errors import BadInput
from sim.learning import readings, tables
from sim.learning.entries import MOST_ENTRIES
from sim.learning.network import (
    BANNED,
    MOST_KNOTS,
    MOST_KNOWN_MOVES,
    MOST_SLOTS,
    MOST_SYMBOLS,
    InputLayout,
    Network,
    Slot,
    add_all,
)
from sim.learning.policy import MOST_BANS, MOST_FOLLOWED, MOST_RECALLED, Workspace, new_workspace

FORMAT = 2
_MAGIC = b"playtester player "
# Format 1 has only these in its plan, and only so many numbers for each slot.
_FIRST_PLAN, _FIRST_SLOT = ("slots", "imagines", "foresees", "lead_steps"), 8
_SINCE_FORMAT_2 = ("symbols", "mentor")
# A file leaves these out if they are empty or false.
_OPTIONAL, _OPTIONAL_IN_PLAN = ("follows", "still_improving"), ("sees_afterstate",)


@dataclass(eq=False)
class TrainedPlayer:
    game: str
    players: int
    rules: dict[str, Any]  # Every option's value.
    cards: dict[str, list[str]]  # The names in each table, in their order.
    plan: InputLayout
    moves: tuple[int, ...]
    sharpness: float
    weights: bytes = field(repr=False)
    bans: list[list[Any]] = field(default_factory=list)  # The label and name of each move it can do without.
    effort: float = 0.0
    seed: int = 0
    against: str = ""  # Empty if it trained against itself.
    decisions: int = 0  # The number of decisions that it learnt from.
    games: int = 0  # The number of games that held those decisions.
    # Each point is the decisions so far, the yardstick, a metric, and its value, low and high.
    curve: list[list[Any]] = field(default_factory=list)
    beaten_by: list[str] = field(default_factory=list)  # A sentence for each of the game's own strategies.
    symbols: tuple[int, ...] = ()
    mentor: str = ""  # The strategy that it builds on, as `-s` would give it, if there is one.
    follows: tuple[int, ...] = ()  # The codes of the questions that it leaves to its mentor.
    still_improving: bool = False  # Whether the second half of its training made it much stronger.
    format: int = FORMAT

    def __getstate__(self) -> dict[str, Any]:
        return {member.name: getattr(self, member.name) for member in fields(self)}

    @cached_property
    def digest(self) -> str:
        """A hash of all that decides how it plays."""
        facts = [self._plan_facts(), self.moves, self.sharpness, self.bans]
        facts += [self.symbols, self.mentor] if self.format > 1 else []
        facts += self.follows
        return hashlib.sha256(json.dumps(facts).encode() + self.weights).hexdigest()[:16]

    def _plan_facts(self) -> dict[str, Any]:
        """The plan as its own format has it, so that a folder still knows a player of format 1."""
        facts = vars(self.plan)
        if self.format > 1:
            return {name: value for name, value in facts.items() if value or name not in _OPTIONAL_IN_PLAN}
        return {name: facts[name] for name in _FIRST_PLAN} | {
            "slots": [slot[:_FIRST_SLOT] for slot in self.plan.slots]
        }

    @property
    def metric(self) -> str:
        """The metric that tells better play from worse in its game."""
        return str(self.curve[0][2])

    @property
    def last_turn_seen(self) -> int:
        """From this count of turns on, it plays a position the same however late it comes."""
        if any(slot.feature.startswith("turn: ") for slot in self.plan.slots):
            return MOST_TURNS
        slots = (slot for slot in self.plan.slots if slot.feature == "turn")
        return max((max(math.ceil(slot.knots / slot.scale), slot.usual) + 1 for slot in slots), default=0)

    @property
    def rows(self) -> np.ndarray:
        return np.frombuffer(self.weights, "<f4").reshape(-1, WIDTH)

    @cached_property
    def _networks(self) -> dict[Any, Network]:
        return {}

    def workspace(self, experiment: Experiment, ban: tuple[str, ...] = ()) -> Workspace:
        """What the strategy is given in place of its parameters."""
        key = experiment.game, tuple(map(len, experiment.tables.values()))
        if key not in self._networks:
            network = self.plan.new_network(experiment, len(self.moves), len(self.symbols))
            add_all(network.moves, self.moves)
            add_all(network.symbols, self.symbols)
            tables.as_matrix(network.rows)[:] = self.rows
            self._networks[key] = network
        workspace = new_workspace(self._networks[key], self.plan.readings, self.sharpness)
        workspace.follows.extend(self.follows)
        for label, name in self.bans:
            if fits(tuple(name), ban):
                workspace.banned_seats = -1
                workspace.bans.add(workspace.network.first_row_of(label) + BANNED)
        return workspace

    def rule_functions(self, experiment: Experiment) -> dict[str, RuleFunction]:
        """The game's functions that only this player calls, by the field of `Readings` that holds each."""
        return readings.functions_for(experiment, self.plan.readings)

    def to_bytes(self) -> bytes:
        left_out = ("weights", "format", *(_SINCE_FORMAT_2 if self.format == 1 else ()))
        left_out += tuple(name for name in _OPTIONAL if not getattr(self, name))
        facts = {name: value for name, value in self.__getstate__().items() if name not in left_out}
        body = json.dumps({**facts, "plan": self._plan_facts()}).encode() + b"\n" + self.weights
        return b"%s%d\n%s\n%s" % (_MAGIC, self.format, hashlib.sha256(body).hexdigest().encode(), body)


def from_bytes(data: bytes, name: str) -> TrainedPlayer:
    first, _, rest = data.partition(b"\n")
    version = first.removeprefix(_MAGIC).strip()
    if not first.startswith(_MAGIC) or not version.isdigit() or len(version) > 9:
        raise BadInput(f"{name} is not a saved player. Make one with: simulate learn GAME -o FILE.player")
    if not 1 <= int(version) <= FORMAT:
        raise BadInput(f"{name} is in format {int(version)}, which needs a later Playtester than this one.")
    digest, _, body = rest.partition(b"\n")
    try:
        if hashlib.sha256(body).hexdigest().encode() != digest:
            raise ValueError
        header, _, weights = body.partition(b"\n")
        return _checked(json.loads(header), weights, int(version))
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise BadInput(f"{name} is damaged. Copy it again, or make it again with: simulate learn") from None


def _plan_from(given: dict[str, Any], version: int) -> InputLayout:
    kinds = list(Slot.__annotations__.values())[: _FIRST_SLOT if version == 1 else None]
    slots = [Slot(*(kind(value) for kind, value in zip(kinds, row, strict=True))) for row in given["slots"]]
    others = {}
    for member in fields(InputLayout)[1 : len(_FIRST_PLAN) if version == 1 else None]:
        kind: Any = member.type
        value = given.get(member.name, False) if member.name in _OPTIONAL_IN_PLAN else given[member.name]
        others[member.name] = kind(value) if kind in (bool, int, float) else tuple(map(str, value))
    return InputLayout(tuple(slots), **others)  # type: ignore[arg-type]


def _checked(facts: dict[str, Any], weights: bytes, version: int) -> TrainedPlayer:
    """Compiled code trusts these numbers as places in memory, so each must be within its bounds."""
    plan = _plan_from(facts.pop("plan"), version)
    if version == 1 and facts.keys() & _SINCE_FORMAT_2:
        raise ValueError
    facts |= {name: tuple(map(int, facts[name])) for name in ("moves", "symbols")[:version]}
    facts["follows"] = tuple(map(int, facts.get("follows", ())))
    learnt, slots = TrainedPlayer(**facts, plan=plan, weights=weights, format=version), plan.slots
    sound = [
        len({slot[:3] for slot in slots}) == len(slots) <= MOST_SLOTS,
        all(slot.feature and slot.bucket >= 0 and abs(slot.usual) < 2**63 for slot in slots),
        all(1 <= slot.knots <= MOST_KNOTS and 0 < slot.scale <= 1 for slot in slots),
        all(0 <= slot.change_scale <= 1 for slot in slots),
        0 <= plan.recalls <= MOST_RECALLED and len(plan.entries) <= MOST_ENTRIES,
        set(plan.readings) <= {readings.TRACKS, readings.PARTS, readings.OBJECTS},
        plan.imagines or not plan.reads_tracks,
        not (plan.foresees and plan.stops_with_turn),
        len(set(learnt.symbols)) == len(learnt.symbols) <= MOST_SYMBOLS and isinstance(learnt.mentor, str),
        len(set(learnt.moves)) == len(learnt.moves) <= MOST_KNOWN_MOVES,
        all(-(2**63) <= move < 2**63 for move in (*learnt.moves, *learnt.symbols, *learnt.follows)),
        len(learnt.follows) <= MOST_FOLLOWED,
        len(weights) == ROW_BYTES * plan.rows_for(len(learnt.moves), len(learnt.symbols)),
        bool((np.abs(learnt.rows) < 1e6).all()),
        0 < learnt.sharpness < 1e6 and math.isfinite(plan.lead_steps),
        isinstance(learnt.game, str) and isinstance(learnt.players, int),
        isinstance(learnt.still_improving, bool),
        all(isinstance(mapping, dict) for mapping in (learnt.rules, learnt.cards)),
        all(isinstance(sentence, str) for sentence in learnt.beaten_by),
        len(learnt.bans) <= MOST_BANS and isinstance(learnt.against, str) and 0 < learnt.effort < math.inf,
        all(label in learnt.moves and isinstance(".".join(name), str) for label, name in learnt.bans),
    ]
    if not all(sound):
        raise ValueError
    return learnt
