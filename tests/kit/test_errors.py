import re
import shlex

import pytest

import sim
from sim.cli.main import simulate
from tests.kit.writing import block_of, marked_line, write_game

ABOVE = """\
import random, time
import numpy as np
COSTS = {"farm": 2}
SEEN = [0, 0]
MIXED = [1, "two"]

def nothing(state):
    state.total += 1
"""

WILL_NOT_COMPILE = {
    'state.total = COSTS["farm"].real()': "cannot be called",
    "state.total = MIXED[1]": "a word cannot be kept here",
    "state.totl += 1 << 2 >> 1": "State has no 'totl'. Did you mean 'total'?",
    "state.total = mvoe": "nothing called 'mvoe'. Did you mean 'move'?",
    "state.total = dice.randint(1, 6)": "Use .roll(sides)",
    "state.total = move / 2": "Divide with //",
    "state.total = len(range(move / 2))": "use // and not /",
    "state.total = SEEN[move / 2]": "use // and not /",
    "for card in set(state.pile): pass": "Loop over sorted(set(...))",
    "print(move)": "Add --no-jit",
    "state.total = random.randint(1, 6)": "chance must come from the dice",
    "state.total = np.random.randint(6)": "chance must come from the dice",
    "global SEEN; SEEN = 1": "Keep what changes in State",
    "SEEN[0] += 1": "Keep what changes in State",
    "SEEN.append(1)": "Keep what changes in State",
    "rules.players = 3": "the rules cannot change",
    "state.total = nothing(state) + 1": "with `return` and a value",
    "nothing(state, 1)": "too many positional arguments",
    "state.end_turn": "Put brackets after its name",
    'state.total = state.phase == "by"': "'by' is not one of buy or sell",
    'state.total = state.phase in ("buy", "sel")': "'sel' is not one of buy or sell",
    'state.total = state.total == "buy"': "a number never equals a word",
    "state.pile.add((1, 2))": "holds one number",
    "state.pile = 3": "by a list of its items",
    "state.total = int(time.time())": "time cannot be used during play",
}


@pytest.mark.parametrize(("line", "advice"), WILL_NOT_COMPILE.items())
def test_a_compile_error_gives_the_line_and_what_to_write(tmp_path, line, advice):
    game = write_game(tmp_path, f"{line}  # here", ABOVE)
    with pytest.raises(sim.GameError) as caught:
        block_of(game)
    cause, shown = str(caught.value).split("\n")
    assert cause.startswith(f"game.py, line {marked_line(game)}: ")
    assert advice in cause
    assert shown.strip() == f"{line}  # here"
    assert not re.search("numba|nopython|int64", cause, re.IGNORECASE)


def test_an_error_in_a_helper_names_the_helpers_file(tmp_path):
    (helper := tmp_path / "parts.py").write_text("def worth(state):\n    return state.totl  # here\n")
    game = write_game(tmp_path, "state.total = parts.worth(state)", "import parts")
    with pytest.raises(sim.GameError, match=rf"parts\.py, line {marked_line(helper)}: State has no"):
        block_of(game)


@pytest.mark.parametrize("jit", [True, False])
@pytest.mark.parametrize(
    "function",
    [
        "def score(state, rules, seat):  # here\n    state.total + seat",
        "@kit.strategy\ndef idle(state, rules, legal, dice):  # here\n    legal[0]",
    ],
)
def test_a_missing_return_names_its_function(tmp_path, function, jit):
    game = write_game(tmp_path, "pass", function)
    with pytest.raises(sim.GameError, match=rf"line {marked_line(game)}: (score|idle) must return"):
        block_of(game, jit=jit)


def test_a_traceback_is_shown_only_under_debug(tmp_path, capsys):
    game = str(write_game(tmp_path, "state.totl = 1"))
    for flags, shown in (([], False), (["--debug"], True)):
        assert simulate([game, "--games", "10", *flags]) == 2
        assert ("Traceback" in capsys.readouterr().err) == shown


RARE = """\
if dice.below(20_000) == 0:
    if rules.fault == "index":
        state.total = state.pile[move]  # index
    elif rules.fault == "division":
        state.total = 1 // move  # division
    elif rules.fault == "assert":
        assert move, f"the move was {move}"  # assert
    elif rules.fault == "empty":
        state.pile.draw()  # empty
    else:
        state.total = deeper(move)"""
RARE_ABOVE = """\
class Rules(kit.Rules):
    fault = kit.ruling("Which?", "index", "division", "assert", "empty", "recursion")

def deeper(depth):
    return 0 if depth < 0 else 3 * deeper(depth + 1) + deeper(depth + 2)  # recursion
"""


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("index", "index 0 is out of range"),
        ("division", "division by zero"),
        ("assert", "an assert failed: the move was 0"),
        ("empty", "the pile is empty"),
        ("recursion", "a function calls itself without end"),
    ],
)
def test_a_rare_failure_names_the_game_and_line_and_its_command_replays_it(tmp_path, capsys, fault, cause):
    game = write_game(tmp_path, RARE, RARE_ABOVE)
    line = next(n for n, text in enumerate(game.read_text().splitlines(), 1) if text.endswith(f"# {fault}"))
    assert simulate([str(game), "--games", "1e6", "--seed", "1", "--set", f"fault={fault}"]) == 2
    error = capsys.readouterr().err
    told = re.search(rf"game failed in game ([\d,]+), turn 1\. game\.py, line {line}: {cause}", error)
    command = shlex.split(error.partition("Replay it with: simulate")[2])
    assert int(told[1].replace(",", "")) == int(command[-1]) > 100
    assert simulate(command) == 2
    assert told[0] in capsys.readouterr().err


def test_print_works_without_the_compiler(tmp_path, capsys):
    assert simulate([str(write_game(tmp_path, 'print("hello", move)')), "--games", "3", "--no-jit"]) == 0
    assert capsys.readouterr().out.count("hello 0") == 3
