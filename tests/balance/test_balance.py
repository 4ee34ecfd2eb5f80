import json
import shlex
import shutil
from functools import cache
from pathlib import Path

import pytest

import sim
from sim.cli.main import simulate
from sim.examples import menagerie
from sim.stats.intervals import normal
from sim.studies.shared.session import Session

LONGER = {"vary": "goal=100:160:10", "targets": "turns.mean=25..35", "games": 4000, "seed": 1}


def exact_turns(at, goal=100):
    """The mean length of solitaire Pig, holding at `at` or on reaching the goal."""

    @cache
    def left(banked):
        if banked >= goal:
            return 0
        enough, pots = min(at, goal - banked), [1.0] + [0.0] * (at + 6)
        for pot in range(enough):
            for roll in range(2, 7):
                pots[pot + roll] += pots[pot] / 6
        held = list(enumerate(pots))[enough:]
        return (1 + sum(chance * left(banked + pot) for pot, chance in held)) / sum(pots[enough:])

    return left(0)


def timeless(result):
    return json.loads(result.to_json()) | {"timing": None}


def test_solitaire_pig_lands_on_the_exact_best_threshold_or_one_that_ties():
    assert exact_turns(20) == pytest.approx(12.636769)
    result = sim.balance("pig", players=1, vary="player1.at=10:40:1", minimize="turns.mean", seed=1)
    found, best = exact_turns(result.about["best"]["player1.at"]), min(map(exact_turns, range(10, 41)))
    _, low, high = result.metrics.loc["turns.mean"]
    assert result.about["met"] and low < found < high and found - best < (high - low) / 2


def test_an_exploit_is_found_and_its_flags_give_that_player():
    result = sim.balance(
        "pig", strategies=["hold:at=5"], vary="player1.at=2,5,20", maximize="win.player1", games=1000, seed=1
    )
    assert (
        result.about["best"] == {"player1.at": 20} and result.about["adopt"] == "-s hold:at=20 -s hold:at=5"
    )
    assert result.metrics.low["win.player1"] > 0.7


def test_the_smallest_change_is_confirmed_on_fresh_seeds_with_corrected_intervals():
    result = sim.balance("pig", **LONGER)
    about, (target,) = result.about, result.about["targets"]
    assert (about["best"], about["met"], about["adopt"]) == ({"goal": 130}, True, "--set goal=130")
    assert [each["changes"] for each in about["runners_up"][:2]] == [{"goal": 140}, {"goal": 150}]
    fresh = sim.run("pig", rules=about["best"], games=4000, seed=about["confirming"]["seed"])
    assert about["confirming"]["seed"] != 1 and result.metrics.equals(fresh.metrics)
    value, _, high = fresh.metrics.loc["turns.mean"]
    widened = normal(0.025 / about["confirming"]["candidates"]) / normal(0.05)
    assert (target["high"] - value) / (high - value) == pytest.approx(widened, rel=0.03)
    assert any("the mean length rises by" in each.text for each in result.findings)


def test_targets_hold_at_every_number_of_players_or_at_the_one_named():
    def best(*targets):
        result = sim.balance(
            "pig", players=[2, 3], vary="goal=40:100:10", targets=targets, games=2000, seed=1
        )
        assert result.about["met"] and result.metrics.index.names == ["players", "metric"]
        return result.about["best"]["goal"]

    lengths = sim.sweep("pig", players=3, vary="goal=80,90", games=5000, seed=2).metrics
    assert lengths.high[80, "turns.mean"] < 22 < lengths.low[90, "turns.mean"]
    assert best("turns.mean<22@2") == 100
    assert best("turns.mean<22", "win.seat3>0.1@3") == 80


def test_a_game_that_meets_its_targets_is_left_alone():
    about = sim.balance("pig", vary="goal=50,60", targets="win.*>0.4", games=2000, seed=1).about
    assert (about["best"], about["changes"], about["met"]) == ({"goal": 100}, {}, True)


def test_an_impossible_target_exits_with_1_and_shows_the_nearest_miss(capsys):
    flags = "balance pig --vary goal=20:60:10 --target turns.mean<1 --games 1000 --seed 1 --format json"
    assert simulate(flags.split()) == 1
    printed = capsys.readouterr()
    answer = json.loads(printed.out)
    assert (answer["met"], answer["best"]) == (False, {"goal": 20}) and "nearest miss" in printed.err
    assert answer["metrics"]["turns.mean"]["low"] > 1


def test_luck_in_the_search_is_not_reported_as_met():
    # No candidate is truly on target, but the best of nine often looks it.
    bound = min(exact_turns(at) for at in range(18, 27))
    settings = {"players": 1, "vary": "player1.at=18:26", "targets": f"turns.mean<{bound:.6f}", "games": 200}
    assert sum(sim.balance("pig", seed=seed, **settings).about["met"] for seed in range(12)) <= 1


def test_a_close_call_plays_on_until_it_is_confirmed():
    target = f"turns.mean<{exact_turns(20, 90) + 0.2:.3f}"
    result = sim.balance("pig", players=1, vary="goal=70,80,90", targets=target, games=2000, seed=5)
    assert result.about["best"] == {"goal": 90} and result.about["met"] and result.about["games"] > 2000


def test_threads_and_the_printed_command_give_the_same_search(capsys):
    settings = {
        "vary": ["goal=20:60", "player1.at=5:30"],
        "targets": "turns.mean<7",
        "games": 400,
        "trials": 40,
    }
    result = sim.balance("pig", seed=1, threads=1, **settings)
    simulate([*shlex.split(result.command)[1:], "--threads", "3", "--format", "json"])
    assert json.loads(capsys.readouterr().out) | {"timing": None} == timeless(result)
    assert result.about["search"]["method"] == "optuna" and result.about["search"]["tried"] <= 40


@pytest.mark.parametrize("stop", ["in the search", "while confirming"])
def test_an_interrupted_search_claims_nothing_and_carries_on(stop, tmp_path):
    class Impatient:
        armed = stop == "in the search"

        def compiling(self): ...

        def note(self, text):
            self.armed |= text.startswith("Confirming")

        def progress(self, done, total):
            assert 0 <= done <= total
            if self.armed and done > 700:
                raise KeyboardInterrupt

    settings = LONGER | {"targets": "turns.mean=26.5..35"}
    cut = sim.balance("pig", **settings, out=tmp_path, watcher=Impatient())
    assert cut.partial and not cut.about["met"] and "Nothing is confirmed" in repr(cut)
    assert timeless(sim.balance("pig", **settings, out=tmp_path)) == timeless(sim.balance("pig", **settings))
    assert sim.load(tmp_path).about["met"]


def test_a_broken_card_is_mended_into_a_new_file_only(tmp_path):
    own, new = Path(shutil.copy(Path(menagerie.__file__).with_suffix(".csv"), tmp_path)), tmp_path / "new.csv"
    before = own.read_text()
    settings = {"rules": {"cards": own}, "vary": "cards.dragon.cost=3:7:1", "games": 10_000, "seed": 1}
    assert not sim.balance("menagerie", **settings, targets="cards.Dragon.worth>0.9", write=new).ok
    assert not new.exists()
    result = sim.balance("menagerie", **settings, targets="cards.Dragon.worth=-8%..8%", write=new)
    assert result.about["best"] == {"cards.Dragon.cost": 6}
    assert new.read_text() == before.replace("Dragon,4", "Dragon,6")
    with pytest.raises(sim.BadInput, match="already exists"):
        sim.balance("menagerie", **settings, targets="seat_gap<1", write=own)
    assert own.read_text() == before


def test_candidates_that_the_rules_forbid_are_listed_and_the_rest_are_played():
    cells = {f"cards.{name}.count": 0 for name in "Otter Peacock Bear Elephant Wolf Griffin".split()}
    settings = {"rules": cells, "vary": "hand_size=7:10", "games": 300, "seed": 1}
    about = sim.balance("menagerie", **settings, maximize="choices.mean").about
    assert about["best"] == {"hand_size": 8}
    assert [each["point"] for each in about["refused"]] == [{"hand_size": 9}, {"hand_size": 10}]
    with pytest.raises(sim.BadInput, match="forbid every candidate"):
        sim.balance("menagerie", **settings | {"vary": "hand_size=9,10"}, maximize="choices.mean")


def test_a_change_that_stops_the_game_does_not_make_it_fair():
    result = sim.balance("pig", vary="goal=5000", targets="seat_gap<0.02", max_turns=60, games=2000, seed=1)
    assert not result.ok and result.findings[0].text.startswith("No change that was tried meets the targets")
    assert "The nearest miss is the game as it is" in result.findings[0].text


@pytest.mark.parametrize(
    "flags, message",
    [
        ("pig --target seat_gap<0.02", "nothing to vary"),
        ("pig --target seat_gap<0.02 --vary goal=100", "nothing to vary"),
        ("pig --vary goal=1,2", "nothing to aim for"),
        ("pig --vary goal=1,2 --target seat_gap", "A shell needs the quotes"),
        ("pig --vary goal=1,2 --target seatgap<1", "Did you mean 'seat_gap'?"),
        ("pig --vary goal=1,2 --target turns.max<9", "has no interval"),
        ("pig --vary goal=1,2 --target win.seat3>0 --players 2,3", "@3"),
        ("pig --vary goal=1,2 --target seat_gap<1@3", "needs 3 among --players"),
        ("pig --vary goal=1,2 --target seat_gap<1 --players 2,9", "not 9"),
        ("pig --vary goal=1,2 --target seat_gap<1 --trials 0", "--trials must be"),
        ("pig --vary goal=1,2 --target seat_gap<1 --write new.csv", "mended component table"),
        ("pig --vary goal=1,2 --maximize win.*", "Name one"),
        ("pig --vary goal=1,2 --maximize seat_gap --minimize margin", "not both"),
        ("pig --vary goal=5,0 --target seat_gap<1", "goal must be"),
        ("pig --vary players=2,3 --target seat_gap<1", "--players 2,3,4"),
        ("pig --vary player3.at=2,3 --target seat_gap<1", "no player3"),
        (
            "menagerie --vary cards.Dragn.cost=1,2 --target seat_gap<1",
            "no card 'Dragn'. Did you mean 'Dragon'?",
        ),
        ("menagerie --vary wage=1,2 --target cards.Dragn.worth<1", "no card 'Dragn'. Did you mean 'Dragon'?"),
        ("menagerie --vary cards=missing.csv --target seat_gap<1", "missing.csv"),
        (
            "menagerie --vary cards.Fox.cost=1 --target seat_gap<1 --write no/such/new.csv",
            "cannot be written",
        ),
    ],
)
def test_bad_input_is_refused_before_any_game(flags, message, capsys, monkeypatch):
    monkeypatch.delattr(Session, "play")
    assert simulate(["balance", *flags.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_more_trials_carry_on_in_the_same_folder(tmp_path):
    assert sim.balance("pig", **LONGER, trials=2, out=tmp_path).about["search"]["tried"] == 2
    assert timeless(sim.balance("pig", **LONGER, out=tmp_path)) == timeless(sim.balance("pig", **LONGER))
