"""The compiler always comes to an end. What it cannot settle is played slowly, with the author's line."""

import pytest

from sim.compiler.model import function_builder
from sim.engine.experiment import plan
from sim.engine.rule_functions import functions_of
from tests.kit.writing import marked_line, totals, write_game

LOOP = "chain = 0\nfor step in range(3):  # here\n    chain = {}\nstate.total = 3"
UNSETTLED = {
    "a chain of pairs": (LOOP.format("(step, chain)"), ""),
    "a pair that doubles": (LOOP.replace("  # here", "").format("(chain, chain)  # here"), ""),
    "a function that nests its argument": (
        "state.total = depth(None, 3)",
        "def depth(chain, n):\n    return n and 1 + depth((n, chain), n - 1)  # here",
    ),
    "a generator that calls itself twice": (
        "state.total = sum(ones(move + 3))",
        "def ones(n):\n    if n < 2:\n        yield 1\n        return\n"
        "    yield from ones(n - 1); yield from ones(n - 2)  # here",
    ),
    "a function that passes itself a lambda": (
        "state.total = twice(lambda: 1, move + 2)",
        "def twice(then, n):\n    return twice(lambda: then() + 1, n - 1) if n > 0 else then()  # here",
    ),
}


@pytest.mark.parametrize("name", UNSETTLED)
def test_what_never_settles_is_played_slowly_at_the_authors_line(tmp_path, capsys, name):
    game = write_game(tmp_path, *UNSETTLED[name])
    assert totals(game).tolist() == [3]
    said = capsys.readouterr().err
    assert "plain Python" in said and f"game.py, line {marked_line(game)}:" in said


def test_the_work_of_one_translation_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(function_builder, "MAX_STEPS", 500)
    game = write_game(tmp_path, "state.total = len(sorted({dice.roll() for _ in range(3)}))  # here")
    [problem] = functions_of(plan(game, seed=1)).hooks["play"].task.translate().problems
    assert (problem.line, problem.is_fault) == (marked_line(game), False)
