"""Bejeweled's moves, its events and its state."""

from sim import kit
from sim.games.bejeweled.options import MOST_GEMS, Rules
from sim.games.bejeweled.tray import COLOURS, POWER, SUPER, gem_at

# Moves below PASS are swaps. A coin is COIN + its colour, and a trade is TRADE + `trade_number`.
PASS, REFRESH, CLAIM, DECLINE, COIN, TRADE = 128, 129, 130, 131, 136, 256


def is_swap(move: int) -> bool:
    return move < PASS


def is_choice(move: int) -> bool:
    """Of a coin, or of a trade."""
    return move >= DECLINE


def trade_number(given: int, opponent: int, taken: int) -> int:
    return opponent << 6 | given << 3 | taken


def trade_parts(move: int) -> tuple[int, int, int]:
    """The colour given, the opponent and the colour taken."""
    return move >> 3 & 7, move >> 6 & 3, move & 7


class Events(kit.Events):
    stall: int = kit.event("Every player passed, and the centre was refreshed")
    pass_: int = kit.event("A player noticed no swap")
    claim: int = kit.event("A player took a line that was left standing")
    cascade: int = kit.event("A push made new lines")
    crossing: int = kit.event("A lifted gem lay in two lines")
    long_line: int = kit.event("A line held six or more gems")
    unpaid: int = kit.event("A coin was owed, but the supply had none")
    short_bag: int = kit.event("No gem in the bag fitted a gap")
    trade: int = kit.event("A player traded a coin, for a super gem")


class State(kit.State):
    events: Events
    tray: kit.Lanes
    supers: kit.Lanes  # The cells of the super gems, alike in every lane.
    facing: int  # The side that they are turned toward.
    supply: kit.Lanes
    purse: kit.PerSeat = kit.per_seat(kit.Lanes)
    progress: kit.PerSeat  # Each purse's `progress_of`, which is the score.

    step: kit.Choice | str = kit.choice("swap", "pass", "refresh", "claim", "coin", "trade")
    gaps: int
    line_left: bool  # By an overlooked cascade or a gem drawn blind.
    noticed_across: int
    noticed_down: int
    passes: int  # In a row.
    claims: int  # In this go.
    claiming: bool
    coins_to_choose: int
    trades_to_offer: int

    lifted: kit.Pile = kit.pile(64, bits=16)
    bag: kit.Pile = kit.pile(MOST_GEMS, bits=16)


def whole_gem_at(state: State, rules: Rules, cell: int) -> int:
    gem = gem_at(state.tray, cell)
    return gem | SUPER if kit.rarely(rules.super_gems) and gem_at(state.supers, cell) else gem


def invariant(state: State, rules: Rules) -> None:
    gems = [whole_gem_at(state, rules, cell) for cell in range(64)] + [*state.bag, *state.lifted]
    for colour in range(rules.colours):
        counts = [gems.count(1 << colour | kind) for kind in (0, POWER, SUPER)]
        assert counts == [rules.gems_per_colour, rules.power_gems, rules.super_gems], "gems are conserved"
        held = sum(purse[colour] for purse in state.purse) + state.supply[colour]
        assert held == rules.coins_per_colour or rules.empty_supply == "unlimited", "coins are conserved"
    assert all(kit.popcount(gem & COLOURS) == 1 for gem in gems if gem), "a gem has one colour"
