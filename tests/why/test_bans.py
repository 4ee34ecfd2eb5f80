"""`-s NAME:ban=`: which moves a pattern fits, and that a banned player makes none while it has another."""

from dataclasses import replace

import pytest

import sim
from sim.engine import labels
from sim.engine.experiment import plan
from sim.engine.patterns import fits, pattern_of, read_patterns, respelt
from sim.observers.block import play_block
from sim.observers.moves import CHOSEN, FORCED, MoveCounts
from sim.replaying.playthrough import Playthrough
from sim.runner.job import Job

RARE = """
from sim import kit

PLAYERS = 2

class State(kit.State):
    jewels: int

def turn(state, rules, dice):
    finds = ["stone", "stick", "jewel"] if dice.chance(0.002) else ["stone", "stick"]
    state.jewels += state.ask(state.seat, "take", finds) == "jewel"
    state.win(dice.below(2))

@kit.measure
def jewels(state, rules):
    return state.jewels

@kit.strategy
def last(state, rules, legal, dice):
    return legal[-1]

@kit.strategy(ban=1)
def own(state, rules, legal, dice, params):
    return legal[params.ban]
"""


@pytest.fixture(scope="module")
def rare(tmp_path_factory):
    path = tmp_path_factory.mktemp("bans") / "rare.py"
    path.write_text(RARE)
    return str(path)


def freely_chosen(game, player, games=200, **settings):
    counts = (
        Job.summing(MoveCounts(plan(game, seed=2, strategies=[player], **settings)))
        .play(0, games)
        .summed.named
    )
    return {".".join(name) for name, sums in counts.items() if (sums[:, CHOSEN] - sums[:, FORCED]).any()}


@pytest.mark.parametrize("name", [("buy", "A+B, 100%*"), ("bid", "-1"), ("x=y;z",), ("buy", " [Odd] ")])
def test_any_name_has_a_pattern_that_fits_only_it(name):
    assert read_patterns(pattern_of(name)) == (pattern_of(name),)
    assert not {*",;=+*"} & {*pattern_of(name)}
    assert fits(name, [pattern_of(name)])
    assert not fits((*name, "more"), [pattern_of(name)])


def test_a_pattern_takes_the_spelling_of_the_moves():
    known = [("buy", "Council Room"), ("note", "a"), ("note", "A")]
    assert respelt("*.council_room", known) == "*.Council Room"
    assert [respelt(each, known) for each in ("note.a", "note.A", "note.b")] == ["note.a", "note.A", None]


@pytest.mark.parametrize(
    ("game", "player", "move"),
    [
        ("pig", "hold", "push.hold"),  # It never reads its options.
        ("pig", "hold:mistakes=0.5", "push.hold"),
        ("pig", "mcts:rollouts=5", "push.hold"),
        ("forest", "planner", "play.again"),
        ("bejeweled", "collector", "swap.four"),
        ("menagerie", "thrifty", "show.Dragon"),
    ],
)
def test_a_banned_move_is_not_made(game, player, move):
    banned = f"{player}{',' if ':' in player else ':'}ban={move}"
    assert move in freely_chosen(game, player, 30, max_turns=40)
    assert move not in freely_chosen(game, banned, 30, max_turns=40)


def test_a_ban_gives_way_where_there_is_no_other_move():
    free, banned = (plan("pig", seed=1, strategies=[each]) for each in ("hold", "hold:ban=*"))
    assert play_block(free, 0, 500).tally == play_block(banned, 0, 500).tally
    assert free.key != banned.key


@pytest.mark.parametrize("jit", [True, False])
def test_a_move_that_was_never_seen_before_is_banned_from_its_first_time(rare, jit):
    free = plan(rare, seed=1, strategies=["last"], jit=jit)
    found = play_block(free, 0, 2000, rows=True).rows["measure.jewels"]
    assert found.any()
    banned = replace(free, lineup=(free.lineup[0].banned(["*.jewel"]),) * 2)
    labels._names.cache_clear()
    assert not play_block(banned, 0, 2000, rows=True).rows["measure.jewels"].any()
    labels._names.cache_clear()
    game = Playthrough(banned, int(found.argmax()))
    game.legal()
    assert game.name_of(game.choose()) == "take.stick"


def test_a_strategy_keeps_a_parameter_of_its_own_called_ban(rare):
    assert freely_chosen(rare, "own:ban=0") == {"take.stone"}
    assert freely_chosen(rare, "own:ban=0,ban_moves=take.stone") == {"take.stick"}


@pytest.mark.parametrize(
    ("ban", "hint"),
    [("push.hodl", "Did you mean 'push.hold'"), ("hold", r"Did you mean '\*.hold'"), ("", "ban")],
)
def test_an_unknown_move_gets_the_nearest(ban, hint):
    with pytest.raises(sim.BadInput, match=hint):
        sim.run("pig", strategies=[f"hold:ban={ban}"])


def test_a_study_can_change_a_ban():
    result = sim.compare("pig", changes="player1.ban=PUSH.hold", games=200, seed=1)
    assert result.metrics.loc["win.player1", "after"] == 0
