"""The score, what `unfold` follows, what `--by` can split by, and the names under which `moves` counts."""

from typing import Any

from sim import kit
from sim.games.catan.island import HEXES_AT
from sim.games.catan.pieces import VICTORY_POINT, Rules, State


def score(state: State, rules: Rules, seat: int) -> int:
    return (
        settlements(state, rules, seat)
        + cities(state, rules, seat)
        + longest_road(state, rules, seat)
        + largest_army(state, rules, seat)
        + point_cards(state, rules, seat)
    )


@kit.points
def settlements(state: State, rules: Rules, seat: int) -> int:
    return len(state.people[seat].settlements)


@kit.points
def cities(state: State, rules: Rules, seat: int) -> int:
    return 2 * len(state.people[seat].cities)


@kit.points
def longest_road(state: State, rules: Rules, seat: int) -> int:
    return rules.road_points if state.longest_road == seat else 0


@kit.points
def largest_army(state: State, rules: Rules, seat: int) -> int:
    return rules.army_points if state.largest_army == seat else 0


@kit.points
def point_cards(state: State, rules: Rules, seat: int) -> int:
    player = state.people[seat]
    return player.cards.count(VICTORY_POINT) + player.new_cards.count(VICTORY_POINT)


def pips(number: int) -> int:
    """The dots on a number token, which are its chances in 36 rolls."""
    return 6 - abs(7 - number) if number else 0


def pips_at(state: State, corner: int) -> int:
    return sum(pips(state.numbers[tile]) for tile in HEXES_AT[corner])


@kit.track
def income(state: State, rules: Rules, seat: int) -> int:
    """Cards produced in 36 rolls"""
    player = state.people[seat]
    from_cities = 2 * sum(pips_at(state, corner) for corner in player.cities)
    return from_cities + sum(pips_at(state, corner) for corner in player.settlements)


@kit.track
def roads_built(state: State, rules: Rules, seat: int) -> int:
    """Roads built"""
    return len(state.people[seat].roads)


@kit.split
def best_start(state: State, rules: Rules) -> int:
    """The seat whose first two settlements produce most. Of those tied, it is the earliest."""
    incomes = [income(state, rules, seat) for seat in range(state.players)]
    return incomes.index(max(incomes)) + 1


@kit.split
def starting_income(state: State, rules: Rules, seat: int) -> int:
    """The cards that a seat's first two settlements produce in 36 rolls."""
    return income(state, rules, seat)


@kit.move_name
def kind_of_move(state: State, rules: Rules, move: tuple[str, Any]) -> Any:
    """A place means something else on every island, so only actions and cards are told apart."""
    question, _ = move
    return move if question in ("do", "play", "play_first", "accept") else question
