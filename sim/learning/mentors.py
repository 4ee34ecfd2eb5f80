"""A mentor is the strategy that a learner builds on. Its choice is a prior for the policy, and an input."""

import re
from dataclasses import replace

from sim.engine.experiment import Experiment
from sim.engine.player import Player, inner_text, read_player
from sim.errors import BadInput
from sim.learning.player_file import TrainedPlayer
from sim.learning.policy import AUTO, NOTHING
from sim.loading.game import Game
from sim.loading.strategy import strategies_of

_NAMES_A_FILE = re.compile(r"\.(py|player)", re.IGNORECASE)


def can_imagine(game: Game) -> bool:
    """Whether a copy can be made of the game that gives no secret away."""
    return game.has("redeal") or not game.needs_redeal


def own_strategies(table: Experiment) -> list[Player]:
    """The game's own strategies, its default first."""
    game = table.game
    own = [strategy for strategy in strategies_of(game).values() if not strategy.mark.generic]
    return [read_player(game, strategy.name, table.rules) for strategy in own if not strategy.lacks(game)]


def quick_strategies(table: Experiment) -> list[Player]:
    """Those of them that do not search. One that does is too slow to ask or to meet throughout a training."""
    return [player for player in own_strategies(table) if "search" not in player.strategy.extras]


def named_mentor(table: Experiment, learner: Player) -> Player | None:
    """The strategy that the learner's `from` names, if it names one."""
    text = dict(learner.values).get("from", AUTO)
    return None if text in (AUTO, NOTHING) else read_mentor(table, inner_text(str(text)))


def read_mentor(table: Experiment, text: str) -> Player:
    game, mentor = table.game, read_player(table.game, text, table.rules)
    if mentor.strategy.learns or mentor.strategy.solves:
        raise BadInput(f"a player can build only on a strategy that is written out, and {mentor} is not one.")
    if mentor.ban or mentor.guide or mentor.params.mistakes:
        raise BadInput(f"a player cannot build on one with a ban, a guide or mistakes, as {mentor} has.")
    if not can_imagine(game):
        raise BadInput(
            f"a player asks {mentor} for advice on a redealt copy, and {game.name} has no redeal function. "
            "Add `def redeal(state, rules, seat, dice):` to the game, or use from=nothing."
        )
    return mentor


def is_from_a_file(mentor: str) -> bool:
    """A saved player may not build on such a one, since opening it would then run that file."""
    return bool(_NAMES_A_FILE.search(mentor))


def with_learnt(table: Experiment, learner: Player, learnt: TrainedPlayer) -> Player:
    """The learner, ready to play."""
    mentor = learnt.mentor and (named_mentor(table, learner) or read_mentor(table, learnt.mentor))
    return replace(learner, learnt=learnt, mentor=mentor or None)
