"""Roads, settlements and cities: what they cost, where they may go, and who has the Longest Road."""

from sim import kit
from sim.games.catan.island import EDGES_AT, NEIGHBOURS, Edge, edge_between
from sim.games.catan.pieces import COSTS, ORE, Player, Resource, Rules, State, pay_to_bank

SHORTEST_LONGEST_ROAD = 5


def price(rules: Rules, thing: str, resource: Resource) -> int:
    return rules.card_ore if thing == "card" and resource is ORE else COSTS[thing].get(resource, 0)


def can_afford(rules: Rules, player: Player, thing: str) -> bool:
    return all(player.hand[resource] >= price(rules, thing, resource) for resource in COSTS[thing])


def pay_for(state: State, rules: Rules, player: Player, thing: str) -> None:
    for resource in COSTS[thing]:
        pay_to_bank(state, player, resource, price(rules, thing, resource))


def is_open(state: State, corner: int) -> bool:
    """The distance rule: a settlement needs an empty corner, whose neighbours are all empty too."""
    return corner not in state.buildings and not any(other in state.buildings for other in NEIGHBOURS[corner])


def is_blocked(state: State, seat: int, corner: int) -> bool:
    """A road cannot pass through a rival's settlement or city."""
    return state.buildings.get(corner, seat) != seat


def settlement_sites(state: State, seat: int) -> list[int]:
    """A corner is listed once for each of the player's roads that leads to it."""
    return [corner for road in state.people[seat].roads for corner in road if is_open(state, corner)]


def road_sites(state: State, seat: int) -> list[Edge]:
    """Every building has a road beside it, so a new road always continues one. An edge may come twice."""
    return [
        edge
        for road in state.people[seat].roads
        for corner in road
        if not is_blocked(state, seat, corner)
        for edge in EDGES_AT[corner]
        if edge not in state.roads
    ]


def build_road(state: State, seat: int, edge: Edge) -> None:
    state.roads[edge] = seat
    state.people[seat].roads.append(edge)
    kit.tell(mark=edge)
    measure_road(state, seat)
    award_longest_road(state)


def build_settlement(state: State, seat: int, corner: int) -> None:
    player = state.people[seat]
    state.buildings[corner] = seat
    player.settlements.append(corner)
    kit.tell(mark=corner)
    if corner in state.harbours:
        player.harbours.append(state.harbours[corner])
    for edge in EDGES_AT[corner]:
        if state.roads.get(edge, seat) != seat:  # The settlement may have cut a rival's road in two.
            measure_road(state, state.roads[edge])
    award_longest_road(state)


def build_city(state: State, seat: int, corner: int) -> None:
    player = state.people[seat]
    player.settlements.remove(corner)
    player.cities.append(corner)
    kit.tell(mark=corner)


def measure_road(state: State, seat: int) -> None:
    """A road's length is that of its longest single line, which may cross itself but uses no piece twice."""
    player = state.people[seat]
    used: list[tuple[int, int]] = []

    def longest_from(corner: int) -> int:
        if used and is_blocked(state, seat, corner):
            return 0
        longest = 0
        for other in NEIGHBOURS[corner]:
            edge = edge_between(corner, other)
            if state.roads.get(edge) == seat and edge not in used:
                used.append(edge)
                longest = max(longest, 1 + longest_from(other))
                used.pop()
        return longest

    player.road_length = max(map(longest_from, sorted({corner for road in player.roads for corner in road})))


def award_longest_road(state: State) -> None:
    """Its holder keeps it in a tie. If others tie for it, or no road is long enough, it is set aside."""
    longest = max(player.road_length for player in state.people)
    leaders = [seat for seat, player in enumerate(state.people) if player.road_length == longest]
    if longest >= SHORTEST_LONGEST_ROAD and state.longest_road in leaders:
        return
    if longest >= SHORTEST_LONGEST_ROAD and len(leaders) == 1:
        state.longest_road = leaders[0]
        kit.tell("takes the Longest Road, with", longest, "roads", seat=leaders[0])
    elif state.longest_road is not None:
        state.longest_road = None
        kit.tell("The Longest Road is set aside")
