import json
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import sim
from sim.cli.main import simulate
from sim.engine.experiment import plan
from sim.observers.cards import CardCounts
from sim.replaying.playthrough import Playthrough
from sim.runner.job import Job
from sim.studies.components.worth import WORTH, CardEstimates

CHARMS = Path(__file__).with_name("charms.py")


def followed(games, seed=1, players=2, **rules):
    job = Job.summing(CardCounts(plan(CHARMS, seed=seed, players=players, rules=rules), "charms"))
    return CardEstimates(job, job.play(0, games))


def variant(folder, *swaps):
    text = CHARMS.read_text()
    for old, new in swaps:
        text = text.replace(old, new)
    (folder / "variant.py").write_text(text)
    return folder / "variant.py"


def test_the_planted_card_is_flagged_first_and_mending_it_clears_the_deck():
    result = sim.components("menagerie", games=20_000, seed=1)
    assert result.about["flagged"] == [{"table": "cards", "component": "Dragon", "verdict": "too strong"}]
    assert result.findings[0].text.startswith("Dragon is too strong")
    assert any("opening deal" in text and "thrifty" in text for text in result.assumptions)
    assert list(result.rows) == ["table", "component", "metric", "value", "low", "high"]
    assert not sim.components("menagerie", games=20_000, seed=1, rules={"cards.Dragon.cost": 6}).about[
        "flagged"
    ]


def test_identical_cards_are_flagged_in_about_one_seed_in_twenty_at_most():
    worths = np.array([followed(3000, seed).estimates(WORTH, 0.05 / 8) for seed in range(120)])
    flagged = ((worths[..., 1] > 0) | (worths[..., 2] < 0)).any(axis=1)
    assert flagged.sum() <= 11
    # The intervals are no wider than they need be: the corrected half-width is 2.8 standard errors.
    assert np.mean(worths[..., 2] - worths[..., 0], axis=0) / worths[..., 0].std(axis=0) == pytest.approx(
        [2.8] * 8, rel=0.25
    )


@pytest.mark.parametrize(
    "players, rules",
    [(1, {"hand": 12}), (2, {"endless": True}), (2, {"endless": True, "unfair": True})],
    ids=["most of the deck in hand", "two seats", "unequal seats, roles and hands"],
)
def test_worth_is_one_copy_against_the_average_card(players, rules):
    luck = np.array([0, 0.05, 0, 0, 0, 0, 0.03, -0.02])
    cells = {f"charms.{name}.luck": value for name, value in zip("ABCDEFGH", luck, strict=True)}
    cards = followed(400_000, players=players, **rules, **cells)
    truth = luck - luck @ cards.dealt / cards.dealt.sum()
    _, low, high = np.transpose(cards.estimates(WORTH, 0.001))
    assert (low < truth).all() and (truth < high).all() and (high - low < 0.016).all()


def test_a_card_that_chance_never_deals_is_not_measured():
    rules = {"gift": True, "unfair": True, "charms.H.count": 0, "charms.H.luck": 0.1}
    cards = sim.components(CHARMS, rules=rules, games=2000, seed=1).tables["cards"].set_index("component")
    assert list(cards.index[cards.verdict == "not measured"]) == ["H"] and np.isnan(cards.value["H"])


def test_draws_and_plays_are_those_of_the_games_that_a_run_plays():
    experiment = plan("menagerie", seed=3, players=3, strategies=["thrifty", "random"])
    drawn, played = Counter(), Counter()
    for index in range(40):
        game = Playthrough(experiment, index)
        while not game.ending:
            game.legal()
            move = game.choose()
            played[game.ask("card_played", move)] += 1
            game.make(move)
        drawn.update({row: card["count"] for row, card in enumerate(experiment.tables["cards"])})
        drawn.subtract(game.state.deck)
    uses = Job.summing(CardCounts(experiment, "cards")).play(0, 40).summed["uses"].sum(axis=0)
    assert uses.tolist() == [[drawn[row], played[row]] for row in range(len(uses))]


def test_blocks_add_up_alike_however_they_are_cut_played_or_stored():
    job = Job.summing(CardCounts(plan(CHARMS, seed=1, rules={"unfair": True}), "charms"))
    whole = job.play(0, 250).to_json()
    parts = job.play(170, 250) + pickle.loads(pickle.dumps(job)).play(0, 170)
    assert job.from_json(json.loads(json.dumps(parts.to_json()))).to_json() == whole
    plain = Job.summing(CardCounts(plan(CHARMS, seed=1, rules={"unfair": True}, jit=False), "charms"))
    assert plain.play(0, 30).to_json() == job.play(0, 30).to_json()


def test_a_card_that_is_never_played_is_flagged():
    result = sim.components(CHARMS, rules={"charms.C.playable": False}, games=2000, seed=1)
    assert result.about["flagged"] == [{"table": "charms", "component": "C", "verdict": "never played"}]
    assert result.findings[0].text.startswith("C is never played by random, though drawn")
    assert result.metrics.loc["charms", "C", "played.per_game"].high > 0


def test_the_threshold_decides_what_is_flagged():
    def verdict(threshold):
        rules = {"charms.B.luck": 0.1, "endless": True}
        result = sim.components(CHARMS, rules=rules, games=20_000, seed=1, threshold=threshold)
        return result.tables["cards"].verdict[0]

    assert [verdict(each) for each in (0, "5%", 0.095, 0.2)] == ["too strong", "too strong", "unsure", "fine"]


def test_a_saved_study_is_extended_and_precision_is_about_worth(tmp_path):
    sim.components(CHARMS, games=500, seed=1, out=tmp_path / "out", keep_games=True)
    longer = sim.components(CHARMS, games=900, out=tmp_path / "out")
    assert longer.rows.equals(sim.components(CHARMS, games=900, seed=1, threads=1).rows)
    assert len(sim.load(tmp_path / "out").games) == 900
    worth = sim.components(CHARMS, precision=0.02, seed=1).rows.query("metric == 'worth'")
    assert 0.015 < (worth.high - worth.value).max() <= 0.02


def test_unfinished_games_and_tiny_runs_are_told_as_they_are():
    result = sim.components(CHARMS, games=1, max_turns=2, seed=1)
    assert any("hit the limit of 2 turns" in each.text and each.command for each in result.findings)
    assert not result.tables["cards"].verdict.str.startswith("too").any()
    json.loads(result.to_json())


def test_a_game_is_told_what_it_lacks(tmp_path):
    no_plays = ("def card_played", "def other")
    no_hands = ('kit.hands(40, of="charms")', "kit.hands(40)")
    for swap, advice, metrics in [
        (no_plays, "def card_played(state, rules, move)", {"worth", "drawn.per_game"}),
        (no_hands, 'kit.hands(MOST, of="charms")', {"played.per_game"}),
    ]:
        result = sim.components(variant(tmp_path, swap), games=20, seed=1, jit=False)
        assert advice in repr(result) and set(result.rows.metric) == metrics
    with pytest.raises(sim.BadInput, match=r"kit\.hands.*def card_played"):
        sim.components(variant(tmp_path, no_plays, no_hands))


def test_a_wrong_card_played_names_the_game_and_its_replay():
    with pytest.raises(
        sim.GameError, match=r"(?s)game 0,.*card_played gave \d+.*from 0 to 7.*simulate replay"
    ):
        sim.components(CHARMS, rules={"slip": 8}, games=10, seed=1)


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["pig"], "pig has no component table"),
        (["menagerie", "--table", "card"], "Did you mean 'cards'?"),
        (["menagerie", "--threshold", "5"], "--threshold must be a fraction"),
        (["menagerie", "--metric", "wort"], "Did you mean 'worth'?"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, capsys):
    assert simulate(["components", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_open_hands_are_followed_like_private_ones(tmp_path):
    game = variant(tmp_path, ('kit.hands(40, of="charms")', 'kit.per_seat(kit.pile(40, of="charms"))'))
    settings = {"games": 30, "seed": 1, "jit": False}
    assert sim.components(game, **settings).rows.equals(sim.components(CHARMS, **settings).rows)
