"""Many small pieces of Python in one game, each played compiled and plain.

A file of pieces is made of paragraphs:

| a paragraph that | is |
|---|---|
| begins with `def`, `class`, `@`, `import`, `from` or a CONSTANT's `=` | put at the top of the game |
| has a line that begins with `return` | one piece |
| is anything else | a piece on each line, whose last statement is its value |

A piece has `state`, `rules` and `dice` from `table.py`, and the numbers `a`, `b`, `c` and `x` of `INPUTS`.
It must compile, agree with Python for each input, and give a value for at least one. A comment changes that:

| comment | means |
|---|---|
| `# raises` | It fails for each input, both ways. |
| `# limit: WORDS` | For some input, only compiled play fails, and says this. |
| `# refused: WORDS` | It is a fault, with this advice. |
| `# plain: WORDS` | It is left to plain Python, with this advice. |
"""

import dataclasses
import functools
import os
import re
import shutil
import textwrap
import warnings
from pathlib import Path

from sim import kit
from sim.compiler import assembly, machine
from sim.compiler.decoding import with_objects
from sim.engine.experiment import plan
from sim.engine.observation import seen
from sim.engine.rule_functions import functions_of
from sim.engine.seating import new_match
from sim.kit import heap, layout, mappings, views
from tests.compiler.calling import invoke

HERE = Path(__file__).parent
LEVEL = 3 if "PLAYTESTER_FUZZ" in os.environ else 0  # Optimising so much code takes five times as long.
INPUTS = [
    (3, -2, 1, 2.5),
    (0, 0, 2, 0.0),
    (-7, 3, 3, -1.5),
    (1, 1, 4, 0.1),
    (5, 8, 5, 3.0),
    (2, -1, 6, -0.75),
]
PLAY = """
def moves(state, rules, legal):
    legal.add(0)

def play(state, rules, move, dice):
    a, b, c, x = INPUTS[move % len(INPUTS)]
    PIECES[move // len(INPUTS)](state, rules, dice, a, b, c, x)
"""


@dataclasses.dataclass
class Piece:
    text: str
    body: str
    lines: range = range(0)

    def __post_init__(self):
        found = re.search(r"# (raises|limit|refused|plain)(?:: (.*))?$", self.text, re.MULTILINE)
        self.expects, self.words = found.groups("") if found else ("", "")


def read(text):
    """What goes at the top of the game, and the pieces."""
    top, pieces = [], []
    for paragraph in re.split(r"\n\n+(?=\S)", re.sub(r"(?m)^#.*\n", "", text).strip()):
        if re.search(r"(?m)^return\b", paragraph):
            pieces.append(Piece(paragraph, paragraph))
        elif re.match(r"def |class |@|import |from |[A-Z_0-9]+ = ", paragraph):
            top.append(paragraph)
        else:
            for line in paragraph.splitlines():
                *statements, value = line.partition("  # ")[0].split("; ")
                pieces.append(Piece(line, "\n".join([*statements, f"return {value}"])))
    return "\n\n".join(top), pieces


def write_game(folder, top, pieces):
    text = f"{(HERE / 'table.py').read_text()}\nINPUTS = {INPUTS}\n{top}\n"
    for number, piece in enumerate(pieces):
        start = text.count("\n") + 1
        text += f"def piece{number}(state, rules, dice, a, b, c, x):\n{textwrap.indent(piece.body, '    ')}\n"
        text += f"def noted{number}(state, *more):\n    note(state.out, piece{number}(state, *more))\n"
        piece.lines = range(start, text.count("\n") + 1)
    text += f"PIECES = [{', '.join(f'noted{number}' for number in range(len(pieces)))}]\n{PLAY}"
    shutil.copy(HERE / "cards.csv", folder)
    (folder / "game.py").write_text(text)
    return folder / "game.py"


def contents(value):
    """A part of a state as plain data. The room that a pile does not use may hold anything."""
    if isinstance(value, dict | mappings.Dict):
        return [(key, contents(item)) for key, item in value.items()]
    if isinstance(value, list | kit.Array | mappings.Set):
        return [contents(item) for item in value]
    if isinstance(value, views.Record):
        return {name: contents(getattr(value, name)) for name in value._shape.members if name[0] != "_"}
    return repr(value)


class Bench:
    def __init__(self, folder, top, pieces):
        self.pieces = pieces
        experiment = plan(write_game(folder, top, pieces), seed=1, jit=False)
        self.module, self.match = experiment.game.module, new_match(experiment, False)
        self.game, self.functions = experiment.game, functions_of(experiment)
        self.translation = self.functions.hooks["play"].task.translate()
        # A line with a problem is compiled as one that fails, so the other pieces can still be played.
        self.address, self._linker = assembly.link(*assembly.assemble(self.translation.text, LEVEL))
        self.starts = [self._dealt(seed) for seed in range(len(INPUTS))]

    def _dealt(self, seed):
        state, dice = views.clone(self.match.blank), views.new(layout.shape_of(kit.Dice))
        dice.position = seed
        self.game.setup(state, self.match.rules, _lent(dice, state))
        return state, dice

    def play(self, move, compiled):
        """What the piece gave and what it left in the state, or else its error."""
        state, dice = map(views.clone, self.starts[move % len(INPUTS)])
        try:
            if compiled:
                state = self._play_compiled(move, state, dice)
            else:
                with warnings.catch_warnings(action="ignore"):
                    self.module.play(state, self.match.rules, move, _lent(dice, state))
        except Exception as error:
            return error
        return state, dice.position

    def _play_compiled(self, move, start, dice):
        """Compiled code cannot read Python's objects, so it sets up a game that has any."""
        state, rules = (
            views.clone(self.match.blank if self.game.catalog else start, heap.SPARE),
            self.match.rules,
        )
        given = views.address(state), views.address(rules)
        if self.game.catalog:
            dice.position = move % len(INPUTS)
            invoke(self._setup[0], *given, views.address(dice))
        invoke(self.address, *given, move, views.address(dice))
        world = self.functions.world
        return with_objects(state, rules, world, machine.heap_types(world)) if self.game.catalog else state

    @functools.cached_property
    def _setup(self):
        return assembly.link(*assembly.assemble(self.functions.hooks["setup"].task.translate().text, LEVEL))

    def complaint(self, number):
        piece = self.pieces[number]
        problems = [each for each in self.translation.problems if each.line in piece.lines]
        found = [f"{'refused' if each.is_fault else 'plain'}: {each.text}" for each in problems]
        if found or piece.expects in ("refused", "plain"):
            fits = all(each.startswith(f"{piece.expects}:") and piece.words in each for each in found)
            return "" if found and fits else "; ".join(found) or "it compiled"
        seen, errors = set(), []
        for place, given in enumerate(INPUTS):
            plain, compiled = (self.play(number * len(INPUTS) + place, way) for way in (False, True))
            if isinstance(plain, Exception):
                errors.append(plain)
                if not isinstance(compiled, Exception):
                    return f"for {given}, only Python raises {plain!r}"
            elif isinstance(compiled, Exception):
                limit = self.translation.limits.get(compiled.limit)
                if not (piece.expects == "limit" and limit and piece.words in limit.text):
                    return f"for {given}, only compiled play fails: {limit}"
                seen.add("limit")
            elif difference := _difference(plain, compiled):
                return f"for {given}, {difference}"
        if len(errors) == len(INPUTS):
            return "" if piece.expects == "raises" else f"it always raises {errors[0]!r}"
        return "" if piece.expects in ("", *seen) else f"it never {piece.expects}"

    def complaints(self):
        stray = [
            f"line {each.line}: {each.text}"
            for each in self.translation.problems
            if not any(each.line in piece.lines for piece in self.pieces)
        ]
        found = ((piece, self.complaint(number)) for number, piece in enumerate(self.pieces))
        return [*stray, *(f"{piece.text}\n    -> {text}" for piece, text in found if text)]


def _lent(dice, state):
    return state._memory.graph.lend(dice) if state._memory.graph else dice


def _difference(plain, compiled):
    if plain[1] != compiled[1]:
        return "the dice differ"
    if views.raw(plain[0]).tobytes() == views.raw(compiled[0]).tobytes():
        return ""
    ours, theirs = contents(plain[0]), contents(compiled[0])
    if plain[0]._memory.graph:
        ours, theirs = (
            {name: repr(each) for name, each in seen(side[0], None).items()} for side in (plain, compiled)
        )
    return "; ".join(
        f"{name} is {ours[name]} plain and {theirs[name]} compiled"
        for name in ours
        if ours[name] != theirs[name]
    )
