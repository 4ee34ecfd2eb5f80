"""A study does no more work than it was asked for. These tests count that work, and time nothing."""

from collections import Counter

import pytest

import sim
from sim.engine import labels, memo
from sim.engine.experiment import plan
from sim.observers import block
from sim.replaying import move_names
from sim.studies.shared import guides, offers
from tests.why.conftest import PLANTED
from tests.why.test_bans import RARE


@pytest.fixture
def work(monkeypatch):
    """How many games were `played`, and how many were `followed` as plain Python for their moves' names."""
    counts, observe, follow = Counter(), block._attempt, move_names.names_offered

    def playing(experiment, statistics, games, *rest):
        counts["played"] += len(games)
        return observe(experiment, statistics, games, *rest)

    def following(*arguments):
        counts["followed"] += 1
        return follow(*arguments)

    monkeypatch.setattr(block, "_attempt", playing)
    monkeypatch.setattr(move_names, "names_offered", following)
    labels._names.cache_clear()
    return counts


def as_in_a_new_process(work):
    labels._names.cache_clear()
    work.clear()


def test_a_finished_folder_plays_nothing_again(work, tmp_path):
    settings = {"only": "sword.*", "games": 100, "seed": 1, "out": tmp_path / "out"}
    first = sim.moves(PLANTED, **settings)
    assert work["played"] > 100 and work["followed"]
    as_in_a_new_process(work)
    assert sim.moves(PLANTED, **settings).rows.equals(first.rows)
    assert not work


def test_names_are_learnt_once_for_each_edit_of_a_game(work, tmp_path):
    def names_with(text, seed):
        as_in_a_new_process(work)
        (tmp_path / "rare.py").write_text(text.replace("0.002", "0.5"))
        result = sim.moves(str(tmp_path / "rare.py"), games=40, seed=seed, pairs=0, jit=False)
        return set(result.tables["summary"].iloc[:, 0])

    assert names_with(RARE, 1) == {"take.stone", "take.stick", "take.jewel"}
    assert names_with(RARE, 2) == {"take.stone", "take.stick", "take.jewel"}
    assert not work["followed"]
    assert names_with(RARE.replace('"stick"', '"twig"'), 2) == {"take.stone", "take.twig", "take.jewel"}
    assert work["followed"]


def test_a_damaged_memo_is_worked_out_again(work):
    first = sim.moves(PLANTED, only="sword.*", games=40, seed=1)
    for path in memo.folder().iterdir():
        path.write_bytes(path.read_bytes()[:-3])
    as_in_a_new_process(work)
    assert sim.moves(PLANTED, only="sword.*", games=40, seed=1).rows.equals(first.rows)
    assert work["followed"]


def test_the_search_for_a_misspelt_move_is_shorter_in_a_longer_game(work, monkeypatch):
    monkeypatch.setattr(offers, "MOST_DECISIONS", 20_000)  # A game of Pig takes over 50.
    with pytest.raises(sim.BadInput, match="no move"):
        sim.moves("pig", only="push.hodl")
    assert work["played"] < 2 * (20 + 200 + 400) + 40


def test_a_move_of_one_word_is_not_suggested_as_a_group():
    with pytest.raises(sim.BadInput, match="Did you mean 'refresh'"):
        raise offers._no_such_move("refresh.*", {("refresh",), ("swap", "four")}, plan("pig", seed=1))


def test_pairs_are_not_screened_if_all_are_to_be_confirmed(work):
    settings = {"only": ["sword.true", "shield.true"], "rules": {"outfit": 0.32}, "games": 8000, "seed": 1}
    sim.moves(PLANTED, pairs=0, **settings)
    work.clear()
    assert len(sim.moves(PLANTED, **settings).about["pairs"]) == 1
    # The count; the free games and two bans; and afresh the free games, two bans and the pair.
    assert work["played"] == 8000 * (1 + 3 + 4)


def test_a_guide_is_tried_once(monkeypatch):
    trials = []
    monkeypatch.setattr(guides, "_audition", lambda table, player: trials.append(player) or "rollouts")
    for seed, guide in enumerate(["hold", "hold", "hold:mistakes=0.5"]):
        result = sim.run("pig", strategies=[f"mcts:rollouts=2,guide={guide}"], games=1, seed=seed)
        assert any("trust=rollouts" in assumption for assumption in result.assumptions)
    assert len(trials) == 2
