"""What `unfold` follows in a game of Dominion, and what `--by` can split it by."""

from sim import kit
from sim.games.dominion.options import Rules
from sim.games.dominion.pieces import State

SEATS = ("seat1", "seat2", "seat3", "seat4")


@kit.split
def opening(state: State, rules: Rules) -> list[tuple[str, str]]:
    """How each seat's coins fall over its first two hands."""
    coins = [sum(card.coins for card in mat.hand) for mat in state.mats]
    return [(SEATS[seat], "4/3" if each in (3, 4) else "5/2") for seat, each in enumerate(coins)]


@kit.track
def deck_size(state: State, rules: Rules, seat: int) -> int:
    """Cards owned"""
    mat = state.mats[seat]
    return sum(map(len, (mat.hand, mat.deck, mat.on_deck, mat.aside, mat.in_play, mat.discard)))


@kit.points
def provinces(state: State, rules: Rules, seat: int) -> int:
    return state.mats[seat].owned[rules.province] * rules.province.points


@kit.points
def lesser_victory_cards(state: State, rules: Rules, seat: int) -> int:
    owned = state.mats[seat].owned
    return sum(card.points * owned[card] for card in owned if card not in (rules.province, rules.curse))


@kit.points
def curses(state: State, rules: Rules, seat: int) -> int:
    return state.mats[seat].owned[rules.curse] * rules.curse.points


@kit.points
def gardens(state: State, rules: Rules, seat: int) -> int:
    return state.mats[seat].owned[rules.gardens] * (deck_size(state, rules, seat) // rules.gardens.amount)
