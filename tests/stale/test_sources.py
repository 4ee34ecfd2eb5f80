"""A folder, a long-lived process and a cluster all notice what changes play, and only that."""

import importlib
import os
import pickle
import py_compile
import shutil
import sys
import types
from pathlib import Path

import pytest

import sim
from sim.engine.experiment import plan
from sim.observers.block import play_block

GAME = """
from sim import kit
{top}
PLAYERS = kit.players(2)
class Rules(kit.Rules):
    prepared: int
class State(kit.State):
    out: int = {start}
def prepare(rules):
    rules.prepared = {prepared}
def moves(state, rules, legal):
    legal.add(0)
def play(state, rules, move, dice):
    {inside}
    state.out += rules.prepared + {played}
    state.win(0)
@kit.measure
def out(state, rules):
    return state.out
"""
BESIDE = "from pathlib import Path\nDATA = Path(__file__).parent / 'n.txt'"
LOADER = "import functools\n@functools.cache\ndef number(): return int(open('game/n.txt').read())"
ARROW = "import pyarrow.csv\ndef number(path): return pyarrow.csv.read_csv(path)['n'][0].as_py()"
MAPPED = "import pyarrow\nN = int(pyarrow.memory_map(f'{DATA.parent}/m.txt').read())"
# The game's parts, and another file, which has a ? for the game's result.
CASES = {
    "data on import": ({"top": f"{BESIDE}\nN = int(DATA.read_text())", "played": "N"}, "game/n.txt", "?"),
    "data in prepare": ({"top": BESIDE, "prepared": "int(DATA.read_text())"}, "game/n.txt", "?"),
    "working folder": ({"top": "N = int(open('n.txt').read())", "played": "N"}, "n.txt", "?"),
    "data read once": ({"top": LOADER, "prepared": "number()"}, "game/n.txt", "?"),
    "numpy": ({"top": "import numpy", "prepared": "int(numpy.loadtxt('n.txt'))"}, "n.txt", "?"),
    "native": ({"top": ARROW, "prepared": "number('game/n.txt')"}, "game/n.txt", "n\n?"),
    "native, computed": (
        {"top": f"{ARROW}\nN = number('game/n' + '.txt')", "played": "N"},
        "game/n.txt",
        "n\n?",
    ),
    "native, by f-string": (
        {"top": f"{BESIDE}\n{MAPPED}", "played": "N"},
        "game/m.txt",
        "?",
    ),
    "native, by Path": ({"top": f"{BESIDE}\n{ARROW}", "prepared": "number(DATA)"}, "game/n.txt", "n\n?"),
    "installed": ({"top": "from house import N", "played": "N"}, "site/house.py", "N = ?"),
    "folder": ({"top": "from parts.n import N", "played": "N"}, "game/parts/n.py", "N = ?"),
    "package": ({"top": "import parts", "played": "parts.N"}, "game/parts/__init__.py", "N = ?"),
    "late": ({"inside": "from parts import n", "played": "n.N"}, "game/parts/n.py", "N = ?"),
    "late, installed": ({"inside": "import house", "played": "house.N"}, "site/house.py", "N = ?"),
}


def text_of(**parts):
    return GAME.format(**{"top": "", "start": 0, "prepared": 0, "inside": "", "played": 0} | parts)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def result(game="game/game.py", games=10, **settings):
    found = sim.run(game, games=games, seed=1, **{"jit": False} | settings)
    return found.metrics.value["out.mean"]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "site")
    yield
    sys.modules.pop("house", None)


@pytest.fixture(params=CASES)
def edit(request):
    parts, name, text = CASES[request.param]
    write("game/game.py", text_of(**parts))
    write(name, text.replace("?", "1"))
    importlib.invalidate_caches()
    return lambda number: write(name, text.replace("?", str(number)))


def test_an_edit_is_seen_and_refused_and_undoing_it_is_accepted(edit):
    assert result(out="out") == 1
    edit(2)
    assert result() == 2
    with pytest.raises(sim.BadInput, match="has changed since"):
        result(games=20, out="out")
    edit(1)
    assert result(games=20, out="out") == 1


def test_a_worker_needs_none_of_the_files(edit, tmp_path):
    experiment = plan("game/game.py", seed=1, jit=False)
    name, parcel = (experiment.code, experiment.key), pickle.dumps(experiment)
    shutil.rmtree("game")
    Path("n.txt").unlink(missing_ok=True)
    arrived = pickle.loads(parcel)
    assert (arrived.code, arrived.key) == name and Path.cwd() == tmp_path
    assert result(arrived.game) == 1


def test_a_folder_is_extended_from_its_own_copy_of_the_data(monkeypatch):
    write("game/game.py", text_of(top=f"{BESIDE}\nN = int(DATA.read_text())", played="N"))
    write("game/n.txt", "4")
    result(out="out")
    shutil.rmtree("game")
    monkeypatch.chdir("out")
    assert result("sources/game.py", games=20, out=".") == 4


def test_data_that_is_read_natively_is_saved_and_other_files_are_not():
    write("game/game.py", text_of(top=f"{ARROW}\nN = number('game/%s.txt' % 'N'.lower())", played="N"))
    write("game/n.txt", "n\n4")
    write("game/private.txt", "")
    assert result(out="out") == 4
    assert sorted(os.listdir("out/sources")) == ["game.py", "n.txt"]
    assert sys.getprofile() is None


def test_an_edit_within_a_second_is_seen_and_the_modules_bytecode_is_left_alone():
    write("site/house.py", "N = 1")
    write("game/game.py", text_of(top="from house import N", played="N"))
    bytecode, times = Path(py_compile.compile("site/house.py")), os.stat("site/house.py")
    before = bytecode.read_bytes()
    assert result() == 1
    write("site/house.py", "N = 2")
    os.utime("site/house.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert result() == 2
    assert bytecode.read_bytes() == before


def test_a_cluster_gets_the_data_and_refuses_what_it_cannot_get():
    write("game/game.py", text_of(top=f"{BESIDE}\nN = int(DATA.read_text())", played="N"))
    write("game/n.txt", "4")
    assert result(scheduler="local", threads=1) == 4
    write("game/game.py", text_of(top=f"import os\nN = int(os.getpid() == {os.getpid()})", played="N"))
    with pytest.raises(sim.BadInput, match="not the same on a worker"):
        result(scheduler="local", threads=1)


def test_compiled_play_sees_a_constant_that_is_changed_in_memory():
    write("site/house.py", "N = 1")
    write("game/game.py", text_of(top="import house", played="house.N"))
    assert result(jit=True) == 1
    sys.modules["house"].N = 2
    assert result(jit=True) == 2


def test_two_drafts_files_of_one_name_never_meet(monkeypatch):
    monkeypatch.setitem(sys.modules, "n", mine := types.ModuleType("n"))
    for number in (1, 2):
        write(f"{number}/game.py", text_of(inside="from n import N", played="N"))
        write(f"{number}/n.py", f"from more.inner import N\nN *= {number}")
        write(f"{number}/more/inner.py", "from .last import N")
        write(f"{number}/more/last.py", f"N = {number}")
    first, second = (plan(f"{number}/game.py", seed=1).game for number in (1, 2))
    assert list(first.files) == ["game.py", "n.py", "more/inner.py", "more/last.py"]
    assert [result(game) for game in (first, second, first)] == [1, 4, 1]
    assert sys.modules["n"] is mine and "more" not in sys.modules


def notebook(more="", **parts):
    module = types.ModuleType("__main__")
    exec(text_of(**parts) + more, vars(module))
    return module


def test_a_notebook_is_known_by_what_play_reaches():
    assert result(notebook("leftover = object().__repr__", start=3), out="out") == 3
    assert result(notebook("def later(): pass\nwin = iter(())", start=3), games=20, out="out") == 3
    for changed in (notebook(start=4), notebook(start=3, prepared=1), notebook(start=3, played=1)):
        with pytest.raises(sim.BadInput, match="has changed since"):
            result(changed, games=30, out="out")


def test_a_module_is_its_file_until_it_is_changed():
    write("site/house.py", text_of(top="N = 1", played="N"))
    module = importlib.import_module("house")
    assert result(module, out="out") == result("site/house.py", games=20, out="out") == 1
    module.N = 2
    assert result(module) == 2
    with pytest.raises(sim.BadInput, match="has changed since"):
        result(module, games=30, out="out")


def test_what_cannot_be_fingerprinted_is_saved_but_not_extended():
    write("game/game.py", text_of(top="import threading\nLOCK = threading.Lock()", played="LOCK.locked()"))
    assert result(out="out") == 0
    with pytest.raises(sim.BadInput, match="depends on a lock, which could have changed unseen"):
        result(games=20, out="out")


def test_a_game_that_is_only_its_text_keeps_the_name_that_the_first_release_gave_it():
    write("game/game.py", text_of(top="import math\nfrom goal import N", played="N"))
    write("game/goal.py", "N = 1")
    experiment = plan("game/game.py", seed=1)
    assert (experiment.key, experiment.code) == ("f7e6783ea8d9397e", "972d3045bec31fa3")


REMEMBERING = """
from sim import kit
@kit.generic(memory=lambda params: 1)
@kit.strategy
def counter(state, rules, legal, dice, search):
    search.ints[0] += 1
    search.floats[0] += 2
    search.copies[3].turn += 4
    search.played += 1
    count = search.ints[0] + int(search.floats[0]) + search.copies[3].turn + search.played
    return legal[int(count % 3 == 0)]
"""


@pytest.mark.parametrize("jit", [True, False])
def test_a_strategy_remembers_nothing_of_earlier_games(jit):
    write("bot.py", REMEMBERING)
    experiment = plan("pig", seed=1, strategies=["bot.py:counter"], rules={"goal": 20}, jit=jit)
    alone = [play_block(experiment, index, index + 1).turns[0] for index in range(20)]
    assert play_block(experiment, 0, 20).turns.tolist() == alone
