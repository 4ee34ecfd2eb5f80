"""Each row of the table in docs/games.md is run, and held to an answer that was found another way."""

import json
import re
from pathlib import Path

import pytest

from sim.cli.main import simulate
from tests.examples import exact

ROOT = Path(__file__).parents[2]
ROWS = re.findall(
    r"^\| `(.+?)` \| `(.+?)` \| (\S+) ± (\S+) \| (\S+) \|$", (ROOT / "docs/games.md").read_text(), re.M
)
KNOWN = {
    "pig": lambda: {"win.seat1": exact.pig()[1]},
    "pig --players 1": lambda: {"turns.mean": exact.pig()[0]},
    "tic_tac_toe -s random": lambda: dict(
        zip(("win.seat1", "win.seat2", "end.draw", "turns.mean"), exact.tic_tac_toe(), strict=True)
    ),
    # Not exact: from 20 million games of another program.
    "connect_four -s random": lambda: {
        "win.seat1": 0.5558,
        "win.seat2": 0.4417,
        "end.draw": 0.00256,
        "turns.mean": 21.315,
    },
    "kuhn_poker -s random": lambda: {"score.seat1": exact.kuhn_poker()},
    "spies -s random": lambda: {"win.role.rebel": exact.spies()},
    "spies -s random --players 7": lambda: {"win.role.rebel": exact.spies(7, 3, (2, 3, 3, 4, 4))},
    "orchard -s fullest --set fruit=10 --set ravens=9 --set basket=2": lambda: {
        "end.win": exact.orchard("fullest", 10, 9, 2)
    },
}
for flag, rules in {
    "": {},
    " --set chute_to_26=48": {"chute_to_26": 48},
    " --set overshoot=wins": {"overshoot": "wins"},
}.items():
    KNOWN[f"chutes --players 1{flag}"] = lambda rules=rules: {"turns.mean": exact.chutes(**rules)[0]}
    KNOWN[f"chutes{flag}"] = lambda rules=rules: {"win.seat1": exact.chutes(**rules)[1]}
for flag, ravens in {"": 6, " --set ravens=5": 5}.items():
    for name in ("fullest", "random", "emptiest"):
        KNOWN[f"orchard -s {name}{flag}"] = lambda given=(name, 4, ravens): {"end.win": exact.orchard(*given)}


@pytest.mark.parametrize("arguments", KNOWN)
def test_an_example_gives_its_known_answers_and_the_docs_say_so(capsys, arguments):
    assert simulate([*arguments.split(), "--games", "1e6", "--seed", "1", "--format", "json"]) == 0
    metrics, known = json.loads(capsys.readouterr().out)["metrics"], KNOWN[arguments]()
    documented = {row[1]: row[2:] for row in ROWS if row[0] == arguments}
    assert documented.keys() == known.keys()
    for name, answer in known.items():
        value, low, high = (metrics[name][part] for part in ("value", "low", "high"))
        assert abs(value - answer) < high - low  # About four standard errors.
        for text, number in zip(documented[name], (value, (high - low) / 2, float(answer)), strict=True):
            assert text == f"{number:.{len(text.partition('.')[2])}f}"


@pytest.mark.parametrize(("name", "most"), [("pig", 60), ("connect_four", 90)])
def test_a_simple_game_is_a_short_file(name, most):
    assert len((ROOT / f"sim/examples/{name}.py").read_text().splitlines()) <= most
