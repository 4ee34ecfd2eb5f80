"""Dominion from a position that a test lays out, played compiled and as plain Python at once.

A pile is written as its cards' names, with _ for a space. A deck's top card comes first.
"""

from sim.engine.experiment import plan
from sim.games import dominion
from sim.games.dominion.options import pile_size
from sim.kit import views
from sim.replaying.playthrough import Playthrough

PILES = ("hand", "deck", "on_deck", "aside", "in_play", "discard")


def cards(text):
    return [name.replace("_", " ") for name in text.split()]


def words(pile):
    return " ".join(card.name.replace(" ", "_") for card in pile)


def contents(state):
    mats = [[words(getattr(mat, pile)) for pile in PILES] for mat in state.mats]
    counts = (state.seat, state.turn, state.actions, state.buys, state.coins, state.winners)
    return mats, counts, words(state.trash), list(state.supply.values())


class Position(Playthrough):
    """The start of `seat`'s turn. The keywords are its piles, and `rivals` has the others', in turn order.

    Every card is taken from the supply, which gets a pile for it if need be, and `left` then cuts piles down.
    What is left over starts in the trash, so the game's invariant holds.
    """

    def __init__(
        self, hand="", *, rivals=({},), seat=0, left=None, rules=None, strategy="random", index=0, **piles
    ):
        self.to_lay = seat, [{"hand": hand, **piles}, *rivals], left or {}
        experiment = plan(
            "dominion", seed=1, players=1 + len(rivals), strategies=[strategy], rules=rules or {}
        )
        super().__init__(experiment, index)

    def _reach_decision(self):
        if self.to_lay:
            self._lay(*self.to_lay)
            self.to_lay, self.first_trashed = None, len(self.state.trash)
            views.raw(self.compiled.state)[:] = views.raw(self.state)
        super()._reach_decision()
        dominion.invariant(self.state, self.rules)
        assert contents(self.compiled.state) == contents(self.state)

    def _lay(self, seat, mats, left):
        state, spare = self.state, []
        state.seat = seat
        for mat in state.mats:
            spare += [*mat.hand, *mat.deck]
            for emptied in (mat.hand, mat.deck, mat.owned):
                emptied.clear()
        for step, piles in enumerate(mats):
            mat = state.mats[(seat + step) % state.players]
            for pile, text in piles.items():
                for name in cards(text)[:: -1 if pile == "deck" else 1]:
                    card = self._from_supply(name, spare)
                    getattr(mat, pile).append(card)
                    mat.owned[card] += 1
        for name, count in left.items():
            while self.left(name) > count:
                state.trash.append(self._from_supply(name, []))
        state.trash += spare
        state.empty_piles = list(state.supply.values()).count(0)

    def _from_supply(self, name, spare):
        card, supply = self.rules.cards.named(name), self.state.supply
        if card in spare:
            spare.remove(card)
        else:
            supply[card] = supply.get(card, pile_size(self.rules, card)) - 1
        return card

    def offered(self):
        """The question, and each answer's move by its name."""
        named = {move: self.name_of(move).partition(".") for move in self.legal()}
        [question] = {question for question, _, _ in named.values()}
        return question, {answer.replace(" ", "_"): move for move, (_, _, answer) in named.items()}

    @property
    def asked(self):
        """Who is asked what, and the answers in alphabetical order, with `none` last."""
        question, moves = self.offered()
        return self.state.seat, question, " ".join(sorted(moves))

    def answer(self, text):
        """Make moves such as `play.Cellar discard.Estate discard.none`."""
        for word in text.split():
            expected, _, answer = word.partition(".")
            question, moves = self.offered()
            assert question == expected
            self.make(moves[answer])
        return self

    def pile(self, name, seat=0):
        """A deck from its top, and any other pile in alphabetical order."""
        mat = self.state.mats[seat]
        if name == "deck":
            return words([*mat.deck, *mat.on_deck][::-1])
        return words(sorted(getattr(mat, name), key=lambda card: card.name))

    def left(self, name):
        return self.state.supply[self.rules.cards.named(name)]

    @property
    def trashed(self):
        return words(self.state.trash[self.first_trashed :])

    @property
    def means(self):
        return self.state.actions, self.state.buys, self.state.coins

    def score(self, seat=0):
        return dominion.score(self.state, self.rules, seat)
