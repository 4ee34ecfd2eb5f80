"""What is in the box, what lies on the table, and who can see it."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

from sim import kit
from sim.games.catan.island import Edge


class Resource(Enum):
    BRICK = "brick"
    LUMBER = "lumber"
    WOOL = "wool"
    GRAIN = "grain"
    ORE = "ore"


class Development(Enum):
    KNIGHT = "Knight"
    ROAD_BUILDING = "Road Building"
    YEAR_OF_PLENTY = "Year of Plenty"
    MONOPOLY = "Monopoly"
    VICTORY_POINT = "Victory Point"


BRICK, LUMBER, WOOL, GRAIN, ORE = Resource
KNIGHT, ROAD_BUILDING, YEAR_OF_PLENTY, MONOPOLY, VICTORY_POINT = Development

DESERT = ANY_RESOURCE = None
TERRAIN = [BRICK] * 3 + [LUMBER] * 4 + [WOOL] * 4 + [GRAIN] * 4 + [ORE] * 3 + [DESERT]
NUMBER_TOKENS = [2, 3, 3, 4, 4, 5, 5, 6, 6, 8, 8, 9, 9, 10, 10, 11, 11, 12]
HARBOUR_PIECES = [*Resource] + [ANY_RESOURCE] * 4
DEVELOPMENT_CARDS = [KNIGHT] * 14 + [VICTORY_POINT] * 5 + [ROAD_BUILDING, YEAR_OF_PLENTY, MONOPOLY] * 2
CARDS_OF_A_RESOURCE = 19
ROADS, SETTLEMENTS, CITIES = 15, 5, 4  # Each player has so many pieces.
COSTS = {
    "road": {BRICK: 1, LUMBER: 1},
    "settlement": {BRICK: 1, LUMBER: 1, WOOL: 1, GRAIN: 1},
    "city": {GRAIN: 2, ORE: 3},
    "card": {WOOL: 1, GRAIN: 1, ORE: 1},
}


class Rules(kit.Rules):
    target: int = kit.option(10, "Points to win", low=3, high=13)
    hand_limit: int = kit.option(7, "Most cards that are safe from a seven", low=5, high=12)
    offers: int = kit.option(2, "Trades that a player may offer in a turn", low=0, high=5)
    card_ore: int = kit.option(1, "Ore in the price of a development card", low=0, high=3)
    road_points: int = kit.option(2, "Points for the Longest Road", low=0, high=4)
    army_points: int = kit.option(2, "Points for the Largest Army", low=0, high=4)


class Events(kit.Events):
    trade: int = kit.event("Two players traded")
    discard: int = kit.event("A player lost half a hand to a seven")
    shortage: int = kit.event("The bank could not pay all that a roll produced")


@dataclass
class Player:
    hand: Counter[Resource] = kit.private()
    hand_size: int = 0  # Everyone can count a hand.
    cards: list[Development] = kit.private()
    new_cards: list[Development] = kit.private()  # These were bought this turn, and cannot be played yet.
    knights: int = 0
    settlements: list[int] = field(default_factory=list)
    cities: list[int] = field(default_factory=list)
    roads: list[Edge] = field(default_factory=list)
    road_length: int = 0
    harbours: list[Resource | None] = field(default_factory=list)

    def take(self, resource: Resource, count: int = 1) -> None:
        self.hand[resource] += count
        self.hand_size += count

    def give_up(self, resource: Resource, count: int = 1) -> None:
        self.take(resource, -count)

    def resources(self) -> list[Resource]:
        """Each card in the hand, in an order that does not show how they were come by."""
        return [resource for resource in Resource for _ in range(self.hand[resource])]


class State(kit.State):
    terrain: list[Resource | None]  # What each hex produces.
    numbers: list[int]  # The roll at which each hex produces. The desert has 0.
    harbours: dict[int, Resource | None]  # What the harbour at a corner trades.
    robber: int
    buildings: dict[int, kit.Seat]  # The seat that has a settlement or a city at a corner.
    roads: dict[Edge, kit.Seat]  # The seat that has a road on an edge.
    bank: Counter[Resource]
    deck: list[Development] = kit.hidden()
    people: kit.PerSeat = kit.per_seat(Player)
    longest_road: kit.Seat | None
    largest_army: kit.Seat | None
    has_played_card: bool
    offers_made: int
    # A card that is on offer lies on the table, beside the name of the resource that is wanted for it.
    offer: tuple[Resource, Resource] | None


def take_from_bank(state: State, player: Player, resource: Resource, count: int = 1) -> None:
    state.bank[resource] -= count
    player.take(resource, count)


def pay_to_bank(state: State, player: Player, resource: Resource, count: int = 1) -> None:
    take_from_bank(state, player, resource, -count)


def redeal(state: State, rules: Rules, seat: int, dice: kit.Dice) -> None:
    """`seat` knows how many cards each rival holds, and which cards they and the deck hold between them."""
    rivals = [player for other, player in enumerate(state.people) if other != seat]
    resources = [each for each in Resource for _ in range(sum(rival.hand[each] for rival in rivals))]
    unseen = list(state.deck)
    for rival in rivals:
        unseen += rival.cards + rival.new_cards
    # They are put in order first, so that the shuffle owes nothing to where the cards really were.
    cards = [card for card in Development for _ in range(unseen.count(card))]
    dice.shuffle(resources)
    dice.shuffle(cards)
    for rival in rivals:
        for resource in Resource:
            rival.hand[resource] = 0
        for _ in range(rival.hand_size):
            rival.hand[resources.pop()] += 1
        rival.cards = [cards.pop() for _ in rival.cards]
        rival.new_cards = [cards.pop() for _ in rival.new_cards]
    state.deck = cards


def invariant(state: State, rules: Rules) -> None:
    for resource in Resource:
        piles = [state.bank[resource], *(player.hand[resource] for player in state.people)]
        on_offer = state.offer is not None and state.offer[0] is resource
        assert min(piles) >= 0 and sum(piles) + on_offer == CARDS_OF_A_RESOURCE, f"{resource.value} was lost"
    for player in state.people:
        assert player.hand_size == sum(player.hand.values())
        assert len(player.roads) <= ROADS
        assert len(player.settlements) <= SETTLEMENTS and len(player.cities) <= CITIES
