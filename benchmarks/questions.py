"""The speed of stepping a game from outside, and what a designer's own questions cost."""

import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import numba
import numpy as np

import sim
from benchmarks.timing import Ratio, in_turn, peak_megabytes, simulate

ENV_GAMES, KERNEL_GAMES = 300, 1_000_000
SMALL_RUN, LARGE_RUN = "2e5", "2e6"
SPLIT = """

@kit.split
def hand_cost(state, rules, seat):
    return sum(card.cost for card in state.hands[seat])
"""


def steps_a_second(env: Any) -> float:
    """Random games by PettingZoo's usual loop, which takes an observation at every step."""
    dice, steps, start = np.random.default_rng(1), 0, time.process_time()
    for seed in range(ENV_GAMES):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            legal = np.flatnonzero(seen["action_mask"])
            env.step(None if terminated or truncated else int(legal[int(dice.random() * len(legal))]))
            steps += 1
    return steps / (time.process_time() - start)


def environment() -> Iterator[Ratio]:
    if not (find_spec("pettingzoo") and find_spec("pygame")):
        print("PettingZoo is left out. Install it with: .venv/bin/pip install '.[peers]'", file=sys.stderr)
        return
    from pettingzoo.classic.connect_four import connect_four

    ours = partial(steps_a_second, sim.env("connect_four"))
    for name, theirs, target in (
        ("own", connect_four.env(), 1),
        ("own, unwrapped", connect_four.raw_env(), None),
    ):
        rate, peers = in_turn(ours, partial(steps_a_second, theirs))
        yield Ratio(
            f"Connect Four through sim.env / PettingZoo's {name}", rate, peers, "steps/s", at_least=target
        )


@numba.njit
def play_at_random(game: Any, games: int) -> int:
    wins = 0
    for index in range(games):
        game.new_game(index)
        while not game.state.is_over():
            game.play(game.dice.choice(game.legal))
        wins += game.state.has_won(0)
    return wins


def kernel() -> Iterator[Ratio]:
    stepper = sim.start("connect_four", seed=1).stepper()

    def stepped(games: int = KERNEL_GAMES) -> float:
        start = time.perf_counter()
        play_at_random(stepper, games)
        return games / (time.perf_counter() - start)

    def run(games: int = KERNEL_GAMES) -> float:
        return (
            games
            / sim.run("connect_four", strategies="random", games=games, seed=1, threads=1).timing[
                "play_seconds"
            ]
        )

    stepped(1), run(1)  # These compile.
    ours, runs = in_turn(stepped, run)
    yield Ratio(
        "Connect Four from an @njit kernel / a run, on one thread", ours, runs, "games/s", at_least=0.7
    )


def nudges() -> Iterator[Ratio]:
    for game in ("bejeweled", "menagerie"):
        answer = simulate("sweep", game, "--each", "--games", "200", "--seed", "1")
        name = f"Runs of sweep {game} --each, but for the baseline / numbers"
        yield Ratio(name, answer["runs"] - 1, len(answer["ranking"]), "", at_most=2)


def memory() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        sim.new(game := Path(folder, "marked.py"), "menagerie")
        game.write_text(game.read_text(encoding="utf-8") + SPLIT, encoding="utf-8")
        folders = (str(Path(folder, str(number))) for number in count())
        for name, words, saves, most in (
            ("seats' rows", [str(game), "--keep-games"], True, 1.5),
            ("a split of each seat", [str(game), "--by", "hand_cost"], False, 1.1),
            ("--start", ["menagerie", "--start", "0@5"], False, 1.1),
            ("sweep --each", ["sweep", "menagerie", "--each", "wage"], False, 1.1),
        ):
            _, large, small = (  # The first compiles.
                peak_megabytes(
                    *words, "--seed", "1", "--games", games, *(["--out", next(folders)] if saves else [])
                )
                for games in ("10", LARGE_RUN, SMALL_RUN)
            )
            yield Ratio(
                f"Peak memory, {name}, {LARGE_RUN} games / {SMALL_RUN}", large, small, "MB", at_most=most
            )


def measure() -> Iterator[Ratio]:
    yield from environment()
    yield from kernel()
    yield from nudges()
    yield from memory()
