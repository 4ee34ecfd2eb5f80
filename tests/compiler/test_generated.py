"""Generated games play alike compiled and plain, move by move, and so does each copy of a paused one.

For a long run, set PLAYTESTER_FUZZ to a number of games, and PLAYTESTER_FUZZ_SEED to any number.
"""

import os
import random
import shutil
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from sim import kit
from sim.compiler import assembly
from sim.compiler.context import Context
from sim.engine.experiment import plan
from sim.engine.rule_functions import functions_of
from sim.engine.seating import new_match
from sim.kit import layout, views
from sim.kit.heap import SPARE
from sim.kit.secrets import copy_state
from tests.compiler import grammar
from tests.compiler.calling import Failed, invoke
from tests.compiler.harness import HERE, contents

IS_LONG = "PLAYTESTER_FUZZ" in os.environ
GAMES = int(os.environ.get("PLAYTESTER_FUZZ", 8))
MOVES, DEALS = 30, 4


@dataclass
class Position:
    """One position, as each mode holds it."""

    states: list
    dice: list

    def copy(self):
        plain, compiled = self.states
        twin = views.clone(compiled, SPARE)
        copy_state(compiled, twin, compiled._shape.size)
        return Position([views.clone(plain), twin], list(map(views.clone, self.dice)))


class BothWays:
    def __init__(self, path):
        experiment = plan(path, seed=1, jit=False)
        self.game, self.match, self.context = experiment.game, new_match(experiment, False), Context()
        self.hooks = functions_of(experiment).hooks
        self.translation = self.hooks["play"].task.translate()
        self.translation.refuse_problems()
        assert "inttoptr" not in self.translation.text
        self.address, self._linker = assembly.link(*assembly.assemble(self.translation.text))

    def start(self, deal):
        states = [views.clone(self.match.blank), views.clone(self.match.blank, SPARE)]
        position = Position(states, [views.new(layout.shape_of(kit.Dice)) for _ in states])
        for state, dice in zip(states, position.dice, strict=True):
            dice.position = deal
            self.game.module.deal(state, self.match.rules, dice)
        return position

    def legal(self, position):
        if position.states[0]._between_turns:
            return [0]
        plain, compiled = (views.new(layout.LEGAL) for _ in range(2))
        self.hooks["moves"].python(position.states[0], self.match.rules, plain)
        given = map(views.address, (position.states[1], self.match.rules, compiled))
        invoke(self.hooks["moves"].address(), *given, context=self.context)
        assert list(plain) == list(compiled)
        return list(plain)

    def make(self, position, move):
        """Whether the game goes on."""
        (plain, compiled), rules = position.states, self.match.rules
        raised = failed = None
        try:
            with warnings.catch_warnings(action="ignore"):
                self.hooks["play"].python(plain, rules, move, position.dice[0])
        except Exception as error:
            raised = error
        if raised and not self.game.source.checked:
            return False  # What compiled code does then is not promised.
        try:
            given = views.address(compiled), views.address(rules), move, views.address(position.dice[1])
            invoke(self.address, *given, context=self.context)
        except Failed as error:
            failed = self.translation.limits.get(error.limit, "a failure")
        assert bool(raised) == bool(failed), f"Python gives {raised!r}, and compiled play {failed}"
        if not raised:
            assert position.dice[0].position == position.dice[1].position
            if views.raw(plain)[8:].tobytes() != views.raw(compiled)[8:].tobytes():
                assert contents(plain) == contents(compiled)
        return not raised and not plain.ending


def compare(text):
    """Play a game both ways, now and then going on from a copy. Gives how many moves were made."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(HERE / "cards.csv", folder)
        (path := Path(folder, "game.py")).write_text(text)
        game, made = BothWays(path), 0
    for deal in range(DEALS):
        chance, positions = random.Random(deal), [game.start(deal)]
        for _ in range(MOVES if game.game.asks else MOVES // 4):
            position = positions.pop(chance.randrange(len(positions)))
            if chance.random() < 0.3:
                positions.append(position.copy())
            if game.make(position, chance.choice(game.legal(position))):
                positions.append(position)
            made += 1
            if not positions:
                break
    return made


STATEMENTS = st.lists(st.integers(0, 2**32), min_size=1, max_size=6, unique=True)


@seed(int(os.environ.get("PLAYTESTER_FUZZ_SEED", 1)))
@settings(
    max_examples=GAMES,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate, Phase.shrink] if IS_LONG else [Phase.generate],  # Shrinking takes minutes.
)
@given(st.lists(STATEMENTS, min_size=1, max_size=3), st.integers(0, 3), st.integers(0, 5))
def test_a_generated_game_plays_alike_both_ways(functions, manner, checking):
    assert compare(grammar.game_text(functions, asks=manner < 3, checked=checking < 5)) >= DEALS
