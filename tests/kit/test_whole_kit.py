import importlib.util
import linecache
import types
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import sim
from tests.kit.writing import HEAD, block_of, totals, write_game

CARAVAN = Path(__file__).parent / "games" / "caravan.py"


@pytest.mark.parametrize(
    "settings",
    [
        {"players": 3, "strategies": ["random"], "rules": {"ties": "drawn"}},
        {"players": 5, "strategies": ["trader:thrift=4", "random:luck=0.9", "trader"]},
    ],
)
def test_compiled_and_plain_play_give_identical_tallies(settings):
    compiled, plain = (block_of(CARAVAN, 25, jit=jit, **settings).tally for jit in (True, False))
    assert compiled == plain
    assert all(compiled.total(column) for column in ("count.find", "count.ruin", "measure.checksum"))


def test_a_team_shares_its_win():
    rows = block_of(CARAVAN, 500, rules={"ties": "drawn"}).rows
    won = rows["ending"] == "win"
    assert 0 < won.sum() < 500
    assert (rows["won.seat1"] == rows["won.seat3"]).all()
    assert (rows["won.seat1"] != rows["won.seat2"])[won].all()


def test_roles_are_dealt_apart_from_seats_and_strategies():
    rows = block_of(CARAVAN, 4000, strategies=["trader", "random"]).rows
    for seat in (1, 4):
        for is_trader in (True, False):
            roles = rows[f"role.seat{seat}"][(rows[f"player.seat{seat}"] == 1) == is_trader]
            counts = [(roles == role).sum() for role in ("baker", "smith", "thief", "monk")]
            assert stats.chisquare(counts, np.array([1, 1, 1, 2]) * len(roles) / 5).pvalue > 0.001


def test_role_shares_and_match_ups_are_those_of_the_games_played():
    rows = block_of(CARAVAN, 3000).rows
    roles, won = (np.array([rows[f"{part}.seat{k}"] for k in (1, 2, 3, 4)]) for part in ("role", "won"))
    shares = won / won.sum(axis=0)

    def share(role, other):
        met = (roles == role).any(axis=0) & (roles == other).any(axis=0)
        return (shares * (roles == role)).sum(axis=0)[met].mean()

    result = sim.run(CARAVAN, games=3000, seed=1)
    for role in ("smith", "monk"):
        assert result.metrics.loc[f"win.role.{role}", "value"] == pytest.approx(share(role, role))
    matchups = result.tables["matchups"].set_index(["role", "opponent"])["value"]
    assert matchups["smith", "baker"] == pytest.approx(share("smith", "baker"))
    assert result.metrics.loc["win.role.smith", "low"] > result.metrics.loc["win.role.baker", "high"]
    assert "smith" in result.to_text()


CHANCE = """\
state.pile.extend(range(4))
state.pile.shuffle(dice)
for card in state.pile:
    state.total = 4 * state.total + card
state.total = 4 * state.total + state.pile.draw_blind(dice)
state.total = 6 * state.total + dice.roll() - 1
state.total = 2 * state.total + dice.chance(0.5)"""


def test_shuffles_draws_and_dice_are_uniform_and_independent(tmp_path):
    _, counts = np.unique(totals(write_game(tmp_path, CHANCE), 100_000), return_counts=True)
    assert len(counts) == 24 * 4 * 6 * 2
    assert stats.chisquare(counts).pvalue > 0.001


def test_a_choice_is_compared_by_its_word(tmp_path):
    body = """\
for word in WORDS:
    state.total = 2 * state.total + (state.phase == word)
state.phase = "buy" if state.total == 0 else "sell"
state.total = 2 * state.total + (state.phase != "buy")"""
    game = write_game(tmp_path, body, 'WORDS = ["sell", "buy"]')
    for word in ("sell", "café", "продать", "🎲"):
        game.write_text(text := game.read_text().replace("sell", word))
        assert totals(game)[0] == totals(game, jit=False)[0] == 0b011
        game.write_text(text.replace(word, "sell"))


def test_piles_do_what_the_reference_says(tmp_path):
    body = """\
pile, hands = state.pile, state.hands
pile.extend([5, 3, 8, 1])
assert pile.take(0) == 5 and list(pile) == [1, 3, 8]
pile.insert(1, 7)
pile.remove(3)
pile.reverse()
assert list(pile) == [8, 7, 1] and pile.draw() == 1 and pile[-1] == 7
pile.move_to(hands[0])
hands.rotate()
assert not pile and not hands[0] and list(hands[1]) == [8, 7]
hands.swap(0, 1)
hands[0].extend([9, 2])
hands[0].rotate(1)
assert list(hands[0]) == [2, 8, 7, 9]
hands[0].sort()
state.total = hands[0].index(8)"""
    assert totals(write_game(tmp_path, body), jit=False)[0] == 2


def test_a_module_is_a_game(tmp_path):
    spec = importlib.util.spec_from_file_location("mine", write_game(tmp_path, "state.total = 7"))
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    assert sim.run(module, games=10, seed=1).metrics.loc["total.mean", "value"] == 7


def run_cell(notebook, name, text):
    linecache.cache[name] = (len(text), None, text.splitlines(True), name)  # As IPython does.
    exec(compile(text, name, "exec"), vars(notebook))


def test_a_notebook_is_a_game_and_its_cells_may_be_run_again():
    notebook = types.ModuleType("__main__")
    run_cell(notebook, "<cell-1>", HEAD)
    cell = "def play(state, rules, move, dice):\n    state.win(sum(k for k in range({})))\n"
    for seat in (1, 2):
        run_cell(notebook, f"<cell-{1 + seat}>", cell.format(seat))
        assert sim.run(notebook, games=10, seed=1).metrics.loc[f"win.seat{seat}", "value"] == 1
    run_cell(notebook, "<cell-4>", cell.format(3))
    with pytest.raises(sim.GameError, match="<cell-4>, line 2: there is no seat 3"):
        sim.run(notebook, games=10, seed=1)
