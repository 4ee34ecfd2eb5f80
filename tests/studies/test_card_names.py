"""A card can be named in every flag, whatever signs its name holds."""

import json
import shlex

import pytest

import sim
from sim.cli.main import simulate

NAMES = ["E=mc2", "=", "v1.5=best", "a<b"]


@pytest.fixture
def deck(tmp_path):
    path = tmp_path / "x.y=z.cost=1.csv"  # A value may look like a cell's name, too.
    path.write_text("name,cost,power,steal,count\n" + "".join(f"{name},1,5,0,12\n" for name in NAMES))
    return f"cards={path}"


def repeats(result, capsys):
    assert simulate([*shlex.split(result.command)[1:], "--format", "json"]) in (0, 1)
    again, first = json.loads(capsys.readouterr().out), json.loads(result.to_json())
    return again | {"timing": None} == first | {"timing": None}


@pytest.mark.parametrize("name", NAMES)
def test_set_changes_that_card_alone(name, deck):
    rules = [deck, f"cards.{name}.cost=3", f"cards.{name}.power = 9"]
    cards = sim.describe("menagerie", table="cards", rules=rules).to_frame().set_index("name")
    assert list(cards.loc[name, ["cost", "power"]]) == [3, 9]
    assert set(cards.drop(name)["cost"]) == {1}


@pytest.mark.parametrize("name", NAMES)
def test_every_study_takes_it_and_prints_a_command_that_does(name, deck, capsys):
    cell, settings = f"cards.{name}.power", {"rules": [deck, f"cards.{name}.cost=2"], "games": 100, "seed": 1}
    swept = sim.sweep("menagerie", vary=[f"{cell}=1,9", f"cards.{name}.steal=0,1"], **settings)
    compared = sim.compare("menagerie", changes=f"{cell}=9", **settings)
    targets = [f"cards.{name}.worth=-90%..90%", f"cards.{name}.worth<0.9", f"-1<cards.{name}.worth<1"]
    balanced = sim.balance("menagerie", vary=f"{cell}=4,5", targets=targets, **settings)
    assert set(swept.rows[cell]) == {1, 9} and compared.about["with"] == {cell: 9}
    assert {target["metric"] for target in balanced.about["targets"]} == {f"cards.{name}.worth"}
    assert all(repeats(result, capsys) for result in (swept, compared, balanced))


def test_a_misspelt_column_of_such_a_card_is_named(deck):
    with pytest.raises(sim.BadInput, match=r"no column 'cots'\. Did you mean 'cost'"):
        sim.run("menagerie", rules=[deck, "cards.E=mc2.cots=3"])
