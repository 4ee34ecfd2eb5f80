"""Random games of the plain example files, beside OpenSpiel's and pgx's, on one core each.

The peers come with the `peers` extra. PEERS_PYTHON may name the Python of another environment that has them.
This file is also the script which that Python runs, so it imports nothing of ours until it measures.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchmarks.timing import Ratio

# How many games we play, for about a second.
GAMES = {"tic_tac_toe": "6e6", "connect_four": "1e6", "pig": "3e5", "kuhn_poker": "1e7"}
CONTESTS = [("OpenSpiel", game, 5) for game in GAMES] + [("pgx", game, 2) for game in list(GAMES)[:2]]
BATCHES = (256, 1024, 4096)  # pgx is given the best of these.
SECONDS = 1.0


def measure() -> "Iterator[Ratio]":
    from benchmarks.timing import Ratio, games_a_second, in_turn

    python = os.environ.get("PEERS_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import pyspiel, pgx"], capture_output=True).returncode:
        print("The peers are left out. Install them with: .venv/bin/pip install '.[peers]'", file=sys.stderr)
        return
    for peer, game, target in CONTESTS:
        ours = partial(games_a_second, game, "-s", "random", "--threads", "1", "--games", GAMES[game])
        rates = in_turn(ours, partial(_peer_rate, python, peer, game), rounds=4)
        yield Ratio(f"{game}, random / {peer}", rates[0], rates[1], "games/s", at_least=target)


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
    os.environ |= {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false"}
    print({"OpenSpiel": _open_spiel, "pgx": _pgx}[sys.argv[1]](sys.argv[2]))
