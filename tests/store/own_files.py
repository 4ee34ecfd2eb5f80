"""A user's game, with a file that it imports, a strategy file and two tables."""

GAME = '''
"""Draw cards until their points reach 20."""
from goals import GOAL
from sim import kit

PLAYERS = kit.players(2, 2)

class Card(kit.Row):
    points: int

class Rules(kit.Rules):
    deck: kit.Table = kit.table(Card, "usual.csv", "The cards")

class State(kit.State):
    points: kit.PerSeat

def moves(state, rules, legal):
    legal.add(0)
    legal.add(1)

def play(state, rules, move, dice):
    points = rules.deck[dice.roll(len(rules.deck)) - 1].points
    state.points[state.seat] += points + move + 0 // points
    if state.points[state.seat] >= GOAL:
        state.win(state.seat)
    state.end_turn()
'''
FILES = {
    "race.py": GAME,
    "goals.py": "GOAL = 20\n",
    "bots.py": "def keen(state, rules, legal, dice):\n    return 1\n",
    "usual.csv": "points\n1\n2\n",
    "mine.csv": "points\n1\n3\n6\n",
}


def own_files(folder):
    """Write the files, and give the settings of a run that names them by absolute paths."""
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return {
        "game": str(folder / "race.py"),
        "rules": {"deck": str(folder / "mine.csv")},
        "strategies": [f"{folder / 'bots.py'}:keen", "random"],
        "seed": 1,
    }
