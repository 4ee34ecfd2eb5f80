"""What the author of a game or a strategy imports. docs/kit.md is its reference."""

from sim.errors import BadRules
from sim.kit.bits import each_bit, lowest, pick, popcount, rarely, rotate, shl, shr, signed, without_lowest
from sim.kit.canvas import Canvas
from sim.kit.dice import Dice
from sim.kit.fields import array, choice, event, hands, hidden, per_seat, pile, private, room
from sim.kit.marks import answers, generic, measure, move_name, points, split, strategy, track
from sim.kit.narration import marked, tell
from sim.kit.options import by_design, column, option, ruling, table
from sim.kit.roles import roles
from sim.kit.scalars import Choice, Seat
from sim.kit.search import Search
from sim.kit.sequences import Array, Legal, PerSeat, Pile, Table
from sim.kit.state import Events, Row, Rules, State, players
from sim.kit.vector import Lanes, lanes
from sim.kit.views import Record

__all__ = [
    "Array", "BadRules", "Canvas", "Choice", "Dice", "Events", "Lanes", "Legal", "PerSeat", "Pile", "Record",
    "Row", "Rules", "Search", "Seat", "State", "Table", "answers", "array", "by_design", "choice", "column",
    "each_bit", "event", "generic", "hands", "hidden", "lanes", "lowest", "marked", "measure", "move_name",
    "option", "per_seat", "pick", "pile", "players", "points", "popcount", "private", "rarely", "roles",
    "room", "rotate", "ruling", "shl", "shr", "signed", "split", "strategy", "table", "tell", "track",
    "without_lowest",
]  # fmt: skip
