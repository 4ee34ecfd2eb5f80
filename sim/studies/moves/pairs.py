"""Picks that need each other: banning both costs less than the two single bans add up to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.runner.job import BanPatterns
from sim.stats.intervals import ALPHA
from sim.studies.moves.losses import LOSS, Loss, jobs_for, play_bans, stakes_of
from sim.studies.moves.picks import Pick
from sim.studies.moves.verdicts import MATTERS, JudgedPick
from sim.studies.shared.session import fresh_seed
from sim.studies.shared.study import Study
from sim.text.values import Domain

USUAL_CANDIDATES, MOST_CANDIDATES, CONFIRMED = 6, 30, 3
MOST_GIVEN_WAY = 0.1  # A joint ban may be lifted in at most this share of a player's choices of the two.


def read_candidates(given: int | str | None) -> int:
    return USUAL_CANDIDATES if given is None else int(Domain(int, 0, MOST_CANDIDATES).read(given, "--pairs"))


@dataclass(frozen=True)
class Pair:
    """Two picks, with what is lost without each and without both."""

    picks: tuple[Pick, Pick]
    singles: tuple[Loss, Loss]
    both: Loss
    stake: Metric
    alpha: float = ALPHA

    def interaction(self, alpha: float = ALPHA) -> Estimate:
        """The joint loss less the two single ones, all from the same games."""
        first, second = (single.lost[self.stake] for single in self.singles)
        return Estimate(*(self.both.lost[self.stake] - first - second).estimate(alpha))

    @property
    def summed(self) -> float:
        return sum(single.lost[self.stake].value for single in self.singles)

    def holds(self, players: int) -> bool:
        """Whether the joint ban was enforced. It is lifted where the two are all that is on offer."""
        choices = sum(pick.free_choices.sum() / pick.among.games for pick in self.picks) / players
        return (
            self.both.gave_way - sum(single.gave_way for single in self.singles) <= MOST_GIVEN_WAY * choices
        )

    def beyond_the_usual(self, interaction: float) -> float:
        """The interaction beyond that of unrelated picks, whose losses may add or whose odds may multiply."""
        usual = [0.0]
        if self.stake is LOSS:
            free = self.both.free[LOSS].value
            first, second = (_odds(free - single.lost[LOSS].value) for single in self.singles)
            odds = first * second / _odds(free)
            usual.append(free - odds / (1 + odds) - self.summed)
        return (interaction - min(max(interaction, min(usual)), max(usual))) / self.both.scale(self.stake)

    @property
    def verdict(self) -> Literal["together", "alternatives", "unrelated", "unsure"]:
        _, low, high = map(self.beyond_the_usual, self.interaction(self.alpha))
        if high < -MATTERS:
            return "together"
        if low > MATTERS:
            return "alternatives"
        return "unrelated" if -MATTERS <= low and high <= MATTERS else "unsure"


def _odds(chance: float) -> float:
    chance = min(max(chance, 1e-9), 1 - 1e-9)
    return chance / (1 - chance)


@dataclass(frozen=True)
class PairSearch:
    candidates: int = 0  # The picks that were paired.
    tried: int = 0
    confirmed: Sequence[Pair] = ()  # On fresh seeds.


def find_pairs(study: Study, experiment: Experiment, judged: Sequence[JudgedPick], most: int) -> PairSearch:
    """Ban in pairs the `most` picks with the greatest losses, which come first in `judged`."""
    stake = stakes_of(study.game)[0]
    singles = {
        move.pick: move.loss for move in judged if move.loss and move.loss.free and move.lost.value > 0
    }
    candidates = list(singles)[:most]
    couples = [couple for couple in combinations(candidates, 2) if not _share_a_card(experiment, *couple)]
    best, tried = couples, len(couples)
    if len(couples) > CONFIRMED:  # Or else all are to be confirmed, and there is no need to choose.
        joint = play_bans(study, jobs_for(study, experiment, list(map(_both, couples))))
        pairs = [
            Pair((first, second), (singles[first], singles[second]), loss, stake)
            for first, second in couples
            if isinstance(loss := joint.get(_both((first, second))), Loss)
        ]
        held = [pair for pair in pairs if pair.holds(experiment.players)]
        best, tried = [pair.picks for pair in sorted(held, key=_oddness, reverse=True)[:CONFIRMED]], len(held)
    bans = list(dict.fromkeys(ban for picks in best for ban in (picks[0].ban, picks[1].ban, _both(picks))))
    afresh = replace(experiment, seed=fresh_seed(experiment.seed))
    fresh = play_bans(study, jobs_for(study, afresh, bans, per_job=3 * CONFIRMED))  # All on the same games.
    confirmed = []
    for picks in best:
        first, second, both = map(fresh.get, (picks[0].ban, picks[1].ban, _both(picks)))
        if isinstance(first, Loss) and isinstance(second, Loss) and isinstance(both, Loss):
            confirmed.append(Pair(picks, (first, second), both, stake, ALPHA / len(best)))
    if len(couples) <= CONFIRMED:
        confirmed = [pair for pair in confirmed if pair.holds(experiment.players)]
        tried = len(confirmed)
    return PairSearch(len(candidates), tried, sorted(confirmed, key=lambda pair: -_oddness(pair)))


def _share_a_card(experiment: Experiment, first: Pick, second: Pick) -> bool:
    """Whether both name one card. That playing a card depends on buying it is not worth reporting."""
    return any({*first.name} & {*second.name} & {*cards} for cards in experiment.card_names)


def _both(picks: tuple[Pick, Pick]) -> BanPatterns:
    return (*picks[0].ban, *picks[1].ban)


def _oddness(pair: Pair) -> float:
    """Its rank for confirming. Complements come before substitutes, which are seldom a fault."""
    odd = pair.beyond_the_usual(pair.both.lost[pair.stake].value - pair.summed)
    return 0.0 if math.isnan(odd) else -odd if odd < 0 else odd / 4
