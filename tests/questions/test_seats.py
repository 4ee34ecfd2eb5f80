"""`kit.Seat` is a number from 0 in play, and is shown from 1."""

from pathlib import Path

import pytest

import sim
from sim.engine.experiment import plan
from sim.observers.block import play_block
from sim.replaying.playthrough import Playthrough
from sim.replaying.recording import show_state

RAIDERS = Path(__file__).with_name("raiders.py")


def test_fields_keys_objects_and_moves_are_shown_from_one(capsys):
    game = Playthrough(plan(RAIDERS, seed=1, rules={"first": 3}, jit=False), 0)
    assert game.state.seat == 2
    assert "last_victim: nobody" in show_state(game)
    game.state.coins[2] = 3
    assert list(map(game.name_of, game.legal())) == ["raid.seat1", "raid.seat2"]
    game.make(game.legal()[1])
    assert list(map(game.name_of, game.legal())) == ["give.seat1.1", "give.seat2.1", "give.none"]
    assert ("give", "seat2", "1") in game.learn_names().values()
    game.make(game.legal()[2])
    assert (game.state.last_victim, game.state.banners[0], game.state.forts[0].owner) == (1, 2, 2)
    assert show_state(game).splitlines() == [
        "last_victim: seat 2",
        "banners: {0: seat 3}",
        "grudges: {seat 1: 0, seat 2: 1}",
        "forts: [Fort#1]",
        "coins: [2, 4, 2]",
        "Fort#1: owner seat 3, raiders [seat 2]",
    ]


def test_compiled_play_is_the_same(capsys):
    compiled, plain = (play_block(plan(RAIDERS, seed=1, jit=jit), 0, 20).tally for jit in (True, False))
    assert compiled == plain
    assert "plain Python" not in capsys.readouterr().err


@pytest.mark.parametrize(("seat", "complaint"), [(4, "first is seat 4, but this table has only 3"), (0, "1")])
def test_an_option_names_a_seat_of_the_table(seat, complaint):
    with pytest.raises(sim.BadInput, match=complaint):
        plan(RAIDERS, seed=1, rules={"first": seat})
