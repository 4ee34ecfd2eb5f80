"""A position for each kingdom card. Treasures are played as soon as buying begins, and so count as coins."""

import pytest

from tests.games.dominion_positions import Position, cards

ESTATES = "Estate Estate Estate Estate Estate"
UP_TO_4 = "Cellar Copper Curse Estate Merchant Militia Moat Remodel Silver Smithy Village Workshop"


@pytest.mark.parametrize(
    ("card", "drawn", "actions", "buys", "coins"),
    [
        ("Moat", 2, 0, 1, 0),
        ("Village", 1, 2, 1, 0),
        ("Smithy", 3, 0, 1, 0),
        ("Festival", 0, 2, 2, 2),
        ("Laboratory", 2, 1, 1, 0),
        ("Market", 1, 1, 2, 1),
        ("Harbinger", 1, 1, 1, 0),
        ("Merchant", 1, 1, 1, 0),
        ("Poacher", 1, 1, 1, 1),
        ("Militia", 0, 0, 1, 2),
        ("Council_Room", 4, 0, 2, 0),
        ("Witch", 2, 0, 1, 0),
    ],
)
def test_what_a_card_gives(card, drawn, actions, buys, coins):
    game = Position(card, deck=ESTATES).answer(f"play.{card}")
    assert (len(cards(game.pile("hand"))), *game.means) == (drawn, actions, buys, coins)
    assert game.pile("in_play") == card and game.asked[1] == "buy"


def test_cellar_draws_as_many_as_it_discards():
    game = Position("Cellar Estate Estate Curse", deck="Duchy Province Gold").answer("play.Cellar")
    assert game.asked == (0, "discard", "Curse Estate none")
    game.answer("discard.Estate discard.Estate")
    assert game.asked == (0, "discard", "Curse none")
    game.answer("discard.none")
    assert (game.pile("hand"), game.pile("discard")) == ("Curse Duchy Province", "Estate Estate")
    assert game.means == (1, 1, 0)


def test_cellar_can_draw_back_what_it_discarded():
    game = Position("Cellar Estate").answer("play.Cellar discard.Estate")
    assert (game.pile("hand"), game.events["reshuffle"]) == ("Estate", 1)


def test_chapel_trashes_from_none_to_four():
    game = Position(f"Chapel {ESTATES}").answer("play.Chapel" + " trash.Estate" * 4)
    assert (game.pile("hand"), game.score(), game.asked[1]) == ("Estate", 1, "buy")
    assert Position("Chapel Curse").answer("play.Chapel trash.none").trashed == ""
    assert Position("Chapel Curse").answer("play.Chapel trash.Curse buy.none").trashed == "Curse"


@pytest.mark.parametrize("attack", ["Bureaucrat", "Militia", "Bandit", "Witch"])
def test_a_moat_spares_only_the_rival_who_shows_it(attack):
    rival = {"hand": "Moat Estate Duchy Copper Copper", "deck": "Gold Copper"}
    game = Position(attack, rivals=[rival, rival]).answer(f"play.{attack}")
    assert game.asked == (1, "show", "Moat none")
    game.answer("show.Moat")
    assert game.asked == (2, "show", "Moat none")
    game.answer("show.none")
    while game.state.seat == 2:
        game.make(game.legal()[0])
    spared, hit = ([game.pile(pile, seat) for pile in ("hand", "deck", "discard")] for seat in (1, 2))
    assert spared == ["Copper Copper Duchy Estate Moat", "Gold Copper", ""] != hit
    assert (game.events["spared"], game.asked[:2]) == (1, (0, "buy"))


def test_a_moat_is_shown_for_each_attack_and_only_from_the_hand():
    game = Position("Throne_Room Witch", rivals=[{"hand": "Moat"}, {"deck": "Moat"}])
    game.answer("play.Throne_Room play.Witch show.Moat show.none")
    assert (game.pile("discard", 1), game.pile("discard", 2)) == ("Curse", "Curse Curse")


def test_harbinger_may_put_a_discard_on_the_deck():
    piles = {"deck": "Estate Duchy", "discard": "Gold Curse Gold"}
    game = Position("Harbinger Moat", **piles).answer("play.Harbinger")
    assert game.asked == (0, "put_on_deck", "Curse Gold none")
    game.answer("put_on_deck.Gold")
    assert (game.pile("deck"), game.pile("discard")) == ("Gold Duchy", "Curse Gold")
    assert game.answer("play.Moat").means == (0, 1, 3)
    assert Position("Harbinger", **piles).answer("play.Harbinger put_on_deck.none").pile("deck") == "Duchy"


def test_harbinger_finds_no_discards_after_its_own_reshuffle():
    assert Position("Harbinger", discard="Estate Duchy").answer("play.Harbinger").asked[1] == "buy"


@pytest.mark.parametrize(("treasures", "coins"), [("Silver Silver", 6), ("Gold Copper", 4)])
def test_each_merchant_adds_a_coin_to_the_first_silver(treasures, coins):
    game = Position("Merchant Merchant", deck=treasures).answer("play.Merchant play.Merchant")
    assert game.state.coins == coins


def test_a_merchant_lasts_one_turn():
    game = Position("Merchant Silver", rivals=[{"hand": "Silver"}]).answer("play.Merchant buy.none")
    assert (game.state.seat, game.state.coins) == (1, 2)


def test_vassal_may_play_the_action_that_it_discards():
    game = Position("Vassal", deck="Village Estate", discard="Village").answer("play.Vassal")
    assert game.asked == (0, "play", "Village none")
    game.answer("play.Village")
    assert (game.pile("in_play"), game.pile("discard"), game.means) == (
        "Vassal Village",
        "Village",
        (2, 1, 2),
    )
    assert Position("Vassal", deck="Village").answer("play.Vassal play.none").pile("discard") == "Village"


@pytest.mark.parametrize(("piles", "discard"), [({"deck": "Gold", "discard": "Moat"}, "Gold Moat"), ({}, "")])
def test_vassal_plays_nothing_else(piles, discard):
    game = Position("Vassal", **piles).answer("play.Vassal")
    assert (game.asked[1], game.pile("discard"), game.state.coins) == ("buy", discard, 2)


def test_vassal_reshuffles_and_plays_another_vassal():
    game = Position("Vassal", discard="Vassal").answer("play.Vassal play.Vassal")
    assert (game.pile("in_play"), game.state.coins, game.events["reshuffle"]) == ("Vassal Vassal", 4, 1)


def test_workshop_gains_a_card_of_up_to_four_from_a_pile_that_has_one():
    game = Position("Workshop", left={"Moat": 0}).answer("play.Workshop")
    assert game.asked == (0, "gain", UP_TO_4.replace("Moat ", ""))
    assert (game.answer("gain.Smithy").pile("discard"), game.left("Smithy")) == ("Smithy", 9)


def test_workshop_does_nothing_if_nothing_is_cheap_enough():
    game = Position("Workshop Gold", left={"Copper": 0, "Curse": 0}, rules={"cards.Workshop.amount": 1})
    assert (game.answer("play.Workshop").asked[1], game.pile("discard")) == ("buy", "")


def test_bureaucrat_puts_a_silver_and_the_rivals_victory_cards_on_their_decks():
    rivals = [{"hand": "Curse Copper"}, {"hand": "Estate Gardens Curse Gold", "deck": "Copper"}]
    game = Position("Bureaucrat", deck="Duchy", rivals=rivals).answer("play.Bureaucrat")
    assert game.asked == (2, "put_on_deck", "Estate Gardens")
    game.answer("put_on_deck.Gardens")
    assert [game.pile("deck", seat) for seat in range(3)] == ["Silver Duchy", "", "Gardens Copper"]


def test_bureaucrat_attacks_when_the_silvers_are_gone():
    game = Position("Bureaucrat", rivals=[{"hand": "Duchy"}], left={"Silver": 0})
    game.answer("play.Bureaucrat put_on_deck.Duchy")
    assert (game.pile("deck"), game.pile("deck", 1)) == ("", "Duchy")


@pytest.mark.parametrize(("coppers", "points"), [(7, 0), (8, 2), (17, 2), (18, 4)])
def test_each_gardens_is_worth_a_point_for_each_full_ten_cards(coppers, points):
    assert Position("Gardens", deck="Gardens", discard="Copper " * coppers).score() == points


def test_militia_makes_each_rival_in_turn_discard_to_three():
    rivals = [{"hand": "Gold Curse Estate Copper Copper"}, {"hand": "Gold Gold"}, {"hand": "Gold " * 4}]
    game = Position("Militia", seat=2, rivals=rivals).answer("play.Militia")
    assert game.asked == (3, "discard", "Copper Curse Estate Gold")
    assert game.answer("discard.Curse discard.Copper").asked == (1, "discard", "Gold")
    assert game.answer("discard.Gold").asked[:2] == (2, "buy")
    assert [game.pile("discard", seat) for seat in (3, 0, 1)] == ["Copper Curse", "", "Gold"]


def test_moneylender_may_trash_a_copper_for_three_coins():
    game = Position("Moneylender Copper Copper Silver").answer("play.Moneylender")
    assert game.asked == (0, "trash", "Copper none")
    assert (game.answer("trash.Copper").state.coins, game.trashed) == (6, "Copper")
    assert Position("Moneylender Copper").answer("play.Moneylender trash.none").state.coins == 1
    assert Position("Moneylender Silver").answer("play.Moneylender").state.coins == 2


def test_poacher_discards_a_card_for_each_empty_pile_or_as_many_as_it_can():
    left = {"Curse": 0, "Moat": 0}
    game = Position("Poacher Estate Duchy", deck="Province", left=left).answer("play.Poacher")
    assert game.asked == (0, "discard", "Duchy Estate Province")
    assert (game.answer("discard.Estate discard.Province").pile("hand"), game.asked[1]) == ("Duchy", "buy")
    assert Position("Poacher Estate", left=left).answer("play.Poacher discard.Estate").asked[1] == "buy"


def test_poacher_counts_a_pile_that_was_emptied_this_turn():
    game = Position("Festival Workshop Poacher", deck="Estate", left={"Moat": 1})
    assert game.answer("play.Festival play.Workshop gain.Moat play.Poacher").asked == (0, "discard", "Estate")


def test_remodel_must_trash_and_gains_a_card_of_up_to_two_more():
    game = Position("Remodel Estate Gold").answer("play.Remodel")
    assert game.asked == (0, "trash", "Estate Gold")
    assert game.answer("trash.Estate").asked == (0, "gain", UP_TO_4)
    game = Position("Remodel Gold").answer("play.Remodel trash.Gold gain.Province")
    assert (game.trashed, game.pile("discard")) == ("Gold", "Province")


def test_remodel_gains_nothing_with_an_empty_hand():
    assert Position("Remodel").answer("play.Remodel").asked[1] == "buy"


def test_smithy_draws_the_deck_before_the_shuffled_discards_and_no_more_than_there_are():
    game = Position("Smithy", deck="Province Duchy", discard="Estate Estate Estate").answer("play.Smithy")
    assert (game.pile("hand"), game.pile("deck")) == ("Duchy Estate Province", "Estate Estate")
    assert Position("Smithy", deck="Duchy").answer("play.Smithy").pile("hand") == "Duchy"


def test_throne_room_plays_a_card_twice_for_no_action():
    game = Position("Throne_Room Market Estate", deck=ESTATES).answer("play.Throne_Room")
    assert game.asked == (0, "play", "Market none")
    game.answer("play.Market")
    assert (game.means, game.pile("in_play")) == ((2, 3, 2), "Market Throne_Room")
    assert game.pile("hand") == "Estate Estate Estate"


def test_throne_room_may_play_nothing():
    assert Position("Throne_Room Market").answer("play.Throne_Room play.none").pile("hand") == "Market"
    assert Position("Throne_Room").answer("play.Throne_Room").asked[1] == "buy"


def test_throne_room_on_throne_room_plays_two_cards_twice_each():
    game = Position("Throne_Room Throne_Room Moat", deck="Estate Estate Estate Festival Duchy")
    game.answer("play.Throne_Room play.Throne_Room play.Moat")
    assert game.asked == (0, "play", "Festival none")
    assert (game.answer("play.Festival").means, game.pile("deck")) == ((4, 3, 4), "Duchy")


def test_throne_room_asks_a_cards_questions_twice():
    game = Position("Throne_Room Mine Copper")
    game.answer("play.Throne_Room play.Mine trash.Copper gain.Silver trash.Silver gain.Gold")
    assert (game.trashed, game.state.coins) == ("Copper Silver", 3)


def test_bandit_gains_a_gold_and_each_rival_chooses_which_treasure_to_lose():
    rivals = [{"deck": "Gold Silver Duchy"}, {"deck": "Copper Estate Gold"}]
    game = Position("Bandit", rivals=rivals).answer("play.Bandit")
    assert game.asked == (1, "trash", "Gold Silver")
    assert (game.answer("trash.Silver").trashed, game.asked[1]) == ("Silver", "buy")
    assert [game.pile("discard", seat) for seat in range(3)] == ["Gold", "Gold", "Copper Estate"]


def test_bandit_turns_up_what_it_can_across_a_reshuffle():
    rivals = [{"deck": "Copper", "discard": "Gold"}, {"deck": "Silver"}, {}]
    game = Position("Bandit", rivals=rivals, left={"Gold": 0}).answer("play.Bandit trash.Gold trash.Silver")
    assert [game.pile("discard", seat) for seat in range(4)] == ["", "Copper", "", ""]


def test_council_room_is_no_attack_and_gives_each_rival_a_card():
    rivals = [{"hand": "Moat", "deck": "Gold Copper"}, {"discard": "Duchy"}]
    game = Position("Council_Room", rivals=rivals).answer("play.Council_Room")
    assert (game.pile("hand", 1), game.pile("hand", 2), game.asked[1]) == ("Gold Moat", "Duchy", "buy")


def test_library_draws_to_seven_and_may_set_actions_aside():
    game = Position(f"Library {ESTATES}", deck="Smithy Duchy Moat Gold").answer("play.Library")
    assert game.asked == (0, "set_aside", "Smithy none")
    game.answer("set_aside.Smithy set_aside.none")
    assert game.pile("hand") == f"Duchy {ESTATES} Moat"
    assert (game.pile("discard"), game.pile("deck")) == ("Smithy", "Gold")


def test_library_does_not_reshuffle_what_it_set_aside():
    game = Position("Library", deck="Smithy", discard="Duchy").answer("play.Library set_aside.Smithy")
    assert (game.pile("hand"), game.pile("discard"), game.asked[1]) == ("Duchy", "Smithy", "buy")


def test_library_draws_nothing_to_a_full_hand():
    assert (
        Position(f"Library {ESTATES} Curse Curse", deck="Gold").answer("play.Library").pile("deck") == "Gold"
    )


def test_mine_may_turn_a_treasure_into_a_better_one_in_the_hand():
    game = Position("Mine Copper Silver Estate").answer("play.Mine")
    assert game.asked == (0, "trash", "Copper Silver none")
    assert game.answer("trash.Copper").asked == (0, "gain", "Copper Silver")
    assert (game.answer("gain.Silver").state.coins, game.trashed) == (4, "Copper")
    assert Position("Mine Copper").answer("play.Mine trash.none").state.coins == 1


def test_mine_gains_nothing_from_empty_piles():
    game = Position("Mine Copper", left={"Copper": 0, "Silver": 0}).answer("play.Mine trash.Copper")
    assert (game.asked[1], game.state.coins) == ("buy", 0)


@pytest.mark.parametrize(
    ("answers", "trashed", "discard", "deck"),
    [
        ("trash.Curse trash.Gold", "Curse Gold", "", "Duchy"),
        ("trash.Curse trash.none discard.Gold", "Curse", "Gold", "Duchy"),
        ("trash.none discard.Curse discard.Gold", "", "Curse Gold", "Duchy"),
        ("trash.none discard.Curse discard.none", "", "Curse", "Gold Duchy"),
        ("trash.none discard.none put_on_deck.Curse", "", "", "Gold Curse Duchy"),
        ("trash.none discard.none put_on_deck.Gold", "", "", "Curse Gold Duchy"),
    ],
)
def test_sentry_trashes_discards_or_orders_the_top_two(answers, trashed, discard, deck):
    game = Position("Sentry", deck="Estate Curse Gold Duchy").answer(f"play.Sentry {answers}")
    assert (game.trashed, game.pile("discard"), game.pile("deck")) == (trashed, discard, deck)
    assert (game.pile("hand"), game.means, game.asked[1]) == ("Estate", (1, 1, 0), "buy")


def test_sentry_looks_at_what_there_is():
    assert Position("Sentry", deck="Estate").answer("play.Sentry").asked[1] == "buy"
    game = Position("Sentry", deck="Estate", discard="Curse").answer("play.Sentry")
    assert game.asked == (0, "trash", "Curse none")


def test_a_card_put_on_an_empty_deck_is_drawn_before_any_reshuffle():
    game = Position("Festival Bureaucrat Village", discard=ESTATES)
    game.answer("play.Festival play.Bureaucrat play.Village")
    assert (game.state.coins, game.events["reshuffle"]) == (4, 0)


def test_witch_gives_out_the_last_curses_in_turn_order():
    game = Position("Witch", seat=2, rivals=[{}, {}, {}], left={"Curse": 2}).answer("play.Witch")
    assert [game.score(seat) for seat in range(4)] == [-1, 0, 0, -1]


def test_artisan_gains_into_the_hand_and_puts_a_card_back():
    game = Position("Artisan Estate", deck="Copper").answer("play.Artisan")
    assert set(cards(game.asked[2])) == {*cards(UP_TO_4), "Duchy", "Market", "Mine"}
    assert game.answer("gain.Market").asked == (0, "put_on_deck", "Estate Market")
    game.answer("put_on_deck.Estate")
    assert (game.pile("hand"), game.pile("deck")) == ("Market", "Estate Copper")


def test_a_cards_numbers_come_from_the_table():
    rules = {"cards.Militia.amount": 4, "cards.Militia.coins": 5, "cards.Gold.cost": 5}
    game = Position("Militia", rivals=[{"hand": ESTATES}], rules=rules)
    assert game.answer("play.Militia discard.Estate buy.Gold").left("Gold") == 29
