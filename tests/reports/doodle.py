"""<script>alert("Игра")</script> costs $5^$ & isn't 'free'."""

from sim import kit

PLAYERS = kit.players(2, 3, usual=2)
ROLES = ("<b>Лиса</b>", "$x^$", '=1+"2"')
SCRIPT = "</script><img src=x onerror=alert(1)>"


class Card(kit.Row):
    name: str
    luck: int = kit.column(0, low=0)


class Rules(kit.Rules):
    length: int = kit.option(4, "Turns <i>before</i> the draw", low=0, high=1000)
    jam: float = kit.option(0.0, "The chance of a deadlock", low=0, high=1)
    dots: int = kit.option(0, "Dots in each picture, all new", low=0, high=10_000)
    host: str = kit.ruling('Is "$a_$" <script>первый</script>?', "plain", "favoured")
    ink: str = kit.ruling("Is the ink red?", "red", "blue")
    cards: kit.Table = kit.table(
        Card,
        {"usual": [{"name": "<u>Туз</u> $1^$", "luck": 3, "count": 4}, {"name": "=Blank", "count": 8}]},
        "The deck",
    )


class Events(kit.Events):
    stall: int = kit.event("Пауза: <script>$\\frac{$</script>")


class State(kit.State):
    deck: kit.Pile = kit.pile(40, of="cards", hidden=True)
    hands: kit.PerSeat = kit.hands(1, of="cards")
    last: int


def prepare(rules):
    if rules.length < rules.players:
        raise kit.BadRules("length must give every player a turn.")


def setup(state, rules, dice):
    state.last = rules.length + dice.below(3)
    state.deck.stock(rules.cards)
    state.deck.shuffle(dice)
    for hand in state.hands:
        hand.add(state.deck.draw())


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    state.events.stall += dice.chance(0.1)
    state.end_turn()
    if state.turn == state.last:
        winner = dice.below(state.players)
        for seat in range(state.players):
            if dice.below(10) < rules.cards[state.hands[seat][0]].luck:
                winner = seat
        if dice.chance(0.3) and rules.host == "favoured":
            winner = 0
        if dice.fraction() < rules.jam:
            state.end_in_deadlock()
        else:
            state.win(winner)


def show_move(state, rules, move):
    return SCRIPT


def draw_state(state, rules, canvas):
    canvas.size(200, 100)
    canvas.circle(20 + 10 * state.turn, 50, 8, "tomato", "#000")
    canvas.text(100, 20, SCRIPT, 6)
    canvas.rect(50, 90, -20, -10, "url(picture.svg#a)", '" onload="alert(1)')
    canvas.line([(0, 0), (float("nan"), 5)])
    for dot in range(rules.dots):
        canvas.circle(dot / 10, state.turn, 1, "black")
