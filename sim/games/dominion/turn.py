"""The set-up, a turn, and the end of the game."""

from sim import kit
from sim.games.dominion.cards import of_kind, resolve
from sim.games.dominion.options import KINGDOM_SIZE, Rules, pile_size
from sim.games.dominion.pieces import Mat, State, discard_all, draw, empty_piles, gain, move, on_sale

HAND_SIZE, PILES_TO_END = 5, 3


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.kingdom = sorted(dice.sample(rules.candidates, KINGDOM_SIZE))
    basics = [card.card() for card in rules.cards if card.basic]
    for card in basics + state.kingdom:
        if card.count:
            state.supply[card] = pile_size(rules, card)
    for mat in state.mats:
        for card in rules.cards:
            for _ in range(card.dealt):
                mat.deck.append(card)
                mat.owned[card] += 1
        dice.shuffle(mat.deck)
        draw(state, mat, HAND_SIZE, mat.hand, dice)


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    mat = state.mats[state.seat]
    state.actions, state.buys, state.coins, state.silver_bonus = 1, 1, 0, 0
    play_actions(state, rules, mat, dice)
    play_treasures(state, rules, mat)
    buy_cards(state, mat)
    discard_all(mat, mat.in_play)
    discard_all(mat, mat.hand)
    draw(state, mat, HAND_SIZE, mat.hand, dice)
    if state.supply[rules.province] == 0 or empty_piles(state) >= PILES_TO_END:
        end_game(state, rules)


def play_actions(state: State, rules: Rules, mat: Mat, dice: kit.Dice) -> None:
    while state.actions:
        card = state.ask(state.seat, "play", of_kind("action", mat.hand), optional=True)
        if card is None:
            break
        state.actions -= 1
        move(card, mat.hand, mat.in_play)
        resolve(state, rules, mat, card, dice)


def play_treasures(state: State, rules: Rules, mat: Mat) -> None:
    if state.silver_bonus and rules.silver in mat.hand:
        state.coins += state.silver_bonus
    for card in of_kind("treasure", mat.hand):
        move(card, mat.hand, mat.in_play)
        state.coins += card.coins


def buy_cards(state: State, mat: Mat) -> None:
    while state.buys:
        card = state.ask(state.seat, "buy", on_sale(state, state.coins), optional=True)
        if card is None:
            break
        state.buys -= 1
        state.coins -= card.cost
        gain(state, mat, card, mat.discard)


def score(state: State, rules: Rules, seat: int) -> int:
    owned, points = state.mats[seat].owned, 0
    for card, copies in owned.items():
        points += copies * card.points
        if card.name == "Gardens":
            points += copies * (sum(owned.values()) // card.amount)
    return points


def end_game(state: State, rules: Rules) -> None:
    points = [score(state, rules, seat) for seat in range(state.players)]
    leaders = [seat for seat in range(state.players) if points[seat] == max(points)]
    had_fewer_turns = [seat for seat in leaders if seat > state.seat]
    for seat in had_fewer_turns or leaders:
        state.win(seat)
    state.events.tie += len(leaders) > 1
    state.events.three_piles += state.supply[rules.province] > 0
