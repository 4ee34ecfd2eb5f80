import json

import pytest

from sim.engine.experiment import plan
from sim.errors import GameError
from sim.loading.game import load_game
from sim.observers.block import play_block
from sim.runner import job as job_module
from sim.runner.job import Job
from sim.runner.total import Difference
from sim.studies.shared.session import Session
from sim.studies.shared.settings import Settings


def pig(goal=30, **settings):
    return plan(load_game("pig"), seed=3, rules={"goal": goal}, **settings)


def play(job, games, **settings):
    with Session("run", "pig", {}, Settings.read(settings)) as session:
        return session.play([job], games)[0]


def test_a_job_adds_up_to_the_same_however_it_is_cut():
    job = Job((pig(), pig(31), pig(strategies=["hold:at=12", "random"]), pig()))
    whole = play(job, 3000, threads=1)
    assert job.stride == 2
    assert whole == play(job, 3000, threads=5) == job.play(0, 3000)
    assert whole == job.play(0, 1) + job.play(1, 38) + job.play(38, 3000)
    assert whole == job.from_json(json.loads(json.dumps(whole.to_json())))

    first, second = (play_block(each, 0, 3000) for each in job.experiments[:2])
    changed = [index for index in range(3000) if first.outcomes[index] != second.outcomes[index]]
    longer = [index for index in range(3000) if first.turns[index] != second.turns[index]]
    assert whole.differences[0] == Difference(len(changed), len({*changed, *longer}), tuple(changed[:3]))
    assert whole.differences[2] == Difference(0, 0, ())


def test_examples_prefer_a_changed_winner_to_a_changed_length():
    lengths, winner = Difference(0, 2, (1, 2)), Difference(1, 5, (9,))
    assert lengths + winner == winner + lengths == Difference(1, 7, (9,))
    assert lengths + Difference(0, 2, (7, 8)) == Difference(0, 4, (1, 2, 7))


def test_the_lowest_failing_game_is_reported_whichever_experiment_it_is_in(monkeypatch):
    def failing(experiment, lo, hi, **settings):
        if lo <= (index := {30: 900, 31: 123}[experiment.rules["goal"]]) < hi:
            raise GameError(f"game {index}")
        return play_block(experiment, lo, hi, **settings)

    monkeypatch.setattr(job_module, "play_block", failing)
    with pytest.raises(GameError, match="game 123"):
        Job((pig(), pig(31))).play(0, 1000)
