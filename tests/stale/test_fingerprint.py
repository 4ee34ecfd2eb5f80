"""A fingerprint changes with all that a function can reach, and with nothing else."""

import os
import subprocess
import sys
import types

import pytest

from sim.compiler import fingerprint

HEAD = """
import collections, dataclasses, enum, fractions, functools, re, types, typing
import numpy as np
from sim import kit
"""
# Each has a 1 and a 2 to put in place of the ?.
CASES = {
    "constant": "X = ?",
    "kind of number": "X = (1, 1.0)[? - 1]",
    "named tuple's fields": "X = collections.namedtuple('X', ['a', 'b'][:: 3 - 2 * ?])",
    "named tuple's default": "class X(typing.NamedTuple):\n a: int = ?",
    "named tuple": "X = collections.namedtuple('X', 'a')(?)",
    "enum": "class X(enum.Enum):\n A = ?",
    "flag": "class F(enum.IntFlag):\n A = 1\n B = 2\nX = F(?)",
    "set of members": "class E(enum.Enum):\n A = 1\n B = 2\n C = 3\nX = {E(?), E.C, 'a', 'b', ('c', None)}",
    "dataclass": "@dataclasses.dataclass(frozen=True)\nclass X:\n a: int = ?",
    "factory": "@dataclasses.dataclass\nclass X:\n a: int = dataclasses.field(default_factory=lambda: ?)",
    "instance": "class C:\n pass\nX = C()\nX.a = ?\nX.me = X",
    "slots": "@dataclasses.dataclass(slots=True)\nclass C:\n a: int\nX = C(?)",
    "attribute": "class B:\n a = ?\nclass X(B):\n pass",
    "property": "class X:\n a = property(lambda self: ?)",
    "cached property": "class X:\n a = functools.cached_property(lambda self: ?)",
    "static method": "class X:\n a = staticmethod(lambda: ?)",
    "class method": "class X:\n a = classmethod(lambda cls: ?)",
    "bound method": "X = {'a': ?}.get",
    "dict": "X = {'a': [lambda: ?]}",
    "dict's order": "X = dict([('a', 0), ('b', 0)][:: 3 - 2 * ?])",
    "default dict": "X = collections.defaultdict(lambda: ?)",
    "counter": "X = collections.Counter('a' * ?)",
    "partial": "X = functools.partial(max, ?)",
    "cached": "Y = ?\nX = functools.cache(lambda: Y)",
    "wrapped": "X = functools.wraps(max)(lambda: ?)",
    "closure": "X = (lambda y: lambda: y)(?)",
    "default": "def X(*, a=?): pass",
    "function's attribute": "def X(): pass\nX.a = ?",
    "array": "X = np.arange(5000); X[2500] = ?",
    "array of objects": "X = np.array([{'a': ?}])",
    "fraction": "X = fractions.Fraction(?, 3)",
    "pattern": "X = re.compile('?')",
    "module": "M = types.ModuleType('m'); M.a = ?\ndef g(m): return m.a\ndef X(): return g(M)",
    "computed name": "M = types.ModuleType('m'); M.a1 = ?\ndef X(n): return getattr(M, f'a{n}')",
    "globals": "a1 = ?\ndef X(n): return globals()[f'a{n}']",
    "starting value": "class X(kit.State):\n a: int = ?",
    "nested starting value": "class R(kit.Record):\n a: int = ?\nclass X(kit.State):\n r = kit.per_seat(R)",
    "shape": "from sim.kit import layout\nclass R(kit.Record):\n a = kit.pile(?)\nX = layout.shape_of(R)",
    "njit": "import numba\nY = ?\nX = numba.njit(lambda: Y)",
    "vectorize": "import numba\nY = ?\nX = numba.vectorize(lambda a: a + Y)",
}


def printed(text):
    space = {"__name__": "__main__"}
    exec(f"{HEAD}{text}\ndef play(state): return X, state.seat", space)
    return fingerprint.fingerprint(space["play"])


def all_printed():
    return [printed(text.replace("?", "1")).hex() for text in CASES.values()]


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_an_edit_is_noticed(text):
    first, again, second = (printed(text.replace("?", digit)) for digit in "112")
    assert first == again != second


def test_it_is_the_same_in_another_process():
    code = f"from {__name__} import all_printed; print(*all_printed())"
    environment = {**os.environ, "PYTHONHASHSEED": "5"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True)
    assert dict(zip(CASES, done.stdout.decode().split(), strict=True)) == dict(
        zip(CASES, all_printed(), strict=True)
    )


def test_what_is_not_reached_does_not_count():
    assert printed("X = 1") == printed("\n\nseat = 3\nother = iter(())\nX = 1")


def test_an_import_inside_a_function_is_followed(monkeypatch):
    monkeypatch.setitem(sys.modules, "house_rules", module := types.ModuleType("house_rules"))
    prints = set()
    for module.GOAL in (1, 2):
        prints.add(printed("def X():\n from house_rules import GOAL\n return GOAL"))
    assert len(prints) == 2


@pytest.mark.parametrize(
    "text",
    ["X = (a for a in ())", "import threading\nX = [threading.Lock()]", "X = np.frompyfunc(abs, 1, 1)"],
)
def test_what_cannot_be_seen_into_is_not_guessed_at(text):
    with pytest.raises(fingerprint.Opaque):
        printed(text)
