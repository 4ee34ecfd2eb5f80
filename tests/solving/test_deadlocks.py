"""Proofs that a game is stuck, in the studies that only sample."""

import gzip
import json

import sim
from sim.engine.experiment import plan
from sim.observers.block import play_block
from tests.solving.conftest import AWKWARD, GOOSE, SKIRMISH, run, said, values


def test_a_run_counts_what_the_author_would_have_declared_and_says_what_repeats():
    proved, declared = (run(GOOSE, games=2000, rules={"declare": declares}) for declares in (False, True))
    deadlocks = values(proved)["end.deadlock"]
    assert deadlocks == values(declared)["end.deadlock"] > 0.2 and values(proved)["end.timeout"] == 0
    # The author declares it on the turn after.
    assert abs(values(proved)["turns.mean"] + deadlocks - values(declared)["turns.mean"]) < 1e-9
    assert "goes round 2 positions for ever (square: [31, 52]" in said(proved) and "goes round" not in said(
        declared
    )


def test_a_replay_ends_where_the_run_does():
    block = play_block(plan(GOOSE, seed=1), 0, 20)
    for index in block.tally.examples["end.deadlock"]:
        game = sim.replay(GOOSE, seed=1, index=index).about
        assert game["turns"] == game["frames"][-1]["turn"] == block.turns[index]
        assert game["ending"].startswith("Deadlock")


def test_a_deadlock_is_the_same_in_any_block_and_as_plain_python():
    for game in (GOOSE, SKIRMISH):
        compiled, plain = (plan(game, seed=1, jit=jit, max_turns=120) for jit in (True, False))
        whole = play_block(compiled, 0, 30).tally
        assert whole.total("end.deadlock") > 0
        assert whole == play_block(compiled, 0, 5).tally + play_block(compiled, 5, 30).tally
        assert whole == play_block(plain, 0, 30).tally


def test_a_game_that_is_merely_long_stays_a_timeout():
    figures = values(run(AWKWARD, "random", rules={"twist": "long"}, games=200, max_turns=3000))
    assert figures["end.deadlock"] == 0 and 0.2 < figures["end.timeout"] < 0.9


def test_a_review_goes_on_after_a_deadlock_and_proves_its_share():
    review = sim.review(GOOSE, players=2, games=2000, seed=1, threads=1)
    assert "never ends" in review.findings[0].text and {"course", "best-play"} <= review.chapters.keys()
    worst = review.about["concerns"][0]
    assert (worst["kind"], worst["basis"]) == ("endings", "proved") and "22.639%" in worst["evidence"]


def test_timeouts_that_were_saved_before_there_were_proofs_are_played_again(tmp_path):
    settings = {"rules": {"twist": "long"}, "max_turns": 50, "out": tmp_path}
    run(AWKWARD, "random", games=100, **settings)
    (path,) = (tmp_path / "checkpoints").iterdir()
    saved = json.loads(gzip.decompress(path.read_bytes()))
    del saved["total"]["proves_deadlocks"]
    saved["total"]["tallies"][0]["longest"] = [999, 0]
    path.write_bytes(gzip.compress(json.dumps(saved).encode()))
    assert values(run(AWKWARD, "random", games=200, **settings))["turns.max"] == 50
