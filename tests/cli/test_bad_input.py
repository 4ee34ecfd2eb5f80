import os

import pytest

from sim.runner import job


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("pig --games 0", "from 1 to 1,000,000,000,000"),
        ("pig --games -5", "not '-5'"),
        ("pig --games 1.5", "whole number"),
        ("pig --games 1e30", "1,000,000,000,000"),
        ("pig --games", "requires an argument"),
        ("pig --gams 5", "--games"),
        ("pig --players 9", "1 to 6 players"),
        ("pig --players two", "--players"),
        ("pigg", "Did you mean 'pig'?"),
        ("swep pig", "Did you mean 'sweep'?"),
        ("--games 5 sweep", "comes first"),
        ("pig forest", "extra argument"),
        ("absent.py", "absent.py"),
        ("pig --set gaol=5", "Did you mean 'goal'?"),
        ("pig --set goal=0", "from 1 to 100,000"),
        ("pig --set goal", "NAME=VALUE"),
        ("pig --set players=3", "--players 3"),
        ("pig -s hodl", "Did you mean 'hold'?"),
        ("pig -s hold -s hold -s hold", "3 strategies"),
        ("pig --metric turns.men", "Did you mean 'turns.mean'?"),
        ("pig --metric win", "Did you mean 'win.*'?"),
        ("pig --metric win.seat3", "no metric"),
        ("pig --precision 0", "--precision"),
        ("pig --precision nan", "--precision"),
        ("pig --precision 0.1 --metric turns.max", "no interval"),
        ("pig --precision 1", "write 1%"),
        ("tournament pig --precision 2", "write 2%"),
        ("pig --seed -1", "--seed"),
        ("pig --threads 0", "--threads"),
        ("pig --max-turns 0", "--max-turns"),
        ("pig --format xml", "table, json or csv"),
        ("pig --title Mine", "--report"),
        ("pig --report absent/page.html", "absent"),
        ("pig --report page.html --seconds-per-turn 0", "--seconds-per-turn"),
        ("replay pig --index 1", "--seed"),
        ("replay pig --seed 1 --index -1", "--index"),
        ("sweep pig", "nothing to vary"),
        ("sweep pig --set Goal=30 --vary goal=50,60", "--set Goal fixes what --vary goal varies"),
        ("sweep pig --players 3 --vary players=2,4", "--players fixes"),
        ("sweep pig --vary player1.at=10,20 --vary player_1.at=30", "names player1.at twice"),
        ("sweep bejeweled -s collector:sight=0.5 --vary sight=0.2,0.9", "change player1.sight"),
        ("compare bejeweled -s collector:sight=0.5 --with Sight=0.2", "every player its own"),
        ("compare pig", "nothing to compare"),
        ("audit pig --threshold -1", "--threshold"),
    ],
)
def test_bad_input_gets_one_line_before_anything_is_compiled_or_saved(simulate, monkeypatch, line, words):
    monkeypatch.setattr(job, "prepare", lambda *_: pytest.fail("it went on to compile"))
    ran = simulate(line if line.endswith("--games") else f"{line} --out saved")
    assert (ran.status, ran.out, os.listdir()) == (2, "", [])
    assert ran.err.startswith("error: ") and ran.err.count("\n") == 1 and words in ran.err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("pig --keep-games", "--out"),
        ("describe pig --table deck", "no component table"),
        ("describe pig -o deck.csv", "--table"),
        ("report absent -o page.html", "does not exist"),
        ("report absent", "--output"),
    ],
)
def test_other_bad_input(simulate, line, words):
    ran = simulate(line)
    assert ran.status == 2 and ran.err.count("\n") == 1 and words in ran.err


def test_a_flag_of_another_verb_is_not_taken_for_a_misspelling(simulate):
    assert "solve does not take --no-jit, which is for other verbs." in simulate("solve pig --no-jit").err
    assert "run does not take --against, which is for learn and solve." in simulate("pig --against hold").err


def test_each_may_stand_before_the_game(simulate):
    before, after = (
        simulate(f"sweep {words} --games 100 --seed 1 --format csv") for words in ("--each pig", "pig --each")
    )
    assert before.status == 0 and before.out == after.out
