"""`check` on games that ask: a secret must not wait in a variable."""

import pytest

import sim
from tests.asking.secret_games import TRICKS, written
from tests.kit.writing import marked_line

GUESS = """\
from sim import kit

PLAYERS = 2

class State(kit.State):
    deck: list[int] = kit.hidden()
    hands = kit.hands(8)
    shown: int
    points: kit.PerSeat

def setup(state, rules, dice):
    state.deck = list(range(12))
    dice.shuffle(state.deck)
    for hand in state.hands:
        hand.extend(state.deck.pop() for _ in range(3))

def turn(state, rules, dice):
    me, rival = state.seat, 1 - state.seat
    BEFORE
    guess = state.ask(me, "guess", ("odd", "even"))  # here
    AFTER
    state.points[me] += (guess == "odd") == (card % 2 == 1)
    if state.turn == 3:
        state.win(int(state.points[1] > state.points[0]))

def redeal(state, rules, seat, dice):
    state.deck.redeal(state.hands, seat, dice)
"""
OFFER = 'card = state.ask(rival, "offer", state.hands[rival])'


def checked(tmp_path, before, after="pass"):
    path = written(tmp_path, GUESS, ("BEFORE", before), ("AFTER", after))
    return sim.check(path, games=200, jit=False), marked_line(path)


@pytest.mark.parametrize("place", ["state.deck[-1]", "state.hands[rival][0]"])
def test_a_copy_of_a_hidden_card_is_a_fault(tmp_path, place):
    result, line = checked(tmp_path, f"card = {place}")
    [fault] = result.faults
    assert fault.topic == "secret" and f"line {line}: `card` holds something that is hidden" in fault.text


@pytest.mark.parametrize("chance", ["dice.roll(6)", "state.deck.pop()"])
def test_chance_that_is_nowhere_in_the_state_gets_a_warning(tmp_path, chance):
    result, line = checked(tmp_path, f"card = {chance}")
    [warning] = result.findings
    assert result.ok and f"line {line}: `card` holds something that came by chance" in warning.text


def test_a_card_that_is_named_but_left_in_a_hidden_hand_is_a_fault(tmp_path):
    result, line = checked(tmp_path, OFFER, "state.hands[rival].remove(card)")
    [fault] = result.faults
    assert "cannot go on after a redeal" in fault.text and f"line {line + 1}: " in fault.text
    with pytest.raises(sim.GameError, match="cannot reach a variable"):
        sim.run(tmp_path / "game.py", strategies=["lookahead"], games=5, seed=1, jit=False)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("pass", "card = state.deck[-1]"),
        ("hand = state.hands[rival]", "card = hand[0]"),
        ("card = state.deck[-1]", "card = state.deck[-1]"),  # It is never read again.
        ("card = state.hands[me][0]", "pass"),
        ("card = state.shown = state.deck.pop()", "pass"),
        (f"{OFFER}; state.hands[rival].remove(card); state.shown = card", "pass"),
        (f"{OFFER[:-1]}, secret=True)", "state.hands[rival].remove(card)"),
    ],
)
def test_what_gives_nothing_away_passes(tmp_path, before, after):
    assert checked(tmp_path, before, after)[0].findings == []


@pytest.mark.parametrize("jit", [True, False])
def test_searches_pass_on_a_game_with_secret_answers(tmp_path, jit):
    strategies = ["mcts:rollouts=3", "lookahead:samples=1"]
    sim.check(written(tmp_path, TRICKS), games=10, players=2, strategies=strategies, jit=jit).assert_ok()


def test_a_strategy_that_peeks_in_the_middle_of_a_turn_is_found(tmp_path):
    cheat = "@kit.strategy\ndef cheat(state, rules, legal, dice):\n    return legal[1 - state.deck[-1] % 2]\n"
    path = written(tmp_path, GUESS + cheat, ("BEFORE", "pass"), ("AFTER", "card = state.deck[-1]"))
    assert [fault.topic for fault in sim.check(path, games=200).faults] == ["peeking"]
