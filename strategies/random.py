"""The simplest player, for any game."""

from sim import kit

CHECKED = False


@kit.generic()
@kit.strategy
def random(state: kit.State, rules: kit.Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """Any legal move, each as likely as the next."""
    return dice.choice(legal)
