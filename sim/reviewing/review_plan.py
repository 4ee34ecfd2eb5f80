"""Who plays each part of a review, and how many games: the strongest players that it can afford.

Costs are in trainings, and come from counts and never from the clock, so that a seed gives one review.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import BEST, LEAST_EFFORT, NOTHING
from sim.loading.game import Game
from sim.loading.strategy import learner_of
from sim.studies.moves.verdicts import MOST_BANS
from sim.studies.shared.planning import significant

WEAK = "random"
OTHER_TABLES = 1.0  # The budget for all the learners at other numbers of players than the usual one.
AUDIT, ADAPTING = 1.3, 0.31  # The budget for all the audit's learners, and the cost of adapting one.
RUNS, READINGS, BANS = 0.3, 0.4, 0.8  # The games for each of these, as shares of a training's games.
MEETING = 0.02  # The same, for each meeting of two plans.
SECOND_SEARCH = 0.8  # The effort of a second search for plans, as a share of the first's.
FEWEST_GAMES, MOST_GAMES, MOST_FOR_A_BAN = 1000, 100_000, 20_000
FEWEST_SLOW_GAMES = 100
LONGER = 10  # A run whose verdict may be luck is played again with this many times the games.

Lineup = tuple[str, ...]


@dataclass(frozen=True)
class ReviewPlan:
    """With no `learnt` player, `scripted` plays every part, for the games that its verb plays by default."""

    game: Game
    counts: Sequence[int]  # The numbers of players.
    usual: int
    readings: int
    scripted: Lineup  # Those that -s gave, or else the best of the game's own strategies.
    games: int | None = None  # The value of --games.
    learnt: TrainedPlayer | None = None
    is_named: bool = False  # Whether -s gave the players.
    has_choices: bool = True
    training: int = (
        0  # Which training gave the best player, counted from 0. The next one is the second player.
    )
    plans: int = 0  # How many plans were found, if they were sought.
    follows_a_plan: bool = False  # Whether the best player is the best plan, and not plain `learned`.
    needs_a_search: bool = False  # Whether that plan routs plain `learned`, which can then confirm nothing.
    echoes: bool = False  # Whether the learner only echoes its mentor, as a second training on it would too.
    counter: str = ""  # In a circle, the plan that routs the best player, if that keeps to one corner.

    @property
    def learns(self) -> bool:
        return self.follows_a_plan or (self.learnt is not None and not self.learnt.beaten_by)

    @property
    def plain(self) -> str:
        return self._learner(1)[0]

    @property
    def best_plan(self) -> str:
        return self._learner(1, is_a_plan=True)[0]

    @property
    def banned(self) -> Lineup:
        """Who plays the bans. The best plan brings the others, so that worth is judged across them."""
        is_across = self.learns and self.plans > 1 and not self.training
        return (self.best_plan,) if is_across else self.strong(self.usual)

    def strong(self, players: int) -> Lineup:
        if not self.learns:
            return self.scripted
        return self._learner(self._share_at(players), is_a_plan=self.follows_a_plan and players == self.usual)

    def second(self, players: int) -> Lineup:
        """The other strong player: a second training, or the first if a strategy of the game is the best."""
        if self.counter and players == self.usual:
            return (self.counter,)
        if self.needs_a_search and players == self.usual:
            return self._learner(SECOND_SEARCH, is_second=True, is_a_plan=True)
        return self._learner(self._share_at(players), is_second=self.learns)

    def _share_at(self, players: int) -> float:
        return (
            1 if players == self.usual else OTHER_TABLES / (len(self.counts) - 1) / (1 + self.needs_a_search)
        )

    @property
    def auditors(self) -> Lineup:
        """Who plays the audit. A learner must adapt to each reading, which is too slow if they are many."""
        if not self.learns or self.readings * ADAPTING <= AUDIT:
            return self.strong(self.usual)
        if self.scripted != (WEAK,):
            return self.scripted
        return self._learner(AUDIT / (1 + self.readings * ADAPTING))

    @property
    def audit_adapts(self) -> bool:
        """Whether a learner plays the audit, which then keeps to the usual number of players."""
        return self.learns and self.auditors != self.scripted

    @property
    def games_of_a_run(self) -> int | None:
        return self._games(RUNS / len(self.counts), MOST_GAMES)

    @property
    def games_to_confirm(self) -> int | None:
        """The games of a longer run. None if the review did not choose a run's, or can afford no more."""
        games = self.games_of_a_run
        if not games or self.games:
            return None
        affordable = significant(int(self._usual_games / len(self.counts))) if self.learnt else MOST_GAMES
        return longer if (longer := min(LONGER * games, MOST_GAMES, affordable)) >= 2 * games else None

    @property
    def games_of_a_meeting(self) -> int | None:
        return self._games(MEETING, MOST_FOR_A_BAN)

    @property
    def games_of_a_reading(self) -> int | None:
        return self._games(READINGS / (1 + self.readings), MOST_GAMES)

    @property
    def games_of_a_ban(self) -> int | None:
        moves = min(MOST_BANS, len(self.learnt.moves)) if self.learnt else 0
        return self._games(BANS / (1 + moves) / max(1, self.plans), MOST_FOR_A_BAN)

    def _learner(self, share: float, is_second: bool = False, is_a_plan: bool = False) -> Lineup:
        assert self.learnt
        effort = (
            max(LEAST_EFFORT, float(f"{self.learnt.effort * share:.2g}")) if share < 1 else self.learnt.effort
        )
        settings = [f"effort={effort:g}"] * (effort != 1)
        if later := self.training + is_second:
            settings.append(f"seed={self.learnt.seed + later}")
        settings += [f"plan={BEST}"] if is_a_plan else [f"from={NOTHING}"] * bool(later and self.echoes)
        return (f"{learner_of(self.game)}:{','.join(settings)}".rstrip(":"),)

    def _games(self, share: float, most: int) -> int | None:
        if self.games or not self.learnt:
            return self.games
        # A low effort does not take a part below FEWEST_GAMES, unless the games are so slow that even a usual
        # training has few of them.
        fewest = min(FEWEST_GAMES, max(FEWEST_SLOW_GAMES, int(self._usual_games * share)))
        return significant(max(fewest, min(most, int(self.learnt.games * share))))

    @property
    def _usual_games(self) -> float:
        """The games of a training at full effort, or at ten times this one's if that is less."""
        assert self.learnt
        return self.learnt.games / min(1.0, max(self.learnt.effort, 0.1))
