"""Whole games, made at random from the forms in forms.txt.

Each statement comes from a seed of its own, and any may be left out, so that Hypothesis can shrink a game.
"""

import random
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent


def read_forms(name):
    _, *parts = re.split(r"(?m)^\[([a-z][a-z ]*)\]\n", (HERE / name).read_text())
    return {
        kind: [
            [form.strip().replace("\\n", "\n") for form in re.split(";;|\n", group.strip())]
            for group in text.split("---")
        ]
        for kind, text in zip(parts[::2], parts[1::2], strict=True)
    }


FORMS = read_forms("forms.txt")
TOP = """
import itertools, math
from collections import Counter

deal = setup  # The test deals, so that each game has less to compile.
del setup

NEAR = [[1, 2], [5], [3, 1, 2]]
COSTS = {"farm": 2, "mill": 3, "grey": 8}
WEIGHTS = np.array([3, -1, 4, 1])

def at(items, place, default=0):
    return items[place % len(items)] if items else default

def small(items):
    return [item % 99 for item in items[:6]]

def add(items, item):
    if len(items) < 12:
        items.append(item % 99)

def evens(items):
    for item in items:
        if item % 2 == 0:
            yield item

def spent(state):
    state.points[0] -= 1
    return state.points[0] < 0
"""
LOCALS = {
    "i": "n % 7",
    "j": "2",
    "v": "1",
    "f": "1",
    "maybe": "None",
    "pair": "(n % 5, 1)",
    "word": '"keep"',
    "phase": "Phase.ACTION",
    "card": "state.deck[1]",
    "player": "state.people[0]",
    "unit": "state.boss",
    "row": "[n % 9, 4]",
    "mixed": "[1]",
    "nest": "[[2]]",
    "counts": "{1: 2}",
    "seen": "{2}",
    "scratch": "np.arange(4)",
}
ONE_TURN = """
    state.points[0] = 25
    state.out.clear()
    state.n = rule0(state, rules, dice, state.n, [1, 2])
"""
ASKING = f"""
def asking(state, count):
    for seat in range(count):
        yield state.ask(seat, "yielded", (seat, 5))

def turn(state, rules, dice):{ONE_TURN}    state.ask(state.seat, "end", (False, True))
"""
NUMBERED = f"""
def asking(state, count):
    yield from range(count)

def moves(state, rules, legal):
    legal.extend(range(3))

def play(state, rules, move, dice):
    state.n += move{ONE_TURN}    state.end_turn()
"""


@dataclass
class Writer:
    chance: random.Random
    functions: int
    asks: bool
    forms: dict

    def form(self, kind, depth):
        if kind in ("block", "inner block", "loop"):
            return self.block(kind, depth)
        if kind == "function":
            return f"rule{self.chance.randrange(self.functions)}"
        if kind.startswith("ask") and not self.asks:
            return self.form(kind[4:] or "int", 0)
        simple, *others = self.forms[kind]
        deeper = others and depth > 0 and self.chance.random() < (0.4 if kind == "statement" else 0.65)
        form = self.chance.choice(others[0] if deeper else simple)
        within = depth - 1 if deeper or kind != "statement" else 2
        return re.sub(r"<([a-z][a-z ]*)>", lambda found: self._inner(form, found, within), form)

    def _inner(self, form, found, depth):
        text = self.form(found[1], depth)
        # Python forbids := in a comprehension's sequence, and a question's options cannot come from another.
        while (
            ":=" in text
            and found[1] not in ("block", "inner block", "loop")
            and re.search(r" for |lambda", form)
        ) or ("state.ask" in form and re.search(r"\.ask|rule\d|EFFECTS", text) and " for " in text):
            text = self.form(found[1], depth)
        return text

    def block(self, kind, depth):
        lines = [self.form("statement", depth) for _ in range(self.chance.randint(1, 3))]
        if kind == "loop":
            jump = f"if {self.form('bool', 1)}: {self.chance.choice(('break', 'continue'))}"
            lines = ["if spent(state): break", *lines[:1], *[jump] * self.chance.randrange(2), *lines[1:]]
        return "\n" + textwrap.indent("\n".join(lines), "        " if kind == "inner block" else "    ")


def game_text(functions, asks, checked):
    """`functions` has a list of seeds for each, one for each statement."""
    parts = [(HERE / "table.py").read_text(), f"CHECKED = {checked}", TOP]
    for number, seeds in enumerate(functions):
        body = "\n".join(
            Writer(random.Random(seed), len(functions), asks, FORMS).form("statement", 2) for seed in seeds
        )
        used = [name for name in LOCALS if re.search(rf"(?<![.\w]){name}\b", body)]
        noted = [name for name in (*used, "other") if name not in ("player", "unit")]
        lines = [
            "if spent(state): return 0",
            *(f"{name} = {LOCALS[name]}" for name in used),
            body,
            *(f"note(state.out, {name})" for name in noted),
            "return len(state.out) % 97",
        ]
        parts.append(
            f"def rule{number}(state, rules, dice, n, other):\n" + textwrap.indent("\n".join(lines), "    ")
        )
    parts.append(f"EFFECTS = [{', '.join(f'rule{number}' for number in range(len(functions)))}]")
    return "\n\n".join([*parts, ASKING if asks else NUMBERED])
