"""Random games of the example files, and of tic-tac-toe on a grid, beside OpenSpiel's and pgx's.

Each has one core. The peers come with the `peers` extra. PEERS_PYTHON may name the Python of another
environment that has them. This file is also the script which that Python runs, so it imports nothing of ours
until it measures.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchmarks.timing import Ratio

GRID = str(Path(__file__).with_name("grid_tic_tac_toe.py"))
# Our game, the peers' name for it, how many games we play (for about a second), and the target beside pgx.
GAMES = {
    "tic-tac-toe in bits": ("tic_tac_toe", "tic_tac_toe", "6e6", 2),
    "tic-tac-toe on a grid": (GRID, "tic_tac_toe", "6e6", 1.5),
    "Connect Four on a grid": ("connect_four", "connect_four", "1e6", 2),
    "Pig": ("pig", "pig", "3e5", None),
    "Kuhn poker": ("kuhn_poker", "kuhn_poker", "1e7", None),
}
BATCHES = (256, 1024, 4096)  # pgx is given the best of these.
SECONDS = 1.0


def measure() -> "Iterator[Ratio]":
    from benchmarks.timing import Ratio, games_a_second, in_turn

    python = os.environ.get("PEERS_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import pyspiel, pgx"], capture_output=True).returncode:
        print("The peers are left out. Install them with: .venv/bin/pip install '.[peers]'", file=sys.stderr)
        return
    for name, (game, theirs, games, beside_pgx) in GAMES.items():
        ours = partial(games_a_second, game, "-s", "random", "--threads", "1", "--games")
        ours("1")  # Compiles.
        for peer, target in (("OpenSpiel", 5), ("pgx", beside_pgx)):
            if target:
                rate, peers = in_turn(partial(ours, games), partial(_peer_rate, python, peer, theirs))
                yield Ratio(f"{name}, random / {peer}", rate, peers, "games/s", at_least=target)


def _peer_rate(python: str, peer: str, game: str) -> float:
    done = subprocess.run([python, "-P", __file__, peer, game], check=True, capture_output=True)
    return float(done.stdout)


def _rate(play: Callable[[], int]) -> float:
    """Games a second, after one call to warm up. `play` says how many it played."""
    play()
    start, games = time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < SECONDS:
        games += play()
    return games / spent


def _open_spiel(name: str) -> float:
    """Each whole game is played in C++."""
    import pyspiel

    game = pyspiel.load_game(name)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]

    def play() -> int:
        for seed in range(100):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        return 100

    return _rate(play)


def _pgx(name: str) -> float:
    """One compiled loop steps a batch. A board that finishes starts again at once, so that none is idle."""
    import jax
    import pgx

    game, steps = pgx.make(name), 200

    def batch_rate(size: int) -> float:
        fresh = jax.vmap(game.init)(jax.random.split(jax.random.PRNGKey(0), size))

        def step(state: Any, key: Any) -> tuple[Any, Any]:
            # One random number for each board, which is much cheaper than `jax.random.categorical`.
            counts = state.legal_action_mask.cumsum(axis=1)
            chosen = jax.random.uniform(key, (size, 1)) * counts[:, -1:]
            state = jax.vmap(game.step)(state, (counts <= chosen).sum(axis=1))
            over = state.terminated

            def restart(new: Any, old: Any) -> Any:
                return jax.numpy.where(over.reshape(-1, *[1] * (old.ndim - 1)), new, old)

            return jax.tree.map(restart, fresh, state), over.sum()

        play = jax.jit(lambda key: jax.lax.scan(step, fresh, jax.random.split(key, steps))[1].sum())
        return _rate(lambda: int(play(jax.random.PRNGKey(1))))

    return max(map(batch_rate, BATCHES))


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    flags = f"--xla_cpu_multi_thread_eigen=false {os.environ.get('XLA_FLAGS', '')}"
    os.environ |= {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": flags}
    print({"OpenSpiel": _open_spiel, "pgx": _pgx}[sys.argv[1]](sys.argv[2]))
