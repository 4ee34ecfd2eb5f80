"""Learning the names of the moves that compiled code has met."""

from collections.abc import Iterator, Mapping

from sim.engine import labels
from sim.engine.experiment import Experiment
from sim.engine.labels import Labels, Name
from sim.engine.match import Match
from sim.engine.patterns import fits
from sim.engine.rule_functions import NUMBERED, functions_of
from sim.engine.seating import known_moves
from sim.errors import BadInput
from sim.replaying.playthrough import Playthrough


def learn_names(experiment: Experiment, table: Labels) -> Mapping[int, Name]:
    """The names of these labels, among others."""
    if labels.is_full(table):
        raise BadInput(
            f"{experiment.game.name} has over {table.count - 1:,} different moves, which is the most to "
            "tell apart. Group them under fewer names, with a function that is marked @kit.move_name."
        )
    known, functions = known_moves(experiment), functions_of(experiment)
    wanted: dict[int, set[int]] = {}  # By game.
    for label, index in labels.met(table).items():
        if label not in known and (functions.naming or functions.namer):
            wanted.setdefault(index, set()).add(label)
        elif label not in known:
            known[label] = NUMBERED, str(label)
    for index, unknown in wanted.items():
        for offered in names_offered(experiment, index):
            unknown -= offered.keys()
            if not unknown:
                break
    return known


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
