"""What the two literal models share: where their chance comes from, and how a move is put to them."""

from collections import Counter


class Luck:
    """Fair chance. Each question names what is asked and where, so that a test can answer instead."""

    def __init__(self, rng):
        self.rng = rng

    def pick(self, question, outcomes, where=None):
        return self.rng.choice(outcomes)

    def happens(self, question, probability, where=None):
        return self.rng.random() < probability


class GameOver(Exception):
    """The game ends at once, whatever was still to happen."""


class Model:
    """A game is one generator, `script`, which stops at each decision. So it reads like the rulebook."""

    def __init__(self, players, chance):
        self.players, self.chance = players, chance
        self.mover = self.turns = 0
        self.events = Counter()
        self.seen = Counter()  # Rare paths that are not events, so that tests can tell that they met them.
        self.ending, self.winners, self.moves = "", [], []

    def start(self):
        self._script = self.script()
        self._resume(None)
        return self

    def make(self, move):
        assert move in self.moves, f"{move} is not among {self.moves}"
        self._resume(move)

    def _resume(self, move):
        try:
            self.moves = self._script.send(move)
        except GameOver:
            self.moves = []

    def end(self, ending, winners=()):
        self.ending, self.winners = ending, list(winners)
        raise GameOver

    def pick(self, question, outcomes, where=None):
        outcome = self.chance.pick(question, outcomes, where)
        assert outcome in outcomes, f"{question} at {where}: the rules allow {outcomes}, not {outcome}"
        return outcome

    def take(self, question, pile, where=None):
        """Take one thing blind from a list."""
        thing = self.pick(question, pile, where)
        pile.remove(thing)
        return thing

    def happens(self, question, probability, where=None):
        if probability in (0, 1):
            return bool(probability)
        return self.chance.happens(question, probability, where)

    def clockwise(self):
        """Every seat, the mover first."""
        return [(self.mover + step) % self.players for step in range(self.players)]

    def play_out(self, choose, max_turns=10_000):
        while not self.ending and self.turns < max_turns:
            self.make(choose(self.moves))
        self.ending = self.ending or "timeout"
        return self
