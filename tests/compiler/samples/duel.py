"""A duelling card game with a class for each card, written as a hobbyist would write it."""

from sim import kit

PLAYERS = 2


class Card:
    cost = 1

    def play(self, owner, state):
        raise NotImplementedError


class Minion(Card):
    attack, toughness = 1, 1

    def __init__(self):
        self.hp = self.toughness

    def play(self, owner, state):
        self.owner = owner
        owner.army.append(self)

    def hurt(self, amount):
        self.hp -= amount
        if self.hp <= 0:
            self.owner.army.remove(self)


class Imp(Minion):
    pass


class Ogre(Minion):
    cost, attack, toughness = 2, 3, 3


class Bolt(Card):
    def play(self, owner, state):
        state.ask(owner.seat, "aim", [owner.rival, *owner.rival.army]).hurt(owner.dice.roll(3))


class Curse(Card):
    def play(self, owner, state):
        owner.hurt(6)


class Hero:
    hand = kit.private()
    deck = kit.hidden()

    def __init__(self):
        self.hp, self.hand, self.army = 14, [], []
        self.deck = [kind() for kind in (Imp, Ogre, Bolt, Curse) for _ in range(3)]

    def draw(self):
        if self.deck:
            self.hand.append(self.deck.pop())
        else:
            self.hurt(2)

    def hurt(self, amount):
        self.hp -= amount


class State(kit.State):
    heroes = kit.per_seat(Hero)


def setup(state, rules, dice):
    for seat, hero in enumerate(state.heroes):
        hero.seat, hero.rival, hero.dice = seat, state.heroes[1 - seat], dice
        dice.shuffle(hero.deck)
        for _ in range(3):
            hero.draw()


def turn(state, rules, dice):
    hero = state.heroes[state.seat]
    hero.draw()
    card = state.ask(hero.seat, "play", hero.hand, optional=True)
    if card is not None:
        hero.hand.remove(card)
        card.play(hero, state)
    for minion in list(hero.army):
        target = state.ask(hero.seat, "attack", [hero.rival, *hero.rival.army])
        kit.tell(minion, "hits", target)
        target.hurt(minion.attack)
    for loser in state.heroes:
        if loser.hp <= 0:
            state.win(loser.rival.seat)


def redeal(state, rules, seat, dice):
    for hero in state.heroes:
        unseen = sorted(
            hero.deck + (hero.hand if hero.seat != seat else []), key=lambda card: type(card).__name__
        )
        dice.shuffle(unseen)
        if hero.seat != seat:
            hero.hand = [unseen.pop() for _ in hero.hand]
        hero.deck = unseen


def score(state, rules, seat):
    return state.heroes[seat].hp


@kit.strategy
def brute(state, rules, legal, dice):
    """Plays its dearest card but a Curse, and always hits the rival."""
    if legal.question != "play":
        return state.heroes[state.seat].rival
    cards = [card for card in legal if card is not None and not isinstance(card, Curse)]
    return max(cards, key=lambda card: card.cost, default=None)
