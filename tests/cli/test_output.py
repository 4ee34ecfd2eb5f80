import csv
import json
import shlex
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from sim.cli.dispatch import VERBS
from sim.results.answer import as_text, csv_of
from tests.studies import games

LOTTERY = shlex.quote(games.LOTTERY)


def data(ran):
    assert ran.status == 0, ran.err
    found = json.loads(ran.out, parse_constant=pytest.fail)
    assert found.pop("timing")["play_seconds"] >= 0
    return found


def test_the_answer_comes_before_its_table(simulate):
    out = simulate("pig --games 20k --seed 1").out
    assert 0 < out.index("Going first is an advantage") < out.index("win.seat1") and "\x1b" not in out


def test_json_has_the_agreed_shape_even_for_one_game(simulate):
    found = data(simulate("run PIG --games 1 --seed 7 -s HOLD:At=9 --set GOAL=30 --format json"))
    expected = {"game": "pig", "players": 2, "games": 1, "seed": 7, "rules": {"goal": 30}}
    assert found | expected == found and found["strategies"] == ["hold:at=9"] * 2
    assert found["examples"]["turns.max"] == [0] and found["metrics"]["turns.mean"]["low"] is None


def test_csv_is_tidy_and_can_be_appended(simulate):
    line = "pig --games 100 --seed 7 --set goal=30 --format csv --metric 'win.seat*' --metric turns.max"
    out = simulate(line).out
    header, *rows = csv.reader(out.splitlines())
    assert header == ["game", "players", "games", "seed", "goal", "metric", "value", "low", "high"]
    assert [row[5] for row in rows] == ["win.seat1", "win.seat2", "turns.max"] and rows[2][7:] == ["", ""]
    assert simulate(f"{line} --no-header").out == out.partition("\n")[2]


def test_a_formula_stays_text_and_a_negative_number_a_number(simulate):
    ran = simulate(
        f"sweep {LOTTERY} --vary 'tickets.Gold.name==1+1,@x' --set edge=-0.5 --games 9 --format csv"
    )
    rows = list(csv.DictReader(ran.out.splitlines()))
    assert {(row["tickets.Gold.name"], row["edge"]) for row in rows} == {("'=1+1", "-0.5"), ("'@x", "-0.5")}


def test_a_users_text_is_not_markup(simulate):
    assert "Are the [bold]tickets[/bold] red?" in simulate(f"describe {LOTTERY}").out
    out = simulate(f"{LOTTERY} --games 9 --set 'tickets.Gold.name=\x1b[2Jgone'").out
    assert "\x1b" not in out and r"\x1b[2Jgone" in out


@pytest.mark.parametrize(
    "line",
    [
        "pig --players 3 -s hold:at=9 -s random --set goal=30 --max-turns 9",
        "pig -s hold -s random --same-deals --precision 0.1",
        "sweep pig --vary players=2:3:1 --vary player1.at=5,9 --metric 'win.*'",
        "compare pig --set goal=30 --with goal=20 --with players=3 --players 2 --fixed-seats",
        f"audit {LOTTERY} --threshold 5% --length-threshold 0.1",
    ],
)
def test_a_results_command_repeats_it_on_any_threads(simulate, line):
    first = data(simulate(f"{line} --games 777 --threads 1 --format json"))
    assert data(simulate(f"{first['command']} --threads 3 --format json")) == first


def test_a_printed_command_replays_the_game_that_was_counted(simulate):
    found = data(simulate("pig -s hold -s hold:at=30 --games 500 --max-turns 30 --format json"))
    (command,) = (each["command"] for each in found["findings"] if "hit the limit" in each["text"])
    out = simulate(command).out
    assert "Turn 30. Seat 2: roll" in out and "Timeout: the game was cut off after 30 turns." in out
    assert json.loads(simulate(f"{command} --format json").out)["turns"] == 30


def test_a_game_that_fails_is_shown_up_to_its_failure(simulate):
    source = Path(games.LOTTERY).read_text()
    Path("bad.py").write_text(
        source.replace("    state.end_turn()", "    assert state.turn < 2\n    state.end_turn()")
    )
    ran = simulate("replay bad.py --seed 1 --index 4 --no-jit")
    assert ran.status == 2 and "Turn 2." in ran.out and "Traceback" not in ran.err
    assert "Traceback" in simulate("bad.py --games 1 --no-jit --debug").err


def test_what_a_game_prints_does_not_spoil_the_json(simulate):
    source = Path(games.LOTTERY).read_text()
    Path("loud.py").write_text(source.replace("    legal.add(0)", "    print('here')\n    legal.add(0)"))
    ran = simulate("loud.py --games 2 --no-jit --format json")
    assert data(ran)["games"] == 2 and "here" in ran.err


def test_an_unmet_precision_is_reported_with_status_1(simulate):
    ran = simulate("pig --precision 0.001 --games 1000 --format csv")
    assert ran.status == 1 and "was not reached" in ran.err and "win.seat1" in ran.out


def test_a_forbidden_point_is_reported_beside_the_csv(simulate):
    ran = simulate(f"sweep {LOTTERY} --vary length=1,5 --games 9 --format csv")
    assert ran.status == 0 and "Not played: length=1" in ran.err


def test_describe_lists_games_and_what_one_declares(simulate):
    assert "Pig: roll to build a pot" in simulate("describe").out
    found = json.loads(simulate(f"describe {LOTTERY} --format json").out)
    assert [each["name"] for each in found["rulings"]] == ["ink", "host", "stir", "lid"]
    assert "overtime.mean" in [each["name"] for each in found["metrics"]]


def test_describe_writes_out_a_table_that_can_be_played(simulate):
    line = f"describe {LOTTERY} --table tickets --set tickets.gold.turns=3"
    assert simulate(f"{line} -o mine.csv").status == 0
    assert Path("mine.csv").read_text() == simulate(line).out == "name,turns,count\nGold,3,1\n"
    assert simulate(f"{line} -o mine.csv").status == 2
    found = data(simulate(f"{LOTTERY} --set tickets=mine.csv --games 200 --seed 1 --format json"))
    assert found["metrics"]["turns.max"]["value"] == 9


@pytest.mark.parametrize(
    "line",
    [
        "pig --games 300",
        "replay pig --seed 1 --index 2",
        "audit pig",
        f"audit {LOTTERY} --games 300 --players 2",
    ],
)
def test_a_saved_result_makes_a_report(simulate, line):
    assert simulate(f"{line} --out saved").status == 0
    assert simulate("report saved -o page.html --title 'My <game>'").status == 0
    assert "My &lt;game&gt;" in Path("page.html").read_text()


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_has_help(simulate, verb):
    assert f"Usage: simulate {verb}" in simulate(f"{verb} --help").out
    assert f"\n  {verb} " in simulate("--help").out


def test_a_fault_in_a_games_drawing_does_not_cost_its_saved_results(simulate):
    source = Path(games.LOTTERY).read_text()
    Path("blot.py").write_text(f"{source}\n\ndef show_move(state, rules, move):\n    return [][move]\n")
    ran = simulate("blot.py --games 5 --no-jit --out saved --format json")
    assert "No replays could be saved" in ran.err and data(ran)["games"] == 5
    assert Path("saved/results.csv").exists()


def test_a_line_break_in_a_cell_is_quoted():
    assert csv_of(pd.DataFrame({"name": ["a\rb", "c\nd"]}), header=False) == '"a\rb"\n"c\nd"\n'


def test_a_narrow_terminal_breaks_no_name_or_number(monkeypatch):
    monkeypatch.setenv("COLUMNS", "24")
    table = pd.DataFrame({"metric": ["first_player_advantage"], "95% interval": ["4.1 to 16 in a million"]})
    text = as_text([table], like=SimpleNamespace(isatty=lambda: True))
    assert "first_player_advantage" in text and "4.1 to 16 in a million" in text


@pytest.mark.parametrize(
    "line",
    [
        "run pig",
        "sweep pig --vary goal=90,100",
        "compare pig --with goal=5",
        "balance pig --vary goal=99 --target turns.mean<30",
    ],
)
def test_lengths_are_called_lower_bounds_wherever_games_time_out(simulate, line):
    line += " --games 300 --seed 1"
    assert "Lengths are lower bounds" in simulate(f"{line} --max-turns 20").out
    assert "Lengths are lower bounds" in simulate(f"{line} --max-turns 20 --format csv").err
    assert "lower bounds" not in simulate(line).out
