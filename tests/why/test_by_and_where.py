"""`--by` and `--where`, against planted set-ups and the kept games."""

import pytest

import sim
from tests.studies.games import covers, said, untimed
from tests.why.conftest import PLANTED, RELAY, warnings_of


@pytest.mark.parametrize(
    ("rules", "setup", "metric", "effect"),
    [({"cliff": 0.3}, "cliffs", "win_share.seat1", 0.3), ({"maze": 2}, "maze", "turns.mean", 4)],
)
def test_a_planted_setup_is_the_only_one_flagged(rules, setup, metric, effect, page_of):
    result = sim.run(PLANTED, by="Field", rules=rules, games=20_000, seed=1)
    (warning,) = warnings_of(result)
    assert f"gives {setup}," in warning
    assert result.about["setups"][0]["setup"] == setup
    assert covers(result, (setup, f"effect.{metric}"), effect)
    assert covers(result, (setup, "games.share"), 0.25)
    assert "Effect on" in page_of(result)


def test_sound_setups_are_not_flagged_and_their_intervals_cover():
    results = [sim.run(PLANTED, by="field", games=1000, seed=seed, threads=1) for seed in range(30)]
    assert sum(bool(warnings_of(each)) for each in results) <= 1
    fields = ("plain", "wood", "cliffs", "maze")
    covered = [covers(each, (field, "effect.win_share.seat1"), 0) for each in results for field in fields]
    assert 0.88 < sum(covered) / len(covered) < 1


def test_unfinished_games_are_flagged_as_such_and_not_as_unfair():
    result = sim.run(PLANTED, by="field", rules={"maze": 9}, max_turns=3, games=4000, seed=1)
    assert (result.findings[0].level, result.findings[0].topic) == ("broken", "endings")
    assert "won games" not in " ".join(warnings_of(result))


def test_each_pile_of_a_kingdom_and_each_card_of_a_hand_is_a_setup():
    piles = sim.run("dominion", by="kingdom", rules={"kingdom": "random"}, games=200, seed=1).about["setups"]
    assert (len(piles), sum(each["games"] for each in piles)) == (26, 2000)
    assert (
        sim.run("menagerie", by="hands", games=5000, seed=1).about["setups"][0]["setup"].endswith(".Dragon")
    )


def test_a_condition_is_counted_for_each_setup():
    result = sim.run(RELAY, by="turns", where="pass > 1", games=200, seed=1)
    assert result.metrics.xs("matched", level="metric")["value"].to_dict() == {"3": 0, "9": 1}


def test_a_split_that_is_unknown_constant_or_too_fine_says_so():
    with pytest.raises(sim.BadInput, match="Did you mean 'field'"):
        sim.run(PLANTED, by="feild")
    assert "the same pot every time" in said(sim.run("pig", by="pot", games=10))
    with pytest.raises(sim.BadInput, match="over 1,023 values"):
        sim.run(RELAY, by="serial", games=1000, seed=1)


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    sim.run(RELAY, games=300, seed=3, out=folder, keep_games=True)
    return sim.load(folder).games.rename(columns=lambda name: name.replace(".", "_"))


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("pass >= 2 and winner == 1", "count_pass >= 2 and won_seat1"),
        ("PASS=1 OR not winner in (seat2, 3)", "count_pass == 1 or won_seat1"),
        ("3 < turns ≤ 9 && ending != 'draw'", "turns == 9"),
        ("winner == owl", "(won_seat1 and role_seat1 == 'owl') or (won_seat2 and role_seat2 == 'owl')"),
        ("score.seat1 - score.seat2 > -all_coins / 3 * 2", "won_seat1"),
        ("won.seat2 and not 1 / (turns - 3) > 0", "won_seat2 and turns == 3"),
    ],
)
def test_a_condition_picks_the_games_that_it_says(kept, condition, query):
    result, expected = sim.run(RELAY, where=condition, games=300, seed=3), kept.query(query)
    assert result.about["matched"] == len(expected) > 0
    assert result.metrics.loc["turns.mean", "value"] == pytest.approx(expected["turns"].mean())
    assert result.about["examples"]["matched"] == expected["index"].tolist()[:3]
    assert result.findings[0].command.endswith(f"--index {expected['index'].iloc[0]}")


@pytest.mark.parametrize(
    ("condition", "complaint"),
    [
        ("trns > 3", "Did you mean 'turns'"),
        ("ending == drew", "Did you mean 'draw'"),
        ("winner == 4", "no winner '4'"),
        ("winner > 1", "is tested with =="),
        ("print('x')", "cannot be read"),
        ("turns ** 2 > 1", "cannot be read"),
        ("turns >", "cannot be read"),
        ("turns > 1e999", "cannot be read"),
        ("turns in ()", "cannot be read"),
        ("(" * 240 + "1" + ")" * 240, "cannot be read"),
        (" ", "takes a condition"),
    ],
)
def test_a_bad_condition_is_refused(condition, complaint):
    with pytest.raises(sim.BadInput, match=complaint):
        sim.run(RELAY, where=condition)


def test_a_condition_that_no_game_meets_has_a_bound(simulate):
    ran = simulate('simulate pig --where "winner == nobody" --games 1000 --report none.html')
    assert ran.status == 0
    assert "No game in 1,000 meets “winner == nobody”: the chance is under 0.38%." in ran.out


@pytest.mark.parametrize("flag", [{"where": "turns / 3 > 1"}, {"by": "turns"}])
def test_a_folder_carries_on_and_plain_python_agrees(tmp_path, flag, page_of):
    whole = sim.run(RELAY, games=50, seed=1, threads=1, **flag)
    assert sim.run(RELAY, games=50, seed=1, jit=False, **flag).rows.equals(whole.rows)
    sim.run(RELAY, games=20, seed=1, out=tmp_path / "out", **flag)
    assert untimed(sim.run(RELAY, games=50, out=tmp_path / "out", **flag)) == untimed(whole)
    assert "turns" in page_of(sim.load(tmp_path / "out"))
    with pytest.raises(sim.BadInput):
        sim.run(RELAY, games=50, out=tmp_path / "out")


def test_a_card_that_nobody_bought_is_not_cleared():
    result = sim.run("dominion", by="kingdom", rules={"kingdom": "random"}, games=1000, seed=7, threads=1)
    assert [one["setup"] for one in result.about["setups"] if one["verdict"] != "not tested"] == ["Smithy"]
    assert set(result.tables["effects"]["metric"].str.extract(r"(seat\d)")[0].dropna()) == {"seat1"}
