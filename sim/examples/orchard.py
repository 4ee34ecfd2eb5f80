"""Orchard: pick all the fruit together, before the raven arrives."""

from sim import kit

PLAYERS = kit.players(1, 4, usual=2)
COOPERATIVE = True
TREES = ("apple", "pear", "plum", "cherry")
BASKET, RAVEN = 4, 5  # The die's other faces are the trees.
ROLL = 4  # The other moves pick from a tree.


class Rules(kit.Rules):
    fruit: int = kit.option(4, "Fruit on each tree", low=1, high=1000)
    ravens: int = kit.option(6, "The raven's steps to the orchard", low=1, high=1000)
    basket: int = kit.option(1, "Fruit picked for a basket", low=0, high=1000)


class Events(kit.Events):
    bare_tree: int = kit.event("The die showed a tree with no fruit left")


class State(kit.State):
    trees: kit.Array = kit.array(len(TREES))
    raven: int
    picks: int  # What is still to be picked for a basket.


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.trees.fill(rules.fruit)


def moves(state: State, rules: Rules, legal: kit.Legal) -> None:
    if state.picks == 0:
        legal.add(ROLL)
        return
    for tree, fruit in enumerate(state.trees):
        if fruit > 0:
            legal.add(tree)


def play(state: State, rules: Rules, move: int, dice: kit.Dice) -> None:
    if move != ROLL:
        state.trees[move] -= 1
        state.picks -= 1
    elif (face := dice.below(6)) == BASKET:
        state.picks = rules.basket
    elif face == RAVEN:
        state.raven += 1
    elif state.trees[face] > 0:
        state.trees[face] -= 1
    else:
        state.events.bare_tree += 1

    if sum(state.trees) == 0:
        state.win_together()
    elif state.raven == rules.ravens:
        state.lose_together()
    elif state.picks == 0:
        state.end_turn()


@kit.measure
def fruit_left(state: State, rules: Rules) -> int:
    """Fruit still on the trees at the end"""
    return sum(state.trees)


def show_state(state: State, rules: Rules, seat: int | None) -> str:
    trees = ", ".join(f"{name} {fruit}" for name, fruit in zip(TREES, state.trees, strict=True))
    return f"{trees}; the raven has made {state.raven} of {rules.ravens} steps"


def show_move(state: State, rules: Rules, move: int) -> str:
    return "roll" if move == ROLL else f"pick from the {TREES[move]} tree"


@kit.strategy
def fullest(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """Fills a basket from the tree with the most fruit."""
    return state.trees.index(max(state.trees)) if state.picks else ROLL


@kit.strategy
def emptiest(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """Fills a basket from the tree with the least fruit, of those that have some."""
    return state.trees.index(min([state.trees[tree] for tree in legal])) if state.picks else ROLL
