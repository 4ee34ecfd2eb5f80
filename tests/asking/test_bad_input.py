"""Each slip in asking names the author's line, in the same words whether or not the game is compiled."""

import textwrap

import pytest

import sim
from tests.kit.writing import marked_line

GAME = """\
from sim import kit

PLAYERS = 2

class Card(kit.Row):
    name: str

class Rules(kit.Rules):
    cards = kit.table(Card, {{"usual": [{{"name": "Witch"}}, {{"name": "Moat"}}]}})

class State(kit.State):
    hand: list[Card]
    seen: list[int]{room}
    total: int

def turn(state, rules, dice):
{turn}
    state.win(0)

{more}
"""
ASK = 'state.ask(0, "pick", (1, 2))'
STRATEGY = "@kit.strategy\ndef mine(state, rules, legal, dice):\n    "
THRONE = f"def throne(state):\n    {ASK}  # here\n    room(state)\n\ndef room(state):\n    throne(state)"
FILL = f"for _ in range(300):\n    state.seen.append({ASK})  # here"
SLIPS = {
    "no options": ('state.ask(0, "play", state.hand)  # here', "", "'play' has no options"),
    "no seat": ('state.ask(state.seat + 2, "pick", (1, 2))  # here', "", "there is no seat 2 to ask"),
    "a seat below 0": ('state.ask(state.seat - 1, "pick", (1, 2))  # here', "", "no seat -1"),
    "one of several seats": ('state.ask_all("pick", (1, 2), seats=[0, 5])  # here', "", "no seat 5"),
    "not offered": (ASK, f"{STRATEGY}return 3  # here", "3 was not offered to 'pick'. The options were 1, 2"),
    "a word not offered": (
        'state.ask(0, "go", ("roll", "hold"))',
        f'{STRATEGY}return "rol"  # here',
        "'rol' was not offered",
    ),
    "none not offered": (ASK, f"{STRATEGY}return None  # here", "None was not offered"),
    "too deep": ("throne(state)", THRONE, "more than 200 calls deep"),
    "no room": (FILL, "", "256 places. Give it more where it is declared"),
    "in score": (ASK, f"def score(state, rules, seat):\n    return {ASK}  # here", "may ask"),
    "in a strategy": (ASK, f"{STRATEGY}return {ASK}  # here", "may ask"),
    "in a measure": (ASK, f"@kit.measure\ndef total(state, rules):\n    return {ASK}  # here", "may ask"),
    "one word": ('state.ask(0, "pick", "roll")  # here', "", "not one word"),
    "a set": ('state.ask(0, "pick", {state.total, 2})  # here', "", "no fixed order"),
    "a list as an option": (
        'state.ask(0, "pick", [[state.total], [1, 2]])  # here',
        "",
        "an option is a number",
    ),
    "a misspelt card": (
        'for card in state.hand:\n    state.total += card.name == "Wich"  # here',
        "",
        "there is no card called 'Wich'. Did you mean 'Witch'?",
    ),
    "a misspelt key": (
        "for card in state.hand:\n    if card.name in EFFECTS:  # here\n        EFFECTS[card.name](state)",
        'def moat(state):\n    pass\n\nEFFECTS = {"Mote": moat}',
        "there is no card called 'Mote'",
    ),
}


def written(folder, turn, more="", room=""):
    (path := folder / "game.py").write_text(
        GAME.format(turn=textwrap.indent(turn, "    "), more=more, room=room)
    )
    return path


@pytest.mark.parametrize("flags", ["", "--no-jit"])
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_names_its_line(simulate, tmp_path, slip, flags):
    turn, more, words = SLIPS[slip]
    line = marked_line(written(tmp_path, turn, more))
    ran = simulate(f"game.py --games 2 --seed 1 --threads 1 {flags}")
    assert ran.status != 0
    assert f"game.py, line {line}: " in ran.err and words in ran.err
    assert "Traceback" not in ran.err


def test_a_list_can_be_given_more_room(tmp_path):
    path = written(tmp_path, FILL, room=" = kit.room(1000)")
    assert sim.run(path, games=2, seed=1).metrics["value"]["win.seat1"] == 1


@pytest.mark.parametrize("jit", [True, False])
def test_a_game_with_moves_and_play_may_not_ask(tmp_path, jit):
    more = "def moves(state, rules, legal):\n    legal.add(0)\n\ndef play(state, rules, move, dice):\n    "
    path = written(tmp_path, "pass", f"{more}{ASK}  # here")
    with pytest.raises(sim.GameError, match=f"line {marked_line(path)}: only `turn`, `setup`"):
        sim.run(path, games=1, jit=jit)


@pytest.mark.parametrize(
    "words", ["dice.roll(6)", "f'draws {state.seen.pop()}'", "(total := 3)", "pay(state)", "pay_twice(state)"]
)
def test_a_tell_may_not_play_the_game(tmp_path, words):
    more = "def pay(state):\n    state.total -= 1\n\ndef pay_twice(state):\n    return pay(state), pay(state)"
    path = written(tmp_path, f"kit.tell({words})  # here", more)
    with pytest.raises(sim.GameError, match=f"line {marked_line(path)}: kit.tell is skipped in fast play"):
        sim.run(path, games=1)
