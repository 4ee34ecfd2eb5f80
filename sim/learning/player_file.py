"""What a player has learnt, and its file. The file is only data: no part of it is ever run.

docs/learning.md gives its format. The JSON in it is every field of `TrainedPlayer` but `weights`.
"""

import hashlib
import json
import math
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from sim.engine.experiment import MOST_TURNS, Experiment
from sim.engine.patterns import fits
from sim.engine.rows import ROW_BYTES, WIDTH
from sim.errors import BadInput
from sim.learning import tables
from sim.learning.features import features_of
from sim.learning.network import BANNED, MOST_KNOTS, MOST_KNOWN_MOVES, MOST_SLOTS, InputLayout, Network, Slot
from sim.learning.policy import MOST_BANS, Workspace, new_workspace

FORMAT = 1
_MAGIC = b"playtester player "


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

    def __getstate__(self) -> dict[str, Any]:
        return {member.name: getattr(self, member.name) for member in fields(self)}

    @cached_property
    def digest(self) -> str:
        """A hash of all that decides how it plays."""
        facts = json.dumps([asdict(self.plan), self.moves, self.sharpness, self.bans]).encode()
        return hashlib.sha256(facts + self.weights).hexdigest()[:16]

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
            features = [features_of(experiment, seat) for seat in range(experiment.players)]
            network = self.plan.new_network(features, self.moves, len(self.moves))
            tables.as_matrix(network.rows)[:] = self.rows
            self._networks[key] = network
        workspace = new_workspace(self._networks[key], self.sharpness)
        for label, name in self.bans:
            if fits(tuple(name), ban):
                workspace.banned_seats = -1
                workspace.bans.add(workspace.network.first_row_of(label) + BANNED)
        return workspace

    def to_bytes(self) -> bytes:
        facts = {name: value for name, value in self.__getstate__().items() if name != "weights"}
        body = json.dumps({**facts, "plan": asdict(self.plan)}).encode() + b"\n" + self.weights
        return b"%s%d\n%s\n%s" % (_MAGIC, FORMAT, hashlib.sha256(body).hexdigest().encode(), body)


def from_bytes(data: bytes, name: str) -> TrainedPlayer:
    first, _, rest = data.partition(b"\n")
    version = first.removeprefix(_MAGIC).strip()
    if not first.startswith(_MAGIC) or not version.isdigit() or len(version) > 9:
        raise BadInput(f"{name} is not a saved player. Make one with: simulate learn GAME -o FILE.player")
    if int(version) != FORMAT:
        raise BadInput(f"{name} is in format {int(version)}, which needs a later Playtester than this one.")
    digest, _, body = rest.partition(b"\n")
    try:
        if hashlib.sha256(body).hexdigest().encode() != digest:
            raise ValueError
        header, _, weights = body.partition(b"\n")
        return _checked(json.loads(header), weights)
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise BadInput(f"{name} is damaged. Copy it again, or make it again with: simulate learn") from None


def _checked(facts: dict[str, Any], weights: bytes) -> TrainedPlayer:
    """Compiled code trusts these numbers as places in memory, so each must be within its bounds."""
    given = facts.pop("plan")
    kinds = Slot.__annotations__.values()
    slots = [Slot(*(kind(value) for kind, value in zip(kinds, row, strict=True))) for row in given["slots"]]
    plan = InputLayout(
        tuple(slots), bool(given["imagines"]), bool(given["foresees"]), float(given["lead_steps"])
    )
    learnt = TrainedPlayer(**{**facts, "moves": tuple(map(int, facts["moves"]))}, plan=plan, weights=weights)
    sound = [
        len({slot[:3] for slot in slots}) == len(slots) <= MOST_SLOTS,
        all(slot.feature and slot.bucket >= 0 and abs(slot.usual) < 2**63 for slot in slots),
        all(1 <= slot.knots <= MOST_KNOTS and 0 < slot.scale <= 1 for slot in slots),
        len(set(learnt.moves)) == len(learnt.moves) <= MOST_KNOWN_MOVES,
        all(-(2**63) <= move < 2**63 for move in learnt.moves),
        len(weights) == ROW_BYTES * plan.rows_for(len(learnt.moves)),
        bool((np.abs(learnt.rows) < 1e6).all()),
        0 < learnt.sharpness < 1e6 and math.isfinite(plan.lead_steps),
        isinstance(learnt.game, str) and isinstance(learnt.players, int),
        all(isinstance(mapping, dict) for mapping in (learnt.rules, learnt.cards)),
        all(isinstance(sentence, str) for sentence in learnt.beaten_by),
        len(learnt.bans) <= MOST_BANS and isinstance(learnt.against, str) and 0 < learnt.effort < math.inf,
        all(label in learnt.moves and isinstance(".".join(name), str) for label, name in learnt.bans),
    ]
    if not all(sound):
        raise ValueError
    return learnt
