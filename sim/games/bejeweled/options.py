"""Bejeweled's options and rulings, and the combinations of them that make no game."""

import math

from sim import kit

MOST_GEMS = 7 * (40 + 5 + 3)
FEWEST_PLAIN_GEMS = 68  # A full tray, and four to refresh its centre with.
BOTTOMLESS = 2**28  # More coins than the longest game can pay.


class Rules(kit.Rules):
    sets: kit.Choice = kit.ruling(
        "Do six coins of one colour make two sets?",
        ("any", "one colour may make several sets"),
        ("distinct", "each set needs its own colour"),
        place="“A go”, step 4",
    )
    crossing: kit.Choice = kit.ruling(
        "What does an L, a T or a cross pay?",
        ("each_line", "each of its lines pays"),
        ("longest_line", "only its longest line pays"),
        ("whole_shape", "it pays as one line of all its gems"),
        event="crossing",
        place="“A go”, step 3",
    )
    power_coin: kit.Choice = kit.ruling(
        "What colour is a power gem's extra coin?",
        ("own_colour", "the gem's own"),
        ("chosen", "the mover picks"),
        place="“A go”, step 3",
    )
    long_lines: kit.Choice = kit.ruling(
        "What do six or more gems in a line pay?",
        ("capped", "3 coins"),
        ("growing", "the length less 2"),
        event="long_line",
        place="“A go”, step 3",
    )
    empty_supply: kit.Choice = kit.ruling(
        "What is paid when a colour's coins have run out?",
        ("nothing", "the player goes unpaid"),
        ("unlimited", "the supply has no limit"),
        event="unpaid",
        place="“A go”, step 3",
    )
    after_refresh: kit.Choice = kit.ruling(
        "Who goes after a refresh that made no line?",
        ("turn_ends", "the next player"),
        ("move_again", "the same player"),
        event="stall",
        place="“A stall”",
    )
    sides: kit.Choice = kit.ruling(
        "Where do two players sit?",
        ("opposite", "south and north"),
        ("adjacent", "south and west"),
        place="“Pieces and seats”",
    )

    colours: int = kit.option(7, "Colours of gem and coin", low=4, high=7)
    gems_per_colour: int = kit.option(12, "Plain gems in each colour; at least 68 in all", low=1, high=40)
    power_gems: int = kit.option(1, "Gems in each colour that pay an extra coin", low=0, high=5)
    coins_per_colour: int = kit.option(10, "Coins in each colour", low=1, high=100)
    sets_to_win: int = kit.option(3, "Sets that win", low=1, high=10)
    set_size: int = kit.option(3, "Coins of one colour that make a set", low=1, high=10)
    sight: kit.PerSeat = kit.option(1.0, "The chance of noticing each swap", low=0, high=1, per_player=True)
    overlook: kit.PerSeat = kit.option(0.0, "The chance of missing a cascade", low=0, high=1, per_player=True)
    super_gems: int = kit.option(0, "Frenzy: gems in each colour that allow a trade", low=0, high=3)
    head_start: float = kit.option(
        0.0, "House rule: starting coins for each seat after the first", low=0, high=2
    )
    finish_round: bool = kit.option(False, "House rule: play the round out, then most sets wins")

    goal: int  # The coins in a winning collection.
    useful_coins: int  # The most coins of one colour that count toward sets.
    sets_per_coin: int  # 1 / set_size, in units of 2**-31: lanes can multiply, but not divide.
    can_deadlock: bool
    side: kit.PerSeat  # South, west, north and east are 0 to 3.
    opening_coins: kit.PerSeat
    plain_gems: kit.Pile = kit.pile(MOST_GEMS, bits=16)


def prepare(rules: Rules) -> None:
    limited = rules.empty_supply == "nothing"
    rules.goal = rules.sets_to_win * rules.set_size
    rules.useful_coins = rules.set_size if rules.sets == "distinct" else BOTTOMLESS
    rules.sets_per_coin = math.ceil(2**31 / rules.set_size)
    rules.can_deadlock = limited and not rules.super_gems
    for seat in range(rules.players):
        rules.side[seat] = 2 * seat if rules.players == 2 and rules.sides == "opposite" else seat
        rules.opening_coins[seat] = math.floor(rules.head_start * seat)
    for colour in range(rules.colours):
        for _ in range(rules.gems_per_colour):
            rules.plain_gems.add(1 << colour)

    if len(rules.plain_gems) < FEWEST_PLAIN_GEMS:
        enough = math.ceil(FEWEST_PLAIN_GEMS / rules.colours)
        raise kit.BadRules(
            f"{rules.colours} colours of {rules.gems_per_colour} gems make {len(rules.plain_gems)}, and the "
            f"game needs {FEWEST_PLAIN_GEMS}. Set gems_per_colour to {enough} or more."
        )
    coins = rules.coins_per_colour if limited else BOTTOMLESS
    most_sets = rules.colours * (min(coins, rules.useful_coins) // rules.set_size)
    if most_sets < rules.sets_to_win:
        raise kit.BadRules(
            f"nobody could win: every coin in the game makes {most_sets} sets of {rules.set_size}, and "
            f"sets_to_win is {rules.sets_to_win}. Ask for fewer or smaller sets, or add coins or colours."
        )
    if rules.opening_coins[-1] >= rules.goal:
        raise kit.BadRules(
            f"head_start={rules.head_start} gives seat {rules.players} {rules.opening_coins[-1]} coins, "
            "which could be the winning sets. Lower it."
        )
    if sum(rules.opening_coins) >= rules.colours * coins:
        raise kit.BadRules(f"head_start={rules.head_start} would empty the supply. Lower it, or add coins.")
