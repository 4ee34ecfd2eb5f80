"""Catan: Klaus Teuber's game of trading and building. Settle the island, and be the first to 10 points."""

from sim import kit
from sim.games.catan.building import (
    build_city,
    build_road,
    build_settlement,
    can_afford,
    is_open,
    pay_for,
    road_sites,
    settlement_sites,
)
from sim.games.catan.development import buy_card, play_card, playable_cards
from sim.games.catan.figures import (
    best_start,
    cities,
    income,
    kind_of_move,
    largest_army,
    longest_road,
    point_cards,
    roads_built,
    score,
    settlements,
    starting_income,
)
from sim.games.catan.island import CORNERS, EDGES_AT, HARBOURS, HEXES_AT
from sim.games.catan.pieces import (
    CARDS_OF_A_RESOURCE,
    CITIES,
    DESERT,
    DEVELOPMENT_CARDS,
    HARBOUR_PIECES,
    NUMBER_TOKENS,
    ROADS,
    SETTLEMENTS,
    TERRAIN,
    Events,
    Player,
    Resource,
    Rules,
    State,
    invariant,
    redeal,
    take_from_bank,
)
from sim.games.catan.production import roll_for_production
from sim.games.catan.show import draw_state, show_move, show_state
from sim.games.catan.trading import bank_trades, offer_trade, trade_with_bank

__all__ = [
    "Events", "Rules", "State", "best_start", "cities", "draw_state", "income", "invariant", "kind_of_move",
    "largest_army", "longest_road", "point_cards", "redeal", "roads_built", "score", "settlements", "setup",
    "show_move", "show_state", "starting_income", "turn",
]  # fmt: skip

PLAYERS = kit.players(3, 4, usual=4)
STRATEGY = "greedy"
RED_NUMBERS = (6, 8)


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    lay_out_island(state, dice)
    state.deck = list(DEVELOPMENT_CARDS)
    dice.shuffle(state.deck)
    for resource in Resource:
        state.bank[resource] = CARDS_OF_A_RESOURCE
        for player in state.people:
            player.hand[resource] = 0
    for seat in range(state.players):
        found_settlement(state, seat)
    for seat in reversed(range(state.players)):
        for tile in HEXES_AT[found_settlement(state, seat)]:
            if (produce := state.terrain[tile]) is not DESERT:
                take_from_bank(state, state.people[seat], produce)
                kit.tell("takes 1", produce.value, seat=seat)


def lay_out_island(state: State, dice: kit.Dice) -> None:
    """Everything is shuffled, but no two red numbers may lie side by side."""
    state.terrain = list(TERRAIN)
    dice.shuffle(state.terrain)
    state.robber = state.terrain.index(DESERT)
    while True:
        state.numbers = list(NUMBER_TOKENS)
        dice.shuffle(state.numbers)
        state.numbers.insert(state.robber, 0)
        if all(sum(state.numbers[tile] in RED_NUMBERS for tile in tiles) < 2 for tiles in HEXES_AT):
            break
    pieces = list(HARBOUR_PIECES)
    dice.shuffle(pieces)
    for (one, other), piece in zip(HARBOURS, pieces, strict=True):
        state.harbours[one] = state.harbours[other] = piece
    kit.tell(mark="island")


def found_settlement(state: State, seat: int) -> int:
    """A first settlement needs no road to reach it, and gets one beside it. Gives its corner."""
    corner = state.ask(seat, "start", [corner for corner in CORNERS if is_open(state, corner)])
    build_settlement(state, seat, corner)
    build_road(state, seat, state.ask(seat, "start_road", EDGES_AT[corner]))
    return corner


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    seat, player = state.seat, state.people[state.seat]
    state.has_played_card, state.offers_made = False, 0
    if not has_enough(state, rules):
        card = state.ask(seat, "play_first", playable_cards(state, player), optional=True)
        if card is not None:
            play_card(state, player, card, dice)
    if not has_enough(state, rules):
        roll_for_production(state, rules, dice)
    while not has_enough(state, rules):
        action = state.ask(seat, "do", actions(state, rules, player))
        if action == "end":
            player.cards += player.new_cards
            player.new_cards.clear()
            return
        take_action(state, rules, player, action, dice)
    state.win(seat)


def has_enough(state: State, rules: Rules) -> bool:
    """Players win as soon as they have the points, but only in their own turn."""
    return score(state, rules, state.seat) >= rules.target


def actions(state: State, rules: Rules, player: Player) -> list[str]:
    """Trading and building may be mixed in any order."""
    seat, allowed = state.seat, ["end"]
    if len(player.roads) < ROADS and can_afford(rules, player, "road") and road_sites(state, seat):
        allowed.append("road")
    if len(player.settlements) < SETTLEMENTS and can_afford(rules, player, "settlement"):
        if settlement_sites(state, seat):
            allowed.append("settlement")
    if len(player.cities) < CITIES and can_afford(rules, player, "city") and player.settlements:
        allowed.append("city")
    if state.deck and can_afford(rules, player, "card"):
        allowed.append("card")
    if playable_cards(state, player):
        allowed.append("play")
    if bank_trades(state, player):
        allowed.append("bank")
    if state.offers_made < rules.offers and player.hand_size:
        allowed.append("offer")
    return allowed


def take_action(state: State, rules: Rules, player: Player, action: str, dice: kit.Dice) -> None:
    seat = state.seat
    match action:
        case "road":
            pay_for(state, rules, player, "road")
            build_road(state, seat, state.ask(seat, "road", road_sites(state, seat)))
        case "settlement":
            pay_for(state, rules, player, "settlement")
            build_settlement(state, seat, state.ask(seat, "settlement", settlement_sites(state, seat)))
        case "city":
            pay_for(state, rules, player, "city")
            build_city(state, seat, state.ask(seat, "city", player.settlements))
        case "card":
            pay_for(state, rules, player, "card")
            buy_card(state, player)
        case "play":
            play_card(state, player, state.ask(seat, "play", playable_cards(state, player)), dice)
        case "bank":
            trade_with_bank(state, player)
        case "offer":
            offer_trade(state, player)
