"""Enchanted Forest's own players. They read their own hand, the road, and how many cards the others hold."""

from sim import kit
from sim.games.forest.options import AGAIN, GIVE_TWO, MOUNTAINS, RAID, Rules
from sim.games.forest.pieces import DRAW, State, card_and_use, card_move, end_and_side
from sim.games.forest.road import symbol_on, would_block
from sim.games.forest.turn import mountains_threaten

CHECKED = False

# What the planner thinks things are worth, in tenths of a card shed. The tables go by symbol.
CARD, PENALTY, WINNING = 10, 20, 1000
FOLLOWING = 2  # Leaving an end on which it could play again.
SHEDS = (0, 0, 0, 2, 0, 1, 0, 1)  # The cards that playing on it lets the mover be rid of.
BURDEN = (0, 0, 0, 4, 7, 2, 0, 0)  # What playing on it costs the others.
LEFT_OPEN = (6, 2, 1, -6, -2, -3, -2, -2)  # Leaving it at an end for the next player.
KEEPING = (9, 3, 2, 9, 5, 6, 6, 6)  # Holding a card that bears it.


@kit.strategy
def eager(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """Plays at random if it can, and else draws. Gives and discards at random."""
    first = first_play(legal) if len(legal) > 1 else 0
    return legal[first + dice.below(len(legal) - first)]


@kit.strategy
def planner(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """A sensible adult: sheds the most cards, chains extra turns, keeps useful cards and slows the leader."""
    if state.step != "play":
        return best_gift(state, rules, legal, dice)
    if len(legal) <= 1 + first_play(legal):
        return legal[len(legal) - 1]
    once = twice = 0  # The symbols that one, and more than one, of the hand's cards bear.
    for card in state.hands[state.seat]:
        once, twice = once | symbols_of(rules, card), twice | once & symbols_of(rules, card)
    best = 0
    for index in range(first_play(legal), len(legal)):
        card, way = card_and_use(legal[index])
        held = twice | once & ~symbols_of(rules, card)
        best = max(best, ranked(WINNING + worth_of_play(state, rules, card, way, held), legal[index], dice))
    return move_of(best)


def first_play(legal: kit.Legal) -> int:
    """The draw is offered before the plays, unless it is banned."""
    return int(legal[0] == DRAW)


def ranked(worth: int, move: int, dice: kit.Dice) -> int:
    """A number that sorts by `worth`, with ties broken at random, and whose low bits are the move."""
    return worth << 44 | kit.shr(dice.bits(), 36) << 16 | move


def move_of(rank: int) -> int:
    return rank & 0xFFFF


def bears(symbols: int, symbol: int) -> bool:
    return symbols >> symbol & 1 == 1


def symbols_of(rules: Rules, card: int) -> int:
    return 1 << rules.deck[card].a | 1 << rules.deck[card].b


def keeping(rules: Rules, card: int) -> int:
    a, b = rules.deck[card].a, rules.deck[card].b
    return KEEPING[a] + kit.pick(a == b, 0, KEEPING[b])


def worth_of_play(state: State, rules: Rules, card: int, way: int, held: int) -> int:
    """`held` has a bit for each symbol that the rest of the hand bears."""
    end, side = end_and_side(way)
    joint, opened = state.ends[end].symbol, symbol_on(rules, card, 1 - side)
    left = len(state.hands[state.seat]) - 1
    shed = raid_sheds(state, left) if joint == RAID else SHEDS[joint]
    if shed >= left:
        return WINNING
    worth = CARD * shed + BURDEN[joint] - keeping(rules, card) // 4
    worth -= kit.pick(mountains_threaten(state, rules) & (joint != MOUNTAINS), PENALTY, 0)
    goes_again = state.owed_turns > 0 or joint == AGAIN or would_block(state, rules, card, end, side)
    if not goes_again:
        return worth + LEFT_OPEN[opened] + kit.pick(bears(held, opened) & (opened != GIVE_TWO), FOLLOWING, 0)
    if bears(held, opened):
        return worth + CARD * (1 + SHEDS[opened]) + BURDEN[opened]
    worth += CARD if bears(held, state.ends[1 - end].symbol) else -CARD
    return worth - PENALTY if opened == MOUNTAINS else worth


def raid_sheds(state: State, left: int) -> int:
    """The mover loses a card to everyone if raided, and gains one if not."""
    most = 0
    for seat, hand in enumerate(state.hands):
        if seat != state.seat:
            most = max(most, len(hand))
    return state.players - 1 if left > most else -1


def best_gift(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """The least useful card, to whoever is nearest to winning. `legal` has the hand for each taker."""
    hand, taker, card = state.hands[state.seat], 0, 0
    for index in range(0, len(legal), len(hand)):
        _, seat = card_and_use(legal[index])
        taker = max(taker, ranked(WINNING - len(state.hands[seat]), seat, dice))
    for each in hand:
        card = max(card, ranked(WINNING - keeping(rules, each), each, dice))
    return card_move(move_of(card), move_of(taker))
