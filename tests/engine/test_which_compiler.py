"""Numba compiles all that we write, and the translator only what designers write."""

import importlib
import pkgutil
import subprocess
import sys

import numba
import pytest

import sim
from sim.compiler import machine
from sim.engine import loop, rule_functions
from sim.engine.bridge.kernel import Kernel
from sim.engine.experiment import plan
from sim.engine.observer import Observer
from sim.learning import actor_critic
from sim.learning.preparing import with_learning
from sim.observers.block import play_block
from sim.studies.shared.settings import Watcher
from tests.kit.writing import totals, write_game

ENGINE = (
    "sim.engine.loop",
    "sim.learning.",
    "sim.solving.",
    "strategies.random",
    "strategies.lookahead",
    "strategies.mcts",
)


def descendants(cls):
    return [kin for child in cls.__subclasses__() for kin in (child, *descendants(child))]


def is_numbas(kernel):
    options = kernel.dispatcher.targetoptions
    return isinstance(kernel.dispatcher, numba.core.registry.CPUDispatcher) and options["nogil"]


@pytest.fixture
def translated(monkeypatch):
    """The function of each task that is given to the translator, whether or not its code is in the cache."""
    functions, address_of = [], machine.address_of

    def spy(task, *more):
        functions.append(task.function)
        return address_of(task, *more)

    monkeypatch.setattr(machine, "address_of", spy)
    rule_functions._functions.cache_clear()
    return functions


@pytest.mark.parametrize(
    "strategy", ["random", "lookahead", "mcts:rollouts=5", "perfect", "learned:effort=0.002"]
)
def test_the_loop_and_our_strategies_are_numbas(strategy, translated):
    experiment = with_learning(plan("pig", seed=1, strategies=[strategy], rules={"goal": 20}), 1, Watcher())
    assert play_block(experiment, 0, 5).tally.games == 5
    kernel = rule_functions._kernel_of(experiment.lineup[0].strategy.function)
    for used in (kernel, loop.play_games):
        assert is_numbas(used) and used.dispatcher.nopython_signatures
    assert experiment.game.module.play in translated
    assert not [function for function in translated if function.__module__.startswith(ENGINE)]


def test_the_steps_and_the_optimiser_are_numbas():
    assert all(map(is_numbas, (loop.step, actor_critic.update, actor_critic.publish)))


def test_no_observer_goes_through_the_translator(translated):
    sim.run("pig", games=10, seed=1)
    sim.unfold("pig", games=10, seed=1)
    for module in pkgutil.walk_packages(sim.observers.__path__, "sim.observers."):
        importlib.import_module(module.name)
    methods = {method for cls in descendants(Observer) for method in vars(cls).values() if callable(method)}
    assert len(methods) > 20 and translated and not methods.intersection(translated)
    assert len(loop.play_games.dispatcher.nopython_signatures) >= 2


def test_editing_a_game_compiles_no_kernel(tmp_path, monkeypatch):
    assert totals(write_game(tmp_path, "state.total = 1"))[0] == 1
    monkeypatch.setattr(Kernel, "_compile", lambda *_: pytest.fail("a kernel was compiled again"))
    game = write_game(tmp_path, "state.total = 2")
    game.write_text(game.read_text().replace("total: int", "more = kit.pile(300)\n    total: int"))
    assert totals(game)[0] == 2


def test_help_describe_and_report_import_no_compiler(tmp_path):
    sim.run("pig", games=100, seed=1, out=tmp_path / "saved")
    script = """
import sys
from sim.cli.main import simulate
for words in ("--help", "describe pig", "describe dominion", "report saved -o page.html"):
    assert simulate(words.split()) == 0
    assert not {"numba", "llvmlite"} & sys.modules.keys(), words
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
