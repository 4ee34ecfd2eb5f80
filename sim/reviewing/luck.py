"""Telling whether a game is one of pure skill, in which one side can force a win or a draw (Zermelo)."""

from sim.engine import observation
from sim.engine.experiment import Experiment
from sim.replaying.playthrough import Playthrough

GAMES, MOST_MOVES = 40, 100  # The look is at so many games, and at so many moves of each.
MOST_SET_UPS = 4  # Chance may still say who starts, and who has which role.


def is_pure_skill(table: Experiment) -> bool:
    """Whether two rivals have no secrets, and these games of theirs had no luck once they had begun."""
    if table.players != 2 or table.game.cooperative or table.game.has_secrets:
        return False
    set_ups = set()
    for index in range(GAMES):
        game = Playthrough(table, index, stepwise=True)
        set_ups.add(repr(observation.seen(game.state, None)))
        if len(set_ups) > MOST_SET_UPS or not _goes_without_luck(game):
            return False
    return True


def _goes_without_luck(game: Playthrough) -> bool:
    position = game.match.dice.position
    for _ in range(MOST_MOVES):
        if game.ending:
            break
        if game.is_between_turns:
            game.open_turn()
        elif game.state._secret:
            return False
        else:
            game.legal()
            game.make(game.choose())
    return bool(game.match.dice.position == position)
