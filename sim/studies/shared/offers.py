"""A first look at the moves that a game offers, so that a name can be checked before a study begins."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sim.engine.compiling import is_compiled
from sim.engine.experiment import Experiment
from sim.engine.labels import Name, text_of
from sim.engine.memo import remembered
from sim.engine.patterns import respelt
from sim.engine.player import Player, read_player
from sim.errors import BadInput
from sim.observers.moves import CHOSEN, MoveCounts
from sim.runner.job import Job
from sim.system.threads import interruptibly
from sim.system.watcher import Watcher
from sim.text import names
from sim.text.commands import Command

LOOKS = (20, 200, 5000)  # Samples of these many games are tried in turn, until the moves sought come up.
PLAIN_LOOKS = (2, 20)
MOST_TURNS = 300
MOST_DECISIONS = (
    10**6
)  # The last sample is cut short at about so many, so that a long game causes no long wait.


def offered(experiment: Experiment, games: int, most_decisions: float = math.inf) -> set[Name]:
    """The moves of some games by random players, and by those of the table that are quick and ready.

    Each kind of player has fewer games, if so many would take more than about `most_decisions`.
    The seed is fixed, so that no study's luck decides what is accepted.
    """
    quick = (
        player.banned(()) for player in experiment.lineup if not (player.budget or player.strategy.learns)
    )
    moves: set[Name] = set()
    for player in dict.fromkeys([read_player(experiment.game, "random", experiment.rules), *quick]):
        lineup, turns = (player,) * experiment.players, min(experiment.max_turns, MOST_TURNS)
        table = replace(experiment, lineup=lineup, seed=0, max_turns=turns)
        fitting = games
        if most_decisions < math.inf:
            fitting = int(min(games, most_decisions * LOOKS[0] / max(1, _sample(table, LOOKS[0])[1])))
        moves.update(map(tuple, _sample(table, max(1, fitting))[0]))
    return moves


def _sample(table: Experiment, games: int) -> Any:
    """The names of the moves that these games offer, and how many decisions they take."""

    def play() -> list[Any]:
        counts = Job.summing(MoveCounts(table)).play(0, games).summed.named
        return [list(counts), sum(int(sums[:, CHOSEN].sum()) for sums in counts.values())]

    return remembered(table, ("offered", games), play)


def surveyed(experiment: Experiment, watcher: Watcher) -> set[Name]:
    """The moves of a sample whose size does not depend on compiling, so that a result may use them."""
    interruptibly(lambda: is_compiled(experiment, watcher.compiling))
    return interruptibly(lambda: offered(experiment, LOOKS[1]))


def looks(experiment: Experiment, watcher: Watcher) -> Iterator[set[Name]]:
    """The moves that are offered in more and more games."""
    compiled = interruptibly(lambda: is_compiled(experiment, watcher.compiling))
    known: set[Name] = set()
    for games in LOOKS if compiled else PLAIN_LOOKS:
        limit = MOST_DECISIONS if games > LOOKS[1] else math.inf
        known = known | interruptibly(partial(offered, experiment, games, limit))
        yield known


def checked(patterns: Sequence[str], experiment: Experiment, watcher: Watcher) -> dict[str, str]:
    """Each pattern in its proper spelling. One that could fit no move of this game is refused."""
    for known in looks(experiment, watcher):
        spellings = {pattern: respelt(pattern, known) for pattern in patterns}
        if all(spellings.values()):
            break
    possible = {*known, *_with_any_card(known, experiment)}
    for pattern in [pattern for pattern in patterns if not spellings[pattern]]:
        spellings[pattern] = respelt(pattern, possible)
        if not spellings[pattern]:
            raise _no_such_move(pattern, possible, experiment)
        watcher.note(f"{spellings[pattern]} was not offered in a first look at the game, and may never be.")
    return {pattern: str(proper) for pattern, proper in spellings.items()}


def _with_any_card(known: Iterable[Name], experiment: Experiment) -> Iterator[Name]:
    """Other rules, or other luck, may put any card of a table where one of them was seen."""
    for cards in map(set, experiment.card_names):
        gaps = {
            (name[:at], name[at + 1 :]) for name in known for at, part in enumerate(name) if part in cards
        }
        yield from ((*before, card, *after) for before, after in gaps for card in cards)


def _no_such_move(pattern: str, known: set[Name], experiment: Experiment) -> BadInput:
    texts = sorted(map(text_of, known))
    if "*" in pattern:
        groups = ((f"{name[0]}.*", f"*.{name[-1]}") if name[1:] else name for name in known)
        texts = sorted({text for group in groups for text in group})
    wider = next(filter(None, (respelt(wide, known) for wide in (f"*.{pattern}", f"{pattern}.*"))), None)
    hint = f"Did you mean {wider!r}?" if wider else names.suggest(pattern, texts)
    see = Command.simulate("moves", experiment.game.reference)
    parts = (f"{experiment.game.name} has no move {pattern!r}.", hint, f"See: {see}")
    return BadInput(" ".join(filter(None, parts)))


def with_checked_bans(experiment: Experiment, proper: dict[str, str], watcher: Watcher) -> Experiment:
    """Check and respell the players' bans. `proper` caches each pattern's proper spelling."""

    def respelling(player: Player) -> Player:
        return player.banned(proper[pattern] for pattern in player.ban) if player.ban else player

    if new := [pattern for player in experiment.lineup for pattern in player.ban if pattern not in proper]:
        proper |= checked(new, experiment, watcher)
        proper |= {pattern: pattern for pattern in proper.values()}
    if not any(player.ban for player in experiment.lineup):
        return experiment
    return replace(experiment, lineup=tuple(map(respelling, experiment.lineup)))
