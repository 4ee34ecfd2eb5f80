import csv
import json
import os

import numpy as np
import pandas as pd
import pytest

from sim.errors import BadInput
from sim.results.finding import Finding
from sim.results.privacy import path_hider
from sim.results.result import Result
from sim.store import load
from sim.store.files import Files
from sim.store.manifest import Manifest
from sim.studies.shared.session import Session
from sim.studies.shared.settings import Settings
from sim.text.commands import Command
from tests.store.study import contents, same, study

TEXTS = ["=1+1", "-2", "NA", "", "007", 'Дракон, "the"\rred', "@x"]


@pytest.fixture
def awkward(out):
    rows = pd.DataFrame({"metric": TEXTS, "value": [-0.1, 1 / 3, np.nan, np.inf, 1e-300, 2.0, 0.0]})
    rows["seed"], rows["flag"], rows["mixed"] = 2**62, True, [1, "a", None, 2.5, True, "1", 0]
    tables = {"empty": rows[:0], "indexed": rows.set_index("metric"), "bare": pd.DataFrame()}
    result = Result("audit", {"games": np.int64(3), "best": {"a": [1.5, None]}}, rows, "simulate", "0.1.0")
    result.findings, result.assumptions = [Finding("<b>", "broken", "seats", "simulate replay")], ["Дракон"]
    result.tables, result.replays, result.ok = tables, [{"index": 4, "frames": [{"text": "é"}]}], False
    with Session("audit", "pig", {}, Settings(out=out)) as session:
        return session.finish(result)


def test_everything_in_a_result_comes_back(out, awkward):
    saved = load(out)
    for name in "verb about command version findings assumptions replays timing ok partial".split():
        assert getattr(saved, name) == getattr(awkward, name)
    pd.testing.assert_frame_equal(saved.rows, awkward.rows, check_exact=True)
    for name, table in awkward.tables.items():
        pd.testing.assert_frame_equal(saved.tables[name], table, check_exact=True)
    assert saved.games is None


def test_text_stays_text_in_the_csv_and_numbers_stay_numbers(out, awkward):
    with (out / "results.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["metric"] for row in rows] == ["'=1+1", *TEXTS[1:-1], "'@x"]
    assert [row["value"] for row in rows[:3]] == ["-0.1", str(1 / 3), ""]


def test_kept_games_agree_with_the_tallies_and_say_which_point_they_are_from(out):
    study(1234, points=({"goal": 20}, {"goal": 30}), out=out, keep_games=True)
    saved = load(out)
    assert list(saved.games.columns[:2]) == ["goal", "experiment"]
    for experiment in saved.experiments:
        games = saved.games[saved.games.goal == experiment.rules["goal"]]
        assert games["index"].tolist() == list(range(1234))
        assert games.turns.value_counts().to_dict() == experiment.tally.lengths
    assert len(pd.read_parquet(out / "games")) == 2 * 1234


def test_games_can_be_kept_later_and_then_always_are(out, tmp_path):
    study(500, out=out, seed=1)
    study(500, out=out, keep_games=True)
    study(900, out=out)
    study(900, out=tmp_path / "whole", seed=1, keep_games=True)
    assert load(out).games.equals(load(tmp_path / "whole").games)


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def empty(path):
    path.write_bytes(b"")


def read_all(out):
    saved = load(out)
    return saved.games, saved.experiments[0].tally


@pytest.mark.parametrize("harm", [halve, flip, empty, os.remove])
@pytest.mark.parametrize("pattern", ["run.json", "checkpoints/*", "games/*", "replays/*"])
def test_damage_is_one_clear_line(out, pattern, harm):
    study(out=out, seed=1, keep_games=True)
    harm(min(out.glob(pattern)))
    with pytest.raises(BadInput, match=r"^[^\n]*(is damaged: |has no run.json)[^\n]*$"):
        read_all(out)


@pytest.mark.parametrize("pattern", ["run.json", "checkpoints/*", "games/*"])
def test_a_damaged_folder_is_not_written_to(out, pattern):
    study(out=out, keep_games=True)
    halve(min(out.glob(pattern)))
    before = contents(out)
    with pytest.raises(BadInput, match="is damaged"):
        study(5000, out=out)
    assert contents(out) == before


def test_a_deleted_checkpoint_is_played_again(out):
    first = study(out=out)
    min(out.glob("checkpoints/*")).unlink()
    assert same(study(out=out), first) and load(out).experiments[0].tally.games == 3000


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format": 2}, "newer Playtester"),
        ({"seed": 5}, "has been changed"),
        ({"seed": "5"}, "no valid 'seed'"),
    ],
)
def test_an_edited_or_newer_run_json_is_refused_and_left(out, change, complaint):
    study(100, out=out, seed=1)
    (out / "run.json").write_text(json.dumps(json.loads((out / "run.json").read_text()) | change))
    before = contents(out)
    for attempt in (load, lambda out: study(out=out)):
        with pytest.raises(BadInput, match=complaint):
            attempt(out)
    assert contents(out) == before


def test_run_json_may_be_laid_out_again_by_an_editor(out):
    first, path = study(100, out=out), out / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()), indent=4), encoding="utf-8-sig", newline="\r\n")
    assert same(load(out), first)


def test_no_name_or_link_leads_out_of_the_folder(out, tmp_path):
    study(100, out=out)
    outside = (out / "replays").rename(tmp_path / "outside")
    (out / "replays").symlink_to(outside)
    before = contents(outside)
    for attempt in (load, lambda out: study(200, out=out)):
        with pytest.raises(BadInput, match="leads out of the folder"):
            attempt(out)
    assert contents(outside) == before
    manifest = Manifest.read(Files(out))
    manifest.result["replays"] = [f"../outside/{min(outside.iterdir()).name}"]
    manifest.write(Files(out))
    with pytest.raises(BadInput, match="leads out of the folder"):
        load(out)


def test_a_folder_without_a_result_says_what_it_is(out):
    with pytest.raises(BadInput, match="does not exist"):
        load(out)
    with Session("run", "pig", {}, Settings(out=out)) as session:
        session.play([], 1)
        with pytest.raises(BadInput, match="no result yet"):
            load(out)


def test_absolute_paths_are_hidden_in_text_and_in_quoted_commands():
    command = (
        "simulate compare '/home/o'\"'\"'neil/a b.py' /home/ann/runs/ --set deck=/tmp/x.csv -s bots/b.py:c"
    )
    hide = path_hider(
        [Command.from_text(command)], {"/home/o'neil/a b.py": "sources/a b.py", "bots/b.py": "sources/b.py"}
    )
    assert hide(command) == "simulate compare 'sources/a b.py' runs/ --set deck=x.csv -s bots/b.py:c"
    assert hide("/home/o'neil/a b.py wins 1/2") == "sources/a b.py wins 1/2"
