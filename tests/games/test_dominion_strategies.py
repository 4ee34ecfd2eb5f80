"""What Dominion's own players buy, play and discard."""

import pytest

import sim
from strategies.dominion import KINGDOM_CARDS
from tests.games.dominion_positions import Position

WITCHES = {"kingdom": "witches"}


def choice(game):
    game.legal()
    return game.name_of(game.choose())


@pytest.mark.parametrize(
    ("strategy", "coins", "position", "bought"),
    [
        ("big_money", 8, {}, "Province"),
        ("big_money", 7, {"left": {"Province": 1}}, "Gold"),
        ("big_money", 7, {"left": {"Gold": 0}}, "Silver"),
        ("big_money", 4, {}, "Silver"),
        ("big_money", 2, {}, "none"),
        ("smithy", 8, {}, "Province"),
        ("smithy", 6, {}, "Gold"),
        ("smithy", 5, {}, "Silver"),
        ("smithy", 4, {"deck": "Smithy Smithy Smithy"}, "Smithy"),
        ("smithy", 4, {"left": {"Smithy": 0}}, "Silver"),
        ("money", 8, {"left": {"Province": 1}}, "Province"),
        ("money", 6, {"left": {"Province": 5}}, "Gold"),
        ("money", 6, {"left": {"Province": 4}}, "Duchy"),
        ("money", 4, {"left": {"Province": 3}}, "Smithy"),
        ("money", 4, {"left": {"Province": 2}}, "Estate"),
        ("money", 6, {"left": {"Province": 2, "Duchy": 0}}, "Estate"),
        ("money", 5, {"deck": "Smithy"}, "Smithy"),
        ("money", 5, {"deck": "Smithy", "discard": "Smithy"}, "Silver"),
        ("money", 2, {}, "none"),
        ("money:copies=0", 4, {}, "Silver"),
        ("money:card=Witch", 6, {}, "Witch"),
        ("money:card=Witch", 6, {"deck": "Witch Witch"}, "Gold"),
        ("money:card=Council Room", 6, {}, "Gold"),
        ("money:card=Council Room", 5, {}, "Council Room"),
        ("money:card=Mine", 5, {}, "Silver"),  # It is not in this kingdom.
    ],
)
def test_each_buys_the_first_card_on_its_list(strategy, coins, position, bought):
    game = Position("Copper " * coins, strategy=strategy, rules=WITCHES, **position)
    assert choice(game) == f"buy.{bought}"


@pytest.mark.parametrize("strategy", ["money", "big_money", "smithy"])
def test_each_plays_its_action_shows_a_moat_and_discards_in_order(strategy):
    hand = "Gold Gold Gold Gold Moat Silver Copper Province Duchy Estate Curse"
    game = Position("Militia", rivals=[{"hand": hand}], strategy=strategy)
    assert choice(game) == "play.Militia"
    assert choice(game.answer("play.Militia")) == "show.Moat"
    game.answer("show.none")
    for card in hand.split()[:2:-1]:
        assert choice(game) == f"discard.{card}"
        game.answer(f"discard.{card}")


def test_a_chapel_keeps_a_decks_coins():
    game = Position("Chapel Copper Copper Estate", deck="Gold Gold", strategy="money").answer("play.Chapel")
    for move in ("trash.Estate", "trash.Copper", "trash.none"):
        assert choice(game) == move
        game.answer(move)


@pytest.mark.parametrize("card", KINGDOM_CARDS)
def test_money_finishes_its_games_with_any_card(card):
    kingdom = "+".join([card, *[each for each in KINGDOM_CARDS if each != card][:9]])
    strategies = [f"money:card={card},copies=3"]
    result = sim.run("dominion", games=200, seed=1, strategies=strategies, rules={"kingdom": kingdom})
    assert len(KINGDOM_CARDS) == 26 and result.metrics.value["end.win"] == 1
