"""Reading `--where`. It is parsed into steps for a stack, and is never run as code."""

import ast
import math
import re
from collections.abc import Iterator
from itertools import pairwise

from sim.engine.experiment import Experiment
from sim.errors import BadInput
from sim.observers import condition as steps
from sim.observers.condition import Steps
from sim.results.metrics import Metric
from sim.results.tally import ENDINGS
from sim.text import names

MATCHED = Metric("matched", "Games that match", "share", subject="the share of games that match")
LONGEST, MOST_STEPS = 500, 2000
EXAMPLE = '"stall >= 2 and turns > 30"'

Instruction = tuple[int, float]
_WORD = re.compile(r"""'[^']*'|"[^"]*"|“[^”]*”|(?<![\w.])[^\W\d]\w*(?:\.\w+)*""")
_KEYWORDS = ("and", "or", "not", "in")
_SIGNS = {"&&": " and ", "||": " or ", "≥": ">=", "≤": "<=", "≠": "!=", "<>": "!=", "=>": ">=", "=<": "<="}
_SIGNS |= {"÷": "/", "×": "*"}
_ARITHMETIC = {ast.Add: steps.ADD, ast.Sub: steps.SUBTRACT, ast.Mult: steps.MULTIPLY, ast.Div: steps.DIVIDE}
_NOT: list[Instruction] = [(steps.NUMBER, 0), (steps.EQUAL, 0)]


def read_condition(given: object, experiment: Experiment) -> tuple[str, Steps]:
    """Its text on one line, and its steps."""
    if not isinstance(given, str) or not 0 < len(text := " ".join(given.split())) <= LONGEST:
        raise BadInput(f"--where takes a condition of up to {LONGEST} letters, such as {EXAMPLE}.")
    return text, _Reader(text, experiment).read()


def for_a_folder(condition: str) -> str:
    """A folder would take a slash for part of a path, and forget all before it."""
    return condition.replace("/", "÷")


class _Reader:
    def __init__(self, text: str, experiment: Experiment) -> None:
        self._text, self._game, self._words = text, experiment.game, list[str]()
        game, seats = experiment.game, range(experiment.players)
        self._numbers: dict[str, Instruction] = {"turns": (steps.TURNS, 0), "length": (steps.TURNS, 0)}
        self._numbers |= {"true": (steps.NUMBER, 1), "false": (steps.NUMBER, 0)}
        for seat in seats:
            self._numbers[f"won.seat{seat + 1}"] = steps.SEAT_WON, seat
            self._numbers[f"won.player{seat + 1}"] = steps.PLAYER_WON, seat
            if game.has("score"):
                self._numbers[f"score.seat{seat + 1}"] = steps.SCORE, seat
        for prefix, step, own in (
            ("count", steps.EVENT, game.events),
            ("measure", steps.MEASURE, game.measures),
        ):
            for place, name in enumerate(own):
                self._numbers |= dict.fromkeys((name, f"{prefix}.{name}"), (step, place))
        # These two are compared with a word, and each word is a test of its own.
        winners: dict[str, Instruction] = {
            f"{word}{seat + 1}": (steps.SEAT_WON, seat) for word in ("", "seat") for seat in seats
        }
        winners |= {f"player{seat + 1}": (steps.PLAYER_WON, seat) for seat in seats}
        winners |= dict.fromkeys(("nobody", "none"), (steps.NOBODY_WON, -1))
        winners |= {role: (steps.ROLE_WON, place) for place, role in enumerate(game.roles)}
        endings: dict[str, Instruction] = {
            name: (steps.ENDED, place) for place, name in enumerate(ENDINGS, 1)
        }
        self._kinds = {"ending": endings, "winner": winners}

    def read(self) -> Steps:
        source = _WORD.sub(self._set_aside, self._text)
        for sign, usual in _SIGNS.items():
            source = source.replace(sign, usual)
        try:
            tree = ast.parse(re.sub(r"(?<![<>=!])=(?!=)", "==", source).strip(), mode="eval")
            return tuple(self._steps(tree.body))
        except (SyntaxError, RecursionError, MemoryError, OverflowError):
            raise self._unreadable() from None
        except ValueError as error:
            raise error if isinstance(error, BadInput) else self._unreadable() from None

    def _set_aside(self, word: re.Match[str]) -> str:
        """Python would not take every name, such as that of an event called `pass`."""
        if word[0].lower() in _KEYWORDS:
            return word[0].lower()
        self._words.append(word[0].strip("'\"“”"))
        return f" _{len(self._words) - 1} "

    def _word(self, node: ast.expr) -> str:
        if isinstance(node, ast.Name):
            return self._words[int(node.id[1:])]
        return str(node.value) if isinstance(node, ast.Constant) else ""

    def _unreadable(self) -> BadInput:
        return BadInput(
            f"--where {self._text!r} cannot be read. Compare names and numbers, and join those with and, or "
            f"and not, as in {EXAMPLE}. A shell needs the quotes."
        )

    def _steps(self, node: ast.expr) -> list[Instruction]:
        if isinstance(node, ast.Constant) and type(node.value) in (int, float) and math.isfinite(node.value):  # type: ignore[arg-type]
            return [(steps.NUMBER, float(node.value))]  # type: ignore[arg-type]
        if isinstance(node, ast.Name):
            return [self._number(self._word(node))]
        if isinstance(node, ast.BoolOp):
            return _joined(
                map(self._steps, node.values), steps.AND if isinstance(node.op, ast.And) else steps.OR
            )
        if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
            return _joined(map(self._steps, (node.left, node.right)), _ARITHMETIC[type(node.op)])
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return [*self._steps(node.operand), *_NOT]
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return [(steps.NUMBER, 0), *self._steps(node.operand), (steps.SUBTRACT, 0)]
        if isinstance(node, ast.Compare):
            pairs = zip(node.ops, pairwise([node.left, *node.comparators]), strict=True)
            return _joined((self._compared(sign, *pair) for sign, pair in pairs), steps.AND)
        raise self._unreadable()

    def _number(self, word: str) -> Instruction:
        if not names.find(word, self._numbers) and (kind := names.find(word, self._kinds)):
            raise BadInput(
                f"in --where, {kind} is tested with ==, != or in, "
                f"as in {kind} == {next(iter(self._kinds[kind]))}."
            )
        known = [*self._numbers, *self._kinds]
        return self._numbers[
            names.match(word, known, f"--where: {self._game.name} has nothing called", self._game.see)
        ]

    def _compared(self, sign: ast.cmpop, left: ast.expr, right: ast.expr) -> list[Instruction]:
        if isinstance(sign, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
            listed = isinstance(sign, ast.In | ast.NotIn) and isinstance(
                right, ast.Tuple | ast.List | ast.Set
            )
            if not (others := right.elts if listed else [right]):  # type: ignore[attr-defined]
                raise self._unreadable()
            equal = _joined((self._equal(left, other) for other in others), steps.OR)
            return [*equal, *_NOT] if isinstance(sign, ast.NotEq | ast.NotIn) else equal
        if isinstance(sign, ast.Gt | ast.GtE):
            left, right = right, left
        step = steps.LESS if isinstance(sign, ast.Lt | ast.Gt) else steps.AT_MOST
        return _joined(map(self._steps, (left, right)), step)

    def _equal(self, left: ast.expr, right: ast.expr) -> list[Instruction]:
        for one, other in ((left, right), (right, left)):
            if not names.find(self._word(one), self._numbers) and (
                kind := names.find(self._word(one), self._kinds)
            ):
                tests = self._kinds[kind]
                return [tests[names.match(self._word(other), tests, f"--where: there is no {kind}")]]
        return _joined(map(self._steps, (left, right)), steps.EQUAL)


def _joined(parts: Iterator[list[Instruction]], step: int) -> list[Instruction]:
    program = next(parts)
    for part in parts:
        program = [*program, *part, (step, 0)]
    if len(program) > MOST_STEPS:
        raise BadInput("--where has too many parts. Write a simpler condition.")
    return program
