import io
import re

import pytest


@pytest.fixture
def play(simulate, monkeypatch):
    def play(line, typed):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return simulate(f"play {line} --seed 1")

    return play


def test_a_person_plays_a_whole_game_by_number_and_by_name(play):
    ran = play("pig --set goal=2 -s hold:at=1", "ROLL\n2\n" * 20)
    assert ran.status == 0
    assert "Seat 1: you, Seat 2: hold:at=1" in ran.out
    assert "Seat 1: roll" in ran.out and "Seat 1: hold" in ran.out
    assert re.search(r"Seat \d wins after", ran.out)


@pytest.mark.parametrize("last", ["", "q\n"])
def test_bad_answers_are_asked_again_and_a_person_may_leave(play, last):
    ran = play("pig", f"0\n3\n\nrol\n\x1b[2J\n{last}")
    assert ran.status == 0
    assert ran.out.count("Type a number from 1 to 2") == 5
    assert ran.out.endswith("You left the game unfinished.\n")


@pytest.mark.parametrize("changes", [(), (("def redeal(", "def unused("),)])
def test_a_face_down_move_stays_hidden_even_when_it_is_forced(play, faulty, changes):
    out = play(f"{faulty('none', *changes)} --seat 2 --players 3 --no-jit", "1\n" * 3).out
    assert out.count("Seat 1: a hidden move") == 3
    assert len(re.findall(r"Seat 2: bid \d", out)) == 3
    assert len(re.findall(r"Seat 3: bid \d", out)) == 3  # The last bid turns them all over.
    assert "wins after 3 turns" in out


def test_open_moves_are_shown_in_a_game_with_secrets(play):
    out = play("kuhn_poker --seat 2 --no-jit", "1\n").out
    assert re.search("Seat 1: (check|bet)", out)
    assert "Seat 1 holds a hidden card" in out


@pytest.mark.parametrize("arguments", [("show_state",), ("none", ("def show_state(", "def unused("))])
def test_other_hands_are_hidden_without_the_games_own_help(play, faulty, arguments):
    out = play(f"{faulty(*arguments)} --no-jit", "").out
    assert re.search(r"deck: \[6 hidden\]\nhands: \[\[\d+, \d+, \d+\], \[3 hidden\]\]\nbid: \[-1, \?\]", out)


@pytest.mark.parametrize("flags", ["--seat 3", "--seat x", "-s hold -s hold", "-s nobody"])
def test_bad_flags_are_refused(play, flags):
    assert play(f"pig {flags}", "").status == 2
