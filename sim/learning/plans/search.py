"""The search for plans. It trains scouts, a champion and specialists, and keeps the distinct, sound ones.

It is a form of policy-space response oracles (Lanctot and others, 2017), in which rewards make the oracles
differ. Every choice here is made from counts and from the dice, and none by the clock.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations, filterfalse

from sim.engine.player import Player
from sim.kit.dice import mix, stream
from sim.learning.actor_critic import MOST_PAID
from sim.learning.cache import TrainingCache
from sim.learning.evaluation import Showing, is_contested
from sim.learning.lineups import with_lineup
from sim.learning.mentors import quick_strategies
from sim.learning.plans.courses import (
    CHAMPION,
    COUNTER,
    DEFENDER,
    RUNNER_UP,
    SCOUT,
    SHORT_SCOUT,
    SPECIALIST,
    Course,
    Method,
    follow,
)
from sim.learning.plans.metagame import Metagame
from sim.learning.plans.profile import MOST_DECISIONS, USUAL, Profile, profile_of
from sim.learning.plans.repertoire import Plan, Repertoire
from sim.learning.player_file import TrainedPlayer
from sim.learning.resources import Resources
from sim.learning.trainer import ThreadPool
from sim.learning.training import WRONG_CHOICES, Training, TrainingRequest
from sim.results.estimate import Estimate

GROUPS, SPECIALISTS = 5, 4
FIRST_COURSE = 10  # The first plan's candidates have the numbers before this.
# These are in margins. A scout with a new plan has had less practice than one that slid back to the first, so
# it is given a start, in proportion to how new it is. One that is too far behind gets no more training.
GRACE, HOPELESS = 4.0, 6.0
ROUT = 2.0  # In margins. Between two rivals, it is a split of 60% to 40%.
MEETING, PROFILING = 0.008, 0.004  # The time for each, as a share of a training's.
MOST_PROFILED = 2000  # In games.
DRAGGING = 4  # A player drags if its games are so many times as long as the first plan's.
CLEAR_FORK = 0.25  # A fork is worth telling a designer of if it explains this share of the variance.
MOST_PLANS = 6
_WHOLE_SEARCH = (
    3 * SCOUT.share
    + math.comb(GROUPS, 2) * SHORT_SCOUT.share
    + DEFENDER.share
    + CHAMPION.share
    + RUNNER_UP.share
    + COUNTER.share
    + SPECIALISTS * SPECIALIST.share
)


@dataclass(frozen=True, eq=False)
class Candidate:
    player: Player
    profile: Profile

    def plays_like(self, other: "Candidate") -> bool:
        return self.profile.plays_like(other.profile)


class PlanSearch:
    def __init__(
        self, request: TrainingRequest, cache: TrainingCache, resources: Resources, pool: ThreadPool
    ) -> None:
        """`pool` plays the meetings. The trainings are given to `resources`."""
        self.request, self.cache, self.resources = request, cache, resources
        self.training = Training(request, pool, cache, lambda share: None)
        self.table = self.training.evaluator.table
        self._done: dict[int, float] = {}  # The share of a training that each course has had.
        self._showings: dict[tuple[Player, Player], Showing] = {}
        self._turns: dict[Player, float] = {}  # The mean length of a game at a table of each candidate.
        self._counters: list[Candidate] = []  # These stop some other player's plan, but at a price.

    def run(self, learnt: TrainedPlayer) -> Repertoire:
        """`learnt` is what self-play found, which is the first plan."""
        self.first = first = self._candidate(learnt, 0)
        if not first.profile.made:
            return Repertoire([Plan(learnt, is_first=True)], tried=0, has_choices=False)
        # The scouts train against these, and are judged by them.
        self._yardsticks = [first.player, *quick_strategies(self.table)[:1]]
        candidates = [first]
        for challenger in filterfalse(self._only_drags, self._trained_on(self._scouts())):
            self._admit(challenger, candidates)
        late = list(filterfalse(self._only_drags, self._specialists(candidates)))
        late += filterfalse(self._only_drags, self._counter([*candidates, *self._new(late, candidates)]))
        kept = self._closed(self._sound(candidates, late), [*self._counters, *late])
        plans = [self._plan(candidate, kept, candidate is candidates[0]) for candidate in kept]
        favourites = [candidate.profile.favourites for candidate in kept]
        common = [label for label in favourites[0] if all(label in own for own in favourites)]
        return Repertoire(plans, len(self._done), common=kept[0].profile.named(common if kept[1:] else []))

    @cached_property
    def _neglected(self) -> list[int]:
        """The moves that the first plan neglects, including those that only random play comes upon."""
        everything = profile_of(with_lineup(self.table, self.training.random), self._games(self.first.player))
        moves = {**self.first.profile.made, **everything.made}
        return [label for label in moves if self.first.profile.neglects(label)][:MOST_PAID]

    def _scouts(self) -> list[Candidate]:
        """Long scouts, for plans of many parts, and short ones, for a few moves that need each other.

        The first long scout is paid for every neglected move, and the others each for a random half. For the
        short ones, those moves are dealt into groups, and each scout gets two, so any two moves meet.
        """
        neglected = self._neglected

        def shuffled(number: int) -> list[int]:
            return sorted(neglected, key=partial(stream, stream(mix(self.table.seed), number)))

        def scouts(method: Method, purses: list[list[int]]) -> list[Candidate]:
            distinct = dict.fromkeys(tuple(sorted(paid)) for paid in purses if paid)
            return self._train(method, [(None, self._yardsticks, paid) for paid in distinct])

        groups, half = [shuffled(1)[group::GROUPS] for group in range(GROUPS)], (len(neglected) + 1) // 2
        early = scouts(SCOUT, [neglected])
        early += scouts(SHORT_SCOUT, [one + other for one, other in combinations(groups, 2)])
        self._defend(early)
        return [*early, *scouts(SCOUT, [shuffled(0)[:half], shuffled(0)[half:]] if half > 1 else [])]

    def _defend(self, scouts: Sequence[Candidate]) -> None:
        """Train the first plan against the scouts that trouble it, and make that player a yardstick too.

        A network can go to pieces at the sight of something that it has never met. A scout that wins by
        showing it that thing has found no plan, and a little practice takes its win away.
        """
        edges = {
            scout: self._showing(scout, self.first) for scout in scouts if not scout.plays_like(self.first)
        }
        if is_contested(self.table) and any(
            one.edge.value > -HOPELESS * one.margin for one in edges.values()
        ):
            league = sorted(edges, key=lambda scout: -edges[scout].edge.value)[:2]
            if defender := self._free_defender(self.first, league):
                self._yardsticks = [defender.player, *self._yardsticks]

    def _free_defender(self, plan: Candidate, attackers: Sequence[Candidate]) -> Candidate | None:
        """The plan, trained on against these. If it had to change or weaken, their wins are real: None."""
        (defender,) = self._train(DEFENDER, [(plan, [attacker.player for attacker in attackers], ())])
        showing = self._showing(defender, plan)
        if defender.plays_like(plan) and showing.edge.value > -ROUT * showing.margin:
            return defender
        self._counters += filterfalse(self._only_drags, [defender])
        return None

    def _promise(self, scout: Candidate) -> float:
        return self._standing(scout) + GRACE * scout.profile.novelty(self.first.profile)

    def _standing(self, scout: Candidate) -> float:
        """Its worst edge, in margins. One that is hopeless against the first plan need meet no other."""
        showing = self._showing(scout, self.first)
        if showing.edge.value > -HOPELESS * showing.margin:
            showings = (self._meeting(scout.player, rival) for rival in self._yardsticks)
            showing = min(showings, key=lambda showing: showing.edge.value)
        return showing.edge.value / showing.margin

    def _trained_on(self, scouts: Sequence[Candidate]) -> list[Candidate]:
        """The champion and the runner-up, if any scouts deserve them. A scout that training spoils stays."""
        hopeful: list[Candidate] = []
        for scout in sorted(scouts, key=self._promise, reverse=True):
            if scout.plays_like(self.first):
                is_hopeful = self._is_better(scout, self.first)
            else:
                is_hopeful = self._standing(scout) > -HOPELESS
            if is_hopeful and not any(scout.plays_like(earlier) for earlier in hopeful):
                hopeful.append(scout)
        trained: list[Candidate] = []
        for scout, method in zip(hopeful, (CHAMPION, RUNNER_UP), strict=False):
            league = [*self._yardsticks, *(one.player for one in [*trained, *hopeful[:2]])]
            (grown,) = self._train(method, [(scout, league, ())])
            if self._standing(scout) > ROUT and not self._is_better(grown, self.first):
                # It has turned to beating its own kind, and so has given up a plan that works.
                self._counters += filterfalse(self._only_drags, [grown])
                trained.append(scout)
            else:
                trained.append(scout if self._is_better(scout, grown) else grown)
        return trained

    def _is_better(self, one: Candidate, other: Candidate) -> bool:
        return self._edge(one, other).low > 0 > self._edge(other, one).high

    def _only_drags(self, one: Candidate) -> bool:
        """Putting off the end is no plan, unless it surely wins."""
        drags = one.profile.turns > DRAGGING * self.first.profile.turns
        return drags and not self._is_better(one, self.first)

    def _are_one_plan(self, one: Candidate, other: Candidate) -> bool:
        return one.plays_like(other) or one.profile.departs_like(other.profile, self.first.profile)

    def _admit(self, challenger: Candidate, candidates: list[Candidate]) -> None:
        """Plans that play alike are one plan. The earlier player stays, unless the later is surely better."""
        for place, candidate in enumerate(candidates):
            if self._are_one_plan(challenger, candidate):
                if self._is_better(challenger, candidate):
                    candidates[place] = challenger
                return
        candidates.append(challenger)

    def _specialists(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """One for each of the chief forks of the best player, and for any clear fork of another."""
        best = self._best(candidates)
        forks = [
            (candidate, fork)
            for candidate in candidates
            for fork in candidate.profile.forks(SPECIALISTS)
            if candidate is best or fork.explains >= CLEAR_FORK
        ]
        forks.sort(key=lambda pair: (pair[1].explains < CLEAR_FORK, pair[0] is not best))
        distinct: list[Candidate] = []
        for specialist in self._train(
            SPECIALIST, [(one, [one.player], fork.moves) for one, fork in forks[:SPECIALISTS]]
        ):
            distinct += self._new([specialist], distinct)
        return distinct

    def _counter(self, known: Sequence[Candidate]) -> list[Candidate]:
        """The scouts all aimed at the first plan. One that beat it may in turn lose to a third."""
        best = self._best(known)
        untried = (
            label
            for label in dict.fromkeys([*self._neglected, *best.profile.made])
            if all(one.profile.made.get(label, 0) < USUAL for one in known)
        )
        paid = tuple(sorted(filter(best.profile.neglects, untried))[:MOST_PAID])
        if not (paid and is_contested(self.table)) or best.plays_like(self.first):
            return []
        (counter,) = self._train(COUNTER, [(None, [best.player], paid)])
        if not self._is_better(counter, best):
            return []
        # It has found no plan if the best player can learn to meet it without giving up its own.
        defender = self._free_defender(best, [counter])
        return [] if defender and not self._is_better(counter, defender) else [counter]

    def _best(self, candidates: Sequence[Candidate]) -> Candidate:
        return candidates[self._order(self._metagame(candidates))[0]]

    def _new(self, players: Sequence[Candidate], known: Sequence[Candidate]) -> list[Candidate]:
        return [one for one in players if not any(self._are_one_plan(one, other) for other in known)]

    def _sound(self, trained: Sequence[Candidate], specialists: Sequence[Candidate]) -> list[Candidate]:
        """Those that are viable, with the strongest first. One that was trained need only match self-play.

        A *blend* picks among other plans, and so is rather like each. It must not hide two that are viable.
        In a circle it is only their mix, and is left out.
        """
        everyone = [*trained, *specialists]
        blends = [
            one
            for one in trained
            if one.profile.is_a_blend_of([other.profile for other in everyone if other is not one])
        ]
        pure = [one for one in trained if one not in blends]
        pure += self._new(specialists, pure)
        candidates = [*trained, *(one for one in specialists if one in pure)]
        viable = [candidates[place] for place in self._metagame(candidates).viable]
        if sum(one in pure for one in viable) < 2:
            candidates = [*trained, *self._new(specialists, trained)]
        elif self._metagame(rest := [one for one in viable if one in pure]).circle:
            candidates = rest
        metagame = self._metagame(candidates)
        matching = [one for one in trained if self._edge(one, trained[0]).value >= -metagame.margin]
        return [
            candidates[place]
            for place in self._order(metagame)
            if place in metagame.viable or candidates[place] in matching
        ][:MOST_PLANS]

    def _closed(self, kept: list[Candidate], spares: Sequence[Candidate]) -> list[Candidate]:
        """A variant of a plan is a plan of its own if it closes a circle, as one wall does against a rush.

        If there is a circle already, it joins only by taking the place of a weaker plan.
        """
        for spare in spares:
            if len(kept) < 2 or spare in kept:
                continue
            widened = [*kept, spare]
            before, after = self._metagame(kept), self._metagame(widened)
            room = len(before.viable) if before.circle else MOST_PLANS
            if after.circle and after.shares[-1] and len(after.viable) <= room:
                kept = [widened[place] for place in self._order(after) if place in after.viable]
        return kept

    @staticmethod
    def _order(metagame: Metagame) -> list[int]:
        """Of the plans that are in the equilibrium, the earliest is first: it has had the most training."""
        return sorted(
            metagame.plans,
            key=lambda plan: 0 if metagame.shares[plan] else 1 - metagame.against_the_mix(plan),
        )

    def _plan(self, candidate: Candidate, kept: Sequence[Candidate], is_first: bool) -> Plan:
        profile, learnt = candidate.profile, candidate.player.learnt
        others = [other.profile for other in kept if other is not candidate]
        marks = profile.marks(others) if others else profile.favourites
        forks = [fork for fork in profile.forks(SPECIALISTS) if fork.explains >= CLEAR_FORK]
        return Plan(
            learnt if candidate is self.first else self.training.judged([learnt]),
            profile.named(marks),
            [profile.named(fork.moves) for fork in forks],
            is_first,
        )

    def _metagame(self, candidates: Sequence[Candidate]) -> Metagame:
        edges = [[self._edge(one, other) for other in candidates] for one in candidates]
        margins = [self._showing(candidate, candidates[0]).margin for candidate in candidates[1:]]
        return Metagame(edges, max(margins, default=0.0))

    def _edge(self, one: Candidate, other: Candidate) -> Estimate:
        return Estimate(0, 0, 0) if one is other else self._showing(one, other).edge.estimate(WRONG_CHOICES)

    def _showing(self, one: Candidate, other: Candidate) -> Showing:
        return self._meeting(one.player, other.player)

    def _meeting(self, one: Player, other: Player) -> Showing:
        if (one, other) not in self._showings:
            # A player that drags has fewer deals, so that its meetings take no longer than the others'.
            slowness = max(self._turns.get(player, 0) for player in (one, other)) / self.first.profile.turns
            share = MEETING / slowness if slowness > DRAGGING else MEETING
            showing = self._showings[one, other] = self.training.meet(one, other, share)
            if self.table.players == 2 or not is_contested(self.table):
                self._showings[other, one] = showing.reversed()
        return self._showings[one, other]

    def _train(
        self, method: Method, orders: Sequence[tuple[Candidate | None, Sequence[Player], tuple[int, ...]]]
    ) -> list[Candidate]:
        """Each order has the player to start from, if any; its opponents; and the moves that are paid."""
        lengths = [self.first.profile, *(start.profile for start, _, _ in orders if start)]
        max_turns = int(max(max(2 * profile.turns, profile.longest + 1) for profile in lengths))
        courses = [
            Course(number, method, (start or self.first).player.learnt, bool(start), rivals, paid, max_turns)
            for number, (start, rivals, paid) in enumerate(orders, FIRST_COURSE + len(self._done))
        ]
        self._done |= {course.number: 0.0 for course in courses}
        players = self.resources.each([partial(self._followed, course) for course in courses])
        return [
            self._candidate(learnt, course.number) for learnt, course in zip(players, courses, strict=True)
        ]

    def _followed(self, course: Course, resources: Resources) -> TrainedPlayer:
        def progress(share: float) -> None:
            self._done[course.number] = share * course.method.share
            resources.watcher.training(min(0.99, sum(self._done.values()) / _WHOLE_SEARCH))

        name = f"trainer-course{course.number}"
        if not (learnt := self.cache.read_player(name)):
            task = partial(follow, self.request, self.cache, course)
            learnt = resources.run(task, self.request.table, progress)
            self.cache.write(name, learnt.to_bytes())
        progress(1.0)
        return learnt

    def _candidate(self, learnt: TrainedPlayer, number: int) -> Candidate:
        player = self.training.as_player(learnt)
        player = replace(player, values=(*player.values, ("candidate", number)))
        profile = profile_of(with_lineup(self.table, player), self._games(player))
        self._turns[player] = profile.turns
        return Candidate(player, profile)

    def _games(self, player: Player) -> int:
        most = min(MOST_PROFILED, int(MOST_DECISIONS / 2 / self.training.length_of(player.learnt)) + 1)
        return min(most, 3 * self.training.deals(player, player, PROFILING))
