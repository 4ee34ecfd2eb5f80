"""Small games that tests write for themselves."""

import textwrap

from sim.engine.experiment import plan
from sim.observers.block import play_block, prepare

HEAD = """\
from sim import kit

PLAYERS = 2

class State(kit.State):
    total: int
    pile = kit.pile(8)
    hands = kit.per_seat(kit.pile(8))
    phase = kit.choice("buy", "sell")

def moves(state, rules, legal):
    legal.add(0)
"""


def write_game(folder, body, above="", name="game.py"):
    """A game of one move, in which `body` runs and seat 1 wins. `state.total` is its measure."""
    path = folder / name
    play = f"def play(state, rules, move, dice):\n    state.win(0)\n{textwrap.indent(body, '    ')}"
    measure = "@kit.measure\ndef total(state, rules):\n    return state.total"
    path.write_text(f"{HEAD}\n{above}\n\n{play}\n\n{measure}\n")
    return path


def marked_line(path):
    """The number of the line that ends with `# here`."""
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if line.endswith("# here"))


def block_of(game, games=1, **settings):
    experiment = plan(game, seed=1, **settings)
    prepare(experiment)
    return play_block(experiment, 0, games, rows=True)


def totals(game, games=1, **settings):
    return block_of(game, games, **settings).rows["measure.total"].astype(int)
