"""What a review is told of each card. A card is at fault only if it lies far from its peers."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.results.finding import Evidence, Finding, Level
from sim.results.judgement import UNTESTED, UNUSED, ConcernKind, Judgement
from sim.results.metrics import Metric
from sim.results.wording import counted, points, some
from sim.runner.job import BanPatterns
from sim.studies.components.peers import FEWEST_PEERS, Traits, fences, traits_of
from sim.studies.components.text import why_not_measured
from sim.studies.components.verdicts import JudgedCard
from sim.studies.components.worth import WORTH
from sim.studies.moves.answers import held_to_each
from sim.studies.moves.losses import stakes_of
from sim.studies.moves.text import in_another_plan, outcome_of_a_ban
from sim.studies.moves.verdicts import SELDOM
from sim.studies.shared.text import not_judged

MOST_PEERS_NAMED = 4


@dataclass
class CardJudge:
    experiment: Experiment
    cards: Sequence[JudgedCard]
    labels: Mapping[str, list[str]]  # Each table's cards, in the order of its rows.

    def judgements(self, pairs: Sequence[Finding]) -> Iterator[Judgement]:
        """`pairs` are the findings on cards that were banned together."""
        players = self.experiment.players
        for card in self._judged:
            if card.verdict == "not measured":
                finding = not_judged(why_not_measured(self.experiment, card), UNTESTED)
                yield Judgement("weak cards", finding, players, name=card.name)
                continue
            if card.by_worth != "not measured":
                yield self._by_worth(card)
            if card.banned and card.banned.verdict == "other plan":
                yield Judgement("weak cards", in_another_plan(card.banned), players, name=card.name)
            elif card.never_played or (card.banned and card.banned.free_rate.value < SELDOM):
                unused, peers = not_judged("", UNUSED), self._peers_in_use(card)
                yield Judgement("weak cards", unused, players, name=card.name, peers=peers)
            elif card.banned and card.banned.lost.known:
                yield self._by_ban(card)
        # Two cards that need each other are a combination, which is a fault only if nobody can do without it.
        needed = [card for card in self._judged if card.banned and card.banned.verdict == "essential"]
        needed = [card for card in needed if len(self._peers_when_bought(card)) >= FEWEST_PEERS]
        combinations = {
            f"{one.banned.label} and {other.banned.label}": one.banned.in_wins(self._stake)
            for one in needed
            for other in needed
            if one.banned and other.banned
        }
        for finding in pairs:
            if finding.level == "warning" and finding.subject in combinations:
                weight = combinations[finding.subject]
                yield Judgement("pairs", finding, players, name=finding.subject, weight=weight)

    @property
    def _stake(self) -> Metric:
        return stakes_of(self.experiment.game)[0]

    @cached_property
    def _judged(self) -> list[JudgedCard]:
        return [card for card in self.cards if card.copies and not card.is_meant]

    @cached_property
    def _traits(self) -> dict[tuple[str, str], Traits]:
        return {
            (table, name): traits
            for table, names in self.labels.items()
            for name, traits in zip(names, traits_of(self.experiment.tables[table]), strict=True)
        }

    def _peers(self, card: JudgedCard, is_bought: bool) -> list[JudgedCard]:
        own = self._traits[card.table, card.name]
        others = [other for other in self._judged if other is not card and other.table == card.table]
        return [other for other in others if self._traits[other.table, other.name].is_peer_of(own, is_bought)]

    def _peers_in_use(self, card: JudgedCard) -> dict[str, BanPatterns]:
        """Only cards of its own kind and cost show that one which is never bought is a poor buy."""
        if not card.banned:
            return {}
        own = self._traits[card.table, card.name]
        bought = [
            (other, other.banned.pick) for other in self.cards if other.banned and other.table == card.table
        ]
        peers = [
            pick
            for other, pick in bought
            if other is not card and not other.is_meant and self._traits[other.table, other.name] == own
        ]
        return held_to_each(card.banned.pick, peers, [pick for _, pick in bought])

    def _peers_when_bought(self, card: JudgedCard) -> dict[str, float]:
        """Each peer's loss. One that a script leaves out was never tried, so its loss of 0 says nothing."""
        player = self.experiment.lineup[0]
        has_tried_all = player.strategy.learns or player.budget
        bans = ((peer.name, peer.banned) for peer in self._peers(card, is_bought=True))
        return {
            name: ban.lost.value
            for name, ban in bans
            if ban and ban.lost.known and (has_tried_all or ban.free_rate.value >= SELDOM)
        }

    def _by_worth(self, card: JudgedCard) -> Judgement:
        name, worth = card.name, card.worth
        peers = {peer.name: peer.worth.value for peer in self._peers(card, False) if peer.worth.known}
        if len(peers) <= FEWEST_PEERS:  # With two peers, even steps would put a third card past the fence.
            return self._without_peers(card, card.by_worth == "fine", card.table)
        least, most = fences(list(peers.values()), card.least)
        lines = min(least, -card.least), max(most, card.least)
        text = (
            f"{name}, in an opening hand, {'raises' if worth.value > 0 else 'lowers'} the chance of winning "
            f"by {points(abs(worth))}. Its {len(peers):,} peers change it by "
            f"{min(peers.values()) * 100:+.0f} to {max(peers.values()) * 100:+.0f}."
        )
        finding = Finding(text, _level(worth, *lines), "worth")
        finding = finding.tested(Evidence(WORTH.name, worth, lines), subject=name)
        kind: ConcernKind = "strong cards" if worth.value > 0 else "weak cards"
        players, leanings = self.experiment.players, {name: worth.side_of(0)}
        return Judgement(kind, finding, players, WORTH, worth, name, card.table, abs(worth.value), leanings)

    def _by_ban(self, card: JudgedCard) -> Judgement:
        ban, peers, stake = card.banned, self._peers_when_bought(card), self._stake
        assert ban
        if len(peers) < FEWEST_PEERS:
            return self._without_peers(card, ban.verdict in ("fine", "harmful"))
        threshold = ban.lines[-1]
        # Cards that nobody buys lose nothing and draw the fence in, so it must far outdo the best peer too.
        best = max(0.0, *peers.values())
        most = max(fences(list(peers.values()), threshold)[1], best + max(best, threshold))
        ranked = sorted(peers, key=lambda peer: -peers[peer])
        top = (
            counted(round(peers[ranked[0]] * 100), "point")
            if stake.unit == "share"
            else f"{peers[ranked[0]]:.2g}"
        )
        text = (
            f"A player who does without {card.name} {outcome_of_a_ban(self.experiment, ban)}. "
            f"Among its peers, {some(ranked, MOST_PEERS_NAMED)}, the greatest loss is {top}."
        )
        finding = Finding(text, _level(ban.lost, -math.inf, most), "loss")
        finding = finding.tested(Evidence.under(stake.name, ban.lost, most), subject=card.name)
        players, leanings = self.experiment.players, {card.name: ban.lost.side_of(0)}
        return Judgement(
            "strong cards", finding, players, stake, ban.lost, card.name, "", ban.in_wins(stake), leanings
        )

    def _without_peers(self, card: JudgedCard, is_fine: bool, detail: str = "") -> Judgement:
        finding = not_judged("too few cards of a like kind and cost came into play to compare with", UNTESTED)
        if is_fine:
            finding = Finding(f"{card.name} does not stand out.", "fine", "worth" if detail else "loss")
        return Judgement("strong cards", finding, self.experiment.players, name=card.name, detail=detail)


def _level(size: Estimate, least: float, most: float) -> Level:
    if size.low > most or size.high < least:
        return "warning"
    return "fine" if least <= size.low and size.high <= most else "unsure"
