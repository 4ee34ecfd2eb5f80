"""All that the tests know of how the Forest kernel stores a position and numbers its moves."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from sim.engine.experiment import plan
from sim.games.forest import road
from sim.games.forest.options import SYMBOLS
from sim.games.forest.pieces import DRAW
from tests.games.forest_model import BACKWARDS, TURNS, Card, End, Forest, faced
from tests.games.lockstep import Lockstep

HEADINGS = [1j, 1, -1j, -1]


def experiment(players=4, strategies=("random",), max_turns=10_000, **rules):
    """A deck may be a list of cards. Equal ones share a row of the table."""
    with TemporaryDirectory() as folder:
        if isinstance(cards := rules.get("deck"), list):
            rules["deck"] = str(Path(folder, "deck.csv"))
            rows = [f"{a},{b},{bend},{count}" for (a, b, bend), count in Counter(cards).items()]
            Path(rules["deck"]).write_text("\n".join(["a,b,road,count", *rows]))
        return plan(
            "forest", seed=1, players=players, strategies=strategies, max_turns=max_turns, rules=rules
        )


def cell_of(number):
    y, x = divmod(number, road.ROW)
    return complex(x, -y)


class Table(Lockstep):
    def __init__(self, experiment, index=0):
        super().__init__(experiment, index)
        rows = experiment.tables["deck"]
        self.cards = [Card(row["a"], row["b"], row["road"]) for row in rows]
        deck = experiment.rules["deck"]
        if Path(deck).suffix:
            deck = [card for card, row in zip(self.cards, rows, strict=True) for _ in range(row["count"])]
        self.model = Forest(experiment.players, self, **experiment.rules | {"deck": deck})
        self.model.set_up().start()
        self.pieces = Counter(self.model.cards)
        self.check()

    def load(self):
        """Give the kernel the position that the model has been put in. Its road is one card."""
        model, state = self.model, self.state
        state.seat, state.footprint, state.ending = model.mover, 0, 0
        piles = [*state.hands, state.deck, state.discards, state.road, state.places]
        for pile, cards in zip(piles, [*model.hands, model.deck, model.discards, [], []], strict=True):
            pile.clear()
            for card in cards:
                pile.add(self.cards.index(card))
        road.start_road(state, self.rules, self.cards.index(model.road[0]))
        model.start()
        self.pieces = self.census()
        self.check()
        return self

    def redeal(self, seat):
        self.game.experiment.game.part("redeal")(self.state, self.rules, seat, self.game.match.dice)

    def pick(self, question, outcomes, where):
        hands, model = self.state.hands, self.model
        if question == "starting_card":
            return self.cards[self.state.road[0]]
        if question == "raided":  # The mover's hand may have grown again since, by the penalty.
            poorer = [seat for seat in model.clockwise()[1:] if len(hands[seat]) < len(model.hands[seat])]
            return poorer[0] if poorer else model.mover
        return self.cards[hands[where][len(model.hands[where])]]  # A hand's new cards go on top.

    def origin(self):
        """The kernel moves a trimmed road back to the middle. This lines it up with the model's."""
        return cell_of(self.state.places[self.state.ends[0].tile] >> 2) - self.model.ends[0].cell

    def end(self, number):
        end = self.state.ends[number]
        heading = HEADINGS[end.heading]
        return End(cell_of(end.faces) - heading - self.origin(), heading, SYMBOLS[end.symbol])

    def legal(self):
        self.ends = [self.end(0), self.end(1)]
        return super().legal()

    def translated(self, move):
        if move == DRAW:
            return ("draw",)
        card, use = self.cards[move >> 3], move & 7
        if self.state.step == "discard":
            return ("discard", card)
        if self.state.step != "play":
            return ("give", card, use)
        end = self.ends[use >> 1]
        near, far, bend = (card.b, card.a, BACKWARDS[card.road]) if use & 1 else card
        assert near == end.symbol
        return ("play", card, end, End(faced(end), end.heading * TURNS[bend], far))

    def is_choosing(self):
        return False

    def scores(self):
        return [-len(hand) for hand in self.model.hands]

    def pile(self, pile):
        return [self.cards[card] for card in pile]

    def kernel_position(self):
        state, origin = self.state, self.origin()
        return {
            "piles": [Counter(self.pile(pile)) for pile in (*state.hands, state.deck, state.discards)],
            "road": {
                cell_of(place >> 2) - origin: self.cards[card]
                for place, card in zip(state.places, state.road, strict=True)
            },
            "ends": [self.end(0), self.end(1)],
            "extra turns": state.owed_turns,
        }

    def model_position(self):
        model = self.model
        return {
            "piles": [Counter(pile) for pile in (*model.hands, model.deck, model.discards)],
            "road": model.road,
            "ends": model.ends,
            "extra turns": model.extra_turns,
        }

    def census(self):
        model = self.model
        piles = [*model.hands, model.deck, model.discards, model.road.values()]
        return Counter(card for pile in piles for card in pile)
