"""Dominion's set-up, turn and ends, the options that it refuses, and whole games."""

import math
from collections import Counter
from pathlib import Path

import pytest

import sim
from sim.engine.experiment import plan
from sim.errors import BadInput
from sim.games import dominion
from sim.kit import views
from sim.observers.block import play_block
from sim.replaying.playthrough import Playthrough
from tests.games.dominion_positions import Position, cards, contents, words

BASICS = ["Copper", "Silver", "Gold", "Estate", "Duchy", "Province", "Curse"]
BY_COST = {
    0: "Copper Curse",
    2: "Estate Cellar Chapel Moat",
    3: "Silver Harbinger Merchant Vassal Village Workshop",
    4: "Bureaucrat Gardens Militia Moneylender Poacher Remodel Smithy Throne_Room",
    5: "Duchy Bandit Council_Room Festival Laboratory Library Market Mine Sentry Witch",
    6: "Gold Artisan",
    8: "Province",
}
COSTS = {name: cost for cost, text in BY_COST.items() for name in cards(text)}
NINE = "Cellar+Chapel+Moat+Harbinger+Merchant+Vassal+Village+Workshop+Gardens"
RANDOM = {"kingdom": "random"}


def start(index=0, **settings):
    return Playthrough(plan("dominion", seed=1, **{"jit": False, **settings}), index)


def supply(game):
    return {card.name: left for card, left in game.state.supply.items()}


def test_the_costs():
    assert {card.name: card.cost for card in start().rules.cards} == COSTS


@pytest.mark.parametrize(
    ("players", "coppers", "victory", "curses"), [(2, 46, 8, 10), (3, 39, 12, 20), (4, 32, 12, 30)]
)
def test_the_set_up(players, coppers, victory, curses):
    game = start(players=players, rules={"kingdom": f"{NINE}+Witch"})
    basics = dict(zip(BASICS, [coppers, 40, 30, victory, victory, victory, curses], strict=True))
    assert supply(game) == basics | dict.fromkeys([*NINE.split("+"), "Witch"], 10) | {"Gardens": victory}
    for mat in game.state.mats:
        assert Counter(cards(words([*mat.hand, *mat.in_play, *mat.deck]))) == {"Copper": 7, "Estate": 3}
        assert len(mat.deck) == 5


@pytest.mark.parametrize(
    ("rules", "piles"),
    [
        ({}, "Cellar Market Merchant Militia Mine Moat Remodel Smithy Village Workshop"),
        (
            {"kingdom": "witches"},
            "Chapel Council_Room Festival Laboratory Market Militia Moat Smithy Village Witch",
        ),
        ({"cards.Mine.count": 0}, "Cellar Market Merchant Militia Moat Remodel Smithy Village Workshop"),
    ],
)
def test_the_named_kingdoms(rules, piles):
    game = start(rules=rules)
    assert set(supply(game)) == {*BASICS, *cards(piles)} and game.state.empty_piles == 0


def test_a_random_kingdom_is_ten_of_the_26_drawn_afresh():
    experiment = plan("dominion", seed=1, rules=RANDOM, jit=False)
    kingdoms = [frozenset(supply(Playthrough(experiment, index))) - set(BASICS) for index in range(30)]
    assert {len(kingdom) for kingdom in kingdoms} == {10} and len(set(kingdoms)) == 30
    assert set().union(*kingdoms) == set(COSTS) - set(BASICS)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"kingdom": NINE}, "takes 10 cards, and .* has 9"),
        ({"kingdom": f"{NINE}+Witch+Mine"}, "takes 10 cards, and .* has 11"),
        ({"kingdom": f"{NINE}+Gold"}, "Gold is in every game"),
        ({"kingdom": f"{NINE}+Moat"}, "names Moat twice"),
        ({"kingdom": f"{NINE}+Wich"}, "Did you mean 'Witch'"),
        ({"cards.Gardens.amount": 0}, "cannot be 0"),
        ({"cards.Copper.count": 13}, "too few Coppers"),
    ],
)
def test_rules_that_cannot_be_played_are_refused(rules, message):
    with pytest.raises(BadInput, match=message):
        start(rules=rules)


def own_table(folder, change):
    text = Path(dominion.__file__).with_name("cards.csv").read_text(encoding="utf-8")
    path = folder / "mine.csv"
    path.write_text(change(text), encoding="utf-8")
    return str(path)


@pytest.mark.parametrize("name", ["Witch", "Moat", "Gardens", "Gold", "Smithy"])
def test_a_card_cannot_lose_its_rule_to_a_slip_in_the_table(tmp_path, name):
    with pytest.raises(BadInput, match=f"need a card named {name}"):
        start(rules={"cards": own_table(tmp_path, lambda text: text.replace(name, f"{name}x"))})


def test_a_new_row_is_a_new_card_and_the_order_of_rows_does_not_matter(tmp_path):
    def change(text):
        header, *rows = text.splitlines()
        bazaar = {
            "name": "Bazaar",
            "kind": "action",
            "cost": "5",
            "actions": "2",
            "coins": "1",
            "count": "10",
        }
        return "\n".join([header, ",".join(bazaar.get(key, "") for key in header.split(",")), *rows[::-1]])

    rules = {"cards": own_table(tmp_path, change), "kingdom": f"{NINE}+Bazaar"}
    game = Position("Bazaar Witch Silver", rules=rules).answer("play.Bazaar play.Witch")
    assert (game.means, game.pile("discard", 1)) == ((1, 1, 3), "Curse")


def test_each_card_takes_an_action_and_a_player_may_stop():
    game = Position("Village Moat Moat Moat Gold Estate")
    assert game.asked == (0, "play", "Moat Village none")
    assert (game.answer("play.Village play.Moat play.Moat").asked[1], game.pile("hand")) == (
        "buy",
        "Estate Moat",
    )
    assert Position("Village").answer("play.none").asked == (0, "buy", "Copper Curse none")


def test_each_card_takes_a_buy_and_its_cost():
    game = Position("Festival Copper Silver", left={"Moat": 0}).answer("play.Festival")
    assert (game.pile("in_play"), game.means) == ("Copper Festival Silver", (2, 2, 5))
    assert game.answer("buy.Silver").asked == (0, "buy", "Cellar Copper Curse Estate none")
    assert game.answer("buy.Copper").asked[0] == 1


def test_a_turn_ends_with_a_new_hand_and_no_reshuffle_until_one_is_needed():
    game = Position("Gold Estate", deck="Duchy " * 5).answer("buy.Silver")
    assert (game.pile("hand"), game.pile("discard")) == (("Duchy " * 5).strip(), "Estate Gold Silver")
    assert (game.state.turn, game.events["reshuffle"], game.means) == (1, 0, (1, 1, 0))


def test_the_cards_of_this_turn_are_in_its_last_reshuffle():
    game = Position("Gold Estate", deck="Duchy").answer("buy.Silver")
    assert (game.pile("hand"), game.events["reshuffle"]) == ("Duchy Estate Gold Silver", 1)


def test_a_reshuffle_can_give_any_order():
    piles = {"discard": "Estate Duchy Province"}
    decks = {
        Position("Village", index=index, **piles).answer("play.Village").pile("deck") for index in range(40)
    }
    assert len(decks) == 6


def test_the_last_province_ends_the_game_once_the_turn_is_over():
    game = Position("Festival Gold Gold Gold", rivals=[{"deck": "Province"}], left={"Province": 1})
    assert not game.answer("play.Festival buy.Province").ending
    assert (game.answer("buy.Estate").winners, game.turns, game.events["three_piles"]) == ([0], 1, 0)


@pytest.mark.parametrize("rivals", [1, 3])
@pytest.mark.parametrize(("bought", "over"), [("Estate", True), ("Copper", False)])
def test_any_three_empty_piles_end_the_game(rivals, bought, over):
    game = Position("Silver", rivals=[{}] * rivals, left={"Curse": 0, "Moat": 0, "Estate": 1})
    assert bool(game.answer(f"buy.{bought}").ending) == over == game.events["three_piles"]


@pytest.mark.parametrize(
    ("seat", "decks", "winners", "tie"),
    [
        (0, ["Province"], [1], 1),  # Seat 2 has had one turn fewer.
        (1, ["Province"], [0, 1], 1),
        (0, ["Province Curse"], [0], 0),
        (1, ["Duchy Duchy Estate"], [0], 0),
        (1, ["Province", "Province", "Duchy Duchy"], [2, 3], 1),
        (1, ["Duchy", "Duchy", "Province"], [0, 1], 1),
    ],
)
def test_the_most_points_win_and_then_the_fewest_turns(seat, decks, winners, tie):
    game = Position(
        "Gold Gold Gold", seat=seat, rivals=[{"deck": deck} for deck in decks], left={"Province": 1}
    )
    assert (game.answer("buy.Province").winners, game.events["tie"]) == (winners, tie)


def test_a_redeal_keeps_what_a_seat_knows_and_mixes_the_rest():
    rival = {"hand": "Gold Gold", "deck": "Duchy Curse", "discard": "Province"}
    game = Position("Artisan", deck="Estate Copper", rivals=[rival]).answer(
        "play.Artisan gain.Mine put_on_deck.Mine"
    )
    real, decks, hands = views.clone(game.state), set(), set()
    for _ in range(60):
        dominion.redeal(game.state, game.rules, 0, game.match.dice)
        dominion.invariant(game.state, game.rules)
        assert contents(game.state)[1:] == contents(real)[1:] and game.pile("discard", 1) == "Province"
        decks.add(game.pile("deck"))
        hands.add(game.pile("hand", 1))
    assert decks == {"Mine Estate Copper", "Mine Copper Estate"}
    assert hands == {"Gold Gold", "Duchy Gold", "Curse Gold", "Curse Duchy"}


@pytest.mark.parametrize("fault", ["lost", "made"])
def test_the_invariant_can_fail(fault):
    game = start()
    mat = game.state.mats[1]
    if fault == "lost":
        mat.hand.pop()
    else:
        game.state.trash.append(mat.hand[0])
    with pytest.raises(AssertionError):
        dominion.invariant(game.state, game.rules)


def test_no_card_is_made_or_lost_at_any_move_compiled_or_plain():
    cheap = {f"cards.{name}.cost": 2 for name, cost in COSTS.items() if cost > 4 and name not in BASICS}
    played, settings = set(), {"rules": RANDOM | cheap, "strategies": ["random"], "jit": True}
    for index in range(18):
        players = 2 + index % 3
        game = start(index, players=players, max_turns=25 * players, **settings)
        while not game.ending:
            game.legal()
            game.make(game.choose())
            dominion.invariant(game.state, game.rules)
            played.update(card.name for mat in game.state.mats for card in mat.in_play)
        assert contents(game.compiled.state) == contents(game.state)
    assert played >= set(COSTS) - {*BASICS, "Gardens"}


@pytest.mark.parametrize(
    "strategies",
    [
        ["random", "random"],
        ["money:card=Witch", "smithy", "money:card=Militia"],
        ["big_money", "money:mistakes=0.3", "money:card=Chapel,mistakes=0.3", "random"],
    ],
)
def test_plain_python_gives_the_tally_of_the_compiled_kernel(strategies):
    settings = {"seed": 2, "players": len(strategies), "strategies": strategies, "rules": RANDOM}
    compiled, plain = (play_block(plan("dominion", jit=jit, **settings), 0, 8).tally for jit in (True, False))
    assert compiled == plain and compiled.total("end.win") == 8


def test_it_is_compiled_whole(capsys):
    sim.run("dominion", games=10, seed=1, strategies=["money", "smithy", "big_money"], players=3)
    assert "plain Python" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("strategies", "figures"),
    [
        (["smithy", "big_money"], (0.7058, 0.4261, 32.54)),
        (["money:card=Witch", "money"], (0.8649, 0.5423, 41.47)),
        (["money", "money:copies=0"], (0.7140, 0.5431, 36.35)),
    ],
)
def test_the_figures_of_the_c_program(strategies, figures):
    """From two million games of benchmarks/dominion.c."""
    found = sim.run(
        "dominion", games=60_000, strategies=strategies, rules={"kingdom": "witches"}, seed=1
    ).metrics
    errors = {"win.player1": 0.0004, "win.seat1": 0.0004, "turns.mean": 0.005}
    for (metric, error), figure in zip(errors.items(), figures, strict=True):
        our_error = (found.high[metric] - found.low[metric]) / (2 * 1.96)
        assert abs(found.value[metric] - figure) < 3 * math.hypot(error, our_error), metric


def test_check_passes_with_random_kingdoms():
    sim.check("dominion", games=60, rules=RANDOM, patience=100).assert_ok()
