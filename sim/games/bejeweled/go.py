"""Bejeweled's set-up, and the steps of a go as docs/bejeweled.md numbers them.

A claim, a pass and a refresh are moves with no alternative, so that a replay shows each of them.
"""

from sim import kit
from sim.games.bejeweled.bag import (
    add_special_gems,
    deal_tray,
    lift_and_push,
    refill,
    refresh_centre,
    swap_gems,
    turn_to_mover,
)
from sim.games.bejeweled.coins import (
    Purse,
    blind_coin,
    colours_with,
    crossings,
    full_supply,
    is_unusual,
    long_lines,
    one_coin,
    pay_for_lines,
    power_gems_in,
    progress_of,
    sets_in,
)
from sim.games.bejeweled.offers import any_swap_noticed, noticed, offer_coins, offer_swaps, offer_trades
from sim.games.bejeweled.options import BOTTOMLESS, Rules
from sim.games.bejeweled.pieces import (
    CLAIM,
    COIN,
    DECLINE,
    PASS,
    REFRESH,
    State,
    is_choice,
    is_swap,
    trade_parts,
)
from sim.games.bejeweled.show import cells_from_south, coins_text, lines_text, swapped_cells
from sim.games.bejeweled.tray import CENTRE, Tray, gems_among, has_line, lined_up, swaps_by_colour

MOST_CLAIMS = 100


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    while not deal_tray(state, rules, dice):
        pass
    add_special_gems(state, rules)
    state.supply = full_supply(rules)
    for seat in range(state.players):
        for _ in range(rules.opening_coins[seat]):
            pay(state, seat, one_coin(blind_coin(state.supply, dice)))
            state.progress[seat] = progress_of(state.purse[seat], rules)
    look(state, rules, dice)


def moves(state: State, rules: Rules, legal: kit.Legal) -> None:
    if state.step == "swap":
        offer_swaps(state, legal)
    elif state.step == "coin":
        offer_coins(state, legal)
    elif state.step == "trade":
        legal.add(DECLINE)
        for opponent in range(state.players):
            if opponent != state.seat:
                offer_trades(state, opponent, legal)
    else:
        legal.add(PASS if state.step == "pass" else REFRESH if state.step == "refresh" else CLAIM)


def play(state: State, rules: Rules, move: int, dice: kit.Dice) -> None:
    if kit.rarely(move == PASS):
        pass_go(state)
        go_ends = True
    elif kit.rarely(move == REFRESH) and not refresh_makes_line(state, rules, dice):
        state.end_turn(state.seat)
        go_ends = rules.after_refresh == "turn_ends"
    else:
        if kit.rarely(is_choice(move)):
            choose(state, rules, move)
        else:
            if move == CLAIM:
                claim(state)
            collect(state, rules, make_swap(state, rules, move) if is_swap(move) else state.tray, dice)
        state.progress[state.seat] = progress_of(state.purse[state.seat], rules)
        if awaits_choice(state) or turn_ends_in_win(state, rules):
            return
        kit.tell("The gaps are filled from the bag", mark=cells_from_south(state.gaps, state))
        refill(state, dice)
        go_ends = not state.claiming
    if go_ends:
        end_go(state, rules)
    if not state.is_over():
        look(state, rules, dice)


def look(state: State, rules: Rules, dice: kit.Dice) -> None:
    """Steps 1 and 2: what the mover finds on the tray, once it is turned to face them."""
    tray = turn_to_mover(state, rules)
    if kit.rarely(state.line_left):
        state.step = "claim"
        if state.claims == MOST_CLAIMS:
            state.end_in_deadlock()
    elif kit.rarely(state.passes == state.players):
        state.step = "refresh"
    else:
        across, down = swaps_by_colour(tray)
        state.noticed_across = noticed(across.union(), rules.sight[state.seat], dice)
        state.noticed_down = noticed(down.union(), rules.sight[state.seat], dice)
        if any_swap_noticed(state):
            state.step = "swap"
        else:
            state.step = "pass"


def pass_go(state: State) -> None:
    state.events.pass_ += 1
    state.passes += 1
    state.not_a_turn()


def refresh_makes_line(state: State, rules: Rules, dice: kit.Dice) -> bool:
    state.events.stall += 1
    state.passes, state.claiming = 0, False
    refresh_centre(state, rules, dice)
    kit.tell(
        "The four centre gems are replaced", mark=cells_from_south(CENTRE, state), show=has_line(state.tray)
    )
    return has_line(state.tray)


def make_swap(state: State, rules: Rules, swap: int) -> Tray:
    state.passes, state.claiming = 0, False
    tray = swap_gems(state, rules, swap)
    kit.tell("The two gems change places", mark=swapped_cells(state, swap), show=True)
    return tray


def claim(state: State) -> None:
    state.events.claim += 1
    state.passes, state.claiming = 0, True
    state.claims += 1


def collect(state: State, rules: Rules, tray: Tray, dice: kit.Dice) -> None:
    """Step 3, again for each cascade that the mover sees. Handing the tray on keeps it in registers."""
    while True:
        collect_lines(state, rules, tray)
        tray = state.tray
        state.line_left = has_line(tray)
        if not state.line_left or dice.chance(rules.overlook[state.seat]):
            if state.line_left:
                kit.tell("overlooks a new line", seat=state.seat)
            return
        state.events.cascade += 1


def collect_lines(state: State, rules: Rules, tray: Tray) -> None:
    lines, owed = lined_up(tray), pay_for_lines(tray, rules)
    if kit.rarely(is_unusual(tray)):
        state.events.crossing += crossings(tray)
        state.events.long_line += long_lines(tray)
    if rules.power_coin == "own_colour":
        owed += power_gems_in(lines, tray)
    else:
        state.coins_to_choose += power_gems_in(lines, tray).total()
    if kit.rarely(rules.super_gems):
        state.trades_to_offer += gems_among(lines, state.supers)
    kit.tell("lines up", lines_text(lines, tray), seat=state.seat)
    pay(state, state.seat, owed)
    kit.tell(mark=cells_from_south(lines.union(), state), show=True)
    lift_and_push(state, rules, tray, lines.union())
    kit.tell(
        "lifts them, and pushes the rest away",
        seat=state.seat,
        mark=cells_from_south(state.gaps, state),
        show=True,
    )


def pay(state: State, seat: int, owed: Purse) -> None:
    paid = owed.minimum(state.supply)
    state.supply -= paid
    state.purse[seat] += paid
    kit.tell("wins", coins_text(paid), seat=seat)
    if kit.rarely((owed - paid).nonzero()):
        kit.tell("The supply is short of", coins_text(owed - paid))
        state.events.unpaid += (owed - paid).total()


def awaits_choice(state: State) -> bool:
    """Step 4 begins with the mover's choice of power coins, and then of trades."""
    if kit.rarely(state.coins_to_choose):
        if state.supply.nonzero():
            state.step = "coin"
            return True
        state.events.unpaid += state.coins_to_choose
        state.coins_to_choose = 0
    if kit.rarely(state.trades_to_offer):
        state.step = "trade"
    return state.trades_to_offer > 0


def choose(state: State, rules: Rules, move: int) -> None:
    if state.step == "coin":
        state.coins_to_choose -= 1
        pay(state, state.seat, one_coin(move - COIN))
        return
    state.trades_to_offer -= 1
    if move != DECLINE:
        given, opponent, taken = trade_parts(move)
        state.events.trade += 1
        state.purse[state.seat] += one_coin(taken) - one_coin(given)
        state.purse[opponent] += one_coin(given) - one_coin(taken)
        state.progress[opponent] = progress_of(state.purse[opponent], rules)


def turn_ends_in_win(state: State, rules: Rules) -> bool:
    """The end of step 4."""
    seat = state.seat
    if state.claiming:
        state.not_a_turn()
    else:
        state.end_turn(seat)
    # Only a trade can complete another's sets.
    if kit.rarely(state.progress[seat] == rules.goal or rules.super_gems) and not rules.finish_round:
        for _ in range(state.players):
            if state.progress[seat] == rules.goal:
                state.win(seat)
                return True
            seat = state.after(seat)
    return False


def end_go(state: State, rules: Rules) -> None:
    seat = state.after(state.seat)
    if kit.rarely(rules.finish_round) and seat == 0 and max(state.progress) == rules.goal:
        best_collections_win(state, rules)
    elif rules.can_deadlock and not anyone_could_win(state, rules):
        state.end_in_deadlock()
    else:
        state.seat, state.claims = seat, 0


def anyone_could_win(state: State, rules: Rules) -> bool:
    if colours_with(state.supply, rules.set_size) >= rules.sets_to_win:
        return True
    for purse in state.purse:
        if sets_in(purse + state.supply, rules) >= rules.sets_to_win:
            return True
    return False


def best_collections_win(state: State, rules: Rules) -> None:
    best = 0
    for purse in state.purse:
        best = max(best, standing(purse, rules))
    for seat, purse in enumerate(state.purse):
        if standing(purse, rules) == best:
            state.win(seat)


def standing(purse: Purse, rules: Rules) -> int:
    """Most sets, and then most coins."""
    return sets_in(purse, rules) * BOTTOMLESS + purse.total()


def score(state: State, rules: Rules, seat: int) -> int:
    """The coins that count toward a seat's sets."""
    return state.progress[seat]
