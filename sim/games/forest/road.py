"""The road's geometry. A cell is one number, ROW × y + x, with y growing to the south."""

from sim import kit
from sim.games.forest.options import Rules
from sim.games.forest.pieces import End, State

ROW, WEST = 4096, 3
MIDDLE = ROW // 2 * (ROW + 1)  # A road starts here, and is moved back here when it is trimmed.


def ahead(cell: int, heading: int) -> int:
    stride = kit.pick(heading & 1, 1, -ROW)
    return cell + kit.pick(heading & 2, -stride, stride)


def cell_of(place: int) -> int:
    """A place is 4 × a card's cell + the edge that its a is on."""
    return place >> 2


def bend(rules: Rules, card: int) -> int:
    """Quarter turns clockwise, from a to b."""
    return int(rules.deck[card].road) - 1


def symbol_on(rules: Rules, card: int, side: int) -> int:
    return kit.pick(side, rules.deck[card].b, rules.deck[card].a)


def edge_of(rules: Rules, card: int, place: int, side: int) -> int:
    """The edge that one side of a laid card is on."""
    return place + side * (2 + bend(rules, card)) & 3


def place_at(end: End, rules: Rules, card: int, side: int) -> int:
    """Where a card lies if `side` joins it to `end`."""
    return end.faces << 2 | kit.pick(side, end.heading - bend(rules, card), end.heading + 2) & 3


def footprint_of(cell: int) -> int:
    return kit.shl(1, cell // ROW << 3 | cell & 7)


def is_taken(state: State, cell: int) -> bool:
    if state.footprint & footprint_of(cell):
        for place in state.places:
            if cell_of(place) == cell:
                return True
    return False


def would_face(state: State, rules: Rules, card: int, end: int, side: int) -> int:
    """The cell that the road's new end would face."""
    at = state.ends[end]
    return ahead(at.faces, at.heading + kit.pick(side, -1, 1) * bend(rules, card))


def would_block(state: State, rules: Rules, card: int, end: int, side: int) -> bool:
    ends_meet = state.ends[0].faces == state.ends[1].faces
    return ends_meet or is_taken(state, would_face(state, rules, card, end, side))


def would_ring(state: State, rules: Rules, card: int, end: int, side: int) -> bool:
    other = state.ends[1 - end]
    if other.faces != state.ends[end].faces:
        return False
    return would_face(state, rules, card, end, side) == cell_of(state.places[other.tile])


def put_down(state: State, card: int, place: int) -> None:
    state.road.add(card)
    state.places.add(place)
    state.footprint |= footprint_of(cell_of(place))


def open_end(state: State, rules: Rules, end: End, tile: int, side: int) -> None:
    card, place = state.road[tile], state.places[tile]
    end.tile, end.side, end.symbol = tile, side, symbol_on(rules, card, side)
    end.heading = edge_of(rules, card, place, side)
    end.faces = ahead(cell_of(place), end.heading)


def start_road(state: State, rules: Rules, card: int) -> None:
    put_down(state, card, 4 * MIDDLE + WEST)
    for side in range(2):
        open_end(state, rules, state.ends[side], 0, side)


def extend_road(state: State, rules: Rules, card: int, end: int, side: int) -> None:
    state.joined = state.ends[end]
    put_down(state, card, place_at(state.joined, rules, card, side))
    open_end(state, rules, state.ends[end], len(state.road) - 1, 1 - side)


def trim_road(state: State, rules: Rules) -> None:
    """Discard all but the newest card and the one that it joins. Each end keeps its number."""
    end = int(state.ends[1].tile == len(state.road) - 1)
    new_place, old_place = state.places[len(state.road) - 1], state.places[state.joined.tile]
    new_card = state.road.draw()
    old_card = state.road.take(state.joined.tile)
    state.road.move_to(state.discards)
    state.places.clear()
    state.footprint, shift = 0, 4 * (MIDDLE - cell_of(old_place))
    put_down(state, old_card, old_place + shift)
    put_down(state, new_card, new_place + shift)
    open_end(state, rules, state.ends[end], 1, state.ends[end].side)
    open_end(state, rules, state.ends[1 - end], 0, 1 - state.joined.side)
