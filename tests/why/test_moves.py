"""`moves`, and `components` and `balance` on cards that are bought, against exact answers."""

import pytest

import sim
from sim.engine.experiment import plan
from sim.runner.job import Job
from sim.studies.moves.losses import LOSS, losses_in
from tests.studies.games import covers, said, untimed
from tests.why.conftest import MARKET, PLANTED, warnings_of


def moves(**settings):
    return sim.moves(PLANTED, **{"games": 20_000, "seed": 1, "threads": 1} | settings)


def test_the_witch_is_missed_as_much_as_the_baseline_says():
    table = {"rules": {"kingdom": "witches"}, "strategies": ["money:card=Witch"]}
    result = sim.moves("dominion", only="buy.witch", games=10_000, seed=1, **table)
    found = result.metrics.loc["buy", "Witch", "loss_if_banned"]
    assert found["low"] < 0.451 < found["high"] < found["low"] + 0.02
    assert list(result.rows)[:2] == ["question", "answer"]


@pytest.mark.parametrize("strategies", [["random"], ["random", "random:mistakes=1"]])
def test_intervals_cover_exact_losses_about_95_times_in_100(strategies):
    exact, covered = {("road.high",): 0.45 / 3, ("road.low",): -0.45 / 6}, []
    for seed in range(150):
        job = Job.under_bans(
            plan(PLANTED, seed=seed, rules={"shortcut": 0.45}, strategies=strategies), list(exact)
        )
        for ban, loss in losses_in(job, job.play(0, 2000)).items():
            covered.append(loss.estimate(LOSS).low < exact[ban] < loss.estimate(LOSS).high)
    assert 0.92 < sum(covered) / len(covered) < 0.995


def test_counts_are_exact():
    result = moves(metrics=["offered.*", "chosen.*", "pick_rate", "turn.mean"])
    exact = {"offered.per_game": 2, "chosen.per_game": 2 / 3, "pick_rate": 1 / 3, "turn.mean": 1.5}
    assert all(covers(result, ("road", "high", metric), truth) for metric, truth in exact.items())
    assert covers(result, ("cheer", "loudly", "chosen.per_winner"), 0.5)
    assert result.metrics.loc[("cheer", "loudly", "chosen.per_loser"), "value"] == 0


@pytest.mark.parametrize(
    ("settings", "move", "verdict"),
    [
        ({"rules": {"shortcut": 0.45}}, "road.high", "essential"),
        ({"rules": {"swamp": 0.3}}, "road.low", "harmful"),
        ({"strategies": ["climber"]}, "road.low", "dead"),
    ],
)
def test_a_planted_move_is_flagged_first(settings, move, verdict):
    result = moves(**settings, only=["road.*", "cheer.*"])
    assert result.about["flagged"][0] == {"move": move, "verdict": verdict}
    assert move in result.findings[0].text
    assert "cheer" not in " ".join(warnings_of(result))


def test_a_planted_pair_is_first_and_is_confirmed(page_of):
    result = moves(rules={"outfit": 0.32})
    pair = result.about["pairs"][0]
    assert ({pair["first"], pair["second"]}, pair["verdict"]) == ({"sword.true", "shield.true"}, "together")
    assert pair["low"] < -0.32 / 4 < pair["high"]
    assert covers(result, (*pair["first"].split("."), f"interaction.{pair['second']}"), -0.32 / 4)
    assert "Moves that go together" in page_of(result)


def test_a_sound_game_has_nothing_flagged():
    assert sum(bool(warnings_of(moves(seed=seed, games=400, pairs=3))) for seed in range(20)) <= 1


def test_two_moves_that_are_often_all_there_is_are_no_pair():
    assert "together:" not in said(sim.moves("bejeweled", only="swap.*", pairs=2, games=3000, seed=1))


def test_a_question_with_one_answer_and_a_strategy_that_fails_under_a_ban():
    result = moves(strategies=["climber"], games=2000)
    assert "“sword” is hardly a decision for these players: sword.true is 100%" in said(result)
    (failure,) = (each for each in result.findings if "play fails under a ban on road.middle" in each.text)
    with pytest.raises(sim.GameError, match="climber"):
        sim.run(PLANTED, strategies=["climber:ban=road.middle", "climber"], games=100)
    assert "ban=road.middle" in failure.command
    assert ("road", "middle", "loss_if_banned") not in result.metrics.index


def test_a_game_for_the_score_is_judged_by_the_score():
    result = sim.moves("kuhn_poker", only="fold", games=4000, seed=1)
    # Never folding turns a loss of 1 into a showdown worth 0 on average, 3/16 of the time.
    assert covers(result, ("fold", "", "score_loss_if_banned"), -3 / 16)
    assert result.about["stake"] == "score_loss_if_banned"


def test_threads_a_folder_and_plain_python_give_the_same(tmp_path):
    settings = {"rules": {"shortcut": 0.3}, "games": 60, "only": "road.*", "pairs": 2}
    whole = moves(**settings)
    assert moves(**settings, jit=False).rows.equals(whole.rows)
    moves(**settings | {"games": 25}, out=tmp_path, keep_games=True)
    assert untimed(moves(**settings, threads=2, out=tmp_path, keep_games=True)) == untimed(whole)
    assert sim.load(tmp_path).rows.equals(whole.rows)


def test_precision_is_of_the_losses():
    result = moves(only="road.high", games=None, precision=0.02)
    found = result.metrics.loc["road", "high", "loss_if_banned"]
    assert result.ok
    assert 0.01 < found["high"] - found["value"] <= 0.02


def test_components_judges_bought_cards_and_calls_none_fine_unmeasured(page_of):
    result = sim.components(MARKET, games=10_000, seed=1)
    assert covers(result, ("charms", "Orb, Great", "loss_if_banned"), 0.075 * 6 / 3)
    assert result.about["flagged"][0] == {
        "table": "charms",
        "component": "Orb, Great",
        "verdict": "too strong",
    }
    assert "Relic is not measured" in said(result)
    assert "Relic" not in " ".join(each.text for each in result.findings if each.level == "fine")
    assert "How much each card is missed" in page_of(result)


def test_balance_finds_the_cost_that_tames_a_card():
    card = "charms.Orb, Great"
    aim = {"vary": {f"{card}.cost": range(1, 8)}, "targets": f"{card}.loss_if_banned<0.065"}
    assert sim.balance(MARKET, **aim, games=20_000, seed=1).about["best"] == {f"{card}.cost": 5}


@pytest.mark.parametrize(
    ("game", "vary", "target", "cause"),
    [
        (MARKET, "charms.Rod.cost=1,2", "charms.Relic.loss_if_banned<0.1", "ever offered"),
        (MARKET, "charms.Rod.cost=1,2", "charms.Rodd.loss_if_banned<0.1", "Did you mean 'Rod'"),
        ("dominion", "cards.Witch.cost=5,6", "cards.Witch.worth<0.1", "Aim at cards.Witch.loss_if_banned"),
        ("kuhn_poker", "player1.mistakes=0,1", "leader_wins.at10>0.5", "never came up"),
    ],
)
def test_balance_refuses_what_it_cannot_measure(game, vary, target, cause):
    with pytest.raises(sim.BadInput, match=cause):
        sim.balance(game, vary=vary, targets=target)


NAMED_BY_QUESTION = """\
from sim import kit

PLAYERS = 2

class State(kit.State):
    column: int

def turn(state, rules, dice):
    state.column, _ = state.ask(state.seat, "where", [(0, 1), (1, 2)])
    if state.ask(state.seat, "do", ["go", "{last}"]) == "{last}":
        state.win(state.seat)

@kit.move_name
def kind(state, rules, move):
    question, answer = move
    return ("do", answer) if question == "do" else question
"""


def test_names_follow_the_turn_whatever_is_in_the_cache(tmp_path):
    """The second game has the first one's namer. The third has its turn, which is then never translated."""
    for name, last, verb in (("a", "stop", sim.moves), ("b", "halt", sim.run), ("c", "halt", sim.moves)):
        (game := tmp_path / f"{name}.py").write_text(NAMED_BY_QUESTION.format(last=last))
        result = verb(game, games=50, seed=1, threads=1)
    assert set(result.rows["answer"]) >= {"go", "halt"}
