"""Enchanted Forest's set-up, and a turn as docs/forest.md gives it."""

from sim import kit
from sim.games.forest.offers import can_play, offer_plays
from sim.games.forest.options import (
    AGAIN,
    CLEAR,
    DISCARD,
    GIVE_RIGHT,
    GIVE_TWO,
    MOUNTAINS,
    OTHERS_DRAW,
    RAID,
    Rules,
)
from sim.games.forest.pieces import DRAW, NO_JOINT, State, card_and_use, card_move, end_and_side
from sim.games.forest.road import extend_road, start_road, trim_road, would_block, would_ring
from sim.games.forest.seats import any_of, everyone, first_after, just, on_the_right, with_most_cards, without
from sim.games.forest.show import NEW_CARD, card_text

NOBODY, NO_CARD = -1, -1


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    while True:
        state.deck = rules.all_cards
        state.deck.shuffle(dice)
        for hand in state.hands:
            hand.clear()
            for _ in range(rules.dealt):
                hand.add(state.deck.draw())
        if can_start(state.deck, rules):
            break
    # Drawing blind until a card will do is the same as shuffling each double back.
    index = dice.below(len(state.deck))
    while is_double(state.deck[index], rules):
        index = dice.below(len(state.deck))
    start_road(state, rules, state.deck.take(index))
    check_deadlock(state, rules)


def is_double(card: int, rules: Rules) -> bool:
    return rules.deck[card].a == rules.deck[card].b


def can_start(deck: kit.Pile, rules: Rules) -> bool:
    for card in deck:
        if not is_double(card, rules):
            return True
    return False


def moves(state: State, rules: Rules, legal: kit.Legal) -> None:
    """Two copies of a card in one hand give each of its moves twice, as the rules count them."""
    hand = state.hands[state.seat]
    if state.step == "play":
        legal.add(DRAW)
        for card in hand:
            offer_plays(state, rules, card, legal)
    else:
        for taker in kit.each_bit(takers(state, rules)):
            for card in hand:
                legal.add(card_move(card, taker))


def takers(state: State, rules: Rules) -> int:
    """The seats that may be given the card. A discard names the mover."""
    if state.step == "discard":
        return just(state.seat)
    if state.step == "give_right":
        return just(on_the_right(state))
    others = without(everyone(state), state.seat)
    if state.step == "give_second" and rules.give_two == "different" and state.players > 2:
        return without(others, state.first_taker)
    return others


def play(state: State, rules: Rules, move: int, dice: kit.Dice) -> None:
    if move == DRAW:
        draw_instead(state, rules, dice)
    else:
        card, use = card_and_use(move)
        hand = state.hands[state.seat]
        hand.take(hand.index(card))
        if state.step == "play":
            lay(state, rules, card, use)
        else:
            give(state, card, use)
        if not hand:
            state.win(state.seat)
        elif state.step == "play":
            take_effect(state, rules, dice)
        elif state.step == "give_two":
            state.step, state.first_taker = "give_second", use
        else:
            state.step = "play"
    if state.step == "play" and not state.is_over():
        finish_turn(state, rules, dice)


def draw_instead(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.events.stall += not can_play(state, rules, state.seat)
    state.joint, state.blocked, state.penalised = NO_JOINT, False, mountains_threaten(state, rules)
    if rules.mountains_draw == "added" or not state.penalised:
        draw_card(state, rules, state.seat, dice)


def mountains_threaten(state: State, rules: Rules) -> bool:
    showing = (state.ends[0].symbol == MOUNTAINS) | (state.ends[1].symbol == MOUNTAINS)
    return showing & (rules.mountains == "exposed")


def lay(state: State, rules: Rules, card: int, way: int) -> None:
    """Step 1."""
    end, side = end_and_side(way)
    state.joint = state.ends[end].symbol
    state.penalised = mountains_threaten(state, rules) & (state.joint != MOUNTAINS)
    state.blocked = would_block(state, rules, card, end, side)
    state.ring = would_ring(state, rules, card, end, side)
    extend_road(state, rules, card, end, side)
    kit.tell(mark=NEW_CARD)


def take_effect(state: State, rules: Rules, dice: kit.Dice) -> None:
    """Step 2. An effect that needs a choice sets `step`, and the mover's next move makes it."""
    if state.joint == RAID:
        raid(state, rules, dice)
    elif state.joint == OTHERS_DRAW:
        seat = state.after(state.seat)
        while seat != state.seat:
            draw_card(state, rules, seat, dice)
            seat = state.after(seat)
    elif state.joint == GIVE_TWO:
        state.step = "give_two"
    elif state.joint == GIVE_RIGHT:
        state.step = "give_right"
    elif state.joint == DISCARD:
        state.step = "discard"


def give(state: State, card: int, taker: int) -> None:
    if state.step == "discard":
        state.discards.add(card)
    else:
        state.hands[taker].add(card)
        kit.tell(mark=(taker, card))


def raid(state: State, rules: Rules, dice: kit.Dice) -> None:
    victim = raided(state, rules, dice)
    if victim == NOBODY:
        kit.tell("The most cards are shared, so nobody is raided")
        return
    kit.tell(f"has the most cards, {len(state.hands[victim])}, and is raided", seat=victim)
    seat = state.seat
    for _ in range(state.players):
        if seat != victim:
            card = state.hands[victim].draw_blind(dice)
            state.hands[seat].add(card)
            kit.tell(
                "takes",
                card_text(rules, card),
                f"from seat {victim + 1}",
                seat=seat,
                to=(seat, victim),
                mark=(seat, card),
            )
            if not state.hands[victim]:
                state.win(victim)
                return
        seat = state.after(seat)


def raided(state: State, rules: Rules, dice: kit.Dice) -> int:
    tied = with_most_cards(state)
    if kit.popcount(tied) == 1:
        return kit.lowest(tied)
    state.events.raid_tie += 1
    if rules.raid_tie == "nobody":
        return NOBODY
    kit.tell("The most cards are shared, so", "seat order" if rules.raid_tie == "next" else "luck", "decides")
    return first_after(state.seat, tied) if rules.raid_tie == "next" else any_of(tied, dice)


def finish_turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    """Step 3, the mountains' penalty, and who goes next."""
    if state.blocked:
        state.events.blocked += 1
        state.events.ring += state.ring
    if state.blocked or state.joint == CLEAR:
        kit.tell("An end of the road is blocked" if state.blocked else "The road is cleared", show=True)
        kit.tell("All but the new card and the one that it joins are discarded", mark=NEW_CARD)
        trim_road(state, rules)
    earned = state.blocked + (state.joint == AGAIN)
    state.owed_turns += earned if rules.extra_turns == "stack" else min(earned, 1)
    if state.penalised:
        state.events.mountains += 1
        kit.tell("ignored the mountains, and must draw two", seat=state.seat)
        for _ in range(2):
            draw_card(state, rules, state.seat, dice)
    if state.owed_turns:
        kit.tell("takes another turn", seat=state.seat)
    state.end_turn(kit.pick(state.owed_turns, state.seat, state.after(state.seat)))
    state.owed_turns = max(state.owed_turns - 1, 0)
    check_deadlock(state, rules)


def can_draw(state: State, rules: Rules) -> bool:
    return len(state.deck) > 0 or (len(state.discards) > 0 and rules.empty_deck == "reshuffle")


def draw_card(state: State, rules: Rules, seat: int, dice: kit.Dice) -> None:
    if not can_draw(state, rules):
        state.events.empty_draw += 1
        kit.tell("has nothing to draw", seat=seat)
        return
    if not state.deck:
        state.events.reshuffle += 1
        kit.tell("The discards are shuffled to make a new deck")
        state.discards.move_to(state.deck)
        state.deck.shuffle(dice)
    card = state.deck.draw()
    state.hands[seat].add(card)
    kit.tell("draws", card_text(rules, card), seat=seat, to=seat, mark=(seat, card))


def check_deadlock(state: State, rules: Rules) -> None:
    if not can_draw(state, rules):
        for seat in range(state.players):
            if can_play(state, rules, seat):
                return
        state.end_in_deadlock()


def score(state: State, rules: Rules, seat: int) -> int:
    """Minus one for each card in hand."""
    return -len(state.hands[seat])


def redeal(state: State, rules: Rules, seat: int, dice: kit.Dice) -> None:
    state.deck.redeal(state.hands, seat, dice)


def card_played(state: State, rules: Rules, move: int) -> int:
    card, _ = card_and_use(move)
    return card if state.step == "play" and move != DRAW else NO_CARD
