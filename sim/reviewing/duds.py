"""Telling a dud from a card or a move that the players merely left alone.

That a bot did not use something is a fact about the bot. So a player is held to that one answer, and meets
players who are each held to one of its peers. It is a dud only if it loses to every one of them by much.
"""

from dataclasses import replace

from sim.engine.experiment import Experiment
from sim.results.finding import Evidence, Finding
from sim.results.wording import some
from sim.reviewing.challenge import Bout, Ring
from sim.reviewing.judgements import PartJudgement
from sim.stats.intervals import ALPHA

GAMES, MOST_PEERS = 1000, 4
FAR = 2  # A dud loses by this many times the edge that is much: 30 to 70, between two.


def tried(ring: Ring, unused: PartJudgement, most_turns: int) -> PartJudgement:
    """A judgement that names its `peers`, made grave if they all rout it. Otherwise it is as it was."""
    (own, own_ban), *peers = list(unused.peers.items())[: 1 + MOST_PEERS]
    (player,) = unused.part.lineup

    def held_to(ban: tuple[str, ...]) -> Experiment:
        return replace(ring.table(player, ban), max_turns=most_turns)

    bouts: list[Bout] = []
    for peer, ban in peers:
        bouts.append(ring.bout(peer, held_to(ban), held_to(own_ban).lineup[0], GAMES, ALPHA / len(peers)))
        if not bouts[-1].edge.high < -FAR * bouts[-1].much:
            return unused
    closest = max(bouts, key=lambda bout: bout.edge.value)
    text = (
        f"{own} is hardly ever chosen, though {some([peer for peer, _ in peers], MOST_PEERS)} are. A player "
        f"who is held to it does far worse than one held to any of those: "
        f"beside {closest.rival}, it {closest}."
    )
    evidence = Evidence("edge", closest.edge, (0.0,), is_quoted=False)
    finding = Finding(text, "warning", "use").on("outside", evidence, subject=own)
    weight = min(1.0, -closest.edge.value / closest.much / 10)
    return replace(unused, finding=finding, weight=weight, leanings={own: -1})
