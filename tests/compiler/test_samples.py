"""Whole games that once gave a wrong or a stale number, and the right one for each."""

import re
import shutil
import sys
import types

import pytest

import sim
from sim.compiler import machine
from sim.loading.spelling import words_in_play
from tests.compiler.harness import HERE
from tests.kit.writing import block_of, marked_line, totals, write_game

SAMPLES = HERE / "samples"
BOTH_WAYS = pytest.mark.parametrize("jit", [True, False])
RIGHT = {
    "list_fraction": 0.5,
    "map_rows": 803,
    "neg_power": 0.5,
    "generator": 2,
    "none_eq": 4.8,
    "swap_piles": 3,
    "dict_of_dicts": 6,
    "mutual_reference": 6,
    "ordinary_class": 6,
}


def mean_of(game, games=10, metric="out.mean", **settings):
    return sim.run(game, games=games, seed=1, **settings).metrics.value[metric]


@BOTH_WAYS
@pytest.mark.parametrize("name", RIGHT)
def test_a_sample_gives_what_python_gives(name, jit, capsys):
    assert mean_of(SAMPLES / f"{name}.py", jit=jit) == pytest.approx(RIGHT[name])
    assert "plain Python" not in capsys.readouterr().err


@BOTH_WAYS
@pytest.mark.parametrize(
    "name", ["alias_loop", "alias_dict", "alias_stored", "shared_object", "subclass_lost"]
)
def test_a_variable_follows_its_object(name, jit, capsys):
    assert mean_of(SAMPLES / f"{name}.py", metric="win.seat1", jit=jit) == 1
    assert "plain Python" not in capsys.readouterr().err


@BOTH_WAYS
@pytest.mark.parametrize(("name", "cause"), [("sqrt_neg", "domain|nonnegative"), ("zip_strict", "zip")])
def test_a_sample_stops_where_python_raises(name, cause, jit):
    with pytest.raises(sim.GameError, match=rf"{name}\.py, line \d+: .*({cause})"):
        mean_of(SAMPLES / f"{name}.py", jit=jit)


def test_a_sets_order_is_refused():
    with pytest.raises(sim.GameError, match=r"line \d+: a set has no fixed order"):
        mean_of(SAMPLES / "set_order.py")


def test_a_function_with_a_default_may_call_itself():
    compiled, plain = (block_of(SAMPLES / "recursion_default.py", 50, jit=jit) for jit in (True, False))
    assert compiled.outcomes.tolist() == plain.outcomes.tolist() and len(set(plain.outcomes)) == 2


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def copied(folder, *names):
    return [folder / shutil.copy(SAMPLES / name, folder) for name in names]


def assert_noticed(game, change, before, after, out, metric="out.mean"):
    assert mean_of(game, metric=metric, out=out) == before
    change()
    assert mean_of(game, metric=metric) == after
    with pytest.raises(sim.BadInput, match="has changed since"):
        mean_of(game, 20, metric, out=out)


def test_exchanging_a_named_tuples_fields_is_noticed(tmp_path):
    (game,) = copied(tmp_path, "named_tuple.py")
    fields = "cost: int\n    power: int", "power: int\n    cost: int"
    assert_noticed(game, lambda: edit(game, *fields), 9, 1, tmp_path / "out")


def test_an_edit_to_a_data_file_is_noticed(tmp_path):
    game, odds = copied(tmp_path, "data_file.py", "odds.json")
    odds.write_text("[1]")
    assert_noticed(game, lambda: odds.write_text("[0]"), 1, 0, tmp_path / "out", "win.seat1")


@pytest.mark.parametrize(
    ("text", "use"),
    [
        ("N = 1", "house.N"),
        ("import numpy\nTABLE = numpy.array([[1, 7]])", "house.TABLE[0, move]"),
        ("import numba\n@numba.vectorize\ndef worth(a):\n    return a + 1", "house.worth(move)"),
        ("import numba\nworth = numba.njit('int64(int64)')(lambda a: a + 1)", "house.worth(move)"),
    ],
)
def test_an_edit_to_an_installed_module_is_noticed(tmp_path, monkeypatch, capsys, text, use):
    (site := tmp_path / "site").mkdir()
    (site / "house.py").write_text(text)
    monkeypatch.syspath_prepend(site)
    game = write_game(tmp_path, f"state.total = {use}", "import house")
    try:
        assert_noticed(game, lambda: edit(site / "house.py", "1", "2"), 1, 2, tmp_path / "out", "total.mean")
    finally:
        sys.modules.pop("house", None)
    assert "plain Python" not in capsys.readouterr().err


def test_a_fields_starting_value_in_a_notebook_is_noticed(tmp_path):
    path = write_game(tmp_path, "state.total += 1")
    notebook = types.ModuleType("__main__")

    def run_cell(start):
        path.write_text(re.sub("total: int.*", f"total: int = {start}", path.read_text()))
        exec(compile(path.read_text(), str(path), "exec"), vars(notebook))

    run_cell(1)
    assert_noticed(notebook, lambda: run_cell(5), 2, 6, tmp_path / "out", "total.mean")


def test_a_strategys_memory_does_not_depend_on_threads():
    bot = f"{SAMPLES / 'remembering_bot.py'}:counter"
    one, two = (mean_of("pig", 4000, "turns.mean", strategies=[bot], threads=count) for count in (1, 2))
    assert one == two


MANY_FAULTS = """\
import random, statistics

def setup(state, rules, dice):
    state.total = 1 / 2  # here
    state.totl = 1  # here

def worth(state):
    print(state.total)  # here
    return statistics.mean(state.pile)  # slow

def score(state, rules, seat):
    return state.total.cost  # here

@kit.strategy
def unused(state, rules, legal, dice):
    return random.choice(legal)  # here
"""


def test_one_run_reports_every_problem_of_a_file(tmp_path):
    game = write_game(
        tmp_path, "for card in set(state.pile):  # here\n    stat  # here\nworth(state)", MANY_FAULTS
    )
    with pytest.raises(sim.GameError, match="there are 7 problems") as caught:
        block_of(game)
    lines = list(enumerate(game.read_text().splitlines(), 1))
    wanted = [number for mark in ("# here", "# slow") for number, line in lines if line.endswith(mark)]
    assert list(map(int, re.findall(r"game\.py, line (\d+)", str(caught.value)))) == wanted


def test_checked_false_turns_the_run_time_checks_off(tmp_path):
    body = "state.total = (move + 3) * 2**62 >> 62  # here\nstate.total += state.pile[move]"
    with pytest.raises(sim.GameError, match=r"line .*: (a whole number outgrew|index 0 is out of range)"):
        totals(write_game(tmp_path, body))
    assert len(totals(write_game(tmp_path, body, "CHECKED = False", "unchecked.py"))) == 1


DEEP = "def depth(left):\n    return 1 + depth(left - 1) if left else 0  # here"


@BOTH_WAYS
def test_calls_may_go_as_deep_either_way(tmp_path, jit):
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    try:
        assert totals(write_game(tmp_path, "state.total = depth(move + 1990)", DEEP), jit=jit)[0] == 1990
        game = write_game(tmp_path, "state.total = depth(move + 9000)", DEEP, "deeper.py")
        with pytest.raises(sim.GameError, match=f"line {marked_line(game)}: .* over 2,000 calls deep"):
            totals(game, jit=jit)
    finally:
        sys.setrecursionlimit(limit)


@pytest.mark.parametrize(
    "call",
    ["sum(depth(left - 1) for _ in [0])", "max([depth(left - 1) for _ in [0]])"],
)
def test_a_replay_follows_deep_calls_through_generators(tmp_path, call):
    depth = f"def depth(left):\n    return 1 + {call} if left else 0  # here"
    game = write_game(tmp_path, "state.total = depth(move + 1990)", depth)
    assert "Seat 1" in sim.replay(game, seed=1, index=0, jit=False).to_dict()["ending"]
    game = write_game(tmp_path, "state.total = depth(move - 1)", depth, "endless.py")
    with pytest.raises(sim.GameError, match=f"line {marked_line(game)}: .* without end"):
        sim.replay(game, seed=1, index=0, jit=False)


def test_only_words_that_play_can_meet_may_be_misspelt_cards():
    text = """
__all__ = ["State"]
TITLE, FIRST = "Estates", 1
WORST = "Wich"
FEARED = [WORST]
def turn(state):
    "Gardeners"
    if state.ask(0, "mine", ["Golf"]) in FEARED:
        raise ValueError("Curses")
"""
    assert words_in_play([text]) == {"Wich", "Golf"}


def test_plain_dominion_translates_nothing(monkeypatch):
    monkeypatch.setattr(machine.Task, "translate", None)
    monkeypatch.setattr("sim.engine.rule_functions._functions", sim.engine.rule_functions.RuleFunctions)
    assert block_of("dominion", jit=False).turns[0] > 10


@pytest.mark.parametrize(
    ("name", "metric", "value"),
    [
        ("five_dice", "mark.mean", 507.185),
        ("four_in_a_row", "turns.mean", 24.4),
        ("traders", "turns.mean", 18.665),
    ],
)
def test_a_game_written_for_the_first_release_still_compiles_and_gives_what_it_gave(
    name, metric, value, capsys
):
    assert mean_of(HERE / "released" / f"{name}.py", 200, metric) == pytest.approx(value, abs=1e-9)
    assert "plain Python" not in capsys.readouterr().err


def test_a_newcomers_first_draft_of_catan_compiles_and_lasts_as_long_as_in_cpython(capsys):
    """With none of Playtester, on Python's own objects, random players take 300 ± 11 turns."""
    turns = mean_of(SAMPLES / "catan_first_draft.py", 400, "turns.mean")
    assert turns == pytest.approx(300, abs=16) and "plain Python" not in capsys.readouterr().err
