"""A training depends on its seed alone."""

import os
import subprocess
import sys

import pytest

import sim
from sim.learning import training
from sim.studies.shared.settings import Watcher
from tests.learning.conftest import BRIEF, taught
from tests.learning.test_inputs import CLAIMS
from tests.learning.test_strength import DOORS


def file_of(*arguments, **settings):
    return taught(*arguments, **settings).lineup[0].learnt.to_bytes()


@pytest.mark.parametrize("game", ["pig", "menagerie"])
def test_threads_have_no_part_in_it(shelf, game):
    assert file_of(game, threads=1) == file_of(game, threads=3)


def test_another_seed_gives_another_player():
    assert file_of("pig") != file_of("pig", f"{BRIEF},seed=2")


def test_the_processor_has_no_part_in_it(tmp_path):
    script = f"import sys; from {__name__} import file_of; sys.stdout.buffer.write(file_of('pig'))"
    plainest = {**os.environ, "NUMBA_CPU_NAME": "generic", "PLAYTESTER_CACHE": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=plainest) == file_of("pig")


@pytest.mark.parametrize("stop_at", [0.03, 0.6])
def test_an_interrupted_training_carries_on(shelf, monkeypatch, stop_at):
    class Stopping(Watcher):
        def __init__(self, at):
            self.at, self.shares = at, []

        def training(self, share):
            self.shares.append(share)
            if share > self.at:
                raise KeyboardInterrupt

    monkeypatch.setattr(training, "SAVING_SECONDS", 0)
    learner = "learned:effort=0.001"
    whole, first, second = file_of("pig", learner), Stopping(stop_at), Stopping(1)
    with pytest.raises(KeyboardInterrupt):
        file_of("pig", learner, watcher=first)
    assert file_of("pig", learner, watcher=second) == whole
    assert second.shares[0] > stop_at and second.shares[-1] == 1


def test_it_is_trained_once(simulate):
    line = f"simulate pig -s {BRIEF},seed=77 --games 10"
    simulate(f"{line} --seed 1")
    assert "teaching itself" not in simulate(f"{line} --seed 2").err


def test_plain_python_makes_the_same_moves():
    compiled, plain = (
        sim.run("menagerie", strategies=[BRIEF], games=10, seed=1, jit=jit) for jit in (True, False)
    )
    assert compiled.rows.equals(plain.rows)


def test_a_game_that_never_ends_is_refused(simulate):
    ran = simulate(f"simulate {DOORS} -s learned --set ends=false")
    assert ran.status == 2 and "games of random play came to an end" in ran.err


def test_a_fault_in_the_game_is_told_with_its_line(simulate):
    ran = simulate(f"simulate learn {DOORS} --set breaks=true")
    assert ran.status == 2 and "the door is stuck" in ran.err and "doors.py, line" in ran.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pig -s learned:effort=1e9", "1,000"),
        ("learn pig --effort 0", "--effort"),
        ("learn pig --against hlod", "Did you mean 'hold'"),
        ("learn orchard --against fullest", "only in a game where it has rivals"),
        ("learn pig -o pig.py", "End its name with .player"),
        ("learn pig -o nowhere/pig.player", "its folder does not exist"),
        ("pig -s learned:from=hlod", "Did you mean 'hold'"),
        ("learn pig --from learned", "only on a strategy that is written out"),
        ("pig -s learned:from=hold:mistakes=0.1", "a ban, a guide or mistakes"),
        (f"{CLAIMS} -s learned:from=greedy", "has no redeal function"),
        ("pig -s mcts:guide=hlod", "Did you mean 'hold'"),
    ],
)
def test_bad_input_is_refused_before_any_training(simulate, line, cause):
    ran = simulate(line)
    assert ran.status == 2 and cause in ran.err and "teaching" not in ran.err
