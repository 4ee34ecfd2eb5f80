"""Saved players. Those beside this file are never saved again: every later release must open them."""

import hashlib
import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import sim
from sim.engine.experiment import FLAT_STATE, plan
from sim.learning.player_file import from_bytes
from tests.learning.conftest import BRIEF, taught

STORED = Path(__file__).with_name("format_1.player")


@pytest.mark.parametrize(
    ("game", "name", "rival", "games", "figures"),
    [
        ("pig", "format_1", "hold", 2000, (0.493, 20.118)),
        ("tic_tac_toe", "format_1_imagining", "random", 1000, (0.9, 6.227)),
        (Path(__file__).with_name("herds.py"), "format_1_nested", "random", 500, (0.954, 16.822)),
        (Path(__file__).with_name("frosts.py"), "format_2", "greedy", 1000, (0.927, 1.617)),
    ],
)
def test_a_stored_player_still_plays_the_same(game, name, rival, games, figures):
    """The figures are those of the release that saved it."""
    path = STORED.with_stem(name)
    found = sim.run(game, strategies=[str(path), rival], games=games, seed=1).metrics.value
    assert (
        found["win.player1"],
        found["score.seat1" if name == "format_2" else "turns.mean"],
    ) == pytest.approx(figures, abs=1e-9)
    assert from_bytes(path.read_bytes(), name).to_bytes() == path.read_bytes()


def test_a_game_is_flat_only_for_a_player_of_format_1_and_says_so():
    game, saved = STORED.with_name("herds.py"), str(STORED.with_stem("format_1_nested"))
    flat, usual = (plan(game, seed=1, strategies=[strategy]) for strategy in (saved, "random"))
    assert (flat.assumptions, usual.assumptions) == ([FLAT_STATE], [])
    assert usual.game.catalog and not pickle.loads(pickle.dumps(flat.game)).catalog


def test_a_folder_knows_a_player_of_format_1_as_its_release_did():
    assert from_bytes(STORED.read_bytes(), "").digest == "149e7dfe543369a5"


def test_a_folder_is_not_extended_by_another_learner(simulate):
    """Release 0.2.0 saved this folder, and its `learned` was another player than today's."""
    shutil.copytree(STORED.with_name("saved_by_0_2_0"), "saved")
    ran = simulate("pig -s learned:effort=0.002 -s hold --seed 1 --games 2000 --out saved")
    assert ran.status == 2 and "still opens but cannot be extended" in ran.err
    assert sim.load("saved").metrics.value["win.player1"] == 0.46


def test_a_saved_player_runs_no_file(simulate):
    Path("bots.py").write_text(
        "open('ran', 'w')\ndef first(state, rules, legal, dice):\n    return legal[0]\n"
    )
    learnt = taught("pig", f"{BRIEF},from=hold").lineup[0].learnt
    for mentor in ("bots.py:first", "mcts:guide=bots.py:first"):
        Path("odd.player").write_bytes(replace(learnt, mentor=mentor).to_bytes())
        assert "a saved player may not run a file" in simulate("pig -s odd.player").err
    assert "a saved player is only data" in simulate("learn pig --from bots.py:first -o new.player").err
    assert not Path("ran").exists()


def test_a_saved_player_is_the_one_that_was_trained(simulate):
    assert simulate("learn pig --effort 0.002 --games 100 -o mine.player").status == 0
    saved, cached = (sim.run("pig", strategies=[each], games=500, seed=1) for each in ("mine.player", BRIEF))
    assert saved.rows.equals(cached.rows)


def resealed(change):
    """The stored player with other facts, and a checksum that fits them."""
    first, _, header, weights = STORED.read_bytes().split(b"\n", 3)
    change(facts := json.loads(header))
    body = json.dumps(facts).encode() + b"\n" + weights
    return b"\n".join([first, hashlib.sha256(body).hexdigest().encode(), body])


DAMAGE = {
    "empty": (lambda: b"", "is not a saved player"),
    "a pickle": (lambda: pickle.dumps(print), "is not a saved player"),
    "cut short": (lambda: STORED.read_bytes()[:-9], "is damaged"),
    "one bit": (lambda: STORED.read_bytes()[:-1] + b"\x01", "is damaged"),
    "later": (lambda: STORED.read_bytes().replace(b"player 1", b"player 3", 1), "format 3"),
    "more moves": (lambda: resealed(lambda facts: facts["moves"].append(7)), "is damaged"),
    "no plan": (lambda: resealed(lambda facts: facts.pop("plan")), "is damaged"),
    "wild knots": (
        lambda: resealed(lambda facts: facts["plan"]["slots"][0].__setitem__(3, -5)),
        "is damaged",
    ),
    "odd bans": (lambda: resealed(lambda facts: facts.update(bans=[[5, 5]])), "is damaged"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused(simulate, damage):
    content, cause = DAMAGE[damage]
    Path("bad.player").write_bytes(content())
    ran = simulate("pig -s bad.player")
    assert ran.status == 2 and f"bad.player {'is in ' if damage == 'later' else ''}{cause}" in ran.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"orchard -s {STORED}", "is a player of pig, not of orchard"),
        (f"pig --players 3 -s {STORED}", "learnt at a table of 2, not of 3"),
        ("pig -s missing.player", "there is no file missing.player"),
    ],
)
def test_a_player_of_another_game_is_refused(simulate, line, cause):
    ran = simulate(line)
    assert ran.status == 2 and cause in ran.err


def test_a_player_of_another_draft_is_refused(simulate):
    (game,) = sim.new("mine.py", "pig")
    Path("mine.player").write_bytes(taught(game).lineup[0].learnt.to_bytes())
    game.write_text(game.read_text().replace("pot", "kitty"))
    assert "learnt another draft of mine, in which it saw pot" in simulate("mine.py -s mine.player").err


def test_other_rules_are_allowed_with_a_warning(simulate):
    ran = simulate(f"pig -s {STORED} --set goal=50 --games 100 --format csv")
    assert ran.status == 0 and "learnt under other rules (goal=100)" in ran.err


def test_a_folder_keeps_a_copy(simulate, monkeypatch):
    first = simulate(f"pig -s {STORED} --games 200 --seed 1 --out saved --format csv")
    monkeypatch.chdir("saved")
    command = sim.load(".").command
    assert "sources/format_1.player" in command
    assert simulate(f"{command} --format csv").out == first.out
