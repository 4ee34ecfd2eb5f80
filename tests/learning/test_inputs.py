"""What a learner is given beyond the fields: entries, seats, memory and a mentor's advice."""

from dataclasses import replace
from pathlib import Path

import pytest

import sim
from benchmarks.planted.cases import path_of
from sim.engine.copying import copy_steps
from sim.engine.experiment import plan
from sim.engine.observation import seen
from sim.engine.player import read_player
from sim.engine.seating import new_match
from sim.kit import layout, views
from sim.kit.codes import code_of
from sim.kit.search import copy_used
from sim.learning import tables
from sim.learning.cache import TrainingCache
from sim.learning.encoder import Encoder, fill_encoder
from sim.learning.features import features_of
from sim.learning.lineups import with_lineup
from sim.learning.mentors import with_learnt
from sim.learning.network import FIRST_SEEN, InputLayout, Slot
from sim.learning.policy import new_workspace
from sim.learning.readings import Readings
from sim.learning.survey import Design
from sim.learning.trainer import Bonus, League, ThreadPool, Trainer
from sim.learning.training import Training, TrainingRequest
from sim.observers.block import play_block
from sim.replaying.playthrough import Playthrough
from tests.learning.conftest import BRIEF, taught
from tests.learning.test_strength import DOORS, found

SIGNALS, CLAIMS = (Path(__file__).with_name(name) for name in ("signals.py", "claims.py"))


def test_it_judges_an_option_by_the_entry_that_it_indexes():
    """The game has no score and no redeal, so neither names nor imagining can tell the plots apart."""
    assert found(CLAIMS, "win.player1", "learned:effort=0.02", "random", games=1000).low > 0.9


def test_plain_python_reads_the_same_parts_and_entries():
    compiled, plain = (
        sim.run(CLAIMS, strategies=["learned:effort=0.02"], games=3, seed=1, jit=jit) for jit in (True, False)
    )
    assert compiled.rows.equals(plain.rows)


def test_a_seat_is_read_from_the_one_that_looks():
    experiment = plan(CLAIMS, seed=1)
    state = new_match(experiment, False).blank
    state.owners[4, 5] = 1
    features = [
        [one for one in features_of(experiment, seat) if one.name == "owners.values: top: seat"]
        for seat in (0, 1)
    ]
    encoder, values = views.new(layout.shape_of(Encoder)), layout.scratch("q", 17)
    fill_encoder(encoder, features, lambda feature, seat: range(1, 17), 17)
    for seat, places_on in ((0, 1), (1, 0)):
        encoder.encode(state, seat, views.new(layout.shape_of(Readings)), values)
        assert layout.as_array(values).nonzero()[0].tolist() == [1 + places_on]


def test_it_remembers_an_open_answer_and_not_a_secret_one():
    learner = "learned:effort=0.01"
    assert found(SIGNALS, "win.seat2", learner).value > 0.9
    whispered = found(SIGNALS, "win.seat2", learner, rules={"whispered": True}, games=10_000)
    assert whispered.value == pytest.approx(1 / 3, abs=0.02)


def test_the_solver_knows_what_it_remembers():
    """Were the answers left out of a position, the solver would merge the three doors, and give a third."""
    exact = sim.solve(SIGNALS, strategies=["learned:effort=0.01"]).metrics.value["win.seat2"]
    played = found(SIGNALS, "win.seat2", "learned:effort=0.01", games=40_000)
    assert exact > 0.9 and exact == pytest.approx(played.value, abs=0.005)


def test_a_mentor_makes_a_short_training_strong():
    alone, mentored = (
        found("pig", "win.player1", f"{BRIEF},from={mentor}", "hold") for mentor in ("nothing", "hold")
    )
    assert alone.high < mentored.low and mentored.high > 0.48


def test_a_mentor_passes_on_no_secret():
    blind = found(DOORS, "end.win", f"{BRIEF},from=cheat", players=1, rules={"hint": 0}, games=20_000)
    assert blind.value == pytest.approx(1 / 3, abs=0.012)


def test_with_no_weights_it_makes_its_mentors_moves():
    experiment = taught("pig", f"{BRIEF},from=hold:at=7")
    learner = experiment.lineup[0]
    blank = replace(learner.learnt, weights=bytes(len(learner.learnt.weights)))
    ours, theirs = (
        play_block(with_lineup(experiment, player), 0, 300).tally["turns"]
        for player in (
            replace(learner, learnt=blank),
            read_player(experiment.game, "hold:at=7", experiment.rules),
        )
    )
    assert (ours == theirs).all()


def test_learn_says_where_it_departs_from_its_mentor():
    result = sim.learn("pig", builds_on="hold:at=5", effort=0.02, games=500, seed=1)
    first, *others = (finding.text for finding in result.findings if finding.topic == "departures")
    assert result.facts.builds_on == "hold:at=5" and first.startswith("It builds on hold:at=5")
    assert others[0].startswith("Where hold:at=5 would choose push.hold") and others[0].endswith(
        "chooses push.roll."
    )


def test_a_player_that_only_echoes_its_mentor_is_not_told_that_it_has_learnt_all():
    """Nothing tells the doors apart, so there is nothing to add to any way of choosing among them."""
    settings = {"players": 1, "rules": {"hint": 0}, "games": 500, "seed": 1}
    result = sim.learn(DOORS, builds_on="cheat", effort=0.002, **settings)
    (curve,) = (finding for finding in result.findings if finding.topic == "curve")
    assert result.facts.only_echoes and curve.text.startswith("It has found little to add to cheat")


def test_the_last_to_be_asked_plays_no_better_when_all_choose_at_once():
    """The game is the same for both seats, so any gap between them is the learner's."""
    first = found(path_of("bazaar"), "win.seat1", "learned:effort=0.01", rules={"fault": "weak"}, games=6000)
    assert first.value == pytest.approx(0.5, abs=0.025)


def test_an_option_is_seen_with_each_changed_number_at_its_new_value():
    experiment = plan("pig", seed=1)
    pot = Slot("pot", 0, -1, knots=8, scale=0.5, usual=0, reach=4.0, changes=True)
    inputs = InputLayout((pot,), imagines=True, foresees=False, lead_steps=1.0, sees_afterstate=True)
    workspace = new_workspace(inputs.new_network(experiment, 2, 0), (), 1.0)
    workspace.values[FIRST_SEEN], workspace.after[FIRST_SEEN] = 4, 11
    workspace.add_changes()
    given = tables.columns(workspace.inputs)[: workspace.input_count]
    knots = next(line.first for line in inputs.lines() if line.name[::3] == ("pot", "is")) - 1
    # It leaves knot 2, and comes to rest halfway between knots 5 and 6.
    moved = {row - knots: amount for row, amount in given.tolist() if 0 < row - knots <= pot.knots}
    assert moved == {2: -1.0, 5: 0.5, 6: 0.5}


def test_a_trainer_pays_for_chosen_moves_and_meets_a_pool():
    table = plan("pig", seed=1, strategies=[BRIEF])
    training = Training(TrainingRequest(table, 0.004, 1), pool := ThreadPool(1), TrainingCache(None), print)
    timid = read_player(table.game, "hold:at=2", table.rules)

    def turns(bonus, opponents=()):
        model = training._trainer(0, Design())
        trainer = Trainer(
            model.table, model.untrained, model.hyperparameters, 50, League(opponents, bonus=bonus)
        )
        trainer.initialise(4)
        while trainer.progress.decisions < trainer.hyperparameters.decisions:
            trainer.train_one_batch(pool)
        player = with_learnt(table, table.lineup[0], trainer.learnt(8.0))
        length = play_block(with_lineup(training.table, player), 0, 200).tally["turns"].sum() / 200
        return length, trainer.progress.decisions / trainer.progress.games

    hold = code_of(("push", "hold"))
    (usual, own), (paid, _) = turns(Bonus()), turns(Bonus((hold,), purse=20, until=100))
    assert paid > 2 * usual  # Holding early and often makes for long games.
    assert turns(Bonus(), [timid])[1] < 0.9 * own  # Against the pool, only one seat's decisions are its own.


@pytest.mark.parametrize("game", ["catan", CLAIMS])
def test_a_copy_of_the_used_parts_is_the_same_game(game):
    experiment = plan(game, seed=1, strategies=["random"], jit=False)
    steps = tables.numbers_of(copy_steps(experiment.game.state_shape, experiment.players))
    playthrough, size = Playthrough(experiment, 0), experiment.game.state_shape.size
    target = views.clone(playthrough.state)
    assert len(steps)
    for move in range(5 if game == CLAIMS else 60):
        playthrough.legal()
        playthrough.make(playthrough.choose())
        if move % 4 == 0:
            views.raw(target)[:] = 0x55
            copy_used(playthrough.state, target, size, steps)
            assert seen(target, None) == seen(playthrough.state, None)
            assert (views.raw(target) == 0x55).sum() > 5000  # The spare room, which was not copied.
