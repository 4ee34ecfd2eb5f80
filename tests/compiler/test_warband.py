"""A hobbyist's skirmish game, with a class for each unit, is held against the same file in CPython."""

import builtins
import dataclasses
import os
from collections import Counter
from types import SimpleNamespace

import pytest

import sim
from sim import kit
from sim.kit import layout, views
from sim.kit.dice import mix, stream
from tests.compiler.harness import HERE
from tests.kit.writing import block_of

WARBAND = HERE / "samples" / "warband.py"
GAMES = 60 * int(os.environ.get("PLAYTESTER_FUZZ", 1))
COLUMNS = ("turns", "won.seat1", "won.seat2", "measure.soldiers_lost", "measure.health_left")


class Options(list):
    question = ""


@pytest.fixture(scope="module")
def game():
    """The file's own names, with stand-ins for the kit's."""
    stand_in = SimpleNamespace(
        **dict.fromkeys(("Rules", "Events", "State"), object),
        **dict.fromkeys(("players", "per_seat", "tell"), lambda *given, **named: None),
        **dict.fromkeys(("private", "hidden"), lambda: dataclasses.field(default_factory=list)),
        **dict.fromkeys(("measure", "strategy"), lambda function: function),
        option=lambda default, *words, **bounds: default,
        event=lambda meaning: 0,
    )

    def importing(name, *more):
        return SimpleNamespace(kit=stand_in) if name == "sim" else builtins.__import__(name, *more)

    names = {"__name__": __name__, "__builtins__": {**vars(builtins), "__import__": importing}}
    exec(WARBAND.read_text(encoding="utf-8"), names)
    return SimpleNamespace(**names)


def in_cpython(game, index, banned=""):
    """The row of a game of seed 1. Only the dice are the kit's, so that the rolls are the same."""
    rules, dice, winners = game.Rules(), views.new(layout.shape_of(kit.Dice)), []
    dice.position = stream(mix(1), index)

    def ask(seat, question, options, optional=False):
        legal = Options(option for option in options if f"{question}.{type(option).__name__}" != banned)
        if optional and not legal:
            return None
        legal.question = question
        return game.charge(state, rules, legal, None)

    state = SimpleNamespace(players=2, seat=0, turn=0, field={}, events=game.Events(), ask=ask)
    state.contracts = [game.Contracts(), game.Contracts()]
    state.win, state.end_in_draw = winners.append, lambda: winners.append(None)
    game.setup(state, rules, dice)
    while not winners:
        state.seat = state.turn % 2
        game.turn(state, rules, dice)
        state.turn += 1
    measures = game.soldiers_lost(state, rules), game.health_left(state, rules)
    return state.turn, 0 in winners, 1 in winners, *measures


def rows_of(games, **settings):
    rows = block_of(WARBAND, games, **settings).rows
    return list(zip(*(rows[column].tolist() for column in COLUMNS), strict=True))


@pytest.mark.parametrize(("jit", "games"), [(True, GAMES), (False, GAMES // 20)])
def test_each_game_ends_as_it_does_in_cpython(game, jit, games, capsys):
    assert rows_of(games, jit=jit) == [in_cpython(game, index) for index in range(games)]
    assert "plain Python" not in capsys.readouterr().err


@pytest.mark.parametrize(("jit", "games"), [(True, GAMES), (False, GAMES // 20)])
def test_a_ban_covers_every_object_that_has_the_name(game, jit, games):
    """The second Soldier of a hand is offered as `hire.Soldier.2`."""
    rows = rows_of(games, jit=jit, strategies=["charge:ban=hire.Soldier"])
    assert rows == [in_cpython(game, index, "hire.Soldier") for index in range(games)]
    assert not any(soldiers_lost for *_, soldiers_lost, _ in rows)


def test_a_replay_follows_each_object_under_one_name():
    frames = sim.replay(WARBAND, seed=1, index=3, jit=False).to_dict()["frames"]
    assert "hand: [Soldier#1, Soldier#2, Soldier#3]" in frames[0]["text"]
    assert "Soldier#2: effects [], hp 3, kills 0, side Side#1, square none" in frames[0]["text"]
    assert frames[4]["caption"] == "Seat 1: hire.Soldier (Soldier#2)"
    assert frames[4]["text"].splitlines() == [
        "active: Soldier#1 → Soldier#2",
        "seat 1's hand: loses Soldier#2",
        "Side#1.gold: 2 → 0",
    ]
    lines = [line for frame in frames for line in frame["text"].splitlines()]
    hired = Counter(line.partition("army: gains ")[2] for line in lines if "army: gains " in line)
    assert len(hired) > 10 and set(hired.values()) == {1}


def test_a_person_is_shown_which_object_each_option_is(capsys):
    sim.play(WARBAND, seed=1, jit=False, ask=lambda prompt: "q")
    shown = capsys.readouterr().out
    assert "hire.Archer (Archer#1)" in shown and "Archer#1: effects [], hp 2" in shown
    assert "hand: [3 hidden]" in shown
