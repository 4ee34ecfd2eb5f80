"""The development cards, and the Largest Army."""

from sim import kit
from sim.games.catan.building import build_road, road_sites
from sim.games.catan.pieces import (
    KNIGHT,
    MONOPOLY,
    ROAD_BUILDING,
    ROADS,
    VICTORY_POINT,
    YEAR_OF_PLENTY,
    Development,
    Player,
    Resource,
    State,
    take_from_bank,
)
from sim.games.catan.production import move_robber

SMALLEST_LARGEST_ARMY = 3


def buy_card(state: State, player: Player) -> None:
    player.new_cards.append(state.deck.pop())
    kit.tell("draws", player.new_cards[-1].value, seat=state.seat, to=state.seat)


def playable_cards(state: State, player: Player) -> list[Development]:
    """One card may be played in a turn, but not in the turn in which it was bought."""
    return [card for card in player.cards if card is not VICTORY_POINT and not state.has_played_card]


def play_card(state: State, player: Player, card: Development, dice: kit.Dice) -> None:
    player.cards.remove(card)
    state.has_played_card = True
    EFFECTS[card](state, player, dice)


def knight(state: State, player: Player, dice: kit.Dice) -> None:
    player.knights += 1
    holder = state.largest_army
    if player.knights >= SMALLEST_LARGEST_ARMY:
        if holder is None or player.knights > state.people[holder].knights:
            state.largest_army = state.seat
            kit.tell("takes the Largest Army, with", player.knights, "knights", seat=state.seat)
    move_robber(state, dice)


def road_building(state: State, player: Player, dice: kit.Dice) -> None:
    for _ in range(2):
        if len(player.roads) < ROADS and (sites := road_sites(state, state.seat)):
            build_road(state, state.seat, state.ask(state.seat, "road", sites))


def year_of_plenty(state: State, player: Player, dice: kit.Dice) -> None:
    for _ in range(2):
        if in_bank := [resource for resource in Resource if state.bank[resource]]:
            take_from_bank(state, player, state.ask(state.seat, "plenty", in_bank))


def monopoly(state: State, player: Player, dice: kit.Dice) -> None:
    resource = state.ask(state.seat, "monopoly", Resource)
    for seat, rival in enumerate(state.people):
        if seat != state.seat and (count := rival.hand[resource]):
            rival.give_up(resource, count)
            player.take(resource, count)
            kit.tell("hands over", count, resource.value, seat=seat)


EFFECTS = {KNIGHT: knight, ROAD_BUILDING: road_building, YEAR_OF_PLENTY: year_of_plenty, MONOPOLY: monopoly}
