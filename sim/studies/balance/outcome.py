"""What a search and its confirming run came to."""

from itertools import filterfalse, takewhile

from sim.results.wording import changes_from, changes_text
from sim.studies.balance.confirming import Confirming
from sim.studies.balance.goals import Readings, Target, narrowed
from sim.studies.balance.race import Candidate, Race
from sim.studies.balance.trials import Trials
from sim.studies.shared.vary import player_parameter
from sim.text.commands import Command, typed
from sim.text.values import Value


class Outcome:
    """The `winner` is the preferred candidate that was confirmed, or else the nearest miss.

    After Ctrl-C nothing is `confirmed`, and the winner and its figures are the search's so far.
    """

    def __init__(
        self, trials: Trials, race: Race, method: str, search_games: int, confirming: Confirming | None
    ) -> None:
        self.race, self.goals, self.method, self.confirming = race, race.goals, method, confirming
        self.search_games, self.confirming_games = search_games, trials.games - search_games
        self.confirmed = confirmed = confirming.runs if confirming else {}
        self.passed = [candidate for candidate in confirmed if self.goals.hold(confirmed[candidate].readings)]
        self.met = bool(self.passed)
        self.winner = (self.passed or self._nearest() or race.ranked())[0]
        run = confirmed.get(self.winner)
        self.readings = self.readings_of(self.winner)
        self.estimates = run.estimates if run else self.readings
        seed = confirming.seed if confirming else trials.study.session.seed
        self.experiments = trials.experiments(self.winner.changes, seed)
        self.games = self.games_of(self.winner, self.tightest)

    def _nearest(self) -> list[Candidate]:
        """The finalists that miss by least, or by so little more that luck may be all that parts them."""
        if not self.confirmed:
            return []
        best = min(self.confirmed, key=lambda candidate: self.goals.miss(self.readings_of(candidate)))
        close = narrowed(self.readings_of(best), 1 / 2)

        def is_close(readings: Readings) -> bool:
            return all(close[key].low <= readings[key].value <= close[key].high for key in self.goals.needed)

        return [
            candidate
            for candidate in self.confirmed
            if candidate is best or is_close(self.readings_of(candidate))
        ]

    @property
    def tightest(self) -> int:
        """The number of players at which the winner misses the targets, or comes nearest to that."""

        def strain(target: Target) -> tuple[bool, float]:
            estimate = self.readings[target.players, target.metric]
            return not target.holds(estimate), target.miss(estimate.value)

        if not self.goals.targets:
            return self.goals.counts[-1]
        return max(self.goals.targets, key=strain).players

    def readings_of(self, candidate: Candidate) -> Readings:
        run = self.confirmed.get(candidate)
        return run.readings if run else candidate.readings

    def games_of(self, candidate: Candidate, players: int) -> int:
        run = self.confirmed.get(candidate)
        return run.samples[players].games if run else candidate.games

    def label(self, candidate: Candidate) -> str:
        """A candidate in words: all its values under an objective, and otherwise only what it changes."""
        shown = self.race.space.values(candidate.point) if self.goals.objective else candidate.changes
        return changes_text(shown) or "no change"

    @property
    def current(self) -> dict[str, Value]:
        """What the winner's changes replace."""
        return {knob.name: knob.current for knob in self.race.space.knobs if knob.name in self.winner.changes}

    @property
    def proposal(self) -> str:
        """The winner, with each old value: `goal=50 (was 100)`."""
        shown = self.race.space.values(self.winner.point) if self.goals.objective else self.winner.changes
        return changes_from(shown, self.current) or "no change"

    def status(self, candidate: Candidate) -> str:
        if candidate is self.winner and self.confirmed:
            return "best" if self.met else "nearest miss"
        if candidate in self.confirmed:
            return "confirmed" if candidate in self.passed else "not confirmed"
        if candidate.failed or (self.goals.objective and not self.race.is_open(candidate)):
            return "dropped"
        return "met in the search" if candidate.sure and self.goals.targets else "unsure"

    def ranked(self) -> list[Candidate]:
        """Every candidate that was played: the finalists, others that might do, and the rest by merit."""
        ranked = [self.winner, *self.passed, *self.confirmed]
        if self.met and not self.goals.objective:
            ranked += [*self.race.sure(), *sorted(self.undecided(), key=lambda candidate: candidate.miss)]
        return list(dict.fromkeys([*ranked, *self.race.ranked()]))

    def runners_up(self) -> list[Candidate]:
        """The other candidates, without any that only adds changes to one that passed."""
        good = [] if self.goals.objective else self.passed
        return [candidate for candidate in self.ranked()[1:] if not any(map(candidate.builds_on, good))]

    def undecided(self) -> list[Candidate]:
        """The simpler candidates that were neither confirmed nor ruled out, the simplest first."""
        simpler = [
            candidate for candidate in self.race.candidates.values() if candidate.cost < self.winner.cost
        ]
        return sorted(filterfalse(self.is_ruled_out, simpler), key=lambda candidate: candidate.cost)

    def is_ruled_out(self, candidate: Candidate) -> bool:
        return self.goals.fail(self.readings_of(candidate))

    def tried_all_simpler(self) -> bool:
        simpler = takewhile(lambda point: point != self.winner.point, self.race.space.simplest_first())
        return all(map(self.race.knows, simpler))

    def rerun(self) -> Command:
        """The run that plays the winner's confirming games."""
        return Command.simulate("run", *self.experiments[self.tightest].flags(), "--games", str(self.games))

    def adopt(self) -> Command:
        """The flags that make the winner's changes."""
        changes, experiment = self.winner.changes, self.experiments[self.goals.counts[0]]
        rules, lineup = {name: value for name, value in changes.items() if not player_parameter(name)}, []
        if len(rules) < len(changes):
            lineup = [str(player) for player in self.experiments[self.goals.counts[-1]].lineup]
            while len(lineup) > experiment.players or lineup[-2:-1] == lineup[-1:]:
                lineup.pop()  # The last -s fills the other seats.
        return Command(tuple(typed({"--set": rules, "-s": lineup})))
