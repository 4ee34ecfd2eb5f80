"""Generated games alias, store, remove and reorder objects across questions, and play as CPython plays them.

That holds compiled and plain, and in each copy of a paused game. For a long run, set PLAYTESTER_FUZZ to a
number of games, and PLAYTESTER_FUZZ_SEED to any number.
"""

import os
import random
import textwrap

import pytest

from sim import kit
from sim.compiler import assembly, machine
from sim.compiler.context import Context
from sim.compiler.decoding import with_objects
from sim.engine.experiment import plan
from sim.engine.rule_functions import functions_of
from sim.engine.seating import new_match, new_state
from sim.kit import asking, layout, views
from sim.kit.secrets import copy_state
from tests.compiler import grammar, reference
from tests.compiler.calling import invoke
from tests.compiler.harness import HERE, LEVEL

GAMES, FIRST = (
    int(os.environ.get("PLAYTESTER_FUZZ", 3)),
    int(os.environ.get("PLAYTESTER_FUZZ_SEED", 0)) * 10_000,
)
FUNCTIONS, STATEMENTS, MOVES, DEALS = 2, 12, 40, 4
FORMS = grammar.read_forms("object_forms.txt")
RULE = """
def rule{number}(state, unit, squad):
    if spent(state):
        return 0
    n, other, player = roll(state), Unit(2), state.people[{number} % 2]
    row, table, bank = [1], {{0: unit.wounds}}, player.bank
{body}
    note(state, n, unit.hp, other.hp, len(squad), sum(row), len(table), bank.cash, player.coins)
    return state.notes % 7
"""
TURN = """
def turn(state, rules, dice):
    state.fuel = 20
    rule0(state, at(state.units, roll(state), Unit(4)), state.people[1].army)
    state.ask(0, "end", (0, 1))
"""


def game_text(seed):
    writer = grammar.Writer(random.Random(seed), FUNCTIONS, True, FORMS)
    bodies = ["\n".join(writer.form("statement", 2) for _ in range(STATEMENTS)) for _ in range(FUNCTIONS)]
    rules = [
        RULE.format(number=number, body=textwrap.indent(body, "    ")) for number, body in enumerate(bodies)
    ]
    return "\n".join([(HERE / "object_game.py").read_text(), *rules, TURN])


class Player:
    """Plays one game's states, compiled or plain."""

    def __init__(self, path, compiled):
        experiment = plan(path, seed=1, jit=False)
        self.compiled, self.match, self.functions = (
            compiled,
            new_match(experiment, False),
            functions_of(experiment),
        )
        self.dice, self.context = views.new(layout.shape_of(kit.Dice)), Context()
        if compiled:
            translation = self.functions.hooks["play"].task.translate()
            translation.refuse_problems()
            self.address, self._linker = assembly.link(*assembly.assemble(translation.text, LEVEL))

    def start(self, luck):
        state = new_state(self.match, self.compiled)
        state.luck = luck
        return self.make(state, 0)

    def copy(self, state):
        copy_state(state, twin := new_state(self.match, self.compiled), state._shape.size)
        return twin

    def moves(self, state):
        legal = views.new(layout.LEGAL)
        asking.offer_kept(state, state._shape.size, legal) if self.compiled else asking.offer(state, legal)
        return list(legal)

    def make(self, state, move):
        """It goes on to the next question."""
        rules = self.match.rules
        while True:
            if self.compiled:
                given = views.address(state), views.address(rules), move, views.address(self.dice)
                invoke(self.address, *given, context=self.context)
            else:
                self.functions.hooks["play"].python(state, rules, move, self.dice)
            if not state._between_turns:
                return state

    def readable(self, state):
        world = self.functions.world
        return (
            with_objects(state, self.match.rules, world, machine.heap_types(world))
            if self.compiled
            else state
        )


def outline(state, game):
    return reference.outline([*(getattr(state, name) for name in game.State.__annotations__), *state.people])


@pytest.mark.parametrize("seed", range(FIRST, FIRST + GAMES))
def test_a_generated_game_of_objects_plays_as_cpython_plays_it(tmp_path, seed):
    (path := tmp_path / "game.py").write_text(text := game_text(seed))
    game = reference.load(text)
    for player in (Player(path, False), Player(path, True)):
        for luck in range(DEALS):
            chance, positions = random.Random(luck), [(player.start(luck), [])]
            for _ in range(MOVES):
                state, answers = positions.pop(chance.randrange(len(positions)))
                expected, count = reference.play(game, luck, answers)
                assert outline(player.readable(state), game) == outline(expected, game)
                moves = player.moves(state)
                assert len(moves) == count
                if chance.random() < 0.3:
                    positions = [*positions[-2:], (player.copy(state), answers)]
                answer = chance.randrange(count)
                positions.append((player.make(state, moves[answer]), [*answers, answer]))


ALIAS_FORMS = grammar.read_forms("alias_forms.txt")
ALIAS_TURN = """
def turn(state, rules, dice):
    table, group, bank, player = {{0: 1}}, {{0}}, state.spare, state.people[0]
{body}
    tables = [state.one, state.two, table, player.stock, *state.shelves, *(one.stock for one in state.people)]
    banks = [state.bank, state.spare, bank, player.bank, *(one.bank for one in state.people)]
    mark(state, tables, [state.seen, state.met, group], banks)
    state.ask(0, "end", (0, 1))
"""


def alias_game_text(seed):
    writer = grammar.Writer(random.Random(seed), 0, True, ALIAS_FORMS)
    body = "\n".join(writer.form("statement", 1 + seed % 2) for _ in range(1 + seed % 3))
    return (HERE / "alias_game.py").read_text() + ALIAS_TURN.format(body=textwrap.indent(body, "    "))


def assert_no_alias_is_lost(folder, seed, compiled):
    (path := folder / f"game{seed}.py").write_text(text := alias_game_text(seed))
    game, player = reference.load(text), Player(path, compiled)
    state = player.start(0)
    for made in range(4):
        assert state.notes == reference.play(game, 0, [0] * made)[0].notes, text.partition("def turn")[2]
        player.make(state, player.moves(state)[0])


def test_a_field_lies_flat_only_if_no_alias_of_it_can_be_seen(tmp_path):
    """Plain play has the same flat fields as compiled play, and spares compiling so many games."""
    for seed in range(FIRST, FIRST + 20 * GAMES):
        assert_no_alias_is_lost(tmp_path, seed, compiled=False)
