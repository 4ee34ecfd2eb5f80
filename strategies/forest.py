"""Enchanted Forest's own players. They read their own hand, the road, and how many cards the others hold."""

from sim import kit
from sim.games.forest.options import AGAIN, GIVE_TWO, MOUNTAINS, RAID, Rules
from sim.games.forest.pieces import State, card_move
from sim.games.forest.road import symbol_on, would_block
from sim.games.forest.turn import mountains_threaten

CHECKED = False

# What the planner thinks things are worth, in tenths of a card shed. The tables go by symbol.
CARD, WINNING = 10, 1000
SHEDS = (0, 0, 0, 2, 0, 1, 0, 1)  # The cards that playing on it lets the mover be rid of.
BURDEN = (0, 0, 0, 4, 7, 2, 0, 0)  # What playing on it costs the others.
LEFT_OPEN = (6, 2, 1, -6, -2, -3, -2, -2)  # Leaving it at an end for the next player.
KEEPING = (9, 3, 2, 9, 5, 6, 6, 6)  # Holding a card that bears it.


@kit.strategy
def eager(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """Plays at random if it can, and else draws. Gives and discards at random."""
    first = (state.step == "play") & (len(legal) > 1)  # The draw is always offered first.
    return legal[first + dice.below(len(legal) - first)]


@kit.strategy
def planner(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """A sensible adult: sheds the most cards, chains extra turns, keeps useful cards and slows the leader."""
    if state.step != "play":
        return best_gift(state, rules, legal, dice)
    if len(legal) <= 2:
        return legal[len(legal) - 1]
    once = twice = 0  # The symbols that one, and more than one, of the hand's cards bear.
    for card in state.hands[state.seat]:
        once, twice = once | symbols_of(rules, card), twice | once & symbols_of(rules, card)
    best = 0
    for index in range(1, len(legal)):
        move = legal[index]
        held = twice | once & ~symbols_of(rules, move >> 3)
        best = max(best, ranked(WINNING + worth_of_play(state, rules, move, held), move, dice))
    return best & 0xFFFF


def ranked(worth: int, move: int, dice: kit.Dice) -> int:
    """A number that sorts by `worth`, with ties broken at random, and whose low bits are the move."""
    return worth << 44 | kit.shr(dice.bits(), 36) << 16 | move


def symbols_of(rules: Rules, card: int) -> int:
    return 1 << rules.deck[card].a | 1 << rules.deck[card].b


def keeping(rules: Rules, card: int) -> int:
    a, b = rules.deck[card].a, rules.deck[card].b
    return KEEPING[a] + KEEPING[b] * (a != b)


def worth_of_play(state: State, rules: Rules, move: int, held: int) -> int:
    """`held` has a bit for each symbol that the rest of the hand bears."""
    card, end, side = move >> 3, move >> 1 & 1, move & 1
    joint, opened = state.ends[end].symbol, symbol_on(rules, card, 1 - side)
    left = len(state.hands[state.seat]) - 1
    shed = raid_sheds(state, left) if joint == RAID else SHEDS[joint]
    if shed >= left:
        return WINNING
    worth = CARD * shed + BURDEN[joint] - keeping(rules, card) // 4
    worth -= 2 * CARD * (mountains_threaten(state, rules) & (joint != MOUNTAINS))
    if state.owed_turns or joint == AGAIN or would_block(state, rules, card, end, side):
        if held >> opened & 1:
            return worth + CARD * (1 + SHEDS[opened]) + BURDEN[opened]
        return (
            worth + CARD * (held >> state.ends[1 - end].symbol & 1 or -1) - 2 * CARD * (opened == MOUNTAINS)
        )
    return worth + LEFT_OPEN[opened] + 2 * (held >> opened & 1) * (opened != GIVE_TWO)


def raid_sheds(state: State, left: int) -> int:
    """The mover loses a card to everyone if raided, and gains one if not."""
    most = 0
    for seat, hand in enumerate(state.hands):
        most = max(most, len(hand) * (seat != state.seat))
    return state.players - 1 if left > most else -1


def best_gift(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """The least useful card, to whoever is nearest to winning. `legal` has the hand for each taker."""
    hand, taker, card = state.hands[state.seat], 0, 0
    for index in range(0, len(legal), len(hand)):
        seat = legal[index] & 7
        taker = max(taker, ranked(WINNING - len(state.hands[seat]), seat, dice))
    for each in hand:
        card = max(card, ranked(WINNING - keeping(rules, each), each, dice))
    return card_move(card & 0xFFFF, taker & 0xFFFF)
