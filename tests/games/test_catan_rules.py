"""Each of Catan's rules, from a position. docs/games.md has the map with its corners' numbers."""

from collections import Counter

import pytest

from sim.engine.experiment import plan
from sim.games.catan import island
from sim.replaying.playthrough import Playthrough
from tests.games.catan_positions import Position

ROAD, SETTLEMENT = "brick lumber", "brick grain lumber wool"
CITY, CARD = "grain grain ore ore ore", "grain ore wool"
ORE_8 = {0: ("ore", 8)}  # Its corners are 0, 4, 8, 12, 7 and 3.
NORTH_COAST = "3-0-4-1-5-2-6-10-15-20-26-32-37-42-46-50"


def test_the_island_has_its_corners_edges_and_harbours():
    assert (len(island.HEXES), len(island.CORNERS), len(island.EDGES), len(island.COAST)) == (19, 54, 72, 30)
    assert Counter(map(len, island.HEXES_AT)) == {1: 18, 2: 12, 3: 24}
    assert len({corner for edge in island.HARBOURS for corner in edge}) == 18


@pytest.mark.parametrize("index", range(8))
def test_the_set_up_has_the_boxs_pieces_and_keeps_red_numbers_apart(index):
    state = Playthrough(plan("catan", seed=2, jit=False), index).state
    terrain = Counter(each.value if each else "desert" for each in state.terrain)
    assert terrain == {"brick": 3, "ore": 3, "lumber": 4, "wool": 4, "grain": 4, "desert": 1}
    assert Counter(state.numbers) == {0: 1, 2: 1, 12: 1} | dict.fromkeys((3, 4, 5, 6, 8, 9, 10, 11), 2)
    assert (state.terrain[state.robber], state.numbers[state.robber]) == (None, 0)
    assert sorted(Counter(state.harbours.values()).values()) == [2, 2, 2, 2, 2, 8]
    assert sorted(Counter(state.deck).values()) == [2, 2, 2, 5, 14]
    red = [
        corner for tile in island.HEXES if state.numbers[tile] in (6, 8) for corner in island.CORNERS_OF[tile]
    ]
    assert len(set(red)) == 24


def test_settlements_are_founded_there_and_back_and_the_second_ones_produce():
    game, founded = Playthrough(plan("catan", seed=2, players=3, strategies=["random"]), 0, stepwise=True), []
    while not game.is_between_turns:
        offered = [game.move_as_given(move) for move in game.legal()]
        if offered[0][0] == "start":
            taken = {near for _, corner in founded for near in (corner, *island.NEIGHBOURS[corner])}
            assert {corner for _, corner in offered} == set(range(54)) - taken
            founded.append((game.state.seat, offered[len(offered) // 2][1]))
        else:
            assert all(founded[-1][1] in edge for _, edge in offered)
        game.make(game.legal()[len(offered) // 2])
    assert [seat for seat, _ in founded] == [0, 1, 2, 2, 1, 0] and game.state.seat == 0
    for seat, corner in founded[3:]:
        beside = [game.state.terrain[tile] for tile in island.HEXES_AT[corner]]
        assert Counter(game.state.people[seat].resources()) == Counter(filter(None, beside))


def test_a_settlement_produces_one_card_and_a_city_two():
    game = Position({"settlements": [0]}, {"cities": [8]}, {"settlements": [1]}, hexes=ORE_8, roll=8)
    assert [game.hand(seat) for seat in range(3)] == ["ore", "ore ore", ""]
    assert Position({"settlements": [0]}, hexes=ORE_8, roll=6).hand() == ""


def test_the_robber_stops_production():
    assert Position({"settlements": [53]}, hexes={18: ("ore", 8)}, roll=8).hand() == ""


def test_a_short_bank_pays_nobody_unless_only_one_is_owed():
    hoard = {"hand": "ore " * 18}
    game = Position({"cities": [0]}, {"settlements": [8]}, hoard, hexes=ORE_8, roll=8)
    assert (game.hand(0), game.hand(1), game.events["shortage"]) == ("", "", 1)
    assert Position({"cities": [0]}, {}, hoard, hexes=ORE_8, roll=8).hand() == "ore"


def test_a_seven_halves_each_hand_of_over_seven():
    game = Position({"hand": "ore " * 7}, {"hand": "wool " * 8 + "ore"}, roll=7)
    assert game.asked == (1, "discard", "ore wool")
    game.answer("discard.ore discard.wool discard.wool discard.wool")
    assert (game.asked[:2], game.hand(1)) == ((0, "robber"), "wool wool wool wool wool")


def test_the_robber_must_move_and_steals_from_one_who_has_built_there():
    rivals = {"settlements": [8], "hand": "wool"}, {"settlements": [7]}, {"settlements": [2], "hand": "ore"}
    game = Position({"settlements": [0], "hand": "grain"}, *rivals, roll=7)
    assert set(game.asked[2].split()) == set(map(str, range(18)))
    assert game.answer("robber.0").asked == (0, "rob", "seat2")
    assert (game.answer("rob.seat2").hand(), game.hand(1)) == ("grain wool", "")


@pytest.mark.parametrize(
    ("thing", "cost", "place"),
    [
        ("road", ROAD, "road.0.3"),
        ("settlement", SETTLEMENT, "settlement.8"),
        ("city", CITY, "city.0"),
        ("card", CARD, ""),
    ],
)
def test_each_thing_has_its_cost(thing, cost, place):
    built = {"settlements": [0], "roads": "0-4-8"}
    assert Position(built | {"hand": cost}).answer(f"do.{thing} {place}").hand() == ""
    assert thing not in Position(built | {"hand": cost.partition(" ")[2]}).actions


def test_a_road_continues_ones_own_but_not_through_a_rivals_building():
    rival = {"settlements": [8], "roads": "1-4"}
    game = Position({"settlements": [0], "roads": "0-4-8", "hand": ROAD}, rival).answer("do.road")
    assert game.asked == (0, "road", "0.3")


def test_a_settlement_needs_a_road_and_no_building_beside_it():
    game = Position({"settlements": [0], "roads": "0-4-8-12-17", "hand": SETTLEMENT}, {"settlements": [22]})
    assert game.answer("do.settlement").asked == (0, "settlement", "12 8")
    assert game.answer("settlement.8").score() == 2


def test_a_city_replaces_a_settlement():
    game = Position({"settlements": [0, 8], "cities": [2], "hand": CITY}).answer("do.city")
    assert game.asked == (0, "city", "0 8") and game.score() == 4
    assert game.answer("city.8").score() == 5


def test_nobody_builds_more_pieces_than_they_have():
    everything = f"{SETTLEMENT} {CITY}"
    assert "road" not in Position({"roads": NORTH_COAST, "hand": everything}).actions
    five = {"roads": "12-17", "settlements": [0, 1, 2, 51, 52], "hand": everything}
    assert Position(five).actions & {"settlement", "city"} == {"city"}
    four = {"roads": "12-17", "cities": [0, 1, 2, 51], "settlements": [52], "hand": everything}
    assert Position(four).actions & {"settlement", "city"} == {"settlement"}


@pytest.mark.parametrize(("harbour", "rate"), [({}, 4), ({0: None}, 3), ({0: "ore"}, 2), ({0: "wool"}, 4)])
def test_the_bank_trades_at_the_best_rate_that_a_player_has(harbour, rate):
    game = Position({"settlements": [0], "hand": "ore " * rate}, harbours=harbour)
    assert game.answer("do.bank bank.ore.grain").hand() == "grain"
    assert "bank" not in Position({"settlements": [0], "hand": "ore " * (rate - 1)}, harbours=harbour).actions


def test_the_bank_cannot_give_what_it_lacks():
    game = Position({"hand": "ore " * 4}, {"hand": "wool " * 19}).answer("do.bank")
    assert game.asked[2] == "ore.brick ore.grain ore.lumber"


def test_an_offer_goes_to_the_first_who_accepts_and_offers_are_limited():
    game = Position({"hand": "ore ore"}, {"hand": "wool"}, {"hand": "grain"}, {"hand": "wool"})
    assert game.answer("do.offer offer.ore.wool accept.false").asked[:2] == (3, "accept")
    assert (game.answer("accept.true").hand(), game.hand(3)) == ("ore wool", "ore")
    assert game.answer("do.offer offer.ore.brick").hand() == "ore wool"
    assert game.asked == (0, "do", "end")


def test_a_card_is_not_played_in_the_turn_in_which_it_was_bought():
    game = Position({"hand": CARD})
    top = game.state.deck[-1].name.lower()
    assert top != "victory_point" and "play" not in game.answer("do.card").actions
    assert game.next_round().asked == (0, "play_first", " ".join(sorted([top, "none"])))


def test_one_card_of_any_kind_is_played_before_the_roll_or_after_it():
    cards = {"cards": "monopoly year_of_plenty victory_point"}
    assert Position(cards).asked == (0, "play_first", "monopoly none year_of_plenty")
    assert "play" not in Position(cards).answer("play_first.monopoly monopoly.ore").actions
    game = Position(cards).answer("play_first.none do.play play.monopoly monopoly.ore")
    assert "play" not in game.actions and game.next_round().asked[2] == "none year_of_plenty"


def test_a_knight_moves_the_robber_and_nobody_discards():
    game = Position({"cards": "knight"}, {"settlements": [0], "hand": "ore " * 9})
    assert game.answer("play_first.knight robber.0 rob.seat2").hand() == "ore"
    assert game.state.people[1].hand_size == 8


def test_road_building_gives_two_roads_while_there_are_pieces():
    game = Position({"cards": "road_building", "roads": "0-4"})
    assert game.answer("play_first.road_building road.4.8 road.8.12").state.people[0].road_length == 3
    game = Position({"cards": "road_building", "roads": NORTH_COAST.removesuffix("-50")})
    assert game.answer("play_first.road_building road.4.8").asked[1] == "do"


def test_year_of_plenty_takes_two_cards_that_the_bank_has():
    game = Position({"cards": "year_of_plenty"}, {"hand": "ore " * 18})
    assert game.answer("play_first.year_of_plenty plenty.ore").asked[2] == "brick grain lumber wool"
    assert game.answer("plenty.wool").hand() == "ore wool"


def test_monopoly_takes_every_rivals_cards_of_one_resource():
    game = Position({"cards": "monopoly", "hand": "ore"}, {"hand": "ore ore wool"}, {"hand": "ore"})
    assert game.answer("play_first.monopoly monopoly.ore").hand() == "ore ore ore ore"
    assert (game.hand(1), game.hand(2)) == ("wool", "")


@pytest.mark.parametrize(("mine", "theirs", "points"), [(1, 0, 0), (2, 0, 2), (2, 3, 0), (3, 3, 2)])
def test_the_largest_army_needs_three_knights_and_more_than_its_holder(mine, theirs, points):
    holders = {"largest_army": 1} if theirs else {}
    game = Position({"cards": "knight", "knights": mine}, {"knights": theirs}, holders=holders)
    assert game.answer("play_first.knight robber.0").score() == points


@pytest.mark.parametrize(
    ("roads", "length"),
    [
        ("3-0-4-1 4-8-12", 4),
        ("0-4-8-12-7-3-0", 6),
        ("0-4-8-12-7-3-0 4-1", 7),
        ("0-4-8-12-7-3-0 4-1-5-9-13-8", 11),
        ("0-4 51-48-52", 2),
    ],
)
def test_a_road_is_as_long_as_its_longest_line(roads, length):
    assert Position({"roads": roads}).state.people[0].road_length == length


def test_the_longest_road_needs_five_and_more_than_its_holder():
    mine = {"roads": "3-0-4-1-5", "hand": f"{ROAD} {ROAD}"}
    assert Position(mine).score() == 0 and Position(mine).answer("do.road road.2.5").score() == 2
    game = Position(mine, {"roads": "47-51-48-52-49-53"})
    assert game.answer("do.road road.2.5").state.longest_road == 1
    assert game.answer("do.road road.2.6").state.longest_road == 0


@pytest.mark.parametrize(
    ("cut", "others", "holder"),
    [
        ("3-0-4-1-5-2-6", [], None),
        ("3-0-4-1-5-2-6", ["47-51-48-52-49-53"], 2),
        ("3-0-4-1-5-2-6", ["47-51-48-52-49-53", "21-27-33-38-43-39"], None),
        ("3-0-4-1-5-2-6-10", ["47-51-48-52-49-53"], 1),
    ],
)
def test_a_settlement_cuts_a_rivals_road(cut, others, holder):
    game = Position({"roads": "4-8", "hand": SETTLEMENT}, *({"roads": roads} for roads in (cut, *others)))
    assert game.state.longest_road == 1
    assert game.answer("do.settlement settlement.4").state.longest_road == holder


def test_the_game_is_won_at_once_but_only_in_ones_own_turn():
    nine = {"cities": [0, 1, 2], "settlements": [51], "cards": "victory_point victory_point"}
    assert Position(nine | {"hand": CITY}).answer("do.city city.51").winners == [0]
    game = Position({}, nine | {"settlements": [51, 52], "hand": "ore " * 9}).answer("do.end")
    assert not game.ending
    game.open_turn()
    assert game.winners == [1]
