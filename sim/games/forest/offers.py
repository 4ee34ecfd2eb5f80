"""The ways in which a card can be laid, and what a move is called."""

from typing import Any

from sim import kit
from sim.games.forest.options import SYMBOLS, Rules
from sim.games.forest.pieces import DRAW, WAYS, State, card_and_use, card_move, end_and_side
from sim.games.forest.road import symbol_on, would_ring


def ways_to_play(state: State, rules: Rules, card: int) -> int:
    """A bit for each way in which a card can be laid."""
    joins = rules.joins[card]
    at_first, at_second = joins >> 2 * state.ends[0].symbol & 3, joins >> 2 * state.ends[1].symbol & 3
    ways = at_first | at_second << 2
    if rules.ring_symbols == "match" and state.ends[0].faces == state.ends[1].faces:
        for way in kit.each_bit(ways):
            end, side = end_and_side(way)
            mismatched = symbol_on(rules, card, 1 - side) != state.ends[1 - end].symbol
            if mismatched and would_ring(state, rules, card, end, side):
                ways ^= 1 << way
    return ways


def can_play(state: State, rules: Rules, seat: int) -> bool:
    ways = 0
    for card in state.hands[seat]:
        ways |= ways_to_play(state, rules, card)
    return ways != 0


def offer_plays(state: State, rules: Rules, card: int, legal: kit.Legal) -> None:
    ways = ways_to_play(state, rules, card)
    for way in range(WAYS):
        legal.add_if(ways >> way & 1, card_move(card, way))


@kit.move_name
def kind_of_move(state: State, rules: Rules, move: int) -> Any:
    """A play goes by the symbol that it is played on, since that gives its effect."""
    if state.step != "play":
        return "discard" if state.step == "discard" else "give"
    if move == DRAW:
        return "draw"
    end, _ = end_and_side(card_and_use(move)[1])
    return "play", SYMBOLS[state.ends[end].symbol]
