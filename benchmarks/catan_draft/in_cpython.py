"""Plays `game.py` on Python's own objects, with none of Playtester, and prints its speed as JSON.

The few names of the kit that the game uses are stood in for here. A question simply calls `greedy`.
"""

import dataclasses
import json
import random
import runpy
import sys
import time
from collections import Counter
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any


class Options(list[Any]):
    question: str


class Dice(random.Random):
    def roll(self, sides: int) -> int:
        return 1 + int(self.random() * sides)

    def fraction(self) -> float:
        return self.random()


def load_game() -> dict[str, Any]:
    kit = SimpleNamespace(
        Rules=object,
        Events=object,
        State=object,
        option=lambda default, *words, **bounds: default,
        event=lambda meaning: 0,
        private=lambda: dataclasses.field(default_factory=list),
        strategy=lambda **params: lambda function: function,
        **dict.fromkeys(("players", "hidden", "per_seat", "tell"), lambda *given, **named: None),
        **dict.fromkeys(("track", "points", "split", "move_name"), lambda function: function),
    )
    sys.modules["sim"] = ModuleType("sim")
    vars(sys.modules["sim"])["kit"] = kit
    return runpy.run_path(str(Path(__file__).with_name("game.py")))


def play(game: dict[str, Any], dice: Dice) -> int:
    """Gives the number of turns."""
    rules, params, winners = game["Rules"](), SimpleNamespace(plan=0), list[int]()

    def ask(seat: int, question: str, options: list[Any]) -> Any:
        legal = Options(dict.fromkeys(options))
        legal.question, mover, state.seat = question, state.seat, seat
        answer = game["greedy"](state, rules, legal, dice, params)
        state.seat = mover
        return answer

    state = SimpleNamespace(
        seat=0,
        players=4,
        ask=ask,
        win=winners.append,
        events=game["Events"](),
        people=[game["Player"](hand=Counter()) for _ in range(4)],
        **{name: {} for name in ("terrain", "number", "ports", "owner", "roads")},
        **dict.fromkeys(("longest", "army", "offer")),
    )
    game["setup"](state, rules, dice)
    turns = 0
    while not winners:
        state.seat = turns % state.players
        game["turn"](state, rules, dice)
        turns += 1
    return turns


if __name__ == "__main__":
    game, dice, games = load_game(), Dice(1), int(sys.argv[1])
    start = time.perf_counter()
    turns = sum(play(game, dice) for _ in range(games))
    print(json.dumps({"games_a_second": games / (time.perf_counter() - start), "turns": turns / games}))
