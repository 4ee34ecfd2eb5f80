"""What may be an option, and how many there may be."""

import itertools

import pytest

import sim
from tests.kit.writing import marked_line, totals

GAME = """\
import itertools
from sim import kit

PLAYERS = 1
HANDS = [(), (4,), (2, 9)]
ROADS = [frozenset((1, 2)), frozenset((2, 5))]

class State(kit.State):
    total: int
    edge: tuple[int, int]

def turn(state, rules, dice):
    hand = [dice.roll(1) + step for step in (6, 2, 2, 4)]
    {turn}
    state.win(0)

@kit.measure
def total(state, rules):
    return state.total

@kit.strategy
def last(state, rules, legal, dice):
    return legal[-1]

@kit.strategy
def heaviest(state, rules, legal, dice):
    return max(legal, key=sum)
"""
SUBSETS = "[tuple(sorted(some)) for size in range(4) for some in itertools.combinations(hand, size)]"


def written(folder, *lines):
    (path := folder / "game.py").write_text(GAME.format(turn="\n    ".join(lines)))
    return path


def test_sorted_tuples_of_any_length_are_options(tmp_path, capsys):
    game = written(
        tmp_path,
        f"for card in state.ask(0, 'play', {SUBSETS}):",
        "    state.total = 10 * state.total + card",
    )
    subsets = (sorted(some) for size in range(4) for some in itertools.combinations([7, 3, 3, 5], size))
    compiled = totals(game, 200, strategies=["random"]).tolist()
    assert set(compiled) == {int("".join(map(str, [0, *some]))) for some in subsets}
    assert compiled == totals(game, 200, strategies=["random"], jit=False).tolist()
    assert totals(game, strategies=["heaviest"]).tolist() == [357]
    assert "plain Python" not in capsys.readouterr().err


def test_an_option_may_hold_tuples_and_frozensets_of_any_length(tmp_path, capsys):
    game = written(
        tmp_path,
        "verb, cards = state.ask(0, 'do', [('keep', ()), ('meld', tuple(sorted(hand)))])",
        "road, held = state.ask(0, 'road', ROADS), state.ask(0, 'hold', HANDS)",
        "state.edge = state.ask(0, 'edge', [tuple(sorted(hand[at : at + 2])) for at in range(3)])",
        "state.total = 1000 * sum(cards) + 100 * sum(road) + 10 * len(held) + state.edge[1]",
    )
    assert totals(game, strategies=["last"]).tolist() == [18_725]
    assert "plain Python" not in capsys.readouterr().err
    captions = [
        frame["caption"]
        for frame in sim.replay(game, strategies=["last"], seed=1, index=0).to_dict()["frames"]
    ]
    assert "do.meld.3.3.5.7" in captions[1] and "road.2.5" in captions[2]


@pytest.mark.parametrize(
    ("options", "last"), [("range(8192)", "{}"), ("[(n, n, n, n, n) for n in range(8192)]", "{}[4]")]
)
def test_a_question_may_have_as_many_options_as_the_manual_says(tmp_path, options, last):
    game = written(tmp_path, "state.total = " + last.format(f"state.ask(0, 'pick', {options})"))
    assert totals(game, strategies=["last"]).tolist() == [8191]


def test_the_most_options_leave_room_for_a_list_that_waits_for_the_answer(tmp_path):
    game = written(
        tmp_path,
        "kept = [card for card in range(500)]",
        "state.total = state.ask(0, 'pick', [(n, n, n, n, n) for n in range(8192)])[4] + sum(kept)",
    )
    assert totals(game, strategies=["last"]).tolist() == [8191 + sum(range(500))]


def test_a_list_that_outgrows_a_paused_turn_names_the_question(tmp_path):
    game = written(tmp_path, "while hand:", "    hand += [state.ask(0, 'pick', range(3))] * 300  # here")
    with pytest.raises(sim.GameError, match=f"game.py, line {marked_line(game)}: .* grow without end"):
        sim.run(game, games=1)
