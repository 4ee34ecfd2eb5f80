"""The errors that a user may meet. Each message names the thing, the cause and the way out."""


class PlaytesterError(Exception):
    """Anything that we report in one message, without a traceback."""


class BadInput(PlaytesterError, ValueError):
    """A flag, value, name or file that cannot be used."""


class BadRules(BadInput):
    """Options that are each in range, but that together make a game that cannot be set up or won."""


class GameError(PlaytesterError):
    """A game's or a strategy's own code failed to load, to compile or to play."""


class Unsuited(BadInput):
    """A study that this game cannot have, such as one of cards in a game without any."""
