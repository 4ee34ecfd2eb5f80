"""Whole games with objects in their states: what they give, what the tools see of them, and their limits."""

from collections import Counter

import pytest

import sim
from sim.compiler.context import Context
from sim.engine.experiment import plan
from sim.engine.observation import HIDDEN, seen
from sim.engine.rule_functions import functions_of
from sim.kit import layout, views
from sim.replaying.playthrough import Playthrough
from tests.compiler.calling import invoke
from tests.compiler.harness import HERE
from tests.kit.writing import block_of, marked_line, write_game

DUEL = HERE / "samples" / "duel.py"
GAME = """\
from dataclasses import dataclass
from sim import kit

PLAYERS = 2

class Unit:
    def __init__(self, hp):
        self.hp, self.friends = hp, []

{above}

class State(kit.State):
    total: int
    {fields}

def turn(state, rules, dice):
    {body}
    state.win(state.ask(0, "winner", (0, 1)))

@kit.measure
def total(state, rules):
    return state.total
"""


def written(folder, fields, *lines, above=""):
    text = GAME.format(fields=fields.replace("; ", "\n    "), body="\n    ".join(lines), above=above)
    (path := folder / "game.py").write_text(text)
    return path


def total_of(game, **settings):
    return int(block_of(game, **settings).rows["measure.total"][0])


@pytest.mark.parametrize(
    ("strategies", "games"), [(["brute", "random"], 30), (["mcts:rollouts=4", "brute"], 2)]
)
def test_a_game_with_a_class_for_each_card_plays_alike_both_ways(strategies, games, capsys):
    compiled, plain = (block_of(DUEL, games, strategies=strategies, jit=jit) for jit in (True, False))
    assert compiled.outcomes.tolist() == plain.outcomes.tolist()
    assert compiled.turns.tolist() == plain.turns.tolist()
    assert "plain Python" not in capsys.readouterr().err


def test_an_object_may_be_played_in_a_copy_that_was_dealt_again():
    game, strategies = HERE / "samples" / "bids.py", ["peek", "random"]
    compiled, plain = (block_of(game, 3, strategies=strategies, jit=jit).rows for jit in (True, False))
    assert compiled["measure.used"].tolist() == plain["measure.used"].tolist()


def test_a_named_move_may_not_hold_an_object(tmp_path):
    above = "class Unit:\n    pass\ndef moves(state, rules, legal):\n    legal.add(('hit', Unit()))  # here"
    game = write_game(tmp_path, "", above)
    for jit in (True, False):
        with pytest.raises(sim.GameError, match=f"line {marked_line(game)}: a move cannot hold an object"):
            block_of(game, jit=jit)


def positions(jit, games=3):
    for index in range(games):
        game = Playthrough(plan(DUEL, seed=1, strategies=["random"], jit=jit), index)
        while not game.state.ending:
            yield game, game.legal()
            game.make(game.choose())


def test_objects_that_share_a_label_are_numbered_as_options():
    numbered = 0
    for game, legal in positions(jit=False):
        question, _ = game.move_as_given(legal[0])
        if question == "play":
            counts, wanted = Counter(), []
            for card in game.state.heroes[game.state.seat].hand:
                counts[label := type(card).__name__] += 1
                wanted.append(f"play.{label}" if counts[label] == 1 else f"play.{label}.{counts[label]}")
            assert [game.name_of(move) for move in legal] == [*wanted, "play.none"]
            numbered += max(counts.values()) > 1
    assert numbered


def facts_of(experiment, state, rules, seat, compiled=False):
    function, out = functions_of(experiment).object_facts, layout.scratch("q", 2000)
    if compiled:
        given = views.address(state), views.address(rules), seat, views.address(out)
        count = invoke(function.address(), *given, context=Context())
    else:
        count = function.python(state, rules, seat, out)
    return sorted((out[2 * pair], out[2 * pair + 1]) for pair in range(count))


def test_a_learner_is_told_the_same_facts_both_ways_and_no_secret():
    for game, _ in positions(jit=True):
        experiment, state, rules = game.experiment, game.state, game.rules
        facts = facts_of(experiment, state, rules, 0)
        assert facts == facts_of(experiment, game.compiled.state, rules, 0, compiled=True)
        other = views.clone(state)
        own, rival = other.heroes
        for cards in (own.deck, rival.deck, rival.hand):
            cards[:] = [experiment.game.module.Curse() for _ in cards]
        assert facts_of(experiment, other, rules, 0) == facts
        assert seen(state, 0)["heroes"][1]["hand"] == [HIDDEN] * len(rival.hand)
        rival.hp += 1
        assert facts_of(experiment, other, rules, 0) != facts


def test_two_frozen_dataclasses_with_equal_fields_are_two_options(tmp_path):
    above = "\n".join(f"@dataclass(frozen=True)\nclass {name}:\n    what: int" for name in ("Buy", "Sell"))
    above += "\n@kit.strategy\ndef last(state, rules, legal, dice):\n    return legal[-1]"
    line = "state.total = isinstance(state.ask(0, 'act', [Buy(1), Sell(1), Buy(1)]), Sell)"
    game = written(tmp_path, "", line, above=above)
    assert total_of(game) == total_of(game, jit=False) == 1


def test_dropped_objects_are_freed_and_too_many_live_ones_are_named(tmp_path):
    lines = [
        "for hp in range(10**6):",
        "    state.army.append(Unit(hp))",
        "    if len(state.army) > rules.kept:",
        "        state.army.pop(0)",
    ]
    above = "class Rules(kit.Rules):\n    kept = kit.option(3, 'Units kept', low=1, high=10**6)"
    game = written(tmp_path, "army: list[Unit]", *lines, "state.total = state.army[0].hp", above=above)
    assert total_of(game) == 10**6 - 3
    with pytest.raises(sim.GameError, match=r"game\.py, line \d+: there are too many live objects"):
        total_of(game, rules={"kept": 10**6})


def test_a_private_attribute_that_no_seat_owns_is_refused(tmp_path):
    game = written(tmp_path, "people: list[Spy]", above="class Spy:\n    role = kit.private()")
    with pytest.raises(sim.GameError, match=r"Spy\.role is private, but belongs to no seat"):
        total_of(game, jit=False)


@pytest.mark.parametrize(
    ("lines", "total"),
    [
        (["state.one = state.two", "state.two[1] = 5"], 5),
        (["state.one = pick(state)", "state.two[1] = 5"], 5),
        (
            [
                "state.one = state.two or state.one",
                "stock = {}",
                "state.one = state.two = stock",
                "stock[1] = 5",
            ],
            5,
        ),
        (["state.one = state.two.copy()", "state.two[1] = 5"], 0),
    ],
)
def test_a_dict_that_is_assigned_to_a_field_is_shared(tmp_path, lines, total):
    fields, above = "one: dict[int, int]; two: dict[int, int]", "def pick(state):\n    return state.two"
    game = written(tmp_path, fields, *lines, "state.total = state.one.get(1, 0)", above=above)
    assert total_of(game, jit=False) == total


COPIES = {
    "the list is changed afterwards": ["cards = [{0}]", "state.hand = cards  # here", "cards.append({0})"],
    "then line": [
        "cards = [{0}]",
        "state.hand = cards  # here",
        "state.hand.pop()",
        "state.total = len(cards)",
    ],
    "State holds both": ["state.deck = [{0}]", "state.hand = state.deck  # here", "state.hand.pop()"],
    "": [
        "cards = [{0}]",
        "state.deck = cards",
        "state.deck, state.hand = [], state.deck",
        "state.hand.pop()",
    ],
}


@pytest.mark.parametrize(("kind", "item"), [("int", "1"), ("Unit", "Unit(1)")])
@pytest.mark.parametrize("cause", COPIES)
def test_check_warns_where_the_copy_of_a_list_differs_from_python(tmp_path, kind, item, cause):
    lines = [line.format(item) for line in COPIES[cause]]
    game = written(tmp_path, f"hand: list[{kind}]; deck: list[{kind}]", *lines)
    warnings = [warning.text for warning in sim.check(game, games=8, jit=False).warnings]
    assert len(warnings) == bool(cause)
    assert not cause or (
        f"line {marked_line(game)}: assigning a list" in warnings[0] and cause in warnings[0]
    )


@pytest.mark.parametrize("is_early", [True, False])
def test_check_finds_a_hidden_object_that_a_variable_holds_across_a_question(tmp_path, is_early):
    above = "def redeal(state, rules, seat, dice):\n    state.deck.sort(key=lambda unit: unit.hp)\n"
    above += "    dice.shuffle(state.deck)\ndef setup(state, rules, dice):\n"
    above += "    state.deck = [Unit(hp % 2) for hp in range(10)]\n    dice.shuffle(state.deck)"
    steps = ["guess = state.ask(0, 'guess', (0, 1))", "top = state.deck[-1]"]
    lines = [*(reversed(steps) if is_early else steps), "state.win(int(guess == top.hp))"]
    game = written(tmp_path, "deck: list[Unit] = kit.hidden()", *lines, above=above)
    faults = sim.check(game, games=40, jit=False).faults
    assert ["`top` holds something that is hidden" in fault.text for fault in faults] == [True] * is_early


def test_a_list_within_a_list_keeps_the_methods_of_a_pile_for_a_game_that_uses_them(tmp_path):
    lines = [
        "state.lanes.append([])",
        "for lane in state.lanes:",
        "    lane.add(4)",
        "state.total = lane.draw()",
    ]
    game = written(tmp_path, "lanes: list[list[int]]; melds: list[list[int]] = kit.room(99)", *lines)
    assert total_of(game, jit=False) == 4
