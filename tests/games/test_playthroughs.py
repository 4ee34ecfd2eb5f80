"""Whole games of everything that is shipped, kept as text, so that a change of behaviour is a readable diff.

After a change that is meant, rewrite them with `python -m tests.games.test_playthroughs`, and read the diff.
"""

from pathlib import Path

import pytest

import sim
from sim.loading.game import game_names

FOLDER = Path(__file__).parent / "playthroughs"
FRENZY = {"super_gems": 2, "power_coin": "chosen", "head_start": 1, "finish_round": True}
STRICT = {"raid_tie": "next", "give_two": "different", "ring_symbols": "match", "deck": "bends"}

# Each file's name is the game's, and then what is special about the table.
TABLES = {
    "bejeweled": {"strategies": ["collector", "greedy", "blocker", "random"]},
    "bejeweled.frenzy": {"players": 3, "rules": FRENZY},
    "bejeweled.careless": {"players": 2, "strategies": ["collector:sight=0.2,overlook=0.7"]},
    "forest": {"strategies": ["planner", "eager"]},
    "forest.strict": {"players": 3, "rules": STRICT},
    "forest.searching": {"players": 2, "strategies": ["mcts:rollouts=20", "lookahead"]},
    "dominion": {"strategies": ["money:card=Militia", "smithy"]},
    "catan": {"players": 3, "rules": {"target": 3}},
    "chutes": {},
    "connect_four": {"strategies": ["wary", "mcts:rollouts=50"]},
    "kuhn_poker": {"strategies": ["mcts", "random"]},
    "menagerie": {"players": 3, "strategies": ["thrifty", "lookahead", "random"]},
    "orchard": {"strategies": ["fullest", "emptiest"]},
    "pig": {"strategies": ["hold", "lookahead"], "rules": {"goal": 50}},
    "spies": {"strategies": ["wary", "random"]},
    "tic_tac_toe": {"strategies": ["mcts", "random"]},
}


def playthrough(name):
    game = name.partition(".")[0]
    replay = sim.replay(game, seed=7, index=0, **TABLES[name]).to_dict()
    frames = []
    for frame in replay["frames"]:
        told = [f"- {line}" for step in (*frame["steps"], frame) for line in step["told"]]
        frames.append("\n".join([f"Turn {frame['turn']}. {frame['caption']}", *told, frame["text"]]))
    return "\n\n".join([replay["command"], *frames, replay["ending"]]) + "\n"


@pytest.mark.parametrize("name", TABLES)
def test_a_game_goes_as_it_went(name):
    assert playthrough(name) == (FOLDER / f"{name}.txt").read_text(encoding="utf-8")


def test_every_shipped_game_has_a_playthrough():
    assert set(game_names()) <= set(TABLES)


if __name__ == "__main__":
    for name in TABLES:
        (FOLDER / f"{name}.txt").write_text(playthrough(name), encoding="utf-8", newline="\n")
