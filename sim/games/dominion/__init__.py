"""Dominion: Donald X. Vaccarino's deck-building game. Buy cards for your deck, and own the most points."""

from sim import kit
from sim.games.dominion.cards import EFFECTS, of_kind, resolve
from sim.games.dominion.figures import curses, deck_size, gardens, lesser_victory_cards, opening, provinces
from sim.games.dominion.options import KINGDOMS, Rules, pile_size
from sim.games.dominion.pieces import Events, State, draw, gain, invariant, move, move_all, on_sale, redeal

__all__ = [
    "Events", "Rules", "State", "curses", "deck_size", "gardens", "invariant", "lesser_victory_cards",
    "opening", "prepare", "provinces", "redeal", "score", "setup", "turn",
]  # fmt: skip

PLAYERS = kit.players(2, 4, usual=2)
STRATEGY = "money"
BASIC_CARDS = kit.by_design("Copper", "Silver", "Gold", "Estate", "Duchy", "Province", "Curse")
KINGDOM_SIZE, HAND_SIZE, PILES_TO_END = 10, 5, 3


def prepare(rules: Rules) -> None:
    named = {card.name: card.card() for card in rules.cards}
    kingdom = KINGDOMS.get(rules.kingdom, rules.kingdom).split("+") if rules.kingdom != "random" else []
    # Rules go by name, so a card that is misspelt in the table would lose its rule without a word.
    for name in ("Copper", "Silver", "Gold", "Province", "Curse", "Moat", "Gardens", *EFFECTS, *kingdom):
        if name not in named:
            raise kit.BadRules(f"the rules need a card named {name}. To leave one out, make its count 0.")
    rules.silver, rules.gold, rules.curse = named["Silver"], named["Gold"], named["Curse"]
    rules.province, rules.gardens = named["Province"], named["Gardens"]
    others = [card for card in named.values() if card.count and not card.basic]
    rules.candidates = [named[name] for name in kingdom] or others
    if basic := [card.name for card in rules.candidates if card.basic]:
        raise kit.BadRules(f"{basic[0]} is in every game, so it cannot be one of the kingdom's piles.")
    if (found := len(rules.candidates)) < KINGDOM_SIZE or len(kingdom) > KINGDOM_SIZE:
        raise kit.BadRules(f"a kingdom takes {KINGDOM_SIZE} cards, and {rules.kingdom} has {found}.")
    if rules.gardens.amount == 0:
        raise kit.BadRules("Gardens gives a point for each `amount` cards, so that cannot be 0.")
    if pile_size(rules, named["Copper"]) < 0:
        raise kit.BadRules(f"there are too few Coppers to deal {named['Copper'].dealt} to each player.")


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.kingdom = sorted(dice.sample(rules.candidates, KINGDOM_SIZE))
    for card in [card.card() for card in rules.cards if card.basic] + state.kingdom:
        if card.count:
            state.supply[card] = pile_size(rules, card)
            state.empty_piles += state.supply[card] == 0
    for mat in state.mats:
        mat.deck = [card.card() for card in rules.cards for _ in range(card.dealt)]
        for card in mat.deck:
            mat.owned[card] += 1
        dice.shuffle(mat.deck)
        draw(state, mat, HAND_SIZE, mat.hand, dice)


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    mat = state.mats[state.seat]
    state.actions, state.buys, state.coins, state.silver_bonus = 1, 1, 0, 0
    while state.actions:
        if (card := state.ask(state.seat, "play", of_kind("action", mat.hand), optional=True)) is None:
            break
        state.actions -= 1
        move(card, mat.hand, mat.in_play)
        resolve(state, rules, mat, card, dice)

    if state.silver_bonus and rules.silver in mat.hand:
        state.coins += state.silver_bonus
    treasures = of_kind("treasure", mat.hand)
    mat.in_play += treasures
    mat.hand = [card for card in mat.hand if card.kind != "treasure"]
    state.coins += sum(card.coins for card in treasures)
    kit.tell("lays down", treasures, "and can spend", state.coins, seat=state.seat)
    while state.buys:
        if (card := state.ask(state.seat, "buy", on_sale(state, state.coins), optional=True)) is None:
            break
        state.buys -= 1
        state.coins -= card.cost
        gain(state, mat, card, mat.discard)

    move_all(mat.in_play, mat.discard)
    move_all(mat.hand, mat.discard)
    draw(state, mat, HAND_SIZE, mat.hand, dice)
    kit.tell("cleans up, and draws", mat.hand, seat=state.seat, to=state.seat)
    if state.supply[rules.province] == 0 or state.empty_piles >= PILES_TO_END:
        end_game(state, rules)


def score(state: State, rules: Rules, seat: int) -> int:
    owned = state.mats[seat].owned
    points = sum(card.points * copies for card, copies in owned.items())
    if owned[rules.gardens]:
        points += owned[rules.gardens] * (sum(owned.values()) // rules.gardens.amount)
    return points


def end_game(state: State, rules: Rules) -> None:
    points = [score(state, rules, seat) for seat in range(state.players)]
    kit.tell("The seats have", points, "points")
    leaders = [seat for seat in range(state.players) if points[seat] == max(points)]
    had_fewer_turns = [seat for seat in leaders if seat > state.seat]
    for seat in had_fewer_turns or leaders:
        state.win(seat)
    state.events.tie += len(leaders) > 1
    state.events.three_piles += state.supply[rules.province] > 0
