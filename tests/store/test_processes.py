"""Real signals and a real limit on writing, through the command line."""

import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import sim

SIMULATE = str(Path(sys.executable).with_name("simulate"))
PIG = [SIMULATE, "pig", "--set", "goal=20", "--threads", "1", "--keep-games", "--format", "json"]


def start(out):
    """A run that would never end, once it has saved a checkpoint of its own."""

    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = set(out.glob("checkpoints/*"))
    process = subprocess.Popen(
        [*PIG, "--games", "1e12", "--out", out], stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c
    )
    while set(out.glob("checkpoints/*")) <= before and process.poll() is None:
        time.sleep(0.02)
    return process


def test_a_run_survives_a_failed_write_a_kill_and_ctrl_c(out):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    seed = sim.run("pig", rules={"goal": 20}, games=100, out=out, keep_games=True).about["seed"]
    full = subprocess.run([*PIG, "--games", "1e9", "--out", out], capture_output=True, preexec_fn=limit_files)
    assert full.returncode == 2 and b"Traceback" not in full.stderr
    assert full.stderr.splitlines()[-1].startswith(b"error: cannot save in")

    with start(out) as process:
        process.kill()
    assert len(sim.load(out).games) == 100

    with start(out) as process:
        process.send_signal(signal.SIGINT)
        partial = json.loads(process.communicate()[0])
    assert process.returncode == 130 and partial["partial"] and sim.load(out).partial

    games = partial["games"] + 1000
    ended = sim.run("pig", rules={"goal": 20}, games=games, out=out)
    assert ended.to_csv() == sim.run("pig", rules={"goal": 20}, games=games, seed=seed).to_csv()
    assert sim.load(out).to_json() == ended.to_json()
    kept = sim.load(out).games
    assert kept["index"].tolist() == list(range(games))
    assert kept.turns.mean() == ended.metrics.value["turns.mean"]
