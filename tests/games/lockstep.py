"""Playing a compiled kernel and its model side by side, and holding them equal after every move.

The kernel moves first. The model then asks for each outcome of chance, and is told what the kernel's new
state shows. It refuses an outcome that the rules do not allow. So nothing here knows how dice are spent.
"""

from collections import Counter
from contextlib import contextmanager

from hypothesis import HealthCheck, Phase, settings
from scipy.stats import chisquare

from sim.engine import loop
from sim.kit import views
from sim.replaying.playthrough import Playthrough


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        phases=[Phase.generate, Phase.shrink],
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def assert_fair(outcomes, urn):
    """The outcomes are as if drawn from this urn, and put back. A fair draw fails once in 10,000."""
    found, urn = Counter(outcomes), Counter(urn)
    assert found.keys() <= urn.keys()
    expected = [found.total() * count / urn.total() for count in urn.values()]
    assert min(expected) >= 5, "too few outcomes to judge"
    assert chisquare([found[outcome] for outcome in urn], expected).pvalue > 1e-4, found


class Lockstep:
    """A game's adapter adds the `model`, answers its questions, and translates moves and positions."""

    def __init__(self, experiment, index):
        self.game = Playthrough(experiment, index)
        self.state, self.rules = self.game.state, self.game.rules

    def legal(self):
        """The kernel's moves, in the model's words."""
        return [self.translated(move) for move in self.game.legal()]

    def number(self, move):
        return next(each for each in self.game.legal() if self.translated(each) == move)

    def choice(self):
        """What the mover's strategy would do."""
        self.game.legal()
        return self.translated(self.game.choose())

    def make(self, *moves):
        for move in moves:
            assert move in self.model.moves
            number = self.number(move)
            self.before(number)
            self.game.make(number)
            self.look_at_kernel()
            self.model.make(move)
            self.check()
        return self.model

    def before(self, number):
        """An adapter's chance to see what the kernel's next move will hide."""

    def look_at_kernel(self):
        """An adapter's chance to read the kernel once, for many questions."""

    @contextmanager
    def undone(self):
        """Afterwards put the kernel's state and the players' dice back, but let the game's dice roll on."""
        kept = [(memory, memory.copy()) for memory in map(views.raw, (self.state, self.game.match.seat_rngs))]
        yield
        for memory, before in kept:
            memory[:] = before

    def tries(self, move, times):
        """Make one move again and again, in the kernel alone, stopping to show each result."""
        number = self.number(move)
        for _ in range(times):
            with self.undone():
                self.game.make(number)
                self.look_at_kernel()
                yield

    def set_ups(self, times):
        """Set up many games, in the kernel alone, stopping to show each."""
        for index in range(times):
            self.game._step(loop.BEGIN, index)  # A new Playthrough for each would take far longer.
            self.look_at_kernel()
            yield

    def check(self):
        game, model = self.game, self.model
        assert self.kernel_position() == self.model_position()
        assert self.census() == self.pieces, "pieces are conserved"
        assert Counter(game.events) == model.events
        if game.ending == "timeout":
            assert not model.ending and model.turns == game.experiment.max_turns
        else:
            assert (game.ending, game.winners) == (model.ending, model.winners)
        if not game.ending:
            assert self.state.seat == model.mover
            assert Counter(self.legal()) == Counter(model.moves)
        if game.ending or not self.is_choosing():
            assert game.turns == model.turns

    def play_out(self, most_moves=10_000):
        """Let the strategies play. Returns the events and the rare paths that were met."""
        for _ in range(most_moves):
            if self.game.ending:
                self.game.finish()
                assert list(self.game.match.scores)[: self.model.players] == self.scores()
                break
            self.make(self.choice())
        return self.model.events + self.model.seen + Counter([self.game.ending])


def meet(paths, tables, times=2):
    """Play tables out until each of these paths has been met a few times. Fail if they run out first."""
    met = Counter()
    for table in tables:
        met += table.play_out()
        if all(met[path] >= times for path in paths):
            return
    raise AssertionError(f"not all of {paths} were met: {met}")
