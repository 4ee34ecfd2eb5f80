"""`sim.start`, a user's kernel, and `sim.env`."""

from pathlib import Path

import numba
import numpy as np
import pytest
from pettingzoo import test as conformance

import sim
from sim.engine.observation import Disguiser
from sim.loading.game import game_names, load_game

RAIDERS = Path(__file__).with_name("raiders.py")


def test_copies_give_the_known_tree_of_tic_tac_toe():
    known = {}

    def first_wins(position):
        if (key := str(position)) not in known:
            later = [first_wins(position.copy().play(move)) for move in position.legal]
            known[key] = np.mean(later) if later else float(position.winners == [0])
        return known[key]

    assert first_wins(sim.start("tic_tac_toe")) == pytest.approx(737 / 1260)
    assert len(known) == 5478


@pytest.mark.parametrize("game", ["pig", RAIDERS])
def test_a_runs_moves_give_the_runs_game(game):
    replay = sim.replay(game, seed=5, index=2)
    position = sim.start(game, seed=5, index=2)
    for frame in replay.facts.frames[1:]:
        name = frame.caption.partition(": ")[2].partition(" (")[0]
        if name:
            assert position.seat + 1 == frame.seat
            position.copy().play(position.legal[-1])
            position = position.copy().play(name)
    assert position.over and not position.legal and position.ending == "win"
    assert replay.facts.ending.startswith(f"Seat {position.winners[0] + 1} wins")


def test_a_copy_has_the_same_dice_unless_it_is_seeded():
    position = sim.start("pig", seed=1)
    assert len({position.copy().play("roll").state.pot for _ in range(9)}) == 1
    assert {position.copy(seed).play("roll").state.pot for seed in range(60)} == {0, 2, 3, 4, 5, 6}


def test_an_object_on_offer_may_be_played_in_any_copy():
    position = sim.start(Path(__file__).with_name("brawl.py"), seed=1, jit=False)
    assert position.names == ["hit.Orc", "hit.Orc.2"]
    copy = position.copy()
    ways = [
        copy.play(copy.legal[1]),
        position.copy().play(position.legal[1]),
        position.copy().play("hit.Orc.2"),
    ]
    assert [[unit.health for unit in way.state.units] for way in (position, *ways)] == [[2, 2], *[[2, 1]] * 3]
    assert position.chances("random") == {"Orc": 0.5, "Orc.2": 0.5}


def test_chances_are_exact_where_the_dice_can_be_listed():
    position = sim.start("pig", seed=1)
    assert position.chances("hold") == {0: 1, 1: 0}
    position.state.pot = 25
    chances = position.chances("hold:mistakes=0.2")
    assert chances == pytest.approx({0: 0.1, 1: 0.9}) and not chances.samples
    assert position.chances("hold:ban=push.hold") == {0: 1, 1: 0}
    low, high = position.chances("hold:mistakes=0.2", samples=4000).intervals[1][1:]
    assert low < 0.9 < high < low + 0.03


def test_chances_follow_a_game_that_asks_even_after_an_edit():
    position = sim.start(RAIDERS, seed=1).play("seat2")
    assert position.question == "give"
    for _ in range(2):
        assert position.chances("random") == pytest.approx(dict.fromkeys([(1, 1), (2, 1), None], 1 / 3))
        position.state.coins[0] += 5
    with pytest.raises(sim.BadInput, match="was edited"):
        position.stepper()


@pytest.mark.parametrize(
    ("game", "move", "complaint"),
    [
        (RAIDERS, "raid.seat9", r"Did you mean 'raid.seat.'\? Those are seat2 and seat3"),
        ("pig", "rol", "Did you mean 'roll'"),
        ("pig", 7, "7 is not a legal move for seat 1. Those are 0 and 1"),
        ("pig", [0], "not a legal move"),
    ],
)
def test_an_illegal_move_is_named_and_changes_nothing(game, move, complaint):
    position = sim.start(game, seed=1)
    before = str(position)
    with pytest.raises(sim.BadInput, match=complaint):
        position.play(move)
    assert str(position) == before


@numba.njit
def play_with_strategies(game, games):
    wins = turns = 0
    for index in range(games):
        game.new_game(index)
        while not game.state.is_over():
            game.play(game.choice())
        wins, turns = wins + game.state.has_won(0), turns + game.state.turn
    game.restore()
    if not games:
        game.play(99)
    return wins, turns


def test_a_kernel_plays_the_games_of_a_run():
    position = sim.start("pig", seed=3, strategies="hold:mistakes=0.1").play("roll").play("hold")
    stepper = position.stepper()
    run = sim.run("pig", seed=3, strategies="hold:mistakes=0.1", games=1000).metrics["value"]
    assert play_with_strategies(stepper, 1000) == (
        round(1000 * run["win.seat1"]),
        round(1000 * run["turns.mean"]),
    )
    assert (stepper.state.turn, stepper.score(0)) == (position.state.turn, position.scores[0])
    with pytest.raises(sim.BadInput, match=r"the move 99 is not legal\. Those are 0 and 1"):
        play_with_strategies(stepper, 0)


def test_a_stepper_takes_up_a_paused_turn():
    position = sim.start(RAIDERS, seed=2).play("seat2")
    stepper = position.stepper()
    while not position.over:
        position.play(position.legal[-1])
        stepper.play(stepper.legal[-1])
    assert stepper.state.has_won(position.winners[0]) and stepper.state.turn == position.state.turn


@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo lists its own masked games by name.
@pytest.mark.parametrize("game", [*game_names(), RAIDERS])
def test_an_environment_conforms_and_shows_a_seat_nothing_hidden(game, monkeypatch):
    monkeypatch.setattr("sim.stepping.spaces.MOST_STEPS", 100)
    monkeypatch.setattr("sim.stepping.spaces.FIRST_STATES", 10)
    env = sim.env(game, max_turns=12)
    conformance.api_test(env, num_cycles=30)
    conformance.seed_test(lambda: sim.env(game, max_turns=12), num_cycles=30)
    env.reset(seed=1)
    disguiser, views = Disguiser(load_game(game)), set()
    for agent in env.agent_iter(8):
        for seat, other in enumerate(env.possible_agents):
            seen, disguised = env.observe(other)["observation"], env.position.copy().state
            disguiser.scramble(disguised, seat)
            assert np.array_equal(env._vectoriser.vector(disguised, seat), seen)
            views.add(seen[[not name.startswith(("me=", "mover=")) for name in env.feature_names]].tobytes())
        mask = env.observe(agent)["action_mask"]
        env.step(None if env.position.over else int(mask.argmax()))
    assert len(views) > 2


def test_an_environment_shows_a_seat_its_own_card_and_pays_the_score():
    env = sim.env("kuhn_poker")
    cards = set()
    for seed in range(30):
        env.reset(seed=seed)
        cards.add(env.observe("seat_1")["observation"].tobytes())
    assert len(cards) == 3
    with pytest.raises(sim.BadInput, match="the action 99 is not legal for seat_1"):
        env.step(99)
    while not env.position.over:
        env.step(env.action_for(env.position.legal[0]))
    assert list(env.rewards.values()) == env.position.scores and all(env.terminations.values())
