"""`simulate playtests`: how it reads a sheet, and how often it cries wolf."""

import json
import math
import os
from pathlib import Path

import numpy as np
import pytest

import sim
from sim.loading.game import load_game
from sim.sheets import FileSettings
from sim.studies.playtests.comparison import compare
from sim.studies.playtests.figures import figures_in
from sim.studies.playtests.sheet import read_playtests
from tests.findings.reader import contradictions

SEEDS = int(os.environ.get("PLAYTESTER_SEEDS", 300))
COLUMNS = ["turns", "winner", "score.seat1", "score.seat2"]


def games_of(strategy, games, seed, folder):
    sim.run("pig", strategies=strategy, games=games, seed=seed, out=folder, keep_games=True)
    kept = sim.load(folder).games
    return kept.assign(winner=np.where(kept["won.seat1"], 1, 2))[COLUMNS]


def test_bots_are_said_to_differ_from_themselves_one_time_in_twenty(tmp_path, monkeypatch):
    if "PLAYTESTER_SEEDS" not in os.environ:
        monkeypatch.setattr("sim.studies.playtests.comparison.REPLICATES", 1500)
    rows = games_of("hold", 20_000 + 12 * SEEDS, 1, tmp_path).to_numpy(float)  # A winner's bit is its number.
    table = np.column_stack([values for _, values in figures_in(load_game("pig"), rows)])
    samples = table[20_000:].reshape(SEEDS, 12, -1)
    alarms = sum(
        compare({2: people}, {2: table[:20_000]}, seed).differs.any() for seed, people in enumerate(samples)
    )
    print(f"{alarms} of {SEEDS} sets of playtests were said to differ.")
    assert abs(alarms / SEEDS - 0.05) < 2.6 * math.sqrt(0.05 * 0.95 / SEEDS)


def test_careless_people_differ_and_are_likened_to_careless_bots(tmp_path):
    people = games_of("hold:mistakes=0.3", 40, 2, tmp_path / "people")
    people.to_csv(file := tmp_path / "nights.csv", index=False)
    result = sim.playtests("pig", file, seed=1, games=3000, out=tmp_path / "saved")
    about, length = json.loads(result.to_json()), result.rows.set_index("metric").loc["turns.mean"]
    assert about["differs"] and length["verdict"] == "differs" and length["value"] == people["turns"].mean()
    assert about["bots"][0]["strategy"] == "hold:mistakes=0.3" and not about["bots"][0]["differs"]
    assert length["bots"] == pytest.approx(
        sim.run("pig", seed=1, games=3000).metrics.loc["turns.mean", "value"]
    )
    assert not contradictions(result) and len(result.figures()) == 2
    saved = sim.load(tmp_path / "saved")
    assert "sources/nights.csv" in saved.command and saved.about["figures"] == result.about["figures"]


def test_the_range_of_a_few_wins_is_the_binomials(tmp_path):
    (file := tmp_path / "wins.csv").write_text("Winner\n" + "1\n" * 8 + "2\n" * 4)
    result = sim.playtests("pig", file, seed=1, games=20_000, strategies=["hold", "hold:at=25"])
    wins = result.rows.set_index("metric").loc["win.seat1"]
    # Of 12 games at 53.5%, 2 or fewer are won 1.1% of the time, 3 or fewer 4.5%, and 11 or more 0.6%.
    assert (12 * wins["bots_low"], wins["verdict"]) == (pytest.approx(3), "in range")
    assert round(12 * wins["bots_high"]) in (9, 10)
    # By the usual formula, 8 in 12 against 53.5% needs about 112 games for a power of 80%.
    assert 80 <= result.about["more_games"] <= 130


def read(tmp_path, text, game="pig", **given):
    (file := tmp_path / "log.csv").write_bytes(text.encode("cp1252"))
    return read_playtests(str(file), load_game(game), None, FileSettings.of(**given))


def test_a_sheet_is_read_as_people_type_it(tmp_path):
    playtests = read(
        tmp_path,
        "Spring playtests\n\nDate;Player 1;Player 2;Player 3;Won by;No. of turns;P1 score;P2 score;P3 score\n"
        "3/4;Zoë;Ben;;zoë;21;100;55,5;\n4/4;Ben;Al;Zoë;Seat 3;?;9;8;101\n5/4;Al;Ben;;1 & 2;30;;;\n"
        "6/4;Al;Ben;;tie;-;0;0;\nAverage;;;;;25,5;;;\n",
    )
    assert [(game.players, game.winners) for game in playtests.games] == [(2, 1), (3, 4), (2, 3), (2, 0)]
    assert playtests.games[0].scores == (100, 55.5) and math.isnan(playtests.games[1].turns)
    assert "'Date'" in playtests.warning and "row 8" in playtests.warning
    assert [game.winners for game in read(tmp_path, "won\nlost\n", "orchard", header="winner").games] == [
        3,
        0,
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            "winner,turns\n1,20\n3,20\n",
            "row 3, column winner: there is no seat 3 in a game of 2. The nearest is seat 2",
        ),
        ("winner\n0\n", "Seats count from 1"),
        ("winer,turns\n1,20\n", "'winer' is not a column. Did you mean 'winner'?"),
        ("players,score 1,score 2,score 3\n2,1,2,3\n", "column score 3: there is no seat 3"),
        ("score 0,score 1\n1,2\n", "there is no seat 0"),
        ("winner,turns\n1,many\n", "'many' is not a whole number"),
        ("winner\ndarw\n", "Did you mean 'draw'?"),
        ("players,winner\n9,1\n", "pig is for 1 to 6 players, not 9"),
        ("players\n2\n", "has nothing to compare"),
        ("winner,turns\n", "there are no games below this header"),
        ("1,20\n", "has no header row"),
    ],
)
def test_a_bad_sheet_is_named(simulate, text, complaint):
    Path("log.csv").write_text(text)
    ran = simulate("playtests pig log.csv")
    assert ran.status == 2 and complaint in ran.err
