"""Learning the names of the moves that compiled code has met."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping

from sim.engine import labels
from sim.engine.experiment import Experiment
from sim.engine.labels import Labels, Name
from sim.engine.match import Match
from sim.engine.memo import Memo
from sim.engine.patterns import fits
from sim.engine.rule_functions import NUMBERED, functions_of
from sim.engine.seating import known_moves
from sim.errors import BadInput
from sim.replaying.playthrough import Playthrough

_writing = threading.Lock()  # Without it, a thread could save an older list over a newer one.


def learn_names(experiment: Experiment, table: Labels) -> Mapping[int, Name]:
    """The names of these labels, among others."""
    if labels.is_full(table):
        raise BadInput(
            f"{experiment.game.name} has over {table.count - 1:,} different moves, which is the most to "
            "tell apart. Group them under fewer names, with a function that is marked @kit.move_name."
        )
    known, functions = known_moves(experiment), functions_of(experiment)
    unknown = {label: index for label, index in labels.met(table).items() if label not in known}
    if not (functions.naming or functions.namer):
        known.update({label: (NUMBERED, str(label)) for label in unknown})
    elif unknown:
        # Following a long game as plain Python takes as long as a thousand compiled games.
        memo = Memo(experiment, "moves", experiment.game.digest, experiment.card_names)
        known.update({label: tuple(name) for label, name in memo.read() or () if label not in known})
        if unknown.keys() - known.keys():
            _follow(experiment, unknown)
            with _writing:
                memo.write(list(known.copy().items()))
    return known


def _follow(experiment: Experiment, first_games: Mapping[int, int]) -> None:
    """Follow the game in which each label first came up, as far as it has any that is still unknown."""
    known, by_game = known_moves(experiment), defaultdict(set)
    for label, index in first_games.items():
        by_game[index].add(label)
    for index, wanted in by_game.items():
        decisions = names_offered(experiment, index)
        while not all(label in known for label in wanted) and next(decisions, None) is not None:
            pass


def names_offered(experiment: Experiment, index: int) -> Iterator[dict[int, Name]]:
    """Play one game, and learn the names of the moves at each decision."""
    game = Playthrough(experiment, index)
    while not game.ending:
        game.legal()
        yield game.learn_names()
        game.make(game.choose())


def missed_a_ban(experiment: Experiment, match: Match) -> bool:
    """Whether a move was allowed only because its name was not yet known. It is known now."""
    missed = False
    for player, chair in zip(experiment.lineup, match.chairs, strict=False):
        if chair.has_ban:
            known = learn_names(experiment, chair.ban.labels)
            for place, label in enumerate(labels.met(chair.ban.labels)):
                if label in known and not chair.ban.forbidden[place]:
                    missed |= fits(known[label], player.ban)
    return missed
